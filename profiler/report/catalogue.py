"""Prints a machine's or a link's constants, each group of them above its source."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console

from profiler.report.constants import CONSTANT_HEADERS, Listed
from profiler.report.terminal import say

_WIDEST = 31
"""A cell that is longer than this, such as a trace's path, does not widen its column."""
_SOURCE_INDENT = 4
_LEGEND = (
    "The range gives the plausible values, as multiples of the value. "
    "A source covers the constants between it and the blank line above it."
)


def show_constants(console: Console, constants: Sequence[Listed]) -> None:
    """Print the constants in columns. Sources go between the rows, so as to fit 80 columns."""
    headers = CONSTANT_HEADERS[:-1]
    columns = zip(headers, *map(_cells, constants), strict=True)
    widths = [max(len(cell) for cell in column if len(cell) <= _WIDEST) for column in columns]
    console.print(_LEGEND)
    console.print()
    say(console, _line(headers, widths), style="bold")
    for citation, cited in groupby(constants, _citation):
        console.print()
        for constant in cited:
            say(console, _line(_cells(constant), widths))
        if citation:
            say(console, f"Source: {citation}", _SOURCE_INDENT, style="dim")


def _cells(constant: Listed) -> list[str]:
    return constant.cells(None)[:-1]


def _citation(constant: Listed) -> str:
    return constant.source.source if constant.source else ""


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    padded = [cell.ljust(width) for cell, width in zip(cells, widths, strict=True)]
    return "  ".join(padded).rstrip()
