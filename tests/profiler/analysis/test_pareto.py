"""Accuracy as part of the verdict."""

import pytest

import profiler
from profiler import InputError
from profiler.report.verdicts import losses
from profiler.results.document import answers_of

pytestmark = pytest.mark.slow

SCENARIO = {
    "link": "wired",
    "device": {"base": "nexus6", "awake": "1 W"},
    "model": {"hidden": 40},
    "server_model": {"hidden": 500},
    "strategies": ["device", "server", "cascade"],
    "workload": {"inferences": 150},
    "require": {"accuracy": "95 %"},
}


@pytest.fixture(scope="module")
def results():
    return profiler.predict(profiler.load_scenario(SCENARIO), explain=True)


def test_a_winner_is_never_named_without_what_it_loses(results):
    ((verdict, rows),) = results.groups()
    device, server, _ = rows
    lost = {"rival": "server", "own": device["accuracy"], "theirs": server["accuracy"]}
    assert (verdict["latency"]["winner"], verdict["latency"]["less_accurate"]) == ("device", lost)
    assert "less accurate than server" in losses(answers_of(results)[0], "device")[0]
    assert (device["unmet"], verdict["choice"]) == (["accuracy"], "cascade")


def test_the_best_threshold_gives_its_figures_when_it_is_set(results):
    (front,) = results.fronts
    best = front["best"]
    settings = {"strategies": ["cascade"], "options.cascade.threshold": best["threshold"]}
    (row,) = profiler.simulate(profiler.load_scenario(SCENARIO, settings)).rows
    assert (row["accuracy"], row["energy_j"]["mean"]) == (best["accuracy"], best["energy_j"])
    assert row["passes"]
    assert results.rows[2]["threshold"] == best["threshold"]
    cheaper = [point for point in front["points"] if point["energy_j"] < best["energy_j"]]
    assert max(point["accuracy"] for point in cheaper) < 0.95
    assert best["offloaded"] - max(point["offloaded"] for point in cheaper) < 0.02


def test_along_a_front_accuracy_and_cost_rise_together(results):
    points = [point for point in results.fronts[0]["points"] if "energy" in point["on_front"]]
    accuracies = [point["accuracy"] for point in sorted(points, key=lambda one: one["energy_j"])]
    assert len(accuracies) > 4
    assert accuracies == sorted(set(accuracies))


def test_predict_trains_one_model_too_if_accuracy_is_required():
    scenario = profiler.load_scenario({"model": {"hidden": 20}, "require": {"accuracy": "99 %"}})
    assert [row["unmet"] for row in profiler.predict(scenario).rows] == [["accuracy"]] * 2


def test_accuracy_cannot_be_required_without_rows():
    with pytest.raises(InputError, match=r"require\.accuracy: .*rows"):
        profiler.load_scenario(
            SCENARIO | {"datasets": [{"features": 9, "classes": 2}], "strategies": []}
        )
