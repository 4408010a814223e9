"""Puts a graph's nodes in a form that can be counted and cut, and that gives the same answer."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from protocol.errors import ModelError
from protocol.layered.onnx.nodes import (
    Node,
    attributes_of,
    input_at,
    own_names,
    reads_of,
    subgraphs_of,
    with_inner,
)

_AFTER_SKIP = {
    "SkipLayerNormalization": "LayerNormalization",
    "SkipSimplifiedLayerNormalization": "SimplifiedLayerNormalization",
}
_SKIP_EPSILON = 1e-12


def in_running_order(path: Path, nodes: Sequence[Node], given: set[str]) -> list[Node]:
    """The file's own order, but that a node waits for all that it reads."""
    makers = {name: place for place, node in enumerate(nodes) for name in node.output}
    readers: list[list[int]] = [[] for _ in nodes]
    waits = [0] * len(nodes)
    for place, node in enumerate(nodes):
        for name in sorted(reads_of(node) - given, key=str):
            if name not in makers:
                raise ModelError(
                    f"{path}: damaged: {node.op_type} reads {name!r}, which nothing makes. "
                    "Export it again."
                )
            readers[makers[name]].append(place)
            waits[place] += 1
    ready = [place for place, count in enumerate(waits) if not count]
    ordered = []
    while ready:
        place = heapq.heappop(ready)
        ordered.append(nodes[place])
        for reader in readers[place]:
            waits[reader] -= 1
            if not waits[reader]:
                heapq.heappush(ready, reader)
    if len(ordered) < len(nodes):
        raise ModelError(f"{path}: damaged: its nodes form a cycle. Export it again.")
    return ordered


def branch_of(node: Node, condition: bool) -> list[Node]:
    """The nodes that an If runs, to stand in its place."""
    branch = attributes_of(node)["then_branch" if condition else "else_branch"]
    names = {name: f"{node.output[0]}/{name}" for name in own_names(branch)}
    for inner, outer in zip(branch.output, node.output, strict=False):
        if outer and inner.name in names:
            names[inner.name] = outer
    _rename(branch, names)
    constants = [_constant(tensor.name, tensor) for tensor in branch.initializer]
    results = [
        helper.make_node("Identity", [inner.name], [outer])
        for inner, outer in zip(branch.output, node.output, strict=False)
        if outer and inner.name != outer
    ]
    return [*constants, *branch.node, *results]


class Unrolled(NamedTuple):
    """A loop's passes, one after another."""

    nodes: list[Node]
    conditions: list[str]
    """The tensors that must all be true, for the loop to make every pass."""


def unrolled(node: Node, passes: int) -> Unrolled:
    """The nodes that a Loop runs in so many passes, to stand in its place."""
    stem = node.output[0]
    body = subgraphs_of(node)[0]
    shared = {tensor.name: f"{stem}/{tensor.name}" for tensor in body.initializer}
    nodes = [_constant(shared[tensor.name], tensor) for tensor in body.initializer]
    condition = input_at(node, 1) or f"{stem}/always"
    nodes.append(_constant(f"{stem}/always", numpy_helper.from_array(np.array(True))))
    carried = list(node.input[2:])
    conditions = []
    collected = []
    for number in range(passes):
        count = f"{stem}/{number}"
        nodes.append(_constant(count, numpy_helper.from_array(np.array(number, np.int64))))
        conditions.append(condition)
        names = {name: f"{count}/{name}" for name in own_names(body)} | shared
        given = [count, condition, *carried]
        names.update(zip((item.name for item in body.input), given, strict=False))
        one = onnx.GraphProto(node=body.node, output=body.output)
        _rename(one, names)
        nodes += one.node
        condition, *results = (item.name for item in one.output)
        collected.append(results[len(carried) :])
        carried = results[: len(carried)]
    for name, outer in zip(carried, node.output, strict=False):
        nodes.append(helper.make_node("Identity", [name], [outer]))
    for rows, outer in zip(zip(*collected, strict=True), node.output[len(carried) :], strict=False):
        listed = f"{outer}/rows"
        nodes.append(helper.make_node("SequenceConstruct", rows, [listed]))
        nodes.append(helper.make_node("ConcatFromSequence", [listed], [outer], axis=0, new_axis=1))
    return Unrolled(nodes, conditions if input_at(node, 1) else [])


def _constant(name: str, tensor: onnx.TensorProto) -> Node:
    return helper.make_node("Constant", [], [name], value=tensor)


def _rename(branch: onnx.GraphProto, names: Mapping[str, str]) -> None:
    nodes = list(with_inner(branch.node))
    for node in nodes:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    for graph in (branch, *(graph for node in nodes for graph in subgraphs_of(node))):
        for item in [*graph.input, *graph.output, *graph.initializer]:
            item.name = names.get(item.name, item.name)


def with_sums_apart(nodes: Sequence[Node]) -> Iterator[Node]:
    """Undo the fusion of a block's last sum with the next block's normalisation.

    Fused, they write two tensors that are both needed, which would hide the cut between the blocks.
    """
    for node in nodes:
        has_sum = node.op_type in _AFTER_SKIP and len(node.output) == 4 and node.output[3]
        if not has_sum or any(node.output[1:3]):
            yield node
            continue
        x, skip, *parameters = node.input
        bias_place = 4 if node.op_type == "SkipLayerNormalization" else 3
        whole = node.output[3]
        if input_at(node, bias_place):
            yield helper.make_node("Add", [x, node.input[bias_place]], [f"{whole}/biased"])
            x = f"{whole}/biased"
        yield helper.make_node("Add", [x, skip], [whole])
        yield helper.make_node(
            _AFTER_SKIP[node.op_type],
            [whole, *filter(None, parameters[: bias_place - 2])],
            node.output[:1],
            node.name,
            epsilon=attributes_of(node).get("epsilon", _SKIP_EPSILON),
        )


def number_classes(nodes: Sequence[Node], weights: dict[str, onnx.TensorProto]) -> bool:
    """Make a classifier answer in numbers: an array for a map of scores, a place for a class's name.

    It says whether any class had a name.
    """
    is_named = False
    for node in nodes:
        if node.op_type == "ZipMap":
            node.CopyFrom(helper.make_node("Identity", node.input, node.output))
        elif node.op_type == "ArrayFeatureExtractor":
            table = weights.get(node.input[0])
            if table and table.data_type == onnx.TensorProto.STRING:
                places = np.arange(len(table.string_data), dtype=np.int64)
                weights[table.name] = numpy_helper.from_array(places, table.name)
                is_named = True
        for attribute in node.attribute:
            if attribute.name == "classlabels_strings" and attribute.strings:
                kind = "int64s" if node.op_type == "TreeEnsembleClassifier" else "ints"
                numbers = list(range(len(attribute.strings)))
                attribute.CopyFrom(helper.make_attribute(f"classlabels_{kind}", numbers))
                is_named = True
    for node in nodes:
        is_cast = is_named and node.op_type == "Cast"
        if is_cast and attributes_of(node).get("to") == onnx.TensorProto.STRING:
            node.CopyFrom(helper.make_node("Identity", node.input, node.output))
    return is_named
