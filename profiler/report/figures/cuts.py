"""Every cut of a layered model, and the Pareto front."""

from profiler.base.subsets import evenly
from profiler.report.details import MOST_DRAWN
from profiler.report.document import Block, Picture
from profiler.report.figures.style import GREY, Plot
from profiler.report.run import Run
from profiler.results.findings import Cuts
from profiler.results.metrics import JUDGED, METRICS

_MOST_NAMED = 5
_BEST = "#d55e00"


def draw(run: Run) -> list[Block]:
    """Show every cut of a few cases, if the model has layers."""
    shown = evenly(run.results.cuts, MOST_DRAWN)
    return [make(run, found) for found in shown for make in (_by_cut, _front)]


def _by_cut(run: Run, found: Cuts) -> Picture:
    plot = Plot(3.3, panes=len(found["best"]))
    for axes, (name, best) in zip(plot.panes, found["best"].items(), strict=True):
        plot.axes = axes
        metric = METRICS[name]
        figures = {cut["cut"]: metric.of_cut(cut) for cut in found["cuts"]}
        points = {cut: figure for cut, figure in figures.items() if figure is not None}
        barred = {cut["cut"] for cut in found["cuts"] if cut["problems"]}
        plot.mark("a cut", list(points.items()), marker="o", color=GREY, ms=3, lw=0.8)
        plot.mark_barred([point for point in points.items() if point[0] in barred])
        if best in points.keys() - barred:
            plot.mark("best", [(best, points[best])], marker="*", color=_BEST, ms=11)
        plot.scale("x", [0], lambda cut: f"{cut:.0f}", "")
        plot.scale("y", list(points.values()), metric, name)
        plot.axes.margins(y=0.12)
        plot.axes.grid(axis="y")
    plot.axes.set_xlabel("cut: layers on the device")
    return plot.finish("cuts", f"Every cut of {run.wording.subject(found)}")


def _front(run: Run, found: Cuts) -> Picture:
    """The first two metrics make the plane."""
    plot = Plot(3.3)
    across, up = JUDGED[:2]
    working = [cut for cut in found["cuts"] if not cut["problems"]]
    points = {cut["cut"]: (across.of_cut(cut) or 0.0, up.of_cut(cut) or 0.0) for cut in working}
    front = sorted((cut["cut"] for cut in working if cut["pareto"]), key=points.__getitem__)
    plot.mark("other cuts", list(points.values()), marker="o", color=GREY, ms=4, alpha=0.6, mew=0)
    steps = [points[cut] for cut in front]
    plot.mark("Pareto front", steps, marker="D", color=_BEST, ms=5, lw=1.5, ds="steps-post")
    for cut in evenly(front, _MOST_NAMED):
        plot.axes.annotate(f"cut {cut}", points[cut], (5, 5), textcoords="offset points")
    plot.scale("x", [x for x, _ in points.values()], across, across.name)
    plot.scale("y", [y for _, y in points.values()], up, up.name)
    plot.axes.margins(0.1)
    plot.axes.grid()
    caption = f"No other cut beats one on the front in both {across.name} and {up.name}."
    title = f"Pareto front: {run.wording.subject(found)}"
    return plot.finish("pareto", title, caption if front else "No cut works.")
