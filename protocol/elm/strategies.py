"""The ways to run an ELM. Each answers with a class number."""

from collections.abc import Callable

import numpy as np

from protocol.elm.model import Elm
from protocol.host import Host, Work
from protocol.strategy import Call, Strategy, Transport, Vector
from protocol.weights import BYTES_PER_VALUE, Weights
from protocol.wire import Array


async def _whole(host: Host, elm: Elm, weights: Weights, x: Array) -> int:
    held = await weights.get(host)
    return await elm.output_step(host, held, await elm.hidden_step(host, held, x))


class OnDevice(Strategy):
    """Everything on the device, with no cipher: the paper's "All P/WCD" (Fig. 6)."""

    def __init__(self, elm: Elm) -> None:
        self.elm, self.weights = elm, elm.whole_on_device
        self.memory_bytes = (elm.layer_values + elm.beta_values) * BYTES_PER_VALUE

    async def infer(self, host: Host, x: Array) -> int:
        return await _whole(host, self.elm, self.weights, x)


class Split(Strategy):
    """The paper's protocol, C.1 to C.5 (Figs. 7 and 8). `choose(n)` picks one of n keys for each inference."""

    call: Call

    def __init__(self, elm: Elm, transport: Transport, choose: Callable[[int], int]) -> None:
        self.elm, self.choose = elm, choose
        self.keys, self.layer = elm.key_weights, elm.layer_weights
        self.call = Call(elm.id, "hidden", Vector(elm.features), Vector(elm.hidden), transport)
        held_keys = elm.keys if elm.on_device.weights == "resident" else 1
        self.memory_bytes = held_keys * elm.key_values * BYTES_PER_VALUE

    async def infer(self, host: Host, x: Array) -> int:
        held = await self.keys.get(host, self.choose)
        encrypted = await host.step("encrypt", Work(values=self.elm.features), lambda: x[held[0]])
        return await self.elm.output_step(host, held, await self.call.ask(host, encrypted))

    async def serve(self, host: Host, values: Array) -> Array:
        return await self.elm.hidden_step(host, await self.layer.get(host), values)


class OnServer(Strategy):
    """The plain input goes up and the class number comes back."""

    call: Call

    def __init__(self, elm: Elm, transport: Transport) -> None:
        self.elm, self.weights = elm, elm.whole_on_server
        self.call = Call(elm.id, "label", Vector(elm.features), Vector(1, "uint32"), transport)

    async def infer(self, host: Host, x: Array) -> int | None:
        reply = await self.call.ask(host, x)
        return None if reply is None else int(reply[0])

    async def serve(self, host: Host, values: Array) -> Array:
        return np.array([await _whole(host, self.elm, self.weights, values)])
