"""Undoes a transposition: clusters requests by key, then matches their columns to a sample's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.covariance import ledoit_wolf

from protocol.wire import Array

MAX_FEATURES = 1024
"""The work grows with the cube of the features."""
REQUESTS_PER_CLUSTER = 5
"""Fewer say too little about a column to place it."""
_QUANTILES = np.linspace(0.025, 0.975, 20)
_ROUNDS = 4
_LEAST_GAIN = 0.02
_REFINEMENTS = 10
_SCALER_ERROR = 0.1
"""The device scaled by its own rows' ranges, so no value is known more closely than about this."""


class _Placing(NamedTuple):
    misfit: float
    orders: Array


class Matcher:
    """Knows the columns of a scaled sample.

    In an `order`, position j of a request holds feature `order[j]`.
    """

    def __init__(self, sample: Array) -> None:
        sample = _lower_constants(sample)
        self._quantiles = np.quantile(sample, _QUANTILES, axis=0).T
        self._mean = sample.mean(axis=0)
        self._covariance = _covariance(sample)
        shrunk = ledoit_wolf(sample)[0] + _SCALER_ERROR**2 * np.eye(sample.shape[1])
        self._whiten = np.linalg.cholesky(np.linalg.inv(shrunk))

    def orders(self, values: Array, keys: int, seed: int) -> Array:
        """An order for each row. The start whose rows end up most like the sample wins."""
        fits = (self._fit(values, clusters) for clusters in _clusterings(values, keys, seed))
        return min(fits, key=lambda fit: fit.misfit).orders

    def _fit(self, values: Array, clusters: Array) -> _Placing:
        """Find each cluster's order, give each row the one that suits it best, and repeat."""
        values = values.copy()
        for cluster in np.unique(clusters):
            values[clusters == cluster] = _lower_constants(values[clusters == cluster])
        best = _Placing(np.inf, np.empty(0))
        for _ in range(_ROUNDS):
            members = [values[clusters == cluster] for cluster in np.unique(clusters)]
            orders = np.stack([self._order(rows) for rows in members])
            misfits = np.stack([self._misfit(values, order) for order in orders])
            clusters = misfits.argmin(axis=0)
            total = float(misfits.min(axis=0).sum())
            stalled = total > (1 - _LEAST_GAIN) * best.misfit
            if total < best.misfit:
                best = _Placing(total, orders[clusters])
            if stalled:
                break
        return best

    def _order(self, values: Array) -> Array:
        """Match columns by their own distributions, then also by how they vary with the others."""
        quantiles = np.quantile(values, _QUANTILES, axis=0).T
        marginal = cdist(quantiles, self._quantiles, "sqeuclidean") / len(_QUANTILES)
        covariance = _covariance(values)
        # A column's sorted covariances do not depend on the order, so they give a second start.
        joint = marginal + cdist(np.sort(covariance), np.sort(self._covariance), "sqeuclidean")
        starts = [linear_sum_assignment(distances)[1] for distances in (marginal, joint)]
        refined = [self._refine(start, marginal, covariance) for start in starts]
        return min(refined, key=lambda order: self._misfit(values, order).sum())

    def _refine(self, order: Array, marginal: Array, covariance: Array) -> Array:
        for _ in range(_REFINEMENTS):
            # The squared distance between rows of covariances, less what all assignments share.
            distances = marginal - 2 * covariance @ self._covariance[order]
            last = order
            _, order = linear_sum_assignment(distances)
            if np.array_equal(order, last):
                break
        return order

    def _misfit(self, values: Array, order: Array) -> Array:
        """Each row's squared Mahalanobis distance from the sample, if it were in this order."""
        return np.asarray(np.square((values - self._mean[order]) @ self._whiten[order]).sum(axis=1))


def restore(values: Array, orders: Array) -> Array:
    """Each row with its features back in their places."""
    return np.take_along_axis(values, np.argsort(orders, axis=1), axis=1)


def _lower_constants(values: Array) -> Array:
    """A scaler puts a feature at 0 if it never saw it set, but at -1 if it did once.

    Two samples may differ in that.
    """
    return np.where(values.any(axis=0), values, -1.0)


def _covariance(values: Array) -> Array:
    centred = values - values.mean(axis=0)
    return np.asarray(centred.T @ centred / len(values))


def _clusterings(values: Array, keys: int, seed: int) -> Iterator[Array]:
    """One key for all rows, then clusters of the values, then of their ranks within a row."""
    yield np.zeros(len(values), np.intp)
    for view in (values, rankdata(values, axis=1)):
        count = min(keys, len(values) // REQUESTS_PER_CLUSTER, len(np.unique(view, axis=0)))
        if count > 1:
            yield KMeans(count, n_init=5, random_state=seed).fit_predict(view)
