"""The constants of a device, a link and a server, as things that could be wrong by a factor."""

import re
from contextlib import suppress
from typing import Any

from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.calibration.changes import SettingChange, rounded
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import numbers_under, value_at, with_value

STEPS = "device.cpu.steps"
"""The powers of all clock steps count as one constant."""
_GROUPS = {
    "device": "cpu.active compute storage cold loading heat language idle awake wifi",
    "link": "rtt up down jitter sleep_after beacon power_factor radio event_energy air_power",
    "server": "compute storage.rate cold language api",
}
_UNITS = ("cpu.fp16", "cpu.int8", "gpu", "npu")
_NOT_CONSTANTS = re.compile(r"(stall|scaling|parallel|pace|error|quick|_share|chunk|price)$")
"""How the paths end of shares, and of what describes the rates' errors."""
_HALVINGS = 11


def scaled(scenario: Scenario, path: str, factor: float) -> Scenario:
    """With a constant times that factor, or as near to it as makes sense.

    A radio, for one, never draws less awake than asleep.
    """
    value = value_at(scenario, path)
    with suppress(SettingError):
        return with_value(scenario, path, _times(value, factor))
    reached = scenario
    share = 0.0
    for halving in range(1, _HALVINGS + 1):
        further = share + 0.5**halving
        with suppress(SettingError):
            reached = with_value(scenario, path, _times(value, factor**further))
            share = further
    return reached


def _times(value: Any, factor: float) -> Any:
    if isinstance(value, tuple):
        return tuple(step.model_copy(update={"power_w": step.power_w * factor}) for step in value)
    return value * factor


def change_to(fitted: Scenario, path: str, source: Source) -> SettingChange:
    """The change that gives a constant the value that it has in a fitted scenario."""
    value = value_at(fitted, path)
    return SettingChange(path, value if path == STEPS else rounded(value, 5), source)


def range_of(scenario: Scenario, path: str) -> tuple[float, float]:
    """The ends of a constant's range, as multiples of its value."""
    owner, _, inner = path.partition(".")
    source = getattr(scenario, owner).source_of(inner)
    return (source and source.range) or (1.0, 1.0)


def constants_of(scenario: Scenario) -> list[str]:
    """The paths of all that are not zero."""
    groups = [f"{owner}.{key}" for owner, keys in _GROUPS.items() for key in keys.split()]
    if scenario.link.variations:
        groups.append("link.spread")
    for owner in ("device", "server"):
        groups += [f"{owner}.{key}" for key in _UNITS if _has(getattr(scenario, owner), key)]
    paths = [path for group in groups for path, value in numbers_under(scenario, group) if value]
    return [STEPS, *(path for path in paths if not _NOT_CONSTANTS.search(path))]


def _has(machine: Machine, key: str) -> bool:
    unit, _, precision = key.partition(".")
    return any(one == unit and precision in ("", *machine.rates_on(one)) for one in machine.units)
