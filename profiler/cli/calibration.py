"""`profiler calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from profiler.base.errors import InputError
from profiler.cli.shared import (
    Ca,
    Force,
    Json,
    Settings,
    console,
    emit,
    progress,
    tell,
    token,
    writable,
)

if TYPE_CHECKING:
    from profiler.logs.records import Benchmark, PowerTrace, TokenRate
    from profiler.present.terminal.calibration import BenchmarkSummary, FitSummary, MachineSummary
    from profiler.results.document import JsonObject
    from profiler.scenario.schema import Scenario
    from profiler.studies.calibration.power import PowerSummary
    from profiler.studies.calibration.recording import Recording

app = typer.Typer()
_FIT_USAGE = "profiler calibrate SCENARIO --from LOG_OR_CSV --out FILE"
_MACHINE_USAGE = "profiler calibrate --from LLAMA_BENCH_OUTPUT [--like NAME] --out FILE"
_STAND_IN_TIME = "model.measured=[{device: pixel4, latency: 10 ms}]"
"""Lets a blackbox load before its first time has been read. It is then dropped."""


class _Request(NamedTuple):
    """What `calibrate SCENARIO --from` was asked."""

    source: str
    settings: list[str]
    files: list[Path]
    only: list[str]
    on: str | None
    model: str | None
    recording: "Recording"

    @property
    def is_shipped(self) -> bool:
        """The times in a shipped scenario are examples, which a user's own replace."""
        from profiler.scenario.overlay import shipped_scenarios

        return self.source in shipped_scenarios()


@app.command()
def calibrate(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The machine file or fitted scenario to write.")
    ],
    scenario: Annotated[
        str | None,
        typer.Argument(
            metavar="[SCENARIO]",
            help=(
                "With --from, this scenario is fitted to your measurements. "
                "Without it, the scenario's ONNX or scikit-learn models are timed here."
            ),
        ),
    ] = None,
    measurements: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help=(
                "A benchmark's log, a power meter's export, or a CSV file whose columns are "
                "dotted paths, latency_s and energy_j."
            ),
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            "--fit", metavar="PATH", help="With --from, fit only the constant at this path."
        ),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Also fit the link to this server.")
    ] = None,
    settings: Settings = None,
    ca: Ca = None,
    force: Force = False,
    as_json: Json = False,
    on: Annotated[
        str | None,
        typer.Option(
            metavar="MACHINE",
            help="The machine that ran the benchmark, if it is not the scenario's device.",
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which model to take from a log of several.")
    ] = None,
    span: Annotated[
        str | None,
        typer.Option(
            metavar="FROM..TO", help="When the model ran in a power meter's export, as in 10s..40s."
        ),
    ] = None,
    idle: Annotated[
        str | None,
        typer.Option(
            metavar="POWER|FROM..TO",
            help="The phone's power at rest, or when it rested in a power meter's export.",
        ),
    ] = None,
    inferences: Annotated[
        str | None,
        typer.Option(metavar="N|nonstop", help="How many inferences ran during --span."),
    ] = None,
    like: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="With llama-bench's output, copy the named machine's memory, heat and power.",
        ),
    ] = None,
) -> None:
    """Time this machine, or fit a scenario's constants to your own measurements.

    Example: profiler calibrate --out laptop.yaml

    Example: profiler calibrate mine.yaml --from benchmark.log --out measured.yaml

    Example: profiler calibrate mine.yaml --from meter.csv --out fitted.yaml

    Example: profiler calibrate --from llama-bench.md --like pixel8 --out phone.yaml
    """
    from profiler.studies.calibration.recording import recording_of

    writable(out, force=force)
    recording = recording_of(span, idle, inferences)
    if like and (scenario or not measurements):
        raise InputError(f"--like is for a machine file, with no scenario: {_MACHINE_USAGE}")
    if measurements and server:
        raise InputError(f"--from fits a scenario, with no server: {_FIT_USAGE}")
    if measurements and not scenario:
        if only or on or recording.is_given or settings:
            raise InputError(f"with no scenario, --from takes no such flag: {_MACHINE_USAGE}")
        _machine_from_logs(measurements, like, model, out, as_json)
    elif measurements and scenario:
        request = _Request(scenario, settings or [], measurements, only or [], on, model, recording)
        _from_files(request, out, as_json)
    else:
        if only or on or model or recording.is_given or (settings and not scenario):
            raise InputError(f"a scenario is fitted to measurements: {_FIT_USAGE}")
        timing = _this_machine(server, ca, scenario, settings or [], out)
        _show_timing(timing, out, as_json)


def _write(out: Path, document: "JsonObject") -> None:
    from profiler.present.exports.yaml_files import to_yaml
    from protocol.atomic import write_atomically

    write_atomically(out, to_yaml(document).encode())


