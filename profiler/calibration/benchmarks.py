"""Makes entries of `model.measured` from benchmark tools' logs, and says what it had to assume."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypedDict

import numpy as np

from devices.catalogue import machine_for
from devices.specs.kernels import Precision, Unit
from devices.specs.machine import Machine
from devices.specs.units import SIZE, TIME
from profiler.base.errors import InputError
from profiler.calibration.changes import rounded, swept
from profiler.calibration.operators import layer_times_s
from profiler.logs.records import Benchmark
from profiler.logs.samples import times_of
from profiler.models.checks import check_case
from profiler.models.kinds import models_of
from profiler.models.layered.measurements import (
    as_run,
    has_fp16,
    is_named,
    named_machine,
)
from profiler.models.layered.network import NeuralNetwork
from profiler.models.layered.placement import main_precision
from profiler.scenario.cases import cases
from profiler.scenario.kinds.layered import GraphModel, Measurement, TfliteModel
from profiler.scenario.problems import SettingError, suggestion
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values
from protocol.weights import BYTES_PER_VALUE

STAND_IN_TIME = "model.measured=[{device: pixel4, latency: 10 ms}]"
"""A setting that lets a blackbox load before its first time has been read. It is then dropped."""
_SAME_MODEL = ("model.precision", "model.cut", "model.objective", "model.weights")
_QUANTISED = re.compile(r"int8|quant", re.IGNORECASE)
_SIZE_FACTOR = 1.6
_SAME_SIZE = 1.05
_SAME_TIME = 2
"""Runs that name neither model nor unit are no repeats if they differ by more than this factor."""


class BenchmarkEntry(TypedDict):
    """One benchmark as it was taken, as --json gives it."""

    file: str
    tool: str
    model: str | None
    device: str
    unit: str
    precision: str
    threads: int
    runs: int | None
    mean_s: float
    p95_s: float | None
    load_s: float | None
    first_inference_s: float | None
    notes: list[str]


class BenchmarkSummary(TypedDict):
    """What was taken from benchmark tools' logs, as --json gives it."""

    benchmarks: list[BenchmarkEntry]
    left_out: list[str]
    """Those of the notes that name runs which were not used."""
    notes: list[str]


class _Entered(NamedTuple):
    benchmark: Benchmark
    entry: Measurement
    notes: list[str]


def with_benchmarks(
    scenario: Scenario,
    benchmarks: Sequence[Benchmark],
    *,
    on: str | None = None,
    model: str | None = None,
    keep: bool = True,
    flag: str = "--on",
) -> tuple[Scenario, BenchmarkSummary]:
    """`on` names the machine that ran them, and `model` the one to take if they have several.

    Unless `keep` is set, the scenario's own entries are dropped. Errors call `on` by `flag`.
    """
    _check_model(scenario)
    chosen = of_one_model(benchmarks, model)
    name, machine = _machine(scenario, on)
    runs, left_out = _repeats([_run(scenario, one, name, machine, flag) for one in chosen])
    notes = list(left_out)
    if not on:
        taken = f"No log names the phone, so the scenario's {machine.title} was taken"
        notes.append(f"{taken}; --on names another machine.")
    if not all(one.unit and one.threads and one.precision for one in chosen):
        stated = "the model's file" if isinstance(scenario.model, GraphModel) else "model.precision"
        side = _side(scenario, machine)
        notes.append(f"What a log leaves out comes from {side}.unit, {side}.threads and {stated}.")
    # A blackbox has the precision of its first entry, and a CPU's is the model's own.
    entries = sorted((run.entry for run in runs), key=lambda entry: entry.unit != "cpu")
    scenario, kept = with_entries(scenario, entries, keep=keep)
    notes += kept
    if is_named(scenario.device, name):
        scenario, adopted = _run_as(scenario, entries)
        notes += adopted
    try:
        for case in cases(scenario):
            check_case(case.scenario)
    except SettingError as error:
        raise InputError(f"{chosen[0].file}: with this measurement, {error}") from None
    timed = [_timed(*run) for run in runs]
    return scenario, BenchmarkSummary(benchmarks=timed, left_out=left_out, notes=notes)


