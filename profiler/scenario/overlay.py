"""Lays documents over one another: overrides over catalogue entries, scenarios over bases."""

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from devices import catalogue
from devices.specs.base import Source, path_of
from profiler.base.errors import InputError
from profiler.scenario.documents import Text, Tree, place_of, read_document, read_shipped
from profiler.scenario.percentiles import with_medians
from profiler.scenario.problems import suggestion
from profiler.scenario.token_rates import with_whole_rates

ENTRIES: dict[str, tuple[catalogue.Shelf, str]] = {
    "device": ("machines", "nexus6"),
    "link": ("links", "wifi"),
    "server": ("machines", "desktop"),
}
"""The keys of a scenario that hold a catalogue entry, with its shelf and the default."""
MODELS = ("model", "server_model")
_MAX_BASES = 20


def shipped_folder() -> Path:
    """Inside the package when it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    inside = package / "scenarios"
    return inside if inside.is_dir() else package.parent / "scenarios"


def shipped_scenarios() -> dict[str, Path]:
    """Their files, by name."""
    return {path.stem: path for path in sorted(shipped_folder().glob("*.yaml"))}


def catalogue_name(reference: Any) -> Any:
    """A machine's own name in place of its chip's, or of another spelling. A file wins over those."""
    if not isinstance(reference, str) or os.path.isfile(path_of(reference)):  # noqa: PTH113
        return reference
    name = catalogue.machine_for(str(reference))
    return reference if name in (None, reference) else name


def find(reference: object, known: dict[str, Path], what: str, place: str | None = None) -> Path:
    """The file that a name or a path refers to. A name wins over a file of that name."""
    where = f"{place}: {what}" if place else what
    name = str(reference)
    if not isinstance(reference, str | os.PathLike):
        raise InputError(f"{where}: expected a file, or one of: {', '.join(known)}")
    if name in known:
        return known[name]
    path = path_of(reference if isinstance(reference, str) else name)
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
        if not path.is_dir():
            return path
        raise InputError(f"{where}: {path} is a folder; name a file, or one of: {', '.join(known)}")
    if path.suffix or path.name != name:
        raise InputError(f"{where}: there is no file {path}")
    near = [
        f"{alias!r} ({machine})"
        for alias, machine in catalogue.near_aliases(name).items()
        if machine in known
    ]
    hint = f"did you mean {' or '.join(near)}?" if near else suggestion(name, known)
    raise InputError(f"{where}: {name!r} is neither a file nor a known name; {hint}")


def merged(under: Any, over: Any) -> Any:
    """Mappings merge key by key, and a mapping of positions changes those items of a list.

    All else is replaced.
    """
    if isinstance(under, list) and isinstance(over, dict):
        items = {str(position): item for position, item in enumerate(under)}
        if over.keys() <= items.keys():
            return [merged(item, over[key]) if key in over else item for key, item in items.items()]
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    kept = {key: value for key, value in under.items() if key not in over}
    return kept | {key: merged(under.get(key), value) for key, value in over.items()}


def _leaves(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(tree, dict) and tree:
        for key, value in tree.items():
            yield from _leaves(value, f"{prefix}{key}.")
    else:
        yield prefix[:-1], tree


def leaf_paths(tree: Any) -> Iterator[str]:
    """The dotted path of each value that is not itself a mapping with keys."""
    return (path for path, _ in _leaves(tree))


def covers(outer: str, inner: str) -> bool:
    """Whether the dotted path `inner` is `outer`, or lies below it."""
    return f"{inner}.".startswith(f"{outer}.")


@cache
def _catalogued(path: Path) -> str:
    """As JSON, so that each use gets a copy, and no mistake is laid at a line of the catalogue."""
    return json.dumps(read_shipped(path))


def entry(
    key: str, value: Any, under: Tree | None = None, place: str | None = None, depth: int = 0
) -> Tree:
    """A device, link or server in full.

    A mapping with no `base` changes `under`, unless it has a `version`.
    """
    _, default = ENTRIES[key]
    if depth > _MAX_BASES:
        where = place_of(value, ["base"]) or place
        raise InputError(f"{where}: {key}.base: these files are based on each other in a circle")
    if not isinstance(value, dict):
        return _entry_in_file(key, value, place, depth)
    changes = {name: item for name, item in value.items() if name != "base"}
    if "base" in value:
        under = entry(key, value["base"], None, place_of(value, ["base"]), depth + 1)
    elif "version" in value:
        under = {}
    elif under is None:
        under = entry(key, default)
    if key == "link":
        changes = with_medians(changes)
        under = _without_other_rtt(changes, under)
    elif under:
        changes = with_whole_rates(changes)
    full: Tree = merged(_without_sources_of(changes, under), changes)
    return full


def _without_other_rtt(changes: Tree, under: Tree) -> Tree:
    """A round trip takes the place of those by distance, and they take the place of it."""
    if "rtt" in changes:
        other = "rtt_by_distance"
    elif changes.get("rtt_by_distance") and not under.get("rtt_by_distance"):
        other = "rtt"
    else:
        return under
    kept = {key: value for key, value in under.items() if key != other}
    return _without_sources_of({other: None}, kept)


def _entry_in_file(key: str, reference: object, place: str | None, depth: int) -> Tree:
    """The entry that a catalogue name or a path refers to, with that as its name."""
    shelf, _ = ENTRIES[key]
    known = catalogue.entries(shelf)
    reference = reference if key == "link" else catalogue_name(reference)
    path = find(reference, known, key, getattr(reference, "place", place))
    catalogued = str(reference) in known
    document = json.loads(_catalogued(path)) if catalogued else read_document(path)
    # A calibrated machine's file also holds the link that it was measured on.
    link = document.pop("link", None) if "version" in document else None
    if key == "link" and isinstance(link, dict):
        document = link
    full = entry(key, document, {}, str(path), depth + 1)
    full.pop("name", None)
    name_key = "name" if catalogued else Text.at("name", f"{path}, line 1")
    return full | {name_key: str(reference)}


def _without_sources_of(changes: Tree, under: Tree) -> Tree:
    """A changed constant no longer comes from its source. It is exact, unless given a new one."""
    sources = under.get("sources")
    if not isinstance(sources, dict):
        return under
    changed = list(leaf_paths(changes))
    kept = {
        path: source
        for path, source in sources.items()
        if not any(covers(change, path) for change in changed)
    }
    cited = changes["sources"] if isinstance(changes.get("sources"), dict) else {}
    uncited = [change for change in changed if not any(covers(path, change) for path in cited)]
    exact = {change: None for change in uncited if any(covers(path, change) for path in kept)}
    return under | {"sources": kept | exact}


def laid_over(under: Tree, over: Tree) -> Tree:
    """One scenario's settings over another's. An inherited sweep gives way to what is set."""
    result = {key: value for key, value in under.items() if key not in over}
    for key, value in over.items():
        below = under.get(key)
        if key in ENTRIES:
            result[key] = entry(key, value, below, getattr(key, "place", None))
        elif key in MODELS and isinstance(value, dict):
            below = below if isinstance(below, dict) else {"kind": "elm"}
            result[key] = value if _changes_kind(key, {key: below}, over) else merged(below, value)
        elif key == "population" and isinstance(value, dict) and isinstance(below, dict):
            result[key] = _population_over(below, value)
        else:
            result[key] = value if key == "sweep" else merged(below, value)
    result["scope"] = _scopes(under, over)
    if "sweep" in under and "sweep" not in over:
        before = grids(under["sweep"])
        after = [_without(grid, over, under) for grid in before]
        # Grids may have become the same as axes were removed.
        distinct = {repr(grid): grid for grid in after}
        result["sweep"] = after if after == before else list(distinct.values())
    return result


def _population_over(under: Tree, over: Tree) -> Tree:
    """Shares must make a whole, so new ones take the place of the old. Other settings merge."""
    replaced = {"devices", "links"} if over.get("file") else set()
    amended = [key for key in ("devices", "links") if _has_only_settings(over.get(key))]
    if any(over.get(key) and key not in amended for key in ("devices", "links")):
        replaced.add("file")
    kept = {key: value for key, value in under.items() if key not in replaced}
    result = kept | over
    for key in amended:
        if isinstance(kept.get(key), dict):
            members = {
                name: one if isinstance(one, dict) else {"share": one}
                for name, one in kept[key].items()
            }
            spelt = {catalogue_name(name): name for name in members}
            for name, settings in over[key].items():
                members = merged(members, {spelt.get(catalogue_name(name), name): settings})
            result[key] = members
    return result


def _has_only_settings(members: Any) -> bool:
    if not (members and isinstance(members, dict)):
        return False
    return all(isinstance(one, dict) and "share" not in one for one in members.values())


def _scopes(under: Tree, over: Tree) -> Tree:
    """How the device, the link and the server have been written so far, as the fields of a `Scope`."""
    scopes = dict(under.get("scope", {}))
    for key in [key for key in ENTRIES if key in over]:
        value = over[key]
        changes = value if isinstance(value, dict) else {"base": value}
        changes = with_medians(changes) if key == "link" else with_whole_rates(changes)
        if "base" in changes:
            scopes[key] = {"bases": _bases(key, changes["base"]), "settings": []}
        elif "version" in changes:
            stored = over.get("scope")
            scopes.pop(key, None)
            scopes |= {key: stored[key]} if isinstance(stored, dict) and key in stored else {}
            continue
        if isinstance(scopes.get(key), dict):
            settings = dict.fromkeys([*scopes[key].get("settings", ()), *_given(changes)])
            scopes[key] = scopes[key] | {"settings": list(settings)}
    return scopes


def _given(changes: Tree) -> list[str]:
    """The paths of the values that a mapping sets, and of the sources that it gives."""
    labels = ("base", "version", "name", "description", "sources")
    values = {key: value for key, value in changes.items() if key not in labels}
    sources = changes.get("sources")
    named = [f"sources.{name}" for name in sources] if isinstance(sources, dict) else []
    return [*filter(None, leaf_paths(values)), *named]


def _bases(key: str, reference: Any) -> list[str]:
    """A name or a path, and then what each file is based on, as far as the catalogue."""
    known = catalogue.entries(ENTRIES[key][0])
    if isinstance(reference, dict):
        return _bases(key, reference.get("base", ENTRIES[key][1]))
    reference = reference if key == "link" else catalogue_name(reference)
    if str(reference) in known:
        return [str(reference)]
    path = find(reference, known, key)
    document = read_document(path)
    if "base" in document:
        return [str(path.absolute()), *_bases(key, document["base"])]
    name = document.get("name")
    return [str(path.absolute()), *([str(name)] if str(name) in known else [])]


def _changes_kind(key: str, under: Tree, over: Tree) -> bool:
    old = under.get(key)
    new = over.get(key)
    if not (key in MODELS and isinstance(old, dict) and isinstance(new, dict)):
        return False
    return "kind" in new and new["kind"] != old.get("kind")


def grids(sweep: Any) -> list[Any]:
    """A sweep is written as a list of grids, as one grid, or not at all."""
    if sweep is None:
        return []
    return sweep if isinstance(sweep, list) else [sweep]


def _without(grid: Any, over: Tree, under: Tree) -> Any:
    if not isinstance(grid, dict):
        return grid
    fixed = list(leaf_paths(over))
    kept = {}
    for path, values in grid.items():
        change: Any = over
        for part in path.split("."):
            change = change.get(part) if isinstance(change, dict) else None
        whole = (
            path in ENTRIES
            and isinstance(change, dict)
            and ("base" in change or "version" in change)
        )
        if path in fixed or whole or _changes_kind(path.partition(".")[0], under, over):
            continue
        if isinstance(change, dict) and isinstance(values, list):
            if path in ENTRIES:
                values = [
                    entry(path, change, named_entry(path, value, under.get(path)))
                    for value in values
                ]
            else:
                values = [merged(value, change) for value in values]
        kept[path] = values
    return kept


def named_entry(key: str, value: Any, under: Tree | None) -> Tree:
    """A value of a sweep over a whole entry. Its name tells it from the others."""
    full = entry(key, value, under, getattr(key, "place", None))
    if isinstance(value, dict) and "name" not in value:
        changes = (f"{path} {item}" for path, item in _leaves(value) if path not in ("base", ""))
        return full | {"name": ", ".join([str(full.get("name", key)), *changes])}
    return full


def scenario_tree(reference: object, place: str | None = None, depth: int = 0) -> Tree:
    """A scenario file over its bases and the defaults."""
    if depth > _MAX_BASES:
        raise InputError(f"{place}: base: these scenarios are based on each other in a circle")
    path = find(reference, shipped_scenarios(), "base" if depth else "scenario", place)
    return with_bases(read_document(path), depth)


def with_bases(document: Tree, depth: int = 0) -> Tree:
    """A scenario's document over its base, or else over the defaults."""
    own = {key: value for key, value in document.items() if key != "base"}
    if "base" in document:
        base = scenario_tree(document["base"], place_of(document, ["base"]), depth + 1)
        return laid_over(base, own)
    tree = laid_over({"model": {"kind": "elm"}, "scope": {key: {} for key in ENTRIES}}, own)
    return tree | {
        key: entry(key, default) for key, (_, default) in ENTRIES.items() if key not in tree
    }


