"""From a scenario and a connected phone to the scenario with that phone's times and powers."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devices.specs.base import Source
from devices.specs.kernels import UNITS, Unit
from devices.specs.machine import Machine
from devices.specs.units import ENERGY
from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress
from profiler.calibration.android.identity import identify
from profiler.calibration.android.phone import Lost, connect
from profiler.calibration.android.runs import Failed, PhoneBench, PhoneJob, PhoneTiming
from profiler.calibration.benchmarks import BenchmarkEntry, BenchmarkSummary, with_benchmarks
from profiler.calibration.changes import applied, swept
from profiler.calibration.lenders import machine_named
from profiler.calibration.power import changes_for
from profiler.models.layered.measurements import is_named
from profiler.models.loader import load_scenario
from profiler.scenario.cases import cases
from profiler.scenario.kinds.layered import TfliteModel
from profiler.scenario.kinds.pipeline import PipelineModel
from profiler.scenario.schema import Scenario
from profiler.scenario.segments import segments_of
from profiler.scenario.settings import value_at, with_value

_OTHER_TOOLS = {
    "llm": "run llama-bench on the phone, and give its output with --from",
    "onnx": "convert it to TFLite, or run onnxruntime_perf_test on the phone and give its log with --from",
}
_ANY_TOOL = (
    "name the file with `model: {kind: tflite, file: FILE}`, or give your own times with --from"
)
_SAME_MODELS = re.compile(r"\.(cut|objective|weights|repeat|unit)$")
_RAILS = Source(
    basis="measured", source="From the phone's power rails, less idle", range=(0.9, 1.3)
)
"""The range allows for parts that have no rail, and for what the regulators lose."""


class PhoneRequest(NamedTuple):
    """What `calibrate SCENARIO --adb` was asked."""

    source: str
    settings: list[str]
    out: Path
    tool: Path
    serial: str | None
    units: list[str]
    on: str | None
    keep_hot: bool


class PhoneFit(NamedTuple):
    """The scenario with the runs that finished."""

    scenario: Scenario
    summary: BenchmarkSummary
    failures: list[str]
    """Why other runs did not."""


def fit_to_phone(request: PhoneRequest, progress: Progress) -> PhoneFit:
    """Raises `RunError` if no run gave a time."""
    scenario = load_scenario(request.source, request.settings)
    models = _models(scenario)
    for unit in request.units:
        if unit not in UNITS:
            raise InputError(f"--unit {unit}: choose among {', '.join(UNITS)}")
    phone = connect(request.serial)
    if not request.tool.is_file():
        raise InputError(
            f"{request.tool}: no such file. Get TFLite's benchmark_model for Android, and put it "
            "there or name it with --benchmark-model FILE"
        )
    if request.on:
        machine = scenario.device if request.on == "device" else machine_named(request.on)
        note = f"The phone was taken to be {machine.title}, as --on says."
    else:
        machine, note = identify(phone, request.out.absolute().parent)
    jobs = list(dict.fromkeys(_ways(scenario, models, machine, request.units)))
    scenario, moved = _on_phone(scenario, machine, request)
    runs: list[PhoneTiming] = []
    failures = []
    try:
        with phone.folder():
            tool = phone.push(request.tool.read_bytes(), "benchmark_model")
            logs = request.out.with_name(f"{request.out.stem}-logs")
            bench = PhoneBench(phone, tool, logs, request.keep_hot, runs)
            for done, (path, unit, threads) in enumerate(jobs):
                progress(done, len(jobs))
                try:
                    bench.measure(PhoneJob(path, models[path], unit, threads))
                except Failed as failure:
                    failures.append(str(failure))
    except Lost as failure:
        failures.append(str(failure))
    if not runs:
        raise RunError("\n".join(failures))
    summary = BenchmarkSummary(benchmarks=[], left_out=[], notes=[note, *moved])
    scenario = _with_runs(scenario, machine.base_name, runs, summary)
    summary["notes"] = list(dict.fromkeys([*summary["notes"], *_doubts(scenario, models, runs)]))
    return PhoneFit(scenario, summary, failures)


def _parts(scenario: Scenario) -> dict[str, object]:
    if isinstance(scenario.model, PipelineModel):
        return {f"model.stages.{n}": stage for n, stage in enumerate(scenario.model.stages)}
    return {"model": scenario.model}


def _models(scenario: Scenario) -> dict[str, TfliteModel]:
    """Those that the tool can run, by their paths."""
    models = {path: one for path, one in _parts(scenario).items() if isinstance(one, TfliteModel)}
    if not models:
        kind = scenario.model.kind
        cure = _OTHER_TOOLS.get(kind, _ANY_TOOL)
        raise InputError(f"--adb times TFLite files, and this {kind} model has none; {cure}")
    for path in swept(scenario):
        if path.partition(".")[0] == "model" and not _SAME_MODELS.search(path):
            raise InputError(f"--adb times one model, but the scenario sweeps {path}; --set it")
    return models


def _ways(
    scenario: Scenario, models: dict[str, TfliteModel], machine: Machine, asked: Sequence[str]
) -> Iterator[tuple[str, Unit, int]]:
    """Each model's path, with the units and threads that are asked for, or else the scenario's."""
    each = [one.scenario for case in cases(scenario) for one in segments_of(case.scenario)]
    own = [one for one in each if is_named(one.device, machine.base_name)]
    for case in own or each:
        threads = min(case.device.threads, machine.cpu.cores)
        for path in models:
            usual = getattr(_parts(case)[path], "unit", None) or case.device.unit
            wanted = asked or (machine.units if usual == "best" else [usual])
            for unit in (unit for unit in UNITS if unit in wanted):
                if unit not in machine.units:
                    raise InputError(
                        f"{machine.title} has no {unit}; {machine.offers()}. Choose one of those "
                        "with --unit, or another machine with --on"
                    )
                yield path, unit, threads


def _on_phone(
    scenario: Scenario, machine: Machine, request: PhoneRequest
) -> tuple[Scenario, list[str]]:
    """The phone becomes the scenario's device, unless that would change who its users are."""
    name = machine.base_name
    device = scenario.device
    if is_named(device, name):
        return scenario, []
    scope = scenario.scope.get("device")
    has_settings = bool(scope and set(scope.settings) - {"unit", "threads"})
    users = {pair.device for pair in scenario.population.pairs()} if scenario.population else {None}
    is_one_of_them = name in users and None not in users and not has_settings
    if "device" in swept(scenario) or not (users == {None} or is_one_of_them):
        note = "The scenario keeps its phones. Others' times are scaled from this one's."
        return scenario, [note]
    entry: dict[str, object] = {"base": name}
    if "unit" in device.model_fields_set and device.unit in (*machine.units, "best"):
        entry["unit"] = device.unit
    if "threads" in device.model_fields_set:
        entry["threads"] = min(device.threads, machine.cpu.cores)
    settings = [*request.settings, f"device={json.dumps(entry, ensure_ascii=False)}"]
    note = f"It is now the scenario's device, in place of {device.title}; --on device keeps that."
    if has_settings:
        note += " Of that one's settings in the file, only the unit and the threads are kept."
    return load_scenario(request.source, settings), [note]


