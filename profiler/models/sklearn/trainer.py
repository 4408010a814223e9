"""Fits a scenario's estimator to a dataset's training rows."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from profiler.base.streams import generator
from profiler.models.data import Data, labels_of
from profiler.models.sklearn.costs import price_of
from profiler.models.sklearn.distillation import Teacher, lessons
from profiler.models.sklearn.estimators import probabilities, unfitted
from profiler.scenario.kinds.sklearn import SklearnModel
from profiler.scenario.problems import SettingError
from protocol.classical import Priced
from protocol.elm.network import Scaler
from protocol.wire import Array


class FittedEstimator(NamedTuple):
    """An estimator that was fitted to class numbers, and what it says of the held-out rows."""

    estimator: Any
    labels: Array
    """Of each class number."""
    priced: Priced
    held_out: Array
    """Scaled."""
    held_out_probabilities: Array
    converged: bool

    def probabilities(self, x: Array) -> Array:
        """A column for each class, also for those that a teacher never gave."""
        return _by_class(self.estimator, x, len(self.labels))


def fitted(data: Data, spec: SklearnModel, teacher: Teacher | None, path: str) -> FittedEstimator:
    """It depends only on the seed, the dataset, the settings and the teacher."""
    dataset = data.dataset
    rng = generator(data.seed, "model", dataset.digest, spec.estimator)
    estimator = unfitted(spec, int(rng.integers(2**30)), path)
    encoded = data.encoder.transform(dataset, data.rows.training)
    scaler = Scaler.fit(encoded)
    x = scaler(encoded)
    labels, classes = np.unique(labels_of(dataset)[data.rows.training], return_inverse=True)
    held_out = scaler(data.encoder.transform(dataset, data.rows.held_out))
    with threadpool_limits(1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            if teacher:
                x, classes = lessons(x, teacher, rng)
            estimator.fit(x, classes)
            known = _by_class(estimator, held_out, len(labels))
        except (ValueError, TypeError) as error:
            text = f"{spec.estimator} cannot be trained on {data.name}: {error}"
            raise SettingError(f"{path}.params", text) from None
    converged = not any(issubclass(one.category, ConvergenceWarning) for one in caught)
    return FittedEstimator(estimator, labels, price_of(estimator), held_out, known, converged)


def _by_class(estimator: Any, x: Array, classes: int) -> Array:
    table = np.zeros((len(x), classes))
    table[:, estimator.classes_] = probabilities(estimator, x)
    return table
