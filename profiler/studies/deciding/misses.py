"""Where no strategy passes: the one that comes closest, and the limits that it could meet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from profiler.results.decision import NearestMiss, Plan
from profiler.results.metrics import Metric, limits_of
from profiler.studies.deciding.plans import ROUNDING
from profiler.studies.deciding.segments import Cell

_LEAST_SHARE = 0.01
"""It stands for a limit of none at all, which no factor could stretch."""


class _Miss(NamedTuple):
    stretch: float
    """The largest factor by which a limit must give."""
    require: dict[str, float]
    strategy: str


def nearest_miss(plans: Sequence[Plan], cells: Sequence[Sequence[Cell]]) -> NearestMiss | None:
    """`cells` has those of each plan. None if no limit would help, as where all overload."""
    misses = [miss for miss in map(_miss, plans, cells) if miss]
    if not misses:
        return None
    nearest = min(misses, key=lambda miss: miss.stretch)
    return NearestMiss(strategy=nearest.strategy, require=nearest.require)


def _miss(plan: Plan, cells: Sequence[Cell]) -> _Miss | None:
    require = cells[0].scenario.require
    limits = limits_of(require)

    def stretch_of(cell: Cell) -> float:
        return max((_stretch(metric, cell, limit) for metric, limit in limits.items()), default=1)

    served = []
    share = 0.0
    for cell in sorted(cells, key=stretch_of):
        is_hopeless = cell.row["problems"] or stretch_of(cell) == math.inf
        if share < require.users - ROUNDING and not is_hopeless:
            served.append(cell)
            share += cell.share
    if not served:
        return None
    changes = {}
    stretches = [1.0, *map(stretch_of, served)]
    for metric, limit in limits.items():
        if not all(metric.meets(cell.row, limit) for cell in served):
            worst = min if metric.higher_is_better else max
            changes[metric.name] = worst(metric.known_in(cell.row for cell in served))
    if share < require.users - ROUNDING:
        changes["users"] = share
        stretches.append((1 - share) / max(1 - require.users, _LEAST_SHARE))
    most = require.cost_per_month_usd
    cost = plan["cost_per_month"]
    if most is not None and cost is not None and cost > most:
        changes["cost_per_month"] = cost
        stretches.append(cost / max(most, 1))
    return _Miss(max(stretches), changes, plan["strategy"])


def _stretch(metric: Metric, cell: Cell, limit: float) -> float:
    return max(metric.use_of(cell.row, limit), 1.0)
