"""`profiler calibrate SCENARIO --from`: fits a scenario to logs, tables and power exports."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from profiler.base.errors import InputError
from profiler.cli.shared import (
    console,
    emit,
    progress,
    tell,
)

if TYPE_CHECKING:
    from profiler.calibration.power import PowerSummary
    from profiler.calibration.recording import Recording
    from profiler.logs.records import Benchmark, PowerTrace, TokenRate
    from profiler.report.calibration import BenchmarkSummary, FitSummary
    from profiler.scenario.schema import Scenario

_STAND_IN_TIME = "model.measured=[{device: pixel4, latency: 10 ms}]"
"""Lets a blackbox load before its first time has been read. It is then dropped."""


class FitRequest(NamedTuple):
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


def fit_scenario(request: FitRequest, out: Path, as_json: bool) -> None:
    """Benchmarks go first, so that a table is fitted with the model's own time in place."""
    from profiler.calibration.language.machines import scenario_with
    from profiler.logs.answers import of_model
    from profiler.logs.formats import read_log
    from profiler.logs.records import Benchmark, PowerTrace, TokenRate
    from profiler.models.loading import load_scenario
    from profiler.report import calibration as shown
    from profiler.report.exports.yaml_files import write_yaml
    from profiler.report.terminal import say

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
    write_yaml(out, scenario.to_dict())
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


def _language_scenario(request: FitRequest) -> "Scenario | None":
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
    request: FitRequest, benchmarks: list["Benchmark"], rates: list["TokenRate"]
) -> tuple["Scenario", "BenchmarkSummary"]:
    from profiler.calibration.benchmarks import with_benchmarks
    from profiler.logs.answers import listed, whole_answers
    from profiler.models.loading import load_scenario
    from profiler.scenario.kinds.layered import NEEDS_A_TIME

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
    from profiler.calibration.power import with_power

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
    from profiler.calibration.measurements import read_measurements
    from profiler.calibration.repeats import calibrated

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
