"""What exporters and converters really write: side inputs, branches, narrow types and other files."""

import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from protocol.errors import ModelError
from protocol.layered.graph.inputs import made_up
from protocol.layered.model import Binding, Boundary, Tensor
from protocol.layered.onnx.files import data_files
from protocol.layered.onnx.reader import read_bound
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
from tests.protocol.layered.networks import Builder

INT = TensorProto.INT64
EXTERNAL = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def saved(net, path, inputs, **options):
    return save(path, net.nodes, inputs, net.nodes[-1].output, net.weights, **options)


def macs(model):
    return [layer.on_device.kernel_macs for layer in model.layers]


def memory_bytes(model):
    return 4 * sum(layer.weights for layer in model.layers)


def sizes(model, element="float32"):
    return [model.boundary(cut).size(element) for cut in range(len(model.layers) + 1)]


@pytest.mark.parametrize(("kind", "width"), [(TensorProto.UINT8, 1), (TensorProto.INT32, 4)])
def test_a_frame_of_whole_numbers_can_be_cut_once_it_has_shrunk(path, kind, width):
    net = Builder()
    small = net.add("Resize", "frame", "", "", net.constant(np.array([1, 3, 4, 4])))
    net.conv(net.add("Cast", small, to=1), 3, 2, 1)
    model = read_onnx(saved(net, path, [given("frame", [1, 3, 16, 16], kind)]), {}, {})
    assert sizes(model, "float16") == [768 * width, 48 * width, 48 * 2, 32 * 2]
    frame = np.random.default_rng(0).integers(255, size=(1, 3, 16, 16))
    assert_cuts_hold(path, model, {"frame": frame.astype(model.input[0].dtype)})


def decoder(path, side):
    """Three blocks, each of which uses a tensor that is made beside the stream."""
    net = Builder()
    inputs = [given("ids", [5], INT), given("at", [5], INT)]
    x = net.add("Gather", net.random((40, 8), 1), "ids")
    if side == "product":
        column = net.add("Unsqueeze", net.add("Cast", "at", to=1), net.constant(np.array([1])))
        turn = net.add("Cos", net.add("MatMul", column, net.random((1, 8), 1)))
    elif side == "float":
        inputs[1] = given("at", [5, 1])
        turn = "at"
    else:
        turn = net.add("Gather", net.random((900, 8), 1), "at" if side == "table" else "ids")
    for _ in range(3):
        x = net.add("Add", x, net.add("Mul", net.add("MatMul", x, net.random((8, 8), 8)), turn))
    return saved(net, path, inputs)


@pytest.mark.parametrize("side", ["product", "table", "float", "of the ids"])
def test_what_every_block_uses_does_not_block_the_cuts_between_them(path, side):
    model = read_onnx(decoder(path, side), {}, {})
    assert macs(model)[-2:] == [320, 320]
    assert len(model.layers) == 4
    assert [form.narrowable for form in model.boundary(2)] == [False, True]
    at = np.arange(5).reshape(model.input[1].shape).astype(model.input[1].dtype)
    assert_cuts_hold(path, model, {"ids": np.array([3, 39, 7, 0, 21]), "at": at})


def test_nodes_may_be_in_any_order(path):
    model = onnx.load(residual(path))
    model.graph.node.reverse()
    onnx.save(model, path)
    found = read_onnx(path, {}, {})
    assert macs(found) == [2048, 1024, 320]
    assert_cuts_hold(path, found, graphs.image(found))


def test_an_empty_cache_sends_nothing(path):
    nodes = [
        node("MatMul", ["x", "w"], ["a"]),
        node("Concat", ["past", "a"], ["b"], axis=0),
        node("MatMul", ["b", "w"], ["y"]),
    ]
    save(path, nodes, [given("x", [2, 4]), given("past", ["n", 4])], ["y"], normal(w=(4, 4)))
    model = read_onnx(path, {"n": 0}, {})
    assert sizes(model, "uint8") == [8 + 8] * 4
    inputs = made_up(model.input, np.random.default_rng(0))
    assert model.input.unpack(model.input.pack(inputs, "uint8"), "uint8")[1].shape == (0, 4)
    with pytest.raises(ModelError, match="its input is empty"):
        read_onnx(residual(path, "n"), {"n": 0}, {})


def branch(*nodes, weights=()):
    result = helper.make_empty_tensor_value_info(nodes[-1].output[0])
    return helper.make_graph(nodes, "branch", [], [result], weights)


