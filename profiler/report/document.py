"""What the page is made of. All text in it is plain, and the template escapes it."""

from collections.abc import Sequence
from typing import NamedTuple

from profiler.report.cases import Passage


class Picture(NamedTuple):
    """A figure, drawn in both formats."""

    kind: str
    title: str
    caption: str
    svg: bytes
    png: bytes


class Table(NamedTuple):
    """A table whose cells are already text."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    figures: range = range(0)
    """The columns that hold numbers."""
    folded: bool = False


class Section(NamedTuple):
    """A part of the page, with a heading of its own."""

    title: str
    intro: str = ""
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()
    lines: Sequence[str] = ()
    passages: Sequence[Passage] = ()
    is_open: bool = False
    """Whether it shows before the reader opens it."""
