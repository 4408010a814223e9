"""A document in a terminal, and tables and lines in which no text is read as markup."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from profiler.base.escapes import printable
from profiler.report.document import Bullets, Document, Level, Section, TextColumn, TextTable

_COLOURS = {"good": "green", "doubtful": "yellow", "bad": "red", None: ""}
_READING_WIDTH = 80
_GAP = 2
"""Between two columns of a table."""
_LEAST_WORDS = 14
"""A column of words is wrapped to no less than this."""


class Styled(NamedTuple):
    """A line of plain text, with a style of Rich's or an indent."""

    text: str
    style: str = ""
    indent: int = 0


Printed = str | Styled | Bullets | Text | Grid


def show(console: Console, document: Document) -> None:
    """Print what to do in bold, then the reasons, and then the sections."""
    advice = document.advice
    _paragraph(console, advice.headline, f"bold {_COLOURS[advice.tone]}")
    for text in advice.paragraphs:
        _paragraph(console, text)
    for index, section in enumerate(document.sections):
        console.print()
        if index == 0 and section.level is Level.BRIEF:
            _paragraph(console, document.about, "dim")
            section = section._replace(title="")
        show_section(console, section)


def show_section(console: Console, section: Section) -> None:
    """Print a heading, and the sentences and tables under it."""
    if section.title:
        _say(console, section.title, "bold")
    for block in section.blocks:
        if isinstance(block, str):
            _paragraph(console, block, "dim")
        elif isinstance(block, TextTable):
            _show_table(console, block)
        elif isinstance(block, Bullets):
            show_lines(console, [block])


def show_lines(console: Console, lines: Iterable[Printed]) -> None:
    """Print lines and tables as they come."""
    for line in lines:
        if isinstance(line, str):
            _say(console, line)
        elif isinstance(line, Styled):
            _say(console, *line)
        elif isinstance(line, Bullets):
            if line.subject:
                _say(console, line.subject)
            for sentence in line.sentences:
                _say(console, sentence, indent=2)
        else:
            console.print(line)


def show_command(console: Console, purpose: str, command: str) -> None:
    """The command stays on one line, so that it can be copied."""
    _paragraph(console, purpose)
    console.print(Text(f"  {printable(command)}"), soft_wrap=True)


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    left: int = 1,
    words: int = 0,
    title: str = "",
) -> Grid:
    """Make a table whose first `left` and last `words` columns are words, and the rest figures."""
    made = Grid(
        box=box.SIMPLE_HEAD,
        title=Text(printable(title), "bold") if title else None,
        title_justify="left",
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    for index, header in enumerate(headers):
        is_figure = left <= index < len(headers) - words
        made.add_column(
            Text(printable(header)),
            justify="right" if is_figure else "left",
            overflow="fold",
            no_wrap=is_figure,
        )
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row))
    return made


def _say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """Print a line. In a pipe with no COLUMNS, it is wrapped only if it is indented."""
    line = Text(printable(text), style)
    if indent:
        console.print(Padding(line, (0, 0, 0, indent), expand=False), soft_wrap=False)
    else:
        console.print(line, soft_wrap=not (console.is_terminal or "COLUMNS" in os.environ))


def _paragraph(console: Console, text: str, style: str = "") -> None:
    """Print a few sentences, wrapped to a width that is easy to read."""
    line = Text(printable(text), style)
    for wrapped in line.wrap(console, min(console.width, _READING_WIDTH), overflow="fold"):
        wrapped.rstrip()
        console.print(wrapped)


def _show_table(console: Console, whole: TextTable) -> None:
    """Columns that would squeeze the others go into a further table, under the same names."""
    columns = [column._replace(heading=_folded(column)) for column in whole.columns()]
    names = [column for column in columns if column.part == "names"]
    room = max(console.width + _GAP - sum(map(_width, names)), console.width // 3)
    parts: list[list[TextColumn]] = [[]]
    for column in columns[len(names) :]:
        if parts[-1] and sum(map(_width, [*parts[-1], column])) > room:
            parts.append([])
        parts[-1].append(column)
    for index, part in enumerate(parts):
        shown = names + part
        rows = [
            [
                Text(printable(one.cells[at]), _COLOURS[line.tone] * (one.part == "words"))
                for one in shown
            ]
            for at, line in enumerate(whole.lines)
        ]
        if index:
            console.print()
        headings = [column.heading for column in shown]
        words = sum(column.part == "words" for column in part)
        title = "" if index else whole.title
        console.print(table(headings, rows, left=len(names), words=words, title=title))


def _folded(column: TextColumn) -> str:
    """A heading that is wider than its cells takes two lines."""
    if column.part == "words" or len(column.heading) <= max(map(len, column.cells)):
        return column.heading
    head, _, last = column.heading.rpartition(" ")
    return f"{head}\n{last}" if len(last) > 3 and head else column.heading.replace(" ", "\n", 1)


def _width(column: TextColumn) -> int:
    width = max(map(cell_len, [*column.heading.splitlines(), *column.cells]))
    return _GAP + (min(width, _LEAST_WORDS) if column.part == "words" else width)