def _repeats(runs: Sequence[_Entered]) -> tuple[list[_Entered], list[str]]:
    """Entries of one setting are averaged, so each setting keeps only the runs of one way.

    That is the quickest of the ways whose unit the log names. The notes name the others.
    """
    settings: dict[object, dict[str, list[_Entered]]] = {}
    for run in runs:
        one = run.benchmark
        way = ", ".join(filter(None, (one.tool, one.unit, one.delegate, *one.settings)))
        settings.setdefault(run.entry.setting, {}).setdefault(way, []).append(run)
    kept = []
    notes = []
    for ways in settings.values():
        means_s = {way: fmean(run.entry.latency_s for run in ways[way]) for way in ways}
        best, *others = sorted(
            ways, key=lambda way: (not ways[way][0].benchmark.unit, means_s[way])
        )
        _check_alike([run.benchmark for run in ways[best]])
        kept += ways[best]
        notes += [
            f"A time of {TIME.show(means_s[way])} ({way}) was left out, as it is no repeat of "
            f"the {TIME.show(means_s[best])} that was taken ({best}). To use it, give it alone."
            for way in others
        ]
    return kept, notes


def _check_alike(repeats: Sequence[Benchmark]) -> None:
    times_s = [one.statistics.mean_s for one in repeats if not (one.model or one.unit)]
    if times_s and max(times_s) > _SAME_TIME * min(times_s):
        raise InputError(
            f"{repeats[-1].file}: runs of {TIME.show(min(times_s))} and {TIME.show(max(times_s))} "
            "are too unlike to be repeats, and the log does not say how they differ; "
            "give the runs of one model and one unit at a time"
        )


def with_entries(
    scenario: Scenario, entries: Sequence[Measurement], *, keep: bool
) -> tuple[Scenario, list[str]]:
    """New entries replace those that were measured in the same way. The notes name the others."""
    old = _network(scenario).spec.measured if keep else ()
    kept = [one for one in old if not any(_replaces(new, one) for new in entries)]
    notes = []
    if len(kept) < len(old):
        notes.append("The scenario's earlier time for the same way of running was replaced.")
    if kept:
        times = ", ".join(f"{TIME.show(one.latency_s)} on {one.device} {one.unit}" for one in kept)
        notes.append(f"model.measured also keeps the scenario's other times: {times}.")
    return with_value(scenario, "model.measured", (*kept, *entries)), notes


def in_milliseconds(times_s: Sequence[float]) -> tuple[float, ...]:
    """As a `spread` is written. It is empty if the times do not differ."""
    times = tuple(sorted(rounded(time_s * 1000, 5) for time_s in times_s))
    return times if len(set(times)) > 1 else ()


def _replaces(new: Measurement, old: Measurement) -> bool:
    stated = old.model_copy(update={"precision": old.precision or new.precision})
    return new.setting == stated.setting


def _check_model(scenario: Scenario) -> None:
    if scenario.model.kind == "pipeline":
        raise InputError(
            "a log times one model, but this scenario has a pipeline; add the log's mean time to "
            "its stage's `measured`, as in: "
            "--set 'model.stages.0.measured=[{device: pixel6, latency: 12 ms}]'"
        )
    if scenario.server_model or not isinstance(models_of(scenario).local, NeuralNetwork):
        raise InputError(
            f"a benchmark's log times a neural network, but model.kind is {scenario.model.kind}; "
            "use layers, onnx, tflite or blackbox, as the scenario one-measurement does"
        )
    for path in swept(scenario):
        if path.partition(".")[0] == "model" and path not in _SAME_MODEL:
            raise InputError(f"a log times one model, but the scenario sweeps {path}; --set it")


def of_one_model(benchmarks: Sequence[Benchmark], wanted: str | None) -> list[Benchmark]:
    """A log that names no model is taken to be of the same one."""
    names = list(dict.fromkeys(one.model for one in benchmarks if one.model))
    files = ", ".join(dict.fromkeys(str(one.file) for one in benchmarks))
    if wanted and names:
        meant = [name for name in names if wanted in (name, Path(name).stem)]
        if not meant:
            raise InputError(f"{files}: --model: no run of {wanted!r}; {suggestion(wanted, names)}")
        names = [wanted] if wanted in meant else meant
    if len(names) > 1:
        raise InputError(
            f"{files}: several models were timed; choose one with --model: {', '.join(names)}"
        )
    chosen = [one for one in benchmarks if one.model in (None, *names)]
    sizes = [one.file_bytes for one in chosen if one.file_bytes]
    if sizes and max(sizes) > _SAME_SIZE * min(sizes):
        raise InputError(
            f"{files}: models of {SIZE.show(min(sizes))} and {SIZE.show(max(sizes))} were timed "
            "under one name; give the runs of one"
        )
    return chosen


