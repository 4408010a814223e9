"""The rates of matrix products, as today's runtimes run them.

TFLite 2.15 ran the operators between a transformer's products in plain loops, which cost 6 to 15
times as much for a value as writing a convolution's output. Today's runtimes have tuned kernels for
them. So these rates follow from a unit's other rates, and no old time of a transformer is fitted.

A CPU multiplies matrices as fast as it convolves, or on its matrix unit if it has one. A GPU
multiplies them as fast as it reads a language model's prompt, and no slower than it convolves.
Where no decoder was timed on an NPU, its step is taken to reach 60% of the memory's bandwidth.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.optimize import minimize_scalar

from devices.kernels import counted_s
from devices.specs.kernels import Rates
from tools.refit import plan
from tools.refit.language.phones import GUESS
from tools.refit.language.plan import CHIPS
from tools.refit.rates import TIMES, votes_of
from tools.refit.reference import Run, Setting, shipped, threads_of

_BYTES = {"fp16": 2, "int8": 1}
_NOISE = 0.25
"""How far a family's times usually are from right rates, as a logarithm."""


@cache
def floor_s(setting: Setting) -> float:
    """The least time that a multiply-add could take, without a matrix unit."""
    if setting.unit != "cpu":
        return 1 / plan.ACCELERATOR_PEAKS.get(" ".join(setting), np.inf)
    fastest = shipped(setting.machine).cpu.clusters[0]
    return 1 / (getattr(plan.PEAKS[fastest.name], setting.precision) * fastest.clock_hz)


def matrix_floor_s(setting: Setting) -> float | None:
    """The same on the CPU's matrix unit, if it has one."""
    fastest = shipped(setting.machine).cpu.clusters[0]
    peak = setting.unit == "cpu" and plan.MATRIX_UNITS.get(fastest.name)
    return 1 / (getattr(peak, setting.precision) * fastest.clock_hz) if peak else None


def has_decoders(runs: Sequence[Run]) -> bool:
    """Whether a step of a decoder is among them."""
    return any(run.work.kernel_streamed > run.work.kernel_macs / 2 for run in runs)


def completed(setting: Setting, rates: Rates, runs: Sequence[Run]) -> Rates:
    """With the rates that the unit's own `runs` do not give."""
    if setting.unit in ("npu", "dsp"):
        if has_decoders(runs):
            return rates
        value_s = _BYTES[setting.precision] / (GUESS.memory * CHIPS[setting.machine].bandwidth)
        return rates.model_copy(update={"streamed_s": max(value_s - rates.weight_s, 0)})
    # One more operator reads and writes each product's values: a softmax, a GELU or a normalisation.
    changes = {"dense_s": rates.mac_s, "dense_output_s": rates.output_s}
    if setting.unit == "gpu":
        changes["dense_s"] = min(rates.mac_s, shipped(setting.machine).language.gpu.mac_s)
    elif matrix_s := matrix_floor_s(setting):
        changes |= {"dense_s": matrix_s / plan.MATRIX_SHARE, "dense_parallel": 0.0}
    else:
        changes["dense_parallel"] = rates.parallel
    rates = rates.model_copy(update=changes)
    if setting not in plan.CORRECTED:
        return rates
    others = [name for name in TIMES if name != "dense_s"]
    rates = _corrected(rates, others, [run for run in runs if not run.work.kernel_dense])
    rates = _corrected(rates, ["dense_s"], [run for run in runs if run.work.kernel_dense])
    least_s = matrix_floor_s(setting) or floor_s(setting)
    return rates.model_copy(update={"dense_s": max(rates.dense_s, least_s)})


def _corrected(rates: Rates, names: Sequence[str], runs: Sequence[Run]) -> Rates:
    """Scales some rates by one factor, which weighs a few times against the error of a guess."""
    if not runs:
        return rates

    def scaled(logarithm: float) -> Rates:
        factor = float(np.exp(logarithm))
        return rates.model_copy(update={name: getattr(rates, name) * factor for name in names})

    def loss(logarithm: float) -> float:
        own = scaled(logarithm)
        ratios = [
            counted_s(own, run.work, threads_of(run.setting.machine, run.threads)) / run.seconds
            for run in runs
        ]
        misses = np.log(ratios) / _NOISE
        return votes_of(runs) @ misses**2 + (logarithm / np.log(plan.DERIVED_ERROR)) ** 2

    return scaled(minimize_scalar(loss, bounds=(-2, 2), method="bounded").x)
