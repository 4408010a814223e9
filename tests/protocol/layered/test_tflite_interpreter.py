"""Parts of a TFLite model on the interpreter, against sums done by hand."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from pytest import approx

from protocol.errors import ModelError
from protocol.layered.tflite.files import TfliteFile
from protocol.layered.tflite.interpreter import TfliteSession
from tests.protocol.layered.tflite_files import Net, options

MATRIX = np.array([[1, 0, 0, -2], [0, 0, 3, 0]])
ROW = np.float32([[1, -1, 0.5, 0.25]])


@pytest.fixture
def runner(tmp_path):
    def session(content, *arguments):
        (tmp_path / "net.tflite").write_bytes(content)
        return TfliteSession(TfliteFile(tmp_path / "net.tflite"), *arguments)

    return session


def fp16(net):
    return net.add("DEQUANTIZE", [net.constant(MATRIX, "float16")], MATRIX.shape)


def sparse(net):
    def indices(*values):
        return schema.SparseIndexVector.Int32Vector, schema.Int32VectorT(list(values))

    dimensions = [
        schema.DimensionMetadataT(schema.DimensionType.DENSE, 2),
        schema.DimensionMetadataT(
            schema.DimensionType.SPARSE_CSR, 0, *indices(0, 2, 3), *indices(0, 3, 2)
        ),
    ]
    sparsity = schema.SparsityParametersT([0, 1], None, dimensions)
    stored = net.stored(
        MATRIX.shape, "float32", np.float32([1, -2, 3]).tobytes(), sparsity=sparsity
    )
    return net.add("DENSIFY", [stored], MATRIX.shape)


WEIGHTS = {
    "float": lambda net: net.constant(MATRIX),
    "fp16": fp16,
    "dynamic range": lambda net: net.constant(MATRIX * 10, "int8", 0.1),
    "sparse": sparse,
}


def product(form="float"):
    """The file, and its tensors: x, |x|, and the matrix times that."""
    net = Net()
    x = net.input([-1, 4])
    weights = WEIGHTS[form](net)
    middle = net.add("ABS", [x], [-1, 4])
    y = net.add("FULLY_CONNECTED", [middle, weights, -1], [-1, 2], options("FullyConnected"))
    return net.returns(y).content(), x, middle, y


@pytest.mark.parametrize("form", WEIGHTS)
def test_a_tail_has_its_weights_and_none_of_the_head(runner, form):
    content, x, middle, y = product(form)
    assert runner(content, 0, [x], [middle], 1)([ROW])[0] == approx(abs(ROW))
    assert runner(content, 0, [middle], [y], 1)([ROW])[0] == approx(ROW @ MATRIX.T, abs=0.02)


def test_threads_with_a_batch_each_get_their_own_answers(runner):
    content, x, _, y = product()
    part = runner(content, 0, [x], [y, x], 1)
    batches = np.random.default_rng(0).random((200, 3, 4), np.float32)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda batch: part([batch]), batches))
    for batch, (scores, passed_on) in zip(batches, answers, strict=True):
        assert scores == approx(batch @ MATRIX.T, abs=1e-5)
        assert np.array_equal(passed_on, batch)


def test_a_second_subgraph_runs_with_the_one_that_it_calls(runner):
    first = Net()
    first.returns(first.input([1]))
    second, branch = Net(first), Net(first)
    branch.returns(branch.add("NEG", [branch.input([1])], [1]))
    x = second.input([1])
    table = options("If", thenSubgraphIndex=branch.index, elseSubgraphIndex=branch.index)
    y = second.add("IF", [second.constant([True], "bool"), x], [1], table)
    assert runner(second.returns(y).content(), 1, [x], [y], 1)([np.float32([2])])[0] == [-2]


def test_a_recurrent_layer_forgets_the_request_before(runner):
    net = Net()
    x = net.input([1, 1])
    constants = [net.constant([[1]]), net.constant([[1]]), net.constant([0])]
    state = net.tensor([1, 1], isVariable=True)
    y = net.add("RNN", [x, *constants, state], [1, 1], options("RNN"))
    part = runner(net.returns(y).content(), 0, [x], [y], 1)
    assert [part([np.float32([[2]])])[0].item() for _ in range(2)] == [2, 2]


def test_a_custom_operator_stops_only_the_part_that_has_it(runner):
    net = Net()
    x = net.input([1])
    middle = net.add("NEG", [x], [1])
    y = net.add("Sharpen", [middle], [1])
    content = net.returns(y).content()
    assert runner(content, 0, [x], [middle], 1)([np.float32([2])])[0] == [-2]
    with pytest.raises(
        ModelError, match=r"net\.tflite: .* custom operators are Sharpen.*tensor 't1'"
    ):
        runner(content, 0, [x], [y], 1)([np.float32([2])])