def _show_timing(summary: "MachineSummary", out: Path, as_json: bool) -> None:
    from profiler.present.terminal.calibration import show_timing
    from profiler.present.terminal.layout import say

    if as_json:
        emit({"file": str(out), **summary})
        return
    show_timing(console(), summary)
    link = f" --set link={out}" if "link" in summary else ""
    say(console(), f"Use it with: --set device={out} --set server={out}{link}")


def _machine_from_logs(
    files: list[Path], like: str | None, model: str | None, out: Path, as_json: bool
) -> None:
    from profiler.logs.answers import of_model
    from profiler.logs.formats import read_log
    from profiler.logs.records import TokenRate
    from profiler.present.exports.yaml_files import entry_yaml
    from profiler.present.terminal.calibration import show_language
    from profiler.present.terminal.layout import say
    from profiler.studies.calibration.language.machines import machine_from
    from protocol.atomic import write_atomically

    rates = []
    for path in files:
        found = [reading for reading in read_log(path) or () if isinstance(reading, TokenRate)]
        if not found:
            raise InputError(
                f"{path}: only llama-bench's output makes a machine file by itself. "
                f"With any other file, --from fits a scenario: {_FIT_USAGE}"
            )
        rates += found
    machine, summary = machine_from(of_model(rates, model), like)
    write_atomically(out, entry_yaml(machine).encode())
    if as_json:
        emit({"file": str(out), **summary})
        return
    show_language(console(), summary)
    say(console(), f"Use it with: --set device={out} or --set server={out}")


def _from_files(request: _Request, out: Path, as_json: bool) -> None:
    """Benchmarks go first, so that a table is fitted with the model's own time in place."""
    from profiler.logs.answers import of_model
    from profiler.logs.formats import read_log
    from profiler.logs.records import Benchmark, PowerTrace, TokenRate
    from profiler.models.loading import load_scenario
    from profiler.present.terminal import calibration as shown
    from profiler.present.terminal.layout import say
    from profiler.studies.calibration.language.machines import scenario_with

    logs = {path: read_log(path) for path in request.files}
    sheets = [path for path, found in logs.items() if found is None]
    readings = [reading for found in logs.values() for reading in found or ()]
    benchmarks = [reading for reading in readings if isinstance(reading, Benchmark)]
    rates = [reading for reading in readings if isinstance(reading, TokenRate)]
    traces = [reading for reading in readings if isinstance(reading, PowerTrace)]
    if len(traces) > 1:
        raise InputError("--from takes one power export at a time; calibrate the result again")
    if request.recording.is_given and not traces:
        raise InputError("--span, --idle and --inferences are for a power export; there is none")
    if request.only and not sheets:
        raise InputError("--fit names constants to fit to a CSV file; a log needs none")
    if (request.on or request.model) and not (benchmarks or rates):
        raise InputError("--on and --model are for a benchmark tool's log, and there is none")
    timed = None
    fitted = None
    power = None
    language = None
    unchecked = _language_scenario(request) if rates else None
    if unchecked and benchmarks:
        raise InputError(f"{benchmarks[0].file} does not time a language model; leave it out")
    if unchecked:
        scenario, language = scenario_with(unchecked, of_model(rates, request.model), request.on)
    elif benchmarks or rates:
        scenario, timed = _from_benchmarks(request, benchmarks, rates)
    else:
        scenario = load_scenario(request.source, request.settings)
    if sheets:
        keep = bool(timed) or not request.is_shipped
        scenario, fitted = _from_sheets(scenario, sheets, request.only, keep)
    if traces:
        scenario, power = _from_trace(scenario, traces[0], request.recording, timed)
    _write(out, scenario.to_dict())
    if as_json:
        summaries = [summary for summary in (language, timed, fitted, power) if summary]
        notes = [note for summary in summaries for note in summary["notes"]]
        found = {**(language or {}), **(timed or {}), **(fitted or {})}
        found |= {"power": power} if power else {}
        emit({"file": str(out), **found, "notes": notes})
        return
    if language:
        shown.show_language(console(), language)
    if timed:
        shown.show_benchmarks(console(), timed)
    if fitted:
        shown.show_fit(console(), fitted)
    if power:
        shown.show_power(console(), power)
    say(console(), f"Run it with: profiler run {out}")


def _language_scenario(request: _Request) -> "Scenario | None":
    """The scenario, if it is of a language model. Its machines may have no rates yet."""
    from profiler.models.loading import load_unchecked
    from profiler.scenario.kinds.layered import NEEDS_A_TIME

    try:
        scenario = load_unchecked(request.source, request.settings)
    except InputError as error:
        if NEEDS_A_TIME not in str(error):
            raise
        return None
    return scenario if scenario.model.kind == "llm" else None


