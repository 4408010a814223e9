"""The server's core, bytes to bytes.

It finds the strategy that a request names and runs its server half.
"""

import asyncio
import hmac
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from protocol import wire
from protocol.calls import Call, CallInParts
from protocol.errors import BadMessage, ModelError, Refused
from protocol.host import ServerHost, Work
from protocol.strategy import Route, Strategy
from protocol.wire import Array, Frame

T = TypeVar("T")
log = logging.getLogger("splitwatt.server")

# Above these, a step takes about a millisecond or more, and moves to the pool so that other clients
# are not held up.
_HEAVY_WORK = 8_000_000
_HEAVY_JSON_BYTES = 100_000


class Limits(NamedTuple):
    """How many connections and threads a server has, and how long a connection may be silent."""

    connections: int = 1000
    idle_s: float = 300.0
    workers: int = 2


class Reply(NamedTuple):
    """What the server sends back for a request."""

    data: bytes | AsyncIterator[bytes]
    """One message, or those of a reply in parts."""
    error: str | None
    """The code, if it is an error message."""


class Service(ServerHost):
    """Also the host of the server halves. `seconds` and `requests` add up what it has done."""

    def __init__(
        self, strategies: Iterable[Strategy], limits: Limits, token: str | None = None
    ) -> None:
        self.routes: dict[tuple[str, str], Route] = {}
        for strategy in strategies:
            self.routes |= _routes_of(strategy)
        self.limits = limits
        self._token = token
        sizes = (_longest_request_bytes(route.call) for route in self.routes.values())
        self.max_message_bytes = 4096 + max(sizes, default=0)
        self.connections = 0
        self.requests = 0
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._pool = ThreadPoolExecutor(limits.workers)

    def admits(self, authorization: str | None) -> bool:
        """Say whether an Authorization header has the server's token, if the server has one."""
        if self._token is None:
            return True
        return hmac.compare_digest(
            (authorization or "").encode(errors="replace"), f"Bearer {self._token}".encode()
        )

    def stats(self) -> dict[str, object]:
        """Return the number of requests served, the time that they took, and the CPU time used."""
        return {"requests": self.requests, "seconds": self.seconds, "cpu_s": time.process_time()}

    def close(self) -> None:
        """Stop the worker threads, and drop the steps that have not begun."""
        self._pool.shutdown(cancel_futures=True)

    async def handle(self, data: bytes, op: str = "") -> Reply:
        """Answer a request. HTTP gives `op` from its path."""
        try:
            heavy = len(data) > _HEAVY_JSON_BYTES and not wire.is_binary(data)
            frame = await self._run("decode", heavy, lambda: wire.decode(data))
            op = op or frame.op
            call, serve = self.routes.get((frame.model, op)) or self._only(frame.model, op)
            values = call.request.read(frame)
            if isinstance(call, CallInParts):
                return Reply(self._parts(call, frame, serve(self, values)), None)
            reply = await self._encoded(call, frame, await serve(self, values))
        except Exception as error:
            return _refusal(wire.peek_id(data), error)
        self.requests += 1
        return Reply(reply, None)

    async def _parts(
        self, call: Call, request: Frame, results: AsyncIterator[Array]
    ) -> AsyncIterator[bytes]:
        try:
            async for result in results:
                yield await self._encoded(call, request, result)
        except Exception as error:
            yield wire.encode_error(request.id, _fault(error))
        else:
            self.requests += 1
            yield wire.encode_end(request.id, request.text)

    async def _encoded(self, call: Call, request: Frame, result: Array) -> bytes:
        if result.dtype.kind == "f" and np.count_nonzero(np.isfinite(result)) != result.size:
            text = "the values overflow this model; scale them as its training rows were"
            raise BadMessage(text, "not_finite")
        heavy = request.text and 16 * call.reply.length > _HEAVY_JSON_BYTES
        return await self._run("encode", heavy, lambda: call.write_reply(request, result))

    def _only(self, model: str, op: str) -> Route:
        """A request may leave out its model if just one has that operation."""
        found = [route for (_, name), route in self.routes.items() if name == op]
        if not model and len(found) == 1:
            return found[0]
        if not found:
            known = ", ".join(sorted({name for _, name in self.routes}))
            raise BadMessage(
                f"no operation {op!r:.40} here; this server has: {known}", "unknown_op"
            )
        if not model:
            raise BadMessage('this server has several models: name one as "model"', "unknown_model")
        text = (
            f"it has no model {model!r:.20}; "
            "use the device's and the server's side of one training or scenario"
        )
        raise BadMessage(text, "unknown_model")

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
        """Run `do`, on a worker thread if the step is heavy."""
        size = (
            work.macs
            + work.kernel_macs
            + 10 * (work.sigmoids + work.kernel_outputs)
            + 500 * work.objects
        )
        return await self._run(
            name, size + work.read_bytes > _HEAVY_WORK or work.seconds > 1e-3, do
        )

    async def _run(self, name: str, heavy: bool, do: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = await asyncio.get_running_loop().run_in_executor(self._pool, do) if heavy else do()
        self.seconds[name] += time.perf_counter() - start
        return result

    async def sleep(self, seconds: float) -> None:
        """Wait for this many seconds."""
        await asyncio.sleep(seconds)


def _routes_of(strategy: Strategy) -> dict[tuple[str, str], Route]:
    routes: dict[tuple[str, str], Route] = {}
    for route in strategy.routes():
        call = route.call
        other = routes.setdefault((call.model, call.op), route).call
        if (other.request, other.reply) != (call.request, call.reply):
            name = type(strategy).__name__
            raise ModelError(f"{name} has two different calls named {call.op!r}; rename one")
    return routes


def _longest_request_bytes(call: Call) -> int:
    """As it is if it holds bytes, or else as JSON at 32 characters a number."""
    return call.request_bytes if call.request.kind == "bytes" else 32 * call.request.length


def _refusal(request_id: int | None, error: Exception) -> Reply:
    fault = _fault(error)
    return Reply(wire.encode_error(request_id, fault), fault.code)


def _fault(error: Exception) -> BadMessage:
    """What the client is told of an error."""
    if isinstance(error, BadMessage):
        return error
    if isinstance(error, Refused):
        return BadMessage("an error message is not a request")
    log.error("a request failed", exc_info=error)
    return BadMessage("the server failed to answer; see its log", "internal")
