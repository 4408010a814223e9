"""The cases of a sweep."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devices.specs.base import Entry, Spec
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, with_value

MAX_CASES = 1_000_000


class Case(NamedTuple):
    values: dict[str, Any]
    """By swept path, in SI units."""
    scenario: Scenario
    """With those values in place, and no sweep."""


def case_count(scenario: Scenario) -> int:
    return sum(math.prod(map(len, grid.values())) for grid in scenario.sweep) or 1


def cases(scenario: Scenario) -> Iterator[Case]:
    """In order: the last path of a grid varies fastest."""
    plain = scenario.model_copy(update={"sweep": ()})
    for grid in scenario.sweep or ({},):
        yield from _grid(plain, list(grid.items()), {}, [])


def _grid(
    scenario: Scenario, axes: list[tuple[str, tuple[Any, ...]]], values: dict[str, Any], applied: list[tuple[str, Any]]
) -> Iterator[Case]:
    if not axes:
        yield Case(values, scenario)
        return
    path, raws = axes[0]
    setting = setting_at(scenario, path)
    inner = [(earlier, value) for earlier, value in applied if earlier.startswith(f"{path}.")]
    for raw in raws:
        value = setting.parse(raw)
        changed = with_value(scenario, path, value)
        for earlier, kept in inner:  # a whole link does not undo a swept link.rtt
            changed = with_value(changed, earlier, kept)
        label = value.name if isinstance(value, Entry) else raw if isinstance(value, Spec | tuple | Path) else value
        yield from _grid(changed, axes[1:], values | {path: label}, [*applied, (path, value)])
