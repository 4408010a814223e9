"""How a run's inferences vary: percentiles, confidence intervals and missed deadlines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profiler.engine.tally import Tally
from profiler.results.rows import Samples
from profiler.scenario.schema import Scenario, Workload
from protocol.wire import Array

PERCENTILES = (0.5, 0.95, 0.99)
_BATCHES = 10
_T_QUANTILES = (
    12.7062047362,
    4.3026527297,
    3.1824463053,
    2.7764451052,
    2.5705818356,
    2.4469118511,
    2.3646242516,
    2.3060041352,
    2.2621571628,
)
_MOST_SAMPLES = 1000


class Interval(NamedTuple):
    """A 95% interval, less the mean at its middle."""

    half_width: float
    least: float
    """The smallest single value. One rare stall widens an interval, but no mean lies below this."""

    def around(self, mean: float) -> list[float]:
        """Its two ends."""
        return [max(mean - self.half_width, min(self.least, mean)), mean + self.half_width]


class Spread(NamedTuple):
    """What a row says beyond its sums."""

    completed: int
    p50_s: float | None = None
    p95_s: float | None = None
    p99_s: float | None = None
    missed_deadline: float | None = None
    latency: Interval | None = None
    energy: Interval | None = None


class _Batching(NamedTuple):
    """A way to cut the joined series into nearly independent batches."""

    order: Array | slice
    starts: Array


def sampled(scenario: Scenario, tally: Tally, times: str = "latencies_s") -> Spread:
    """The spread of one series of times, in a run in which every inference was carried out."""
    latencies_s = np.concatenate([getattr(series, times) for series in tally.series])
    energies_j = np.concatenate([series.energies_j for series in tally.series])
    done = ~np.isnan(latencies_s)
    completed = int(np.count_nonzero(done))
    if not completed:
        return Spread(0)
    ordered_s = np.sort(latencies_s[done])
    p50_s, p95_s, p99_s = (_between(ordered_s, share * (completed - 1)) for share in PERCENTILES)
    missed = None
    deadline_s = scenario.require.latency_p95_s
    if deadline_s:
        missed = 1 - int(np.count_nonzero(ordered_s <= deadline_s)) / (done.size - tally.dropped)
    batchings = _batchings(scenario.workload, tally)
    latency = _interval(latencies_s, done, batchings)
    energy = _interval(energies_j, done, batchings)
    return Spread(completed, p50_s, p95_s, p99_s, missed, latency, energy)


def extrapolated(scenario: Scenario, latencies_s: Sequence[float], repeats: int) -> Spread:
    """The spread of a few priced inferences, of which the last would come `repeats` more times."""
    count = len(latencies_s) + repeats
    last_s = latencies_s[-1]
    ordered_s = sorted(latencies_s)
    repeated_at = ordered_s.index(last_s)

    def percentile(share: float) -> float:
        place = share * (count - 1)
        if place >= repeated_at:
            place = max(place - repeats, repeated_at)
        return _between(ordered_s, place)

    missed = None
    deadline_s = scenario.require.latency_p95_s
    if deadline_s:
        late = sum(latency_s > deadline_s for latency_s in latencies_s)
        missed = (late + repeats * (last_s > deadline_s)) / count
    p50_s, p95_s, p99_s = map(percentile, PERCENTILES)
    return Spread(count, p50_s, p95_s, p99_s, missed)


def _between(ordered: Sequence[float] | Array, place: float) -> float:
    """The value at a place that may lie between two entries."""
    low = float(ordered[int(place)])
    high = float(ordered[min(int(place) + 1, len(ordered) - 1)])
    return low + (high - low) * (place % 1)


def _starts(units: int, size: int = 1) -> Array:
    count = min(units, _BATCHES)
    return np.arange(count) * units // count * size


def _batchings(workload: Workload, tally: Tally) -> list[_Batching]:
    """Whole replications, if there are several, and otherwise stretches of time.

    A fleet is also cut into groups of phones that start close together, because periodic phones
    meet the same neighbours in every period.
    """
    phones = workload.phones
    each = workload.inferences
    if workload.replications > 1:
        return [_Batching(slice(None), np.arange(workload.replications) * phones * each)]
    if phones == 1:
        return [_Batching(slice(None), _starts(each))]
    times_s = np.concatenate([series.arrivals_s for series in tally.series])
    by_phone = np.argsort(times_s[::each], kind="stable")[:, None] * each + np.arange(each)
    return [
        _Batching(np.argsort(times_s, kind="stable"), _starts(phones * each)),
        _Batching(by_phone.ravel(), _starts(phones, each)),
    ]


def _interval(values: Array, done: Array, batchings: list[_Batching]) -> Interval | None:
    """Of sum(values) / sum(done), by batch means. The widest of the batchings counts."""
    least = float(np.fmin.reduce(values))
    half_widths = [
        half_width(_residuals(values[order], done[order], starts))
        for order, starts in batchings
        if len(starts) > 1
    ]
    return Interval(max(half_widths), least) if half_widths else None


def _residuals(values: Array, done: Array, starts: Array) -> Array:
    """How far each batch pulls the mean."""
    sums = np.add.reduceat(np.where(np.isnan(values), 0, values), starts, dtype=float)
    sizes = np.add.reduceat(done, starts, dtype=float)
    size = sizes.sum()
    return np.asarray((sums - sizes * sums.sum() / size) / (size / len(starts)))


def half_width(residuals: Array) -> float:
    """Of the 95% interval of a mean, from its batches' residuals."""
    count = len(residuals)
    deviations = residuals - residuals.sum() / count
    return t_quantile(count - 1) * math.sqrt(deviations.dot(deviations) / (count - 1) / count)


def t_quantile(degrees: int) -> float:
    """Student's t at 97.5%. Only many replications are worth the time that SciPy takes to import."""
    if degrees < _BATCHES:
        return _T_QUANTILES[degrees - 1]
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def batch_residuals(samples: Samples) -> dict[str, list[float]]:
    """By a row's field. Every input has its place, so two strategies' batches are in pairs."""
    latencies_s = np.concatenate(samples.latencies_s)
    done = ~np.isnan(latencies_s)
    if not done.any():
        return {}
    values = {"latency_s": latencies_s, "energy_j": np.concatenate(samples.energies_j)}
    starts = _starts(len(done))
    return {field: _residuals(own, done, starts).tolist() for field, own in values.items()}


def representative_times(samples: Samples) -> dict[str, list[float]]:
    """By a row's field: all that are known, in order, or evenly spaced quantiles of very many."""
    found = {}
    for field, series in (
        ("latency_s", samples.latencies_s),
        ("first_token_s", samples.first_tokens_s),
    ):
        if series:
            times_s = np.concatenate(series)
            known_s = np.sort(times_s[~np.isnan(times_s)])
            count = min(len(known_s), _MOST_SAMPLES)
            places = (np.arange(count) + 0.5) * len(known_s) / max(count, 1)
            found[field] = known_s[places.astype(int)].tolist()
    return found
