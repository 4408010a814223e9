"""`kind: pipeline`, with numbers that can be worked out by hand."""

import copy
import json

import pytest
from pytest import approx

import profiler
from profiler.analysis.unknowns import Shifter, unknowns_of
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tests.profiler.engine.conftest import predicted_row

# A multiply-add takes 1 ns on the phone, at 1 W, and 0.1 ns on the server. A byte goes up in 1 us.
PHONE = {
    "base": "ideal",
    "cpu": {"steps": [{"clock": "1000 MHz", "power": "1 W"}]},
    "compute": {"kernel_mac": "1 ns"},
}
DETECTOR = {
    "kind": "layers",
    "name": "detector",
    "input": "100 kB",
    "layers": [
        {"macs": 10e6, "weights": 1e6, "output": "30 kB"},
        {"macs": 20e6, "weights": 2e6, "output": "100 B"},
    ],
}
CLASSIFIER = {
    "kind": "layers",
    "name": "classifier",
    "input": "5 kB",
    "repeat": 4,
    "layers": [
        {"macs": 5e6, "weights": 3e6, "output": "2 kB"},
        {"macs": 45e6, "weights": 4e6, "output": "10 B"},
    ],
}
DECODER = {key: value for key, value in CLASSIFIER.items() if key != "input"} | {"takes": "tokens"}
SCENARIO = {
    "device": PHONE,
    "server": {"base": "ideal", "compute": {"kernel_mac": "0.1 ns"}},
    "link": {"base": "wired", "rtt": "20 ms", "up": "8 Mbit/s", "down": "1 Gbit/s"},
    "model": {"kind": "pipeline", "stages": [DETECTOR, CLASSIFIER]},
    "transport": {"idle_restart": False},
    "workload": {"inferences": 10, "warmup": 5, "interval": "10 s"},
}
UP_TO_FOUR = {"model.stages.1.repeat": {"low": 0, "high": 4}}
BOTH_MODES = pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])


def load(settings=(), **changes):
    return profiler.load_scenario(copy.deepcopy(SCENARIO | changes), settings)


def rows(settings=(), mode=profiler.predict, **changes):
    return {row["strategy"]: row for row in mode(load(settings, **changes)).rows}


def of(*stages):
    return {"kind": "pipeline", "stages": list(stages)}


def setup_of(settings=(), **changes):
    return models_of(load(settings, **changes)).setup(0, PRICED)


def sent(settings=(), **changes):
    return [place["sent_bytes"] for place in setup_of(settings, **changes).cuts]


def latency(row):
    return row["latency_s"]["mean"]


def energy(row):
    return row["energy_j"]["mean"]


def timed(latency, device="pixel6", **keys):
    measured = [{"device": device, "latency": latency, **keys}]
    return {"kind": "blackbox", "input": "1 kB", "output": "8 B", "measured": measured}


@BOTH_MODES
def test_time_energy_and_memory_by_hand(mode):
    found = rows({"model.cut": 2}, mode)
    assert latency(found["device"]) == approx(0.030 + 4 * 0.050)
    assert energy(found["device"]) == approx(0.230)
    assert found["device"]["memory_bytes"] == 4 * 10e6 + 100e3
    split = found["split"]
    assert split["latency_parts_s"]["head"] == approx(0.030)
    assert split["latency_parts_s"]["server"] == approx(4 * 0.005)
    assert latency(split) == approx(0.030 + 0.020 + 0.020 + 0.020, rel=0.03)
    assert split["memory_bytes"] == 4 * 3e6 + 100e3
    assert found["server"]["latency_parts_s"]["server"] == approx(0.023)


def test_a_cut_sends_each_crop_and_the_frame_if_the_server_is_to_crop_it():
    assert sent() == [100e3, 30e3 + 100e3, 4 * 5e3, 4 * 2e3, 0]
    assert sent(UP_TO_FOUR) == [100e3, 30e3 + 0.8 * 100e3, 2 * 5e3, 2 * 2e3, 0]
    jpegs = {"model.compressed.size": "9 kB", "model.stages.1.compressed.size": "1 kB"}
    assert sent(jpegs) == [9e3, 39e3, 4e3, 8e3, 0]


