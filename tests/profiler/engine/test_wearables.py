"""A microcontroller's flash and RAM, and a phone as the server."""

import numpy as np
import pytest
from pytest import approx

import profiler
from profiler.analysis.evaluator import evaluate
from profiler.analysis.unused_settings import unused_settings
from profiler.base.errors import InputError
from profiler.report.cases import Wording
from profiler.results.regressions import regressions
from profiler.scenario.segments import segments_of
from tests.protocol.layered.tflite_files import Net, classifier, convolving

pytestmark = pytest.mark.usefixtures("no_draws")

LAYERS = [
    {"macs": 1e6, "weights": 1000, "values": 3000},
    {"macs": 2e6, "weights": 50_000, "values": 10},
]
TABLE = {"kind": "layers", "input_values": 500, "layers": LAYERS}
BLACKBOX = {
    "kind": "blackbox",
    "input": "100 B",
    "output": "4 B",
    "memory": "30 kB",
    "measured": [
        {"device": "stm32l4", "latency": "90 ms"},
        {"device": "pixel8", "latency": "20 ms"},
    ],
}
ELM = {
    "model": {"kind": "elm", "hidden": 100, "keys": 3},
    "datasets": [{"name": "made-up", "features": 20, "classes": 4}],
}


def scenario(**keys):
    usual = {"device": "stm32l4", "link": "ble", "server": "pixel8", "model": TABLE}
    return profiler.load_scenario(usual | {"workload": {"inferences": 10}} | keys)


def rows(mode=profiler.predict, **keys):
    return {row["strategy"]: row for row in mode(scenario(**keys)).rows}


def held(row):
    return row["flash_bytes"], row["memory_bytes"]


@pytest.mark.parametrize(("precision", "width"), [("fp32", 4), ("int8", 1)])
def test_each_cut_holds_its_weights_in_flash_and_two_tensors_in_ram(precision, width):
    found = rows(model=TABLE | {"cut": 1, "precision": precision, "input_values": 15_000})
    assert held(found["split"]) == (1000 * width, 18_000 * width)
    assert held(found["device"]) == (51_000 * width, 18_000 * width)
    assert found["device"]["cold_start_s"] == 0


def test_a_skip_connection_keeps_a_third_tensor(tmp_path):
    path = tmp_path / "net.tflite"
    path.write_bytes(classifier("int8").content())
    assert rows(model={"kind": "tflite", "file": str(path)})["device"]["memory_bytes"] == 3 * 512


def test_a_strategy_that_wraps_another_needs_as_much():
    found = rows(
        strategies=["device", "race", "adaptive", "server"], transport={"fallback": "device"}
    )
    assert {held(row) for row in found.values()} == {(204_000, 14_000)}


def test_every_key_of_an_elm_is_in_flash_even_if_it_is_reloaded():
    resident = rows(**ELM)["split"]
    reloaded = rows(**ELM | {"model": ELM["model"] | {"weights": "reload"}})["split"]
    assert held(resident) == held(reloaded)
    assert resident["memory_bytes"] == 4 * (20 + 100)
    assert reloaded["latency_parts_s"]["load"] < 1e-5


@pytest.mark.parametrize(
    ("limits", "problems"),
    [
        ({"flash": "204 kB", "memory": "14 kB"}, []),
        ({"flash": "203 kB"}, ["does not fit in flash"]),
        ({"memory": "13 kB"}, ["does not fit in memory"]),
    ],
)
def test_flash_and_ram_are_separate_limits(limits, problems):
    row = rows(device={"base": "stm32l4", **limits})["device"]
    assert [text.partition(" (")[0] for text in row["problems"]] == problems


@pytest.mark.parametrize(("zeroed", "share"), [(0, 1), (6, 0.25), (8, 1)])
def test_only_a_compiler_that_prunes_skips_zero_filters(tmp_path, zeroed, share):
    weights = np.ones((8, 1, 1, 4))
    weights[:zeroed] = 0
    net = Net()
    inputs = [net.input([1, 5, 5, 4], "int8", scale=1), net.constant(weights, "int8", 1), -1]
    output = net.add("CONV_2D", inputs, [1, 5, 5, 8], convolving(), "int8", scale=1)
    model = {"kind": "tflite", "file": str(net.returns(output).save(tmp_path / "net.tflite"))}
    for prunes, macs in ((True, 800 * share), (False, 800)):
        rates = {"mac": "1 ms", "output": "0 s", "prunes": prunes}
        row = rows(device={"base": "stm32l4", "cpu": {"int8": rates}}, model=model)["device"]
        assert row["latency_s"]["mean"] == approx(macs * 1e-3, rel=1e-4)


