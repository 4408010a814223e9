"""What a reader gives (a Table of Columns) and what the rest of the program takes (a Dataset)."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from profiler.base.errors import InputError
from profiler.base.typos import closest

Floats = NDArray[np.float64]
Labels = NDArray[Any]

MAX_BYTES = 2**30
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Heading:
    """A column's place in its file, counted from 1, and its name if the file has names."""

    number: int
    name: str | None = None

    def __str__(self) -> str:
        return f"column {self.number} ({self.name!r})" if self.name else f"column {self.number}"


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or indices into the sorted `categories`. NaN is a missing cell."""

    heading: Heading
    values: Floats
    categories: tuple[str, ...] | None = None

    @property
    def present(self) -> Floats:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, before any is given a role. `lines` holds each row's line, where the format has lines."""

    source: str
    columns: tuple[Column, ...]
    understood: tuple[str, ...]
    lines: Sequence[int] | None = None
    label_is_last: bool = False  # the format itself sets the labels apart
    sparse: bool = False  # columns beyond the last are zero

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.columns[0].values)

    def place(self, row: int) -> str:
        """Name a row for a message, by its line in the file if that is known."""
        where = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.source}, {where}"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows with their labels, or only a shape (`rows` is 0). `features` counts columns before encoding."""

    name: str
    features: int
    classes: int
    rows: int
    labels: Labels | None
    digest: str
    image: tuple[int, int] | None = None
    understood: tuple[str, ...] = ()
    note: str | None = None
    columns: tuple[Column, ...] = ()
    label_heading: Heading | None = None
    left_out: tuple[Heading, ...] = ()


def shape_dataset(name: str, features: int, classes: int) -> Dataset:
    """A dataset with no rows: enough for latency and energy, but not for accuracy."""
    if features < 1 or classes < 2:
        raise InputError(
            f"{name}: a shape needs at least 1 feature and 2 classes, not {features} and {classes}."
        )
    digest = hashlib.sha256(f"shape {features} {classes}".encode()).hexdigest()
    understood = ("A shape alone, with no rows.",)
    return Dataset(name, features, classes, 0, None, digest, understood=understood)


def content_digest(columns: Sequence[Column], labels: Labels | None) -> str:
    """A hash of cells and labels, to which names, format and spelling make no difference."""
    words = [[column.categories for column in columns], None if labels is None else labels.tolist()]
    digest = hashlib.sha256(json.dumps(words).encode())
    for column in columns:
        one_zero_one_nan = np.where(np.isnan(column.values), np.nan, column.values + 0.0)
        digest.update(one_zero_one_nan.astype("<f8").tobytes())
    return digest.hexdigest()


def check_size(source: str, rows: int, columns: int) -> None:
    """Raise `InputError` if a table is empty or has too many cells."""
    if rows == 0 or columns == 0:
        raise InputError(
            f"{source}: there are no rows of data. Give a file with a row for each example."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows of {columns:,} columns are over the limit of {MAX_CELLS:,} cells. "
            "Use a sample of the rows, or give the dataset's shape alone."
        )


def check_bytes(source: str, count: int) -> None:
    """Raise `InputError` if a file is too large, once it is unpacked."""
    if count > MAX_BYTES:
        raise InputError(
            f"{source}: over the limit of {MAX_BYTES:,} bytes unpacked. Use a sample of the rows."
        )


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined for a message, cut short if there are many."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return the end of a sentence: a suggestion if one choice is close, or else a full stop."""
    return f"; did you mean {close!r}?" if (close := closest(word, choices)) else "."
