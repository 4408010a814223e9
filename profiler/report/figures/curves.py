"""Each judged metric against the swept number or, with none, as bars."""

import math
from itertools import pairwise

from profiler.base.subsets import evenly
from profiler.report import crossovers, numbers
from profiler.report.document import Block, Picture
from profiler.report.figures.chart import chart_of
from profiler.report.figures.style import PALE, Plot, style_of
from profiler.report.run import Panel, Run
from profiler.results.document import subject_key
from profiler.results.findings import NONE, TIE, Crossover, Group
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row

_MOST_PANELS = 6
_MOST_BARS = 10
_MOST_MARKED = 30
_REACH = 10
"""The axis stretches this many times past the sweep to show a crossover."""
_NO_WINNER = {TIE: "a tie", NONE: "no winner"}


def draw(run: Run) -> list[Block]:
    """Draw a curve for each metric and panel or, where no number is swept, bars for each case."""
    basis = f", {'with' if run.scenario.energy == 'total' else 'above'} an idle device's"
    captions = [one.caption.format(basis="" if "energy" in run.paths else basis) for one in JUDGED]
    panels = run.split_by(run.along) if run.along else []
    panels = [panel for panel in panels if len(panel.groups) > 1]
    if not (run.along and panels):
        cases = evenly(run.cases, _MOST_BARS)
        bars = [
            chart_of(run, [one], JUDGED, f"{run.wording.subject(one.subject)}.") for one in cases
        ]
        drawn = list(filter(None, bars))
        return [" ".join(captions), numbers.shown_of(cases, run.cases), *drawn] if drawn else []
    shown = evenly(panels, _MOST_PANELS)
    captions.append("Whiskers are 95% intervals, and grey marks where a crossover may lie.")
    left_out = len(run.groups) - sum(len(panel.groups) for panel in panels)
    if left_out:
        captions.append(f"{left_out:,} cases lie on no such line, and are only in the table.")
    pictures = [_curve(run, run.along, panel, metric) for panel in shown for metric in JUDGED]
    return [" ".join(captions), numbers.shown_of(shown, panels, "figures"), *pictures]


def _curve(run: Run, path: str, panel: Panel, metric: Metric) -> Picture:
    plot = Plot()
    groups = sorted(panel.groups, key=lambda group: group.verdict["case"][path])
    rows = [row for group in groups for row in group.rows]
    for name in run.strategies:
        _line(plot, run, path, [row for row in rows if row["strategy"] == name], metric)
    ys = metric.known_in(rows)
    plot.scale("y", ys, metric, f"{metric.name} for each inference")
    if plot.axes.get_yscale() == "linear":
        plot.axes.set_ylim(0, max(plot.axes.get_ylim()[1], max(ys, default=0) * 1.08))
    xs = [group.verdict["case"][path] for group in groups]
    key = (path, metric.name, subject_key(panel.shared))
    flips = [
        one
        for one in run.results.crossovers
        if (one["over"], one["metric"], subject_key(one)) == key
    ]
    near = {
        flip["at"]: flip
        for flip in flips
        if flip["at"] is not None and xs[0] / _REACH <= flip["at"] <= xs[-1] * _REACH
    }
    is_whole = all(isinstance(x, int) for x in xs)
    name = run.wording.name(path)
    plot.scale(
        "x", [*xs, *near], lambda x: run.wording.value(path, round(x) if is_whole else x), name
    )
    if flips:
        _mark_crossovers(plot, run, near)
        sentences = list(crossovers.passages(flips, run.wording)[0].sentences)
    else:
        sentences = _mark_changes(plot, run, path, groups, metric)
    if len(ys) < len(rows):
        sentences.append(
            f"{len(rows) - len(ys):,} points are missing, where no inference completed."
        )
    plot.axes.grid(axis="y")
    return plot.finish(metric.name, run.wording.subject(panel.shared), " ".join(sentences))


def _line(plot: Plot, run: Run, path: str, rows: list[Row], metric: Metric) -> None:
    """Draw one strategy's rows. The line has a gap where a row has no figure."""
    if not metric.known_in(rows):
        return
    style = style_of(rows[0]["strategy"], run.strategies)
    figures = [math.nan if figure is None else figure for figure in map(metric.of, rows)]
    points = [(row["case"][path], figure) for row, figure in zip(rows, figures, strict=True)]
    plot.mark(
        rows[0]["strategy"], points, lw=1.5, ms=4 if len(rows) <= _MOST_MARKED else 0, **style
    )
    plot.mark_barred([point for point, row in zip(points, rows, strict=True) if row["problems"]])
    known = {row["case"][path]: ends for row in rows if (ends := metric.interval(row))}
    if known:
        lows, highs = zip(*known.values(), strict=True)
        plot.axes.vlines(list(known), lows, highs, color=style["color"], lw=0.8)


def _shade(plot: Plot, name: str, low: float, high: float) -> None:
    plot.legend[name] = plot.axes.axvspan(low, high, color=PALE, alpha=0.6, lw=0, zorder=0)


def _mark_crossovers(plot: Plot, run: Run, flips: dict[float, Crossover]) -> None:
    above = plot.axes.get_xaxis_transform()
    for before, at in pairwise([-math.inf, *sorted(flips)]):
        plot.rule("crossover", "x", at)
        if at > 2 * before:
            text = run.wording.value(flips[at]["over"], at)
            plot.axes.text(at, 1.01, text, transform=above, ha="center", va="bottom", size=7.5)
    left, right = plot.axes.get_xlim()
    for low, high in filter(None, (flip["range"] for flip in flips.values())):
        _shade(plot, "its range", max(low or left, left), min(high or right, right))
    plot.axes.set_xlim(left, right)


def _mark_changes(
    plot: Plot, run: Run, path: str, groups: list[Group], metric: Metric
) -> list[str]:
    """With no search for the crossover, all that is known is between which two points it lies."""
    sentences = []
    for pair in pairwise(group.verdict for group in groups):
        before, after = (metric.contest_in(verdict)["winner"] for verdict in pair)
        ends = [verdict["case"][path] for verdict in pair]
        if before != after:
            _shade(plot, "winner changes", *ends)
            change = f"{_NO_WINNER.get(before, before)} gives way to {_NO_WINNER.get(after, after)}"
            sentences.append(f"Over {run.wording.stretch(path, ends)}, {change}.")
    return sentences if len(sentences) <= 3 else [f"The winner changes {len(sentences):,} times."]
