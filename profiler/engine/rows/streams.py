"""What a row says of answers that come token by token."""

import math

import numpy as np

from profiler.engine.rows.spread import extrapolated, sampled
from profiler.engine.tally import Tally
from profiler.results.rows import Distribution, StreamFigures
from profiler.scenario.schema import Scenario


def stream_figures(scenario: Scenario, tally: Tally, repeats: int | None) -> StreamFigures:
    """`repeats` is how often a prediction counts its last inference again. A run has None."""
    if not tally.streams:
        return {}
    first = _distribution(scenario, tally, "first_tokens_s", repeats)
    interval = _distribution(scenario, tally, "token_intervals_s", repeats)
    figures: StreamFigures = {"first_token_s": first, "token_interval_s": interval}
    figures["tokens_per_s"] = 1 / interval["mean"] if interval["mean"] else None
    return figures


def _distribution(scenario: Scenario, tally: Tally, name: str, repeats: int | None) -> Distribution:
    each = (getattr(series, name) for series in tally.series)
    known_s = [time_s for times_s in each for time_s in times_s if not math.isnan(time_s)]
    if not known_s:
        return {"mean": None, "ci95": None, "p50": None, "p95": None, "p99": None}
    if repeats is None:
        spread = sampled(scenario, tally, name)
        mean_s = float(np.mean(known_s))
    else:
        spread = extrapolated(scenario, known_s, repeats)
        mean_s = (sum(known_s) + repeats * known_s[-1]) / spread.completed
    return {
        "mean": mean_s,
        "ci95": spread.latency.around(mean_s) if spread.latency else None,
        "p50": spread.p50_s,
        "p95": spread.p95_s,
        "p99": spread.p99_s,
    }
