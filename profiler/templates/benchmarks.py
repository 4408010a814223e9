"""A scenario for a network that a benchmark tool has timed, with its file or without."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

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
from profiler.templates.graph_files import inputs_of, members_of
from profiler.templates.networks import of_graph, unit_assumed
from profiler.templates.records import Draft, InitRequest, InitSource
from protocol.errors import ModelError
from protocol.layered.model import Binding

_SIZES = {"input": "150 kB", "output": "4 kB"}
"""A 224 x 224 colour image with a byte for each value, and 1,000 scores."""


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
        except (InputError, ModelError) as error:
            advice = f"The log's model was found, but was left out. {error}"
        else:
            found = f"The file {source.path} is the model that the log names."
            return draft._replace(assumed=[found, *draft.assumed])
    else:
        file = name if name and graph_kind(name) else "the model's ONNX or TFLite file"
        advice = f"Or give {file} to `init` with the log, for its sizes and its cuts."
    model = {"kind": "blackbox", "name": name or chosen[0].file.stem, **_SIZES}
    if size:
        model["memory"] = SIZE.write(round(size))
    settings = {
        "model": model,
        "strategies": ["device", "server"],
        **examples.surroundings(request),
    }
    # A blackbox has no layers to lay the operators' times on.
    whole = [one._replace(operators=()) for one in chosen]
    draft = _with_times(Draft("", [], settings, "predict"), model, whole, request)
    draft.assumed.append(
        f"The log gives no sizes, so the input was taken as {_SIZES['input']} and the output as "
        f"{_SIZES['output']}. Correct them, since the server's figures rest on them. {advice}"
    )
    return draft


def of_timed_network(
    source: InitSource, benchmarks: Sequence[Benchmark], request: InitRequest
) -> Draft:
    """The file gives the sizes and the cuts, and the logs give the times."""
    examples.timed_phone(request)
    names = {one.model for one in benchmarks}
    own = request.binding.member or source.name
    chosen = of_one_model(benchmarks, request.model or (own if own in names else None))
    if source.kind == "tflite":
        request = request._replace(binding=_as_it_ran(source, chosen[0], request.binding))
    draft = of_graph(source, request)
    draft.assumed.remove(unit_assumed(request))
    model = draft.settings["model"] | {"file": str(source.path.absolute())}
    return _with_times(draft, model, chosen, request)


def _found(name: str, size: float | None, log: Path) -> InitSource | None:
    """The file of that name and size, beside the log or in the working folder."""
    name = PureWindowsPath(name).name  # It takes both kinds of slash.
    kind = graph_kind(name)
    for path in (log.parent / name, Path(name)):
        is_there = os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises for a long name
        if kind and is_there and is_size_of(path, size):
            return InitSource(kind, path)
    return None


def _as_it_ran(source: InitSource, run: Benchmark, given: Binding) -> Binding:
    """A log may name a bundle's model and a signature, and give sizes to open dimensions."""
    member = given.member or (run.model if run.model in members_of(source) else None)
    binding = given._replace(member=member, signature=given.signature or run.signature)
    shapes = dict(run.input_shapes)
    dims = dict(binding.dims)
    for name, axes in inputs_of(source, binding).items():
        for axis, size in zip(axes, shapes.get(name, ()), strict=False):
            if size != (dims.setdefault(axis, size) if isinstance(axis, str) else axis):
                raise InputError(
                    f"{run.file}: it timed {name} as {' x '.join(map(str, shapes[name]))}, which is "
                    f"not its shape here; time {source.name} with the shape that your app uses"
                )
    return binding._replace(dims=tuple(dims.items()))


def _with_times(draft: Draft, model: Tree, runs: list[Benchmark], request: InitRequest) -> Draft:
    """`model` is the draft's, as it can be loaded from the working folder."""
    untimed = load_scenario({"device": request.device, "model": model}, [STAND_IN_TIME])
    scenario, summary = with_benchmarks(untimed, runs, on="device", keep=False, flag="--device")
    timed = summary["benchmarks"]
    assumed = [
        *draft.assumed,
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
    read = f"In {runs[0].file.name}, {runs[0].tool} timed {name or 'a model'} at {ways}."
    changes = {"model": draft.settings["model"] | {"measured": measured}, "device": device}
    return Draft(f"{draft.read} {read}".lstrip(), assumed, draft.settings | changes, draft.command)


def _way(run: BenchmarkEntry) -> str:
    return f"{TIME.show(run['mean_s'])} on {examples.way_of_running(run['unit'], run['threads'])}"
