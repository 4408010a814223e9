"""Finds the best cut for a study, which asks many times, without pricing the hopeless cuts.

A cut takes at least the time and energy of its layers and of its packing.
It also takes at least as much to send as any cut that is no larger. A cut whose floor lies above
the best figure so far is passed over.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from devices.processor import processor_of
from devices.specs.machine import Machine
from profiler.engine.choosing import objective_of, rank
from profiler.engine.effort import Budget
from profiler.engine.predicting import predicted_row
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.results.rows import Row, estimates_of
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_steady_use
from profiler.scenario.settings import with_value
from protocol.host import Work
from protocol.layered.model import total
from protocol.layered.strategies import crossing_at

_ROUNDING = 1 + 1e-9
_WORST = (True, True, math.inf)


class _Floor(NamedTuple):
    """The least that something adds to each judged metric."""

    latency: float = 0.0
    energy: float = 0.0


class CutSearch:
    """The cuts of one case. Floors do not hold where rows vary by chance: set `exhaustive` there."""

    def __init__(
        self, scenario: Scenario, dataset: int, budget: Budget, *, exhaustive: bool
    ) -> None:
        self._budget = budget
        self._exhaustive = exhaustive
        self._setup = models_of(in_steady_use(scenario)).setup(dataset, PRICED)
        model = self._setup.model
        placed = self._setup.scenario
        self._last = len(model.layers)
        cuts = range(self._last + 1)
        crossings = [crossing_at(model, cut, scenario.transport.encoding) for cut in cuts]
        heads = _running_totals([layer.on_device for layer in model.layers])
        tails = _running_totals([layer.on_server for layer in model.layers[::-1]])
        self._computing = []
        for head, crossing, tail in zip(heads, crossings, reversed(tails), strict=True):
            device = _floor_of(placed.device, [head, crossing.pack])
            server = _floor_of(placed.server, [crossing.unpack, tail])
            self._computing.append(_Floor(device.latency + server.latency, device.energy))
        self._sizes = [crossing.size for crossing in crossings]
        link = scenario.link
        self._sending = [_Floor(link.rtt_s + 8 * size / link.up_bps) for size in self._sizes]
        self._sending[self._last] = _Floor()
        # The likeliest sets a figure to beat. Small cuts then raise the floors of the most others.
        likeliest = min(cuts, key=lambda cut: self._floor(cut).latency)
        self._order = [likeliest, self._last, *sorted(cuts, key=self._sizes.__getitem__)]
        self._rows: dict[int, Row] = {}

    def best(self, metric: str) -> int:
        """The cut that pricing every one would choose for this metric."""
        best = min((rank(row, metric) for row in self._rows.values()), default=_WORST)
        for cut in self._order:
            hope = (False, False, getattr(self._floor(cut), metric) / _ROUNDING)
            if cut not in self._rows and (self._exhaustive or hope <= best):
                self._price(cut)
                best = min(best, rank(self._rows[cut], metric))
        return min(cut for cut, row in self._rows.items() if rank(row, metric) == best)

    def _floor(self, cut: int) -> _Floor:
        latency_s = self._computing[cut].latency + self._sending[cut].latency
        awake_j = latency_s * self._setup.scenario.device.awake_w
        return _Floor(latency_s, self._computing[cut].energy + self._sending[cut].energy + awake_j)

    def _price(self, cut: int) -> None:
        row = predicted_row(self._setup.at_cut(cut), "split", self._budget)
        self._rows[cut] = row
        if row["failed"] or cut == self._last:
            return
        sending = _sending_floor(row, self._setup.scenario)
        for other in range(self._last):
            if self._sizes[other] >= self._sizes[cut]:
                self._sending[other] = _Floor(*map(max, self._sending[other], sending))


def at_best_cut(scenario: Scenario, dataset: int, budget: Budget, *, exhaustive: bool) -> Scenario:
    """With a number in place of `cut: best`, if that choice is open and matters."""
    metric = objective_of(scenario)
    if not metric:
        return scenario
    search = CutSearch(scenario, dataset, budget, exhaustive=exhaustive)
    return with_value(scenario, "model.cut", search.best(metric))


def _running_totals(works: Sequence[Work]) -> list[Work]:
    """Of none of these layers, of the first, of the first two, and so on."""
    return list(accumulate(works, lambda so_far, work: total([so_far, work]), initial=Work()))


def _floor_of(machine: Machine, steps: Sequence[Work]) -> _Floor:
    """On the machine when it is warm or when it is cold, whichever takes less."""
    warm = processor_of(machine)
    cold = warm.after(math.inf)
    seconds = 0.0
    joules = 0.0
    for work in filter(any, steps):
        seconds += min(warm[work].seconds, cold[work].seconds)
        joules += min(warm[work].unit_j, cold[work].unit_j)
    return _Floor(seconds, joules)


def _sending_floor(row: Row, scenario: Scenario) -> _Floor:
    """What of a row is due to the size of its request, and not to the time that layers took."""
    parts_s = row["latency_parts_s"] or {}
    parts_j = row["energy_parts_j"] or {}
    waiting_w = max((estimate["waiting_w"] for estimate in estimates_of(row)), default=0)
    computing_s = parts_s.get("server", 0)
    if scenario.workload.loop == "closed":
        computing_s += sum(parts_s.get(part, 0) for part in ("load", "head", "pack"))
    tail_j = max(parts_j.get("radio_tail", 0) - waiting_w * computing_s, 0)
    there_and_back_s = parts_s.get("upload", 0) + scenario.link.rtt_s / 2
    if not (scenario.device.cold or row["throttling"]):
        there_and_back_s += sum(parts_s.get(part, 0) for part in ("encode", "stack", "decode"))
    return _Floor(there_and_back_s, parts_j.get("radio_transmit", 0) + tail_j)
