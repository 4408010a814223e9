"""The unit that a delegate, an execution provider or one of their backends runs on."""

import re
from typing import NamedTuple

from devices.specs.kernels import Unit

_UNITS: dict[Unit, str] = {
    "cpu": r"cpu|xnnpack|flex|reference|^acl$|dnnl",
    "gpu": r"gpu|metal|open[cg]l|vulkan|_[cg]l$|ml_?drift|-armnn$|^armnn$|cuda|tensorrt|^dml$",
    "npu": r"npu|tpu|dsp|htp|hta|hexagon|qnn|dispatch|neu?t?ron|mdla|ethos|vx_?delegate|core_?ml",
}


class Ran(NamedTuple):
    """What ran a model."""

    unit: Unit | None
    delegate: str | None = None
    """None if it was the runtime's own kernels, or the log does not say."""
    notes: tuple[str, ...] = ()


def unit_named(name: str) -> Unit | None:
    """None for one that makes its own choice, as NNAPI does."""
    units = (unit for unit, marks in _UNITS.items() if re.search(marks, name, re.IGNORECASE))
    return next(units, None)


def delegated(name: str, backend: str | None = None, part: str | None = None) -> Ran:
    """`backend` is the one that it was told to use, and `part` what it ran, if not all."""
    unit = unit_named(backend or name)
    notes = []
    if not unit:
        notes.append(f"{name} ran it, on a unit of its own choice.")
    elif re.search("core_?ml|qnn", backend or name, re.IGNORECASE):
        notes.append(f"{name} is taken to have used the npu, as it usually does.")
    if part and unit != "cpu":
        notes.append(
            f"{name} ran only {part}, and the CPU the rest. The time covers both, "
            "but its energy is counted as if one unit did it all."
        )
    return Ran(unit, name, tuple(notes))
