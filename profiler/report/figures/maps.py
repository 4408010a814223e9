"""Who wins over two settings: from the sweep, and as predicted."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.figures.drawing import (
    INK,
    Legend,
    canvas,
    colour_of,
    finish,
    label,
    scale,
)
from profiler.report.run import Panel, Run, shown_of
from profiler.report.document import Picture, Section
from profiler.results.document import numeric_paths
from profiler.results.findings import NONE, TIE, Contest, Group, WinnerMap, winners_in
from profiler.results.metrics import Metric

_MOST_MAPS = 2
_MOST_LINES = 8
_MOST_LABELLED = 6
_DARK = ("#0072b2", "#000000")


class _Key(NamedTuple):
    """An entry of the legend."""

    name: str
    colour: str


class _Line(NamedTuple):
    """A row of a map's cells."""

    name: str
    groups: list[Group]


class _Plane(NamedTuple):
    """The cases of a sweep, laid out as one map."""

    across: str
    up: str
    title_suffix: str
    lines: list[_Line]


_NEITHER = {TIE: _Key("tie", "#bbbbbb"), NONE: _Key("none works", "#444444")}


def map_section(run: Run) -> Section | None:
    """Draw who wins, if several strategies compete or a map was predicted."""
    contested = len(run.strategies) > 1
    if not (contested or run.results.maps):
        return None
    pictures: list[Picture] = []
    intro = ""
    if contested and len(run.paths) > 1:
        pictures, intro = _from_sweep(run)
    for found in run.results.maps:
        for metric in run.metrics:
            winners = winners_in(found, metric.name)
            if winners:
                pictures.append(_predicted(run, found, winners, metric))
        intro += " The predicted maps are worked out by formula, and not simulated."
        if contested and len(run.groups) > 1:
            intro += " They are for the case in which latency is closest."
    if not pictures and run.results.mode == "measured":
        return None
    if not pictures:
        intro = "There is no predicted map for these results. Sweep two settings to get a map."
    return Section("A map of who wins", intro.strip(), pictures)


def _from_sweep(run: Run) -> tuple[list[Picture], str]:
    across = run.along or run.paths[-1]
    numeric = numeric_paths(run.results.verdicts)
    panels = run.split_by(across)
    fits_in_one = len(panels) <= _MOST_LINES and len(numeric) < 2
    if fits_in_one:
        lines = [_Line(run.brief(panel.shared), panel.groups) for panel in panels]
        planes = [_Plane(across, up="", title_suffix="", lines=lines)]
        cap = ""
    else:
        up = next(path for path in [*numeric, *run.paths] if path != across)
        panels = run.split_by(across, up)
        planes = [_plane(run, across, up, panel) for panel in spread(panels, _MOST_MAPS)]
        cap = shown_of(len(planes), len(panels), "pairs of maps")
    pictures = [
        _swept(run, plane, metric) for plane in planes if plane.lines for metric in run.metrics
    ]
    intro = (
        "In the maps of the sweep each cell is one case; "
        "a number is the winner's lead over the runner-up."
    )
    if any(row.get("too_close_to_call") for row in run.results.rows):
        intro += " With a question mark, it is too close to call."
    return pictures, intro + cap if pictures else cap


def _plane(run: Run, across: str, up: str, panel: Panel) -> _Plane:
    values = reversed(_values(panel.groups, up))
    lines = {repr(value): _Line(run.wording.value(up, value), []) for value in values}
    for group in panel.groups:
        lines[repr(group.verdict["case"][up])].groups.append(group)
    return _Plane(across, up, f": {run.wording.subject(panel.shared)}", list(lines.values()))


def _values(groups: Sequence[Group], path: str) -> list[Any]:
    """Each value once. They are told apart by `repr`, since one may be a mapping."""
    taken = [group.verdict["case"][path] for group in groups]
    values = list({repr(value): value for value in taken}.values())
    return sorted(values) if all(isinstance(value, int | float) for value in values) else values


