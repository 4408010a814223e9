"""Rows of results as the columns of a table, for the terminal and the report alike."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from profiler.present.findings import numbers
from profiler.results.findings import TIE, Verdict
from profiler.results.metrics import JUDGED, METRICS, Metric, contests_of
from profiler.results.rows import Row

_LEAST_MARGIN = 5e-4
"""An interval that is narrower than this share of its mean is not shown."""


class Column(NamedTuple):
    """A heading, and a cell for each row."""

    heading: str
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        """Whether no row has a figure in it."""
        return all(cell == numbers.BLANK for cell in self.cells)


class Mark(NamedTuple):
    """A remark in a row's last column."""

    text: str
    tone: Literal["good", "doubtful", "bad"]


def cut_column(rows: Sequence[Row]) -> Column:
    """Show where each row cuts a layered model, unless all run it whole."""
    if all(row["strategy"] in ("device", "server") for row in rows):
        return Column("cut", [numbers.BLANK] * len(rows))
    return Column("cut", [str(row.get("cut", numbers.BLANK)) for row in rows])


def metric_column(metric: Metric, rows: Sequence[Row], *, margins: bool = False) -> Column:
    """Show each row's figure. With `margins`, a mean is followed by its 95% interval."""
    cells = []
    for row in rows:
        cell = numbers.figure(metric, metric.of(row))
        margin = metric.margin(row) if margins else 0.0
        if margin >= _LEAST_MARGIN:
            cell += f" ± {numbers.percent(numbers.rounded(margin, 2))}"
        cells.append(cell)
    return Column(metric.heading, cells)


def telling_metrics(limited: Collection[Metric], rows: Sequence[Row]) -> list[Metric]:
    """List the few metrics that a choice turns on. A limit on a percentile replaces the mean."""
    fields = {metric.field for metric in limited}
    usual = [*JUDGED, METRICS["first_token"], METRICS["accuracy"]]
    wanted = {*limited, *(metric for metric in usual if metric.field not in fields)}
    return [metric for metric in METRICS.values() if metric in wanted and metric.known_in(rows)]


def marks_of(row: Row, verdict: Verdict) -> list[Mark]:
    """Say what a row wins, what went wrong in it, and whether it meets the requirements."""
    marks = [Mark(problem, "bad") for problem in row["problems"]]
    for metric, contest in contests_of(verdict).items():
        is_close = contest.get("too_close_to_call")
        if contest["best"] != row["strategy"] or not (contest["runner_up"] or is_close):
            continue
        if is_close and contest["winner"] != TIE:
            marks.append(Mark(f"{metric.better}?", "doubtful"))
        elif contest["winner"] == TIE:
            marks.append(Mark(f"{metric.name} tie", "doubtful"))
        else:
            margin = f"{numbers.times(contest['ratio'])} " if contest["ratio"] else ""
            marks.append(Mark(f"{margin}{metric.better}", "good"))
    won = [one for one in contests_of(verdict).values() if one["best"] == row["strategy"]]
    if won and "less_accurate" in won[0]:
        lost = won[0]["less_accurate"]
        gap = numbers.points(lost["theirs"] - lost["own"])
        marks.append(Mark(f"{gap} less accurate", "doubtful"))
    if row["failed"] and not row["problems"]:
        marks.append(Mark(f"{row['failed']:,} failed", "doubtful"))
    if won and row.get("dropped"):
        marks.append(Mark(f"but drops {numbers.percent(row['dropped_share'])}", "doubtful"))
    if row["fallbacks"]:
        marks.append(Mark(f"{row['fallbacks']:,} fell back", "doubtful"))
    throttling = row.get("throttling")
    if throttling:
        verb = "throttles" if throttling["in_run"] else "would throttle"
        marks.append(Mark(f"{verb} after {numbers.seconds(throttling['after_s'])}", "doubtful"))
    undecided = row.get("undecided", [])
    if row["passes"]:
        marks.append(Mark("passes?", "doubtful") if undecided else Mark("passes", "good"))
    elif row["unmet"]:
        text = f"fails {' and '.join(row['unmet'])}"
        could_pass = set(row["unmet"]) <= set(undecided)
        marks.append(Mark(f"{text}?", "doubtful") if could_pass else Mark(text, "bad"))
    return marks
