"""Simulates a row again with ledgers that record each step and each joule.

Runs are seeded, so it is the same run.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from devices.processor import CPU, Cost
from devices.radio import Radio
from profiler.engine.ledger import Arrival, Ledger, Parts, Trip
from profiler.engine.simulation import Fleet
from profiler.engine.tally import Tally
from profiler.engine.workload import Seat
from profiler.models.setup import Setup
from profiler.results.findings import Pulse, Span
from profiler.scenario.schema import Scenario

_INSTANT_NS = 1000
"""Energy that is charged at an instant is spread over this long, so that it has a power."""


class Inference(NamedTuple):
    """One measured inference, with all that it did and drew."""

    replication: int
    phone: int
    number: int
    arrival_s: float
    start_s: float
    end_s: float
    until_s: float
    """When the next one starts. The energy is counted until then, even if this one goes on."""
    latency_s: float | None
    energy_j: float
    failure: str | None
    steps: list[Span]
    pulses: list[Pulse]


class _RecordedParts(Parts):
    def __init__(self) -> None:
        super().__init__(float)
        self.spans: list[Span] = []


class _RecordingLedger(Ledger):
    parts: _RecordedParts

    def __init__(
        self,
        scenario: Scenario,
        take: Callable[[Inference], object],
        radio: Radio | None,
        seat: Seat,
    ) -> None:
        super().__init__(scenario, Tally(), radio)
        self._take = take
        self._inference = partial(Inference, *seat)
        self._pulses: list[Pulse] = []
        self._charged: deque[tuple[float, list[Pulse]]] = deque()
        """For each inference that is yet to be entered, when the next starts, and its pulses."""
        if radio:
            radio.timeline = []

    def spend(self, name: str, start_s: float, seconds: float) -> None:
        super().spend(name, start_s, seconds)
        self.parts.spans.append(Span(name, start_s, start_s + seconds))

    def work(self, start_s: float, cost: Cost) -> None:
        super().work(start_s, cost)
        end_s = start_s + cost.seconds
        self._pulses.append(Pulse(cost.unit, start_s, end_s, cost.unit_j))
        self._pulses.append(Pulse("storage", start_s, end_s, cost.storage_j))

    def step(self, name: str, start_s: float, cost: Cost) -> None:
        super().step(name, start_s, cost)
        self.parts.spans.append(Span(name, start_s, start_s + cost.seconds))

    def handle(self, start_s: float, seconds: float, power_w: float) -> None:
        super().handle(start_s, seconds, power_w)
        if self.charges_stack:
            self._pulses.append(Pulse(CPU, start_s, start_s + seconds, seconds * power_w))

    def round_trip(self, trip: Trip, arrival: Arrival) -> None:
        super().round_trip(trip, arrival)
        self.parts.spans += [
            Span("stack", trip.began_s, trip.sent_s),
            Span("wake", trip.sent_s, trip.awake_s),
            Span("connect", trip.awake_s, trip.open_s),
            Span("upload", trip.open_s, trip.in_s),
            Span("server_queue", trip.in_s, trip.started_s),
            Span("server", trip.started_s, arrival.ready_s),
            Span("download", arrival.ready_s, arrival.back_s),
            Span("stack", arrival.back_s, arrival.back_s + arrival.receiving_s),
        ]

    def new_parts(self) -> Parts:
        return _RecordedParts()

    def adopt(self, parts: Parts) -> None:
        assert isinstance(parts, _RecordedParts)
        super().adopt(parts)
        self.parts.spans += parts.spans

    def open(self, time_s: float, *, measured: bool) -> None:
        super().open(time_s, measured=measured)
        self.drawn()

    def charge(self, free_s: float, until_s: float) -> float:
        start_s = self._settled_s
        energy_j = super().charge(free_s, until_s)
        sleeps_s = max(free_s, min(self.works_until_s, until_s))
        pulses = [
            Pulse("idle", start_s, until_s, self._counted_idle_w * (until_s - start_s)),
            Pulse("awake", start_s, sleeps_s, self._awake_w * (sleeps_s - start_s)),
            *self.drawn(),
        ]
        self._charged.append((until_s, pulses))
        return energy_j

    def enter(
        self, arrival_s: float, start_s: float, end_s: float, energy_j: float, failure: str | None
    ) -> str | None:
        failure = super().enter(arrival_s, start_s, end_s, energy_j, failure)
        steps = [span for span in self.parts.spans if span.end_s > span.start_s]
        self.parts.spans.clear()
        until_s, pulses = self._charged.popleft()
        if self._opening:
            inference = self._inference(
                number=len(self.series.energies_j) - 1,
                arrival_s=arrival_s,
                start_s=start_s,
                end_s=end_s if end_s < math.inf else self._settled_s,
                until_s=until_s,
                latency_s=None if failure else self.series.latencies_s[-1],
                energy_j=energy_j,
                failure=failure,
                steps=steps,
                pulses=[pulse for pulse in pulses if pulse.joules],
            )
            self._take(inference)
        return failure

    def never_begun(self, count: int, arrival_s: float) -> None:
        first = len(self.series.energies_j)
        super().never_begun(count, arrival_s)
        for number in range(first, len(self.series.energies_j)):
            inference = self._inference(
                number=number,
                arrival_s=arrival_s,
                start_s=self._settled_s,
                end_s=self._settled_s,
                until_s=self._settled_s,
                latency_s=None,
                energy_j=0.0,
                failure="battery",
                steps=[],
                pulses=[],
            )
            self._take(inference)

    def drawn(self) -> list[Pulse]:
        """The pulses that have been charged since the last call."""
        pulses = self._pulses
        self._pulses = []
        if self.radio and self.radio.timeline:
            for start_s, end_s, state, joules in self.radio.timeline:
                pulses.append(Pulse(self.radio.state_names[state], start_s, end_s, joules))
            self.radio.timeline.clear()
        return pulses


def replay(setup: Setup, strategy: str, take: Callable[[Inference], object]) -> list[Pulse]:
    """Give `take` each measured inference as it ends, and return what is left of a radio's tail."""
    for replication in range(setup.scenario.workload.replications):
        fleet = Fleet(setup, strategy, replication, partial(_RecordingLedger, setup.scenario, take))
        fleet.run()
    ledger = fleet.hosts[0].ledger
    assert isinstance(ledger, _RecordingLedger)
    if ledger.radio:
        ledger.radio.settle(math.inf)
    return [pulse for pulse in ledger.drawn() if pulse.part == "radio_tail" and pulse.joules]


def power_levels(pulses: Iterable[Pulse]) -> list[tuple[int, float]]:
    """The sum of the pulses as a staircase that ends at zero: nanoseconds, and watts from then."""
    changes: defaultdict[int, list[tuple[int, float | None]]] = defaultdict(list)
    for index, (_, start_s, end_s, joules) in enumerate(pulses):
        start_ns = round(start_s * 1e9)
        end_ns = round(end_s * 1e9)
        end_ns = end_ns if end_ns > start_ns else start_ns + _INSTANT_NS
        changes[start_ns].append((index, joules / (end_ns - start_ns) * 1e9))
        changes[end_ns].append((index, None))
    levels = []
    drawing: dict[int, float] = {}
    for time_ns in sorted(changes):
        for index, watts in changes[time_ns]:
            if watts is None:
                del drawing[index]
            else:
                drawing[index] = watts
        levels.append((time_ns, math.fsum(drawing.values())))
    return levels
