"""One search: the values along one setting at which the device and one rival change places."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from profiler.analysis.axis import Axis
from profiler.analysis.bisection import boundary
from profiler.analysis.draws import lead_of
from profiler.analysis.evaluation import cost_of
from profiler.analysis.quick_rows import Shift, is_noisy, quick_rows
from profiler.analysis.sensitivity import influences
from profiler.analysis.unknowns import ROUNDS, Shifter, unknowns_of
from profiler.analysis.winners import winner_of
from profiler.engine.simulation import simulated
from profiler.results.findings import NO_EFFECT, NONE, TIE, Flip
from profiler.results.metrics import SEARCHABLE, Metric
from profiler.results.rows import CaseValues, Row
from profiler.scenario.schema import Scenario

_PRECISION = 1e-4
_ROUGH_PRECISION = 0.02
_MOST_POINTS = 400
_NARROWEST = 0.004
"""A stretch with the other winner is looked for down to this relative width, while points last."""
_ASIDE = 1.02
"""A flip is confirmed by simulating this factor below and above it."""
_STRIDE = 3


@dataclass(frozen=True)
class Search:
    """The scenario's strategies are `device` and its rival, in that order."""

    scenario: Scenario
    axis: Axis
    dataset: int
    cuts: Sequence[int] = ()
    """Those that could be the best somewhere along the axis. Without them, all are tried."""
    shift: Shift | None = None
    _rows: dict[float, list[Row]] = field(default_factory=dict)

    def rows(self, value: float) -> list[Row]:
        """The device's row and the rival's, at one value of the setting."""
        if value not in self._rows:
            there = self.axis.at(self.scenario, value)
            self._rows[value] = quick_rows(
                there, self.dataset, there.strategies, cuts=self.cuts, shift=self.shift
            )
        return self._rows[value]

    def winner(self, value: float, metric: Metric) -> str:
        """A strategy's name, "tie" or "none"."""
        return winner_of(self.rows(value), metric)

    def lead(self, value: float, metric: Metric) -> float:
        """By how much the device is better than the rival, from -1 to 1."""
        ours, theirs = (cost_of(row, metric) for row in self.rows(value))
        return float(lead_of(ours, theirs))

    @property
    def is_noisy(self) -> bool:
        """The axis's high end has the most load and noise."""
        return is_noisy(self.axis.at(self.scenario, self.axis.high))

    def flips(self, metric: Metric) -> list[tuple[Flip, float]]:
        """All flips in order, each with a value just below it.

        With none, one whose `at` is None names the winner.
        """
        points = self._scan(metric)
        edges = [
            (below, above)
            for below, above in pairwise(points)
            if self.winner(below, metric) != self.winner(above, metric)
        ]
        if not edges:
            flip = self._flip(points[0], points[0], metric)
            return [(flip | {"at": None, "because": self._why_none(metric)}, points[0])]
        # A confirmation must not reach past the next flip.
        floors = [self.axis.low, *(above for _, above in edges[:-1])]
        ceilings = [*(below for below, _ in edges[1:]), self.axis.high]
        flips = []
        for (below, above), floor, ceiling in zip(edges, floors, ceilings, strict=True):
            flip = self._flip(below, above, metric)
            sides = {
                max(below / _ASIDE, floor): flip["below"],
                min(above * _ASIDE, ceiling): flip["above"],
            }
            confirmed = all(
                self._simulated_winner(value, metric) == sides[value] for value in sides
            )
            flips.append((flip | {"confirmed": confirmed}, below))
        return flips

    def _flip(self, below: float, above: float, metric: Metric) -> Flip:
        rows = [*self.rows(below), *self.rows(above)]
        problems = {f"{row['strategy']}: {text}" for row in rows for text in row["problems"]}
        return Flip(
            over=self.axis.setting.path,
            searched=[self.axis.low, self.axis.high],
            range=None,
            at=above,
            below=self.winner(below, metric),
            above=self.winner(above, metric),
            confirmed=None,
            because="; ".join(sorted(problems)) or None,
        )

    def _scan(self, metric: Metric) -> list[float]:
        """Points so close that the winner changes between neighbours only across a flip.

        Costs have steps, so two flips can hide between two points with the same winner. Each cost
        moves one way over a short stretch, so the stretch is safe once the loser's best is worse
        than the winner's worst.
        """
        noisy = self.is_noisy
        points = set(self.axis.grid(12 if noisy else 24))

        def precision(low: float, high: float) -> float | None:
            if self.winner(low, metric) != self.winner(high, metric):
                return _ROUGH_PRECISION if noisy else _PRECISION
            is_safe = noisy or len(points) > _MOST_POINTS or self._apart(low, high, metric)
            return None if is_safe else _NARROWEST

        self.axis.refine(points, precision)
        return sorted(points)

    def _apart(self, low: float, high: float, metric: Metric) -> bool:
        ends = [self.rows(low), self.rows(high)]
        ours = [cost_of(device, metric) for device, _ in ends]
        theirs = [cost_of(rival, metric) for _, rival in ends]
        # Where a strategy cannot win, its cost says nothing of which way it has moved.
        if any(math.isinf(first) != math.isinf(last) for first, last in (ours, theirs)):
            return False
        return (
            max(ours) < min(theirs)
            or max(theirs) < min(ours)
            or ours == theirs
            or self.winner(low, metric) in (TIE, NONE)
        )

    def _simulated_winner(self, value: float, metric: Metric) -> str:
        there = self.axis.at(self.scenario, value)
        rows = quick_rows(there, self.dataset, there.strategies, cuts=self.cuts, engine=simulated)
        return winner_of(rows, metric)

    def _why_none(self, metric: Metric) -> str | None:
        """The part of the loser's cost that does most to keep it behind, where it comes closest."""
        figures = {
            tuple(each.of(row) for row in rows for each in SEARCHABLE)
            for rows in self._rows.values()
        }
        if len(figures) == 1:
            return NO_EFFECT
        closest = min(self._rows, key=lambda value: abs(self.lead(value, metric)))
        winner, loser = sorted(self.rows(closest), key=lambda row: cost_of(row, metric))
        if loser["problems"]:
            return f"{loser['strategy']}: {', '.join(loser['problems'])}"
        winners_parts = metric.parts(winner)
        extra = {
            name: part - winners_parts.get(name, 0) for name, part in metric.parts(loser).items()
        }
        dearer = [name for name in extra if extra[name] > 0]
        return max(dearer, key=extra.__getitem__, default=None)

    def with_range(self, flip: Flip, below: float, metric: Metric, exact: CaseValues) -> Flip:
        """With the 5th and 95th percentile of where it lies, over the draws.

        The draws are put in order by the device's lead at the flip, and the flip is then found again
        in the two that stand at those percentiles.
        """
        at = flip["at"]
        assert at is not None
        # Where the device wins, the rival's best cut may be the device's own work, and tells nothing.
        telling = below if flip["above"] == "device" else at
        rows = self.rows(telling)
        there = self.axis.at(self.scenario, telling)
        named = {one.name: one for row in rows for one in unknowns_of(there, row, exact)}
        over = self.axis.setting.path
        unknowns = [one for one in named.values() if all(leaf.path != over for leaf in one.leaves)]
        count = ROUNDS[0] if self.is_noisy else ROUNDS[1]
        factors = np.reshape([one.factors[:count] for one in unknowns], (-1, count)).T
        shifts = [partial(Shifter(unknowns).shifted, factors=own) for own in factors.tolist()]
        cuts = [rows[1]["cut"]] if "cut" in rows[1] else []
        drawn = [replace(self, cuts=cuts, shift=shift, _rows={}) for shift in shifts]
        leads = np.array([search.lead(telling, metric) for search in drawn])
        order = np.argsort(leads)
        ends = [
            replace(self, shift=shifts[draw], _rows={})._moved(flip, at, metric)
            for draw in (order[count // 20], order[-1 - count // 20])
        ]
        low, high = min(at, *ends), max(at, *ends)
        explaining = influences(leads, unknowns)
        strongest = explaining[0].unknown.path if explaining else None
        return flip | {
            "range": [end if math.isfinite(end) else None for end in (low, high)],
            "range_constants": [strongest, strongest],
        }

    def _moved(self, flip: Flip, at: float, metric: Metric) -> float:
        """Where the flip lies in this search. It is infinite if that is beyond the axis."""
        axis = self.axis
        is_above = self.winner(at, metric) != flip["below"]
        limit = axis.low if is_above else axis.high

        def is_on_this_side(value: float) -> bool:
            return (self.winner(value, metric) != flip["below"]) == is_above

        inside = at
        while inside != limit:
            outside = axis.snap(inside / _STRIDE if is_above else inside * _STRIDE)
            if outside == inside or outside < at / _STRIDE**7:
                outside = limit
            if not is_on_this_side(outside):
                precision = _ROUGH_PRECISION / 2
                return max(boundary(is_on_this_side, inside, outside, precision, whole=axis.whole))
            inside = outside
        return -math.inf if is_above else math.inf
