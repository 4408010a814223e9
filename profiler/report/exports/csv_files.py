"""CSV files that a spreadsheet opens as data."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from profiler.base.escapes import printable
from profiler.report.exports.folder import writing
from profiler.results.document import FlatRow


def _cell(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def csv_file(path: Path, columns: Iterable[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    """Open a CSV file, and give a function that writes one row."""
    with writing(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        yield lambda row: writer.writerow(map(_cell, row))


def write_records(path: Path, records: Sequence[FlatRow]) -> None:
    """Write a column for every key that any record has."""
    keys = dict.fromkeys(key for record in records for key in record)
    columns = list(keys) or ["dataset", "strategy"]
    with csv_file(path, columns) as write:
        for record in records:
            write(map(record.get, columns))
