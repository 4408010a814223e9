"""How simulated code waits.

Each phone keeps its own time, and runs ahead through whatever it does alone. Before it touches
something shared, it awaits `until(t)`, and the clock puts the phones in order. An event is spent
only when another task is due first, so a phone that contends with nothing uses no events. Code that
runs often asks `Clock.reaches` first, which saves suspending every coroutine that awaits it.
"""

import math
import types
from collections.abc import Callable, Coroutine, Generator
from heapq import heappush, heappushpop
from typing import Any, TypeVar

import simpy
from simpy.events import NORMAL

T = TypeVar("T")
Timed = Coroutine[float, None, T]
"""A coroutine that waits only with `until`."""
_Work = Timed[Any] | Generator[float, None, None]

_ROUNDING = 1e-12
"""Two sums of the same times may differ by this share."""


class WaitInThePast(RuntimeError):
    """A task asked for a time that has gone by. The fault is the simulator's, never the user's."""


@types.coroutine
def until(time_s: float) -> Generator[float, None, None]:
    """Let every task that is due before this time run first."""
    yield time_s


class Clock(simpy.Environment):
    """A SimPy environment that runs coroutines, and wakes each at exactly the time that it names."""

    def __init__(self) -> None:
        super().__init__()
        self._on_waking: list[Callable[[Any], None]] = [self._advance]
        self.limit_s = math.inf
        """A task that takes turns between coroutines of its own sets this to the next one's time."""

    def reaches(self, time_s: float) -> bool:
        """Move on to this time if nothing else is due by then. If not, the caller must wait."""
        queue = self._queue
        if self._now <= time_s < self.limit_s and (not queue or time_s < queue[0][0]):
            self._now = time_s
            return True
        return False

    def start(self, work: _Work, at_s: float = 0.0) -> "ClockTask":
        """Have the work begin, or go on, at this time."""
        task = ClockTask(self, work)
        heappush(self._queue, self._event(task, at_s))
        return task

    def _event(self, task: "ClockTask", time_s: float) -> Any:
        """Tasks that are due at the same time run in the order in which they were queued."""
        if time_s < self._now:
            if time_s < self._now * (1 - _ROUNDING):
                raise WaitInThePast(f"at {self._now!r} s, a task waited for {time_s!r} s")
            time_s = self._now
        task.wake_s = time_s
        task.callbacks = self._on_waking
        return time_s, NORMAL, next(self._eid), task

    def _advance(self, task: Any) -> None:
        """Run this task, and then whichever is due next, until one ends."""
        try:
            while True:
                event = self._event(task, task.work.send(None))
                self._now, _, _, task = heappushpop(self._queue, event)
        except StopIteration:
            task.wake_s = math.inf


class ClockTask(simpy.Event):
    """A coroutine on a clock. It is its own event, queued again for each wait."""

    def __init__(self, clock: Clock, work: _Work) -> None:
        super().__init__(clock)
        self._ok = True
        self.work = work
        self.wake_s = math.inf
        """When it next runs. Whoever waits until then runs just after it."""


def run_alone(work: Timed[T]) -> T:
    """Run work that shares nothing, and so need not wait for anything."""
    try:
        while True:
            work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
