"""Loading, on a phone that reads 100 MB/s and has two layers of 4 MB and 16 MB."""

import pytest
from pytest import approx

import profiler
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.results.metrics import METRICS

LAYERS = [{"macs": 1e9, "weights": 1e6, "values": 10}, {"macs": 0, "weights": 4e6, "values": 10}]
SCENARIO = {
    "device": {
        "base": "ideal",
        "cpu": {"steps": [{"clock": "1000 MHz", "power": "1 W"}]},
        "compute": {"kernel_mac": "100 ps"},
        "gpu": {"fp16": {"mac": "10 ps", "power": "4 W"}},
        "npu": None,
        "storage": {"rate": "100 MB/s", "power": "500 mW"},
        "awake": "100 mW",
        "loading": {
            "cpu": {"fixed": "10 ms", "byte": "1 ns"},
            "gpu": {"fixed": "1 s", "byte": "2 ns"},
        },
    },
    "server": {"base": "ideal", "distance": "local"},
    "link": "wired",
    "model": {"kind": "layers", "input": "1 kB", "layers": LAYERS, "cut": 1},
    "strategies": ["device"],
    "workload": {"inferences": 3, "interval": "5 s"},
}
PLUGINS = """
from protocol.host import Work
from protocol.strategy import Plugin

class Sized(Plugin):
    name = "sized"
    kinds = ("layers",)
    depends_on_values = False
    memory_bytes = 10e6

    async def infer(self, host, x):
        await host.sleep(0.01)

class Stated(Sized):
    name = "stated"
    load_work = Work(seconds=3)
"""


def rows_of(settings=(), mode=profiler.predict, plugins=(), **changes):
    return mode(profiler.load_scenario(SCENARIO | changes, settings, plugins=plugins)).rows


@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
def test_each_strategy_loads_the_layers_that_it_keeps(mode):
    device, split, server = rows_of(mode=mode, strategies=["device", "split", "server"])
    assert device["cold_start_s"] == approx(0.2 + 0.01 + 0.02)
    assert device["cold_start_j"] == approx(0.23 * 1.1 + 0.2 * 0.5)
    assert device["latency_s"]["mean"] == approx(0.1)
    assert split["cold_start_s"] == approx(0.04 + 0.01 + 0.004)
    assert (server["cold_start_s"], server["cold_start_j"]) == (0, 0)


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ({"device.unit": "gpu"}, 0.2 + 1 + 0.04),
        ({"device.loading": None}, 0.2),
        ({"model.precision": "int8", "device.cpu.int8": {"mac": "1 ps"}}, 0.05 + 0.01 + 0.005),
        ({"strategies": ["server"], "transport.fallback": "device"}, 0.23),
    ],
)
def test_what_the_load_depends_on(settings, seconds):
    assert rows_of(settings)[0]["cold_start_s"] == approx(seconds)


def test_a_blackbox_loads_its_memory():
    measured = [{"device": "pixel6", "latency": "1 ms"}]
    model = {"kind": "blackbox", "input": "1 kB", "output": "1 kB", "measured": measured}
    device = {key: SCENARIO["device"][key] for key in ("storage", "loading")}
    model["memory"] = "20 MB"
    settings = {"device.storage.latency": "0 s"}
    (row,) = rows_of(settings, model=model, device={"base": "pixel6", **device})
    assert row["cold_start_s"] == approx(0.23, abs=1e-5)


def test_an_elm_is_read_with_no_runtime_to_prepare(elm):
    assert elm()["cold_start_s"] == approx(0.001 + 0.006)
    java = elm({"model.format": "java", "device.compute.object": "10 us"})
    assert java["cold_start_s"] == approx(0.007 + 0.015)


def test_reloading_pays_for_each_inference_and_moves_the_best_unit():
    (row,) = rows_of({"model.weights": "reload"})
    assert row["latency_parts_s"] == approx({"load": 0.23, "head": 0.1})
    for weights, unit in [("resident", "gpu"), ("reload", "cpu")]:
        (row,) = rows_of({"model.weights": weights, "device.unit": "best"})
        assert row["estimates"][0]["unit"] == unit


def test_a_plugin_loads_its_memory_unless_it_states_its_load(tmp_path):
    (tmp_path / "loads.py").write_text(PLUGINS)
    sized, stated = rows_of(plugins=[tmp_path / "loads.py"], strategies=["sized", "stated"])
    assert sized["cold_start_s"] == approx(0.1 + 0.01 + 0.01)
    assert stated["cold_start_s"] == approx(3)