@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
def test_the_phones_energy_is_its_work_and_its_time_awake(mode):
    free = {"step": "0 s", "value": "0 s", "message": "1 ms", "message_byte": "0 s"}
    phone = {"base": "pixel8", "awake": "100 mW", "compute": free | {"kernel_power": "3 W"}}
    found = rows(mode, model=BLACKBOX, server=phone)
    core_w = 0.133 + 2
    assert found["server"]["server_energy_j"] == approx(0.02 * 3 + 0.002 * core_w + 0.022 * 0.1)
    assert found["device"]["server_energy_j"] == 0
    assert "server_energy_j" not in rows(mode, server="desktop")["device"]


def test_the_phones_power_is_one_of_the_unknowns(monkeypatch):
    monkeypatch.setattr("profiler.analysis.study.evaluate", evaluate)
    row = rows(model=BLACKBOX)["server"]
    low, high = row["ranges"]["server_energy"]
    assert low < 0.8 * row["server_energy_j"] < 1.2 * row["server_energy_j"] < high


@pytest.mark.parametrize("loop", ["open", "closed"])
def test_nobody_queues_behind_other_wearers(loop):
    def served(phones):
        workload = {"inferences": 5, "phones": phones, "interval": "100 ms", "loop": loop}
        keys = {"model": BLACKBOX, "link": "wired", "strategies": ["server"]}
        return rows(profiler.simulate, workload=workload, **keys)["server"]

    crowd, alone = served(30), served(1)
    assert crowd["latency_parts_s"]["server_queue"] == 0
    assert not crowd["problems"]
    assert crowd["server_energy_j"] == approx(alone["server_energy_j"])
    assert crowd["load"]["server"] == approx(alone["load"]["server"], rel=0.05)


def test_a_phone_is_local_on_any_link_and_in_a_population():
    population = {"links": {"wifi": "50 %", "ble": "50 %"}}
    for segment in segments_of(scenario(link="wifi", population=population)):
        assert (segment.scenario.distance, segment.scenario.has_tls) == ("local", False)
        assert segment.scenario.link.rtt_s < 0.05
    assert scenario(link="wifi").link.rtt_s == scenario(link="wifi", server="desktop").link.rtt_s


def test_decide_plans_no_servers_and_chooses_by_energy():
    keys = {"model": BLACKBOX, "population": {"users": 100_000}, "require": {"latency_p95": "1 s"}}
    decision = profiler.decide(scenario(**keys))
    assert decision["choice"] == "server"
    assert not any(one["servers"] or one["cost_per_month"] for one in decision["strategies"])
    with pytest.raises(InputError, match="own phone"):
        profiler.decide(
            scenario(**keys | {"require": {"latency_p95": "1 s", "cost_per_month": "9 USD"}})
        )


def test_the_gate_sees_a_phone_that_uses_more():
    old, new = (
        profiler.predict(scenario(model=BLACKBOX, server={"base": "pixel8", "awake": power}))
        for power in ("0.1 W", "1 W")
    )
    assert [one.metric.name for one in regressions(old, new, 0.05)] == ["server_energy"]


def test_a_phones_time_says_little_of_a_microcontrollers():
    model = BLACKBOX | {"measured": [{"device": "pixel4", "latency": "1 ms"}]}
    assert rows(model=model)["device"]["estimates"][0]["factor"] > 4


@pytest.mark.parametrize(("device", "alike"), [("stm32h7", 0), ("watch", 1)])
def test_a_time_is_scaled_from_a_machine_of_the_same_sort(device, alike):
    def estimate(measured):
        keys = {"device": device, "strategies": ["device"]}
        return rows(model=BLACKBOX | {"measured": measured}, **keys)["device"]["estimates"][0]

    assert estimate(BLACKBOX["measured"]) == estimate([BLACKBOX["measured"][alike]])


def test_a_wearable_is_not_called_a_phone():
    hurried = {"interval": "10 ms", "inferences": 10}
    assert rows(model=BLACKBOX, workload=hurried)["device"]["problems"] == ["wearable overloaded"]
    (note,) = unused_settings(scenario(model=BLACKBOX, strategies=["server"]), "predict")
    assert "no model on the wearable" in str(note)
    assert Wording(scenario()).name("device") == "wearable"
    assert Wording(scenario(sweep={"device": ["watch", "pixel4"]})).name("device") == "phone"


def test_no_peak_is_counted_for_phones_that_serve():
    population = {"users": 1000, "peak": 3}
    keys = {"model": BLACKBOX, "population": population, "require": {"latency_p95": "1 s"}}
    assert profiler.decide(scenario(**keys))["active_phones"] is None
