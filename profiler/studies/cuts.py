"""Every cut of a layered model: its cost, the Pareto front, and where the best cut moves."""

from itertools import pairwise
from typing import NamedTuple

from profiler.engine.choosing import priced_variants, rank
from profiler.engine.effort import UNLIMITED, Budget
from profiler.results.findings import Move, PricedCut
from profiler.results.metrics import JUDGED, METRICS
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.studies.axis import Axis
from profiler.studies.cut_search import CutSearch
from profiler.studies.judging.verdicts import cost
from profiler.studies.probe import lacks_floors, steady_state

_PRECISION = 0.02
_FIRST_POINTS = 10


class CutTable(NamedTuple):
    """Every cut, and the best one by the name of each judged metric."""

    cuts: list[PricedCut]
    best: dict[str, int]


def cuts_of(scenario: Scenario, dataset: int, budget: Budget = UNLIMITED) -> CutTable:
    """Price every cut."""
    variants = priced_variants(scenario, dataset, budget)
    rows = [row for _, row in variants]
    cuts: list[PricedCut] = [
        {
            **place,
            "latency_s": METRICS["latency"].of(row),
            "energy_j": METRICS["energy"].of(row),
            "problems": row["problems"],
            "passes": row["passes"],
            "pareto": not row["problems"] and not any(_beats(other, row) for other in rows),
        }
        for place, row in variants
    ]
    return CutTable(cuts, _best_cuts(rows))


def moves_of(scenario: Scenario, dataset: int, budget: Budget = UNLIMITED) -> list[Move]:
    """Find where the best cut changes, along the uplink's rate and along the round trip."""
    scenario = steady_state(scenario)
    traced = scenario.link.trace and scenario.link.trace.up
    paths = ("link.rtt",) if traced else ("link.up", "link.rtt")
    return [move for path in paths for move in _moves_along(path, scenario, dataset, budget)]


def _beats(one: Row, other: Row) -> bool:
    """Whether it is better in one judged metric, and worse in none."""
    pairs = [(cost(one, metric), cost(other, metric)) for metric in JUDGED]
    never_worse = all(ours <= theirs for ours, theirs in pairs)
    return never_worse and any(ours < theirs for ours, theirs in pairs)


def _best_cuts(rows: list[Row]) -> dict[str, int]:
    best = {}
    for metric in JUDGED:
        ranks = [rank(row, metric.name) for row in rows]
        best[metric.name] = ranks.index(min(ranks))
    return best


def _moves_along(path: str, scenario: Scenario, dataset: int, budget: Budget) -> list[Move]:
    axis = Axis.of(scenario, path)

    def best_at(value: float) -> dict[str, int]:
        case = axis.at(scenario, value)
        search = CutSearch(case, dataset, budget, exhaustive=lacks_floors(case))
        return {metric.name: search.best(metric.name) for metric in JUDGED}

    best = {value: best_at(value) for value in axis.grid(_FIRST_POINTS)}
    stretches = list(pairwise(best))
    while stretches:
        low, high = stretches.pop()
        middle = axis.between(low, high, _PRECISION)
        if best[low] != best[high] and middle is not None:
            best[middle] = best_at(middle)
            stretches += [(low, middle), (middle, high)]
    moves = []
    for metric in JUDGED:
        for low, high in pairwise(sorted(best)):
            below = best[low][metric.name]
            above = best[high][metric.name]
            if below != above:
                moves.append(Move(over=path, metric=metric.name, at=high, below=below, above=above))
    return moves
