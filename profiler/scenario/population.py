"""What a scenario may say of an app's users: their phones, their links and their number."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict, Field, field_validator, model_serializer, model_validator
from typing_extensions import override

from devices import catalogue
from devices.specs.base import BadKey, File, Spec, path_of
from devices.specs.units import SHARE, Share
from profiler.base.errors import InputError
from profiler.datasets.sheets import SheetRow, read_sheet
from profiler.scenario.documents import Tree
from profiler.scenario.overlay import catalogue_name

MOST_SEGMENTS = 2000
_ROUNDING = 0.0011
"""Thirds that are written as 33.3% still make a whole."""


class Combination(NamedTuple):
    """The users who have one phone on one link. None is the scenario's own."""

    device: str | None
    link: str | None
    share: float


class Member(Spec):
    """A phone or a link of the population has a share of the users, and may have its own settings.

    These are any keys of `device` or `link`, as in `{share: 35 %, rtt: 80 ms}`. In place of a
    mapping you can write just the share.
    """

    model_config = ConfigDict(extra="allow")

    share: Share | None = None
    """This share of the users has it. Without a share, the settings are for an entry that has its
    share elsewhere: in the `file`, or in the scenario's base. A file of yours then goes by its name
    without the folder and the ending.
    """

    @model_validator(mode="before")
    @classmethod
    def _from_share(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return {"share": "" if value is None else value}
        trace = value.get("trace")
        if not isinstance(trace, dict):
            return value
        files = {way: _anchored(trace[way]) for way in ("up", "down") if trace.get(way)}
        return value | {"trace": trace | files}

    @model_serializer(mode="wrap")
    def _as_share(self, write: Any) -> Any:
        written = write(self)
        return written if self.settings else written["share"] or {}

    @override
    def check(self) -> None:
        for key in self.settings.keys() & {"base", "name", "version"}:
            raise BadKey(key, "an entry is what its name says; list another name or a file")

    @property
    def settings(self) -> Tree:
        """As they were written."""
        return self.model_extra or {}


class Population(Spec):
    """The population tells `decide` how many users you have, and their phones and links.

    Unless you give a `file`, the users of every link have the same mix of phones.

    What the scenario sets under `device` or `link` applies to the segments of the `base` that it
    names, and to every segment if it names none. `unit`, `threads`, `vary` and `background` always
    apply to all. An entry's own settings go over these.
    """

    devices: dict[str, Member] = Field(default_factory=dict)
    """This maps each phone, by catalogue name, chip or file, to its share of the users. The shares must
    sum to 100%. Without it, all users have the scenario's `device`.
    """
    links: dict[str, Member] = Field(default_factory=dict)
    """This maps each link, by catalogue name or file, to its share of the users. The shares must
    sum to 100%. Without it, all users have the scenario's `link`.
    """
    file: File | None = None
    """This CSV file gives the shares in place of `devices` and `links`. It has the columns
    `device`, `link` and `share`, and up to 2,000 rows.
    """
    users: Annotated[int, Field(ge=1, le=10**11)] | None = None
    """This many people use the app each day."""
    peak: Annotated[float, Field(ge=1, le=24)] = 1
    """The busiest hour has this many times the traffic of an average hour."""

    @field_validator("devices", "links", mode="before")
    @classmethod
    def _with_whole_paths(cls, shares: Any) -> Any:
        if not isinstance(shares, dict):
            return shares
        spelt: dict[str, Any] = {}
        for name in shares:
            first = spelt.setdefault(_anchored(name), name)
            if first != name:
                raise ValueError(f"{first} and {name} are both {_anchored(name)}; join the two")
        return {anchored: shares[name] for anchored, name in spelt.items()}

    @override
    def check(self) -> None:
        for key in ("devices", "links"):
            shares = _shares(getattr(self, key))
            if shares and self.file:
                raise BadKey("file", "give a file, or devices and links, but not both")
            if shares:
                _check_whole(f"{key}: the", shares.values())

    def names(self, key: str) -> list[str]:
        """Those that it gives a share to, for the key `device` or `link`."""
        return list(dict.fromkeys(filter(None, (getattr(pair, key) for pair in self._listed()))))

    def pairs(self) -> list[Combination]:
        """Those that have users. Raises `InputError` for a bad file."""
        found = self._listed()
        if len(found) > MOST_SEGMENTS:
            text = f"{len(found):,} pairs of a phone and a link, but the limit is {MOST_SEGMENTS:,}"
            raise InputError(f"population: {text}")
        whole = math.fsum(segment.share for segment in found)
        return [one._replace(share=one.share / whole) for one in found if one.share]

    def _listed(self) -> list[Combination]:
        if self.file:
            return _from_file(self.file)
        own: list[tuple[str | None, float]] = [(None, 1.0)]
        pairs = product(_shares(self.devices).items() or own, _shares(self.links).items() or own)
        return [Combination(device, link, one * other) for (device, one), (link, other) in pairs]


class Scope(Spec):
    """A scope records how the scenario's `device`, `link` or `server` was written."""

    bases: tuple[str, ...] = ()
    """It names these files and catalogue entries, the nearest first. If it names none, its settings
    apply to every segment of the population.
    """
    settings: tuple[str, ...] = ()
    """The scenario gives the values at these dotted paths."""


def _shares(members: dict[str, Member]) -> dict[str, float]:
    return {name: one.share for name, one in members.items() if one.share is not None}


def _anchored(name: Any, folder: Any = None) -> str:
    """A file's path is made whole, so that the resolved scenario runs from any folder."""
    is_named = any(str(name) in catalogue.entries(shelf) for shelf in ("machines", "links"))
    path = folder / str(name) if folder else path_of(name if isinstance(name, str) else str(name))
    if is_named:
        return str(name)
    return str(path.absolute()) if path.suffix else str(catalogue_name(name))


def _check_whole(whose: str, shares: Iterable[float]) -> None:
    whole = math.fsum(shares)
    if abs(whole - 1) > _ROUNDING:
        raise ValueError(f"{whose} shares sum to {100 * whole:.4g}%; make them sum to 100%")


def _from_file(path: Any) -> list[Combination]:
    shares: dict[tuple[str | None, str | None], float] = {}
    for line in read_sheet(path, ("share",)):
        cells = {name.lower(): cell for name, cell in line.cells.items()}
        names = [cells.get(column) for column in ("device", "link")]
        if not any(names):
            raise InputError(f"{line.place}: name a device, a link or both")
        device, link = (_anchored(name, path.parent) if name else None for name in names)
        if (device, link) in shares:
            raise InputError(f"{line.place}: an earlier row has this device and link; join the two")
        shares[device, link] = _share(line, cells.get("share"))
    try:
        _check_whole(f"{path}: the", shares.values())
    except ValueError as error:
        raise InputError(f"{error}, or, if they are bare numbers, to 1") from None
    return [Combination(*pair, share) for pair, share in shares.items()]


def _share(line: SheetRow, cell: str | float | None) -> float:
    if isinstance(cell, float) and 0 <= cell <= 1:
        return cell
    try:
        return SHARE.parse(f"{cell:g}" if isinstance(cell, float) else cell or "")
    except ValueError as error:
        raise InputError(f"{line.place}: share: {error}") from None
