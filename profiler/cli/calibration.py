"""`profiler calibrate`: its flags, and the four ways in which it writes a file."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from profiler.base.errors import InputError, RunError
from profiler.base.outputs import writable, write_file
from profiler.cli import flags
from profiler.cli.console import answer, progress, tell

if TYPE_CHECKING:
    from profiler.calibration.android.session import PhoneRequest
    from profiler.calibration.scenarios import CalibrationSummary, FitRequest
    from protocol.live.access import Access

app = Typer()
_FIT_USAGE = "profiler calibrate SCENARIO --from LOG_OR_CSV --out FILE"
_ADB_USAGE = "profiler calibrate SCENARIO --adb --out FILE"
_MACHINE_USAGE = "profiler calibrate --from LLAMA_BENCH_OUTPUT [--like NAME] --out FILE"


@app.command()
def calibrate(
    out: Annotated[
        Path, Option(metavar="FILE", help="The machine file or fitted scenario to write.")
    ],
    scenario: Annotated[
        str | None,
        Argument(
            metavar="[SCENARIO]",
            help=(
                "With --from, this scenario is fitted to your measurements. "
                "Without it, the scenario's ONNX, TFLite or scikit-learn models are timed here."
            ),
        ),
    ] = None,
    measurements: Annotated[
        list[Path] | None,
        Option(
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
        Option("--fit", metavar="PATH", help="With --from, fit only the constant at this path."),
    ] = None,
    server: Annotated[
        str | None, Option(metavar="URL", help="Also fit the link to this server.")
    ] = None,
    settings: flags.Settings = None,
    ca: flags.Ca = None,
    insecure: flags.Insecure = False,
    force: flags.Force = False,
    as_json: flags.Json = False,
    on: Annotated[
        str | None,
        Option(
            metavar="MACHINE",
            help="The machine that ran the benchmark, if it is not the scenario's device.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Which model to take from a log of several.")
    ] = None,
    span: Annotated[
        str | None,
        Option(
            metavar="FROM..TO", help="When the model ran in a power meter's export, as in 10s..40s."
        ),
    ] = None,
    idle: Annotated[
        str | None,
        Option(
            metavar="POWER|FROM..TO",
            help="The phone's power at rest, or when it rested in a power meter's export.",
        ),
    ] = None,
    inferences: Annotated[
        str | None,
        Option(metavar="N|nonstop", help="How many inferences ran during --span."),
    ] = None,
    like: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="With llama-bench's output, copy the named machine's memory, heat and power.",
        ),
    ] = None,
    adb: Annotated[
        bool,
        Option("--adb", help="Time the scenario's TFLite models on a connected Android phone."),
    ] = False,
    tool: Annotated[
        Path | None,
        Option(
            "--benchmark-model",
            metavar="FILE",
            help="With --adb, your copy of that tool for Android, if it is not ./benchmark_model.",
        ),
    ] = None,
    units: Annotated[
        list[str] | None,
        Option(
            "--unit",
            metavar="cpu|gpu|npu",
            help="With --adb, a unit to time, in place of the scenario's. It may be repeated.",
        ),
    ] = None,
    serial: Annotated[
        str | None,
        Option(metavar="ID", help="With --adb, which phone to use, as `adb devices` lists it."),
    ] = None,
    keep_hot: Annotated[
        bool, Option("--keep-hot", help="With --adb, take a time even if the phone was hot.")
    ] = False,
) -> None:
    """Time this machine or a phone, or fit a scenario's constants to your own measurements.

    Example: profiler calibrate --out laptop.yaml

    Example: profiler calibrate mine.yaml --adb --out measured.yaml

    Example: profiler calibrate mine.yaml --from benchmark.log --out measured.yaml

    Example: profiler calibrate mine.yaml --from meter.csv --out fitted.yaml

    Example: profiler calibrate --from llama-bench.md --like pixel8 --out phone.yaml
    """
    from profiler.calibration.scenarios import FitRequest
    from profiler.calibration.trace_spans import recording_of
    from profiler.engine.measurement.address import access_to

    writable(out, force=force)
    recording = recording_of(span, idle, inferences)
    if adb:
        if not scenario or measurements or server or only or model or like or recording.is_given:
            raise InputError(f"--adb takes a scenario, and no other measurements: {_ADB_USAGE}")
        from profiler.calibration.android.session import PhoneRequest

        tool = tool or Path("benchmark_model")
        asked = PhoneRequest(scenario, settings or [], out, tool, serial, units or [], on, keep_hot)
        _fit_to_phone(asked, as_json)
        return
    if tool or units or serial or keep_hot:
        raise InputError(
            f"--benchmark-model, --unit, --serial and --keep-hot are for: {_ADB_USAGE}"
        )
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
        _fit_scenario(request, out, as_json)
    else:
        if only or on or model or recording.is_given or (settings and not scenario):
            raise InputError(f"a scenario is fitted to measurements: {_FIT_USAGE}")
        access = (
            access_to(server, flags.token(), ca, unmasked=False, insecure=insecure)
            if server
            else None
        )
        _this_machine(access, scenario, settings or [], out, as_json)


def _show(findings: "CalibrationSummary", out: Path, use: str, as_json: bool) -> None:
    from profiler.report.calibration import findings_lines

    if findings.unused_columns:
        tell(
            "note: these columns are not dotted paths, latency_s or energy_j, "
            f"and were not used: {', '.join(findings.unused_columns)}"
        )
    answer(as_json, {"file": str(out), **findings.to_json()}, [*findings_lines(findings), use])


def _run_it(command: str, out: Path) -> str:
    return f"Run it with: {shlex.join(['profiler', command, str(out)])}"


def _as(place: str, out: Path) -> str:
    return shlex.join(["--set", f"{place}={out}"])


def _fit_scenario(request: "FitRequest", out: Path, as_json: bool) -> None:
    from profiler.calibration.scenarios import fit_scenario
    from profiler.report.exports.yaml_files import write_yaml

    with progress("Fitting") as update:
        scenario, findings = fit_scenario(request, update)
    write_yaml(out, scenario.to_dict())
    _show(findings, out, _run_it("run", out), as_json)


def _fit_to_phone(request: "PhoneRequest", as_json: bool) -> None:
    from profiler.calibration.android.session import fit_to_phone
    from profiler.calibration.scenarios import CalibrationSummary
    from profiler.report.exports.yaml_files import write_yaml

    out = request.out
    with progress("Timing on the phone") as update:
        scenario, summary, failures = fit_to_phone(request, update)
    write_yaml(out, scenario.to_dict())
    command = "decide" if scenario.population else "run"
    _show(CalibrationSummary(timed=summary), out, _run_it(command, out), as_json)
    if failures:
        raise RunError("\n".join([*failures, f"The runs that finished are kept in {out}."]))


def _machine_from_logs(
    files: list[Path], like: str | None, model: str | None, out: Path, as_json: bool
) -> None:
    from profiler.calibration.language.machines import machine_from
    from profiler.calibration.scenarios import CalibrationSummary
    from profiler.logs.answers import of_model
    from profiler.logs.formats import read_log
    from profiler.logs.records import TokenRate
    from profiler.report.exports.yaml_files import entry_yaml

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
    use = f"Use it with: {_as('device', out)} or {_as('server', out)}"
    _show(CalibrationSummary(summary), out, use, as_json)


def _this_machine(
    access: "Access | None", source: str | None, settings: list[str], out: Path, as_json: bool
) -> None:
    import asyncio

    from profiler.calibration import model_times
    from profiler.calibration.link import calibrate_link
    from profiler.calibration.machine import calibrate_machine
    from profiler.models.loader import load_scenario
    from profiler.report.calibration import link_lines, machine_lines
    from profiler.report.exports.yaml_files import write_yaml
    from profiler.report.terminal import Printed
    from protocol.live.access import reach

    if access:
        asyncio.run(reach(access, 10))
    scenario = load_scenario(source, settings) if source else None
    models = model_times.graph_models(scenario) if scenario else []
    estimators = model_times.estimators_in(scenario) if scenario else []
    if scenario and not (models or estimators):
        raise InputError(
            "this scenario has no ONNX or TFLite model to time, and none of scikit-learn; "
            "to fit it to measurements, add --from CSV"
        )
    lines: list[Printed] = []
    if scenario and scenario.device.calibration:
        # It is this machine's file, and only the layers are new.
        machine = scenario.device
    else:
        with progress("Timing this machine", steady=False) as update:
            machine = calibrate_machine(update)
        assert machine.calibration
        lines += machine_lines(machine.calibration)
    for model in models:
        with progress("Timing the layers", steady=False) as update:
            machine = model_times.with_layer_times(
                machine, model, model_times.time_layers(model, update)
            )
        tell(f"Timed the {len(model.layers)} layers of {model_times.name_of(model)}.")
    if estimators:
        machine = model_times.with_estimator_times(machine, estimators)
        tell(f"Timed {len(estimators)} of scikit-learn's models, as it runs them in Python.")
    document = machine.model_dump(mode="json", by_alias=True)
    summary = None
    if access:
        with progress("Timing the link", steady=False) as update:
            link, summary = calibrate_link(access, machine, update)
        document["link"] = link.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    write_yaml(out, document)
    found: dict[str, object] = {"file": str(out), "machine": machine.calibration}
    use = f"Use it with: {_as('device', out)} {_as('server', out)}"
    if scenario and scenario.population:  # none of its users has this machine
        use += " --set population=null"
    if scenario and scenario.require.battery_per_day is not None and not machine.battery:
        use += " --set require.battery_per_day=null"
    if summary:
        found["link"] = summary
        lines += link_lines(summary)
        use += f" {_as('link', out)}"
    answer(as_json, found, [*lines, use])
