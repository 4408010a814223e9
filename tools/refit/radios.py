"""Fits the cellular links to metered transfers and to round trips after idle gaps."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

NETWORKS = {"lte": "lte", "5g": "5g-low-nsa", "5g-sa": "5g-low-sa", "5g-mmwave": "5g-mmwave"}
"""By link, what the reference data calls its network."""
_SWEPT_AS = {"lte": "LTE", "5g": "NSALow", "5g-sa": "NSALow", "5g-mmwave": "mmwave"}
"""No paced transfers were metered on standalone 5G, which borrows the low band's."""
LISTENING_S = 0.1
LONG_AFTER_S = 0.35
"""The probes wait little up to a gap of 0.3 s, and for the long cycle from 0.4 s."""
_SURELY_IN_TAIL_S = 4.5
_SURELY_ASLEEP_S = 15.0


class Transfer(NamedTuple):
    """The power of a radio that sends or receives as fast as its link allows."""

    active_w: float
    up_j_per_bit: float
    down_j_per_bit: float

    def watts(self, walks: pd.DataFrame) -> np.ndarray:
        slopes = np.where(walks.direction == "up", self.up_j_per_bit, self.down_j_per_bit)
        return self.active_w + slopes * walks.bit_per_s.to_numpy()


class Timers(NamedTuple):
    """When a radio listens, and how long it takes to wake."""

    rtt_s: float
    """That of the probes' own server, back to back."""
    short_cycle_s: float
    long_cycle_s: float
    tail_s: float
    paging_s: float
    promotion_s: float


def walks_of(shared: Path) -> pd.DataFrame:
    """Ten-second means on the four links, with `link` and the payload's `bit_per_s`."""
    walks = pd.read_csv(shared / "reference/radio/cellular_walk_power.csv")
    walks["link"] = walks.network.map({network: link for link, network in NETWORKS.items()})
    is_up = walks.direction == "up"
    walks["bit_per_s"] = np.where(is_up, walks.up_bit_per_s, walks.down_bit_per_s)
    return walks.dropna(subset="link")


def fit_transfer(walks: pd.DataFrame) -> Transfer:
    """One constant and a slope for each direction, with the least absolute relative error."""
    scales = np.array([1, *[1 / walks.bit_per_s.median()] * 2])
    real_w = walks.above_baseline_w.to_numpy()

    def errors(scaled: np.ndarray) -> np.ndarray:
        return Transfer(*scaled * scales).watts(walks) / real_w - 1

    found = least_squares(errors, [1, 1, 1], bounds=(0, np.inf), loss="soft_l1", f_scale=0.05)
    return Transfer(*found.x * scales)


def weak_against_strong(walks: pd.DataFrame, column: str) -> list[float]:
    """By network and direction, the weakest quarter's median over the strongest quarter's."""
    ratios = []
    for _, one in walks.dropna(subset="nr_rsrp_dbm").groupby(["network", "direction"]):
        quarter = pd.qcut(one.nr_rsrp_dbm, 4, labels=False)
        medians = one[column].groupby(quarter).median()
        ratios.append(medians[0] / medians[3])
    return ratios


def weak_signal_factor(shared: Path) -> float:
    """The most that a weak signal multiplied the power by. That was on walks that changed band."""
    walks = pd.read_csv(shared / "reference/radio/cellular_walk_power.csv")
    changing = walks[walks.network.isin(["mixed", "5g-mmwave-or-low"])]
    return max(weak_against_strong(changing, "above_baseline_w"))


def paced_of(shared: Path, link: str) -> pd.DataFrame:
    """Transfers that were held below the link's rate, with their power above an idle phone's."""
    paced = pd.read_csv(shared / "reference/radio/cellular_power_vs_throughput.csv")
    paced = paced[paced.network == _SWEPT_AS[link]]
    # The source gives no baseline for them. That of the same study's walks stands in.
    baseline_w = walks_of(shared).baseline_w.median()
    return paced.assign(above_baseline_w=paced.power_mw / 1000 - baseline_w)


def listening_w(shared: Path, link: str) -> float:
    """A trickle of packets keeps a radio listening, so this is the paced power at a rate of 0."""
    by_direction = paced_of(shared, link).groupby("direction")
    lines = [np.polyfit(one.throughput_mbps, one.above_baseline_w, 1) for _, one in by_direction]
    return float(np.mean([intercept for _, intercept in lines]))


def probes_of(shared: Path, link: str) -> pd.DataFrame:
    """Round trips after idle gaps, with a `run` for each sweep over the gaps."""
    probes = pd.read_csv(shared / "reference/radio/cellular_idle_gap_rtt.csv")
    probes = probes[probes.network == NETWORKS[link]]
    return probes.assign(run=probes.series + " " + probes.sweep.astype(str))


def catalogued_carrier(probes: pd.DataFrame, link: str) -> pd.Series:
    """`lte` is Verizon's, on which its power was metered. The carriers' 5G timers agree."""
    return (probes.carrier == "Verizon") | (link != "lte")


def fit_timers(probes: pd.DataFrame) -> Timers:
    """A wait is spread evenly over its cycle, so its median is half the cycle."""
    gaps_s = probes.idle_gap_s
    rtts_s = probes.rtt_s
    rtt_s = rtts_s[gaps_s == 0].median()
    short_s = rtts_s[(gaps_s > LISTENING_S) & (gaps_s <= LONG_AFTER_S)].median()
    long_s = rtts_s[gaps_s.between(LONG_AFTER_S, _SURELY_IN_TAIL_S)].median()
    # Other traffic kept some radios awake, and those answered sooner than any promotion.
    asleep = (gaps_s > _SURELY_ASLEEP_S) & (rtts_s > rtt_s + 0.1)
    early_s, middle_s, late_s = rtts_s[asleep].quantile([0.1, 0.5, 0.9])
    paging_s = (late_s - early_s) / 0.8
    long_cycle_s = 2 * (long_s - rtt_s)
    return Timers(
        rtt_s=rtt_s,
        short_cycle_s=max(2 * (short_s - rtt_s), 0),
        long_cycle_s=long_cycle_s,
        tail_s=_step_s(probes, slow_s=rtt_s + long_cycle_s + 0.1),
        paging_s=paging_s,
        promotion_s=middle_s - rtt_s - paging_s / 2,
    )


def _step_s(probes: pd.DataFrame, slow_s: float) -> float:
    """The gap that best parts the quick round trips from the slow ones."""
    is_slow = probes.rtt_s > slow_s
    gaps_s = np.sort(probes.idle_gap_s.unique())
    wrong = [((probes.idle_gap_s > gap_s) != is_slow).sum() for gap_s in gaps_s]
    return float(gaps_s[np.argmin(wrong)])
