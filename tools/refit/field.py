"""Fits the cellular links to a road trip's pings, speed tests and offloaded camera frames.

`up` is the rate of large frames in the median run, except on `5g-mmwave` and `lte-poor`, which use
the speed tests. `places` has the percentiles over the tests, and `spread` the variation within one.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from devices.network.route import MSS, PACKET_BYTES

BANDS = {
    "lte": ("lte",),
    "5g": ("5g-low", "5g-mid"),
    "5g-sa": ("5g-low",),
    "5g-mmwave": ("5g-mmwave",),
}
"""By link, the bands that it stands for. The trip does not say which 5G was standalone."""
FEWEST_FRAMES = 5
"""A run with fewer had a nearly dead link."""
LEAST = 0.01
"""A rate of zero would never end a transfer, so a dead link has this share of the median."""
UPLOAD_WAIT = 1
"""In round trips. It is the whole number that `fit_upload_wait` is nearest to."""
_FEWEST_RUNS = 20
_SHARES = {"p1": 0.01, "p5": 0.05, "p10": 0.1, "p25": 0.25, "p90": 0.9, "p99": 0.99}
_FEWEST_TESTS = 5
"""With fewer tests of their own, bands borrow those of the others."""
_SAME_PLACE_S = 300
_SAMPLING = 1.25
"""The median of a few dozen tests is known no better than to this factor."""


class Trip(NamedTuple):
    """Each table has an `operator` and a `band`. `up_bps` counts IP bytes, as a link does."""

    pings: pd.DataFrame
    uplinks: pd.DataFrame
    runs: pd.DataFrame

    def on(self, link: str) -> "Trip":
        """The part on a link's bands."""
        return Trip(*(table[table.band.isin(BANDS[link])] for table in self))

    def without(self, carrier: str) -> "Trip":
        """The part on the other carriers."""
        return Trip(*(table[table.operator != carrier] for table in self))

    def pings_to(self, server: str) -> pd.DataFrame:
        """The ping tests to a `cloud` or an `edge` server."""
        return self.pings[self.pings.server == server]

    @property
    def large_frames(self) -> pd.DataFrame:
        """The runs that sent uncompressed frames to a cloud server."""
        return self.runs[(self.runs.codec == "raw") & (self.runs.server == "cloud")]

    @property
    def same_spot(self) -> pd.DataFrame:
        """The runs with a speed test, and a ping to their own server, from where they stood."""
        runs = self.runs
        is_tested = (runs.ping_match == "same_spot") & (runs.uplink_match == "same_spot")
        return runs[is_tested & (runs.ping_server == runs.server)]


def trip_of(shared: Path) -> Trip:
    """NUWiNS's drive across the United States in August 2022."""
    pings, uplinks, runs = (
        pd.read_csv(shared / f"reference/field/{name}.csv")
        for name in ("ping_tests", "uplink_tests", "offload_runs")
    )
    return Trip(
        pings,
        uplinks.assign(up_bps=uplinks.up_mean_bit_per_s * PACKET_BYTES / MSS),
        runs.assign(up_bps=runs.uplink_bit_per_s * PACKET_BYTES / MSS),
    )


def edge_pings(trip: Trip, link: str) -> pd.DataFrame:
    """One carrier had edge servers. A link with too few pings to them borrows LTE's."""
    own = trip.on(link).pings_to("edge")
    return own if len(own) >= _FEWEST_TESTS else trip.on("lte").pings_to("edge")


def percentiles_of(values: pd.Series | np.ndarray) -> dict[str, float]:
    """As multiples of the median."""
    multiples = np.quantile(values, list(_SHARES.values())) / np.median(values)
    return {name: rounded(max(one, LEAST)) for name, one in zip(_SHARES, multiples, strict=True)}


def ranges_of(shared: Path, trip: Trip, link: str) -> tuple[list[float], list[float]]:
    """For the RTT and the rate up, the multiples that hold 90% of other populations' medians.

    Those are the trip's carriers and seven countries, which tell only LTE from 5G. The countries
    are from a study with other servers and routes, so each is set against its United States.
    """
    kind = "lte" if link == "lte" else "5g"
    own = trip.on(kind)
    countries = pd.read_csv(shared / "reference/field/by_country.csv")
    countries = countries[countries.network == kind.upper()].set_index("country")

    def range_of(tests: pd.DataFrame, column: str, abroad: pd.Series) -> list[float]:
        carriers = tests.groupby("operator")[column].median() / tests[column].median()
        low, high = pd.concat([carriers, abroad / abroad["USA"]]).quantile([0.05, 0.95])
        return [rounded(min(low, 1 / _SAMPLING), 2), max(rounded(high, 2), _SAMPLING)]

    return (
        range_of(own.pings_to("cloud"), "rtt_p50_s", countries.rtt_p50_s),
        range_of(own.uplinks, "up_bps", countries.up_p50_bit_per_s),
    )


def fit_correlation(trip: Trip) -> float:
    """Of a long round trip with a low rate, in tests a few minutes apart on one carrier."""
    pings, uplinks = (
        table.dropna(subset="start_s").astype({"start_s": float}).sort_values("start_s")
        for table in (trip.pings_to("cloud"), trip.uplinks)
    )
    pairs = pd.merge_asof(
        pings, uplinks, on="start_s", by="operator", direction="nearest", tolerance=_SAME_PLACE_S
    )
    return max(-pairs.rtt_p50_s.corr(pairs.up_bps, method="spearman"), 0)


def fit_upload_wait(trip: Trip) -> float:
    """The round trips that a frame takes beyond one, with the least absolute relative error."""
    runs = trip.same_spot
    sending_s = 8 * runs.request_bytes * PACKET_BYTES / MSS / runs.up_bps

    def errors(waits: np.ndarray) -> pd.Series:
        return np.log(((1 + waits[0]) * runs.ping_rtt_p50_s + sending_s) / runs.network_p50_s)

    found = least_squares(errors, [1], bounds=(0, np.inf), loss="soft_l1", f_scale=0.1)
    return rounded(found.x[0], 2)


def fit_up_bps(trip: Trip, link: str) -> tuple[float, str]:
    """The median place's rate up, and what it is the median of.

    A speed test's mean includes the stalls of a flooded link, which frames do not meet. So it is
    the rate that large frames had, where there are enough runs.
    """
    own = trip.on(link)
    runs = own.large_frames
    if len(runs) < _FEWEST_RUNS:
        return own.uplinks.up_bps.median(), f"{len(own.uplinks)} speed tests"
    waiting_s = (1 + UPLOAD_WAIT) * own.pings_to("cloud").rtt_p50_s.median()
    bits = 8 * runs.request_bytes.median() * PACKET_BYTES / MSS
    return bits / (runs.network_p50_s.median() - waiting_s), f"{len(runs)} runs of large frames"


def rounded(value: float, digits: int = 3) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")
