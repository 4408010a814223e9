"""What must hold in any scenario, and where a prediction must agree with the simulation."""

import json
import math

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

import profiler

QUICK = settings(max_examples=60, phases=[Phase.generate])  # shrinking a scenario takes minutes


def spread(low, high, unit=None):
    """Log-uniform, with a unit or as a whole number."""
    values = st.integers(0, 1000).map(lambda step: low * (high / low) ** (step / 1000))
    return values.map(lambda value: f"{value:.4g} {unit}" if unit else round(value))


def one_of(*values):
    return st.sampled_from(values)


ELM = st.fixed_dictionaries(
    {
        "datasets": st.tuples(
            st.fixed_dictionaries({"features": spread(4, 3000), "classes": spread(2, 20)})
        ).map(list),
        "model.hidden": spread(10, 30_000),
        "model.weights": one_of("resident", "reload"),
        "model.server_weights": one_of("resident", "reload"),
        "model.format": one_of("raw", "raw", "java"),
        "strategies": st.just(["device", "split", "server"]),
        "transport.kind": one_of("websocket", "http"),
        "transport.encoding": one_of("float32", "float16", "uint8", "json"),
        "transport.fallback": one_of("none", "device"),
    }
)
EXCHANGE = st.fixed_dictionaries(
    {
        "model.kind": st.just("exchange"),
        "model.request": spread(1, 1e6, "B"),
        "model.reply": spread(1, 1e6, "B"),
        "transport.kind": one_of("websocket", "http", "tcp"),
    }
)
STEADY = st.fixed_dictionaries(
    {
        "link": one_of("wired", "wifi", "lte", "5g", "lte-2011"),
        "link.vary": st.just(False),
        "link.rtt": spread(0.5, 600, "ms") | st.just("0 ms"),
        "link.up": spread(0.3, 300, "Mbit/s"),
        "link.down": spread(0.3, 300, "Mbit/s"),
        "link.queue": st.just(1000) | spread(1, 100),
        "link.background": one_of("idle", "idle", "awake"),
        "link.power_save": one_of(True, True, False),
        "transport.connection": one_of("keep", "new"),
        "transport.tls": st.booleans(),
        "transport.idle_timeout": st.none() | spread(0.02, 100, "s"),
        "transport.dns_ttl": spread(0.02, 1000, "s"),
        "transport.idle_restart": st.booleans(),
        "energy": one_of("added", "total"),
        "workload.interval": spread(0.02, 100, "s"),
        "workload.loop": one_of("open", "closed"),
        "workload.warmup": one_of(1, 0, 3),
        "workload.inferences": spread(1, 80),
    }
)
TROUBLE = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "link.rtt": spread(0.5, 600, "ms"),
        "workload.phones": one_of(1, 2, 4),
        "workload.inferences": spread(1, 12),
    },
    optional={
        "link.vary": st.just(True),
        "link.loss": spread(0.1, 100, "%"),
        "link.jitter": spread(0.1, 500, "ms"),
        "link.outages": st.fixed_dictionaries(
            {"at": spread(0.01, 10, "s"), "duration": spread(0.001, 9, "s")},
            optional={"every": st.just("10 s")},
        ).map(lambda outage: [outage]),
        "server.workers": st.just(1),
        "server.queue": one_of(0, 1),
        "device.battery.capacity": spread(1e-4, 10, "mAh"),
        "transport.timeout": spread(0.001, 5, "s"),
        "transport.retries": one_of(1, 3),
        "transport.backoff": spread(0.001, 1, "s"),
        "workload.arrivals": st.just("poisson"),
        "workload.replications": st.just(2),
    },
)


def numbers(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers(item)
    elif isinstance(value, int | float):
        yield value


@QUICK
@given(ELM | EXCHANGE, STEADY, TROUBLE, one_of(profiler.simulate, profiler.predict))
def test_any_scenario_gives_sound_rows(model, steady, trouble, mode):
    scenario = profiler.load_scenario({}, model | steady | trouble)
    workload = scenario.workload
    for row in json.loads(mode(scenario).to_json())["results"]:
        assert all(math.isfinite(number) and number > -1e-9 for number in numbers(row))
        assert (
            row["completed"] + row["failed"]
            == workload.inferences * workload.phones * workload.replications
        )
        assert sum(row["failures"].values()) == row["failed"]
        if not row["completed"]:
            assert row["problems"]
            continue
        latency = row["latency_s"]
        assert sum(row["latency_parts_s"].values()) == approx(latency["mean"])
        assert sum(row["energy_parts_j"].values()) == approx(row["energy_j"]["mean"])
        assert latency["p50"] - 1e-9 <= latency["p95"] <= latency["p99"] + 1e-9
        if (
            row["completed"] <= 2
        ):  # the median of the end-to-end times is then their mean, found without the parts
            assert latency["p50"] == approx(latency["mean"])


@QUICK
@given(ELM | EXCHANGE, STEADY)
def test_predictions_agree_with_the_simulation(model, steady):
    scenario = profiler.load_scenario({}, model | steady)
    for predicted, simulated in zip(
        profiler.predict(scenario).rows, profiler.simulate(scenario).rows, strict=True
    ):
        if predicted["mode"] != "predicted":
            assert predicted.pop("simulated_because") == "requests time out"
            assert predicted == simulated
            continue
        for key, statistic in (("latency_s", "mean"), ("latency_s", "p95"), ("energy_j", "mean")):
            assert predicted[key][statistic] == approx(simulated[key][statistic], 0.02)
        for key in ("bytes_up", "bytes_down", "battery_per_day", "completed"):
            wanted = simulated[key]  # an overloaded row has no battery use a day
            assert predicted[key] == (wanted and approx(wanted, 0.02))
        assert predicted["problems"] == simulated["problems"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"workload.arrivals": "poisson"}, "arrivals are random"),
        ({"workload.phones": 2}, "phones share the server"),
        ({"link.loss": "1 %"}, "loss"),
        ({"link.jitter": "1 ms"}, "jitter"),
        ({"link.outages": [{"at": "3 s", "duration": "1 s"}]}, "outages"),
        ({"transport.timeout": "5 ms"}, "time out"),
        ({"transport.timeout": "15 ms"}, "time out"),
        ({"transport.timeout": "50 ms", "server.compute.message": "1 s"}, "time out"),
    ],
)
def test_predict_says_when_it_simulates_instead(exchange, change, reason):
    results = exchange(change, mode=profiler.predict, whole=True)
    (row,) = results.rows
    assert reason in row.pop("simulated_because")
    assert any(reason in note for note in results.notes)
    assert row == exchange(change)


def test_a_prediction_prices_only_a_few_of_many_inferences(exchange):
    row = exchange({"workload.inferences": 10_000_000}, mode=profiler.predict)
    assert (row["mode"], row["completed"], row["latency_s"]["p95"]) == (
        "predicted",
        10_000_000,
        approx(0.0215),
    )
