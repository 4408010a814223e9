"""Keeps users' text from acting as anything else."""

import re


def printable(text: object) -> str:
    """Control characters, which a terminal would obey, as escapes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text))
