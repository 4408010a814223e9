"""New TLS connections and Wi-Fi, against real phones.

A handshake is timed from its first packet to its end, at its own round trip. `transport.tls_work`
is taken from a browser's handshakes, so only the app's are an independent check.

Wi-Fi's powers are checked against a Pixel 8's own rail during light downloads (AndroWatts).
Android's power profiles gave 41% too little there, so the ranges of other recent phones reach the
Pixel 8's powers.

In KTH's EdgeDroid runs, phones sent frames of 16 kB through one access point. The rate of
`wifi-poor` was chosen to fit the runs with a weak signal, so those are no independent check.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from tools.refit import wifi

_RTTS_S = (0.01, 0.5)
_RATES_BPS = (0.0, 1e6, 2e6, 3e6, 5e6)


def _row(**keys: Any) -> dict[str, Any]:
    document = {"device": "ideal", "server": "ideal", "model": {"kind": "exchange"}} | keys
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    return row


def opening_s(rtt_s: float, transport: dict[str, str]) -> float:
    """From the SYN until the request can leave, on a radio that is awake."""
    row = _row(
        link={"base": "lte", "rtt": f"{rtt_s} s", "vary": False, "radio": None},
        transport={"kind": "http", "connection": "new"} | transport,
        workload={"inferences": 1, "interval": "10 s"},
    )
    return row["latency_parts_s"]["connect"]


def handshake_errors(handshakes: pd.DataFrame, transport: dict[str, str]) -> pd.Series:
    """Signed, for each. The simulator's time is a straight line in the round trip."""
    ends_s = [opening_s(rtt_s, transport) for rtt_s in _RTTS_S]
    ours_s = np.interp(handshakes.tcp_rtt_s, _RTTS_S, ends_s)
    return ours_s / handshakes.syn_to_client_finished_s - 1


def tls_figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    """The default of `transport.tls_work` is from the web servers, so the app is kept aside."""
    handshakes = pd.read_csv(shared / "reference/field/tls_handshakes.csv")
    full = handshakes[~handshakes.resumed]
    groups = {"all": full, **dict(iter(full.groupby("source")))}
    found = []
    for name, own in groups.items():
        errors = handshake_errors(own, {})
        check = f"{len(own)} new TLS connections, {name}"
        found.append((check, "bias", abs(errors.median()), 0.15))
        found.append((check, "median", errors.abs().median(), 0.15 if name == "all" else None))
    free = handshake_errors(full, {"tls_work": "0 s"})
    return [*found, ("The same, with round trips alone", "median", free.abs().median(), None)]


def rail_errors(rail: pd.DataFrame, powers_w: dict[str, float]) -> pd.Series:
    """Signed, for each reading. With no powers, the phone has the catalogue's."""
    powers = {state: f"{watts} W" for state, watts in powers_w.items()}
    ours_w = [wifi.downloading_w(rate, **powers) for rate in _RATES_BPS]
    return np.interp(rail.traffic_bit_per_s, _RATES_BPS, ours_w) / rail.wifi_bt_rail_w - 1


def rail_figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    """The powers are fitted to the first half of the readings, and judged on the second."""
    rail = wifi.rail_of(shared)
    half = len(rail) // 2
    errors = rail_errors(rail[half:], wifi.fit_powers(rail[:half])).abs()
    check = f"Wi-Fi's power, {len(errors)} readings of a phone's rail"
    return [(check, "median", errors.median(), 0.15), (check, "p90", errors.quantile(0.9), None)]


def fleet_times_s(shared: Path) -> pd.DataFrame:
    """The network's part of a frame, with ours as `ours_s`. Each phone waits for its reply."""
    fleets = pd.read_csv(shared / "reference/field/wifi_fleet.csv").dropna()
    rows = [
        _row(
            link="wifi-poor" if fleet.signal == "weak" else "wifi",
            server={"base": "ideal", "distance": "local"},
            model={"kind": "exchange", "request": f"{fleet.request_bytes} B", "reply": "100 B"},
            transport={"kind": "tcp"},
            workload={
                "phones": fleet.phones,
                "loop": "closed",
                "interval": f"{fleet.server_mean_s} s",
                "inferences": 60,
            },
        )
        for fleet in fleets.itertuples()
    ]
    return fleets.assign(ours_s=[row["latency_s"]["mean"] for row in rows])


def figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    found = tls_figures(shared) + rail_figures(shared)
    for fleet in fleet_times_s(shared).itertuples():
        check = (
            f"A frame on {fleet.signal} Wi-Fi, {fleet.phones} at once, {1e3 * fleet.ours_s:.0f} ms"
        )
        found.append((check, "mean", abs(fleet.ours_s / fleet.network_mean_s - 1), None))
    return found
