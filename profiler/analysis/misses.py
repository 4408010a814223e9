"""Where no candidate passes: how far each falls short, and the limits that the nearest could meet."""

import math
from collections.abc import Sequence

import numpy as np

from profiler.analysis.candidates import Entrant
from profiler.analysis.cells import Cell
from profiler.analysis.servers import ROUNDING
from profiler.results.answer import NearestMiss
from profiler.results.metrics import Metric, limits_of

_LEAST_SHARE = 0.01
"""It stands for a limit of none at all, which no factor could stretch."""
_SPARE_CHANCE = 0.1
"""Another run has other draws, so the limits that are offered leave this much chance to spare."""


def shortfall(entrant: Entrant) -> float:
    """The largest factor by which a limit must give. It is infinite if none would help."""
    served = _easiest_to_serve(entrant)
    if not served:
        return math.inf
    factors = [1.0, *(cell.use for cell in served)]
    share = math.fsum(cell.share for cell in served)
    factors.append((1 - share) / max(1 - entrant.required, _LEAST_SHARE))
    most = served[0].scenario.require.cost_per_month_usd
    if most is not None:
        factors.append((entrant.candidate.cost_per_month or 0) / max(most, 1))
    return max(factors)


def nearest_miss(entrants: Sequence[Entrant]) -> NearestMiss | None:
    """None if no limit would help, as where all overload."""
    nearest = min(entrants, key=shortfall)
    served = _easiest_to_serve(nearest)
    if not served:
        return None
    require = served[0].scenario.require
    given = limits_of(require)
    limits, chance = _limits_for(served, given, min(require.confidence + _SPARE_CHANCE, 1))
    changes = {metric.name: limit for metric, limit in limits.items() if limit != given[metric]}
    share = math.fsum(cell.share for cell in served)
    if share < require.users - ROUNDING:
        changes["users"] = share
    if chance < require.confidence:
        changes["confidence"] = max(chance - _SPARE_CHANCE, _LEAST_SHARE)
    cost = nearest.candidate.cost_per_month
    if cost is not None and cost > (require.cost_per_month_usd or math.inf):
        changes["cost_per_month"] = cost
    candidate = nearest.candidate
    return NearestMiss(strategy=candidate.strategy, case=candidate.case, require=changes)


def _easiest_to_serve(entrant: Entrant) -> list[Cell]:
    """The segments that are nearest to the budget, as many as make up the required share."""
    served = []
    share = 0.0
    for cell in sorted(entrant.cells, key=lambda cell: cell.use):
        if share < entrant.required - ROUNDING and cell.use < math.inf:
            served.append(cell)
            share += cell.share
    return served


def _limits_for(
    served: Sequence[Cell], given: dict[Metric, float], wanted: float
) -> tuple[dict[Metric, float], float]:
    """Limits that all these segments meet, at the nominal constants and with the wanted chance.

    The second value is the chance that they do have, which is less if some draws do not work.
    """
    # Here a higher number is always worse.
    signs = {metric: -1 if metric.higher_is_better else 1 for metric in given}
    worst = {
        metric: max(
            sign * one for one in (given[metric], *metric.known_in(cell.row for cell in served))
        )
        for metric, sign in signs.items()
    }
    count = min(cell.drawn for cell in served)
    draws = [cell.draws for cell in served if cell.draws]
    chance = 1.0
    if count:
        works = np.all([own["works"][:count] for own in draws], axis=0)
        drawn = {
            metric: np.max(
                [sign * np.array(own["figures"][metric.name][:count]) for own in draws], 0
            )
            for metric, sign in signs.items()
        }
        chance = 0.0
        for place in range(int(works.sum())):
            worst = {one: max(worst[one], np.sort(drawn[one][works])[place]) for one in given}
            chance = float(np.all([works, *(drawn[one] <= worst[one] for one in given)], 0).mean())
            if chance >= wanted:
                break
    return {metric: float(sign * worst[metric]) for metric, sign in signs.items()}, chance
