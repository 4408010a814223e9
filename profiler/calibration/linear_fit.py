"""The one linear fit, for times that are sums of counts at unknown costs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from protocol.wire import Array


def costs_of(counts: Array, times: ArrayLike, scales: ArrayLike = 1) -> tuple[Array, float]:
    """The costs, none below zero, at which each row of counts best gives its time; and the misfit.

    A row's error counts as a share of its scale.
    """
    weighted = counts / np.reshape(scales, (-1, 1))
    norms = np.linalg.norm(weighted, axis=0) + 1e-300
    costs, misfit = nnls(weighted / norms, np.divide(times, scales))
    return costs / norms, misfit
