"""Connections to a server: websocket, HTTP or bare TCP. Each opens when first used, and again after it breaks."""

import asyncio
import json
import logging
import os
import ssl
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.protocol import State

from protocol import wire
from protocol.errors import BadMessage, LinkDown, ProtocolError, Refused
from protocol.strategy import Call

if TYPE_CHECKING:
    import aiohttp

SCHEMES = {"ws": "websocket", "wss": "websocket", "http": "http", "https": "http", "tcp": "tcp"}
_CLOSE_S, _STATS_S = 1.0, 2.0
_BAD_TOKEN = "wants a bearer token, and did not accept ours. Set SPLITWATT_TOKEN to the server's token."
_quiet = logging.getLogger("splitwatt.client.transport")  # when debugging, the library logs headers, the token too
_quiet.setLevel(logging.CRITICAL)


class Access(NamedTuple):
    """How to reach a server. `ca_file` names certificates to trust in place of the system's."""

    url: str
    token: str | None = None
    ca_file: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def tls(self) -> ssl.SSLContext | None:
        return ssl.create_default_context(cafile=self.ca_file) if _endpoint(self.url)[2] else None

    def __repr__(self) -> str:
        return f"Access({self.url!r})"  # the token stays out of logs and tracebacks


def _unreachable(url: str, error: Exception) -> LinkDown:
    number = getattr(error, "errno", None)
    plain = number and number > 0 and not isinstance(error, ssl.SSLError)
    cause = os.strerror(number or 0) if plain else str(error) or "no answer"
    return LinkDown(f"cannot reach {url}: {cause}. Is `profiler serve` running there?")


def _turned_away(url: str, status: int) -> Refused:
    if status == 401:
        return Refused(f"{url} {_BAD_TOKEN}")
    return Refused(f"{url} answers with HTTP status {status}. Is that the address, with its scheme, that `serve` gave?")


class Connection(ABC):
    """Carries the messages of one call. With `keep` off, each request gets a connection of its own."""

    def __init__(self, access: Access, call: Call, *, keep: bool = True) -> None:
        self.url, self.op, self.keep = access.url, call.op, keep
        self.limit = 2 * call.reply_bytes + 4096  # room for another server's JSON, and for an error message
        self.headers = access.headers
        self.tls = access.tls()
        self.bytes_up = self.bytes_down = 0
        self._closing: set[asyncio.Task[None]] = set()

    async def round_trip(self, request_id: int, data: bytes) -> bytes:
        """The reply to a request. Late replies to earlier ones are counted and dropped."""
        try:
            await self._open()
            self.bytes_up += len(data)
            await self._send(data)
            while True:
                reply = await self._receive()
                self.bytes_down += len(reply)
                if wire.peek_id(reply) in (request_id, None):
                    return reply
        except ssl.SSLCertVerificationError as error:
            cure = "Trust its certificate with --ca."
            raise Refused(f"{self.url} is not trusted: {error.verify_message}. {cure}") from None
        except (OSError, EOFError, WebSocketException) as error:
            self._drop()
            raise self._fault(error) from None
        except BadMessage:
            self._drop()
            raise
        finally:
            if not self.keep:
                self._drop()

    async def close(self) -> None:
        self._drop()
        await asyncio.gather(*self._closing, return_exceptions=True)

    def _fault(self, error: Exception) -> ProtocolError:
        return _unreachable(self.url, error)

    def _too_long(self) -> BadMessage:
        return BadMessage(f"the reply from {self.url} is longer than {self.limit} bytes")

    def _later(self, closing: Coroutine[Any, Any, None]) -> None:
        """Close in the background: the answer does not wait for it."""
        task = asyncio.create_task(closing)
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    @abstractmethod
    async def _open(self) -> None:
        """Connect, unless the connection is still there."""

    @abstractmethod
    async def _send(self, data: bytes) -> None: ...

    @abstractmethod
    async def _receive(self) -> bytes: ...

    @abstractmethod
    def _drop(self) -> None: ...


