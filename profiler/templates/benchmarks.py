"""A scenario for a network that a benchmark tool has timed, with its file or without."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from devices.specs.units import SIZE, TIME
from profiler.base.errors import InputError
from profiler.calibration.benchmarks import (
    STAND_IN_TIME,
    BenchmarkEntry,
    is_size_of,
    of_one_model,
    with_benchmarks,
)
from profiler.logs.records import Benchmark
from profiler.models.loader import load_scenario
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.layered import graph_kind
from profiler.templates import examples
from profiler.templates.bundles import members_of
from profiler.templates.dimensions import inputs_of
from profiler.templates.networks import of_network, unit_assumed
from profiler.templates.records import Draft, InitRequest, Subject

_SIZES = {"input": "150 kB", "output": "4 kB"}
"""A 224 x 224 colour image with a byte for each value, and 1,000 scores."""


class _Taken(NamedTuple):
    """What some runs of a tool add to a scenario."""

    read: str
    assumed: list[str]
    measured: list[Tree]
    device: Tree


def of_benchmarks(benchmarks: Sequence[Benchmark], request: InitRequest) -> Draft:
    """The model that the log names, if its file is at hand; or else a blackbox."""
    examples.timed_phone(request)
    chosen = of_one_model(benchmarks, request.model)
    name = next((one.model for one in chosen if one.model), None)
    size = next((one.file_bytes for one in chosen if one.file_bytes), None)
    source = _found(name or "", size, chosen[0].file)
    if source:
        try:
            draft = of_timed_network(source, chosen, request)
        except InputError as error:
            advice = f"The log's model was found, but was left out. {error}"
        else:
            found = f"The file {source.path} is the model that the log names."
            return draft._replace(assumed=[found, *draft.assumed])
    else:
        file = name if name and graph_kind(name) else "the model's ONNX or TFLite file"
        advice = f"Or give {file} to `init` with the log, for its sizes and its cuts."
    model: Tree = {"kind": "blackbox", "name": name or chosen[0].file.stem, **_SIZES}
    # A blackbox has no layers to lay the operators' times on.
    taken = _taken(model, [one._replace(operators=()) for one in chosen], request)
    assumed = [
        *taken.assumed,
        f"The log gives no sizes, so the input was taken as {_SIZES['input']} and the output as "
        f"{_SIZES['output']}. Correct them, since the server's figures rest on them. {advice}",
    ]
    memory = {"memory": SIZE.write(round(size))} if size else {}
    settings = {
        "model": model | memory | {"measured": taken.measured},
        "strategies": ["device", "server"],
        **examples.surroundings(request),
        "device": taken.device,
    }
    return Draft(taken.read, assumed, settings, "predict")


def of_timed_network(
    source: Subject, benchmarks: Sequence[Benchmark], request: InitRequest
) -> Draft:
    """The file gives the sizes and the cuts, and the logs give the times."""
    assert source.path
    examples.timed_phone(request)
    names = {one.model for one in benchmarks}
    own = request.binding.member or source.name
    chosen = of_one_model(benchmarks, request.model or (own if own in names else None))
    request = _as_it_ran(source, chosen, request)
    draft = of_network(source, request)
    model = draft.settings["model"]
    taken = _taken(model | {"file": str(source.path.absolute())}, chosen, request)
    assumed = [sentence for sentence in draft.assumed if sentence != unit_assumed(request)]
    settings = draft.settings | {
        "model": model | {"measured": taken.measured},
        "device": taken.device,
    }
    return Draft(f"{draft.read} {taken.read}", assumed + taken.assumed, settings, draft.command)


def _found(name: str, size: float | None, log: Path) -> Subject | None:
    """The file of that name and size, beside the log or in the working folder."""
    name = PureWindowsPath(name).name  # It takes both kinds of slash.
    kind = graph_kind(name)
    for path in (log.parent / name, Path(name)):
        is_there = os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises for a long name
        if kind and is_there and is_size_of(path, size):
            return Subject(kind, name, path)
    return None


def _as_it_ran(
    source: Subject, benchmarks: Sequence[Benchmark], request: InitRequest
) -> InitRequest:
    """A log may name a bundle's model and a signature, and give sizes to open dimensions."""
    if source.kind != "tflite":
        return request
    assert source.path
    run = benchmarks[0]
    binding = request.binding
    member = run.model if run.model in members_of(source) else None
    binding = binding._replace(
        member=binding.member or member, signature=binding.signature or run.signature
    )
    shapes = dict(run.input_shapes)
    dims = dict(binding.dims)
    for name, axes in inputs_of(source.kind, source.path, binding):
        for axis, size in zip(axes, shapes.get(name, ()), strict=False):
            if size != (dims.setdefault(axis, size) if isinstance(axis, str) else axis):
                raise InputError(
                    f"{run.file}: it timed {name} as {' x '.join(map(str, shapes[name]))}, which is "
                    f"not its shape here; time {source.name} with the shape that your app uses"
                )
    return request._replace(binding=binding._replace(dims=tuple(dims.items())))


def _taken(model: Tree, benchmarks: Sequence[Benchmark], request: InitRequest) -> _Taken:
    scenario, summary = with_benchmarks(
        load_scenario({"device": request.device, "model": model}, [STAND_IN_TIME]),
        benchmarks,
        on="device",
        keep=False,
        flag="--device",
    )
    timed = summary["benchmarks"]
    assumed = [
        *dict.fromkeys(note for run in timed for note in run["notes"]),
        *summary["left_out"],
        "model.measured must say how the log's model really ran.",
        "The server was not timed, so its time is scaled from the phone's.",
    ]
    phone = examples.phone_of(request)
    # It runs the model as the log did, so that the time is used as it is.
    device: Tree = {"base": phone, "unit": scenario.device.unit}
    if scenario.device.unit == "cpu":
        device["threads"] = scenario.device.threads
    measured = [
        {key: value for key, value in entry.items() if value} | {"device": phone}
        for entry in scenario.to_dict()["model"]["measured"]
    ]
    name = next((run["model"] for run in timed if run["model"]), None)
    ways = "; ".join(dict.fromkeys(map(_way, timed)))
    first = benchmarks[0]
    read = f"In {first.file.name}, {first.tool} timed {name or 'a model'} at {ways}."
    return _Taken(read, assumed, measured, device)


def _way(run: BenchmarkEntry) -> str:
    return f"{TIME.show(run['mean_s'])} on {examples.way_of_running(run['unit'], run['threads'])}"
