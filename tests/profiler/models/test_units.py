"""Units, precisions, threads and measured times, on a phone of round numbers."""

import json

import pytest
from pytest import approx

import profiler
from profiler import InputError

PHONE = {
    "base": "ideal",
    "name": "round",
    "cpu": {
        "cores": 4,
        "steps": [{"clock": "500 MHz", "power": "250 mW"}, {"clock": "1000 MHz", "power": "1 W"}],
        "clusters": [
            {"name": "big", "cores": 2, "clock": "1000 MHz"},
            {"name": "small", "cores": 2, "clock": "500 MHz", "slowdown": 4, "power": "100 mW"},
        ],
        "fp16": None,
        "int8": {"mac": "25 ps", "parallel": "50 %", "power": "1.5 W", "error": 1.3},
    },
    "compute": {
        "kernel_mac": "100 ps",
        "kernel_depthwise": "300 ps",
        "kernel_grouped": "700 ps",
        "kernel_dense": "200 ps",
        "kernel_parallel": "80 %",
        "kernel_power": "2 W",
        "kernel_error": 1.3,
    },
    "gpu": {
        "fp32": None,
        "int8": None,
        "fp16": {"mac": "10 ps", "call": "2 ms", "power": "4 W", "error": 1.2},
    },
    "npu": {"fp32": None, "fp16": None, "int8": {"mac": "5 ps", "power": "10 W"}},
}
SCENARIO = {
    "device": PHONE,
    "server": "ideal",
    "link": "wired",
    "model": {
        "kind": "layers",
        "input": "1 kB",
        "layers": [{"op": "conv", "macs": 1e9, "weights": 1e6, "values": 10}],
    },
    "strategies": ["device"],
    "workload": {"inferences": 3},
}
BLACKBOX = {"kind": "blackbox", "input": "150 kB", "output": "4 kB"}


def results_of(settings=(), mode=profiler.predict, **changes):
    return mode(profiler.load_scenario(SCENARIO | changes, settings))


def row_of(settings=(), mode=profiler.predict, **changes):
    return results_of(settings, mode, **changes).rows[0]


@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
@pytest.mark.parametrize(
    ("settings", "seconds", "part", "watts"),
    [
        ({}, 0.1, "cpu", 2),
        ({"model.precision": "int8"}, 0.025, "cpu", 1.5),
        ({"device.threads": 2}, 0.1 * (0.2 + 0.8 / 2), "cpu", 4),
        # The third thread is on a small core, and the others wait for it.
        ({"device.threads": 3}, 0.1 * (0.2 + 0.8 * 4 / 3), "cpu", 2 * 2.1),
        ({"device.clock": "500 MHz"}, 0.2, "cpu", 0.5),
        ({"device.unit": "gpu"}, 0.012, "gpu", 4),
        ({"device.unit": "gpu", "device.threads": 4, "device.clock": "500 MHz"}, 0.012, "gpu", 4),
        ({"device.unit": "npu", "model.precision": "int8"}, 0.005, "npu", 10),
        ({"model.layers.0.op": "depthwise"}, 0.3, "cpu", 2),
        ({"model.layers.0.op": "grouped"}, 0.7, "cpu", 2),
        ({"model.layers.0.op": "dense"}, 0.2 - 1e6 * 100e-12, "cpu", 2),
    ],
)
def test_time_and_energy_by_hand(mode, settings, seconds, part, watts):
    row = row_of(settings, mode)
    assert row["latency_s"]["mean"] == approx(seconds)
    assert row["energy_j"]["mean"] == row["energy_parts_j"][part] == approx(seconds * watts)


def test_weights_take_the_memory_of_their_precision():
    sizes = [row_of({"model.precision": name})["memory_bytes"] for name in ("fp32", "int8")]
    assert sizes == [4e6 + 1000, 1e6 + 1000]


@pytest.mark.parametrize(
    ("precision", "objective", "unit"),
    [
        (None, "latency", "gpu"),
        ("fp32", "latency", "cpu"),
        ("int8", "latency", "npu"),
        ("int8", "energy", "cpu"),
    ],
)
def test_the_best_unit_is_picked_for_the_objective_and_named(precision, objective, unit):
    settings = {"device.unit": "best", "model.precision": precision, "model.objective": objective}
    results = results_of(settings)
    assert results.rows[0]["estimates"][0]["unit"] == unit
    assert f"`unit: best` picked the {unit} of round, for {objective}." in results.notes


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        ({"model.precision": "fp16"}, "model.precision: the cpu of round has no fp16"),
        ({"device.unit": "gpu", "model.precision": "int8"}, "the gpu of round has no int8"),
        ({"device.unit": "npu"}, "device.unit: the npu of round has no fp32"),
    ],
)
def test_what_a_phone_lacks_is_an_error_that_lists_what_it_has(settings, start):
    with pytest.raises(InputError) as raised:
        results_of(settings)
    assert f"{start}; it has cpu (fp32, int8), gpu (fp16), npu (int8)" in str(raised.value)


