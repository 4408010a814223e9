"""The first lines of an answer, and the command that follows it."""

from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from profiler.base.escaping import printable
from profiler.present.advice.record import Advice
from profiler.present.terminal.layout import COLOURS, paragraph


class NextStep(NamedTuple):
    """A command that is worth running next, and what it is for."""

    purpose: str
    command: str


def show_advice(console: Console, advice: Advice) -> None:
    """Print what to do in bold, and then the reasons."""
    paragraph(console, advice.headline, f"bold {COLOURS[advice.tone]}")
    for text in advice.paragraphs:
        paragraph(console, text)


def show_next_step(console: Console, step: NextStep) -> None:
    """The command stays on one line, so that it can be copied."""
    paragraph(console, step.purpose)
    console.print(Text(f"  {printable(step.command)}"), soft_wrap=True)