def test_the_terminal_shows_only_a_cold_start_that_a_user_would_notice():
    assert METRICS["cold_start"].matters_in(rows_of({"device.unit": "gpu"}))
    assert not METRICS["cold_start"].matters_in(rows_of())


# On the GPU the model loads in 1.24 s, for 1.24 * 1.1 + 0.2 * 0.5 J, and then runs in 10 ms at 4 W.
LOAD_S = 1.24
LOAD_J = 1.24 * 1.1 + 0.2 * 0.5
FALLING_BACK = {"transport.fallback": "device", "transport.timeout": "300 ms"}
UNANSWERED = {"link.rtt": "20 s"}


def cold_session(strategy, inputs, settings=()):
    """Its inferences. Inputs come every 0.5 s, and the server answers in 50 ms, 100 ms at first."""
    link = {"base": "wired", "rtt": "50 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"}
    session = {"inferences": inputs, "cold": True}
    changes = {
        "link": link,
        "strategies": [strategy],
        "transport": {"kind": "tcp"},
        "workload": {"inferences": inputs, "interval": "0.5 s", "session": session},
    }
    scenario = profiler.load_scenario(SCENARIO | changes, {"device.unit": "gpu", **dict(settings)})
    setup = models_of(scenario).setup(0, PRICED)
    taken = []
    replay(setup, strategy, taken.append)
    return taken


def latencies_s(taken):
    return [one.latency_s for one in taken]


@pytest.mark.parametrize(
    ("strategy", "settings"), [("race", {}), ("adaptive", {}), ("server", FALLING_BACK)]
)
@pytest.mark.parametrize("inputs", [1, 3])
def test_requests_leave_while_the_model_loads_and_the_load_is_paid_once(strategy, settings, inputs):
    taken = cold_session(strategy, inputs, settings)
    assert latencies_s(taken) == approx([0.1, 0.05, 0.05][:inputs], abs=1e-5)
    assert sum(one.energy_j for one in taken) == approx(LOAD_J)
    assert sum(pulse.joules for one in taken for pulse in one.pulses) == approx(LOAD_J)


@pytest.mark.parametrize("strategy", ["race", "adaptive"])
def test_the_phone_answers_once_its_model_has_loaded(strategy):
    taken = cold_session(strategy, 3, {"workload.interval": "0.61 s"})
    # The third input comes 20 ms before the load ends.
    assert latencies_s(taken) == approx([0.1, 0.05, 0.02 + 0.01], abs=1e-5)
    assert sum(one.energy_j for one in taken) == approx(LOAD_J + 0.01 * 4.1)
    assert latencies_s(cold_session(strategy, 4)) == approx([0.1, 0.05, 0.05, 0.01], abs=1e-5)


@pytest.mark.parametrize(
    ("strategy", "settings"), [("race", {}), ("adaptive", {}), ("server", FALLING_BACK)]
)
def test_with_no_reply_the_phone_waits_only_for_the_rest_of_the_load(strategy, settings):
    (first,) = cold_session(strategy, 1, UNANSWERED | settings)
    assert first.latency_s == approx(LOAD_S + 0.01)
    assert first.energy_j == approx(LOAD_J + 0.01 * 4.1)


def test_a_split_that_can_fall_back_waits_only_for_its_own_layers():
    (first,) = cold_session("split", 1, FALLING_BACK)
    own_s = 0.04 + 1 + 0.008
    assert first.latency_s == approx(own_s + 0.01 + 0.1, abs=1e-5)
    assert first.energy_j == approx(LOAD_J + 0.01 * 4)


def test_a_cascade_needs_its_model_first():
    (first,) = cold_session("cascade", 1, {"options.cascade.share": "100 %"})
    assert first.latency_s == approx(LOAD_S + 0.01 + 0.1, abs=1e-5)


def test_a_language_model_races_while_it_loads():
    document = {
        "model": {"kind": "llm", "name": "llama-3.2-1b"},
        "device": "pixel8",
        "server": "l4",
        "strategies": ["server", "race"],
        "workload": {"inferences": 1, "session": {"inferences": 1, "cold": True}},
    }
    server, race = profiler.simulate(profiler.load_scenario(document)).rows
    assert race["first_token_s"]["mean"] == approx(server["first_token_s"]["mean"])
    assert race["energy_j"]["mean"] > race["cold_start_j"] > 0
