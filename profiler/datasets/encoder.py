"""Columns become a matrix of finite numbers, in the same way in training and in use."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from profiler.base.errors import InputError
from profiler.datasets.cells import parse_number
from profiler.datasets.dataset import Column, Dataset, Floats, Heading, listing

VERSION = 1

Rows = NDArray[Any] | slice
_ALL = slice(None)


@dataclass(frozen=True)
class Feature:
    """What training taught about one column. `fill` is a number, or an index into `categories`."""

    heading: Heading
    fill: float = 0.0
    categories: tuple[str, ...] | None = None

    @classmethod
    def fit(cls, column: Column, rows: Rows) -> Self:
        """Learn a column's categories, and the value that fills its gaps, from the given rows."""
        values = column.values[rows]
        present = values[~np.isnan(values)]
        if column.categories is None:
            return cls(column.heading, float(np.median(present)) if present.size else 0.0)
        codes, counts = np.unique(present.astype(np.intp), return_counts=True)
        seen = tuple(column.categories[code] for code in codes)
        return cls(column.heading, float(counts.argmax()) if seen else 0.0, seen or ("",))

    def encode(self, column: Column, rows: Rows) -> Floats:
        """Turn the given rows of a column into numbers, with one column for each category."""
        values = column.values[rows]
        missing = np.isnan(values)
        if self.categories is None:
            return np.where(missing, self.fill, values)[:, None]
        distinct, inverse = np.unique(values[~missing], return_inverse=True)
        words = column.categories
        cells = [words[int(value)] if words else value for value in distinct.tolist()]
        # Exact spellings win. Failing that, a file of few rows may have read 01 as a number, or Excel made true TRUE.
        index = {_loosely(word): code for code, word in enumerate(self.categories)}
        index |= {word: code for code, word in enumerate(self.categories)}
        found = [index.get(cell, index.get(_loosely(cell), -1)) for cell in cells]
        codes = np.full(len(values), self.fill)
        codes[~missing] = np.array(found)[inverse]
        return np.asarray(codes[:, None] == np.arange(len(self.categories)), dtype=np.float64)


@dataclass(frozen=True)
class Encoder:
    """One-hot for categories (all zeros for one not seen in training); the median or mode for a missing cell.

    It keeps the headings of the training file, so that another file's columns can be matched with them.
    """

    features: tuple[Feature, ...]
    label: Heading | None = None
    left_out: tuple[Heading, ...] = ()

    @classmethod
    def fit(cls, dataset: Dataset, rows: Rows = _ALL) -> Self:
        """Learn from these rows alone; from all by default. A shape alone is taken to be all numbers."""
        if not dataset.rows:
            return cls(tuple(Feature(Heading(index + 1)) for index in range(dataset.features)))
        features = tuple(Feature.fit(column, rows) for column in dataset.columns)
        return cls(features, dataset.label_heading, dataset.left_out)

    @property
    def width(self) -> int:
        """The number of values in an encoded row."""
        return sum(len(one.categories) if one.categories else 1 for one in self.features)

    def transform(self, dataset: Dataset, rows: Rows = _ALL) -> Floats:
        """Encode the given rows of a dataset, or all of them."""
        if not dataset.rows:
            return np.empty((0, self.width))
        return self.encode(dataset.name, dataset.columns, rows)

    def encode(self, source: str, columns: Sequence[Column], rows: Rows = _ALL) -> Floats:
        """Encode columns that are in the order of `features`."""
        if len(columns) != len(self.features):
            raise InputError(
                f"{source}: expected {len(self.features)} features, but found {len(columns)}."
            )
        parts = []
        for feature, column in zip(self.features, columns, strict=True):
            if feature.categories is None and column.categories is not None:
                column = _as_numbers(source, column, column.categories)
            parts.append(feature.encode(column, rows))
        return np.hstack(parts)

    def doubts(self, columns: Sequence[Column]) -> Iterator[str]:
        """What these columns, in the order of `features`, lack or hold that training did not have."""
        missing = {}
        unseen = {}
        for feature, column in zip(self.features, columns, strict=True):
            missing[column.heading] = np.isnan(column.values).sum()
            if feature.categories:
                unseen[column.heading] = (~feature.encode(column, _ALL).any(axis=1)).sum()
        for counts, what in (
            (missing, "Missing cells, filled with the training rows' median or commonest category"),
            (unseen, "Categories that training never saw, which count as none of its own"),
        ):
            if found := [f"{count:,} in {heading}" for heading, count in counts.items() if count]:
                yield f"{what}: {listing(found)}."

    def to_json(self) -> str:
        """Write the encoder as JSON, to be stored with a model."""
        return json.dumps({"version": VERSION, **asdict(self)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read what `to_json` wrote, or raise `InputError`."""
        try:
            data = json.loads(text)
            if data["version"] != VERSION:
                raise InputError(
                    f"The model's encoder has version {data['version']}, but this program reads version {VERSION}. "
                    "Train the model again."
                )
            label = Heading(**data["label"]) if data["label"] else None
            left_out = tuple(Heading(**heading) for heading in data["left_out"])
            return cls(tuple(_feature(**feature) for feature in data["features"]), label, left_out)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The model's encoder is damaged ({error!r}). Train the model again."
            ) from None


def _feature(heading: dict[str, Any], fill: float, categories: list[str] | None) -> Feature:
    if not math.isfinite(fill):
        raise ValueError("a fill value is not finite")
    return Feature(Heading(**heading), fill, tuple(categories) if categories else None)


def _loosely(cell: str | float) -> str | float:
    if not isinstance(cell, str):
        return cell
    number = parse_number(cell)
    return cell.casefold() if number is None else number


def _as_numbers(source: str, column: Column, categories: Sequence[str]) -> Column:
    """ARFF may declare as categories what another file had as numbers."""
    numbers = np.array([*map(parse_number, categories), np.nan], dtype=np.float64)
    words = [repr(word) for code, word in enumerate(categories) if not np.isfinite(numbers[code])]
    if words:
        raise InputError(
            f"{source}, {column.heading}: expected numbers, as in training, but found {listing(words, 3)}. "
            "Check the order of the columns."
        )
    return Column(column.heading, numbers[np.nan_to_num(column.values, nan=-1).astype(np.intp)])
