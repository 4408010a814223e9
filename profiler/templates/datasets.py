"""A scenario for a dataset: an extreme learning machine, on the phone or split with a server."""

import math
from collections.abc import Iterator

from profiler.base.errors import InputError
from profiler.datasets.dataset import Dataset
from profiler.datasets.loader import load_dataset
from profiler.models.data import Data
from profiler.templates import examples
from profiler.templates.paths import reference
from profiler.templates.records import Draft, InitRequest, InitSource
from profiler.templates.sources import TAKES
from profiler.templates.text import counted

_SEED = 1
_KEYS = 5
_INFERENCES = 500
"""Accuracy is taken over the rows that are sent, so a few would make it a matter of luck."""
_MOST_TRAINED_ROWS = 50_000
"""With more, training takes too long for a first answer."""


def of_dataset(source: InitSource, request: InitRequest) -> Draft:
    """The label is the column that `datasets show` takes, unless the user names one."""
    data = _data(source, request.label)
    dataset = data.dataset
    entry = (
        {"file": reference(source.path, request.out)} if source.is_file else {"name": source.name}
    )
    if request.label:
        entry["label"] = request.label
    model: dict[str, object] = {"kind": "elm", "hidden": 1000}
    orders = math.factorial(min(data.features, _KEYS))
    if orders < _KEYS:
        model["keys"] = orders  # a key is an order of the features
    assumed = list(_assumed(source, dataset, request))
    settings = {
        "datasets": [entry],
        "model": model,
        "strategies": ["device", "split"],
        **examples.surroundings(request, examples.WORKLOAD | {"inferences": _INFERENCES}),
    }
    rows = f"{counted(dataset.rows, 'row')}, " if dataset.rows else ""
    read = (
        f"{source.name} is a dataset of {rows}{counted(dataset.features, 'feature')} and "
        f"{dataset.classes:,} classes."
    )
    is_trained = 0 < dataset.rows <= _MOST_TRAINED_ROWS
    return Draft(read, assumed, settings, "run" if is_trained else "predict")


def _data(source: InitSource, label: str | None) -> Data:
    # A whole path is never taken for a dataset's name.
    place = str(source.path.absolute()) if source.is_file else source.name
    try:
        data = Data(source.name, load_dataset(place, label=label), _SEED)
        if data.dataset.rows:
            _ = data.rows  # too few rows would otherwise fail only in the run
    except InputError as error:
        if label or not source.is_file:
            raise
        raise InputError(f"{error}\nIt was read as a dataset. {TAKES}.") from None
    return data


def _assumed(source: InitSource, dataset: Dataset, request: InitRequest) -> Iterator[str]:
    if source.is_file and dataset.label_heading and not request.label:
        yield f"The label is {dataset.label_heading}. --label names another."
    if dataset.left_out:
        columns = counted(len(dataset.left_out), "column")
        yield f"The features leave out {columns}; `profiler datasets show` says why."
    if dataset.note:
        yield dataset.note
    yield (
        "The model is an extreme learning machine with 1,000 hidden neurons. "
        "`profiler accuracy` shows how many the data needs."
    )
