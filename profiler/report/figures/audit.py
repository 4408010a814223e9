"""For image data: some queries as they were, as they were sent, and as they were recovered."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from profiler.audit.parties import Parties
from profiler.audit.scores import Audit
from profiler.base.escapes import printable
from profiler.base.outputs import output_file
from protocol.wire import Array

_SHOWN = 10
_CELL_INCHES = 0.55


class _Strip(NamedTuple):
    title: str
    rows: Array
    white: float
    black: float


def draw(parties: Parties, audit: Audit) -> Figure:
    """Draw the first queries, which need not be those that are recovered best."""
    assert parties.image
    queries = parties.queries.x
    shown = min(_SHOWN, len(queries))
    original = _Strip("original", queries, queries.min(), queries.max())
    strips = [original]
    for name, found in audit.findings.items():
        strips.append(_Strip(f"{name}: sent", found.sent, found.sent.min(), found.sent.max()))
        strips.append(original._replace(title=f"{name}: recovered", rows=found.recovered))
    size_in = (2 + _SHOWN * _CELL_INCHES, 0.5 + len(strips) * _CELL_INCHES)
    figure = Figure(figsize=size_in, layout="constrained")
    title = f"{parties.name}: what a server recovers from {len(queries):,} queries"
    figure.suptitle(printable(title), parse_math=False)
    lines = figure.subplots(len(strips), shown, squeeze=False)
    for line, strip in zip(lines, strips, strict=True):
        for axes, row in zip(line, strip.rows[:shown], strict=True):
            axes.imshow(
                np.reshape(row, parties.image),
                cmap="gray_r",
                vmin=strip.white,
                vmax=strip.black,
                interpolation="nearest",
            )
            axes.set(xticks=[], yticks=[])
        line[0].set_ylabel(strip.title, rotation=0, ha="right", va="center")
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write the figure as a PNG file."""
    with output_file(path) as file:
        figure.savefig(file, format="png", dpi=100, metadata={"Software": None})
