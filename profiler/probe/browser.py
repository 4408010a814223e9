"""The page at the other end of a websocket: it takes orders, and all that it sends is checked."""

import asyncio
import json
import os
import struct
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from profiler.base.errors import RunError

HEADER = struct.Struct("!II")
"""A binary message starts with the size and the number of the replies that it asks for."""
PATIENCE_S = 120.0
"""How long a page may be silent beyond its pauses, as it is while it is hidden."""
_SETTLE_S = 0.05
"""The page draws its progress before it times anything."""
_CLOCK_SLACK_S = 0.1
_FINEST_S = 5e-5
"""Browsers round their clocks, so a quick exchange may seem to take no time."""


class Exchanges(NamedTuple):
    """Requests and replies of one size each, with a pause before each request."""

    up: int
    down: int
    pauses_s: Sequence[float]
    closed: bool = True
    """Whether a pause starts at the last reply, or else when the last request was due."""
    in_flight: int = 1
    limit_s: float = PATIENCE_S
    """No pause starts later than this."""
    opening_s: float = 0.0
    """Requests wait until so long after the first was due, as if a connection had to be opened."""


class _Report(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    times_s: list[Annotated[float, Field(ge=0)]]
    hidden: bool


class _Allowed(NamedTuple):
    """The binary messages that an order allows."""

    requests: int
    size: int
    reply_size: int
    replies: int


class Browser:
    """Each measurement gives None if the page was hidden at any time during it."""

    def __init__(self, socket: ServerConnection, most_bytes: float, terms: str) -> None:
        self.left_bytes = most_bytes
        self.discarded = 0
        self._socket = socket
        self._shown: dict[str, object] = {"terms": terms, "status": "", "progress": 0}

    def show(self, status: str, progress: float) -> None:
        """The page is told with its next order, since any message would end a silence."""
        self._shown |= {"status": status, "progress": progress}

    async def exchanges(self, order: Exchanges) -> list[float] | None:
        """The time from each request to its reply."""
        traffic = _Allowed(len(order.pauses_s), order.up, order.down, 1)
        fields = {"do": "exchanges", **order._asdict()}
        report, arrivals_s = await self._ask(fields, traffic, max(order.pauses_s))
        _check(0 < len(report.times_s) == len(arrivals_s), "a time for each request")
        return None if report.hidden else [max(one, _FINEST_S) for one in report.times_s]

    async def upload(self, size: int, count: int) -> list[float] | None:
        """When each message of a train arrived here, from the order."""
        fields = {"do": "upload", "size": size, "count": count}
        report, arrivals_s = await self._ask(fields, _Allowed(count, size, 0, 0))
        _check(len(arrivals_s) == count, "every message of an upload")
        return None if report.hidden else arrivals_s

    async def download(self, size: int, count: int) -> list[float] | None:
        """When each message of a train arrived at the phone, from its request."""
        fields = {"do": "download", "size": size, "count": count}
        report, asked_s = await self._ask(fields, _Allowed(1, HEADER.size, size, count))
        times_s = report.times_s
        is_whole = bool(asked_s) and len(times_s) == count
        _check(is_whole and times_s == sorted(times_s), "a time for each message, in order")
        return None if report.hidden else times_s

    async def finish(self, status: str, rows: Sequence[tuple[str, str]] = ()) -> None:
        """Show the result, or why there is none."""
        with suppress(ConnectionClosed):  # it has nothing more to tell
            await self._socket.send(json.dumps({"do": "finish", "status": status, "rows": rows}))

    async def _ask(
        self, fields: dict[str, object], traffic: _Allowed, pause_s: float = 0
    ) -> tuple[_Report, list[float]]:
        order = json.dumps(fields | self._shown | {"settle_s": _SETTLE_S})
        self._spend(
            len(order) + traffic.requests * (traffic.size + traffic.reply_size * traffic.replies)
        )
        padding = os.urandom(traffic.reply_size)
        arrivals_s: list[float] = []
        start_s = time.perf_counter()
        await self._socket.send(order)
        while True:
            async with asyncio.timeout(PATIENCE_S + pause_s):
                message = await self._socket.recv()
                elapsed_s = time.perf_counter() - start_s
                if isinstance(message, str):
                    break
                arrivals_s.append(elapsed_s)
                is_ordered = len(arrivals_s) <= traffic.requests and len(message) == traffic.size
                header = HEADER.pack(traffic.reply_size, traffic.replies)
                _check(is_ordered and message.startswith(header), "only the messages asked for")
                for _ in range(traffic.replies):
                    await self._socket.send(padding)
        self._spend(len(message))
        try:
            report = _Report.model_validate_json(message)
        except ValidationError:
            raise _unlike_the_page("its times as a list of seconds") from None
        longest_s = max(report.times_s, default=0)
        _check(longest_s <= elapsed_s + _CLOCK_SLACK_S, "times that fit in the time that passed")
        self.discarded += report.hidden
        return report, arrivals_s

    def _spend(self, size: int) -> None:
        self.left_bytes -= size
        if self.left_bytes < 0:
            raise RunError("the probe ran out of data; keep the page in view, or raise --data")


def _check(holds: bool, expected: str) -> None:
    if not holds:
        raise _unlike_the_page(expected)


def _unlike_the_page(expected: str) -> RunError:
    return RunError(f"the page did not send {expected}; try again, or in another browser")
