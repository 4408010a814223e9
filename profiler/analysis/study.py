"""The one path of every command that gives advice: tasks, their trials, candidates, and a choice."""

import json
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from profiler.analysis.candidates import for_one_user
from profiler.analysis.choice import best_of_each, choose, preference_of
from profiler.analysis.draws import Allowance
from profiler.analysis.evaluation import Cell
from profiler.analysis.evaluator import Method, modelled, try_out
from profiler.analysis.in_flight import falls_behind, relief_for
from profiler.analysis.notes import notes_on_case, notes_on_places, notes_on_run
from profiler.analysis.unused_settings import idle_settings
from profiler.base.cores import usable_cores
from profiler.base.errors import InputError, RunError
from profiler.base.notes import Note
from profiler.base.outputs import together, write_file
from profiler.base.progress import Progress, quiet
from profiler.engine.prediction import predicted
from profiler.engine.simulation import simulated
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED, Use
from profiler.results import decision
from profiler.results.decision import Decision, as_decision, as_verdict
from profiler.results.document import FILE_NAME, Results, answers_of
from profiler.results.findings import FailedCase
from profiler.results.rows import Mode
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import setting_at
from profiler.sweeps.inputs import Watch
from profiler.sweeps.processes import Processes
from profiler.sweeps.scheduler import outcomes_of
from profiler.sweeps.store import Store, fingerprint
from profiler.sweeps.tasks import Outcome, Task, describe, tasks_of
from profiler.sweeps.workers import Workers

Folder = str | PathLike[str]
_MOST_RELIEFS = 6
"""So many rows that fall behind are tried again with more requests in flight."""
_MANY_TASKS = 1000
_COMMANDS = {"simulated": "run", "predicted": "predict", "measured": "measure"}
_DRAWS = Allowance(usual=1.0, most=6.0, enough=90)
_DRAWS_FOR_USERS = Allowance(usual=1.0, most=20.0, enough=30)
"""These are for a whole run, whose tasks share them equally."""
_log = logging.getLogger(__name__)


class Options(NamedTuple):
    """Where a study's work is done and stored. None of it changes the answer."""

    jobs: int | None = None
    scheduler: str | None = None
    out: Folder | None = None
    force: bool = False
    progress: Progress = quiet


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
    method = Method(partial(modelled, simulated), always_draws=draws or explain)
    options = Options(jobs, scheduler, out, force, progress)
    return _study("simulated", scenario, EVALUATED, method, options, explain=explain)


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
    method = Method(partial(modelled, predicted), always_draws=draws or explain)
    options = Options(jobs, scheduler, out, force, progress)
    return _study("predicted", scenario, PRICED, method, options, explain=explain)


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


