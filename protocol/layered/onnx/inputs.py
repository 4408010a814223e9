"""The inputs of an ONNX graph."""

from collections.abc import Mapping
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from protocol.errors import ModelError
from protocol.layered.graph.inputs import StatedInput
from protocol.layered.graph.nodes import UNSENDABLE
from protocol.layered.onnx.nodes import dtype_of


def stated(path: Path, item: Any, dims: Mapping[str, int]) -> StatedInput:
    """One input. Only `dims` can give the axes of one that has no shape."""
    dtype = dtype_of(item.type.tensor_type.elem_type)
    return StatedInput(item.name, [] if dtype == UNSENDABLE else _axes(path, item, dims), dtype)


def _axes(path: Path, item: Any, dims: Mapping[str, int]) -> list[int | str]:
    kind = item.type.tensor_type
    if kind.HasField("shape"):
        return [
            axis.dim_value if axis.dim_value > 0 else axis.dim_param or f"{item.name}[{place}]"
            for place, axis in enumerate(kind.shape.dim)
        ]
    names = (f"{item.name}[{place}]" for place in count())
    given: list[int | str] = list(takewhile(dims.__contains__, names))
    if not given:
        raise ModelError(
            f"{path}: it does not state the shape of its input {item.name!r}; give every axis, as "
            f"in `dims: {{'{item.name}[0]': 1, '{item.name}[1]': 64}}` under `model`, or with --dim"
        )
    return given
