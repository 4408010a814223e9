"""The one document of a run: its sections in order, and the level at which each is shown."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from profiler.report import candidates, crossovers, details
from profiler.report.document import Block, Document, Level, Section
from profiler.report.run import Run
from profiler.report.summary import about, summary_of

Part = Callable[[Run], Sequence[Block]]


def document_of(run: Run, level: Level) -> Document:
    """Say as much of a run as a reader at this level wants. Parts with one title are one section."""
    sections: dict[str, Section] = {}
    for title, least, part in _outline(run, level):
        blocks = list(filter(None, part(run))) if least <= level else []
        if blocks:
            earlier = sections.get(title, Section(title, [], least))
            sections[title] = earlier._replace(blocks=[*earlier.blocks, *blocks])
    advice = summary_of(run, run.answers, run.results.errors, with_keys=level < Level.PAGE)
    return Document(
        advice, about(run, run.answers, with_budget=level > Level.BRIEF), list(sections.values())
    )


def _outline(run: Run, level: Level) -> list[tuple[str, Level, Part]]:
    each = "Each strategy for all users" if run.decision else "Each strategy"
    is_rule_the_answer = run.decision and not run.decision.choice
    return [
        (each, Level.BRIEF, candidates.candidates),
        ("The rule", Level.BRIEF if is_rule_the_answer else Level.SUMMARY, candidates.rule),
        ("Who fails", Level.SUMMARY, candidates.who_fails),
        ("Notes", Level.PAGE, details.notes),
        ("Each verdict, and what would change it", Level.DETAILS, details.verdicts),
        (crossovers.TITLE, Level.DETAILS, details.flips),
        ("How the answer streams in", Level.PAGE, _figures("streams")),
        ("What accuracy costs", Level.PAGE, _figures("fronts")),
        ("What accuracy costs", Level.DETAILS, details.fronts),
        ("Latency and energy", Level.PAGE, _figures("curves")),
        ("A map of who wins", Level.PAGE, _figures("maps")),
        ("Where the time and the joules go", Level.PAGE, _figures("parts")),
        ("Where the time and the joules go", Level.DETAILS, details.steps),
        ("The power of one inference", Level.PAGE, _figures("power")),
        ("Every cut", Level.PAGE, _figures("cuts")),
        ("Every cut", Level.DETAILS, details.cuts),
        ("Load on the server and the channel", Level.DETAILS, details.load),
        ("Every figure", Level.DETAILS, partial(details.figures, has_room=level is Level.PAGE)),
        ("How far off each figure may be", Level.DETAILS, details.ranges),
        ("The constants and their sources", Level.DETAILS, details.assumptions),
        ("The constants and their sources", Level.PAGE, details.sources),
    ]


def _figures(module: str) -> Part:
    """It is imported only to be drawn, since matplotlib takes longer to load than most answers."""
    return lambda run: import_module(f"profiler.report.figures.{module}").draw(run)
