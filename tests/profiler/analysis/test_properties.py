"""What must hold of any advice, on seeded random scenarios that mix the features."""

import math
import re
import shlex
import statistics
from random import Random

import pytest
import yaml

import profiler
from profiler.analysis.quick_rows import quick_rows
from profiler.analysis.unknowns import unknowns_of
from profiler.results.constant_names import plain_name
from profiler.results.metrics import METRICS, REQUIRABLE

LAYERS = [
    {"op": "conv", "macs": 2e8, "weights": 1e5, "values": 40_000},
    {"op": "conv", "macs": 3e8, "weights": 5e5, "values": 3000},
    {"op": "dense", "macs": 4e6, "weights": 4e6, "values": 100},
]
MODELS = {
    "elm": {"kind": "elm", "hidden": 3000, "weights": "reload"},
    "layers": {"kind": "layers", "input": "20 kB", "layers": LAYERS},
    "blackbox": {
        "kind": "blackbox",
        "input": "8 kB",
        "output": "1 kB",
        "memory": "20 MB",
        "measured": [{"device": "pixel4", "latency": "60 ms"}],
    },
    "llm": {"kind": "llm", "name": "llama-3.2-1b", "prompt_tokens": 100, "answer_tokens": 10},
}
SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 16))]


def mixed(seed):
    """The keys of a scenario with no budget."""
    random = Random(seed)
    kind = list(MODELS)[seed % len(MODELS)]
    others = {"elm": ["split", "masked"], "layers": ["split", "race"]}.get(
        kind, ["race", "adaptive"]
    )
    workload = {
        "inferences": 40,
        "interval": "20 s" if kind == "llm" else random.choice(["500 ms", "2 s"]),
        "arrivals": random.choice(["periodic", "periodic", "poisson"]),
        "when_busy": random.choice(["queue", "drop"]),
    }
    if random.random() < 0.4:
        workload["session"] = {"inferences": 40, "per_day": 3, "cold": random.random() < 0.5}
    keys = {
        "seed": seed,
        "device": random.choice(["pixel6", "pixel8", "galaxy-s24"]),
        "link": random.choice(["wifi", "wired", "lte", {"base": "5g", "vary": True}]),
        "server": {"base": "l4" if kind == "llm" else "desktop", "price": "0.5 USD/h"},
        "model": MODELS[kind],
        "strategies": ["device", "server", random.choice(others)],
        "transport": {
            "kind": random.choice(["websocket", "http"]),
            "retries": random.choice([0, 1]),
        },
        "workload": workload,
    }
    if kind == "elm":
        keys["datasets"] = [{"name": "shape", "features": 300, "classes": 5}]
    return keys


def row_of(keys, strategy):
    """At the nominal constants."""
    return quick_rows(profiler.load_scenario(keys | {"strategies": [strategy]}), 0, [strategy])[0]


def limit_at(metric, row, multiple):
    return {metric.name: metric.quantity.write(multiple * metric.of(row))}


def loose_budget(keys, multiple=1.3):
    return limit_at(METRICS["latency_p95"], row_of(keys, "server"), multiple)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_limit_within_a_hundredth_of_an_estimate_is_in_doubt(seed):
    keys = mixed(seed)
    random = Random(seed)
    strategy = random.choice(keys["strategies"])
    row = row_of(keys, strategy)
    names = ["latency_p95", "first_token_p95", "energy", "battery_per_day"]
    metric = random.choice([METRICS[name] for name in names if METRICS[name].of(row)])
    require = limit_at(metric, row, random.choice([0.99, 1.01])) | {"dropped": "100 %"}
    scenario = profiler.load_scenario(keys | {"require": require, "strategies": [strategy]})
    (judged,) = profiler.predict(scenario).rows
    assert metric.name in judged["undecided"]
    assert 0.05 <= judged["chance"] <= 0.95


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("little_effort")
def test_each_limit_is_checked_or_refused(seed, command, tmp_path):
    """No strategy could meet any of these, so no check may pass."""
    keys = mixed(seed) | {"strategies": ["server"], "population": {"users": 5000}}
    tiny = {metric.name: metric.quantity.write(1e-9) for metric in REQUIRABLE}
    tiny |= {"accuracy": "100 %", "cost_per_month": "1 USD"}
    del tiny["dropped"], tiny["memory"]
    names = sorted(tiny)
    for place, verb in enumerate(("run", "predict", "decide")):
        name = names[(seed + place) % len(names)]
        path = tmp_path / f"{verb}.yaml"
        path.write_text(yaml.safe_dump(keys | {"require": {name: tiny[name]}}))
        status, _, errors = command(verb, path, "--check", "--jobs", 1)
        assert status == 3 or (status == 2 and name in errors), (verb, name, errors)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("little_effort")
