"""A scenario's users, as one scenario for each phone on each link."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devices import catalogue
from devices.specs.base import Entry
from devices.specs.distance import Distance
from devices.specs.link import BLUETOOTH_KEYS, CELL_KEYS, NOT_OF_BLUETOOTH, SET_BY_EVENTS, Link
from profiler.base.errors import InputError
from profiler.scenario import overlay
from profiler.scenario.cases import cases
from profiler.scenario.documents import Tree, place_of
from profiler.scenario.population import Population, Scope
from profiler.scenario.problems import SettingError, suggestion
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at

_FOR_ALL = {"device": ("unit", "threads"), "link": ("vary", "background")}
"""These say how the app runs, so they apply to every segment, whatever the base."""
_LABELS = ("version", "name", "description", "aliases", "sources", "calibration", "rtt_by_distance")


class Segment(NamedTuple):
    """The users who have one phone on one link."""

    share: float
    scenario: Scenario
    """With that phone and that link in place."""


def segments_of(scenario: Scenario) -> list[Segment]:
    """Those of one case. Segments with the same phone, or the same link, share that object."""
    devices = _Mix(scenario, "device").entries()
    links = _Mix(scenario, "link").entries()
    return [
        Segment(share, scenario.model_copy(update={"device": devices[one], "link": links[other]}))
        for one, other, share in (scenario.population or Population()).pairs()
    ]


def setting_for(scenario: Scenario, segment: Segment, path: str) -> str | None:
    """What `--set` calls a path such as `link.rtt`, for that segment's link or phone alone."""
    key, _, inner = path.partition(".")
    if key not in _FOR_ALL:
        return path
    mix = _Mix(scenario, key)
    if mix.names == [None]:
        return path
    title = getattr(segment.scenario, key).name
    name = mix.own_name if title == mix.own.name else title
    if name is None:
        return None if mix.is_for_all(inner) else path
    short = mix.short_name(name)
    return short and f"population.{key}s.{short}.{inner}"


def catalogue_link_of(scenario: Scenario) -> str | None:
    """The catalogue link that the scenario's own is based on, through any files."""
    name = _Mix(scenario, "link").bases[-1]
    return name if name in catalogue.entries("links") else None


def unreached(scenario: Scenario) -> list[str]:
    """Say which settings of the phone and the link reach no segment, and how to put that right."""
    for key in _FOR_ALL:
        if any(key in grid for grid in scenario.sweep) and None not in _Mix(scenario, key).names:
            return [
                f"sweep: {key} is swept, but the population gives every user a {key}; sweep single "
                f"settings of it, or drop the sweep with --set sweep=null"
            ]
    found = (
        sentence
        for case in cases(scenario)
        for key in _FOR_ALL
        for sentence in _Mix(case.scenario, key).unreached()
    )
    return list(dict.fromkeys(found))


