"""Text cells become columns of numbers or of categories. A cell that could be misread is refused."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from profiler.base.errors import InputError
from profiler.datasets.dataset import Column, Floats, Heading

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})
MISSING_NUMBER = MISSING | {"-", "--", ".", "none", "\N{EN DASH}", "\N{EM DASH}"}
"""Among words, the further marks are words."""
FEW_VALUES = 10

_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_CURE = "Correct it, leave the cell empty if it is missing, or remove the line if it is not data."
_SIGN = "[-+\N{MINUS SIGN}]?"


def _number_pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+|\d+)"
    finite = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"{_SIGN}(?:{finite}|inf|infinity)", re.I | re.A)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}\N{MINUS SIGN}", ".-", group + _SPACERS)
    for mark, group in ((".", ","), (",", "."))
}
_WITH_UNIT = re.compile(
    rf"[(<>~'=]?{_SIGN}[$€£¥]?\s?{_SIGN}\d[\d.,{_SPACERS}]*\s?(?:[%$€£¥)]|[°/a-zµ²³]{{1,6}})?", re.I
)


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    return any(pattern.fullmatch(cell.strip()) for pattern in _NUMBER.values())


def is_word(cell: str) -> bool:
    """Say whether a cell holds text, and not a number or a mark for a missing one."""
    return cell.strip().casefold() not in MISSING_NUMBER and not is_number(cell)


def parse_number(cell: str, mark: str = ".") -> float | None:
    """Read a cell whose decimal mark is `mark`, or return None if it is not a number."""
    return float(cell.translate(_TO_PYTHON[mark])) if _NUMBER[mark].fullmatch(cell) else None


def decimal_mark(
    source: str, rows: Sequence[Sequence[str]], lines: Sequence[int], delimiter: str
) -> str:
    """The file's decimal mark. A number such as 1,234 says nothing, so another must settle it."""
    if delimiter != ";" and not any("," in "".join(row) for row in rows):
        return "."
    proofs: dict[str, tuple[int, str]] = {}
    doubt: tuple[int, str] | None = None
    seen: set[str] = set()
    for line, row in zip(lines, rows, strict=True):
        for cell in [one.strip() for one in row if one not in seen and ("," in one or "." in one)]:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                proofs.setdefault(marks[0], (line, cell))
            elif marks and doubt is None and (delimiter == ";" or "," in cell):
                doubt = (line, cell)
        seen.update(row)
    if len(proofs) == 2:
        (line, cell), (later_line, later_cell) = proofs.values()
        raise InputError(
            f"{source}, line {later_line}: {later_cell!r} and {cell!r} on line {line} have different decimal marks. "
            "Use one mark throughout."
        )
    if doubt and not proofs:
        line, cell = doubt
        raise InputError(
            f"{source}, line {line}: {cell!r} could be {cell.replace(',', '.')} or {re.sub('[.,]', '', cell)}. "
            f"Remove the thousands separators or, if it is a decimal, write it as {cell}0."
        )
    return next(iter(proofs), ".")


class CellReader(NamedTuple):
    """Reads the columns of one file. `known` holds words that a trained model takes as categories."""

    source: str
    lines: Sequence[int]
    mark: str = "."
    known: Collection[str] = ()

    def infer(self, heading: Heading, cells: Sequence[str]) -> Column:
        """Numbers if every cell is one, categories if they are words, and an error for a doubtful mixture."""
        plain = self._plain_numbers(cells)
        if plain is not None:
            return Column(heading, plain)
        cells = [cell.strip() for cell in cells]
        numbers = []
        words = {}
        for cell, count in Counter(cells).items():
            if (number := parse_number(cell, self.mark)) is not None:
                numbers.append(number)
            elif cell.casefold() not in MISSING_NUMBER:
                words[cell] = count
        strange = [word for word in words if word not in self.known]
        if numbers and (not words or (strange and not _are_codes(numbers, words, len(cells)))):
            return self.numbers(heading, cells)
        if strange and _are_quantities(words):
            problem = "has a unit or symbol. Write the column as bare numbers."
            raise self.error(heading, cells, strange[0], problem)
        return categories_column(heading, [None if c.casefold() in MISSING else c for c in cells])

    def numbers(self, heading: Heading, cells: Sequence[str]) -> Column:
        """Read cells as a column of numbers, with NaN for the missing ones."""
        plain = self._plain_numbers(cells)
        if plain is not None:
            return Column(heading, plain)
        values: dict[str, float] = {}
        for cell in dict.fromkeys(cells):
            value = np.nan if cell.casefold() in MISSING_NUMBER else parse_number(cell, self.mark)
            if value is None or np.isinf(value):
                what = "a number, in a column of numbers" if value is None else "a finite number"
                raise self.error(heading, cells, cell, f"is not {what}. {_CURE}")
            values[cell] = value
        return Column(heading, np.array([values[cell] for cell in cells]))

    def error(self, heading: Heading, cells: Sequence[str], cell: str, problem: str) -> InputError:
        """Make an error that names the line and the column of a bad cell."""
        line = self.lines[cells.index(cell)]
        return InputError(f"{self.source}, line {line}, {heading}: {cell[:60]!r} {problem}")

    def _plain_numbers(self, cells: Sequence[str]) -> Floats | None:
        """The quick way, for a column that float() reads as we would. It would take 1_2 for 12."""
        text = "".join(cells)
        if "_" in text or (self.mark == "," and "." in text):
            return None
        try:
            values = np.array(cells, dtype=np.float64)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values


def categories_column(heading: Heading, cells: Sequence[str | None]) -> Column:
    """Make a column that holds each cell's place among the sorted words, or NaN for None."""
    categories = tuple(sorted({cell for cell in cells if cell is not None}))
    codes = {word: code for code, word in enumerate(categories)}
    values = [np.nan if cell is None else codes[cell] for cell in cells]
    return Column(heading, np.array(values, dtype=np.float64), categories or None)


def _are_codes(numbers: Collection[float], words: dict[str, int], rows: int) -> bool:
    """Whether numbers and words are one set of categories (2, 4, more), not measurements with a slip among them."""
    if len(numbers) > FEW_VALUES or not all(number.is_integer() for number in numbers):
        return False
    share = sum(words.values()) / rows
    return share > 0.5 or (share >= 0.1 and min(words.values()) > 1)


def _are_quantities(words: Collection[str]) -> bool:
    """Whether the words are measurements such as 5.1 cm or $12, not categories such as 1st or 4G."""
    if not all(_WITH_UNIT.fullmatch(word) and word.count(".") < 2 for word in words):
        return False
    return len(words) > FEW_VALUES or any(re.search(r"\d[.,]\d|[%$€£¥]", word) for word in words)
