"""The picture that shows why: each strategy's figure against the budget.

A page may hold a hundred of these, so they are laid out here as shares of a width, and the
template draws them as small SVG that fits any screen.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import LogLocator, MaxNLocator

from profiler.report import numbers
from profiler.report.rows import telling_metrics
from profiler.report.figures.drawing import colour_of, label
from profiler.report.run import Run
from profiler.results.metrics import METRICS, Metric
from profiler.results.rows import Row
from profiler.studies.judging.recommending import Recommendation, telling_cases
from profiler.studies.judging.verdicts import distinct

_MOST_PANES = 3
_MOST_CASES = 18
_MOST_TICKS = 3
_MOST_STACKED = 6
_LETTER_SHARE = 0.019
_SHAPES = 4
_LOG_FROM = 12
"""Figures that lie this many times apart get a logarithmic scale, where they are drawn as dots."""
_FARTHEST = 6
"""A bar is cut off at this many times the limit, or the shortest bar if that is longer."""


class Key(NamedTuple):
    """How a strategy is drawn."""

    name: str
    colour: str
    shape: int


class Mark(NamedTuple):
    """One figure. Places are shares of the width."""

    key: Key
    at: float
    band: tuple[float, float] | None
    """The range that the errors of its estimates allow."""
    is_barred: bool
    is_cut_off: bool
    title: str


class Line(NamedTuple):
    """A strategy's bar, or the dots of one case."""

    label: str
    marks: list[Mark]
    text: str
    is_chosen: bool
    fails: bool


class Tick(NamedTuple):
    """A place on the scale, and its value in words."""

    at: float
    text: str


class Pane(NamedTuple):
    """One metric."""

    title: str
    lines: list[Line]
    has_bars: bool
    ticks: list[Tick]
    limit: Tick | None
    missed: tuple[float, float] | None
    """The stretch that lies beyond the limit."""

    @property
    def label_share(self) -> float:
        """The share of the width that its longest label needs, on the narrowest screen."""
        return 0.05 + _LETTER_SHARE * max(len(line.label) for line in self.lines)

    @property
    def description(self) -> str:
        """All that it shows, for a reader who cannot see it."""
        lines = [
            f"{one.label}: {', '.join(mark.title for mark in one.marks)}" for one in self.lines
        ]
        limit = [self.limit.text] if self.limit else []
        return "; ".join([self.title, *limit, *lines])


class Chart(NamedTuple):
    """A few panes, with one legend."""

    panes: list[Pane]
    legend: list[Key]
    caption: str

    @property
    def is_wide(self) -> bool:
        """Whether its panes are so tall that they should stand side by side."""
        return bool(self.legend) and len(self.panes[0].lines) > _MOST_STACKED


