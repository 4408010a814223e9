"""CSV, TSV and space-separated text: find the delimiter, the header and the rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from profiler.base.errors import InputError
from profiler.datasets.cells import CellReader, decimal_mark, is_number, is_word
from profiler.datasets.dataset import Column, Heading, Table, check_size, listing
from profiler.datasets.roles import LABEL_NAMES, MANY_VALUES

DELIMITERS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}  # the least ambiguous first
SAMPLE_ROWS = 100

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.I)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|avg|mean):?", re.I)


class Record(NamedTuple):
    """One row of a delimited file, with the number of its line."""

    line: int
    cells: list[str]


def read_delimited(source: str, text: str, known: Collection[str] = ()) -> Table:
    """`known` holds words that are certainly values, and so no header."""
    is_terminated = _ends_rows_with_semicolons(text)
    split = _split_terminated if is_terminated else split_rows
    rows, width, delimiter = split(source, text)
    titles, header, body = _find_parts(source, rows, width, delimiter, known)
    repeats = [row for row in body if header and row.cells == header.cells]
    body = [row for row in body if not header or row.cells != header.cells]
    check_size(source, len(body), width)
    check_widths(source, [header, *body] if header else body, width, delimiter)

    lines = [row.line for row in body]
    cells = [row.cells if len(row.cells) == width else row.cells[:width] for row in body]
    _refuse_named_total(source, body)
    reader = CellReader(source, lines, decimal_mark(source, cells, lines, delimiter), known)
    columns = tuple(map(reader.infer, _headings(header, width), zip(*cells, strict=True)))

    understood = [f"Text separated by {DELIMITERS.get(delimiter, repr(delimiter))}."]
    if is_terminated:
        understood.append("A semicolon ends each row.")
    if reader.mark == ",":
        understood.append("Numbers have decimal commas.")
    understood.append(f"Line {header.line} is the header." if header else "There is no header.")
    if titles:
        understood.append(
            f"Skipped as a title or comment: line {listing(row.line for row in titles)}."
        )
    if repeats:
        understood.append(
            f"Skipped as a repeat of the header: line {listing(row.line for row in repeats)}."
        )
    if header:
        understood += _check_repeats(source, header, columns)
    table = Table(source, columns, tuple(understood), lines)
    _refuse_sums(table)
    return table


def split_rows(source: str, text: str) -> tuple[list[Record], int, str]:
    """The rows that are not empty, their usual width, and the delimiter."""
    declared = _SEP_LINE.match(text)
    if declared:
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _find_delimiter(source, text)
    rows = list(_split(source, text, delimiter, strict=True))
    check_size(source, len(rows), 1)
    width = _width(rows)
    check_size(source, len(rows), width)
    return rows, width, delimiter


def _ends_rows_with_semicolons(text: str) -> bool:
    """Whether most lines have a semicolon at their end alone, and some other delimiter before."""
    lines = (line.strip() for line in io.StringIO(text, newline=""))
    sample = list(islice(filter(None, lines), SAMPLE_ROWS))
    rows = [line.rstrip("; ") for line in sample if line.endswith(";")]
    terminated = [
        row for row in rows if ";" not in row and re.search(r"[,|\s]", row) and not is_number(row)
    ]
    return 2 * len(terminated) > len(sample)


def _split_terminated(source: str, text: str) -> tuple[list[Record], int, str]:
    """As `split_rows`, where a semicolon ends a row. A logger may put two rows on one line."""
    pieces = []
    lines = []
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        whole = line.rstrip("; \t\r\n")
        is_prose = '"' in whole or whole.startswith(("#", "%", "//"))
        for piece in [whole] if is_prose else whole.split(";"):
            pieces.append(piece)
            lines.append(number)
    rows, width, delimiter = split_rows(source, "\n".join(pieces))
    return [Record(lines[row.line - 1], row.cells) for row in rows], width, delimiter


def _split(source: str, text: str, delimiter: str, *, strict: bool) -> Iterator[Record]:
    """The rows that are not empty."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{source}, line {line}: {error}. Check that each quote mark has its pair."
            ) from None


