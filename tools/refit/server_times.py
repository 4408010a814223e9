"""Times networks with onnxruntime on one core of this machine, in float and in int8.

`python -m tools.refit.server_times` stores the times and the counts beside this file, and
`make refit` fits the servers' CPUs to them. The weights are random, which does not change a time.
"""

import csv
import logging
import tarfile
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime import quantization

from protocol.layered.model import Binding, total
from protocol.layered.onnx.reader import read_bound
from tools.refit.reference import SHARED
from tools.refit.servers import STORED

PUBLISHED = {
    "resnet18": "resnet",
    "resnet50": "resnet",
    "quicksrnet-small-128": "quicksrnet",
    "quicksrnet-medium-128": "quicksrnet",
    "minilm-l6-80": "bert",
    "minilm-l6-128": "bert",
    "deit-tiny-distilled-patch16-224": "vit",
    "deit-small-distilled-patch16-224": "vit",
    "levit-128S": "levit",
    "mit-b0": "mit",
    "convnext-tiny": "convnext",
    "whisper-tiny-decoder": "whisper",
}
"""Graphs of the reference data, each with its family."""
_V1 = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5]
_V1 += [(1024, 2), (1024, 1)]
_V2 = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
_ROUNDS = 9
_random = np.random.default_rng(0)


def _weights(shape):
    if len(shape) < 2:
        return _random.uniform(0.1, 0.5, shape).astype(np.float32)
    return _random.standard_normal(shape, np.float32) / np.float32(np.prod(shape[1:]) ** 0.5)


def with_weights(model):
    """The published graphs make each weight with a `ConstantOfShape`."""
    graph = model.graph
    shapes = {one.name: one for one in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "ConstantOfShape" and node.input[0] in shapes:
            values = _weights(tuple(numpy_helper.to_array(shapes[node.input[0]])))
            shapes[node.input[0]].CopyFrom(numpy_helper.from_array(values, node.output[0]))
            graph.node.remove(node)
    return model


def chain(convolutions):
    """A classifier of 224 x 224 images. Each convolution is (channels, side, stride, depthwise)."""
    nodes = []
    weights = []
    channels = 3
    for index, (width, side, stride, is_depthwise) in enumerate(convolutions):
        groups = channels if is_depthwise else 1
        shape = width, channels // groups, side, side
        weights.append(numpy_helper.from_array(_weights(shape), f"w{index}"))
        options = {"strides": [stride] * 2, "pads": [side // 2] * 4, "group": groups}
        nodes.append(helper.make_node("Conv", [f"x{index}", f"w{index}"], [f"c{index}"], **options))
        nodes.append(helper.make_node("Relu", [f"c{index}"], [f"x{index + 1}"]))
        channels = width
    weights.append(numpy_helper.from_array(_weights((1000, channels)), "classes"))
    nodes.append(helper.make_node("GlobalAveragePool", nodes[-1].output, ["pooled"]))
    nodes.append(helper.make_node("Flatten", ["pooled"], ["flat"]))
    nodes.append(helper.make_node("Gemm", ["flat", "classes"], ["y"], transB=1))
    return _model(nodes, weights, [1, 3, 224, 224], [1, 1000])


def mobilenet_v1():
    convolutions = [(32, 3, 2, False)]
    for width, stride in _V1:
        convolutions += [(convolutions[-1][0], 3, stride, True), (width, 1, 1, False)]
    return chain(convolutions)


def mobilenet_v2():
    """Its convolutions, without the residual sums."""
    convolutions = [(32, 3, 2, False), (32, 3, 1, True), (16, 1, 1, False)]
    for width, blocks, first_stride in _V2:
        for stride in [first_stride, *[1] * (blocks - 1)]:
            wide = 6 * convolutions[-1][0]
            convolutions += [(wide, 1, 1, False), (wide, 3, stride, True), (width, 1, 1, False)]
    return chain([*convolutions, (1280, 1, 1, False)])


def perceptron(width=2048, depth=5):
    """It uses each weight once, as a decoder's step does, so memory bounds it."""
    nodes = []
    weights = []
    for index in range(depth):
        weights.append(numpy_helper.from_array(_weights((width, width)), f"w{index}"))
        nodes.append(helper.make_node("MatMul", [f"x{index}", f"w{index}"], [f"c{index}"]))
        nodes.append(helper.make_node("Relu", [f"c{index}"], [f"x{index + 1}"]))
    return _model(nodes, weights, [1, width], [1, width])


def _model(nodes, weights, input_shape, output_shape):
    first = helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, input_shape)
    last = helper.make_tensor_value_info(nodes[-1].output[0], onnx.TensorProto.FLOAT, output_shape)
    graph = helper.make_graph(nodes, "network", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def networks(shared):
    """The name, the family and the model of each."""
    yield "mobilenet-v1", "mobilenet-v1", mobilenet_v1()
    yield "mobilenet-v2", "mobilenet-v2", mobilenet_v2()
    yield "perceptron", "perceptron", perceptron()
    with tarfile.open(shared / "reference/phones/graphs.tar.xz") as graphs:
        for name, family in PUBLISHED.items():
            model = onnx.load_from_string(graphs.extractfile(f"{name}.onnx").read())
            yield name, family, with_weights(model)


def _feed(model):
    feed = {}
    for one in model.graph.input:
        tensor = one.type.tensor_type
        values = _random.uniform(1, 2, [dim.dim_value for dim in tensor.shape.dim])
        feed[one.name] = values.astype(helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    return feed


def _forms(model, feed, folder):
    """Quantised as onnxruntime advises: dynamically only in matrix products, if it has any."""
    paths = {form: folder / f"{form}.onnx" for form in ("float", "static", "dynamic")}
    onnx.save(model, paths["float"])
    has_products = any(node.op_type == "MatMul" for node in model.graph.node)
    feeds = iter([feed])
    quantization.quantize_static(
        paths["float"],
        paths["static"],
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        activation_type=quantization.QuantType.QUInt8,
        op_types_to_quantize=["Conv", "MatMul", "Gemm"] if has_products else None,
    )
    if has_products:
        products = ["MatMul", "Gemm"]
        quantization.quantize_dynamic(paths["float"], paths["dynamic"], products)
    else:
        del paths["dynamic"]
    return paths


def _cpu_times_s(paths, feed):
    """The forms take turns, so that other work on the machine slows them alike."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    sessions = {form: onnxruntime.InferenceSession(path, options) for form, path in paths.items()}
    times_s = {form: [] for form in paths}
    for _ in range(_ROUNDS):
        for form, session in sessions.items():
            session.run(None, feed)
            start_s = time.thread_time()
            session.run(None, feed)
            times_s[form].append(time.thread_time() - start_s)
    return {form: median(seconds) for form, seconds in times_s.items()}


def measured(shared):
    """A row for each form of each network."""
    for name, family, model in networks(shared):
        with TemporaryDirectory() as folder:
            feed = _feed(model)
            paths = _forms(model, feed, Path(folder))
            for form, seconds in _cpu_times_s(paths, feed).items():
                layers = read_bound(paths[form], Binding(), {}).layers
                work = total([layer.on_device for layer in layers])._asdict()
                counts = {key: round(work[key]) for key in work if key.startswith("kernel_")}
                print(f"{name}, {form}: {1000 * seconds:.1f} ms", flush=True)
                row = {"network": name, "family": family, "form": form, "cpu_s": f"{seconds:.4g}"}
                yield row | counts


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    rows = list(measured(SHARED))
    with STORED.open("w") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
