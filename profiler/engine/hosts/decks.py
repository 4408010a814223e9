"""Deals a measured spread out to a phone's inferences.

The values are dealt like cards, and not drawn one by one. A run of any length then has their mean
and their percentiles, and only their order is left to chance. One value stretches the time and
the energy of every step that the machine does for an inference.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from statistics import fmean

from profiler.base.streams import Stream
from profiler.engine.workload import Seat
from profiler.scenario.schema import Scenario

_MOST_CARDS = 1000


def stretches(scenario: Scenario, side: str, seat: Seat) -> Iterator[float] | None:
    """How many times as long as its price one side's work takes, for each inference in turn."""
    spread = getattr(scenario, side).spread
    if not spread:
        return None
    mean = fmean(spread)
    return _dealt([time / mean for time in spread], scenario, f"{side}.spread", seat)


def delays_s(scenario: Scenario, seat: Seat) -> Iterator[float] | None:
    """What the link adds to each request in turn."""
    delays = scenario.link.delays_s
    return _dealt(delays, scenario, "link.delays", seat) if delays else None


def _dealt(values: Sequence[float], scenario: Scenario, name: str, seat: Seat) -> Iterator[float]:
    workload = scenario.workload
    yield from repeat(fmean(values), workload.warmup)
    ordered = sorted(values)
    random = Stream(scenario.seed, name, *seat)()
    size = min(workload.inferences, _MOST_CARDS)
    while True:
        offset = random.randrange(len(ordered))
        deck = [ordered[(card * len(ordered) + offset) // size] for card in range(size)]
        random.shuffle(deck)
        yield from deck
