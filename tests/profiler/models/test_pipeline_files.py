"""Pipelines of real graphs: `init`, what crosses to a decoder, and `measure`."""

import numpy as np
import pytest
import yaml
from pytest import approx

import profiler
from profiler.calibration.model_times import graph_models
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED

onnx = pytest.importorskip("onnx")

FRAMES, WIDTH, WORDS = 50, 16, 300
IDS = {"input_ids": ["batch_size", "decoder_sequence_length"]}
CROSS = "past_key_values.0.encoder.key"
OWN = "past_key_values.0.decoder.key"


def save(path, inputs, nodes, outputs, **weights):
    helper = onnx.helper
    types = {"input_ids": onnx.TensorProto.INT64}
    graph = helper.make_graph(
        [helper.make_node(op, reads, [name], **keys) for op, reads, name, keys in nodes],
        "graph",
        [
            helper.make_tensor_value_info(name, types.get(name, 1), axes)
            for name, axes in inputs.items()
        ],
        [helper.make_tensor_value_info(name, 1, None) for name in outputs],
        [
            onnx.numpy_helper.from_array(np.full(shape, 0.01, np.float32), name)
            for name, shape in weights.items()
        ],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )


def save_decoder(path, inputs, first_nodes, outputs):
    """Its output layer is tied to its embeddings."""
    nodes = [
        ("Gather", ["table", "input_ids"], "x", {}),
        *first_nodes,
        ("Transpose", ["table"], "tied", {}),
        ("MatMul", ["mixed", "tied"], "logits", {}),
    ]
    save(path, IDS | inputs, nodes, ["logits", *outputs], table=(WORDS, WIDTH))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nodes = [
        ("MatMul", ["sound", "a"], "hidden", {}),
        ("MatMul", ["hidden", "b"], "last_hidden_state", {}),
        ("Relu", ["hidden"], "encoder_attentions.0", {}),
    ]
    sound = {"sound": ["batch_size", FRAMES, 8]}
    outputs = ["last_hidden_state", "encoder_attentions.0"]
    save("encoder.onnx", sound, nodes, outputs, a=(8, 32), b=(32, WIDTH))
    heard = [
        ("ReduceMean", ["encoder_hidden_states"], "heard", {"axes": [1]}),
        ("Add", ["x", "heard"], "mixed", {}),
    ]
    encoded = {"encoder_hidden_states": ["batch_size", "encoder_sequence_length / 2", WIDTH]}
    save_decoder("decoder.onnx", encoded, heard, [])
    cache = {
        OWN: ["batch_size", 1, "past_decoder_sequence_length", WIDTH],
        CROSS: ["batch_size", 1, "encoder_sequence_length_out", WIDTH],
    }
    cached = [
        ("Concat", [OWN, CROSS], "present", {"axis": 2}),
        ("ReduceMean", ["present"], "heard", {"axes": [2], "keepdims": 0}),
        ("Add", ["x", "heard"], "mixed", {}),
    ]
    save_decoder("with_past.onnx", cache, cached, ["present"])
    for name, side in (("detector", 32), ("classifier", 8)):
        nodes = [("Conv", ["image", "k"], "seen", {}), ("GlobalAveragePool", ["seen"], "found", {})]
        save(f"{name}.onnx", {"image": ["N", 3, side, side]}, nodes, ["found"], k=(4, 3, 3, 3))
    return tmp_path


def started(command, *arguments):
    status, out, err = command("init", *arguments, "--out", "app.yaml")
    assert status == 0, err
    with open("app.yaml") as file:  # noqa: PTH123
        return yaml.safe_load(file)["model"]["stages"], out


def rows(settings=()):
    return {
        row["strategy"]: row
        for row in profiler.predict(profiler.load_scenario("app.yaml", settings)).rows
    }


def sent():
    cuts = models_of(profiler.load_scenario("app.yaml")).setup(0, PRICED).cuts
    return [place["sent_bytes"] for place in cuts]


