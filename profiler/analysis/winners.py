"""Who wins in latency and in energy, for one phone on one link."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from profiler.analysis.draws import is_clear, lead_of
from profiler.analysis.evaluation import Evaluation, cost_of, unknowns_behind
from profiler.analysis.sensitivity import Influence, influences
from profiler.engine.rows.spread import half_width
from profiler.results.answer import SURE
from profiler.results.findings import NONE, TIE, Contest, Doubt, Loss
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, distinct
from protocol.wire import Array

EQUAL = 1e-9
"""Figures that differ by a smaller share are the same."""


def winner_of(rows: Sequence[Row], metric: Metric) -> str:
    """By their figures alone: a strategy's name, "tie" or "none"."""
    ranked = sorted(distinct(rows), key=lambda row: cost_of(row, metric))
    first, *others = (cost_of(row, metric) for row in ranked)
    if first == math.inf:
        return NONE
    is_tie = others and math.isclose(first, others[0], rel_tol=EQUAL)
    return TIE if is_tie else ranked[0]["strategy"]


def standings(evaluations: Sequence[Evaluation], metric: Metric) -> list[Evaluation]:
    """The rivals, best first. One that drops too many inputs is none, if another works and does not."""
    rows = {id(row) for row in distinct([one.row for one in evaluations])}
    rivals = [one for one in evaluations if id(one.row) in rows]
    if any(not (one.row["problems"] or one.drops_too_many) for one in rivals):
        rivals = [one for one in rivals if not one.drops_too_many]
    return sorted(rivals, key=lambda one: one.cost(metric))


def contest(evaluations: Sequence[Evaluation], metric: Metric) -> Contest:
    """The winner, how many times the runner-up's figure is of its own, and the chance of that."""
    best, *rivals = standings(evaluations, metric)
    if best.cost(metric) == math.inf:
        return Contest(winner=NONE, best=None, runner_up=None, ratio=None)
    name = best.row["strategy"]
    held = Contest(winner=name, best=name, runner_up=None, ratio=None)
    if rivals and rivals[0].cost(metric) < math.inf:
        second = rivals[0]
        low = best.cost(metric)
        held["runner_up"] = second.row["strategy"]
        held["ratio"] = second.cost(metric) / low if low > 0 else None
        if _is_tie(best, second, metric):
            held["winner"] = TIE
    if all(one.draws for one in evaluations):
        held |= _chance(best, rivals, metric)
    loss = _loss_of(best.row, [one.row for one in evaluations])
    return held | {"less_accurate": loss} if loss else held


def _is_tie(best: Evaluation, second: Evaluation, metric: Metric) -> bool:
    """Strategies share their arrivals, so it is the batches' paired differences that count."""
    gap = second.cost(metric) - best.cost(metric)
    rounding = EQUAL * second.cost(metric)
    first, other = ((one.residuals or {}).get(metric.field, 0) for one in (best, second))
    if not (first or other):
        return gap <= rounding
    differences = np.subtract(first, other)
    margin = half_width(differences) if len(differences) > 1 else 0.0
    # One long stall widens the margin, though the same side is ahead in every batch.
    is_always_ahead = np.all(gap - differences > rounding)
    return gap <= margin + rounding and not is_always_ahead


def lead_over(best: Evaluation, rival: Evaluation, metric: Metric) -> Array:
    """How far the best is ahead, from -1 to 1, in each draw that both have."""
    count = min(best.drawn, rival.drawn)
    return lead_of(best.drawn_costs(metric)[:count], rival.drawn_costs(metric)[:count])


def _ahead(best: Evaluation, rivals: Sequence[Evaluation], metric: Metric, count: int) -> Array:
    """For each rival, whether the best is ahead in each draw. A pair that stopped early repeats."""
    each = [np.resize(lead_over(best, rival, metric) >= -EQUAL, count) for rival in rivals]
    return np.reshape(each, (len(rivals), count))


def wins(evaluations: Sequence[Evaluation], metric: Metric) -> Array:
    """Whether the nominal winner is still the best, in each draw."""
    best, *rivals = standings(evaluations, metric)
    count = max(one.drawn for one in evaluations)
    return np.asarray(np.all(_ahead(best, rivals, metric, count), axis=0))


def in_close_contests(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Those whose place in some contest differs from one draw to another."""
    found = []
    for metric in JUDGED:
        best, *rivals = standings(evaluations, metric)
        ahead = _ahead(best, rivals, metric, max(one.drawn for one in evaluations))
        close = [rival for rival, own in zip(rivals, ahead, strict=True) if not is_clear(own)]
        found += [best, *close] if close else []
    return found


def threats(best: Evaluation, rival: Evaluation, metric: Metric) -> list[Influence]:
    """The unknowns that explain how far the rival is behind. Each's direction helps the rival."""
    lead = lead_over(best, rival, metric)
    lead = np.where(np.abs(lead) > EQUAL, lead, 0)  # rounding must not rank draws that tie
    return influences(-lead, unknowns_behind([best, rival], [metric]))


def _chance(best: Evaluation, rivals: Sequence[Evaluation], metric: Metric) -> Contest:
    count = max(one.drawn for one in (best, *rivals))
    ahead = _ahead(best, rivals, metric, count)
    chance = float(np.all(ahead, axis=0).mean())
    found: dict[str, object] = {"chance": chance, "too_close_to_call": chance < SURE}
    if chance < SURE:
        rival = rivals[int(np.argmin(ahead.mean(axis=1)))]
        unknowns = [threat.unknown for threat in threats(best, rival, metric)]
        found["doubt"] = Doubt(
            rival=rival.row["strategy"],
            measure=[unknown.timing for unknown in unknowns if unknown.timing],
            powers=[unknown.path for unknown in unknowns if not unknown.timing],
        )
    return cast(Contest, found)


def _loss_of(best: Row, rows: Sequence[Row]) -> Loss | None:
    """What the best gives up in accuracy, if anything."""
    own = best["accuracy"]
    working = [row for row in rows if not row["problems"]]
    rival = max(working, key=lambda row: row["accuracy"] or 0)
    theirs = rival["accuracy"]
    if own is None or theirs is None or theirs <= own:
        return None
    return Loss(rival=rival["strategy"], own=own, theirs=theirs)
