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

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
"""The least ambiguous is first."""
SAMPLE_ROWS = 100

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.I)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|avg|mean):?", re.I)


class TextRow(NamedTuple):
    """One row of a delimited file, with the number of its line."""

    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        """A spreadsheet's error, such as #N/A or #DIV/0!, starts a row and not a comment."""
        return re.match(r"(#|%|//)(?!N/A|[A-Z/0]+[!?]$)", self.cells[0]) is not None

    def fits(self, width: int) -> bool:
        """Whether it has so many cells, and only empty ones beyond."""
        return len(self.cells) >= width and not "".join(self.cells[width:]).strip()


class TextGrid(NamedTuple):
    """A file's rows that are not empty, and their usual width."""

    source: str
    rows: list[TextRow]
    width: int
    delimiter: str

    @property
    def separators(self) -> str:
        """Such as "commas"."""
        return _DELIMITERS.get(self.delimiter, repr(self.delimiter))

    def check_widths(self, rows: Iterable[TextRow]) -> None:
        """Raise `InputError` at the first of these rows that is of another width."""
        for row in rows:
            if not row.fits(self.width):
                raise InputError(
                    f"{self.source}, line {row.line}: expected {self.width} cells separated by "
                    f"{self.separators}, as on the other lines, but found {len(row.cells)}. Write ? for a "
                    "missing cell, quote a cell that holds the separator, or remove a line that is not data."
                )


def read_delimited(source: str, text: str, known: Collection[str] = ()) -> Table:
    """`known` holds words that are certainly values, and so no header."""
    is_terminated = _ends_rows_with_semicolons(text)
    grid = _split_terminated(source, text) if is_terminated else split_rows(source, text)
    titles, header, body = _find_parts(grid, known)
    repeats = [row for row in body if header and row.cells == header.cells]
    body = [row for row in body if not header or row.cells != header.cells]
    check_size(source, len(body), grid.width)
    grid.check_widths([header, *body] if header else body)
    _refuse_named_total(source, body)

    lines = [row.line for row in body]
    cells = [row.cells[: grid.width] if row.cells[grid.width :] else row.cells for row in body]
    reader = CellReader(source, lines, decimal_mark(source, cells, lines, grid.delimiter), known)
    columns = tuple(map(reader.infer, _headings(header, grid.width), zip(*cells, strict=True)))

    understood = [f"Text separated by {grid.separators}."]
    if is_terminated:
        understood.append("A semicolon ends each row.")
    if reader.mark == ",":
        understood.append("Numbers have decimal commas.")
    understood.append(f"Line {header.line} is the header." if header else "There is no header.")
    for skipped, what in ((titles, "a title or comment"), (repeats, "a repeat of the header")):
        if skipped:
            understood.append(f"Skipped as {what}: line {listing(row.line for row in skipped)}.")
    if header:
        understood += _check_repeats(source, header, columns)
    table = Table(source, columns, tuple(understood), lines)
    _refuse_sums(table)
    return table


def split_rows(source: str, text: str) -> TextGrid:
    """By the delimiter that a spreadsheet's `sep=` line declares, or else by the likeliest."""
    declared = _SEP_LINE.match(text)
    if declared:
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _find_delimiter(source, text)
    rows = list(_split(source, text, delimiter, strict=True))
    check_size(source, len(rows), 1)
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    while width > 1 and not any("".join(row.cells[width - 1 : width]).strip() for row in rows):
        width -= 1  # the last column is empty throughout
    check_size(source, len(rows), width)
    return TextGrid(source, rows, width, delimiter)


def _ends_rows_with_semicolons(text: str) -> bool:
    """Whether most lines have a semicolon at their end alone, and some other delimiter before."""
    lines = (line.strip() for line in io.StringIO(text, newline=""))
    sample = list(islice(filter(None, lines), SAMPLE_ROWS))
    rows = [line.rstrip("; ") for line in sample if line.endswith(";")]
    divided = [row for row in rows if re.search(r"[,|\s]", row) and not is_number(row)]
    return 2 * sum(";" not in row for row in divided) > len(sample)


def _split_terminated(source: str, text: str) -> TextGrid:
    """As `split_rows`, where a semicolon ends a row. A logger may put two rows on one line."""
    pieces = []
    lines = []
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        whole = line.rstrip("; \t\r\n")
        is_prose = '"' in whole or whole.startswith(("#", "%", "//"))
        for piece in [whole] if is_prose else whole.split(";"):
            pieces.append(piece)
            lines.append(number)
    grid = split_rows(source, "\n".join(pieces))
    return grid._replace(rows=[row._replace(line=lines[row.line - 1]) for row in grid.rows])


