"""What a document is made of. All text in it is plain, and each renderer escapes it."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from profiler.report.numbers import BLANK

Tone = Literal["good", "doubtful", "bad"]
Cells = dict[str, str]
"""By the heading of the column."""


class Level(IntEnum):
    """How much a reader is told. Each level has all that the ones before it have."""

    BRIEF = 0
    SUMMARY = 1
    DETAILS = 2
    PAGE = 3


class Advice(NamedTuple):
    """What a reader is told before any table or picture. None of it is ever folded away."""

    headline: str
    tone: Tone
    reasons: Sequence[str] = ()
    """How sure it is, and how it stands to the budget."""
    failures: Sequence[str] = ()
    remarks: Sequence[str] = ()
    """What else bears on the choice."""

    @property
    def paragraphs(self) -> list[str]:
        """All that follows the headline, in order."""
        return [*self.reasons, *self.failures, *self.remarks]


class Bullets(NamedTuple):
    """Sentences about one subject, which may be empty."""

    subject: str
    sentences: Sequence[str]


class TableRow(NamedTuple):
    """A line of a table: the names that tell it from the others, its figures, and then words."""

    names: Cells
    figures: Cells
    words: Cells | None = None
    tone: Tone | None = None
    """Of the words."""
    is_unsure: bool = False


class TextColumn(NamedTuple):
    """A heading, and a cell for each line."""

    heading: str
    cells: list[str]
    part: str
    """The field of `TableRow` that it comes from."""


class TextTable(NamedTuple):
    """A table whose cells are already text."""

    lines: Sequence[TableRow]
    title: str = ""
    is_folded: bool = False

    def columns(self) -> list[TextColumn]:
        """Those that say something. A case is named only on the first of its lines."""
        found = []
        for part in ("names", "figures", "words"):
            held = [getattr(line, part) or {} for line in self.lines]
            for heading in dict.fromkeys(heading for cells in held for heading in cells):
                found.append(TextColumn(heading, [cells.get(heading, "") for cells in held], part))
        cases = [column.cells for column in found if column.part == "names"][:-1]
        for index in range(len(self.lines) - 1, 0, -1):
            if all(cells[index] == cells[index - 1] for cells in cases):
                for cells in cases:
                    cells[index] = ""
        return [column for column in found if set(column.cells) - {"", BLANK}]


class Picture(NamedTuple):
    """A figure, drawn in both formats."""

    kind: str
    title: str
    caption: str
    svg: bytes
    png: bytes


class Chart(NamedTuple):
    """Bars or dots against the budget, as markup that fits any screen. It is escaped already."""

    markup: str
    is_wide: bool = False


Block = str | Bullets | TextTable | Picture | Chart
"""A string explains the blocks beside it. Only a page shows pictures and charts."""


class Section(NamedTuple):
    """Blocks under a heading."""

    title: str
    blocks: Sequence[Block]
    level: Level = Level.PAGE


class Document(NamedTuple):
    """The advice, what it is about, and the sections that follow it."""

    advice: Advice
    about: str = ""
    sections: Sequence[Section] = ()