def _machine(scenario: Scenario, on: str | None) -> tuple[str, Machine]:
    if on not in (None, "device", "server"):
        name = Measurement.model_validate({"device": on, "latency": "1 s"}).device
        try:
            named = named_machine(scenario, name, "--on")
        except SettingError as error:
            raise InputError(f"--on: {error.text}") from None
        return named.base_name if machine_for(name) == named.base_name else name, named
    side = on or "device"
    if side in swept(scenario):
        raise InputError(
            f"the scenario sweeps {side}, and no log names the machine that it ran on; "
            "name it, as in --on pixel6"
        )
    machine: Machine = getattr(scenario, side)
    return machine.base_name, machine


def _side(scenario: Scenario, machine: Machine) -> str:
    return "server" if machine is scenario.server else "device"


def _unit(benchmark: Benchmark, machine: Machine, usual: Machine) -> Unit:
    """The log's, or else the scenario's. A delegate that chooses is there to use an accelerator."""
    if benchmark.unit:
        return benchmark.unit
    if usual.unit != "best" and ("unit" in usual.model_fields_set or not benchmark.delegate):
        return usual.unit
    accelerators: tuple[Unit, ...] = ("npu", "gpu") if benchmark.delegate else ()
    return next((unit for unit in accelerators if machine.rates_on(unit)), "cpu")


def _run(
    scenario: Scenario, benchmark: Benchmark, name: str, machine: Machine, flag: str
) -> _Entered:
    notes = list(benchmark.notes)
    _check_times(benchmark)
    usual: Machine = getattr(scenario, _side(scenario, machine))
    unit = _unit(benchmark, machine, usual)
    threads = (benchmark.threads or usual.threads) if unit == "cpu" else 1
    if not benchmark.unit:
        notes.append(f"The log does not name the unit, so {unit} was taken.")
    if unit == "cpu" and not benchmark.threads:
        notes.append(f"The log does not count the threads, so {threads} was taken.")
    machine = machine.model_copy(update={"unit": unit, "threads": threads})
    try:
        machine.check()
    except ValueError as error:
        raise InputError(
            f"{benchmark.file}: this cannot have run on {machine.title}: {error}. "
            f"Name the machine that ran it with {flag}"
        ) from None
    precision = benchmark.precision or _precision(scenario, machine)
    if benchmark.uses_fp16 and precision != "int8" and has_fp16(machine):
        precision = "fp16"
        notes.append("This tool runs a float model in fp16 wherever it can, so fp16 was taken.")
    elif not benchmark.precision:
        notes.append(f"The log does not name the precision, so {precision} was taken.")
    if precision != "int8" and _QUANTISED.search(benchmark.model or ""):
        notes.append(f"Warning: the name {benchmark.model} suggests int8.")
    notes += _notes_on_size(scenario, benchmark)
    spread = in_milliseconds(times_of(benchmark.statistics))
    if not spread:
        notes.append("The log gives no spread, so p95 will equal the mean and may be too low.")
    layers_s: tuple[float, ...] = ()
    if benchmark.operators:
        layers_s, note = layer_times_s(scenario, benchmark)
        notes.append(note)
    load_s = benchmark.load_s
    first_s = benchmark.first_inference_s if load_s else None
    entry = Measurement.model_construct(
        device=name,
        unit=unit,
        precision=precision,
        threads=threads,
        latency_s=rounded(benchmark.statistics.mean_s, 7),
        load_s=rounded(load_s, 7) if load_s else None,
        first_inference_s=rounded(first_s, 7) if first_s else None,
        spread=spread,
        layers_s=layers_s,
    )
    return _Entered(benchmark, entry, notes)


def _check_times(benchmark: Benchmark) -> None:
    statistics = benchmark.statistics
    low_s = statistics.mean_s if statistics.min_s is None else statistics.min_s
    high_s = statistics.mean_s if statistics.max_s is None else statistics.max_s
    ranked_s = [low_s, *(time_s for _, time_s in statistics.percentiles_s), high_s]
    in_order = ranked_s == sorted(ranked_s)
    is_between = low_s * 0.999 <= statistics.mean_s <= high_s * 1.001
    is_positive = all(0 < time_s < TIME.most for time_s in (low_s, high_s, *statistics.times_s))
    is_bounded = max(benchmark.load_s or 0, benchmark.first_inference_s or 0) < TIME.most
    if not (in_order and is_between and is_positive and is_bounded):
        cure = "save the tool's output as it is"
        raise InputError(f"{benchmark.file}: its times are zero or contradict each other; {cure}")


