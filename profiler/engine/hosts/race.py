"""A race of two coroutines on a simulated phone."""

import math
from typing import Any, Protocol, TypeVar

from devices.clock import Clock, until
from profiler.engine.ledger import Ledger
from protocol.errors import LinkDown, Timeout
from protocol.host import Entry, Winner

T = TypeVar("T")
_UNREACHABLE = Timeout, LinkDown


class _RacingPhone(Protocol):
    now_s: float
    rival_wakes_s: float
    """When a rival of the entry that is running next runs, in any race that it is in."""
    ledger: Ledger
    clock: Clock


class _Runner:
    """One entry. Whenever it runs, the phone's time and the ledger's parts are its own."""

    def __init__(self, phone: _RacingPhone, entry: Entry[Any]) -> None:
        self.entry = entry
        self.now_s = phone.now_s
        self.wake_s = phone.now_s
        """When it next runs or, once it has ended, when it has its answer."""
        self.parts = phone.ledger.new_parts()
        self.ended = False
        self.value: Any = None
        self.error: Exception | None = None

    def advance(self, phone: _RacingPhone, rival_wakes_s: float) -> None:
        """Run it until it next waits, or ends."""
        ledger = phone.ledger
        clock = phone.clock
        outer = phone.now_s, phone.rival_wakes_s, clock.limit_s, ledger.parts
        phone.now_s = self.now_s
        if rival_wakes_s < phone.rival_wakes_s:
            phone.rival_wakes_s = rival_wakes_s
        if rival_wakes_s < clock.limit_s:
            clock.limit_s = rival_wakes_s
        ledger.parts = self.parts
        try:
            self.wake_s = self.entry.send(None)
        except StopIteration as done:
            self.value = done.value
            self.ended = True
        except Exception as error:
            self.error = error
            self.ended = True
        self.now_s = phone.now_s
        if self.ended:
            self.wake_s = self.now_s
        phone.now_s, phone.rival_wakes_s, clock.limit_s, ledger.parts = outer


async def run_race(phone: _RacingPhone, first: Entry[T], second: Entry[T]) -> Winner[T]:
    """As `Host.race`. The entries do not slow each other, as if each had a core of its own.

    They take turns within the caller's task: whichever is due first runs until it next waits.
    """
    runners = _Runner(phone, first), _Runner(phone, second)
    due, rival = runners
    try:
        while True:
            if not phone.clock.reaches(due.wake_s):
                await until(due.wake_s)
            if not due.ended:
                due.advance(phone, rival.wake_s)
            elif isinstance(due.error, _UNREACHABLE) and rival.wake_s < math.inf:
                due.wake_s = math.inf  # it is out, and its rival goes on alone
            else:
                break
            if rival.wake_s <= due.wake_s:
                due, rival = rival, due
    finally:
        first.close()
        second.close()
    phone.now_s = due.now_s
    phone.ledger.adopt(due.parts)
    if due.error:
        raise due.error
    return Winner(runners.index(due), due.value)
