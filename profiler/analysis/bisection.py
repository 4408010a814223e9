"""Closing in on the values at which something changes."""

import math
from collections.abc import Callable


def between(low: float, high: float, precision: float, *, whole: bool = False) -> float | None:
    """About halfway on a logarithmic scale, or None if the two are close enough already."""
    if high - low <= precision * high:
        return None
    middle = math.sqrt(low * high) if low else high / 8
    if whole:
        middle = max(round(middle), low + 1)
    return middle if low < middle < high else None


def boundary(
    holds: Callable[[float], bool],
    inside: float,
    outside: float,
    precision: float,
    *,
    whole: bool = False,
) -> tuple[float, float]:
    """Two close values, of which the first is still inside what `holds`, and the second is not."""
    least = max(inside, outside) * 1e-7
    while max(inside, outside) > least:
        middle = between(min(inside, outside), max(inside, outside), precision, whole=whole)
        if middle is None:
            break
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside, outside
