"""What all figures share: a paper's column width, colour-blind-safe colours, and plain text."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from profiler.report import numbers
from profiler.report.document import Picture
from profiler.results.metrics import Metric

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
PHONE_COLOURS = {
    "idle": "#999933",
    "awake": "#117733",
    "radio_tail": "#ddcc77",
    "radio_connection": "#ddcc77",
    "radio_promotion": "#aa4499",
    "radio_transmit": "#cc6677",
    "radio_receive": "#44aa99",
    "storage": "#88ccee",
    "cpu": "#332288",
    "gpu": "#882255",
    "npu": "#ee7733",
}
"""Each part of the phone that draws power has the same colour in every figure, and stacks so."""
_MARKERS = "os^Dv<>P"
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


def style_of(strategy: str, strategies: Sequence[str]) -> dict[str, Any]:
    """Return a strategy's colour and marker, as matplotlib takes them."""
    place = strategies.index(strategy) if strategy in strategies else -1
    return {"color": colour_of(strategy, strategies), "marker": _MARKERS[place % len(_MARKERS)]}


def label(text: object, most: int = 24) -> str:
    """Make one line that is valid in XML, shortened in the middle."""
    spaced = " ".join(str(text).split())
    line = "".join(char if char.isprintable() else repr(char)[1:-1] for char in spaced)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"


class Plot:
    """A figure that needs no display. It has one legend, and `axes` is the pane being drawn."""

    def __init__(self, height_in: float = 2.7, panes: int = 1) -> None:
        self._figure = Figure(figsize=(_WIDTH_IN, height_in))
        FigureCanvasAgg(self._figure)
        self.panes = list(self._figure.subplots(panes, squeeze=False).flat)
        self.axes = self.panes[0]
        self.legend: dict[str, Artist] = {}

    def mark(self, name: str, points: Sequence[Sequence[float]], **style: Any) -> None:
        """Draw points, if there are any. They are joined if the style has a line's width, `lw`."""
        if points:
            joined = {"ls": "-" if "lw" in style else ""}
            (self.legend[name],) = self.axes.plot(*zip(*points, strict=True), **joined | style)

    def mark_barred(self, points: Sequence[Sequence[float]]) -> None:
        """Cross out the points that cannot win."""
        self.mark("cannot win", points, marker="x", color=INK, ms=6.5, mew=0.9)

    def rule(self, name: str, side: str, at: float) -> None:
        """Draw a dashed line at a value of the x or the y axis."""
        draw = self.axes.axvline if side == "x" else self.axes.axhline
        self.legend[name] = draw(at, color=INK, lw=0.8, ls=DASHED)

    def key(self, colours: dict[str, str]) -> None:
        """Add areas of colour to the legend."""
        self.legend |= {name: Patch(color=colour) for name, colour in colours.items()}

    def scale(
        self, side: str, values: Sequence[float], show: Metric | Callable[[float], str], title: str
    ) -> None:
        """Give an axis ticks with units. It is logarithmic if the values are positive and far apart."""
        write = partial(numbers.figure, show) if isinstance(show, Metric) else show
        axis = self.axes.xaxis if side == "x" else self.axes.yaxis
        low = min(values, default=0)
        high = max(values, default=0)
        if low > 0 and high / low > 12:
            self.axes.set(**{f"{side}scale": "log"})
            wide = side == "x" and len(write(high)) > 7
            multiples = (1, 3) if high / low < 100 and not wide else (1,)
            axis.set_major_locator(LogLocator(subs=multiples, numticks=4 if wide else 6))
            axis.set_minor_locator(NullLocator())
        else:
            whole = all(isinstance(value, int) for value in values)
            intervals = 4 if side == "x" else 5
            axis.set_major_locator(MaxNLocator(intervals, steps=[1, 2, 5, 10], integer=whole))
        axis.set_major_formatter(FuncFormatter(lambda value, _: write(value) if value else "0"))
        axis.set_label_text(title)

    def finish(self, kind: str, title: str, caption: str = "") -> Picture:
        """Add the title and the legend, and draw the figure in both formats."""
        figure = self._figure
        heading = textwrap.fill(label(title, 120), 46)
        figure.suptitle(heading, x=0.015, ha="left", fontsize=8.5, fontweight="bold")
        if self.legend:
            names = [label(name, 22) for name in self.legend]
            columns = max(_LEGEND_CHARACTERS // (max(map(len, names)) + 4), 1)
            figure.legend(self.legend.values(), names, loc="outside lower center", ncols=columns)
        # The layout is worked out once, and not again for each format.
        ConstrainedLayoutEngine().execute(figure)
        svg = io.BytesIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
        png = io.BytesIO()
        quick = {"compress_level": 3}
        figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None}, pil_kwargs=quick)
        return Picture(kind, title, caption, svg.getvalue(), png.getvalue())
