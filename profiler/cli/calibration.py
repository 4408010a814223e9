"""`profiler calibrate`: its flags, and the two ways in which it writes a machine file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from profiler.base.errors import InputError
from profiler.base.outputs import write_file
from profiler.cli.fitting import FitRequest, fit_scenario
from profiler.cli.shared import (
    Ca,
    Force,
    Insecure,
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
    from profiler.report.calibration import MachineSummary

app = typer.Typer()
_FIT_USAGE = "profiler calibrate SCENARIO --from LOG_OR_CSV --out FILE"
_MACHINE_USAGE = "profiler calibrate --from LLAMA_BENCH_OUTPUT [--like NAME] --out FILE"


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
    insecure: Insecure = False,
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
    from profiler.calibration.recording import recording_of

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
        request = FitRequest(
            scenario, settings or [], measurements, only or [], on, model, recording
        )
        fit_scenario(request, out, as_json)
    else:
        if only or on or model or recording.is_given or (settings and not scenario):
            raise InputError(f"a scenario is fitted to measurements: {_FIT_USAGE}")
        timing = _this_machine(server, ca, insecure, scenario, settings or [], out)
        _show_timing(timing, out, as_json)


def _show_timing(summary: "MachineSummary", out: Path, as_json: bool) -> None:
    from profiler.report.calibration import show_timing
    from profiler.report.terminal import say

    if as_json:
        emit({"file": str(out), **summary})
        return
    show_timing(console(), summary)
    link = f" --set link={out}" if "link" in summary else ""
    say(console(), f"Use it with: --set device={out} --set server={out}{link}")


def _machine_from_logs(
    files: list[Path], like: str | None, model: str | None, out: Path, as_json: bool
) -> None:
    from profiler.calibration.language.machines import machine_from
    from profiler.logs.answers import of_model
    from profiler.logs.formats import read_log
    from profiler.logs.records import TokenRate
    from profiler.report.calibration import show_language
    from profiler.report.exports.yaml_files import entry_yaml
    from profiler.report.terminal import say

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
    write_file(out, entry_yaml(machine))
    if as_json:
        emit({"file": str(out), **summary})
        return
    show_language(console(), summary)
    say(console(), f"Use it with: --set device={out} or --set server={out}")


def _this_machine(
    server: str | None,
    ca: str | None,
    insecure: bool,
    source: str | None,
    settings: list[str],
    out: Path,
) -> "MachineSummary":
    import asyncio

    from profiler.calibration.estimators import (
        estimators_in,
        time_estimators,
        with_estimator_times,
    )
    from profiler.calibration.layers import onnx_models, time_layers, with_layer_times
    from profiler.calibration.link import calibrate_link
    from profiler.calibration.machine import calibrate_machine
    from profiler.engine.measuring.address import access_to
    from profiler.models.loading import load_scenario
    from profiler.report.exports.yaml_files import write_yaml
    from protocol.live.access import reach

    access = access_to(server, token(), ca, unmasked=False, insecure=insecure) if server else None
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
    write_yaml(out, document)
    return summary
