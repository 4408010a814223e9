"""Puts the outcomes of a run's tasks together as results, with verdicts and warnings."""

from collections.abc import Iterator

from profiler.models.kinds import models_of
from profiler.results.document import Results
from profiler.results.findings import FailedCase, Verdict
from profiler.results.heat_notes import heat_notes
from profiler.results.metrics import contests_of
from profiler.results.rows import Mode, Row
from profiler.scenario.schema import Scenario
from profiler.studies.judging.doubts import add_ranges
from profiler.studies.judging.link_notes import link_notes
from profiler.studies.judging.verdicts import verdict, within_noise_of_limit
from profiler.sweeps.inputs import absence_note
from profiler.sweeps.tasks import Outcome, Task


def collected(
    mode: Mode, scenario: Scenario, tasks: list[Task], outcomes: dict[int, Outcome]
) -> Results:
    """`outcomes` has one for each task, by its place."""
    results = Results(mode, scenario.to_dict())
    for place, task in enumerate(tasks):
        case = task.case
        outcome = outcomes[place]
        if outcome.error:
            name = models_of(case.scenario).name(task.dataset)
            results.errors.append(FailedCase(case=case.values, dataset=name, error=outcome.error))
            continue
        results.rows += outcome.rows
        results.verdicts.append(_judged(outcome.rows, case.scenario))
        notes = [absence_note(task), *outcome.notes, *_notes_on(outcome.rows)]
        notes += link_notes(mode, case.scenario, outcome.rows)
        if mode != "measured":
            notes.append(_note_on_intervals(case.scenario))
        notes.append(_note_on_use(case.scenario, outcome.rows))
        for note in filter(None, notes):
            results.note(note)
    for note in heat_notes(results.rows):
        results.note(note)
    return results


def _judged(rows: list[Row], scenario: Scenario) -> Verdict:
    """The verdict. The rows get their ranges, and learn which of their wins are in doubt."""
    found = verdict(rows)
    for row in rows:
        add_ranges(row, scenario.require)
        if "ranges" in row:
            row["too_close_to_call"] = []
    for metric, contest in contests_of(found).items():
        if contest.get("too_close_to_call"):
            best = next(row for row in rows if row["strategy"] == contest["best"])
            best.setdefault("too_close_to_call", []).append(metric.name)
    return found


def _notes_on(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        if "simulated_because" in row:
            yield f"Some rows were simulated, not predicted, because {row['simulated_because']}."
    if any("battery died" in row["problems"] for row in rows):
        yield (
            "A battery is never charged during a run. "
            "To keep it from dying, lower workload.inferences."
        )
    if any(map(within_noise_of_limit, rows)):
        yield (
            "Some rows meet or miss require.latency_p95 within their noise; "
            "raise workload.inferences."
        )


def _note_on_use(scenario: Scenario, rows: list[Row]) -> str | None:
    if scenario.workload.session or all(row["battery_per_day"] is None for row in rows):
        return None
    return (
        "Daily battery use assumes constant use, around the clock. "
        "For shorter use, set workload.session."
    )


def _note_on_intervals(scenario: Scenario) -> str | None:
    traced = scenario.link.trace
    if scenario.workload.replications > 1 or not (traced or scenario.workload.phones > 1):
        return None
    why = "The trace always starts at the same place" if traced else "One run of a fleet varies"
    return f"{why}, so the intervals may be too narrow; workload.replications=10 gives sound ones."
