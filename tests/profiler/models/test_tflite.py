"""`kind: tflite` through the commands, with real servers on loopback."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from pytest import approx

import profiler
from profiler.calibration.model_times import graph_models, name_of, time_layers, with_layer_times
from profiler.deploy.elm_client import infer_all
from profiler.deploy.server import server_halves
from profiler.engine.measurement.address import access_to
from profiler.models.layered.inputs import quantised
from protocol.errors import ModelError
from protocol.layered.model import Binding, Tensor
from protocol.layered.strategies import Cut
from protocol.strategy import Transport
from tests.protocol.layered.tflite_files import Net, bundle, classifier, options, read_tflite
from tests.protocol.processes import served

QUICK = {"inferences": 4, "warmup": 1, "loop": "closed", "interval": "0 s"}


def scenario(file, keys=(), **more):
    model = {"kind": "tflite", "file": str(file), **dict(keys)}
    return profiler.load_scenario({"link": "wired", "model": model, "workload": QUICK} | more)


def mirror(dtype):
    """Its two scores are its two inputs. In int8 both have steps of 0.02."""
    net = Net()
    scale = 0.02 if dtype == "int8" else None
    x = net.input([1, 2], dtype, "x", scale)
    weights = net.constant(np.eye(2), dtype, scale and 1.0)
    table = options("FullyConnected")
    return net.returns(
        net.add("FULLY_CONNECTED", [x, weights, -1], [1, 2], table, dtype, "y", scale)
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for dtype in ("float32", "int8"):
        classifier(dtype).save(folder / f"{dtype}.tflite")
        mirror(dtype).save(folder / f"mirror-{dtype}.tflite")
    members = {"a.tflite": classifier(side=32).content(), "b.tflite": classifier().content()}
    bundle(folder / "two.task", members)
    # Cast to integers, every row would be (0, 0).
    rows = ["0.9,0.1,0", "0.1,0.9,1", "0.5,0.4,0", "0.4,0.5,1"] * 25
    (folder / "rows.csv").write_text("\n".join(["a,b,label", *rows]))
    return folder


@pytest.fixture(scope="module")
def url(folder):
    with served(*folder.glob("*.tflite")) as (_, urls):
        yield urls["websocket"]


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_every_cut_gives_the_whole_models_answer_over_a_socket(folder, url, dtype):
    path = folder / f"{dtype}.tflite"
    image = np.random.default_rng(0).uniform(-100, 100, (1, 16, 16, 3)).astype(dtype)
    whole = Interpreter(model_path=str(path))
    whole.allocate_tensors()
    whole.set_tensor(whole.get_input_details()[0]["index"], image)
    whole.invoke()
    expected = whole.get_tensor(whole.get_output_details()[0]["index"])
    assert len(np.unique(expected)) > 5
    model = read_tflite(path)
    assert len(model.layers) == 4
    access = access_to(url, None, None, unmasked=True, insecure=False)
    for cut in range(4):
        strategy = Cut(model, cut, Transport("float32"))
        ((scores,),) = asyncio.run(infer_all(strategy, [[image]], access, lambda *_: None))
        assert scores == approx(expected, rel=1e-6)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_classify_takes_the_same_rows_in_either_precision(command, folder, url, dtype):
    model = folder / f"mirror-{dtype}.tflite"
    status, out, errors = command(
        "classify", model, folder / "rows.csv", "--cut", 0, "--server", url
    )
    assert status == 0, errors
    assert out.split() == ["0", "1"] * 50
    assert "100.0% agree" in errors


def test_an_array_of_the_inputs_own_type_is_not_quantised_again(command, folder, url, tmp_path):
    np.save(tmp_path / "x.npy", np.int8([[3, 4], [100, 90]]))
    arguments = folder / "mirror-int8.tflite", tmp_path / "x.npy", "--cut", 0, "--server", url
    assert json.loads(command("classify", *arguments, "--json")[1])["labels"] == [1, 0]


def test_rows_become_the_integers_that_stand_for_them():
    pixels = Tensor((3,), "uint8", quantisation=(1 / 128, 128))
    assert list(quantised(np.array([-1, 0.5, 1.1]), pixels)) == [0, 192, 255]
    assert list(quantised(np.array([0.0, 1, 255]), pixels)) == [0, 1, 255]
    with pytest.raises(ModelError, match=r"run from 0 to 7\.5, but .* stands for -1 to 0\.992"):
        quantised(np.array([0, 1, 7.5]), pixels)


def test_a_cascade_reads_quantised_scores_as_real_numbers(folder):
    """The softmax of (0.9, 0.1) is 0.69 and that of (0.5, 0.4) is 0.52. As integers, both are 0.99."""

    def cascade(dtype):
        loaded = scenario(
            folder / f"mirror-{dtype}.tflite",
            server_model={"kind": "tflite", "file": str(folder / "mirror-float32.tflite")},
            datasets=[str(folder / "rows.csv")],
            strategies=["cascade"],
            options={"cascade": {"threshold": 0.6}},
            workload=QUICK | {"inferences": 20},
        )
        (row,) = profiler.simulate(loaded).rows
        return row["accuracy"], row["offloaded"]

    accuracy, offloaded = cascade("int8")
    assert (accuracy, offloaded) == cascade("float32")
    assert accuracy == 1
    assert 0 < offloaded < 1


@pytest.mark.slow
def test_measure_sends_the_bytes_that_are_simulated(folder):
    keys = {"member": "b.tflite"}
    loaded = scenario(folder / "two.task", keys, strategies=["split"], sweep={"model.cut": [0, 2]})
    measured = profiler.measure(loaded).rows
    for real, ours in zip(measured, profiler.simulate(loaded).rows, strict=True):
        assert (real["bytes_up"], real["completed"]) == (ours["bytes_up"], 4)
        assert real["output_shift"]["relative"] < 1e-6


def test_layers_that_were_timed_here_replace_the_counts(folder):
    loaded = scenario(folder / "int8.tflite", strategies=["device"], device="desktop")
    (model,) = graph_models(loaded)
    assert len(time_layers(model, lambda *_: None)) == 4
    machine = with_layer_times(loaded.device, model, [0.01, 0.02, 0.03, 0.04])
    (row,) = profiler.predict(loaded.model_copy(update={"device": machine})).rows
    assert row["latency_s"]["mean"] == approx(0.1, rel=0.02)


def test_calibrate_names_the_member_of_a_bundle_that_it_timed(folder):
    (member,) = graph_models(scenario(folder / "two.task", {"member": "b.tflite"}))
    (plain,) = graph_models(scenario(folder / "int8.tflite"))
    assert (name_of(member), name_of(plain)) == ("two.task (b.tflite)", "int8.tflite")


def test_two_models_of_one_bundle_do_not_share_their_weights(folder):
    def memory_bytes(*members):
        file = str(folder / "two.task")
        stages = [{"kind": "tflite", "file": file, "member": member} for member in members]
        model = {"kind": "pipeline", "stages": stages}
        (row,) = profiler.predict(
            profiler.load_scenario({"model": model, "strategies": ["device"]})
        ).rows
        return row["memory_bytes"]

    weights = 8 * 27 + 8 + 9 * 8 + 8 + 10 * 8 + 10
    more_bytes = memory_bytes("a.tflite", "b.tflite") - memory_bytes("a.tflite", "a.tflite")
    assert more_bytes == approx(4 * weights, abs=8)


@pytest.mark.slow
def test_a_file_on_the_phone_is_measured_beside_a_pipeline_on_the_server(folder):
    stage = {"kind": "tflite", "file": str(folder / "float32.tflite"), "repeat": 2}
    both = scenario(
        folder / "int8.tflite",
        server_model={"kind": "pipeline", "stages": [stage]},
        strategies=["device", "server"],
        workload=QUICK | {"inferences": 8},
    )
    device, server = profiler.measure(both).rows
    assert (device["completed"], server["completed"]) == (8, 8)
    assert device["output_shift"]["largest"] == 0


def test_a_server_does_not_start_on_an_operator_that_litert_lacks(tmp_path):
    net = Net()
    middle = net.add("NEG", [net.input([1])], [1])
    file = tmp_path / "custom.tflite"
    net.returns(net.add("Sharpen", [middle], [1])).save(file)
    with pytest.raises(ModelError, match=r"custom operators are Sharpen.*'t1'"):
        server_halves(str(file), tmp_path, [], [], Binding())
    assert server_halves(str(file), tmp_path, [], [], Binding(outputs=("t1",)))
    described = tmp_path / "custom.yaml"
    described.write_text("model: {kind: tflite, file: custom.tflite, operators: {Sharpen: 1}}")
    with pytest.raises(profiler.InputError, match="custom operators are Sharpen"):
        server_halves(str(described), tmp_path, [], [], Binding())


def test_a_file_of_the_other_format_is_named(folder):
    with pytest.raises(profiler.InputError, match="write `kind: tflite`"):
        scenario(folder / "int8.tflite", {"kind": "onnx"})


@pytest.mark.slow
def test_it_runs_in_silence_and_without_the_extra_onnx(folder):
    program = f"""
import sys
sys.modules.update(onnx=None, onnxruntime=None)
import profiler
model = {{"kind": "tflite", "file": {str(folder / "int8.tflite")!r}}}
loaded = profiler.load_scenario({{"model": model, "strategies": ["device"], "workload": {QUICK}}})
print(profiler.measure(loaded).rows[0]["completed"])
"""
    root = Path(profiler.__file__).parents[1]
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=root)
    assert (done.stdout, done.stderr) == ("4\n", "")
