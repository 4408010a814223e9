"""The forms that TFLite files take: open sizes, calls, signatures, bundles and damage."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from protocol.errors import ModelError
from protocol.layered.graph.inputs import made_up
from protocol.layered.tflite import shapes, whole
from protocol.layered.tflite.bundles import members
from tests.protocol.layered.tflite_files import (
    Net,
    bundle,
    classifier,
    convolving,
    options,
    read_tflite,
)


@pytest.fixture
def read(tmp_path):
    return lambda net, **settings: read_tflite(net.save(tmp_path / "m.tflite"), **settings)


def macs_of(model):
    return model.heads[-1].work.kernel_macs


def dense(net, x, inputs=4, outputs=4, rows=1):
    reads = [x, net.weights(outputs, inputs), -1]
    return net.add("FULLY_CONNECTED", reads, [rows, outputs], options("FullyConnected"))


def assert_cuts_hold(net, model, *fixed):
    """Against the plain interpreter. `fixed` are the values of the last inputs."""
    inputs = made_up(model.input, np.random.default_rng(0))
    plain = Interpreter(model_content=net.content())
    feed = dict(zip(net.graph.inputs, [*inputs, *fixed], strict=True))
    for index, tensor in feed.items():
        plain.resize_tensor_input(index, np.array(tensor.shape, np.int32))
    plain.allocate_tensors()
    for index, tensor in feed.items():
        plain.set_tensor(index, tensor)
    plain.invoke()
    expected = plain.get_tensor(net.graph.outputs[0])
    last = len(model.layers)
    for cut in range(last):
        sent = model.run(0, cut, inputs) if cut else inputs
        assert [one.shape for one in sent] == [one.shape for one in model.boundary(cut)]
        np.testing.assert_allclose(model.run(cut, last, sent)[0], expected, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_an_open_batch_is_one_unless_bound_and_needs_no_interpreter(read, monkeypatch, dtype):
    monkeypatch.setattr(shapes, "Interpreter", None)
    net = classifier(dtype, batch=-1)
    three = read(net, dims={"image[0]": 3})
    assert macs_of(three) == 3 * macs_of(read(net)) == 3 * macs_of(read(classifier()))
    assert_cuts_hold(net, three)


def test_rows_that_the_file_states_as_one_are_counted_in_full(read):
    net = Net()
    rows = net.add("RESHAPE", [net.input([-1, 6, 4]), net.constant([-1, 4], "int32")], [-1, 4])
    assert macs_of(read(net.returns(dense(net, rows, rows=-1)))) == 6 * 16


def any_size():
    """It reads its input's shape at the start, and uses it after the last cut."""
    net = Net()
    x = net.input([1, -1, -1, 2], name="x")
    size = net.add("SHAPE", [x], [4], options("Shape", outType=2), "int32")
    for inputs, outputs, stride in ((2, 8, 2), (8, 8, 1)):
        reads = [x, net.weights(outputs, 3, 3, inputs), net.weights(outputs)]
        x = net.add("CONV_2D", reads, [1, -1, -1, outputs], convolving(stride))
    return net.returns(net.add("RESHAPE", [x, size], [-1, -1, -1, -1]))


def test_other_open_sizes_must_be_given(read):
    with pytest.raises(ModelError, match=r"x\[1\], x\[2\] are not bound"):
        read(any_size())
    model = read(any_size(), dims={"x[1]": 6, "x[2]": 10})
    assert macs_of(model) == 3 * 5 * 8 * (18 + 72)
    assert_cuts_hold(any_size(), model)


def test_a_size_that_the_values_decide_is_refused_until_the_model_ends_earlier(read):
    net = Net()
    x = dense(net, net.input([1, 4]))
    net.returns(net.add("WHERE", [x], [-1, 2], dtype="int64"))
    with pytest.raises(ModelError, match=r"WHERE writes.*`outputs: \[TENSOR\]`"):
        read(net)
    assert macs_of(read(net, outputs=[f"t{x}"])) == 16


