"""Advice as plain sentences, for the terminal, the report and a pull request alike."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["good", "doubtful", "bad"]

ACTIONS = {
    "device": "run it on the phone",
    "server": "send each input to the server",
    "split": "share the work with the server",
    "masked": "share the work with the server, under a one-time pad",
    "cascade": "ask the server only when the phone is unsure",
    "race": "run it on both sides, and take the first answer",
    "adaptive": "let the app pick a side for each input",
}
"""What each built-in strategy asks an app to do."""


class Advice(NamedTuple):
    """What a reader is told before any table or picture."""

    headline: str
    """What to do."""
    evidence: str
    """Whether the budget is met and by how much, or how far the winner is ahead."""
    sureness: str
    tone: Tone
    failures: Sequence[str] = ()
    """What went wrong. These are never folded away."""
    remarks: Sequence[str] = ()
    """What else bears on the choice."""

    @property
    def paragraphs(self) -> list[str]:
        """All that follows the headline, in order."""
        return [
            text for text in (self.evidence, self.sureness, *self.failures, *self.remarks) if text
        ]


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 case" and "2 cases"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
