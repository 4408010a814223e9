"""Makes the estimator that a scenario names, and reads class probabilities from any of them."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn import (
    discriminant_analysis,
    ensemble,
    linear_model,
    neighbors,
    neural_network,
    svm,
    tree,
)

from profiler.scenario.kinds.sklearn import Estimator, python_value
from profiler.scenario.problems import SettingError, suggestion
from protocol.wire import Array

_MODULES = (linear_model, discriminant_analysis, svm, neural_network, neighbors, tree, ensemble)
_OURS = ("n_jobs", "verbose")
"""Training runs on one thread, so that it repeats exactly, and prints nothing."""


def unfitted(spec: Estimator, seed: int, path: str) -> Any:
    """Raises `SettingError` for a parameter that the estimator does not take."""
    name = spec.estimator
    kind = next(getattr(module, name) for module in _MODULES if hasattr(module, name))
    members = [
        unfitted(member, seed + 1 + place, f"{path}.members.{place}")
        for place, member in enumerate(spec.members)
    ]
    if name == "VotingClassifier":
        estimator = kind([(str(place), member) for place, member in enumerate(members)])
    else:
        estimator = kind(*members)
    known = estimator.get_params(deep=False)
    if "random_state" in known:
        estimator.set_params(random_state=seed)
    for key, value in spec.params.items():
        if key not in known:
            raise SettingError(
                f"{path}.params.{key}", f"{name} has no such parameter; {suggestion(key, known)}"
            )
        if key not in _OURS:
            estimator.set_params(**{key: python_value(value)})
    try:
        # `fit` does this too, but a sweep would then fail late. There is no public way.
        estimator._validate_params()
    except ValueError as error:
        raise SettingError(f"{path}.params", str(error)) from None
    return estimator


def probabilities(estimator: Any, x: Array) -> Array:
    """A row of them for each row of `x`.

    A model that gives only margins has their softmax, and a hard vote has the shares of its voters.
    Neither is calibrated, but both rank the inputs by how sure the model is.
    """
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(x))
    if isinstance(estimator, ensemble.VotingClassifier):
        votes = estimator.transform(x)[..., None] == np.arange(len(estimator.classes_))
        return np.asarray(np.average(votes, axis=1, weights=estimator.weights))
    margins = estimator.decision_function(x)
    if margins.ndim == 1:
        return np.column_stack([expit(-margins), expit(margins)])
    if margins.shape[1] != len(estimator.classes_):
        raise ValueError("it gives no score for each class; leave decision_function_shape at ovr")
    return np.asarray(softmax(margins, axis=1))
