"""Runs the device's half of the real strategies, and keeps the bytes that they would send."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from typing_extensions import override

from protocol.elm.model import Elm
from protocol.elm.ring import SEED_BYTES, Pad
from protocol.elm.strategies import Masked, Split, on_server
from protocol.elm.trainer import DevicePart
from protocol.errors import LinkDown
from protocol.host import Message
from protocol.live.client import LiveHost
from protocol.strategy import Strategy, Transport
from protocol.wire import Array, Encoding


class Tap(LiveHost):
    """A host that keeps each request and never answers it. No request depends on an earlier reply."""

    def __init__(self) -> None:
        super().__init__()
        self.requests: list[bytes] = []

    @override
    async def exchange(self, request: Message, timeout_s: float) -> Message:
        assert request.data
        self.requests.append(request.data)
        raise LinkDown("an audit has no server")

    async def run(self, strategy: Strategy, inputs: Array) -> None:
        """Run the strategy's device half on each input, to record what it sends."""
        for x in inputs:
            with suppress(LinkDown):
                await strategy.infer(self, x)


class Capture(NamedTuple):
    """The requests that a server saw, with the true order of the features in each."""

    requests: list[bytes]
    orders: Array
    """For scoring alone: position j of request i holds feature `orders[i, j]`."""


def record(
    name: str, part: DevicePart, rows: Array, encoding: Encoding, rng: np.random.Generator
) -> Capture:
    """One request for each unscaled row. Key choices and pads come from `rng`; no stored pad is spent."""
    elm, transport, tap = Elm.for_device(part), Transport(encoding), Tap()
    strategy: Strategy
    if name == "split":
        choices = rng.integers(elm.keys, size=len(rows))
        remaining = iter(choices.tolist())
        strategy, orders = Split(elm, transport, lambda count: next(remaining)), part.keys[choices]
    elif name == "masked":
        strategy, orders = Masked(elm, transport, pad_source(rng)), part.keys[0]
    else:
        strategy, orders = on_server(elm, transport), np.arange(elm.features)
    asyncio.run(tap.run(strategy, part.scaler(rows)))
    assert len(tap.requests) == len(rows)
    return Capture(tap.requests, np.broadcast_to(orders, rows.shape))


def pad_source(rng: np.random.Generator) -> Callable[[], Pad]:
    """Fresh pads, without the product that only a reply would need."""
    return lambda: Pad(rng.bytes(SEED_BYTES), np.empty(0, np.uint32))
