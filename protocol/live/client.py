"""The device's host in real life: it times each step and talks to a server over a connection."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from protocol.errors import LinkDown, Timeout
from protocol.host import Message, Work
from protocol.live.connections import Connection

T = TypeVar("T")


class LiveHost:
    """`seconds` holds the time spent under each step's name, and under "exchange", "timeout" and "sleep"."""

    def __init__(self, connection: Connection | None = None) -> None:
        self.connection = connection
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.timeouts = 0

    async def step(self, name: str, work: Work, do: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = do()
        self.seconds[name] += time.perf_counter() - start
        return result

    async def sleep(self, seconds: float) -> None:
        start = time.perf_counter()
        await asyncio.sleep(seconds)
        self.seconds["sleep"] += time.perf_counter() - start

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        if self.connection is None or request.data is None:
            raise LinkDown("this host has no server")
        start, part = time.perf_counter(), "timeout"
        try:
            async with asyncio.timeout(timeout_s):
                data = await self.connection.round_trip(request.id, request.data)
            part = "exchange"
        except TimeoutError:
            self.timeouts += 1
            raise Timeout(f"no reply from {self.connection.url} within {timeout_s:g} s") from None
        finally:
            self.seconds[part] += time.perf_counter() - start
        return Message(request.id, len(data), data)
