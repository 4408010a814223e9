"""Fetch a named dataset from OpenML and store it as NAME.csv.gz."""

import csv
import gzip
import hashlib
import io
import json
import os
from http.client import HTTPException
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import numpy as np

from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress, quiet
from profiler.datasets import registry
from profiler.datasets.dataset import MAX_BYTES, Column, did_you_mean, listing
from profiler.datasets.files import read_content
from profiler.datasets.roles import find_column, labels_in
from protocol.atomic import write_atomically

DEFAULT_URL = "https://www.openml.org/api/v1/json"
TIMEOUT_S = 30.0


def fetch_dataset(name: str, progress: Progress = quiet) -> Path:
    """Download, check and store a dataset. `progress` is given the bytes so far, and the total if it is known."""
    if name in registry.BUNDLED:
        raise InputError(
            f"{name} comes with scikit-learn, so there is nothing to fetch. Use it by name."
        )
    if name not in registry.PUBLISHED:
        names = [other for other in registry.PUBLISHED if other not in registry.BUNDLED]
        raise InputError(
            f"Cannot fetch {name!r}{did_you_mean(name, names)} The names are: {listing(names)}."
        )
    published = registry.PUBLISHED[name]
    server = os.environ.get("SPLITWATT_OPENML_URL") or DEFAULT_URL
    address = f"{server.rstrip('/')}/data/{published.openml_id}"
    try:
        description = json.loads(_download(address))["data_set_description"]
        url = str(description["url"])
        md5 = str(description["md5_checksum"])
        target = str(description["default_target_attribute"])
    except (ValueError, KeyError, TypeError) as error:
        fault = f"{address} did not give an OpenML dataset description ({error!r})."
        raise RunError(fault) from None

    content = _download(url, progress)
    if hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.lower():
        raise RunError(
            f"The download from {url} does not have the MD5 checksum that OpenML gives. Try again."
        )
    try:
        table = read_content(url, content)
        label = find_column(table, target)
        labels = labels_in(table, label).tolist()
    except InputError as error:
        raise RunError(f"Cannot use what OpenML sent: {error}") from None
    unwanted = _unwanted(description)
    features = [c for c in table.columns if c is not label and c.heading.name not in unwanted]
    if (len(features), len(set(labels))) != (published.features, published.classes):
        raise RunError(
            f"{url} has {len(features)} features and {len(set(labels))} classes, "
            f"but {name} has {published.features} and {published.classes}."
        )
    return _store(registry.stored_path(name), features, labels)


def _download(url: str, progress: Progress = quiet) -> bytes:
    failed = f"Cannot fetch {url}:"
    if not url.startswith(("http://", "https://")):
        raise RunError(f"{failed} the address must start with http:// or https://.")
    content = bytearray()
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            total = response.length
            while chunk := response.read(2**16):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise RunError(f"{failed} it is over the limit of {MAX_BYTES:,} bytes.")
                progress(len(content), total)
    except (OSError, HTTPException, ValueError) as error:
        raise RunError(f"{failed} {error}. Check the connection, and try again.") from None
    return bytes(content)


def _unwanted(description: dict[str, Any]) -> set[str]:
    """The columns that OpenML says are no features. It gives one as a string, and several as a list."""
    values = (description.get(key) or [] for key in ("row_id_attribute", "ignore_attribute"))
    lists = (value.split(",") if isinstance(value, str) else value for value in values)
    return set(chain.from_iterable(lists))


def _cells(column: Column) -> list[str | float]:
    words = column.categories
    return [
        "?" if np.isnan(value) else words[int(value)] if words else value
        for value in column.values.tolist()
    ]


def _store(path: Path, features: list[Column], labels: list[Any]) -> Path:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*(f"f{index + 1}" for index in range(len(features))), "label"])
    writer.writerows(zip(*map(_cells, features), labels, strict=True))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, gzip.compress(text.getvalue().encode(), compresslevel=6))
    except OSError as error:
        raise RunError(
            f"Cannot write {path}: {error.strerror}. Set SPLITWATT_DATA to a writable folder."
        ) from None
    return path
