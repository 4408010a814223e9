"""Which machine of the catalogue a phone is, or is most like."""

import json
import math
import re
from pathlib import Path

from devices import catalogue
from devices.specs.machine import Machine
from profiler.base.errors import InputError
from profiler.base.outputs import write_file
from profiler.calibration.android.phone import AdbPhone
from profiler.calibration.lenders import machine_named

_NAMES = ("ro.product.model", "ro.soc.model", "ro.board.platform")
_MEMORY_WEIGHT = 0.25
"""One chip is sold with several sizes of memory, so that says less than its clocks do."""


def identify(phone: AdbPhone, folder: Path) -> tuple[Machine, str]:
    """By its name, its chip's, or else its cores, clocks and memory; with a note that says which.

    A phone that the catalogue lacks gets a file, so that its time is not taken for another's.
    """
    properties = dict(re.findall(r"\[(.+?)\]: \[(.*)\]", phone.run("getprop").text))
    names = [properties[key] for key in _NAMES if properties.get(key)]
    model = names[0] if names else "Android phone"
    if listed := catalogue.machine_for(*names):
        note = f"The phone is a {model}, for which the catalogue has {listed}."
        return machine_named(listed), note
    tops_hz = list(phone.clocks_hz().values())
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
    stem = re.sub(r"[\W_]+", "-", model.lower()).strip("-")[:60]
    file = folder / f"{stem}-phone.yaml"
    if not file.exists():
        memory = f"memory: {memory_bytes / 1e9:.1f} GB\n" if memory_bytes else ""
        write_file(file, f"base: {nearest}\ndescription: {json.dumps(model)}\n{memory}")
    return machine_named(str(file)), (
        f"The {model} is not in the catalogue. By its cores, clocks and memory the nearest is "
        f"{nearest}. Keep its machine file, {file}, with the scenario."
    )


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
