"""Fits the rates of machines that answer one request at a time.

Each kind of unit first gets the shares of its chips' peaks that suit all timed phones. A timed
phone then leans towards those, and a phone that was not timed takes them as they are.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import yaml
from scipy.optimize import least_squares

from devices.catalogue import entries
from devices.language import passes_s
from devices.specs.language import TokenRates
from devices.specs.machine import Machine
from tools.refit.language import plan
from tools.refit.language.reference import Speed


class Shares(NamedTuple):
    """What a unit reaches of its memory's and its arithmetic's peak, and a pass's fixed time."""

    memory: float
    arithmetic: float
    pass_s: float


GUESS = Shares(0.6, 0.4, 2e-3)
_LEANING = 0.15
"""A share that is off from its relatives' counts as much as a row that is off by this of that."""
_OUTLIER = 0.2


@cache
def machine_of(name: str) -> Machine:
    """As the catalogue has it."""
    return Machine.model_validate(yaml.safe_load(entries("machines")[name].read_text()))


@cache
def peak_of(name: str, unit: str) -> float:
    """Multiply-adds a second. A CPU's are those of its int8 convolutions, on the usual threads."""
    if unit != "cpu":
        return getattr(plan.CHIPS[name], unit)
    cpu = machine_of(name).cpu
    cores = sum(one.cores / one.slowdown for one in cpu.clusters_of(plan.CPU_THREADS))
    return cores / cpu.int8.mac_s


def rates_of(shares: Shares, name: str, unit: str) -> TokenRates:
    """On a CPU, what is not quantised is as much slower as its fp32 convolutions are.

    That is attention, and weights of 16 bits. A CPU multiplies while it reads: the timed ones
    decode as many bytes a second in 16 bits as in 4.
    """
    mac_s = 1 / (shares.arithmetic * peak_of(name, unit))
    more = {}
    if unit == "cpu":
        machine = machine_of(name)
        more["wide_mac_s"] = mac_s * machine.compute.kernel_mac_s / machine.cpu.int8.mac_s
        more["attention_s"] = more["wide_mac_s"] - mac_s
        more["overlap"] = 1
    if unit == "npu":
        more["chunk"] = plan.NPU_CHUNK
    memory_rate = shares.memory * plan.CHIPS[name].bandwidth
    return TokenRates.model_construct(
        memory_rate_bytes_per_s=memory_rate, mac_s=mac_s, pass_s=shares.pass_s, **more
    )


@cache
def fit_shares(rows: tuple[Speed, ...], prior: Shares) -> Shares:
    """Robust, on the logarithms. Each machine counts the same, however many rows it has."""
    if not rows:
        return prior
    counts = Counter((row.machine, row.unit) for row in rows)
    votes = np.array([len(rows) / len(counts) / counts[row.machine, row.unit] for row in rows])

    def misses(logarithms: np.ndarray) -> np.ndarray:
        shares = Shares(*np.exp(logarithms).tolist())
        rates = {key: rates_of(shares, *key) for key in counts}
        ratios = [passes_s(rates[row.machine, row.unit], row.work) / row.seconds for row in rows]
        leaning = _LEANING * (logarithms - np.log(prior))
        return np.concatenate([np.sqrt(votes) * np.log(ratios), leaning])

    highest = np.log([plan.MOST_OF_PEAK, plan.MOST_OF_PEAK, 1])
    start = np.minimum(np.log(prior), highest - 0.01)
    found = least_squares(misses, start, bounds=(-20, highest), loss="soft_l1", f_scale=_OUTLIER)
    return Shares(*np.exp(found.x).tolist())


def usual_shares(rows: Sequence[Speed], name: str, unit: str) -> Shares:
    """Of the timed phones that have such a unit.

    Apple's GPUs reach twice the share of their memory that Android's do, so those are kept apart.
    """
    alike = tuple(row for row in rows if row.unit == unit and row.machine in plan.PHONES)
    kin = tuple(row for row in alike if plan.is_iphone(row.machine) == plan.is_iphone(name))
    pooled = fit_shares(alike, GUESS)
    return fit_shares(kin, pooled) if unit == "gpu" else pooled


def fit(rows: Sequence[Speed], name: str, unit: str) -> TokenRates:
    """One unit's rates."""
    own = tuple(row for row in rows if (row.machine, row.unit) == (name, unit))
    return rates_of(fit_shares(own, usual_shares(rows, name, unit)), name, unit)


def models_left_out(rows: Sequence[Speed]) -> list[float]:
    """Each row's price over its time, with all models of its size left out on every phone."""

    @cache
    def without(parameters: float, name: str, unit: str) -> TokenRates:
        return fit([row for row in rows if row.parameters != parameters], name, unit)

    return [_ratio(without(row.parameters, row.machine, row.unit), row) for row in rows]


def phones_left_out(rows: Sequence[Speed]) -> list[float]:
    """The same with its phone left out, which is how a phone that was not timed is priced."""

    @cache
    def without(name: str, unit: str) -> TokenRates:
        return fit([row for row in rows if row.machine != name], name, unit)

    return [_ratio(without(row.machine, row.unit), row) for row in rows]


def _ratio(rates: TokenRates, row: Speed) -> float:
    return passes_s(rates, row.work) / row.seconds
