"""How a language model's answer arrives: the wait for its first token, and then the rest."""

from profiler.base.picking import spread
from profiler.report import numbers
from profiler.report.figures.drawing import (
    DASHED,
    INK,
    MARKERS,
    Legend,
    canvas,
    colour_of,
    finish,
    scale,
)
from profiler.report.run import Run, shown_of
from profiler.report.document import Picture, Section
from profiler.results.metrics import METRICS
from profiler.results.rows import Row
from profiler.studies.judging.recommending import Recommendation

_MOST_CASES = 6
_FIRST = METRICS["first_token"]


def streams_section(run: Run) -> Section | None:
    """Draw the answers of a few cases, if the model is a language model."""
    streamed = [one for one in run.found if _FIRST.known_in(one.group.rows)]
    shown = spread(streamed, _MOST_CASES)
    if not shown:
        return None
    intro = (
        "Each line waits for the mean time to the first token, and then rises to the mean time "
        "of the last. A steeper line is a faster stream."
    )
    intro += shown_of(len(shown), len(streamed), "cases")
    return Section("How the answer streams in", intro, [_picture(run, one) for one in shown])


def _picture(run: Run, found: Recommendation) -> Picture:
    figure = canvas()
    axes = figure.add_subplot()
    legend: Legend = {}
    rows = [row for row in found.group.rows if _FIRST.of(row) is not None]
    for row in rows:
        name = row["strategy"]
        times_s = [0.0, _FIRST.of(row) or 0.0, row["latency_s"]["mean"] or 0.0]
        (legend[name],) = axes.plot(
            times_s,
            [0, 0, 1],
            color=colour_of(name, run.strategies),
            marker=MARKERS[run.strategies.index(name) % len(MARKERS)],
            markevery=[1, 2],
            ms=4,
            clip_on=False,
        )
    limit_s = found.limits.get(METRICS["first_token_p95"])
    if limit_s is not None:
        legend["first token's budget"] = axes.axvline(limit_s, color=INK, lw=0.8, ls=DASHED)
    scale(axes, "x", [0.0], numbers.seconds, log=False)
    axes.set_yticks([0, 0.5, 1], ["0", "50%", "100%"])
    axes.set(xlim=(0, None), ylim=(0, 1.03))
    axes.set(xlabel="time from the prompt", ylabel="share of the answer shown")
    axes.grid()
    title = f"Tokens over time: {run.wording.subject(found.group.verdict)}"
    return finish(figure, "tokens", title, " ".join(map(_sentence, rows)), legend)


def _sentence(row: Row) -> str:
    rate = row.get("tokens_per_s")
    pace = f", and then gives {numbers.number(rate)} tokens a second" if rate else ""
    return f"{row['strategy']} starts after {numbers.seconds(_FIRST.of(row))}{pace}."
