"""Small spreadsheets with named columns, such as measurements and layer tables."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.base.files import read_text
from profiler.datasets.cells import MISSING_NUMBER, decimal_mark, is_number, parse_number
from profiler.datasets.delimited_text import split_rows

_TITLE = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]])?", re.DOTALL)
_QUANTITY = re.compile(r"([-+]?[\d.,]+(?:[eE][-+]?\d+)?)\s*([^\W\d].*|%)")


class SheetRow(NamedTuple):
    """One row of a sheet, with its file and line for messages."""

    place: str
    cells: dict[str, str | float]
    """By column, without the empty ones.

    A bare number is a float; with its column's unit, or its own, it is text.
    """


def read_sheet(path: Path, telling: Collection[str]) -> list[SheetRow]:
    """The header is the first row that names one of the `telling` columns.

    A unit may follow a name, in brackets.
    """
    grid = split_rows(str(path), read_text(path))
    rows = iter(grid.rows)
    header = next((row for row in rows if any(_title(c).name in telling for c in row.cells)), None)
    if header is None:
        raise InputError(
            f"{path}: no header; start with a row that names the columns, such as {', '.join(telling)}"
        )
    for cell in header.cells:
        if re.search(r"_[KMG]b$", cell.strip()):
            raise InputError(
                f"{path}, line {header.line}: {cell} may be in bits or bytes; "
                "write (Mbit) or (MB) after the name"
            )
    titles = [_title(cell) for cell in header.cells[: grid.width]]
    body = []
    for row in rows:
        if row.is_comment and titles[0].name == "name" and any(map(is_number, row.cells[1:])):
            raise InputError(
                f"{path}, line {row.line}: this may be a row or a comment; "
                "start its name with a letter, or remove the line"
            )
        if not row.is_comment and row.cells != header.cells:
            body.append(row)
    if not body:
        raise InputError(f"{path}: there are no rows under the header")
    grid.check_widths([header, *body])
    for name, count in Counter(title.name for title in titles).items():
        if name and count > 1:
            raise InputError(
                f"{path}, line {header.line}: two columns are named {name!r}; remove one"
            )
    numbers = [[_without_unit(cell) for cell in row.cells] for row in body]
    mark = decimal_mark(grid.source, numbers, [row.line for row in body], grid.delimiter)
    return [SheetRow(f"{path}, line {row.line}", _cells(titles, row.cells, mark)) for row in body]


class _Title(NamedTuple):
    name: str
    unit: str | None


def _title(cell: str) -> _Title:
    found = _TITLE.fullmatch(cell.strip())
    assert found
    return _Title(name=found[1].lower().replace(" ", "_"), unit=found[2])


def _without_unit(cell: str) -> str:
    found = _QUANTITY.fullmatch(cell.strip())
    return found[1] if found else cell


def _cells(titles: list[_Title], cells: Iterable[str], mark: str) -> dict[str, str | float]:
    return {
        title.name: _value(cell.strip(), title.unit, mark)
        for title, cell in zip(titles, cells, strict=False)
        if title.name and cell.strip().casefold() not in MISSING_NUMBER - {"none"}
    }


def _value(cell: str, unit: str | None, mark: str) -> str | float:
    number = parse_number(cell, mark)
    if number is not None:
        return f"{number!r} {unit}" if unit else number
    found = _QUANTITY.fullmatch(cell)
    if found and "," in found[1] and (number := parse_number(found[1], mark)) is not None:
        return f"{number!r} {found[2]}"
    return cell
