"""The files of an output folder, and how they are written."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO

from profiler.errors import InputError
from protocol.atomic import replacing

PAGE, TABLE, FIGURES, INFERENCES, TRACE = "report.html", "results.csv", "figures", "inferences.csv", "trace.json"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """A text file that takes its name only when it is whole."""
    with writing_to(path), replacing(path) as file:
        text = TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
        try:
            yield text
        finally:
            text.detach()
