"""How the cellular links vary within a session, against pings and uploads that no fit has seen.

A run's own median is given, as a user would give it, so this checks the spread around it.

The walks and drives pass through many places, whereas a link's `spread` describes one. Nothing here
checks how long a spell lasts, which is fitted for the rates and assumed for the round trip.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from devices.network.variation import Course
from devices.specs.spread import Variation
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.scenario.overlay import entry
from tools.refit import field, spreads
from tools.validation.field import LINK_OF, link_without

SHARES = {"p10": 0.1, "p90": 0.9, "p99": 0.99}
_SAMPLES = 2000
_RTT_S = 0.03


def pinged(link: dict[str, Any]) -> np.ndarray:
    """The simulator's round trips for a byte each way, as multiples of the link's."""
    document = {
        "device": "ideal",
        "server": "ideal",
        "link": link | {"rtt": f"{_RTT_S} s"},
        "model": {"kind": "exchange", "request": "1 B", "reply": "1 B"},
        "transport": {"kind": "tcp"},
        "workload": {"inferences": _SAMPLES, "interval": "1 s"},
    }
    taken = []
    replay(models_of(profiler.load_scenario(document)).setup(0, PRICED), "server", taken.append)
    return np.array([one.end_s - one.start_s for one in taken]) / _RTT_S


def trip_errors(shared: Path) -> pd.DataFrame:
    """The road trip's ping tests, with each carrier left out of the fit in turn."""
    pings = field.trip_of(shared).pings
    pings = pings.rename(columns={"rtt_p10_s": "p10", "rtt_p50_s": "p50", "rtt_p90_s": "p90"})
    return pd.concat(
        _errors(pinged(link_without(shared, link, carrier)), own)
        for (link, carrier), own in pings.groupby([pings.band.map(LINK_OF), "operator"])
    )


def rtt_errors(shared: Path) -> pd.DataFrame:
    """Another study's pings, standing and walking. Its drives are part of the fit."""
    runs = spreads.runs_of(shared, "rtt_s").query("mobility != 'driving'")
    return pd.concat(_errors(pinged({"base": link}), own) for link, own in runs.groupby("network"))


def rate_errors(shared: Path) -> pd.DataFrame:
    """Another study's uploads, walking and driving."""
    runs = spreads.runs_of(shared, "up_bit_per_s").query("mobility != 'static' and p10 > 0")
    errors = []
    for link, own in runs.groupby("network"):
        variation = Variation.model_validate(entry("link", link)["spread"]["up"])
        ours = [Course(variation, str(phone)).at(0) for phone in range(_SAMPLES)]
        errors.append(_errors(np.array(ours), own))
    return pd.concat(errors)


def _errors(multiples: np.ndarray, runs: pd.DataFrame) -> pd.DataFrame:
    """For each run and percentile, our error and that of a steady link."""
    return pd.concat(
        pd.DataFrame(
            {
                "percentile": name,
                "error": abs(np.quantile(multiples, share) * runs.p50 / runs[name] - 1),
                "steady": abs(runs.p50 / runs[name] - 1),
            }
        )
        for name, share in SHARES.items()
        if name in runs
    )


def figures(shared: Path) -> list[tuple[str, str, float, None, float]]:
    checks = {
        "RTT of {} ping tests of the road trip": trip_errors(shared),
        "RTT of {} runs of pings of another study": rtt_errors(shared),
        "Uplink rate of {} walks and drives of another study": rate_errors(shared),
    }
    found = []
    for check, errors in checks.items():
        for name, own in errors.groupby("percentile"):
            error, steady = own[["error", "steady"]].median()
            found.append((check.format(len(own)), f"{name}, median run", error, None, steady))
    return found
