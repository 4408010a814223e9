"""Every cut of a layered model, and the Pareto front."""

from matplotlib.lines import Line2D

from profiler.base.picking import spread
from profiler.report.cuts import cut_headers, cut_metrics, cut_rows
from profiler.report.figures.drawing import (
    GREY,
    Legend,
    canvas,
    finish,
    mark_barred,
    scale,
    scale_metric,
)
from profiler.report.run import Run, shown_of
from profiler.report.document import Picture, Section, Table
from profiler.results.findings import Cuts, PricedCut
from profiler.results.metrics import Metric

_MOST_MODELS = 3
_MOST_NAMED = 5
_BEST = "#d55e00"


def cuts_section(run: Run) -> Section | None:
    """Show every cut of a few cases, if the model has layers."""
    shown = spread(run.results.cuts, _MOST_MODELS)
    if not shown:
        return None
    intro = "A cut is the number of layers on the device. These figures are predicted."
    if run.results.mode == "measured":
        intro += " They are for the scenario's device, not for this machine."
    intro += shown_of(len(shown), len(run.results.cuts), "cases", rest="see results.json")
    pictures = [draw(run, found) for found in shown for draw in (_by_cut, _front)]
    return Section("Every cut", intro, pictures, [_table(run, found) for found in shown])


def _priced(found: Cuts) -> list[PricedCut]:
    metrics = cut_metrics(found)
    return [
        cut for cut in found["cuts"] if all(metric.of_cut(cut) is not None for metric in metrics)
    ]


def _figures(priced: list[PricedCut], metric: Metric) -> list[float]:
    return [value for value in map(metric.of_cut, priced) if value is not None]


def _by_cut(run: Run, found: Cuts) -> Picture:
    figure = canvas(3.3)
    legend: Legend = {}
    metrics = cut_metrics(found)
    cuts = _priced(found)
    places = [cut["cut"] for cut in cuts]
    panes = figure.subplots(len(metrics), sharex=True)
    for axes, metric in zip(panes, metrics, strict=True):
        values = _figures(cuts, metric)
        axes.plot(places, values, "o-", color=GREY, ms=3, lw=0.8)
        points = list(zip(cuts, values, strict=True))
        barred = [(cut["cut"], value) for cut, value in points if cut["problems"]]
        mark_barred(axes, barred, 6, legend)
        for cut, value in points:
            if cut["cut"] == found["best"][metric.name] and not cut["problems"]:
                legend["best"] = axes.plot(cut["cut"], value, "*", color=_BEST, ms=11)[0]
        scale_metric(axes, "y", values, metric)
        axes.margins(y=0.12)
        axes.set_ylabel(metric.name)
        axes.grid(axis="y")
    lowest = panes[-1]
    scale(lowest, "x", places, lambda cut: f"{cut:.0f}", log=False)
    lowest.set_xlabel("cut: layers on the device")
    caption = " ".join(run.wording.moves(found["moves"] or ()))
    return finish(figure, "cuts", f"Every cut of {run.wording.subject(found)}", caption, legend)


def _front(run: Run, found: Cuts) -> Picture:
    """The first two metrics make the plane."""
    figure = canvas(3.3)
    axes = figure.add_subplot()
    across, up = cut_metrics(found)[:2]
    cuts = [cut for cut in _priced(found) if not cut["problems"]]
    xs = _figures(cuts, across)
    ys = _figures(cuts, up)
    dots = axes.plot(xs, ys, "o", color=GREY, ms=4, alpha=0.6, mew=0)[0]
    front = [cut for cut in cuts if cut["pareto"]]
    front.sort(key=lambda cut: across.of_cut(cut) or 0.0)
    front_xs = _figures(front, across)
    front_ys = _figures(front, up)
    axes.plot(front_xs, front_ys, "D-", color=_BEST, ms=5, ds="steps-post")
    for index in spread(range(len(front)), _MOST_NAMED):
        point = (front_xs[index], front_ys[index])
        axes.annotate(f"cut {front[index]['cut']}", point, (5, 5), textcoords="offset points")
    scale_metric(axes, "x", xs, across)
    scale_metric(axes, "y", ys, up)
    axes.set(xlabel=across.name, ylabel=up.name)
    axes.margins(0.1)
    axes.grid()
    legend: Legend = {
        "Pareto front": Line2D([], [], color=_BEST, marker="D", ms=5),
        "other cuts": dots,
    }
    caption = "No cut works."
    if front:
        caption = f"No other cut beats one on the front in both {across.name} and {up.name}."
    return finish(figure, "pareto", f"Pareto front: {run.wording.subject(found)}", caption, legend)


def _table(run: Run, found: Cuts) -> Table:
    title = f"The cuts of {run.wording.subject(found)}"
    headers = cut_headers(found)
    return Table(title, headers, cut_rows(found), figures=range(2, len(headers) - 1), folded=True)
