"""What a graph's file states: its models, its inputs, and which of their open axes is a batch."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from profiler.base.errors import InputError
from profiler.templates.records import InitSource
from protocol.layered.model import Binding

Inputs = dict[str, list[int | str]]
"""The axes of each input. An open one goes by the name that `dims` has for it."""
_BATCH = re.compile(r"batch([ _-]?(size|dim))?", re.IGNORECASE)
_BATCH_IF_FIRST = re.compile(r".*batch.*|[nb]|bs|none|\?|unk_+\d+|.*\[0\]", re.IGNORECASE)
"""Short names, the names that exporters make up, and an axis that has no name."""


def members_of(source: InitSource) -> list[str]:
    """The models in a bundle, or none for any other source."""
    if source.kind != "tflite":
        return []
    from protocol.layered.tflite.bundles import members

    return members(source.path)


def inputs_of(source: InitSource, binding: Binding) -> Inputs:
    """As the file states them."""
    if source.kind == "tflite":
        from protocol.layered.tflite.inputs import axes_of

        return axes_of(source.path, binding.member, binding.signature)
    from protocol.layered.onnx.files import OnnxFile

    graph = OnnxFile(source.path).model.graph
    weights = {tensor.name for tensor in graph.initializer}
    return {
        item.name: [
            axis.dim_value if axis.dim_value > 0 else axis.dim_param or f"{item.name}[{place}]"
            for place, axis in enumerate(item.type.tensor_type.shape.dim)
        ]
        for item in graph.input
        if item.name not in weights
    }


def open_axes(inputs: Inputs) -> list[str]:
    """The name of each, once."""
    names = (axis for axes in inputs.values() for axis in axes if isinstance(axis, str))
    return list(dict.fromkeys(names))


def batches_of(path: Path, inputs: Inputs, given: Mapping[str, int]) -> dict[str, int]:
    """The size 1 for each batch that has no size yet.

    A model's time grows with any other dimension, so one that has no size is an error.
    """
    unbound = [name for name in open_axes(inputs) if name not in given]
    if unknown := [name for name in unbound if not _is_batch(name, inputs)]:
        example = next(name for name, axes in inputs.items() if unknown[0] in axes)
        flags = " ".join(f"--dim {shlex.quote(f'{name}=SIZE')}" for name in unknown)
        raise InputError(
            f"{path}: its input {example} is {' x '.join(map(str, inputs[example]))}, and the model's time "
            f"depends on the sizes that the file leaves open. Give those that your app uses: {flags}"
        )
    return dict.fromkeys(unbound, 1)


def _is_batch(name: str, inputs: Inputs) -> bool:
    """The only axis of a vector is its length, as in a clip of sound."""
    holders = [axes for axes in inputs.values() if name in axes]
    is_first = all(len(axes) > 1 and name not in axes[1:] for axes in holders)
    return bool(_BATCH.fullmatch(name) or (is_first and _BATCH_IF_FIRST.fullmatch(name)))
