"""Puts loading and heat into the phones' files."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from devices.processor import Processor
from devices.specs.kernels import UNITS
from devices.specs.machine import Machine
from devices.specs.units import POWER, TIME
from protocol import Work
from tools.validation import heat, load_times

Tree = dict[str, Any]
HEATED = "iphone17pro"
LOADED = "snapdragon-8-elite-gen5"
"""It stands for the Galaxy S26, on which the GPU's and the NPU's loads were timed."""
_THREADS = 4
_LOADS = {
    "cpu": ([0.05, 2.5], "Fitted to four published loads on three other phones"),
    "gpu": ([0.4, 2.5], "Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`"),
    "npu": ([0.5, 4], "Fitted to seven loads of compiled models on a Galaxy S26"),
}


def put_loading(phones: dict[str, Tree], shared: Path) -> None:
    """A GPU's preparation is mostly the compiling of shaders, so it follows the CPU's speed."""
    loads = load_times.loads_of(shared)
    fits = {unit: load_times.fit(loads, unit) for unit in UNITS}
    reference_s = TIME.parse(phones[LOADED]["compute"]["mac"])
    for tree in phones.values():
        tree["loading"] = {}
        for unit in filter(tree.get, UNITS):
            scale = TIME.parse(tree["compute"]["mac"]) / reference_s if unit == "gpu" else 1
            times_s = {"fixed": fits[unit].fixed_s, "byte": fits[unit].byte_s}
            tree["loading"][unit] = {
                key: TIME.show(scale * seconds) for key, seconds in times_s.items() if seconds
            }
            tree["sources"][f"loading.{unit}"] = _source("assumed", *_LOADS[unit])


def put_heat(phones: dict[str, Tree], shared: Path) -> None:
    """Only one phone was timed while hot. The share of its GPU's power that it kept is the power
    that every phone is taken to shed.
    """
    fitted = heat.fit(heat.runs_of(shared))
    sustained_w = fitted.kept * POWER.parse(phones[HEATED]["gpu"]["fp16"]["power"])
    for name, tree in phones.items():
        tree["heat"] = {
            "time_constant": TIME.show(fitted.time_constant_s),
            "sustained": POWER.show(sustained_w),
            "cpu_exponent": round(cpu_exponent(Machine.model_validate(tree), sustained_w), 2),
        }
        borrowed = "Borrowed from the iPhone 17 Pro, the only phone that was timed while hot"
        lag = _source("assumed", [0.4, 8], borrowed)
        limit = _source("assumed", [0.5, 2], borrowed)
        if name == HEATED:
            text = "From when two runs of language models, begun cool, slowed down"
            lag = _source("measured", [0.4, 1.5], text)
            text = f"Four runs kept {fitted.kept:.0%} of their speed; that share of its GPU's assumed power"
            limit = _source("assumed", [0.7, 1.6], text)
        text = "From its clock steps, on four threads; no CPU was timed while hot"
        others = {key: one for key, one in tree["sources"].items() if not key.startswith("heat.")}
        tree["sources"] = others | {
            "heat.time_constant": lag,
            "heat.sustained": limit,
            "heat.cpu_exponent": _source("assumed", [0.8, 2], text),
        }
        _put_borrowed_ranges(tree["sources"])


def cpu_exponent(phone: Machine, sustained_w: float) -> float:
    """From the best speed of four threads within that power, or half their own if that is less."""
    work = Work(kernel_macs=1e9)
    costs = [
        Processor(phone.model_copy(update={"threads": _THREADS, "clock_hz": clock_hz}))[work]
        for clock_hz in np.linspace(phone.cpu.steps[0].clock_hz, phone.cpu.steps[-1].clock_hz, 200)
    ]
    cool = costs[-1]
    cool_w = cool.unit_j / cool.seconds
    hot_w = min(sustained_w, cool_w / 2)
    hot_s = min(max(cost.seconds, cost.unit_j / hot_w) for cost in costs)
    return math.log(hot_s / cool.seconds) / math.log(cool_w / hot_w)


def _put_borrowed_ranges(sources: Tree) -> None:
    """Every phone has these two from other hardware."""
    sources["compute.scaling"]["range"] = [0.5, 2.5]
    text = "Borrowed from Qualcomm's 3,000 mAh reference cell"
    sources["battery.resistance"] = _source("assumed", [0.5, 2], text)


def _source(basis: str, span: list[float], text: str) -> Tree:
    return {"basis": basis, "range": list(span), "source": text}