def test_an_encoder_and_its_decoders_in_any_order(files, command):
    stages, _ = started(command, "with_past.onnx", "decoder.onnx", "encoder.onnx", "--repeat", "20")
    assert [one["file"] for one in stages] == ["encoder.onnx", "decoder.onnx", "with_past.onnx"]
    assert [one.get("repeat") for one in stages] == [None, None, 20]
    assert stages[2]["dims"] == {
        "batch_size": 1,
        "decoder_sequence_length": 1,
        "past_decoder_sequence_length": 10,
        "encoder_sequence_length_out": FRAMES,
    }
    assert sent() == [4 * FRAMES * 8, 4 * FRAMES * 32, 4 * FRAMES * WIDTH, 0]
    found = rows()
    weights = 8 * 32 + 32 * WIDTH + 2 * WORDS * WIDTH
    assert found["device"]["memory_bytes"] == approx(4 * weights + 4 * FRAMES * 32, rel=0.05)
    longer = rows({"model.stages.2.repeat": 25})
    assert longer["server"]["bytes_down"] - found["server"]["bytes_down"] == approx(5 * 4)


def test_a_decoder_with_no_cache_reads_its_tokens_again(files, command):
    stages, out = started(command, "encoder.onnx", "decoder.onnx")
    assert "30 times (see --repeat)" in out
    assert stages[1]["dims"]["decoder_sequence_length"] == 16


def test_stages_of_one_file_hold_it_once(files):
    stage = {"kind": "onnx", "file": "classifier.onnx", "dims": {"N": 1}}
    memories = [
        profiler.predict(profiler.load_scenario({"model": model})).rows[0]["memory_bytes"]
        for model in (stage, {"kind": "pipeline", "stages": [stage, stage]})
    ]
    assert memories[0] == memories[1]


def test_a_detector_and_a_classifier_for_each_crop(files, command):
    stages, _ = started(command, "detector.onnx", "classifier.onnx", "--repeat", "0-4")
    assert (stages[1]["takes"], stages[1]["repeat"]) == ("crop", {"low": 0, "high": 4})
    assert sent()[2] == 2 * 4 * 3 * 8 * 8
    assert len(graph_models(profiler.load_scenario("app.yaml"))) == 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--repeat", "4-2"], "--repeat: give a number"),
        (["--repeat", "many"], "--repeat: give a number"),
        (["--dim", "depth=3"], "none of these models has such a dimension"),
    ],
)
def test_a_bad_flag_is_refused(files, command, flags, words):
    status, _, err = command("init", "detector.onnx", "classifier.onnx", *flags)
    assert status == 2
    assert words in err


@pytest.mark.slow
@pytest.mark.parametrize("cut", [1, 2, 3])
def test_measure_sends_what_the_simulation_does(files, command, cut):
    started(command, "detector.onnx", "classifier.onnx", "--repeat", "0-4")
    settings = {
        "model.cut": cut,
        "server.distance": "local",
        "transport.encoding": "uint8",
        "workload": {"inferences": 10, "interval": "1 ms", "loop": "closed"},
    }
    scenario = profiler.load_scenario("app.yaml", settings)
    pairs = zip(profiler.measure(scenario).rows, profiler.simulate(scenario).rows, strict=True)
    for measured, simulated in pairs:
        assert measured["completed"] == 10
        assert measured["bytes_up"] == approx(simulated["bytes_up"])
        assert measured["bytes_down"] == approx(simulated["bytes_down"])


def test_measure_names_the_key_that_put_a_stage_on_another_unit(files, command):
    started(command, "detector.onnx", "classifier.onnx", "--repeat", "2")
    scenario = profiler.load_scenario("app.yaml", {"model.stages.1.unit": "gpu"})
    with pytest.raises(profiler.InputError, match=r"use --set model\.stages\.1\.unit=cpu"):
        profiler.measure(scenario)


@pytest.mark.slow
def test_whisper_tiny_goes_from_its_files_to_a_decision(tmp_path, monkeypatch, command):
    """It needs the files in the Hugging Face cache, since a test does not use the network.

    hf download Xenova/whisper-tiny onnx/encoder_model.onnx onnx/decoder_model_merged.onnx
    """
    hub = pytest.importorskip("huggingface_hub")
    names = "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx"
    paths = [hub.try_to_load_from_cache("Xenova/whisper-tiny", name) for name in names]
    if not all(isinstance(path, str) for path in paths):
        pytest.skip("Xenova/whisper-tiny has not been downloaded")
    monkeypatch.chdir(tmp_path)
    started(command, *paths)
    assert max(sent()) == 4 * 3000 * 384
    assert sent()[-2] == 4 * 1500 * 384
    cache_bytes = 4 * 2 * (1500 + 15) * 384 * 4
    working_bytes = cache_bytes + 4 * 1500 * 384
    assert rows()["device"]["memory_bytes"] - working_bytes == approx(32.9e6 + 118.6e6, rel=0.01)
    assert command("decide", "app.yaml", "--jobs", "1")[0] == 0
