"""The paper's training phase, T.1 to T.3.

It makes keys, and one output layer for each over a shared hidden layer.
"""

import math
import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from protocol.elm.network import HiddenLayer, Scaler, Solver, solve
from protocol.errors import ModelError
from protocol.wire import Array

MAX_KEYS = 10_000


class Activation(NamedTuple):
    """What a device needs to finish the hidden layer itself, when the server gives it only W x."""

    bias: Array
    steepness: float
    step: float

    @classmethod
    def of(cls, layer: HiddenLayer) -> "Activation":
        """Take all of a hidden layer but its weights."""
        return cls(layer.bias, layer.steepness, layer.step)


@dataclass(frozen=True, eq=False)
class DevicePart:
    """What stays on the device. Row k of `keys` and of `betas` belong together."""

    model: str
    keys: Array
    betas: Array
    scaler: Scaler
    labels: list[int] | list[str]
    activation: Activation
    columns: str = ""
    """How the caller turned its table into features.

    It is stored with the model and not read here.
    """
    pad_key: bytes = field(default_factory=lambda: os.urandom(32), repr=False)
    """Encrypts this device's pads on its disk."""


def check_keys(count: int, features: int) -> None:
    """Raise `ModelError` if there cannot be this many distinct keys."""
    most = min(math.factorial(min(features, 20)), MAX_KEYS)
    if most < 2:
        raise ModelError("a transposition cipher needs 2 or more features; this data has 1")
    if not 2 <= count <= most:
        cure = f"use 2 to {most:,} keys" if most > 2 else "use 2 keys"
        is_limited = most < min(count, MAX_KEYS)
        why = f"{features} features allow only {most:,} different keys; " if is_limited else ""
        raise ModelError(f"{why}{cure}, not {count}")


def draw_keys(count: int, features: int, rng: np.random.Generator) -> Array:
    """T.1: distinct permutations.

    Element i of an encrypted vector is element key[i] of the plain one.
    """
    check_keys(count, features)
    keys: dict[bytes, Array] = {}
    while len(keys) < count:
        key = rng.permutation(features).astype(np.int32)
        keys[key.tobytes()] = key
    return np.stack(list(keys.values()))


def train(
    x: Array,
    y: Array,
    *,
    hidden: int = 1000,
    keys: int = 5,
    solver: Solver = "ridge",
    steepness: float = 1.0,
    seed: np.random.SeedSequence | None = None,
    columns: str = "",
    advance: Callable[[], None] = lambda: None,
) -> tuple[HiddenLayer, DevicePart]:
    """The server's part and the device's. `advance` is called as each key is done.

    Without a seed, the layer and the keys each take their own entropy from the operating system, so
    that the weights, which the server sees, say nothing of the generator behind the keys.
    """
    labels, classes = np.unique(y, return_inverse=True)
    if len(labels) < 2:
        raise ModelError("the training rows have only one class; a classifier needs two or more")
    # Spawning changes a sequence, and the caller's must stay as it is.
    seeds = copy(seed).spawn(2) if seed else (None, None)
    layer_rng, key_rng = map(np.random.default_rng, seeds)
    permutations = draw_keys(keys, x.shape[1], key_rng)
    layer = HiddenLayer.draw(x.shape[1], hidden, solver, steepness, layer_rng)
    scaler = Scaler.fit(x)
    scaled = scaler(x).astype(np.float64)
    betas = []
    for key in permutations:
        betas.append(solve(layer(scaled[:, key]), classes, len(labels), solver).astype(np.float32))
        advance()
    stacked = np.ascontiguousarray(betas)
    return layer, DevicePart(
        layer.id, permutations, stacked, scaler, labels.tolist(), Activation.of(layer), columns
    )
