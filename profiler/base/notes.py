"""What a reader should know beside the figures."""

from typing import Literal, NamedTuple

Severity = Literal["warning", "info"]


class Note(NamedTuple):
    """A sentence. A warning bears on the advice, so it is shown with it and never folded away."""

    text: str
    severity: Severity = "info"


def warning(text: str) -> Note:
    """A note that bears on the advice."""
    return Note(text, "warning")
