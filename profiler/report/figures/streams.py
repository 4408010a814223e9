"""How a language model's answer arrives: the wait for its first token, and then the rest."""

from profiler.base.subsets import evenly
from profiler.report import numbers
from profiler.report.document import Block, Picture
from profiler.report.figures.style import Plot, style_of
from profiler.report.run import Run
from profiler.results.findings import Group
from profiler.results.metrics import METRICS

_MOST_CASES = 6
_FIRST = METRICS["first_token"]


def draw(run: Run) -> list[Block]:
    """Draw the answers of a few cases, if the model is a language model."""
    streamed = [group for group in run.groups if _FIRST.known_in(group.rows)]
    shown = evenly(streamed, _MOST_CASES)
    intro = (
        "Each line waits for the mean time to the first token, and then rises to the mean time "
        "of the last. A steeper line is a faster stream."
    )
    pictures = [_picture(run, group) for group in shown]
    return [intro, numbers.shown_of(shown, streamed), *pictures] if shown else []


def _picture(run: Run, group: Group) -> Picture:
    plot = Plot()
    sentences = []
    for row in group.rows:
        name = row["strategy"]
        first_s = _FIRST.of(row)
        if first_s is None:
            continue
        points = [(0, 0), (first_s, 0), (row["latency_s"]["mean"] or 0.0, 1)]
        style = style_of(name, run.strategies)
        plot.mark(name, points, lw=1.5, markevery=[1, 2], ms=4, clip_on=False, **style)
        rate = row.get("tokens_per_s")
        pace = f", and then gives {numbers.number(rate)} tokens a second" if rate else ""
        sentences.append(f"{name} starts after {numbers.seconds(first_s)}{pace}.")
    if "first_token_p95" in group.verdict["limits"]:
        plot.rule("first token's budget", "x", group.verdict["limits"]["first_token_p95"])
    plot.scale("x", [0.0], numbers.seconds, "time from the prompt")
    plot.scale("y", [0.0], numbers.percent, "share of the answer shown")
    plot.axes.set(xlim=(0, None), ylim=(0, 1.03))
    plot.axes.grid()
    title = f"Tokens over time: {run.wording.subject(group.verdict)}"
    return plot.finish("tokens", title, " ".join(sentences))
