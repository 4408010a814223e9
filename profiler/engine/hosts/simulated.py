"""The host of a simulated or predicted phone: it prices each step, and times each message."""

import math
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from devices.clock import ClockTask, until
from devices.processor import Cost, Processor
from profiler.engine.hosts.courier import Courier
from profiler.engine.hosts.decks import stretches
from profiler.engine.hosts.overlap import Overlap
from profiler.engine.hosts.parts import PartReader, TripInParts
from profiler.engine.hosts.race import run_race
from profiler.engine.hosts.tokens import TokenSender
from profiler.engine.hosts.world import World, checked_pause
from profiler.engine.ledger import Arrival, Ledger, Trip
from profiler.engine.workload import Seat
from protocol.errors import LinkDown, Timeout
from protocol.host import Entry, Message, Winner, Work
from protocol.language.requests import PromptRequest
from protocol.strategy import Strategy

T = TypeVar("T")
Context = tuple[float, float, Processor, float, int]


class SimulatedHost:
    """`now_s` is the phone's own time, which may be ahead of the world's clock."""

    def __init__(self, world: World, strategy: Strategy, ledger: Ledger, seat: Seat) -> None:
        self.world = world
        self.clock = world.clock
        self.ledger = ledger
        self.courier = Courier(world, strategy, ledger, seat)
        self.link_down = "server_full"
        self.now_s = 0.0
        self.has_raced = False
        self.rival_wakes_s = math.inf
        self._processor = world.processor
        self._warmth = ledger.warmth
        self._stretches = stretches(world.scenario, "device", seat)
        self._stretch = 1.0
        self._races = 0
        self._busy_until_s = 0.0
        """When the latest step of a race ends, which for a loser may be after the answer."""
        self._overlap: Overlap | None = None

    # For the workload loop.

    def flights(self) -> Overlap:
        """From now on, several inferences may be under way."""
        self._overlap = Overlap(self)
        return self._overlap

    @property
    def context(self) -> Context:
        """What belongs to the inference that is running, and not to the phone."""
        return self.now_s, self._busy_until_s, self._processor, self._stretch, self._races

    @context.setter
    def context(self, context: Context) -> None:
        self.now_s, self._busy_until_s, self._processor, self._stretch, self._races = context

    @property
    def unsettled(self) -> int:
        """Nonzero while a transfer goes on in the background, or a step that lost a race."""
        return self.courier.background or self._busy_until_s > self.now_s

    async def begin(self, start_s: float) -> None:
        """Start an inference at `start_s`, on a processor as cold as its pause has left it."""
        if self.world.cools:
            rested_s = start_s - max(self.now_s, self._busy_until_s)
            self._processor = self.world.processor.after(max(rested_s, 0.0))
        if self._stretches:
            self._stretch = next(self._stretches)
        self.now_s = start_s

    async def finish(self, end_s: float) -> float:
        """Return when the phone is free again, which a step that lost a race may delay."""
        self.now_s = max(end_s, self._busy_until_s)
        return self.now_s

    async def catch_up(self, time_s: float) -> None:
        """Let the simulation run on until `time_s`."""
        if not self.clock.reaches(time_s):
            await until(time_s)

    async def end_session(self, time_s: float) -> float:
        """Hang up, let all that is in the background end, and return the time at which it has."""
        self.courier.hang_up()
        while self.courier.next_task_s < math.inf:
            time_s = max(time_s, self.courier.next_task_s)
            await until(time_s)
        return max(time_s, self.ledger.works_until_s)

    # For strategies.

    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        """Charge a step's time and energy, as `Host.step` describes."""
        processor = self._processor if unit is None else self._processor.on(unit)
        cost = processor[work]
        if self._stretches:
            cost = processor.timed(work, cost.seconds * self._stretch)
        if self._races:
            return await self._step_in_race(name, cost, do, stops)
        if self._overlap:
            await self._overlap.take_processor()
        start_s = self.now_s
        if self._warmth and cost.unit_j > cost.seconds * self._warmth.mild_w:
            cost = self.ledger.heated(start_s, cost)
        self.now_s = start_s + cost.seconds
        self.ledger.step(name, start_s, cost)
        if self._overlap:
            self._overlap.hold_processor()
            self.ledger.counts.computing_s += cost.seconds
        return do() if self.world.evaluate else None  # type: ignore[return-value]

    def step_aside(self, work: Work) -> float:
        """Charge a step that runs on a core of its own, as `ColdHost.step_aside` describes."""
        cost = self._processor[work]
        if self._stretches:
            cost = self._processor.timed(work, cost.seconds * self._stretch)
        if self._warmth and cost.unit_j > cost.seconds * self._warmth.mild_w:
            cost = self.ledger.heated(self.now_s, cost)
        self.ledger.work(self.now_s, cost)
        self.ledger.works_until_s = self.now_s + cost.seconds
        return self.ledger.works_until_s

    async def sleep(self, seconds: float) -> None:
        """Let simulated time pass, and charge it as sleep."""
        await self.wait("sleep", checked_pause(seconds))

    async def wait(self, name: str, seconds: float) -> None:
        """Let simulated time pass, and charge it under this name."""
        self.ledger.spend(name, self.now_s, seconds)
        self.now_s += seconds
        if self._races:
            await until(self.now_s)  # it may have lost by then

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        """Send a request over the simulated link and return its reply, as `Host.exchange` does."""
        courier = self.courier
        if courier.background and not self.clock.reaches(self.now_s):
            await until(self.now_s)
        trip = courier.hand_over(request, self.now_s, self._processor)
        if self._races:
            courier.raced.append(trip)
        deadline_s = trip.began_s + timeout_s
        waits: Iterator[float] = courier.travel(trip, deadline_s).__await__()
        if courier.background:  # what was handed over leaves even if its sender stops
            waits = chain([trip.sent_s], waits)
        for wake_s in waits:
            if wake_s > deadline_s:
                courier.in_background(waits, wake_s)
                break
            try:
                await until(wake_s)
            except GeneratorExit:
                courier.in_background(waits, wake_s)
                raise
        if not trip.arrivals or trip.arrivals[0].back_s > deadline_s:
            raise await self.timeout(max(deadline_s, trip.sent_s), timeout_s)
        return self.first_reply(trip)

    def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        """Send a request over the simulated link, and yield each part of the reply as it arrives."""
        return PartReader(self, request, timeout_s)

    def show(self, parts: int = 1) -> None:
        """Tell the ledger that the user has more of the answer, as `Host.show` describes."""
        self.ledger.shown(self.now_s, parts)

    async def race(self, first: Entry[T], second: Entry[T]) -> Winner[T]:
        """Run two entries at once in simulated time, as `Host.race` describes."""
        self.has_raced = True
        self.courier.forget_answered(self.now_s)
        self._races += 1
        self.courier.background += 1  # each entry must keep in step with the other
        try:
            return await run_race(self, first, second)
        finally:
            self._races -= 1
            self.courier.background -= 1

    def abandon(self, after_s: float) -> None:
        """Give the connection up if a race's request has gone unanswered for this long."""
        self.courier.abandon(self.now_s, after_s)

    async def _step_in_race(
        self, name: str, whole: Cost, do: Callable[[], T], stops: Sequence[float]
    ) -> T:
        """The entry may have lost by the step's start, a stop or its end, and goes no further."""
        done = 0.0
        while done < 1:
            if self._overlap:
                await self._overlap.take_processor()
            elif not self.clock.reaches(self.now_s):
                await until(self.now_s)
            start_s = self.now_s
            stop = self._next_stop(whole, done, stops)
            cost = whole if stop - done == 1 else whole.times(stop - done)
            done = stop
            if self._warmth and cost.unit_j > cost.seconds * self._warmth.mild_w:
                cost = self.ledger.heated(start_s, cost)
            self.now_s = start_s + cost.seconds
            self._busy_until_s = max(self._busy_until_s, self.now_s)
            self.ledger.step(name, start_s, cost)
            if self._overlap:
                self._overlap.hold_processor()
        value = do() if self.world.evaluate else None
        if not self.clock.reaches(self.now_s):
            await until(self.now_s)
        return value  # type: ignore[return-value]

    def _next_stop(self, whole: Cost, done: float, stops: Sequence[float]) -> float:
        """The first at which the entry could have lost. No rival can win before it next wakes."""
        if not (stops and whole.seconds):
            return 1.0
        safe = (self.rival_wakes_s - self.now_s) / whole.seconds
        place = bisect_left(stops, done + max(safe, 1e-12))
        return stops[place] if place < len(stops) else 1.0

    def send_off(self, request: Message, timeout_s: float) -> tuple[TripInParts, ClockTask]:
        """Start the trip of a request whose reply comes in parts, beside the inference."""
        courier = self.courier
        handed = courier.hand_over(request, self.now_s, self._processor)
        trip = TripInParts(request, handed.size, handed.began_s, handed.sent_s, [])
        trip.timeout_s = timeout_s
        if self._races:
            courier.raced.append(trip)
        if isinstance(request, PromptRequest):
            travel = TokenSender(self.world, courier, self.ledger, request, trip).travel()
        else:
            travel = courier.travel(trip, trip.began_s + timeout_s)
        return trip, courier.in_background(travel.__await__(), trip.sent_s)

    def first_reply(self, trip: Trip) -> Message:
        """Move on to when the trip's reply, or its first part, has been read."""
        arrival = trip.arrivals[0]
        if arrival.message is None:
            self.ledger.spend("timeout", trip.began_s, arrival.back_s - trip.began_s)
            self.now_s = arrival.back_s
            raise LinkDown("the server's queue is full")
        if self.world.cools:
            self._processor = self.world.processor.after(arrival.back_s - trip.sent_s)
        self.ledger.round_trip(trip, arrival)
        self.now_s = arrival.back_s + arrival.receiving_s
        return arrival.message

    def further_part(self, arrival: Arrival) -> Message:
        """Move on to when a later part has been read."""
        assert arrival.message
        self.ledger.further_part(self.now_s, arrival)
        self.now_s = max(self.now_s, arrival.back_s) + arrival.receiving_s
        return arrival.message

    async def timeout(self, end_s: float, timeout_s: float) -> Timeout:
        """Move on to the end of a wait in vain, and give the error to raise."""
        if self._races:
            await until(end_s)  # it may have lost by then
        self.ledger.spend("timeout", self.now_s, end_s - self.now_s)
        self.ledger.counts.timeouts += 1
        self.now_s = end_s
        return Timeout(f"no reply within {timeout_s:g} s")
