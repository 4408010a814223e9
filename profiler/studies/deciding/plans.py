"""Sums up a way to serve all users: who passes, the pooled figures, the servers and their cost."""

import math
from collections.abc import Sequence

import numpy as np

from profiler.results.decision import Failing, Plan
from profiler.results.metrics import METRICS
from profiler.results.rows import Distribution
from profiler.scenario.schema import Scenario
from profiler.studies.deciding.capacity import Crowding, busiest_load
from profiler.studies.deciding.segments import Cell

MONTH_S = 730 * 3600
ROUNDING = 1e-9
_DAY_S = 86_400


def plan_of(name: str, cells: Sequence[Cell], known: dict[object, Crowding]) -> Plan:
    """`cells` has one for each segment."""
    scenario = cells[0].scenario
    passing = min(math.fsum(cell.share for cell in cells if cell.row["passes"]), 1.0)
    carried, servers = _servers(cells, known)
    cost = _cost_per_month(cells, servers)
    most = scenario.require.cost_per_month_usd
    affordable = most is None or (cost is not None and cost <= most)
    plan = Plan(
        strategy=name,
        users_passing=passing,
        passes=affordable and passing >= scenario.require.users - ROUNDING,
        latency_s=_pooled(cells),
        energy_j=_mean(cells, "energy"),
        battery_per_day=_mean(cells, "battery_per_day"),
        dropped=_mean(cells, "dropped") or 0.0,
        phones_per_server=carried,
        servers=servers,
        cost_per_month=cost,
        failing=[_failing(cell) for cell in cells if not cell.row["passes"]],
    )
    if name == "split" and "cut" in cells[0].row:
        plan["cuts"] = [cell.row["cut"] for cell in cells]
    return plan


def active_phones(cells: Sequence[Cell]) -> float | None:
    """How many are in a session at the peak, or None if the number of users is not given."""
    population = cells[0].scenario.population
    if not (population and population.users):
        return None
    return population.users * math.fsum(cell.share * _active_at_peak(cell) for cell in cells)


def _active_at_peak(cell: Cell) -> float:
    """The share of a segment's users. In constant use they all are, at every hour."""
    scenario = cell.scenario
    peak = scenario.population.peak if scenario.population else 1
    return min(peak * _inputs_a_day(cell) * _period_s(cell) / _DAY_S, 1.0)


def _inputs_a_day(cell: Cell) -> float:
    workload = cell.scenario.workload
    if workload.session:
        return workload.session.per_day * workload.session.inputs(workload.interval_s)
    return _DAY_S / _period_s(cell)


def _period_s(cell: Cell) -> float:
    workload = cell.scenario.workload
    if workload.loop == "open":
        return workload.interval_s
    return workload.interval_s + (
        cell.row["latency_s"]["mean"] or cell.scenario.transport.timeout_s
    )


def _servers(
    cells: Sequence[Cell], known: dict[object, Crowding]
) -> tuple[float | None, int | None]:
    """How many active phones one server carries, and how many servers the peak needs."""
    scenario = cells[0].scenario
    if scenario.server.api or not any(cell.row["bytes_up"] for cell in cells):
        return None, 0
    weights = [cell.share * _active_at_peak(cell) for cell in cells]
    load = float(np.average([cell.row["load"]["server"] or 0 for cell in cells], weights=weights))
    carried = busiest_load(cells, known) / load if load else None
    active = active_phones(cells)
    if active is None:
        return carried, None
    return carried, max(math.ceil(active / carried - ROUNDING), 1) if carried else 1


def _cost_per_month(cells: Sequence[Cell], servers: int | None) -> float | None:
    scenario: Scenario = cells[0].scenario
    api = scenario.server.api
    if api and any(cell.row["bytes_up"] for cell in cells):
        users = scenario.population and scenario.population.users
        if not (users and (api.prompt_price_usd or api.answer_price_usd)):
            return None
        each = math.fsum(
            cell.share * _inputs_a_day(cell) * _price_of_an_input(cell) for cell in cells
        )
        return users * each * MONTH_S / _DAY_S
    if servers == 0:
        return 0.0
    price = scenario.server.price_usd_per_h
    return None if servers is None or price is None else servers * price * MONTH_S / 3600


def _price_of_an_input(cell: Cell) -> float:
    return cell.row.get("price_usd", 0.0) * _completed_share(cell)


def _completed_share(cell: Cell) -> float:
    row = cell.row
    return row["completed"] / (row["completed"] + row["failed"] + row.get("dropped", 0))


def _pooled(cells: Sequence[Cell]) -> Distribution:
    """Every user has the same inputs, and each that is completed counts once."""
    done = [cell for cell in cells if cell.row["completed"]]
    if not done:
        return Distribution(mean=None, ci95=None, p50=None, p95=None, p99=None)
    shares = [cell.share * _completed_share(cell) for cell in done]
    samples = [cell.row["samples_s"]["latency_s"] for cell in done]
    times_s = np.concatenate(samples)
    sizes = [len(own) for own in samples]
    weights = np.repeat(np.divide(shares, sizes), sizes)
    order = np.argsort(times_s)
    reached = np.cumsum(weights[order]) / weights.sum()
    places = np.searchsorted(reached, np.array([0.5, 0.95, 0.99]) - ROUNDING)
    p50_s, p95_s, p99_s = times_s[order][places].tolist()
    mean_s = np.average([cell.row["latency_s"]["mean"] or 0 for cell in done], weights=shares)
    return Distribution(mean=float(mean_s), ci95=None, p50=p50_s, p95=p95_s, p99=p99_s)


def _mean(cells: Sequence[Cell], metric: str) -> float | None:
    """Over the users. It is not known if some segment has no such figure."""
    figures = METRICS[metric].known_in(cell.row for cell in cells)
    if len(figures) < len(cells):
        return None
    return math.fsum(cell.share * figure for cell, figure in zip(cells, figures, strict=True))


def _failing(cell: Cell) -> Failing:
    unmet = {name: METRICS[name].of(cell.row) for name in cell.row["unmet"]}
    return Failing(
        device=cell.device,
        link=cell.link,
        share=cell.share,
        problems=cell.row["problems"],
        unmet=unmet,
        too_close_to_call=bool(unmet) and set(unmet) <= set(cell.row.get("undecided", ())),
    )
