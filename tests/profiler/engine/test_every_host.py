"""All that a host offers, on every host. The strategies check what they can see for themselves."""

from functools import cache
from pathlib import Path

import pytest
from pytest import approx

import profiler
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tests.profiler.engine.conftest import HANDSET
from tests.profiler.engine.every_host import LARGE, PARTS, QUICK_S, SLOW_S

PLUGIN = Path(__file__).with_name("every_host.py")
STRATEGIES = [
    "two-calls",
    "in-parts",
    "showing",
    "first-part",
    "stalling",
    "device-wins",
    "server-wins",
    "one-fails",
    "both-fail",
    "race-in-race",
    "timing",
    "hedging",
]
SCENARIO = {
    "device": HANDSET,
    "server": {"base": "ideal", "workers": 8},
    "link": {"base": "wired", "rtt": "1 ms", "up": "1 Gbit/s", "down": "1 Gbit/s"},
    "datasets": ["iris"],
    "model": {"hidden": 5},
    "strategies": STRATEGIES,
    "workload": {"inferences": 1, "warmup": 0, "interval": "3 s"},
}
REPLY_BYTES = 21 + 4
END_BYTES = 21
CORE_W = 1.0
HOSTS = {
    "simulated": (profiler.simulate, {}),
    "simulated, in a fleet on Wi-Fi": (profiler.simulate, {"workload.phones": 2, "link": "wifi"}),
    "simulated over HTTP": (profiler.simulate, {"transport.kind": "http"}),
    "predicted": (profiler.predict, {}),
    "live websocket": (profiler.measure, {}),
    "live HTTP": pytest.param(
        (profiler.measure, {"transport.kind": "http"}), marks=pytest.mark.slow
    ),
    "live TCP": pytest.param((profiler.measure, {"transport.kind": "tcp"}), marks=pytest.mark.slow),
}


def scenario_with(settings):
    return profiler.load_scenario(SCENARIO, settings, plugins=[PLUGIN])


@pytest.fixture(scope="module", params=HOSTS.values(), ids=HOSTS)
def rows(request):
    mode, settings = request.param
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPLITWATT_SYSFS", "/nonexistent")
        if mode is not profiler.measure:  # a simulated step takes its stated time in any case
            patch.setattr("time.sleep", lambda _: None)
        results = mode(scenario_with(settings))
    assert results.errors == []
    return {row["strategy"]: row for row in results.rows}


def test_each_call_gets_its_own_reply(rows):
    assert rows["two-calls"]["bytes_down"] == REPLY_BYTES + 21 + 4 * LARGE


def test_a_reply_comes_in_parts(rows):
    row = rows["in-parts"]
    assert row["bytes_down"] == PARTS * REPLY_BYTES + END_BYTES
    assert row["latency_s"]["mean"] > PARTS * QUICK_S


def test_any_strategy_that_shows_its_answer_in_parts_has_a_time_to_the_first(rows):
    row = rows["showing"]
    first_s = row["first_token_s"]["mean"]
    rest_s = (PARTS - 1) * row["token_interval_s"]["mean"]
    assert first_s > QUICK_S
    assert rest_s > 0.9 * SLOW_S
    assert first_s + rest_s == approx(row["latency_s"]["mean"])
    assert "first_token_s" not in rows["in-parts"]


def test_parts_that_nobody_reads_are_charged_and_never_taken_for_the_next_reply(rows):
    assert rows["first-part"]["bytes_down"] == (PARTS + 1) * REPLY_BYTES + END_BYTES


def test_the_timeout_is_for_each_part(rows):
    row = rows["stalling"]
    assert row["timeouts"] == row["completed"] > 0
    assert row["latency_parts_s"]["timeout"] > 0.9 * SLOW_S


def test_a_losing_request_is_still_answered_and_charged(rows):
    row = rows["device-wins"]
    assert row["bytes_down"] == REPLY_BYTES
    assert row["latency_parts_s"]["local"] >= 0.0199
    assert not {"exchange", "server", "encode"} & row["latency_parts_s"].keys()


def test_a_losing_step_is_charged_to_its_end_and_the_next_never_begins(rows):
    row = rows["server-wins"]
    assert "local" not in row["latency_parts_s"]
    assert 0.999 * SLOW_S * CORE_W < row["energy_parts_j"]["cpu"] < 20 * SLOW_S * CORE_W
    assert row["load"]["phone"] >= 0.999 * SLOW_S / 3


