"""The bearer token goes to the server that was named, and nowhere else."""

import asyncio
import logging
from contextlib import suppress

import numpy as np
import pytest

from protocol import Refused, Transport
from protocol.exchange import Exchange
from protocol.live.access import Access, server_stats
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service

ECHO = Exchange(64, 64, Transport(timeout_s=10), live=True)


async def ask(access):
    host = LiveHost(Connection(access, ECHO.call))
    try:
        await ECHO.infer(host, np.zeros(0))
    finally:
        await host.connection.close()


@pytest.mark.parametrize("kind", ["websocket", "http"])
def test_neither_side_logs_the_token_even_when_debugging(kind, caplog):
    caplog.set_level(logging.DEBUG)
    service = Service([ECHO], Limits(), "sesame")

    async def scene():
        async with LISTENERS[kind](service, "127.0.0.1", 0, None) as url:
            for token in ("sesame", "sesame-mistyped"):
                with suppress(Refused):
                    await ask(Access(url, token))
                assert "sesame" not in str(await server_stats(Access(url, token)))

    asyncio.run(scene(), debug=True)
    assert service.requests == 1
    assert caplog.records
    assert "sesame" not in caplog.text


@pytest.mark.parametrize("kind", ["websocket", "http"])
def test_a_redirect_is_not_followed(kind):
    service = Service([ECHO], Limits())

    async def scene():
        async def moved(reader, writer):
            await reader.read(10_000)
            writer.write(
                f"HTTP/1.1 307 Moved\r\nLocation: {other}/echo\r\nContent-Length: 0\r\n\r\n".encode()
            )
            writer.close()

        async with (
            LISTENERS[kind](service, "127.0.0.1", 0, None) as other,
            await asyncio.start_server(moved, "127.0.0.1", 0) as server,
        ):
            with pytest.raises(Refused, match="status 307"):
                await ask(
                    Access(
                        f"{other.rpartition(':')[0]}:{server.sockets[0].getsockname()[1]}", "sesame"
                    )
                )

    asyncio.run(scene())
    assert service.requests == 0
