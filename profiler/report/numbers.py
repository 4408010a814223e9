"""Figures and paths as plain text. Nothing here adds markup, so users' text stays text."""

from collections.abc import Callable, Collection, Sequence, Sized
from typing import TYPE_CHECKING

from devices.specs.units import ENERGY, MONEY, SHARE, TIME

if TYPE_CHECKING:  # it brings numpy, which a lookup such as `devices list` must not wait for
    from profiler.results.metrics import Metric

BLANK = "-"
"""It stands in a table where there is no figure."""
_EDGES = (1, 5, 10, 25, 50)
"""A chance is told no nearer to 0% or 100% than the first of these that its draws can resolve."""


def figure(metric: "Metric", value: float | None) -> str:
    """Write a value of this metric with its unit."""
    if value is None:
        return BLANK
    if metric.quantity is SHARE:
        return percent(value)
    if not metric.quantity.si:
        return whole(value)
    if metric.quantity is MONEY and value >= 100:
        return f"{value:,.0f} USD"
    return metric.quantity.show(value) if value else "0"


def limit(metric: "Metric", value: float) -> str:
    """Write a limit of the budget. The user chose it, so even a tiny one keeps its figures."""
    if value and metric.quantity is SHARE:
        return f"{number(100 * value)}%"
    return figure(metric, value)


def span(metric: "Metric", ends: Sequence[float | None]) -> str:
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


def percent(share: float | None) -> str:
    """Write a share of one as a percentage."""
    if share is None:
        return BLANK
    if 0 < share < 1e-4:
        return "<0.01%"
    return f"{number(100 * share)}%"


def chance(share: float | None, draws: int | None) -> str:
    """Write a chance that rests on so many draws. No number of them shows that it is certain."""
    if share is None or not draws:
        return BLANK
    edge = next((edge for edge in _EDGES if edge * draws >= 100), _EDGES[-1])
    if 100 * share > 100 - edge:
        return f"over {100 - edge}%"
    return f"under {edge}%" if 100 * share < edge else f"{share:.0%}"


def whole(value: float | None) -> str:
    """Write a count, or a sum of money."""
    return BLANK if value is None else f"{value:,.0f}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 case" and "2 cases"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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


def extremes(values: Collection[float], write: Callable[[float], str], word: str = "to") -> str:
    """Write the least and the most, or just one if they read the same."""
    return f" {word} ".join(dict.fromkeys([write(min(values)), write(max(values))]))


def capital(text: str) -> str:
    """Start a sentence, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def shown_of(shown: Sized, among: Sized, noun: str = "cases") -> str:
    """Own up to a cap, if there was one."""
    if len(shown) >= len(among):
        return ""
    return f"Only {len(shown):,} of the {len(among):,} {noun} are shown; results.json has all."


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
