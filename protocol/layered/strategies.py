"""The one way to run a layered model.

All on the device, and all on the server, are its two ends.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from typing_extensions import override

from protocol.host import Host, Work
from protocol.layered.model import Layered, Tensors, loading_work
from protocol.strategy import Call, Footprint, Scored, Strategy, Transport, Vector
from protocol.weights import BYTES_PER_VALUE
from protocol.wire import Array, Element, Encoding

_ROUNDED_SUM = 0.02
"""How far from 1 the sum of quantised probabilities may be."""


class Crossing(NamedTuple):
    """What goes to the server at a cut, and the work of packing and unpacking it."""

    size: int
    pack: Work
    unpack: Work


def crossing_at(model: Layered, cut: int, encoding: Encoding) -> Crossing:
    """Nothing crosses the last cut."""
    if cut == len(model.layers):
        return Crossing(0, Work(), Work())
    packed = model.compression
    if packed and not cut:
        return Crossing(packed.size, Work(seconds=packed.encode_s), Work(seconds=packed.decode_s))
    element = element_of(encoding)
    work = model.boundary(cut).work(element)
    return Crossing(model.boundary(cut).size(element), work, work)


def element_of(encoding: Encoding) -> Element:
    """The type in which tensors are sent."""
    return "float32" if encoding == "json" else encoding


class Cut(Strategy):
    """The first `cut` layers on the device and the rest on the server.

    The server sees the tensors at the cut as they are. The input and the answer are sequences of
    tensors, and the answer always comes back in full precision. `stops` are the shares of the head's
    time at which a race may stop it.
    """

    repeats = True

    def __init__(
        self, model: Layered, cut: int, transport: Transport, stops: Sequence[float] = ()
    ) -> None:
        self.model = model
        self.cut = cut
        self.stops = stops
        self.last = len(model.layers)
        head = model.heads[cut]
        self._head = head.work
        self._tail = model.tails[cut]
        weight_bytes = head.weights * BYTES_PER_VALUE
        self.memory_bytes = weight_bytes + head.largest_bytes
        load = loading_work(weight_bytes, is_timed=model.is_load_timed)
        self.load_work: Work = load if cut else Work()
        self._element = element_of(transport.encoding)
        self._sent = model.boundary(cut)
        self._answer = model.reply or model.output
        self._answer_work = self._answer.work("float32")
        size, self._pack, self._unpack = crossing_at(model, cut, transport.encoding)
        self.footprint = Footprint(weight_bytes, max(head.peak_bytes, size))
        if cut < self.last:
            request = Vector(size, "bytes")
            reply = Vector(self._answer.size("float32"), "bytes")
            op = f"tail-{cut}-{self._element}"
            self.call = Call(model.id, op, request, reply, transport._replace(encoding="float32"))

    @override
    async def infer(self, host: Host, x: Tensors) -> Tensors:
        tensors = x
        if self.cut:
            if self.model.reloads:
                await host.step("load", self.load_work, lambda: None)
            run = partial(self.model.run, 0, self.cut, x)
            tensors = await host.step("head", self._head, run, stops=self.stops)
        if not self.call:
            return tensors
        data = await host.step("pack", self._pack, lambda: self._sent.pack(tensors, self._element))
        reply = await self.call.ask(host, data)
        return await host.step(
            "unpack", self._answer_work, lambda: self._answer.unpack(reply, "float32")
        )

    @override
    async def infer_scored(self, host: Host, x: Tensors) -> Scored:
        answer = await self.infer(host, x)
        return Scored(answer, top_probability(self._answer.real(answer)))

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        tensors = await host.step(
            "unpack", self._unpack, lambda: self._sent.unpack(values, self._element)
        )
        answer = await host.step(
            "tail", self._tail, lambda: self.model.run(self.cut, self.last, tensors)
        )
        return await host.step(
            "pack", self._answer_work, lambda: self._answer.pack(answer, "float32")
        )


def top_probability(answer: Tensors) -> float:
    """From the first output that has several values: probabilities as they are, or else logits."""
    scores = next(tensor for tensor in answer if tensor.size > 1).astype(np.float64).ravel()
    if scores.min() >= 0 and abs(scores.sum() - 1) < _ROUNDED_SUM:
        return float(scores.max())
    return float(1 / np.exp(scores - scores.max()).sum())