def looping(limit=None):
    """A product, one in a loop, and another. With no limit, the input `passes` gives it."""
    net = Net()
    x = dense(net, net.input([1, 4]))
    passes = net.constant(limit, "int32") if limit else net.input([], "int32", "passes")
    condition, body = Net(net), Net(net)
    step, most, _ = (
        condition.input([], "int32"),
        condition.input([], "int32"),
        condition.input([1, 4]),
    )
    condition.returns(condition.add("LESS", [step, most], [], dtype="bool"))
    step, most, state = body.input([], "int32"), body.input([], "int32"), body.input([1, 4])
    after = body.add("ADD", [step, body.constant(1, "int32")], [], options("Add"), "int32")
    body.returns(after, most, dense(body, state))
    results = [net.tensor([], "int32"), net.tensor([], "int32"), net.tensor([1, 4])]
    table = options("While", condSubgraphIndex=1, bodySubgraphIndex=2)
    net.operator("WHILE", [net.constant(0, "int32"), passes, x], results, table)
    return net.returns(dense(net, results[2]))


def test_a_counted_loop_is_one_layer_that_holds_its_weights_once(read):
    model = read(looping(7))
    assert [layer.on_device.kernel_macs for layer in model.layers] == [16, 7 * 16, 16]
    assert 16 <= model.layers[1].weights < 20
    assert_cuts_hold(looping(7), model)


def test_a_loop_that_an_input_steers_is_refused_until_that_is_fixed(read):
    with pytest.raises(ModelError, match=r"its WHILE is not known.*`fixed:"):
        read(looping())
    model = read(looping(), fixed={"passes": 3})
    assert macs_of(model) == 5 * 16
    assert_cuts_hold(looping(), model, np.array(3, np.int32))


def test_an_endless_loop_is_refused(read, monkeypatch):
    monkeypatch.setattr(whole, "_MOST_OPERATIONS", 1000)
    with pytest.raises(ModelError, match="more than 1,000 operators"):
        read(looping(2**31 - 1))


@pytest.mark.parametrize(("flag", "macs"), [(1, 32), (0, 16)])
def test_the_branch_that_is_taken_is_counted(read, flag, macs):
    net = Net()
    x, choice = net.input([1, 4]), net.input([1], "bool", "flag")
    long, short = Net(net), Net(net)
    long.returns(dense(long, dense(long, long.input([1, 4]))))
    short.returns(dense(short, short.input([1, 4])))
    table = options("If", thenSubgraphIndex=1, elseSubgraphIndex=2)
    net.returns(net.add("IF", [choice, x], [1, 4], table))
    assert macs_of(read(net, fixed={"flag": flag})) == macs
    with pytest.raises(ModelError, match="its IF is not known"):
        read(net)


def test_a_composite_is_counted_by_its_parts_and_never_cut(read):
    net = Net()
    inner = Net(net)
    inner.returns(dense(inner, dense(inner, inner.input([1, 4]))))
    table = options(
        "StableHLOComposite", name="two", decompositionSubgraphIndex=1, compositeAttributes=[0]
    )
    x = net.input([1, 4])
    for _ in range(2):
        x = net.add("STABLEHLO_COMPOSITE", [x], [1, 4], table)
    model = read(net.returns(x))
    assert [(one.on_device.kernel_macs, one.weights) for one in model.layers] == [(32, 32), (32, 0)]
    assert_cuts_hold(net, model)
    table.decompositionSubgraphIndex = 0
    with pytest.raises(ModelError, match="20 deep"):
        read(net)


def test_work_on_stored_state_is_counted_and_stays_on_one_side(read):
    net = Net()
    x = dense(net, net.input([1, 4]))
    handle = net.add("VAR_HANDLE", [], [], dtype="resource")
    state = dense(net, net.add("READ_VARIABLE", [handle], [1, 4]))
    x = dense(net, net.add("ADD", [x, state], [1, 4]))
    net.operator("ASSIGN_VARIABLE", [handle, x], [])
    model = read(net.returns(dense(net, x)))
    assert [layer.on_device.kernel_macs for layer in model.layers] == [16, 32, 16]


