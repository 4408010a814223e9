"""Replies in parts, over a real connection."""

import asyncio
from contextlib import closing
from unittest.mock import Mock

import numpy as np

from protocol import CallInParts, Vector
from protocol.live import server
from protocol.live.access import Access
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.service import Limits, Service
from protocol.strategy import Strategy, Transport


class Twice(Strategy):
    def __init__(self):
        self.call = CallInParts("0" * 16, "twice", Vector(1), Vector(1), Transport())

    async def infer(self, host, x):
        return [part[0] async for part in self.call.parts(host, x)]

    async def serve(self, host, values):
        yield values
        yield values


def test_http_keeps_its_connection_though_the_body_ends_after_the_last_part(monkeypatch):
    send = server._Admission.send

    async def send_and_linger(*arguments):
        await send(*arguments)
        await asyncio.sleep(0.02)

    monkeypatch.setattr(server._Admission, "send", send_and_linger)
    accepted = Mock(wraps=server._Admission)
    monkeypatch.setattr(server, "_Admission", accepted)
    strategy = Twice()

    async def ask(service):
        async with server.http_listener(service, "127.0.0.1", 0) as url:
            connection = Connection(Access(url), strategy.call)
            host = LiveHost(connection)
            for _ in range(3):
                assert await strategy.infer(host, np.array([7])) == [7, 7]
            await connection.close()

    with closing(Service([strategy], Limits())) as service:
        asyncio.run(ask(service))
    assert accepted.call_count == 1
