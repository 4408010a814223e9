"""Runs a graph on made-up inputs, to learn each shape as the runtime has it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import NamedTuple

import numpy as np
from onnx.helper import make_node

from protocol.errors import ModelError
from protocol.layered.graph.inputs import made_up
from protocol.layered.graph.nodes import form_of
from protocol.layered.model import Tensor, Tensors
from protocol.layered.onnx.nodes import (
    Node,
    attributes_of,
    input_at,
    made_from,
    needed_for,
)
from protocol.layered.onnx.sessions import form_in
from protocol.layered.onnx.whole import OnnxGraph
from protocol.layered.operators import DOMAINS, RECURRENT, SIZE_OPERANDS, plain_name
from protocol.layered.products import Shape
from protocol.wire import Array

_MAY_ONLY_MOVE = ("Pad", "Slice")
"""Their operands may place a window of a constant size, so they are judged by trial."""
_KEEP_TYPE = (
    "Add",
    "Conv",
    "Div",
    "Erf",
    "MatMul",
    "Mul",
    "Pow",
    "Relu",
    "Reshape",
    "Sigmoid",
    "Softmax",
    "Sub",
    "Transpose",
)
"""Each writes one tensor, of the type of its first input."""
LENGTHS_PLACE = 4
"""Of a recurrent layer's inputs, the one that gives the length of each sequence."""


class Probed(NamedTuple):
    """What is known of a graph once it has been run."""

    tensors: Mapping[str, Tensor]
    """Those that depend on the input's values. All others are constants."""
    shapes: Mapping[str, Shape]
    """Of those tensors, and of the constants that are read with them."""
    outputs: dict[str, Tensor]
    steps: Mapping[str, int]
    """The longest sequence in each tensor that gives a recurrent layer its lengths."""


def active_nodes(graph: OnnxGraph) -> list[Node]:
    """The nodes that the outputs need, and that depend on the input's values."""
    varying = made_from(graph.nodes, graph.inputs)
    working = [node for node in graph.nodes if varying.intersection(node.output)]
    active = needed_for(working, graph.outputs)
    if not active:
        raise ModelError(f"{graph.path}: it computes nothing from its input")
    return active


def probe(graph: OnnxGraph, active: Sequence[Node]) -> Probed:
    """Tensors that hold shapes become constants, and inputs that hold lengths get a usual value."""
    _check_sizes(graph)
    steps = _fill_lengths(graph, active)
    made = [name for node in active for name in node.output if name]
    read = {name for node in active for name in node.input if name}
    computed = sorted(read - {*made, *graph.inputs, *graph.weights})
    forms = _forms(graph, active, [*made, *computed, *graph.outputs])
    _fix_shapes(graph, forms | graph.inputs)
    tensors = graph.inputs | {name: forms[name] for name in made}
    shapes = {name: tuple(graph.weights[name].dims) for name in read & graph.weights.keys()}
    shapes |= {name: form.shape for name, form in (forms | graph.inputs).items()}
    return Probed(tensors, shapes, {name: forms[name] for name in graph.outputs}, steps)


def _forms(graph: OnnxGraph, active: Sequence[Node], names: Sequence[str]) -> dict[str, Tensor]:
    """Of most tensors only the shape is fetched, as a transformer's would together fill gigabytes."""
    typed = {*names, *graph.inputs}
    typed_by = {
        node.output[0]: node.input[0]
        for node in active
        if node.op_type in _KEEP_TYPE and node.domain in DOMAINS and node.input[0] in typed
    }
    fetched = {name: f"{name}/its-shape" if name in typed_by else name for name in names}
    watched = copy(graph)
    watched.nodes = []
    for node in graph.nodes:
        outlined = [name for name in node.output if name in typed_by]
        watched.nodes += [node, *(make_node("Shape", [one], [fetched[one]]) for one in outlined)]
    session = watched.session(graph.inputs, dict.fromkeys(fetched.values()))

    def forms_for(tensors: Tensors) -> dict[str, Tensor]:
        results = session.results(tensors)
        forms = {name: form_in(results[name]) for name in names if name not in typed_by}
        for name, source in typed_by.items():
            dtype = (forms.get(source) or graph.inputs[source]).dtype
            forms[name] = form_of(results[fetched[name]].numpy().tolist(), dtype)
        return forms

    forms = forms_for(made_up(list(graph.inputs.values()), np.random.default_rng(0)))
    with_ones = forms_for(_ones(graph))
    for node in active:
        if any(forms[name].shape != with_ones[name].shape for name in node.output if name):
            raise _variable_size(graph, node)
    return forms