class _ConnectHere(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Requests go to the address that was given, and no other."""
        return exc


class _Websocket(Connection):
    _socket: ClientConnection | None = None

    async def _open(self) -> None:
        if self._socket is None or self._socket.state is not State.OPEN:
            try:
                self._socket = await _ConnectHere(
                    self.url,
                    ssl=self.tls,
                    additional_headers=self.headers,
                    compression=None,
                    ping_interval=None,
                    proxy=None,
                    open_timeout=None,
                    close_timeout=_CLOSE_S,
                    max_size=self.limit,
                    logger=_quiet,
                )
            except InvalidStatus as error:
                if error.response.status_code < 500:
                    raise _turned_away(self.url, error.response.status_code) from None
                raise

    async def _send(self, data: bytes) -> None:
        assert self._socket
        await self._socket.send(data, text=not wire.is_binary(data))

    def _fault(self, error: Exception) -> ProtocolError:
        if isinstance(error, ConnectionClosed):
            theirs = error.rcvd_then_sent or not error.sent
            if (first := error.rcvd if theirs else error.sent) and first.code == CloseCode.MESSAGE_TOO_BIG:
                text = "the server refused the request: it is too large for any model there (too_large)"
                return Refused(text) if theirs else self._too_long()
        return super()._fault(error)

    async def _receive(self) -> bytes:
        assert self._socket
        return await self._socket.recv(decode=False)

    def _drop(self) -> None:
        if self._socket:
            self._later(self._socket.close())
        self._socket = None


class _Http(Connection):
    _session: "aiohttp.ClientSession | None" = None
    _request = b""

    def __init__(self, access: Access, call: Call, *, keep: bool = True) -> None:
        super().__init__(access, call, keep=keep)
        import_module("aiohttp")  # slow, so not within the first request's deadline

    async def _open(self) -> None:
        """A request connects for itself."""

    async def _send(self, data: bytes) -> None:
        self._request = data

    async def _receive(self) -> bytes:
        import aiohttp

        self._session = self._session or aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(), auto_decompress=False)
        kind = "application/octet-stream" if wire.is_binary(self._request) else "application/json"
        headers = {**self.headers, "Content-Type": kind, "Accept-Encoding": "identity"}
        url = f"{self.url.rstrip('/')}/{self.op}"
        try:
            async with self._session.post(
                url, data=self._request, headers=headers, ssl=self.tls or True, allow_redirects=False
            ) as response:
                if response.status > 500:
                    raise OSError(f"HTTP status {response.status}")
                if response.status != 200 and (response.status == 401 or response.content_type != "application/json"):
                    raise _turned_away(self.url, response.status)
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > self.limit:
                        raise self._too_long()
        except aiohttp.ClientConnectorError as error:
            self.bytes_up -= len(self._request)  # it never left
            if isinstance(error, aiohttp.ClientConnectorCertificateError):
                raise error.certificate_error from None
            raise error.os_error from None
        except aiohttp.ClientError as error:
            raise OSError(str(error)) from None
        if wire.peek_id(reply := bytes(body)) not in (wire.peek_id(self._request), None):
            raise BadMessage(f"{self.url} answered another request")
        return reply

    def _drop(self) -> None:
        if self._session:
            self._later(self._session.close())
        self._session = None


class _Tcp(Connection):
    _streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
    _header = b""  # kept across a timeout, which may come between a header and its body

    async def _open(self) -> None:
        if self._streams is None or self._streams[0].at_eof() or self._streams[1].is_closing():
            self._drop()
            address = urlsplit(self.url)
            self._streams = await asyncio.open_connection(address.hostname, address.port, limit=self.limit)

    async def _send(self, data: bytes) -> None:
        assert self._streams
        self._streams[1].write(data)

    async def _receive(self) -> bytes:
        assert self._streams
        reader = self._streams[0]
        self._header = self._header or await reader.readexactly(wire.HEADER.size)
        if not wire.is_binary(self._header):  # an error message, after which the server hangs up
            error = self._header + await reader.read(self.limit)
            self._drop()
            return error
        if (size := wire.binary_size(self._header)) > self.limit:
            raise self._too_long()
        body = await reader.readexactly(size - wire.HEADER.size)
        header, self._header = self._header, b""
        return header + body

    def _drop(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams, self._header = None, b""


def transport_of(url: str) -> str:
    """The kind of transport that a server's address names. Raises ValueError if it is no such address."""
    address = urlsplit(url)
    try:
        port, host = address.port, (address.hostname or "").encode("idna")
    except ValueError:
        port, host = None, b""
    if address.scheme not in SCHEMES or not host or port == 0 or (port is None and address.scheme == "tcp"):
        raise ValueError("write it as ws://HOST:PORT (or wss, http, https, tcp)")
    return SCHEMES[address.scheme]


def open_connection(access: Access, call: Call, *, keep: bool = True) -> Connection:
    kinds: dict[str, type[Connection]] = {"websocket": _Websocket, "http": _Http, "tcp": _Tcp}
    return kinds[transport_of(access.url)](access, call, keep=keep)


def _endpoint(url: str) -> tuple[str | None, int, bool]:
    address = urlsplit(url)
    secure = address.scheme in ("wss", "https")
    return address.hostname, address.port or (443 if secure else 80), secure


async def reach(access: Access, timeout_s: float) -> None:
    """Raise `LinkDown` unless something listens at the address."""
    host, port, _ = _endpoint(access.url)
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), timeout_s)
    except OSError as error:
        raise _unreachable(access.url, error) from None
    writer.close()


async def server_stats(access: Access) -> dict[str, Any] | None:
    """What the server's /stats route says, or None if it does not."""
    host, port, _ = _endpoint(access.url)
    if transport_of(access.url) == "tcp":
        return None

    def get() -> Any:
        tls = access.tls()
        where, timeout = str(host), _STATS_S
        client = (
            HTTPSConnection(where, port, timeout=timeout, context=tls) if tls else HTTPConnection(where, port, timeout)
        )
        with closing(client):
            client.request("GET", "/stats", headers=access.headers)
            stats = json.loads(client.getresponse().read(100_000))
        seconds = {str(name): float(value) for name, value in stats["seconds"].items()}
        return {"requests": int(stats["requests"]), "cpu_s": float(stats["cpu_s"]), "seconds": seconds}

    try:
        return await asyncio.to_thread(get)  # type: ignore[no-any-return]
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        return None
