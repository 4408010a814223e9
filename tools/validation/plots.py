"""Redraws the plots of docs/explanation/validation.md: `python -m tools.validation.plots [NAME]...`

The points come from the functions that give `make validate` its figures. Nothing here is timed.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter
from PIL import Image

from tools.refit.language import servers
from tools.validation import field, language, phones

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
BAND = 0.2
"""Every plot shades the same error, so that they can be compared by eye."""
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#000000")
_MARKERS = "os^DvX"
_CROWDED = 1000
"""A plot with more points than this has smaller, fainter ones."""


class Point(NamedTuple):
    """One prediction beside its reference, in the unit of the plot's axes."""

    group: str
    measured: float
    predicted: float


class Plot(NamedTuple):
    """One picture, and where its points come from."""

    title: str
    quantity: str
    points: Callable[[Path], Iterable[Point]]
    reference: str = "Measured"
    of_shares: bool = False
    """Whether its points are chances, which go on linear axes."""


def _field_chances(shared: Path) -> Iterator[Point]:
    loads = {"h264": "51 kB", "raw": "461 kB"}
    judged = field.for_one_user(shared, field.cloud_runs(shared))
    for (link, codec, _), share in field.shares(judged, "link").iterrows():
        yield Point(f"{loads[codec]} frames on {link}", share.met, share.stated)


def _from_counts(shared: Path) -> Iterator[Point]:
    for run, ratio in phones.counts_ratios(phones.LeftOut(shared)):
        group = "Any model on an NPU" if run.setting.unit == "npu" else phones.group_of(run)
        yield Point(group, 1e3 * run.seconds, 1e3 * run.seconds * ratio)


def _llm_servers(shared: Path) -> Iterator[Point]:
    for row, rates in language.batches_left_out(shared):
        (part,) = (name for name, is_in in language.PARTS.items() if is_in(row))
        median_s, _ = servers.priced_s(rates, row)
        yield Point(part[0].upper() + part[1:], 1e3 * row.median_s, 1e3 * median_s)


PLOTS = {
    "field": Plot(
        "Meeting a p95 budget on real cellular networks",
        "chance",
        _field_chances,
        reference="Real",
        of_shares=True,
    ),
    "phones-counts": Plot("A model's time on a phone, from its counts", "time (ms)", _from_counts),
    "llm-servers": Plot(
        "Language models on a batching server", "median time between tokens (ms)", _llm_servers
    ),
}


def figure_of(plot: Plot, points: list[Point]) -> Figure:
    """Predicted against measured, on logarithmic axes that hold every point."""
    values = [value for point in points for value in (point.measured, point.predicted)]
    ends = np.array([min(values) / 1.3, max(values) * 1.3])
    figure = Figure(figsize=(8, 6.4), dpi=100, layout="constrained")
    axes = figure.subplots()
    axes.loglog(ends, ends, color="black", linewidth=0.8, label="No error")
    band = (ends * (1 - BAND), ends * (1 + BAND))
    axes.fill_between(ends, *band, color="0.85", linewidth=0, label=f"Within {BAND:.0%}")

    groups = defaultdict(list)
    for point in points:
        groups[point.group].append(point)
    style = {"s": 10, "alpha": 0.5} if len(points) > _CROWDED else {"s": 26, "alpha": 0.75}
    largest_first = sorted(groups.values(), key=len, reverse=True)
    for place, own in enumerate(largest_first):
        axes.scatter(
            [point.measured for point in own],
            [point.predicted for point in own],
            color=_COLOURS[place],
            marker=_MARKERS[place],
            linewidths=0,
            label=f"{own[0].group} ({len(own):,})",
            **style,
        )

    axes.set(xlim=ends, ylim=ends)
    axes.set_title(plot.title, fontsize=14)
    axes.set_xlabel(f"{plot.reference} {plot.quantity}", fontsize=13)
    axes.set_ylabel(f"Splitwatt's {plot.quantity}", fontsize=13)
    axes.tick_params(labelsize=12)
    is_narrow = ends[1] / ends[0] < 300
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_locator().set_params(subs=(1, 2, 5) if is_narrow else (1,))
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_formatter(NullFormatter())
    legend = axes.legend(loc="upper left", fontsize=12, frameon=False)
    for handle in legend.legend_handles[2:]:
        handle.set(sizes=[50], alpha=1)
    return figure


def shares_figure_of(plot: Plot, points: list[Point]) -> Figure:
    """The real frequency against the stated chance."""
    figure = Figure(figsize=(8, 6.4), dpi=100, layout="constrained")
    axes = figure.subplots()
    ends = np.array([0, 1])
    axes.plot(ends, ends, color="black", linewidth=0.8, label="No error")
    axes.fill_between(ends, ends - 0.1, ends + 0.1, color="0.85", lw=0, label="Within 10 points")
    for place, group in enumerate(dict.fromkeys(point.group for point in points)):
        own = [point for point in points if point.group == group]
        stated, real = [point.predicted for point in own], [point.measured for point in own]
        axes.plot(stated, real, color=_COLOURS[place], marker=_MARKERS[place], label=group)
    axes.set(xlim=ends, ylim=ends)
    axes.set_title(plot.title, fontsize=14)
    axes.set_xlabel(f"Splitwatt's {plot.quantity}", fontsize=13)
    axes.set_ylabel(f"Share of {plot.reference.lower()} runs", fontsize=13)
    axes.tick_params(labelsize=12)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", fontsize=12, frameon=False)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write a PNG with a palette, which makes the file several times smaller."""
    drawn = BytesIO()
    figure.savefig(drawn, format="png")
    picture = Image.open(drawn).convert("RGB")
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"draw only these, of: {', '.join(PLOTS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images", help="the folder")
    options = parser.parse_args(arguments)
    unknown = set(options.names) - PLOTS.keys()
    if unknown:
        parser.error(f"no plot {unknown.pop()}; there are: {', '.join(PLOTS)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or PLOTS:
        plot = PLOTS[name]
        if not SHARED.is_dir():
            print(f"{name}: not drawn, as it needs the reference data in ../shared")
            continue
        points = list(plot.points(SHARED))
        path = options.out / f"validation-{name}.png"
        save((shares_figure_of if plot.of_shares else figure_of)(plot, points), path)
        error = np.median([abs(point.predicted / point.measured - 1) for point in points])
        print(f"{path}: {len(points):,} points, median error {error:.1%}", flush=True)


if __name__ == "__main__":
    main()
