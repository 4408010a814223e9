"""The picture that shows why: each candidate's figure against the budget.

A page may hold a hundred of these, so they are laid out here as shares of a width, and the
template draws them as small SVG that fits any screen.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import LogLocator, MaxNLocator

from profiler.report import budget, numbers
from profiler.report.candidates import telling_metrics
from profiler.report.document import Chart
from profiler.report.figures.style import colour_of, label
from profiler.report.markup import render
from profiler.report.run import Run, sample_of
from profiler.results.answer import Answer, Candidate
from profiler.results.metrics import Metric

_MOST_PANES = 3
_MOST_CASES = 18
_MOST_STACKED = 6
_LOG_FROM = 12
"""Figures that lie this many times apart get a logarithmic scale, where they are drawn as dots."""
_FARTHEST = 6
"""A bar is cut off at this many times the limit, or the shortest bar if that is longer."""


class _Scale(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    def place(self, value: float | None) -> float:
        """As a share of the width. None is overload."""
        if value is not None and value <= self.low:
            return 0.0
        if value is None or value >= self.high:
            return 1.0
        if self.is_log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


class _Mark(NamedTuple):
    strategy: str
    value: float
    text: str
    ends: Sequence[float | None]
    """Of its range over the draws, if it has one."""
    is_barred: bool


class _Lane(NamedTuple):
    """A candidate's bar, or the dots of one case."""

    label: str
    marks: list[_Mark]
    is_chosen: bool
    fails: bool


class _Pane(NamedTuple):
    """One metric."""

    title: str
    lines: list[_Lane]
    scale: _Scale
    ticks: dict[float, str]
    limit: float | None
    limit_text: str
    higher_is_better: bool


def chart_of(
    run: Run, answers: Sequence[Answer], metrics: Sequence[Metric] = (), caption: str = ""
) -> Chart | None:
    """Draw one answer as bars, and several as a line of dots each. None if there is no figure."""
    shown = sample_of(answers, _MOST_CASES)
    every = [one for answer in shown for one in answer.distinct]
    metrics = [one for one in metrics or _metrics(shown) if _figures(every, one)]
    if not metrics:
        return None
    is_single = len(answers) == 1
    panes = [_pane(run, shown, metric) for metric in metrics[: _MOST_PANES if is_single else 2]]
    marks = [mark for pane in panes for line in pane.lines for mark in line.marks]
    captions = [caption]
    if any(mark.is_barred for mark in marks):
        captions.append("A hollow mark is a strategy that cannot be used.")
    if is_single and any(mark.ends for mark in marks):
        captions.append("A thin line shows how far the estimate may be off.")
    if len(shown) < len(answers):
        captions.append(f"These are {len(shown)} of the {len(answers):,} cases.")
    names = list(dict.fromkeys([*run.strategies, *(one.strategy for one in every)]))
    colours = {name: colour_of(name, names) for name in names}
    text = " ".join(captions).strip()
    markup = render(
        "chart.html.j2", panes=panes, colours=colours, is_single=is_single, caption=text
    )
    return Chart(markup, is_wide=len(shown) > _MOST_STACKED)


def _metrics(answers: Sequence[Answer]) -> list[Metric]:
    """The limits that rule out most go first. Accuracy that never differs is left out."""
    every = [one for answer in answers for one in answer.candidates]
    unmet = [name for one in every for failing in one.failing for name in failing["unmet"]]
    limited = {name for answer in answers for name in answer.limits}

    def is_telling(metric: Metric) -> bool:
        differs = any(len(set(_figures(answer.candidates, metric))) > 1 for answer in answers)
        return differs or metric.name in limited or not metric.higher_is_better

    metrics = list(filter(is_telling, telling_metrics(answers)))
    metrics.sort(key=lambda one: (-unmet.count(one.name), not (one.best or one.name in limited)))
    if not answers[0].users:
        return metrics
    return [budget.USERS, *[budget.COST] * any(one.cost_per_month for one in every), *metrics]


def _pane(run: Run, answers: Sequence[Answer], metric: Metric) -> _Pane:
    limits = {budget.limit_of(answer, metric) for answer in answers}
    limit = limits.pop() if len(limits) == 1 else None
    lines = []
    for answer in answers:
        picked = answer.advised
        if len(answers) > 1:
            name = label(run.brief(answer.subject))
            lines.append(_Lane(name, _marks(answer.distinct, metric), False, fails=not picked))
            continue
        for one in answer.distinct[:_MOST_CASES]:
            name = label(", ".join([one.strategy, *run.wording.cells(one.case).values()]), 32)
            is_over = (
                limit is not None and metric.use(budget.figure_of(one, metric), limit) > 1 + 1e-9
            )
            lines.append(_Lane(name, _marks([one], metric), one in picked, is_over))
    scale = _scale(
        [mark for line in lines for mark in line.marks], metric, limit, len(answers) == 1
    )
    ticks = _ticks(scale) if len(answers) > 1 else []
    return _Pane(
        title=metric.words if metric.words[1].isdigit() else numbers.capital(metric.words),
        lines=lines,
        scale=scale,
        ticks={tick: numbers.figure(metric, tick) for tick in ticks},
        limit=limit,
        limit_text="" if limit is None else f"budget {numbers.limit(metric, limit)}",
        higher_is_better=metric.higher_is_better,
    )


def _figures(candidates: Sequence[Candidate], metric: Metric) -> list[float]:
    return [mark.value for mark in _marks(candidates, metric)]


def _marks(candidates: Sequence[Candidate], metric: Metric) -> list[_Mark]:
    marks = []
    for one in candidates:
        value = budget.figure_of(one, metric)
        ends = one.ranges.get(metric.name, ())
        if value is not None:
            is_barred = one.is_unusable
            text = numbers.figure(metric, value)
            marks.append(
                _Mark(one.strategy, value, text, ends if len(set(ends)) > 1 else (), is_barred)
            )
    return marks


def _scale(marks: list[_Mark], metric: Metric, limit: float | None, has_bars: bool) -> _Scale:
    figures = [mark.value for mark in marks]
    values = figures if limit is None else [*figures, limit]
    low = min(values)
    high = max(values)
    if metric is budget.USERS:
        return _Scale(0.0, 1.0)
    if metric.higher_is_better:  # Accuracies lie close together.
        room = 0.15 * (high - low) or 0.01
        return _Scale(max(low - room, 0.0), min(high + room, 1.0))
    if has_bars:
        high = max([*figures, *(end for mark in marks for end in mark.ends if end)])
        farthest = _FARTHEST * max(limit, min(figures)) if limit else high
        return _Scale(0.0, max(min(high, farthest), 1.15 * (limit or 0)))
    if low > 0 and high / low > _LOG_FROM:
        return _Scale(low / 1.5, high * 1.5, is_log=True)
    return _Scale(0.0, 1.1 * high)


def _ticks(scale: _Scale) -> list[float]:
    locator = LogLocator(numticks=4) if scale.is_log else MaxNLocator(3, steps=[1, 2, 5, 10])
    values = [float(value) for value in locator.tick_values(scale.low, scale.high or 1.0)]
    inside = [value for value in values if scale.low <= value <= scale.high]
    if len(inside) < 2 and scale.is_log:
        return [numbers.rounded(value, 1) for value in (scale.low * 2, scale.high / 2)]
    return inside[::2] if len(inside) > 3 else inside
