"""scikit-learn models: their prices by hand, their answers, and distillation."""

from typing import get_args

import numpy as np
import pytest
from pytest import approx
from sklearn import ensemble, neighbors, neural_network, svm, tree

import profiler
from profiler import InputError
from profiler.calibration import model_times
from profiler.models.sklearn.costs import price_of
from profiler.models.sklearn.distillation import lessons
from profiler.scenario.kinds.sklearn import EstimatorName
from tools.validation import two_models

X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 5, float)
Y = np.array([0, 1, 2, 3] * 5)
WINE = {"datasets": ["wine"], "link": "wired", "workload": {"inferences": 36}}


def scenario_of(model, **changes):
    return profiler.load_scenario(WINE | {"model": {"kind": "sklearn"} | model} | changes)


@pytest.mark.parametrize("name", get_args(EstimatorName))
def test_every_estimator_is_trained_priced_and_scored(name):
    model = {"estimator": name}
    if name.startswith(("RandomForest", "ExtraTrees", "GradientBoosting", "AdaBoost")):
        model["params"] = {"n_estimators": 10}
    if name == "VotingClassifier":
        model["members"] = ["SVC", "DecisionTreeClassifier", "LinearSVC"]
    device, server = profiler.simulate(scenario_of(model)).rows
    assert device["accuracy"] == server["accuracy"] > 0.8
    assert device["latency_parts_s"]["model"] > 0 < device["memory_bytes"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_prices_follow_the_fitted_structure():
    network = price_of(neural_network.MLPClassifier([3], max_iter=1).fit(X, Y))
    assert (network.work.macs, network.memory_bytes) == (2 * 3 + 3 * 4, 72)
    assert price_of(neighbors.KNeighborsClassifier().fit(X, Y)).work.macs == 20 * 2
    machine = svm.SVC().fit(X, Y)
    vectors = len(machine.support_)
    assert price_of(machine).work[:3] == (vectors * (2 + 3), vectors, vectors)
    # Seven nodes, of which three are visited, and four scores in each of four leaves.
    one = price_of(tree.DecisionTreeClassifier().fit(X, Y))
    assert (one.work.values, one.memory_bytes) == (3 * 12 + 4, 7 * 24 + 16 * 16)
    forest = ensemble.RandomForestClassifier(5, bootstrap=False, max_features=None).fit(X, Y)
    assert price_of(forest).work.values == 5 * one.work.values
    bagged = ensemble.BaggingClassifier(n_estimators=5, bootstrap=False).fit(X, Y)
    assert price_of(bagged).memory_bytes == 5 * one.memory_bytes


def test_a_prediction_has_the_simulations_time_and_a_parameter_can_be_swept():
    sweep = {"model.params.n_estimators": [3, 30]}
    scenario = scenario_of(
        {"estimator": "RandomForestClassifier"}, sweep=sweep, strategies=["device"]
    )
    few, many = (row["latency_s"]["mean"] for row in profiler.predict(scenario).rows)
    assert many > 3 * few
    assert [row["latency_s"]["mean"] for row in profiler.simulate(scenario).rows] == approx(
        [few, many]
    )


def test_words_in_a_file_become_python_values(tmp_path):
    params = "{bootstrap: false, max_depth: null, max_features: None, criterion: entropy}"
    file = tmp_path / "a.yaml"
    file.write_text(f"model: {{kind: sklearn, estimator: ExtraTreesClassifier, params: {params}}}")
    expected = {"bootstrap": False, "max_depth": None, "max_features": None, "criterion": "entropy"}
    assert profiler.load_scenario(file).model.params == expected


def test_a_calibrated_time_takes_the_place_of_the_counts():
    scenario = scenario_of({}, strategies=["device"], device="ideal")
    (setup,) = model_times.estimators_in(scenario)
    machine = model_times.with_times(scenario.device, setup.model.id, [0.25])
    (row,) = profiler.predict(scenario.model_copy(update={"device": machine})).rows
    assert row["latency_s"]["mean"] == approx(0.25)


def test_made_up_points_close_in_on_the_teachers_boundary_and_have_its_classes():
    def teacher(x):
        return (x[:, 0] > 0.3).astype(int)

    rows = np.random.default_rng(0).uniform(-1, 1, (200, 2)).astype(np.float32)
    points, classes = lessons(rows, teacher, np.random.default_rng(1))
    assert np.array_equal(classes, teacher(points))
    first, *_, last = np.median(abs(points[200:, 0] - 0.3).reshape(3, -1), axis=1)
    assert last < first / 2


def test_a_student_learns_its_teachers_answers_and_not_the_labels():
    stump = {"kind": "sklearn", "estimator": "DecisionTreeClassifier", "params": {"max_depth": 1}}
    student = {"estimator": "DecisionTreeClassifier"}
    accuracies = [
        [row["accuracy"] for row in profiler.simulate(scenario_of(model, server_model=stump)).rows]
        for model in (student, student | {"distil": True})
    ]
    (plain, teacher), (distilled, _) = accuracies
    assert plain - 0.15 > distilled == approx(teacher, abs=0.03)


def test_an_elm_can_teach():
    scenario = scenario_of({"distil": True}, server_model={"hidden": 200})
    assert min(row["accuracy"] for row in profiler.simulate(scenario).rows) > 0.9


@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        ({"estimator": "os.system"}, {}, "model.estimator: 'os.system' is not allowed"),
        ({"estimator": "svc"}, {}, "SVC"),
        ({"file": "model.joblib"}, {}, "model.file: .*never unpickles.*ONNX"),
        ({"kind": "onnx", "file": "model.joblib"}, {}, "model.file: .*never unpickles.*ONNX"),
        ({"estimator": "SVC", "params": {"gama": 1}}, {}, "model.params.gama: .*gamma"),
        ({"estimator": "SVC", "params": {"C": -1}}, {}, "model.params: .*'C' parameter"),
        ({"estimator": "VotingClassifier"}, {}, "model.members: list two or more"),
        ({"members": ["SVC"]}, {}, "LogisticRegression takes none"),
        ({"distil": True}, {}, "model.distil: .*needs a server_model"),
        ({}, {"datasets": [{"features": 3, "classes": 2}]}, "needs the rows"),
        ({}, {"strategies": ["split"]}, "'split' is not a strategy of the kind sklearn"),
        ({}, {"server_model": {"kind": "sklearn", "params": {"c": 1}}}, "server_model.params.c: "),
    ],
)
def test_mistakes(model, changes, message):
    with pytest.raises(InputError, match=message):
        scenario_of(model, **changes)


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["digits", "usps"])
def test_a_cascade_keeps_the_servers_accuracy_and_asks_little(shared, monkeypatch, dataset):
    monkeypatch.setenv("SPLITWATT_DATA", str(shared / "datasets"))
    lost, asked = two_models.cascade(dataset)
    assert lost < 0.01
    assert asked < 0.3


@pytest.mark.slow
def test_the_shipped_cascade_lies_between_its_two_models():
    device, server, cascade = profiler.simulate(profiler.load_scenario("cascade")).rows
    assert device["accuracy"] < cascade["accuracy"] == approx(server["accuracy"], abs=0.02)
    assert cascade["energy_j"]["mean"] < 0.4 * server["energy_j"]["mean"]