def _split(source: str, text: str, delimiter: str, *, strict: bool) -> Iterator[TextRow]:
    """The rows that are not empty."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield TextRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{source}, line {line}: {error}. Check that each quote mark has its pair."
            ) from None


def _find_delimiter(source: str, text: str) -> str:
    def sample(delimiter: str) -> list[list[str]]:
        rows = (row for row in _split(source, text, delimiter, strict=False) if not row.is_comment)
        return [row.cells for row in islice(rows, SAMPLE_ROWS)]

    for delimiter in _DELIMITERS:
        rows = sample(delimiter)
        if 2 * sum(len(row) > 1 for row in rows) > len(rows):
            break
    else:
        return ","
    spaced = sample(" ")[len(rows) // 2 :] if delimiter == "," else []
    with_commas = (cell for row in spaced for cell in row if "," in cell)
    if spaced and min(map(len, spaced)) > 1 and all(map(is_number, with_commas)):
        return " "  # the commas are decimal marks
    return delimiter


def _find_parts(
    grid: TextGrid, known: Collection[str]
) -> tuple[list[TextRow], TextRow | None, list[TextRow]]:
    """The title rows, the header and the data."""
    rows = grid.rows
    doubtful = 0  # how many of the first rows may be titles
    certain = 0  # and how many surely are
    for row in rows[:-1]:
        cells = [cell.strip() for cell in row.cells if cell.strip()]
        is_full = row.fits(grid.width) and 2 * len(cells) > grid.width
        if is_full or not is_word(cells[0]) or cells[0] in known:
            break
        is_prose = grid.delimiter == " " and 2 * sum(map(is_word, cells)) > len(cells)
        if certain == doubtful and (len(cells) == 1 or row.is_comment or is_prose):
            certain += 1
        doubtful += 1
    for start in dict.fromkeys((doubtful, certain)):
        if _is_header(grid, start, known):
            return rows[:start], rows[start], rows[start + 1 :]
    return rows[:certain], None, rows[certain:]


def _is_header(grid: TextGrid, start: int, known: Collection[str]) -> bool:
    """Whether a row is unlike those below: words above numbers, or words that never come again."""
    first, *rest = grid.rows[start:]
    names = [cell.strip() for cell in first.cells[: grid.width]]
    others = [cells for _, cells in rest if len(cells) >= len(names) and cells != first.cells]
    given = [name for name in names if name]
    if not others:
        return all(is_word(name) and name not in known for name in given)
    if len(names) > 2 and given == list(map(str, range(len(given)))):
        # These are the names that pandas gives to columns, unless all rows are such small numbers.
        cells = (cell.strip() for row in others for cell in row if cell)
        return len(names) > 4 or not all(map(str.isdigit, cells))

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
    unlike = [*above_numbers, *(names[index] for index in fresh)]
    if any(name.casefold() in LABEL_NAMES for name in unlike):
        return True
    words = sum(map(is_word, above_numbers))
    numbers = sum(map(is_number, above_numbers))
    if not numbers:
        return 2 * words + len(fresh) > 2 * recurring
    last = fresh.get(len(names) - 1)
    if last and not words and not recurring and len(others) >= 20 and min(last.values()) > 2:
        raise InputError(
            f"{grid.source}, line {first.line}: this could be a header or data, as it has numbers but "
            f"{names[-1]!r} is on no other line. Start the file with a header that calls the label column 'label'."
        )
    return words > numbers + recurring


def _headings(header: TextRow | None, width: int) -> list[Heading]:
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


def _names(header: TextRow, width: int) -> list[str]:
    names = [" ".join(cell.split()) for cell in header.cells[:width]]
    names[0] = names[0].removeprefix("# ")
    return names


def _check_repeats(source: str, header: TextRow, columns: Sequence[Column]) -> list[str]:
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


def _refuse_named_total(source: str, body: Sequence[TextRow]) -> None:
    for index, cell in enumerate(body[-1].cells):
        if len(body) > 3 and _TOTAL.fullmatch(cell.strip()):
            same = sum(row.cells[index : index + 1] == [cell] for row in body)
            if same == 1 and (len(body) > 20 or "total" in cell.casefold()):
                raise InputError(
                    f"{source}, line {body[-1].line}: {cell!r} marks a summary, not data. Remove the line."
                )


def _refuse_sums(table: Table) -> None:
    """Refuse a last row that is the sum of those above, in every column of numbers but perhaps the label."""
    numeric = [column.values for column in table.columns if column.categories is None]
    telling = [one for one in numeric if abs(one[-1]) > 0 and np.count_nonzero(one[:-1]) > 3]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = sum(np.isclose(np.nansum(one[:-1]), one[-1], rtol=1e-4, atol=0) for one in telling)
    if sums >= max(2, len(telling) - 1):
        raise InputError(
            f"{table.place(table.rows - 1)}: this row is the total of those above. Remove the line."
        )
