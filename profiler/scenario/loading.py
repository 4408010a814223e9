"""From a file and settings to a scenario that is known to be runnable."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from pydantic import ValidationError

from profiler.errors import InputError
from profiler.scenario import layers
from profiler.scenario.cases import MAX_CASES, case_count, cases
from profiler.scenario.checks import check_case
from profiler.scenario.documents import parse, place_of
from profiler.scenario.problems import SettingError, from_validation
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at, with_value

Settings = Mapping[str, Any] | Iterable[str]


def load_scenario(source: str | PathLike[str] | Mapping[str, Any] = "", settings: Settings = ()) -> Scenario:
    """Read a scenario from a file, a shipped name or a mapping. With no source it is the default scenario.

    `settings` change it, as `--set` does: {"link.rtt": "50 ms"} or ["link.rtt=50ms"]. Every case is checked, and its
    datasets are read, before this returns; a mistake raises `InputError`.
    """
    if isinstance(source, Mapping) or not source:
        name, tree = "scenario", layers.with_bases(dict(source) if isinstance(source, Mapping) else {})
    else:
        name, tree = str(source), layers.scenario_tree(source)
    for path, value, place in _parsed(settings):
        tree = layers.laid_over(tree, layers.nested(path, value, place))
    sweep = layers.grids(tree.get("sweep"))
    try:
        scenario = _validated(tree)
        grids = [{str(path): _axis(scenario, tree, grid, path) for path in _paths(grid)} for grid in sweep]
        distinct = {repr(grid): grid for grid in grids}  # grids may have become the same as axes were removed
        scenario = scenario.model_copy(update={"sweep": tuple(distinct.values()) if any(grids) else ()})
        if (count := case_count(scenario)) > MAX_CASES:
            raise SettingError(
                "sweep", f"{count:,} cases, but the limit is {MAX_CASES:,}; split it, or use fewer values"
            )
        for case in cases(scenario):
            check_case(case.scenario)
    except SettingError as error:
        swept = next(filter(None, (place_of(grid, [error.path]) for grid in sweep)), None)
        raise InputError(f"{swept or place_of(tree, error.path.split('.')) or name}: {error}") from None
    return scenario


def _parsed(settings: Settings) -> Iterable[tuple[str, Any, str]]:
    if isinstance(settings, Mapping):
        yield from ((path, value, f"setting {path}") for path, value in settings.items())
        return
    for text in settings:
        path, equals, value = text.partition("=")
        if not (equals and path.strip()):
            raise InputError(f"--set {text}: write it as PATH=VALUE, like link.rtt=50ms")
        yield path.strip(), parse(value, f"--set {text}", lines=False), f"--set {text}"


def _validated(tree: layers.Tree) -> Scenario:
    try:
        return Scenario.model_validate({key: value for key, value in tree.items() if key != "sweep"})
    except ValidationError as error:
        raise from_validation(error, Scenario) from None


def _paths(grid: Any) -> Iterable[str]:
    if not isinstance(grid, dict):
        raise SettingError("sweep", "expected lists of values by path, as in {model.hidden: [100, 1000]}")
    return grid


def _axis(scenario: Scenario, tree: layers.Tree, grid: dict[str, Any], path: str) -> tuple[Any, ...]:
    """The values of one axis, checked and written in full, so that they depend on no other file."""
    values = grid[path]
    if not isinstance(values, list | tuple | range) or not values:
        raise SettingError(path, "a sweep takes a dotted path and a list of values, as in link.rtt: [10 ms, 50 ms]")
    if path.split(".")[0] in ("sweep", "version", "base"):
        raise SettingError(path, "this cannot be swept")
    if "." in path and (whole := path.split(".")[0]) in grid:  # the path may exist only in what is swept in
        first = _axis(scenario, tree, grid, next(key for key in grid if key == whole))[0]
        scenario = with_value(scenario, whole, setting_at(scenario, whole).parse(first))
    setting, place = setting_at(scenario, path), getattr(path, "place", "sweep")
    written = []
    for raw in values:
        if path in layers.ENTRIES:
            value = setting.parse(layers.named_entry(path, raw, tree[path]))
        elif isinstance(raw, dict):
            value = value_at(_validated(layers.laid_over(tree, layers.nested(path, raw, place))), path)
        else:
            value = setting.parse(raw)
        written.append(setting.write(value))
    return tuple(written)
