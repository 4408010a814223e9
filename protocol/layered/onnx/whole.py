"""A whole graph, with its sizes bound and its branches settled."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from onnx import numpy_helper

from protocol.errors import ModelError
from protocol.layered.graph.inputs import StatedInput, bound, fixed_value, made_up
from protocol.layered.graph.nodes import END_EARLIER, UNSENDABLE
from protocol.layered.model import Binding, Tensor
from protocol.layered.onnx import rewrites
from protocol.layered.onnx.files import OnnxFile
from protocol.layered.onnx.nodes import (
    Node,
    attributes_of,
    dtype_of,
    input_at,
    made_from,
    needed_for,
    reads_of,
    subgraphs_of,
    width_of,
)
from protocol.layered.onnx.sessions import OnnxSession, Runtime
from protocol.layered.operators import RESHAPING
from protocol.wire import Array

_LAYOUT = (*RESHAPING, "Transpose")
_SCALING = ("Add", "Div", "Mul", "Sub")
_MOST_UNROLLED = 5000


class OnnxGraph:
    """`nodes` are those that the outputs need, in running order."""

    def __init__(self, path: Path, binding: Binding) -> None:
        self.path = path
        self.file = OnnxFile(path)
        stored = self.file.model.graph
        self._runtime = Runtime(path, self.file.model)
        self.weights = {tensor.name: tensor for tensor in stored.initializer}
        free = [item for item in stored.input if item.name not in self.weights]
        dims = dict(binding.dims)
        self.inputs = bound(str(path), [_stated(path, item, dims) for item in free], dims)
        self.fixed = {
            name: fixed_value(str(path), name, value, self.inputs) for name, value in binding.fixed
        }
        for name, value in self.fixed.items():
            del self.inputs[name]
            self.fix(name, value)
        self.names_classes = rewrites.number_classes(stored.node, self.weights)
        self.outputs = list(dict.fromkeys(binding.outputs or (one.name for one in stored.output)))
        self.nodes = self._ordered(stored.node)
        self._check_outputs([one.name for one in stored.output])
        self._settle_branches()
        self.nodes = list(rewrites.with_sums_apart(self.nodes))
        self._makers = {name: node for node in self.nodes for name in node.output if name}

    def fix(self, name: str, value: Array) -> None:
        """Make a tensor a constant."""
        self.weights[name] = numpy_helper.from_array(value, name)

    def session(
        self,
        inputs: Mapping[str, Tensor],
        outputs: Mapping[str, Tensor | None],
        threads: int | None = None,
    ) -> OnnxSession:
        """What it takes to get `outputs` from `inputs`."""
        nodes = needed_for(self.nodes, outputs, {*inputs, *self.weights})
        read = set(outputs).union(*map(reads_of, nodes))
        read -= {name for node in nodes for name in node.output}
        weights = [tensor for name, tensor in self.weights.items() if name in read]
        return OnnxSession(self._runtime, nodes, weights, inputs, outputs, threads)

    def values_of(self, names: Iterable[str]) -> dict[str, Array]:
        """What these tensors hold, for a made-up input."""
        wanted = dict.fromkeys(names)
        if not wanted:
            return {}
        example = made_up(list(self.inputs.values()), np.random.default_rng(0))
        return dict(zip(wanted, self.session(self.inputs, wanted)(example), strict=True))

    def inputs_behind(self, names: Iterable[str]) -> list[str]:
        """The inputs on whose values these tensors depend."""
        wanted = set(names)
        return [name for name in self.inputs if wanted & made_from(self.nodes, [name])]

    def depends_on_values(self, what: str, names: Iterable[str]) -> ModelError:
        """The error for something that these tensors decide, with its cures."""
        behind = self.inputs_behind(names)
        if not behind:
            return ModelError(f"{self.path}: {what} changes from run to run; export it without")
        least = min(behind, key=lambda name: self.inputs[name].values)
        cure = END_EARLIER
        if len(self.inputs) > 1:
            cure = (
                f"if that is a setting, give it as `fixed: {{{least}: VALUE}}` under `model` or "
                f"with --fix {least}=VALUE; if not, {cure}"
            )
        return ModelError(
            f"{self.path}: {what} depends on values of the input {', '.join(behind)}; {cure}"
        )

    def stored_as(self, name: str) -> tuple[str, float]:
        """The stored tensor that a constant is made of, and the bytes of one of its values.

        The bytes are 0 if the graph computes it in some other way.
        """
        maker = self._makers.get(name)
        if name in self.weights:
            return name, width_of(self.weights[name].data_type)
        if maker is None:
            return name, 0
        if maker.op_type in (*_LAYOUT, "Cast", "DequantizeLinear"):
            return self.stored_as(maker.input[0])
        if maker.op_type in _SCALING:
            roots = map(self.stored_as, maker.input)
            root, width = max(roots, key=lambda one: self._values(one[0]))
            return (root, width) if 0 < width < 4 else (name, 0)
        if maker.op_type == "QuantizeLinear":
            zero_point = input_at(maker, 2)
            return name, self.stored_as(zero_point)[1] if zero_point else 1
        value = attributes_of(maker).get("value") if maker.op_type == "Constant" else None
        return name, 0 if value is None else width_of(value.data_type)

    def is_dequantised(self, name: str) -> bool:
        """Whether a constant is made from a quantised one."""
        while name in self._makers and self._makers[name].op_type in _LAYOUT:
            name = self._makers[name].input[0]
        return name in self._makers and self._makers[name].op_type == "DequantizeLinear"

    def _values(self, name: str) -> int:
        return math.prod(self.weights[name].dims) if name in self.weights else 0

    def _ordered(self, nodes: Sequence[Node]) -> list[Node]:
        ordered = rewrites.in_running_order(self.path, nodes, {*self.inputs, *self.weights})
        return needed_for(ordered, self.outputs)

    def _check_outputs(self, own: list[str]) -> None:
        known = {*self.inputs, *self.weights}.union(*(node.output for node in self.nodes))
        for name in self.outputs:
            if not name or name not in known:
                raise ModelError(
                    f"{self.path}: it makes no tensor {name!r}; its outputs are: {', '.join(own)}"
                )

    def _settle_branches(self) -> None:
        """Put in the place of each If or Loop the nodes that it runs, with these sizes and inputs."""
        while places := [place for place, node in enumerate(self.nodes) if subgraphs_of(node)]:
            node = self.nodes[places[0]]
            before = self.nodes[: places[0]]
            inside = self._branch(node) if node.op_type == "If" else self._passes(node, before)
            self.nodes = self._ordered([*before, *inside, *self.nodes[places[0] + 1 :]])

    def _known(self, node: Node, names: Sequence[str]) -> list[Array]:
        """The values that steer a node, which must be the same for every input."""
        if made_from(self.nodes, self.inputs).intersection(names):
            raise self.depends_on_values(f"the work of {node.op_type}", names)
        return list(self.values_of(names).values())

    def _branch(self, node: Node) -> list[Node]:
        if not (input_at(node, 0) and {"then_branch", "else_branch"} <= attributes_of(node).keys()):
            raise ModelError(f"{self.path}: damaged: an If lacks a part. Export it again.")
        (condition,) = self._known(node, node.input[:1])
        return rewrites.branch_of(node, bool(condition.all()))

    def _passes(self, node: Node, before: Sequence[Node]) -> list[Node]:
        is_counted = node.op_type == "Loop" and input_at(node, 0)
        passes = int(self._known(node, node.input[:1])[0].max()) if is_counted else 0
        if 0 < passes * max(len(subgraphs_of(node)[0].node), 1) <= _MOST_UNROLLED - len(before):
            found = rewrites.unrolled(node, passes)
            whole = self.nodes
            self.nodes = [*before, *found.nodes]
            conditions = self._known(node, found.conditions)
            self.nodes = whole
            if all(condition.all() for condition in conditions):
                return found.nodes
        raise ModelError(
            f"{self.path}: Splitwatt does not count the work inside a {node.op_type}, but for a "
            f"Loop of a stated number of passes and up to {_MOST_UNROLLED:,} nodes in all. "
            "Export the model without it, or time it and use `kind: blackbox`."
        )


def _stated(path: Path, item: Any, dims: Mapping[str, int]) -> StatedInput:
    """Only `dims` can give the axes of an input that has no shape."""
    kind = item.type.tensor_type
    dtype = dtype_of(kind.elem_type)
    unnamed = (f"{item.name}[{place}]" for place in count())
    if dtype == UNSENDABLE or kind.HasField("shape"):
        axes = [
            axis.dim_value if axis.dim_value > 0 else axis.dim_param or name
            for axis, name in zip(kind.shape.dim, unnamed, strict=False)
        ]
    elif not (axes := list(takewhile(dims.__contains__, unnamed))):
        raise ModelError(
            f"{path}: it does not state the shape of its input {item.name!r}; give every axis, as "
            f"in `dims: {{'{item.name}[0]': 1, '{item.name}[1]': 64}}` under `model`, or with --dim"
        )
    return StatedInput(item.name, axes, dtype)
