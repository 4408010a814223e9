"""Finds the rows of a layer table that add up other rows, and so would count their work twice.

Equal sums alone prove little: in a transformer, the four attention matrices cost exactly what the
next layer does. So a row is certain only if its name says so too.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

_TOTAL = re.compile(r"\W*(grand[ _]|sub[ _-]?)?totals?\b|.*\s\(?(sub)?total\)?:?$", re.I)
_SUMMARY = re.compile(
    r"\W*((sum|summe|summary|all|overall|whole|entire|full.(model|net\w*)|end.to.end|e2e)(?![a-z])"
    r"|(model|network|net)$|[\N{N-ARY SUMMATION}\N{GREEK CAPITAL LETTER SIGMA}])|.*total",
    re.I,
)
_AVERAGE = re.compile(r"(average|avg|mean):?", re.I)
_CONTAINER = re.compile(r"Sequential|ModuleList|ModuleDict")
_SEPARATORS = (".", "/", ":")
_ROUNDING = 0.01
"""Tools print three digits or so."""
_OVERHEAD = 0.1
"""A whole that was timed, or that has work of its own, differs from its parts by more."""
_IRREGULAR = 10_000
"""Layers' counts are small multiples of a common size, and sum to each other by chance. A sum that
is this many times its parts' common divisor does not."""


class LayerWork(NamedTuple):
    """What matters here of a table's row."""

    name: str
    work: tuple[float, float, float]
    """Multiply-adds, device time and server time; 0 where it has none."""
    weights: float


class Total(NamedTuple):
    """A row that seems to add up others."""

    position: int
    reason: str
    is_certain: bool


def is_named_total(name: str) -> bool:
    """Whether the name alone marks a row of totals."""
    return _TOTAL.match(name) is not None


def find_totals(rows: Sequence[LayerWork]) -> Iterator[Total]:
    """Each row that seems to add up others, in the table's order."""
    sums = _Sums(rows)
    for position, row in enumerate(rows):
        reason = _by_name(sums, position)
        if reason:
            yield Total(position, reason, is_certain=True)
        elif any(row.work):
            reason = _by_figures(sums, position)
            if reason:
                yield Total(position, reason, is_certain=False)


class _Sums:
    """Running sums of each column, so that any run of rows is summed at once."""

    def __init__(self, rows: Sequence[LayerWork]) -> None:
        self.rows = rows
        self.unnamed = sum(not row.name for row in rows)
        self._work = [
            list(accumulate(column, initial=0.0))
            for column in zip(*(row.work for row in rows), strict=True)
        ]
        self._working = list(accumulate((any(row.work) for row in rows), initial=0))
        self._edges = [{_rounded(total): i for i, total in enumerate(run)} for run in self._work]

    def working(self, run: range) -> int:
        """How many of these rows have any work."""
        return self._working[run.stop] - self._working[run.start]

    def matches(self, position: int, run: range, tolerance: float, share: float = 1) -> bool:
        """Whether each kind of work that the row gives is this share of the run's."""
        agreements = [
            math.isclose(own, share * (running[run.stop] - running[run.start]), rel_tol=tolerance)
            for own, running in zip(self.rows[position].work, self._work, strict=True)
            if own
        ]
        return bool(agreements) and all(agreements)

    def exact_runs(self, position: int) -> Iterator[range]:
        """The runs of two or more rows, just above or below this one, that sum to it exactly."""
        work = self.rows[position].work
        column = next((i for i, own in enumerate(work) if own), 0)
        running = self._work[column]
        start = self._edges[column].get(_rounded(running[position] - work[column]), position)
        stop = self._edges[column].get(_rounded(running[position + 1] + work[column]), 0)
        for run in (range(start, position), range(position + 1, stop)):
            if run and self.working(run) > 1 and self.matches(position, run, 1e-9):
                yield run


def _rounded(total: float) -> float:
    return round(total, 10)


def _by_name(sums: _Sums, position: int) -> str | None:
    rows = sums.rows
    name = rows[position].name
    above = range(position)
    below = range(position + 1, len(rows))
    if is_named_total(name):
        return "is named as a total"
    for run in _children(rows, position):
        if _is_parent(sums, position, run):
            return f"adds up the rows whose names start with {name!r}"
    is_summary = _SUMMARY.match(name) or (not name and sums.unnamed == 1)
    for run, side in ((above, "above"), (below, "below")):
        if is_summary and sums.working(run) > 1 and sums.matches(position, run, _ROUNDING):
            return f"adds up the rows {side} it"
    if _CONTAINER.search(name) and any(run.start > position for run in sums.exact_runs(position)):
        return "adds up the rows below it"
    is_average = _AVERAGE.fullmatch(name) and len(above) > 1 and not below
    if is_average and sums.matches(position, above, _ROUNDING, 1 / len(above)):
        return "is the mean of the rows above it"
    return None


def _children(rows: Sequence[LayerWork], position: int) -> Iterator[range]:
    """The rows just below, and those just above, whose names continue this one's."""
    prefixes = tuple(rows[position].name + separator for separator in _SEPARATORS)

    def count(positions: range) -> int:
        return len(list(takewhile(lambda i: rows[i].name.startswith(prefixes), positions)))

    if rows[position].name:
        below = range(position + 1, position + 1 + count(range(position + 1, len(rows))))
        above = range(position - count(range(position - 1, -1, -1)), position)
        yield from filter(None, (below, above))


def _is_parent(sums: _Sums, position: int, run: range) -> bool:
    """Whether the row is the sum of the run. Of nested parents, the innermost always is."""
    tolerance = _OVERHEAD if sums.working(run) > 1 else 1e-9
    return sums.matches(position, run, tolerance)


def _by_figures(sums: _Sums, position: int) -> str | None:
    rows = sums.rows
    is_summary = _SUMMARY.match(rows[position].name)
    for run in (range(position), range(position + 1, len(rows))):
        is_all_others = len(run) == len(rows) - 1 and sums.working(run) > 1
        tolerance = _OVERHEAD if is_summary else _ROUNDING
        if is_all_others and sums.matches(position, run, tolerance):
            return "adds up all the other rows"
    for run in sums.exact_runs(position):
        if is_summary or _is_beyond_chance(rows[position], rows[run.start : run.stop]):
            return f"adds up the {len(run)} rows {'below' if run.start > position else 'above'} it"
    return None


def _is_beyond_chance(whole: LayerWork, parts: Sequence[LayerWork]) -> bool:
    """Whether the sum holds in two columns that are not in proportion, or in irregular counts."""
    columns = list(zip(*((*part.work, part.weights) for part in parts), strict=True))
    if whole.weights and not math.isclose(sum(columns[-1]), whole.weights):
        return False
    shares = {
        tuple(round(value / total, 2) for value in column)
        for column, total in zip(columns, (*whole.work, whole.weights), strict=True)
        if total
    }
    divisor = math.gcd(*map(round, columns[0]))
    return len(shares) > 1 or whole.work[0] > _IRREGULAR * divisor
