"""The quick search for the best cut, against pricing every cut."""

import random

import pytest
from profiler.engine.effort import PREDICTION, UNLIMITED, Budget
from profiler.studies.cut_search import CutSearch
from profiler.studies.cuts import cuts_of

import profiler


def drawn(seed):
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
        for _ in range(8)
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


def searched(scenario, budget=UNLIMITED):
    search = CutSearch(scenario, 0, budget, exhaustive=False)
    return {metric: search.best(metric) for metric in ("latency", "energy")}


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_the_cuts_that_pricing_every_one_finds(seed):
    scenario = profiler.load_scenario(drawn(seed))
    assert searched(scenario) == cuts_of(scenario, 0).best


@pytest.mark.parametrize("device", ["galaxy-a03s", "pixel6"])
def test_it_prices_few_of_the_cuts_of_mobilenet(device):
    scenario = profiler.load_scenario("phones", ["sweep={}", f"device={device}"])
    budget = Budget(10 * PREDICTION)
    table = cuts_of(scenario, 0)
    assert len(table.cuts) > 50
    assert searched(scenario, budget) == table.best
