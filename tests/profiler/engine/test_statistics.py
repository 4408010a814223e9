import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from devices.clock import Clock
from profiler.engine.rows.spread import half_width

QUEUE = {"server.compute.message": "5 ms", "workload.phones": 10, "workload.interval": "250 ms"}


@pytest.mark.parametrize("batches", range(2, 14))
def test_a_half_width_is_that_of_students_interval(batches):
    residuals = np.random.default_rng(batches).normal(size=batches)
    _, high = stats.t.interval(0.95, batches - 1, scale=stats.sem(residuals))
    assert half_width(residuals) == pytest.approx(high, rel=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"link.jitter": "5 ms", "workload.inferences": 50},
        {"link.jitter": "5 ms", "workload.inferences": 10, "workload.replications": 4},
        QUEUE | {"workload.arrivals": "poisson", "workload.inferences": 30},
        QUEUE | {"workload.inferences": 5, "workload.replications": 5},
    ],
    ids=["batches", "replications", "a random fleet", "a periodic fleet"],
)
def test_intervals_cover_at_about_their_rate(exchange, settings):
    rows = [exchange(settings | {"seed": seed})["latency_s"] for seed in range(60)]
    truth = np.mean([row["mean"] for row in rows])
    assert np.mean([row["ci95"][0] <= truth <= row["ci95"][1] for row in rows]) >= 0.85
    half_width = np.mean([row["ci95"][1] - row["mean"] for row in rows])
    assert half_width < 4 * np.std([row["mean"] for row in rows])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arrivals", "phones", "inferences"), [("periodic", 100, 3), ("poisson", 40, 30)]
)
def test_one_run_of_a_busy_fleet_still_mostly_covers(exchange, arrivals, phones, inferences):
    """At 80% load. Batches that ignored when inferences arrived would share their queues, and cover half the time."""
    settings = {
        "workload.arrivals": arrivals,
        "workload.phones": phones,
        "workload.inferences": inferences,
    }
    settings |= {"workload.interval": f"{phones / 80} s"}
    rows = [exchange(QUEUE | settings | {"seed": seed})["latency_s"] for seed in range(50)]
    truth = np.mean([row["mean"] for row in rows])
    assert np.mean([row["ci95"][0] <= truth <= row["ci95"][1] for row in rows]) >= 0.72


@pytest.mark.slow
def test_a_seed_repeats_exactly_across_processes():
    scenario = {
        "link": {"base": "wifi", "loss": "5 %", "jitter": "1 ms"},
        "datasets": [{"name": "shape", "features": 10, "classes": 3}],
        "model": {"hidden": 20},
        "strategies": ["device", "split", "server"],
        "transport": {"timeout": "300 ms", "retries": 1},
        "workload": {"phones": 3, "arrivals": "poisson", "inferences": 20, "replications": 2},
        "sweep": {"seed": [1, 2]},
    }
    code = (
        f"import profiler; print(profiler.simulate(profiler.load_scenario({scenario})).to_json())"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": hashing}
        )
        for hashing in "12"
    )
    assert first == second
    rows = json.loads(first)["results"]
    assert rows[1]["latency_s"] != rows[4]["latency_s"]


@pytest.mark.parametrize("link", ["wired", "wifi", "lte"])
def test_a_transfer_costs_the_same_few_events_at_any_size(exchange, monkeypatch, link):
    events, event = [], Clock._event
    monkeypatch.setattr(Clock, "_event", lambda *args: events.append(1) or event(*args))
    monkeypatch.setattr(Clock, "reaches", lambda *_: False)
    counts = []
    for size in ("1 kB", "1 GB"):
        events.clear()
        settings = {
            "model.request": size,
            "model.reply": size,
            "transport.timeout": "1 h",
            "workload.inferences": 1,
        }
        assert exchange(settings, link=link)["completed"] == 1
        counts.append(len(events))
    assert 0 < counts[0] == counts[1] <= 6