def test_one_of_several_signatures_must_be_named(read):
    net = Net()
    net.returns(dense(net, net.input([1, 4])), signature="encode")
    other = Net(net)
    other.returns(dense(other, other.input([-1, 2]), 2, 3, rows=-1), signature="decode")
    for name in (None, "other"):
        with pytest.raises(ModelError, match=r"--signature. It has: encode, decode"):
            read(net, signature=name)
    model = read(net, signature="decode", dims={"in0[0]": 5})
    assert macs_of(model) == 30
    assert model.run(0, 1, [np.ones((5, 2), np.float32)])[0].shape == (5, 3)


def test_tensors_of_one_name_stay_apart(read):
    net = classifier()
    for tensor in net.graph.tensors:
        tensor.name = "same"
    assert read(net).layers == read(classifier()).layers


def test_weights_may_follow_the_flatbuffer(tmp_path):
    net = Net()
    net.returns(dense(net, net.input([1, 4])))
    buffer = net.model.buffers[1]
    weights = buffer.data.tobytes()
    buffer.data, buffer.offset, buffer.size = None, 1024, len(weights)
    path = tmp_path / "m.tflite"
    path.write_bytes(net.content().ljust(1024, b"\0") + weights)
    assert read_tflite(path).layers[0].weights == 16
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ModelError, match="cut off"):
        read_tflite(path)


def test_a_bundle_lists_its_models_and_gives_the_one_named(tmp_path):
    small, large = classifier(side=8), classifier(side=16)
    inner = bundle(tmp_path / "inner.task", {"large.tflite": large.content(), "labels.txt": b"cat"})
    path = bundle(
        tmp_path / "m.task", {"small.tflite": small.content(), "in.task": inner.read_bytes()}
    )
    assert members(path) == ["small.tflite", "in.task/large.tflite"]
    for name in (None, "labels.txt"):
        with pytest.raises(
            ModelError, match=r"--member. It has: small.tflite, in.task/large.tflite"
        ):
            read_tflite(path, member=name)
    plain = large.save(tmp_path / "large.tflite")
    assert members(plain) == []
    named = [read_tflite(path, member=name) for name in ("large.tflite", "in.task/large.tflite")]
    assert {model.id for model in (*named, read_tflite(inner))} == {read_tflite(plain).id}
    assert read_tflite(path, member="small.tflite").input[0].shape == (1, 8, 8, 3)


def test_a_model_with_its_labels_zipped_after_it_is_no_bundle(tmp_path):
    labels = bundle(tmp_path / "labels.zip", {"labels.txt": b"cat"})
    path = tmp_path / "m.tflite"
    path.write_bytes(classifier().content() + labels.read_bytes())
    assert len(read_tflite(path).layers) == 4
    with pytest.raises(ModelError, match="holds no TFLite model"):
        read_tflite(labels)


@pytest.mark.parametrize("is_bundle", [False, True])
def test_a_file_that_is_cut_short_is_refused(tmp_path, is_bundle):
    path = tmp_path / "m"
    content = classifier().content()
    if is_bundle:
        content = bundle(path, {"m.tflite": content}).read_bytes()
    for size in range(0, len(content) - 8, 97):
        path.write_bytes(content[:size])
        with pytest.raises(ModelError, match="damaged or cut off"):
            read_tflite(path)


def test_damage_never_escapes_as_another_error(tmp_path):
    path = tmp_path / "m.tflite"
    rng = np.random.default_rng(0)
    content = np.frombuffer(classifier().content(), np.uint8)
    outcomes = []
    for _ in range(150):
        damaged = content.copy()
        damaged[rng.integers(len(content), size=3)] = rng.integers(256, size=3)
        path.write_bytes(damaged.tobytes())
        with suppress(ModelError):
            outcomes.append(macs_of(read_tflite(path)))
    assert 0 < len(outcomes) < 150


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reader", "missing"), [("tflite", ["onnx", "onnxruntime"]), ("onnx", ["ai_edge_litert"])]
)
def test_neither_extra_needs_the_other(reader, missing):
    code = f"import sys; sys.modules |= dict.fromkeys({missing}); import protocol.layered.{reader}.reader"
    subprocess.run([sys.executable, "-c", code], check=True)
