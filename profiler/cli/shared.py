"""Options, consoles and progress bars that the commands share."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from profiler.base.errors import InputError
from profiler.base.escapes import printable
from profiler.base.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

    from protocol.layered.model import Binding

ScenarioArgument = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A YAML file, or the name of a shipped scenario.")
]
DatasetArgument = Annotated[
    str, typer.Argument(metavar="DATASET", help="A name from `datasets list`, or a file.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a setting, as in link.rtt=50ms."),
]
Json = Annotated[bool, typer.Option("--json", help="Write one JSON document to standard output.")]
Label = Annotated[
    str | None, typer.Option(help="The label column of a file: its name, or its number from 1.")
]
Ca = Annotated[
    str | None, typer.Option(metavar="FILE", help="Certificates to trust for wss:// and https://.")
]
Insecure = Annotated[
    bool,
    typer.Option(
        "--insecure", help="Allow a token or unmasked inputs to go to another machine with no TLS."
    ),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="A Python file of your own strategies."),
]
Dims = Annotated[
    list[str] | None,
    typer.Option(
        "--dim", metavar="NAME=SIZE", help="Give a size to a dynamic dimension of a model file."
    ),
]
Fixed = Annotated[
    list[str] | None,
    typer.Option("--fix", metavar="NAME=VALUE", help="Give an input of a model file one value."),
]
Outputs = Annotated[
    list[str] | None,
    typer.Option("--output", metavar="TENSOR", help="Answer with this tensor of a model file."),
]
Member = Annotated[
    str | None, typer.Option(metavar="NAME", help="Take this model from a .task bundle.")
]
Signature = Annotated[
    str | None, typer.Option(metavar="NAME", help="Run this signature of a TFLite model.")
]
Details = Annotated[
    bool,
    typer.Option("--details", help="Print every figure, verdict and crossover after the answer."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace existing output files.")]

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


def tell_notes(notes: Iterable[str]) -> None:
    """Print notes on standard error. They follow the answer, so that it comes first."""
    from profiler.report.terminal import say

    sys.stdout.flush()
    errors = console(errors=True)
    for note in notes:
        say(errors, f"note: {note}", style="dim")


def complain(text: str) -> None:
    """Print an error."""
    tell(f"error: {text}")


def emit(document: object) -> None:
    """Print the JSON document that --json asks for."""
    print(json.dumps(document, indent=1, allow_nan=False), flush=True)


def token() -> str | None:
    """Read the bearer token from the environment. On a command line others could read it."""
    text = os.environ.get("SPLITWATT_TOKEN", "").strip()
    if text and not re.fullmatch(r"[!-~]+", text):
        raise InputError("SPLITWATT_TOKEN may hold only printable ASCII characters, with no spaces")
    return text or None


def binding_of(
    dims: list[str] | None,
    fixed: list[str] | None,
    outputs: list[str] | None,
    member: str | None,
    signature: str | None,
) -> "Binding":
    """Read the values of the flags that settle a graph."""
    from protocol.layered.model import Binding

    sizes = {}
    for text in dims or ():
        name, _, size = text.rpartition("=")
        if not (name and size.isdecimal()):
            raise InputError("--dim: write it as NAME=SIZE, like batch_size=1")
        sizes[name] = int(size)
    values = {}
    for text in fixed or ():
        name, _, value = text.rpartition("=")
        try:
            values[name] = [float(one) for one in json.loads(f"[{value.strip('[] ')}]")]
        except (OverflowError, TypeError, ValueError):
            raise InputError("--fix: write it as NAME=VALUE, like photo_size=480,640") from None
    return Binding.of(sizes, values, outputs or (), member, signature)


def writable(path: Path, *, force: bool) -> Path:
    """Check, before any work, that a file can be made there and that nothing would be lost."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file")
    if path.exists() and not force:
        raise InputError(f"{path}: already there; choose another place, or replace it with --force")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be made a folder: {error.strerror}") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent}: cannot be written to")
    return path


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