@pytest.mark.parametrize(("rows", "expected"), [(1, 24), (2, 0)])
def test_a_branch_on_a_size_is_settled_by_the_dimensions(path, rows, expected):
    weights = [numpy_helper.from_array(normal(w=(6, 4))["w"], "w")]
    product = branch(node("MatMul", ["x", "w"], ["t"]), weights=weights)
    other = branch(node("Exp", ["x"], ["t"]))
    inner = branch(node("If", ["is_one"], ["u"], then_branch=product, else_branch=other))
    nodes = [
        node("Size", ["x"], ["size"]),
        node("Equal", ["size", "six"], ["is_one"]),
        node("If", ["is_one"], ["y"], then_branch=inner, else_branch=other),
    ]
    model = read_onnx(save(path, nodes, [given("x", ["n", 6])], ["y"], {"six": 6}), {"n": rows}, {})
    assert macs(model) == [expected]
    assert_cuts_hold(path, model, graphs.image(model))


def test_a_branch_on_an_input_is_settled_by_fixing_that_input(path):
    arms = {
        "then_branch": branch(node("MatMul", ["x", "w"], ["t"])),
        "else_branch": branch(node("Exp", ["x"], ["t"])),
    }
    inputs = [given("x", [1, 6]), given("cached", [1], TensorProto.BOOL)]
    save(path, [node("If", ["cached"], ["y"], **arms)], inputs, ["y"], normal(w=(6, 4)))
    with pytest.raises(ModelError, match=r"work of If depends on values.*fixed: {cached: VALUE}"):
        read_onnx(path, {}, {})
    on, off = (read_bound(path, Binding.of({}, {"cached": flag}), {}) for flag in (True, False))
    assert (macs(on), macs(off)) == ([24], [0])
    assert on.id != off.id


def looping(path, go_on):
    """Three passes through one weight, which also collect what each has made."""
    nodes = [go_on, node("MatMul", ["h", "w"], ["a"]), node("Tanh", ["a"], ["next"])]
    nodes.append(node("Identity", ["next"], ["kept"]))
    inputs = [given("pass", [], INT), given("go", [], TensorProto.BOOL), given("h", [1, 6])]
    outputs = [given("more", [], TensorProto.BOOL), given("next", [1, 6]), given("kept", [1, 6])]
    body = helper.make_graph(nodes, "body", inputs, outputs)
    loop = node("Loop", ["three", "yes", "x"], ["y", "all"], body=body)
    weights = normal(w=(6, 6)) | {"three": 3, "one": 1, "yes": True}
    return save(path, [loop], [given("x", [1, 6])], ["y", "all"], weights)


def test_a_loop_of_known_length_is_unrolled_unless_it_ends_early(path):
    model = read_onnx(looping(path, node("Identity", ["go"], ["more"])), {}, {})
    assert sum(macs(model)) == 3 * 36
    assert (memory_bytes(model), sizes(model)[-1]) == (144, 24 + 72)
    assert_cuts_hold(path, model, graphs.image(model))
    with pytest.raises(ModelError, match="does not count the work inside a Loop"):
        read_onnx(looping(path, node("Less", ["pass", "one"], ["more"])), {}, {})


def test_a_sequence_inside_a_constant_output_and_an_input_of_no_stated_shape(path):
    nodes = [
        node("SplitToSequence", ["x"], ["parts"]),
        node("SequenceAt", ["parts", "one"], ["a"]),
        node("MatMul", ["a", "w"], ["y"]),
        node("Exp", ["w"], ["anchors"]),
    ]
    save(path, nodes, [given("x", None)], ["y", "anchors"], normal(w=(6, 4)) | {"one": 1})
    with pytest.raises(ModelError, match="give every axis"):
        read_onnx(path, {}, {})
    model = read_onnx(path, {"x[0]": 3, "x[1]": 6}, {})
    assert sizes(model) == [72, 24, 16 + 96]
    assert_cuts_hold(path, model, graphs.image(model))


def test_local_functions_are_counted_and_cut_inside(path):
    body = [node("MatMul", ["p", "q"], ["r"]), node("Tanh", ["r"], ["s"])]
    calls = [node("Block", [a, "w"], [b], domain="mine") for a, b in ("xa", "ay")]
    model = onnx.load(save(path, calls, [given("x", [1, 6])], ["y"], normal(w=(6, 6))))
    opsets = [helper.make_opsetid("", 17)]
    model.functions.append(helper.make_function("mine", "Block", ["p", "q"], ["s"], body, opsets))
    onnx.save(model, path)
    found = read_onnx(path, {}, {"Block": 10})
    assert macs(found) == [36, 0, 36, 0]
    assert "is not used for Block" in found.notes[0]
    assert_cuts_hold(path, found, graphs.image(found))