def _with_runs(
    scenario: Scenario, name: str, runs: Sequence[PhoneTiming], summary: BenchmarkSummary
) -> Scenario:
    """Each model is fitted as if it were alone. What is found is added to `summary`."""
    for path in dict.fromkeys(run.job.path for run in runs):
        benchmarks = [run.benchmark for run in runs if run.job.path == path]
        fitted, found = with_benchmarks(_alone(scenario, path), benchmarks, on=name)
        scenario = with_value(scenario, f"{path}.measured", value_at(fitted, "model.measured"))
        if path == "model":
            scenario = scenario.model_copy(update={"device": fitted.device})
        summary["benchmarks"] += found["benchmarks"]
        summary["left_out"] += found["left_out"]
        summary["notes"] += found["notes"]
    timed = {one["file"]: one for one in summary["benchmarks"]}
    is_device = is_named(scenario.device, name) and "device" not in swept(scenario)
    # A unit has one power, which the longest of its runs sets last.
    for run in sorted(runs, key=lambda run: run.benchmark.statistics.mean_s):
        if one := timed.get(str(run.benchmark.file)):
            scenario, note = _with_energy(scenario, run, one, is_device=is_device)
            one["notes"].append(note)
    return scenario


def _with_energy(
    scenario: Scenario, run: PhoneTiming, timed: BenchmarkEntry, *, is_device: bool
) -> tuple[Scenario, str]:
    if run.energy_j is None:
        return scenario, f"Its energy stays modelled: {run.unmetered}."
    seen = f"The power rails show {ENERGY.show(run.energy_j)} for an inference, above idle"
    if not is_device:
        return scenario, f"{seen}. Energy stays modelled, as this is not the scenario's device."
    # The idle spell was spent awake, so the rails' figure leaves that power out.
    rig = with_value(_alone(scenario, run.job.path), "device.awake", 0.0)
    changes = changes_for(rig, timed, run.energy_j, _RAILS, seen)
    paths = ", ".join(change.path for change in changes)
    return applied(scenario, changes), f"{seen}. Set to match: {paths}."


def _alone(scenario: Scenario, path: str) -> Scenario:
    """One model on the device. A stage's unit is stated, so that no log changes it."""
    model = _parts(scenario)[path]
    device = scenario.device
    if path != "model":
        unit = getattr(model, "unit", None) or device.unit
        device = device.model_copy(update={"unit": unit, "threads": device.threads})
    alone = {"server_model": None, "sweep": (), "datasets": (), "strategies": ("device",)}
    return scenario.model_copy(update={"model": model, "device": device, **alone})


def _doubts(
    scenario: Scenario, models: dict[str, TfliteModel], runs: Sequence[PhoneTiming]
) -> Iterator[str]:
    for job, benchmark, *_ in runs:
        if benchmark.unit != job.unit:
            key = "device" if job.path == "model" else job.path
            yield (
                f"Warning: the delegate fell back, so {job} was not timed: the {benchmark.unit} ran "
                f"it. Your app would fall back too, which --set {key}.unit={benchmark.unit} models."
            )
    for path in _parts(scenario):
        if path not in models:
            yield f"{path} is no TFLite file, so it was not timed."
        elif models[path].outputs or models[path].fixed:
            yield (
                "Warning: benchmark_model runs the whole graph on random inputs, whatever "
                f"{path}.outputs and {path}.fixed say."
            )
