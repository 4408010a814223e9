"""Pieces of a YAML file in which a user's text stays text."""

import re
import sys
import textwrap
from collections.abc import Mapping

import yaml

_COMMENT_WIDTH = 100
_SIMPLE = re.compile(r"[A-Za-z0-9_./]([A-Za-z0-9_./ %+-]*[A-Za-z0-9_%])?")
_LIKE_A_NUMBER = re.compile(r"[\d.eE_+-]+")
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=([kMG]?B|[mu]?s|W)\b)")
_NO_BREAK = "\N{NO-BREAK SPACE}"
_STRING_TAG = "tag:yaml.org,2002:str"


def one_line(text: str) -> str:
    """The text, with an escape for each character that would break a line or not be seen."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def wrapped(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """Lines that start with `first` and then with `rest`. No path or quantity is broken."""
    lines = textwrap.wrap(
        _BEFORE_A_UNIT.sub(_NO_BREAK, one_line(text)),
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


def inline(value: object) -> str:
    """A value as YAML on one line."""
    if isinstance(value, Mapping):
        pairs = (f"{inline(key)}: {inline(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, str):
        return _string(str(value))
    return "null" if value is None else str(value)


def _string(text: str) -> str:
    """It goes bare only if no reader of YAML could take it for anything else."""
    is_simple = _SIMPLE.fullmatch(text) and not _LIKE_A_NUMBER.fullmatch(text)
    bare = yaml.compose(text, yaml.SafeLoader) if is_simple else None
    if bare and bare.tag == _STRING_TAG:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 layer" or "1,200 layers"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"
