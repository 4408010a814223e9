"""The keys that settle an ONNX model's reply and inputs, and what the first release stored."""

import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto
from pytest import approx

import profiler
from tests.protocol.layered.graphs import given, node, normal, save
from tests.protocol.processes import served

QUICK = {"inferences": 3, "warmup": 1, "loop": "closed", "interval": "0 s"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Ten scores, and a mask of the size that an input gives."""
    nodes = [
        node("MatMul", ["x", "w"], ["a"]),
        node("Tanh", ["a"], ["scores"]),
        node("Resize", ["scores", "", "", "size"], ["mask"]),
    ]
    inputs = [given("x", [1, 6]), given("size", [2], TensorProto.INT64)]
    path = tmp_path_factory.mktemp("model") / "m.onnx"
    return save(path, nodes, inputs, ["scores", "mask"], normal(w=(6, 10)))


def loaded(file, **keys):
    model = {"kind": "onnx", "file": str(file), "fixed": {"size": [200, 300]}} | keys
    document = {"model": model, "link": "wired", "strategies": ["server"], "workload": QUICK}
    return profiler.load_scenario(document)


@pytest.mark.parametrize(
    ("keys", "size"), [({}, 240_040), ({"outputs": "scores"}, 40), ({"reply": "4 B"}, 4)]
)
def test_the_reply_is_the_outputs_or_those_named_or_a_size(file, keys, size):
    results = profiler.simulate(loaded(file, **keys))
    assert results.rows[0]["bytes_down"] == size + 21
    assert any("The reply is all" in note for note in results.notes) == (not keys)
    resolved = profiler.load_scenario(json.loads(results.to_json())["scenario"])
    assert profiler.simulate(resolved).rows == results.rows


def test_mistakes_are_named(file):
    with pytest.raises(profiler.InputError, match="no tensor 'score'; its outputs are: scores, m"):
        loaded(file, outputs=["score"])
    with pytest.raises(profiler.InputError, match="no input 'sise' to fix; it has: x, size"):
        loaded(file, fixed={"sise": 1})
    with pytest.raises(profiler.InputError, match=r"--set model\.reply=null"):
        profiler.measure(loaded(file, reply="4 B"))


@pytest.mark.slow
def test_a_server_takes_the_same_settings_as_flags(command, file, tmp_path):
    flags = ["--fix", "size=200,300", "--output", "scores"]
    np.save(tmp_path / "x.npy", np.eye(6, dtype=np.float32))
    with served(file, *flags) as (_, urls):
        url = urls["websocket"]
        (row,) = profiler.measure(loaded(file, outputs=["scores"]), server=url).rows
        assert (row["completed"], row["output_shift"]["largest"]) == (3, 0)
        arguments = ["classify", file, tmp_path / "x.npy", "--cut", 1, "--server", url]
        labels = command(*arguments, *flags)[1].split()
        assert list(map(int, labels)) == normal(w=(6, 10))["w"].argmax(axis=1).tolist()
        assert command(*arguments, "--fix", "size=2,3", "--output", "scores")[0] != 0


@pytest.mark.parametrize("times", [["1 ms", "2 ms"], ["3 ms"]])
def test_layer_times_of_the_first_release_are_used_or_said_not_to_be(tmp_path, times):
    nodes = [node("Gather", ["w", "ids"], ["a"]), node("Tanh", ["a"], ["y"])]
    inputs = [given("ids", [2], TensorProto.INT64)]
    path = save(tmp_path / "m.onnx", nodes, inputs, ["y"], normal(w=(9, 4)))
    text = b"{'ids': Tensor(shape=(2,), dtype='int64', narrowable=False)}"
    old_id = hashlib.sha256(text + hashlib.sha256(path.read_bytes()).digest()).hexdigest()[:16]
    device = {"base": "ideal", "layer_times": {f"{old_id}/1": times}}
    document = {"model": {"kind": "onnx", "file": str(path)}, "strategies": ["device"]}
    results = profiler.predict(profiler.load_scenario(document | {"device": device}))
    fits = len(times) == 2
    assert results.rows[0]["latency_s"]["mean"] == approx(0.003 if fits else 0)
    assert any("Run `profiler calibrate` on it again" in note for note in results.notes) != fits


def test_a_linear_model_is_priced_in_plain_loops_with_their_wide_error(tmp_path):
    linear = node("LinearRegressor", ["x"], ["y"], coefficients=[1.0] * 3000, domain="ai.onnx.ml")
    path = save(tmp_path / "m.onnx", [linear], [given("x", [1, 3000])], ["y"])
    document = {"model": {"kind": "onnx", "file": str(path)}, "strategies": ["device"]}
    (row,) = profiler.predict(profiler.load_scenario(document | {"device": "nexus6"})).rows
    assert row["latency_s"]["mean"] == approx(2e-6 + 3000 * 3.333e-9 + 5e-9)
    assert row["estimates"][0]["factor"] == 3


WATCHER = """
import os, sys

class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            with open(os.environ["SEEN"], "a") as seen:
                print(os.getpid(), os.environ.get("ORT_DISABLE_TELEMETRY"), file=seen)
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # so that a failing test sends nothing

sys.meta_path.insert(0, Watcher())
os.environ.pop("ORT_DISABLE_TELEMETRY", None)  # no process may rely on its parent
"""


@pytest.mark.slow
def test_telemetry_is_off_before_onnxruntime_is_imported_in_every_process(file, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    model = {"kind": "onnx", "file": str(file), "outputs": ["scores"]}
    document = {"model": model, "workload": QUICK, "sweep": {"seed": [1, 2, 3, 4]}}
    (tmp_path / "s.json").write_text(json.dumps(document))
    seen = tmp_path / "seen"
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    command = [sys.executable, "-m", "profiler", "run", tmp_path / "s.json", "--jobs", "2"]
    variables = os.environ | {"PYTHONPATH": paths, "SEEN": str(seen)}
    subprocess.run(command, env=variables, check=True, capture_output=True)
    by_process = dict(line.split() for line in reversed(seen.read_text().splitlines()))
    assert set(by_process.values()) == {"1"}
    assert len(by_process) > 1
