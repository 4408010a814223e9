"""Each judged metric against the swept setting."""

import math
from itertools import pairwise
from typing import NamedTuple

from matplotlib.axes import Axes

from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.figures.bars import bars, whiskers
from profiler.report.figures.drawing import (
    DASHED,
    INK,
    MARKERS,
    PALE,
    Legend,
    canvas,
    colour_of,
    finish,
    mark_barred,
    scale,
    scale_metric,
)
from profiler.report.run import Panel, Run, shown_of
from profiler.report.document import Picture, Section
from profiler.results.document import subject_key
from profiler.results.findings import NONE, TIE, Crossover, Group
from profiler.results.metrics import Metric
from profiler.results.rows import Row

_MOST_PANELS = 6
_MOST_BARS = 10
_MOST_MARKED = 30
_REACH = 10
"""The axis stretches this many times past the sweep to show a crossover."""
_NO_WINNER = {TIE: "a tie", NONE: "no winner"}


class _Marked(NamedTuple):
    """A crossover that lies near enough to the sweep to be drawn."""

    at: float
    range: list[float | None] | None


def curve_sections(run: Run) -> list[Section]:
    """Draw a curve for each metric and panel or, where no number is swept, bars."""
    title = numbers.names_of(run.metrics)
    captions = " ".join(_filled(run, metric.caption) for metric in run.metrics if metric.caption)
    remarks = " These rows have no intervals."
    if any(metric.interval(row) for row in run.results.rows for metric in run.metrics):
        remarks = " Whiskers are 95% intervals; some are too small to see."
    panels = run.split_by(run.along) if run.along else []
    panels = [panel for panel in panels if len(panel.groups) > 1]
    if not panels:
        groups = spread(run.groups, _MOST_BARS)
        if any("ranges" in row for row in run.results.rows):
            remarks += " A grey band is the range that the errors of the estimates allow."
        remarks += shown_of(len(groups), len(run.groups), "cases")
        pictures = [bars(run, groups, metric) for metric in run.metrics]
        return [Section(title, captions + remarks, pictures)]
    shown = spread(panels, _MOST_PANELS)
    remarks += " Lines only join the points. Grey marks where a crossover may lie."
    remarks += shown_of(len(shown), len(panels), "figures")
    left_out = len(run.groups) - sum(len(panel.groups) for panel in panels)
    if left_out:
        remarks += f" {left_out:,} cases lie on no such line, and are only in the table."
    if len(shown) == 1:
        pictures = [_curve(run, shown[0], metric) for metric in run.metrics]
        return [Section(title, captions + remarks, pictures)]
    sections = []
    for metric in run.metrics:
        intro = _filled(run, metric.definition or metric.caption) + remarks
        pictures = [_curve(run, panel, metric) for panel in shown]
        sections.append(Section(metric.name.capitalize(), intro, pictures))
    return sections


def _filled(run: Run, caption: str) -> str:
    if "energy" in run.paths:
        return caption.format(basis="")
    relation = "with" if run.scenario.energy == "total" else "above"
    return caption.format(basis=f", {relation} an idle device's")


def _curve(run: Run, panel: Panel, metric: Metric) -> Picture:
    path = str(run.along)
    figure = canvas()
    axes = figure.add_subplot()
    legend: Legend = {}
    groups = sorted(panel.groups, key=lambda group: group.verdict["case"][path])
    rows = [row for group in groups for row in group.rows]
    for name in run.strategies:
        _line(axes, run, [row for row in rows if row["strategy"] == name], metric, legend)
    ys = metric.known_in(rows)
    scale_metric(axes, "y", ys, metric)
    if axes.get_yscale() == "linear":
        axes.set_ylim(0, max(axes.get_ylim()[1], max(ys, default=0) * 1.08))

    xs = [group.verdict["case"][path] for group in groups]
    flips = _crossovers(run, panel, metric)
    marked = [
        _Marked(flip["at"], flip["range"])
        for flip in flips
        if flip["at"] is not None and xs[0] / _REACH <= flip["at"] <= xs[-1] * _REACH
    ]
    whole = all(isinstance(x, int) for x in xs)
    spanned = xs + [flip.at for flip in marked]
    scale(axes, "x", spanned, lambda x: run.wording.value(path, round(x) if whole else x))

    if flips:
        _mark_crossovers(axes, run, marked, legend)
        passages = run.wording.crossovers(flips)
        sentences = [sentence for passage in passages for sentence in passage.sentences]
    else:
        sentences = _mark_changes(axes, run, groups, metric, legend)
    missing = len(rows) - len(ys)
    if missing:
        sentences.append(f"{missing:,} points are missing, where no inference completed.")
    axes.set(xlabel=path, ylabel=f"{metric.name} for each inference")
    axes.grid(axis="y")
    title = run.wording.subject(panel.shared)
    return finish(figure, metric.name, title, " ".join(sentences), legend)


