"""The files of an output folder, and how they are written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO

from profiler.base.errors import InputError
from profiler.base.outputs import output_file, writing_to
from profiler.results.metrics import JUDGED

PAGE = "report.html"
TABLE = "results.csv"
FIGURES = "figures"
INFERENCES = "inferences.csv"
TRACE = "trace.json"
_MARK = b'<meta name="generator" content="Splitwatt">'
_KINDS = (
    *(metric.name for metric in JUDGED),
    "accuracy",
    "map",
    "parts",
    "power",
    "cuts",
    "pareto",
    "compared",
    "decision",
    "tokens",
)
_FIGURE = re.compile(rf"\d{{2,}}-({'|'.join(_KINDS)})-[a-z0-9-]*")


def figures_in(folder: Path) -> list[Path]:
    """List the files that look like a report's figures: named as they are, and saved both ways."""
    found = []
    for svg in (folder / FIGURES).glob("*.svg"):
        png = svg.with_suffix(".png")
        if _FIGURE.fullmatch(svg.stem) and png.exists():
            found += [svg, png]
    return found


def check_none_lost(folder: Path, cure: str) -> None:
    """Raise `InputError` if a report would replace a file that no report made."""
    page = folder / PAGE
    with writing_to(folder):
        if page.is_file() and _MARK in page.read_bytes():
            return
        named = [folder / name for name in (PAGE, TABLE, INFERENCES, TRACE)]
        for path in named + figures_in(folder):
            if path.exists():
                raise InputError(f"{path}: already there, and not part of a report; {cure}")


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """Open a text file that takes its name only when it is whole."""
    with output_file(path) as file:
        text = TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
        try:
            yield text
        finally:
            text.detach()
