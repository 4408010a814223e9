"""`kind: onnx` through the commands, with real servers on loopback."""

import json
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto
from pytest import approx
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier

import profiler
from profiler.calibration.model_times import graph_models, with_layer_times
from profiler.models.layered.graph import classes_of
from protocol.layered.model import Boundary, Layer, Layered, Tensor
from tests.protocol.layered import graphs
from tests.protocol.layered.graphs import given, node, normal, residual, save
from tests.protocol.processes import served

SHIFTS = {"float32": (0, 1e-6), "float16": (1e-5, 1e-3), "uint8": (1e-3, 5e-2)}
QUICK = {"inferences": 4, "warmup": 1, "loop": "closed", "interval": "0 s"}


def scenario(file, **more):
    return {"link": "wired", "model": {"kind": "onnx", "file": str(file)}, "workload": QUICK} | more


def written(file, **more):
    path = file.with_suffix(".json")
    path.write_text(json.dumps(scenario(file.name, **more)))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A skip connection; a true classifier of digits; and a model of two inputs that gives one score."""
    folder = tmp_path_factory.mktemp("models")
    residual(folder / "skip.onnx")
    ridge = RidgeClassifier().fit(*load_digits(return_X_y=True))
    nodes = [node("Gemm", ["x", "w", "b"], ["a"], transB=1), node("Softmax", ["a"], ["y"])]
    weights = {"w": np.float32(ridge.coef_), "b": np.float32(ridge.intercept_)}
    save(folder / "digits.onnx", nodes, [given("x", [1, 64])], ["y"], weights)
    nodes = [
        node("Gather", ["table", "id"], ["a"]),
        node("Add", ["a", "x"], ["b"]),
        node("MatMul", ["b", "w"], ["y"]),
    ]
    inputs = [given("id", [1], TensorProto.INT64), given("x", [1, 4])]
    save(folder / "score.onnx", nodes, inputs, ["y"], normal(table=(9, 4), w=(4, 1)))
    return folder


@pytest.fixture(scope="module")
def classify(folder):
    """The arguments of `classify` against one server for all three."""
    with served(folder / "skip.onnx", folder / "digits.onnx", folder / "score.onnx") as (_, urls):
        yield lambda name, data, *options: (
            "classify",
            folder / name,
            data,
            "--server",
            urls["websocket"],
            *options,
        )


@pytest.mark.slow
def test_measure_sends_the_bytes_that_are_simulated_and_reports_the_shift(folder):
    sweep = {"transport.encoding": list(SHIFTS), "model.cut": [0, 2]}
    loaded = profiler.load_scenario(
        scenario(folder / "skip.onnx", strategies=["split"], sweep=sweep)
    )
    measured, simulated = profiler.measure(loaded).rows, profiler.simulate(loaded).rows
    assert len(measured) == 6
    for real, ours in zip(measured, simulated, strict=True):
        low, high = SHIFTS[real["case"]["transport.encoding"]]
        assert (real["bytes_up"], real["bytes_down"], real["completed"]) == (
            ours["bytes_up"],
            ours["bytes_down"],
            4,
        )
        assert low <= real["output_shift"]["relative"] < high
        assert real["server_parts_s"]["tail"] > 0


@pytest.mark.parametrize("encoding", SHIFTS)
@pytest.mark.parametrize("cut", [0, 1, 2])
def test_classify_gives_the_labels_of_the_whole_model(
    command, classify, folder, tmp_path, cut, encoding
):
    rows = np.random.default_rng(0).standard_normal((8, 64), np.float32)
    np.save(tmp_path / "x.npy", rows)
    options = "--cut", cut, "--encoding", encoding, "--json"
    found = json.loads(command(*classify("skip.onnx", tmp_path / "x.npy", *options))[1])
    assert found["labels"] == [
        graphs.whole(folder / "skip.onnx", {"x": row[None]})[0].argmax() for row in rows
    ]
    assert SHIFTS[encoding][0] <= found["output_shift"]["relative"] < SHIFTS[encoding][1]


@pytest.mark.parametrize("cut", [1, 2])
def test_accuracy_is_right_on_data_that_lacks_some_classes(
    command, classify, folder, tmp_path, cut
):
    x, y = load_digits(return_X_y=True)
    table = np.column_stack([x, y])[np.isin(y, (4, 6))][:30]
    header = ",".join([*(f"p{place}" for place in range(64)), "label"])
    np.savetxt(tmp_path / "some.csv", table, "%d", ",", header=header, comments="")
    status, output, errors = command(*classify("digits.onnx", tmp_path / "some.csv", "--cut", cut))
    assert status == 0, errors
    expected = [
        graphs.whole(folder / "digits.onnx", {"x": np.float32([row[:-1]])})[0].argmax()
        for row in table
    ]
    assert list(map(int, output.split())) == expected
    assert f"{np.mean(expected == table[:, -1]):.1%} agree" in errors
    assert "Against the model in one piece" in errors


def test_one_score_is_given_as_it_is(command, classify, folder, tmp_path):
    ids, x = np.array([8, 2]), np.arange(8, dtype=np.float32).reshape(2, 4)
    np.savez(tmp_path / "rows.npz", id=ids, x=x)
    status, output, errors = command(*classify("score.onnx", tmp_path / "rows.npz", "--cut", 1))
    expected = [
        graphs.whole(folder / "score.onnx", {"id": ids[[i]], "x": x[[i]]})[0].item() for i in (0, 1)
    ]
    assert status == 0, errors
    assert list(map(float, output.split())) == approx(expected)


@pytest.mark.parametrize(
    ("arrays", "cut", "message"),
    [
        ({"id": [1], "x": np.ones((1, 4))}, 9, "use --cut 0 to 2"),
        ({"id": [1, 2], "x": np.ones((4, 2))}, 1, "it has the shape (4, 2)"),
        ({"id": [1, 2], "x": np.ones((3, 4))}, 1, "differ in their number of rows"),
        ({"id": [1.5], "x": np.ones((1, 4))}, 1, "not int64"),
        ({"id": [1], "x": np.full((1, 4), np.nan)}, 1, "not finite"),
        ({"x": np.ones((1, 4))}, 1, "no array 'id'"),
        ({"id": [99], "x": np.ones((1, 4))}, 1, "onnxruntime cannot run it"),
    ],
)
def test_classify_refuses_rows_that_do_not_fit(command, classify, tmp_path, arrays, cut, message):
    np.savez(tmp_path / "rows.npz", **arrays)
    status, _, errors = command(*classify("score.onnx", tmp_path / "rows.npz", "--cut", cut))
    assert (status, message in errors) == (2, True), errors


@pytest.mark.parametrize(
    ("labels", "output", "expected"),
    [
        (["7", "3"], Tensor((1, 10)), [7, 3]),
        (["10", "9", "8"], Tensor((1, 3)), [2, 1, 0]),
        (["dog", "cat"], Tensor((1, 2)), [1, 0]),
        (["7", "3"], Tensor((1,), "int64"), [7, 3]),
        (["dog", "cat"], Tensor((1, 3)), None),
        (["0", "1"], Tensor((1, 1)), None),
        (["0", "1"], Tensor((4, 2)), None),
    ],
)
def test_labels_are_matched_to_outputs_or_not_at_all(labels, output, expected):
    model = Layered("", Boundary(), (Layer("", None, None, 0, Boundary([output])),))
    found = classes_of(np.array(labels), model)
    assert (None if found is None else found.tolist()) == expected


@pytest.mark.slow
def test_a_simulation_runs_real_rows_alike_in_workers_and_when_resolved(folder):
    more = {
        "datasets": ["digits"],
        "sweep": {"model.cut": [0, 1]},
        "workload": QUICK | {"inferences": 100},
    }
    results = profiler.simulate(profiler.load_scenario(written(folder / "digits.onnx", **more)))
    assert all(
        row["accuracy"] > 0.85 and row["output_shift"]["same_class"] == 1 for row in results.rows
    )
    assert (
        profiler.simulate(
            profiler.load_scenario(json.loads(results.to_json())["scenario"]), jobs=2
        ).rows
        == results.rows
    )


def test_a_fall_back_gives_the_answer_of_the_whole_model(folder, closed_port):
    loaded = profiler.load_scenario(
        scenario(folder / "skip.onnx", strategies=["split"]),
        {"model.cut": 1, "transport.fallback": "device"},
    )
    (row,) = profiler.measure(loaded, server=f"ws://127.0.0.1:{closed_port}").rows
    assert (row["fallbacks"], row["output_shift"]["largest"]) == (4, 0)


def test_layer_times_are_used_for_their_own_model_alone(folder):
    loaded = profiler.load_scenario(scenario(folder / "skip.onnx", device="ideal", server="ideal"))
    machine = with_layer_times(
        loaded.device, graph_models(loaded)[0], [0.002048, 0.001024, 0.00032]
    )
    settings = {"device": machine.model_dump(mode="json", by_alias=True), "model.cut": 2}
    same, other = (
        profiler.predict(profiler.load_scenario(scenario(folder / name), settings))
        for name in ("skip.onnx", "digits.onnx")
    )
    assert same.rows[1]["latency_parts_s"]["head"] == approx(0.003072)
    assert other.rows[0]["latency_s"]["mean"] == approx(0.00064, rel=0.02)
    assert any("on the server are estimated" in note for note in same.notes)
    assert any("on the device and the server are estimated" in note for note in other.notes)


def test_calibrate_adds_a_time_for_each_layer_to_a_machine_file(command, folder, tmp_path):
    path = written(folder / "skip.onnx", device={"base": "desktop", "calibration": {"cpu": "any"}})
    status, _, errors = command("calibrate", path, "--out", tmp_path / "here.yaml", "--json")
    assert status == 0, errors
    loaded = profiler.load_scenario(
        path, {"device": str(tmp_path / "here.yaml"), "server": str(tmp_path / "here.yaml")}
    )
    (times_s,) = loaded.device.layer_times_s.values()
    results = profiler.predict(loaded)
    assert len(times_s) == 3
    assert results.rows[0]["latency_s"]["mean"] == approx(
        sum(times_s) + loaded.device.compute.step_s
    )
    assert not any("estimated" in note for note in results.notes)


def cut_off(path):
    path.write_bytes(residual(path).read_bytes()[:5000])


def without_its_data(path):
    residual(path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    path.with_name("weights.bin").unlink()


FAULTS = [
    (cut_off, "damaged or cut off"),
    (
        lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
        "not an ONNX model",
    ),
    (lambda path: path.touch(), "not an ONNX model"),
    (lambda path: None, "No such file"),
    (without_its_data, "weights.bin, which is missing"),
    (lambda path: residual(path, "batch"), "`dims: {batch: 1}`"),
    (lambda path: residual(path, None), "`dims: {'x[0]': 1}`"),
]


@pytest.mark.parametrize(("make", "message"), FAULTS)
@pytest.mark.parametrize("verb", ["run", "measure", "serve", "classify"])
def test_a_bad_model_exits_with_2(command, tmp_path, closed_port, make, message, verb):
    make(path := tmp_path / "bad.onnx")
    arguments = {"serve": [path, "--port", 0], "classify": [path, "digits", "--cut", 1, "--server"]}
    arguments["classify"].append(f"ws://127.0.0.1:{closed_port}")
    status, _, errors = command(verb, *arguments.get(verb, [written(path)]))
    assert (status, message in errors) == (2, True), errors


def test_dimensions_are_bound_by_name_or_by_place(tmp_path):
    for batch, name in (("batch", "batch"), (None, "x[0]")):
        document = scenario(residual(tmp_path / f"{batch}.onnx", batch), strategies=["server"])
        (row,) = profiler.predict(profiler.load_scenario(document, {"model.dims": {name: 10}})).rows
        assert row["bytes_up"] == approx(2560, abs=50)
        with pytest.raises(profiler.InputError, match="no dynamic dimension 'other'"):
            profiler.predict(
                profiler.load_scenario(document, {"model.dims": {name: 10, "other": 1}})
            )


def test_an_operator_with_no_rule_is_named_until_it_has_a_cost(command, tmp_path):
    path = written(
        save(tmp_path / "odd.onnx", [node("Det", ["x"], ["y"])], [given("x", [3, 3])], ["y"])
    )
    status, _, errors = command("predict", path)
    assert (status, "no cost rule for the operator Det" in errors) == (2, True)
    assert (
        command(
            "predict", path, "--set", "model.operators={Det: 9}", "--set", "strategies=[device]"
        )[0]
        == 0
    )


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["run", "serve"])
def test_the_missing_extra_is_named(folder, verb):
    code = "import sys; sys.modules['onnxruntime'] = None; from profiler.cli import main; main()"
    source = written(folder / "skip.onnx") if verb == "run" else folder / "skip.onnx"
    done = subprocess.run(
        [sys.executable, "-c", code, verb, source], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "pip install '.[onnx]'" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_label_or_row_number_is_never_fed_to_the_model(command, classify, tmp_path):
    x, y = (part[30:60] for part in load_digits(return_X_y=True))
    for name, first in (("digit", y), ("", range(30))):
        header = ",".join([name, *(f"p{place}" for place in range(64))])
        np.savetxt(
            tmp_path / f"{name}_first.csv",
            np.column_stack([first, x]),
            "%d",
            ",",
            header=header,
            comments="",
        )
    labelled, numbered = (
        classify("digits.onnx", tmp_path / f"{name}_first.csv", "--cut", 1)
        for name in ("digit", "")
    )
    assert command(*labelled)[0] == 2
    output = command(*labelled, "--label", "digit")[1]
    assert np.mean(np.array(output.split(), int) == y) > 0.8
    assert command(*numbered)[1] == output


def test_reloading_is_priced_but_not_measured(folder):
    reloading = profiler.load_scenario(scenario(folder / "skip.onnx"), {"model.weights": "reload"})
    row = profiler.predict(reloading).rows[0]
    assert row["latency_parts_s"]["load"] == approx(row["cold_start_s"])
    assert row["cold_start_s"] > 0
    with pytest.raises(profiler.InputError, match="keeps the model loaded"):
        profiler.measure(reloading)


def test_a_cost_that_is_far_from_its_rule_is_a_warning(folder):
    loaded = profiler.load_scenario(scenario(folder / "digits.onnx"), {"model.operators.Gemm": 1})
    (warning,) = profiler.predict(loaded).warnings
    assert "`operators` gives Gemm 10 operations" in warning


def test_a_misspelt_operator_is_refused(folder):
    with pytest.raises(profiler.InputError, match="`operators` names Cnov"):
        profiler.load_scenario(scenario(folder / "skip.onnx"), {"model.operators": {"Cnov": 3}})
