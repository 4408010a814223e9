"""Several inferences at once on a simulated phone, which has one processor for them all."""

import math
from collections import deque
from collections.abc import Coroutine
from heapq import heappop, heappush
from itertools import count
from typing import Any, Protocol

from devices.clock import Clock, until
from profiler.engine.ledger import Flight, Ledger
from profiler.engine.slots import Fly


class _Phone(Protocol):
    now_s: float
    context: Any
    ledger: Ledger
    clock: Clock


_Work = Coroutine[Any, Any, None]
_Due = tuple[float, int, Flight, _Work | None, Any]
"""When an inference that waits is due, its place among those due then, its work and its context.

It has no work once it has only to leave its place.
"""


class Overlap:
    """The inferences take turns within the phone's task, each with the host's context as its own."""

    def __init__(self, phone: _Phone) -> None:
        self._phone = phone
        self._due: list[_Due] = []
        self._order = count()
        self._running: Flight | None = None
        self._holder: Flight | None = None
        self._held_until_s = 0.0
        """The inference that took the latest step, and when that ends."""
        self._waiting: deque[Flight | None] = deque()

    def launch(self, flight: Flight, fly: Fly) -> None:
        """As `Flights.launch`."""
        phone = self._phone
        phone.now_s = max(phone.now_s, self._held_until_s)  # the processor has rested since then
        self._queue(flight.start_s, flight, fly(phone), phone.context)

    async def landing(self, by_s: float) -> Flight | None:
        """As `Flights.landing`."""
        due = self._due
        clock = self._phone.clock
        while (wake_s := due[0][0]) <= by_s:
            if not clock.reaches(wake_s):
                await until(wake_s)
            _, _, flight, work, context = heappop(due)
            if work is None:
                self._phone.now_s = wake_s
                return flight
            clock.limit_s = due[0][0] if due and due[0][0] < by_s else by_s
            self._advance(flight, work, context)
            clock.limit_s = math.inf
        return None

    def abort(self) -> None:
        """As `Flights.abort`."""
        phone = self._phone
        outer = phone.context
        while self._due:
            _, _, _, work, phone.context = self._due.pop()
            if work:
                work.close()
        phone.context = outer

    async def take_processor(self) -> None:
        """Wait until the running inference may take a step, first come, first served.

        One that has just taken a step goes straight on to its next.
        """
        phone = self._phone
        flight = self._running
        asked_s = phone.now_s
        if not phone.clock.reaches(asked_s):
            await until(asked_s)
        self._waiting.append(flight)
        try:
            while not self._may_step(flight):
                phone.now_s = max(phone.now_s, self._held_until_s)
                await until(math.nextafter(phone.now_s, math.inf))  # the holder goes first
        finally:
            self._waiting.remove(flight)
        if phone.now_s > asked_s:
            phone.ledger.spend("queue", asked_s, phone.now_s - asked_s)

    def hold_processor(self) -> None:
        """The running inference has the processor until its present time."""
        self._holder = self._running
        self._held_until_s = max(self._held_until_s, self._phone.now_s)

    def _may_step(self, flight: Flight | None) -> bool:
        now_s = self._phone.now_s
        if self._holder is flight and now_s <= self._held_until_s:
            return True
        return self._waiting[0] is flight and now_s >= self._held_until_s

    def _advance(self, flight: Flight, work: _Work, context: Any) -> None:
        """Run an inference until it next waits, or ends."""
        phone = self._phone
        outer = phone.context
        phone.context = context
        phone.ledger.attend(flight)
        self._running = flight
        try:
            self._queue(work.send(None), flight, work, phone.context)
        except StopIteration:
            self._queue(flight.free_s, flight, None, outer)
        phone.context = outer

    def _queue(self, wake_s: float, flight: Flight, work: _Work | None, context: Any) -> None:
        heappush(self._due, (wake_s, next(self._order), flight, work, context))
