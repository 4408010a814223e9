"""A scenario's datasets, and their seeded split into training rows and held-out rows."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from profiler.base.errors import InputError
from profiler.base.streams import generator
from profiler.datasets.dataset import Dataset, shape_dataset
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset
from profiler.datasets.registry import BUNDLED, stored_path
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import DatasetEntry, Scenario
from protocol.wire import Array

HELD_OUT = 0.2
_DEFAULT = DatasetEntry(name="digits")


class HoldOut(NamedTuple):
    """The places in a dataset of the rows for each purpose."""

    training: Array
    held_out: Array


@dataclass(frozen=True, eq=False)
class Data:
    """A dataset under its name in the scenario, with the seed that splits it."""

    name: str
    dataset: Dataset
    seed: int

    @cached_property
    def rows(self) -> HoldOut:
        """The training rows and the held-out rows: a fifth of each class, shuffled."""
        labels = labels_of(self.dataset)
        order = generator(self.seed, "hold-out", self.dataset.digest).permutation(len(labels))
        held = np.zeros(len(labels), bool)
        for label in np.unique(labels):
            places = np.flatnonzero(labels[order] == label)
            held[places[: round(HELD_OUT * len(places))]] = True
        if not held.any():
            raise InputError(f"{self.name}: too few rows to hold some out; a class needs 3 or more")
        return HoldOut(training=order[~held], held_out=order[held])

    @cached_property
    def encoder(self) -> Encoder:
        """Turns rows into numbers. It is fitted to the training rows alone."""
        return Encoder.fit(self.dataset, self.rows.training)

    @cached_property
    def features(self) -> int:
        """As the model sees them, with categories spread over columns of their own."""
        if self.dataset.rows and _widens(self.dataset):
            return self.encoder.width
        return self.dataset.features


@lru_cache(maxsize=64)
def _widens(dataset: Dataset) -> bool:
    """Whether encoding can change the width. If not, the rows need not be split to know it."""
    return Encoder.fit(dataset).width != dataset.features


def labels_of(dataset: Dataset) -> Array:
    """The label of each row, or an `InputError` if the dataset is only a shape."""
    if dataset.labels is None:
        raise InputError(f"this command needs the rows of {dataset.name}. {dataset.note or ''}")
    return dataset.labels


def entries_of(scenario: Scenario) -> tuple[DatasetEntry, ...]:
    """The datasets that the scenario lists, or the default one."""
    return scenario.datasets or (_DEFAULT,)


def data_of(scenario: Scenario, index: int) -> Data:
    """The scenario's dataset of this index. If `dataset` overrides its shape, it has no rows."""
    entry = entries_of(scenario)[index]
    shape = scenario.dataset
    try:
        data = _data(entry, scenario.seed, _stamp(entry))
        features = data.features
    except InputError as error:
        raise SettingError(f"datasets.{index}", str(error)) from None
    if shape.features or shape.classes:
        dataset = shape_dataset(
            data.name, shape.features or features, shape.classes or data.dataset.classes
        )
        return Data(data.name, dataset, scenario.seed)
    return data


def _stamp(entry: DatasetEntry) -> object:
    """Changes when the entry's rows may have."""
    if entry.features or (not entry.file and entry.name in BUNDLED):
        return None
    path = entry.file or stored_path(str(entry.name))
    try:
        return path, path.stat().st_mtime_ns
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=256)
def _data(entry: DatasetEntry, seed: int, stamp: object) -> Data:
    if entry.features and entry.classes:
        dataset = shape_dataset(
            entry.name or f"{entry.features} features", entry.features, entry.classes
        )
    else:
        dataset = _read(str(entry.file or entry.name), entry.label, stamp)
    return Data(entry.name or dataset.name, dataset, seed)


@lru_cache(maxsize=64)
def _read(source: str, label: str | None, stamp: object) -> Dataset:
    return load_dataset(source, label=label)
