"""One client that is slow, silent, deaf or heavy does not stall the rest."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

import numpy as np
import pytest
from websockets.frames import Frame, Opcode

from protocol import Call, Transport, Vector, Work, wire
from protocol.live.access import Access
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service
from protocol.strategy import Strategy

KINDS = list(LISTENERS)
MODEL, PATIENCE_S = "0" * 16, 20
UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


class Repeat(Strategy):
    """Answers a number with `length` copies of it, once `gate` is open."""

    def __init__(self, op, length=1, macs=0):
        self.call = Call(MODEL, op, Vector(1), Vector(length), Transport(timeout_s=PATIENCE_S))
        self.work, self.gate, self.begun = Work(macs=macs), threading.Event(), 0
        self.gate.set()

    async def infer(self, host, x):
        return (await self.call.ask(host, np.array([x])))[0]

    async def serve(self, host, values):
        self.begun += 1
        assert await host.step("repeat", self.work, lambda: self.gate.wait(PATIENCE_S))
        return np.repeat(values, self.call.reply.length)


class Street:
    def __init__(self, kind):
        self.kind = kind
        self.small, self.large, self.heavy = (
            Repeat("small"),
            Repeat("large", 250_000),
            Repeat("heavy", macs=1e9),
        )
        self.service = Service([self.small, self.large, self.heavy], Limits())

    @asynccontextmanager
    async def open(self):
        """Listen, and connect the neighbour, whose socket has little room for replies."""
        with closing(self.service):
            async with (
                asyncio.timeout(PATIENCE_S),
                LISTENERS[self.kind](self.service, "127.0.0.1", 0, None) as url,
            ):
                self.url, self.loop = url, asyncio.get_running_loop()
                with socket.socket() as self.socket:
                    self.socket.setblocking(False)
                    self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                    await self.loop.sock_connect(self.socket, ("127.0.0.1", urlsplit(url).port))
                    yield

    async def greet(self):
        if self.kind == "websocket":
            await self.send(UPGRADE)
            assert b" 101 " in await self.loop.sock_recv(self.socket, 4096)

    async def send(self, data):
        await self.loop.sock_sendall(self.socket, data)

    def request(self, op):
        data = wire.encode(wire.Frame(1, np.ones(1), "float32", False, MODEL, op))
        if self.kind == "http":
            return (
                f"POST /{op} HTTP/1.1\r\nHost: test\r\nContent-Length: {len(data)}\r\n\r\n".encode()
                + data
            )
        return Frame(Opcode.BINARY, data).serialize(mask=True) if self.kind == "websocket" else data

    async def others_are_served(self, count=20):
        host = LiveHost(Connection(Access(self.url), self.small.call))
        try:
            return [await self.small.infer(host, x) for x in range(count)] == list(range(count))
        finally:
            await host.connection.close()


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.002)


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_that_is_silent_and_then_slow(kind):
    async def scene():
        async with (street := Street(kind)).open():
            assert await street.others_are_served()
            await street.greet()
            request = street.request("large")
            for piece in (request[:1], request[1:-2], request[-2:-1]):
                await street.send(piece)
                assert await street.others_are_served()
            assert street.large.begun == 0
            await street.send(request[-1:])
            await until(lambda: street.large.begun == 1)

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_that_does_not_read_is_not_answered_into_the_servers_memory(kind):
    async def scene():
        async with (street := Street(kind)).open():
            await street.greet()
            await street.send(street.request("large") * 100)
            await until(lambda: street.large.begun)
            assert await street.others_are_served(100)
            assert street.large.begun < 30  # replies of 1 MB, of which the kernel holds a few

    asyncio.run(scene())


def test_a_client_that_pings_and_does_not_read_is_cut_off():
    async def scene():
        async with (street := Street("websocket")).open():
            await street.greet()
            pings = Frame(Opcode.PING, bytes(125)).serialize(mask=True) * 1000
            with suppress(ConnectionError):
                for _ in range(150):  # 19 MB of pongs
                    await street.send(pings)
                pytest.fail("the server keeps every pong")
            assert await street.others_are_served()

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_with_many_requests_waiting_takes_turns(kind):
    async def scene():
        street = Street(kind)
        street.heavy.work = Work()
        async with street.open():
            await street.greet()
            await street.send(street.request("heavy") * 500)
            await until(lambda: street.heavy.begun)
            assert await street.others_are_served(1)
            assert street.heavy.begun < 500

    asyncio.run(scene())


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_with_heavy_requests_holds_one_worker_and_not_the_loop(kind):
    async def scene():
        async with (street := Street(kind)).open():
            street.heavy.gate.clear()
            await street.greet()
            await street.send(street.request("heavy") * 3)
            await until(lambda: street.heavy.begun)
            assert await street.others_are_served()
            street.small.work = street.heavy.work
            assert await street.others_are_served()
            assert (street.heavy.begun, street.service.requests) == (1, 40)
            street.heavy.gate.set()
            await until(lambda: street.service.requests == 43)

    asyncio.run(scene())
