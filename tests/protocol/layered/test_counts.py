"""Counts by kind of operator, and the quantised forms of one network."""

import csv

import numpy as np
import pytest
from pytest import approx

from protocol.layered.accelerators import unlikely_on
from protocol.layered.model import kernel_work, total
from tests.protocol.layered import graphs, networks
from tests.protocol.layered.graphs import given, node, normal, read_onnx, save

INTEGER = ("qdq", "qoperator", "dynamic", "fused")
FORMS = [
    *(("small_cnn", form) for form in (*INTEGER, "fp16")),
    *(("small_mlp", form) for form in (*INTEGER, "nbits", "fp16")),
]


def work_of(model):
    return total([layer.on_device for layer in model.layers])


def memory_of(model):
    return sum(layer.weights for layer in model.layers)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    found = {
        (name, "fp32"): getattr(networks, name)(folder / f"{name}.onnx")
        for name in ("small_cnn", "small_mlp")
    }
    return found | {key: networks.converted(found[key[0], "fp32"], key[1]) for key in FORMS}


def test_each_kind_of_convolution_is_counted_and_only_fused_outputs_are(files):
    work = work_of(read_onnx(files["small_cnn", "fp32"], {}, {}))
    assert work.kernel_depthwise == 256 * 32 * 9
    assert work.kernel_grouped == 64 * 32 * 8 * 9
    assert work.kernel_dense == 0
    convolutions = 3 * 256 * 32 + 64 * 32 + 64 * 128
    pools = 64 * 32 + 128
    assert work.kernel_outputs == convolutions + pools + 64 * 64 + 10


def test_matrix_products_count_the_values_that_they_write(files):
    work = work_of(read_onnx(files["small_mlp", "fp32"], {}, {}))
    weights = 128 * 256 + 2 * 256 * 512 + 256 * 64
    written = 16 * (256 + 512 + 256 + 64)
    expected = kernel_work(16 * weights, weights, written, "dense")
    assert work == expected._replace(kernel_dense_outputs=written)


@pytest.mark.slow
def test_resnet18_has_the_counts_of_its_rows_in_the_reference_table(shared, tmp_path):
    with (shared / "reference" / "phones" / "layers.csv").open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["model"] == "resnet18"]
    expected = total(
        [kernel_work(int(row["macs"]), int(row["weights"]), int(row["values"])) for row in rows]
    )
    found = work_of(read_onnx(networks.resnet18(tmp_path / "r.onnx"), {}, {}))
    assert found == expected._replace(kernel_streamed=512 * 1000)  # its classifier


def test_element_wise_work_is_paid_for_where_no_product_absorbs_it(tmp_path):
    nodes = [node("Exp", ["x"], ["a"]), node("Add", ["a", "x"], ["b"])]
    inputs = [given("x", [1, 1000])]
    alone = read_onnx(save(tmp_path / "a.onnx", nodes, inputs, ["b"]), {}, {})
    nodes.append(node("MatMul", ["b", "w"], ["y"]))
    path = save(tmp_path / "b.onnx", nodes, inputs, ["y"], normal(w=(1000, 1)))
    assert work_of(alone).kernel_outputs == 2000
    assert work_of(read_onnx(path, {}, {})).kernel_outputs == approx(2000 - 1000 / 4 + 1)


@pytest.mark.parametrize(("name", "form"), FORMS)
def test_every_form_has_the_same_counts_in_its_own_precision_and_width(files, name, form):
    plain = read_onnx(files[name, "fp32"], {}, {})
    model = read_onnx(files[name, form], {}, {})
    precision = "kernel_fp16" if form == "fp16" else "kernel_int8"
    assert work_of(model) == work_of(plain)._replace(**{precision: work_of(plain).kernel_macs})
    width = {"fp16": 1 / 2, "nbits": 1 / 8}.get(form, 1 / 4)
    assert memory_of(model) == approx(width * memory_of(plain), rel=0.1)


@pytest.mark.parametrize(("name", "form"), FORMS)
def test_every_cut_of_every_form_gives_the_answer_of_the_whole(files, name, form):
    model = read_onnx(files[name, form], {}, {})
    distances = graphs.cut_distances(files[name, form], model, graphs.image(model))
    sound, corrupted = zip(*distances, strict=True)
    assert len(sound) >= 3
    assert max(sound) < (2e-3 if form == "fp16" else graphs.SAME)
    assert min(corrupted) > graphs.DIFFERENT


@pytest.mark.parametrize("name", ["small_cnn", "small_mlp"])
def test_no_cut_falls_inside_a_fused_kernel(files, name):
    def crossing(form):
        return [layer.output for layer in read_onnx(files[name, form], {}, {}).layers]

    assert crossing("qdq") == crossing("qoperator")
    assert {tensor.dtype for (tensor,) in crossing("qdq")[:-1]} == {"uint8"}
    assert crossing("dynamic") == crossing("fused")
    assert {tensor.dtype for (tensor,) in crossing("dynamic")} == {"float32"}


def test_a_convolution_with_only_its_weights_quantised_runs_in_float(tmp_path):
    nodes = [node("DequantizeLinear", ["q", "scale"], ["w"]), node("Conv", ["x", "w"], ["y"])]
    weights = {"q": np.ones((8, 4, 1, 1), np.int8), "scale": np.float32(0.1)}
    path = save(tmp_path / "m.onnx", nodes, [given("x", [1, 4, 2, 2])], ["y"], weights)
    model = read_onnx(path, {}, {})
    assert work_of(model) == kernel_work(128, 32, 32)
    assert memory_of(model) * 4 == 32


def test_operators_that_a_unit_is_unlikely_to_run():
    operators = ["Conv", "QLinearConv", "TopK", "DynamicQuantizeLSTM", "MatMulInteger", "Det"]
    assert unlikely_on("cpu", operators) == []
    assert unlikely_on("gpu", operators) == ["Det", "DynamicQuantizeLSTM", "TopK"]
    assert unlikely_on("npu", operators) == ["Det", "DynamicQuantizeLSTM", "MatMulInteger"]