def test_a_missing_unit_or_core_is_an_error_that_lists_them():
    with pytest.raises(InputError, match=r"round has no npu; it has cpu \(fp32, int8\), gpu"):
        results_of({"device.npu": None, "device.unit": "npu"})
    with pytest.raises(InputError, match=r"round has 4 cores \(2 x big, 2 x small\)"):
        results_of({"device.threads": 5})


def test_an_elm_is_not_quietly_left_on_the_cpu():
    with pytest.raises(InputError, match="the kind elm runs on the CPU alone"):
        results_of({"device.unit": "gpu"}, model={"kind": "elm"})


@pytest.fixture
def slower(tmp_path):
    """The file of a machine that takes three times as long."""
    path = tmp_path / "slower.json"
    path.write_text(json.dumps({"base": "ideal", "compute": {"kernel_mac": "300 ps"}}))
    return str(path)


@pytest.mark.parametrize("model", [SCENARIO["model"], BLACKBOX])
def test_a_measured_time_holds_on_its_machine_and_is_scaled_to_others(model, slower):
    def estimate(device, settings=()):
        timed = model | {"measured": [{"device": device, "latency": "60 ms"}]}
        row = row_of({"device.compute.kernel_depthwise": None, **dict(settings)}, model=timed)
        (found,) = row["estimates"]
        assert row["latency_s"]["mean"] == approx(found["seconds"])
        return found["method"], approx(found["seconds"]), found["factor"]

    assert estimate("round") == ("measured", 0.06, 1)
    assert estimate("round", {"device.clock": "500 MHz"}) == ("measured", 0.12, 1)
    assert estimate("round", {"device.threads": 2})[:2] == ("scaled", 0.06 * 0.6)
    method, seconds, factor = estimate(slower)
    assert (method, seconds) == ("scaled", 0.02)
    assert factor > 1.3


def test_the_most_alike_measurement_is_used_and_the_server_gets_it_too(slower):
    measured = [
        {"device": "round", "unit": "gpu", "latency": "1 s"},
        {"device": slower, "latency": "90 ms"},
    ]
    server = {"base": "ideal", "compute": {"kernel_mac": "30 ps"}}
    changes = {"model": BLACKBOX | {"measured": measured}, "server": server, "strategies": []}
    on_device, on_server = results_of({"device.compute.kernel_depthwise": None}, **changes).rows
    assert on_device["latency_s"]["mean"] == approx(0.03)
    assert on_server["latency_parts_s"]["server"] == approx(0.009)
    assert on_server["bytes_up"] == approx(150e3, rel=0.001)
    assert on_server["bytes_down"] == approx(4e3, rel=0.01)


def test_a_measured_time_is_shared_among_the_layers_as_their_prices_are():
    layers = [{"macs": 1e9, "values": 10}, {"macs": 1e9, "op": "depthwise", "values": 10}]
    measured = [{"device": "round", "latency": "80 ms"}]
    model = SCENARIO["model"] | {"layers": layers, "measured": measured, "cut": 1}
    assert row_of(model=model, strategies=["split"])["latency_parts_s"]["head"] == approx(0.02)


@pytest.mark.parametrize(
    ("measured", "text"),
    [
        ([], "a blackbox needs one time"),
        ([{"device": "nexus66", "latency": "1 ms"}], r"model\.measured\.0\.device.*nexus6"),
        ([{"device": "nexus6", "unit": "npu", "latency": "1 ms"}], "nexus6 has no npu; it has"),
        ([{"device": "nexus6", "threads": 9, "latency": "1 ms"}], "nexus6 has 4 cores"),
        ([{"device": "ideal", "latency": "1 ms"}], "ideal takes no time"),
        ([{"device": "nexus6", "latency": 41}], "unit"),
    ],
)
def test_a_measurement_that_cannot_be_is_refused(measured, text):
    with pytest.raises(InputError, match=text):
        results_of(model=BLACKBOX | {"measured": measured})


def test_a_resolved_scenario_runs_as_it_is(slower):
    model = BLACKBOX | {"measured": [{"device": slower, "latency": "60 ms"}]}
    first = results_of({"device.unit": "best"}, model=model)
    assert profiler.predict(profiler.load_scenario(first.scenario)).rows == first.rows


def test_a_machine_based_on_ideal_keeps_no_free_precision_beside_a_priced_one():
    gpu = {"fp16": {"mac": "1 ns", "power": "1 W"}}
    document = {
        "device": {"base": "ideal", "unit": "gpu", "gpu": gpu},
        "model": {"kind": "layers", "input": "1 kB", "layers": [{"macs": 10**6, "values": 1}]},
        "strategies": ["device"],
    }
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    assert row["latency_s"]["mean"] == pytest.approx(0.001)
