"""Where the time and the joules go."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from profiler.base.subsets import evenly
from profiler.report import numbers
from profiler.report.document import Block, Picture
from profiler.report.figures.style import GREY, PHONE_COLOURS, Plot, label
from profiler.report.run import Run
from profiler.results.findings import Group
from profiler.results.metrics import JUDGED, Metric

_MOST_CASES = 4
_LEAST_SHARE = 0.02
_REST = {"the rest": "#cfd4d9"}


def draw(run: Run) -> list[Block]:
    """Show what each metric is made of, for a few cases in which inferences completed."""
    groups = [Group(one, [row for row in rows if row["completed"]]) for one, rows in run.groups]
    groups = [group for group in groups if group.rows]
    shown = evenly(groups, _MOST_CASES)
    if not shown:
        return []
    intro = "Each bar is one strategy's whole, with its total at the right."
    pictures = [_shares(run, shown, metric) for metric in JUDGED if metric.parts_field]
    return [intro, numbers.shown_of(shown, groups), *pictures]


def _colours_of(wholes: Iterable[dict[str, float]]) -> dict[str, str]:
    """A colour for each part that is large in some whole, in the order in which the parts come."""
    largest: Counter[str] = Counter()
    for parts in wholes:
        total = sum(parts.values())
        for name, value in parts.items():
            largest[name] = max(largest[name], round(1e4 * value / total) if total else 0)
    leading = largest.most_common(len(PHONE_COLOURS))
    chosen = {name for name, share in leading if share >= 1e4 * _LEAST_SHARE}
    names = [name for name in largest if name in chosen]
    if chosen <= PHONE_COLOURS.keys():
        return {name: PHONE_COLOURS[name] for name in names}
    return dict(zip(names, reversed(PHONE_COLOURS.values()), strict=False))


def _shares(run: Run, groups: list[Group], metric: Metric) -> Picture:
    colours = _colours_of(metric.parts(row) for group in groups for row in group.rows)
    plot = Plot(1.3 + sum(0.22 + 0.19 * len(group.rows) for group in groups))
    plot.key(colours)
    axes = plot.axes
    fills = [*colours.values(), *_REST.values()]
    ticks = {}
    place = 0.0
    for verdict, rows in groups:
        axes.text(0, place, label(run.brief(verdict), 50), va="center", fontsize=7.5)
        for row in rows:
            place += 1
            ticks[place] = label(row["strategy"], 14)
            total = metric.of(row)
            axes.text(1.02, place, numbers.figure(metric, total), va="center", fontsize=7.5)
            if total:
                widths = [metric.parts(row).get(name, 0) / total for name in colours]
                widths.append(max(1 - sum(widths), 0))
                plot.key(_REST if widths[-1] > 0.002 else {})
                boxes = list(zip(accumulate(widths, initial=0), widths, strict=False))
                axes.broken_barh(boxes, (place - 0.4, 0.8), facecolors=fills, ec="white", lw=0.4)
        place += 1.3
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"], color=GREY)
    axes.set(xlim=(0, 1), ylim=(place - 0.6, -0.7))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return plot.finish("parts", metric.parts_title or f"The parts of {metric.name}")
