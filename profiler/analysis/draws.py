"""Draws: the engine is run again with every unknown set at once, and a seed of its own."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from typing import NamedTuple, TypedDict

import numpy as np

from profiler.analysis.short_runs import ShortRun, is_random
from profiler.analysis.unknowns import ROUNDS, Shifter, Unknown, normals, seed_name, unknowns_of
from profiler.results.metrics import METRICS, Metric, limits_of
from profiler.results.rows import CaseValues, Row
from profiler.scenario.schema import Require
from protocol.wire import Array

_ENDLESS = 1e300
_GROWING = ("latency_s", "first_token_s")
"""The fields that grow with the length of a run that is overloaded."""


class Draws(TypedDict):
    """What became of one row in each draw."""

    figures: dict[str, list[float]]
    """By metric. A figure is infinite where there is none, or where overload makes it endless."""
    works: list[bool]
    meets: list[bool]
    server_load: list[float]


class Allowance(NamedTuple):
    """The effort that the draws of one task may take."""

    usual: float
    most: float
    """The first round alone may take this much. If it needs more, there are no draws."""
    enough: int
    """A row that is not in doubt needs no more draws than this for its ranges."""

    def shared_by(self, count: int) -> "Allowance":
        """The equal share of one of so many tasks."""
        return self._replace(usual=self.usual / count, most=self.most / count)


class Drawing:
    """The draws of one row, so far."""

    def __init__(self, short: ShortRun, row: Row, swept: CaseValues, inputs: int) -> None:
        """`inputs` is the number on which the row's accuracy was measured."""
        setup = short.setup
        self.nominal = row
        self.short = short
        self._limits = limits_of(setup.scenario.require)
        self._metrics = [metric for metric in METRICS.values() if metric.of(row) is not None]
        self._inputs = min(row["completed"], inputs)
        self._first_seed = zlib.crc32(seed_name(setup.scenario.device.base_name).encode())
        self._begin(unknowns_of(setup.scenario, row, swept), range(ROUNDS[-1]))

    def _begin(self, unknowns: list[Unknown], sessions: Sequence[int]) -> None:
        """Each draw takes the place and the seed of one of the sessions, in turn."""
        self.unknowns = unknowns
        self.sessions = np.resize(sessions, ROUNDS[-1])
        self._shifter = Shifter(unknowns)
        factors = [
            one.factors if one.of_place is None else one.of_place[self.sessions] for one in unknowns
        ]
        self._factors = np.reshape(factors, (len(unknowns), ROUNDS[-1])).T
        figures: dict[str, list[float]] = {metric.name: [] for metric in self._metrics}
        self.draws = Draws(figures=figures, works=[], meets=[], server_load=[])

    def of_places(self) -> "Drawing | None":
        """The same places and sessions at the nominal constants, if users' places differ."""
        place = [unknown for unknown in self.unknowns if unknown.of_place is not None]
        if not place:
            return None
        other = copy(self)
        other._inputs = 0
        other._begin(place, range(ROUNDS[-1]))
        return other

    def in_sessions(self, sessions: Sequence[int]) -> "Drawing":
        """The same unknowns, in the places and with the luck of only these draws."""
        other = copy(self)
        other._begin(self.unknowns, sessions)
        return other

    @property
    def count(self) -> int:
        """How many draws there are."""
        return len(self.draws["works"])

    def extend(self, count: int) -> None:
        """Draw until there are so many."""
        nominal = self.short.setup.scenario
        row = None
        for draw in range(self.count, count):
            if row is None or self.unknowns or is_random(nominal):
                scenario = self._shifter.shifted(nominal, self._factors[draw].tolist())
                seed = self._first_seed + int(self.sessions[draw])
                row, _ = self.short.run(scenario.model_copy(update={"seed": seed}))
            self._add(row | {"accuracy": self._accuracy(draw)})

    def _accuracy(self, draw: int) -> float | None:
        """No constant moves it, but it was measured on only so many inputs."""
        accuracy = self.nominal["accuracy"]
        if accuracy is None or not self._inputs:
            return accuracy
        shrunk = (accuracy * self._inputs + 1) / (self._inputs + 2)
        error = math.sqrt(shrunk * (1 - shrunk) / self._inputs)
        return float(np.clip(accuracy + error * normals("accuracy")[draw], 0, 1))

    def _add(self, row: Row) -> None:
        # A shorter run would not show that the battery dies.
        works = not row["problems"] and "battery" not in self.nominal["failures"]
        self.draws["works"].append(works)
        meets = all(metric.meets(row, limit) for metric, limit in self._limits.items())
        self.draws["meets"].append(works and meets)
        self.draws["server_load"].append(row["load"]["server"] or 0.0)
        for metric in self._metrics:
            figure = metric.of(row)
            is_endless = figure is None or (row["overloaded"] and metric.field in _GROWING)
            self.draws["figures"][metric.name].append(math.inf if is_endless else figure or 0.0)


