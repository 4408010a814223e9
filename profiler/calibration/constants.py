"""The constants of a device, a link and a server, as things that could be wrong by a factor."""

from collections.abc import Iterator
from typing import NamedTuple

from devices.specs.base import Entry, Source
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import numbers_under, value_at, with_value

STEPS = "device.cpu.steps"
"""The powers of all clock steps count as one constant."""
_GROUPS = {
    "device": (
        "cpu.active",
        "compute",
        "storage",
        "cold",
        "loading",
        "heat",
        "language",
        "idle",
        "awake",
        "wifi",
    ),
    "link": ("rtt", "up", "down", "jitter", "sleep_after", "beacon", "power_factor", "radio"),
    "server": ("compute", "storage.rate", "cold", "language", "api"),
}
_UNITS = ("cpu.fp16", "cpu.int8", "gpu", "npu")
_NOT_CONSTANTS = (
    "stall",
    "scaling",
    "parallel",
    "pace",
    "error",
    "quick",
    "_share",
    "chunk",
    "price",
)
"""How the paths end of shares, and of what describes the rates' errors."""
_HALVINGS = 11


class Constant(NamedTuple):
    """A constant's dotted path in the scenario, and its source unless it is a user's own."""

    path: str
    source: Source | None

    @property
    def assumed(self) -> bool:
        """Whether it is neither measured nor published."""
        return self.source is not None and self.source.basis == "assumed"

    @property
    def plausible(self) -> tuple[float, float]:
        """The ends of its range, as multiples of the value."""
        return (self.source and self.source.range) or (1.0, 1.0)

    def scaled(self, scenario: Scenario, factor: float) -> Scenario:
        """By that factor, or as near to it as makes sense.

        A radio, for one, never draws less awake than asleep.
        """
        try:
            return self._times(scenario, factor)
        except SettingError:
            return self._nearest(scenario, factor)

    def _nearest(self, scenario: Scenario, factor: float) -> Scenario:
        reached = scenario
        low = 0.0
        high = 1.0
        for _ in range(_HALVINGS):
            share = (low + high) / 2
            try:
                reached = self._times(scenario, factor**share)
            except SettingError:
                high = share
            else:
                low = share
        return reached

    def _times(self, scenario: Scenario, factor: float) -> Scenario:
        if self.path != STEPS:
            return with_value(scenario, self.path, value_at(scenario, self.path) * factor)
        steps = tuple(
            step.model_copy(update={"power_w": step.power_w * factor})
            for step in scenario.device.cpu.steps
        )
        return with_value(scenario, STEPS, steps)


def source_of(scenario: Scenario, path: str) -> Source | None:
    """The source of the constant at a path such as `link.rtt`."""
    owner, _, inner = path.partition(".")
    entry: Entry = getattr(scenario, owner)
    return entry.source_of(inner)


def constants_of(scenario: Scenario, chosen: set[str]) -> Iterator[Constant]:
    """All that are not zero, but for the `chosen` paths, which the user is varying."""
    paths = [STEPS]
    for owner, keys in _GROUPS.items():
        for key in keys:
            paths += [path for path, value in numbers_under(scenario, f"{owner}.{key}") if value]
    if scenario.link.vary:
        paths += [path for path, _ in numbers_under(scenario, "link.spread")]
    for owner in ("device", "server"):
        for key in _UNITS:
            if _has(scenario, owner, key):
                paths += [
                    path for path, value in numbers_under(scenario, f"{owner}.{key}") if value
                ]
    for path in paths:
        if path not in chosen and not path.endswith(_NOT_CONSTANTS):
            yield Constant(path, source_of(scenario, path))


def _has(scenario: Scenario, owner: str, key: str) -> bool:
    machine = getattr(scenario, owner)
    unit, _, precision = key.partition(".")
    return unit in machine.units and (not precision or precision in machine.rates_on(unit))
