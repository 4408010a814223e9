"""The one path of every command that gives advice: tasks, their evaluations, candidates, and a choice."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from profiler.analysis.choice import answer_for_one_user
from profiler.analysis.draws import Allowance
from profiler.analysis.evaluation import Evaluation
from profiler.analysis.evaluator import Method, evaluate, modelled
from profiler.analysis.in_flight import falls_behind, relief_for
from profiler.analysis.notes import notes_on_case, notes_on_places, notes_on_run
from profiler.analysis.unused_settings import unused_settings
from profiler.base.errors import RunError
from profiler.base.notes import Note
from profiler.base.outputs import together, write_file
from profiler.base.progress import Progress, quiet
from profiler.engine.prediction import predicted
from profiler.engine.simulation import simulated
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED
from profiler.results import decision
from profiler.results.answer import Answer
from profiler.results.decision import Decision, as_decision, as_verdict
from profiler.results.document import FILE_NAME, Results, answers_of
from profiler.results.findings import FailedCase
from profiler.results.rows import Mode, Row
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at
from profiler.sweeps.execution import Execution, Folder, carry_out, stored, workers_for
from profiler.sweeps.inputs import Watch
from profiler.sweeps.tasks import Outcome, Task, describe, tasks_of

_MOST_RELIEFS = 6
"""So many rows that fall behind are tried again with more requests in flight."""
_COMMANDS = {"simulated": "run", "predicted": "predict", "measured": "measure"}
_DRAWS = Allowance(usual=1.0, most=6.0, enough=90)
_DRAWS_FOR_USERS = Allowance(usual=1.0, most=20.0, enough=30)
"""These are for a whole run, whose tasks share them equally."""


def simulate(
    scenario: Scenario,
    *,
    explain: bool = False,
    draws: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Results:
    """Run every case of a scenario on simulated phones, as `profiler run` does.

    Args:
        scenario: The scenario to run, from `load_scenario`.
        explain: Also find the model sizes at which the winner changes, the figures for every cut of
            a neural network, and the smallest change of a constant that would flip each verdict.
        draws: Give every row its ranges, and every contest its chance, as the command does. They
            are also made with `explain`, for a budget, and for a model whose time is an estimate.
        jobs: The number of worker processes, which does not affect the results. By default there is
            one, except that a sweep of 1,000 cases or more uses every core on Linux.
        scheduler: The address of a Dask scheduler. Its cluster then does the work.
        out: A folder in which each case is stored as it finishes. If the run is interrupted, the
            same call resumes it.
        force: Replace any results that `out` already holds.
        progress: A function that is called with the work done so far and the total work. The total
            is None if it is not known.

    Returns:
        The results. A case that fails raises no exception, and is listed in `Results.errors`.

    Raises:
        InputError: An argument is wrong, or `out` holds other results and `force` is not set.
        RunError: The run as a whole could not go on.
    """
    execution = Execution(jobs, scheduler, out, force, progress)
    return _study("simulated", scenario, execution, explain=explain, draws=draws or explain)


def predict(
    scenario: Scenario,
    *,
    explain: bool = False,
    draws: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Results:
    """Work out the times and energies by formula, as `profiler predict` does.

    This is quicker than `simulate`, because it trains no model and simulates no events. Any row for
    which the formulas would not hold is simulated.

    It takes the same arguments as `simulate`, returns `Results` of the same shape, and raises the
    same errors.
    """
    execution = Execution(jobs, scheduler, out, force, progress)
    return _study("predicted", scenario, execution, explain=explain, draws=draws or explain)


def decide(
    scenario: Scenario,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Decision:
    """Recommend what to ship for all of an app's users, as `profiler decide` does.

    Every strategy, in every case of the sweep, is simulated for each phone and link of the
    scenario's `population`, and is judged by the limits under `require`. The arguments are those of
    `simulate`. With `out`, that folder also gets `decision.json`.

    Returns:
        The dictionary that `profiler decide --json` prints. Its `choice` is the name of the
            strategy to ship, or None if no strategy meets the budget.

    Raises:
        InputError: The scenario does not suit `decide`, for example because it sets no limits.
        RunError: The simulation failed for one of the phones and links.
    """
    results = study_users(
        scenario, jobs=jobs, scheduler=scheduler, out=out, force=force, progress=progress
    )
    return as_decision(answers_of(results)[0], results)


def study_users(scenario: Scenario, **arguments: Any) -> Results:
    """As `decide`. The rows and verdicts are those of the segments, and there is one answer."""
    from profiler.analysis.population import alternatives_of, answer_for_users

    alternatives = alternatives_of(scenario)
    tasks = [task for alternative in alternatives for task in alternative.tasks]
    allowance = _DRAWS_FOR_USERS.shared_by(len(tasks))
    work = partial(
        evaluate, method=Method(partial(modelled, simulated), allowance, is_for_users=True)
    )
    execution = Execution(**arguments)
    entries = [(task.case.scenario.device, task.case.scenario.link) for task in tasks]
    with (
        workers_for(execution, tasks) as workers,
        stored(execution, f"decided for {entries}", scenario, tasks) as store,
    ):
        outcomes = list(carry_out(tasks, EVALUATED, work, workers, store, execution))
        for task, outcome in zip(tasks, outcomes, strict=True):
            if outcome.error:
                raise RunError(
                    f"on {' and '.join(map(str, task.case.values.values()))}: {outcome.error}"
                )
        results, _ = collected("simulated", scenario, tasks, outcomes, is_for_users=True)
        answer = answer_for_users(alternatives, outcomes, workers)
        results._answers = [answer]
        for place, used in zip(("device", "link"), zip(*entries, strict=True), strict=True):
            distinct = {entry.name: entry for entry in used}.values()
            results._entries[place] = list(map(setting_at(scenario, place).write, distinct))
        if store and execution.out:
            with together(last=FILE_NAME):
                text = json.dumps(as_decision(answer, results), indent=1, allow_nan=False)
                write_file(Path(execution.out) / decision.FILE_NAME, text)
                store.finish(results)
        return results


def _study(
    mode: Mode, scenario: Scenario, execution: Execution, *, explain: bool, draws: bool
) -> Results:
    engine, use = (simulated, EVALUATED) if mode == "simulated" else (predicted, PRICED)
    tasks = tasks_of(scenario, use)
    method = Method(partial(modelled, engine), _DRAWS.shared_by(len(tasks)), always_draws=draws)
    with (
        workers_for(execution, tasks) as workers,
        stored(execution, f"{mode}, {draws}", scenario, tasks) as store,
    ):
        watch = Watch(tasks if explain else [])
        work = partial(evaluate, method=method)
        outcomes = carry_out(tasks, use, work, workers, store, execution)
        results, cases = collected(mode, scenario, tasks, outcomes)
        if not draws:
            results._answers = [
                answer if answer.draws or answer.limits else replace(answer, draws=None)
                for answer in results._answers
            ]
        if explain:
            from profiler.analysis.details import add_details

            # This tries settings that nobody asked for. If one fails, the rows are still sound.
            try:
                add_details(results, scenario, cases, workers)
            except (Exception, SystemExit) as error:
                why = describe(scenario, error)
                results.note(f"Crossovers, cuts and flips are incomplete, as one failed: {why}")
            watch.check()
        if store:
            store.finish(results)
        return results


def collected(
    mode: Mode,
    scenario: Scenario,
    tasks: Sequence[Task],
    outcomes: Iterable[Outcome],
    *,
    is_for_users: bool = False,
) -> tuple[Results, list[list[Evaluation]]]:
    """The rows, answers and notes of the tasks, and the listed evaluations behind each answer."""
    results = Results(mode, scenario.to_dict())
    cases = []
    notes: list[Note] = []
    tries_left = _MOST_RELIEFS
    for task, outcome in zip(tasks, outcomes, strict=True):
        if outcome.error:
            name = models_of(task.case.scenario).name(task.dataset)
            results.errors.append(
                FailedCase(case=task.case.values, dataset=name, error=outcome.error)
            )
            continue
        answer, kept = answer_for_one_user([Evaluation(task, *one) for one in outcome.evaluations])
        listed = [one for one in kept if one.is_listed]
        rows = []
        for evaluation in listed:
            relief = None
            if tries_left and falls_behind(evaluation):
                tries_left -= 1
                relief = relief_for(evaluation)
            row = _with_close_contests(evaluation.row, answer)
            rows.append(row | {"keeps_up_with": relief} if relief else row)
        cases.append(listed)
        results.rows += rows
        results.verdicts.append(as_verdict(answer))
        results._answers.append(answer)
        notes += outcome.notes
        notes += notes_on_case(mode, task, rows)
        notes += notes_on_places(listed) if is_for_users else ()
    notes += notes_on_run(results, scenario, is_for_users=is_for_users)
    notes += unused_settings(scenario, "decide" if is_for_users else _COMMANDS[mode])
    for note in notes:
        results.note(*note)
    return results, cases


def _with_close_contests(row: Row, answer: Answer) -> Row:
    close = [
        metric
        for metric, contest in answer.contests.items()
        if contest.get("too_close_to_call") and contest["best"] == row["strategy"]
    ]
    return row | {"too_close_to_call": close} if close else row
