"""Chances and ranges that follow by hand, since a range is a log-normal's 5th and 95th percentile."""

import math
from statistics import NormalDist

import numpy as np
import pytest

import profiler
from profiler.analysis.draws import Allowance
from profiler.analysis.unknowns import ROUNDS, normals

NORMAL = NormalDist()
END = NORMAL.inv_cdf(0.95)


def share_below(multiple, factor):
    return NORMAL.cdf(END * math.log(multiple) / math.log(factor))


def exchange(require, ranges, **more):
    """A request that takes one round trip of 100 ms, on machines that take no time."""
    sources = {path: {"range": ends} for path, ends in ranges.items()}
    link = {"version": 1, "rtt": "100 ms", "up": "1 Gbit/s", "down": "1 Gbit/s", "sources": sources}
    model = {"kind": "exchange", "request": "100 B", "reply": "100 B"}
    keys = {"device": "ideal", "server": "ideal", "link": link, "model": model, "require": require}
    return profiler.load_scenario(keys | more)


def timed_step(require, ranges, **more):
    """A model that takes 100 ms at 1 W, on a phone that does nothing else."""
    device = {
        "base": "ideal",
        "compute": {"kernel_mac": "1 ns", "kernel_power": "1 W", "kernel_error": 2},
        "sources": {path: {"range": ends} for path, ends in ranges.items()},
    }
    model = {"kind": "layers", "input": "1 kB", "layers": [{"macs": 1e8, "output": "4 B"}]}
    keys = {"device": device, "model": model, "strategies": ["device"], "require": require}
    return profiler.load_scenario(keys | more)


@pytest.mark.parametrize("count", ROUNDS)
def test_every_round_has_the_middle_of_each_slice(count):
    shares = sorted(NORMAL.cdf(deviate) for deviate in normals("link.rtt", "lte")[:count])
    assert shares == pytest.approx((np.arange(count) + 0.5) / count)


@pytest.mark.parametrize(
    ("limit_ms", "expected"),
    [(80, share_below(0.8, 2)), (150, share_below(1.5, 4)), (350, share_below(3.5, 4))],
)
def test_one_unknown_is_log_normal_on_each_side(limit_ms, expected):
    results = profiler.predict(exchange({"latency_p95": f"{limit_ms} ms"}, {"rtt": [0.5, 4]}))
    (row,) = results.rows
    assert row["chance"] == pytest.approx(expected, abs=0.01)
    assert row["ranges"]["latency_p95"] == pytest.approx([0.05, 0.4], rel=0.01)
    assert row["undecided"] == ["latency_p95"]
    (risk,) = results.verdicts[0]["risks"]
    assert risk["setting"] == "link.rtt=100ms"


def test_a_time_and_a_power_multiply():
    scenario = timed_step({"energy": "150 mJ"}, {"compute.kernel_power": [0.5, 2]})
    (row,) = profiler.predict(scenario).rows
    assert row["energy_j"]["mean"] == pytest.approx(0.1)
    assert row["chance"] == pytest.approx(share_below(1.5, 2 ** math.sqrt(2)), abs=0.03)


def test_a_contest_is_won_as_often_as_one_log_normal_is_under_another():
    link = {"base": "wired", "rtt": "150 ms", "sources": {"rtt": {"range": [0.5, 2]}, "up": None}}
    scenario = timed_step({}, {}, link=link, server="ideal", strategies=["device", "server"])
    contest = profiler.predict(scenario).verdicts[0]["latency"]
    assert (contest["best"], contest["too_close_to_call"]) == ("device", True)
    assert contest["chance"] == pytest.approx(share_below(1.5, 2 ** math.sqrt(2)), abs=0.03)


def test_a_value_of_your_own_is_exact():
    (row,) = profiler.predict(exchange({"latency_p95": "101 ms"}, {})).rows
    assert (row["chance"], row["undecided"]) == (1, [])
    assert row["ranges"]["latency"] == pytest.approx([row["latency_s"]["mean"]] * 2)


