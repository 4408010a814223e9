"""The values of a number that is drawn for each input, such as its tokens or its crops."""

from statistics import NormalDist

import numpy as np

from profiler.scenario.kinds.llm import MOST_TOKENS, Lengths
from protocol.wire import Array

_score_of = NormalDist().inv_cdf


def quantiles(lengths: int | Lengths, count: int) -> Array:
    """Evenly spaced ones, so that a short run has the distribution's mean."""
    if isinstance(lengths, int):
        return np.full(count, lengths)
    shares = (np.arange(count) + 0.5) / count
    high = lengths.high or MOST_TOKENS
    if lengths.median and lengths.p90:
        scores = np.array([_score_of(share) for share in shares]) / _score_of(0.9)
        tokens = np.rint(lengths.median * (lengths.p90 / lengths.median) ** scores)
    else:
        tokens = np.floor(lengths.low + shares * (high + 1 - lengths.low))
    return np.asarray(np.clip(tokens, lengths.low, high).astype(int))
