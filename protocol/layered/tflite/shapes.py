"""The shape of each tensor, where the file leaves it open.

An open batch is followed from operator to operator. Any other size comes from a trial run.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers

from protocol.errors import ModelError
from protocol.layered.graph.inputs import made_up
from protocol.layered.graph.nodes import END_EARLIER
from protocol.layered.model import Tensor, Tensors
from protocol.layered.operators import ONNX_NAMES
from protocol.layered.products import PRODUCTS, Shape
from protocol.layered.tflite.files import Operation, SignatureDef, TensorDef, TfliteFile
from protocol.wire import Array

_KEEPING_VALUES = ("Reshape", "Transpose")
_CHANGING_ROWS = ("Expand", "Range", "ScatterND", "Tile")
_MOVING_BATCHES = ("BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND", "STABLEHLO_CONCATENATE")
_TAKING_ROWS = ("Slice", "Split")


def stated_shape(
    operation: Operation, place: int, slots: Sequence[TensorDef], read: Mapping[int, Shape]
) -> Shape | None:
    """Of one output, if the file and the shapes that the operation reads, by index, settle it."""
    slot = slots[operation.outputs[place]]
    op_type = ONNX_NAMES.get(operation.label)
    if operation.label == "TFLite_Detection_PostProcess":
        options = flexbuffers.Loads(operation.options)
        boxes = options["max_detections"] * options.get("max_classes_per_detection", 1)
        return [(1, boxes, 4), (1, boxes), (1, boxes), (1,)][place]
    if not slot.has_rank:
        return () if _writes_a_number(operation, read) else None
    if not slot.open_axes:
        return slot.shape
    if len(slot.open_axes) > 1 or op_type is None:
        return None
    (axis,) = slot.open_axes
    before, after = slot.shape[:axis], slot.shape[axis + 1 :]
    if op_type in _KEEPING_VALUES or operation.label == "FULLY_CONNECTED":
        values = math.prod(read[operation.inputs[0]])
        if op_type in PRODUCTS:
            outputs, inputs = read[operation.inputs[1]]
            values = values * outputs // inputs
        size, left = divmod(values, math.prod(before + after))
        return None if left else (*before, size, *after)
    rows = _rows(operation, slots, read) if axis == 0 else None
    return None if rows is None else (rows, *after)


def _writes_a_number(operation: Operation, read: Mapping[int, Shape]) -> bool:
    """An older file states the shape of one number just as it does a shape that it lacks."""
    op_type = ONNX_NAMES.get(operation.label, "")
    if operation.is_custom:
        return False
    if op_type in ("Gather", *_TAKING_ROWS):
        return all(len(shape) < 2 for shape in read.values())
    is_reduced = op_type.startswith(("Arg", "Reduce")) or operation.label == "RANK"
    return is_reduced or all(math.prod(shape) < 2 for shape in read.values())


def _rows(
    operation: Operation, slots: Sequence[TensorDef], read: Mapping[int, Shape]
) -> int | None:
    """The batch that it reads, if it is sure to write the same."""
    op_type = ONNX_NAMES[operation.label]
    unsettled = [index for index in read if slots[index].open_axes]
    sizes = {read[index][0] for index in unsettled}
    if len(sizes) != 1 or any(slots[index].open_axes != (0,) for index in unsettled):
        return None
    (rows,) = sizes
    is_changed = op_type in _CHANGING_ROWS or operation.label in _MOVING_BATCHES
    if operation.label == "CONCATENATION":
        is_changed = operation.options.axis % len(read[unsettled[0]]) == 0
    return None if is_changed or (op_type in _TAKING_ROWS and rows > 1) else rows


class TrialRun:
    """Runs a model on made-up inputs, when a shape is first asked for."""

    def __init__(
        self,
        file: TfliteFile,
        signature: SignatureDef,
        inputs: Mapping[int, Tensor],
        fixed: Mapping[int, Array],
    ) -> None:
        self._file = file
        self._signature = signature
        self._inputs = inputs
        self._fixed = fixed

    def shape(self, subgraph: int, operation: Operation, index: int) -> Shape:
        """Of a tensor that the operation writes, which must be the same for every input."""
        title, label = self._file.title, operation.label
        try:
            found = {shapes[subgraph, index] for shapes in self._runs}
        except (RuntimeError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"{title}: it does not state the size of what {label} writes, and LiteRT cannot "
                f"run it to find out: {reason} Check `dims`, convert the model with fixed sizes, "
                f"or {END_EARLIER}"
            ) from None
        if len(found) > 1 or label in ("UNIQUE", "WHERE"):
            raise ModelError(
                f"{title}: the size of what {label} writes depends on the input's values; if a "
                f"setting decides it, give that as `fixed: {{INPUT: VALUE}}`; if not, {END_EARLIER}"
            )
        return found.pop()

    @cached_property
    def _runs(self) -> list[dict[tuple[int, int], Shape]]:
        forms = list(self._inputs.values())
        runs = [self._run(made_up(forms, np.random.default_rng(0)))]
        others = [np.full(form.shape, 1 if form.values > 1 else 2, form.dtype) for form in forms]
        with suppress(RuntimeError, ValueError):  # the model takes no such values
            runs.append(self._run(others))
        return runs

    def _run(self, tensors: Tensors) -> dict[tuple[int, int], Shape]:
        feed = {**dict(zip(self._inputs, tensors, strict=True)), **self._fixed}
        interpreter = Interpreter(
            model_content=self._file.data,
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
        if self._signature.key:
            named = {self._signature.names[index]: tensor for index, tensor in feed.items()}
            interpreter.get_signature_runner(self._signature.key)(**named)
        else:
            for index, tensor in feed.items():
                interpreter.resize_tensor_input(index, np.array(tensor.shape, np.int32))
            interpreter.allocate_tensors()
            for index, tensor in feed.items():
                interpreter.set_tensor(index, tensor)
            interpreter.invoke()
        return {
            (subgraph, details["index"]): tuple(details["shape"].tolist())
            for subgraph in range(len(self._file.subgraphs))
            for details in interpreter.get_tensor_details(subgraph)
        }
