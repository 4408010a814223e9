"""What commands print: answers on standard output, and notes and progress on standard error."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from profiler.base.escapes import printable
from profiler.base.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

    from profiler.report.terminal import Printed

_PIPED_WIDTH = 120
_REDRAW_S = 0.2
_QUIET_S = 30.0
"""With no terminal, progress is told this often."""


def console(*, errors: bool = False) -> "Console":
    """Make a console on standard output or, with `errors`, on standard error."""
    from rich.console import Console

    stream = sys.stderr if errors else sys.stdout
    piped = not stream.isatty() and "COLUMNS" not in os.environ
    return Console(
        stderr=errors,
        markup=False,
        highlight=False,
        emoji=False,
        width=_PIPED_WIDTH if piped else None,
    )


def tell(text: str) -> None:
    """Print a line on standard error, where it cannot spoil a JSON document."""
    print(printable(text), file=sys.stderr, flush=True)


def emit(document: object) -> None:
    """Print the JSON document that --json asks for."""
    print(json.dumps(document, indent=1, allow_nan=False), flush=True)


def answer(as_json: bool, document: object, lines: Iterable["Printed"]) -> None:
    """Print what a command found, in the form that was asked for."""
    from profiler.report.terminal import show_lines

    if as_json:
        emit(document)
    else:
        show_lines(console(), lines)


@contextmanager
def progress(title: str, *, steady: bool = True) -> Iterator[Progress]:
    """Show a bar on a terminal, or else a line now and then.

    Unless it is `steady`, no thread draws the bar, since that would disturb work that is timed.
    """
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    errors = console(errors=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Bar(
        *columns,
        console=errors,
        transient=True,
        auto_refresh=steady,
        disable=not errors.is_terminal,
    ) as bar:
        task = bar.add_task(printable(title), total=None)
        shown_s = time.monotonic()

        def update(done: int, total: int | None) -> None:
            nonlocal shown_s
            if time.monotonic() - shown_s > (_REDRAW_S if errors.is_terminal else _QUIET_S):
                shown_s = time.monotonic()
                bar.update(task, completed=done, total=total, refresh=True)
                if not errors.is_terminal and done != total:
                    tell(f"{title}: {done:,}" + (f" of {total:,}" if total else ""))

        yield update
