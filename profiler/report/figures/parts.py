"""Where the time and the joules go."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from matplotlib.patches import Patch

from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.figures.drawing import (
    GREY,
    PART_COLOURS,
    PHONE_COLOURS,
    Legend,
    canvas,
    finish,
    label,
)
from profiler.report.run import Run, shown_of
from profiler.report.document import Picture, Section
from profiler.results.findings import Group
from profiler.results.metrics import Metric

_MOST_CASES = 4
_LEAST_SHARE = 0.02
_REST = "the rest"
_REST_COLOUR = "#cfd4d9"


class _Segment(NamedTuple):
    """A part's place in a bar, in shares of the whole."""

    left: float
    width: float


def parts_section(run: Run) -> Section | None:
    """Show what each metric is made of, for a few cases in which inferences completed."""
    groups = []
    for verdict, rows in run.groups:
        completed = [row for row in rows if row["completed"]]
        if completed:
            groups.append(Group(verdict, completed))
    shown = spread(groups, _MOST_CASES)
    if not shown:
        return None
    intro = "Each bar is one strategy's whole, with its total at the right."
    intro += shown_of(len(shown), len(groups), "cases")
    pictures = [_shares(run, shown, metric) for metric in run.metrics if metric.parts_field]
    return Section("Where the time and the joules go", intro, pictures)


def _colours_of(wholes: Iterable[dict[str, float]]) -> dict[str, str]:
    """A colour for each part that is large in some whole, in the order in which the parts come."""
    largest: Counter[str] = Counter()
    for parts in wholes:
        total = sum(parts.values())
        for name, value in parts.items():
            largest[name] = max(largest[name], round(1e4 * value / total) if total else 0)
    leading = largest.most_common(len(PART_COLOURS))
    chosen = {name for name, share in leading if share >= 1e4 * _LEAST_SHARE}
    names = [name for name in largest if name in chosen]
    if chosen <= PHONE_COLOURS.keys():
        return {name: PHONE_COLOURS[name] for name in names}
    return dict(zip(names, PART_COLOURS, strict=False))


def _segments(parts: dict[str, float], total: float, names: Iterable[str]) -> dict[str, _Segment]:
    segments = {}
    left = 0.0
    for name in names:
        width = parts.get(name, 0) / total
        segments[name] = _Segment(left, width)
        left += width
    if left < 0.998:
        segments[_REST] = _Segment(left, 1 - left)
    return segments


def _shares(run: Run, groups: list[Group], metric: Metric) -> Picture:
    colours = _colours_of(metric.parts(row) for group in groups for row in group.rows)
    legend: Legend = {name: Patch(color=colour) for name, colour in colours.items()}
    figure = canvas(1.3 + sum(0.22 + 0.19 * len(group.rows) for group in groups))
    axes = figure.add_subplot()
    ticks = {}
    place = 0.0
    for verdict, rows in groups:
        axes.text(0, place, label(run.heading(verdict, 50), 50), va="center", fontsize=7.5)
        for row in rows:
            place += 1
            ticks[place] = label(row["strategy"], 14)
            total = metric.of(row)
            segments = _segments(metric.parts(row), total, colours) if total else {}
            if _REST in segments:
                legend[_REST] = Patch(color=_REST_COLOUR)
            axes.broken_barh(
                list(segments.values()),
                (place - 0.4, 0.8),
                facecolors=[colours.get(name, _REST_COLOUR) for name in segments],
                edgecolor="white",
                lw=0.4,
            )
            axes.text(1.02, place, numbers.figure(metric, total), va="center", fontsize=7.5)
        place += 1.3
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"], color=GREY)
    axes.set(xlim=(0, 1), ylim=(place - 0.6, -0.7))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    title = metric.parts_title or f"The parts of {metric.name}"
    return finish(figure, "parts", title, "", legend)
