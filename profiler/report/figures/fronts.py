"""Accuracy against latency and against energy."""

from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.fronts import FRONT_HEADERS, front_rows, front_sentence
from profiler.report.figures.drawing import (
    DASHED,
    GREY,
    INK,
    MARKERS,
    Legend,
    canvas,
    colour_of,
    finish,
    mark_barred,
    scale,
    scale_metric,
)
from profiler.report.run import Run, shown_of
from profiler.report.document import Picture, Section, Table
from profiler.results.findings import Front, FrontPoint
from profiler.results.metrics import Metric

_MOST_FRONTS = 3


def fronts_section(run: Run) -> Section | None:
    """Show what accuracy costs in a few cases, if the strategies differ in it."""
    shown = spread(run.results.fronts, _MOST_FRONTS)
    if not shown:
        return None
    intro = "Higher and further left is better."
    intro += shown_of(len(shown), len(run.results.fronts), "cases", rest="see results.json")
    pictures = [_picture(run, front, metric) for front in shown for metric in run.metrics]
    lines = [f"{run.wording.subject(front)}: {front_sentence(front)}" for front in shown]
    tables = [_table(run, front) for front in shown]
    return Section("What accuracy costs", intro, pictures, tables, lines)


def _picture(run: Run, front: Front, metric: Metric) -> Picture:
    def place(point: FrontPoint) -> tuple[float, float]:
        return metric.of_cut(point) or 0.0, point["accuracy"] or 0.0

    figure = canvas(3.1)
    axes = figure.add_subplot()
    legend: Legend = {}
    points = front["points"]
    steps = sorted(place(point) for point in points if metric.name in point["on_front"])
    if steps:
        (legend["front"],) = axes.plot(
            *zip(*steps, strict=True), color=GREY, lw=0.8, ds="steps-post"
        )
    for marker, name in zip(
        MARKERS, dict.fromkeys(one["strategy"] for one in points), strict=False
    ):
        own = [place(point) for point in points if point["strategy"] == name]
        colour = colour_of(name, run.strategies)
        size = 7 if len(own) == 1 else 3.5
        (legend[name],) = axes.plot(*zip(*own, strict=True), marker, color=colour, ms=size)
    mark_barred(axes, [place(point) for point in points if point["problems"]], 6, legend)
    if front["best"]:
        (legend["best"],) = axes.plot(*place(front["best"]), "o", ms=12, mfc="none", mec=INK)
    if front["required"]:
        legend["required"] = axes.axhline(front["required"], color=INK, lw=0.7, ls=DASHED)
    xs, ys = zip(*map(place, points), strict=True)
    scale_metric(axes, "x", xs, metric)
    scale(axes, "y", ys, numbers.percent, log=False)
    axes.set(xlabel=metric.name, ylabel="accuracy")
    axes.margins(0.08)
    axes.grid()
    title = f"Accuracy against {metric.name}: {run.wording.subject(front)}"
    caption = f"No point that is as accurate as one on the front {metric.verb} {metric.better}."
    return finish(figure, "accuracy", title, caption, legend)


def _table(run: Run, front: Front) -> Table:
    title = f"The points of {run.wording.subject(front)}"
    figures = range(1, len(FRONT_HEADERS) - 1)
    return Table(title, FRONT_HEADERS, front_rows(front), figures, folded=True)
