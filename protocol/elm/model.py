"""An ELM as strategies see it: a shape, the trained parts at hand, and the steps that use them."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from protocol.elm.network import HiddenLayer, decide, hidden_values, outputs_for
from protocol.elm.ring import RingLayer
from protocol.elm.trainer import DevicePart
from protocol.host import Host, Work
from protocol.weights import BYTES_PER_VALUE, Arrays, Residency, Weights
from protocol.wire import Array


@dataclass(eq=False)
class Elm:
    """With no `layer` and no `part` it can be priced but not evaluated.

    A real device or server has one of them.
    """

    features: int
    hidden: int
    classes: int
    keys: int
    layer: HiddenLayer | None = None
    part: DevicePart | None = None
    on_device: Residency = field(default_factory=Residency)
    on_server: Residency = field(default_factory=Residency)

    def __post_init__(self) -> None:
        self._hidden_work = Work(
            macs=self.hidden * self.features,
            sigmoids=self.hidden,
            weight_bytes=self.layer_values * BYTES_PER_VALUE,
        )
        beta_values = self.beta_values
        self._output_work = Work(macs=beta_values, weight_bytes=beta_values * BYTES_PER_VALUE)

    @classmethod
    def for_server(cls, layer: HiddenLayer) -> Self:
        """The model as a server has it: the hidden layer alone."""
        hidden, features = layer.weights.shape
        return cls(features, hidden, 2, 2, layer=layer)

    @classmethod
    def for_device(cls, part: DevicePart) -> Self:
        """The model as a device has it: all but the hidden layer's weights."""
        keys, features = part.keys.shape
        return cls(features, part.betas.shape[1], len(part.labels), keys, part=part)

    @property
    def id(self) -> str:
        """The name by which a request asks for this model."""
        if self.part:
            return self.part.model
        return self.layer.id if self.layer else "0" * 16

    @property
    def layer_values(self) -> int:
        """How many weights and biases the hidden layer has."""
        return self.hidden * (self.features + 1)

    @property
    def beta_values(self) -> int:
        """How many weights one key's output layer has."""
        return self.hidden * outputs_for(self.classes)

    @property
    def key_values(self) -> int:
        """Of one key and its beta."""
        return self.features + self.beta_values

    @cached_property
    def key_weights(self) -> Weights:
        """A group (key, beta) for each key."""
        groups = list(zip(self.part.keys, self.part.betas, strict=True)) if self.part else []
        return Weights(self.key_values, self.on_device, groups)

    @cached_property
    def layer_weights(self) -> Weights:
        """The server's (W, b)."""
        groups = [(self.layer.weights, self.layer.bias)] if self.layer else []
        return Weights(self.layer_values, self.on_server, groups)

    @cached_property
    def ring(self) -> RingLayer:
        """The hidden layer in whole numbers, for masked inputs."""
        assert self.layer
        return RingLayer(self.layer)

    @cached_property
    def whole_on_device(self) -> Weights:
        """The weights of both layers, as the device loads them."""
        return Weights(self.layer_values + self.beta_values, self.on_device, self._whole)

    @cached_property
    def whole_on_server(self) -> Weights:
        """The weights of both layers, as the server loads them."""
        return Weights(self.layer_values + self.beta_values, self.on_server, self._whole)

    @cached_property
    def _whole(self) -> list[Arrays]:
        """(W, b, beta) for plain inputs.

        It is the first key's ELM, with the key folded into W's columns.
        """
        if not (self.layer and self.part):
            return []
        weights = np.ascontiguousarray(self.layer.weights[:, np.argsort(self.part.keys[0])])
        return [(weights, self.layer.bias, self.part.betas[0])]

    async def classify(self, host: Host, x: Array, *, on_server: bool = False) -> int:
        """The whole model on a plain input, with its weights loaded as they are on that side."""
        whole = self.whole_on_server if on_server else self.whole_on_device
        return await self.classify_with(whole, host, x)

    async def classify_with(self, whole: Weights, host: Host, x: Array) -> int:
        """The class of a plain input, with both layers run on one host."""
        held = await whole.get(host)
        return await self.output_step(host, held, await self.hidden_step(host, held, x))

    def hidden_step(self, host: Host, held: Arrays, x: Array) -> Awaitable[Array]:
        """G(W x + b), where `held` starts with W and b."""
        steepness = self.layer.steepness if self.layer else 1.0
        return host.step(
            "hidden", self._hidden_work, lambda: hidden_values(held[0], held[1], steepness, x)
        )

    def output_step(self, host: Host, held: Arrays, hidden: Array) -> Awaitable[int]:
        """The class number from H beta, where `held` ends with beta."""
        return host.step("output", self._output_work, lambda: int(decide(hidden @ held[-1])))
