"""A client's connection to a server. It gives each reply to the request that has its id."""

import asyncio
import ssl
from collections import deque
from collections.abc import Callable
from importlib import import_module

from websockets.exceptions import WebSocketException

from protocol import wire
from protocol.calls import Call
from protocol.live.access import Access, transport_of, unreachable
from protocol.live.channels import CHANNELS, Channel, Peer, TurnedAway

_ERROR_ROOM_BYTES = 4096
Listener = Callable[[bytes], bool]
"""Takes each message of a reply, and says whether more are to come."""


class _SharedChannel:
    """A channel, and the requests that are under way on it."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.inboxes: dict[int, deque[bytes]] = {}
        self.sending = asyncio.Lock()
        self.reading: asyncio.Event | None = None
        """While a request reads, the others wait for this."""


class Connection:
    """Carries the messages of some calls. It opens when first used, and again after it breaks.

    With `keep` off, each request gets a connection of its own. `ping_s` is the time between pings,
    where the transport has them.
    """

    def __init__(
        self, access: Access, *calls: Call, keep: bool = True, ping_s: float | None = None
    ) -> None:
        self.url = access.url
        self.bytes_down = 0
        self.opened = 0
        """How many times it has begun to connect."""
        kind = transport_of(access.url)
        if kind == "http":
            import_module("aiohttp")  # slow, so not within the first request's deadline
        # There is room for another server's JSON, and for an error message.
        most_bytes = 2 * max(call.reply_bytes for call in calls) + _ERROR_ROOM_BYTES
        self._peer = Peer(access.url, access.headers, access.tls(), most_bytes, ping_s)
        self._channel_type = CHANNELS[kind]
        self._first_op = calls[0].op
        self._keep = keep
        self._lines: list[_SharedChannel] = []
        self._closed_bytes_up = 0
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def bytes_up(self) -> int:
        """Of all the requests that have left."""
        return self._closed_bytes_up + sum(line.channel.sent_bytes for line in self._lines)

    async def round_trip(
        self, request_id: int, data: bytes, op: str = "", listener: Listener | None = None
    ) -> bytes:
        """The reply to a request, or with a listener its last part.

        Late replies to earlier requests are counted and dropped.
        """
        line = self._free_line()
        line.inboxes[request_id] = deque()
        sound = False
        try:
            async with line.sending:
                await line.channel.send(data, op or self._first_op)
            reply = await self._next(line, request_id)
            while listener and listener(reply):
                reply = await self._next(line, request_id)
            sound = True
            return reply
        except asyncio.CancelledError:
            sound = line.channel.shared  # HTTP cannot skip a late reply, so it hangs up
            raise
        except ssl.SSLCertVerificationError as error:
            cure = "Trust its certificate with --ca."
            raise TurnedAway(f"{self.url} is not trusted: {error.verify_message}. {cure}") from None
        except (OSError, EOFError, WebSocketException) as error:
            raise unreachable(self.url, error) from None
        finally:
            del line.inboxes[request_id]
            if not (sound and self._keep):
                self._drop(line)

    def hang_up(self) -> None:
        """Close all that is open, in the background. The next request connects anew."""
        for line in self._lines.copy():
            self._drop(line)

    async def close(self) -> None:
        """Hang up, and wait until that is done."""
        self.hang_up()
        await asyncio.gather(*self._closing, return_exceptions=True)

    def _free_line(self) -> _SharedChannel:
        for line in self._lines.copy():
            if line.channel.broken:
                self._drop(line)
            elif not line.inboxes or (line.channel.shared and self._keep):
                return line
        self.opened += 1
        self._lines.append(_SharedChannel(self._channel_type(self._peer)))
        return self._lines[-1]

    async def _next(self, line: _SharedChannel, request_id: int) -> bytes:
        """The requests take turns to read, and each passes on what it reads for another."""
        inbox = line.inboxes[request_id]
        while not inbox:
            if line.reading:
                await line.reading.wait()
                continue
            has_read = asyncio.Event()
            line.reading = has_read
            try:
                message = await line.channel.receive()
            finally:
                line.reading = None
                has_read.set()
            self.bytes_down += len(message)
            owner = wire.peek_id(message)
            if owner is None:
                inbox.append(message)
            elif owner in line.inboxes:
                line.inboxes[owner].append(message)
        return inbox.popleft()

    def _drop(self, line: _SharedChannel) -> None:
        """Close in the background: the answer does not wait for it."""
        if line in self._lines:
            self._lines.remove(line)
            self._closed_bytes_up += line.channel.sent_bytes
            closing = asyncio.create_task(line.channel.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)
