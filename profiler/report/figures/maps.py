"""Who wins over two settings: from the sweep, and as predicted."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.colors import ListedColormap

from profiler.base.subsets import evenly
from profiler.report import numbers
from profiler.report.document import Block, Picture
from profiler.report.figures.style import INK, Plot, colour_of, label
from profiler.report.run import Panel, Run
from profiler.results.document import numeric_paths
from profiler.results.findings import NONE, TIE, Group, WinnerMap, winners_in
from profiler.results.metrics import JUDGED, Metric

_MOST_MAPS = 3
_MOST_LINES = 8
_MOST_LABELLED = 6
_DARK = ("#0072b2", "#000000")
_NEITHER = {TIE: "#bbbbbb", NONE: "#444444"}


def draw(run: Run) -> list[Block]:
    """Draw who wins, if several strategies compete over two settings, or a map was predicted."""
    blocks = _from_sweep(run) if len(run.strategies) > 1 and len(run.paths) > 1 else []
    for found in run.results.maps:
        case = ", for the case in which latency is closest" if len(run.groups) > 1 else ""
        blocks.append(f"These maps are predicted by formula, and not simulated{case}.")
        blocks += [_predicted(run, found, one) for one in JUDGED if winners_in(found, one.name)]
    return blocks


def _from_sweep(run: Run) -> list[Block]:
    across = run.along or run.paths[-1]
    numeric = numeric_paths(run.results.verdicts)
    up = next(path for path in [*numeric, *run.paths] if path != across)
    panels = run.split_by(across, up)
    shown = evenly(panels, _MOST_MAPS)
    intro = (
        "Each cell is one case of the sweep. A number is the winner's lead over the runner-up, "
        "and a question mark means too close to call."
    )
    pictures = [_swept(run, panel, across, up, metric) for panel in shown for metric in JUDGED]
    return [intro, numbers.shown_of(shown, panels, "pairs of maps"), *pictures] if shown else []


def _values(groups: Sequence[Group], path: str) -> list[Any]:
    """Each value once. They are told apart by `repr`, since one may be a mapping."""
    taken = [group.verdict["case"][path] for group in groups]
    values = list({repr(value): value for value in taken}.values())
    return sorted(values) if all(isinstance(value, int | float) for value in values) else values


def _paint(
    run: Run, xs: Sequence[float], ys: Sequence[float], cells: Sequence[Sequence[str | None]]
) -> Plot:
    """Colour the cells between these edges."""
    names = list(dict.fromkeys(name for line in cells for name in line if name))
    colours = {name: _NEITHER.get(name) or colour_of(name, run.strategies) for name in names}
    codes = [[math.nan if name is None else names.index(name) for name in line] for line in cells]
    is_fine = max(len(xs), len(ys)) > 30
    plot = Plot(2.9)
    mesh = plot.axes.pcolormesh(xs, ys, codes, cmap=ListedColormap(list(colours.values())))
    mesh.set(clim=(-0.5, len(names) - 0.5), ec="none" if is_fine else "white", lw=0.3)
    mesh.set_rasterized(is_fine)
    plot.axes.spines[["left", "bottom"]].set_visible(False)
    plot.key({"none works" if name == NONE else name: colour for name, colour in colours.items()})
    return plot


def _swept(run: Run, panel: Panel, across: str, up: str, metric: Metric) -> Picture:
    xs = _values(panel.groups, across)
    ys = _values(panel.groups, up)
    verdicts = [group.verdict for group in panel.groups]
    found = {
        repr((one["case"][across], one["case"][up])): metric.contest_in(one) for one in verdicts
    }
    contests = [[found.get(repr((x, y))) for x in xs] for y in ys]
    cells = [[contest["winner"] if contest else None for contest in line] for line in contests]
    plot = _paint(run, range(len(xs) + 1), range(len(ys) + 1), cells)
    has_room = len(xs) <= _MOST_LABELLED and len(ys) <= _MOST_LINES
    for y, line in enumerate(contests if has_room else ()):
        for x, contest in enumerate(line):
            if contest and contest["ratio"] and contest["winner"] != TIE:
                doubt = "?" * contest.get("too_close_to_call", False)
                lead = numbers.times(contest["ratio"]) + doubt
                ink = "white" if colour_of(contest["winner"], run.strategies) in _DARK else "black"
                plot.axes.text(x + 0.5, y + 0.5, lead, ha="center", va="center", c=ink, size=7)
    sides = (plot.axes.xaxis, across, xs, 4), (plot.axes.yaxis, up, ys, _MOST_LINES)
    for axis, path, values, most in sides:
        places = evenly(range(len(values)), most)
        texts = [label(run.wording.value(path, values[place]), 3 * most) for place in places]
        axis.set_ticks([place + 0.5 for place in places], texts)
        axis.set_label_text(run.wording.name(path))
    subject = run.wording.subject(panel.shared)
    return plot.finish("map", f"Which {metric.verb} {metric.better}: {subject}")


def _edges(points: list[float]) -> list[float]:
    middles = [math.sqrt(low * high) for low, high in pairwise(points)]
    return [points[0] ** 2 / middles[0], *middles, points[-1] ** 2 / middles[-1]]


def _predicted(run: Run, found: WinnerMap, metric: Metric) -> Picture:
    wording = run.wording
    across, up = found["over"]
    plot = _paint(run, _edges(found["x"]), _edges(found["y"]), winners_in(found, metric.name) or [])
    kind = type(found["x"][0])
    plot.scale(
        "x", found["x"], lambda x: wording.value(across, kind(round(x))), wording.name(across)
    )
    plot.scale("y", found["y"], lambda y: wording.value(up, y), wording.name(up))
    if all(found["here"]):
        plot.mark(
            "this case", [found["here"]], marker="o", mfc="white", mec=INK, ms=6, clip_on=False
        )
    caption = "Each cell is predicted at its centre."
    title = f"Predicted winner on {metric.name}: {wording.subject(found)}"
    if found["simplified"]:
        title += ", one phone on a steady link"
        caption += (
            " Unlike the run, this is one phone alone, at a steady pace, "
            "on a link with no loss or jitter, and with each measured time at its mean."
        )
    return plot.finish("map", title, caption)
