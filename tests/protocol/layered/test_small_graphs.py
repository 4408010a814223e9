"""Graphs small enough to cut and count by hand."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from protocol.errors import BadMessage, ModelError
from protocol.layered.model import Boundary, Tensor
from tests.protocol.layered import graphs
from tests.protocol.layered.graphs import (
    assert_cuts_hold,
    given,
    node,
    normal,
    read_onnx,
    residual,
    save,
)

INT = TensorProto.INT64


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def macs(model):
    return [layer.on_device.kernel_macs for layer in model.layers]


def test_there_is_no_cut_inside_a_skip_connection(path):
    model = read_onnx(residual(path), {}, {})
    assert [layer.name for layer in model.layers] == ["MatMul", "MatMul and 2 more", "MatMul"]
    assert macs(model) == [layer.weights for layer in model.layers] == [2048, 1024, 320]
    assert [model.boundary(cut).size("float32") for cut in range(4)] == [256, 128, 128, 40]
    assert_cuts_hold(path, model, graphs.image(model))


def test_a_tensor_that_is_seen_only_in_outline_keeps_its_shape_and_type(path):
    nodes = [
        helper.make_node("Cast", ["x"], ["half"], to=TensorProto.FLOAT16),
        helper.make_node("Transpose", ["half"], ["turned"]),
        helper.make_node("Transpose", ["turned"], ["back"]),
        helper.make_node("ReduceSum", ["back"], ["sum"], keepdims=0),
        helper.make_node("Mul", ["sum", "sum"], ["y"]),
    ]
    model = read_onnx(save(path, nodes, [given("x", [2, 3])], ["y"]), {}, {})
    forms = {(one.shape, one.dtype) for layer in model.layers for one in layer.output}
    assert {((3, 2), "float16"), ((), "float16")} <= forms
    assert {dtype for _, dtype in forms} == {"float16"}


def test_several_inputs_and_outputs(path):
    nodes = [
        node("MatMul", ["x", "w1"], ["a"]),
        node("Add", ["a", "z"], ["b"]),
        node("MatMul", ["b", "w2"], ["c"]),
        node("Exp", ["c"], ["unused"]),
        node("Tanh", ["c"], ["first"]),
        node("MatMul", ["c", "w3"], ["second"]),
    ]
    inputs = [given("x", [1, 6]), given("z", [1, 5])]
    model = read_onnx(
        save(path, nodes, inputs, ["second", "first"], normal(w1=(6, 5), w2=(5, 4), w3=(4, 3))),
        {},
        {},
    )
    assert macs(model) == [30, 20, 12]
    assert [tensor.shape for tensor in model.boundary(3)] == [(1, 3), (1, 4)]
    assert_cuts_hold(path, model, normal(x=(1, 6), z=(1, 5)))


def test_a_mask_crosses_each_cut_in_full_precision(path):
    nodes = [
        node("Cast", ["mask"], ["real"], to=TensorProto.FLOAT),
        node("Mul", ["real", "causal"], ["both"]),
        node("Gather", ["table", "ids"], ["a"]),
        node("MatMul", ["both", "a"], ["b"]),
        node("MatMul", ["b", "w"], ["c"]),
        node("MatMul", ["both", "c"], ["y"]),
    ]
    weights = normal(table=(50, 8), w=(8, 8)) | {"causal": np.tril(np.ones((5, 5), np.float32))}
    model = read_onnx(
        save(path, nodes, [given("ids", [5], INT), given("mask", [5], INT)], ["y"], weights), {}, {}
    )
    assert macs(model) == [0, 200, 320, 200]
    assert model.boundary(2).size("float16") == 25 * 4 + 40 * 2
    assert model.boundary(0).size("uint8") == 2 * 5 * 8
    assert_cuts_hold(
        path, model, {"ids": np.array([3, 49, 7, 0, 21]), "mask": np.array([1, 1, 1, 1, 0])}
    )


def test_a_shape_read_before_a_cut_can_be_used_after_it(path):
    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Flatten", ["x"], ["flat"]),
        node("MatMul", ["flat", "w"], ["a"]),
        node("Tanh", ["a"], ["b"]),
        node("Reshape", ["b", "shape"], ["c"]),
        node("Exp", ["c"], ["y"]),
    ]
    save(path, nodes, [given("x", ["n", 2, 3])], ["y"], normal(w=(6, 6)))
    two, five = (read_onnx(path, {"n": n}, {}) for n in (2, 5))
    assert (macs(two), macs(five)) == ([72, 0, 0], [180, 0, 0])
    assert two.id != five.id
    assert_cuts_hold(path, five, graphs.image(five))


@pytest.mark.parametrize(
    ("operator", "shape", "weights", "attributes", "expected"),
    [
        (
            "Conv",
            [1, 4, 8, 8],
            {"w": (6, 2, 3, 3)},
            {"group": 2, "strides": [2, 2]},
            6 * 3 * 3 * 18,
        ),
        ("ConvTranspose", [1, 4, 5, 5], {"w": (4, 3, 2, 2)}, {"strides": [2, 2]}, 100 * 12),
        ("Gemm", [7, 2], {"w": (3, 7)}, {"transA": 1, "transB": 1}, 2 * 3 * 7),
        ("MatMul", [2, 3, 7], {"w": (7, 5)}, {}, 2 * 3 * 5 * 7),
        ("LSTM", [9, 2, 3], {"w": (1, 20, 3), "r": (1, 20, 5)}, {"hidden_size": 5}, 9 * 2 * 20 * 8),
    ],
)
def test_cost_rules(path, operator, shape, weights, attributes, expected):
    save(
        path,
        [node(operator, ["x", *weights], ["y"], **attributes)],
        [given("x", shape)],
        ["y"],
        normal(**weights),
    )
    assert macs(read_onnx(path, {}, {})) == [expected]


def test_memory_counts_a_shared_weight_once_and_at_its_own_width(path):
    nodes = [
        node("MatMulInteger", ["x", "narrow"], ["a"]),
        node("Cast", ["a"], ["b"], to=TensorProto.FLOAT),
        node("MatMul", ["b", "w"], ["c"]),
        node("MatMul", ["c", "w"], ["y"]),
    ]
    weights = normal(w=(8, 8)) | {"narrow": np.ones((8, 8), np.uint8)}
    model = read_onnx(
        save(path, nodes, [given("x", [1, 8], TensorProto.UINT8)], ["y"], weights), {}, {}
    )
    assert sum(layer.weights for layer in model.layers) * 4 == 64 + 256
    assert sum(layer.on_device.kernel_weights for layer in model.layers) == 3 * 64


def test_external_data_is_read_and_is_part_of_the_id(path):
    residual(path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    model, data = read_onnx(path, {}, {}), path.with_name("weights.bin")
    assert_cuts_hold(path, model, graphs.image(model))
    data.write_bytes(bytes(4) + data.read_bytes()[4:])
    assert read_onnx(path, {}, {}).id != model.id
    data.write_bytes(data.read_bytes()[:100])
    with pytest.raises(ModelError, match="external data cannot be read"):
        read_onnx(path, {}, {})


def test_a_stated_cost_is_for_each_output_value(path):
    save(
        path,
        [node("Einsum", ["x", "w"], ["y"], equation="ij,jk->ik")],
        [given("x", [1, 6])],
        ["y"],
        normal(w=(6, 5)),
    )
    assert macs(read_onnx(path, {}, {"Einsum": 6})) == [30]


BRANCH = helper.make_graph([node("Relu", ["x"], ["inner"])], "branch", [], [given("inner", [40])])
SLICED = [
    node("ReduceSum", ["x"], ["sum"]),
    node("Cast", ["sum"], ["end"], to=INT),
    node("Slice", ["x", "zero", "end"], ["y"]),
]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (
            [node("NonZero", ["x"], ["a"]), node("Cast", ["a"], ["y"], to=1)],
            "what NonZero writes depends",
        ),
        (SLICED, "what Slice writes depends"),
        (
            [node("Loop", ["", "yes"], ["y"], body=BRANCH)],
            "does not count the work inside a Loop",
        ),
        ([node("If", ["yes"], ["y"], then_branch=BRANCH)], "an If lacks a part"),
        ([node("Add", ["x", "lost"], ["y"])], "reads 'lost', which nothing makes"),
        (
            [node("Exp", ["a"], ["b"]), node("Relu", ["b"], ["a"]), node("Add", ["x", "b"], ["y"])],
            "form a cycle",
        ),
        ([node("Add", ["x", "zero"], ["y"])], "onnxruntime cannot load it"),
    ],
)
def test_graphs_that_cannot_be_counted_are_refused(path, nodes, message):
    save(path, nodes, [given("x", [40])], ["y"], {"zero": np.array([0]), "yes": True})
    with pytest.raises(ModelError, match=message):
        read_onnx(path, {}, None)


@pytest.mark.parametrize(
    ("element", "size", "error"),
    [("float32", 400, 0), ("float16", 200, 5e-4), ("uint8", 108, 4e-3)],
)
def test_only_the_main_tensor_is_narrowed(element, size, error):
    boundary = Boundary([Tensor((4, 25)), Tensor((3,), "int64", False)])
    main, ids = np.linspace(-1, 1, 100, dtype=np.float32).reshape(4, 25), np.array([1, 2**40, -3])
    data = boundary.pack([main, ids], element)
    back = boundary.unpack(data, element)
    assert len(data) == boundary.size(element) == size + 24
    assert np.abs(back[0] - main).max() <= error
    assert back[1].tolist() == ids.tolist()


def test_nan_does_not_cross_a_cut():
    boundary = Boundary([Tensor((2,))])
    with pytest.raises(BadMessage, match="NaN"):
        boundary.unpack(boundary.pack([np.array([1, np.nan], np.float32)], "float32"), "float32")


def test_a_large_weight_can_be_shared_across_a_cut_and_transposed(path):
    nodes = [
        node("MatMul", ["x", "w"], ["a"]),
        node("Transpose", ["w"], ["t"]),
        node("MatMul", ["a", "t"], ["y"]),
    ]
    model = read_onnx(
        save(path, nodes, [given("x", [1, 300])], ["y"], normal(w=(300, 400))), {}, {}
    )
    assert macs(model) == [120_000, 120_000]
    assert_cuts_hold(path, model, graphs.image(model))
