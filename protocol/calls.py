"""Calls to a server, seen from both ends: what they carry, their deadline and their retries."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

import numpy as np

from protocol import wire
from protocol.errors import BadMessage, LinkDown, ModelError, Timeout
from protocol.host import Host, Message
from protocol.wire import Array, Encoding, Format, Frame

T = TypeVar("T")
Serve = Callable[[Host, Array], Any]
"""A server's half: a coroutine function, or an async generator function for a reply in parts."""

MOST_PARTS = 1_000_000
"""Of one simulated reply, so that an endless one is an error and not a hang."""
_MOST_DOUBLINGS = 6
# All calls draw on one series, so that a late reply to one is never taken for another's.
_ids = itertools.count(1)
_coding_work = lru_cache(maxsize=1024)(Format.work)


class Transport(NamedTuple):
    """A transport says how a phone's calls are encoded, timed out and retried.

    A plugin is given the scenario's transport, and passes it to each of its calls.
    """

    encoding: Encoding = "float32"
    """Real numbers are sent as `"float32"`, `"float16"`, `"uint8"` or `"json"`."""
    timeout_s: float = 30.0
    """Each attempt waits this many seconds for its reply."""
    retries: int = 0
    """A call is tried again this many times after a `Timeout` or a `LinkDown`."""
    backoff_s: float = 0.0
    """The first retry comes after this many seconds. The pause doubles for each further retry, up
    to 64 times this length.
    """

    async def retrying(self, host: Host, attempt: Callable[[], Awaitable[T]]) -> T:
        """Await `attempt()` and return its value, trying again while there are retries left.

        Only `Timeout` and `LinkDown` lead to a retry, and the pauses pass on `host`. The last
        attempt's error is raised.
        """
        for failures in range(self.retries):
            try:
                return await attempt()
            except (Timeout, LinkDown):
                await host.sleep(self.backoff_s * 2 ** min(failures, _MOST_DOUBLINGS))
        return await attempt()


class Vector(NamedTuple):
    """A vector describes the array that a call carries in one direction."""

    length: int
    """The array has this many values."""
    kind: Literal["real", "uint32", "bytes"] = "real"
    """The values are of this type. Only `"real"` values follow the transport's encoding."""

    def format(self, encoding: Encoding, op: str = "") -> Format:
        """Return the wire format of a message that carries this vector in `encoding`.

        `op` is the name of a request's operation. A reply has none.
        """
        real: wire.Element = "float32" if encoding == "json" else encoding
        element = real if self.kind == "real" else self.kind
        return Format(self.length, element, encoding == "json", op)

    def read(self, frame: Frame) -> Array:
        """Return the values of a decoded message, `frame`, as an array.

        Raises:
            BadMessage: The values do not have this vector's length or kind.
        """
        values = frame.values
        if values.size != self.length:
            raise BadMessage(f"expected {self.length} values, got {values.size}", "wrong_length")
        if not frame.text:
            allowed = wire.REALS if self.kind == "real" else (self.kind,)
            if frame.element not in allowed:
                raise BadMessage(f"expected {self.kind} values, got {frame.element}")
            return values
        if self.kind == "real":
            return values.astype(np.float32)
        dtype = np.uint32 if self.kind == "uint32" else np.uint8
        if not np.array_equal(np.clip(np.rint(values), 0, np.iinfo(dtype).max), values):
            raise BadMessage(f"expected whole numbers from 0 to {np.iinfo(dtype).max}")
        return values.astype(dtype)


class Request(Message):
    """A message that says which call it belongs to, so that a host need not read its bytes."""

    call: "Call"


