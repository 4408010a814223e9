"""T.4: the server's file and the device's."""

from pathlib import Path

import numpy as np

from protocol import files
from protocol.elm.network import HiddenLayer, Scaler, outputs_for
from protocol.elm.training import DevicePart


def save_server(layer: HiddenLayer, path: Path) -> None:
    facts = {"model": layer.id, "steepness": layer.steepness, "step": layer.step}
    files.write_atomically(path, files.pack("server", {"weights": layer.weights, "bias": layer.bias}, facts))


def load_server(path: Path) -> HiddenLayer:
    tensors, facts = files.unpack(files.read_bytes(path), "server", path)
    try:
        layer = HiddenLayer(tensors["weights"], tensors["bias"], float(facts["steepness"]), float(facts["step"]))
        hidden, _ = layer.weights.shape
        sound = layer.bias.shape == (hidden,) and layer.id == facts["model"]
    except (KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise files.damaged(path, "server")
    return layer


def save_device(part: DevicePart, path: Path) -> None:
    tensors = {"keys": part.keys, "betas": part.betas, "low": part.scaler.low, "high": part.scaler.high}
    facts = {"model": part.model, "labels": part.labels, "columns": part.columns}
    files.write_atomically(path, files.pack("device", tensors, facts), secret=True)


def load_device(path: Path) -> DevicePart:
    tensors, facts = files.unpack(files.read_bytes(path), "device", path)
    try:
        scaler = Scaler(tensors["low"], tensors["high"])
        part = DevicePart(facts["model"], tensors["keys"], tensors["betas"], scaler, facts["labels"], facts["columns"])
        sound = _fits_together(part)
    except (KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise files.damaged(path, "device")
    return part


def _fits_together(part: DevicePart) -> bool:
    (keys, features), (betas, _, outputs) = part.keys.shape, part.betas.shape
    return (
        len(bytes.fromhex(part.model)) == 8
        and isinstance(part.labels, list)
        and (betas, outputs) == (keys, outputs_for(len(part.labels)))
        and part.scaler.low.shape == part.scaler.high.shape == (features,)
        and part.keys.dtype.kind == "i"
        and bool((np.sort(part.keys) == np.arange(features)).all())
    )
