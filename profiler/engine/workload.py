"""The one workload loop: a phone works through its inferences, on any host."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol, cast

from profiler.base.streams import Stream
from profiler.engine.arrivals import Arrivals
from profiler.engine.ledger import Flight, Ledger
from profiler.engine.slots import Flights, Slots
from profiler.models.setup import Output, Setup
from protocol.cold import ColdHost
from protocol.errors import LinkDown, StreamBroken, Timeout
from protocol.host import Host
from protocol.strategy import Strategy

_FAILURES: dict[type, str] = {Timeout: "timeout", StreamBroken: "broken_stream"}
_ROUNDING_S = 1e-9


class PhoneHost(Host, Protocol):
    """What the loop needs from a host, beyond what a strategy does."""

    ledger: Ledger
    link_down: str
    """The name of the failure that `LinkDown` stands for on this host."""

    @property
    def unsettled(self) -> int:
        """Nonzero if the ledger may lack something. Only then are the last two methods called."""

    def flights(self) -> Flights:
        """Its way to have several inferences under way. It is asked once, and only if need be."""

    async def begin(self, start_s: float) -> None:
        """Rest until an inference starts."""

    async def finish(self, end_s: float) -> float:
        """The inference had its answer at `end_s`. Give the time at which the phone is free."""

    async def catch_up(self, time_s: float) -> None:
        """Tell the ledger of all that happens before this time."""

    async def end_session(self, time_s: float) -> float:
        """Let what is still under way end, and give that time if it is later than this one."""


class Seat(NamedTuple):
    """Which phone of which replication."""

    replication: int = 0
    phone: int = 0


def strategy_for(setup: Setup, name: str, seat: Seat) -> Strategy:
    """One phone's instance of a strategy."""
    return setup.strategy(name, Stream(setup.scenario.seed, "keys", *seat))


