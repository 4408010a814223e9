"""The cases of a sweep."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devices.specs.base import Entry, Spec
from profiler.scenario.documents import Tree
from profiler.scenario.overlay import covers
from profiler.scenario.percentiles import OverPlaces, is_over_places, over_places
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import Setting, setting_at, value_at, with_value

MAX_CASES = 250_000


class Case(NamedTuple):
    """One point of a sweep."""

    values: Tree
    """By swept path, in SI units."""
    scenario: Scenario
    """With those values in place, and no sweep."""


def case_count(scenario: Scenario) -> int:
    """How many cases `cases` would give."""
    return sum(math.prod(map(len, grid.values())) for grid in scenario.sweep) or 1


def cases(scenario: Scenario) -> Iterator[Case]:
    """In order: the last path of a grid varies fastest."""
    plain = scenario.model_copy(update={"sweep": ()})
    for grid in scenario.sweep or ({},):
        yield from grid_cases(plain, grid)


def grid_cases(plain: Scenario, grid: dict[str, tuple[Any, ...]]) -> Iterator[Case]:
    """The cases of one grid over a scenario that has no sweep."""
    axes = list(grid.items())
    parsed: dict[tuple[str, int], list[tuple[Any, Any]]] = {}

    def choices(scenario: Scenario, path: str, raws: tuple[Any, ...]) -> list[tuple[Any, Any]]:
        """Each value as written and as parsed. An outer axis may change the type at this path."""
        setting = setting_at(scenario, path)
        key = (path, id(setting))
        if key not in parsed:
            parsed[key] = [(raw, _parsed(setting, raw)) for raw in raws]
        return parsed[key]

    def walk(scenario: Scenario, labels: Tree, values: Tree, doubts: list[str]) -> Iterator[Case]:
        if len(labels) == len(axes):
            for path in doubts:
                with_value(scenario, path, value_at(scenario, path))
            yield Case(labels, scenario)
            return
        path, raws = axes[len(labels)]
        # A whole link does not undo a swept link.rtt.
        inner = {
            earlier: value for earlier, value in values.items() if earlier.startswith(f"{path}.")
        }
        for raw, value in choices(scenario, path, raws):
            changed, doubted = _tried(scenario, {path: value, **inner})
            labelled = labels | {path: _label(raw, value)}
            yield from walk(changed, labelled, values | {path: value}, doubts + doubted)

    return walk(_with_scope(plain, list(grid)), {}, {}, [])


def _parsed(setting: Setting, raw: Any) -> Any:
    if is_over_places(setting.path, raw):
        return over_places(setting.path.removeprefix("link."), raw)
    return setting.parse(raw)


def _with_scope(scenario: Scenario, paths: list[str]) -> Scenario:
    """A swept setting counts as given. A whole device or link is then known only by its name."""
    scopes = {}
    for key, scope in scenario.scope.items():
        swept = [path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")]
        if key not in paths:
            settings = tuple(dict.fromkeys([*scope.settings, *swept]))
            scopes[key] = scope.model_copy(update={"settings": settings})
    return scenario.model_copy(update={"scope": scopes})


def _tried(scenario: Scenario, values: Tree) -> tuple[Scenario, list[str]]:
    """With the values, and the paths that failed their check. A later axis may put those right."""
    doubted = []
    for path, value in values.items():
        if isinstance(value, OverPlaces):
            scenario = _with_places(scenario, path.removeprefix("link."), value)
            continue
        try:
            scenario = with_value(scenario, path, value)
        except SettingError:
            scenario = with_value(scenario, path, value, check=False)
            doubted.append(path)
    return scenario, doubted


def _with_places(scenario: Scenario, key: str, value: OverPlaces) -> Scenario:
    """The percentiles are the user's own, so they are exact, and count as given."""
    path = f"places.{key}"
    sources = {name: one for name, one in scenario.link.sources.items() if not covers(path, name)}
    scenario = with_value(scenario, f"link.{key}", value.median)
    scenario = with_value(scenario, f"link.{path}", value.multiples)
    scenario = with_value(scenario, "link.sources", sources | {path: None})
    return _with_scope(scenario, [f"link.{path}.{name}" for name, _ in value.multiples])


def _label(raw: Any, value: Any) -> Any:
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, Entry):
        return value.name
    return raw if isinstance(value, Spec | tuple | Path) else value
