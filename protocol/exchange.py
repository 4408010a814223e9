"""A bare request and reply of given sizes, with no model behind it."""

import hashlib
from collections.abc import Coroutine
from functools import cached_property, partial
from typing import Any

import numpy as np
from typing_extensions import override

from protocol import wire
from protocol.calls import Call, Serve, Transport, Vector
from protocol.host import Host, Message
from protocol.strategy import Strategy
from protocol.wire import Array

_OP = "echo"
SMALLEST_LIVE_BYTES = wire.HEADER.size + len(_OP)
"""A real message cannot be smaller than its header."""
PROBE_SIZES = ((64, 64), (32_000, 64), (128_000, 64), (64, 32_000), (64, 128_000))
"""The exchanges, as bytes up and down, that every server answers so its link can be measured."""


class _BareCall(Call):
    """A call whose messages are padding.

    The header counts towards the size, and coding is not a step.
    """

    def __init__(
        self, request_bytes: int, reply_bytes: int, transport: Transport, *, live: bool
    ) -> None:
        model = hashlib.sha256(f"{request_bytes} {reply_bytes}".encode()).hexdigest()[:16]
        request = Vector(max(request_bytes - SMALLEST_LIVE_BYTES, 0), "bytes")
        reply = Vector(max(reply_bytes - wire.HEADER.size, 0), "bytes")
        super().__init__(model, _OP, request, reply, transport._replace(encoding="float32"))
        self.request_bytes = request_bytes
        self.reply_bytes = reply_bytes
        self._unsent = None if live else Message(0, request_bytes)
        """It stands for every request on a host that only works out costs."""

    @cached_property
    def _padding(self) -> Array:
        return np.zeros(self.request.length, np.uint8)

    async def send(self, host: Host) -> None:
        """One attempt."""
        if self._unsent:
            await host.exchange(self._unsent, self.transport.timeout_s)
            return
        sent = self.next_id()
        data = wire.encode(wire.Frame(sent, self._padding, "bytes", False, self.model, _OP))
        request = Message(sent, self.request_bytes, data)
        self.read_reply(sent, await host.exchange(request, self.transport.timeout_s))

    async def answer(self, host: Host, request: Message, serve: Serve) -> Message:
        return Message(request.id, self.reply_bytes)


class Exchange(Strategy):
    """Sends `request_bytes` and waits for `reply_bytes`.

    The bytes themselves are made only if `live`.
    """

    call: _BareCall
    repeats = True

    def __init__(
        self, request_bytes: int, reply_bytes: int, transport: Transport, *, live: bool = False
    ) -> None:
        self.call = _BareCall(request_bytes, reply_bytes, transport, live=live)

    @override
    def infer(self, host: Host, x: Array) -> Coroutine[Any, Any, None]:
        call = self.call
        if call.transport.retries:
            return call.transport.retrying(host, partial(call.send, host))
        return call.send(host)

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return np.zeros(self.call.reply.length, np.uint8)