def _line(axes: Axes, run: Run, rows: list[Row], metric: Metric, legend: Legend) -> None:
    """Draw one strategy's rows. The line has a gap where a row has no figure."""
    known = [row for row in rows if metric.of(row) is not None]
    if not known:
        return
    path = str(run.along)
    name = rows[0]["strategy"]
    colour = colour_of(name, run.strategies)
    marker = MARKERS[run.strategies.index(name) % len(MARKERS)]
    size = 4 if len(known) <= _MOST_MARKED else 0
    every_x = [row["case"][path] for row in rows]
    every_y = [math.nan if value is None else value for value in map(metric.of, rows)]
    legend[name] = axes.plot(every_x, every_y, color=colour, marker=marker, ms=size)[0]
    xs = [row["case"][path] for row in known]
    ys = metric.known_in(known)
    if any(metric.interval(row) for row in known):
        reach = whiskers(known, metric)
        axes.errorbar(xs, ys, reach, fmt="none", color=colour, lw=0.8, capsize=size * 0.6)
    barred = [(x, y) for x, y, row in zip(xs, ys, known, strict=True) if row["problems"]]
    mark_barred(axes, barred, 7, legend)


def _crossovers(run: Run, panel: Panel, metric: Metric) -> list[Crossover]:
    subject = subject_key(panel.shared)
    return [
        flip
        for flip in run.results.crossovers
        if flip["over"] == run.along
        and flip["metric"] == metric.name
        and subject_key(flip) == subject
    ]


def _mark_crossovers(axes: Axes, run: Run, flips: list[_Marked], legend: Legend) -> None:
    flips = sorted(flips, key=lambda flip: flip.at)
    for index, flip in enumerate(flips):
        legend["crossover"] = axes.axvline(flip.at, color=INK, lw=0.8, ls=DASHED)
        has_room = index == 0 or flip.at > flips[index - 1].at * 2
        if has_room:
            axes.annotate(
                run.wording.value(str(run.along), flip.at),
                (flip.at, 1.01),
                xycoords=("data", "axes fraction"),
                ha="center",
                va="bottom",
                fontsize=7.5,
            )
    left, right = axes.get_xlim()
    for low, high in (flip.range for flip in flips if flip.range):
        start = left if low is None else max(low, left)
        end = right if high is None else min(high, right)
        legend["its range"] = axes.axvspan(start, end, color=PALE, alpha=0.6, lw=0, zorder=0)
    axes.set_xlim(left, right)


def _mark_changes(
    axes: Axes, run: Run, groups: list[Group], metric: Metric, legend: Legend
) -> list[str]:
    """With no search for the crossover, all that is known is between which two points it lies."""
    path = str(run.along)
    sentences = []
    for lower, upper in pairwise(group.verdict for group in groups):
        before = metric.contest_in(lower)["winner"]
        after = metric.contest_in(upper)["winner"]
        if before == after:
            continue
        low = lower["case"][path]
        high = upper["case"][path]
        legend["winner changes"] = axes.axvspan(low, high, color=PALE, alpha=0.6, lw=0, zorder=0)
        span = f"{run.wording.value(path, low)} to {run.wording.value(path, high)}"
        change = f"{_NO_WINNER.get(before, before)} gives way to {_NO_WINNER.get(after, after)}"
        sentences.append(f"As {path} goes from {span}, {change}.")
    return sentences if len(sentences) <= 3 else [f"The winner changes {len(sentences):,} times."]
