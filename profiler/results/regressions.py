"""Which figures got worse from one set of results to another, by more than chance."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from devices.specs.units import MONEY, SHARE, Quantity
from profiler.results.answer import Answer, Candidate
from profiler.results.comparison import pair_rows
from profiler.results.document import Results, answers_of
from profiler.results.metrics import METRICS, Metric
from profiler.results.rows import Row, Subject

GUARDED = tuple(
    METRICS[name]
    for name in (
        "latency",
        "latency_p95",
        "first_token",
        "first_token_p95",
        "energy",
        "server_energy",
        "battery_per_day",
        "memory",
        "flash",
        "accuracy",
        "dropped",
        "price",
    )
)
COUNT = Quantity("number", "", ("",), "3")
OF_DECISIONS = (
    Metric("cost_per_month", "monthly cost", MONEY, "cost_per_month"),
    Metric("servers", "number of servers", COUNT, "servers"),
    Metric("users_passing", "share of users served", SHARE, "users_passing", higher_is_better=True),
)
"""These are fields of a candidate, and not of a row."""
_IN_POINTS = ("dropped", "users_passing")
"""For these shares, the tolerance is in percentage points."""
_SCORE = 1.96


class Contender(Subject):
    """A row, or a candidate of a decision."""

    strategy: str


class Regression(NamedTuple):
    """Something that got worse."""

    row: Contender
    metric: Metric | None
    old: float | None = None
    new: float | None = None
    reason: str = ""
    """With no metric, what happened to it."""
    replaces: Contender | None = None
    """If a decision's choice has changed, the earlier choice. `old` is then its figure."""


def regressions(old: Results, new: Results, tolerance: float) -> list[Regression]:
    """Those of a decision come first. A row that is gone, or can no longer win, is one too."""
    found: list[Regression] = []
    for before, after in zip(answers_of(old)[:1], answers_of(new)[:1], strict=False):
        if before.users and after.users:
            found += _of_decision(before, after, tolerance)
    pairs = pair_rows(old, new)
    paired = {id(pair.first) for pair in pairs}
    found += [
        Regression(row, None, reason="it is gone") for row in old.rows if id(row) not in paired
    ]
    for first, other in pairs:
        if other["problems"] and not first["problems"]:
            found.append(Regression(first, None, reason=", ".join(other["problems"])))
        for metric in GUARDED:
            figures = metric.of(first), metric.of(other)
            noise = math.hypot(_margin(first, metric), _margin(other, metric))
            if _is_worse(metric, *figures, tolerance, noise):
                found.append(Regression(first, metric, *figures))
    return found


def _of_decision(old: Answer, new: Answer, tolerance: float) -> Iterator[Regression]:
    """Each candidate is set against itself, and a new choice against the old one."""

    def named(candidate: Candidate) -> Contender:
        return Contender(case=candidate.case, dataset=old.dataset, strategy=candidate.strategy)

    pairs = [(a, b) for a, b in product(old.candidates, new.candidates) if named(a) == named(b)]
    if old.choice:
        if not any(after.passes for before, after in pairs if before is old.choice):
            reason = "it was the choice, and no longer meets the budget"
            yield Regression(named(old.choice), None, reason=reason)
        if new.choice and named(new.choice) != named(old.choice):
            pairs.insert(0, (old.choice, new.choice))
    for (before, after), metric in product(pairs, OF_DECISIONS):
        figures = getattr(before, metric.field), getattr(after, metric.field)
        if _is_worse(metric, *figures, tolerance):
            replaces = None if named(before) == named(after) else named(before)
            yield Regression(named(after), metric, *figures, replaces=replaces)


def _is_worse(
    metric: Metric, old: float | None, new: float | None, tolerance: float, noise: float = 0
) -> bool:
    if old is None or new is None:
        return False
    change = old - new if metric.higher_is_better else new - old
    allowed = tolerance if metric.name in _IN_POINTS else tolerance * old
    return change > max(allowed, noise) + 1e-9 * old


def _margin(row: Row, metric: Metric) -> float:
    """Half the width of the figure's 95% interval."""
    figure = metric.of(row) or 0.0
    count = max(row["completed"], 1)
    if metric.name in ("accuracy", "dropped"):
        return _SCORE * math.sqrt(figure * (1 - figure) / count)
    if metric.name in ("battery_per_day", "server_energy"):
        return figure * METRICS["energy"].margin(row)
    mean = replace(metric, statistic="mean") if metric.statistic else metric
    of_mean = (mean.of(row) or 0.0) * mean.margin(row)
    if metric.statistic != "p95":
        return of_mean
    # Chance moves a percentile's rank. The percentiles on either side say what that is in time.
    p50, p99 = (replace(metric, statistic=name).of(row) or figure for name in ("p50", "p99"))
    ranks = _SCORE * math.sqrt(0.05 * 0.95 / count)
    return max(ranks * (p99 - figure) / 0.04, ranks * (figure - p50) / 0.45, 2 * of_mean)
