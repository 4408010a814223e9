"""Give each column of a table its role: the label, a feature, or left out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from profiler.base.errors import InputError
from profiler.datasets.cells import FEW_VALUES, parse_number
from profiler.datasets.dataset import (
    Column,
    Dataset,
    Floats,
    Heading,
    Labels,
    Table,
    content_digest,
    did_you_mean,
    listing,
)

LABEL_NAMES = ("label", "class", "target")
MAX_CATEGORIES = 1000
MANY_VALUES = 20

_CHOOSE = "Choose the label column with --label (in a scenario, label:)."
_ID_NAME = re.compile(r"id|unnamed: 0(\.\d+)?|row[ _]?(id|names?)", re.I)
_ID_IF_DISTINCT = re.compile(
    r"|#|(?i:index|idx|no\.?|nr\.?|row|sample|record|obs|case|.*[ _.-](id|no\.?))|.*[a-z]I[dD]"
)
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\w{1,3}\3\d{2,4})([T ].*)?|\d\d?:\d\d:\d\d.*"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STAMP_NAME = re.compile(r"time stamp|timestamp|date ?time|\b(unix|posix|uptime)")
_CLOCK_NAME = re.compile(
    r"\b(t|ts|time|date|epoch|elapsed|clock|ticks?|millis|micros|nanos|(milli|micro|nano)?seconds"
    r"|frame|seq|sequence|packet|counter|index|sample)\b|^(s|sec|secs|ms|us|ns)$"
)
_PLAIN_TIME_NAME = re.compile(r"(t|ts|time|epoch|date)( (s|sec|seconds|ms|us|ns|utc))?")
_PERSON_NAME = re.compile(r"(user|subject|participant|person|volunteer|session|trial)( id| no)?")
_HOLDS_TIMES = "it holds each row's time or place in the recording"
_LEAST_STEPS = 8
_LEAST_CLOCK = 1e9
"""Seconds since 1970, or nanoseconds since a phone started, are more than this."""


def unlabelled_dataset(name: str, table: Table) -> Dataset:
    """Make a dataset that has the table's features and no labels."""
    columns = table.columns[:-1] if table.label_is_last else table.columns
    understood = (*table.understood, *_describe(columns))
    digest = content_digest(columns, None)
    return Dataset(
        name, len(columns), 0, table.rows, None, digest, understood=understood, columns=columns
    )


def labelled_dataset(name: str, table: Table, label: str | None) -> Dataset:
    """Make a dataset whose labels are the column `label`, or else the likeliest column."""
    chosen = _default_label(table) if label is None else find_column(table, label)
    labels = labels_in(table, chosen)
    classes = _count_classes(table, chosen, labels)
    others = [column for column in table.columns if column is not chosen]
    understood = list(table.understood)
    reasons = {}
    if not table.label_is_last:
        reasons = {one.heading: why for one in others if (why := _why_no_feature(table, one))}
        understood.append(f"The label is {chosen.heading}.")
        understood += [f"Left out {heading}: {why}." for heading, why in reasons.items()]
    columns = tuple(column for column in others if column.heading not in reasons)
    if not columns:
        raise InputError(
            f"{table.source}: there is no column of features beside the label. "
            "Separate the columns with commas, semicolons, tabs or spaces."
        )
    understood += _describe(columns)
    for column in (*columns, chosen):
        understood += _check_spellings(table, column)
    return Dataset(
        name=name,
        features=len(columns),
        classes=classes,
        rows=table.rows,
        labels=labels,
        digest=content_digest(columns, labels),
        understood=tuple(understood),
        note=_note_on_recording(name, columns, reasons),
        columns=columns,
        label_heading=chosen.heading,
        left_out=tuple(reasons),
    )


def columns_named(columns: Sequence[Column], name: str) -> list[Column]:
    """The columns with exactly this name or, if there is none, with this name in another case."""
    exact = [column for column in columns if column.heading.name == name]
    named = (column for column in columns if column.heading.name)
    return exact or [one for one in named if str(one.heading.name).casefold() == name.casefold()]


