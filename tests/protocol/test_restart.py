"""A server process that is killed under its clients, and started again."""

import asyncio
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from protocol import Transport
from protocol.elm.files import save_server
from protocol.elm.model import Elm
from protocol.elm.network import decide
from protocol.elm.pads import PadFile
from protocol.elm.ring import RingLayer
from protocol.elm.strategies import Masked, Split
from protocol.live.access import Access
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from tests.protocol.processes import served


class Recording(LiveHost):
    def __init__(self, connection):
        super().__init__(connection)
        self.bodies, self.labels = [], []

    async def exchange(self, request, timeout_s):
        self.bodies.append(request.data[-13 * 4 :])
        return await super().exchange(request, timeout_s)


@pytest.mark.slow
def test_no_label_is_lost_or_wrong_and_no_pad_is_sent_twice(trained, tmp_path):
    layer, part, x, _ = trained
    rows, elm, transport = (
        x[::3],
        Elm.for_device(part),
        Transport(timeout_s=20, retries=60, backoff_s=0.01),
    )
    save_server(layer, file := tmp_path / "server.safetensors")

    async def classify(strategy, host):
        try:
            for row in rows:
                host.labels.append(await strategy.infer(host, row))
        finally:
            await host.connection.close()

    async def scene():
        async with asyncio.timeout(60), asyncio.TaskGroup() as group:
            for strategy, host in clients:
                group.create_task(classify(strategy, host))
            while max(len(host.labels) for _, host in clients) < 20:
                await asyncio.sleep(0)
            server.kill()
            server.wait()
            port, http, tcp = (urlsplit(urls[kind]).port for kind in ("websocket", "http", "tcp"))
            await asyncio.to_thread(
                stack.enter_context, served(file, "--http-port", http, "--tcp-port", tcp, port=port)
            )

    with ExitStack() as stack:
        stock = stack.enter_context(closing(PadFile(tmp_path / "pads", part.pad_key, create=True)))
        stock.add(RingLayer(layer), 1000)
        server, urls = stack.enter_context(served(file, "--http-port", 0, "--tcp-port", 0))
        clients = [
            (strategy, Recording(Connection(Access(url), strategy.call)))
            for url in urls.values()
            for strategy in (
                Split(elm, transport, lambda count: 0),
                Masked(elm, transport, stock.take),
            )
        ]
        asyncio.run(scene())
        spent = 1000 - len(stock)

    for _, host in clients:
        assert host.labels == decide(layer(rows[:, part.keys[0]]) @ part.betas[0]).tolist()
        assert len(host.bodies) > len(rows)  # each did meet the outage
    masked = [
        body for strategy, host in clients if isinstance(strategy, Masked) for body in host.bodies
    ]
    assert len(set(masked)) == len(masked) == spent
