"""The arithmetic of an ELM: scaling, the random hidden layer, and the two output solvers."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from protocol.errors import ModelError
from protocol.wire import Array

Solver = Literal["ridge", "pinv"]
WEIGHT_LEVELS = 127
"""Weights are whole multiples of one step, from -127 to 127, so the same layer is exact in int8."""
_PINV_CUTOFF = 1e-7
_RIDGE_PENALTIES = np.logspace(-5, 3, 9)
_RIDGE_GAIN = 3.0
"""std(W) * sqrt(features). It keeps the sigmoids out of saturation at any width of input."""


@dataclass(frozen=True, eq=False)
class Scaler:
    """Maps each feature's training range to [-1, 1], and clips what lies outside it."""

    low: Array
    high: Array

    @classmethod
    def fit(cls, x: Array) -> Self:
        """The scaler for the range of each column of these rows."""
        return cls(x.min(axis=0).astype(np.float64), x.max(axis=0).astype(np.float64))

    def __call__(self, x: Array) -> Array:
        """Scale each feature to [-1, 1], and clip what lies outside its known range."""
        half = self.high / 2 - self.low / 2
        scaled = (x - (self.low + half)) / np.where(half > 0, half, np.inf)
        return np.asarray(np.clip(scaled, -1, 1), np.float32)


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """W, b and lambda: all that the server holds."""

    weights: Array
    bias: Array
    steepness: float
    step: float

    @classmethod
    def draw(
        cls, features: int, hidden: int, solver: Solver, steepness: float, rng: np.random.Generator
    ) -> Self:
        """A layer of random weights and biases."""
        if hidden < 1 or not 0 < steepness < math.inf or solver not in ("ridge", "pinv"):
            raise ModelError(
                "an ELM needs 1 or more neurons, a positive lambda, "
                "and the solver 'ridge' or 'pinv'"
            )
        bound = 1.0 if solver == "pinv" else _RIDGE_GAIN * math.sqrt(3 / features)
        step = np.float32(bound / WEIGHT_LEVELS)
        levels = rng.integers(
            -WEIGHT_LEVELS, WEIGHT_LEVELS, (hidden, features), np.int8, endpoint=True
        )
        bias = rng.uniform(-1, 1, hidden).astype(np.float32)
        return cls(levels * step, bias, float(steepness), float(step))

    @cached_property
    def id(self) -> str:
        """Names this layer in requests, so that a device is never answered from another one."""
        digest = hashlib.sha256(
            self.weights.tobytes() + self.bias.tobytes() + np.float64(self.steepness).tobytes()
        )
        return digest.hexdigest()[:16]

    def __call__(self, x: Array) -> Array:
        """Return the values of the hidden neurons for scaled inputs."""
        return hidden_values(self.weights, self.bias, self.steepness, x)


def sigmoid(z: Array, steepness: float) -> Array:
    """1 / (1 + exp(-lambda z)), in a form that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * steepness * z))


def hidden_values(weights: Array, bias: Array, steepness: float, x: Array) -> Array:
    """What the hidden neurons give for a row, or for each of several."""
    return sigmoid(x @ weights.T + bias, steepness)


def outputs_for(classes: int) -> int:
    """Two classes share one output neuron, read by its sign."""
    return 1 if classes == 2 else classes


def solve(hidden: Array, classes: Array, count: int, solver: Solver) -> Array:
    """Beta, from the hidden values of the training rows and their class numbers."""
    targets = np.where(classes[:, None] == np.arange(count), 1.0, -1.0)[:, -outputs_for(count) :]
    if solver == "pinv":
        return np.asarray(np.linalg.lstsq(hidden, targets, rcond=_PINV_CUTOFF)[0])
    return _ridge(hidden, targets)


def _ridge(hidden: Array, targets: Array) -> Array:
    """With the penalty whose leave-one-out error is least.

    It is the fit of scikit-learn's `RidgeCV`, which takes several times as long for its SVD. One
    decomposition of the smaller Gram matrix serves every penalty.
    """
    is_tall = hidden.shape[0] > hidden.shape[1]
    values, vectors = np.linalg.eigh(hidden.T @ hidden if is_tall else hidden @ hidden.T)
    basis = hidden @ vectors if is_tall else vectors
    projected = basis.T @ targets
    squares = basis**2

    def left_out_error(weights: Array) -> float:
        solved = basis @ (weights * projected)
        diagonal = squares @ weights
        misses = (targets - solved) / (1 - diagonal) if is_tall else solved / diagonal
        return float(np.mean(misses**2))

    best = min((1 / (values[:, None] + one) for one in _RIDGE_PENALTIES), key=left_out_error)
    solution = vectors @ (best * projected)
    return np.asarray(solution if is_tall else hidden.T @ solution)


def top_probability(scores: Array) -> float:
    """Outputs are fitted to 1 and -1 by least squares, so each estimates twice a probability less 1."""
    top = abs(scores[0]) if len(scores) == 1 else scores.max()
    return float(np.clip((top + 1) / 2, 0, 1))


def decide(scores: Array) -> Array:
    """Class numbers from output values."""
    is_signed = scores.shape[-1] == 1
    return np.asarray((scores[..., 0] > 0).astype(np.intp) if is_signed else scores.argmax(axis=-1))
