"""The ELM in one piece, as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from protocol.elm.network import HiddenLayer, Scaler, Solver, decide, solve
from protocol.errors import ModelError
from protocol.wire import Array


class ELMClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """This scikit-learn classifier is an extreme learning machine (ELM).

    It scales its inputs to [-1, 1], passes them through a random layer of sigmoid neurons, and fits
    only a linear output layer.

    Args:
        hidden: The number of hidden neurons.
        solver: How the output layer is fitted. `"ridge"` picks its penalty by leave-one-out
            cross-validation, and scales the random weights by the number of features. `"pinv"` is
            the paper's recipe: the weights and biases are uniform in [-1, 1], and the
            pseudo-inverse has a cut-off of 1e-7. It overfits small datasets, and does not survive
            the encodings `float16` and `uint8`.
        steepness: How steep the sigmoid is. The paper calls it lambda.
        random_state: The seed of the random layer, as elsewhere in scikit-learn.
    """

    def __init__(
        self,
        hidden: int = 1000,
        solver: Solver = "ridge",
        steepness: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.solver = solver
        self.steepness = steepness
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on the rows `X` and their labels `y`, and return the classifier itself.

        Raises:
            ValueError: The data has only one class, or the data or a parameter is not valid.
        """
        x, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the data has only one class; a classifier needs two or more")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        try:
            self.layer_ = HiddenLayer.draw(
                x.shape[1], self.hidden, self.solver, self.steepness, rng
            )
        except ModelError as error:
            raise ValueError(str(error)) from None
        self.scaler_ = Scaler.fit(x)
        self.beta_ = solve(self._hidden(x), classes, len(self.classes_), self.solver)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return a score for each row of `X` and each class. With two classes, a row has one score."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> Array:
        """Return the predicted label of each row of `X`."""
        classes = decide(self._scores(X))
        return np.asarray(self.classes_[classes])

    def _scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return np.asarray(
            self._hidden(validate_data(self, X, dtype=np.float64, reset=False)) @ self.beta_
        )

    def _hidden(self, x: Array) -> Array:
        return self.layer_(self.scaler_(x).astype(np.float64))
