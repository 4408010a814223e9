"""The one account of a phone's time and energy. Hosts say what happened, and it adds that up."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from devices.battery import Drain
from devices.heat import Warmth
from devices.processor import CPU, Cost
from devices.radio import Radio
from profiler.engine.tally import RunCounts, Tally, add_to, values_of
from profiler.scenario.schema import Scenario
from protocol.errors import ModelError
from protocol.host import Message

Parts = defaultdict[str, float]
"""Seconds by what they were spent on."""
_HAS_REPLY = "has a reply"
"""This entry of `Parts` is no time. It marks an inference that waited for the server's reply."""


@dataclass(slots=True)
class Arrival:
    """A reply, or one part of it, with when the server had it ready and when the phone had it."""

    message: Message | None
    """None is a full server's refusal."""
    size: int
    ready_s: float
    back_s: float = math.inf
    receiving_s: float = 0.0
    """How long the phone's network stack takes to read it."""


@dataclass(slots=True)
class Trip:
    """When a request passed each point on its way. A point that it has not reached has 0."""

    request: Message
    size: int
    began_s: float
    sent_s: float
    """When the phone's network stack had it."""
    arrivals: list[Arrival]
    awake_s: float = 0.0
    """When the radio was awake."""
    open_s: float = 0.0
    """When the connection was open."""
    in_s: float = 0.0
    """When the server had all of it."""
    started_s: float = 0.0
    """When a worker took it up."""


@dataclass(slots=True)
class Shown:
    """How many parts of an answer the user has, and when the first came."""

    parts: int = 0
    first_s: float = 0.0


@dataclass(slots=True, eq=False)
class Flight:
    """An inference that may overlap others, until the ledger can enter it."""

    arrival_s: float
    start_s: float
    row: int
    parts: Parts
    shown: Shown = field(default_factory=Shown)
    end_s: float = math.inf
    """When it had its answer."""
    free_s: float = math.inf
    """When it left its place."""
    is_over: bool = False
    failure: str | None = None
    answer: Any = None
    energy_j: float = 0.0
    dropped_s: Sequence[float] = ()
    """The arrivals of the inputs that were skipped between it and the next inference."""


class _Opening(NamedTuple):
    """The running totals at the start of a stretch of measured inferences."""

    time_s: float
    parts_j: dict[str, float]
    counts: tuple[float, ...]


