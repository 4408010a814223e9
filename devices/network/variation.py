"""A link whose round trip and rates change with time.

Its state is worked out from a key and the time alone. So it does not depend on what was sent
before, and strategies that share a key meet the same link at the same moment.
"""

import math
from bisect import bisect_right
from functools import lru_cache
from hashlib import blake2b
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from devices.specs.spread import Percentiles, Variation, Variations

Array = NDArray[np.float64]
STEP_S = math.sqrt(2) / 3
"""The state holds for about half a second. No round interval keeps in step with this one."""
_EXACT_STEPS = 64
_REMEMBERED_COURSES = 1024
_REMEMBERED_STATES = 2**16
_score_of = NormalDist().inv_cdf
_FARTHEST = _score_of(0.99)


class PercentileCurve(NamedTuple):
    """Percentiles as a function: log-normal in pieces, and level beyond p1 and p99."""

    scores: list[float]
    logs: list[float]

    def multiple_of(self, score: float) -> float:
        """The multiple of the median at a standard normal score."""
        scores, logs = self
        if abs(score) > _FARTHEST:
            score = math.copysign(_FARTHEST, score)
        high = bisect_right(scores, score, 1, len(scores) - 1)
        share = (score - scores[high - 1]) / (scores[high] - scores[high - 1])
        return math.exp((1 - share) * logs[high - 1] + share * logs[high])

    def multiples_of(self, scores: Array) -> Array:
        """The same at many scores."""
        knots = sorted({-_FARTHEST, *self.scores, _FARTHEST})
        logs = [math.log(self.multiple_of(knot)) for knot in knots]
        return np.asarray(np.exp(np.interp(scores, knots, logs)))


def curve_of(spread: Percentiles) -> PercentileCurve:
    """The curve through the percentiles that are given."""
    given = spread.percentiles
    scores = [_score_of(percentile / 100) for percentile in given]
    return PercentileCurve(scores, [math.log(multiple) for multiple in given.values()])


class Course:
    """One quantity of one phone's link over time, as a multiple of its median."""

    def __init__(self, variation: Variation, key: str) -> None:
        self._lasts_s = max(variation.lasts_s, STEP_S / 2)
        self._quick = variation.quick
        self._key = key
        self._curve = curve_of(variation)

    def at(self, time_s: float) -> float:
        """The multiple at a time of the run."""
        return self.in_step(int(time_s // STEP_S))

    @lru_cache(maxsize=_REMEMBERED_STATES)  # noqa: B019 (a course is small, and is meant to be kept)
    def in_step(self, step: int) -> float:
        """The multiple that holds from `step * STEP_S` until the next step."""
        return self._curve.multiple_of(_score(self._key, self._lasts_s, self._quick, step))


@lru_cache(maxsize=_REMEMBERED_STATES)
def _score(key: str, lasts_s: float, quick: float, step: int) -> float:
    """It glides from one draw to the next. The weights' squares sum to 1, as its variance."""
    spell, within = divmod(step * STEP_S / lasts_s, 1)
    angle = within * math.pi / 2
    slow = math.cos(angle) * _draw(key, "slow", int(spell))
    slow += math.sin(angle) * _draw(key, "slow", int(spell) + 1)
    if not quick:
        return slow
    return math.sqrt(1 - quick) * slow + math.sqrt(quick) * _draw(key, "quick", step)


@lru_cache(maxsize=_REMEMBERED_STATES)
def _draw(key: str, series: str, place: int) -> float:
    digest = blake2b(f"{key} {series} {place}".encode(), digest_size=6).digest()
    return _score_of((int.from_bytes(digest, "little") + 0.5) / 2**48)


class Courses(NamedTuple):
    """How one phone's link changes. None stands for a quantity that is steady."""

    rtt: Course | None = None
    up: Course | None = None
    down: Course | None = None

    @classmethod
    @lru_cache(maxsize=_REMEMBERED_COURSES)
    def of(cls, spread: Variations, key: int) -> "Courses":
        """The three are independent of one another, and of those with any other key.

        Runs with the same key share them, and so the steps that any of them has worked out.
        """

        def course(name: str) -> Course | None:
            variation = getattr(spread, name)
            return Course(variation, f"{key} {name}") if variation else None

        return cls(*map(course, cls._fields))


STEADY = Courses()


class VaryingPipe:
    """A pipe whose rate follows a course."""

    def __init__(self, median_bps: float, course: Course) -> None:
        self._median_bytes_per_s = median_bps / 8
        self._course = course

    def finish_s(self, start_s: float, size: float) -> float:
        """Return the time at which `size` bytes that start at `start_s` have passed."""
        first = int(start_s // STEP_S)
        step = first
        while True:
            bytes_per_s = self._median_bytes_per_s * self._course.in_step(step)
            # After half a minute one step stands for several, so that a crawl is quick to price.
            step += 1 + (step - first) // _EXACT_STEPS
            room = (step * STEP_S - start_s) * bytes_per_s
            if size <= room:
                return start_s + size / bytes_per_s
            size -= room
            start_s = step * STEP_S
