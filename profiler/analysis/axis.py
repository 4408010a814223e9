"""A numeric setting as a line to search along."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from profiler.analysis.bisection import between
from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import Setting, setting_at, value_at
from profiler.sweeps.tasks import use_for

_RANGES = {
    "model.hidden": (10, 100_000),
    "dataset.features": (2, 100_000),
    "dataset.classes": (2, 1000),
    "link.rtt": (0, 1),
    "link.up": (1e4, 1e9),
    "link.down": (1e4, 1e9),
    "link.loss": (0, 0.1),
    "link.mcs": (0, 9),
    "link.interval": (0.0075, 4),
    "link.payload": (20, 244),
    "link.packets_per_event": (1, 40),
    "workload.interval": (1e-3, 3600),
    "workload.in_flight": (1, 32),
    "workload.phones": (1, 1000),
}
_SPAN = 100
"""Any other setting is searched this many times below and above its value."""


@dataclass(frozen=True)
class Axis:
    """A setting, and the ends of the stretch to search, in SI units."""

    setting: Setting
    low: float
    high: float

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        path: str,
        low: object = None,
        high: object = None,
        cover: tuple[object, ...] = (),
    ) -> Self:
        """`low` and `high` are written as in a file. A default range takes in all of `cover`."""
        setting = setting_at(scenario, path)
        if not setting.number:
            raise SettingError(
                path,
                "not a number, so there is nothing to search along; compare its values in a sweep",
            )
        if scenario.link.events and path in ("link.rtt", "link.up", "link.down"):
            raise SettingError(path, "on Bluetooth it follows from the events; try link.interval")
        ends: list[Any] = [None if end is None else setting.parse(end) for end in (low, high)]
        if None in ends:
            default = cls(setting, *_default_range(scenario, setting, cover))._valid_part(scenario)
            ends = [
                default.low if ends[0] is None else ends[0],
                default.high if ends[1] is None else ends[1],
            ]
        axis = cls(setting, *ends)
        if axis.low >= axis.high:
            span = f"{setting.show(axis.low)} to {setting.show(axis.high)}"
            raise SettingError(path, f"the range {span} is empty; {_cure(low, high)}")
        for end in (axis.low, axis.high):
            _check(axis.at(scenario, end))
        return axis

    @property
    def whole(self) -> bool:
        """Whether the setting takes only whole numbers."""
        return self.setting.number is int

    def at(self, scenario: Scenario, value: float) -> Scenario:
        """The scenario with the setting at that value."""
        return models_of(scenario).moved(self.setting.path, self.snap(value))

    def snap(self, value: float) -> float:
        """The nearest value on the axis."""
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else float(value)

    def refine(self, values: set[float], precision: Callable[[float, float], float | None]) -> None:
        """Add values until each stretch between two is as narrow as it need be.

        `precision` gives that relative width for a stretch, or None if it is of no interest.
        """
        stretches = deque(pairwise(sorted(values)))
        while stretches:
            low, high = stretches.popleft()
            wanted = precision(low, high)
            if wanted and high > self.high * 1e-7:
                middle = between(low, high, wanted, whole=self.whole)
                if middle is not None:
                    values.add(middle)
                    stretches += [(low, middle), (middle, high)]

    def grid(self, points: int) -> list[float]:
        """About so many values from end to end, evenly spaced on a logarithmic scale."""
        low = self.low or (1 if self.whole else self.high / 1e4)
        inner = (
            self.snap(low * (self.high / low) ** (i / (points - 1))) for i in range(points - 1)
        )
        return sorted({self.snap(self.low), *inner, self.snap(self.high)})

    def _valid_part(self, scenario: Scenario) -> Self:
        valid = []
        for value in self.grid(64):
            try:
                _check(self.at(scenario, self.setting.parse(self.setting.write(value))))
            except SettingError:
                continue
            valid.append(value)
        return type(self)(self.setting, valid[0], valid[-1]) if valid else self


def _cure(low: object, high: object) -> str:
    """For an empty range, by which of its ends the user gave."""
    if low is None and high is None:
        return "it has just one value"
    if low is None or high is None:
        return "give both --from and --to"
    return "--from must be below --to"


def _check(scenario: Scenario) -> None:
    check_case(scenario)
    models_of(scenario).check_use(use_for(scenario, PRICED))


def _default_range(
    scenario: Scenario, setting: Setting, cover: tuple[object, ...]
) -> tuple[float, float]:
    path = setting.path
    value = value_at(scenario, path)
    if path in ("device.clock", "server.clock"):
        steps = value_at(scenario, path.replace("clock", "cpu.steps"))
        return steps[0].clock_hz, steps[-1].clock_hz
    known = models_of(scenario).range_of(path) or _RANGES.get(path)
    if not (known or (isinstance(value, int | float) and value)):
        raise SettingError(
            path, "has no value to search around; give the range with --from and --to"
        )
    low, high = known or (value / _SPAN, value * _SPAN)
    listed = [setting.parse(one) for one in cover if not isinstance(one, dict)]
    covered = [item for item in (value, *listed) if isinstance(item, int | float)]
    ends = [low, high, *covered]
    if setting.number is int:
        return math.ceil(min(ends)), math.floor(max(ends))
    return min(ends), max(ends)
