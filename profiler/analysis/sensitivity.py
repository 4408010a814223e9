"""Sensitivity analysis: which unknowns explain an outcome of the draws."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profiler.analysis.unknowns import Unknown
from protocol.wire import Array

_MOST_NAMED = 3
_MARGIN = 0.3
"""A correlation counts if it is so many standard errors beyond the largest that chance would give."""
_LEAST_SHARE = 0.05


class Influence(NamedTuple):
    """How an unknown bears on an outcome."""

    unknown: Unknown
    share: float
    """Of the outcome's variance, what it explains."""
    direction: int
    """1 if the outcome rises with it, and -1 if it falls."""


def influences(outcome: Array, unknowns: Sequence[Unknown]) -> list[Influence]:
    """The strongest first, by stepwise regression of the outcome's ranks on the log factors."""
    count = len(outcome)
    left = _ranks(outcome)
    whole = float(left @ left)
    columns = np.reshape([np.log(one.factors[:count]) for one in unknowns], (-1, count))
    columns = columns - columns.mean(axis=1, keepdims=True)
    significant = math.sqrt(2 * math.log(len(unknowns) + 1)) + _MARGIN
    found: list[Influence] = []
    while len(found) < min(_MOST_NAMED, len(unknowns)) and left @ left > _LEAST_SHARE * whole:
        lengths = np.linalg.norm(columns, axis=1)
        reach = columns @ left / np.where(lengths > 1e-9, lengths, math.inf)
        best = int(np.argmax(np.abs(reach)))
        share = float(reach[best] ** 2 / whole)
        is_real = reach[best] ** 2 / (left @ left) * count > significant**2
        if not is_real or (found and share < _LEAST_SHARE):
            break
        found.append(Influence(unknowns[best], share, 1 if reach[best] > 0 else -1))
        axis = columns[best] / lengths[best]
        left = left - reach[best] * axis
        columns = columns - np.outer(columns @ axis, axis)
    return found


def _ranks(values: Array) -> Array:
    """Centred on zero. Equal values share their rank."""
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return np.asarray(ranks - ranks.mean())


def at_bad_end(influence: Influence, count: int) -> Array:
    """Whether, in each draw, the unknown is in the twentieth that raises the outcome most."""
    pushes = influence.direction * influence.unknown.factors[:count]
    return np.asarray(pushes >= np.sort(pushes)[-math.ceil(count / 20)])
