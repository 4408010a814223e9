"""ONNX graphs for tests and validation, and a check of cuts against plain onnxruntime."""

import math
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from protocol.layered.model import Binding
from protocol.layered.onnx.reader import read_bound

LIGHT = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"
LIGHT_NAMES = sorted(path.stem.removeprefix("light_") for path in LIGHT.glob("*.onnx"))
KNOWN_MACS = {"squeezenet": 0.349e9, "resnet50": 4.089e9, "vgg19": 19.63e9}
SAME, DIFFERENT = 1e-4, 1e-2
"""Relative distances. Fusing operators across a cut, or not, changes the rounding."""
node = helper.make_node


def read_onnx(path, dims, costs):
    return read_bound(path, Binding.of(dims), costs)


def light(name):
    return LIGHT / f"light_{name}.onnx"


def seeded(name, folder):
    """A light model with random weights. Its own are constant, so that every input gives the same output."""
    model, rng = onnx.load(light(name)), np.random.default_rng(0)
    graph = model.graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    shapes = {key: value.shape for key, value in stored.items() if value.dtype == np.float32}
    shapes |= {
        n.output[0]: tuple(stored[n.input[0]]) for n in graph.node if n.op_type == "ConstantOfShape"
    }
    nodes = [n for n in graph.node if n.op_type != "ConstantOfShape"]
    for user in nodes:
        for place, key in enumerate(user.input):
            if key in shapes:
                stored[key] = rng.standard_normal(shapes[key], np.float32)
                if len(shapes[key]) > 1:
                    stored[key] *= math.sqrt(2 / math.prod(shapes[key][1:]))
                else:  # a scale under 1 keeps sums over skip connections from saturating the softmax
                    centre = (
                        {1: 0.7, 4: 1}.get(place, 0) if user.op_type == "BatchNormalization" else 0
                    )
                    stored[key] = centre + stored[key] / 50
    used = {key for n in nodes for key in n.input}
    inputs = [item for item in graph.input if item.name not in stored]
    weights = {key: value for key, value in stored.items() if key in used}
    opset = model.opset_import[0].version
    return save(
        folder / f"{name}.onnx",
        nodes,
        inputs,
        [item.name for item in graph.output],
        weights,
        opset=opset,
    )


def given(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def save(path, nodes, inputs, outputs, weights=None, *, opset=17, **options):
    tensors = [
        numpy_helper.from_array(np.asarray(value), name) for name, value in (weights or {}).items()
    ]
    graph = helper.make_graph(
        nodes, "test", inputs, list(map(helper.make_empty_tensor_value_info, outputs)), tensors
    )
    others = sorted({one.domain for one in nodes} - {""})
    opsets = [helper.make_opsetid("", opset), *(helper.make_opsetid(name, 1) for name in others)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **options)
    return path


def normal(**shapes):
    rng = np.random.default_rng(1)
    return {
        name: rng.standard_normal(shape, np.float32) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }


def residual(path, batch=1, **options):
    """64 values to 32, a block with a skip connection around it, and 10 classes: 2,048 + 1,024 + 320 multiply-adds."""
    nodes = [
        node("MatMul", ["x", "w1"], ["a"]),
        node("MatMul", ["a", "w2"], ["b"]),
        node("Relu", ["b"], ["c"]),
        node("Add", ["a", "c"], ["d"]),
        node("MatMul", ["d", "w3"], ["y"]),
    ]
    weights = normal(w1=(64, 32), w2=(32, 32), w3=(32, 10))
    return save(path, nodes, [given("x", [batch, 64])], ["y"], weights, **options)


def whole(path, feed):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"]).run(
        None, feed
    )


def distance(ours, theirs):
    """The largest relative distance of any output."""
    pairs = [(np.float64(a), np.float64(b)) for a, b in zip(ours, theirs, strict=True)]
    assert all(a.shape == b.shape and np.isfinite(a).all() for a, b in pairs)
    return max(
        float(np.linalg.norm(np.ravel(a - b)) / np.linalg.norm(np.ravel(b))) for a, b in pairs
    )


def cut_distances(path, model, feed, cuts=None):
    """For each cut, how far head then tail is from the whole file: as sent, and with the main tensors reversed."""
    expected, last = whole(path, feed), len(model.layers)
    for cut in range(last) if cuts is None else cuts:
        boundary, inputs = model.boundary(cut), list(feed.values())
        sent = boundary.unpack(
            boundary.pack(model.run(0, cut, inputs) if cut else inputs, "float32"), "float32"
        )
        main = [spec.narrowable or not any(t.narrowable for t in boundary) for spec in boundary]
        corrupted = [
            np.flip(tensor).copy() if flip else tensor
            for tensor, flip in zip(sent, main, strict=True)
        ]
        yield (
            distance(model.run(cut, last, sent), expected),
            distance(model.run(cut, last, corrupted), expected),
        )


def assert_cuts_hold(path, model, feed):
    sound, corrupted = zip(*cut_distances(path, model, feed), strict=True)
    assert max(sound) < SAME
    assert min(corrupted) > DIFFERENT
    tensors = list(feed.values())
    for start in range(len(model.layers)):
        tensors = model.run(start, start + 1, tensors)
    assert distance(tensors, whole(path, feed)) < SAME


def image(model):
    ((name, tensor),) = model.crossing[0].items()
    return {name: np.random.default_rng(2).standard_normal(tensor.shape, np.float32)}
