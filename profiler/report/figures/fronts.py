"""Accuracy against latency and against energy."""

from profiler.base.subsets import evenly
from profiler.report import numbers
from profiler.report.details import MOST_DRAWN
from profiler.report.document import Block, Picture
from profiler.report.figures.style import GREY, INK, Plot, style_of
from profiler.report.run import Run
from profiler.results.findings import Front, FrontPoint
from profiler.results.metrics import JUDGED, Metric


def draw(run: Run) -> list[Block]:
    """Show what accuracy costs in a few cases, if the strategies differ in it."""
    shown = evenly(run.results.fronts, MOST_DRAWN)
    return [_picture(run, front, metric) for front in shown for metric in JUDGED]


def _picture(run: Run, front: Front, metric: Metric) -> Picture:
    def place(point: FrontPoint) -> tuple[float, float]:
        return metric.of_cut(point) or 0.0, point["accuracy"] or 0.0

    plot = Plot(3.1)
    points = front["points"]
    steps = sorted(place(point) for point in points if metric.name in point["on_front"])
    plot.mark("front", steps, color=GREY, lw=0.8, ds="steps-post")
    for name in dict.fromkeys(point["strategy"] for point in points):
        own = [place(point) for point in points if point["strategy"] == name]
        plot.mark(name, own, ms=7 if len(own) == 1 else 3.5, **style_of(name, run.strategies))
    plot.mark_barred([place(point) for point in points if point["problems"]])
    if front["best"]:
        plot.mark("best", [place(front["best"])], marker="o", ms=12, mfc="none", mec=INK)
    if front["required"]:
        plot.rule("required", "y", front["required"])
    plot.scale("x", [place(point)[0] for point in points], metric, metric.name)
    plot.scale("y", [0.0], numbers.percent, "accuracy")
    plot.axes.margins(0.08)
    plot.axes.grid()
    title = f"Accuracy against {metric.name}: {run.wording.subject(front)}"
    caption = f"No point that is as accurate as one on the front {metric.verb} {metric.better}."
    return plot.finish("accuracy", title, caption)
