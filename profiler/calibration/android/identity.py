"""Which machine of the catalogue a phone is, or is most like."""

import math
import re
from typing import NamedTuple

from devices import catalogue
from devices.specs.machine import Machine
from profiler.base.errors import InputError
from profiler.calibration.android.clocks import clocks_hz
from profiler.calibration.android.phone import AdbPhone
from profiler.calibration.lenders import machine_named

_NAMES = ("ro.product.model", "ro.soc.model", "ro.board.platform")
_MEMORY_WEIGHT = 0.25
"""One chip is sold with several sizes of memory, so that says less than its clocks do."""


class Identity(NamedTuple):
    """What a phone says of itself, and the catalogue's machine for it."""

    model: str
    machine: str
    is_listed: bool
    """Whether that machine is this phone or has its chip, and is not merely the nearest."""
    memory_bytes: int | None = None


def identify(phone: AdbPhone) -> Identity:
    """By its name, its chip's, or else its cores, clocks and memory."""
    properties = dict(re.findall(r"\[(.+?)\]: \[(.*)\]", phone.run("getprop").text))
    names = [properties[key] for key in _NAMES if properties.get(key)]
    model = names[0] if names else "Android phone"
    if listed := catalogue.machine_for(*names):
        return Identity(model, listed, is_listed=True)
    tops_hz = list(clocks_hz(phone).values())
    if not tops_hz:
        raise InputError(
            f"the {model} is not in the catalogue, and hides its clocks; name the machine that is "
            "most like it with --on NAME. `profiler devices list` shows them"
        )
    total = re.search(r"MemTotal: *([1-9]\d*) kB", phone.run("cat /proc/meminfo").text)
    memory_bytes = int(total[1]) * 1024 if total else None
    nearest = min(
        catalogue.android_phones(),
        key=lambda name: _distance(machine_named(name), tops_hz, memory_bytes),
    )
    return Identity(model, nearest, False, memory_bytes)


def _distance(machine: Machine, tops_hz: list[float], memory_bytes: int | None) -> float:
    """In the number of cores, the fastest clock, the mean clock and the memory, as ratios."""
    cpu = machine.cpu
    own_hz = [one.clock_hz for one in cpu.clusters for _ in range(one.cores)]
    own_hz = own_hz or [cpu.steps[-1].clock_hz] * cpu.cores
    ratios = [
        len(own_hz) / len(tops_hz),
        max(own_hz) / max(tops_hz),
        (sum(own_hz) / len(own_hz)) / (sum(tops_hz) / len(tops_hz)),
    ]
    if memory_bytes and machine.memory_bytes:
        ratios.append((machine.memory_bytes / memory_bytes) ** _MEMORY_WEIGHT)
    return math.hypot(*map(math.log, ratios))
