"""The rules of fused and less common operators, and of `ai.onnx.ml`, against sums by hand."""

import numpy as np
import pytest
from onnx import TensorProto

from protocol import classical
from protocol.errors import ModelError
from protocol.host import Work
from protocol.layered.model import total
from tests.protocol.layered import graphs
from tests.protocol.layered.graphs import given, node, normal, read_onnx, save

MS = {"domain": "com.microsoft"}
ML = {"domain": "ai.onnx.ml"}


def read(tmp_path, nodes, inputs, weights=None, *, outputs=("y",), opset=17, costs=None):
    inputs = [given(name, shape) for name, shape in inputs.items()]
    path = save(tmp_path / "m.onnx", nodes, inputs, outputs, weights, opset=opset)
    return read_onnx(path, {}, costs or {})


def work_of(model):
    return total([layer.on_device for layer in model.layers])


@pytest.mark.parametrize(
    ("operator", "inputs", "attributes", "opset", "expected"),
    [
        ("Einsum", [[2, 3, 5], [2, 7, 5]], {"equation": "bid,bjd->bij"}, 17, 2 * 3 * 7 * 5),
        ("Einsum", [[2, 4, 3, 5], [5, 7]], {"equation": "...d, dj -> ...j"}, 17, 24 * 5 * 7),
        ("Einsum", [[2, 3], [3, 5], [5, 7]], {"equation": "ij,jk,kl"}, 17, 30 + 70),
        ("Einsum", [[2, 3]], {"equation": "ij->ji"}, 17, 0),
        ("FusedMatMul", [[2, 7, 3], [2, 7, 5]], {"transA": 1, **MS}, 17, 2 * 3 * 5 * 7),
        ("Attention", [[1, 4, 3, 8], [1, 2, 5, 8], [1, 2, 5, 6]], {}, 23, 4 * 3 * 5 * (8 + 6)),
        (
            "MultiHeadAttention",
            [[1, 3, 16], [1, 5, 16], [1, 5, 8]],
            {"num_heads": 2, **MS},
            17,
            3 * 5 * (16 + 8),
        ),
        ("GridSample", [[1, 3, 8, 8], [1, 5, 5, 2]], {}, 17, 3 * 25 * 4),
        ("Swish", [[1, 8]], {}, 24, 0),
        ("Gelu", [[1, 8]], MS, 17, 0),
    ],
)
def test_rules(tmp_path, operator, inputs, attributes, opset, expected):
    named = {f"x{place}": shape for place, shape in enumerate(inputs)}
    model = read(tmp_path, [node(operator, list(named), ["y"], **attributes)], named, opset=opset)
    assert work_of(model).kernel_macs == expected


def test_rules_of_operators_with_settings(tmp_path):
    stft = [node("STFT", ["x", "step", "", "length"], ["y"])]
    for length, expected in ((64, 7 * 2 * 64 * 6), (48, 7 * 3 * 2 * 128 * 7)):
        model = read(tmp_path, stft, {"x": [1, 256, 1]}, {"step": 32, "length": length})
        assert work_of(model).kernel_macs == expected
    sizes = {"output_height": 2, "output_width": 2, "sampling_ratio": 3}
    align = [node("RoiAlign", ["x", "boxes", "of"], ["y"], **sizes)]
    model = read(tmp_path, align, {"x": [1, 5, 8, 8], "boxes": [2, 4]}, {"of": [0, 0]})
    assert work_of(model).kernel_macs == 2 * 5 * 4 * 9 * 4


def test_a_step_with_a_cache_attends_to_the_cache_too(tmp_path):
    reads = ["q", "k", "v", "past_k", "past_v", "last", "all"]
    step = node("GroupQueryAttention", reads, ["y", "a", "b"], num_heads=4, kv_num_heads=2, **MS)
    inputs = {"q": [1, 1, 64], "k": [1, 1, 32], "v": [1, 1, 32]}
    inputs |= dict.fromkeys(["past_k", "past_v"], (1, 2, 9, 16))
    model = read(tmp_path, [step], inputs, {"last": np.int32([9]), "all": np.int32(10)})
    assert work_of(model).kernel_macs == 2 * 64 * 10


