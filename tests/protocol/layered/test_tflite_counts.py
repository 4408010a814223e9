"""The counts of TFLite files, against hand calculations and real files."""

import csv
import math

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from protocol.errors import UnknownOperator
from protocol.layered.accelerators import unlikely_on
from protocol.layered.operators import ONNX_NAMES
from tests.protocol.layered.tflite_files import Net, classifier, options, read_tflite

CLASSIFIER_MACS = 8 * 8 * 8 * 27 + 8 * 8 * 8 * 9 + 8 * 10
GATES = [(6, 4)] * 4 + [(6, 6)] * 4
LSTM = [*GATES, None, None, None, *[(6,)] * 4, None, None]
CONVOLUTION = options(
    "StablehloConvolution",
    kernelInputFeatureDimension=2,
    kernelOutputFeatureDimension=3,
    kernelSpatialDimensions=[0, 1],
    featureGroupCount=1,
)
DOT = options("StablehloDotGeneral", lhsContractingDimensions=[1, 2])
BOTH_WAYS = [*LSTM, *LSTM, *[(2, 6)] * 4, *[None] * 9]
X = "x"
# The operator, its input, all that it reads, its output, its options, its multiply-adds and their kind.
PRODUCTS = [
    ("CONV_2D", (1, 8, 8, 4), [X, (6, 3, 3, 4), (6,)], (1, 4, 4, 6), None, 96 * 36, None),
    ("CONV_2D", (1, 8, 8, 4), [X, (6, 3, 3, 2), None], (1, 8, 8, 6), None, 384 * 18, "grouped"),
    ("DEPTHWISE_CONV_2D", (1, 8, 8, 4), [X, (1, 3, 5, 8)], (1, 8, 8, 8), None, 512 * 15, "depthwise"),
    ("TRANSPOSE_CONV", (1, 4, 4, 5), [(4,), (6, 3, 3, 5), X], (1, 8, 8, 6), None, 80 * 54, None),
    ("Convolution2DTransposeBias", (1, 4, 4, 5), [X, (3, 2, 2, 5), (3,)], (1, 8, 8, 3), b"", 80 * 12, None),
    ("CONV_3D", (1, 2, 4, 4, 3), [X, (2, 3, 3, 3, 5)], (1, 2, 4, 4, 5), None, 160 * 54, None),
    ("CONV_3D_TRANSPOSE", (1, 2, 2, 2, 3), [(5,), (2, 2, 2, 5, 3), X], (1, 4, 4, 4, 5), None, 24 * 40, None),
    ("STABLEHLO_CONVOLUTION", (1, 8, 8, 4), [X, (3, 3, 4, 6)], (1, 4, 4, 6), CONVOLUTION, 96 * 36, None),
    ("FULLY_CONNECTED", (1, 2, 2, 5), [X, (7, 20), (7,)], (1, 7), None, 140, None),
    ("BATCH_MATMUL", (2, 3, 5), [X, (5, 7)], (2, 3, 7), None, 42 * 5, None),
    ("BATCH_MATMUL", (2, 5, 3), [X, (5, 7)], (2, 3, 7), options("BatchMatMul", adjX=True), 42 * 5, None),
    ("STABLEHLO_DOT_GENERAL", (3, 2, 5), [X, (2, 5, 7)], (3, 7), DOT, 210, None),
    ("UNIDIRECTIONAL_SEQUENCE_LSTM", (2, 9, 4), [X, *LSTM, (2, 6), (2, 6)], (2, 9, 6), None, 18 * 240, None),
    ("BIDIRECTIONAL_SEQUENCE_LSTM", (2, 9, 4), [X, *BOTH_WAYS], (2, 9, 12), None, 18 * 480, None),
    ("LSTM", (2, 4), [X, None, *GATES[1:4], None, *LSTM[5:], (2, 6), (2, 6)], (2, 6), None, 2 * 180, None),
    ("LSTM", (2, 4), [X, (2, 6), (24, 10), (24,), (2, 6)], (2, 6), None, 2 * 240, None),
    ("UNIDIRECTIONAL_SEQUENCE_RNN", (1, 9, 4), [X, (6, 4), (6, 6), (6,), (1, 6)], (1, 9, 6), None, 9 * 60, None),
    ("SVDF", (1, 4), [X, (6, 4), (6, 10), (3,), (1, 60)], (1, 3), None, 84, None),
    ("TransformTensorBilinear", (1, 8, 8, 2), [X, (1, 4, 4)], (1, 4, 4, 2), b"", 32 * 4, "depthwise"),
    ("RFFT2D", (10, 1, 64), [X, (2,)], (10, 1, 33), None, 10 * 2 * 64 * 6, "depthwise"),
    ("AudioSpectrogram", (640, 1), [X], (1, 10, 33), b"", 10 * 2 * 64 * 6, "depthwise"),
    ("MaxPoolingWithArgmax2D", (1, 8, 8, 2), [X], (1, 4, 4, 2), b"", 0, None),
]  # fmt: skip