def find_column(table: Table, label: str) -> Column:
    """The column with this name, or else this number."""
    if table.label_is_last:
        raise InputError(
            f"{table.source}: this dataset sets its own labels apart. Leave out --label (or label:)."
        )
    if len(found := columns_named(table.columns, label.strip())) == 1:
        return found[0]
    if label.isdecimal() and 1 <= int(label) <= len(table.columns):
        return table.columns[int(label) - 1]
    names = [column.heading.name for column in table.columns if column.heading.name]
    raise InputError(
        f"{table.source}: there is no column {label!r}{did_you_mean(label, names)} "
        f"Give a number from 1 to {len(table.columns)}"
        + (f", or one of: {listing(names)}." if names else ".")
    )


def labels_in(table: Table, column: Column) -> Labels:
    """Integers if all the labels are whole numbers, else strings."""
    if (missing := np.flatnonzero(np.isnan(column.values))).size:
        raise InputError(
            f"{table.place(missing[0])}: the label, {column.heading}, is missing ({missing.size} of {table.rows} "
            f"rows). Fill it in, or remove the line. Is it the wrong column? {_CHOOSE}"
        )
    values = column.values
    if column.categories is not None:
        codes = values.astype(np.intp)
        numbers = np.array([parse_number(word) for word in column.categories], dtype=np.float64)
        if not _are_whole(numbers):
            return np.array(column.categories)[codes]
        values = numbers[codes]
    if _are_whole(values):
        return values.astype(np.int64)
    return np.array([f"{value:.15g}" for value in values])


def counts_rows(column: Column) -> bool:
    """Say whether a column only numbers the rows, rising by one from each to the next."""
    rises = bool((np.diff(column.values) == 1).all())
    return rises and column.categories is None and len(column.values) >= 5


def _are_whole(values: Labels) -> bool:
    return bool(((values == np.round(values)) & (np.abs(values) < 2**53)).all())


def _default_label(table: Table) -> Column:
    last = next((c for c in reversed(table.columns) if c.present.size), table.columns[-1])
    named = [column for name in LABEL_NAMES for column in columns_named(table.columns, name)]
    if table.label_is_last:
        return table.columns[-1]
    if not named or last in named:
        return last
    if len(named) > 1:
        either = " or ".join(str(column.heading) for column in named)
        raise InputError(f"{table.source}: the label could be {either}. {_CHOOSE}")
    return named[0]


def _count_classes(table: Table, column: Column, labels: Labels) -> int:
    classes, counts = np.unique(labels, return_counts=True)
    what = f"{table.source}: the label" + ("" if table.label_is_last else f", {column.heading},")
    cure = "" if table.label_is_last else f" Is it the wrong column? {_CHOOSE}"
    count = len(classes)
    if count < 2:
        only = str(classes[0])
        raise InputError(f"{what} has only one class, {only!r}. Add rows of another class.{cure}")
    half = len(labels) / 2
    if column.categories is not None:
        too_many = count > max(MANY_VALUES, half)
    elif labels.dtype.kind == "i":
        too_many = count > max(FEW_VALUES, half) or (count > 30 and counts.min() == 1)
    else:
        too_many = count > min(FEW_VALUES, half)
    if too_many or count > MAX_CATEGORIES:
        raise InputError(
            f"{what} has {count} different values in {len(labels)} rows, like a continuous measurement or an "
            f"id. Group them into named classes, {MAX_CATEGORIES} at most.{cure}"
        )
    return count


def _check_spellings(table: Table, column: Column) -> Iterator[str]:
    """Refuse a word that is spelled in two ways. Short codes, such as a and A, may well differ, and are reported."""
    spellings: dict[str, str] = {}
    words = column.categories or ()
    for word in words:
        plain = " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")
        if (other := spellings.setdefault(plain, word)) == word:
            continue
        if len(plain) > 2:
            rows = {one: np.flatnonzero(column.values == words.index(one)) for one in (word, other)}
            rare, usual = sorted(rows, key=lambda one: len(rows[one]))
            raise InputError(
                f"{table.place(rows[rare][0])}, {column.heading}: {rare!r} is spelled {usual!r} "
                "elsewhere. Use one spelling."
            )
        yield f"{other!r} and {word!r} are taken as different values in {column.heading}."