def test_fused_attention_has_the_counts_of_its_products(tmp_path):
    fused = [node("Attention", ["x", "w", "b"], ["y"], num_heads=2, **MS)]
    work = work_of(read(tmp_path, fused, {"x": [1, 5, 16]}, normal(w=(16, 48), b=(48,))))
    assert work.kernel_macs == 5 * 16 * 48 + 2 * 5 * 5 * 16
    assert work.kernel_weights == 16 * 48
    assert work.kernel_dense_outputs == 5 * 48 + 2 * 5 * 5 + 5 * 16
    assert (work.kernel_heads, work.kernel_streamed) == (2 * 2, 0)


@pytest.mark.parametrize(("tokens", "streamed"), [(1, 6 * 8 * 50), (4, 0)])
@pytest.mark.parametrize("form", [{}, {"equation": "bhtd,bhdk->bhtk"}])
def test_attention_counts_its_heads_and_one_token_streams_the_cache(
    tmp_path, form, tokens, streamed
):
    scores = [node("Einsum" if form else "MatMul", ["q", "k"], ["y"], **form)]
    work = work_of(read(tmp_path, scores, {"q": [1, 6, tokens, 8], "k": [1, 6, 8, 50]}, {}))
    assert (work.kernel_heads, work.kernel_streamed) == (6, streamed)


def test_a_cost_can_be_stated_for_one_node_and_is_doubted_beside_a_rule(tmp_path):
    nodes = [node("MatMul", ["x", "w"], ["a"], "first"), node("MatMul", ["a", "w"], ["y"])]
    costs = {"MatMul": 10, "first": 300}
    model = read(tmp_path, nodes, {"x": [1, 300]}, normal(w=(300, 300)), costs=costs)
    assert [layer.on_device.kernel_macs for layer in model.layers] == [90_000, 3000]
    model = read(tmp_path, nodes, {"x": [1, 300]}, normal(w=(300, 300)), costs={"MatMul": 10})
    assert "6,000 operations, where its rule counts 180,000" in model.warnings[0]


def test_an_operator_with_no_rule_is_described(tmp_path):
    with pytest.raises(ModelError, match=r"Det: NUMBER.*reads \[4, 3, 3\] and writes \[4\]"):
        read(tmp_path, [node("Det", ["x"], ["y"])], {"x": [4, 3, 3]})


def test_a_forest_is_priced_by_its_paths_and_answers_in_numbers(tmp_path):
    """Two trees: one has leaves at depths 2, 3 and 3, and the other is a single leaf."""
    forest = node(
        "TreeEnsembleClassifier",
        ["x"],
        ["label", "scores"],
        nodes_treeids=[0, 0, 0, 0, 0, 1],
        nodes_nodeids=[0, 1, 2, 3, 4, 0],
        nodes_modes=["BRANCH_LEQ", "LEAF", "BRANCH_LEQ", "LEAF", "LEAF", "LEAF"],
        nodes_featureids=[0, 0, 1, 0, 0, 0],
        nodes_values=[0.0] * 6,
        nodes_truenodeids=[1, 0, 3, 0, 0, 0],
        nodes_falsenodeids=[2, 0, 4, 0, 0, 0],
        class_treeids=[0, 0, 0, 1],
        class_nodeids=[1, 3, 4, 0],
        class_ids=[0, 1, 2, 0],
        class_weights=[1.0, 1.0, 1.0, 0.1],
        classlabels_strings=["cat", "dog", "eel"],
        **ML,
    )
    by_name = node("ZipMap", ["scores"], ["y"], classlabels_strings=["cat", "dog", "eel"], **ML)
    model = read(tmp_path, [forest, by_name], {"x": [3, 2]}, outputs=["label", "y"])
    memory_bytes = 6 * 24 + 4 * 16
    expected = Work(values=3 * (12 * (8 / 3 + 1) + 2), weight_bytes=memory_bytes)
    assert work_of(model) == pytest.approx(expected)
    assert model.layers[0].weights * 4 == memory_bytes
    rows = np.float32([[1, 1], [-1, 0], [1, -1]])
    labels, scores = model.run(0, len(model.layers), [rows])
    assert labels.tolist() == scores.argmax(axis=1).tolist() == [2, 0, 1]
    names, _ = graphs.whole(tmp_path / "m.onnx", {"x": rows})
    assert names.tolist() == ["eel", "cat", "dog"]


