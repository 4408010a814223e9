"""Users' places: a few are simulated, and those runs are spread over all the others."""

import math
from collections.abc import Mapping
from functools import cache
from itertools import product
from statistics import NormalDist
from typing import TypedDict

import numpy as np

from devices.network.places import Place, places_at
from devices.specs.spread import Places
from profiler.analysis.draws import Drawing, Draws, is_clear, uses_in
from profiler.analysis.unknowns import sampled_places
from profiler.results.metrics import Metric, limits_of
from profiler.scenario.schema import Scenario
from protocol.wire import Array

_FAILED = 4.0
"""A user who gets no answers counts as this many times as far from the budget as any other."""
_LEAST_USE = 0.01
_USERS = 987
_STRIDE = 610
"""These neighbouring Fibonacci numbers make a lattice that covers two dimensions evenly."""
_LEVEL = 0.98
_FEWEST_TO_FIT = 4
_POWERS = (1, 4)
"""Dropped inputs and queues grow far more steeply than a request's time."""
_NEIGHBOURS = 0.5
_AT_THE_EDGE = 3
_ALIKE = 10


class Survey(TypedDict):
    """How a segment's users fare, in their different places. It is plain data, for the store."""

    runs: Draws
    """Each in a place of its own, at the nominal constants."""
    uses: list[float]
    """For equally many users each, in rising order: the largest share of a limit that they use."""
    shifts: list[float]
    """For each draw, the factor by which its unknowns move a user's use of the budget."""


@cache
def all_places(places: Places) -> Array:
    """A line of a `Place`'s multiples for each of many equally likely users."""
    scores = np.array([NormalDist().inv_cdf((user + 0.5) / _USERS) for user in range(_USERS)])
    return places_at(places, scores, scores[np.arange(_USERS) * _STRIDE % _USERS])


def uses_everywhere(places: Places, sampled: Array, uses: Array) -> Array:
    """The use of the budget in each of `all_places`, from that in the sampled ones.

    A request's time grows in line with the round trip and with the inverse of a rate, and its energy
    with the radio's power. That line puts all places in order. Each then differs from the line as
    one of the runs near it did, which keeps both the curve and the luck of a session.
    """
    uses = _finite(uses)
    # Runs that share the largest use have met a ceiling, such as the phone's own time in a race.
    is_level = uses > _LEVEL * uses.max()
    has_ceiling = is_level.sum() > 1
    is_fitted = ~is_level if has_ceiling and (~is_level).sum() >= _FEWEST_TO_FIT else uses > 0
    line, everywhere = _best_line(_terms(sampled), _terms(all_places(places)), uses, is_fitted)

    order = np.argsort(line)
    neighbours = math.ceil(_NEIGHBOURS * len(uses))
    nearest = np.searchsorted(line[order], everywhere)
    first = np.clip(nearest - neighbours // 2, 0, len(uses) - neighbours)
    like = order[first + np.arange(_USERS) % neighbours]
    misses = np.where(is_level & has_ceiling, np.maximum(uses / line, 1), uses / line)
    return np.asarray(
        np.minimum(everywhere * misses[like], uses.max() if has_ceiling else math.inf)
    )


def _finite(uses: Array) -> Array:
    worst = np.max(uses, initial=1.0, where=np.isfinite(uses))
    return np.asarray(np.clip(uses, _LEAST_USE, _FAILED * worst))


def _terms(places: Array) -> Array:
    """A constant, the round trip, and then three ways in which a weak signal may tell."""
    rtt, up, down, power = places.T
    return np.stack([np.ones(len(rtt)), rtt, 1 / up, 1 / down, power], axis=1)


def _best_line(
    sampled: Array, everywhere: Array, uses: Array, is_fitted: Array
) -> tuple[Array, Array]:
    """By least relative error, at the sampled places and at all."""
    fits = []
    for signal, power in product(range(2, sampled.shape[1]), _POWERS):
        columns = [0, 1, signal]
        relative = (sampled[:, columns] / uses[:, None] ** (1 / power))[is_fitted]
        weights = np.linalg.lstsq(relative, np.ones(len(relative)))[0].clip(1e-9)
        fits.append((power * np.std(np.log(relative @ weights)), columns, weights, power))
    _, columns, weights, power = min(fits, key=lambda fit: fit[0])
    return (sampled[:, columns] @ weights) ** power, (everywhere[:, columns] @ weights) ** power


def share_within(uses: list[float], most: float | Array = 1.0) -> Array:
    """The share of the users whose use is no more than this."""
    return np.asarray(np.searchsorted(uses, most, side="right") / len(uses))


def surveyed(scenario: Scenario, runs: Draws, limits: Mapping[Metric, float]) -> Array:
    """The use of these limits in each of `all_places`."""
    assert scenario.places
    uses = uses_in(runs, limits)
    return uses_everywhere(scenario.places, sampled_places(scenario)[: len(uses)], uses)


def survey_of(scenario: Scenario, runs: Draws, drawing: Drawing) -> Survey:
    """Each draw is set against the run that had the same place and the same luck."""
    limits = limits_of(scenario.require)
    plain = uses_in(runs, limits)
    plain, drawn = np.split(_finite(np.append(plain, uses_in(drawing.draws, limits))), [len(plain)])
    sessions = drawing.sessions[: len(drawn)]
    is_paired = sessions < len(plain)
    return Survey(
        runs=runs,
        uses=np.sort(surveyed(scenario, runs, limits)).tolist(),
        shifts=(drawn[is_paired] / plain[sessions[is_paired]]).tolist(),
    )


def is_settled(scenario: Scenario, runs: Draws) -> bool:
    """Whether all users fare alike, so that more runs would not move their share."""
    uses = surveyed(scenario, runs, limits_of(scenario.require))
    return is_clear(uses <= 1)


def sessions_at_the_edge(scenario: Scenario, runs: Draws, required: float) -> list[int]:
    """The few runs that are most like the last user whom the required share takes in."""
    limits = limits_of(scenario.require)
    last = np.quantile(surveyed(scenario, runs, limits), required)
    uses = _finite(uses_in(runs, limits)) / last
    # Many runs at one ceiling say no more than one of them.
    _, distinct = np.unique(np.round(np.log(uses) / math.log(_LEVEL)), return_index=True)
    nearest = distinct[np.argsort(np.abs(np.log(uses[distinct])))]
    return [int(session) for session in nearest[:_AT_THE_EDGE]]


def working_uses(survey: Survey, limits: Mapping[Metric, float]) -> Array:
    """Those of the users who get answers, and whom some limits could therefore serve."""
    uses = np.array(survey["uses"])
    if all(survey["runs"]["works"]):
        return uses
    failed = _finite(uses_in(survey["runs"], limits)).max()
    return uses[uses < failed / math.sqrt(_FAILED)] if any(survey["runs"]["works"]) else uses[:0]


def user_at(scenario: Scenario, survey: Survey, share: float) -> tuple[Place, float]:
    """A usual place of the user who fares worse than this share, and that user's use of the budget."""
    assert scenario.places
    order = np.argsort(surveyed(scenario, survey["runs"], limits_of(scenario.require)))
    rank = max(math.floor(share * _USERS + 1e-9) - 1, 0)
    alike = all_places(scenario.places)[order[max(rank - _ALIKE, 0) : rank + 1]]
    return Place(*np.median(alike, axis=0).tolist()), survey["uses"][rank]
