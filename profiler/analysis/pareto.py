"""What a choice of cut or threshold trades away: every cut's figures, and what accuracy costs."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from profiler.analysis.axis import Axis
from profiler.analysis.choice import preference_of
from profiler.analysis.cuts_and_thresholds import (
    contending_cuts,
    in_order,
    rows_at_cuts,
    rows_at_every_cut,
    rows_at_thresholds,
)
from profiler.analysis.evaluation import Evaluation, cost_of
from profiler.analysis.quick_rows import steady_state
from profiler.analysis.short_runs import calmed
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED, Setup
from profiler.results.findings import Cuts, Front, FrontPoint, Move, PricedCut
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row, Subject
from profiler.scenario.sessions import in_steady_use
from profiler.sweeps.tasks import Task
from protocol.wire import Array

_PRECISION = 0.02
_FIRST_POINTS = 8


def on_front(costs: Array) -> Array:
    """For each line of costs, whether no other is lower in one and higher in none."""
    beaten = [np.any(np.all(costs <= own, 1) & np.any(costs < own, 1)) for own in costs]
    return np.logical_not(beaten)


def subject_without(row: Row, varied: str) -> Subject:
    """A row's case and dataset, but for the settings at or below this path."""
    case = {path: value for path, value in row["case"].items() if not path.startswith(varied)}
    return Subject(case=case, dataset=row["dataset"])


def cuts_of(tasks: list[Task], subject: Subject, *, with_moves: bool) -> Cuts:
    """Every cut of a layered model, the best in each metric, and where that best moves."""
    (task,) = tasks
    setup = models_of(task.case.scenario).setup(task.dataset, PRICED)
    rows, _ = rows_at_every_cut(task, setup)
    pareto = on_front(np.array([[cost_of(row, metric) for metric in JUDGED] for row in rows]))
    cuts: list[PricedCut] = [
        {
            **place,
            "latency_s": row["latency_s"]["mean"],
            "energy_j": row["energy_j"]["mean"],
            "problems": row["problems"],
            "passes": row["passes"],
            "pareto": bool(is_pareto and not row["problems"]),
        }
        for place, row, is_pareto in zip(setup.cuts, rows, pareto, strict=True)
    ]
    moves = _moves(task, contending_cuts(task, setup, rows)) if with_moves else None
    found = Cuts(**subject, cuts=cuts, best=_best_cuts(rows), moves=moves)  # type: ignore[typeddict-item]
    if task.case.scenario.link.events:
        found["is_bluetooth"] = True
    return found


def _best_cuts(rows: Sequence[Row]) -> dict[str, int]:
    def rank(row: Row, metric: Metric) -> tuple[bool, bool, float]:
        return bool(row["problems"]), row["passes"] is False, metric.of(row) or 0.0

    return {one.name: min(rows, key=lambda row: rank(row, one))["cut"] for one in JUDGED}


def _moves(task: Task, cuts: Sequence[int]) -> list[Move]:
    """Along the uplink's rate and the round trip, for one phone in steady use on a steady link."""
    scenario = steady_state(in_steady_use(task.case.scenario))
    setup = models_of(scenario).setup(task.dataset, PRICED)
    setup = setup.under(calmed(setup.scenario))
    is_traced = scenario.link.trace and scenario.link.trace.up
    paths: tuple[str, ...] = ("link.rtt",) if is_traced else ("link.up", "link.rtt")
    if scenario.link.events:
        paths = ("link.interval",)
    return [move for path in paths for move in _moves_along(Axis.of(scenario, path), setup, cuts)]


def _moves_along(axis: Axis, setup: Setup, cuts: Sequence[int]) -> list[Move]:
    """As the link gets worse, the best cut sends no more. So few cuts need be tried at each value."""
    worse = -1 if axis.setting.path == "link.up" else 1
    sizes = [place["sent_bytes"] for place in setup.cuts]
    best: dict[float, dict[str, int]] = {}

    def best_at(value: float) -> dict[str, int]:
        if value not in best:
            sent = {worse * one: [sizes[cut] for cut in best[one].values()] for one in best}
            most = min((max(sent[one]) for one in sent if one < worse * value), default=math.inf)
            least = max((min(sent[one]) for one in sent if one > worse * value), default=0)
            among = [cut for cut in cuts if least <= sizes[cut] <= most]
            best[value] = _best_cuts(
                rows_at_cuts(setup.under(axis.at(setup.scenario, value)), among)
            )
        return best[value]

    for value in axis.grid(_FIRST_POINTS)[::worse]:
        best_at(value)
    axis.refine(set(best), lambda low, high: _PRECISION if best_at(low) != best_at(high) else None)
    return [
        Move(over=axis.setting.path, metric=name, at=high, below=below, above=best[high][name])
        for name in (metric.name for metric in JUDGED)
        for low, high in pairwise(sorted(best))
        if (below := best[low][name]) != best[high][name]
    ]


def front_of(evaluations: Sequence[Evaluation]) -> Front:
    """The rows of a case, with a cascade's at other thresholds too."""
    task = evaluations[0].task
    scenario = task.case.scenario
    rows = [one.row for one in evaluations]
    inputs = max(row["completed"] for row in rows)
    if "cascade" in scenario.strategies and models_of(scenario).has_scores:
        setup = models_of(scenario).setup(task.dataset, EVALUATED)
        rows = [row for row in rows if row["strategy"] != "cascade"] + rows_at_thresholds(setup)
    rows = [row for row in rows if row["accuracy"] is not None]
    fronts = {}
    for metric in JUDGED:
        costs = [[cost_of(row, metric), -(row["accuracy"] or 0)] for row in rows]
        # A cascade that never asks is only the phone again.
        is_first = [costs.index(own) == place for place, own in enumerate(costs)]
        fronts[metric.name] = on_front(np.array(costs)) & is_first
    points = [
        FrontPoint(
            strategy=row["strategy"],
            threshold=row.get("threshold"),
            offloaded=row["offloaded"],
            accuracy=row["accuracy"],
            latency_s=row["latency_s"]["mean"],
            energy_j=row["energy_j"]["mean"],
            problems=row["problems"],
            passes=row["passes"],
            on_front=[
                name for name, front in fronts.items() if front[place] and not row["problems"]
            ],
        )
        for place, row in enumerate(rows)
    ]
    first = in_order(task, rows, preference_of(scenario))[0].row
    best = next(point for point, row in zip(points, rows, strict=True) if row is first)
    return {
        **subject_without(evaluations[0].row, "options.cascade"),
        "points": points,
        "best": best if best["passes"] else None,
        "inputs": inputs,
        "required": scenario.require.accuracy,
    }
