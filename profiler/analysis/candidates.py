"""Sums up a candidate's cells: who passes, the figures over all users, and the chance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from profiler.analysis.draws import is_clear, range_of, straddles, uses_in
from profiler.analysis.evaluation import Cell, required_share
from profiler.analysis.server_costs import (
    ROUNDING,
    Upkeep,
    active_phones,
    completed_share,
    load_of_a_phone,
    upkeep_of,
)
from profiler.results.answer import SURE, Candidate, failing_in
from profiler.results.findings import Failing
from profiler.results.metrics import METRICS, Metric, limits_of
from profiler.results.rows import CaseValues, Distribution, Row
from protocol.wire import Array


class Entrant(NamedTuple):
    """A candidate, with what it was summed up from."""

    candidate: Candidate
    cells: Sequence[Cell]
    """One for each segment."""
    upkeep: Upkeep
    required: float = 1.0
    """The share of the users that it must serve."""

    @property
    def is_listed(self) -> bool:
        """Whether the scenario asks for it."""
        return self.cells[0].trial["is_listed"]


class Planned(NamedTuple):
    """A candidate's servers, and its cells with the rows that they have on those."""

    upkeep: Upkeep
    cells: Sequence[Cell]


def for_one_user(cell: Cell) -> Entrant:
    """A population of one. Its servers are counted only roughly, to rank it by cost."""
    scenario = cell.scenario
    candidate = Candidate.of_row(cell.row, scenario.device.name, scenario.link.name)
    return Entrant(candidate, [cell], upkeep_of([cell]))


def for_all_users(name: str, case: CaseValues, cells: Sequence[Cell], planned: Planned) -> Entrant:
    """Who passes is judged on a server that has room. The figures are those at the planned load."""
    upkeep = planned.upkeep
    figures = {metric.name: _over_users(planned.cells, metric) for metric in METRICS.values()}
    candidate = Candidate(
        strategy=name,
        case=case,
        figures={metric: figure for metric, figure in figures.items() if figure is not None},
        latency_s=_pooled(planned.cells, "latency_s"),
        users_passing=0.0,
        passes=None,
        private=all(cell.row["private"] for cell in cells),
        cuts=[cell.row["cut"] for cell in cells if name == "split" and "cut" in cell.row],
        threshold=cells[0].row.get("threshold") if name == "cascade" else None,
        **upkeep._asdict(),
    )
    return with_draws(Entrant(candidate, cells, upkeep, required_share(cells)))