def _fix_shapes(graph: OnnxGraph, forms: Mapping[str, Tensor]) -> None:
    """A shape that is read before a cut can then be used after it."""
    varying = made_from(graph.nodes, graph.inputs)
    unseen = []
    for node in graph.nodes:
        if node.op_type not in ("Shape", "Size") or node.input[0] not in varying:
            continue
        form = forms.get(node.input[0])
        if form is None:
            unseen.append(node.output[0])
            continue
        attributes = attributes_of(node)
        axes = form.shape[attributes.get("start") : attributes.get("end")]
        value = form.values if node.op_type == "Size" else axes
        graph.fix(node.output[0], np.array(value, np.int64))
    for name, array in graph.values_of(unseen).items():
        graph.fix(name, array)


def _ones(graph: OnnxGraph) -> Tensors:
    return [np.ones(form.shape, form.dtype) for form in graph.inputs.values()]


def _size_operands(node: Node) -> list[str]:
    return [input_at(node, place) for place in SIZE_OPERANDS.get(node.op_type, ())]


def _variable_size(graph: OnnxGraph, node: Node) -> ModelError:
    what = f"the size of what {node.op_type} writes"
    return graph.depends_on_values(what, _size_operands(node) or node.input)


def _check_sizes(graph: OnnxGraph) -> None:
    """No size may come from an input's value, for which a made-up one would stand."""
    varying = made_from(graph.nodes, graph.inputs)
    doubtful = [node for node in graph.nodes if varying.intersection(_size_operands(node))]
    for node in doubtful:
        if node.op_type not in _MAY_ONLY_MOVE:
            raise _variable_size(graph, node)
        behind = graph.inputs_behind(_size_operands(node))
        rising = [
            _rising(form, place) if name in behind else np.ones(form.shape, form.dtype)
            for place, (name, form) in enumerate(graph.inputs.items())
        ]
        session = graph.session(graph.inputs, dict.fromkeys(node.output))
        try:
            with_rising = session.results(rising)
        except ModelError:
            continue  # the model takes no such values, and the made-up ones are compared later
        try:
            with_ones = session.results(_ones(graph))
        except ModelError:
            raise _variable_size(graph, node) from None
        if any(form_in(one) != form_in(with_ones[name]) for name, one in with_rising.items()):
            raise _variable_size(graph, node)


def _rising(form: Tensor, place: int) -> Array:
    """Small numbers that differ within an input and between inputs, as a box's corners do."""
    numbers = 2 + place + np.arange(form.values) % 8
    return numbers.reshape(form.shape).astype(form.dtype)


def _fill_lengths(graph: OnnxGraph, active: Sequence[Node]) -> dict[str, int]:
    """Have made-up inputs run every step of each recurrent layer, and give the steps run."""
    lengths = {
        node.input[LENGTHS_PLACE]: node
        for node in active
        if plain_name(node.op_type) in RECURRENT and input_at(node, LENGTHS_PLACE)
    }
    if not lengths:
        return {}
    behind = [name for name in graph.inputs_behind(lengths) if not graph.inputs[name].is_float]
    sizes = {size for form in graph.inputs.values() for size in form.shape}
    # The runtime refuses a length beyond its sequence. A mask or a row of ids is full with ones.
    wanted = [*lengths, *(name for node in lengths.values() for name in node.output if name)]
    for size in sorted(sizes - {0, 1}, reverse=True):
        for name in behind:
            form = graph.inputs[name]
            is_length = len(form.shape) < 2 or form.shape[-1] == 1
            graph.inputs[name] = form._replace(usual=size if is_length else 1)
        with suppress(ModelError, OverflowError):
            values = graph.values_of(wanted)
            return {name: int(values[name].max()) for name in lengths}
    for name in behind:
        graph.inputs[name] = graph.inputs[name]._replace(usual=1)
    return {name: int(value.max()) for name, value in graph.values_of(lengths).items()}
