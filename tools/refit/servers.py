"""Fits the servers' CPUs to the times that `server_times.py` stored, in float and in int8."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from scipy.optimize import least_squares

from devices.catalogue import entries
from devices.kernels import Kernels, Threads
from devices.specs.kernels import Rates
from protocol import Work
from tools.refit.files import Tree, time_text

STORED = Path(__file__).with_name("server-times.csv")
SERVERS = ("desktop", "l4", "h100", "b200", "api")
_TIMED_ON = "onnxruntime 1.32 on one core of an AMD EPYC with AVX2 and no VNNI"
_KEYS = ("mac", "weight", "output", "dense_output")
_OTHER_CPU = {"fp32": 2, "int8": 2.5}
"""How far a user's CPU may be from the timed one. VNNI and AMX speed up int8 most of all."""


class Timed(NamedTuple):
    family: str
    form: str
    work: Work
    seconds: float

    @property
    def precision(self) -> str:
        return "fp32" if self.form == "float" else "int8"


def stored() -> list[Timed]:
    runs = []
    for row in csv.DictReader(STORED.read_text().splitlines()):
        work = Work(**{key: float(row[key]) for key in row if key.startswith("kernel_")})
        runs.append(Timed(row["family"], row["form"], work, float(row["cpu_s"])))
    return runs


def miss(run: Timed, rates: dict[str, Rates]) -> float:
    """The logarithm of the price over the real time."""
    kernels = Kernels(rates, dict.fromkeys(rates, 0), Threads())
    return math.log(kernels.cost(run.work).seconds / run.seconds)


def _rates(picoseconds) -> Rates:
    times = {f"{key}_s": 1e-12 * ps for key, ps in zip(_KEYS, picoseconds, strict=True)}
    return Rates.model_construct(**times)


def fit(runs: list[Timed]) -> dict[str, Rates]:
    """Float comes first, since a dynamically quantised network does some of its work in float."""
    rates = {}

    def misses(picoseconds, precision):
        tried = rates | {precision: _rates(picoseconds)}
        return [miss(run, tried) for run in runs if run.precision == precision]

    for precision in _OTHER_CPU:
        start = np.full(len(_KEYS), 20.0)
        found = least_squares(misses, start, bounds=(0, np.inf), args=(precision,))
        rates[precision] = _rates(found.x.round(1))
    return rates


def left_out(runs: list[Timed], precision: str) -> np.ndarray:
    """Each run's miss, by a fit without its family."""
    families = {run.family for run in runs}
    fits = {family: fit([run for run in runs if run.family != family]) for family in families}
    return np.array([miss(run, fits[run.family]) for run in runs if run.precision == precision])


def refitted_servers(_: Path) -> dict[str, Tree]:
    """The content of each server's file."""
    runs = stored()
    trees = {name: yaml.safe_load(entries("machines")[name].read_text()) for name in SERVERS}
    for precision, rates in fit(runs).items():
        misses = abs(left_out(runs, precision))
        usual = np.quantile(misses, 0.9)
        error = round(math.exp(math.hypot(usual, math.log(_OTHER_CPU[precision]))), 2)
        times_s = {key: getattr(rates, f"{key}_s") for key in _KEYS}
        values = {key: time_text(seconds) for key, seconds in times_s.items() if seconds}
        text = f"Fitted to {len(misses)} CPU times of CNNs and transformers in {_TIMED_ON}"
        fitted = {"basis": "measured", "range": [round(1 / error, 2), error], "source": text}
        text = (
            f"The p90 with whole families left out, {math.exp(usual):.2f}, widened for another CPU"
        )
        widened = {"basis": "assumed", "range": [1, 1.5], "source": text}
        for tree in trees.values():
            if precision == "int8":
                tree["cpu"]["int8"] = values | {"error": error}
                tree["sources"] |= {"cpu.int8": fitted, "cpu.int8.error": widened}
                continue
            tree["compute"] |= {f"kernel_{key}": value for key, value in values.items()}
            tree["compute"]["kernel_error"] = error
            tree["sources"] |= {f"compute.kernel_{key}": fitted for key in values}
            tree["sources"]["compute.kernel_error"] = widened
    return trees