class _Scale(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    def place(self, value: float) -> float:
        if value <= self.low or self.high <= self.low:
            return 0.0
        if self.is_log:
            return min(math.log(value / self.low) / math.log(self.high / self.low), 1.0)
        return min((value - self.low) / (self.high - self.low), 1.0)


def chart_of(run: Run, found: Sequence[Recommendation]) -> Chart | None:
    """Draw one case as bars, and several as a line of dots each. None if there is no figure."""
    shown = telling_cases(found, _MOST_CASES)
    rows = [row for one in shown for row in distinct(one.group.rows)]
    metrics = _metrics(shown, rows)
    if not metrics:
        return None
    captions = ["A hollow mark is a strategy that cannot be used."] * any(
        row["problems"] for row in rows
    )
    if len(found) == 1:
        panes = [_strategies_pane(run, found[0], metric) for metric in metrics]
        if any(mark.band for pane in panes for line in pane.lines for mark in line.marks):
            captions.append("A thin line shows how far the estimate may be off.")
        return Chart(panes, [], " ".join(captions))
    if len(shown) < len(found):
        captions.append(f"These are {len(shown)} of the {len(found):,} cases.")
    shown.sort(key=lambda one: run.datasets.index(one.group.verdict["dataset"]))
    legend = [_key(run, name) for name in dict.fromkeys(row["strategy"] for row in rows)]
    panes = [_cases_pane(run, shown, metric) for metric in metrics[:2]]
    return Chart(panes, legend, " ".join(captions))


def _metrics(found: Sequence[Recommendation], rows: Sequence[Row]) -> list[Metric]:
    """The limits that rule out most rows go first. Accuracy that never differs is left out."""
    limited = {metric for one in found for metric in one.limits}
    metrics = telling_metrics(limited, rows)
    accuracy = METRICS["accuracy"]
    differs = any(len(set(accuracy.known_in(one.group.rows))) > 1 for one in found)
    if accuracy in metrics and accuracy not in limited and not differs:
        metrics.remove(accuracy)

    def rank(metric: Metric) -> tuple[int, bool, bool]:
        misses = sum(metric.name in row["unmet"] for row in rows)
        is_flat = not any(metric.known_in(rows))
        return -misses, is_flat, not (metric.best or metric in limited)

    return sorted(metrics, key=rank)[:_MOST_PANES]


def _key(run: Run, strategy: str) -> Key:
    shape = run.strategies.index(strategy) % _SHAPES
    return Key(label(strategy), colour_of(strategy, run.strategies), shape)


def _strategies_pane(run: Run, found: Recommendation, metric: Metric) -> Pane:
    rows = distinct(found.group.rows)
    limit = found.limits.get(metric)
    scale = (
        _zoomed(metric, rows, limit) if metric.higher_is_better else _from_zero(metric, rows, limit)
    )
    lines = [
        Line(
            label=label(row["strategy"], 12),
            marks=_marks(run, [row], metric, scale),
            text=numbers.figure_or_zero(metric, metric.of(row)),
            is_chosen=row["strategy"] in found.picks,
            fails=metric.name in row["unmet"] or bool(row["problems"]),
        )
        for row in rows
    ]
    return _pane(metric, lines, scale, limit)._replace(has_bars=not metric.higher_is_better)


def _cases_pane(run: Run, found: Sequence[Recommendation], metric: Metric) -> Pane:
    limits = {one.limits.get(metric) for one in found}
    limit = limits.pop() if len(limits) == 1 else None
    rows = [row for one in found for row in distinct(one.group.rows)]
    scale = _spanning(metric, rows, limit)
    lines = []
    for one in found:
        marks = _marks(run, distinct(one.group.rows), metric, scale)
        dots = [mark._replace(band=None) for mark in marks]
        name = label(run.brief(one.group.verdict), 24)
        lines.append(Line(name, dots, "", is_chosen=False, fails=not one.picks))
    return _pane(metric, lines, scale, limit)._replace(ticks=_ticks(metric, scale))


def _pane(metric: Metric, lines: list[Line], scale: _Scale, limit: float | None) -> Pane:
    title = (
        f"{metric.words[0].upper()}{metric.words[1:]}"
        if metric.words[1].isalpha()
        else metric.words
    )
    if limit is None:
        return Pane(title, lines, has_bars=False, ticks=[], limit=None, missed=None)
    at = scale.place(limit)
    tick = Tick(at, f"budget {numbers.limit(metric, limit)}")
    missed = (0.0, at) if metric.higher_is_better else (at, 1.0)
    return Pane(title, lines, has_bars=False, ticks=[], limit=tick, missed=missed)


def _marks(run: Run, rows: Sequence[Row], metric: Metric, scale: _Scale) -> list[Mark]:
    marks = []
    for row in rows:
        figure = metric.of(row)
        if figure is None:
            continue
        low, high = row.get("ranges", {}).get(metric.name) or (None, None)
        band = None
        if low is not None and low != high:
            band = (scale.place(low), 1.0 if high is None else scale.place(high))
        mark = Mark(
            key=_key(run, row["strategy"]),
            at=scale.place(figure),
            band=band,
            is_barred=bool(row["problems"]),
            is_cut_off=figure > scale.high,
            title=f"{label(row['strategy'])} {numbers.figure_or_zero(metric, figure)}",
        )
        marks.append(mark)
    return marks


def _with_limit(metric: Metric, rows: Sequence[Row], limit: float | None) -> list[float]:
    return metric.known_in(rows) + ([] if limit is None else [limit])


def _from_zero(metric: Metric, rows: Sequence[Row], limit: float | None) -> _Scale:
    figures = metric.known_in(rows)
    ends = [end for row in rows for end in row.get("ranges", {}).get(metric.name, ()) if end]
    high = max([*figures, *ends], default=0.0)
    if limit:
        farthest = _FARTHEST * max(limit, min(figures, default=0.0))
        high = max(min(high, farthest), 1.15 * limit)
    return _Scale(0.0, high)


def _zoomed(metric: Metric, rows: Sequence[Row], limit: float | None) -> _Scale:
    """Accuracies lie close together, so their scale does not start at zero."""
    values = _with_limit(metric, rows, limit)
    low = min(values, default=0.0)
    high = max(values, default=1.0)
    room = 0.15 * (high - low) or 0.01
    return _Scale(max(low - room, 0.0), min(high + room, 1.0))


def _spanning(metric: Metric, rows: Sequence[Row], limit: float | None) -> _Scale:
    if metric.higher_is_better:
        return _zoomed(metric, rows, limit)
    values = _with_limit(metric, rows, limit)
    low = min(values)
    high = max(values)
    if low > 0 and high / low > _LOG_FROM:
        return _Scale(low / 1.5, high * 1.5, is_log=True)
    return _Scale(0.0, 1.1 * high)


def _ticks(metric: Metric, scale: _Scale) -> list[Tick]:
    locator = LogLocator(numticks=4) if scale.is_log else MaxNLocator(3, steps=[1, 2, 5, 10])
    values = [float(value) for value in locator.tick_values(scale.low, scale.high or 1.0)]
    inside = [value for value in values if scale.low <= value <= scale.high]
    if len(inside) > _MOST_TICKS:
        inside = inside[::2]
    if len(inside) < 2 and scale.is_log:
        inside = [numbers.rounded(value, 1) for value in (scale.low * 2, scale.high / 2)]
    return [Tick(scale.place(value), numbers.figure_or_zero(metric, value)) for value in inside]
