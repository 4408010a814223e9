"""ONNX models on phones: their prices beside tables, their quantised forms, and warnings."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import profiler
from profiler.models.setup import Setup
from tests.protocol.layered import networks
from tests.protocol.layered.graphs import given, node, normal, save


def predicted(model, device, strategies=("device",), **options):
    document = {"device": device, "model": model, "strategies": list(strategies)}
    return profiler.predict(profiler.load_scenario(document), **options)


def as_model(path):
    return {"kind": "onnx", "file": str(path)}


def head_s(model, device):
    return predicted(model, device).rows[0]["latency_parts_s"]["head"]


@pytest.fixture(scope="module")
def mobilenet(tmp_path_factory):
    return networks.mobilenet_v2(tmp_path_factory.mktemp("mobilenet") / "m.onnx")


def mobilenet_table(**more):
    layers = Path(__file__).parents[3] / "scenarios" / "mobilenet-v2-operators.csv"
    return {"kind": "layers", "layers": str(layers), "input_values": 150528} | more


@pytest.mark.parametrize(
    "device", ["galaxy-a03s", "pixel6", {"base": "pixel4", "unit": "gpu"}], ids=str
)
def test_mobilenet_has_the_price_of_its_table(mobilenet, device):
    table_s = head_s(mobilenet_table(), device)
    assert head_s(as_model(mobilenet), device) == approx(table_s, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["qdq", "qoperator", "dynamic"])
def test_a_quantised_mobilenet_is_faster_and_has_the_price_of_an_int8_table(
    command, mobilenet, form
):
    scenario = mobilenet.with_name(f"{form}.json")
    model = as_model(networks.converted(mobilenet, form))
    sweep = {"device": ["pixel4", "pixel6"]}
    scenario.write_text(json.dumps({"model": model, "strategies": ["device"], "sweep": sweep}))
    rows = json.loads(command("predict", scenario, "--json")[1])["results"]
    for device, row in zip(sweep["device"], rows, strict=True):
        seconds = row["latency_parts_s"]["head"]
        assert seconds == approx(head_s(mobilenet_table(precision="int8"), device), rel=0.02)
        assert seconds < head_s(as_model(mobilenet), device) / 1.2


def test_matrix_products_are_priced_as_a_transformer(tmp_path):
    def table(op):
        layers = [
            {
                "op": op,
                "macs": 16 * rows * columns,
                "weights": rows * columns,
                "values": 16 * columns,
            }
            for rows, columns in ((128, 256), (256, 512), (512, 256), (256, 64))
        ]
        return {"kind": "layers", "layers": layers, "input_values": 2048}

    seconds = head_s(as_model(networks.small_mlp(tmp_path / "m.onnx")), "pixel4")
    assert seconds == approx(head_s(table("dense"), "pixel4"))
    assert seconds > head_s(table("conv"), "pixel4")


@pytest.mark.parametrize(
    ("unit", "strategy", "warned"),
    [("gpu", "device", True), ("cpu", "device", False), ("gpu", "server", False)],
)
def test_a_note_names_the_operators_that_a_gpu_is_unlikely_to_run(tmp_path, unit, strategy, warned):
    nodes = [node("MatMul", ["x", "w"], ["a"]), node("TopK", ["a", "k"], ["y", "places"])]
    weights = normal(w=(8, 8)) | {"k": np.array([2])}
    path = save(tmp_path / "m.onnx", nodes, [given("x", [1, 8])], ["y"], weights)
    notes = predicted(as_model(path), {"base": "pixel4", "unit": unit}, [strategy]).notes
    assert any("is unlikely to run TopK." in note for note in notes) == warned


def test_no_cut_is_searched_unless_a_split_is_asked_for(tmp_path, monkeypatch):
    model = as_model(networks.small_cnn(tmp_path / "m.onnx"))
    searches = []
    monkeypatch.setattr(Setup, "at_cut", lambda *given: searches.append(given))
    results = predicted(model, "pixel6", ["device", "server"], explain=True)
    assert results.assumed
    assert not searches
