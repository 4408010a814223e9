"""The machines and links that ship with Splitwatt."""

import difflib
import re
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

Shelf = Literal["machines", "links"]
_ANDROID = ("galaxy", "mi8", "nexus", "pixel", "snapdragon")
_MAKERS = "apple|google|mediatek|qualcomm|samsung|xiaomi"
_TRIMMINGS = re.compile(rf"^({_MAKERS})|(bionic|forgalaxy|(?<=sm\d{{4}})a[a-f])$")
"""What may stand around a name: its maker, a sales word, or the speed grade of SM8650-AB."""


def entries(shelf: Shelf) -> dict[str, Path]:
    """The files on one shelf of the catalogue, by name."""
    return {path.stem: path for path in sorted((Path(__file__).parent / shelf).glob("*.yaml"))}


def android_phones() -> list[str]:
    """The names of the machines that run Android."""
    return [name for name in entries("machines") if name.startswith(_ANDROID)]


@cache
def machine_for(*names: str) -> str | None:
    """The catalogue's name for the first of these phones or chips that it has.

    They may be spelt as Android's `getprop` gives them. Several phones have one chip, so give
    `ro.product.model` before `ro.soc.model` and `ro.board.platform`.
    """
    by_name = {_plain(name): name for name in entries("machines")}
    for plain in map(_plain, names):
        if plain in by_name:
            return by_name[plain]
        for alias, machine in _aliases().items():
            if _plain(alias) == plain:
                return machine
    return None


def near_aliases(name: str) -> dict[str, str]:
    """Up to three that are like this name, each with its machine. None, if a machine's is nearer."""
    spellings = {_plain(one): one for one in (*_aliases(), *entries("machines"))}
    near = [spellings[plain] for plain in difflib.get_close_matches(_plain(name), spellings)]
    if not near or near[0] not in _aliases():
        return {}
    return {alias: _aliases()[alias] for alias in near if alias in _aliases()}


def _plain(name: str) -> str:
    return _TRIMMINGS.sub("", re.sub(r"[\s_®™-]", "", name.casefold()))


@cache
def _aliases() -> dict[str, str]:
    """Only the head of each file is parsed, since the whole catalogue would take a second."""
    found: dict[str, str] = {}
    for name, path in entries("machines").items():
        head = path.read_text(encoding="utf-8").partition("\ncpu:")[0]
        found |= dict.fromkeys(yaml.safe_load(head).get("aliases", ()), name)
    return found
