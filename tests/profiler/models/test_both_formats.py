"""One network, written from one description as ONNX and as TFLite, has one price."""

import numpy as np
import pytest
from pytest import approx

import profiler
from tests.protocol.layered.graphs import given, node, save
from tests.protocol.layered.tflite_files import RELU, Net, convolving, options

SIDE = 64
# The side of its kernel, its stride, its channels, and whether it is depthwise.
CONVOLUTIONS = [
    (3, 2, 16, False),
    (3, 1, 16, True),
    (1, 1, 48, False),
    (5, 2, 48, True),
    (1, 1, 96, False),
]
TOKENS = (SIDE // 4) ** 2
WIDTHS = [192, 96, 10]
"""Of the matrix products that follow, in which each place of the image is a token."""


def as_tflite(path, dtype):
    net = Net()
    typed = {"dtype": dtype, "scale": 0.05 if dtype == "int8" else None}
    side, width = SIDE, 3
    x = net.input([1, side, side, width], **typed)
    for kernel, stride, channels, is_depthwise in CONVOLUTIONS:
        shape = (1, kernel, kernel, channels) if is_depthwise else (channels, kernel, kernel, width)
        table = convolving(
            stride, "DepthwiseConv2D" if is_depthwise else "Conv2D", fusedActivationFunction=RELU
        )
        side, width = side // stride, channels
        operator = "DEPTHWISE_CONV_2D" if is_depthwise else "CONV_2D"
        x = net.add(
            operator, [x, net.weights(*shape, **typed)], [1, side, side, width], table, **typed
        )
    for outputs in WIDTHS:
        reads = [x, net.weights(outputs, width, **typed)]
        x = net.add("FULLY_CONNECTED", reads, [TOKENS, outputs], options("FullyConnected"), **typed)
        width = outputs
    return net.returns(net.add("SOFTMAX", [x], [TOKENS, width], **typed)).save(path)


def as_onnx(path, dtype):
    nodes = []
    stored = {"scale": np.float32(0.05), "zero": np.int8(0), "rows": [-1, TOKENS]}

    def add(operator, *inputs, **attributes):
        nodes.append(node(operator, inputs, [f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def operands(x, *shape):
        weights = f"w{len(stored)}"
        stored[weights] = np.ones(shape, dtype)
        if dtype == "float32":
            return x, weights
        narrow = add("QuantizeLinear", x, "scale", "zero"), weights
        return [add("DequantizeLinear", one, "scale", "zero") for one in narrow]

    x, width = "x", 3
    for kernel, stride, channels, is_depthwise in CONVOLUTIONS:
        groups = width if is_depthwise else 1
        reads = operands(x, channels, width // groups, kernel, kernel)
        x = add(
            "Relu", add("Conv", *reads, group=groups, strides=[stride] * 2, auto_pad="SAME_UPPER")
        )
        width = channels
    x = add("Transpose", add("Reshape", x, "rows"))
    for outputs in WIDTHS:
        x = add("MatMul", *operands(x, width, outputs))
        width = outputs
    output = add("Softmax", x)
    return save(path, nodes, [given("x", [1, 3, SIDE, SIDE])], [output], stored)


def head_s(path, device):
    model = {"kind": path.suffix[1:], "file": str(path)}
    scenario = profiler.load_scenario({"device": device, "model": model, "strategies": ["device"]})
    return profiler.predict(scenario).rows[0]["latency_parts_s"]["head"]


@pytest.mark.parametrize(
    ("dtype", "unit"), [("float32", "cpu"), ("int8", "cpu"), ("float32", "gpu")]
)
def test_both_formats_take_the_same_time(tmp_path, dtype, unit):
    device = {"base": "pixel4", "unit": unit}
    onnx_s = head_s(as_onnx(tmp_path / "m.onnx", dtype), device)
    assert head_s(as_tflite(tmp_path / "m.tflite", dtype), device) == approx(onnx_s, rel=0.01)
