"""What is not known of a case: constants that have a range, and the error of a model's time."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import PurePath
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from devices.network.places import Place, places_at
from devices.specs.base import Entry, Source, Spec, key_of
from devices.specs.kernels import UNITS
from profiler.base.streams import generator
from profiler.models.kinds import models_of
from profiler.models.layered.placement import rates_prefix
from profiler.results.rows import BY_LLAMA_BENCH, CaseValues, Estimate, Row, Timing, estimates_of
from profiler.scenario.overlay import ENTRIES, covers
from profiler.scenario.schema import Scenario
from protocol.wire import Array

ROUNDS = (10, 30, 90, 270, 810)
"""The numbers of draws at which drawing may stop.

Each unknown's first so many draws are the middles of as many equally likely slices of its
distribution, in a random order: a Latin hypercube. Tripling keeps the earlier middles.
"""
BACKGROUND = "link.background"
_AWAKE_SHARE = 0.25
"""The assumed chance that other apps keep a cellular radio awake."""
_NORMAL = NormalDist()
_RANGE_END = _NORMAL.inv_cdf(0.95)
_STEPS = "cpu.steps"
_SLOWDOWN = "model_slowdown"

_DESCRIPTIONS = ("error", "pace", "clock_hz", "_v")
"""How the names end of numbers that a range beside them does not cover."""
_RATES = ("_bps", "_per_s")
_SHARES = (
    "loss",
    "parallel",
    "_share",
    "stall",
    "scaling",
    "quick",
    "charge",
    "overlap",
    "exponent",
)
_UNIT_RATES = (
    "compute.kernel_",
    "cpu.fp16",
    "cpu.int8",
    "gpu.",
    "npu.",
    *(f"language.{unit}" for unit in UNITS),
)
_FOR_MESSAGES = ("message", "message_byte", "http", "connect", "print", "parse")
_POWERS = ("_w", "_j_per_bit", "_draw")
_FOR_A_SERVER = (
    "compute",
    "cold",
    "storage",
    "cpu.fp16",
    "cpu.int8",
    *UNITS[1:],
    "language",
    "api",
)


class Leaf(NamedTuple):
    """One number of a machine or a link."""

    path: str
    steps: tuple[str | int, ...]
    """The attributes and places that lead to it from the scenario."""
    power: int = 1
    """It is multiplied by this power of its unknown's factor."""


_PLACED = {
    "rtt": Leaf("link.rtt", ("link", "rtt_s")),
    "up": Leaf("link.up", ("link", "up_bps")),
    "down": Leaf("link.down", ("link", "down_bps")),
    "power": Leaf("link.radio.active", ("link", "radio", "active_w")),
}


class Unknown(NamedTuple):
    """Something that has one true value, which we lack. Numbers of one source move together."""

    path: str
    entry: str
    """The name of its machine or link."""
    leaves: tuple[Leaf, ...]
    source: Source
    timing: Timing | None = None
    """If it is a model's time, the measurement that would make it exact."""
    of_place: Array | None = None
    """If it is a part of the user's place, its multiple in each draw."""

    @property
    def name(self) -> tuple[str, str]:
        """The same wherever it appears."""
        return self.path, self.entry

    @property
    def is_power(self) -> bool:
        """Whether it moves only energy, unless heat turns that into time."""
        return all(str(leaf.steps[-1]).endswith(_POWERS) for leaf in self.leaves)

    @property
    def factors(self) -> Array:
        """The multiple of its nominal value in each draw: log-normal on each side."""
        if self.of_place is not None:
            return self.of_place
        deviates = normals(self.path, seed_name(self.entry))
        if self.path == BACKGROUND:
            return np.where(deviates > _NORMAL.inv_cdf(1 - _AWAKE_SHARE), 2.0, 1.0)
        low, high = self.source.range or (1, 1)
        return np.asarray(np.where(deviates < 0, 1 / low, high) ** (deviates / _RANGE_END))


def seed_name(base_name: str) -> str:
    """A machine's or a link's base name without its file's folder.

    It seeds that entry's draws, so that moving a project cannot move an answer.
    """
    return PurePath(base_name).name


@cache
def normals(*name: str) -> Array:
    """The standard normal deviates of one unknown, which are the same wherever it appears.

    They are points at which to integrate, so no scenario's seed moves them.
    """
    random = generator(0, "draws", *name)
    return np.concatenate([random.permutation(added) for added in _added_in_each_round()])