def draw(
    drawings: Sequence[Drawing], allowance: Allowance, in_doubt: Callable[[], Iterable[Drawing]]
) -> None:
    """Draw in rounds, until nothing is in doubt or the allowance is spent."""
    spent = 0.0
    for count in ROUNDS:
        limit = allowance.most if count == ROUNDS[0] else allowance.usual
        wanted = [drawings] if count <= allowance.enough else []
        for going_on in [*wanted, list(in_doubt()) if count > ROUNDS[0] else drawings]:
            effort = sum(
                (count - one.count) * one.short.effort for one in going_on if one.count < count
            )
            if spent + effort <= limit:
                break
        else:
            return
        spent += effort
        for one in going_on:
            one.extend(count)


def lead_of(ours: Array | float, theirs: Array | float) -> Array:
    """How far our figure is under theirs, from -1 to 1. Two that are infinite are level."""
    ours, theirs = np.minimum(ours, _ENDLESS), np.minimum(theirs, _ENDLESS)
    return np.asarray((theirs - ours) / np.maximum(theirs + ours, 1 / _ENDLESS))


def is_clear(outcomes: Sequence[bool] | Array) -> bool:
    """Whether all draws agree."""
    return bool(np.min(outcomes) == np.max(outcomes))


def uses_in(draws: Draws, limits: Mapping[Metric, float]) -> Array:
    """The largest share of a limit that each draw uses. It is infinite where the row does not work."""
    uses = [np.where(draws["works"], 0.0, math.inf)]
    for metric, limit in limits.items():
        figures = draws["figures"].get(metric.name, [None] * len(draws["works"]))
        uses.append(np.array([metric.use(figure, limit) for figure in figures]))
    return np.asarray(np.max(uses, axis=0))


def assessed(row: Row, draws: Draws, require: Require) -> Row:
    """The row, with what its draws say of it. A pass needs the required chance."""
    ranges = {
        name: range_of(figures, METRICS[name].of(row)) for name, figures in draws["figures"].items()
    }
    limits = limits_of(require)
    undecided = [
        metric.name
        for metric, limit in limits.items()
        if metric.name in ranges and straddles(ranges[metric.name], limit, metric)
    ]
    row = row | {"ranges": ranges, "undecided": undecided, "too_close_to_call": []}
    if not limits:
        return row
    chance = float(np.mean(draws["meets"]))
    meets = not (row["problems"] or row["unmet"])
    passes = meets and chance >= require.confidence
    return row | {"chance": chance, "draws": len(draws["meets"]), "passes": passes}


def range_of(figures: Sequence[float] | Array, nominal: float | None) -> list[float | None]:
    """The 5th and the 95th percentile, widened if need be to take in the nominal figure."""
    ordered = np.sort(np.minimum(figures, _ENDLESS))
    places = np.array([0.05, 0.95]) * len(ordered) - 0.5
    low, high = np.interp(places.round(9), np.arange(len(ordered)), ordered).tolist()
    if nominal is not None:
        low = min(low, nominal)
        high = max(high, nominal)
    return [end if end < math.sqrt(_ENDLESS) else None for end in (low, high)]


def straddles(ends: list[float | None], limit: float, metric: Metric | None = None) -> bool:
    """Whether one end of a range meets a limit, and the other does not."""
    low, high = (math.inf if end is None else end for end in ends)
    return low < limit <= high if metric and metric.higher_is_better else low <= limit < high
