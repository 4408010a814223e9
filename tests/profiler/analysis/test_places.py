"""Shares of users that follow by hand from a link's percentiles over places."""

import math
from statistics import NormalDist

import numpy as np
import pytest

import profiler
from devices.network.places import Place, link_at
from profiler.analysis import study
from profiler.analysis.draws import Allowance
from profiler.analysis.places import all_places
from profiler.analysis.quick_rows import quick_rows
from profiler.results.document import answers_of

NORMAL = NormalDist()
RTTS = {"p10": "50 ms", "p50": "100 ms", "p90": "200 ms"}


def share_below(rtt_ms):
    return NORMAL.cdf(NORMAL.inv_cdf(0.9) * math.log2(rtt_ms / 100))


def exchange(limit_ms, link=None, require=None, **more):
    """A request that takes one round trip, on machines that take no time."""
    keys = {
        "device": "ideal",
        "server": "ideal",
        "link": {"version": 1, "rtt": RTTS, "up": "1 Gbit/s", "down": "1 Gbit/s"} | (link or {}),
        "model": {"kind": "exchange", "request": "100 B", "reply": "100 B"},
        "workload": {"interval": "5 s"},
        "require": {"latency_p95": f"{limit_ms} ms"} | (require or {}),
    }
    return profiler.load_scenario(keys | more)


@pytest.mark.parametrize("limit_ms", [50, 300])
def test_the_share_of_users_is_the_percentile_of_the_limit(limit_ms):
    (plan,) = profiler.decide(exchange(limit_ms))["strategies"]
    assert plan["users_passing"] == pytest.approx(share_below(limit_ms), abs=0.01)
    assert sum(one["share"] for one in plan["failing"]) == pytest.approx(1 - plan["users_passing"])


def test_for_one_user_the_place_is_an_unknown():
    results = profiler.predict(exchange(150))
    (row,) = results.rows
    assert row["chance"] == pytest.approx(share_below(150), abs=0.01)
    factor = 2 ** (NORMAL.inv_cdf(0.95) / NORMAL.inv_cdf(0.9))
    assert row["ranges"]["latency_p95"] == pytest.approx([0.1 / factor, 0.1 * factor], rel=0.02)
    assert "user's place" in results.verdicts[0]["risks"][0]["what"]


def test_an_unknown_moves_every_place_and_so_makes_the_chance():
    # Nine in ten users are within 200 ms, so 300 ms serves them if the median is under 1.5 times its value.
    link = {"sources": {"rtt": {"range": [0.5, 2]}}}
    (plan,) = profiler.decide(exchange(300, link, {"users": "90 %"}))["strategies"]
    expected = NORMAL.cdf(NORMAL.inv_cdf(0.95) * math.log2(1.5))
    assert plan["chance"] == pytest.approx(expected, abs=0.03)


def test_by_default_the_worst_twentieth_of_places_need_not_be_served():
    assert profiler.decide(exchange(270))["choice"] == "server"
    assert profiler.decide(exchange(270, require={"users": "100 %"}))["choice"] is None
    assert profiler.decide(exchange(220))["choice"] is None


def test_the_nearest_miss_serves_the_required_share():
    miss = profiler.decide(exchange(100, require={"users": "90 %"}))["nearest_miss"]
    limit_ms = 1000 * miss["require"]["latency_p95"]
    assert 0.9 < share_below(limit_ms) < 0.93
    assert profiler.decide(exchange(limit_ms, require={"users": "90 %"}))["choice"] == "server"


def test_a_run_too_large_for_places_warns(monkeypatch):
    monkeypatch.setattr(study, "_DRAWS_FOR_USERS", Allowance(usual=0, most=0, enough=30))
    assert any("median place" in text for text in study.study_users(exchange(150)).warnings)


@pytest.mark.slow
def test_the_share_on_a_varying_link_is_that_of_simulating_many_places():
    settings = ["link=lte", "population=null", "strategies=[server]", "require.dropped=100%"]
    scenario = profiler.load_scenario("camera-app", [*settings, "require.latency_p95=300ms"])
    met = []
    for seed, place in enumerate(all_places(scenario.places)[4::8]):
        there = {"link": link_at(scenario.link, Place(*place)), "seed": seed}
        (row,) = quick_rows(scenario.model_copy(update=there), 0, ["server"])
        met.append(not (row["unmet"] or row["problems"]))
    (plan,) = profiler.decide(scenario)["strategies"]
    assert 0.2 < np.mean(met) < 0.8
    assert plan["users_passing"] == pytest.approx(np.mean(met), abs=0.08)


def test_on_a_local_network_everyone_is_in_one_place():
    keys = {"link": "wifi", "model": {"kind": "exchange"}, "require": {"latency_p95": "1 s"}}
    results = study.study_users(profiler.load_scenario(keys))
    assert results.warnings == []
    assert answers_of(results)[0].users.required == 1


@pytest.mark.slow
def test_a_looser_limit_never_lowers_the_chance():
    keys = {
        "link": "lte",
        "model": {"kind": "exchange", "request": "20 kB", "reply": "1 kB"},
        "workload": {"inferences": 30, "interval": "1 s"},
    }
    chances = []
    for limit in ("500 ms", "800 ms", "1.7 s"):
        require = {"latency_p95": limit, "users": "70 %"}
        chances.append(
            profiler.decide(profiler.load_scenario(keys | {"require": require}))["chance"]
        )
    assert chances == sorted(chances)
    assert chances[0] < chances[-1]
