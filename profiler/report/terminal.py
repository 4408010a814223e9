"""Tables and lines in which no text is read as markup."""

import os
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from profiler.base.escaping import printable

COLOURS = {"good": "green", "doubtful": "yellow", "bad": "red"}
_READING_WIDTH = 80
_GAP = 2
"""Between two columns of a table."""
_HEADERS_OF_WORDS = ("choose", "result", "source", "where", "description")


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, title: str = ""
) -> Table:
    """Make a table whose first `left` columns are words, and the rest figures."""
    made = Table(
        box=box.SIMPLE_HEAD,
        title=Text(printable(title), "bold") if title else None,
        title_justify="left",
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    for index, header in enumerate(headers):
        is_figure = index >= left and header not in _HEADERS_OF_WORDS
        made.add_column(
            Text(printable(header)),
            justify="right" if is_figure else "left",
            overflow="fold",
            no_wrap=is_figure,
        )
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row))
    return made


def least_width(pieces: Iterable[str]) -> int:
    """Of a column in which none of these is broken, with its gap."""
    return max(map(cell_len, pieces)) + _GAP


def say(console: Console, text: str, indent: int = 0, style: str = "") -> None:
    """Print a line. In a pipe it is wrapped only if it is indented."""
    line = Text(printable(text), style)
    if indent:
        console.print(Padding(line, (0, 0, 0, indent), expand=False), soft_wrap=False)
    else:
        console.print(line, soft_wrap=not has_width(console))


def paragraph(console: Console, text: str, style: str = "") -> None:
    """Print a few sentences, wrapped to a width that is easy to read."""
    line = Text(printable(text), style)
    for wrapped in line.wrap(console, min(console.width, _READING_WIDTH), overflow="fold"):
        wrapped.rstrip()
        console.print(wrapped)


def has_width(console: Console) -> bool:
    """Whether its width is the reader's: it is a terminal, or COLUMNS is set."""
    return console.is_terminal or "COLUMNS" in os.environ
