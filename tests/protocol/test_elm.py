import itertools
import math

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from protocol.elm.estimator import ELMClassifier
from protocol.elm.network import HiddenLayer, Scaler, decide, sigmoid, solve
from protocol.elm.trainer import check_keys, draw_keys, train
from protocol.errors import ModelError


@pytest.mark.parametrize("neurons", [20, 149, 150, 400])
def test_the_ridge_fit_is_that_of_scikit_learn(neurons):
    x, y = load_iris(return_X_y=True)
    hidden = HiddenLayer.draw(4, neurons, "ridge", 1, np.random.default_rng(0))(x / 4 - 1)
    ridge = RidgeCV(np.logspace(-5, 3, 9), fit_intercept=False).fit(hidden, 2 * np.eye(3)[y] - 1)
    assert solve(hidden, y, 3, "ridge") == pytest.approx(ridge.coef_.T, abs=1e-5)


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(ELMClassifier(hidden=30), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("solver", ["ridge", "pinv"])
@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
def test_it_learns_two_classes_and_more(solver, load):
    assert (
        cross_val_score(
            ELMClassifier(20, solver, random_state=0), *load(return_X_y=True), cv=3
        ).mean()
        > 0.92
    )


def test_the_hidden_layer_equals_a_hand_calculation():
    layer = HiddenLayer(
        np.array([[1.0, -2.0], [0.5, 0.25], [0, 0]]),
        np.array([0.5, -1.0, 0]),
        steepness=2,
        step=0.25,
    )
    # W x + b = (0.5 + 2 + 0.5, 0.25 - 0.25 - 1, 0) = (3, -1, 0)
    assert layer(np.array([0.5, -1.0])) == pytest.approx(
        [1 / (1 + math.exp(-6)), 1 / (1 + math.exp(2)), 0.5]
    )


def test_the_sigmoid_does_not_overflow():
    with np.errstate(all="raise"):
        assert sigmoid(np.array([-1e30, 1e30], np.float32), 1).tolist() == [0, 1]


def test_inputs_are_scaled_to_the_training_range_and_clipped():
    scaler = Scaler.fit(np.array([[0.0, 7, -1e308], [10, 7, 1e308]]))
    assert scaler(np.array([[0, 7, 0], [7.5, 8, 1e308], [99, 7, -1e308]])).tolist() == [
        [-1, 0, 0],
        [0.5, 0, 1],
        [1, 0, -1],
    ]


def test_pinv_is_the_pseudo_inverse_and_two_classes_are_read_by_sign():
    hidden, classes = np.random.default_rng(0).random((12, 4)), np.arange(12) % 2
    expected = np.linalg.pinv(hidden) @ (2 * classes - 1)
    assert solve(hidden, classes, 2, "pinv")[:, 0] == pytest.approx(expected)
    assert decide(np.array([[-0.1], [0.1]])).tolist() == [0, 1]


def test_all_permutations_can_be_keys_and_each_comes_once():
    keys = draw_keys(24, 4, np.random.default_rng(0))
    assert sorted(map(tuple, keys.tolist())) == list(itertools.permutations(range(4)))


@pytest.mark.parametrize(
    ("count", "features"), [(1, 4), (0, 4), (25, 4), (3, 2), (2, 1), (10_001, 561)]
)
def test_the_number_of_keys_is_bounded(count, features):
    with pytest.raises(ModelError, match=r"\b2\b"):
        check_keys(count, features)


def test_each_beta_is_trained_on_rows_encrypted_with_its_key(trained):
    layer, part, x, y = trained
    for index, key in enumerate(part.keys):
        scores = [
            np.mean(np.array(part.labels)[decide(layer(x[:, key]) @ beta)] == y)
            for beta in part.betas
        ]
        assert scores.pop(index) > 0.95 > max(scores)


def test_a_seed_repeats_and_no_seed_does_not():
    data, seed = load_iris(return_X_y=True), np.random.SeedSequence(1)
    first, again, free, other = (
        train(*data, hidden=5, keys=10, seed=s)[1] for s in (seed, seed, None, None)
    )
    assert first.model == again.model
    assert np.array_equal(first.keys, again.keys)
    assert np.array_equal(first.betas, again.betas)
    assert free.model != other.model
    assert not np.array_equal(free.keys, other.keys)


def test_one_class_is_refused():
    with pytest.raises(ModelError, match="only one class"):
        train(np.eye(3), np.zeros(3))
