"""What all figures share: a paper's column width, colour-blind-safe colours, and plain text."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from profiler.report import numbers
from profiler.report.document import Picture
from profiler.results.metrics import Metric

Legend = dict[str, Artist]
"""What stands for each name in a figure's legend."""
Point = tuple[float, float]

INK = "#1f2933"
GREY = "#66707a"
PALE = "#e3e7eb"
DASHED = (0, (3, 2))
_WIDTH_IN = 3.7
_DPI = 250
_LEGEND_CHARACTERS = 62
# Okabe and Ito's colours are for strategies, and Paul Tol's muted ones for the parts of a total.
_STRATEGIES = {"device": "#0072b2", "split": "#e69f00", "server": "#009e73", "masked": "#cc79a7"}
_SPARE = ("#d55e00", "#56b4e9", "#000000", "#f0e442")
PART_COLOURS = (
    "#332288",
    "#88ccee",
    "#44aa99",
    "#ddcc77",
    "#cc6677",
    "#117733",
    "#aa4499",
    "#999933",
    "#882255",
    "#ee7733",
)
_PHONE_PARTS = (
    "cpu",
    "storage",
    "radio_receive",
    "radio_tail",
    "radio_transmit",
    "awake",
    "radio_promotion",
    "idle",
    "gpu",
    "npu",
)
PHONE_COLOURS = dict(zip(_PHONE_PARTS, PART_COLOURS, strict=False))
"""Each part of the phone that draws power has the same colour in every figure."""
MARKERS = "os^Dv<>P"
_STYLE = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.1,
    "hatch.linewidth": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "splitwatt",
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made inside this, whatever the user's own matplotlib settings are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def colour_of(strategy: str, strategies: Sequence[str]) -> str:
    """Return a strategy's colour. Those without one of their own get the spare ones in turn."""
    if strategy in _STRATEGIES:
        return _STRATEGIES[strategy]
    others = [name for name in strategies if name not in _STRATEGIES]
    if strategy not in others:
        return GREY
    return _SPARE[others.index(strategy) % len(_SPARE)]


def label(text: object, most: int = 24) -> str:
    """Make one line that is valid in XML, shortened in the middle."""
    spaced = " ".join(str(text).split())
    line = "".join(char if char.isprintable() else repr(char)[1:-1] for char in spaced)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"


def canvas(height_in: float = 2.7) -> Figure:
    """Make an empty figure that needs no display."""
    figure = Figure(figsize=(_WIDTH_IN, height_in))
    FigureCanvasAgg(figure)
    return figure


def mark_barred(axes: Axes, points: Sequence[Point], size: float, legend: Legend) -> None:
    """Cross out the points that cannot win, if there are any."""
    if points:
        xs, ys = zip(*points, strict=True)
        legend["cannot win"] = axes.plot(xs, ys, "x", color=INK, ms=size, mew=0.9)[0]


def scale(
    axes: Axes,
    side: str,
    values: Sequence[float],
    show: Callable[[float], str],
    *,
    log: bool = True,
) -> None:
    """Give an axis ticks with units. It is logarithmic if it may be, and the values lie apart."""
    axis = axes.xaxis if side == "x" else axes.yaxis
    low = min(values, default=0)
    high = max(values, default=0)
    if log and low > 0 and high / low > 12:
        set_scale = axes.set_xscale if side == "x" else axes.set_yscale
        set_scale("log")
        decades = math.log10(high / low)
        wide = side == "x" and len(show(high)) > 7
        multiples = (1, 3) if decades < 2 and not wide else (1,)
        axis.set_major_locator(LogLocator(subs=multiples, numticks=4 if wide else 6))
        axis.set_minor_locator(NullLocator())
    else:
        whole = all(isinstance(value, int) for value in values)
        intervals = 4 if side == "x" else 5
        axis.set_major_locator(MaxNLocator(intervals, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: show(value) if value else "0"))


def scale_metric(axes: Axes, side: str, values: Sequence[float], metric: Metric) -> None:
    """Give an axis ticks in a metric's units."""
    scale(axes, side, values, partial(numbers.figure, metric))


def finish(figure: Figure, kind: str, title: str, caption: str, legend: Legend) -> Picture:
    """Add the title and the legend, and draw the figure in both formats."""
    heading = textwrap.fill(label(title, 120), 46)
    figure.suptitle(heading, x=0.015, ha="left", fontsize=8.5, fontweight="bold")
    if legend:
        names = [label(name, 22) for name in legend]
        columns = _legend_columns(names)
        figure.legend(list(legend.values()), names, loc="outside lower center", ncols=columns)
    # The layout is worked out once, and not again for each format.
    ConstrainedLayoutEngine().execute(figure)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    png = io.BytesIO()
    figure.savefig(
        png, format="png", dpi=_DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 3}
    )
    return Picture(kind, title, caption, svg.getvalue(), png.getvalue())


def _legend_columns(names: list[str]) -> int:
    """As many as fit side by side. A legend is filled column by column."""
    for wanted in range(len(names), 0, -1):
        depth = math.ceil(len(names) / wanted)
        columns = [names[start : start + depth] for start in range(0, len(names), depth)]
        width = sum(max(map(len, column)) + 5 for column in columns)
        if width <= _LEGEND_CHARACTERS:
            return len(columns)
    return 1