@cache
def _added_in_each_round() -> list[list[float]]:
    rounds = []
    for count in ROUNDS:
        new = [place for place in range(count) if count == ROUNDS[0] or place % 3 != 1]
        rounds.append([_NORMAL.inv_cdf((place + 0.5) / count) for place in new])
    return rounds


def unknowns_of(scenario: Scenario, row: Row, swept: CaseValues) -> list[Unknown]:
    """Those that may move this row. A swept value is the user's own, and so is exact."""
    found = [one for one in constants_behind(scenario, row, swept) if one.source.range]
    link = scenario.link
    if row["bytes_up"] and link.radio and link.background == "unknown":
        leaf = Leaf(BACKGROUND, ("link", "background"))
        found.append(Unknown(BACKGROUND, link.base_name, (leaf,), Source(range=(1, 2))))
    if row["bytes_up"] and scenario.places:
        found += _place_of(scenario)
    return found


def sampled_places(scenario: Scenario) -> Array:
    """A line of a `Place`'s multiples for each draw.

    Each phone has its own, so that the errors of a population's segments do not add up.
    """
    assert scenario.places
    names = seed_name(scenario.device.base_name), seed_name(scenario.link.base_name)
    return places_at(scenario.places, normals("distance", *names), normals("signal", *names))


def _place_of(scenario: Scenario) -> Iterator[Unknown]:
    """For one user, the place is one more unknown."""
    link = scenario.link
    for key, multiples in zip(Place._fields, sampled_places(scenario).T, strict=True):
        if getattr(scenario.places, key) and (link.radio or key != "power"):
            low, high = np.quantile(multiples, [0.05, 0.95]).tolist()
            source = Source(basis="measured", range=(min(low, 1), max(high, 1)))
            yield Unknown(f"link.places.{key}", link.name, (_PLACED[key],), source, None, multiples)


def constants_behind(scenario: Scenario, row: Row, swept: CaseValues) -> Iterator[Unknown]:
    """Each group of numbers that has a source and that the row may use, with or without a range."""
    estimates = {(one["side"], one.get("stage")): one for one in estimates_of(row)}
    for estimate in estimates.values():
        if estimate["factor"] > 1:
            yield _model_time(scenario, estimate)
    exact = [path for path in swept if path not in ENTRIES]
    # A plugin's steps may use any unit, and come with no estimates.
    is_priced = row["strategy"] in models_of(scenario).built_in
    for owner in ENTRIES if row["bytes_up"] else ["device"]:
        entry: Entry = getattr(scenario, owner)
        groups: dict[str, list[Leaf]] = {}
        for leaf in _numbers_in(entry, Leaf(owner, (owner,))):
            inner = leaf.path.removeprefix(f"{owner}.")
            sourced = entry.sourced_path(inner)
            source = entry.sources.get(sourced)
            if not source or any(covers(path, leaf.path) for path in exact):
                continue
            if _is_used(scenario, row, leaf.path) and not (
                is_priced and _is_rate(leaf.path, source, row)
            ):
                is_inverse = sourced != inner and str(leaf.steps[-1]).endswith(_RATES)
                groups.setdefault(sourced, []).append(leaf._replace(power=-1 if is_inverse else 1))
        name = entry.base_name
        for sourced, leaves in groups.items():
            source = entry.sources[sourced]
            assert source
            if len(leaves) == 1 and sourced != _STEPS:
                yield Unknown(leaves[0].path, name, (leaves[0]._replace(power=1),), source)
            else:
                yield Unknown(f"{owner}.{sourced}", name, tuple(leaves), source)


def _model_time(scenario: Scenario, estimate: Estimate) -> Unknown:
    """A unit's rates were fitted together, so it is their sum that has a known error."""
    side = estimate["side"]
    machine = getattr(scenario, side)
    prefix = rates_prefix(estimate["unit"], estimate["precision"])
    if estimate["timing"].get("of") == BY_LLAMA_BENCH:
        prefix = f"language.{estimate['unit']}."
    fitted = machine.source_of(f"{prefix}mac")
    factor = estimate["factor"]
    source = Source(basis=fitted.basis if fitted else "measured", range=(1 / factor, factor))
    path = f"{side}.{prefix[:-1]}"
    leaf = Leaf(path, (side, _SLOWDOWN))
    if "stage" in estimate:
        which = estimate["timing"]["of"].partition(".")[0]
        path = f"{side}.{estimate['timing']['of']}"
        leaf = Leaf(path, (which, "stages", estimate["stage"], f"{side}_slowdown"))
    return Unknown(path, machine.base_name, (leaf,), source, estimate["timing"])