class _Mix:
    """A population's phones, or its links, and how the scenario's own bears on them."""

    def __init__(self, scenario: Scenario, key: str) -> None:
        population = scenario.population or Population()
        self.key = key
        # The scenario's own link may be Bluetooth, whose server is at hand for that link alone.
        usual: Distance = "local" if scenario.server.is_personal else "region"
        self.distance = (
            (scenario.server.distance or usual) if scenario.population else scenario.distance
        )
        self.setting = setting_at(scenario, key)
        self.own: Entry = getattr(scenario, key)
        self.written: Tree = self.setting.write(self.own)
        self.members = getattr(population, f"{key}s")
        self.listed = population.names(key)
        self.names = list(dict.fromkeys(getattr(pair, key) for pair in population.pairs()))
        """Of those that have users. None is the scenario's own."""
        self.scope = scenario.scope.get(key) or Scope(bases=(self.own.base_name,))
        self.bases = self.scope.bases or (overlay.ENTRIES[key][1],)
        matches = (name for base in self.bases for name in self.listed if _is_named(name, base))
        self.own_name = next(matches, None)
        """The population's name for the scenario's own, if it has one."""

    def entries(self) -> dict[str | None, Entry]:
        """By the population's names."""
        known = [*self.listed, *map(self.short_name, self.listed)]
        for name in self.members:
            if name not in known:
                hint = suggestion(name, self.listed) if self.listed else "give it a share"
                text = f"population.{self.key}s.{name}: no users have this {self.key}; {hint}"
                raise InputError(text)
        distinct = dict.fromkeys(name or self.own_name for name in self.names)
        made = {name: self._entry(name) for name in distinct}
        return {name: made[name or self.own_name] for name in self.names}

    def short_name(self, name: str) -> str | None:
        """A dotted path cannot hold the path of a file, so there a file goes by its stem."""
        stem = Path(name).stem
        if stem == name:
            return name
        is_clear = [Path(other).stem for other in self.listed].count(stem) == 1
        return stem if is_clear and not {".", "="} & set(stem) else None

    def is_for_all(self, path: str) -> bool:
        """Whether the scenario's value there is also that of the entries that it does not name."""
        return not self.scope.bases or path in _FOR_ALL[self.key]

    def unreached(self) -> Iterator[str]:
        """A setting has reached a segment if it applies there, and the segment has its value."""
        if self.names == [None]:
            return
        entries = self.entries()
        trees = {name or self.own_name: self.setting.write(one) for name, one in entries.items()}
        general = self._general()
        lost = [
            path
            for path in dict.fromkeys([*general, *self._changed()])
            if path.partition(".")[0] not in _LABELS
            and not any(
                _at(tree, path) == _at(self.written, path)
                for name, tree in trees.items()
                if name == self.own_name or path in general
            )
        ]
        if lost:
            yield self._cure(lost, is_used=self.own_name in trees or set(lost) <= set(general))

    def _cure(self, lost: list[str], *, is_used: bool) -> str:
        key = self.key
        others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        start = f"{key}.{lost[0]}{others} would reach no segment"
        if is_used:
            return (
                f"{start}, since each {key} under population that it is for has a value of its own "
                "or cannot take it; remove one of the two"
            )
        return (
            f"{start}, since no users have the {key} {self.own.name}; give {self.bases[0]} a share "
            f"under population.{key}s, or name one of the population's with --set {key}=NAME"
        )

    def _changed(self) -> list[str]:
        """The paths at which the scenario's own differs from the catalogue's entry under it."""
        shelf, default = overlay.ENTRIES[self.key]
        base = self.bases[-1] if self.bases[-1] in catalogue.entries(shelf) else default
        plain = self.setting.write(self._parsed(overlay.entry(self.key, base)))
        own = self.written
        paths = [path for path in overlay.leaf_paths(own) if _at(own, path) != _at(plain, path)]
        if own.get("interval"):
            given = [path for path in SET_BY_EVENTS if path in self.scope.settings]
            return [*(path for path in paths if path not in SET_BY_EVENTS), *given]
        return paths

    def _general(self) -> list[str]:
        """The paths whose values apply to every entry."""
        fields = type(self.own).model_fields
        chosen = [
            one for one in _FOR_ALL[self.key] if getattr(self.own, one) != fields[one].default
        ]
        return [path for path in (*self.scope.settings, *chosen) if self.is_for_all(path)]

    def _entry(self, name: str | None) -> Entry:
        if name is None:
            return self.own
        tree = self.written if name == self.own_name else self._other(name)
        for alias in dict.fromkeys([name, self.short_name(name)]):
            if alias in self.members:
                tree = overlay.entry(self.key, self.members[alias].settings, tree)
        try:
            return self._parsed(tree)
        except SettingError as error:
            place = place_of(tree, error.path.split(".")[1:])
            where = f"{place}: " if place else ""
            raise InputError(f"{where}population: {name}: {error}") from None

    def _parsed(self, tree: Tree) -> Entry:
        entry: Entry = self.setting.parse(tree)
        return entry.reaching(self.distance) if isinstance(entry, Link) else entry

    def _other(self, name: str) -> Tree:
        """An entry that is not the scenario's own, with the settings that apply to all."""
        tree = overlay.entry(self.key, name, place="population")
        lacking = _lacked_by(tree) if self.key == "link" else []
        changes: Tree = {}
        for path in self._general():
            if path.startswith("sources."):
                source = path.removeprefix("sources.")
                change = {"sources": {source: self.written["sources"].get(source)}}
            else:
                change = overlay.nested(path, _at(self.written, path), "")
            if path.removeprefix("sources.").partition(".")[0] not in lacking:
                changes = overlay.merged(changes, change)
        return overlay.entry(self.key, changes, tree)


def _lacked_by(link: Tree) -> list[str]:
    """The keys that mean nothing on this kind of link."""
    of_others = BLUETOOTH_KEYS if link.get("interval") is None else NOT_OF_BLUETOOTH
    return [*of_others, *(CELL_KEYS if link.get("mcs") is None else ())]


def _is_named(name: str, base: str) -> bool:
    """A scenario that an earlier release stored has only the end of a file's path."""
    parts = tuple(part for part in Path(base).parts if part != "..")
    return name == base or (bool(Path(base).suffix) and Path(name).parts[-len(parts) :] == parts)


def _at(tree: Any, path: str) -> Any:
    """The written value at a dotted path, or None if there is none."""
    for key in path.split("."):
        if isinstance(tree, list):
            tree = {str(position): item for position, item in enumerate(tree)}
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree
