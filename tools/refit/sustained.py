"""Puts loading and heat into the phones' files."""

from pathlib import Path
from typing import Any

from devices.specs.kernels import UNITS
from devices.specs.units import POWER, TIME
from tools.validation import heat, loading

Tree = dict[str, Any]
HEATED = "iphone17pro"
LOADED = "snapdragon-8-elite-gen5"
"""It stands for the Galaxy S26, on which the GPU's and the NPU's loads were timed."""
_LOADS = {
    "cpu": ([0.05, 2.5], "Fitted to four published loads on three other phones"),
    "gpu": ([0.4, 2.5], "Fitted to seven loads on a Galaxy S26, and scaled by `compute.mac`"),
    "npu": ([0.5, 4], "Fitted to seven loads of compiled models on a Galaxy S26"),
}


def put_loading(phones: dict[str, Tree], shared: Path) -> None:
    """A GPU's preparation is mostly the compiling of shaders, so it follows the CPU's speed."""
    loads = loading.loads_of(shared)
    fits = {unit: loading.fit(loads, unit) for unit in UNITS}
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
    """The runs give a share of a unit's power, which the file's own powers turn into watts."""
    fitted = heat.fit(heat.runs_of(shared))
    kept_w = {
        unit: POWER.show(fitted.kept * POWER.parse(phones[HEATED][unit]["fp16"]["power"]))
        for unit in ("gpu", "npu")
    }
    for name, tree in phones.items():
        tree["heat"] = {
            "time_constant": TIME.show(fitted.time_constant_s),
            "sustained": kept_w["gpu"],
        }
        sources = tree["sources"]
        if name != HEATED:
            sources["heat.time_constant"] = _source("assumed", [0.4, 8], "As the iPhone 17 Pro")
            sources["heat.sustained"] = _source("assumed", [0.5, 2], "As the iPhone 17 Pro's GPU")
            continue
        text = "From when two runs of language models, begun cool, slowed down"
        sources["heat.time_constant"] = _source("measured", [0.4, 1.5], text)
        sources["heat.sustained"] = _source("assumed", [0.5, 2], "As its GPU")
        for unit, watts in kept_w.items():
            tree["heat"][f"{unit}_sustained"] = watts
            text = (
                f"Four runs kept {fitted.kept:.0%} of their speed; this is that share of its power"
            )
            sources[f"heat.{unit}_sustained"] = _source("measured", [0.85, 1.6], text)


def _source(basis: str, span: list[float], text: str) -> Tree:
    return {"basis": basis, "range": list(span), "source": text}
