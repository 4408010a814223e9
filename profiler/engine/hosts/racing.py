"""A race of two coroutines on a simulated phone."""

import types
from collections.abc import Generator
from typing import Any, Protocol, TypeVar

from devices.clock import until
from profiler.engine.hosts.courier import Courier
from profiler.engine.ledger import Ledger
from protocol.errors import LinkDown, Timeout
from protocol.host import Entry, Winner

T = TypeVar("T")


class _Phone(Protocol):
    now_s: float
    ledger: Ledger
    courier: Courier
    runners: "list[Runner]"
    """The entries of its races that have not ended, but for the one that is running."""


class Runner:
    """One entry. Whenever it runs, the phone's time and the ledger's parts are its own."""

    def __init__(self, phone: _Phone, entry: Entry[Any]) -> None:
        self.now_s = phone.now_s
        self.parts = phone.ledger.new_parts()
        self.ended = False
        self.value: Any = None
        self.error: Exception | None = None
        self._phone = phone
        self._entry = entry
        self._closed = False
        self.task = phone.courier.in_background(self._run(), phone.now_s)
        phone.runners.append(self)

    def close(self) -> None:
        """Stop this side of the race."""
        self._closed = True
        self._entry.close()

    async def _run(self) -> None:
        await self._drive()

    @types.coroutine
    def _drive(self) -> Generator[float, None, None]:
        phone = self._phone
        running = True
        while running and not self._closed:
            now_s = phone.now_s
            parts = phone.ledger.parts
            phone.now_s = self.now_s
            phone.ledger.parts = self.parts
            phone.runners.remove(self)
            try:
                wake_s = self._entry.send(None)
            except StopIteration as done:
                self.value = done.value
                running = False
            except Exception as error:
                self.error = error
                running = False
            phone.runners.append(self)
            self.now_s = phone.now_s
            phone.now_s = now_s
            phone.ledger.parts = parts
            yield wake_s if running else self.now_s
        self.ended = True
        phone.runners.remove(self)


async def run_race(phone: _Phone, first: Entry[T], second: Entry[T]) -> Winner[T]:
    """As `Host.race`. The entries do not slow each other, as if each had a core of its own."""
    runners = [Runner(phone, first), Runner(phone, second)]
    running = runners.copy()
    try:
        while True:
            ended = next((runner for runner in running if runner.ended), None)
            if ended is None:
                await until(min(runner.task.wake_s for runner in running))
                continue
            running.remove(ended)
            if not (running and isinstance(ended.error, Timeout | LinkDown)):
                break
    finally:
        for runner in running:
            runner.close()
    phone.now_s = ended.now_s
    phone.ledger.adopt(ended.parts)
    if ended.error:
        raise ended.error
    return Winner(runners.index(ended), ended.value)
