"""A reply in parts, as a simulated phone reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

from devices.clock import ClockTask, until
from profiler.engine.hosts.courier import Courier
from profiler.engine.ledger import Arrival, Trip
from protocol import wire
from protocol.errors import Timeout
from protocol.host import Message


@dataclass(slots=True)
class TripInParts(Trip):
    """Its sender may join several parts into one arrival, which the phone then reads at once."""

    timeout_s: float = 0.0
    heard_s: float = 0.0
    """When the latest part came that is to be joined to the next arrival."""
    earliest_s: Callable[[], float] | None = None
    """Gives a time before which no further arrival is added, if the sender knows one."""
    is_whole: bool = False
    """Whether it has all of its arrivals. A call's reply ends with an empty message instead."""
    is_cut: bool = False
    """Whether the phone has stopped waiting, or is sure to."""


class _ReadingPhone(Protocol):
    now_s: float
    courier: Courier

    def send_off(self, request: Message, timeout_s: float) -> tuple[TripInParts, ClockTask]: ...
    def first_reply(self, trip: Trip) -> Message: ...
    def further_part(self, arrival: Arrival) -> Message: ...
    async def timeout(self, end_s: float, timeout_s: float) -> Timeout: ...


class PartReader:
    """What `Host.stream` returns. The request leaves when the first part is asked for.

    It is no async generator, because before Python 3.13 one of those is not told when the
    coroutine that awaits it is closed, as a race's loser is.
    """

    _trip: TripInParts
    _task: ClockTask

    def __init__(self, phone: _ReadingPhone, request: Message, timeout_s: float) -> None:
        self._phone = phone
        self._request = request
        self._timeout_s = timeout_s
        self._read = 0
        self._has_ended = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        if self._has_ended:
            raise StopAsyncIteration
        if not self._read:
            await until(self._phone.now_s)
            self._trip, self._task = self._phone.send_off(self._request, self._timeout_s)
        trip = self._trip
        try:
            part = await self._next_part()
        except BaseException:
            trip.is_cut = True
            self._has_ended = True
            raise
        self._read += 1
        if part.data is not None and wire.is_end(part.data):
            self._has_ended = True
            raise StopAsyncIteration
        self._has_ended = trip.is_whole and self._read == len(trip.arrivals)
        return part

    async def _next_part(self) -> Message:
        phone = self._phone
        trip = self._trip
        arrivals = trip.arrivals
        place = self._read
        while len(arrivals) <= place and self._task.wake_s <= self._deadline_s():
            quiet_s = min(trip.earliest_s(), self._deadline_s()) if trip.earliest_s else 0.0
            await until(max(self._task.wake_s, quiet_s))
        deadline_s = self._deadline_s()
        if len(arrivals) <= place or arrivals[place].back_s > deadline_s:
            raise await phone.timeout(max(deadline_s, phone.now_s), self._timeout_s)
        if place:
            return phone.further_part(arrivals[place])
        part = phone.first_reply(trip)
        if phone.courier.background > 1:
            await until(phone.now_s)  # in a race, it may have lost by then
        return part

    def _deadline_s(self) -> float:
        trip = self._trip
        if self._read:
            return max(trip.arrivals[self._read - 1].back_s, trip.heard_s) + self._timeout_s
        return max(trip.began_s + self._timeout_s, trip.sent_s)
