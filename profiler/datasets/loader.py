"""From a name or a path to a dataset, or to the rows that a trained model takes."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from profiler.base.errors import InputError
from profiler.datasets import registry
from profiler.datasets.dataset import (
    Column,
    Dataset,
    Floats,
    Heading,
    Labels,
    Table,
    did_you_mean,
    listing,
    shape_dataset,
)
from profiler.datasets.encoder import Encoder
from profiler.datasets.files import read_file
from profiler.datasets.roles import (
    LABEL_NAMES,
    columns_named,
    counts_rows,
    labelled_dataset,
    labels_in,
    unlabelled_dataset,
)
from profiler.datasets.sklearn_files import read_bundled


def load_dataset(source: str, *, label: str | None = None, labelled: bool = True) -> Dataset:
    """Load a dataset by name or path. A known name whose rows are absent gives its published shape, with a note.

    `label` is the label column's name, or its number from 1. Unless `labelled`, every column is a feature.
    """
    published = registry.PUBLISHED.get(source)
    if published and _is_absent(source):
        note = f"{source} runs on its published shape, with no accuracy, as its rows are absent."
        dataset = shape_dataset(source, published.features, published.classes)
        dataset = replace(dataset, note=f"{note} {_how_to_get(source)}")
    elif labelled:
        dataset = labelled_dataset(*_read(source), label)
    else:
        dataset = unlabelled_dataset(*_read(source))
    if published and published.features == dataset.features:
        return replace(dataset, image=published.image)
    return dataset


def rows_to_classify(
    source: str, encoder: Encoder, tell: Callable[[str], object] = lambda sentence: None
) -> tuple[Floats, Labels | None]:
    """The encoded rows of a name or file, and their labels if every row has one. `tell` hears what was guessed."""
    if _is_absent(source):
        raise InputError(f"{source} has no rows here to classify. {_how_to_get(source)}")
    known = {word for feature in encoder.features for word in feature.categories or ()}
    _, table = _read(source, known)
    by_name = None not in (table.columns[0].heading.name, encoder.features[0].heading.name)
    columns, label = _match_names(table, encoder) if by_name else _match_positions(table, encoder)
    labels = None if label is None or np.isnan(label.values).any() else labels_in(table, label)
    rows = encoder.encode(table.source, columns)
    unused = [column.heading for column in table.columns if column not in (*columns, label)]
    if unused and not by_name:
        tell(f"Columns were matched by position, leaving out {listing(unused)} as in training.")
    for sentence in encoder.doubts(columns):
        tell(sentence)
    lines = table.lines
    if lines and (gaps := sorted(set(range(lines[0], lines[-1])) - set(lines))):
        tell(f"No row starts on line {listing(gaps)}, so the labels have no line for it.")
    return rows, labels


def _is_absent(name: str) -> bool:
    return name in registry.PUBLISHED and name not in (*registry.BUNDLED, *registry.stored_names())


def _how_to_get(name: str) -> str:
    stored = f"put {name}{registry.SUFFIX} in the folder $SPLITWATT_DATA"
    return f"Get them with `profiler datasets fetch {name}`, or {stored}."


def _read(source: str, known: Collection[str] = ()) -> tuple[str, Table]:
    if source in registry.BUNDLED:
        return source, read_bundled(source)
    if source in registry.stored_names():
        return source, read_file(registry.stored_path(source), known)
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if source and os.path.lexists(path):
        return Path(path.name.removesuffix(".gz")).stem, read_file(path, known)
    if path.suffix or len(path.parts) > 1:
        beside = [other.name for other in path.parent.glob("*")]
        raise InputError(f"{source}: there is no such file{did_you_mean(path.name, beside)}")
    names = registry.all_names()
    raise InputError(
        f"There is no dataset or file {source!r}{did_you_mean(source, names)} The names are: {listing(names, 20)}."
    )


def _match_names(table: Table, encoder: Encoder) -> tuple[list[Column], Column | None]:
    exact = {column.heading.name: column for column in table.columns}

    def find(heading: Heading) -> Column | None:
        if not heading.name:
            return next((column for column in table.columns if column.heading == heading), None)
        return exact.get(heading.name) or next(iter(columns_named(spare, heading.name)), None)

    wanted = [feature.heading for feature in encoder.features]
    names = {heading.name for heading in wanted}
    spare = [column for column in table.columns if column.heading.name not in names]
    found = [find(heading) for heading in wanted]
    absent = [one for one, column in zip(wanted, found, strict=True) if column is None]
    if absent:
        called = (repr(heading.name) if heading.name else heading for heading in absent)
        raise InputError(
            f"{table.source}: expected the {len(wanted)} columns that the model was trained on, but these are not "
            f"there: {listing(called)}. It has: {listing(map(repr, exact))}. "
            "Add or rename them, or remove the header to match columns by position."
        )
    label = find(encoder.label) if encoder.label else None
    usual = (column for name in LABEL_NAMES for column in columns_named(spare, name))
    return [column for column in found if column], label or next(usual, None)


def _match_positions(table: Table, encoder: Encoder) -> tuple[list[Column], Column | None]:
    """The table may be laid out as the training file was, with or without its label, or be the features alone."""
    wanted = [feature.heading for feature in encoder.features]
    columns = list(table.columns)
    label = columns.pop() if table.label_is_last else None
    if table.sparse:
        columns += [Column(heading, np.zeros(table.rows)) for heading in wanted[len(columns) :]]
    if len(columns) == len(wanted):
        return columns, label
    unlabelled = [*wanted, *encoder.left_out]
    label_heading = encoder.label or Heading(len(unlabelled) + 1)
    layout = unlabelled if len(columns) == len(unlabelled) else [*unlabelled, label_heading]
    if len(layout) != len(columns) or table.label_is_last:
        raise InputError(
            f"{table.source}: expected {len(wanted)} columns of features, or {len(unlabelled) + 1} laid out as in "
            f"training with the label in column {label_heading.number}, but found {len(columns)}. "
            "Add or remove columns."
        )
    placed = dict(zip(sorted(layout, key=lambda heading: heading.number), columns, strict=True))
    if placed[wanted[0]] is columns[0] and counts_rows(columns[0]):
        raise InputError(
            f"{table.source}: column 1 numbers the rows, where a feature was expected. Remove it."
        )
    left_out = encoder.left_out
    if len(columns) == len(wanted) + 1 and left_out and _measures(placed[left_out[0]]):
        raise InputError(
            f"{table.source}: its {len(columns)} columns may be the features and {left_out[0]}, which "
            "training left out, or the features and a label. Add a header, or keep the features alone."
        )
    return [placed[heading] for heading in wanted], placed.get(label_heading)


def _measures(column: Column) -> bool:
    """Whether it has fractions or repeats, as no column of ids has."""
    values = column.present
    has_repeats = len(np.unique(values)) < len(values)
    return column.categories is None and (has_repeats or bool((values % 1).any()))