def _find_delimiter(source: str, text: str) -> str:
    def sample(delimiter: str) -> list[list[str]]:
        rows = (row for row in _split(source, text, delimiter, strict=False) if not is_comment(row))
        return [row.cells for row in islice(rows, SAMPLE_ROWS)]

    for delimiter in DELIMITERS:
        rows = sample(delimiter)
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            break
    else:
        return ","
    if delimiter == ",":
        spaced = sample(" ")[len(rows) // 2 :]
        if spaced and all(
            len(row) > 1 and all(is_number(cell) for cell in row if "," in cell) for row in spaced
        ):
            return " "  # the commas are decimal marks
    return delimiter


def _width(rows: Sequence[Record]) -> int:
    """The usual number of cells in a row, less the columns at the end that are empty throughout."""
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    while width > 1 and not any(
        len(row.cells) >= width and row.cells[width - 1].strip() for row in rows
    ):
        width -= 1
    return width


def _fits(row: Record, width: int) -> bool:
    return len(row.cells) >= width and not "".join(row.cells[width:]).strip()


def is_comment(row: Record) -> bool:
    """A spreadsheet's error, such as #N/A or #DIV/0!, starts a row and not a comment."""
    return re.match(r"(#|%|//)(?!N/A|[A-Z/0]+[!?]$)", row.cells[0]) is not None


def _find_parts(
    source: str, rows: list[Record], width: int, delimiter: str, known: Collection[str]
) -> tuple[list[Record], Record | None, list[Record]]:
    """The title rows, the header and the data."""

    def filled(row: Record) -> list[str]:
        return [cell.strip() for cell in row.cells if cell.strip()]

    def may_be_title(row: Record) -> bool:
        cells = filled(row)
        if _fits(row, width) and 2 * len(cells) > width:
            return False
        return is_word(cells[0]) and cells[0] not in known

    def is_surely_title(row: Record) -> bool:
        cells = filled(row)
        prose = delimiter == " " and 2 * sum(map(is_word, cells)) > len(cells)
        return len(cells) == 1 or is_comment(row) or prose

    def leading(start: int, *, sure: bool) -> int:
        while (
            start < len(rows) - 1
            and may_be_title(rows[start])
            and (not sure or is_surely_title(rows[start]))
        ):
            start += 1
        return start

    certain = leading(0, sure=True)
    for start in dict.fromkeys((leading(certain, sure=False), certain)):
        if _is_header(source, rows[start], rows[start + 1 :], width, known):
            return rows[:start], rows[start], rows[start + 1 :]
    return rows[:certain], None, rows[certain:]


def _is_header(
    source: str, first: Record, rest: list[Record], width: int, known: Collection[str]
) -> bool:
    """Whether the first row is unlike the others: words above numbers, or words that never come again."""
    names = [cell.strip() for cell in first.cells[:width]]
    others = [
        row.cells for row in rest if len(row.cells) >= len(names) and row.cells != first.cells
    ]
    if not others:
        return all(is_word(name) and name not in known for name in names if name)
    if len(names) > 2 and [name for name in names if name] == [
        str(n) for n in range(sum(map(bool, names)))
    ]:
        return not any(is_word(cell) for cell in names) and _counts_alone(names, others)

    above_numbers: list[str] = []
    fresh: dict[int, Counter[str]] = {}
    recurring = 0
    for index, name in enumerate(names):
        sample = [row[index] for row in others[:: max(1, len(others) // 20)]]
        if sum(map(is_number, sample)) > sum(map(is_word, sample)) and name not in known:
            if not is_word(name) or all(row[index].strip() != name for row in others[:SAMPLE_ROWS]):
                above_numbers.append(name)
        elif is_word(name):
            counts = Counter(row[index].strip() for row in others)
            if name in counts or name in known:
                recurring += 1
            else:
                fresh[index] = counts
    words, numbers = sum(map(is_word, above_numbers)), sum(map(is_number, above_numbers))
    if any(
        name.casefold() in LABEL_NAMES
        for name in [*above_numbers, *(names[index] for index in fresh)]
    ):
        return True
    if not numbers:
        return 2 * words + len(fresh) > 2 * recurring
    if words > numbers + recurring:
        return True
    last = fresh.get(len(names) - 1)
    if last and not words and not recurring and len(others) >= 20 and min(last.values()) > 2:
        raise InputError(
            f"{source}, line {first.line}: this could be a header or data, as it has numbers but {names[-1]!r} is on "
            "no other line. Start the file with a header that calls the label column 'label'."
        )
    return False


def _counts_alone(names: list[str], others: list[list[str]]) -> bool:
    """Whether 0, 1, 2... are the names that pandas gives to columns, not a row of small whole numbers."""
    return len(names) > 4 or not all(
        cell.strip().isdigit() for row in others for cell in row if cell
    )


def _headings(header: Record | None, width: int) -> list[Heading]:
    """Columns that share a name are told apart as `name #1`, `name #2` and so on."""
    if header is None:
        return [Heading(number) for number in range(1, width + 1)]
    names = _names(header, width)
    counts = Counter(names)
    seen: Counter[str] = Counter()
    headings = []
    for number, name in enumerate(names, 1):
        seen[name] += 1
        is_shared = name and counts[name] > 1
        headings.append(Heading(number, f"{name} #{seen[name]}" if is_shared else name))
    return headings


def _names(header: Record, width: int) -> list[str]:
    names = [" ".join(cell.split()) for cell in header.cells[:width]]
    names[0] = names[0].removeprefix("# ")
    return names


def _check_repeats(source: str, header: Record, columns: Sequence[Column]) -> list[str]:
    """Refuse a repeated name that may be the label's, as its copy would give the answer away."""
    names = _names(header, len(columns))
    repeated = {name: count for name, count in Counter(names).items() if name and count > 1}
    given = Counter(column.heading.name for column in columns)
    for name, count in repeated.items():
        is_last = name == names[-1] and len(np.unique(columns[-1].values)) <= MANY_VALUES
        is_clash = any(given[f"{name} #{n}"] > 1 for n in range(1, count + 1))
        if name.casefold() in LABEL_NAMES or is_last or is_clash:
            raise InputError(
                f"{source}, line {header.line}: {count} columns are named {name!r}. "
                "Rename or remove one."
            )
    if not repeated:
        return []
    return [f"Columns that share a name are numbered #1, #2...: {listing(map(repr, repeated))}."]


def check_widths(source: str, rows: Sequence[Record], width: int, delimiter: str) -> None:
    """Raise `InputError` at the first row that does not have `width` cells."""
    for row in rows:
        if not _fits(row, width):
            raise InputError(
                f"{source}, line {row.line}: expected {width} cells separated by "
                f"{DELIMITERS.get(delimiter, repr(delimiter))}, as on the other lines, but found {len(row.cells)}. "
                "Write ? for a missing cell, quote a cell that holds the separator, or remove a line that is not data."
            )


def _refuse_named_total(source: str, body: Sequence[Record]) -> None:
    for index, cell in enumerate(body[-1].cells):
        if len(body) > 3 and _TOTAL.fullmatch(cell.strip()):
            same = sum(row.cells[index : index + 1] == [cell] for row in body)
            if same == 1 and (len(body) > 20 or "total" in cell.casefold()):
                raise InputError(
                    f"{source}, line {body[-1].line}: {cell!r} marks a summary, not data. Remove the line."
                )


def _refuse_sums(table: Table) -> None:
    """Refuse a last row that is the sum of those above, in every column of numbers but perhaps the label."""
    numeric = [
        c.values for c in table.columns if c.categories is None and not np.isnan(c.values[-1])
    ]
    telling = [
        values for values in numeric if np.count_nonzero(values[:-1]) > 3 and values[-1] != 0
    ]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = sum(
            bool(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4, atol=0))
            for values in telling
        )
    if sums >= max(2, len(telling) - 1):
        raise InputError(
            f"{table.place(table.rows - 1)}: this row is the total of those above. Remove the line."
        )