def test_external_data_of_a_constant_node_is_found(path):
    constant = node("Constant", [], ["w"], value=numpy_helper.from_array(normal(w=(6, 4))["w"]))
    nodes = [constant, node("MatMul", ["x", "w"], ["y"])]
    save(path, nodes, [given("x", [1, 6])], ["y"], convert_attribute=True, **EXTERNAL)
    data = path.with_name("weights.bin")
    before = read_onnx(path, {}, {})
    assert data_files(path) == [data]
    assert_cuts_hold(path, before, graphs.image(before))
    data.write_bytes(bytes(4) + data.read_bytes()[4:])
    assert read_onnx(path, {}, {}).id != before.id


def test_links_into_one_folder_are_followed_and_others_get_a_cure(path, tmp_path):
    expected = read_onnx(residual(path, **EXTERNAL), {}, {}).id
    blobs = tmp_path / "blobs"
    snapshot = tmp_path / "snapshot"
    blobs.mkdir()
    snapshot.mkdir()
    for name, blob in (("model.onnx", "0a"), ("weights.bin", "1b")):
        (snapshot / name).symlink_to((tmp_path / name).rename(blobs / blob))
    linked = snapshot / "model.onnx"
    assert read_onnx(linked, {}, {}).id == expected
    linked.unlink()
    shutil.copy(blobs / "0a", linked)
    with pytest.raises(ModelError, match=r"outside its folder.*cp -L"):
        data_files(linked)


@pytest.mark.parametrize("places", [[1, 22], [[0, 1], [5, 2]]])
def test_sparse_weights_are_read(path, places):
    model = onnx.load(save(path, [node("MatMul", ["x", "w"], ["y"])], [given("x", [1, 6])], ["y"]))
    values = numpy_helper.from_array(np.float32([2, 3]), "w")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(places)), [6, 4])
    model.graph.sparse_initializer.append(sparse)
    onnx.save(model, path)
    found = read_onnx(path, {}, {})
    assert memory_bytes(found) == 96
    assert found.run(0, 1, [np.float32([[1, 0, 0, 0, 0, 10]])])[0].tolist() == [[0, 2, 30, 0]]


@pytest.mark.parametrize(
    ("kind", "dtype", "width"),
    [(TensorProto.BFLOAT16, "bfloat16", 2), (TensorProto.FLOAT8E4M3FN, "float8_e4m3fn", 1)],
)
def test_narrow_floats_cross_a_cut_and_are_held_as_they_are(path, kind, dtype, width):
    nodes = [
        node("Cast", ["x"], ["narrow"], to=kind),
        node("Cast", ["narrow"], ["a"], to=1),
        node("Cast", ["stored"], ["w"], to=1),
        node("MatMul", ["a", "w"], ["y"]),
    ]
    weights = {"stored": normal(w=(8, 4))["w"].astype(dtype)}
    model = read_onnx(save(path, nodes, [given("x", [1, 8])], ["y"], weights, opset=21), {}, {})
    assert (model.boundary(1)[0].dtype, sizes(model)[1]) == (dtype, 8 * width)
    assert memory_bytes(model) == 32 * width
    assert_cuts_hold(path, model, graphs.image(model))


def test_four_bit_tensors_take_half_a_byte_and_are_not_cut(path):
    nodes = [
        node("QuantizeLinear", ["x", "scale", "zero"], ["q"]),
        node("DequantizeLinear", ["q", "scale", "zero"], ["a"]),
        node("DequantizeLinear", ["stored", "scale"], ["w"]),
        node("MatMul", ["a", "w"], ["y"]),
    ]
    weights = {"scale": np.float32(0.3), "zero": np.zeros((), "int4")}
    weights["stored"] = np.ones((64, 64), "int4")
    model = read_onnx(save(path, nodes, [given("x", [1, 64])], ["y"], weights, opset=21), {}, {})
    assert macs(model) == [4096]
    assert memory_bytes(model) == 2048 + 4 + 0.5


@pytest.mark.parametrize(
    ("dtype", "expected"), [("float16", [200, 200, 108]), ("float64", [800, 200, 108])]
)
def test_any_float_is_narrowed_and_none_is_widened(dtype, expected):
    boundary = Boundary([Tensor((100,), dtype)])
    values = np.linspace(-60_000, 60_000, 100).astype(dtype)
    for element, size in zip(("float32", "float16", "uint8"), expected, strict=True):
        data = boundary.pack([values], element)
        (back,) = boundary.unpack(data, element)
        assert (len(data), boundary.size(element), back.dtype) == (size, size, dtype)
        assert np.abs(np.float64(back) - values).max() <= 120_000 / 255


