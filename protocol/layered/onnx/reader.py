"""An ONNX file as a chain of layers."""

from collections.abc import Mapping
from pathlib import Path

from protocol.layered.graph.chain import GraphSource, LayeredGraph, in_layers
from protocol.layered.graph.nodes import Graph, Node, Stored
from protocol.layered.model import Binding
from protocol.layered.onnx import nodes, whole
from protocol.layered.onnx.quantised import Fusions
from protocol.layered.onnx.shapes import LENGTHS_PLACE, active_nodes, probe
from protocol.layered.operators import (
    INTEGER_FORMS,
    MATRIX_PRODUCTS,
    RECURRENT,
    operands_of,
    plain_name,
)


def read_bound(path: Path, binding: Binding, costs: Mapping[str, float] | None) -> LayeredGraph:
    """Read a graph, and divide it into layers. `in_layers` explains `costs`."""
    graph = whole.OnnxGraph(path, binding)
    described = _Describer(graph).described()
    source = GraphSource(
        path, described, graph.session, graph.file.digests, graph.fixed, _notes(graph)
    )
    return in_layers(source, costs)


def _notes(graph: whole.OnnxGraph) -> list[str]:
    notes = [
        f"The input {name} says how long a sequence is. It is priced at full length; "
        f"to give another, set `fixed: {{{name}: LENGTH}}` under `model`."
        for name, form in graph.inputs.items()
        if (form.usual or 0) > 1
    ]
    if graph.names_classes:
        notes.append("The model's classes have names. It answers with a class's place among them.")
    return notes


class _Describer:
    """Runs a graph, and puts it in the records that all formats share."""

    def __init__(self, graph: whole.OnnxGraph) -> None:
        self._graph = graph
        self._active = active_nodes(graph)
        self._probed = probe(graph, self._active)
        self._fusions = Fusions(self._active)

    def described(self) -> Graph:
        graph, probed = self._graph, self._probed
        read = {name for node in self._active for name in node.input if name}
        in_file = graph.file.model.graph.node
        return Graph(
            title=str(graph.path),
            inputs=graph.inputs,
            outputs=probed.outputs,
            nodes=[self._node(node) for node in self._active],
            tensors=probed.tensors,
            shapes=probed.shapes,
            stored={name: Stored(*graph.stored_as(name)) for name in read - probed.tensors.keys()},
            names={name for node in in_file for name in (node.name, node.op_type)},
            functions=graph.file.functions,
            fused=self._fusions.inside,
        )

    def _node(self, node: nodes.Node) -> Node:
        return Node(
            name=node.name,
            label=node.op_type,
            op_type=node.op_type,
            input=tuple(node.input),
            output=tuple(node.output),
            attributes=nodes.attributes_of(node),
            domain=node.domain,
            precision=self._precision(node),
            is_part=self._fusions.is_part(node),
            share=self._share(node),
        )

    def _share(self, node: nodes.Node) -> float:
        steps = self._probed.steps.get(nodes.input_at(node, LENGTHS_PLACE))
        if steps is None or plain_name(node.op_type) not in RECURRENT:
            return 1
        return steps / self._probed.shapes[node.input[0]][0]

    def _precision(self, node: nodes.Node) -> str:
        """Integers of 16 bits are priced as fp16, and anything of 8 bits or fewer as int8."""
        if node.op_type in INTEGER_FORMS:
            return "int8"
        widths = [self._quantised_bytes(name) for name in operands_of(node.op_type, node.input)[:2]]
        # A runtime has kernels for narrow weights alone in a matrix product, but not in a convolution.
        is_quantised = any if plain_name(node.op_type) in MATRIX_PRODUCTS else all
        if len(widths) == 2 and widths[1] and is_quantised(widths):
            return "int8" if max(widths) <= 1 else "fp16"
        written = [self._probed.tensors[name].dtype for name in node.output if name]
        return "fp16" if any("float16" in dtype for dtype in written) else "fp32"

    def _quantised_bytes(self, name: str) -> float:
        """Of one value of a tensor before it was dequantised, or 0 if it never was."""
        if name not in self._probed.tensors:
            return self._graph.stored_as(name)[1] if self._graph.is_dequantised(name) else 0
        source = self._fusions.source_of(name)
        if source is None:
            return 0
        return 2 if self._probed.tensors[source].dtype.endswith(("16", "32")) else 1
