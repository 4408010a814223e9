"""The simulator's speed, as ratios of CPU time within one run."""

import subprocess
import sys
import time
from functools import partial
from statistics import median

import simpy

import profiler
from profiler.engine.simulation import simulated_row
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tools.validation import network

_CAMERA_INPUTS = 3000


def cpu_s(work, repeats=3):
    """The least of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def bare_simpy(phones, each):
    """The floor: two link delays and a server resource, back to back, and nothing recorded."""
    env = simpy.Environment()
    server = simpy.Resource(env, 4)

    def phone():
        for _ in range(each):
            yield env.timeout(0.01)
            with server.request() as turn:
                yield turn
                yield env.timeout(0.0001)
            yield env.timeout(0.01)

    for _ in range(phones):
        env.process(phone())
    env.run()


def exchange(phones, each, link="wired"):
    model = {"kind": "exchange", "request": "1 kB", "reply": "4 kB"}
    workload = {
        "phones": phones,
        "inferences": each,
        "interval": "100 ms" if phones <= 1000 else "10 s",
    }
    server = {"base": "desktop", "workers": 64}
    return profiler.load_scenario(
        {"link": link, "server": server, "model": model, "workload": workload}
    )


def simulating_s(scenario, repeats=3):
    models = models_of(scenario)
    setup = models.setup(0, PRICED)
    (strategy,) = models.strategies

    def work():
        row = simulated_row(setup, strategy)
        assert row["completed"] == scenario.workload.phones * scenario.workload.inferences

    return cpu_s(work, repeats)


def camera_s(strategy, seeds, *, vary):
    """For one input. Each run has a seed of its own, and so works out its link's course anew."""
    settings = {"device": "galaxy-a03s", "link": "lte", "link.vary": vary}
    settings |= {
        "workload.session": None,
        "workload.replications": 1,
        "workload.inferences": _CAMERA_INPUTS,
    }
    scenarios = (profiler.load_scenario("camera-app", settings | {"seed": seed}) for seed in seeds)
    setups = (models_of(scenario).setup(0, PRICED) for scenario in scenarios)
    times_s = (cpu_s(partial(simulated_row, setup, strategy), 1) for setup in setups)
    return min(times_s) / _CAMERA_INPUTS


def camera_figures():
    """What a varying link and a race add to the cost of asking a server over a steady link."""
    plain_s = camera_s("server", (0, 1, 2), vary=False)
    for what, strategy, vary, seeds, most in (
        ("A varying link", "server", True, (0, 1, 2), 2.5),
        ("A race", "race", False, (0, 1, 2), 2.5),
        ("A race on a varying link", "race", True, (3, 4, 5), 4),
    ):
        each_s = camera_s(strategy, seeds, vary=vary)
        costs = f"{each_s * 1e6:.0f} and {plain_s * 1e6:.0f} us an input"
        ratio = each_s / plain_s
        yield f"{what}, times a steady exchange ({costs})", ratio, f"at most {most}", ratio <= most


def tenfold(small, large):
    """Five small runs on each side of the large one, so that a drift in the machine's speed falls on both alike."""
    before, middle, after = (
        [simulating_s(one, 1) for one in part] for part in ([small] * 5, [large], [small] * 5)
    )
    return 10 * sum(middle) / sum(before + after)


def peak_mb(code):
    """Of a process of its own."""
    script = "from tools.benchmarks.memory import own_peak_mb\n"
    script += f"from tools.benchmarks.simulator import *\n{code}\nprint(own_peak_mb())"
    return float(subprocess.check_output([sys.executable, "-c", script]))


def figures(quick=False):
    found, count = [], 20_000 if quick else 100_000
    for phones in (1, 100):
        floor_s = cpu_s(partial(bare_simpy, phones, count // phones))
        ours_s = simulating_s(exchange(phones, count // phones))
        rates = f"{count / ours_s:,.0f} and {count / floor_s:,.0f} a second"
        what = f"Speed against bare SimPy, with a fleet of {phones} ({rates})"
        found.append((what, floor_s / ours_s, "at least 1; the goal is 2", floor_s >= ours_s))

    found += camera_figures()

    ratios = []
    for case in network.rows("wifi.csv"):
        scenario = network.wifi_scenario(case)
        rate = scenario.workload.phones * scenario.workload.inferences / simulating_s(scenario, 1)
        ratios.append(rate / float(case["exchanges_per_cpu_s"]))
    found.append(
        (
            "Wi-Fi cases, times ns-3's recorded rate, median",
            median(ratios),
            "at least 20",
            median(ratios) >= 20,
        )
    )

    for what, small, large in (
        ("inferences", (1, count // 5), (1, 2 * count)),
        ("phones, from 100", (100, count // 1000), (1000, count // 1000)),
        ("phones, from 1,000", (1000, count // 5000), (10_000, count // 5000)),
    ):
        ratio = median(tenfold(exchange(*small), exchange(*large)) for _ in range(3))
        found.append((f"Time for ten times the {what}", ratio, "at most 11", ratio <= 11))

    if not quick:
        memory = peak_mb("simulating_s(exchange(1, 1_000_000), 1)")
        found.append(
            ("Peak memory for a million inferences, MB", memory, "at most 500", memory <= 500)
        )
        fleet = "exchange(10_000, 360, {'base': 'wifi', 'phones_per_cell': 25})"
        memory = peak_mb(f"simulating_s({fleet}, 1)")
        found.append(
            (
                "Peak memory for 10,000 phones on Wi-Fi for an hour, MB",
                memory,
                "at most 1,000",
                memory <= 1000,
            )
        )
    return found
