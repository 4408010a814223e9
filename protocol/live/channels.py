"""One open way to a server, which sends and receives whole messages: websocket, HTTP or bare TCP."""

import asyncio
import logging
import ssl
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import CloseCode
from websockets.protocol import State

from protocol import wire
from protocol.errors import BadMessage, Refused

if TYPE_CHECKING:
    import aiohttp

KEEP_ALIVE_S = 1e9
"""In the place of aiohttp's own limits, which would close a kept connection after a pause."""
_CLOSE_S = 1.0
_BAD_TOKEN = (
    "wants a bearer token, and did not accept ours. Set SPLITWATT_TOKEN to the server's token."
)
# When debugging, the library logs headers, and the token is one of them.
_quiet = logging.getLogger("splitwatt.client.transport")
_quiet.setLevel(logging.CRITICAL)


class TurnedAway(Refused):
    """The request did not get as far as a model. The message names the server."""


class BadReply(BadMessage):
    """A reply could not be received. The message names the server."""


def _turned_away(url: str, status: int) -> Refused:
    if status == 401:
        return TurnedAway(f"{url} {_BAD_TOKEN}")
    return TurnedAway(
        f"{url} answers with HTTP status {status}. Is that the address, with its scheme, that `serve` gave?"
    )


class Peer(NamedTuple):
    """The server that a channel leads to, and how to talk to it."""

    url: str
    headers: dict[str, str]
    tls: ssl.SSLContext | None
    most_bytes: int
    """Of one message from it."""
    ping_s: float | None

    def too_long(self) -> BadMessage:
        """The error for a message over that size."""
        return BadReply(f"the reply from {self.url} is longer than {self.most_bytes} bytes")


class Channel(ABC):
    """It opens when first used. Once it is `broken`, a new one must take its place."""

    shared = True
    """Whether several requests can be under way on it at once."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.sent_bytes = 0

    @property
    @abstractmethod
    def broken(self) -> bool:
        """Whether it was open, and no longer is."""

    @abstractmethod
    async def send(self, data: bytes, op: str) -> None:
        """Send a request to an operation, connecting first if need be."""

    @abstractmethod
    async def receive(self) -> bytes:
        """The next message."""

    @abstractmethod
    async def close(self) -> None:
        """Hang up."""


class _ConnectHere(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Requests go to the address that was given, and no other."""
        return exc


class _Websocket(Channel):
    _socket: ClientConnection | None = None

    @property
    def broken(self) -> bool:
        return self._socket is not None and self._socket.state is not State.OPEN

    async def send(self, data: bytes, op: str) -> None:
        self._socket = self._socket or await self._connect()
        self.sent_bytes += len(data)
        try:
            await self._socket.send(data, text=not wire.is_binary(data))
        except ConnectionClosed as closed:
            raise self._explained(closed) from None

    async def receive(self) -> bytes:
        assert self._socket
        try:
            return await self._socket.recv(decode=False)
        except ConnectionClosed as closed:
            raise self._explained(closed) from None

    async def close(self) -> None:
        if self._socket:
            await self._socket.close()

    async def _connect(self) -> ClientConnection:
        try:
            return await _ConnectHere(
                self.peer.url,
                ssl=self.peer.tls,
                additional_headers=self.peer.headers,
                compression=None,
                ping_interval=self.peer.ping_s,
                ping_timeout=None,
                proxy=None,
                open_timeout=None,
                close_timeout=_CLOSE_S,
                max_size=self.peer.most_bytes,
                logger=_quiet,
            )
        except InvalidStatus as error:
            if error.response.status_code < 500:
                raise _turned_away(self.peer.url, error.response.status_code) from None
            raise

    def _explained(self, closed: ConnectionClosed) -> Exception:
        by_server = closed.rcvd_then_sent or not closed.sent
        first = closed.rcvd if by_server else closed.sent
        if not first or first.code != CloseCode.MESSAGE_TOO_BIG:
            return closed
        if not by_server:
            return self.peer.too_long()
        return Refused(
            "the server refused the request: it is too large for any model there (too_large)"
        )


