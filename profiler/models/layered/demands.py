"""What each inference asks of a pipeline's stages: their runs, and the luck of their times."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from profiler.base.streams import generator
from profiler.models.lengths import quantiles
from profiler.scenario.kinds.pipeline import MOST_RUNS, Runs
from profiler.scenario.schema import Scenario
from protocol.layered.pipeline import Demand

LEVELS = 1000
"""A distribution is held as so many equally likely values."""

Spreads = tuple[tuple[float, ...], ...]
"""The measured times of each stage on one side, of which only the ratios count."""
Repeats = tuple[int | Runs, ...]
"""That of each stage."""


@lru_cache(maxsize=64)
def runs_of(repeats: Repeats) -> tuple[tuple[int, ...], ...]:
    """The runs of each stage at each level, in rising order.

    An input has one level for all stages of both models, so its crops or tokens are the same in all.
    """
    count = LEVELS if any(isinstance(one, Runs) for one in repeats) else 1
    columns = [quantiles(one, count).clip(max=MOST_RUNS).tolist() for one in repeats]
    return tuple(zip(*columns, strict=True))


def dealt(scenario: Scenario, repeats: Repeats, device: Spreads, server: Spreads) -> list[Demand]:
    """The demands of a run, in order. They are evenly spaced, so that a short run has their mean."""
    workload = scenario.workload
    varies = len(runs_of(repeats)) > 1 or any(device) or any(server)
    count = min(workload.inferences * workload.phones * workload.replications, LEVELS)
    if not varies:
        return _dealt(repeats, device, server, count=1, seed=0)
    return _dealt(repeats, device, server, count, scenario.seed)


@lru_cache(maxsize=256)
def _dealt(
    repeats: Repeats, device: Spreads, server: Spreads, count: int, seed: int
) -> list[Demand]:
    def places(among: int, *purpose: object) -> list[int]:
        order = generator(seed, "pipeline", *purpose).permutation(count)
        return [int((place + 0.5) * among / count) for place in order.tolist()]

    def paces(spread: Sequence[float], *purpose: object) -> list[float]:
        if not spread:
            return [1.0] * count
        ordered = sorted(spread)
        mean = fmean(ordered)
        return [ordered[place] / mean for place in places(len(ordered), *purpose)]

    levels = runs_of(repeats)
    runs = [levels[place] for place in places(len(levels), "runs")]
    on_device = [paces(one, "device", number) for number, one in enumerate(device)]
    on_server = [paces(one, "server", number) for number, one in enumerate(server)]
    return list(map(Demand, runs, zip(*on_device, strict=True), zip(*on_server, strict=True)))