def test_a_decoder_is_sent_the_output_before_it_once_and_is_never_cut():
    assert sent(model=of(DETECTOR, DECODER)) == [100e3, 30e3, 100, 0]
    assert sent(model=of(DETECTOR, DECODER, DECODER)) == [100e3, 30e3, 100, 0]
    few, many = (
        rows({"model.stages.1.repeat": count}, model=of(DETECTOR, DECODER))["server"]
        for count in (100, 200)
    )
    assert many["bytes_down"] - few["bytes_down"] == 100 * 4


@BOTH_MODES
def test_drawn_runs_have_their_mean_and_no_crop_means_no_request(mode):
    found = rows(UP_TO_FOUR | {"model.cut": 2}, mode)
    assert latency(found["device"]) == approx(0.030 + 2 * 0.050)
    assert found["device"]["latency_s"]["p99"] == approx(0.230)
    assert found["server"]["latency_parts_s"]["server"] == approx(0.003 + 2 * 0.005)
    assert found["split"]["offloaded"] == approx(0.8)
    assert found["split"]["latency_parts_s"]["server"] == approx(2 * 0.005)


def test_strategies_and_both_models_share_the_draws():
    twice = {"low": 0, "high": 9}
    setup = setup_of(UP_TO_FOUR, server_model=of(DETECTOR, CLASSIFIER | {"repeat": twice}))
    local, remote = (setup._bare(name, None)._demand_of for name in ("device", "server"))
    crops = [local(row).runs[1] for row in range(10)]
    assert crops != sorted(crops)
    assert crops == [remote(row).runs[1] // 2 for row in range(10)]


def test_the_servers_runs_may_follow_the_phones():
    remote = of(DETECTOR, DETECTOR, CLASSIFIER | {"repeat": "same"})
    row = rows({"model.stages.1.repeat": 7}, server_model=remote)["server"]
    assert row["latency_parts_s"]["server"] == approx(2 * 0.003 + 7 * 0.005)


def test_a_pipeline_may_be_the_servers_model_alone():
    remote = of(DETECTOR, CLASSIFIER | {"repeat": {"low": 0, "high": 4}})
    found = rows(model=DETECTOR, server_model=remote)
    assert latency(found["device"]) == approx(0.030)
    assert found["server"]["latency_parts_s"]["server"] == approx(0.003 + 2 * 0.005)


def test_a_stage_costs_what_it_would_alone_on_its_own_unit_and_precision():
    stages = [DETECTOR | {"precision": "int8"}, CLASSIFIER | {"unit": "gpu"}]
    alone = {key: value for key, value in CLASSIFIER.items() if key != "repeat"}
    first = rows(model=stages[0], device="pixel6")["device"]
    second = rows(model=alone, device={"base": "pixel6", "unit": "gpu"})["device"]
    whole = rows(model=of(*stages), device="pixel6")["device"]
    assert latency(whole) == approx(latency(first) + 4 * latency(second), rel=0.01)
    assert energy(whole) == approx(energy(first) + 4 * energy(second), rel=0.01)
    ways = [(one["unit"], one["precision"]) for one in whole["estimates"]]
    assert ways == [("cpu", "int8"), ("gpu", second["estimates"][0]["precision"])]


def test_a_cold_session_loads_each_stage_once():
    session = {"workload.session": {"inferences": 1, "per_day": 1, "cold": True}}
    device = PHONE | {"storage": {"rate": "1 GB/s"}}
    row = rows(session, device=device)["device"]
    assert row["latency_parts_s"]["load"] == approx(0.040)
    row = rows({"model.stages.1.weights": "reload"}, device=device)["device"]
    assert row["latency_parts_s"]["load"] == approx(0.028)


def test_measured_times_loads_and_spreads_are_those_of_a_stage():
    stages = timed("100 ms", load="1 s"), timed("10 ms", spread=[1, 3]) | {"repeat": 5}
    row = rows(model=of(*stages), device="pixel6")["device"]
    assert latency(row) == approx(0.150, rel=0.01)
    assert row["latency_s"]["p99"] == approx(0.175, rel=0.01)
    assert [one["seconds"] for one in row["estimates"]] == approx([0.1, 0.05], rel=0.01)
    session = {"workload.session": {"inferences": 1, "per_day": 1, "cold": True}}
    cold = rows(session, model=of(stages[0]), device="pixel6")["device"]
    assert cold["latency_parts_s"]["load"] == approx(1, rel=0.01)


def test_each_stage_has_an_error_of_its_own():
    setup = setup_of(model=of(timed("100 ms"), CLASSIFIER, DETECTOR), device="pixel6")
    row = predicted_row(setup, "device")
    errors = [one for one in unknowns_of(setup.scenario, row, {}) if one.timing]
    assert [one.timing["of"] for one in errors] == ["model.stages.1", "model.stages.2"]
    drawn = predicted_row(setup.under(Shifter(errors).shifted(setup.scenario, [3, 1])), "device")
    assert latency(drawn) - latency(row) == approx(2 * row["estimates"][1]["seconds"], rel=0.01)


def test_strategies_that_decide():
    settings = {"strategies": ["device", "server", "race", "cascade", "adaptive"]}
    found = rows(settings | {"options.cascade.share": "100 %"}, profiler.simulate)
    device_s, server_s = latency(found["device"]), latency(found["server"])
    assert latency(found["race"]) == approx(server_s, rel=0.01)
    # The answer comes in the third crop, at whose end the phone stops.
    assert energy(found["race"]) == approx(0.030 + 3 * 0.050, rel=0.01)
    assert latency(found["cascade"]) == approx(device_s + server_s, rel=0.01)
    assert latency(found["adaptive"]) < server_s


def test_a_crossover_along_the_runs():
    # The phone takes 30 + 50 n ms, and the server about 127 + 5 n.
    scenario = load({"strategies": ["device", "server"]})
    found = profiler.find_crossovers(scenario, "model.stages.1.repeat", low=0, high=50)
    (flip,) = [one for one in found if one["metric"] == "latency"]
    assert 2 <= flip["at"] <= 3


def test_a_sweep_of_the_runs_is_stored(tmp_path):
    scenario = load(sweep={"model.stages.1.repeat": [0, 2]}, strategies=["device"])
    (tmp_path / "results.json").write_text(profiler.simulate(scenario, jobs=1).to_json())
    stored = profiler.load_results(tmp_path / "results.json")
    assert [latency(row) for row in stored.rows] == approx([0.030, 0.130])


@pytest.mark.slow
def test_a_sweep_is_reported(tmp_path, command):
    file = tmp_path / "crops.yaml"
    file.write_text(json.dumps(SCENARIO | {"sweep": {"model.stages.1.repeat": [0, 2]}}))
    command("run", file, "--out", tmp_path / "out", "--jobs", "1")
    assert "estimates.device.stages.1.seconds" in (tmp_path / "out" / "results.csv").read_text()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model.stages.1.repeat": -1}, "model.stages.1.repeat: must be"),
        ({"model.stages.1.repeat": {"low": 3, "high": 2}}, "high: must be at least"),
        ({"model.stages.1.cut": 1}, "model.stages.1.cut: give this for the whole pipeline"),
        ({"device": "desktop", "model.stages.1.unit": "npu"}, "model.stages.1.unit"),
        ({"model.stages.0.input": None}, "model.stages.0.input: give the input's size"),
        ({"model.measured": [{"device": "pixel6", "latency": "1 s"}]}, "give each stage"),
        ({"model.stages.1.repeat": "same"}, "`same` is for a server_model"),
        ({"model.cut": 5}, "use 0 to 4"),
        ({"datasets": ["digits"]}, "not run on a dataset"),
    ],
)
def test_a_mistake_names_its_place(settings, words):
    with pytest.raises(profiler.InputError, match=words):
        load(settings)


def test_measure_names_the_stage_that_cannot_run():
    with pytest.raises(profiler.InputError, match=r"model\.stages\.0\.kind: a table"):
        profiler.measure(load())
