"""Sentences for a terminal and for a file's comments, in which a user's text stays text."""

import re
import textwrap

_COMMENT_WIDTH = 100
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=([kMG]?B|[mu]?s|W)\b)")
_NO_BREAK = "\N{NO-BREAK SPACE}"


def wrapped(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """Lines that start with `first` and then with `rest`. No path or quantity is broken."""
    escaped = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    lines = textwrap.wrap(
        _BEFORE_A_UNIT.sub(_NO_BREAK, escaped),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_NO_BREAK, " ") for line in lines]


def comment(*sentences: str) -> list[str]:
    """The lines of one comment."""
    return wrapped(" ".join(sentences), _COMMENT_WIDTH, "# ", "# ")


def counted(number: int, noun: str) -> str:
    """Such as "1 layer" or "1,200 layers"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