class Call:
    """A call is one operation that the phone can ask the server to do.

    Make it in your plugin's constructor, and keep it as an attribute so that a server can find it.
    Most strategies need only `ask`. Each argument is kept as an attribute of the same name.

    Args:
        model: The id of the model, which a plugin has as `self.model.id`.
        op: The name of the operation. Each call of a strategy needs its own.
        request: The array that the phone sends.
        reply: The array that the server sends back.
        transport: The encoding, the timeout and the retries.
        serve: The server's half, an `async def` that takes a host and the request's array and
            returns the reply's. Without it, the strategy's `serve` method answers.

    Attributes:
        request_bytes: The size of a request.
        reply_bytes: The size of a reply.
    """

    def __init__(
        self,
        model: str,
        op: str,
        request: Vector,
        reply: Vector,
        transport: Transport,
        serve: Serve | None = None,
    ) -> None:
        self.model = model
        self.op = op
        self.request = request
        self.reply = reply
        self.transport = transport
        self.serve = serve
        self._up = request.format(transport.encoding, op)
        down = self._reply_format(self._up.element, self._up.text)
        self.request_bytes = self._up.size()
        self.reply_bytes = down.size()
        self._write_request = _coding_work(self._up, encoding=True)
        self._read_request = _coding_work(self._up, encoding=False)
        self._write_reply = _coding_work(down, encoding=True)
        self._read_reply = _coding_work(down, encoding=False)

    def ask(self, host: Host, values: Array) -> Awaitable[Array]:
        """Send `values` to the server through `host`. Await the result to get the reply's array.

        The call is retried as its transport says.

        Raises:
            Timeout: The last attempt got no reply in time.
            LinkDown: The last attempt could not reach the server.
            Refused: The server turned the request down.
            BadMessage: The reply was not what this call expects.
        """
        if not self.transport.retries:
            return self.ask_once(host, values)
        return self.transport.retrying(host, partial(self.ask_once, host, values))

    async def ask_once(self, host: Host, values: Array) -> Array:
        """Do what `ask` does, but make only one attempt."""
        sent = self.next_id()
        data = await host.step("encode", self._write_request, lambda: self._encode(sent, values))
        reply = await host.exchange(self._request(sent, data), self.transport.timeout_s)
        return await host.step("decode", self._read_reply, lambda: self.read_reply(sent, reply))

    def next_id(self) -> int:
        """Return an id for a new request. All calls draw their ids from one series."""
        return next(_ids) % wire.ID_LIMIT

    def read_reply(self, sent: int, reply: Message) -> Array:
        """Decode `reply`, which should answer the request whose id is `sent`, and return its array.

        Raises:
            BadMessage: The message is damaged, or it is not a reply to that request.
        """
        frame = wire.decode(reply.data or b"")
        if frame.id != sent or frame.op:
            raise BadMessage(f"the server's message is not a reply to request {sent}")
        return self.reply.read(frame)

    def write_reply(self, request: Frame, values: Array) -> bytes:
        """Encode `values` as the reply to `request`, in that request's encoding."""
        reply = self._reply_format(request.element, request.text)
        return wire.encode(Frame(request.id, values, reply.element, reply.text, bare=request.bare))

    async def answer(self, host: Host, request: Message, serve: Serve) -> Message:
        """Decode `request`, pass its array to `serve`, and return the encoded reply.

        A host calls this on the server's side, once it knows which call a request belongs to.
        """
        read = await host.step("decode", self._read_request, lambda: self._decode(request))
        frame, values = read or (None, None)
        result = await serve(host, values)
        data = await host.step("encode", self._write_reply, lambda: self.write_reply(frame, result))
        return Message(request.id, self.reply_bytes, data)

    def _reply_format(self, element: wire.Element, text: bool) -> Format:
        if text:
            return self.reply.format("json")
        return self.reply.format(element if element in ("float16", "uint8") else "float32")

    def _encode(self, sent: int, values: Array) -> bytes:
        form = self._up
        return wire.encode(Frame(sent, values, form.element, form.text, self.model, self.op))

    def _request(self, sent: int, data: bytes | None) -> Request:
        request = Request(sent, self.request_bytes, data)
        request.call = self
        return request

    def _decode(self, request: Message) -> tuple[Frame, Array]:
        frame = wire.decode(request.data or b"")
        return frame, self.request.read(frame)


class CallInParts(Call):
    """This is a call whose reply comes in any number of parts, each of them shaped like `reply`.

    `CallInParts` takes the same arguments as `Call`. The function that the server runs is an async
    generator, which yields an array for each part. On the phone, read the reply with `parts`, and
    not with `ask`.
    """

    async def parts(self, host: Host, values: Array) -> AsyncIterator[Array]:
        """Send `values` to the server through `host`, and yield the array of each part as it comes.

        The timeout applies to each part, and there are no retries. It raises the errors of `ask`.
        """
        sent = self.next_id()
        data = await host.step("encode", self._write_request, lambda: self._encode(sent, values))
        async for part in host.stream(self._request(sent, data), self.transport.timeout_s):
            read = partial(self.read_reply, sent, part)
            yield await host.step("decode", self._read_reply, read)

    def ask_once(self, host: Host, values: Array) -> NoReturn:
        """Raise a `ProtocolError`, because a reply in parts must be read with `parts`."""
        raise ModelError(f"the reply to {self.op} comes in parts: read it with `parts`, not `ask`")

    async def answer_in_parts(
        self, host: Host, request: Message, serve: Serve
    ) -> AsyncIterator[Message]:
        """Decode `request`, and yield a message for each array that `serve` yields.

        A host calls this on the server's side. An empty message follows the last part. A reply of
        more than a million parts raises a `ProtocolError`.
        """
        read = await host.step("decode", self._read_request, lambda: self._decode(request))
        frame, values = read or (None, None)
        made = 0
        async for result in serve(host, values):
            made += 1
            if made > MOST_PARTS:
                raise ModelError(f"the reply to {self.op} has over {MOST_PARTS:,} parts; end it")
            write = partial(self.write_reply, frame, result)
            data = await host.step("encode", self._write_reply, write)
            yield Message(request.id, self.reply_bytes, data)
        end = wire.encode_end(request.id, self._up.text)
        yield Message(request.id, len(end), end)
