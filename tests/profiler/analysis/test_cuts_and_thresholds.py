"""The quick search for the best cut, against pricing every cut."""

import random

import pytest

import profiler
from profiler.analysis import cuts_and_thresholds
from profiler.analysis.cuts_and_thresholds import (
    contending_cuts,
    in_order,
    rows_at_cuts,
    rows_at_every_cut,
)
from profiler.analysis.short_runs import ShortRun
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.sweeps.tasks import tasks_of


def drawn(seed, count=8):
    rng = random.Random(seed)

    def between(low, high):
        return round(low * (high / low) ** rng.random())

    layers = [
        {
            "op": rng.choice(["conv", "depthwise", "dense"]),
            "macs": between(1e5, 3e8),
            "weights": between(1e2, 1e6),
            "values": between(1e2, 3e5),
        }
        for _ in range(count)
    ]
    link = {
        "base": rng.choice(["wired", "wifi", "lte", "5g"]),
        "rtt": f"{between(1, 300)} ms",
        "up": f"{between(300, 300_000)} kbit/s",
    }
    workload = {
        "inferences": 12,
        "interval": f"{between(30, 30_000)} ms",
        "loop": rng.choice(["open", "closed"]),
    }
    return {
        "device": rng.choice(["galaxy-a03s", "pixel6", {"base": "galaxy-s24", "unit": "best"}]),
        "server": rng.choice(["desktop", "ideal", "nexus6"]),
        "link": link,
        "model": {
            "kind": "layers",
            "layers": layers,
            "input_values": between(1e3, 1e6),
            "weights": rng.choice(["resident", "resident", "reload"]),
        },
        "transport": {
            "encoding": rng.choice(["float32", "uint8"]),
            "connection": rng.choice(["keep", "new"]),
        },
        "workload": workload,
        "require": rng.choice([{}, {"latency_p95": f"{between(20, 1000)} ms"}]),
    }


@pytest.fixture
def screened(monkeypatch):
    """The cuts are first screened on a calmer run, however few they are."""
    monkeypatch.setattr(cuts_and_thresholds, "_EFFORT_FOR_CUTS", 0)


def contenders(scenario):
    """How many cuts contend, once it is checked that the best of them are the best of all."""
    (task,) = tasks_of(scenario, PRICED)
    setup = models_of(scenario).setup(0, PRICED)
    cuts = contending_cuts(task, setup, rows_at_every_cut(task, setup)[0])
    rows = rows_at_cuts(setup, range(len(setup.cuts)))
    for prefer in ("latency", "energy", "cost"):
        best = in_order(task, rows, prefer)[0].row
        assert in_order(task, [rows[cut] for cut in cuts], prefer)[0].row["cut"] == best["cut"]
    return len(cuts)


@pytest.mark.parametrize("seed", range(12))
def test_the_contending_cuts_hold_the_best_of_all(screened, seed):
    assert contenders(profiler.load_scenario(drawn(seed, count=20))) < 21


@pytest.mark.parametrize("device", ["galaxy-a03s", "pixel6"])
def test_few_of_the_cuts_of_mobilenet_contend(screened, device):
    assert contenders(profiler.load_scenario("phones", ["sweep={}", f"device={device}"])) < 25


@pytest.mark.slow
def test_the_rows_for_a_table_of_layers_grow_no_faster_than_the_table(monkeypatch):
    rows = []
    run = ShortRun.run
    monkeypatch.setattr(ShortRun, "run", lambda *given: rows.append(1) or run(*given))

    def rows_for(count):
        rows.clear()
        scenario = drawn(1, count) | {"strategies": ["device", "split", "server"]}
        results = profiler.predict(profiler.load_scenario(scenario), explain=True)
        assert len(results.cuts[0]["cuts"]) == count + 1
        return len(rows)

    # Each cut is priced once for the choice, and once for the table of cuts.
    assert rows_for(1000) - rows_for(100) < 3 * 900
