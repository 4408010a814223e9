"""The two ways to run a classifier that cannot be divided. Each answers with a class number."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

import numpy as np
from typing_extensions import override

from protocol.host import Host, Work
from protocol.strategy import Call, Footprint, Scored, Strategy, Transport, Vector
from protocol.weights import BYTES_PER_VALUE
from protocol.wire import Array


class Classifier(NamedTuple):
    """A trained model, as strategies see it."""

    id: str
    features: int
    classes: int
    on_device: Work
    on_server: Work
    memory_bytes: float
    probabilities: Callable[[Array], Array]
    """Of each class, for one scaled row."""

    async def score(self, host: Host, x: Array, *, on_server: bool = False) -> Scored:
        """The class of a scaled input, and its probability."""

        def best() -> Scored:
            probabilities = self.probabilities(x)
            return Scored(int(probabilities.argmax()), float(probabilities.max()))

        return await host.step("model", self.on_server if on_server else self.on_device, best)

    async def classify(self, host: Host, x: Array, *, on_server: bool = False) -> int | None:
        """The class alone."""
        scored = await self.score(host, x, on_server=on_server)
        return int(scored.answer) if scored else None


class OnDevice(Strategy):
    """All of it on the device."""

    repeats = True

    def __init__(self, model: Classifier) -> None:
        self.model = model
        self.memory_bytes = model.memory_bytes
        vectors_bytes = (model.features + model.classes) * BYTES_PER_VALUE
        self.footprint = Footprint(model.memory_bytes, vectors_bytes)

    @override
    async def infer(self, host: Host, x: Array) -> int | None:
        return await self.model.classify(host, x)

    @override
    async def infer_scored(self, host: Host, x: Array) -> Scored:
        return await self.model.score(host, x)


class OnServer(Strategy):
    """The plain input goes up, and the class number that `classify` gives there comes back."""

    call: Call
    repeats = True

    def __init__(
        self,
        model_id: str,
        features: int,
        classify: Callable[[Host, Array], Awaitable[int | None]],
        transport: Transport,
    ) -> None:
        self._classify = classify
        self.call = Call(model_id, "label", Vector(features), Vector(1, "uint32"), transport)

    @override
    async def infer(self, host: Host, x: Array) -> int | None:
        reply = await self.call.ask(host, x)
        return None if reply is None else int(reply[0])

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return np.array([await self._classify(host, values)])
