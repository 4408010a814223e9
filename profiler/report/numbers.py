"""Figures and paths as plain text. Nothing here adds markup, so users' text stays text."""

from collections.abc import Sequence

from devices.specs.units import ENERGY, SHARE, SIZE, TIME
from profiler.results.metrics import Metric

BLANK = "-"
"""It stands in a table where there is no figure."""


def figure(metric: Metric, value: float | None) -> str:
    """Write a value of this metric with its unit."""
    if metric.quantity is SHARE:
        return percent(value)
    if metric.quantity is SIZE:
        return size(value)
    return BLANK if value is None else metric.quantity.show(value)


def figure_or_zero(metric: Metric, value: float | None) -> str:
    """Write a value as `figure` does, but zero as a bare "0"."""
    return "0" if value == 0 else figure(metric, value)


def limit(metric: Metric, value: float) -> str:
    """Write a limit of the budget. The user chose it, so even a tiny one keeps its figures."""
    if value and metric.quantity is SHARE:
        return f"{number(100 * value)}%"
    return figure_or_zero(metric, value)


def span(metric: Metric, ends: Sequence[float | None]) -> str:
    """Write a range roughly, as in "12-48 ms". An end that is None is overload."""
    low, high = (None if end is None else figure(metric, rounded(end, 2)) for end in ends)
    if low is None or high is None:
        return f"{low} to overload" if low else "overload"
    amount, _, unit = low.partition(" ")
    if low == high:
        return low
    return f"{amount if unit == high.partition(' ')[2] else low}-{high}"


def seconds(value: float | None) -> str:
    """Write a time in the unit that suits it."""
    return BLANK if value is None else TIME.show(value)


def joules(value: float | None) -> str:
    """Write an energy in the unit that suits it."""
    return BLANK if value is None else ENERGY.show(value)


def size(value: float | None) -> str:
    """Write a number of bytes. No bytes at all are left blank."""
    return SIZE.show(value) if value else BLANK


def percent(share: float | None) -> str:
    """Write a share of one as a percentage."""
    if share is None:
        return BLANK
    if 0 < share < 1e-4:
        return "<0.01%"
    return f"{number(100 * share)}%"


def points(share: float) -> str:
    """Write a difference between two shares, as in "1.5 points"."""
    amount = f"{rounded(100 * share, 2):g}"
    return f"{amount} point{'' if amount == '1' else 's'}"


def rounded(value: float, figures: int) -> float:
    """Round to so many significant figures."""
    return float(f"{value:.{figures}g}")


def number(value: float) -> str:
    """Write three figures, never in powers of ten."""
    return f"{rounded(value, 3):,.10f}".rstrip("0").rstrip(".")


def times(ratio: float) -> str:
    """Write a ratio such as "3.1x", with enough figures to tell it from one."""
    if 1 < ratio < 1.005:
        return f"{1 + rounded(ratio - 1, 1):.10g}x"
    if ratio < 1.1:
        return f"{ratio:.2f}x"
    return f"{number(rounded(ratio, 2))}x"


def series(words: Sequence[str], conjunction: str = "and") -> str:
    """Join words as in "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def names_of(metrics: Sequence[Metric]) -> str:
    """Name metrics at the start of a sentence, as in "Latency and energy"."""
    return series([metric.name for metric in metrics]).capitalize()


def paths(dotted: list[str]) -> str:
    """List dotted paths, with what they share written once."""
    groups: dict[str, list[str]] = {}
    for path in dotted:
        owner, _, name = path.rpartition(".")
        groups.setdefault(owner, []).append(name)
    return "; ".join(
        f"{owner}.{names[0]}" if len(names) == 1 else f"{owner}.{{{', '.join(names)}}}"
        for owner, names in groups.items()
    )


def short(path: str) -> str:
    """Drop the first part of a path, where the rest says enough."""
    if path.count(".") != 1 or path.startswith(("server", "link.trace")):
        return path
    return path.rpartition(".")[2]
