"""How many servers a way to serve all users needs, and what they cost."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profiler.analysis.evaluation import Cell

MOST_LOAD = 0.95
"""A server is never planned to be busier than this."""
ROUNDING = 1e-9
_MONTH_S = 730 * 3600
_DAY_S = 86_400


class Upkeep(NamedTuple):
    """What the server's side takes. None is not known."""

    phones_per_server: float | None = None
    servers: int | None = None
    cost_per_month: float | None = None


def upkeep_of(cells: Sequence[Cell], busiest: float = MOST_LOAD) -> Upkeep:
    """With servers that are at most so busy at the peak. `cells` has one for each segment."""
    scenario = cells[0].scenario
    if scenario.server.is_personal or not any(cell.row["bytes_up"] for cell in cells):
        return Upkeep(None, 0, 0.0)
    if scenario.server.api:
        return Upkeep(None, 0, _price_of_tokens(cells))
    load = load_of_a_phone(cells, [cell.row["load"]["server"] or 0 for cell in cells])
    carried = busiest / load if load else None
    active = active_phones(cells)
    if active is None:
        return Upkeep(carried)
    servers = max(math.ceil(active / carried - ROUNDING), 1) if carried else 1
    price = scenario.server.price_usd_per_h
    return Upkeep(carried, servers, None if price is None else servers * price * _MONTH_S / 3600)


def load_of_a_phone(cells: Sequence[Cell], loads: Sequence[float]) -> float:
    """The mean of the segments' loads, over the phones that are active at the peak."""
    weights = [cell.share * _active_at_peak(cell) for cell in cells]
    return float(np.average(loads, weights=weights)) / cells[0].scenario.workload.phones


def active_phones(cells: Sequence[Cell]) -> float | None:
    """How many are in a session at the peak, or None if no servers are planned for a number of users."""
    population = cells[0].scenario.population
    if cells[0].scenario.server.is_personal or not (population and population.users):
        return None
    return population.users * math.fsum(cell.share * _active_at_peak(cell) for cell in cells)


def period_s(cell: Cell) -> float:
    """The mean time between a phone's inputs."""
    workload = cell.scenario.workload
    if workload.loop == "open":
        return workload.interval_s
    latency_s = cell.row["latency_s"]["mean"] or cell.scenario.transport.timeout_s
    return (workload.interval_s + latency_s) / workload.in_flight


def completed_share(cell: Cell) -> float:
    """Of a segment's inputs."""
    row = cell.row
    return row["completed"] / (row["completed"] + row["failed"] + row["dropped"])


def _active_at_peak(cell: Cell) -> float:
    """The share of a segment's users. In constant use they all are, at every hour."""
    population = cell.scenario.population
    peak = population.peak if population and population.users else 1
    return min(peak * _inputs_a_day(cell) * period_s(cell) / _DAY_S, 1.0)


def _inputs_a_day(cell: Cell) -> float:
    workload = cell.scenario.workload
    if workload.session:
        return workload.session.per_day * workload.session.inputs(workload.interval_s)
    return _DAY_S / period_s(cell)


def _price_of_tokens(cells: Sequence[Cell]) -> float | None:
    population = cells[0].scenario.population
    if not (population and population.users and any("price_usd" in cell.row for cell in cells)):
        return None
    each_day = math.fsum(
        cell.share * _inputs_a_day(cell) * completed_share(cell) * cell.row.get("price_usd", 0.0)
        for cell in cells
    )
    return population.users * each_day * _MONTH_S / _DAY_S