def test_run_and_predict_advise_alike(seed):
    keys = mixed(seed)
    scenario = profiler.load_scenario(keys | {"require": loose_budget(keys) if seed % 3 else {}})
    run, predicted = (
        ask(scenario, draws=True).verdicts[0] for ask in (profiler.simulate, profiler.predict)
    )
    for field in "choice", "lead", "picks":
        assert run[field] == predicted[field]
    assert run["chance"] == pytest.approx(predicted["chance"], abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_each_suggested_command_runs(seed, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = mixed(seed)
    keys["require"] = loose_budget(keys, 1.1)
    if seed % 2:
        del keys["link"]
        keys["population"] = {"links": {"lte": "60 %", "wifi": "40 %"}, "users": 1000}
    (tmp_path / "my app.yaml").write_text(yaml.safe_dump(keys))
    asked = ["decide" if seed % 2 else "predict", "my app.yaml"]
    _, output, errors = command(*asked)
    suggested = [
        shlex.split(line)[1:] for line in output.splitlines() if line.startswith("  profiler ")
    ]
    assert suggested
    suggested += [
        [*asked, "--set", setting] for setting in re.findall(r"--set ([\w.]+=\w+)", errors)
    ]
    for words in suggested:
        # A probe would listen on every address and wait for a browser, so only its flags are read.
        status, _, errors = command(*words, *["--help"] * (words[0] == "probe"))
        assert status == 0, (words, errors)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(7), 8, 9, 10])
def test_a_fleet_at_the_planned_load_meets_every_limit(seed):
    keys = mixed(seed) | {"link": "wired", "strategies": ["server"]}
    keys["workload"] |= {"session": None, "interval": "20 s" if seed % 4 == 3 else "500 ms"}
    keys["server"] = keys["server"] | {"distance": "local"}
    if seed % 4 != 3:
        keys["server"] = keys["server"] | {"workers": 1, "compute": {"message": "5 ms"}}
    alone = row_of(keys | {"workload": keys["workload"] | {"inferences": 1000}}, "server")
    require = limit_at(METRICS["latency_p95"], alone, 2.5) | {"dropped": "30 %"}
    if seed % 3 == 1:
        require |= limit_at(METRICS["energy"], alone, 1.3)
    if seed % 3 == 2:
        keys["transport"]["timeout"] = require["latency_p95"]
    keys["require"] = require
    decision = profiler.decide(profiler.load_scenario(keys | {"population": {"users": 10**6}}))
    phones = math.floor(decision["strategies"][0]["phones_per_server"])

    def passes(phones, seed):
        workload = keys["workload"] | {"phones": phones, "inferences": 4}
        if workload["arrivals"] != "periodic":
            workload["inferences"] = 6000 // phones
        scenario = profiler.load_scenario(keys | {"workload": workload, "seed": seed})
        (row,) = profiler.simulate(scenario).rows
        return not (row["unmet"] or row["problems"])

    # Periodic phones keep their phases, and a plan is for nine in ten of those.
    seeds = range(8 if keys["workload"]["arrivals"] == "periodic" else 1)
    assert statistics.fmean(passes(phones, seed) for seed in seeds) >= 0.75
    assert not all(passes(math.ceil(1.6 * phones), seed) for seed in seeds)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("no_draws")
def test_every_unknown_has_a_plain_name(seed):
    scenario = profiler.load_scenario(mixed(seed))
    rows = profiler.predict(scenario).rows
    paths = {unknown.path for row in rows for unknown in unknowns_of(scenario, row, {})}
    assert paths
    assert [path for path in paths if plain_name(path) == path] == []
