"""Accuracy against latency and energy, and the threshold that meets the requirements at least cost."""

from collections.abc import Sequence

from profiler.engine.choosing import setup_for
from profiler.engine.effort import Budget
from profiler.engine.simulating import simulated_row
from profiler.models.setup import EVALUATED
from profiler.results.findings import Front, FrontPoint
from profiler.results.metrics import DECIDING, JUDGED, Metric
from profiler.results.rows import Row, Subject
from profiler.sweeps.tasks import Task

_SHARES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1)
"""The thresholds that are tried first are those at which a cascade asks about these shares."""
_HALVINGS = 5


def front_of(task: Task, subject: Subject, rows: Sequence[Row], budget: Budget) -> Front:
    """The rows of a case, with a cascade's at other thresholds too.

    Raises `OverBudget` in place of work that costs too much.
    """
    cascades = _cascades(task, budget) if "cascade" in task.case.scenario.strategies else []
    points = [_point(row, None) for row in rows if row["strategy"] != "cascade" or not cascades]
    points += cascades
    points = [point for point in points if point["accuracy"] is not None]
    for point in points:
        point["on_front"] = [one.name for one in JUDGED if _is_on_front(point, points, one)]
    passing = [point for point in points if point["passes"]]
    best = min(passing, key=lambda point: _cost(point, DECIDING), default=None)
    required = task.case.scenario.require.accuracy
    inputs = max(row["completed"] for row in rows)
    return {**subject, "points": points, "best": best, "inputs": inputs, "required": required}


def _cascades(task: Task, budget: Budget) -> list[FrontPoint]:
    setup = setup_for(task.case.scenario, task.dataset, EVALUATED, budget)
    if not setup.has_scores:
        return []
    points: dict[float, FrontPoint] = {}

    def point_at(threshold: float) -> FrontPoint:
        if threshold not in points:
            row = simulated_row(setup.at_threshold(threshold), "cascade", budget)
            points[threshold] = _point(row, threshold)
        return points[threshold]

    def accuracy_at(share: float) -> float:
        return point_at(setup.threshold_for(share))["accuracy"] or 0.0

    point_at(setup.own_threshold())
    wanted = task.case.scenario.require.accuracy or 0.0
    enough = [accuracy_at(share) >= wanted for share in _SHARES]
    if any(enough) and not enough[0]:
        high = _SHARES[enough.index(True)]
        low = _SHARES[enough.index(True) - 1]
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if accuracy_at(middle) >= wanted:
                high = middle
            else:
                low = middle
    return [points[threshold] for threshold in sorted(points)]


def _point(row: Row, threshold: float | None) -> FrontPoint:
    return FrontPoint(
        strategy=row["strategy"],
        threshold=threshold,
        offloaded=row.get("offloaded"),
        accuracy=row["accuracy"],
        latency_s=row["latency_s"]["mean"],
        energy_j=row["energy_j"]["mean"],
        problems=row["problems"],
        passes=row["passes"],
        on_front=[],
    )


def _cost(point: FrontPoint, metric: Metric) -> float:
    return metric.of_cut(point) or 0.0


def _is_on_front(point: FrontPoint, points: list[FrontPoint], metric: Metric) -> bool:
    """Whether it works, and no other that works is as accurate for less. The first of equals is."""
    able = [one for one in points if not one["problems"]]
    rivals = [one for one in able if (one["accuracy"] or 0) >= (point["accuracy"] or 0)]
    best = min(rivals, key=lambda one: (_cost(one, metric), -(one["accuracy"] or 0)), default=None)
    return best is point