def study_users(
    scenario: Scenario,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Results:
    """As `decide`. The rows and verdicts are those of the segments, and there is one answer."""
    from profiler.analysis.population import alternatives_of, answer_for_users

    alternatives = alternatives_of(scenario)
    tasks = [task for alternative in alternatives for task in alternative.tasks]
    method = Method(
        partial(modelled, simulated), _DRAWS_FOR_USERS.shared_by(len(tasks)), is_for_users=True
    )
    options = Options(jobs, scheduler, out, force, progress)
    entries = [(task.case.scenario.device, task.case.scenario.link) for task in tasks]
    with (
        workers_for(options, tasks) as workers,
        stored(options, f"decided for {entries}", scenario, tasks) as store,
    ):
        outcomes = _outcomes(tasks, EVALUATED, method, workers, store, options)
        for task, outcome in zip(tasks, outcomes, strict=True):
            if outcome.error:
                raise RunError(
                    f"on {' and '.join(map(str, task.case.values.values()))}: {outcome.error}"
                )
        results = collected("simulated", scenario, tasks, outcomes, is_for_users=True)
        answer = answer_for_users(alternatives, outcomes, workers, progress)
        results._answers = [answer]
        for place, used in zip(("device", "link"), zip(*entries, strict=True), strict=True):
            distinct = {entry.name: entry for entry in used}.values()
            results._entries[place] = list(map(setting_at(scenario, place).write, distinct))
        if store and out:
            with together(last=FILE_NAME):
                text = json.dumps(as_decision(answer, results), indent=1, allow_nan=False)
                write_file(Path(out) / decision.FILE_NAME, text)
                store.finish(results)
        return results


def _study(
    mode: Mode, scenario: Scenario, use: Use, method: Method, options: Options, *, explain: bool
) -> Results:
    tasks = tasks_of(scenario, use)
    method = method._replace(allowance=_DRAWS.shared_by(len(tasks)))
    with (
        workers_for(options, tasks) as workers,
        stored(options, f"{mode}, {method.always_draws}", scenario, tasks) as store,
    ):
        watch = Watch(tasks)
        outcomes = _outcomes(tasks, use, method, workers, store, options)
        results = collected(mode, scenario, tasks, outcomes)
        if not method.always_draws:
            results._answers = [
                answer if answer.draws or answer.limits else replace(answer, draws=None)
                for answer in results._answers
            ]
        if explain:
            from profiler.analysis.details import add_details

            answered = [
                _cells(*pair) for pair in zip(tasks, outcomes, strict=True) if pair[1].trials
            ]
            # This tries settings that nobody asked for. If one fails, the rows are still sound.
            try:
                add_details(results, scenario, answered, workers, options.progress)
            except (Exception, SystemExit) as error:
                why = describe(scenario, error)
                results.note(f"Crossovers, cuts and flips are incomplete, as one failed: {why}")
            watch.check()
        if store:
            store.finish(results)
        return results


def _outcomes(
    tasks: list[Task],
    use: Use,
    method: Method,
    workers: Workers,
    store: Store | None,
    options: Options,
) -> list[Outcome]:
    watch = Watch(tasks)
    outcomes = store.outcomes() if store else {}
    if outcomes:
        done = f"{len(outcomes):,} of {len(tasks):,}"
        _log.warning("Resuming: %s cases are already in %s.", done, options.out)
    left = {place: task for place, task in enumerate(tasks) if place not in outcomes}
    for finished in outcomes_of(left, use, partial(try_out, method=method), workers):
        watch.check()
        outcomes.update(finished)
        if store:
            store.add(finished)
        options.progress(len(outcomes), len(tasks))
    return [outcomes[place] for place in range(len(tasks))]


def _cells(task: Task, outcome: Outcome) -> list[Cell]:
    """Each strategy at its best cut or threshold, for a population of one."""
    cells = [Cell(1.0, task, trial) for trial in outcome.trials]
    if not any(trial["is_safest"] for trial in outcome.trials):
        return cells
    entrants = best_of_each(list(map(for_one_user, cells)), preference_of(task.case.scenario))
    return [entrant.cells[0] for entrant in entrants]


def collected(
    mode: Mode,
    scenario: Scenario,
    tasks: Sequence[Task],
    outcomes: Sequence[Outcome],
    *,
    is_for_users: bool = False,
) -> Results:
    """The rows of the tasks, with an answer for each task and the notes."""
    results = Results(mode, scenario.to_dict())
    tries_left = _MOST_RELIEFS
    for task, outcome in zip(tasks, outcomes, strict=True):
        if outcome.error:
            name = models_of(task.case.scenario).name(task.dataset)
            results.errors.append(
                FailedCase(case=task.case.values, dataset=name, error=outcome.error)
            )
            continue
        cells = _cells(task, outcome)
        answer = choose(list(map(for_one_user, cells)))
        rows = []
        for cell in (cell for cell in cells if cell.trial["is_listed"]):
            relief = None
            if tries_left and falls_behind(cell):
                tries_left -= 1
                relief = relief_for(cell)
            rows.append(cell.row | {"keeps_up_with": relief} if relief else cell.row)
        for metric, contest in answer.contests.items():
            if contest.get("too_close_to_call"):
                rows = [
                    row | {"too_close_to_call": [*row["too_close_to_call"], metric]}
                    if row["strategy"] == contest["best"]
                    else row
                    for row in rows
                ]
        results.rows += rows
        results.verdicts.append(as_verdict(answer))
        results._answers.append(answer)
        add_notes(results, [Note(*note) for note in outcome.notes])
        add_notes(results, notes_on_case(mode, task, rows))
        if is_for_users:
            add_notes(results, notes_on_places(cells))
    add_notes(results, notes_on_run(results, scenario, is_for_users=is_for_users))
    add_notes(results, idle_settings(scenario, "decide" if is_for_users else _COMMANDS[mode]))
    return results


def add_notes(results: Results, notes: Iterator[Note] | Sequence[Note]) -> None:
    """Add those that it does not have yet."""
    for note in notes:
        results.note(*note)


def workers_for(options: Options, tasks: list[Task]) -> Workers:
    """This process, several, or a cluster, as the options ask."""
    jobs = options.jobs
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more")
    if options.scheduler is not None:
        from profiler.sweeps.cluster import Cluster

        return Cluster(options.scheduler, tasks)
    # onnxruntime's threads do not survive a fork.
    forkable = not any(models_of(task.case.scenario).runs_threads for task in tasks)
    if jobs is None:
        # A spawned worker would run the caller's script again, so that is never done unasked.
        worthwhile = len(tasks) >= _MANY_TASKS and forkable and sys.platform == "linux"
        jobs = usable_cores() if worthwhile else 1
    count = min(jobs, len(tasks))
    return Processes(count, tasks, fork=forkable) if count > 1 else Workers()


@contextmanager
def stored(
    options: Options, kind: str, scenario: Scenario, tasks: list[Task], *, repeatable: bool = True
) -> Iterator[Store | None]:
    """The store in the folder `out`, if there is one. Only a `repeatable` run resumes once finished."""
    out = options.out
    try:
        if out is None:
            yield None
        else:
            run = fingerprint(kind, scenario, tasks)
            store = Store(Path(out), run, force=options.force, resume_finished=repeatable)
            with closing(store):
                yield store
    except KeyboardInterrupt:
        if out is None:
            _log.warning("Interrupted. Nothing was stored; with --out DIR, a run can be resumed.")
        else:
            again = "the same command without --force" if options.force else "the same command"
            _log.warning("Interrupted. The finished cases are in %s; %s resumes.", out, again)
        raise
