"""A scenario for a network that is known only by a benchmark tool's log."""

from collections.abc import Sequence

from devices.specs.units import SIZE, TIME
from profiler.calibration.benchmarks import STAND_IN_TIME, Timed, with_benchmarks
from profiler.logs.records import Benchmark
from profiler.models.loading import load_scenario
from profiler.scenario.documents import Tree
from profiler.templates import examples
from profiler.templates.records import Draft, Request

_SIZES = {"input": "150 kB", "output": "4 kB"}
"""A 224 x 224 colour image with a byte for each value, and 1,000 scores."""


def of_benchmarks(benchmarks: Sequence[Benchmark], request: Request) -> Draft:
    """A blackbox that has each run of the tool as a measurement."""
    blank = {"device": examples.timed_phone(request), "model": {"kind": "blackbox", **_SIZES}}
    # A blackbox has no layers to lay the operators' times on.
    wholes = [benchmark._replace(operators=()) for benchmark in benchmarks]
    scenario, summary = with_benchmarks(
        load_scenario(blank, [STAND_IN_TIME]),
        wholes,
        on="device",
        model=request.model,
        keep=False,
        flag="--device",
    )
    timed = summary["benchmarks"]
    assumed = [
        *dict.fromkeys(note for run in timed for note in run["notes"]),
        *summary["left_out"],
        "model.measured must say how the log's model really ran.",
        f"The log gives no sizes, so the input was taken as {_SIZES['input']} and the output as "
        f"{_SIZES['output']}. Correct them, since the server's figures rest on them.",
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
    settings = {
        "model": _model(name, benchmarks) | {"measured": measured},
        "strategies": ["device", "server"],
        **examples.surroundings(request),
        "device": device,
    }
    ways = "; ".join(dict.fromkeys(map(_way, timed)))
    first = benchmarks[0]
    read = f"In {first.file.name}, {first.tool} timed {name or 'a model'} at {ways}."
    return Draft(read, assumed, settings, "predict")


def _model(name: str | None, benchmarks: Sequence[Benchmark]) -> Tree:
    model = {"kind": "blackbox", "name": name or benchmarks[0].file.stem, **_SIZES}
    sizes = [one.file_bytes for one in benchmarks if one.model == name and one.file_bytes]
    return model | {"memory": SIZE.write(round(sizes[0]))} if sizes else model


def _way(run: Timed) -> str:
    return f"{TIME.show(run['mean_s'])} on {examples.way_of_running(run['unit'], run['threads'])}"
