"""The host of a real client. It tells the ledger the times that it measures.

It adds no simulated heat, as those times already include the real machine's throttling.
"""

import asyncio
import copy
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

from typing_extensions import override

from devices.clock import run_alone
from devices.network.link import DOWN, UP, PhoneLink, TcpConnection
from devices.network.overhead import Framing
from devices.network.transfers import Network
from devices.processor import processor_of
from devices.radio import Radio, states_of
from profiler.base.streams import Stream
from profiler.engine.ledger import Flight, Ledger
from profiler.engine.slots import Fly
from profiler.engine.tally import Tally
from profiler.scenario.schema import Scenario
from protocol.host import Work
from protocol.live.client import LiveHost
from protocol.live.connections import Connection

T = TypeVar("T")
_STEADY = {"loss": 0.0, "jitter_s": 0.0, "trace": None, "outages": (), "vary": False}


class RunClock:
    """Ties the time of a run to the wall's clock. The phones of one run share it."""

    def __init__(self) -> None:
        self._origin_s = time.perf_counter()

    def until_s(self, time_s: float) -> float:
        """How long it really is until this time of the run."""
        return self._origin_s + time_s - time.perf_counter()

    def not_before_now(self, time_s: float) -> None:
        """Put the rest of the run off, if this time of it has already gone by."""
        self._origin_s -= min(self.until_s(time_s), 0)


