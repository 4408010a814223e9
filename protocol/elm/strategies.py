"""The ways to run an ELM. Each answers with a class number."""

from collections.abc import Callable
from functools import partial

from typing_extensions import override

from protocol.classifier import OnServer
from protocol.elm import ring
from protocol.elm.model import Elm
from protocol.elm.network import sigmoid, top_probability
from protocol.host import Host, Work
from protocol.strategy import Call, Footprint, Scored, Strategy, Transport, Vector
from protocol.weights import BYTES_PER_VALUE, Arrays
from protocol.wire import Array


def _vectors_bytes(elm: Elm) -> int:
    return (elm.features + elm.hidden) * BYTES_PER_VALUE


class Unsplit(Strategy):
    """Everything on the device, with no cipher: the paper's "All P/WCD" (Fig. 6)."""

    repeats = True

    def __init__(self, elm: Elm) -> None:
        self.elm = elm
        self.weights = elm.whole_on_device
        self.memory_bytes = (elm.layer_values + elm.beta_values) * BYTES_PER_VALUE
        self.footprint = Footprint(self.memory_bytes, _vectors_bytes(elm))

    @override
    async def infer(self, host: Host, x: Array) -> int:
        return await self.elm.classify_with(self.weights, host, x)

    @override
    async def infer_scored(self, host: Host, x: Array) -> Scored:
        held = await self.weights.get(host)
        hidden = await self.elm.hidden_step(host, held, x)
        answer = await self.elm.output_step(host, held, hidden)
        return Scored(answer, top_probability(hidden @ held[-1]))


class Split(Strategy):
    """The paper's protocol, C.1 to C.5 (Figs. 7 and 8).

    `choose(n)` picks one of n keys for each inference.
    """

    call: Call
    repeats = True

    def __init__(self, elm: Elm, transport: Transport, choose: Callable[[int], int]) -> None:
        self.elm = elm
        self.choose = choose
        self._encrypting = Work(values=elm.features)
        self.keys = elm.key_weights
        self.layer = elm.layer_weights
        self.call = Call(elm.id, "hidden", Vector(elm.features), Vector(elm.hidden), transport)
        held_keys = elm.keys if elm.on_device.weights == "resident" else 1
        self.memory_bytes = held_keys * elm.key_values * BYTES_PER_VALUE
        self.footprint = Footprint(elm.keys * elm.key_values * BYTES_PER_VALUE, _vectors_bytes(elm))

    @override
    async def infer(self, host: Host, x: Array) -> int:
        held = await self.keys.get(host, self.choose)
        encrypted = await host.step("encrypt", self._encrypting, lambda: x[held[0]])
        return await self.elm.output_step(host, held, await self.call.ask(host, encrypted))

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return await self.elm.hidden_step(host, await self.layer.get(host), values)


class Masked(Strategy):
    """The server multiplies W into x + r modulo 2^32, and the device takes W r off.

    To the server, x + r is uniform noise. `take` gives a pad that it will never give again, or
    raises `OutOfPads`. A retry takes a new one.
    """

    call: Call
    private = True
    repeats = True

    def __init__(self, elm: Elm, transport: Transport, take: Callable[[], ring.Pad]) -> None:
        self.elm = elm
        self.take = take
        self.keys = elm.key_weights
        self.layer = elm.layer_weights
        request = Vector(elm.features, "uint32")
        self.call = Call(elm.id, "masked", request, Vector(elm.hidden, "uint32"), transport)
        self.memory_bytes = (elm.key_values + 2 * elm.hidden) * BYTES_PER_VALUE
        # A pad is as large as the vectors that it hides.
        self.footprint = Footprint(elm.key_values * BYTES_PER_VALUE, 2 * _vectors_bytes(elm))

    @staticmethod
    def product_work(elm: Elm) -> Work:
        """Of W times one vector in the ring, whether to answer a request or to make a pad.

        It is done in float64.
        """
        macs = elm.hidden * elm.features
        return Work(macs=macs, converted=elm.features + elm.hidden, weight_bytes=8 * macs)

    @override
    async def infer(self, host: Host, x: Array) -> int:
        # The first key's beta serves, with the input in that key's order.
        held = await self.keys.get(host)
        hidden = await self.call.transport.retrying(host, lambda: self._attempt(host, held, x))
        return await self.elm.output_step(host, held, hidden)

    async def _attempt(self, host: Host, held: Arrays, x: Array) -> Array:
        features = self.elm.features
        hidden = self.elm.hidden
        pad = await host.step(
            "spend_pad", Work(read_bytes=4 * hidden, values=hidden, syncs=1), self.take
        )
        # Expanding the pad's seed costs about as much, for each value, as a conversion.
        work = Work(values=2 * features, converted=2 * features)
        sent = await host.step("mask", work, lambda: ring.masked(x[held[0]], pad.seed))
        reply = await self.call.ask_once(host, sent)

        def activate() -> Array:
            assert self.elm.part
            bias, steepness, step = self.elm.part.activation
            return sigmoid(ring.unmasked(reply, pad, step, features) + bias, steepness)

        return await host.step(
            "unmask", Work(values=2 * hidden, converted=hidden, sigmoids=hidden), activate
        )

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        await self.layer.get(host)
        return await host.step("hidden", self.product_work(self.elm), lambda: self.elm.ring(values))


def on_server(elm: Elm, transport: Transport) -> OnServer:
    """Both layers on the server, which is sent the plain input."""
    return OnServer(
        elm.id, elm.features, partial(elm.classify_with, elm.whole_on_server), transport
    )
