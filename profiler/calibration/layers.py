"""Times the layers of an ONNX model on this machine."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.base.progress import Progress
from profiler.models.kinds import models_of
from profiler.models.layered.onnx import OnnxGraph, model_of
from profiler.scenario.cases import cases
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value
from protocol.host import Work
from protocol.layered.model import Tensors
from protocol.wire import Array

if TYPE_CHECKING:
    from protocol.layered.onnx_model import LayeredOnnx

_LEAST_RUNS = 5
_MOST_RUNS = 100
_LAYER_S = 0.05
_STRETCH_S = 0.5
_TELLING_SHARE = 0.1
"""A kind of multiply-add is fitted only to a model in which it has this share of them."""
_KERNELS = ("kernel_mac", "kernel_dense", "kernel_weight", "kernel_output")
_STRETCHES = 8


def onnx_models(scenario: Scenario) -> list["LayeredOnnx"]:
    """The distinct ONNX models of the cases, each with its device's number of threads."""
    found = [
        replace(model_of(model.spec), threads=case.device.threads)
        for _, case in cases(scenario)
        for model in models_of(case).each
        if isinstance(model, OnnxGraph)
    ]
    return list({(model.id, model.threads): model for model in found}.values())


def time_layers(model: "LayeredOnnx", progress: Progress) -> list[float]:
    """Time each layer alone, then scale the times so that they add up to those of the heads.

    Alone, a layer finds its weights in the cache, and loses what the runtime gains by fusing it
    with its neighbours. A head is timed in turns with the whole model, as a share of it, so that a
    change in the machine's speed cancels.
    """
    from protocol.layered.onnx_model import made_up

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
    return [float(f"{s:.4g}") for s in np.diff(heads_s)]


def _in_turns(
    model: "LayeredOnnx", start: int, stops: list[int], tensors: Tensors, least_s: float
) -> Array:
    """Seconds from `start` to each of `stops`: a row for each round, after one that warms up."""

    def seconds_to(stop: int) -> float:
        began_s = time.perf_counter()
        model.run(start, stop, tensors)
        return time.perf_counter() - began_s

    for stop in stops:
        model.run(start, stop, tensors)
    rounds: list[list[float]] = []
    while len(rounds) < _LEAST_RUNS or (np.sum(rounds) < least_s and len(rounds) < _MOST_RUNS):
        rounds.append([seconds_to(stop) for stop in stops])
    return np.array(rounds)


def with_layer_times(machine: Machine, model: "LayeredOnnx", times_s: list[float]) -> Machine:
    """The times themselves, for this model; and kernel constants fitted to them, for others.

    Those constants are for one thread in fp32, so no other timing changes them.
    """
    key = f"{model.id}/{model.threads}"
    machine = with_value(machine, "layer_times", machine.layer_times_s | {key: tuple(times_s)})
    counts = np.array([_counts(layer.on_device) for layer in model.layers], float)
    norms = np.linalg.norm(counts, axis=0) + 1e-300
    solution, _ = nnls(counts / norms, np.array(times_s))
    fitted = dict(zip(_KERNELS, (solution / norms).tolist(), strict=True))
    for name, count in zip(_KERNELS[:2], counts.sum(axis=0), strict=False):
        if not fitted[name] or count < _TELLING_SHARE * counts[:, :2].sum():
            del fitted[name]
    is_fp32 = not any(
        layer.on_device.kernel_int8 or layer.on_device.kernel_fp16 for layer in model.layers
    )
    if model.threads > 1 or not is_fp32 or not fitted.keys() & _KERNELS[:2]:
        return machine
    source = Source(
        basis="measured", source="Fitted to the layers of one model, in onnxruntime", range=(0.5, 2)
    )
    for name, seconds in fitted.items():
        for table in ("compute", "cold.compute") if machine.cold else ("compute",):
            machine = with_value(machine, f"{table}.{name}", float(f"{seconds:.3g}"))
            machine = with_value(machine, "sources", machine.sources | {f"{table}.{name}": source})
    return machine


def _counts(work: Work) -> tuple[float, ...]:
    return (
        work.kernel_macs - work.kernel_dense,
        work.kernel_dense,
        work.kernel_weights,
        work.kernel_outputs,
    )