def _why_no_feature(table: Table, column: Column) -> str | None:
    name = column.heading.name and re.sub(r" #\d+$", "", column.heading.name)
    present = column.present
    if not present.size:
        return "it is empty"
    distinct = len(np.unique(present))
    unique = distinct == table.rows and (column.categories is not None or _are_whole(present))
    if name is None:
        if column.heading.number == 1 and counts_rows(column):
            return "it numbers the rows"
    elif _ID_NAME.fullmatch(name) or (unique and _ID_IF_DISTINCT.fullmatch(name)):
        return "it identifies the rows"
    if column.categories is None:
        return _HOLDS_TIMES if _holds_times(column) else None
    if all(_DATE.fullmatch(word) for word in column.categories):
        return "it holds dates or times"
    if distinct == present.size > MANY_VALUES:
        return "its text is different in every row"
    if distinct > MAX_CATEGORIES or distinct > max(MANY_VALUES, table.rows / 2):
        raise InputError(
            f"{table.source}, {column.heading}: {distinct} different texts in {table.rows} rows, such as "
            f"{column.categories[0][:60]!r}, are too many for categories. Remove the column, or write it as numbers."
        )
    return None


def _words(column: Column) -> str:
    """The words of its name: `Creation_Time (ms)` gives `creation time ms`."""
    return " ".join(_WORD.findall(column.heading.name or "")).casefold()


def _holds_times(column: Column) -> bool:
    """Whether a column of numbers is a clock. Its name or its size must agree with its values."""
    words = _words(column)
    values = column.present
    if _STAMP_NAME.search(words):
        return True
    is_large = bool(np.median(values) >= _LEAST_CLOCK)
    if _PLAIN_TIME_NAME.fullmatch(words):
        return is_large or _runs_one_way(values)
    if _CLOCK_NAME.search(words):
        return _ticks(values) or (is_large and _runs_one_way(values))
    return is_large and not words and _ticks(values)


def _runs_one_way(values: Floats) -> bool:
    """Whether it rises, or falls, but for a few new starts."""
    steps = np.diff(values)
    rises = int(np.count_nonzero(steps > 0))
    falls = int(np.count_nonzero(steps < 0))
    return max(rises, falls) >= max(_LEAST_STEPS, 9 * min(rises, falls))


def _ticks(values: Floats) -> bool:
    """Whether it runs one way in even steps, as a clock does and a sorted measurement does not."""
    if not _runs_one_way(values):
        return False
    steps = np.abs(np.diff(values))
    steps = steps[steps > 0]
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - usual) <= usual / 4) >= 0.7)


def _note_on_recording(
    name: str, features: Sequence[Column], reasons: dict[Heading, str]
) -> str | None:
    """What to say of columns that tell when or from whom a row was recorded.

    A log holds each class for a while, so these give the label away in a way that use will not.
    """
    clocks = [heading for heading, reason in reasons.items() if reason == _HOLDS_TIMES]
    doubtful = [
        column.heading
        for column in features
        if _PERSON_NAME.fullmatch(_words(column))
        or (column.categories is None and _ticks(column.present))
    ]
    sentences = []
    if clocks:
        sentences.append(
            f"In {name}, {listing(clocks)} is left out as a timestamp, from which a model would "
            "learn when each class was recorded. If it is a measurement, rename it in a header."
        )
    if doubtful:
        sentences.append(
            f"In {name}, {listing(doubtful)} is a feature, but may only tell when or from whom a "
            "row was recorded, which makes accuracy too high. To leave it out, name it 'id'."
        )
    return " ".join(sentences) or None


def _describe(columns: Sequence[Column]) -> Iterator[str]:
    if worded := [f"{c.heading} with {len(c.categories)} values" for c in columns if c.categories]:
        yield f"{len(worded)} categorical, one-hot encoded: {listing(worded, 20)}."
    if ids := [column.heading for column in columns if counts_rows(column)]:
        yield f"Kept, though it rises by 1 a row: {listing(ids)}. Name it 'id' to leave it out."
    missing = np.isnan([column.values for column in columns])
    if missing.any():
        yield (
            f"Missing cells: {missing.sum()}, in {missing.any(axis=0).sum()} of the rows. "
            "They take the training rows' median, or commonest category."
        )
