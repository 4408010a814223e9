"""A link as one user has it, in a place that is better or worse than the median."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from devices.specs.link import Link
from devices.specs.spread import Percentiles, Places

Array = NDArray[np.float64]
_score_of = NormalDist().inv_cdf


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
        multiples_at(places.rtt, rtt_scores),
        multiples_at(places.up, signals),
        multiples_at(places.down, signals),
        multiples_at(places.power, -signals),
    ]
    return np.stack(columns, axis=1)


def multiples_at(spread: Percentiles | None, scores: Array) -> Array:
    """For standard normal scores: log-normal in pieces, and level beyond p1 and p99."""
    if spread is None:
        return np.ones(len(scores))
    known = np.array([_score_of(percentile / 100) for percentile in spread.percentiles])
    logs = np.log(list(spread.percentiles.values()))
    scores = np.clip(scores, _score_of(0.01), _score_of(0.99))
    high = np.clip(np.searchsorted(known, scores, side="right"), 1, len(known) - 1)
    share = (scores - known[high - 1]) / (known[high] - known[high - 1])
    return np.asarray(np.exp((1 - share) * logs[high - 1] + share * logs[high]))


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