def _failing(cell: Cell) -> Failing:
    """In different places, the figures are those of a middling one of the runs that miss."""
    names = cell.scenario.device.name, cell.scenario.link.name
    share = cell.share * (1 - cell.served)
    failing = failing_in(cell.row, *names, share)
    if not cell.survey or (failing and failing["problems"]):
        assert failing
        return failing
    runs = cell.survey["runs"]
    limits = limits_of(cell.scenario.require)
    uses = uses_in(runs, limits)
    missing = np.argsort(uses)[-max(int(np.sum(uses > 1)), 1) :]
    run = missing[len(missing) // 2]
    figures = {
        metric: runs["figures"].get(metric.name, [math.inf] * len(uses))[run] for metric in limits
    }
    worst = max(limits, key=lambda metric: metric.use(figures[metric], limits[metric]))
    is_known = 1 < worst.use(figures[worst], limits[worst]) < math.inf
    return Failing(
        device=names[0],
        link=names[1],
        share=share,
        problems=[] if runs["works"][run] else ["failures or overload in poor places"],
        unmet={worst.name: figures[worst] if is_known else None},
        too_close_to_call=bool(np.quantile(cell.drawn_served(), SURE) == 1),
    )


def users_served(cells: Sequence[Cell]) -> Array:
    """The share of the users for whom the budget is met, in each draw.

    A segment that matters little stopped drawing early. For each later draw it repeats the one of its
    own in which the segment that matters most fared most alike, so that shared unknowns stay shared.
    """
    each = [cell.drawn_served() for cell in cells]
    chief = max(cells, key=lambda cell: cell.doubt)
    ranks = np.argsort(np.argsort(chief.drawn_uses()))
    if not chief.doubt:
        ranks = ranks[: min(map(len, each))]
    served = np.zeros(len(ranks))
    for cell, own in zip(cells, each, strict=True):
        alike = np.abs(ranks[:, np.newaxis] - ranks[: len(own)]).argmin(axis=1)
        served += cell.share * own[alike]
    return np.minimum(served, 1)


def drawn_means(cells: Sequence[Cell], metric: Metric, count: int) -> Array:
    """The mean of a figure over the users, in so many draws."""
    each = [cell.draws["figures"].get(metric.name, [math.inf]) for cell in cells if cell.draws]
    shares = np.array([cell.share for cell in cells])
    return np.asarray(shares @ [np.resize(figures, count) for figures in each])


def with_draws(entrant: Entrant) -> Entrant:
    """With whom it serves, whether it passes, and the chance and the ranges that its cells' draws give."""
    candidate, cells, _, required = entrant
    require = cells[0].scenario.require
    most = require.cost_per_month_usd
    cost = candidate.cost_per_month
    is_affordable = most is None or (cost is not None and cost <= most)
    passing = min(math.fsum(cell.share * cell.served for cell in cells), 1.0)
    failing = [_failing(cell) for cell in cells if cell.served < 1]
    candidate = replace(candidate, users_passing=passing, failing=failing)
    passes = is_affordable and candidate.users_passing >= required - ROUNDING
    if not all(cell.draws for cell in cells):
        return entrant._replace(candidate=replace(candidate, passes=passes))
    served = users_served(cells)
    upkeeps = _drawn_upkeeps(candidate, cells, len(served))
    affordable: bool | Array = is_affordable
    if most is not None and "cost_per_month" in upkeeps:
        affordable = upkeeps["cost_per_month"] <= most
    chance = float(np.mean((served >= required - ROUNDING) & affordable))
    count = min(cell.drawn for cell in cells)
    ranges = {
        name: range_of(drawn_means(cells, METRICS[name], count), figure)
        for name, figure in candidate.figures.items()
        if METRICS[name].statistic != "p95"
    }
    ranges["users_passing"] = range_of(served, candidate.users_passing)
    ranges |= {name: range_of(drawn, getattr(candidate, name)) for name, drawn in upkeeps.items()}
    undecided = []
    if not is_clear(np.quantile(served, [0.05, 0.95], method="hazen") >= required - ROUNDING):
        doubted = {name for cell in cells for name in cell.row.get("undecided", ())}
        undecided = [metric.name for metric in limits_of(require) if metric.name in doubted]
    if most is not None and straddles(ranges.get("cost_per_month", [0, 0]), most):
        undecided.append("cost_per_month")
    passes = passes and chance >= require.confidence
    found = replace(
        candidate,
        chance=chance,
        draws=len(served),
        passes=passes,
        ranges=ranges,
        undecided=undecided,
    )
    return entrant._replace(candidate=found)


def _drawn_upkeeps(candidate: Candidate, cells: Sequence[Cell], count: int) -> dict[str, Array]:
    """In each draw, there are as many servers as keep each within the load that it can carry."""
    nominal = load_of_a_phone(cells, [cell.row["load"]["server"] or 0 for cell in cells])
    active = active_phones(cells)
    if not (candidate.servers and candidate.phones_per_server and active and nominal):
        return {}
    each = [np.resize(cell.drawn_loads(), count) for cell in cells]
    loads = np.array([load_of_a_phone(cells, drawn) for drawn in np.transpose(each)])
    filled = np.clip(active / candidate.phones_per_server, candidate.servers - 1, candidate.servers)
    servers = np.maximum(np.ceil(filled * loads / nominal - ROUNDING), 1)
    cost = candidate.cost_per_month
    costs = {"cost_per_month": servers * cost / candidate.servers} if cost else {}
    return {"servers": servers} | costs


def _over_users(cells: Sequence[Cell], metric: Metric) -> float | None:
    """A time is that of all users' inferences together. Any other figure is their mean."""
    if any(metric.field in cell.row.get("samples_s", ()) for cell in cells):
        return _pooled(cells, metric.field).get(metric.statistic or "mean")  # type: ignore[return-value]
    figures = metric.known_in(cell.row for cell in cells)
    if len(figures) < len(cells):
        return None
    return math.fsum(cell.share * figure for cell, figure in zip(cells, figures, strict=True))


def _pooled(cells: Sequence[Cell], field: str) -> Distribution:
    """Every user has the same inputs, and each that is completed counts once."""
    done = [cell for cell in cells if cell.row.get("samples_s", {}).get(field)]
    if not done:
        return Distribution(mean=None, ci95=None, p50=None, p95=None, p99=None)
    if len(done) == 1:
        own: Distribution = done[0].row[field]  # type: ignore[literal-required]
        return own | {"ci95": None}
    shares = [cell.share * completed_share(cell) for cell in done]
    samples = [cell.row["samples_s"][field] for cell in done]
    times_s = np.concatenate(samples)
    sizes = [len(own) for own in samples]
    weights = np.repeat(np.divide(shares, sizes), sizes)
    order = np.argsort(times_s)
    reached = np.cumsum(weights[order]) / weights.sum()
    places = np.searchsorted(reached, np.array([0.5, 0.95, 0.99]) - ROUNDING)
    p50_s, p95_s, p99_s = times_s[order][places].tolist()
    mean_s = np.average([_mean_in(cell.row, field) for cell in done], weights=shares)
    return Distribution(mean=float(mean_s), ci95=None, p50=p50_s, p95=p95_s, p99=p99_s)


def _mean_in(row: Row, field: str) -> float:
    return float(row[field]["mean"] or 0)  # type: ignore[literal-required]
