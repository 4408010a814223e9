"""Wi-Fi's powers, from the one phone whose own power rail was logged."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import profiler
from devices.specs.units import POWER

METERED = "pixel8"
STATES = ("tail", "receive")
"""The traffic was downloads, which say nothing of sending."""
_CITATION = "its Wi-Fi rail in AndroWatts, second-hand"
_RANGES = {"tail": [0.6, 1.3], "receive": [0.15, 1.5]}
"""The rail also feeds Bluetooth. `receive` rests on the rate on the air, which was not logged."""
_LIKE_IT = ("As the Pixel 9 Pro", "As the Pixel 8")
_OF_ANOTHER_AGE = ("nexus6", "nexus6p")
_EVERY_S = 0.1
_FITTED_AT_BPS = (0.5e6, 2.5e6)


def rail_of(shared: Path) -> pd.DataFrame:
    """Each row is half a minute of downloads."""
    return pd.read_csv(shared / "reference/field/wifi_rail_power.csv")


@cache
def downloading_w(bit_per_s: float, **wifi: str) -> float:
    """The simulator's power of Wi-Fi, with sleep's included, while it fetches data at this rate."""
    powers = profiler.load_scenario({"device": METERED}).to_dict()["device"]["wifi"] | wifi
    document = {
        "device": {"base": "ideal", "wifi": powers},
        "server": {"base": "ideal", "distance": "local"},
        "model": {
            "kind": "exchange",
            "request": "1 B",
            "reply": f"{bit_per_s * _EVERY_S / 8 + 1} B",
        },
        "transport": {"kind": "tcp"},
        "workload": {"interval": f"{_EVERY_S} s", "inferences": 20, "warmup": 5},
        "energy": "total",
    }
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    return row["energy_j"]["mean"] / _EVERY_S


def fit_powers(rail: pd.DataFrame) -> dict[str, float]:
    """The powers with which the simulator follows the straight line through the readings."""
    line = np.polyfit(rail.traffic_bit_per_s, rail.wifi_bt_rail_w, 1)

    def simulated_w(tail_w: int, receive_w: int) -> np.ndarray:
        powers = {"tail": f"{tail_w} W", "receive": f"{receive_w} W"}
        return np.array([downloading_w(rate, **powers) for rate in _FITTED_AT_BPS])

    start_w = simulated_w(1, 1)
    slopes = np.column_stack([simulated_w(2, 1) - start_w, simulated_w(1, 2) - start_w])
    powers_w = 1 + np.linalg.solve(slopes, np.polyval(line, _FITTED_AT_BPS) - start_w)
    return {state: float(f"{watts:.2g}") for state, watts in zip(STATES, powers_w, strict=True)}


def put_wifi(trees: dict[str, dict[str, Any]], shared: Path) -> None:
    """Phones of its kind get its powers. The ranges of the others are widened to reach them."""
    for state, watts in fit_powers(rail_of(shared)).items():
        path = f"wifi.{state}"
        for name, tree in trees.items():
            source = tree["sources"].get(path)
            if source is None or name in _OF_ANOTHER_AGE:
                continue
            if name == METERED:
                source.update(
                    basis="measured", range=_RANGES[state], source=f"Fitted to {_CITATION}"
                )
            elif source["source"] in _LIKE_IT:
                source.update(range=[min(_RANGES[state][0], 0.4), 2], source=_LIKE_IT[-1])
            else:
                reach = float(f"{1.1 * watts / POWER.parse(tree['wifi'][state]):.2g}")
                if reach > source["range"][1]:
                    source["range"] = [source["range"][0], reach]
                    source["source"] += ". The range reaches the Pixel 8's metered power"
                continue
            tree["wifi"][state] = POWER.write(watts)