def _network(scenario: Scenario) -> NeuralNetwork:
    model = models_of(scenario).local
    assert isinstance(model, NeuralNetwork)
    return model


def is_size_of(file: Path, timed_bytes: float | None) -> bool:
    """Whether a log's size, if it has one, may be this file's. Some round it to 0.01 MB."""
    size = file.stat().st_size
    return math.isclose(size, timed_bytes or size, rel_tol=0.01, abs_tol=6000)


def _notes_on_size(scenario: Scenario, benchmark: Benchmark) -> Iterator[str]:
    model = scenario.model
    timed_bytes = benchmark.file_bytes
    timed = f"Warning: the file that was timed has {SIZE.show(timed_bytes or 0)}"
    if isinstance(model, TfliteModel) and model.file.suffix != ".task":
        name = model.file.name
        if not is_size_of(model.file, timed_bytes):
            size = SIZE.show(model.file.stat().st_size)
            yield f"{timed}, but {name} has {size}. Is it the same model?"
        elif not timed_bytes and not (benchmark.model or name).endswith(name):
            yield f"Warning: the log timed {benchmark.model}. Is that the same model as {name}?"
        return
    layers = _network(scenario).counted(0).layers
    own_bytes = sum(layer.weights for layer in layers) * BYTES_PER_VALUE
    if own_bytes and timed_bytes and not 1 / _SIZE_FACTOR < timed_bytes / own_bytes < _SIZE_FACTOR:
        own = f"the scenario's weights have {SIZE.show(own_bytes)}"
        yield f"{timed}, but {own}. Is it the same model, in the same precision?"


def _precision(scenario: Scenario, machine: Machine) -> Precision:
    network = _network(scenario)
    own = main_precision([layer.on_device for layer in network.counted(0).layers])
    return network.stated_precision or as_run(own, machine)


def _timed(benchmark: Benchmark, entry: Measurement, notes: list[str]) -> BenchmarkEntry:
    return BenchmarkEntry(
        file=str(benchmark.file),
        tool=benchmark.tool,
        model=benchmark.model,
        device=entry.device,
        unit=entry.unit,
        precision=entry.precision or "",
        threads=entry.threads,
        runs=benchmark.statistics.runs,
        mean_s=entry.latency_s,
        p95_s=p95_of(entry.spread) / 1000 if entry.spread else None,
        load_s=entry.load_s,
        first_inference_s=entry.first_inference_s,
        notes=notes,
    )


def p95_of(times: Sequence[float]) -> float:
    """The least of some equally likely times that 95% of them do not exceed."""
    return float(np.quantile(times, 0.95, method="inverted_cdf"))


def _run_as(scenario: Scenario, entries: Sequence[Measurement]) -> tuple[Scenario, list[str]]:
    """What the scenario leaves unsaid is set as it was measured, so that the time is used as is."""
    device = scenario.device
    changes: dict[str, object] = {}
    if "device" not in swept(scenario) and not any(_runs_so(device, one) for one in entries):
        for key in ("unit", "threads"):
            value = getattr(entries[0], key)
            if key not in device.model_fields_set and value != getattr(device, key):
                changes[f"device.{key}"] = value
    is_unstated = getattr(scenario.model, "precision", "") is None
    if is_unstated and all(one.precision == "int8" for one in entries):
        changes["model.precision"] = "int8"
    scenario = with_values(scenario, changes)
    notes = [f"{path} is now {value}, as it was measured." for path, value in changes.items()]
    if not any(_runs_so(case.scenario.device, one) for case in cases(scenario) for one in entries):
        notes.append(
            "The scenario runs the model on another unit or number of threads, "
            "so its time will be scaled from the measured one."
        )
    return scenario, notes


def _runs_so(machine: Machine, entry: Measurement) -> bool:
    is_threaded_so = entry.unit != "cpu" or machine.threads == entry.threads
    return machine.unit in (entry.unit, "best") and is_threaded_so