def _numbers_in(node: Any, at: Leaf) -> Iterator[Leaf]:
    """Whole numbers, such as a count of workers, are choices and not unknowns."""
    if isinstance(node, Spec):
        for name, key in _keys_of(type(node)):
            child = getattr(node, name)
            if child:
                yield from _numbers_in(child, Leaf(f"{at.path}.{key}", (*at.steps, name)))
    elif isinstance(node, tuple):
        for place, item in enumerate(node):
            yield from _numbers_in(item, Leaf(f"{at.path}.{place}", (*at.steps, place)))
    elif isinstance(node, float):
        yield at


@cache
def _keys_of(kind: type[Spec]) -> list[tuple[str, str]]:
    names = [name for name in kind.model_fields if not name.endswith(_DESCRIPTIONS)]
    return [(name, key_of(name)) for name in names]


def _is_used(scenario: Scenario, row: Row, path: str) -> bool:
    """Leaving out what plainly plays no part makes it easier to see which unknown does."""
    owner, _, inner = path.partition(".")
    if owner == "link":
        is_still = inner.startswith("spread") and not scenario.link.vary
        return not (is_still or inner.startswith(("places", "rtt_by_distance")))
    machine = getattr(scenario, owner)
    if owner == "server" and machine.is_personal:
        if not inner.startswith((*_FOR_A_SERVER, "cpu", "awake")):
            return False
    elif owner == "server" and (inner.endswith("power") or not inner.startswith(_FOR_A_SERVER)):
        return False
    if inner.startswith("wifi"):
        return scenario.link.mcs is not None and bool(row["bytes_up"] or scenario.energy == "total")
    if inner.startswith("cpu.steps"):
        return bool(machine.clock_hz) or inner == f"cpu.steps.{len(machine.cpu.steps) - 1}.power"
    if inner.startswith("cpu.clusters") or inner.endswith("compute.scaling"):
        return bool(machine.threads > 1)
    if inner.startswith("language"):
        return scenario.model.kind == "llm"
    if inner.startswith("loading"):
        return any(inner.startswith(f"loading.{one['unit']}") for one in estimates_of(row))
    return bool(row["bytes_up"]) or not inner.endswith(_FOR_MESSAGES)


def _is_rate(path: str, source: Source, row: Row) -> bool:
    """Whether the error of the model's time stands for it, or it belongs to a unit that is idle."""
    inner = path.partition(".")[2]
    is_own = source.source == Source().source
    if is_own or not inner.startswith(_UNIT_RATES) or inner.endswith("heat_share"):
        return False
    return all(path != estimate["power"] for estimate in estimates_of(row))


class Shifter:
    """Sets unknowns to multiples of their nominal values."""

    def __init__(self, unknowns: Sequence[Unknown]) -> None:
        self._tree: dict[Any, Any] = {}
        """By attribute or place: a further tree, or each unknown that moves a leaf, with its power."""
        for place, unknown in enumerate(unknowns):
            for leaf in unknown.leaves:
                branch = self._tree
                for step in leaf.steps[:-1]:
                    branch = branch.setdefault(step, {})
                branch.setdefault(leaf.steps[-1], []).append((place, leaf.power))

    def shifted(self, scenario: Scenario, factors: Sequence[float]) -> Scenario:
        """The scenario with one factor on each unknown."""
        changes = {
            owner: _shifted(getattr(scenario, owner), tree, factors, is_entry=True)
            for owner, tree in self._tree.items()
        }
        return scenario.model_copy(update=changes)


def _shifted(
    node: Any, tree: dict[Any, Any], factors: Sequence[float], *, is_entry: bool = False
) -> Any:
    changes = {}
    for step, below in tree.items():
        child = node[step] if isinstance(node, tuple) else getattr(node, step)
        if isinstance(below, dict):
            changes[step] = _shifted(child, below, factors)
        else:
            factor = math.prod([factors[place] ** power for place, power in below])
            changes[step] = _times(str(step), child, factor)
    if isinstance(node, tuple):
        return tuple(changes.get(place, item) for place, item in enumerate(node))
    changed = node.model_copy(update=changes)
    try:
        if not is_entry:
            changed.check()
    except ValueError:
        # Such as a radio that draws more asleep than awake. Go half as far.
        return _shifted(node, tree, [math.sqrt(factor) for factor in factors])
    return changed


def _times(name: str, value: Any, factor: float) -> Any:
    if name == "background":
        return "awake" if factor > 1 else value
    if name[0] == "p" and name[1:].isdigit():
        return value**factor  # a percentile is a multiple of the median, and strays further from it
    return min(value * factor, 1.0) if name.endswith(_SHARES) else value * factor
