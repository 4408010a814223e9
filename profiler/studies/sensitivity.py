"""How far a verdict can be trusted: the constants that it rests on, and those that flip it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from profiler.engine.effort import Budget, OverBudget
from profiler.models.kinds import models_of
from profiler.results.findings import EasiestFlip
from profiler.results.metrics import JUDGED, Metric
from profiler.results.rows import Row
from profiler.studies.constants import Constant, constants_behind
from profiler.studies.judging.verdicts import cost, distinct
from profiler.studies.probe import probe, steady_state
from profiler.sweeps.tasks import Task

FARTHEST = 1000.0
"""A constant is tried up to this many times above and below its value."""
_PRECISION = 1.01
_PROBES_FOR_EACH = 2
"""Each constant is tried once, and the search for flips takes about as many probes again."""


class _Lead(NamedTuple):
    """A winner in a metric."""

    winner: str
    metric: Metric

    def rivals(self, rows: list[Row]) -> list[Row]:
        """The rows that could take its place."""
        return [row for row in distinct(rows) if row["strategy"] != self.winner]

    def margin(self, rows: list[Row], price: Callable[[Row, Metric], float] = cost) -> float:
        """How much more the best rival costs, as a share. It is zero where neither works."""
        own = next(price(row, self.metric) for row in rows if row["strategy"] == self.winner)
        rival = min((price(row, self.metric) for row in self.rivals(rows)), default=math.inf)
        if own == rival:
            return 0.0
        return rival / own - 1 if own else math.inf


class _Push(NamedTuple):
    """The way in which a constant must move to help the rival."""

    constant: Constant
    direction: int
    """1 for up, and -1 for down."""
    strength: float

    def reach(self, *, plausible: bool) -> float:
        """The largest factor worth trying."""
        if plausible:
            low, high = self.constant.plausible
            return high if self.direction > 0 else 1 / low
        # A sleeping radio that drew as much as a waking one would be free to use.
        return 1.0 if self.constant.path.endswith(".sleep") else FARTHEST


class Sensitivity:
    """Tries one task with other constants, on a battery that cannot run out.

    Each method raises `OverBudget` rather than go beyond the budget.
    """

    def __init__(self, task: Task, budget: Budget) -> None:
        self._scenario = steady_state(task.case.scenario)
        self._dataset = task.dataset
        self._strategies = models_of(self._scenario).strategies
        self._budget = budget
        self._rows: dict[tuple[str, float], list[Row]] = {}
        left = budget.left
        self._plain = probe(self._scenario, self._dataset, self._strategies, budget)
        candidates = list(constants_behind(self._plain, self._scenario, set(task.case.values)))
        if (left - budget.left) * len(candidates) * _PROBES_FOR_EACH > budget.left:
            raise OverBudget  # now, and not after most of the work
        self._constants = [constant for constant in candidates if self._matters(constant)]

    @property
    def assumed(self) -> list[str]:
        """The paths of the assumed constants that change some figure."""
        return [constant.path for constant in self._constants if constant.assumed]

    def easiest_flip(self, metric: Metric, winner: str) -> EasiestFlip | None:
        """The smallest factor on one constant that unseats the winner.

        One within its constant's plausible range goes first.
        """
        lead = _Lead(winner, metric)
        if lead.margin(self._plain) <= 0:
            return None
        pushes = self._pushes(lead)
        likely = self._easiest(lead, pushes, plausible=True)
        return likely or self._easiest(lead, pushes, plausible=False)

    def _at(self, constant: Constant, factor: float) -> list[Row]:
        key = (constant.path, factor)
        if key not in self._rows:
            scaled = constant.scaled(self._scenario, factor)
            self._rows[key] = probe(scaled, self._dataset, self._strategies, self._budget)
        return self._rows[key]

    def _matters(self, constant: Constant) -> bool:
        pairs = zip(self._plain, self._at(constant, 2.0), strict=True)
        return any(
            metric.of(plain) != metric.of(doubled) for plain, doubled in pairs for metric in JUDGED
        )

    def _pushes(self, lead: _Lead) -> list[_Push]:
        """The strongest first. A rival's figures show what helps it, even while it cannot win."""
        start = lead.margin(self._plain, _unbarred)
        pushes = []
        for constant in self._constants:
            doubled = lead.margin(self._at(constant, 2.0), _unbarred)
            if doubled != start:
                direction = 1 if doubled < start else -1
                pushes.append(_Push(constant, direction, abs(doubled - start)))
        return sorted(pushes, key=lambda push: -push.strength)

    def _easiest(self, lead: _Lead, pushes: list[_Push], *, plausible: bool) -> EasiestFlip | None:
        easiest = None
        least = math.inf
        for push in pushes:
            factor = self._flipping(lead, push, min(push.reach(plausible=plausible), least))
            if factor is None:
                continue
            least = factor
            source = push.constant.source
            flipped = self._at(push.constant, factor**push.direction)
            successor = min(lead.rivals(flipped), key=lambda row: cost(row, lead.metric))
            easiest = EasiestFlip(
                constant=push.constant.path,
                factor=factor**push.direction,
                plausible=plausible,
                basis=source.basis if source else None,
                to=successor["strategy"],
            )
        return easiest

    def _flipping(self, lead: _Lead, push: _Push, high: float) -> float | None:
        """The least factor up to `high` that does it. Further out, both may be overloaded."""

        def margin_at(factor: float) -> float:
            return lead.margin(self._at(push.constant, factor**push.direction))

        low = 1.0
        if high <= low or margin_at(high) > 0:
            return None
        while high / low > _PRECISION:
            middle = math.sqrt(low * high)
            if margin_at(middle) > 0:
                low = middle
            else:
                high = middle
        return high if margin_at(high) < 0 else None


def _unbarred(row: Row, metric: Metric) -> float:
    figure = metric.of(row)
    return math.inf if figure is None else figure
