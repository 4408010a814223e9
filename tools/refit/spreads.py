"""Fits how a cellular link varies within one user's session. `places` holds the rest.

One spread stands for calm sessions and rough ones alike, so each is a geometric mean over them.
"""

import math
from pathlib import Path
from statistics import NormalDist

import pandas as pd
from scipy.stats import gmean

from tools.refit.field import FEWEST_FRAMES, UPLOAD_WAIT, Trip, rounded

_STEP_S = 0.5
_SETTLED_S = 5
"""A test's first seconds hold TCP's own start, which the simulator adds itself."""
_COUNTABLE_BPS = 10e6
"""Slow static tests count in steps of about 1 Mbit/s, which would pass for flicker."""
_FADED = 1 / math.pi
"""The correlation that the simulator leaves after `lasts`."""
_FEWEST_RUNS = 10
_score_of = NormalDist().inv_cdf


def runs_of(shared: Path, quantity: str) -> pd.DataFrame:
    """Another study's percentiles of each run, standing, walking or driving."""
    runs = pd.read_csv(shared / "reference/radio/cellular_link_quantiles.csv")
    return runs[runs.quantity == quantity]


def fit_rtt(shared: Path, pings: pd.DataFrame) -> dict[str, float]:
    """The trip has no p99, so its ratio to p90 is that of another study's drives."""
    drives = runs_of(shared, "rtt_s").query("mobility == 'driving'")
    p90 = gmean(pings.rtt_p90_s / pings.rtt_p50_s)
    return {
        "p10": rounded(gmean(pings.rtt_p10_s / pings.rtt_p50_s)),
        "p90": rounded(p90),
        "p99": rounded(p90 * gmean(drives.p99 / drives.p90)),
    }


def sending_times_s(trip: Trip, link: str) -> pd.DataFrame:
    """Percentiles of the time to send a frame, in each run whose latency is mostly that.

    A link with too few such runs borrows those of every band.
    """
    rtts_s = trip.pings_to("cloud").groupby("band").rtt_p50_s.median()
    runs = trip.large_frames[trip.large_frames.frames >= FEWEST_FRAMES]
    rest_s = runs.server_s + (1 + UPLOAD_WAIT) * runs.band.map(rtts_s)
    times_s = runs[["latency_p10_s", "latency_p50_s", "latency_p95_s"]].sub(rest_s, axis=0)
    times_s = times_s.set_axis(["p10", "p50", "p95"], axis=1)[times_s.latency_p50_s > rest_s]
    own_s = times_s[times_s.index.isin(trip.on(link).runs.index)]
    return own_s if len(own_s) >= _FEWEST_RUNS else times_s


def fit_rate(times_s: pd.DataFrame) -> dict[str, float]:
    """A slow frame met a low rate."""
    p5 = gmean(times_s.p50 / times_s.p95)
    return {
        "p10": rounded(p5 ** (_score_of(0.1) / _score_of(0.05))),
        "p90": rounded((times_s.p50 / times_s.p10).median()),
    }


def traces_of(shared: Path) -> pd.DataFrame:
    """The trip's static speed tests, in half seconds."""
    traces = pd.read_csv(shared / "reference/radio/cellular_link_traces.csv")
    return traces[(traces.start_s >= _SETTLED_S) & (traces.duration_s == _STEP_S)]


def fit_lasts_s(traces: pd.DataFrame) -> float:
    """The lag at which the correlation of a test's rates, by their ranks, has faded."""
    traces = traces[traces.groupby("run").bit_per_s.transform("median") > _COUNTABLE_BPS]
    ranks = traces.groupby("run").bit_per_s.rank(pct=True)
    for lag in range(1, len(ranks)):
        if ranks.corr(ranks.groupby(traces.run).shift(lag)) < _FADED:
            return lag * _STEP_S
    raise ValueError("the tests' rates never lose their correlation")
