"""Where a flip goes when any one constant moves to an end of its plausible range."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from profiler.results.findings import TIE, Flip
from profiler.results.metrics import Metric
from profiler.studies.axis import Axis
from profiler.studies.constants import constants_behind
from profiler.studies.crossovers.search import Search

_PRECISION = 0.02
_STRIDE = 3
_MOST_STRIDES = 7


class End(NamedTuple):
    """One end of a flip's range, and the constant that takes it there."""

    value: float | None
    """None is beyond the search."""
    constant: str | None


class _Push(NamedTuple):
    """One constant at one end of its range."""

    constant: str
    search: Search
    upwards: float
    """How hard it pushes the flip towards higher values of the setting."""


def range_of(flip: Flip, search: Search, metric: Metric, chosen: set[str]) -> list[End]:
    """The low end and the high one. The `chosen` paths are the user's, and are not moved."""
    at = flip["at"]
    assert at is not None
    pair = search.scenario.strategies
    device_gains = flip["above"] == "device" or flip["below"] == pair[1]
    tested = _telling_point(search, at, metric)
    before = search.lead(tested, metric)
    pushes = []
    for constant in constants_behind(search.rows(tested), search.scenario, chosen):
        for factor in set(constant.plausible) - {1.0}:
            moved = search.of(constant.scaled(search.scenario, factor))
            lost = before - moved.lead(tested, metric)
            pushes.append(_Push(constant.path, moved, lost if device_gains else -lost))

    def end(direction: int, side: str, other_side: str) -> End:
        # A tie may have moved on altogether.
        held = {TIE, *pair} - {other_side} if side == TIE else {side}
        strongest = max((direction * push.upwards for push in pushes), default=0)
        reached = [
            (_end_of(push.search, held, at, direction, metric), push.constant)
            for push in pushes
            if direction * push.upwards > max(strongest / 4, 1e-9)
        ]
        value, path = max(reached, key=lambda each: direction * each[0], default=(at, None))
        return End(value if math.isfinite(value) else None, path)

    return [end(-1, flip["above"], flip["below"]), end(1, flip["below"], flip["above"])]


def _telling_point(search: Search, at: float, metric: Metric) -> float:
    """Where to see which way each constant pushes the flip.

    Past a flip, the best cut of `split` may be the last one, which is the device's own work. No
    constant that favours the device then changes the lead, so look just before the flip.
    """
    if search.lead(at, metric) != 0:
        return at
    step = max(at * _PRECISION, 1) if search.axis.whole else at * _PRECISION
    return search.axis.snap(at - step)


def _end_of(search: Search, held: set[str], start: float, direction: int, metric: Metric) -> float:
    """How far from `start` the winner stays one of those `held`."""
    inside = start
    for outside in _strides(search.axis, start, direction):
        if search.winner(outside, metric) not in held:
            return _narrowed(search, held, inside, outside, metric)
        inside = outside
    return direction * math.inf


def _narrowed(
    search: Search, held: set[str], inside: float, outside: float, metric: Metric
) -> float:
    while True:
        middle = search.axis.between(min(inside, outside), max(inside, outside), _PRECISION)
        if middle is None:
            return outside
        if search.winner(middle, metric) in held:
            inside = middle
        else:
            outside = middle


def _strides(axis: Axis, start: float, direction: int) -> Iterator[float]:
    limit = axis.snap(axis.high if direction > 0 else axis.low)
    for count in range(1, _MOST_STRIDES + 1):
        value = axis.snap(start * _STRIDE ** (direction * count))
        if value == limit:
            break
        yield value
    yield limit
