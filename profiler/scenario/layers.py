"""Lays documents over one another: catalogue entries under their overrides, and scenarios under those based on them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from devices import catalogue
from profiler.errors import InputError
from profiler.scenario.documents import Text, place_of, read_document
from profiler.scenario.problems import suggestion

Tree = dict[str, Any]
ENTRIES: dict[str, tuple[catalogue.Shelf, str]] = {
    "device": ("machines", "nexus6"),
    "link": ("links", "wifi"),
    "server": ("machines", "desktop"),
}
"""The keys of a scenario that hold a catalogue entry, with its shelf and the default."""
_MAX_BASES = 20


def shipped_scenarios() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    folder = package / "scenarios" if (package / "scenarios").is_dir() else package.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find(reference: object, known: dict[str, Path], what: str, place: str | None = None) -> Path:
    """The file that a name or a path refers to. A name wins over a file of that name."""
    name = str(reference)
    path = getattr(reference, "folder", Path()) / Path(name).expanduser()
    if name in known:
        return known[name]
    if "\0" not in name and len(name) < 4096 and path.exists() and not path.is_dir():
        return path
    where = f"{place}: " if place else ""
    if path.suffix or path.name != name:
        raise InputError(f"{where}{what}: there is no file {path}")
    raise InputError(f"{where}{what}: {name!r} is neither a file nor a known name; {suggestion(name, known)}")


def merged(under: Any, over: Any) -> Any:
    """Mappings merge key by key, and a mapping of positions changes those items of a list. All else is replaced."""
    if isinstance(under, list) and isinstance(over, dict) and all(k.isdigit() and int(k) < len(under) for k in over):
        return [merged(item, over[str(i)]) if str(i) in over else item for i, item in enumerate(under)]
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    kept = {key: value for key, value in under.items() if key not in over}
    return kept | {key: merged(under.get(key), value) for key, value in over.items()}


def leaf_paths(tree: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(tree, dict) and tree:
        for key, value in tree.items():
            yield from leaf_paths(value, f"{prefix}{key}.")
    else:
        yield prefix[:-1]


def covers(outer: str, inner: str) -> bool:
    return f"{inner}.".startswith(f"{outer}.")


def entry(key: str, value: Any, under: Tree | None = None, place: str | None = None, depth: int = 0) -> Tree:
    """A device, link or server in full. A mapping with no `base` changes `under`, unless it has a `version`."""
    shelf, default = ENTRIES[key]
    if depth > _MAX_BASES:
        raise InputError(f"{place}: {key}.base: these files are based on each other in a circle")
    if not isinstance(value, dict):
        path = find(value, catalogue.entries(shelf), key, getattr(value, "place", place))
        return entry(key, read_document(path), {}, str(path), depth + 1) | {"name": str(value)}
    changes = {name: item for name, item in value.items() if name != "base"}
    if "base" in value:
        under = entry(key, value["base"], None, place_of(value, ["base"]), depth + 1)
    elif "version" in value:
        under = {}
    elif under is None:
        under = entry(key, default)
    if isinstance(sources := under.get("sources"), dict):  # a changed constant no longer comes from its source
        changed = list(leaf_paths(changes))
        under = under | {"sources": {p: s for p, s in sources.items() if not any(covers(c, p) for c in changed)}}
    return merged(under, changes)  # type: ignore[no-any-return]


def laid_over(under: Tree, over: Tree) -> Tree:
    """One scenario's settings over another's. An inherited sweep gives way to what is set, and so do its values."""
    result = {key: value for key, value in under.items() if key not in over}
    for key, value in over.items():
        below = under.get(key)
        if key in ENTRIES:
            result[key] = entry(key, value, below, getattr(key, "place", None))
        elif key == "model" and isinstance(value, dict) and isinstance(below, dict):
            result[key] = merged(below, value) if value.get("kind", below["kind"]) == below["kind"] else value
        else:
            result[key] = value if key == "sweep" else merged(below, value)
    if "sweep" in under and "sweep" not in over:
        result["sweep"] = [_without(grid, over, under) for grid in grids(under["sweep"])]
    return result


def grids(sweep: Any) -> list[Any]:
    return [] if sweep is None else sweep if isinstance(sweep, list) else [sweep]


def _without(grid: Any, over: Tree, under: Tree) -> Any:
    if not isinstance(grid, dict):
        return grid
    fixed, kept = list(leaf_paths(over)), {}
    for path, values in grid.items():
        change = over.get(path)
        if path in fixed or (path in ENTRIES and isinstance(change, dict) and "base" in change):
            continue
        if path in ENTRIES and isinstance(change, dict) and isinstance(values, list):
            values = [entry(path, change, named_entry(path, value, under.get(path))) for value in values]
        kept[path] = values
    return kept


def named_entry(key: str, value: Any, under: Tree | None) -> Tree:
    """A value of a sweep over a whole entry. Its name tells it from the others."""
    full = entry(key, value, under)
    if isinstance(value, dict) and "name" not in value:
        changes = (f"{name} {item}" for name, item in value.items() if name != "base")
        return full | {"name": ", ".join([str(full.get("name", key)), *changes])}
    return full


def scenario_tree(reference: object, place: str | None = None, depth: int = 0) -> Tree:
    """A scenario file over its bases and the defaults."""
    if depth > _MAX_BASES:
        raise InputError(f"{place}: base: these scenarios are based on each other in a circle")
    path = find(reference, shipped_scenarios(), "base" if depth else "scenario", place)
    return with_bases(read_document(path), depth)


def with_bases(document: Tree, depth: int = 0) -> Tree:
    own = {key: value for key, value in document.items() if key != "base"}
    if "base" in document:
        return laid_over(scenario_tree(document["base"], place_of(document, ["base"]), depth + 1), own)
    tree = laid_over({"model": {"kind": "elm"}}, own)
    return tree | {key: entry(key, default) for key, (_, default) in ENTRIES.items() if key not in tree}


def nested(path: str, value: Any, place: str) -> Tree:
    """`link.rtt` and a value as {"link": {"rtt": value}}. Below `sweep`, the rest of the path is one key."""
    for key in reversed(path.split(".", 1) if path.startswith("sweep.") else path.split(".")):
        value = {Text.at(key, place): value}
    return value  # type: ignore[no-any-return]
