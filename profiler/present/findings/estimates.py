"""The table that says how each row's time is known, and how far off it may be."""

from collections.abc import Sequence
from typing import NamedTuple

from profiler.present.findings import numbers
from profiler.present.findings.cases import Wording
from profiler.present.findings.rows import Column
from profiler.results.document import swept_paths
from profiler.results.findings import Group
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, estimates_of

ESTIMATES_TITLE = "How each time is known"
DOUBT_KEY = (
    "A question mark means too close to call: the error of an estimated time or power "
    "could overturn it. A range is how far those errors could move the figure."
)


class Listing(NamedTuple):
    """A table in plain text."""

    headers: list[str]
    lines: list[list[str]]
    words: int
    """How many of its first columns hold words. The rest hold figures."""


def estimates_listing(groups: Sequence[Group], wording: Wording) -> Listing:
    """Give each row a line. The dataset is named only if there are several."""
    paths = swept_paths(group.verdict for group in groups)
    rows = [row for group in groups for row in group.rows]
    several = len({row["dataset"] for row in rows}) > 1
    columns = [_estimate_column(rows), *(_range_column(metric, rows) for metric in JUDGED)]
    lines: list[list[str]] = []
    for verdict, judged in groups:
        case = [verdict["dataset"]] if several else []
        case += wording.case_cells(verdict["case"], paths)
        for row in judged:
            cells = [column.cells[len(lines)] for column in columns]
            lines.append([*case, row["strategy"], *cells])
            case = [""] * len(case)
    words = ["dataset"] if several else []
    words += [*map(numbers.short, paths), "strategy"]
    return Listing([*words, *(column.heading for column in columns)], lines, len(words) + 1)


def _estimate_column(rows: Sequence[Row]) -> Column:
    """Show where a layered model runs, and how its time there is known. The device goes first."""
    cells = []
    for row in rows:
        texts = [
            f"{one['unit']} {one['precision']}, {one['method']}"
            for one in estimates_of(row)
            if one["seconds"]
        ]
        cells.append(" + ".join(texts) or numbers.BLANK)
    return Column("timed as", cells)


def _range_column(metric: Metric, rows: Sequence[Row]) -> Column:
    """Show how far the errors of each row's estimates could move a judged figure."""
    cells = []
    for row in rows:
        ends = row.get("ranges", {}).get(metric.name)
        cells.append(numbers.span(metric, ends) if ends and ends[0] != ends[1] else numbers.BLANK)
    return Column(f"{metric.heading} range", cells)
