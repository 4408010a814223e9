"""Times a scenario's graphs and scikit-learn models on this machine, as `measure` would run them."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import isotonic_regression
from threadpoolctl import threadpool_limits

from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.base.progress import Progress
from profiler.calibration.changes import rounded, with_kernels
from profiler.calibration.linear_fit import costs_of
from profiler.models.kinds import models_of
from profiler.models.layered.graph import GraphFile, model_of
from profiler.models.setup import Deployment, Use
from profiler.models.sklearn.model import SklearnClassifier
from profiler.scenario.cases import cases
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value
from protocol.host import Work
from protocol.layered.model import Tensors
from protocol.wire import Array

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_LEAST_RUNS = 5
_MOST_RUNS = 100
_LAYER_S = 0.05
_STRETCH_S = 0.5
_TELLING_SHARE = 0.1
"""A kind of multiply-add is fitted only to a model in which it has this share of them."""
_KERNELS = ("kernel_mac", "kernel_dense", "kernel_weight", "kernel_output")
_STRETCHES = 8
_ESTIMATOR_ROUNDS = 40
_ESTIMATOR_PAUSE_S = 0.02
"""A model that runs now and then finds the caches colder than one in a tight loop does."""


def graph_models(scenario: Scenario) -> list["LayeredGraph"]:
    """The distinct graphs of the cases, each with its device's number of threads."""
    found = [
        replace(model_of(model.spec), threads=case.device.threads)
        for _, case in cases(scenario)
        for whole in models_of(case).each
        for model in whole.parts
        if isinstance(model, GraphFile)
    ]
    return list({(model.id, model.threads): model for model in found}.values())


def name_of(model: "LayeredGraph") -> str:
    """That of its file, and of its member if the file is a bundle."""
    return model.source.graph.title.removeprefix(f"{model.source.path.parent}{os.sep}")


def time_layers(model: "LayeredGraph", progress: Progress) -> list[float]:
    """Time each layer alone, then scale the times so that they add up to those of the heads.

    Alone, a layer finds its weights in the cache, and loses what the runtime gains by fusing it
    with its neighbours. A head is timed in turns with the whole model, as a share of it, so that a
    change in the machine's speed cancels.
    """
    from protocol.layered.graph.inputs import made_up

    count = len(model.layers)
    first = made_up(model.input, np.random.default_rng(0))
    tensors = first
    alone_s = []
    for start in range(count):
        progress(start, count + _STRETCHES)
        following = model.run(start, start + 1, tensors)
        alone_s.append(np.median(_in_turns(model, start, [start + 1], tensors, _LAYER_S)))
        tensors = following
    sums_s = np.cumsum([0, *alone_s])
    even_s = sums_s[-1] * np.arange(1, _STRETCHES) / _STRETCHES
    ends = sorted({*np.searchsorted(sums_s, even_s).tolist(), count})
    shares: list[float] = []
    wholes_s: list[float] = []
    for end in ends:
        progress(count + len(shares), count + _STRETCHES)
        head_s, whole_s = _in_turns(model, 0, [end, count], first, _STRETCH_S).T
        shares.append(float(np.median(head_s / whole_s)))
        wholes_s.extend(whole_s)
    rising = np.minimum(isotonic_regression(shares[:-1]).x, 1) if len(ends) > 1 else []
    heads_s = np.interp(sums_s, [0, *sums_s[ends]], [0, *rising, 1]) * np.median(wholes_s)
    return [rounded(s, 4) for s in np.diff(heads_s)]


def _in_turns(
    model: "LayeredGraph", start: int, stops: list[int], tensors: Tensors, least_s: float
) -> Array:
    """Seconds from `start` to each of `stops`: a row for each round, after one that warms up."""
    runs = [partial(model.run, start, stop, tensors) for stop in stops]
    for run in runs:
        run()
    rounds: list[list[float]] = []
    while len(rounds) < _LEAST_RUNS or (np.sum(rounds) < least_s and len(rounds) < _MOST_RUNS):
        rounds.append(list(map(_seconds, runs)))
    return np.array(rounds)


def _seconds(run: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    run()
    return time.perf_counter() - began_s


def with_layer_times(machine: Machine, model: "LayeredGraph", times_s: list[float]) -> Machine:
    """The times themselves, for this model; and kernel constants fitted to them, for others.

    Those constants are for one thread in fp32, so no other timing changes them.
    """
    machine = with_times(machine, model.id, times_s, model.threads)
    works = [layer.on_device for layer in model.layers]
    if model.threads > 1 or any(work.kernel_int8 or work.kernel_fp16 for work in works):
        return machine
    counts = np.array([_counts(work) for work in works], float)
    costs_s, _ = costs_of(counts, times_s)
    fitted = dict(zip(_KERNELS, costs_s.tolist(), strict=True))
    for name, count in zip(_KERNELS[:2], counts.sum(axis=0), strict=False):
        if not fitted[name] or count < _TELLING_SHARE * counts[:, :2].sum():
            del fitted[name]
    if not fitted.keys() & _KERNELS[:2]:
        return machine
    origin = "Fitted to the layers of one model, in its runtime"
    return with_kernels(machine, fitted, Source(basis="measured", source=origin, range=(0.5, 2)))


def _counts(work: Work) -> tuple[float, ...]:
    convolved = work.kernel_macs - work.kernel_dense
    return convolved, work.kernel_dense, work.kernel_weights, work.kernel_outputs


def with_times(machine: Machine, model_id: str, times_s: list[float], threads: int = 1) -> Machine:
    """With the time of each of a model's layers. One of scikit-learn's counts as a single layer."""
    known_s = machine.layer_times_s | {f"{model_id}/{threads}": tuple(times_s)}
    return with_value(machine, "layer_times", known_s)


def estimators_in(scenario: Scenario) -> list[Deployment]:
    """The distinct scikit-learn models of the cases, trained."""
    found = [
        model.deployed(index, Use("live"))
        for _, case in cases(scenario)
        for model in models_of(case).each
        if isinstance(model, SklearnClassifier)
        for index in range(model.count)
    ]
    return list({one.model.id: one for one in found}.values())


def with_estimator_times(machine: Machine, deployments: list[Deployment]) -> Machine:
    """They are timed in turns, so that a change in the machine's speed falls on all alike."""
    times_s: dict[str, list[float]] = {one.model.id: [] for one in deployments}
    with threadpool_limits(1):
        for turn in range(_ESTIMATOR_ROUNDS):
            for one in deployments:
                assert one.inputs
                time.sleep(_ESTIMATOR_PAUSE_S)
                run = partial(one.model.probabilities, one.inputs[turn % len(one.inputs)])
                times_s[one.model.id].append(_seconds(run))
    for model_id, own_s in times_s.items():
        machine = with_times(machine, model_id, [rounded(float(np.median(own_s)), 4)])
    return machine
