"""The device's host in real life: it times each step and talks to a server over a connection."""

import asyncio
import math
import time
import types
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Generator, Sequence
from typing import Any, TypeVar

from protocol import wire
from protocol.calls import Request
from protocol.errors import LinkDown, Timeout
from protocol.host import Entry, Message, Winner, Work
from protocol.live.connections import Connection, Listener

T = TypeVar("T")
Seconds = defaultdict[str, float]


class LiveHost:
    """`seconds` holds the time under each step's name, and under "exchange", "timeout" and "sleep".

    In a race, only the winner's time is added to it.
    """

    def __init__(self, connection: Connection | None = None) -> None:
        self.connection = connection
        self.seconds: Seconds = defaultdict(float)
        self.timeouts = 0
        self.steps_under_way: set[asyncio.Task[Any]] = set()
        self.trips_under_way: set[asyncio.Task[Any]] = set()
        """These two hold what may outlast whoever began it, as the work of a race's loser does."""
        self._races = 0
        self._asked_s: dict[int, float] = {}
        """When each request that still waits for its reply was sent."""

    @property
    def now_s(self) -> float:
        """The time in seconds on this machine's performance counter."""
        return time.perf_counter()

    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        """Run `do` and time it. In a race it runs in a thread, so that the other side goes on."""
        start_s = self.now_s
        if self._races:
            result = await _outlasting(self._in_thread(work, do, unit), self.steps_under_way)
            self.seconds[name] += self.now_s - start_s
            return result
        result = do()
        took_s = self.now_s - start_s
        self.seconds[name] += took_s
        self.worked(work, unit, start_s, took_s)
        return result

    async def sleep(self, seconds: float) -> None:
        """Wait for this many seconds, and count them as sleep."""
        start_s = self.now_s
        await asyncio.sleep(seconds)
        self.seconds["sleep"] += self.now_s - start_s

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        """Send a request to the real server and return its reply, as `Host.exchange` describes."""
        start_s = self.now_s
        trip = self._travel(request, timeout_s)
        try:
            data = await (_outlasting(trip, self.trips_under_way) if self._races else trip)
        except (Timeout, LinkDown) as error:
            self._failed(error, start_s)
            raise
        self.seconds["exchange"] += self.now_s - start_s
        return Message(request.id, len(data), data)

    async def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        """Send a request to the real server, and yield each part of the reply as it arrives."""
        arrived: asyncio.Queue[bytes | None] = asyncio.Queue()

        def listen(data: bytes) -> bool:
            arrived.put_nowait(data)
            return not (wire.is_end(data) or wire.is_error(data))

        trip = _begin(self._travel(request, timeout_s, listen), self.trips_under_way)
        trip.add_done_callback(lambda _: arrived.put_nowait(None))
        while True:
            start_s = self.now_s
            try:
                data = await arrived.get() or trip.result()
            except (Timeout, LinkDown) as error:
                self._failed(error, start_s)
                raise
            self.seconds["exchange"] += self.now_s - start_s
            if wire.is_end(data):
                return
            yield Message(request.id, len(data), data)

    def show(self, parts: int = 1) -> None:
        """Do nothing. A subclass that keeps accounts notes the time, as `Host.show` describes."""

    async def race(self, first: Entry[T], second: Entry[T]) -> Winner[T]:
        """Run two entries as asyncio tasks, as `Host.race` describes."""
        seconds = self.seconds
        runners = [_RaceEntry(self, first), _RaceEntry(self, second)]
        running = runners.copy()
        self._races += 1
        try:
            while True:
                tasks = [runner.task for runner in running]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                ended = next(runner for runner in running if runner.task.done())
                running.remove(ended)
                if not (running and isinstance(ended.task.exception(), Timeout | LinkDown)):
                    break
        finally:
            self._races -= 1
            for runner in running:
                runner.close()
            self.seconds = seconds
        for name, spent_s in ended.seconds.items():
            seconds[name] += spent_s
        return Winner(runners.index(ended), ended.task.result())

    def abandon(self, after_s: float) -> None:
        """Hang up if a request has gone unanswered for this long."""
        oldest_s = min(self._asked_s.values(), default=math.inf)
        if self.connection and oldest_s <= time.perf_counter() - after_s:
            self._asked_s.clear()
            self.connection.hang_up()

    def worked(self, work: Work, unit: str | None, start_s: float, took_s: float) -> None:
        """Called as each step ends, for a subclass that keeps accounts."""

    def sending(self, size: int) -> None:
        """Called as each request is handed over."""

    def received(self, size: int) -> None:
        """Called as each reply, or part of one, comes in."""

    async def _in_thread(self, work: Work, do: Callable[[], T], unit: str | None) -> T:
        start_s = self.now_s
        result = await asyncio.to_thread(do)
        self.worked(work, unit, start_s, self.now_s - start_s)
        return result

    async def _travel(
        self, request: Message, timeout_s: float, listener: Listener | None = None
    ) -> bytes:
        if self.connection is None or request.data is None:
            raise LinkDown("this host has no server")
        op = request.call.op if isinstance(request, Request) else ""

        def listen(data: bytes) -> bool:
            self.received(len(data))
            more = listener is not None and listener(data)
            if more:
                deadline.reschedule(asyncio.get_running_loop().time() + timeout_s)
            return more

        self.sending(len(request.data))
        self._asked_s[request.id] = time.perf_counter()
        try:
            async with asyncio.timeout(timeout_s) as deadline:
                return await self.connection.round_trip(request.id, request.data, op, listen)
        except TimeoutError:
            raise Timeout(f"no reply from {self.connection.url} within {timeout_s:g} s") from None
        finally:
            self._asked_s.pop(request.id, None)

    def _failed(self, error: Exception, start_s: float) -> None:
        self.timeouts += isinstance(error, Timeout)
        self.seconds["timeout"] += self.now_s - start_s


class _RaceEntry:
    """One entry of a race. It has its own `seconds`, and it is closed, never cancelled."""

    def __init__(self, host: LiveHost, entry: Entry[Any]) -> None:
        self.seconds: Seconds = defaultdict(float)
        self._host = host
        self._entry = entry
        self.task = _begin(self._run(), set())

    def close(self) -> None:
        self.task.cancel()
        self._entry.close()

    async def _run(self) -> Any:
        return await self._drive()

    @types.coroutine
    def _drive(self) -> Generator[Any, None, Any]:
        while True:
            self._host.seconds = self.seconds
            try:
                awaited = self._entry.send(None)
            except StopIteration as done:
                return done.value
            try:
                yield awaited
            except Exception:
                continue  # the entry reads the error from what it awaited, when it is resumed


def _begin(work: Entry[T], under_way: set[asyncio.Task[Any]]) -> asyncio.Task[T]:
    """A task whose error, if nobody waits for it any more, is of no interest."""

    def forget(task: asyncio.Task[T]) -> None:
        under_way.discard(task)
        if not task.cancelled():
            task.exception()

    task = asyncio.create_task(work)
    under_way.add(task)
    task.add_done_callback(forget)
    return task


async def _outlasting(work: Entry[T], under_way: set[asyncio.Task[Any]]) -> T:
    """Await work that goes on if the waiter is closed."""
    task = _begin(work, under_way)
    await asyncio.wait([task])
    return task.result()
