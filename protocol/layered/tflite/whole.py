"""A whole TFLite graph, with its sizes bound and the graphs that it calls written out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from operator import attrgetter

import numpy as np

from protocol.errors import ModelError
from protocol.layered.graph.inputs import bound, fixed_value
from protocol.layered.graph.nodes import END_EARLIER, Graph, Node, Stored, form_of, needed_steps
from protocol.layered.model import Binding, Tensor
from protocol.layered.products import PRODUCTS, Shape
from protocol.layered.tflite.files import Operation, TensorDef, TfliteFile
from protocol.layered.tflite.inputs import names_of, stated
from protocol.layered.tflite.operators import node_of
from protocol.layered.tflite.shapes import TrialRun, stated_shape
from protocol.wire import Array

_MOST_OPERATIONS = 200_000
_MOST_NESTED = 20
_LOOPS = ("STABLEHLO_WHILE", "WHILE")
_CALLS = (*_LOOPS, "IF", "STABLEHLO_CASE", "STABLEHLO_COMPOSITE")
_SAME_MEMORY = ("Cast", "DequantizeLinear", "Reshape", "Transpose")
_FOLDED: dict[str, Callable[..., Array]] = {
    "ADD": np.add,
    "EQUAL": np.equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_NOT": np.logical_not,
    "LOGICAL_OR": np.logical_or,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "MUL": np.multiply,
    "NOT_EQUAL": np.not_equal,
    "SUB": np.subtract,
    **dict.fromkeys(("CAST", "RESHAPE", "SQUEEZE"), lambda value, *_: value),
    "STRIDED_SLICE": lambda value, begin, *_: value[tuple(begin)],
}
"""What the condition of a counted loop is made of. Each is used only to give one number."""


class TfliteGraph:
    """`graph` is for counting. `names`, `known` and `operations` are for running its parts."""

    def __init__(self, file: TfliteFile, binding: Binding) -> None:
        self.file = file
        self.signature = file.signature(binding.signature)
        self.names = names_of(file, self.signature)
        self.indices = {name: index for index, name in self.names.items()}
        self._main = main = file.subgraphs[self.signature.subgraph]
        self._nodes: list[Node] = []
        self._tensors: dict[str, Tensor] = {}
        self._shapes: dict[str, Shape] = {}
        self._stored: dict[str, Stored] = {}
        self.known: dict[str, Array] = {}
        """The values of small constants, and of all that `fixed` gives."""
        self._steps = count()
        inputs = self._bind(binding)
        given = [self._index_of(name) for name in binding.outputs]
        wanted = given or main.outputs
        # The state for the next run is stored only by the whole model.
        operations = [one for one in main.operations if one.outputs or not given]
        self.operations = needed_steps(
            operations, wanted, attrgetter("inputs"), attrgetter("outputs")
        )
        self._walk(self.signature.subgraph, self.operations, self.names, depth=0)
        self.graph = self._described(inputs, wanted)

    def _bind(self, binding: Binding) -> dict[str, Tensor]:
        title = self.file.title
        free, usual = stated(self.file, self.signature)
        inputs = bound(title, free, usual | dict(binding.dims))
        self.fixed = {name: fixed_value(title, name, one, inputs) for name, one in binding.fixed}
        for name, form in inputs.items():
            self._define(name, self._main.slots[self.indices[name]], form.shape, name in self.fixed)
        self.known |= self.fixed
        by_index = {self.indices[name]: form for name, form in self._tensors.items()}
        fixed = {self.indices[name]: value for name, value in self.fixed.items()}
        self._trial = TrialRun(self.file, self.signature, by_index, fixed)
        return dict(self._tensors)

    def _index_of(self, name: str) -> int:
        own = {slot.name: index for index, slot in enumerate(self._main.slots)}
        index = (own | self.indices).get(name, -1)
        if index < 0:
            outputs = ", ".join(self.names[index] for index in self._main.outputs)
            raise ModelError(
                f"{self.file.title}: it makes no tensor {name!r}; its outputs are: {outputs}"
            )
        return index

    def _described(self, inputs: dict[str, Tensor], wanted: Sequence[int]) -> Graph:
        title = self.file.title
        outputs = {}
        for index in wanted:
            name, slot = self.names[index], self._main.slots[index]
            outputs[name] = _form(slot, self._shapes.get(name, slot.shape))
        nodes = needed_steps(self._nodes, outputs, attrgetter("input"), attrgetter("output"))
        if not nodes:
            raise ModelError(f"{title}: it computes nothing from its input")
        names = {one.label for graph in self.file.subgraphs for one in graph.operations}
        nodes = _with_state_whole(nodes)
        return Graph(
            title, inputs, outputs, nodes, self._tensors, self._shapes, self._stored, names
        )

    def _define(self, name: str, slot: TensorDef, shape: Shape, is_constant: bool) -> None:
        if name in self._shapes:
            raise ValueError("a tensor is written twice, or after it is read")
        self._shapes[name] = shape
        if not is_constant:
            self._tensors[name] = _form(slot, shape)
            return
        self._stored[name] = slot.stored
        if slot.value is not None:
            self.known[name] = slot.value

    def _define_constants(
        self, read: Sequence[int], slots: Sequence[TensorDef], names: Mapping[int, str]
    ) -> None:
        for index in read:
            if index != -1 and names[index] not in self._shapes:
                self._define(names[index], slots[index], slots[index].shape, is_constant=True)

    def _walk(
        self, subgraph: int, operations: Sequence[Operation], names: Mapping[int, str], depth: int
    ) -> None:
        slots = self.file.subgraphs[subgraph].slots
        for operation in operations:
            self._step(depth)
            self._define_constants(operation.inputs, slots, names)
            if operation.label in _CALLS:
                self._add_call(operation, slots, names, depth)
            else:
                self._add(subgraph, operation, names, is_joined=depth > 0)

    def _step(self, depth: int) -> int:
        step = next(self._steps)
        if step > _MOST_OPERATIONS or depth > _MOST_NESTED:
            raise ModelError(
                f"{self.file.title}: with its loops written out it has more than "
                f"{_MOST_OPERATIONS:,} operators, or calls more than {_MOST_NESTED} deep. "
                "Time it, and use `kind: blackbox`."
            )
        return step

    def _add(
        self, subgraph: int, operation: Operation, names: Mapping[int, str], is_joined: bool
    ) -> None:
        slots = self.file.subgraphs[subgraph].slots
        node = node_of(operation, slots, names, self._shapes)
        is_active = node.label == "READ_VARIABLE" or self._varies(node.input)
        is_active |= is_joined and node.op_type in PRODUCTS  # a loop's first pass, on a zero state
        is_active &= node.label not in ("RANK", "SHAPE")
        read = {index: self._shapes[names[index]] for index in operation.inputs if index != -1}
        for place, index in enumerate(operation.outputs):
            shape = stated_shape(operation, place, slots, read)
            if shape is None:
                shape = self._trial.shape(subgraph, operation, index)
            self._define(names[index], slots[index], shape, not is_active)
        if is_active:
            self._nodes.append(node._replace(is_joined=is_joined))
        elif node.output:
            self._fold(node, slots[operation.outputs[0]])

    def _varies(self, names: Iterable[str]) -> bool:
        return any(name in self._tensors for name in names)

    def _fold(self, node: Node, slot: TensorDef) -> None:
        """A node of constants. What it makes of the same constants again is the same memory."""
        name = node.output[0]
        roots = tuple(self._stored[one].root for one in node.input if one in self._stored)
        for one in node.output:
            self._stored[one] = self._stored[one]._replace(
                root=f"{self._stored[one].root} of {hash(roots)}"
            )
        if node.op_type in _SAME_MEMORY:
            self._stored[name] = self._stored[node.input[0]]
        if node.label in ("RANK", "SHAPE"):
            shape = self._shapes[node.input[0]]
            self.known[name] = np.array(len(shape) if node.label == "RANK" else shape, slot.dtype)
        is_one_number = set(self._shapes[name]) <= {1}
        is_known = all(one in self.known for one in node.input)
        if node.label in _FOLDED and is_one_number and is_known:
            value = _FOLDED[node.label](*(self.known[one] for one in node.input))
            if value.size == 1:
                self.known[name] = np.array(value, slot.dtype).reshape(self._shapes[name])

    def _add_call(
        self, operation: Operation, slots: Sequence[TensorDef], names: Mapping[int, str], depth: int
    ) -> None:
        """The nodes that it runs, and then one that does nothing but give their results its names."""
        arguments = [names[index] for index in operation.inputs]
        results = self._results(operation, arguments, depth + 1)
        outputs = [names[index] for index in operation.outputs]
        is_active = self._varies([*arguments, *results])
        for index, name, result in zip(operation.outputs, outputs, results, strict=True):
            self._define(name, slots[index], self._shapes[result], not is_active)
            if not is_active:
                self._stored[name] = self._stored[result]
            if result in self.known:
                self.known[name] = self.known[result]
        if is_active:
            inputs = [*results, *arguments]
            node = Node("", operation.label, "Identity", inputs, outputs, {}, is_part=True)
            self._nodes.append(node._replace(is_joined=depth > 0))

    def _results(self, operation: Operation, arguments: list[str], depth: int) -> list[str]:
        label, options = operation.label, operation.options
        if label in _LOOPS:
            while self._steering(label, self._call(options.condSubgraphIndex, arguments, depth)[0]):
                arguments = self._call(options.bodySubgraphIndex, arguments, depth)
            return arguments
        if label == "STABLEHLO_COMPOSITE":
            return self._call(options.decompositionSubgraphIndex, arguments, depth)
        choice = self._steering(label, arguments[0])
        if label == "IF":
            branch = options.thenSubgraphIndex if choice else options.elseSubgraphIndex
        else:
            branches = options.branchSubgraphIndices
            branch = branches[choice if 0 <= choice < len(branches) else -1]
        return self._call(branch, arguments[1:], depth)

    def _steering(self, label: str, name: str) -> int:
        if name not in self.known:
            raise ModelError(
                f"{self.file.title}: the work of its {label} is not known before it runs. If an "
                "input is a setting that decides it, give that as `fixed: {INPUT: VALUE}` under "
                "`model`. If it is a loop over tokens, convert one step and `repeat` it in a "
                f"`kind: pipeline`. Or {END_EARLIER}"
            )
        return int(self.known[name].item())

    def _call(self, subgraph: int, arguments: Sequence[str], depth: int) -> list[str]:
        graph = self.file.subgraphs[subgraph]
        call = self._step(depth)
        names = {index: f"call {call}/{index}" for index in range(len(graph.slots))} | {-1: ""}
        names.update(zip(graph.inputs, arguments, strict=True))
        self._walk(subgraph, graph.operations, names, depth)
        self._define_constants(graph.outputs, graph.slots, names)
        return [names[index] for index in graph.outputs]


def _form(slot: TensorDef, shape: Shape) -> Tensor:
    return form_of(shape, slot.dtype)._replace(quantisation=slot.quantisation)


def _with_state_whole(nodes: Sequence[Node]) -> list[Node]:
    """All that reads or assigns one variable must run on one side."""
    first: dict[str, int] = {}
    joined: set[int] = set()
    for place, node in enumerate(nodes):
        if node.label in ("ASSIGN_VARIABLE", "READ_VARIABLE"):
            joined.update(range(first.setdefault(node.input[0], place), place))
    return [
        node._replace(is_joined=True) if place in joined else node
        for place, node in enumerate(nodes)
    ]
