"""Small questions about nodes and their types of number."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from onnx import helper

from protocol.layered.graph.nodes import UNSENDABLE, needed_steps

Node = Any

NARROW_FLOATS: dict[str, np.dtype[Any]] = {
    "BFLOAT16": np.dtype(ml_dtypes.bfloat16),
    "FLOAT8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "FLOAT8E4M3FNUZ": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "FLOAT8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "FLOAT8E5M2FNUZ": np.dtype(ml_dtypes.float8_e5m2fnuz),
}
"""ONNX's floats that NumPy lacks, by ONNX's name for them."""
_TYPE_NAMES = {number: name for name, number in onnx.TensorProto.DataType.items()}
_PACKED_BYTES = {"INT4": 0.5, "UINT4": 0.5, "FLOAT4E2M1": 0.5, "INT2": 0.25, "UINT2": 0.25}


def dtype_of(element: int) -> str:
    """NumPy's name for one of ONNX's types."""
    name = _TYPE_NAMES.get(element, "UNDEFINED")
    if name in NARROW_FLOATS:
        return NARROW_FLOATS[name].name
    if name in (*_PACKED_BYTES, "STRING", "UNDEFINED"):
        return UNSENDABLE
    return str(helper.tensor_dtype_to_np_dtype(element).name)


def element_of(dtype: str) -> int:
    """ONNX's number for one of NumPy's types."""
    for name, narrow in NARROW_FLOATS.items():
        if narrow.name == dtype:
            return int(onnx.TensorProto.DataType.Value(name))
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def width_of(element: int) -> float:
    """The bytes of one value."""
    name = _TYPE_NAMES.get(element, "UNDEFINED")
    return _PACKED_BYTES.get(name) or np.dtype(dtype_of(element)).itemsize


def attributes_of(node: Node) -> dict[str, Any]:
    """A node's attributes as Python values, by name."""
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def input_at(node: Node, place: int) -> str:
    """The name of an optional input, which is empty if the node lacks it."""
    return str(node.input[place]) if place < len(node.input) else ""


def subgraphs_of(node: Node) -> list[onnx.GraphProto]:
    """The graphs that a node holds, as a branch or a loop does."""
    return [one.g for one in node.attribute if one.type == onnx.AttributeProto.GRAPH]


def with_inner(nodes: Iterable[Node]) -> Iterator[Node]:
    """These nodes, and those of the graphs that they hold."""
    for node in nodes:
        yield node
        for graph in subgraphs_of(node):
            yield from with_inner(graph.node)


def own_names(graph: onnx.GraphProto) -> set[str]:
    """The tensors that a graph defines, as against those that it takes from around it."""
    names = {item.name for item in [*graph.input, *graph.initializer]}
    return names | {name for node in graph.node for name in node.output if name}


def reads_of(node: Node) -> set[str]:
    """The tensors that a node reads, with those that its own graphs take from around it."""
    names = set(node.input)
    for graph in subgraphs_of(node):
        inner = {item.name for item in graph.output}.union(*map(reads_of, graph.node))
        names |= inner - own_names(graph)
    return names - {""}


def needed_for(
    nodes: Sequence[Node], names: Iterable[str], given: Collection[str] = ()
) -> list[Node]:
    """The nodes that make these tensors, short of those `given`. All are in running order."""
    writing = [node for node in nodes if node.output]
    return needed_steps(writing, names, reads_of, attrgetter("output"), given)


def made_from(nodes: Sequence[Node], names: Iterable[str]) -> set[str]:
    """These tensors, and all that depend on their values and not just on their shapes."""
    reached = set(names)
    for node in nodes:
        if node.op_type not in ("Shape", "Size") and not reached.isdisjoint(node.input):
            reached.update(name for name in node.output if name)
    return reached