def _from_benchmarks(
    request: _Request, benchmarks: list["Benchmark"], rates: list["TokenRate"]
) -> tuple["Scenario", "BenchmarkSummary"]:
    from profiler.logs.answers import listed, whole_answers
    from profiler.models.loading import load_scenario
    from profiler.scenario.kinds.layered import NEEDS_A_TIME
    from profiler.studies.calibration.benchmarks import with_benchmarks

    keep = not request.is_shipped
    try:
        scenario = load_scenario(request.source, request.settings)
    except InputError as error:
        if NEEDS_A_TIME not in str(error):
            raise
        scenario = load_scenario(request.source, [*request.settings, _STAND_IN_TIME])
        keep = False
    if rates and scenario.model.kind != "blackbox":
        raise InputError(
            f"{listed(rates)}\nThey time a language model, but model.kind is {scenario.model.kind}. "
            "Use `kind: llm`, or leave the scenario out to write a machine file."
        )
    if rates:
        benchmarks = [*benchmarks, *whole_answers(rates, request.model)]
    measured = with_benchmarks(scenario, benchmarks, on=request.on, model=request.model, keep=keep)
    return measured.scenario, {"benchmarks": measured.timed, "notes": measured.notes}


def _from_trace(
    scenario: "Scenario",
    trace: "PowerTrace",
    recording: "Recording",
    timed: "BenchmarkSummary | None",
) -> tuple["Scenario", "PowerSummary"]:
    from profiler.studies.calibration.power import with_power

    runs = timed["benchmarks"] if timed else []
    if len(runs) > 1:
        raise InputError(
            f"{trace.file}: {len(runs)} runs were timed, and a power export does not say which it "
            "shows; give the log of that one alone"
        )
    return with_power(scenario, trace, recording, runs[0] if runs else None)


def _from_sheets(
    scenario: "Scenario", paths: list[Path], only: list[str], keep: bool
) -> tuple["Scenario", "FitSummary"]:
    from profiler.studies.calibration.measurements import read_measurements
    from profiler.studies.calibration.repeats import calibrated

    rows = []
    for path in paths:
        found, unused = read_measurements(path, scenario)
        rows += found
        if unused:
            tell(
                "note: these columns are not dotted paths, latency_s or energy_j, "
                f"and were not used: {', '.join(unused)}"
            )
    origin = ", ".join(path.name for path in paths)
    with progress("Fitting") as update:
        result = calibrated(scenario, rows, origin, only, update, keep=keep)
    fit = result.fit
    return result.scenario, {
        "rows": len(rows),
        "errors": fit.errors if fit else {},
        "worst": fit.worst if fit else None,
        "constants": fit.constants if fit else [],
        "figures": result.figures,
        "notes": result.notes,
    }


def _this_machine(
    server: str | None, ca: str | None, source: str | None, settings: list[str], out: Path
) -> "MachineSummary":
    import asyncio

    from profiler.engine.measuring.address import access_to
    from profiler.models.loading import load_scenario
    from profiler.studies.calibration.estimators import (
        estimators_in,
        time_estimators,
        with_estimator_times,
    )
    from profiler.studies.calibration.layers import onnx_models, time_layers, with_layer_times
    from profiler.studies.calibration.link import calibrate_link
    from profiler.studies.calibration.machine import calibrate_machine
    from protocol.live.access import reach

    access = access_to(server, token(), ca) if server else None
    if access:
        asyncio.run(reach(access, 10))
    scenario = load_scenario(source, settings) if source else None
    models = onnx_models(scenario) if scenario else []
    estimators = estimators_in(scenario) if scenario else []
    if scenario and not (models or estimators):
        raise InputError(
            "this scenario has no ONNX model to time, and none of scikit-learn; "
            "to fit it to measurements, add --from CSV"
        )
    if scenario and scenario.device.calibration:
        # It is this machine's file, and only the layers are new.
        machine = scenario.device
    else:
        with progress("Timing this machine", steady=False) as update:
            machine = calibrate_machine(update)
    for model in models:
        with progress("Timing the layers", steady=False) as update:
            machine = with_layer_times(machine, model, time_layers(model, update))
        tell(f"Timed the {len(model.layers)} layers of {model.runner.graph.path.name}.")
    if estimators:
        machine = with_estimator_times(machine, time_estimators(estimators))
        tell(f"Timed {len(estimators)} of scikit-learn's models, as it runs them in Python.")
    document = machine.model_dump(mode="json", by_alias=True)
    summary: MachineSummary = {"machine": machine.calibration}
    if access:
        with progress("Timing the link", steady=False) as update:
            link, errors = calibrate_link(access, machine, update)
        document["link"] = link.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        summary["link"] = {
            "rtt_s": link.rtt_s,
            "up_bps": link.up_bps,
            "down_bps": link.down_bps,
            **errors,
        }
    _write(out, document)
    return summary
