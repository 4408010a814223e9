"""Who has what in an audit: the device its rows, keys and scaler, and the server other rows."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from profiler.audit.transposition import MAX_FEATURES
from profiler.base.errors import InputError
from profiler.base.streams import generator, seed_for
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset, rows_to_classify
from profiler.datasets.registry import PUBLISHED
from profiler.models.data import labels_of
from protocol.elm.trainer import DevicePart, check_keys, train
from protocol.errors import ModelError
from protocol.wire import Array

MIN_ROWS = 20
MAX_SAMPLE = 10_000


class LabelledRows(NamedTuple):
    """Encoded, but not scaled."""

    x: Array
    labels: Array

    def at(self, places: Array) -> "LabelledRows":
        """Only the rows at those places."""
        return LabelledRows(self.x[places], self.labels[places])


@dataclass(frozen=True, eq=False)
class Parties:
    """The device has `part` and sends `queries`. The server has `sample`."""

    name: str
    part: DevicePart
    queries: LabelledRows
    sample: LabelledRows
    seed: int
    image: tuple[int, int] | None
    notes: tuple[str, ...]


def prepare(
    source: str,
    *,
    queries: int,
    seed: int,
    keys: int = 5,
    part: DevicePart | None = None,
    label: str | None = None,
    image: str | None = None,
) -> Parties:
    """Deal a dataset's rows out to the device and the server.

    A device's own `part` brings its keys, scaler and columns. Without one, they come from the
    device's rows.
    """
    if part:
        name = source
        rows = _as_deployed(source, part, label)
        notes = []
    else:
        dataset = load_dataset(source, label=label)
        rows = LabelledRows(Encoder.fit(dataset).transform(dataset), labels_of(dataset))
        name = dataset.name
        notes = list(dataset.understood)
    _check(name, rows)
    own, other = halves(rows.labels, generator(seed, "audit", "rows"))
    if queries > len(own):
        notes.append(
            f"{name} has {len(rows.x):,} rows, and half are the server's sample, "
            f"so {len(own):,} queries were sent, not {queries:,}."
        )
    return Parties(
        name=name,
        part=part or _stand_in(name, rows.at(own), keys, seed),
        queries=rows.at(own[:queries]),
        sample=rows.at(other[:MAX_SAMPLE]),
        seed=seed,
        image=_picture(source, image, rows.x.shape[1]),
        notes=tuple(notes),
    )


def _picture(source: str, image: str | None, features: int) -> tuple[int, int] | None:
    if image is None:
        known = PUBLISHED[source].image if source in PUBLISHED else None
        return known if known and known[0] * known[1] == features else None
    sides = re.fullmatch(r"(\d{1,6})x(\d{1,6})", image)
    if not sides or int(sides[1]) * int(sides[2]) != features:
        raise InputError(
            f"--image {image}: write it as HEIGHTxWIDTH, whose product is the {features:,} features"
        )
    return int(sides[1]), int(sides[2])


def halves(labels: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The device's rows and the server's: half of each class, shuffled."""
    shuffled = rng.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return rng.permutation(by_class[1::2]), rng.permutation(by_class[::2])


def _as_deployed(source: str, part: DevicePart, label: str | None) -> LabelledRows:
    x, labels = rows_to_classify(source, Encoder.from_json(part.columns))
    if label is not None:
        labels = labels_of(load_dataset(source, label=label))
    if labels is None or len(labels) != len(x):
        raise InputError(
            f"{source}: an audit needs a label in every row. "
            "Fill them in, or name their column: --label."
        )
    return LabelledRows(x, labels)


def _check(name: str, rows: LabelledRows) -> None:
    count, features = rows.x.shape
    if count < MIN_ROWS:
        raise InputError(f"{name}: {count} rows are too few to audit. Give {MIN_ROWS} or more.")
    if features > MAX_FEATURES:
        raise InputError(
            f"{name}: an audit matches up to {MAX_FEATURES:,} features, not {features:,}. "
            "Audit some of the columns: what they give away, the whole row gives away too."
        )
    if np.count_nonzero(np.unique(rows.labels, return_counts=True)[1] > 1) < 2:
        raise InputError(
            f"{name}: an audit needs two or more classes with two or more rows each. Check --label."
        )


def _stand_in(name: str, rows: LabelledRows, keys: int, seed: int) -> DevicePart:
    """A model of one neuron, whose requests are those of any other size."""
    try:
        check_keys(keys, rows.x.shape[1])
    except ModelError as error:
        raise InputError(f"--keys: on {name}: {error}") from None
    return train(
        rows.x,
        rows.labels,
        hidden=1,
        keys=keys,
        solver="pinv",
        seed=seed_for(seed, "audit", "model"),
    )[1]
