"""A phone's slots for inferences, where several can be under way at once."""

import math
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from heapq import heappop, heappush
from typing import Any, Protocol

from profiler.engine.arrivals import Arrivals
from profiler.engine.ledger import Flight
from profiler.scenario.schema import Workload

Fly = Callable[[Any], Coroutine[Any, Any, None]]
"""Carries out one inference on the host that it is given."""


class Flights(Protocol):
    """How a host runs inferences beside each other."""

    def launch(self, flight: Flight, fly: Fly) -> None:
        """Start an inference."""

    async def landing(self, by_s: float) -> Flight | None:
        """Wait for the next inference to leave its slot. It is None if none has by this time."""

    def abort(self) -> None:
        """Stop all that are under way."""


class Slots:
    """Inferences may end in any order. They are handed on in the order in which they began."""

    def __init__(self, workload: Workload, flights: Flights, arrivals: Arrivals) -> None:
        self._free_s = 0.0
        """When an inference last left its slot."""
        self._count = workload.in_flight
        self._closed = workload.loop == "closed"
        self._flights = flights
        self._arrivals = arrivals
        self._taken = 0
        self._begun: deque[Flight] = deque()
        self._due_s: list[float] = []
        """In a closed loop, when each free slot has its next input."""

    def open(self) -> None:
        """A stretch starts with every slot free. A closed loop fills them all at once."""
        self._due_s = [self._arrivals.time_s] * (self._count - 1)

    @property
    def busy_until_s(self) -> float:
        """When the phone last had an inference under way. It is infinite while it has one."""
        return math.inf if self._taken else self._free_s

    async def fill(self, flight: Flight, fly: Fly) -> float:
        """Start an inference, move the arrivals on, and give the time at which a slot is free."""
        self._taken += 1
        self._begun.append(flight)
        self._flights.launch(flight, fly)
        if self._closed:
            due_s = self._due_s
            free_s = flight.start_s
            while landed := await self._landing(due_s[0] if due_s else math.inf):
                heappush(due_s, landed.end_s + self._arrivals.gap_s())
                free_s = max(free_s, landed.free_s)
            self._arrivals.time_s = heappop(due_s)
            return free_s
        self._arrivals.after(flight.start_s)
        landed = await self._landing(math.inf) if self._taken == self._count else None
        return max(landed.free_s, flight.start_s) if landed else flight.start_s

    async def run_until(self, time_s: float) -> None:
        """Let the inferences go on. With an infinite time, that is until all have ended."""
        while landed := await self._landing(time_s):
            if self._closed:
                heappush(self._due_s, landed.end_s + self._arrivals.gap_s())

    async def drain(self) -> float:
        """Let all end, and give that time. A closed loop goes on once every slot has an input."""
        await self.run_until(math.inf)
        if self._closed:
            self._arrivals.time_s = max([self._arrivals.time_s, *self._due_s])
        return self._free_s

    def abort(self) -> None:
        """Stop those that are under way. They end as if they never had their answer."""
        self._flights.abort()
        self._taken = 0
        for flight in self._begun:
            flight.is_over = True

    def ended(self) -> Iterator[Flight]:
        """Take out those that are over, up to the first that is not."""
        while self._begun and self._begun[0].is_over:
            yield self._begun.popleft()

    async def _landing(self, by_s: float) -> Flight | None:
        flight = await self._flights.landing(by_s) if self._taken else None
        if flight:
            flight.is_over = True
            self._taken -= 1
            self._free_s = max(self._free_s, flight.free_s)
        return flight
