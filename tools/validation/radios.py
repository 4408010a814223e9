"""The cellular radios against power meters and probes. Each run is left out of its fit in turn.

Narayanan et al. (2021) metered phones that transferred at full speed on walks. Each window of 10 s
is simulated as one long transfer at the window's rate, and the power above idle is compared. The
model ignores the signal's strength, which the LTE walks do not record. Using it on the other links
would lower the median error by about a point.

Paced transfers are simulated as a message every 50 ms. That check is weak: the power of listening
is fitted to the same transfers, and their idle power is assumed. A lone request is set against a
sum by hand, which checks the accounting and not the tail's power.

In a sweep of probes, a server sent a packet after silences of different lengths. One wait is a
matter of chance, so each sweep's mean and p90 are compared. A sweep has only four probes under 0.35
s. In the worst sweep, on `5g-sa`, half of the probes found the radio awake long after its tail
should have ended. `lte` is fitted to Verizon, and the other carrier is T-Mobile.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from devices.network.route import MSS, PACKET_BYTES
from devices.radio import TRANSMIT, Radio, states_of
from devices.specs.link import Link
from devices.specs.machine import WifiPower
from profiler.scenario.overlay import entry
from tools.refit import radios

LINKS = (*radios.NETWORKS, "lte-poor", "lte-2011")
GAPS_S = {"under 0.35 s": (0, 0.35), "in the tail": (0.35, 9.5), "asleep": (12, 40)}
_NO_WIFI = WifiPower.model_construct()
_SIMULATED_FOR_S = 2
_PACED_EVERY_S = 0.05
_NEAR_RTT = {"lte": "21 ms", "5g": "16 ms", "5g-sa": "16 ms", "5g-mmwave": "7 ms"}
"""To the server of the metered transfers."""
_STEADY = {"vary": False, "places": None}


def as_metered(link: str) -> dict[str, Any]:
    """A link to a near server. The transfers were unbroken streams, so no upload waits."""
    return {"base": link, "rtt": _NEAR_RTT[link], "upload_wait": None} | _STEADY


def exchange(link: Any, way: str, size: float, workload: dict[str, Any]) -> dict[str, Any]:
    """The row of a message one way and a byte the other, on a phone that costs nothing."""
    sizes = {"request": "1 B", "reply": "1 B"}
    sizes["request" if way == "up" else "reply"] = f"{size:.0f} B"
    document = {
        "device": "ideal",
        "server": "ideal",
        "link": link,
        "model": {"kind": "exchange"} | sizes,
        "transport": {"kind": "tcp"},
        "workload": workload,
    }
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    return row


def transferring_w(link: str, transfer: radios.Transfer, way: str, bit_per_s: float) -> float:
    """The simulator's power while it moves data as fast as a link of this rate allows."""
    radio = {
        "switch": None,
        "active": f"{transfer.active_w} W",
        "up": f"{transfer.up_j_per_bit * 1e9} mW per Mbit/s",
        "down": f"{transfer.down_j_per_bit * 1e9} mW per Mbit/s",
    }
    rate = f"{bit_per_s * PACKET_BYTES / MSS} bit/s"
    settings = as_metered(link) | {way: rate, "queue": 10**6, "radio": radio}
    workload = {"loop": "closed", "interval": "0 s", "inferences": 1}
    row = exchange(settings, way, bit_per_s * _SIMULATED_FOR_S / 8, workload)
    return row["energy_j"]["mean"] / row["latency_s"]["mean"]


def power_errors(shared: Path, every: int = 1) -> pd.DataFrame:
    """The metered windows, or every so many of them, each with its signed `error`."""
    walks = radios.walks_of(shared)
    checked = []
    for (link, run), own in walks.iloc[::every].groupby(["link", "run"]):
        fitted = radios.fit_transfer(walks[(walks.link == link) & (walks.run != run)])
        windows = zip(own.direction, own.bit_per_s, strict=True)
        watts = [transferring_w(link, fitted, way, rate) for way, rate in windows]
        checked.append(own.assign(error=watts / own.above_baseline_w - 1))
    return pd.concat(checked)


def paced_errors(shared: Path) -> list[float]:
    """Transfers at up to half of the walks' rate. Only the power of listening is fitted to them."""
    errors = []
    walks = radios.walks_of(shared)
    for link in ("lte", "5g", "5g-mmwave"):
        rates_bps = walks[walks.link == link].groupby("direction").bit_per_s.median()
        settings = as_metered(link) | {way: f"{bps} bit/s" for way, bps in rates_bps.items()}
        for paced in radios.paced_of(shared, link).itertuples():
            way = paced.direction.removesuffix("link")
            bit_per_s = paced.throughput_mbps * 1e6
            if bit_per_s < rates_bps[way] / 2:
                workload = {"interval": f"{_PACED_EVERY_S} s", "inferences": 20, "warmup": 200}
                row = exchange(settings, way, bit_per_s * _PACED_EVERY_S / 8, workload)
                errors.append(row["energy_j"]["mean"] / _PACED_EVERY_S / paced.above_baseline_w - 1)
    return errors


