"""Writes the files that the benchmark of features works on, at any size, in the current folder."""

import json
import subprocess
from pathlib import Path

import numpy as np

from devices import catalogue
from tests.protocol.layered import networks, tflite_files
from tests.protocol.processes import PROFILER

SCENARIO = "app.yaml"
SHAPE = {"datasets": [{"name": "har", "features": 561, "classes": 6}]}
_FEATURES = 20
_SEGMENTS_A_PHONE = 2


def scenario(document):
    Path(SCENARIO).write_text(json.dumps(document))


def inferences(document):
    """A writer of this scenario with so many inferences."""
    return lambda count: scenario(document | {"workload": {"inferences": count}})


def predicted_sweep(cases):
    sweep = {
        "model.hidden": [100 * (1 + step) for step in range(cases // 100)],
        "link.rtt": [f"{ms} ms" for ms in range(1, 101)],
    }
    scenario(SHAPE | {"sweep": sweep})


def lossy_sweep(cases):
    link = {"base": "wifi", "loss": "1 %"}
    scenario({"model": {"kind": "exchange"}, "link": link, "sweep": {"seed": list(range(cases))}})


def fleet(phones):
    workload = {"phones": phones, "inferences": 40, "arrivals": "poisson"}
    scenario(SHAPE | {"link": {"phones_per_cell": 25}, "workload": workload})


def sessions(count):
    scenario({"base": "camera-app", "workload": {"replications": count}})


def searches(count):
    scenario(SHAPE | {"sweep": {"link.rtt": [f"{4 + step} ms" for step in range(count)]}})


def users(count):
    scenario({"base": "camera-app", "population": {"users": count}})


def segments(count):
    phones = list(catalogue.android_phones())[: count // _SEGMENTS_A_PHONE]
    population = {
        "devices": {name: f"{100 / len(phones)} %" for name in phones},
        "links": {"wifi": "60 %", "lte": "40 %"},
        "users": 100_000,
    }
    scenario(SHAPE | {"population": population, "require": {"latency_p95": "100 ms"}})


def rows(count):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=count)
    values = random.normal(labels[:, np.newaxis], 2, (count, _FEATURES))
    header = ",".join([*(f"x{column}" for column in range(_FEATURES)), "label"])
    table = np.column_stack([values, labels])
    np.savetxt("rows.csv", table, "%.4g", ",", header=header, comments="")


def trained(model):
    """A writer of a scenario that trains this model on so many rows."""

    def write(count):
        rows(count)
        scenario({"datasets": ["rows.csv"], "model": model})

    return write


def layer_table(count):
    layers = [{"macs": 3e8 / count, "values": 200_000 // (1 + place)} for place in range(count)]
    model = {"kind": "layers", "input_values": 150_528, "layers": layers}
    scenario({"device": "pixel6", "model": model})


def onnx_file(layers):
    net = networks.Builder()
    x = "x"
    for _ in range(layers // 2):
        x = net.add("Relu", net.conv(x, 16, 16, 3))
    net.classified(x, 16, 10)
    net.saved(Path("model.onnx"), [1, 16, 56, 56])
    scenario({"device": "pixel6", "model": {"kind": "onnx", "file": "model.onnx"}})


def tflite_file(layers):
    net = tflite_files.Net()
    shape = [1, 56, 56, 16]
    x = net.input(shape)
    for _ in range(layers):
        operands = [x, net.weights(16, 3, 3, 16), net.weights(16)]
        x = net.add("CONV_2D", operands, shape, tflite_files.convolving())
    net.returns(x).save(Path("model.tflite"))
    scenario({"device": "pixel6", "model": {"kind": "tflite", "file": "model.tflite"}})


def measurements(count):
    sizes = np.linspace(1000, 16_000, count, dtype=int)
    lines = [f"{hidden},device,{hidden * 0.9e-3},{hidden * 1.1e-3}" for hidden in sizes]
    header = "model.hidden,strategy,latency_ms,energy_mj"
    Path("meter.csv").write_text("\n".join([header, *lines]))


def stored_run(cases):
    searches(cases)
    _command("predict", SCENARIO, "--out", "stored")


def deployment(count):
    rows(count)
    _command("train", "rows.csv", "--hidden", "100", "--pads", str(count), "--out", "model")


def _command(*words):
    subprocess.run([*PROFILER, *words], capture_output=True, check=True)
