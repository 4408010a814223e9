"""The simulator against real runs: calibrate this machine, then compare `run` with `measure` on unseen cases.

The same machine plays the phone and the server. A shared machine's speed drifts within minutes,
even between calibrating and measuring, and whatever is mostly computing inherits that drift.

With `--server`, the link is calibrated too, and the server is taken to be as fast as this machine.
The targets are meant for round trips of 20 ms or more. On loopback all of the time is computing,
and `split` was about 20% off in the median case.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.stats import theilslopes

PROFILER = [sys.executable, "-m", "profiler"]
LINKS = ((20, 40, 40), (45, 5, 20), (90, 2, 8))
"""RTT in ms, and Mbit/s up and down."""
PASSES = 3
"""Each case is measured this often, and the median counts: other work can spoil any one run."""
SHAPED_SERVER = "192.0.2.2"  # shaped-link's own server, in a network namespace that it makes
FLIP = {
    "base": "self-check",
    "datasets": [{"name": "wide", "features": 3000, "classes": 6}],
    "model": {"weights": "reload"},
    "transport": {"encoding": "uint8"},
    "workload": {"inferences": 20},
    "sweep": {"model.hidden": [2000, 5000, 9000, 13000, 17000, 22000, 28000, 36000]},
}


def profiler(*arguments):
    done = subprocess.run(
        [*PROFILER, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def through(tool, link, scenario, *settings):
    """`measure`, with real TCP over an emulated link."""
    serve = [*PROFILER, "serve", str(scenario), "--host", SHAPED_SERVER, "--insecure", *settings]
    measure = [
        *PROFILER,
        "measure",
        str(scenario),
        "--server",
        f"ws://{SHAPED_SERVER}:8765",
        "--insecure",
        "--json",
        *settings,
    ]
    return shaped(tool, link, shlex.join(serve), shlex.join(measure))


def shaped(tool, link, server, client, launcher=()):
    """The rows that a client prints, when it and its server are at the ends of an emulated link."""
    shape = [
        f"--{name}={value}"
        for name, value in zip(("rtt-ms", "up-mbit", "down-mbit"), link, strict=True)
    ]
    command = [
        *launcher,
        sys.executable,
        tool,
        *shape,
        "--limit-s=900",
        "--server",
        server,
        "--client",
        client,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)["results"]


def as_settings(machine, link=None):
    paths = {"device": machine, "server": machine, "server.distance": "local"}
    if link:
        paths |= {
            "link.rtt": f"{link[0]}ms",
            "link.up": f"{link[1]}Mbit/s",
            "link.down": f"{link[2]}Mbit/s",
        }
    else:
        paths["link"] = machine
    return [f"--set={path}={value}" for path, value in paths.items()]


def latency(row):
    return row["latency_s"]["mean"]


def typical_latencies(passes):
    return np.median([[latency(row) for row in rows] for rows in passes], axis=0)


def figures(folder: Path, tool: Path | None, server: str | None = None):
    """(check, statistic, error, target). With `server`, the link is the real one to it, and is calibrated too."""
    machine = folder / "machine.yaml"
    profiler("calibrate", "--out", machine, "--force", *(["--server", server] if server else []))
    errors = {"split": [], "device": []}
    for link in [None] if server else LINKS:
        measured_s = typical_latencies(
            profiler("measure", "self-check", "--server", server, "--insecure")["results"]
            if server
            else through(tool, link, "self-check")
            for _ in range(PASSES)
        )
        simulated = profiler("run", "self-check", *as_settings(machine, link))["results"]
        for ours, real_s in zip(simulated, measured_s, strict=True):
            errors[ours["strategy"]].append(latency(ours) / real_s - 1)
            where = f"{link or server} {list(ours['case'].values())} {ours['strategy']}"
            print(
                f"  {where}: run {latency(ours) * 1e3:.2f} ms, measure {real_s * 1e3:.2f} ms",
                file=sys.stderr,
            )
    split, device = np.abs(errors["split"]), np.abs(errors["device"])
    found = [
        (f"Live runs, split ({len(split)} cases)", "median", np.median(split), 0.05),
        (f"Live runs, split ({len(split)} cases)", "worst", split.max(), 0.15),
        (f"Live runs, device ({len(device)} cases)", "median", np.median(device), 0.15),
        (f"Live runs, device ({len(device)} cases)", "worst", device.max(), None),
    ]
    return found if server else [*found, crossover(folder, tool, machine)]


def crossover(folder, tool, machine):
    scenario = folder / "flip.json"
    scenario.write_text(json.dumps(FLIP))
    measured_s = typical_latencies(through(tool, LINKS[0], scenario) for _ in range(PASSES))
    sizes = FLIP["sweep"]["model.hidden"]
    gaps = measured_s[::2] - measured_s[1::2]
    if gaps[0] > 0 or gaps[-1] < 0:
        raise RuntimeError(
            f"this machine's crossover is not between {sizes[0]} and {sizes[-1]} neurons"
        )
    slope, intercept, *_ = theilslopes(
        gaps, sizes, method="joint"
    )  # both costs are straight lines here, plus noise
    measured = -intercept / slope
    search = ["--over", "model.hidden", "--metric", "latency", *as_settings(machine, LINKS[0])]
    predicted = profiler("crossover", scenario, *search)["crossovers"][0]["at"]
    check = f"Live crossover ({measured:,.0f} neurons; predicted {predicted:,})"
    return check, "error", abs(predicted / measured - 1), 0.2