def test_a_forest_beyond_a_cores_cache_waits_for_its_nodes():
    priced = classical.tree_ensemble(trees=100, nodes=63_900, visited=1000, scores=32_000)
    assert priced.memory_bytes == 2_045_600
    assert priced.work.values == pytest.approx(1000 * (12 + 0.75 * 40) + 100, rel=0.001)


def test_a_scaler_then_a_support_vector_machine(tmp_path):
    machine = node(
        "SVMRegressor",
        ["a"],
        ["y"],
        kernel_type="RBF",
        kernel_params=[0.1, 0.0, 3.0],
        n_supports=5,
        support_vectors=np.linspace(-1, 1, 5 * 4).tolist(),
        coefficients=[1.0] * 5,
        rho=[0.0],
        **ML,
    )
    scaler = node("Scaler", ["x"], ["a"], offset=[0.0] * 4, scale=[2.0] * 4, **ML)
    scaling, kernels = read(tmp_path, [scaler, machine], {"x": [1, 4]}).layers
    assert (scaling.on_device, scaling.weights) == (Work(values=4), 8)
    assert kernels.on_device == Work(macs=25, values=5, sigmoids=5, weight_bytes=100)


def test_a_linear_model_streams_its_weights_once_for_a_batch(tmp_path):
    linear = node("LinearRegressor", ["x"], ["y"], coefficients=[1.0] * 12, targets=3, **ML)
    work = work_of(read(tmp_path, [linear], {"x": [10, 4]}))
    assert work == Work(macs=120, values=30, weight_bytes=48)


def test_nodes_visited_are_near_those_that_rows_really_visit():
    from sklearn.datasets import load_digits
    from sklearn.tree import DecisionTreeClassifier

    x, y = load_digits(return_X_y=True)
    fitted = DecisionTreeClassifier(random_state=0).fit(x, y)
    pairs = zip(fitted.tree_.children_left, fitted.tree_.children_right, strict=True)
    children = {place: pair for place, pair in enumerate(pairs) if pair[0] >= 0}
    real = fitted.decision_path(x).sum() / len(x)
    assert classical.nodes_visited([0], children) == pytest.approx(real, rel=0.15)


def test_cuts_do_not_depend_on_stated_costs(tmp_path):
    """A fused embedding, then two blocks whose sums are fused with the next normalisation."""
    embed = ["ids", "", "words", "places", "", "gain", "bias", "mask"]
    nodes = [node("EmbedLayerNormalization", embed, ["x0", "kept"], **MS)]
    stream = "x0"
    for block in range(2):
        reads = [f"x{block}", "w", "b", "kept"]
        nodes.append(node("Attention", reads, [f"a{block}"], num_heads=2, **MS))
        reads = [f"a{block}", stream, "gain", "bias", "bias"]
        stream = f"sum{block}"
        nodes.append(node("SkipLayerNormalization", reads, [f"x{block + 1}", "", "", stream], **MS))
    weights = normal(words=(30, 8), places=(6, 8), gain=(8,), bias=(8,), w=(8, 24), b=(24,))
    inputs = [given(name, [1, 6], TensorProto.INT32) for name in ("ids", "mask")]
    path = save(tmp_path / "m.onnx", nodes, inputs, ["x2"], weights)
    models = [
        read_onnx(path, {}, costs)
        for costs in (None, {}, {"EmbedLayerNormalization": 0}, {"EmbedLayerNormalization": 10})
    ]
    for model in models:
        assert model.id == models[0].id
        crossing = [set(cut) for cut in model.crossing[1:]]
        assert crossing == [{"x0", "kept"}, {"sum0", "kept"}, {"sum1"}, {"x2"}]
    feed = {"ids": np.int32([[3, 9, 27, 1, 0, 0]]), "mask": np.int32([[1, 1, 1, 1, 0, 0]])}
    graphs.assert_cuts_hold(path, models[0], feed)
