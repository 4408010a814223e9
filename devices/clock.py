"""How simulated code waits.

Each phone keeps its own clock, and runs ahead on it through whatever it does alone. Before it touches something
shared, it awaits `until(t)`, and SimPy puts the phones in order. So events are spent only where there is contention,
and code that contends with nothing can be run with no events at all.
"""

import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeVar

import simpy

T = TypeVar("T")
Timed = Coroutine[float, None, T]


@types.coroutine
def until(time_s: float) -> Generator[float, None, None]:
    yield time_s


@types.coroutine
def by_deadline(
    task: Timed[T], deadline_s: float, overdue: Callable[[Timed[T], float], None]
) -> Generator[float, None, T | None]:
    """Await a task. If it would wait past the deadline, hand it to `overdue` with its wake-up time, and give None."""
    try:
        while (time_s := task.send(None)) <= deadline_s:
            yield time_s
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    overdue(task, time_s)
    return None


def start(env: simpy.Environment, task: Timed[Any], at_s: float = 0.0) -> simpy.Process:
    """Run a task as a SimPy process."""

    def events() -> Generator[simpy.Event, None, None]:
        timeout, resume, time_s = env.timeout, task.send, at_s
        try:
            while True:
                delay_s = time_s - env.now
                yield timeout(delay_s if delay_s > 0 else 0)
                time_s = resume(None)
        except StopIteration:
            return
        finally:
            task.close()

    return env.process(events())


def run_alone(task: Timed[T]) -> T:
    """Run a task that shares nothing, and so need not wait for anything."""
    try:
        while True:
            task.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
