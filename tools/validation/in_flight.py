"""Requests that overlap: `measure` against `run`, on cases whose time is the link's.

Nothing is calibrated, and no link loses packets. Over HTTP the simulator sends the connections'
messages in turn, whereas real connections compete, so its p95 is too low on a full uplink.
"""

import json
import shlex
import sys
from typing import NamedTuple

import numpy as np

from tools.validation.live import PROFILER, SHAPED_SERVER, profiler, shaped


class Case(NamedTuple):
    link: tuple[int, int, int]
    """RTT in ms, and Mbit/s up and down."""
    request: str
    reply: str
    workload: dict


CASES = {
    "camera, uplink 37% full": Case(
        (60, 10, 40), "30 kB", "1 kB", {"interval": "66.7 ms", "in_flight": 2, "when_busy": "drop"}
    ),
    "uplink 92% full": Case((45, 5, 20), "22 kB", "1 kB", {"interval": "40 ms", "in_flight": 4}),
    "long round trip": Case((150, 8, 20), "5 kB", "2 kB", {"interval": "30 ms", "in_flight": 8}),
    "downlink 80% full": Case((60, 5, 8), "1 kB", "31 kB", {"interval": "40 ms", "in_flight": 4}),
    "random arrivals, uplink 70% full": Case(
        (40, 4, 20), "13.5 kB", "1 kB", {"interval": "40 ms", "in_flight": 6, "arrivals": "poisson"}
    ),
    "closed loop, uplink full": Case(
        (30, 4, 20), "15 kB", "1 kB", {"interval": "0 s", "in_flight": 4, "loop": "closed"}
    ),
}
AHEAD = ("chrt", "--fifo", "20")
"""The link and its two ends go before other work, which would otherwise add to every round trip."""
URLS = {"websocket": f"ws://{SHAPED_SERVER}:8765", "http": f"http://{SHAPED_SERVER}:8766"}


def scenario_of(case, transport):
    rtt, up, down = case.link
    return {
        "model": {"kind": "exchange", "request": case.request, "reply": case.reply},
        "device": "desktop",
        "server": {"base": "desktop", "distance": "local"},
        "link": {
            "base": "wired",
            "rtt": f"{rtt} ms",
            "up": f"{up} Mbit/s",
            "down": f"{down} Mbit/s",
        },
        "transport": {"kind": transport},
        "workload": {"inferences": 100, "warmup": 30, **case.workload},
    }


def figures(folder, tool):
    """(check, statistic, error, target)."""
    file = folder / "in-flight.json"
    found = []
    for transport, url in URLS.items():
        errors = {"mean": [], "p95": []}
        for name, case in CASES.items():
            file.write_text(json.dumps(scenario_of(case, transport)))
            serve = [*PROFILER, "serve", str(file), "--host", SHAPED_SERVER, "--insecure"]
            serve += ["--http-port", "8766"]
            measure = [*PROFILER, "measure", str(file), "--server", url, "--insecure", "--json"]
            (real,) = shaped(tool, case.link, shlex.join(serve), shlex.join(measure), AHEAD)
            (ours,) = profiler("run", file)["results"]
            told = []
            for statistic, each in errors.items():
                ours_s = ours["latency_s"][statistic]
                real_s = real["latency_s"][statistic]
                each.append(abs(ours_s / real_s - 1))
                told.append(f"{statistic} {ours_s * 1e3:.1f} and {real_s * 1e3:.1f} ms")
            told.append(f"dropped {ours['dropped']} and {real['dropped']}")
            print(f"  {transport}, {name}, run and measure: {', '.join(told)}", file=sys.stderr)
        check = f"Requests in flight, {transport} ({len(CASES)} cases)"
        found.append((check, "mean latency, median", np.median(errors["mean"]), 0.1))
        found.append((check, "mean latency, worst", max(errors["mean"]), 0.1))
        found.append((check, "p95, worst", max(errors["p95"]), None))
    return found
