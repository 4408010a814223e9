"""From a file and settings to a scenario that is known to be runnable."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, NamedTuple

from pydantic import ValidationError

from profiler.base.errors import InputError
from profiler.scenario import overlay
from profiler.scenario.cases import MAX_CASES, case_count, grid_cases
from profiler.scenario.documents import Tree, parse, place_of, plain
from profiler.scenario.options import Options
from profiler.scenario.percentiles import is_over_places, over_places
from profiler.scenario.plugin_options import options_class
from profiler.scenario.plugins import PluginFile, names, read_plugins
from profiler.scenario.problems import SettingError, from_validation
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at, value_at, with_value

Settings = Mapping[str, Any] | Iterable[str]


class _Override(NamedTuple):
    """One setting, and where it was given."""

    path: str
    value: Any
    place: str


def read_scenario(
    source: str | PathLike[str] | Mapping[str, Any],
    settings: Settings,
    plugins: Iterable[str | PathLike[str]],
    *,
    complete: Callable[[Scenario], Scenario],
    check: Callable[[Scenario], None],
) -> Scenario:
    """`complete` adds the defaults of the kind of model, and `check` is called for each case."""
    if isinstance(source, Mapping) or not source:
        name = "scenario"
        tree = overlay.with_bases(plain(source or {}))
    else:
        name = str(source)
        tree = overlay.scenario_tree(source)
    for path, value, place in sorted(_parsed(settings), key=_turn):
        tree = overlay.with_setting(tree, path, value, place)
    sweep = overlay.grids(tree.get("sweep"))
    tree = _without_idle_choices(tree, sweep)
    grids = []
    grid = {}  # the one at hand, for placing a mistake
    try:
        files = read_plugins(plugins)
        unswept = _validated(tree, options_class(files, _plugins_named(files, tree, sweep)))
        unswept._plugins = files
        if not any(isinstance(each, dict) and each.keys() & overlay.MODELS for each in sweep):
            unswept = complete(unswept)
        for grid in sweep:
            grids.append({str(path): _axis(unswept, tree, grid, path) for path in _paths(grid)})
        scenario = unswept.model_copy(update={"sweep": tuple(grids) if any(grids) else ()})
        count = case_count(scenario)
        if count > MAX_CASES:
            text = f"{count:,} cases, but the limit is {MAX_CASES:,}; split it, or use fewer values"
            raise SettingError("sweep", text)
        for grid, axes in list(zip(sweep, grids, strict=True)) or [({}, {})]:  # noqa: B007
            for case in grid_cases(unswept, axes):
                check(case.scenario)
    except SettingError as error:
        raise InputError(f"{_place(tree, grid, error) or name}: {error}") from None
    return scenario


def _without_idle_choices(tree: Tree, sweep: list[Any]) -> Tree:
    """A machine that every grid replaces need not have the unit or threads that they all set."""
    for key in ("device", "server"):
        axes = [grid.get(key) if isinstance(grid, dict) else None for grid in sweep]
        if not (axes and all(isinstance(axis, list) and axis for axis in axes)):
            continue
        machines = [machine for axis in axes for machine in axis or ()]
        idle = [
            name
            for name in ("unit", "threads")
            if all(isinstance(machine, dict) and name in machine for machine in machines)
        ]
        kept = {name: value for name, value in tree[key].items() if name not in idle}
        tree = tree | {key: kept}
    return tree


def _turn(change: _Override) -> tuple[bool, int, bool]:
    """Wholes go first, so that link=lte does not undo link.rtt=50ms.

    Sources go last, since setting a value drops its source.
    """
    path = change.path
    return overlay.sets_source(path), path.count("."), not path.endswith("model.kind")


def _place(tree: Tree, grid: Any, error: SettingError) -> str | None:
    """Where a mistake was written: in the grid at hand, or else in the scenario or its files."""
    path = error.path.split(".")
    if len(path) == 2 and error.text.startswith("missing"):
        path[1] = "name"  # its place is the entry's file
    suspects = [path]
    if error.path == "model.keys":
        # The default number of keys has no place, and is too many only because of a dataset.
        suspects += [["dataset", "features"], ["datasets"]]
    for suspect in suspects:
        place = place_of(grid, suspect) or place_of(tree, suspect)
        if place:
            return place
    return getattr(next(iter(grid), None), "place", None) if isinstance(grid, dict) else None


def _parsed(settings: Settings) -> Iterator[_Override]:
    if isinstance(settings, Mapping):
        for path, value in plain(settings).items():
            yield _Override(path, value, f"setting {path}")
        return
    for text in [settings] if isinstance(settings, str) else settings:
        place = f"--set {text}"
        path, equals, value = text.partition("=")
        if not (equals and all(path.strip().split("."))):
            raise InputError(f"{place}: write it as PATH=VALUE, like link.rtt=50ms")
        yield _Override(path.strip(), parse(value, place, lines=False), place)


def _plugins_named(files: tuple[PluginFile, ...], tree: Tree, sweep: list[Any]) -> tuple[str, ...]:
    """Only these are imported, of those that are installed."""
    named = [tree.get("strategies"), tree.get("options")]
    for grid in filter(lambda grid: isinstance(grid, dict), sweep):
        named += [path.split(".")[:2] for path in map(str, grid) if path.startswith("options.")]
        named += grid["strategies"] if isinstance(grid.get("strategies"), list) else []
    lists = [one for one in named if isinstance(one, list | dict)]
    return tuple(name for name in names(files) if any(name in one for one in lists))


def _validated(tree: Tree, options: type[Options]) -> Scenario:
    try:
        chosen = options.model_validate(tree.get("options") or {})
    except ValidationError as error:
        raise from_validation(error, options, "options") from None
    rest = {key: value for key, value in tree.items() if key not in ("sweep", "options")}
    try:
        return Scenario.model_validate(rest).with_field("options", chosen).connected()
    except ValidationError as error:
        raise from_validation(error, Scenario) from None


def _paths(grid: Any) -> Iterable[str]:
    if not isinstance(grid, dict):
        raise SettingError(
            "sweep", "expected lists of values by path, as in {model.hidden: [100, 1000]}"
        )
    return grid


def _axis(scenario: Scenario, tree: Tree, grid: Tree, path: str) -> tuple[Any, ...]:
    """The values of one axis, checked and written in full, so that they need no other file."""
    values = grid[path]
    whole = path.split(".")[0]
    if not isinstance(values, list) or not values:
        raise SettingError(
            path, "a sweep takes a dotted path and a list of values, as in link.rtt: [10 ms, 50 ms]"
        )
    if whole in ("sweep", "version", "base", "scope"):
        raise SettingError(path, "this cannot be swept")
    if path.startswith(("population.devices.", "population.links.")):
        cure = "name the entry as the scenario's own, as in `link: lte`, and sweep link.rtt"
        raise SettingError(path, f"this cannot be swept; {cure}")
    if whole in overlay.MODELS and path == f"{whole}.kind":
        kind = getattr(getattr(scenario, whole), "kind", None)
        if any(value != kind for value in values):
            cure = f"sweep `{whole}: [{{kind: elm}}, {{kind: exchange}}]`"
            raise SettingError(path, f"each kind has keys of its own; {cure}")
    if "." in path and whole in grid:  # the path may exist only in what is swept in
        first = _axis(scenario, tree, grid, next(key for key in grid if key == whole))[0]
        scenario = with_value(scenario, whole, setting_at(scenario, whole).parse(first))
    setting = setting_at(scenario, path)
    place = getattr(path, "place", "sweep")
    written = []
    for raw in values:
        if path in overlay.ENTRIES:
            raw = overlay.named_entry(path, raw, tree[path])
        try:
            if is_over_places(path, raw):
                over_places(path.removeprefix("link."), raw)
                written.append({str(name): str(one) for name, one in raw.items()})
                continue
            if isinstance(raw, dict) and path not in overlay.ENTRIES:
                changed = overlay.with_setting(tree | {"sweep": None}, path, raw, place)
                value = value_at(_validated(changed, type(scenario.options)), path)
            else:
                value = setting.parse(raw)
        except SettingError as error:
            inner = place_of(raw, error.path.split(".")[path.count(".") + 1 :])
            raise InputError(f"{inner or getattr(raw, 'place', place)}: {error}") from None
        written.append(setting.write(value))
    return tuple(written)
