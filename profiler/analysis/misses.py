"""Where no candidate passes: how far each falls short, and the limits that the nearest could meet."""

import math
from collections.abc import Sequence

import numpy as np

from profiler.analysis.candidates import Entrant
from profiler.analysis.cells import Cell
from profiler.analysis.servers import ROUNDING
from profiler.results.answer import NearestMiss
from profiler.results.metrics import Metric, limits_of
from profiler.scenario.settings import with_values
from protocol.wire import Array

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


def nearest_miss(nearest: Entrant) -> NearestMiss | None:
    """The limits with which it would pass, but for the cost. None if none would, as in overload."""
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
    candidate = nearest.candidate
    return NearestMiss(strategy=candidate.strategy, case=candidate.case, require=changes)


def under_limits(cell: Cell, changes: dict[str, float]) -> Cell:
    """The cell as it would be judged with these changes to the budget."""
    settings = {f"require.{name}": limit for name, limit in changes.items()}
    scenario = with_values(cell.scenario, settings)
    limits = limits_of(scenario.require)
    unmet = [metric.name for metric, limit in limits.items() if not metric.meets(cell.row, limit)]
    trial = cell.trial | {"row": cell.row | {"unmet": unmet}}
    return Cell(cell.share, cell.task.of(scenario), trial)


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
    # In what follows a higher number is always worse, and each place is that of one limit.
    signs = np.array([-1 if metric.higher_is_better else 1 for metric in given])
    nominal = [[metric.of(cell.row) for metric in given] for cell in served]
    limits = np.max(signs * np.array([list(given.values()), *nominal]), axis=0)
    chance = 1.0
    count = min(cell.drawn for cell in served)
    if count:
        drawn = _worst_in_each_draw(served, list(given), signs, count)
        chance = 0.0
        for looser in np.sort(drawn, axis=0):
            limits = np.maximum(limits, looser)
            chance = float(np.all(drawn <= limits, axis=1).sum() / count)
            if chance >= wanted:
                break
    return dict(zip(given, (signs * limits).tolist(), strict=True)), chance


def _worst_in_each_draw(
    served: Sequence[Cell], metrics: Sequence[Metric], signs: Array, count: int
) -> Array:
    """A line for each draw in which all segments work, with their worst figure in each metric."""
    draws = [cell.draws for cell in served if cell.draws]
    works = np.all([own["works"][:count] for own in draws], axis=0)
    figures = [[own["figures"][metric.name][:count] for metric in metrics] for own in draws]
    worst = np.max(signs * np.swapaxes(figures, 1, 2), axis=0)
    return np.asarray(worst[works])
