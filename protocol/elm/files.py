"""T.4: the server's file and the device's."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from protocol import files, seal
from protocol.atomic import write_atomically
from protocol.elm.network import WEIGHT_LEVELS, HiddenLayer, Scaler, outputs_for
from protocol.elm.trainer import Activation, DevicePart
from protocol.errors import ModelError
from protocol.wire import Array


def save_server(layer: HiddenLayer, path: Path) -> None:
    """Write the server's side of a model: its hidden layer."""
    facts = {"model": layer.id, "steepness": layer.steepness, "step": layer.step}
    write_atomically(
        path, files.pack("server", {"weights": layer.weights, "bias": layer.bias}, facts)
    )


def load_server(path: Path) -> HiddenLayer:
    """Read what `save_server` wrote."""
    tensors, facts = files.unpack(files.read_bytes(path), "server", path)
    try:
        layer = HiddenLayer(
            tensors["weights"],
            tensors["bias"],
            _positive(facts["steepness"]),
            _positive(facts["step"]),
        )
        hidden, _ = layer.weights.shape
        sound = (
            layer.bias.shape == (hidden,)
            and layer.id == facts["model"]
            and _is_in_whole_steps(layer)
        )
    except (KeyError, TypeError, ValueError, OverflowError):
        sound = False
    if not sound:
        raise files.damaged(path, "server")
    return layer


def save_device(part: DevicePart, path: Path, passphrase: str | None = None) -> None:
    """Write the device's side of a model, sealed if there is a passphrase."""
    tensors = {
        "keys": part.keys,
        "betas": part.betas,
        "low": part.scaler.low,
        "high": part.scaler.high,
    }
    tensors |= {"bias": part.activation.bias, "pad_key": np.frombuffer(part.pad_key, np.uint8)}
    facts = {"model": part.model, "labels": part.labels, "columns": part.columns}
    data = files.pack(
        "device",
        tensors,
        facts | {"steepness": part.activation.steepness, "step": part.activation.step},
    )
    write_atomically(path, data if passphrase is None else seal.seal(data, passphrase), secret=True)


def load_device(path: Path, passphrase: Callable[[], str] | None = None) -> DevicePart:
    """`passphrase` is asked for only if the file is sealed."""
    data = files.read_bytes(path)
    if seal.is_sealed(data):
        if passphrase is None:
            raise ModelError(f"{path}: it is sealed, and needs its passphrase.")
        data = seal.unseal(data, passphrase(), path)
    tensors, facts = files.unpack(data, "device", path)
    try:
        part = DevicePart(
            facts["model"],
            tensors["keys"],
            tensors["betas"],
            Scaler(tensors["low"], tensors["high"]),
            facts["labels"],
            Activation(tensors["bias"], _positive(facts["steepness"]), _positive(facts["step"])),
            facts["columns"],
            tensors["pad_key"].tobytes(),
        )
        sound = _fits_together(part)
    except (KeyError, TypeError, ValueError, OverflowError):
        sound = False
    if not sound:
        raise files.damaged(path, "device")
    return part


def _positive(fact: float) -> float:
    if not 0 < float(fact) < math.inf:
        raise ValueError
    return float(fact)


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