@pytest.fixture
def read(tmp_path):
    return lambda net, **settings: read_tflite(net.save(tmp_path / "m.tflite"), **settings)


def work_of(model):
    return model.heads[-1].work


def bytes_of(model):
    return model.heads[-1].weights * 4


@pytest.mark.parametrize("case", PRODUCTS, ids=lambda case: case[0])
def test_multiply_adds_are_those_counted_by_hand(read, case):
    operator, shape, reads, written, table, macs, kind = case
    net = Net()
    x = net.input(shape)
    inputs = [x if one == X else net.weights(*one) if one else -1 for one in reads]
    work = work_of(read(net.returns(net.add(operator, inputs, written, table))))
    assert work.kernel_macs == macs
    assert work.kernel_depthwise == (macs if kind == "depthwise" else 0)
    assert work.kernel_grouped == (macs if kind == "grouped" else 0)


def test_each_counterpart_has_a_rule_and_each_built_in_name_is_the_schemas():
    assert {name for name in ONNX_NAMES if name.isupper()} <= vars(schema.BuiltinOperator).keys()


@pytest.mark.parametrize("operator", ["GATHER", "EMBEDDING_LOOKUP"])
def test_a_lookup_holds_its_table_and_reads_a_few_rows(read, operator):
    net = Net()
    inputs = [net.weights(100, 8), net.input([5], "int32")]
    model = read(
        net.returns(net.add(operator, inputs[:: 1 if operator == "GATHER" else -1], [5, 8]))
    )
    assert (work_of(model).kernel_weights, bytes_of(model)) == (40, 3200)


@pytest.mark.parametrize(
    ("values", "stored", "steps", "size", "precision"),
    [
        ("float32", "float32", [], 256, "fp32"),
        ("float32", "float16", ["DEQUANTIZE"], 128, "fp32"),
        ("float32", "int8", ["DEQUANTIZE"], 64, "fp32"),
        ("float32", "int8", [], 64, "int8"),
        ("float32", "int4", [], 32, "int8"),
        ("int8", "int8", [], 64, "int8"),
        ("uint8", "uint8", [], 64, "int8"),
        ("int16", "int8", [], 64, "fp16"),
        ("float16", "float16", [], 128, "fp16"),
    ],
)
def test_weights_take_their_stored_bytes_and_the_kernel_sets_the_precision(
    read, values, stored, steps, size, precision
):
    net = Net()
    weights = net.stored([8, 8], stored, bytes(size))
    for step in steps:
        weights = net.add(step, [weights], [8, 8])
    y = net.add("FULLY_CONNECTED", [net.input([1, 8], values), weights, -1], [1, 8], dtype=values)
    model = read(net.returns(y))
    work = work_of(model)
    assert (bytes_of(model), work.kernel_weights, work.kernel_macs) == (size, 64, 64)
    assert (work.kernel_int8, work.kernel_fp16) == (
        64 * (precision == "int8"),
        64 * (precision == "fp16"),
    )