def _paint(
    axes: Axes,
    run: Run,
    xs: Sequence[float],
    ys: Sequence[float],
    cells: Sequence[Sequence[str | None]],
) -> Legend:
    """Colour the cells between these edges, and give the legend."""
    present = {name for line in cells for name in line}
    possible = dict.fromkeys([*run.strategies, "device", "server", *_NEITHER])
    names = [name for name in possible if name in present]
    keys = [_NEITHER.get(name) or _Key(name, colour_of(name, run.strategies)) for name in names]
    codes = [[math.nan if name is None else names.index(name) for name in line] for line in cells]
    fine = max(len(xs), len(ys)) > 30
    axes.pcolormesh(
        xs,
        ys,
        codes,
        cmap=ListedColormap([key.colour for key in keys]),
        vmin=-0.5,
        vmax=len(names) - 0.5,
        ec="none" if fine else "white",
        lw=0.3,
        rasterized=fine,
    )
    axes.spines[["left", "bottom"]].set_visible(False)
    return {key.name: Patch(color=key.colour) for key in keys}


def _swept(run: Run, plane: _Plane, metric: Metric) -> Picture:
    figure = canvas()
    axes = figure.add_subplot()
    across = plane.across
    lines = plane.lines
    values = _values([group for line in lines for group in line.groups], across)
    contests = []
    for line in lines:
        verdicts = [group.verdict for group in line.groups]
        found = {repr(verdict["case"][across]): metric.contest_in(verdict) for verdict in verdicts}
        contests.append([found.get(repr(value)) for value in values])
    cells = [[contest["winner"] if contest else None for contest in line] for line in contests]
    legend = _paint(axes, run, range(len(values) + 1), range(len(lines) + 1), cells)
    if len(values) <= _MOST_LABELLED and len(lines) <= _MOST_LINES:
        _write_leads(axes, run, contests)
    xs = spread(range(len(values)), 4)
    x_labels = [label(run.wording.value(across, values[x]), 12) for x in xs]
    axes.set_xticks([x + 0.5 for x in xs], x_labels)
    ys = spread(range(len(lines)), _MOST_LINES)
    axes.set_yticks([y + 0.5 for y in ys], [label(lines[y].name) for y in ys])
    axes.set(xlabel=across, ylabel=plane.up, ylim=(len(lines), 0))
    return finish(
        figure, "map", f"Which {metric.verb} {metric.better}{plane.title_suffix}", "", legend
    )


def _write_leads(axes: Axes, run: Run, contests: list[list[Contest | None]]) -> None:
    for y, line in enumerate(contests):
        for x, contest in enumerate(line):
            if contest and contest["ratio"] and contest["winner"] != TIE:
                lead = numbers.times(contest["ratio"])
                lead += "?" if contest.get("too_close_to_call") else ""
                ink = "white" if colour_of(contest["winner"], run.strategies) in _DARK else "black"
                axes.text(x + 0.5, y + 0.5, lead, ha="center", va="center", c=ink, size=7)


def _edges(points: list[float]) -> list[float]:
    middles = [math.sqrt(low * high) for low, high in pairwise(points)]
    return [points[0] ** 2 / middles[0], *middles, points[-1] ** 2 / middles[-1]]


def _predicted(run: Run, found: WinnerMap, winners: list[list[str]], metric: Metric) -> Picture:
    figure = canvas(2.9)
    axes = figure.add_subplot()
    across, up = found["over"]
    legend = _paint(axes, run, _edges(found["x"]), _edges(found["y"]), winners)
    number_type = type(found["x"][0])
    scale(axes, "x", found["x"], lambda x: run.wording.value(across, number_type(round(x))))
    scale(axes, "y", found["y"], lambda y: run.wording.value(up, y))
    if all(found["here"]):
        x, y = found["here"]
        legend["this case"] = axes.plot(x, y, "o", mfc="white", mec=INK, ms=6, clip_on=False)[0]
    axes.set(xlabel=across, ylabel=up)
    caption = "Each cell is predicted at its centre."
    title = f"Predicted winner on {metric.name}: {run.wording.subject(found)}"
    if found["simplified"]:
        title += ", one phone on a steady link"
        caption += (
            " Unlike the run, this is one phone alone, at a steady pace, "
            "on a link with no loss or jitter, and with each measured time at its mean."
        )
    return finish(figure, "map", title, caption, legend)
