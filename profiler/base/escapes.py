"""Keeps users' text from acting as anything but text."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """The text, with escapes in place of the control characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))