class _Http(Channel):
    shared = False
    broken = False
    _session: "aiohttp.ClientSession | None" = None
    _response: "aiohttp.ClientResponse"
    _request_id: int | None

    async def send(self, data: bytes, op: str) -> None:
        import aiohttp

        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(keepalive_timeout=KEEP_ALIVE_S),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
        )
        self._request_id = wire.peek_id(data)
        kind = "application/octet-stream" if wire.is_binary(data) else "application/json"
        self.sent_bytes += len(data)
        try:
            self._response = await self._session.post(
                f"{self.peer.url.rstrip('/')}/{op}",
                data=data,
                headers={**self.peer.headers, "Content-Type": kind, "Accept-Encoding": "identity"},
                ssl=self.peer.tls or True,
                allow_redirects=False,
            )
        except aiohttp.ClientConnectorError as error:
            self.sent_bytes -= len(data)  # it never left
            if isinstance(error, aiohttp.ClientConnectorCertificateError):
                raise error.certificate_error from None
            raise error.os_error from None
        except aiohttp.ClientError as error:
            raise OSError(str(error)) from None
        status = self._response.status
        if status > 500:
            raise OSError(f"HTTP status {status}")
        is_ours = status != 401 and self._response.content_type == "application/json"
        if status != 200 and not is_ours:
            raise _turned_away(self.peer.url, status)

    async def receive(self) -> bytes:
        import aiohttp

        try:
            in_parts = self._response.content_type == wire.PARTS_TYPE
            message = await (self._part() if in_parts else self._body())
        except aiohttp.ClientError as error:
            raise OSError(str(error)) from None
        if wire.peek_id(message) not in (self._request_id, None):
            raise BadReply(f"{self.peer.url} answered another request")
        return message

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _body(self) -> bytes:
        body = bytearray()
        async for chunk in self._response.content.iter_any():
            body += chunk
            if len(body) > self.peer.most_bytes:
                raise self.peer.too_long()
        if not body:
            raise BadReply(f"the reply from {self.peer.url} is empty, or ends too soon")
        return bytes(body)

    async def _part(self) -> bytes:
        content = self._response.content
        (size,) = wire.PART_SIZE.unpack(await content.readexactly(wire.PART_SIZE.size))
        if size > self.peer.most_bytes:
            raise self.peer.too_long()
        part = await content.readexactly(size)
        if wire.is_end(part) or wire.is_error(part):
            await content.read(1)  # the connection is free again only once the body has ended
        return part


class _Tcp(Channel):
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter | None = None
    _header = b""
    """It is kept across a timeout, which may come between a header and its body."""

    @property
    def broken(self) -> bool:
        return self._writer is not None and (self._reader.at_eof() or self._writer.is_closing())

    async def send(self, data: bytes, op: str) -> None:
        if self._writer is None:
            address = urlsplit(self.peer.url)
            self._reader, self._writer = await asyncio.open_connection(
                address.hostname, address.port, limit=self.peer.most_bytes
            )
        self.sent_bytes += len(data)
        self._writer.write(data)

    async def receive(self) -> bytes:
        header = self._header or await self._reader.readexactly(wire.HEADER.size)
        if not wire.is_binary(header):  # an error message, after which the server hangs up
            error = header + await self._reader.read(self.peer.most_bytes)
            await self.close()
            return error
        size = wire.binary_size(header)
        if size > self.peer.most_bytes:
            raise self.peer.too_long()
        self._header = header
        body = await self._reader.readexactly(size - wire.HEADER.size)
        self._header = b""
        return header + body

    async def close(self) -> None:
        if self._writer:
            self._writer.close()


CHANNELS: dict[str, type[Channel]] = {"websocket": _Websocket, "http": _Http, "tcp": _Tcp}
