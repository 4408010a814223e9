"""Times a scenario's scikit-learn models on this machine, as `measure` would run them."""

import time
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from devices.specs.machine import Machine
from profiler.models.kinds import models_of
from profiler.models.setup import Deployment, Use
from profiler.models.sklearn.model import SklearnClassifier
from profiler.scenario.cases import cases
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value

_ROUNDS = 40
_PAUSE_S = 0.02
"""A model that runs now and then finds the caches colder than one in a tight loop does."""


class Timed(NamedTuple):
    """One model's time for one row."""

    id: str
    seconds: float


def estimators_in(scenario: Scenario) -> list[Deployment]:
    """The distinct scikit-learn models of the cases, trained."""
    return list({one.model.id: one for one in _deployments(scenario)}.values())


def _deployments(scenario: Scenario) -> Iterator[Deployment]:
    for _, case in cases(scenario):
        for model in models_of(case).each:
            if isinstance(model, SklearnClassifier):
                for index in range(model.count):
                    yield model.deployed(index, Use("live"))


def time_estimators(deployments: list[Deployment]) -> list[Timed]:
    """They take turns, so that a change in the machine's speed falls on all alike."""
    times_s: list[list[float]] = [[] for _ in deployments]
    with threadpool_limits(1):
        for turn in range(_ROUNDS):
            for one, own_s in zip(deployments, times_s, strict=True):
                assert one.inputs
                time.sleep(_PAUSE_S)
                began_s = time.perf_counter()
                one.model.probabilities(one.inputs[turn % len(one.inputs)])
                own_s.append(time.perf_counter() - began_s)
    return [
        Timed(one.model.id, float(f"{median(own_s):.4g}"))
        for one, own_s in zip(deployments, times_s, strict=True)
    ]


def with_estimator_times(machine: Machine, timed: list[Timed]) -> Machine:
    """Each is kept as a model of one layer, on one thread."""
    times_s = {f"{one.id}/1": (one.seconds,) for one in timed}
    return with_value(machine, "layer_times", machine.layer_times_s | times_s)
