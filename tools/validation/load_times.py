"""Fits each unit's preparation to published load times, and checks it model by model.

The files are taken to have been in the page cache, as some loaded faster than storage can be read.
So each time, a single sample, is compared with the preparation alone. Three loads are in neither
the fit nor the errors. Two used a runtime that packs no weights, and were up to 13 times as fast as
predicted. The third, on the GPU of an unnamed phone, was 6 times as slow.
"""

import csv
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from devices.specs.kernels import UNITS

UNSTATED_BYTES = {"resnet50v2": 102e6}
"""Its 25.6 million weights, taken to be in fp32."""


class Load(NamedTuple):
    model: str
    unit: str
    size: float
    seconds: float
    """The load, and what the first inference took beyond a warm one."""
    fitted: bool
    """False for a runtime that packs no weights, and for the GPU of an unnamed phone."""


class Fit(NamedTuple):
    fixed_s: float
    byte_s: float

    def error(self, load: Load) -> float:
        return abs((self.fixed_s + self.byte_s * load.size) / load.seconds - 1)


def loads_of(shared: Path) -> list[Load]:
    """Those whose size is known."""
    loads = []
    for row in csv.DictReader((shared / "reference/phones/load.csv").read_text().splitlines()):
        size = float(row["file_bytes"] or UNSTATED_BYTES.get(row["model"], 0))
        excess_s = max(float(row["first_inference_s"] or 0) - float(row["latency_s"]), 0)
        apart = "no XNNPACK" in row["runtime"] or (
            row["unit"] != "cpu" and "unnamed" in row["phone"]
        )
        if size:
            seconds = float(row["load_s"]) + excess_s
            loads.append(Load(row["model"], row["unit"], size, seconds, not apart))
    return loads


def fit(loads: list[Load], unit: str) -> Fit:
    """Least squares on the logarithm of the time, with neither constant below zero."""
    chosen = [load for load in loads if load.unit == unit and load.fitted]
    gigabytes = np.array([load.size / 1e9 for load in chosen])
    seconds = np.array([load.seconds for load in chosen])
    found = least_squares(
        lambda x: np.log((x[0] + x[1] * gigabytes) / seconds), [0.1, 1], bounds=(0, np.inf)
    )
    return Fit(float(found.x[0]), round(float(found.x[1]), 3) / 1e9)


def figures(shared: Path) -> list[tuple[str, str, float, None]]:
    """Each model is left out of the fit in turn."""
    loads = loads_of(shared)
    found = []
    for unit in UNITS:
        for fitted in (True, False):
            errors = [
                fit([other for other in loads if other.model != load.model], unit).error(load)
                for load in loads
                if (load.unit, load.fitted) == (unit, fitted)
            ]
            check = f"Loading, {unit.upper()}, {len(errors)} loads{'' if fitted else ' set apart'}"
            if errors and fitted:
                found.append((check, "median", median(errors), None))
            if errors:
                found.append((check, "worst", max(errors), None))
    return found
