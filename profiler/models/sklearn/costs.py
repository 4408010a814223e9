"""The work and the memory of a fitted estimator, from its structure.

It is priced as a compiled runtime would run it, as the same model is when it comes as ONNX.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble, neighbors, neural_network, svm, tree

from protocol import classical
from protocol.classical import Priced
from protocol.host import Work
from protocol.layered.model import total


def price_of(estimator: Any) -> Priced:
    """For one row."""
    features = estimator.n_features_in_
    classes = len(estimator.classes_)
    scores = classes if classes > 2 else 1
    match estimator:
        case svm.SVC() | svm.NuSVC():
            return classical.support_vector_machine(
                vectors=len(estimator.support_),
                features=features,
                coefficients=estimator.dual_coef_.size,
                is_linear=estimator.kernel == "linear",
            )
        case neural_network.MLPClassifier():
            return _network(estimator)
        case neighbors.KNeighborsClassifier():
            rows = estimator.n_samples_fit_
            return classical.linear_model(coefficients=rows * features, outputs=rows)
        case tree.DecisionTreeClassifier():
            return _trees([_links(estimator)], scores)
        case ensemble.RandomForestClassifier() | ensemble.ExtraTreesClassifier():
            return _trees([_links(one) for one in estimator.estimators_], scores)
        case ensemble.GradientBoostingClassifier():
            return _trees([_links(one) for one in estimator.estimators_.ravel()], 1)
        case ensemble.HistGradientBoostingClassifier():
            # scikit-learn offers no public view of these trees.
            nodes = [one.nodes for stage in estimator._predictors for one in stage]
            return _trees([np.column_stack([one["left"], one["right"]]) for one in nodes], 1)
        case _ if hasattr(estimator, "estimators_"):
            votes = Priced(Work(values=classes * len(estimator.estimators_)), 0)
            return _sum([*map(price_of, estimator.estimators_), votes])
    return classical.linear_model(coefficients=estimator.coef_.size, outputs=scores)


def _network(network: Any) -> Priced:
    layers = [
        classical.linear_model(coefficients=weights.size, outputs=weights.shape[1])
        for weights in network.coefs_
    ]
    widths = [weights.shape[1] for weights in network.coefs_]
    is_smooth = network.activation in ("logistic", "tanh")
    sigmoids = sum(widths) if is_smooth else widths[-1]
    return _sum([*layers, Priced(Work(sigmoids=sigmoids), 0)])


def _links(fitted: Any) -> Any:
    return np.column_stack([fitted.tree_.children_left, fitted.tree_.children_right])


def _trees(trees: Sequence[Any], scores: int) -> Priced:
    """Each tree is the two children of each node. A leaf's are not above zero."""
    visited = 0.0
    leaves = 0
    for links in trees:
        children = {
            node: (left, right) for node, (left, right) in enumerate(links.tolist()) if left > 0
        }
        visited += classical.nodes_visited([0], children)
        leaves += len(links) - len(children)
    nodes = sum(map(len, trees))
    return classical.tree_ensemble(
        trees=len(trees), nodes=nodes, visited=visited, scores=leaves * scores
    )


def _sum(parts: Iterable[Priced]) -> Priced:
    works, sizes = zip(*parts, strict=True)
    return Priced(total(works), sum(sizes))
