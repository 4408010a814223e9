"""Listeners in front of a `Service`: websocket, HTTP and bare TCP."""

import asyncio
import json
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from protocol import wire
from protocol.errors import BadMessage
from protocol.live.channels import KEEP_ALIVE_S
from protocol.live.service import Reply, Service

_OPEN_S = 10.0
_CLOSE_S = 2.0
_STATUS = {"unknown_model": 404, "unknown_op": 404, "too_large": 413, "internal": 500}
_BACKLOG = 1024
_MOST_UNREAD_PONG_BYTES = 2**16
# The libraries log each stranger's broken handshake with a traceback, and headers (a token among
# them) when debugging.
_quiet = logging.getLogger("splitwatt.server.transport")
_quiet.setLevel(logging.CRITICAL)


def _url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def _front_door(
    service: Service, path: str, authorization: str | None
) -> tuple[HTTPStatus, str] | None:
    """The answer to an HTTP request that does not get as far as a model."""
    if path == "/health":
        return HTTPStatus.OK, "ok\n"
    if not service.admits(authorization):
        return HTTPStatus.UNAUTHORIZED, "a bearer token is needed\n"
    if path == "/stats":
        return HTTPStatus.OK, json.dumps(service.stats())
    return None


def _too_large(service: Service) -> bytes:
    text = f"a message to this server may have at most {service.max_message_bytes} bytes"
    return wire.encode_error(None, BadMessage(text, "too_large"))


class _Admission:
    """Counts a connection against the limit once accepted, and cuts it off when it is idle."""

    def __init__(self, service: Service, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.WriteTransport)
        self._service = service
        self._transport = transport
        self._loop = asyncio.get_running_loop()
        service.connections += 1
        self.over_limit = service.connections > service.limits.connections
        self.busy = False
        self.touch()
        self._timer = self._loop.call_later(
            _CLOSE_S if self.over_limit else service.limits.idle_s, self._check
        )

    def touch(self) -> None:
        self._last = self._loop.time()

    async def handle(self, data: bytes, op: str = "") -> Reply:
        self.busy = True
        try:
            return await self._service.handle(data, op)
        finally:
            self.busy = False
            self.touch()

    async def send(
        self, reply: bytes | AsyncIterator[bytes], send: Callable[[bytes], Awaitable[object]]
    ) -> None:
        """Send a reply, or each of its parts as it is made."""
        if isinstance(reply, bytes):
            await send(reply)
            return
        async for part in reply:
            self.touch()
            await send(part)
            await asyncio.sleep(0)  # a long reply must not keep the others from their turn

    def _check(self) -> None:
        left = self._service.limits.idle_s - (0 if self.busy else self._loop.time() - self._last)
        if left > 0 and not self.over_limit:
            self._timer = self._loop.call_later(left, self._check)
        else:
            self._transport.abort()

    def leave(self) -> None:
        self._timer.cancel()
        self._service.connections -= 1


@asynccontextmanager
async def websocket_listener(
    service: Service, host: str, port: int, tls: ssl.SSLContext | None = None
) -> AsyncIterator[str]:
    """Serve while the context lasts, and give the address."""
    accepted: set[ServerConnection] = set()

    class Connection(ServerConnection):
        reads = 0
        unread_pong_bytes = 0

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            accepted.add(self)
            self.admission = _Admission(service, transport)

        def data_received(self, data: bytes) -> None:
            self.reads += 1
            waiting = self.transport.get_write_buffer_size()
            super().data_received(data)  # this answers pings, with no back-pressure
            added = self.transport.get_write_buffer_size() - waiting
            self.unread_pong_bytes = self.unread_pong_bytes + added if waiting else 0
            if self.unread_pong_bytes > _MOST_UNREAD_PONG_BYTES:
                self.transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            accepted.discard(self)
            self.admission.leave()
            super().connection_lost(exc)

    def screen(connection: Any, request: Request) -> Response | None:
        if connection.admission.over_limit:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "too many connections\n")  # type: ignore[no-any-return]
        answer = _front_door(
            service, request.path, next(iter(request.headers.get_all("Authorization")), None)
        )
        return connection.respond(*answer) if answer else None

    async def converse(connection: Any) -> None:
        def send(message: bytes) -> Any:
            return connection.send(message, text=not wire.is_binary(message))

        with suppress(ConnectionClosed):
            # One request at a time: a client that sends faster than it reads fills only its own
            # buffers.
            while True:
                reads = connection.reads
                request = await connection.recv(decode=False)
                if connection.reads == reads:
                    # It was already waiting, so the others have not had their turn.
                    await asyncio.sleep(0)
                reply, _ = await connection.admission.handle(request)
                await connection.admission.send(reply, send)

    async with serve(
        converse,
        host,
        port,
        ssl=tls,
        create_connection=Connection,
        process_request=screen,
        compression=None,
        ping_interval=None,
        open_timeout=_OPEN_S,
        close_timeout=_CLOSE_S,
        max_size=service.max_message_bytes,
        max_queue=4,
        backlog=_BACKLOG,
        logger=_quiet,
    ) as server:
        try:
            yield _url("wss" if tls else "ws", host, next(iter(server.sockets)).getsockname()[1])
        finally:
            for connection in list(accepted):
                if connection.request is None:  # the library would wait for its handshake
                    connection.transport.abort()


