"""Links that vary, against pings and walks. Each run is left out of its fit in turn.

A run's own median is given, as a user would give it, so this checks the spread around it.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from devices.network.varying import STEP_S, Course
from devices.specs.spread import Variation
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.scenario.overlay import entry
from tools.refit import radios, spreads

SHARES = {"p10": 0.1, "p90": 0.9, "p99": 0.99}
_SAMPLES = 2000


def pinged_s(link: dict[str, Any], seed: int) -> np.ndarray:
    """The simulator's round trips for a byte each way, on a radio that is awake."""
    document = {
        "seed": seed,
        "device": "ideal",
        "server": "ideal",
        "link": link | {"vary": True},
        "model": {"kind": "exchange", "request": "1 B", "reply": "1 B"},
        "transport": {"kind": "tcp"},
        "workload": {"inferences": _SAMPLES, "interval": "1 s"},
    }
    taken = []
    replay(models_of(profiler.load_scenario(document)).setup(0, PRICED), "server", taken.append)
    return np.array([one.end_s - one.start_s for one in taken])


def rtt_errors(shared: Path, every: int = 1) -> pd.DataFrame:
    rows = []
    for link in spreads.PINGED:
        pings = spreads.runs_of(shared, "rtt_s", link)
        for place, run in pings.iloc[::every].iterrows():
            spread = {"rtt": spreads.fit_rtt(pings.drop(place)), "up": None, "down": None}
            ours_s = pinged_s({"base": link, "rtt": f"{run.p50} s", "spread": spread}, place)
            rows += _errors(ours_s, run, run.p50)
    return pd.DataFrame(rows)


def multiples(spread: dict[str, Any], window_s: float) -> np.ndarray:
    """The rates of many phones, as means over a window, in multiples of the link's."""
    variation = Variation.model_validate(spread)
    steps = range(max(round(window_s / STEP_S), 1))
    courses = (Course(variation, str(phone)) for phone in range(_SAMPLES))
    return np.array([sum(map(course.in_step, steps)) / len(steps) for course in courses])


def walk_errors(shared: Path, every: int = 1) -> pd.DataFrame:
    rows = []
    for (_, way), walks in radios.walks_of(shared).groupby(["link", "direction"]):
        flicker = spreads.flicker_of(shared, way)
        for run in walks.run.unique()[::every]:
            real_bps = walks.bit_per_s[walks.run == run]
            spread = spreads.fit_rate(walks[walks.run != run], flicker)
            ours_bps = real_bps.median() * multiples(spread, spreads.WINDOW_S)
            real = {name: real_bps.quantile(share) for name, share in SHARES.items()}
            rows += _errors(ours_bps, real, real_bps.median())
    return pd.DataFrame(rows)


def other_study_errors(shared: Path) -> pd.DataFrame:
    """The catalogue's uplinks against walks and drives that no fit has seen."""
    rows = []
    for link in spreads.PINGED:
        ours = multiples(entry("link", link)["spread"]["up"], 0)
        runs = spreads.runs_of(shared, "up_bit_per_s", link)
        for _, run in runs[(runs.mobility != "static") & (runs.p10 > 0)].iterrows():
            rows += _errors(run.p50 * ours, run, run.p50)
    return pd.DataFrame(rows)


def _errors(ours: np.ndarray, real: Any, median: float) -> list[dict[str, Any]]:
    """For each percentile, our error and that of a steady link."""
    return [
        {
            "percentile": name,
            "error": abs(np.quantile(ours, share) / real[name] - 1),
            "steady": abs(median / real[name] - 1),
        }
        for name, share in SHARES.items()
    ]


def figures(shared: Path) -> list[tuple[str, str, float, None, float]]:
    checks = {
        "RTT of {} runs of pings": rtt_errors(shared),
        "Rate of {} walks": walk_errors(shared),
        "Uplink rate of {} walks and drives of another study": other_study_errors(shared),
    }
    found = []
    for check, errors in checks.items():
        for name, own in errors.groupby("percentile"):
            for run, share in (("median run", 0.5), ("p90 run", 0.9)):
                error, steady = own[["error", "steady"]].quantile(share)
                found.append((check.format(len(own)), f"{name}, {run}", error, None, steady))
    return found
