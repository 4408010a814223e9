import pytest

import profiler

SHAPE = ["dataset.features=1024", "model.hidden=8000"]
SLOW_SERVER = [
    *SHAPE,
    "model.hidden=80000",
    "workload.inferences=20",
    "workload.interval=2s",
    "require.latency_p95=500ms",
]


def split_row(*settings):
    return profiler.simulate(
        profiler.load_scenario("fleet", [*settings, "strategies=[split]"])
    ).rows[0]


@pytest.mark.usefixtures("no_draws")
def test_a_growing_fleet_queues_and_misses_its_deadline():
    one, many = (split_row(*SLOW_SERVER, f"workload.phones={phones}") for phones in (1, 150))
    assert (
        one["latency_parts_s"].get("server_queue", 0),
        one["missed_deadline"],
        one["problems"],
    ) == (0, 0, [])
    assert many["load"]["server"] == pytest.approx(150 * one["load"]["server"], rel=0.02)
    assert many["latency_parts_s"]["server_queue"] > 0.5
    assert many["missed_deadline"] > 0.9
    assert "server overloaded" in many["problems"]


@pytest.mark.slow
def test_the_split_stops_paying_shortly_before_the_server_is_full():
    capacity = 1 / split_row(*SLOW_SERVER, "workload.phones=1")["load"]["server"]
    scenario = profiler.load_scenario("fleet", [*SLOW_SERVER, "workload.phones=1"])
    found = profiler.find_crossovers(scenario, "workload.phones", 40, 120, metrics=["latency"])
    assert (found[0]["below"], found[-1]["above"]) == ("split", "device")
    assert 0.7 * capacity < found[-1]["at"] <= capacity + 1


@pytest.mark.slow
def test_ten_thousand_phones():
    row = split_row(
        *SHAPE,
        "workload.phones=10000",
        "workload.inferences=1",
        "workload.warmup=0",
        "workload.interval=60s",
    )
    assert (row["completed"], row["failed"], row["problems"]) == (10_000, 0, [])
    assert row["load"]["channel"] < 0.01  # 25 to a cell; one cell for all would be a third full
