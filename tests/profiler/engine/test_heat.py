"""Throttling, on a phone that draws 4 W for 0.1 s an inference and can sustain 2 W."""

import math

import pytest
from pytest import approx

import profiler
from devices.heat import Warmth
from devices.specs.machine import Heat
from profiler.analysis.quick_rows import quick_rows, steady_state

pytestmark = pytest.mark.usefixtures("no_draws")

HEAT = {"time_constant": "10 s", "sustained": "2 W"}
SCENARIO = {
    "device": {
        "base": "ideal",
        "compute": {"kernel_mac": "100 ps", "kernel_power": "4 W"},
        "gpu": {"fp32": {"mac": "100 ps", "power": "4 W"}},
        "heat": HEAT,
    },
    "server": "ideal",
    "link": "wired",
    "model": {"kind": "layers", "input": "1 kB", "layers": [{"macs": 1e9, "values": 10}]},
    "strategies": ["device"],
    "workload": {"inferences": 200, "warmup": 0, "loop": "closed", "interval": "0 s"},
}
ONSET_S = 10 * math.log(2)
both_modes = pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])


def results_of(settings=(), mode=profiler.predict):
    return mode(profiler.load_scenario(SCENARIO, settings))


def every(interval, inferences):
    return {
        "workload.loop": "open",
        "workload.interval": interval,
        "workload.inferences": inferences,
    }


@both_modes
def test_inferences_in_flight_heat_the_phone_as_they_would_one_by_one(mode):
    one, many = (results_of({"workload.in_flight": n}, mode).rows[0] for n in (1, 3))
    assert many["throttling"] == approx(one["throttling"])
    assert many["throttling"]["after_s"] == approx(ONSET_S)


@both_modes
def test_constant_work_runs_at_half_speed_once_the_phone_is_hot(mode):
    results = results_of(mode=mode)
    (row,) = results.rows
    whole_s = ONSET_S + 2 * (20 - ONSET_S)
    assert row["latency_s"]["mean"] == approx(whole_s / 200)
    assert row["latency_s"]["p95"] == approx(0.2)
    assert row["energy_j"]["mean"] == approx(0.4)
    assert row["throttling"] == approx(
        {"in_run": True, "after_s": ONSET_S, "slowdown": whole_s / 20, "sustained_pace": 0.5}
    )
    assert any("throttles after 6.93 s" in note and "50%" in note for note in results.notes)


@both_modes
def test_a_short_run_says_when_constant_use_would_throttle(mode):
    results = results_of({"workload.inferences": 20}, mode)
    (row,) = results.rows
    assert row["latency_s"]["mean"] == approx(0.1)
    assert row["throttling"] == approx(
        {"in_run": False, "after_s": ONSET_S, "slowdown": 1, "sustained_pace": 0.5}
    )
    assert any("would throttle it after about 6.93 s" in note for note in results.notes)


@both_modes
def test_a_light_duty_cycle_never_throttles(mode):
    results = results_of(every("250 ms", 1000), mode)
    assert results.rows[0]["latency_s"]["p99"] == approx(0.1)
    assert results.rows[0]["throttling"] is None
    assert not any("throttle" in note for note in results.notes)


def test_a_long_light_run_is_still_predicted_from_a_few_inferences(monkeypatch):
    steps = []
    monkeypatch.setattr(Warmth, "work", lambda self, *step: steps.append(step) or 0.0)
    assert results_of(every("1 s", 100_000)).rows[0]["completed"] == 100_000
    assert 0 < len(steps) < 5


@pytest.mark.parametrize("interval", ["125 ms", "190 ms", "200 ms", "200.5 ms", "202 ms"])
def test_predict_agrees_with_run_around_the_limit(interval):
    predicted = results_of(every(interval, 600)).rows[0]
    simulated = results_of(every(interval, 600), profiler.simulate).rows[0]
    assert predicted["latency_s"]["mean"] == approx(simulated["latency_s"]["mean"])
    assert predicted["throttling"] == approx(simulated["throttling"])


def test_a_rate_beyond_what_the_phone_can_shed_overloads_it():
    (row,) = results_of(every("125 ms", 600)).rows
    assert row["problems"] == ["phone overloaded"]
    assert row["throttling"]["sustained_pace"] == approx(2 / 3.2)
    assert row["throttling"]["after_s"] == approx(-10 * math.log(1 - 2 / 3.2), abs=0.125)


@both_modes
def test_one_long_step_throttles_part_way_and_the_phone_cools_before_the_next(mode):
    (row,) = results_of({"model.layers.0.macs": 1e11} | every("1000 s", 5), mode).rows
    assert row["latency_s"]["mean"] == approx(ONSET_S + 2 * (10 - ONSET_S))
    assert row["throttling"]["sustained_pace"] == 1


def test_a_study_sees_the_whole_of_a_long_run_that_throttles():
    scenario = steady_state(profiler.load_scenario(SCENARIO, {"workload.inferences": 2000}))
    (hot,) = quick_rows(scenario, 0, ("device",))
    assert hot["latency_s"]["mean"] == approx((2 * 200 - ONSET_S) / 2000)


def test_a_unit_may_have_a_limit_of_its_own():
    (row,) = results_of({"device.unit": "gpu", "device.heat.gpu_sustained": "1 W"}).rows
    assert row["latency_s"]["p95"] == approx(0.4)


@both_modes
def test_a_cpu_that_lowers_its_voltage_is_slowed_less_but_a_gpu_is_not(mode):
    settings = {"device.heat.sustained": "1 W", "device.heat.cpu_exponent": 0.5}
    for unit, slowed in (("cpu", 2), ("gpu", 4)):
        (row,) = results_of(settings | {"device.unit": unit}, mode).rows
        assert row["latency_s"]["p95"] == approx(0.1 * slowed)


def test_a_hot_cpu_draws_just_what_the_phone_can_shed():
    settings = {"device.heat.sustained": "1 W", "device.heat.cpu_exponent": 0.5}
    (row,) = results_of(settings | {"workload.warmup": 500}).rows
    assert row["energy_j"]["mean"] == approx(row["latency_s"]["mean"] * 1)


def test_overlapping_steps_add_their_heat():
    warmth = Warmth(Heat.model_validate(HEAT))
    warmth.work(0, 2, 4)
    warmth.work(1, 1, 2)
    assert warmth.level == approx(2 * (1 - math.exp(-0.2)) + 2 * (1 - math.exp(-0.1)))


def test_neither_a_machine_without_heat_nor_a_server_throttles():
    (row,) = results_of({"device.heat": None}).rows
    assert row["latency_s"]["mean"] == approx(0.1)
    served = SCENARIO | {"server": SCENARIO["device"], "strategies": ["server"]}
    (row,) = profiler.simulate(profiler.load_scenario(served)).rows
    assert row["latency_parts_s"]["server"] == approx(0.1)


def test_a_limit_of_nothing_is_refused():
    with pytest.raises(profiler.InputError, match=r"heat\.sustained.*heat: null"):
        results_of({"device.heat.sustained": "0 W"})
