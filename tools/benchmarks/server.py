"""A real `profiler serve` under 200 clients: whether it stays right and flat, and its cost beside a bare echo."""

import asyncio
import statistics
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
from sklearn.datasets import load_iris
from websockets.asyncio.client import ClientConnection, connect

from protocol import ProtocolError, wire
from protocol.elm.files import save_server
from protocol.elm.trainer import train
from tests.protocol.processes import listening, served

CLIENTS, NEURONS = 200, 100
MOST_GROWTH_MB, LEAST_SHARE_OF_ECHO = 2.0, 0.5
_PATIENCE_S = 30
_ECHO = """
import asyncio, json, sys
from websockets.asyncio.server import serve

async def echo(connection):
    async for message in connection:
        await connection.send(message)

async def main():
    async with serve(echo, "127.0.0.1", 0, compression=None, ping_interval=None, backlog=1024) as server:
        print(json.dumps({"websocket": f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"}), flush=True)
        await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"""

Figure = tuple[str, float, str, bool | None]


class Pair(NamedTuple):
    request: bytes
    reply: bytes

    def accepts(self, reply: bytes) -> bool:
        """Another process may round the last bit differently."""
        if reply == self.reply:
            return True
        head = slice(wire.HEADER.size)
        try:
            return reply[head] == self.reply[head] and np.allclose(
                wire.decode(reply).values, wire.decode(self.reply).values, rtol=0, atol=1e-6
            )
        except ProtocolError:
            return False


class Crowd:
    """Clients of one server process. Each sends its next request when it has checked the last reply."""

    def __init__(self, pid: int, pairs: list[Pair]) -> None:
        self.server, self.pairs = psutil.Process(pid), pairs
        self.sockets: list[ClientConnection] = []
        self.answers = self.wrong = 0

    async def join(self, url: str, stack: AsyncExitStack) -> None:
        for _ in range(CLIENTS):
            opening = connect(url, compression=None, ping_interval=None, proxy=None)
            self.sockets.append(await stack.enter_async_context(opening))

    async def press(self, seconds: float) -> float:
        """Requests for each CPU second of the server."""
        answers, cpu_s, end = self.answers, self._cpu_s(), time.monotonic() + seconds
        async with asyncio.timeout(seconds + _PATIENCE_S):
            await asyncio.gather(
                *(self._client(socket, place, end) for place, socket in enumerate(self.sockets))
            )
        return (self.answers - answers) / (self._cpu_s() - cpu_s)

    async def _client(self, socket: ClientConnection, place: int, end: float) -> None:
        while time.monotonic() < end:
            pair = self.pairs[(place := place + 1) % len(self.pairs)]
            await socket.send(pair.request)
            right = pair.accepts(await socket.recv(decode=False))
            self.answers += 1
            self.wrong += not right

    def _cpu_s(self) -> float:
        return sum(self.server.cpu_times()[:2])

    def memory_mb(self) -> float:
        return self.server.memory_info().rss / 1e6


def _model(path: Path) -> list[Pair]:
    """Write a server's file, and give a request and its reply for each row under each key."""
    x, y = load_iris(return_X_y=True)
    layer, part = train(x, y, hidden=NEURONS, seed=np.random.SeedSequence(1))
    save_server(layer, path)
    rows = [row[key] for row in part.scaler(x) for key in part.keys]
    return [
        Pair(
            wire.encode(wire.Frame(number, row, "float32", False, layer.id, "hidden")),
            wire.encode(wire.Frame(number, layer(row), "float32")),
        )
        for number, row in enumerate(rows)
    ]


async def _soak(ours: Crowd, seconds: int) -> list[Figure]:
    await ours.press(1)  # buffers grow to their working size
    before_mb, answers, sizes_mb = ours.memory_mb(), ours.answers, []
    for _ in range(seconds):
        await ours.press(1)
        sizes_mb.append(ours.memory_mb())
    what, growth_mb = f"{CLIENTS} clients for {seconds} s", max(sizes_mb) - before_mb
    return [
        (f"{what}: answers checked", ours.answers - answers, "", None),
        (f"{what}: wrong answers", ours.wrong, "none", ours.wrong == 0),
        (
            f"{what}: server memory gained, MB",
            growth_mb,
            f"under {MOST_GROWTH_MB:g}",
            growth_mb < MOST_GROWTH_MB,
        ),
    ]


async def _race(ours: Crowd, echo: Crowd, rounds: int) -> list[Figure]:
    """The two take turns, so that a change in the machine's speed falls on both."""
    await echo.press(0.5)
    rates = [(await ours.press(0.5), await echo.press(0.5)) for _ in range(rounds)]
    share = statistics.median(our / their for our, their in rates)
    met = share >= LEAST_SHARE_OF_ECHO and not ours.wrong
    what = "Requests a server CPU second"
    return [
        (f"{what}: iris, {NEURONS} neurons", statistics.median(our for our, _ in rates), "", None),
        (f"{what}: bare websockets echo", statistics.median(their for _, their in rates), "", None),
        (f"{what}: share of the echo's", share, f"at least {LEAST_SHARE_OF_ECHO:g}", met),
    ]


def figures(quick: bool = False) -> list[Figure]:
    """What was measured, its value, the target in words, and whether that is met."""

    async def run() -> list[Figure]:
        ours = Crowd(server.pid, pairs)
        echo = Crowd(echoer.pid, [Pair(request, request) for request, _ in pairs])
        async with AsyncExitStack() as stack:
            await ours.join(urls["websocket"], stack)
            await echo.join(echo_urls["websocket"], stack)
            return await _soak(ours, 5 if quick else 60) + await _race(
                ours, echo, 5 if quick else 11
            )

    with TemporaryDirectory() as folder:
        pairs = _model(path := Path(folder, "server.safetensors"))
        with (
            served(path) as (server, urls),
            listening([sys.executable, "-c", _ECHO]) as (echoer, echo_urls),
        ):
            return asyncio.run(run())
