"""What every fit ends in: new values for some settings, each with where it comes from."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from devices.specs.base import Entry, Source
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
            if not isinstance(spec, Entry):
                owner, _, constant = path.partition(".")
                table = f"{owner}.sources"
            spec = with_value(spec, table, value_at(spec, table) | {constant: source})
    return spec


def rounded(value: float, digits: int) -> float:
    """To so many significant digits, as a file should state it."""
    return float(f"{value:.{digits}g}")
