"""A session whose middle is skipped, against the whole of it."""

import pytest
from pytest import approx

import profiler
from profiler.engine.rows.totals import row_of
from profiler.engine.simulation import simulated
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED

SCENARIO = {
    "device": "pixel6",
    "link": {"base": "lte", "vary": False},
    "server": {"distance": "local"},
    "model": {
        "kind": "blackbox",
        "input": "4 kB",
        "output": "200 B",
        "measured": [
            {"device": "pixel6", "latency": "30 ms"},
            {"device": "desktop", "latency": "5 ms"},
        ],
    },
    "strategies": ["device", "server", "race"],
    "workload": {"interval": "200 ms", "session": {"inferences": 400, "per_day": 3}},
}


def runs(strategy, settings):
    setup = models_of(profiler.load_scenario(SCENARIO, settings)).setup(0, PRICED)
    return setup, simulated(setup, strategy, 60), simulated(setup, strategy, None)


@pytest.mark.parametrize("strategy", SCENARIO["strategies"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"workload.loop": "closed"},
        {"workload.interval": "20 s"},
        {"workload.interval": "25 ms", "workload.when_busy": "drop"},
        {"workload.replications": 2, "energy": "total"},
    ],
)
def test_an_excerpt_gives_the_figures_of_the_whole_session(strategy, settings):
    setup, short, long = runs(strategy, settings)
    assert short.usage.inferences < 0.7 * long.usage.inferences
    ours, whole = row_of(setup, short), row_of(setup, long)
    assert ours["completed"] + ours["dropped"] == whole["completed"] + whole["dropped"]
    for field in ("completed", "battery_per_day", "bytes_up", "latency_parts_s", "energy_parts_j"):
        assert ours[field] == approx(whole[field], rel=0.02), field
    for statistic in ("mean", "p95"):
        assert ours["latency_s"][statistic] == approx(whole["latency_s"][statistic], rel=0.02)
    # A load is taken over the inputs that were carried out, so the start weighs a little more.
    for part, load in whole["load"].items():
        assert (ours["load"][part] or 0) == approx(load or 0, rel=0.05), part


def test_every_input_is_counted_where_some_fail_and_some_are_dropped():
    settings = {"link.loss": "15 %", "transport.timeout": "250 ms", "workload.when_busy": "drop"}
    for seed in range(4):
        setup, short, _ = runs("server", settings | {"seed": seed})
        row = row_of(setup, short)
        assert row["failed"]
        assert row["dropped"]
        assert row["completed"] + row["failed"] + row["dropped"] == 400


def test_a_queue_that_keeps_growing_is_not_skipped():
    setup, short, long = runs("device", {"workload.interval": "25 ms"})
    assert row_of(setup, short) == row_of(setup, long)
