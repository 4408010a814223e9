"""A link's round trip or rate, given as its percentiles over the users' places."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from devices.specs.spread import Percentiles
from devices.specs.units import BIT_RATE, TIME
from profiler.base.errors import InputError
from profiler.scenario.documents import Tree, place_of
from profiler.scenario.problems import SettingError

QUANTITIES = {"rtt": TIME, "up": BIT_RATE, "down": BIT_RATE}
"""The keys of a link that may be written so."""
_EXAMPLES = {
    "rtt": "{p10: 40 ms, p50: 60 ms, p90: 130 ms}",
    "up": "{p10: 2 Mbit/s, p50: 6 Mbit/s, p90: 18 Mbit/s}",
    "down": "{p10: 10 Mbit/s, p50: 40 Mbit/s, p90: 150 Mbit/s}",
}
_NEEDED = {"p10", "p50", "p90"}


class OverPlaces(NamedTuple):
    """The median place's value in SI units, and the others as multiples of it."""

    median: float
    multiples: Percentiles


def is_over_places(path: str, raw: object) -> bool:
    """Whether a scenario's value at that dotted path is written as percentiles."""
    return isinstance(raw, dict) and path in [f"link.{key}" for key in QUANTITIES]


def over_places(key: str, written: Tree) -> OverPlaces:
    """Check the percentiles that are written at one of a link's keys."""
    path = f"link.{key}"
    if not _NEEDED <= written.keys() <= {"p50", *Percentiles.model_fields}:
        text = f"give one value, or p10, p50 and p90 together, as in {_EXAMPLES[key]}"
        raise SettingError(path, f"{text}; you may add p1, p5, p25 and p99")
    values = {}
    for name, value in written.items():
        try:
            values[str(name)] = QUANTITIES[key].parse(value)
        except ValueError as error:
            raise SettingError(f"{path}.{name}", str(error)) from None
    median = values.pop("p50")
    try:
        multiples = {name: value / median for name, value in values.items()}
        return OverPlaces(median, Percentiles.model_validate(multiples))
    except (ValidationError, ZeroDivisionError):
        text = "the percentiles must rise in order, and lie within a factor of 1,000 of p50"
        raise SettingError(path, text) from None


def with_medians(link: Tree) -> Tree:
    """A link's settings, with each set of percentiles turned into a median and `places`."""
    for key in QUANTITIES:
        written = link.get(key)
        if not isinstance(written, dict):
            continue
        try:
            multiples = over_places(key, written).multiples
        except SettingError as error:
            place = place_of(link, error.path.split(".")[1:])
            raise InputError(f"{place}: {error}" if place else str(error)) from None
        places: Any = link.get("places")
        others = places if isinstance(places, dict) else {}
        link = link | {key: written["p50"], "places": others | {key: multiples.model_dump()}}
    return link
