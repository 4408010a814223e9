"""Fits a scenario to whatever a user measured: logs, tables and a power meter's export."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from profiler.base.errors import InputError
from profiler.base.progress import Progress
from profiler.calibration.benchmarks import STAND_IN_TIME, BenchmarkSummary, with_benchmarks
from profiler.calibration.language.machines import LanguageSummary, scenario_with
from profiler.calibration.measurements import read_measurements
from profiler.calibration.power import PowerSummary, with_power
from profiler.calibration.repeats import FitSummary, calibrated
from profiler.calibration.trace_spans import Recording
from profiler.logs.answers import listed, of_model, whole_answers
from profiler.logs.formats import read_log
from profiler.logs.records import Benchmark, PowerTrace, TokenRate
from profiler.models.loader import load_scenario, load_unchecked
from profiler.results.document import JsonObject
from profiler.scenario import overlay
from profiler.scenario.documents import Tree, parse
from profiler.scenario.schema import Scenario


class FitRequest(NamedTuple):
    """What `calibrate SCENARIO --from` was asked."""

    source: str
    settings: list[str]
    files: list[Path]
    only: list[str]
    on: str | None
    model: str | None
    recording: Recording


class CalibrationSummary(NamedTuple):
    """What was made of each kind of file, if there was one."""

    language: LanguageSummary | None = None
    timed: BenchmarkSummary | None = None
    fitted: FitSummary | None = None
    power: PowerSummary | None = None
    unused_columns: Sequence[str] = ()

    def to_json(self) -> JsonObject:
        """As --json gives it."""
        parts = (self.language, self.timed, self.fitted, self.power)
        found: JsonObject = {**(self.language or {}), **(self.timed or {}), **(self.fitted or {})}
        if self.power:
            found["power"] = self.power
        return found | {"notes": [note for part in parts if part for note in part["notes"]]}


def fit_scenario(request: FitRequest, progress: Progress) -> tuple[Scenario, CalibrationSummary]:
    """Benchmarks go first, so that a table is fitted with the model's own time in place."""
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

    language = timed = fitted = power = None
    # The times in a shipped scenario are examples, which a user's own replace.
    keep = request.source not in overlay.shipped_scenarios()
    written = _model_as_written(request) if benchmarks or rates else {}
    if rates and written.get("kind") == "llm":
        if benchmarks:
            raise InputError(f"{benchmarks[0].file} does not time a language model; leave it out")
        # Its machines may have no rates yet.
        scenario = load_unchecked(request.source, request.settings)
        scenario, language = scenario_with(scenario, of_model(rates, request.model), request.on)
    elif benchmarks or rates:
        settings = request.settings
        if written.get("kind") == "blackbox" and not written.get("measured"):
            settings = [*settings, STAND_IN_TIME]
            keep = False
        scenario = load_scenario(request.source, settings)
        benchmarks += _answers(rates, scenario, request.model) if rates else []
        scenario, timed = with_benchmarks(
            scenario, benchmarks, on=request.on, model=request.model, keep=keep
        )
        keep = True
    else:
        scenario = load_scenario(request.source, request.settings)
    tables = [read_measurements(path, scenario) for path in sheets]
    if tables:
        rows = [row for rows, _ in tables for row in rows]
        origin = ", ".join(path.name for path in sheets)
        scenario, fitted = calibrated(scenario, rows, origin, request.only, progress, keep=keep)
    if traces:
        runs = timed["benchmarks"] if timed else []
        scenario, power = with_power(scenario, traces[0], request.recording, runs)
    unused = [column for _, columns in tables for column in columns]
    return scenario, CalibrationSummary(language, timed, fitted, power, unused)


def _model_as_written(request: FitRequest) -> Tree:
    """It may not load yet, for lack of what was measured."""
    tree = overlay.scenario_tree(request.source)
    for setting in sorted(request.settings, key=lambda one: one.partition("=")[0].count(".")):
        path, _, value = setting.partition("=")
        if path.strip() in ("model", "model.kind", "model.measured"):
            place = f"--set {setting}"
            tree = overlay.with_setting(tree, path.strip(), parse(value, place, lines=False), place)
    return tree["model"] if isinstance(tree["model"], dict) else {}


def _answers(rates: list[TokenRate], scenario: Scenario, model: str | None) -> list[Benchmark]:
    if scenario.model.kind != "blackbox":
        raise InputError(
            f"{listed(rates)}\nThey time a language model, but model.kind is {scenario.model.kind}. "
            "Use `kind: llm`, or leave the scenario out to write a machine file."
        )
    return whole_answers(rates, model)
