"""Runs a scenario in one of the three modes."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from profiler.analysis.explaining import explain as add_explanations
from profiler.analysis.verdicts import verdict
from profiler.kinds.job import EVALUATED, PRICED, Job, Use
from profiler.modes.predicted import predicted_row
from profiler.modes.simulated import simulated_row
from profiler.modes.tally import Row
from profiler.modes.tasks import Outcome, Task, carry_out, sharing_models, tasks_of
from profiler.results import Results
from profiler.scenario.schema import Scenario

Progress = Callable[[int, int], None]
"""Called with the work done and the work in all."""


def _quiet(done: int, total: int) -> None:
    pass


def simulate(scenario: Scenario, *, explain: bool = False, progress: Progress = _quiet) -> Results:
    """Run the protocol on simulated phones. `explain` adds crossovers in model size, and how sure verdicts are."""
    return _modelled("simulated", scenario, EVALUATED, simulated_row, explain, progress)


def predict(scenario: Scenario, *, explain: bool = False, progress: Progress = _quiet) -> Results:
    """Price the same steps with no events and no training. Rows for which that would not hold are simulated."""
    return _modelled("predicted", scenario, PRICED, predicted_row, explain, progress)


def measure(
    scenario: Scenario,
    *,
    server: str | None = None,
    token: str | None = None,
    ca_file: str | None = None,
    progress: Progress = _quiet,
) -> Results:
    """Run the protocol on this machine, against the address `server` or else a server process on loopback."""
    from profiler.live.measuring import Bench

    with TemporaryDirectory(prefix="splitwatt-") as folder:
        use = Use("live", Path(folder))
        tasks = tasks_of(scenario, use)
        with Bench(scenario, tasks, Path(folder), server, token, ca_file, progress) as bench:
            results = _collected("measured", scenario, _in_turn(tasks, use, bench.row, _quiet))
    for note in bench.notes:
        results.note(note)
    return results


def _modelled(
    mode: str, scenario: Scenario, use: Use, row_of: Callable[[Job, str], Row], explain: bool, progress: Progress
) -> Results:
    tasks = tasks_of(scenario, use)
    results = _collected(mode, scenario, _in_turn(tasks, use, row_of, progress))
    for reason in {row.get("simulated_because"): None for row in results.rows}:
        if reason:
            results.note(f"Some rows were simulated, not predicted, because {reason}.")
    if explain:
        add_explanations(results, scenario, tasks, progress)
    return results


def _in_turn(tasks: list[Task], use: Use, row_of: Callable[[Job, str], Row], progress: Progress) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    for group in sharing_models(tasks):
        for place in group:
            progress(len(outcomes), len(tasks))
            outcomes[place] = carry_out(tasks[place], use, row_of)
    return [outcomes[place] for place in range(len(tasks))]


def _collected(mode: str, scenario: Scenario, outcomes: list[Outcome]) -> Results:
    results = Results(mode, scenario.to_dict())
    for rows, notes in outcomes:
        results.rows += rows
        results.verdicts.append(verdict(rows))
        for note in notes:
            results.note(note)
    return results
