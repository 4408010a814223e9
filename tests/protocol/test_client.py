"""The real client against real listeners whose answers are scripted."""

import asyncio

import numpy as np
import pytest

from protocol import BadMessage, Call, LinkDown, Refused, Timeout, Transport, Vector, wire
from protocol.live.access import Access, transport_of
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service

KINDS = list(LISTENERS)


class Scripted(Service):
    """Answers the first request as `first` does, and the others with their own values."""

    def __init__(self, first):
        super().__init__([], Limits())
        self.script = [first]

    async def handle(self, data, op=""):
        request = wire.decode(data)
        if self.script:
            return await self.script.pop()(request), None
        return reply(request.id, request.values), None


def reply(message_id, values, element="float32", op=""):
    return wire.encode(wire.Frame(message_id, np.array(values), element, op=op))


def call_of(**transport):
    return Call("0" * 16, "hidden", Vector(2), Vector(2), Transport(**transport))


BAD_REPLIES = {
    "too few values": lambda request: reply(request.id, [1]),
    "NaN": lambda request: reply(request.id, [1, np.nan]),
    "whole numbers": lambda request: reply(request.id, [1, 2], "uint32"),
    "a request": lambda request: reply(request.id, [1, 2], op="hidden"),
    "another version": lambda request: b"SW\x02" + reply(request.id, [1, 2])[3:],
    "far too long": lambda request: reply(request.id, np.zeros(10_000)),
    "a web page": lambda request: b"<html>Please log in to use this network</html>",
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fault", BAD_REPLIES)
def test_a_bad_reply_is_refused_and_the_next_request_works(kind, fault):
    async def first(request):
        return BAD_REPLIES[fault](request)

    async def scene():
        async with LISTENERS[kind](Scripted(first), "127.0.0.1", 0, None) as url:
            call = call_of(retries=2)
            host = LiveHost(Connection(Access(url), call))
            with pytest.raises(BadMessage):
                await call.ask(host, np.array([1, 2]))
            assert (await call.ask(host, np.array([3, 4]))).tolist() == [3, 4]
            await host.connection.close()

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_a_late_reply_is_never_taken_for_the_next(kind):
    async def scene():
        release = asyncio.Event()

        async def late(request):
            await release.wait()
            return reply(request.id, request.values)

        async with LISTENERS[kind](Scripted(late), "127.0.0.1", 0, None) as url:
            call = call_of(timeout_s=0.25)
            host = LiveHost(Connection(Access(url), call))
            with pytest.raises(Timeout, match=url):
                await call.ask(host, np.array([1, 2]))
            release.set()
            call.transport = Transport()
            assert (await call.ask(host, np.array([3, 4]))).tolist() == [3, 4]
            assert host.connection.bytes_up == 2 * call.request_bytes
            assert (
                host.connection.bytes_down == (1 if kind == "http" else 2) * call.reply_bytes
            )  # HTTP hangs up
            await host.connection.close()

    asyncio.run(scene())


@pytest.mark.parametrize("scheme", ["ws", "http", "tcp"])
def test_the_client_waits_out_a_server_that_restarts(scheme, closed_port):
    async def echo(request):
        return reply(request.id, request.values)

    async def scene():
        url, call = f"{scheme}://127.0.0.1:{closed_port}", call_of()
        host = LiveHost(Connection(Access(url), call))
        with pytest.raises(LinkDown, match=f"cannot reach {url}: Connection refused"):
            await call.ask(host, np.array([1, 2]))
        assert host.connection.bytes_up == 0
        call.transport = Transport(retries=10, backoff_s=0.01)
        for _ in range(2):
            asking = asyncio.ensure_future(call.ask(host, np.array([1, 2])))
            await asyncio.sleep(0.02)
            async with LISTENERS[transport_of(url)](Scripted(echo), "127.0.0.1", closed_port, None):
                assert (await asking).tolist() == [1, 2]
        await host.connection.close()

    asyncio.run(scene())


def test_another_web_servers_error_page_is_reported_by_its_status():
    async def not_found(reader, writer):
        await reader.read(10_000)
        writer.write(
            b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\nContent-Length: 2\r\n\r\nno"
        )
        writer.close()

    async def scene():
        async with await asyncio.start_server(not_found, "127.0.0.1", 0) as server:
            url, call = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", call_of()
            host = LiveHost(Connection(Access(url), call, keep=False))
            with pytest.raises(Refused, match=f"{url} answers with HTTP status 404"):
                await call.ask(host, np.array([1, 2]))
            await host.connection.close()

    asyncio.run(scene())


@pytest.mark.parametrize(
    "url", ["localhost:1", "ftp://a:1", "ws://", "tcp://a", "ws://a:x", "ws://a:0", "ws://a..b:1"]
)
def test_what_is_no_address_is_refused_before_any_connection(url):
    with pytest.raises(ValueError, match="ws://HOST:PORT"):
        transport_of(url)
