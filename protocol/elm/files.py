"""T.4: the server's file and the device's."""

from pathlib import Path

from protocol import files
from protocol.elm.network import HiddenLayer, Scaler
from protocol.elm.training import DevicePart


def save_server(layer: HiddenLayer, path: Path) -> None:
    facts = {"model": layer.id, "steepness": layer.steepness, "step": layer.step}
    files.write_atomically(path, files.pack("server", {"weights": layer.weights, "bias": layer.bias}, facts))


def load_server(path: Path) -> HiddenLayer:
    tensors, facts = files.unpack(files.read_bytes(path), "server", path)
    return HiddenLayer(tensors["weights"], tensors["bias"], facts["steepness"], facts["step"])


def save_device(part: DevicePart, path: Path) -> None:
    tensors = {"keys": part.keys, "betas": part.betas, "low": part.scaler.low, "high": part.scaler.high}
    facts = {"model": part.model, "labels": part.labels, "columns": part.columns}
    files.write_atomically(path, files.pack("device", tensors, facts), secret=True)


def load_device(path: Path) -> DevicePart:
    tensors, facts = files.unpack(files.read_bytes(path), "device", path)
    scaler = Scaler(tensors["low"], tensors["high"])
    return DevicePart(facts["model"], tensors["keys"], tensors["betas"], scaler, facts["labels"], facts["columns"])