def lone_request_j(link: str) -> tuple[float, float]:
    """The simulator's energy for one packet each way, with no switch to 5G, and the sum by hand."""
    spec = Link.model_validate(entry("link", link))
    radio = spec.radio
    settings = {"base": link, "radio": {"switch": None}} | _STEADY
    row = exchange(settings, "up", 1000, {"interval": "30 s", "inferences": 3})
    up_bits = 8 * (1000 + 52)
    down_bits = 8 * (1 + 52)
    promotion_j = radio.promotion.time_s * radio.promotion.power_w
    transfer_j = radio.active_w * (up_bits / spec.up_bps + down_bits / spec.down_bps)
    transfer_j += up_bits * radio.up_j_per_bit + down_bits * radio.down_j_per_bit
    (tail,) = radio.tail
    listening = radio.listening or tail
    waiting_j = spec.rtt_s * listening.power_w
    tail_j = listening.time_s * listening.power_w + (tail.time_s - listening.time_s) * tail.power_w
    return row["energy_j"]["mean"], promotion_j + transfer_j + waiting_j + tail_j


def round_trips_s(link: str, timers: radios.Timers, gaps_s: pd.Series) -> list[float]:
    """The product's radio, as a packet from the server finds it after each gap."""
    changes = {
        "promotion": {"time": f"{timers.promotion_s} s"},
        "tail": {"0": {"time": f"{timers.tail_s} s"}},
        "drx": {
            "short_cycle": f"{timers.short_cycle_s} s",
            "long_cycle": f"{timers.long_cycle_s} s",
            "paging": f"{timers.paging_s} s",
        },
    }
    return waits_s({"base": link, "radio": changes}, gaps_s) + timers.rtt_s


def waits_s(link: Any, gaps_s: pd.Series) -> np.ndarray:
    radio = Radio(states_of(Link.model_validate(entry("link", link)), _NO_WIFI))
    now_s = 0.0
    waits = []
    for gap_s in gaps_s:
        radio.book(now_s, now_s, TRANSMIT, 0)
        due_s = now_s + gap_s
        now_s = radio.ready_at(due_s, receiving=True)
        waits.append(now_s - due_s)
    return np.array(waits)


def gap_errors(shared: Path) -> pd.DataFrame:
    """For each sweep and kind of gap, the error in the mean and in the p90 of its round trips."""
    rows = []
    for link in radios.NETWORKS:
        probes = radios.probes_of(shared, link)
        catalogued = radios.catalogued_carrier(probes, link)
        for run, own in probes.groupby("run"):
            others = probes[catalogued & (probes.run != run)]
            if others.idle_gap_s.min() > 0:
                continue  # it is its link's only sweep of short gaps, so the fit needs it
            timers = radios.fit_timers(others)
            for kind, span_s in GAPS_S.items():
                real = own[own.idle_gap_s.between(*span_s)]
                if real.empty:
                    continue
                ours_s = round_trips_s(link, timers, real.idle_gap_s)
                no_drx_s = waits_s("lte-2011", real.idle_gap_s) + timers.rtt_s
                rows.append(
                    {
                        "kind": kind if catalogued[own.index].all() else "another carrier's LTE",
                        "mean": ours_s.mean() / real.rtt_s.mean() - 1,
                        "p90": np.quantile(ours_s, 0.9) / real.rtt_s.quantile(0.9) - 1,
                        "no_drx": no_drx_s.mean() / real.rtt_s.mean() - 1,
                    }
                )
    return pd.DataFrame(rows)


def figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    windows = power_errors(shared)
    errors = windows.error.abs()
    check = f"Power while transferring, {len(errors)} windows of {windows.run.nunique()} walks"
    found = [(check, "median", errors.median(), 0.12), (check, "p90", errors.quantile(0.9), 0.42)]
    for link, own in errors.groupby(windows.link):
        found.append((f"The same, {link}", "median", own.median(), None))
        found.append((f"The same, {link}", "p90", own.quantile(0.9), None))
    paced = np.abs(paced_errors(shared))
    check = f"Power of {len(paced)} paced transfers"
    found += [(check, "median", np.median(paced), None), (check, "worst", paced.max(), None)]
    for link in LINKS:
        ours_j, by_hand_j = lone_request_j(link)
        check = f"A lone request on {link}, {ours_j:.2f} J, against a hand sum"
        found.append((check, "difference", abs(ours_j / by_hand_j - 1), 0.001))
    for kind, own in gap_errors(shared).groupby("kind", sort=False):
        check = f"Round trip after a gap, {kind}"
        found.append((check, "a sweep's mean, median", own["mean"].abs().median(), None))
        found.append((check, "a sweep's mean, worst", own["mean"].abs().max(), None))
        found.append((check, "a sweep's p90, median", own.p90.abs().median(), None))
        found.append((check, "the mean with no DRX, median", own.no_drx.abs().median(), None))
    return found
