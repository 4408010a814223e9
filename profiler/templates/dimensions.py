"""Tells the batch of a model from the dynamic dimensions that only its user knows."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from profiler.base.errors import InputError
from protocol.errors import ModelError
from protocol.layered.model import Binding

_BATCH = re.compile(r"batch([ _-]?(size|dim))?", re.IGNORECASE)
_BATCH_IF_FIRST = re.compile(r".*batch.*|[nb]|bs|none|\?|unk_+\d+|.*\[0\]", re.IGNORECASE)
"""Short names, the names that exporters make up, and an axis that has no name."""


class Input(NamedTuple):
    """One input of a graph. A dynamic axis goes by the name that `dims` has for it."""

    name: str
    axes: list[int | str]

    def __str__(self) -> str:
        return f"{self.name} is {' x '.join(map(str, self.axes))}"


def batches_of(path: Path, inputs: list[Input], given: Mapping[str, int]) -> dict[str, int]:
    """The size 1 for each batch that has no size yet.

    A model's time grows with any other dimension, so one that has no size is an error.
    """
    dynamic = [axis for one in inputs for axis in one.axes if isinstance(axis, str)]
    unbound = [name for name in dict.fromkeys(dynamic) if name not in given]
    unknown = [name for name in unbound if not _is_batch(name, inputs)]
    if unknown:
        example = next(one for one in inputs if unknown[0] in one.axes)
        flags = " ".join(f"--dim {shlex.quote(f'{name}=SIZE')}" for name in unknown)
        raise InputError(
            f"{path}: its input {example}, and the model's time depends on the sizes that the "
            f"file leaves open. Give those that your app uses: {flags}"
        )
    return dict.fromkeys(unbound, 1)


def _is_batch(name: str, inputs: list[Input]) -> bool:
    """The only axis of a vector is its length, as in a clip of sound."""
    holders = [one.axes for one in inputs if name in one.axes]
    is_first = all(len(axes) > 1 and name not in axes[1:] for axes in holders)
    return bool(_BATCH.fullmatch(name) or (is_first and _BATCH_IF_FIRST.fullmatch(name)))


def inputs_of(kind: str, path: Path, binding: Binding) -> list[Input]:
    """As the file states them."""
    try:
        if kind == "tflite":
            from protocol.layered.tflite.inputs import axes_of

            stated = axes_of(path, binding.member, binding.signature)
            return [Input(*one) for one in stated.items()]
        from protocol.layered.onnx.files import OnnxFile

        graph = OnnxFile(path).model.graph
    except ModelError as error:
        raise InputError(str(error)) from None
    weights = {tensor.name for tensor in graph.initializer}
    inputs = []
    for item in graph.input:
        axes = [
            axis.dim_value if axis.dim_value > 0 else axis.dim_param or f"{item.name}[{place}]"
            for place, axis in enumerate(item.type.tensor_type.shape.dim)
        ]
        if item.name not in weights:
            inputs.append(Input(item.name, axes))
    return inputs