def test_an_entry_that_times_out_leaves_the_race_to_the_other(rows):
    row = rows["one-fails"]
    assert (row["failed"], row["timeouts"]) == (0, row["completed"])


def test_a_race_fails_if_both_entries_do(rows):
    row = rows["both-fail"]
    assert (row["completed"], row["timeouts"]) == (0, 2 * row["failures"]["timeout"])


def test_a_loser_runs_no_code_that_lies_after_its_defeat(rows):
    assert rows["hedging"]["latency_s"]["mean"] < SLOW_S


def test_races_nest(rows):
    assert QUICK_S * 0.99 < rows["race-in-race"]["latency_parts_s"]["sleep"] < 40 * SLOW_S


def test_a_step_on_a_named_unit_is_charged_to_that_unit(rows):
    row = rows["timing"]
    assert row["energy_parts_j"]["cpu"] == approx(row["latency_parts_s"]["work"] * CORE_W)


def test_the_strategies_run_where_they_were_asked_to(rows):
    timing_out = {"stalling", "one-fails", "both-fail"}
    assert len({row["mode"] for name, row in rows.items() if name not in timing_out}) == 1


@pytest.mark.parametrize("mode", [profiler.simulate, profiler.predict, profiler.measure])
def test_a_unit_that_the_machine_lacks_is_an_error(mode):
    (error,) = mode(scenario_with({"strategies": ["no-such-unit"]})).errors
    assert "the unit 'abacus', but this machine has only: cpu" in error["error"]


@cache
def steady(mode):
    workload = {"workload.inferences": 30, "workload.warmup": 1}
    shape = {"features": 4, "classes": 3}  # with no rows, no step really sleeps
    scenario = scenario_with(workload | {"link": "wifi", "datasets": [shape]})
    return {row["strategy"]: row for row in mode(scenario).rows}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_prediction_equals_the_simulation(strategy):
    simulated = steady(profiler.simulate)[strategy]
    predicted = steady(profiler.predict)[strategy]
    for key in ("latency_parts_s", "energy_parts_j", "bytes_up", "bytes_down"):
        assert predicted[key] == approx(simulated[key], rel=0.02, abs=1e-9)


def test_a_server_half_that_is_priced_once_costs_what_it_does_each_time(elm, monkeypatch):
    settings = {"strategies": ["split"], "server": "desktop", "workload.phones": 3}
    once = elm(settings)
    monkeypatch.setattr("protocol.elm.strategies.Split.repeats", False)
    each_time = elm(settings)
    assert once["latency_parts_s"]["server"] > 0
    for key in ("latency_parts_s", "load", "bytes_down"):
        assert once[key] == approx(each_time[key])


def test_times_of_parts_and_races_by_hand(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    ideal = {"link.rtt": "20 ms", "link.up": "1000 Gbit/s", "link.down": "1000 Gbit/s"}
    results = profiler.simulate(scenario_with(ideal | {"workload.warmup": 1}))
    took_s = {row["strategy"]: row["latency_s"]["mean"] for row in results.rows}
    assert took_s["in-parts"] == approx(0.02 + PARTS * QUICK_S, abs=1e-6)
    # The next request arrives after the last part has left.
    assert took_s["first-part"] == approx(0.02 + QUICK_S + 0.02 + SLOW_S, abs=1e-6)
    assert took_s["device-wins"] == approx(0.02)
    assert took_s["server-wins"] == approx(0.02, abs=1e-6)
    assert took_s["race-in-race"] == approx(QUICK_S)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_timeline_holds_all_the_time_and_energy(strategy):
    scenario = scenario_with({"link": "wifi", "workload.inferences": 3})
    taken = []
    replay(models_of(scenario).setup(0, PRICED), strategy, taken.append)
    for one in taken:
        assert sum(pulse.joules for pulse in one.pulses) == approx(one.energy_j)
        spent_s = sum(step.end_s - step.start_s for step in one.steps)
        assert spent_s == approx(one.end_s - one.start_s)
    assert len(taken) == 3


def test_a_reply_with_too_many_parts_is_an_error(monkeypatch):
    monkeypatch.setattr("protocol.calls.MOST_PARTS", PARTS - 1)
    (error,) = profiler.simulate(scenario_with({"strategies": ["in-parts"]})).errors
    assert "has over 4 parts" in error["error"]
