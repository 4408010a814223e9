"""Small spreadsheets with named columns, such as measurements and layer tables."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.base.files import read_text
from profiler.datasets.cells import MISSING_NUMBER, decimal_mark, is_number, parse_number
from profiler.datasets.delimited import check_widths, is_comment, split_rows

_HEADING = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]])?", re.DOTALL)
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
    source = str(path)
    rows, width, delimiter = split_rows(source, read_text(path))
    start = next((i for i, row in enumerate(rows) if _names_any(row.cells, telling)), None)
    if start is None:
        raise InputError(
            f"{source}: no header; "
            f"start with a row that names the columns, such as {', '.join(telling)}"
        )
    header = rows[start]
    for cell in header.cells:
        if re.search(r"_[KMG]b$", cell.strip()):
            raise InputError(
                f"{source}, line {header.line}: {cell} may be in bits or bytes; "
                "write (Mbit) or (MB) after the name"
            )
    for row in filter(is_comment, rows[start + 1 :]):
        if _heading(header.cells[0]).name == "name" and any(map(is_number, row.cells[1:])):
            raise InputError(
                f"{source}, line {row.line}: this may be a row or a comment; "
                "start its name with a letter, or remove the line"
            )
    body = [row for row in rows[start + 1 :] if not is_comment(row) and row.cells != header.cells]
    if not body:
        raise InputError(f"{source}: there are no rows under the header")
    check_widths(source, [header, *body], width, delimiter)
    headings = [_heading(cell) for cell in header.cells[:width]]
    names = [heading.name for heading in headings if heading.name]
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                f"{source}, line {header.line}: two columns are named {name!r}; remove one"
            )
    numbers = [[_without_unit(cell) for cell in row.cells] for row in body]
    mark = decimal_mark(source, numbers, [row.line for row in body], delimiter)
    return [
        SheetRow(f"{source}, line {row.line}", _cells(headings, row.cells, mark)) for row in body
    ]


class _Heading(NamedTuple):
    name: str
    unit: str | None


def _heading(cell: str) -> _Heading:
    found = _HEADING.fullmatch(cell.strip())
    assert found
    return _Heading(name=found[1].lower().replace(" ", "_"), unit=found[2])


def _names_any(cells: Iterable[str], names: Collection[str]) -> bool:
    return any(_heading(cell).name in names for cell in cells)


def _without_unit(cell: str) -> str:
    found = _QUANTITY.fullmatch(cell.strip())
    return found[1] if found else cell


def _cells(headings: list[_Heading], cells: Iterable[str], mark: str) -> dict[str, str | float]:
    return {
        heading.name: _value(cell.strip(), heading.unit, mark)
        for heading, cell in zip(headings, cells, strict=False)
        if heading.name and cell.strip().casefold() not in MISSING_NUMBER - {"none"}
    }


def _value(cell: str, unit: str | None, mark: str) -> str | float:
    number = parse_number(cell, mark)
    if number is not None:
        return f"{number!r} {unit}" if unit else number
    found = _QUANTITY.fullmatch(cell)
    if found and "," in found[1]:
        number = parse_number(found[1], mark)
        if number is not None:
            return f"{number!r} {found[2]}"
    return cell
