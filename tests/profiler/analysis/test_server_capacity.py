"""Servers are counted by every limit: against queueing theory, and against a whole fleet."""

import math

import pytest
from pytest import approx
from scipy.optimize import brentq

import profiler
from tests.profiler.analysis.test_decide import PARTS

# A request keeps a worker busy for 10 ms, so 200 phones fill one. Alone, it takes 30 ms and 15 mJ.
APP = {
    "device": PARTS["quick"],
    "link": PARTS["near"],
    "server": {"base": "ideal", "compute": {"kernel_mac": "1 ns"}, "workers": 1},
    "model": {"kind": "layers", "input_values": 10, "layers": [{"macs": 10**7, "values": 10}]},
    "strategies": ["server"],
    "transport": {"kind": "tcp"},
    "workload": {"interval": "2 s", "arrivals": "poisson"},
    "population": {"users": 100_000},
    "require": {"latency_p95": "60 ms"},
}


def planned(settings=(), scenario=APP):
    (server,) = profiler.decide(profiler.load_scenario(scenario, settings))["strategies"]
    return server


def fleet(phones, settings, scenario=APP):
    loaded = profiler.load_scenario(scenario, settings | {"workload.phones": round(phones)})
    (row,) = profiler.simulate(loaded).rows
    return row


def waits_at_most(load, wait):
    """Erlang's distribution of the wait in M/D/1, in service times."""
    terms = (
        (load * (k - wait)) ** k / math.factorial(k) * math.exp(-load * (k - wait))
        for k in range(int(wait) + 1)
    )
    return (1 - load) * sum(terms)


def test_the_capacity_and_the_figures_at_that_load_agree_with_m_d_1():
    server = planned()  # 30 ms may be spent waiting
    most = brentq(lambda load: waits_at_most(load, 3) - 0.95, 0.1, 0.95)
    assert server["phones_per_server"] == approx(most * 200, rel=0.06)
    load = 100_000 / server["servers"] / 200
    wait_s = 0.01 * load / (2 * (1 - load))
    assert server["latency_s"]["mean"] - 0.03 == approx(wait_s, rel=0.1)
    assert 0.055 < server["latency_s"]["p95"] <= 0.06


@pytest.mark.slow
def test_a_limit_on_energy_bounds_the_mean_wait():
    """Each 2 ms of waiting take 1 mJ, and the mean wait is 5 ms on a server that is half busy."""
    server = planned({"require": {"energy": "17.5 mJ"}})
    assert server["phones_per_server"] == approx(100, rel=0.06)


@pytest.mark.slow
def test_the_count_is_the_same_for_any_seed():
    counts = [planned({"seed": seed})["servers"] for seed in (1, 2, 3)]
    assert max(counts) <= 1.01 * min(counts)


@pytest.mark.slow
def test_a_whole_fleet_of_that_size_just_meets_the_budget(no_draws):
    settings = {"server.workers": 4, "require.latency_p95": "45 ms"}
    phones = planned(settings)["phones_per_server"]
    settings["workload.inferences"] = 30
    within, beyond = (fleet(times * phones, settings)["latency_s"] for times in (1, 1.08))
    assert within["p95"] < 0.045 < beyond["p95"]


@pytest.mark.slow
def test_periodic_phones_meet_the_budget_in_nine_of_ten_phasings(no_draws):
    settings = {"workload.arrivals": "periodic", "require.latency_p95": "45 ms"}
    phones = planned(settings)["phones_per_server"]
    settings["workload.inferences"] = 1

    def share_that_pass(times):
        rows = [fleet(times * phones, settings | {"seed": seed}) for seed in range(80)]
        return sum(row["passes"] for row in rows) / len(rows)

    assert share_that_pass(1) > 0.85 > share_that_pass(1.2)


@pytest.mark.slow
def test_timeouts_bound_the_load_though_the_limit_on_latency_would_not(no_draws):
    settings = {"transport.timeout": "70 ms", "require.latency_p95": "1 s"}
    phones = planned(settings)["phones_per_server"]
    assert not fleet(phones, settings)["problems"]
    crowded = fleet(1.25 * phones, settings)
    assert crowded["failed"] > 0.01 * crowded["completed"]


@pytest.mark.slow
def test_the_first_token_bounds_the_load_of_a_language_models_server(no_draws):
    chat = {
        "device": "pixel8",
        "link": "wired",
        "server": "l4",
        "model": {"kind": "llm", "name": "llama-3-8b", "prompt_tokens": 400, "answer_tokens": 20},
        "strategies": ["server"],
        "workload": {"interval": "15 s", "arrivals": "poisson"},
        "population": {"users": 5000},
        "require": {"first_token_p95": "500 ms"},
    }
    phones = planned(scenario=chat)["phones_per_server"]
    within, beyond = (fleet(times * phones, {}, chat)["first_token_s"] for times in (1, 1.25))
    assert within["p95"] <= 0.5 < beyond["p95"]


def test_a_nearly_empty_server_is_enough_however_slow_the_model_proves(little_effort):
    model = {"kind": "layers", "input_values": 100}
    model["layers"] = [{"op": "conv", "macs": 100_000_000, "weights": 1000, "values": 10}]
    few = {"server": "desktop", "model": model, "population": {"users": 3}}
    server = planned(scenario=APP | few)
    assert server["ranges"]["servers"] == [1, 1]


def test_a_draw_in_which_nothing_connects_does_not_shrink_the_range_of_servers(little_effort):
    link = {"base": "wired", "rtt": "20 ms", "sources": {"rtt": {"range": [0.5, 20]}}}
    server = planned({"link": link, "transport.timeout": "100 ms"})
    assert server["chance"] < 0.9
    assert server["ranges"]["servers"][0] > 0.9 * server["servers"]
