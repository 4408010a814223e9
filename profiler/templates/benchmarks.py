"""A scenario for a network that is known only by a benchmark tool's log."""

import re
from collections.abc import Sequence

from devices.specs.units import SIZE, TIME
from profiler.base.errors import InputError
from profiler.calibration.benchmarks import Measured, Timed, with_benchmarks
from profiler.logs.records import Benchmark
from profiler.models.loading import load_scenario
from profiler.scenario.schema import Scenario
from profiler.templates import examples
from profiler.templates.records import Draft, Request
from profiler.templates.text import comment, inline

_SIZES = {"input": "150 kB", "output": "4 kB"}
"""A 224 x 224 colour image with a byte for each value, and 1,000 scores."""
_STAND_IN_TIME = {"device": examples.PHONE, "latency": "10 ms"}
"""Lets a blackbox load before its first time has been read. It is then dropped."""
_SEE_A_KEY = re.compile(r" \(see [\w.]+\)")
"""Here the entry under `measured` is the place to correct, and not the key that a note names."""


def of_benchmarks(benchmarks: Sequence[Benchmark], request: Request) -> Draft:
    """A blackbox that has each run of the tool as a measurement."""
    measured = _measured(benchmarks, request)
    notes = [_SEE_A_KEY.sub("", note) for run in measured.timed for note in run["notes"]]
    assumed = [
        phone_assumed(request),
        *dict.fromkeys(re.sub(r"^It ", "The log ", note) for note in notes),
        f"The log gives no sizes, so the input was taken as {_SIZES['input']} and the output as "
        f"{_SIZES['output']}. Correct them, since the server's figures rest on them.",
        "The server was not timed, so its time is scaled from the phone's.",
    ]
    lines = [
        *examples.machines(request, _device(measured.scenario, request)),
        *examples.pace_and_budget(request),
        "strategies: [device, server]",
        *comment("Assumed:", *assumed, "`measured` must say how the log's model really ran."),
        *_model_lines(measured, benchmarks, request),
    ]
    return Draft(_read(measured.timed, benchmarks[0]), assumed, lines, "predict")


def phone_assumed(request: Request) -> str:
    """A sentence about the phone, which no log names."""
    if request.device:
        return f"The log does not name the phone. It ran on {request.device}, as --device says."
    return f"The log does not name the phone, so {examples.PHONE} was taken. --device names yours."


def _measured(benchmarks: Sequence[Benchmark], request: Request) -> Measured:
    model = {"kind": "blackbox", **_SIZES, "measured": [_STAND_IN_TIME]}
    blank = load_scenario({"device": request.device or examples.PHONE, "model": model})
    # A blackbox has no layers to lay the operators' times on.
    wholes = [benchmark._replace(operators=()) for benchmark in benchmarks]
    try:
        return with_benchmarks(blank, wholes, on="device", model=request.model, keep=False)
    except InputError as error:
        # `calibrate` has another flag for the machine.
        raise InputError(re.sub(r"--on$", "--device", str(error))) from None


def _device(scenario: Scenario, request: Request) -> dict[str, object]:
    """It runs the model as the log did, so that the time is used as it is."""
    machine = scenario.device
    device: dict[str, object] = {"base": examples.phone_of(request), "unit": machine.unit}
    if machine.unit == "cpu":
        device["threads"] = machine.threads
    return device


def _model_lines(
    measured: Measured, benchmarks: Sequence[Benchmark], request: Request
) -> list[str]:
    written = measured.scenario.to_dict()["model"]
    name = next((run["model"] for run in measured.timed if run["model"]), None)
    own = (one for one in benchmarks if one.model == name)
    file_bytes = next((one.file_bytes for one in own if one.file_bytes), None)
    keys = {
        "kind": "blackbox",
        "name": name or benchmarks[0].file.stem,
        **_SIZES,
        "memory": SIZE.write(round(file_bytes)) if file_bytes else None,
    }
    lines = ["model:", *(f"  {key}: {inline(value)}" for key, value in keys.items() if value)]
    lines.append("  measured:")
    for entry in written["measured"]:
        stated = {key: value for key, value in entry.items() if value}
        lines.append(f"    - {inline(stated | {'device': examples.phone_of(request)})}")
    return lines


def _read(timed: Sequence[Timed], first: Benchmark) -> str:
    model = next((run["model"] for run in timed if run["model"]), "a model")
    ways = "; ".join(dict.fromkeys(map(_way, timed)))
    return f"In {first.file.name}, {first.tool} timed {model} at {ways}."


def _way(run: Timed) -> str:
    return f"{TIME.show(run['mean_s'])} on {examples.way_of_running(run['unit'], run['threads'])}"