class Ledger:
    """An inference's energy is what is used from its start to the next one's.

    So a radio tail that two inferences share counts once. The radio keeps its own account of its
    states, which the ledger reads.
    """

    def __init__(
        self,
        scenario: Scenario,
        tally: Tally,
        radio: Radio | None,
        *,
        drains_battery: bool = True,
    ) -> None:
        device = scenario.device
        self.tally = tally
        self.series = tally.new_series()
        self.radio = radio
        self.charges_stack = not (radio and radio.states.includes_stack)
        self.drain = Drain(device.battery if drains_battery else None)
        self.warmth = Warmth(device.heat) if device.heat else None
        self.counts = RunCounts()
        self._stretch_parts = self.new_parts()
        """Where the time of this stretch's inferences has gone."""
        self._entered_parts: dict[str, float] = {}
        """The same without the current inference, to go back to if that fails."""
        self.parts = self._stretch_parts
        """Where time is spent now. An entry of a race, or an inference among others, has its own."""
        self.idle_w = device.idle_w + (radio.states.rest_w if radio else 0)
        self._counted_idle_w = self.idle_w if scenario.energy == "total" else 0.0
        self._awake_w = device.awake_w
        self._units_j = defaultdict(float, {CPU: 0.0})
        self._steps_j = 0.0
        """Their sum."""
        self._storage_j = 0.0
        self._stack_j = 0.0
        self._asides_s = 0.0
        """For how long steps kept the phone awake while no inference was under way."""
        self.works_until_s = 0.0
        """The end of a step that no inference waits for. It keeps the phone awake."""
        self._used_j = 0.0
        self._settled_s = 0.0
        self._opening: _Opening | None = None
        self._shown = Shown()

    # What hosts say.

    def attend(self, flight: Flight) -> None:
        """What follows is about this one of the inferences that are under way."""
        self.parts = flight.parts
        self._shown = flight.shown

    def spend(self, name: str, start_s: float, seconds: float) -> None:
        """The inference spent this time on something."""
        self.parts[name] += seconds
        if name == "exchange":
            self.parts[_HAS_REPLY] = 1

    def work(self, start_s: float, cost: Cost) -> None:
        """A unit did a step, whether or not the inference waited for it."""
        self._units_j[cost.unit] += cost.unit_j
        self._steps_j += cost.unit_j
        self._storage_j += cost.storage_j

    def step(self, name: str, start_s: float, cost: Cost) -> None:
        """The inference waited for a step."""
        self.parts[name] += cost.seconds
        self.work(start_s, cost)

    def heated(self, start_s: float, cost: Cost) -> Cost:
        """A simulated step warms the phone. This gives its cost at the pace that heat allows."""
        assert self.warmth
        heat_j = cost.unit_j * cost.heat_share
        dose_s = self.warmth.dose_s(heat_j, cost.seconds, cost.unit)
        held_s = self.warmth.work(start_s, cost.seconds, dose_s)
        counts = self.counts
        counts.heating_s += cost.seconds
        counts.dose_s += dose_s
        if not held_s:
            return cost
        counts.held_s += held_s
        # The slowed part of the step draws just what the phone can shed.
        slowed = held_s / (dose_s - cost.seconds)
        saved = slowed * (1 - dose_s * self.warmth.limits_w[cost.unit] / heat_j)
        return replace(cost, seconds=cost.seconds + held_s, unit_j=cost.unit_j * (1 - saved))

    def handle(self, start_s: float, seconds: float, power_w: float) -> None:
        """The CPU sent or received a message. A radio's metered powers may already include that."""
        if self.charges_stack:
            self._stack_j += seconds * power_w

    def round_trip(self, trip: Trip, arrival: Arrival) -> None:
        """The inference waited from the start of a trip until it had read this reply."""
        parts = self.parts
        parts["stack"] += trip.sent_s - trip.began_s + arrival.receiving_s
        if trip.open_s > trip.sent_s:
            parts["wake"] += trip.awake_s - trip.sent_s
            parts["connect"] += trip.open_s - trip.awake_s
        parts["upload"] += trip.in_s - trip.open_s
        parts["server_queue"] += trip.started_s - trip.in_s
        parts["server"] += arrival.ready_s - trip.started_s
        parts["download"] += arrival.back_s - arrival.ready_s
        parts[_HAS_REPLY] = 1

    def further_part(self, from_s: float, arrival: Arrival) -> None:
        """The inference waited from this time until it had read one more part of a reply."""
        ready_s = max(arrival.ready_s, from_s)
        back_s = max(arrival.back_s, from_s)
        self.spend("server", from_s, ready_s - from_s)
        self.spend("download", ready_s, back_s - ready_s)
        self.spend("stack", back_s, arrival.receiving_s)

    def shown(self, time_s: float, parts: int) -> None:
        """The user was shown more parts of the answer."""
        if not self.tally.streams:
            raise ModelError("a strategy that calls `host.show` must set `shows_parts = True`")
        if not self._shown.parts:
            self._shown.first_s = time_s
        self._shown.parts += parts

    def new_parts(self) -> Parts:
        """An empty record, such as each entry of a race puts in the place of `parts`."""
        return defaultdict(float)

    def adopt(self, parts: Parts) -> None:
        """Count the time of a race's winner as the inference's."""
        add_to(self.parts, parts)

    # What the workload says.

    def open(self, time_s: float, *, measured: bool) -> None:
        """A stretch of inferences starts. Only measured ones reach the tally."""
        self._settle(time_s)
        self.parts = self._stretch_parts = self.new_parts()
        self._entered_parts = {}
        self._opening = None
        if measured:
            self._opening = _Opening(time_s, self._parts_j(), values_of(self.counts))

    def charge(self, free_s: float, until_s: float) -> float:
        """The energy of the latest inference to start, given that the next does at `until_s`.

        From `free_s` until then, none is under way.
        """
        start_s = self._settled_s
        before_j = self._used_j
        self.counts.occupied_s += free_s - start_s
        if self.works_until_s > free_s:
            self._asides_s += min(self.works_until_s, until_s) - free_s
        self._settle(until_s)
        return self._used_j - before_j + self._counted_idle_w * (until_s - start_s)

    def enter(
        self, arrival_s: float, start_s: float, end_s: float, energy_j: float, failure: str | None
    ) -> str | None:
        """An inference that has been charged is over, and this gives the reason if it failed."""
        died_s = self.drain.died_s
        if died_s is not None and died_s < end_s:
            failure = "battery"
        parts = self.parts
        if failure:
            end_s = math.nan
            parts.clear()
            parts.update(self._entered_parts)
        else:
            if start_s > arrival_s:
                parts["queue"] += start_s - arrival_s
            if parts[_HAS_REPLY]:
                parts[_HAS_REPLY] = 0
                self.counts.offloaded += 1
            self._entered_parts = {**parts}
        if self.tally.streams:
            self._enter_parts(arrival_s, end_s)
        if self._opening:
            series = self.series
            series.arrivals_s.append(arrival_s)
            series.latencies_s.append(end_s - arrival_s)
            series.energies_j.append(energy_j)
            if failure:
                self.tally.failures[failure] += 1
        return failure

    def enter_flight(self, flight: Flight) -> str | None:
        """As `enter`, for an inference that may have overlapped others."""
        self.parts = self._stretch_parts
        self._shown = flight.shown
        self.adopt(flight.parts)
        times_s = flight.arrival_s, flight.start_s, flight.end_s
        return self.enter(*times_s, flight.energy_j, flight.failure)

    def _enter_parts(self, arrival_s: float, end_s: float) -> None:
        """An answer of which nothing was shown comes whole, at its end. A failure's end is NaN."""
        shown = self._shown
        later = shown.parts - 1
        first_s = shown.first_s if shown.parts and not math.isnan(end_s) else end_s
        shown.parts = 0
        if self._opening:
            self.series.first_tokens_s.append(first_s - arrival_s)
            self.series.token_intervals_s.append(
                (end_s - first_s) / later if later > 0 else math.nan
            )

    def never_begun(self, count: int, arrival_s: float) -> None:
        """So many inferences were still to come when the battery died."""
        if self._opening is None:
            return
        self._leave_blank([arrival_s] * count)
        self.tally.failures["battery"] += count
        self.tally.never_begun += count

    def drop(self, arrivals_s: Sequence[float]) -> None:
        """These inputs found the phone busy, and were skipped."""
        if self._opening:
            self._leave_blank(arrivals_s)
            self.tally.dropped += len(arrivals_s)

    @property
    def radio_rests_s(self) -> float:
        """When the radio will have drawn all that it is going to."""
        return self.radio.rests_s if self.radio else 0.0

    def _leave_blank(self, arrivals_s: Sequence[float]) -> None:
        """Every input has a place in the series, even one that no inference took up."""
        blanks = [math.nan] * len(arrivals_s)
        self.series.arrivals_s.extend(arrivals_s)
        self.series.latencies_s.extend(blanks)
        self.series.energies_j.extend([0.0] * len(blanks))
        if self.tally.streams:
            self.series.first_tokens_s.extend(blanks)
            self.series.token_intervals_s.extend(blanks)

    def close(self, times: float = 1) -> None:
        """Add to the tally what the stretch of measured inferences used, so many times over."""
        assert self._opening
        tally = self.tally
        for name, joules in self._parts_j().items():
            tally.energy_parts_j[name] += (joules - self._opening.parts_j.get(name, 0.0)) * times
        add_to(tally.latency_parts_s, self._entered_parts, times)
        tally.latency_parts_s.pop(_HAS_REPLY, None)
        tally.counts.add(self.counts, self._opening.counts, times)
        tally.window_s += (self._settled_s - self._opening.time_s) * times
        tally.idle_w = self.idle_w
        died_s = self.drain.died_s
        if died_s is not None:
            tally.died_s = died_s if tally.died_s is None else min(tally.died_s, died_s)
        if self.warmth and self.warmth.throttled_s is not None:
            earlier_s = math.inf if tally.throttled_s is None else tally.throttled_s
            tally.throttled_s = min(earlier_s, self.warmth.throttled_s)

    def _settle(self, time_s: float) -> None:
        """Bring the energy above idle up to this time."""
        awake_s = self.counts.occupied_s + self._asides_s
        used_j = self._steps_j + self._storage_j + self._stack_j + awake_s * self._awake_w
        if self.radio:
            self.radio.settle(time_s)
            used_j += sum(self.radio.energy_j)
        self._used_j = used_j
        self._settled_s = time_s
        drawn_j = used_j + self.idle_w * time_s
        if drawn_j > self.drain.check_at_j:
            self.drain.check(time_s, drawn_j)

    def _parts_j(self) -> dict[str, float]:
        parts = dict(self._units_j)
        parts[CPU] += self._stack_j
        parts["storage"] = self._storage_j
        parts["awake"] = (self.counts.occupied_s + self._asides_s) * self._awake_w
        if self.radio:
            parts.update(zip(self.radio.state_names, self.radio.energy_j, strict=True))
        return parts
