"""Sums up a candidate's evaluations: who passes, the figures over all users, and the chance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from profiler.analysis.draws import is_clear, range_of, straddles, uses_in
from profiler.analysis.evaluation import Evaluation, required_share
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
    evaluations: Sequence[Evaluation]
    """One for each segment."""
    upkeep: Upkeep
    required: float = 1.0
    """The share of the users that it must serve."""

    @property
    def is_listed(self) -> bool:
        """Whether the scenario asks for it."""
        return self.evaluations[0].is_listed


def for_one_user(evaluation: Evaluation) -> Entrant:
    """A population of one. Its servers are counted only roughly, to rank it by cost."""
    scenario = evaluation.scenario
    candidate = Candidate.of_row(evaluation.row, scenario.device.name, scenario.link.name)
    return Entrant(candidate, [evaluation], upkeep_of([evaluation]))


def for_all_users(
    name: str,
    case: CaseValues,
    evaluations: Sequence[Evaluation],
    plan: tuple[Upkeep, Sequence[Row]] | None = None,
) -> Entrant:
    """Who passes is judged on a server that has room.

    The figures are those at the planned load, if there is a `plan` of servers and the rows on them.
    """
    upkeep, rows = plan or (upkeep_of(evaluations), [one.row for one in evaluations])
    planned = [one._replace(row=row) for one, row in zip(evaluations, rows, strict=True)]
    figures = {metric.name: _over_users(planned, metric) for metric in METRICS.values()}
    candidate = Candidate(
        strategy=name,
        case=case,
        figures={metric: figure for metric, figure in figures.items() if figure is not None},
        latency_s=_pooled(planned, "latency_s"),
        users_passing=0.0,
        passes=None,
        private=all(one.row["private"] for one in evaluations),
        cuts=[one.row["cut"] for one in evaluations if name == "split" and "cut" in one.row],
        threshold=evaluations[0].row.get("threshold") if name == "cascade" else None,
        **upkeep._asdict(),
    )
    return with_draws(Entrant(candidate, evaluations, upkeep, required_share(evaluations)))


def _failing(evaluation: Evaluation) -> Failing:
    """In different places, the figures are those of a middling one of the runs that miss."""
    names = evaluation.scenario.device.name, evaluation.scenario.link.name
    share = evaluation.share * (1 - evaluation.served)
    failing = failing_in(evaluation.row, *names, share)
    if not evaluation.survey or (failing and failing["problems"]):
        assert failing
        return failing
    runs = evaluation.survey["runs"]
    limits = limits_of(evaluation.scenario.require)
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
        too_close_to_call=bool(np.quantile(evaluation.drawn_served(), SURE) == 1),
    )


def _users_served(evaluations: Sequence[Evaluation]) -> Array:
    """The share of the users for whom the budget is met, in each draw.

    A segment that matters little stopped drawing early. For each later draw it repeats the one of its
    own in which the segment that matters most fared most alike, so that shared unknowns stay shared.
    """
    each = [one.drawn_served() for one in evaluations]
    chief = max(evaluations, key=lambda one: one.doubt)
    ranks = np.argsort(np.argsort(chief.drawn_uses()))
    if not chief.doubt:
        ranks = ranks[: min(map(len, each))]
    served = np.zeros(len(ranks))
    for evaluation, own in zip(evaluations, each, strict=True):
        alike = np.abs(ranks[:, np.newaxis] - ranks[: len(own)]).argmin(axis=1)
        served += evaluation.share * own[alike]
    return np.minimum(served, 1)


def drawn_means(evaluations: Sequence[Evaluation], metric: Metric, count: int) -> Array:
    """The mean of a figure over the users, in so many draws."""
    each = [one.draws["figures"].get(metric.name, [math.inf]) for one in evaluations if one.draws]
    shares = np.array([one.share for one in evaluations])
    return np.asarray(shares @ [np.resize(figures, count) for figures in each])


def with_draws(entrant: Entrant) -> Entrant:
    """With whom it serves, whether it passes, and the chance and the ranges that the draws give."""
    candidate, evaluations, _, required = entrant
    require = evaluations[0].scenario.require
    most = require.cost_per_month_usd
    cost = candidate.cost_per_month
    is_affordable = most is None or (cost is not None and cost <= most)
    passing = min(math.fsum(one.share * one.served for one in evaluations), 1.0)
    failing = [_failing(one) for one in evaluations if one.served < 1]
    passes = is_affordable and passing >= required - ROUNDING
    candidate = replace(candidate, users_passing=passing, failing=failing, passes=passes)
    if not all(one.draws for one in evaluations):
        return entrant._replace(candidate=candidate)
    served = _users_served(evaluations)
    upkeeps = _drawn_upkeeps(candidate, evaluations, len(served))
    affordable: bool | Array = is_affordable
    if most is not None and "cost_per_month" in upkeeps:
        affordable = upkeeps["cost_per_month"] <= most
    chance = float(np.mean((served >= required - ROUNDING) & affordable))
    count = min(one.drawn for one in evaluations)
    ranges = {
        name: range_of(drawn_means(evaluations, METRICS[name], count), figure)
        for name, figure in candidate.figures.items()
        if METRICS[name].statistic != "p95"
    }
    ranges["users_passing"] = range_of(served, candidate.users_passing)
    ranges |= {name: range_of(drawn, getattr(candidate, name)) for name, drawn in upkeeps.items()}
    undecided = []
    if not is_clear(np.quantile(served, [0.05, 0.95], method="hazen") >= required - ROUNDING):
        doubted = {name for one in evaluations for name in one.row.get("undecided", ())}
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


def _drawn_upkeeps(
    candidate: Candidate, evaluations: Sequence[Evaluation], count: int
) -> dict[str, Array]:
    """In each draw, there are as many servers as keep each within the load that it can carry."""
    nominal = load_of_a_phone(evaluations, [one.row["load"]["server"] or 0 for one in evaluations])
    active = active_phones(evaluations)
    if not (candidate.servers and candidate.phones_per_server and active and nominal):
        return {}
    each = [np.resize(one.drawn_loads(), count) for one in evaluations]
    loads = np.array([load_of_a_phone(evaluations, drawn) for drawn in np.transpose(each)])
    filled = np.clip(active / candidate.phones_per_server, candidate.servers - 1, candidate.servers)
    servers = np.maximum(np.ceil(filled * loads / nominal - ROUNDING), 1)
    cost = candidate.cost_per_month
    costs = {"cost_per_month": servers * cost / candidate.servers} if cost else {}
    return {"servers": servers} | costs


def _over_users(evaluations: Sequence[Evaluation], metric: Metric) -> float | None:
    """A time is that of all users' inferences together. Any other figure is their mean."""
    if any(metric.field in one.row.get("samples_s", ()) for one in evaluations):
        return _pooled(evaluations, metric.field).get(metric.statistic or "mean")  # type: ignore[return-value]
    figures = metric.known_in(one.row for one in evaluations)
    if len(figures) < len(evaluations):
        return None
    return math.fsum(one.share * figure for one, figure in zip(evaluations, figures, strict=True))


def _pooled(evaluations: Sequence[Evaluation], field: str) -> Distribution:
    """Every user has the same inputs, and each that is completed counts once."""
    done = [one for one in evaluations if one.row.get("samples_s", {}).get(field)]
    if not done:
        return Distribution(mean=None, ci95=None, p50=None, p95=None, p99=None)
    summed: list[Distribution] = [one.row[field] for one in done]  # type: ignore[literal-required]
    if len(done) == 1:
        return summed[0] | {"ci95": None}
    shares = [one.share * completed_share(one) for one in done]
    samples = [one.row["samples_s"][field] for one in done]
    times_s = np.concatenate(samples)
    sizes = [len(own) for own in samples]
    weights = np.repeat(np.divide(shares, sizes), sizes)
    order = np.argsort(times_s)
    reached = np.cumsum(weights[order]) / weights.sum()
    places = np.searchsorted(reached, np.array([0.5, 0.95, 0.99]) - ROUNDING)
    p50_s, p95_s, p99_s = times_s[order][places].tolist()
    mean_s = np.average([own["mean"] or 0 for own in summed], weights=shares)
    return Distribution(mean=float(mean_s), ci95=None, p50=p50_s, p95=p95_s, p99=p99_s)
