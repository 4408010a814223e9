"""Adds to results what users want without asking: crossovers in model size, and how sure each verdict is."""

from collections.abc import Callable

from profiler.analysis.constants import constants_of
from profiler.analysis.crossovers import cases_without, find_crossovers
from profiler.analysis.probe import effort, probe
from profiler.analysis.sensitivity import Sensitivity
from profiler.analysis.verdicts import contest
from profiler.kinds import kind_of, strategies_of
from profiler.modes.tasks import Task
from profiler.results import Results
from profiler.scenario.cases import case_count
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value

# Each of these may spend so many predictions' worth on each point that it tries, which keeps it to seconds.
_SENSITIVITY_EFFORT, _CROSSOVER_EFFORT, _AWAKE_EFFORT = 100, 100, 20_000


def explain(results: Results, scenario: Scenario, tasks: list[Task], progress: Callable[[int, int], None]) -> None:
    """`tasks` are those behind `results.verdicts`, in the same order."""
    total = sum(effort(task.case.scenario) for task in tasks)
    if total <= _AWAKE_EFFORT:
        for task, verdict in zip(tasks, results.verdicts, strict=True):
            _with_radio_awake(task, verdict)
    elif any(task.case.scenario.link.radio for task in tasks):
        results.note("This sweep is too large to be repeated with the radio kept awake: set link.background=awake.")
    _sensitivity(results, tasks, total <= _SENSITIVITY_EFFORT, progress)
    _size_crossovers(results, scenario)


def _with_radio_awake(task: Task, verdict: dict[str, object]) -> None:
    """The same verdict for the other state of a cellular radio, since the two can be a thousand times apart."""
    scenario = task.case.scenario
    if scenario.link.radio:
        other = "awake" if scenario.link.background == "idle" else "idle"
        rows = probe(with_value(scenario, "link.background", other), task.dataset, strategies_of(scenario))
        verdict["other_background"] = {
            "background": other,
            "latency": contest(rows, "latency"),
            "energy": contest(rows, "energy"),
            "latency_s": {row["strategy"]: row["latency_s"]["mean"] for row in rows},
            "energy_j": {row["strategy"]: row["energy_j"]["mean"] for row in rows},
        }


def _sensitivity(results: Results, tasks: list[Task], affordable: bool, progress: Callable[[int, int], None]) -> None:
    constants = []
    if affordable:
        for done, (task, verdict) in enumerate(zip(tasks, results.verdicts, strict=True)):
            progress(done, len(tasks))
            scenario = task.case.scenario
            sensitivity = Sensitivity(scenario, task.dataset, strategies_of(scenario), set(task.case.values))
            constants += sensitivity.constants
            for metric in ("latency", "energy"):
                if verdict[metric]["runner_up"]:
                    verdict[metric]["easiest_flip"] = sensitivity.easiest_flip(metric, verdict[metric]["best"])
    else:
        results.note("This run is too large to test each verdict against the constants; narrow it with --set for that.")
        distinct = {(s.device.name, s.link.name, s.server.name): t for t in tasks for s in [t.case.scenario]}
        constants = [c for task in distinct.values() for c in constants_of(task.case.scenario, set(task.case.values))]
    results.assumed = sorted({c.path for c in constants if c.source and c.source.basis == "assumed"})


def _size_crossovers(results: Results, scenario: Scenario) -> None:
    path = kind_of(scenario).size_path
    if not path or any(key in ("model", "model.kind") for grid in scenario.sweep for key in grid):
        return
    groups = cases_without(scenario, path) if case_count(scenario) <= 100 * _CROSSOVER_EFFORT else None
    if groups and any(strategies_of(case.scenario) == ("device",) for case in groups):
        return
    if groups and sum(effort(c.scenario) * kind_of(c.scenario).count(c.scenario) for c in groups) <= _CROSSOVER_EFFORT:
        results.crossovers = find_crossovers(scenario, path, ranges=True)
    else:
        results.note(
            f"This run is too large to search for crossovers as well; `profiler crossover --over {path}` does."
        )
