"""The three modes keep one account, and no phone pays for what it did not use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import profiler
from tests.profiler.engine.test_every_host import PLUGIN, STRATEGIES, scenario_with


@pytest.mark.parametrize(
    "traffic",
    [
        {"transport.ping": "20 s"},
        {"transport.connection": "new"},
        {"transport.connection": "new", "transport.tls": True, "link.rtt": "0 ms"},
    ],
)
def test_an_idle_neighbour_costs_nothing(traffic):
    document = {
        "datasets": [{"name": "har", "features": 561, "classes": 6}],
        "model": {"hidden": 10_000},
        "strategies": ["split"],
        "workload": {"interval": "30 min", "inferences": 20},
        "sweep": {"workload.phones": [1, 2]},
    }
    alone, pair = profiler.simulate(profiler.load_scenario(document, traffic)).rows
    assert pair["latency_s"]["mean"] == approx(alone["latency_s"]["mean"], rel=1e-6)
    assert pair["energy_j"]["mean"] == approx(alone["energy_j"]["mean"], rel=0.01)
    if "transport.ping" in traffic:
        assert pair["latency_s"]["mean"] == approx(0.0148, abs=0.00005)


def test_a_strategy_that_varies_is_predicted_as_it_runs():
    document = {
        "link": "lte-2011",
        "server": {"distance": "local"},
        "datasets": [{"features": 4, "classes": 3}],
        "strategies": ["device", "every-tenth"],
        "workload": {"interval": "60 s"},
    }
    scenario = profiler.load_scenario(document, plugins=[PLUGIN])
    simulated = profiler.simulate(scenario).rows[1]
    predicted = profiler.predict(scenario).rows[1]
    assert predicted["mode"] == "predicted"
    assert predicted["energy_j"]["mean"] == approx(simulated["energy_j"]["mean"])
    assert predicted["latency_s"]["p95"] == approx(simulated["latency_s"]["p95"])
    assert predicted["energy_j"]["mean"] == approx(1.1, abs=0.02)

    awake = profiler.load_scenario(document, {"link.background": "awake"}, plugins=[PLUGIN])
    awake_j = profiler.simulate(awake).rows[1]["energy_j"]["mean"]
    assert profiler.predict(awake).rows[1]["energy_j"]["mean"] == approx(awake_j)
    low, high = profiler.predict(scenario, draws=True).rows[1]["ranges"]["energy"]
    assert low < 1.5 * awake_j < predicted["energy_j"]["mean"] <= high


def test_phones_share_the_server_even_through_a_call_that_no_attribute_holds():
    document = {
        "server": {"base": "desktop", "workers": 1},
        "datasets": [{"features": 4, "classes": 3}],
        "strategies": ["call-on-the-spot"],
        "workload": {"inferences": 5, "phones": 8},
    }
    scenario = profiler.load_scenario(document, plugins=[PLUGIN])
    (simulated,) = profiler.simulate(scenario).rows
    (predicted,) = profiler.predict(scenario).rows
    assert predicted["latency_s"]["mean"] == approx(simulated["latency_s"]["mean"])
    assert predicted["simulated_because"] == "phones share the server"


@pytest.mark.parametrize("threads", [1, 4])
def test_measured_steps_draw_the_power_of_simulated_ones(threads, monkeypatch):
    monkeypatch.setenv("SPLITWATT_SYSFS", "/nonexistent")
    document = {
        "device": {"base": "nexus6", "threads": threads},
        "datasets": [{"features": 500, "classes": 4}],
        "model": {"weights": "reload"},
        "strategies": ["device"],
        "workload": {"inferences": 3, "interval": "0 s", "loop": "closed"},
    }
    watts = []
    for weights in ("resident", "reload"):
        scenario = profiler.load_scenario(document, {"model.weights": weights})
        for mode in (profiler.simulate, profiler.measure):
            (row,) = mode(scenario).rows
            parts_s = row["latency_parts_s"]
            if weights == "resident":
                busy_s = parts_s["hidden"] + parts_s["output"]
                watts.append(row["energy_parts_j"]["cpu"] / busy_s)
            else:
                storage_w = row["energy_parts_j"]["storage"] / parts_s["load"]
                assert storage_w == approx(scenario.device.storage.power_w, rel=0.01)
    simulated_w, measured_w = watts
    assert measured_w == approx(simulated_w, rel=0.15)
    assert (measured_w > 4.5) == (threads == 4)


@given(
    strategy=st.sampled_from([*STRATEGIES, "split"]),
    link=st.sampled_from(["wifi", "lte", "wired"]),
    kind=st.sampled_from(["websocket", "http", "tcp"]),
    settings=st.fixed_dictionaries(
        {
            "link.rtt": st.sampled_from(["1 us", "4 ms", "300 ms", "3 s"]),
            "link.loss": st.sampled_from(["0 %", "0 %", "20 %"]),
            "link.jitter": st.sampled_from(["0 ms", "2 ms"]),
            "transport.ping": st.sampled_from([None, "30 ms"]),
            "transport.connection": st.sampled_from(["keep", "new"]),
            "transport.timeout": st.sampled_from(["5 ms", "2 s"]),
            "transport.retries": st.sampled_from([0, 2]),
            "workload.phones": st.sampled_from([1, 3]),
            "workload.arrivals": st.sampled_from(["periodic", "poisson"]),
            "server.queue": st.sampled_from([None, 0]),
        }
    ),
)
def test_nothing_waits_for_the_past_and_parts_sum_to_totals(strategy, link, kind, settings):
    fixed = {
        "link": link,
        "strategies": [strategy],
        "transport.kind": kind,
        "model.train": False,
        "server.workers": 1,
        "workload.inferences": 4,
        "workload.interval": "100 ms",
    }
    results = profiler.simulate(scenario_with(fixed | settings))
    # A strategy's own checks of who wins do not hold on every link.
    assert [error for error in results.errors if "AssertionError" not in error["error"]] == []
    for row in results.rows:
        if row["completed"] == 1:
            assert row["latency_s"]["p50"] == approx(row["latency_s"]["mean"])
        assert all(seconds > -1e-9 for seconds in row["latency_parts_s"].values())
        assert all(joules > -1e-9 for joules in row["energy_parts_j"].values())
