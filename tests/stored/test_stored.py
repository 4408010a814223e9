"""Files of format version 1, as a release wrote them. They are never remade: every later release must open them."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

import profiler
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import rows_to_classify
from protocol.elm.files import load_device, load_server
from protocol.elm.network import decide
from protocol.elm.pads import PadFile
from protocol.elm.ring import RingLayer, mask_of

HERE = Path(__file__).parent


def test_model_files_still_classify():
    layer, part = load_server(HERE / "server.safetensors"), load_device(HERE / "device.safetensors")
    x = part.scaler(rows_to_classify("iris", Encoder.from_json(part.columns))[0])
    assert np.mean(decide(layer(x[:, part.keys[1]]) @ part.betas[1]) == load_iris().target) > 0.93


def test_a_sealed_file_still_opens():
    sealed = load_device(HERE / "sealed.safetensors", lambda: "stored")
    assert np.array_equal(sealed.betas, load_device(HERE / "device.safetensors").betas)


def test_pads_still_unmask(tmp_path):
    key = load_device(HERE / "device.safetensors").pad_key
    with closing(PadFile(Path(shutil.copy(HERE / "device.pads", tmp_path)), key)) as stock:
        pad = stock.take()
        assert len(stock) == 2
    assert np.array_equal(
        pad.product, RingLayer(load_server(HERE / "server.safetensors"))(mask_of(pad.seed, 4))
    )


def test_machine_and_link_files_still_load():
    stored = profiler.load_scenario(
        {"device": str(HERE / "machine.yaml"), "link": str(HERE / "link.yaml")}
    )
    assert (stored.device.cpu.steps[-1].power_w, stored.link.radio.tail[0].time_s) == (1.592, 10.1)


@pytest.mark.parametrize(
    ("file", "outputs", "seconds"),
    [("floats.onnx", [], 0.003), ("floats.onnx", ["a"], 0.004), ("tokens.onnx", [], 0.011)],
)
@pytest.mark.usefixtures("no_draws")
def test_a_machine_file_still_gives_its_layer_times(file, outputs, seconds):
    model = {"kind": "onnx", "file": str(HERE / file), "outputs": outputs}
    document = {"device": str(HERE / "timed.yaml"), "model": model, "strategies": ["device"]}
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    assert row["latency_s"]["mean"] == pytest.approx(seconds)


@pytest.mark.usefixtures("no_draws")
def test_a_resolved_scenario_still_runs():
    rows = profiler.predict(profiler.load_scenario(HERE / "scenario.json")).rows
    assert [(row["case"]["link.rtt"], row["completed"]) for row in rows] == [(0.01, 500)] * 2 + [
        (0.05, 500)
    ] * 2