def test_a_cut_between_the_uses_of_a_quantised_weight_keeps_the_answer(path):
    """As onnxruntime's quantiser writes a language model whose embedding is tied."""
    nodes = [
        node("Gather", ["table", "ids"], ["rows"]),
        node("DequantizeLinear", ["rows", "scale", "zero"], ["a"]),
        node("Tanh", ["a"], ["b"]),
        node("Transpose", ["table"], ["turned"]),
        node("DequantizeLinear", ["turned", "scale", "zero"], ["w"]),
        node("MatMul", ["b", "w"], ["y"]),
    ]
    table = np.random.default_rng(0).integers(255, size=(96, 64), dtype=np.uint8)
    weights = {"table": table, "scale": np.float32(0.01), "zero": np.uint8(128)}
    model = read_onnx(save(path, nodes, [given("ids", [3], INT)], ["y"], weights), {}, {})
    assert_cuts_hold(path, model, {"ids": np.array([3, 90, 7])})


def test_tied_and_scaled_weights_are_held_once_as_stored(path):
    nodes = [
        node("Cast", ["stored"], ["real"], to=1),
        node("Mul", ["scale", "real"], ["table"]),
        node("Gather", ["table", "ids"], ["a"]),
        node("Transpose", ["table"], ["turned"]),
        node("MatMul", ["a", "turned"], ["y"]),
    ]
    weights = {"stored": np.ones((50, 8), np.int8), "scale": np.float32(0.1)}
    model = read_onnx(save(path, nodes, [given("ids", [3], INT)], ["y"], weights), {}, {})
    assert memory_bytes(model) == 400


@pytest.mark.parametrize(
    ("nodes", "value", "values"),
    [
        ([node("Resize", ["x", "", "", "size"], ["y"])], [30, 40], 1200),
        ([node("Tile", ["x", "size"], ["y"])], [2, 3], 6 * 144),
        ([node("Slice", ["x", "origin", "size"], ["y"])], [5, 7], 35),
        ([node("Reshape", ["x", "size"], ["y"])], [2, 72], 144),
        (
            [node("Concat", ["size", "size"], ["pads"], axis=0), node("Pad", ["x", "pads"], ["y"])],
            4,
            400,
        ),
        (
            [node("Split", ["size"], ["a", "b"]), node("Slice", ["x", "a", "b"], ["y"])],
            [2, 9],
            7 * 12,
        ),
    ],
)
def test_a_size_that_is_an_inputs_value_must_be_given(path, nodes, value, values):
    save(path, nodes, [given("x", [12, 12]), given("size", [2], INT)], ["y"], {"origin": [0, 0]})
    with pytest.raises(ModelError, match=r"values of the input size.*fixed: {size: VALUE}"):
        read_onnx(path, {}, {})
    assert sizes(read_bound(path, Binding.of({}, {"size": value}), {}))[-1] == 4 * values
    for wrong in ([1, 2, 3], 1.5):
        with pytest.raises(ModelError, match=r"give one int64, or a list that fills the shape \[2"):
            read_bound(path, Binding.of({}, {"size": wrong}), {})


def test_a_window_that_only_moves_is_no_such_size(path):
    nodes = [node("Add", ["at", "four"], ["end"]), node("Slice", ["x", "at", "end"], ["y"])]
    save(path, nodes, [given("x", [12]), given("at", [1], INT)], ["y"], {"four": [4]})
    assert sizes(read_onnx(path, {}, {}))[-1] == 16


def test_a_model_can_end_before_a_step_of_no_fixed_size(path):
    nodes = [node("MatMul", ["x", "w"], ["scores"]), node("NonZero", ["scores"], ["y"])]
    save(path, nodes, [given("x", [1, 6])], ["y"], normal(w=(6, 4)))
    with pytest.raises(ModelError, match=r"outputs: \[TENSOR\]"):
        read_onnx(path, {}, {})
    assert sizes(read_bound(path, Binding.of({}, outputs=["scores"]), {})) == [24, 16]


def test_made_up_lengths_run_every_step(path):
    nodes = [
        node("Cast", ["lengths"], ["narrow"], to=TensorProto.INT32),
        node("LSTM", ["x", "w", "r", "", "narrow"], ["y"], hidden_size=5),
    ]
    inputs = [given("x", [20, 2, 30]), given("lengths", [2], INT)]
    model = read_onnx(save(path, nodes, inputs, ["y"], normal(w=(1, 20, 30), r=(1, 20, 5))), {}, {})
    assert made_up(model.input, np.random.default_rng(0))[1].tolist() == [20, 20]
    assert macs(model) == [20 * 2 * 700]
    assert macs(read_bound(path, Binding.of({}, {"lengths": 5}), {})) == [5 * 2 * 700]
