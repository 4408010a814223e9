"""A TFLite operation as the node that counting knows: in ONNX's words and order."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from protocol.layered.graph.nodes import Node
from protocol.layered.operators import ONNX_NAMES, RECURRENT
from protocol.layered.products import PRODUCTS, Shape
from protocol.layered.tflite.files import Operation, TensorDef

_INPUT_ORDERS = {
    "CONV_3D_TRANSPOSE": (2, 1, 0),
    "EMBEDDING_LOOKUP": (1, 0),
    "TRANSPOSE_CONV": (2, 1, 0),
}
_WEIGHT_AXES = {
    "CONV_2D": (0, 3, 1, 2),
    "CONV_3D": (4, 3, 0, 1, 2),
    "CONV_3D_TRANSPOSE": (4, 3, 0, 1, 2),
    "Convolution2DTransposeBias": (3, 0, 1, 2),
    "DEPTHWISE_CONV_2D": (3, 0, 1, 2),
    "TRANSPOSE_CONV": (3, 0, 1, 2),
}
_MATRIX_PLACES = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": (*range(1, 9), 16, *range(18, 26), 33, *range(40, 48)),
    "BIDIRECTIONAL_SEQUENCE_RNN": (1, 2, 5, 6, 10, 11),
    "LSTM": (*range(1, 9), 16),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (*range(1, 9), 16),
}
"""Of a recurrent layer's inputs, those that are matrices of weights, if not the second and third."""
_BASIC_LSTM_INPUTS = 5
_NARROW_INTEGERS = ("int2", "int4", "uint4", "int8", "uint8")


def node_of(
    operation: Operation,
    slots: Sequence[TensorDef],
    names: Mapping[int, str],
    shapes: Mapping[str, Shape],
) -> Node:
    """`slots` and `names` are those of its subgraph's tensors, by index."""
    label = operation.label
    op_type = ONNX_NAMES.get(label, f"unknown {label}")
    first = _INPUT_ORDERS.get(label, ())
    attributes: dict[str, Any] = {}
    if op_type in RECURRENT:
        first = (0, *_matrix_places(operation))
        attributes["matrices"] = len(first) - 1
    order = [*first, *(place for place in range(len(operation.inputs)) if place not in first)]
    indices = [operation.inputs[place] for place in order]
    inputs = [names[index] for index in indices]
    attributes |= _attributes(operation, [shapes.get(name, ()) for name in inputs])
    operands = indices[: 2 if op_type in PRODUCTS else 1]
    return Node(
        name=slots[operation.outputs[0]].name if operation.outputs else "",
        label=label,
        op_type=op_type,
        input=inputs,
        output=[names[index] for index in operation.outputs],
        attributes=attributes,
        precision=_precision([slots[index] for index in operands if index >= 0]),
        is_part=label in ("DEQUANTIZE", "QUANTIZE"),
        pruned=slots[indices[1]].pruned if label == "CONV_2D" else 0,
    )


def _matrix_places(operation: Operation) -> list[int]:
    inputs = operation.inputs
    if operation.label == "LSTM" and len(inputs) == _BASIC_LSTM_INPUTS:
        return [2]
    places = _MATRIX_PLACES.get(operation.label, (1, 2))
    return [place for place in places if place < len(inputs) and inputs[place] >= 0]


def _attributes(operation: Operation, inputs: Sequence[Shape]) -> dict[str, Any]:
    label, options = operation.label, operation.options
    if label in _WEIGHT_AXES:
        axes = _WEIGHT_AXES[label]
        is_transposed = ONNX_NAMES[label] == "ConvTranspose"
        groups = 1 if is_transposed else inputs[0][-1] // inputs[1][axes[1]]
        return {"weight_axes": axes, "group": groups}
    match label:
        case "STABLEHLO_CONVOLUTION":
            features = options.kernelOutputFeatureDimension, options.kernelInputFeatureDimension
            axes = (*features, *options.kernelSpatialDimensions)
            return {"weight_axes": axes, "group": options.featureGroupCount}
        case "FULLY_CONNECTED":
            return {"K": inputs[1][-1]}
        case "BATCH_MATMUL":
            return {"transA": options and options.adjX}
        case "STABLEHLO_DOT_GENERAL":
            summed = options.lhsContractingDimensions
            return {"K": 1 if summed is None else math.prod(inputs[0][axis] for axis in summed)}
        case "RFFT2D":
            return {"is_2d": True}
        case "LOCAL_RESPONSE_NORMALIZATION":
            return {"size": 2 * options.radius + 1}
    return {}


def _precision(operands: Sequence[TensorDef]) -> str:
    """Integers of 16 bits are priced as fp16, as in an ONNX file.

    A kernel that is given floats and quantised weights quantises the floats. One whose weights
    come through DEQUANTIZE sees only floats.
    """
    elements = {slot.element for slot in operands}
    if elements & {"bfloat16", "float16", "int16"}:
        return "fp16"
    return "int8" if elements.intersection(_NARROW_INTEGERS) else "fp32"
