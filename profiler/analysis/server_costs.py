"""How many servers a way to serve all users needs, and what they cost."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from profiler.analysis.evaluation import Evaluation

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


def upkeep_of(evaluations: Sequence[Evaluation], busiest: float = MOST_LOAD) -> Upkeep:
    """With servers that are at most so busy at the peak. `evaluations` has one for each segment."""
    scenario = evaluations[0].scenario
    if scenario.server.is_personal or not any(one.row["bytes_up"] for one in evaluations):
        return Upkeep(None, 0, 0.0)
    if scenario.server.api:
        return Upkeep(None, 0, _price_of_tokens(evaluations))
    load = load_of_a_phone(evaluations, [one.row["load"]["server"] or 0 for one in evaluations])
    carried = busiest / load if load else None
    active = active_phones(evaluations)
    if active is None:
        return Upkeep(carried)
    servers = max(math.ceil(active / carried - ROUNDING), 1) if carried else 1
    price = scenario.server.price_usd_per_h
    return Upkeep(carried, servers, None if price is None else servers * price * _MONTH_S / 3600)


def load_of_a_phone(evaluations: Sequence[Evaluation], loads: Sequence[float]) -> float:
    """The mean of the segments' loads, over the phones that are active at the peak."""
    weights = [one.share * _active_at_peak(one) for one in evaluations]
    return fmean(loads, weights) / evaluations[0].scenario.workload.phones


def active_phones(evaluations: Sequence[Evaluation]) -> float | None:
    """How many are in a session at the peak, or None if no servers are planned for a number of users."""
    population = evaluations[0].scenario.population
    if evaluations[0].scenario.server.is_personal or not (population and population.users):
        return None
    return population.users * math.fsum(one.share * _active_at_peak(one) for one in evaluations)


def period_s(evaluation: Evaluation) -> float:
    """The mean time between a phone's inputs."""
    workload = evaluation.scenario.workload
    if workload.loop == "open":
        return workload.interval_s
    latency_s = evaluation.row["latency_s"]["mean"] or evaluation.scenario.transport.timeout_s
    return (workload.interval_s + latency_s) / workload.in_flight


def completed_share(evaluation: Evaluation) -> float:
    """Of a segment's inputs."""
    row = evaluation.row
    return row["completed"] / (row["completed"] + row["failed"] + row["dropped"])


def _active_at_peak(evaluation: Evaluation) -> float:
    """The share of a segment's users. In constant use they all are, at every hour."""
    population = evaluation.scenario.population
    peak = population.peak if population and population.users else 1
    return min(peak * _inputs_a_day(evaluation) * period_s(evaluation) / _DAY_S, 1.0)


def _inputs_a_day(evaluation: Evaluation) -> float:
    workload = evaluation.scenario.workload
    if workload.session:
        return workload.session.per_day * workload.session.inputs(workload.interval_s)
    return _DAY_S / period_s(evaluation)


def _price_of_tokens(evaluations: Sequence[Evaluation]) -> float | None:
    population = evaluations[0].scenario.population
    if not (population and population.users and any("price_usd" in one.row for one in evaluations)):
        return None
    each_day = math.fsum(
        one.share * _inputs_a_day(one) * completed_share(one) * one.row.get("price_usd", 0.0)
        for one in evaluations
    )
    return population.users * each_day * _MONTH_S / _DAY_S
