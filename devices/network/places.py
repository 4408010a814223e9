"""A link as one user has it, in a place that is better or worse than the median."""

import math
from typing import NamedTuple

import numpy as np

from devices.network.variation import Array, curve_of
from devices.specs.link import Link
from devices.specs.spread import Percentiles, Places


class Place(NamedTuple):
    """Multiples of the median place's values."""

    rtt: float = 1.0
    up: float = 1.0
    down: float = 1.0
    power: float = 1.0


def places_at(places: Places, distances: Array, signals: Array) -> Array:
    """A line of a `Place`'s multiples for each pair of independent standard normal scores."""
    together = places.correlation
    rtt_scores = math.sqrt(1 - together**2) * distances - together * signals
    columns = [
        _multiples_at(places.rtt, rtt_scores),
        _multiples_at(places.up, signals),
        _multiples_at(places.down, signals),
        _multiples_at(places.power, -signals),
    ]
    return np.stack(columns, axis=1)


def _multiples_at(spread: Percentiles | None, scores: Array) -> Array:
    if spread is None:
        return np.ones(len(scores))
    return curve_of(spread).multiples_of(scores)


def link_at(link: Link, place: Place) -> Link:
    """The link in that place."""
    changes: dict[str, object] = {
        "rtt_s": link.rtt_s * place.rtt,
        "up_bps": link.up_bps * place.up,
        "down_bps": link.down_bps * place.down,
    }
    if link.radio and place.power != 1:
        active_w = max(link.radio.active_w * place.power, link.radio.sleep_w)
        changes["radio"] = link.radio.model_copy(update={"active_w": active_w})
    return link.model_copy(update=changes)