def test_sparse_weights_count_as_dense(read):
    net = Net()
    sparse = net.stored([8, 8], "float16", bytes(10), sparsity=schema.SparsityParametersT())
    weights = net.add("DEQUANTIZE", [net.add("DENSIFY", [sparse], [8, 8], dtype="float16")], [8, 8])
    model = read(net.returns(net.add("FULLY_CONNECTED", [net.input([1, 8]), weights], [1, 8])))
    assert (bytes_of(model), work_of(model).kernel_macs) == (128, 64)


def test_two_tensors_in_one_buffer_are_held_once(read):
    net = Net()
    first = net.weights(8, 8)
    second = net.tensor([8, 8], buffer=net.graph.tensors[first].buffer)
    x = net.add("FULLY_CONNECTED", [net.input([1, 8]), first], [1, 8])
    assert bytes_of(read(net.returns(net.add("FULLY_CONNECTED", [x, second], [1, 8])))) == 256


def test_a_quantised_network_has_the_counts_and_the_cuts_of_its_float_one(read):
    models = [read(classifier(dtype)) for dtype in ("float32", "int8")]
    for model in models:
        names = [layer.name for layer in model.layers]
        assert names == ["CONV_2D", "DEPTHWISE_CONV_2D and 1 more", "MEAN", "FULLY_CONNECTED"]
        assert work_of(model).kernel_macs == CLASSIFIER_MACS
    assert [model.boundary(1).size("float32") for model in models] == [2048, 512]
    assert models[1].input[0].quantisation == (pytest.approx(0.05), 0)


@pytest.mark.parametrize("name", ["MyNorm", "Conv"])
def test_a_custom_operator_is_named_with_the_cure(read, name):
    net = Net()
    net.returns(net.add(name, [net.input([1, 8])], [1, 5]))
    with pytest.raises(UnknownOperator, match=rf"m.tflite: .*`operators: {{{name}: NUMBER}}`"):
        read(net)
    assert work_of(read(net, costs={name: 3})).kernel_macs == 15


def test_a_detectors_outputs_come_from_its_options(read):
    net = Net()
    inputs = [net.input([1, 50, 4]), net.input([1, 50, 3]), net.weights(50, 4)]
    outputs = [net.tensor([]) for _ in range(4)]
    settings = bytes(flexbuffers.Dumps({"max_detections": 10, "max_classes_per_detection": 1}))
    net.operator("TFLite_Detection_PostProcess", inputs, outputs, settings)
    model = read(net.returns(*outputs))
    assert [one.shape for one in model.layers[-1].output] == [(1, 10, 4), (1, 10), (1, 10), (1,)]


def test_only_what_a_unit_lacks_is_warned_of():
    operators = ["CONV_2D", "TOPK_V2", "WHILE", "TransformTensorBilinear", "STABLEHLO_COMPOSITE"]
    assert unlikely_on("gpu", operators) == ["TOPK_V2", "WHILE"]


@pytest.mark.parametrize("name", ["ad", "ic", "kws", "vww"])
def test_real_files_have_the_reference_counts(shared, name):
    with (shared / "reference" / "phones" / "tflite_files.csv").open() as file:
        (row,) = (row for row in csv.DictReader(file) if row["name"] == name)
    model = read_tflite(shared / "reference" / "wearables" / "models" / f"{name}.tflite")
    work = work_of(model)
    counts = [work.kernel_macs, work.kernel_depthwise, work.kernel_weights]
    assert counts == [int(row[key]) for key in ("macs", "depthwise_macs", "weights")]
    assert work.kernel_int8 == work.kernel_macs
    assert model.input[0].values == math.prod(np.array(row["input_shape"].split("x"), int))
