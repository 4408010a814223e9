"""The power of one inference over time, with its radio tail."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from devices.specs.units import POWER
from profiler.engine.timeline import power_levels
from profiler.report import numbers
from profiler.report.document import Block, Picture
from profiler.report.figures.style import GREY, PALE, PHONE_COLOURS, Plot, label
from profiler.report.run import Run
from profiler.results.findings import Pulse, Span, Timeline, tail_share

_MOST_TIMELINES = 6
_OVERHANG = 1.04
"""The time axis is this many times as long as what it shows."""


class _Heights(NamedTuple):
    peak_w: float
    top_w: float
    """Of the axis. It is lower than the peak if a brief spike would flatten the rest."""


def draw(run: Run) -> list[Block]:
    """Draw the power of a few single inferences, if the results have any."""
    timelines = run.results.timelines[:_MOST_TIMELINES]
    if not timelines:
        return []
    intro = (
        "One simulated inference after the warm-up, at a steady pace. "
        "The coloured area is its energy, which can differ from the mean in the table. "
        "Each figure has its own scales."
    )
    if len(run.groups) > 1 and len(run.strategies) > 1:
        intro += " They are for the case in which latency is closest."
    return [intro, *(_timeline(run, timeline) for timeline in timelines)]


def _timeline(run: Run, timeline: Timeline) -> Picture:
    # In stored results, spans and pulses are plain lists.
    steps = [Span(*step) for step in timeline["steps"]]
    pulses = [Pulse(*pulse) for pulse in timeline["power"]]
    tail_left = [Pulse(*pulse) for pulse in timeline["tail_left"]]
    took_s = timeline["took_s"]
    last_s = max([took_s, *(pulse.end_s for pulse in pulses + tail_left if pulse.part != "idle")])
    ends_s = [took_s, last_s] if last_s > took_s * 1.05 else [took_s]
    heights = _heights(pulses, took_s)
    plot = Plot(3.6, panes=len(ends_s))
    for index, end_s in enumerate(ends_s):
        axes = plot.axes = plot.panes[index]
        _stack(plot, pulses, end_s * _OVERHANG)
        if index == 0:
            _name_steps(axes, steps, took_s, 0.08 * len(ends_s))
        elif tail_left:
            _hatch_tail(plot, tail_left, timeline["until_s"])
        is_kept = any(pulse.part == "radio_connection" for pulse in pulses)
        end = "the next inference" if is_kept else "the end of the tail"
        x_label = f"the same, to {end}" if index else "time from its start"
        plot.scale("x", [0.0], numbers.seconds, x_label)
        plot.scale("y", [0.0], POWER.show, "")
        axes.locator_params(axis="y", nbins=6 // len(ends_s))
        axes.set(xlim=(0, end_s * _OVERHANG or 1e-3), ylim=(0, heights.top_w))
    title = f"{timeline['strategy']}: {run.wording.subject(timeline)}"
    if timeline["phones"] > 1:
        title += ", one phone alone"
    caption = _caption(timeline, pulses, ends_s[-1] * _OVERHANG, heights)
    return plot.finish("power", title, caption)


def _caption(timeline: Timeline, pulses: list[Pulse], shown_s: float, heights: _Heights) -> str:
    took = numbers.seconds(timeline["took_s"])
    tail = tail_share(timeline)
    of_which = f", of which the radio's tail is {numbers.percent(tail)}" if tail else ""
    sentences = [f"It takes {took} and {numbers.joules(timeline['energy_j'])}{of_which}."]
    if timeline["until_s"] > shown_s and any(pulse.part == "idle" for pulse in pulses):
        until = numbers.seconds(timeline["until_s"])
        sentences.append(f"That includes idle power until the next inference, at {until}.")
    if heights.peak_w > heights.top_w:
        sentences.append("Brief spikes are cut off at the top.")
    if timeline["tail_left"]:
        sentences.append(
            "The next inference comes before the radio sleeps, "
            "so the hatched part is not charged to this one."
        )
    if timeline["failure"]:
        sentences.append(f"This inference failed: {timeline['failure']}.")
    return " ".join(sentences)


def _heights(pulses: list[Pulse], took_s: float) -> _Heights:
    every_w = []
    lasting_w = []
    for (start_ns, watts), (end_ns, _) in pairwise(power_levels(pulses)):
        every_w.append(watts)
        if (end_ns - start_ns) / 1e9 > took_s / 50:
            lasting_w.append(watts)
    peak_w = max(every_w, default=0.0)
    top_w = 1.1 * min(peak_w, 1.5 * max(lasting_w, default=peak_w))
    return _Heights(peak_w, top_w or 1.0)


def _stack(plot: Plot, pulses: list[Pulse], end_s: float) -> None:
    parts: defaultdict[str, list[Pulse]] = defaultdict(list)
    for pulse in pulses:
        if pulse.start_s < end_s:
            parts[pulse.part].append(pulse)
    levels = {name: np.array(power_levels(parts[name])) for name in PHONE_COLOURS if name in parts}
    if not levels:
        return
    edges = np.unique(np.concatenate([steps[:, 0] for steps in levels.values()]))
    below = np.zeros(len(edges) - 1)
    for name, steps in levels.items():
        # Before a part's first step the index is -1, which is its closing zero.
        current = np.searchsorted(steps[:, 0], edges[:-1], side="right") - 1
        above = below + steps[current, 1]
        plot.legend[name] = plot.axes.stairs(
            above, edges / 1e9, baseline=below, fill=True, color=PHONE_COLOURS[name], lw=0
        )
        below = above


def _hatch_tail(plot: Plot, tail_left: list[Pulse], next_s: float) -> None:
    """Show the part of the radio's tail that the next inference cuts short."""
    times_ns, watts = zip(*power_levels(tail_left), strict=True)
    colour = PHONE_COLOURS["radio_tail"]
    times_s = np.array(times_ns) / 1e9
    hatched = plot.axes.stairs(
        watts[:-1], times_s, fill=True, fc="white", ec=colour, hatch="////", lw=0.6
    )
    plot.legend["rest of the tail"] = hatched
    plot.rule("next inference", "x", next_s)


def _name_steps(axes: Axes, steps: list[Span], took_s: float, height: float) -> None:
    """Draw a strip above the axes, with the name of each step that has room for it."""
    edge = axes.get_xaxis_transform()
    boxes = [(step.start_s, step.end_s - step.start_s) for step in steps]
    axes.broken_barh(boxes, (1.02, height), transform=edge, clip_on=False, fc=PALE, ec=GREY, lw=0.3)
    axes.set_title(" ", pad=12)
    level = 1.02 + height / 2
    for step in steps:
        name = label(step.name)
        if (step.end_s - step.start_s) / took_s > 0.021 * len(name):
            middle_s = (step.start_s + step.end_s) / 2
            axes.text(middle_s, level, name, transform=edge, ha="center", va="center", size=7)
