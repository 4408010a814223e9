"""The power of each unit, from metered convolutions.

The other phones' CPUs and GPUs are scaled from the metered phone by assumed factors.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from devices.kernels import Threads, phases_of
from devices.specs.kernels import Rates
from devices.specs.machine import Machine
from profiler.models.layered.measurements import TYPICAL
from profiler.scenario.overlay import entry
from tools.refit import plan
from tools.refit.rates import least_squares
from tools.refit.reference import Convolution, Setting

PRECISIONS = {"cpu": "fp32", "gpu": "fp16"}
"""The source does not state them. These are TFLite's defaults."""
_DRAWS = ("mac_draw", "weight_draw", "output_draw", "call_draw")
_LEAST_W = (0.3, 0.3, 0.3, 0.0)
"""Moving data cannot be free, but a GPU may idle while it is called."""
_CITATION = "DeepEn2023's metered convolutions, on a phone of the Pixel 4's class"


@cache
def _machine(name: str) -> Machine:
    return Machine.model_validate(entry("device", name))


def _one_core_w(name: str) -> float:
    cpu = _machine(name).cpu
    return cpu.active_w + cpu.steps[-1].power_w


def fit_powers(
    convolutions: Sequence[Convolution], rates: Mapping[Setting, Rates]
) -> dict[str, dict[str, float]]:
    """By unit, the fields that make the metered phone's energy right."""
    awake_w = _machine(plan.METERED).awake_w
    found = {}
    for unit, precision in PRECISIONS.items():
        own = rates[Setting(plan.METERED, unit, precision)]
        metered = [one for one in convolutions if one.unit == unit]
        phases_s = np.array([phases_of(own, one.work, Threads()) for one in metered])
        joules = np.array([one.joules for one in metered])
        if unit == "cpu":
            # One power fits a CPU as well as one for each phase does.
            phases_s = phases_s.sum(axis=1, keepdims=True)
        floors_w = awake_w + np.array(_LEAST_W[: phases_s.shape[1]])
        powers_w = least_squares(phases_s, joules, floors_w) - awake_w
        found[unit] = {"power_w": float(powers_w[0])}
        if unit == "gpu":
            typical_s = np.array(phases_of(own, TYPICAL, Threads()))
            mean_w = float(typical_s @ powers_w / typical_s.sum())
            draws = dict(zip(_DRAWS, (powers_w / mean_w).tolist(), strict=True))
            found[unit] = {"power_w": mean_w, **draws}
    return found


def powers_of(setting: Setting, metered: Mapping[str, dict[str, float]]) -> dict[str, float]:
    """The power fields of any phone's unit."""
    if setting.unit == "npu":
        return {"power_w": plan.NPU_W}
    fields = metered[setting.unit]
    watts = fields["power_w"]
    if setting.machine == plan.METERED:
        return fields
    if setting.unit == "gpu":
        # Another GPU's time is divided otherwise among the phases, so it takes only the mean.
        return {"power_w": watts * plan.GPU_POWERS.get(setting.machine, 1)}
    # Vector pipes and memory add to a core's plain power: in proportion, but by no more watts.
    own_w = _one_core_w(setting.machine)
    metered_w = _one_core_w(plan.METERED)
    return fields | {"power_w": own_w + (watts - metered_w) * min(own_w / metered_w, 1)}


def sources_of(setting: Setting) -> dict[str, tuple[str, list[float], str]]:
    """The basis, range and source of each of those fields."""
    if setting.unit == "npu":
        return {"power_w": ("assumed", [0.3, 2.5], "No metered energy of a phone's NPU was found")}
    if setting == (plan.METERED, setting.unit, PRECISIONS[setting.unit]):
        return dict.fromkeys(
            ("power_w", *_DRAWS), ("measured", [0.67, 1.5], f"Fitted to {_CITATION}")
        )
    if setting.unit == "gpu":
        factor = plan.GPU_POWERS.get(setting.machine, 1)
        return {"power_w": ("assumed", [0.5, 2], f"The Pixel 4's, times a guessed {factor:g}")}
    text = "Its top clock step, plus what fp32 kernels add to that on the Pixel 4"
    return {"power_w": ("assumed", [0.6, 1.6], text)}