class PhoneRun:
    """One phone's way through the workload."""

    def __init__(self, setup: Setup, strategy: Strategy, host: PhoneHost, seat: Seat) -> None:
        workload = setup.scenario.workload
        self.strategy = strategy
        self.host = host
        host.ledger.tally.streams = strategy.shows_parts
        self.arrivals = Arrivals(setup.scenario, *seat)
        self.done = 0
        """Inferences so far, measured or not."""
        self.last_error: Exception | None = None
        self._inputs = setup.inputs
        self._warmup = workload.warmup
        self._workload = workload
        self._cold_load_of = None
        reloads = getattr(setup.scenario.model, "weights", None) == "reload"
        if workload.session and workload.session.cold and not reloads:
            self._cold_load_of = setup.load_of
        self._free_s = 0.0
        self._slots = None
        if workload.in_flight > 1:
            self._slots = Slots(workload, host.flights(), self.arrivals)
        phones_before = seat.replication * workload.phones + seat.phone
        self._first_row = phones_before * workload.inferences - workload.warmup

    @property
    def next_start_s(self) -> float:
        """When the next inference can start."""
        return max(self.arrivals.time_s, self._free_s)

    async def infer(
        self, count: int, *, measured: bool, after_each: Callable[[], object] | None = None
    ) -> None:
        """Take `count` inputs, or fewer if `after_each` returns something true."""
        host = self.host
        ledger = host.ledger
        strategy = self.strategy
        arrivals = self.arrivals
        inputs = self._inputs
        start_s = self.next_start_s
        ledger.open(start_s, measured=measured)
        last = self.done + count
        drops = self._workload.when_busy != "queue"
        session_ends = self._workload.inferences if self._workload.session else None
        slots = self._slots
        if slots:
            slots.open()
        drain = ledger.drain
        row = 0
        x = None
        while True:  # Python 3.11 speeds up only a loop whose last jump is unconditional
            if self.done >= last or drain.died_s is not None:
                break
            arrival_s = arrivals.time_s
            if inputs is not None:
                row = (self._first_row + self.done) % len(inputs)
                x = inputs[row]
            self.done += 1
            if slots:
                flight = Flight(arrival_s, start_s, row, ledger.new_parts())
                start_s = await self._overlap(slots, flight, x, last)
                self._enter_ended(slots, measured)
                if after_each and after_each():
                    break
                continue

            failure = None
            await host.begin(start_s)
            if self._cold_load_of and self.done == 1:
                await strategy.start_cold(cast(ColdHost, host), self._cold_load_of)
            try:
                answer = await strategy.infer(host, x)
            except (Timeout, LinkDown) as error:
                failure = _FAILURES.get(type(error), host.link_down)
                self.last_error = error

            end_s = host.now_s
            unsettled = host.unsettled
            free_s = await host.finish(end_s) if unsettled else end_s
            next_s = arrivals.after(end_s)
            if next_s < free_s and self.done == self._warmup:
                # What the warm-up held up is no part of the steady state.
                arrivals.resume(free_s)
            dropped_s = self._drop_until(free_s, last) if drops else ()
            next_s = arrivals.time_s
            self._free_s = free_s
            until_s = next_s if next_s > free_s else free_s
            if unsettled and host.unsettled:
                await host.catch_up(until_s)
            if session_ends and self.done == session_ends:
                until_s = max(await host.end_session(until_s), ledger.radio_rests_s)

            ledger.counts.fallbacks = strategy.fallbacks
            energy_j = ledger.charge(free_s, until_s)
            failure = ledger.enter(arrival_s, start_s, end_s, energy_j, failure)
            start_s = until_s
            if inputs is not None and measured and not failure:
                ledger.tally.answers.append(Output(row, answer))
            if dropped_s:
                ledger.drop(dropped_s)
            if after_each and after_each():
                break
        if slots:
            slots.abort()
            self._enter_ended(slots, measured)
        if drain.died_s is not None and self.done < last:
            ledger.never_begun(last - self.done, arrivals.time_s)

    async def _overlap(self, slots: Slots, flight: Flight, x: Any, last: int) -> float:
        """Start an inference beside any others, and give the time at which the next one starts."""
        workload = self._workload
        host = self.host
        ledger = host.ledger
        self._free_s = await slots.fill(flight, partial(self._fly, flight, x, self.done == 1))
        if workload.when_busy != "queue" and workload.loop == "open":
            flight.dropped_s = self._drop_until(self._free_s, last)
        if self.done == last:
            self._free_s = await slots.drain()
            if last == self._warmup:
                self.arrivals.resume(self._free_s)
        until_s = self.next_start_s
        await slots.run_until(until_s)
        await host.catch_up(until_s)
        if workload.session and self.done == workload.inferences:
            until_s = max(await host.end_session(until_s), ledger.radio_rests_s)
        ledger.counts.fallbacks = self.strategy.fallbacks
        free_s = max(min(slots.busy_until_s, until_s), flight.start_s)
        flight.energy_j = ledger.charge(free_s, until_s)
        return until_s

    async def _fly(self, flight: Flight, x: Any, is_first: bool, host: PhoneHost) -> None:
        await host.begin(flight.start_s)
        if self._cold_load_of and is_first:
            await self.strategy.start_cold(cast(ColdHost, host), self._cold_load_of)
        try:
            flight.answer = await self.strategy.infer(host, x)
        except (Timeout, LinkDown) as error:
            flight.failure = _FAILURES.get(type(error), host.link_down)
            self.last_error = error
        flight.end_s = host.now_s
        flight.free_s = await host.finish(flight.end_s)
        host.ledger.counts.under_way_s += flight.free_s - flight.start_s

    def _enter_ended(self, slots: Slots, measured: bool) -> None:
        ledger = self.host.ledger
        for flight in slots.ended():
            failure = ledger.enter_flight(flight)
            if self._inputs is not None and measured and not failure:
                ledger.tally.answers.append(Output(flight.row, flight.answer))
            ledger.drop(flight.dropped_s)

    def _drop_until(self, free_s: float, last: int) -> list[float]:
        """Pass over the inputs that came while the phone was busy, and give their arrivals."""
        arrivals = self.arrivals
        keeps_latest = self._workload.when_busy == "latest"
        dropped_s = []
        while arrivals.time_s < free_s - _ROUNDING_S and self.done < last:
            if keeps_latest and (self.done + 1 == last or arrivals.following_s() > free_s):
                break
            dropped_s.append(arrivals.time_s)
            self.done += 1
            arrivals.after(free_s)
        return dropped_s