def test_a_swept_value_is_exact_too():
    sweep = {"link.rtt": ["90 ms", "110 ms"]}
    rows = profiler.predict(
        exchange({"latency_p95": "100 ms"}, {"rtt": [0.5, 2]}, sweep=sweep)
    ).rows
    assert [row["chance"] for row in rows] == [1, 0]


@pytest.mark.parametrize(("confidence", "choice"), [("80 %", "server"), ("90 %", "none")])
def test_a_pass_needs_the_required_chance(confidence, choice):
    require = {"latency_p95": "150 ms", "confidence": confidence}
    results = profiler.predict(exchange(require, {"rtt": [0.5, 2]}))
    assert results.rows[0]["chance"] == pytest.approx(share_below(1.5, 2), abs=0.01)
    assert results.verdicts[0]["choice"] == choice


@pytest.mark.parametrize(("users", "either"), [("100 %", False), ("40 %", True)])
def test_a_decision_needs_all_of_its_segments_or_either(tmp_path, users, either):
    links = {}
    for name, rtt in ("near", "80 ms"), ("far", "100 ms"):
        path = tmp_path / f"{name}.yaml"
        path.write_text(
            f"{{version: 1, rtt: {rtt}, up: 1 Gbit/s, down: 1 Gbit/s, sources: {{rtt: {{range: [0.5, 2]}}}}}}"
        )
        links[str(path)] = "50 %"
    require = {"latency_p95": "130 ms", "users": users}
    model = {"kind": "exchange", "request": "100 B", "reply": "100 B"}
    keys = {"device": "ideal", "server": "ideal", "model": model, "require": require}
    decision = profiler.decide(profiler.load_scenario(keys | {"population": {"links": links}}))
    near, far = share_below(130 / 80, 2), share_below(1.3, 2)
    expected = 1 - (1 - near) * (1 - far) if either else near * far
    assert decision["chance"] == pytest.approx(expected, abs=0.03)
    if not either:
        assert decision["risks"][0]["setting"] == "population.links.far.rtt=100ms"
        assert decision["risks"][0]["users_lost"] == 0.5


def test_other_apps_keep_a_cellular_radio_awake_in_a_quarter_of_the_draws():
    """A lone request costs about 2 J on a sleeping radio, and a few mJ on one that is awake."""
    keys = {"link": "lte", "workload": {"interval": "1 min"}}
    (row,) = profiler.predict(exchange({"energy": "150 mJ"}, {}, **keys)).rows
    assert row["chance"] == pytest.approx(0.25, abs=0.03)
    keys["link"] = {"base": "lte", "background": "idle"}
    assert profiler.predict(exchange({"energy": "150 mJ"}, {}, **keys)).rows[0]["chance"] < 0.03


def test_an_accuracy_is_as_sure_as_its_number_of_inputs_allows():
    keys = {"datasets": ["digits"], "model": {"hidden": 30, "keys": 2}, "strategies": ["device"]}
    accuracy = profiler.simulate(profiler.load_scenario(keys)).rows[0]["accuracy"]
    error = math.sqrt(accuracy * (1 - accuracy) / 200)
    require = {"accuracy": f"{100 * (accuracy - error)} %"}
    (row,) = profiler.simulate(profiler.load_scenario(keys | {"require": require})).rows
    assert row["chance"] == pytest.approx(NORMAL.cdf(1), abs=0.03)


def test_a_run_that_is_too_large_for_draws_says_so_first(command, monkeypatch):
    monkeypatch.setattr(
        "profiler.analysis.study._DRAWS", Allowance(usual=0.01, most=0.06, enough=90)
    )
    sweep = f"sweep.model.hidden={list(range(100, 108))}"
    _, output, _ = command(
        "predict", "activity-lte", "--set", sweep, "--set", "link.vary=false", "--jobs", 1
    )
    assert "too large to get a chance" in " ".join(output.splitlines()[:4])
