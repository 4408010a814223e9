"""Fits the thermal model to minutes of decoding on an iPhone 17 Pro, and checks it run by run.

Only runs that began cool count. They record no power, so they give the share of its cool speed
that a unit keeps, and not watts.

A language model also slows as its context grows, so that effect is removed first. Two of the four
runs had compiled for minutes beforehand, and so cannot show when throttling begins.
"""

import csv
import math
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from devices.heat import Warmth
from devices.specs.machine import Heat

COOL_S = 5
SETTLED_S = 150
LONG_LOAD_S = 60
"""A run that first compiled for longer than this was no longer cool, so it cannot time the onset."""
WINDOW_S = 30


class Run(NamedTuple):
    """Each second's speed, as a share of the cool phone's at the same length of context."""

    speeds: np.ndarray
    began_cool: bool

    @property
    def kept(self) -> float:
        return float(np.median(self.speeds[SETTLED_S:]))

    @property
    def onset_s(self) -> float:
        """When half of the speed that it will lose has gone."""
        return float(np.argmax(self.speeds < (1 + self.kept) / 2))


class Fit(NamedTuple):
    kept: float
    time_constant_s: float

    def speeds(self, seconds: int) -> np.ndarray:
        """Each second's speed by the product's model, under steps of 1 W."""
        heat = {"time_constant": f"{self.time_constant_s} s", "sustained": f"{self.kept} W"}
        warmth = Warmth(Heat.model_validate(heat))
        ends_s = [0.0]
        while ends_s[-1] < seconds:
            ends_s.append(ends_s[-1] + 1 + warmth.work(ends_s[-1], 1, warmth.dose_s(1, 1, "gpu")))
        return np.diff(np.interp(np.arange(seconds + 1), ends_s, np.arange(len(ends_s))))


def without_context(rates: np.ndarray) -> np.ndarray:
    """Tokens a second fall as an answer grows, and jump back when the next one begins.

    The last whole answer, made at a settled heat, gives that fall, and each answer is divided by it.
    """
    late = rates[SETTLED_S:]
    starts, _ = find_peaks(late, prominence=0.1 * np.median(late), distance=30)
    if len(starts) < 3:
        return rates  # its answers are too short to show it
    starts += SETTLED_S
    last = rates[starts[-2] : starts[-1]]
    tokens = np.cumsum(rates) - rates
    contexts = tokens % last.sum()
    for start in starts:
        contexts[start:] = tokens[start:] - tokens[start]
    return rates / np.interp(contexts, np.cumsum(last) - last, last / last[0])


def runs_of(shared: Path) -> list[Run]:
    folder = shared / "reference/phones"
    samples = np.loadtxt(folder / "sustained.csv", delimiter=",", skiprows=1)
    runs = []
    for row in csv.DictReader((folder / "sustained_runs.csv").read_text().splitlines()):
        if row["thermal_start"] == "nominal":
            rates = without_context(samples[samples[:, 0] == int(row["run"]), 2])
            runs.append(Run(rates / rates[:COOL_S].mean(), float(row["load_s"]) < LONG_LOAD_S))
    return runs


def fit(runs: list[Run]) -> Fit:
    kept = geometric_mean(run.kept for run in runs)
    onset_s = geometric_mean(run.onset_s for run in runs if run.began_cool)
    return Fit(kept, onset_s / -math.log(1 - kept))


def window_errors(predicted: np.ndarray, real: np.ndarray) -> list[float]:
    whole = len(real) // WINDOW_S * WINDOW_S
    sums = [speeds[:whole].reshape(-1, WINDOW_S).sum(axis=1) for speeds in (predicted, real)]
    return list(abs(sums[0] / sums[1] - 1))


def figures(shared: Path) -> list[tuple[str, str, float, None]]:
    """Each run is left out of the fit in turn."""
    runs = runs_of(shared)
    windows = []
    unheated = []
    settled = []
    onsets = []
    for run in runs:
        fitted = fit([other for other in runs if other is not run])
        predicted = Run(fitted.speeds(len(run.speeds)), began_cool=True)
        windows += window_errors(predicted.speeds, run.speeds)
        unheated += window_errors(np.ones(len(run.speeds)), run.speeds)
        settled.append(abs(predicted.kept / run.kept - 1))
        if run.began_cool:
            onsets.append(abs(predicted.onset_s / run.onset_s - 1))
    check = f"Heat, {len(runs)} runs on an iPhone 17 Pro"
    return [
        (check, "speed in each 30 s, median", median(windows), None),
        (check, "speed in each 30 s, p90", float(np.quantile(windows, 0.9)), None),
        (check, "the same with no heat, median", median(unheated), None),
        (check, "settled speed, worst", max(settled), None),
        (check, f"onset, worst of {len(onsets)}", max(onsets), None),
    ]
