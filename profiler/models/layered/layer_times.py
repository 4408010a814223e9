"""Finds an ONNX model's times in a machine file, whichever release wrote that file."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from devices.specs.machine import Machine

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph


def stored_times_s(
    machine: Machine, model: "LayeredGraph", outputs: Sequence[str]
) -> tuple[float, ...]:
    """Those for the machine's number of threads, or none. `outputs` are the scenario's choice."""
    if not machine.layer_times_s:
        return ()
    keys = (f"{model_id}/{machine.threads}" for model_id in _ids(model, tuple(outputs)))
    return next((machine.layer_times_s[key] for key in keys if key in machine.layer_times_s), ())


def _ids(model: "LayeredGraph", outputs: tuple[str, ...]) -> Iterator[str]:
    """Its id, and then the two that it had before. Only the model itself can tell what they were."""
    yield model.id
    source = model.source
    inputs = ", ".join(
        f"{name!r}: Tensor(shape={form.shape}, dtype={form.dtype!r}, "
        f"narrowable={form.dtype == 'float32'})"
        for name, form in source.graph.inputs.items()
    )
    fixed = [(name, value.tolist()) for name, value in source.fixed.items()]
    chosen = f"{fixed}{outputs}" if fixed or outputs else ""
    of_file = _digest(f"{{{inputs}}}{chosen}".encode() + source.digest)
    cuts = [[(name, *form[:3]) for name, form in cut.items()] for cut in model.crossing]
    yield _digest(f"{of_file}{cuts}".encode())
    yield of_file


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
