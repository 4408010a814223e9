"""Fits how the cellular links vary: round trips to pings, and rates to walks and static tests."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

PINGED = ("lte", "5g-mmwave")
SHARES = {"p1": 0.01, "p5": 0.05, "p10": 0.1, "p90": 0.9, "p99": 0.99}
WINDOW_S = 10
"""The walks hold means over this long."""
_LEAST = 0.01
"""A rate of zero would never end a transfer, so a stall counts as this share of the median."""
_COUNTABLE_BPS = 10e6
"""Slow static tests count in steps of about 1 Mbit/s, which would pass for flicker."""
_FADED = 1 / math.pi
"""The correlation that the simulator leaves after `lasts`."""
_GRID = (np.arange(400) + 0.5) / 400


def runs_of(shared: Path, quantity: str, link: str) -> pd.DataFrame:
    """One row of percentiles for each run, standing, walking or driving."""
    runs = pd.read_csv(shared / "reference/radio/cellular_link_quantiles.csv")
    return runs[(runs.quantity == quantity) & (runs.network == link)]


def fit_rtt(pings: pd.DataFrame) -> dict[str, float]:
    """Each percentile as a multiple of its run's median, in the median run."""
    return {name: _rounded((pings[name] / pings.p50).median()) for name in ("p10", "p90", "p99")}


def flicker_of(shared: Path, way: str) -> np.ndarray:
    """What a walk's means hide: half seconds, as multiples of the mean of their ten seconds."""
    traces = pd.read_csv(shared / "reference/radio/cellular_link_traces.csv")
    # The first window holds TCP's own start, which the simulator adds itself.
    is_settled = (traces.start_s >= WINDOW_S) & (traces.duration_s == 0.5)
    traces = traces[(traces.direction == way) & is_settled]
    windows = traces.groupby(["run", traces.start_s // WINDOW_S]).bit_per_s
    means_bps = windows.transform("mean")
    is_sound = (windows.transform("size") == 2 * WINDOW_S) & (means_bps > _COUNTABLE_BPS)
    return (traces.bit_per_s / means_bps)[is_sound].to_numpy()


def fit_rate(walks: pd.DataFrame, flicker: np.ndarray) -> dict[str, float | str]:
    """From one link's walks in one direction. A moment's rate is a window's times a flicker."""
    moments = np.outer(np.quantile(walks.bit_per_s, _GRID), np.quantile(flicker, _GRID))
    moments /= np.median(moments)
    percentiles = {
        name: _rounded(max(np.quantile(moments, share), _LEAST)) for name, share in SHARES.items()
    }
    quick = _width(flicker) ** 2 / (_width(flicker) ** 2 + _width(walks.bit_per_s) ** 2)
    return percentiles | {"lasts": f"{_lasts_s(walks):.0f} s", "quick": f"{100 * quick:.0f} %"}


def _width(values: np.ndarray | pd.Series) -> float:
    low, high = np.quantile(values, [0.1, 0.9])
    return math.log(high / low)


def _lasts_s(walks: pd.DataFrame) -> float:
    """The lag at which the correlation of the rates' ranks has faded."""
    ranks = walks.bit_per_s.rank().set_axis(pd.MultiIndex.from_frame(walks[["run", "start_s"]]))
    before = 1.0
    for lag_s in range(WINDOW_S, 60 * WINDOW_S, WINDOW_S):
        later = pd.MultiIndex.from_arrays([walks.run, walks.start_s + lag_s])
        correlation = ranks.corr(ranks.reindex(later).set_axis(ranks.index))
        if correlation < _FADED:
            return lag_s - WINDOW_S * (_FADED - correlation) / (before - correlation)
        before = correlation
    raise ValueError("the walks' rates never lose their correlation")


def _rounded(multiple: float) -> float:
    return float(f"{multiple:.3g}")
