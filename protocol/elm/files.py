"""T.4: the server's file and the device's."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from protocol import files, seal
from protocol.atomic import write_atomically
from protocol.elm.network import WEIGHT_LEVELS, HiddenLayer, Scaler, outputs_for
from protocol.elm.trainer import Activation, DevicePart
from protocol.errors import ModelError
from protocol.wire import Array

_UNSOUND = (KeyError, TypeError, ValueError, OverflowError)


def save_server(layer: HiddenLayer, path: Path) -> None:
    """Write the server's side of a model: its hidden layer."""
    facts = {"model": layer.id, "steepness": layer.steepness, "step": layer.step}
    tensors = {"weights": layer.weights, "bias": layer.bias}
    write_atomically(path, files.pack("server", tensors, facts))


def load_server(path: Path) -> HiddenLayer:
    """Read what `save_server` wrote."""
    tensors, facts = files.unpack(files.read_bytes(path), "server", path)
    with suppress(*_UNSOUND):
        layer = HiddenLayer(tensors["weights"], tensors["bias"], *_steepness_and_step(facts))
        hidden, _ = layer.weights.shape
        is_whole = layer.bias.shape == (hidden,) and layer.id == facts["model"]
        if is_whole and _is_in_whole_steps(layer):
            return layer
    raise files.damaged(path, "server")


def save_device(part: DevicePart, path: Path, passphrase: str | None = None) -> None:
    """Write the device's side of a model, sealed if there is a passphrase."""
    tensors = {
        "keys": part.keys,
        "betas": part.betas,
        "low": part.scaler.low,
        "high": part.scaler.high,
    }
    tensors |= {"bias": part.activation.bias, "pad_key": np.frombuffer(part.pad_key, np.uint8)}
    facts: dict[str, Any] = {"model": part.model, "labels": part.labels, "columns": part.columns}
    facts |= {"steepness": part.activation.steepness, "step": part.activation.step}
    data = files.pack("device", tensors, facts)
    write_atomically(path, data if passphrase is None else seal.seal(data, passphrase), secret=True)


def load_device(path: Path, passphrase: Callable[[], str] | None = None) -> DevicePart:
    """`passphrase` is asked for only if the file is sealed."""
    data = files.read_bytes(path)
    if seal.is_sealed(data):
        if passphrase is None:
            raise ModelError(f"{path}: it is sealed, and needs its passphrase.")
        data = seal.unseal(data, passphrase(), path)
    tensors, facts = files.unpack(data, "device", path)
    with suppress(*_UNSOUND):
        part = DevicePart(
            facts["model"],
            tensors["keys"],
            tensors["betas"],
            Scaler(tensors["low"], tensors["high"]),
            facts["labels"],
            Activation(tensors["bias"], *_steepness_and_step(facts)),
            facts["columns"],
            tensors["pad_key"].tobytes(),
        )
        if _fits_together(part):
            return part
    raise files.damaged(path, "device")


def _steepness_and_step(facts: Mapping[str, Any]) -> tuple[float, float]:
    both = float(facts["steepness"]), float(facts["step"])
    if not all(0 < one < math.inf for one in both):
        raise ValueError
    return both


def _are_real(*tensors: Array) -> bool:
    return all(
        tensor.size and tensor.dtype.kind == "f" and np.isfinite(tensor).all() for tensor in tensors
    )


def _is_in_whole_steps(layer: HiddenLayer) -> bool:
    """Masking multiplies by the number of steps, so other weights would give wrong answers."""
    if not _are_real(layer.weights, layer.bias):
        return False
    levels = np.clip(np.rint(layer.weights / layer.step), -WEIGHT_LEVELS, WEIGHT_LEVELS)
    return np.array_equal(levels * layer.step, layer.weights)


def _fits_together(part: DevicePart) -> bool:
    keys, features = part.keys.shape
    betas, hidden, outputs = part.betas.shape
    return (
        len(bytes.fromhex(part.model)) == 8
        and isinstance(part.columns, str)
        and isinstance(part.labels, list)
        and all(isinstance(label, str | int | float) for label in part.labels)
        and _are_real(part.betas, part.scaler.low, part.scaler.high, part.activation.bias)
        and (betas, outputs) == (keys, outputs_for(len(part.labels)))
        and part.scaler.low.shape == part.scaler.high.shape == (features,)
        and (part.activation.bias.shape, len(part.pad_key)) == ((hidden,), 32)
        and part.keys.dtype.kind == "i"
        and bool((np.sort(part.keys) == np.arange(features)).all())
    )