class MeasuredHost(LiveHost):
    """Each message is also played, at the time when it passed, to the scenario's radio.

    The ledger hears of an inference only after it has ended, to keep the accounts out of the
    measured time. An inference counts as starting when it was due, even if its timer fires late.

    Where inferences overlap, each runs on a copy of the phone's host that keeps its own times.
    """

    link_down = "link_down"
    unsettled = 1

    def __init__(
        self,
        scenario: Scenario,
        tally: Tally,
        connection: Connection | None,
        clock: RunClock,
        *,
        has_tls: bool = False,
    ) -> None:
        super().__init__(connection)
        transport = scenario.transport
        link = scenario.link.model_copy(update=_STEADY)
        states = states_of(link, scenario.device.wifi)
        # A reply's real time already holds any wait for the radio to listen.
        radio = Radio(states._replace(waits=())) if states else None
        self.ledger = Ledger(scenario, tally, radio, drains_battery=False)
        network = Network(link, Framing(transport.kind, has_tls))
        self._link = PhoneLink(network, radio, None, Stream(0), 0, scenario.workload.in_flight > 1)
        self._processor = processor_of(scenario.device)
        self._http = transport.kind == "http"
        self._ping_s = transport.ping_s if transport.pings else None
        self._next_ping_s = math.inf
        self._clock = clock
        self._shift_s = 0.0
        self._start_s = 0.0
        self._sent_s = 0.0
        self._opened = 0
        self._untold: list[Callable[[], None]] = []
        self._phone = self
        self._flight: Flight | None = None
        self._flying: dict[asyncio.Task[None], MeasuredHost] = {}
        self._stepped_s = -math.inf
        """When the latest step that held up the event loop ended, on the performance counter."""

    @property
    @override
    def now_s(self) -> float:
        return time.perf_counter() + self._shift_s

    def flights(self) -> Self:
        """It runs its inferences beside each other itself."""
        return self

    def launch(self, flight: Flight, fly: Fly) -> None:
        """As `Flights.launch`."""
        host = copy.copy(self)
        host._flight = flight
        host.seconds = defaultdict(float)
        host.steps_under_way = set()
        host.timeouts = 0
        self._flying[asyncio.create_task(fly(host))] = host

    async def landing(self, by_s: float) -> Flight | None:
        """As `Flights.landing`. After a long step, one may be done that was not by that time."""
        while True:
            done = [task for task in self._flying if task.done()]
            for task in done:
                task.result()
            first = min(done, key=lambda task: self._flying[task]._free_s, default=None)
            if first and self._flying[first]._free_s <= by_s:
                host = self._flying.pop(first)
                self.timeouts += host.timeouts
                return host._flight
            left_s = self._clock.until_s(by_s)
            if first or left_s <= 0:
                return None
            timeout_s = left_s if left_s < math.inf else None
            await asyncio.wait(self._flying, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)

    @property
    def _free_s(self) -> float:
        return self._flight.free_s if self._flight else math.inf

    def abort(self) -> None:
        """As `Flights.abort`."""
        for task in self._flying:
            task.cancel()
        self._flying.clear()

    async def begin(self, start_s: float) -> None:
        """Wait until an inference is due at `start_s`, and start timing it."""
        await asyncio.sleep(self._clock.until_s(start_s))
        self.seconds.clear()
        self._start_s = start_s
        self._shift_s = start_s - time.perf_counter()
        if self._flight:  # it is late in earnest for as long as another's step held it up
            due_s = time.perf_counter() + self._clock.until_s(start_s)
            self.seconds["queue"] = max(self._phone._stepped_s - due_s, 0.0)
            self._shift_s += self.seconds["queue"]

    @override
    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        while self._flight and (others := self._steps_of_others()):
            asked_s = self.now_s
            await asyncio.wait(others)
            self.seconds["queue"] += self.now_s - asked_s
        return await super().step(name, work, do, unit, stops)

    def _steps_of_others(self) -> list[asyncio.Task[Any]]:
        """Those that run in threads, as a race's do."""
        others = (host for host in self._flying.values() if host is not self)
        return [task for host in others for task in host.steps_under_way if not task.done()]

    async def finish(self, end_s: float) -> float:
        """Put the inference's times in the ledger, and return when the phone is free again."""
        if self._flight:
            self.ledger.attend(self._flight)
        self.ledger.spend("queue", self._start_s, 0.0)
        for name, seconds in self.seconds.items():
            self.ledger.spend(name, self._start_s, seconds)
        between_steps_s = end_s - self._start_s - sum(self.seconds.values())
        self.ledger.spend("other", self._start_s, between_steps_s)
        if not self.steps_under_way:
            return end_s
        await asyncio.wait(self.steps_under_way)
        return self.now_s

    async def catch_up(self, time_s: float) -> None:
        """Wait until `time_s` at most for late replies, and bring the ledger up to date."""
        if self.trips_under_way and not self._flying:
            await asyncio.wait(self.trips_under_way, timeout=max(self._clock.until_s(time_s), 0))
        for tell in self._untold:
            tell()
        self._untold.clear()
        self._ping_until(time_s)
        counts = self.ledger.counts
        counts.timeouts = self.timeouts
        if self.connection:
            counts.bytes_up = self.connection.bytes_up
            counts.bytes_down = self.connection.bytes_down

    async def close(self) -> None:
        """Hang up."""
        self.abort()
        if self.connection:
            await self.connection.close()

    async def end_session(self, time_s: float) -> float:
        """Return `time_s`, since a real session has nothing left to settle."""
        return time_s

    @override
    def show(self, parts: int = 1) -> None:
        if self._flight:
            self.ledger.attend(self._flight)
        self.ledger.shown(self.now_s, parts)

    @override
    def worked(self, work: Work, unit: str | None, start_s: float, took_s: float) -> None:
        self._untold.append(partial(self._tell_step, work, unit, start_s, took_s))
        if self._flight and not self.steps_under_way:
            self._phone._stepped_s = time.perf_counter()
            self.ledger.counts.computing_s += took_s

    @override
    def sending(self, size: int) -> None:
        self._untold.append(partial(self._phone._tell_request, size, self.now_s))

    @override
    def received(self, size: int) -> None:
        assert self.connection
        opened = self.connection.opened
        self._untold.append(partial(self._phone._tell_reply, size, self.now_s, opened))

    def _tell_step(self, work: Work, unit: str | None, start_s: float, took_s: float) -> None:
        processor = self._processor if unit is None else self._processor.on(unit)
        self.ledger.work(start_s, processor.timed(work, took_s))

    def _tell_request(self, size: int, sent_s: float) -> None:
        self._ping_until(sent_s)
        self._handle(sent_s, self._processor.message_s(size, self._http, False))
        self._sent_s = self._link.wake(sent_s)
        self._play(UP, self._sent_s, size)

    def _tell_reply(self, size: int, back_s: float, opened: int) -> None:
        is_new = opened > self._opened
        self._opened = opened
        if is_new and self._ping_s:
            self._next_ping_s = self._sent_s + self._ping_s
        self._handle(back_s, self._processor.message_s(size, self._http, is_new))
        self._play_down(size, back_s)

    def _play_down(self, size: int, back_s: float, framed: bool = True) -> None:
        link = self._link.network.link
        left_s = back_s - link.rtt_s / 2 - 8 * size / link.down_bps
        self._play(DOWN, max(left_s, self._sent_s), size, framed)

    def _ping_until(self, time_s: float) -> None:
        while self._ping_s and self._next_ping_s < time_s:
            self._handle(self._next_ping_s, 2 * self._processor.message_s(0, False, False))
            run_alone(self._link.ping(self._next_ping_s))
            self._next_ping_s += self._ping_s

    def _handle(self, start_s: float, seconds: float) -> None:
        self.ledger.handle(start_s, seconds, self._processor.one_core_w)

    def _play(self, way: int, time_s: float, size: int, framed: bool = True) -> None:
        if self.ledger.radio:
            run_alone(self._link.send(TcpConnection(), way, time_s, size, framed))