def with_setting(tree: Tree, path: str, value: Any, place: str) -> Tree:
    """As `--set` does. `sweep.PATH` gives each grid that axis."""
    if not path.startswith("sweep."):
        key, _, inner = path.partition(".")
        if key in ENTRIES and inner == "version":
            # In a mapping, a version would mark the entry as complete.
            return tree | {key: merged(tree[key], nested(inner, value, place))}
        return laid_over(tree, nested(path, value, place))
    axis = Text.at(path.removeprefix("sweep."), place)
    sweep = []
    for grid in grids(tree.get("sweep")) or [{}]:
        if isinstance(grid, dict):
            # An axis that is there keeps its turn, but a mistake in it is now laid at `place`.
            widened = grid | {axis: value}
            grid = {axis if key == axis else key: values for key, values in widened.items()}
        sweep.append(grid)
    return tree | {"sweep": sweep}


def nested(path: str, value: Any, place: str) -> Tree:
    """`link.rtt` and a value as {"link": {"rtt": value}}."""
    for key in reversed(_keys_of(path)):
        value = {Text.at(key, place): value}
    tree: Tree = value
    return tree


def sets_source(path: str) -> bool:
    """Whether the path leads into the `sources` of the device, the link or the server."""
    return any(covers(f"{key}.sources", path) for key in ENTRIES)


def _keys_of(path: str) -> list[str]:
    """The name of a source is itself a dotted path, as in `device.sources.compute.mac.range`."""
    keys = path.split(".")
    if not sets_source(path) or len(keys) <= 3:
        return keys
    end = len(keys) - 1 if keys[-1] in Source.model_fields else len(keys)
    return [*keys[:2], ".".join(keys[2:end]), *keys[end:]]