@asynccontextmanager
async def http_listener(
    service: Service, host: str, port: int, tls: ssl.SSLContext | None = None
) -> AsyncIterator[str]:
    """Serve over HTTP while the context is open, and give the URL that it listens on."""
    from aiohttp import web

    class Connection(web.RequestHandler):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            self.admission = _Admission(service, transport)

        def connection_lost(self, exc: BaseException | None) -> None:
            self.admission.leave()
            super().connection_lost(exc)

    async def in_parts(request: Any, parts: AsyncIterator[bytes]) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": wire.PARTS_TYPE})
        await response.prepare(request)

        def send(part: bytes) -> Awaitable[None]:
            return response.write(wire.PART_SIZE.pack(len(part)) + part)

        with suppress(ConnectionError):
            await request.protocol.admission.send(parts, send)
        return response

    async def body_of(request: Any) -> bytes:
        # Such a client holds its body back until it is asked for it (RFC 9110, 10.1.1).
        expects = request.headers.get("Expect", "").lower() == "100-continue"
        if expects and request.version >= (1, 1):
            if (request.content_length or 0) > limit:
                raise web.HTTPRequestEntityTooLarge(limit, request.content_length)
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        body: bytes = await request.clone(client_max_size=limit).read()
        return body

    async def respond(request: Any) -> web.StreamResponse:
        admission = request.protocol.admission
        if admission.over_limit:
            return web.Response(
                status=HTTPStatus.SERVICE_UNAVAILABLE, text="too many connections\n"
            )
        answer = _front_door(service, request.path, request.headers.get("Authorization"))
        if answer:
            return web.Response(status=answer[0], text=answer[1])
        if request.method != "POST":
            return web.Response(
                status=HTTPStatus.METHOD_NOT_ALLOWED, headers={"Allow": "POST"}, text="use POST\n"
            )
        code: str | None
        try:
            reply, code = await admission.handle(await body_of(request), request.path[1:])
        except web.HTTPRequestEntityTooLarge:
            reply = _too_large(service)
            code = "too_large"
        if not isinstance(reply, bytes):
            return await in_parts(request, reply)
        kind = "application/octet-stream" if wire.is_binary(reply) else "application/json"
        return web.Response(
            status=_STATUS.get(code, 400) if code else 200, body=reply, content_type=kind
        )

    loop = asyncio.get_running_loop()
    limit = service.max_message_bytes
    manager: Any = web.Server(respond)

    def connection() -> Connection:
        return Connection(
            manager,
            loop=loop,
            keepalive_timeout=KEEP_ALIVE_S,
            logger=_quiet,
            access_log=_quiet,
            auto_decompress=False,
        )

    server = await loop.create_server(
        connection,
        host,
        port,
        ssl=tls,
        ssl_handshake_timeout=_OPEN_S if tls else None,
        backlog=_BACKLOG,
    )
    try:
        yield _url("https" if tls else "http", host, server.sockets[0].getsockname()[1])
    finally:
        server.close()
        manager.pre_shutdown()
        await manager.shutdown(_CLOSE_S)


@asynccontextmanager
async def tcp_listener(
    service: Service, host: str, port: int, tls: ssl.SSLContext | None = None
) -> AsyncIterator[str]:
    """Binary messages back to back, with no framing.

    It is for measuring links: it has no token and no TLS.
    """
    writers: set[asyncio.StreamWriter] = set()

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        admission = _Admission(service, writer.transport)
        code = None
        writers.add(writer)
        reply: bytes | AsyncIterator[bytes]

        def send(message: bytes) -> Awaitable[None]:
            writer.write(message)
            return writer.drain()

        try:
            while not (code or admission.over_limit):
                header = await reader.readexactly(wire.HEADER.size)
                size = wire.binary_size(header)
                if size > service.max_message_bytes:
                    reply = _too_large(service)
                    code = "too_large"
                else:
                    reply, code = await admission.handle(
                        header + await reader.readexactly(size - len(header))
                    )
                await admission.send(reply, send)
                # It may have more waiting, and must not keep the others from their turn.
                await asyncio.sleep(0)
        except BadMessage as error:
            writer.write(wire.encode_error(None, error))
        except (OSError, EOFError):
            pass
        finally:
            admission.leave()
            writers.discard(writer)
            writer.close()

    server = await asyncio.start_server(converse, host, port, limit=service.max_message_bytes)
    try:
        yield _url("tcp", host, server.sockets[0].getsockname()[1])
    finally:
        server.close()
        for writer in list(writers):
            writer.close()


LISTENERS: dict[str, Callable[[Service, str, int, ssl.SSLContext | None], Any]] = {
    "websocket": websocket_listener,
    "http": http_listener,
    "tcp": tcp_listener,
}
