"""The meters on a phone's power rails, which Pixels have from the 6 on.

The battery's current is no substitute. Its unit and sign differ between phones, and on USB it is
only the net flow.
"""

import re
from typing import NamedTuple

from devices.specs.kernels import Unit
from profiler.calibration.android.phone import AdbPhone

_FILES = "cat /sys/bus/iio/devices/iio:device*/energy_value"
_SERVICE = "cat /proc/uptime; dumpsys android.hardware.power.stats.IPowerStats/default"
_OF_UNIT: dict[Unit, str] = {"cpu": "CPU", "gpu": "G3D|GPU", "npu": "TPU|NPU"}
_NOT_THE_MODEL = re.compile("VBATT|VSYS|DISP|MODEM|RFFE|MMWAVE|WLAN|CAM|GNSS|GPS", re.IGNORECASE)
"""The whole battery, which holds the others again; and the screen, the radios and the cameras."""
_LEAST_SHARE = 0.05
"""The rails of a unit that works take at least this share of the added energy."""


class Unmetered(Exception):
    """Says why the rails do not give an inference's energy."""


class Count(NamedTuple):
    """A rail's energy over a time. A reading counts both from the phone's start."""

    joules: float
    seconds: float


Rails = dict[str, Count]


def read_rails(phone: AdbPhone) -> Rails:
    """The files need root, and the service does not. Rails with no CPU among them are fakes."""
    found = re.findall(r"CH\d+\(T=(\d+)\)\[(.+?)\], (\d+)", phone.run(_FILES).text)
    rails = {name: Count(int(uj) / 1e6, int(ms) / 1e3) for ms, name, uj in found}
    if not rails:
        text = phone.run(_SERVICE).text
        if uptime := re.match(r"\d+\.\d+", text):
            found = re.findall(r"\[(\S+)\]:.* (\d+\.\d+) mWs", text.partition("energy meter")[2])
            rails = {name: Count(float(mws) / 1e3, float(uptime[0])) for name, mws in found}
    if not any(_is_of("cpu", name) for name in rails):
        return {}
    return {name: count for name, count in rails.items() if not _NOT_THE_MODEL.search(name)}


def between(before: Rails, now: Rails) -> Rails:
    """What each rail counted from one reading to another."""
    if now.keys() != before.keys():
        raise Unmetered("the rails could not be read every time")
    spell = {
        name: Count(now[name].joules - old.joules, now[name].seconds - old.seconds)
        for name, old in before.items()
    }
    if any(count.joules < 0 or count.seconds <= 0 for count in spell.values()):
        raise Unmetered("a rail's counter stood still or started again")
    return spell


def added_j(unit: Unit, idle: Rails, short: Rails, long: Rails) -> float:
    """What a long run took beyond a short one, above idle. The model's load cancels."""
    added = {}
    for name, rest in idle.items():
        idle_j = rest.joules / rest.seconds * (long[name].seconds - short[name].seconds)
        added[name] = long[name].joules - short[name].joules - idle_j
    total_j = sum(added.values())
    own_j = sum(joules for name, joules in added.items() if _is_of(unit, name))
    if total_j <= 0 or own_j < _LEAST_SHARE * total_j:
        raise Unmetered(f"the {unit}'s rail stayed flat, or it has none")
    return total_j


def _is_of(unit: Unit, rail: str) -> bool:
    return bool(re.search(_OF_UNIT[unit], rail, re.IGNORECASE))
