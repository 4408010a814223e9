"""Weka's ARFF. SciPy's reader has no string attributes and names no lines, so this one does."""

import re
from functools import partial
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.datasets.cells import CellReader, categories_column
from profiler.datasets.dataset import Column, Heading, Table, check_size, listing

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|integer|string|date)\b)",
    re.I,
)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,%]*)\s*(,|%.*|$)")


class _Attribute(NamedTuple):
    heading: Heading
    numeric: bool
    allowed: list[str] | None


def is_arff(lines: list[str]) -> bool:
    """Say whether the first line that is not a comment starts an ARFF header."""
    return next(filter(_is_content, lines), "").lower().startswith(("@relation", "@attribute"))


def _is_content(line: str) -> bool:
    return bool(line) and not line.startswith("%")


def read_arff(source: str, lines: list[str]) -> Table:
    """`lines` are the file's lines, stripped."""
    content = ((number, line) for number, line in enumerate(lines, 1) if _is_content(line))
    attributes: list[_Attribute] = []
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(f"{source}, line {number}", line, len(attributes) + 1))

    rows: dict[int, list[str]] = {}
    for number, line in content:
        place = f"{source}, line {number}"
        if line.startswith("{"):
            raise InputError(f"{place}: sparse ARFF is not read. Save it as dense ARFF or LIBSVM.")
        rows[number] = _values(line)
        if len(rows[number]) != len(attributes):
            raise InputError(
                f"{place}: expected {len(attributes)} values, one for each @attribute, but found "
                f"{len(rows[number])}. Separate them with commas, and write ? for a missing one."
            )
    check_size(source, len(rows), len(attributes))
    reader = CellReader(source, list(rows))
    columns = map(partial(_column, reader), attributes, zip(*rows.values(), strict=True))
    return Table(source, tuple(columns), ("ARFF.",), reader.lines)


def _attribute(place: str, line: str, number: int) -> _Attribute:
    match = _ATTRIBUTE.match(line)
    if not match:
        raise InputError(
            f"{place}: expected @data, or @attribute NAME and then numeric, string, date or {{a,b}}."
        )
    name, listed, kind = match.groups()
    heading = Heading(number, _unquote(name))
    if kind:
        return _Attribute(heading, kind.lower() not in ("string", "date"), None)
    return _Attribute(heading, False, _values(listed))


def _values(line: str) -> list[str]:
    if not re.search(r"""['"%\s]""", line):
        return line.split(",")
    values = []
    for match in _VALUE.finditer(line):
        values.append(_unquote(match[1].strip()))
        if match[2] != ",":
            break
    return values


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _column(reader: CellReader, attribute: _Attribute, cells: tuple[str, ...]) -> Column:
    if attribute.numeric:
        return reader.numbers(attribute.heading, cells)
    if attribute.allowed is not None:
        for cell in dict.fromkeys(cells):
            if cell != "?" and cell not in attribute.allowed:
                problem = f"is not among the declared values ({listing(attribute.allowed)}). Correct or declare it."
                raise reader.error(attribute.heading, cells, cell, problem)
    return categories_column(attribute.heading, [None if cell == "?" else cell for cell in cells])
