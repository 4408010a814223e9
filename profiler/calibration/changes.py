"""What every fit ends in: new values for some settings, each with where it comes from."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import value_at, with_value

S = TypeVar("S", Scenario, Machine)


class SettingChange(NamedTuple):
    """A value in SI units, for the setting at a dotted path."""

    path: str
    value: object
    source: Source | None = None
    """With the value's range. Without one, the setting's source stays as it is."""


def applied(spec: S, changes: Iterable[SettingChange]) -> S:
    """A copy of a scenario or a machine with these values, and their sources."""
    for path, value, source in changes:
        spec = with_value(spec, path, value)
        if source:
            table = "sources"
            constant = path
            if isinstance(spec, Scenario):
                owner, _, constant = path.partition(".")
                table = f"{owner}.sources"
            spec = with_value(spec, table, value_at(spec, table) | {constant: source})
    return spec


def with_kernels(machine: Machine, times_s: dict[str, float], source: Source) -> Machine:
    """With these times of `compute`, whether it is warm or cold."""
    changes = [
        SettingChange(f"{table}.{name}", rounded(seconds, 3), source)
        for name, seconds in times_s.items()
        for table in (("compute", "cold.compute") if machine.cold else ("compute",))
    ]
    return applied(machine, changes)


def swept(scenario: Scenario) -> list[str]:
    """The paths that its sweep sets, and so would set again after any change."""
    return list(dict.fromkeys(path for grid in scenario.sweep for path in grid))


def rounded(value: float, digits: int) -> float:
    """To so many significant digits, as a file should state it."""
    return float(f"{value:.{digits}g}")
