"""Runs a scenario in one of the three modes."""

import logging
import platform
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from profiler.base.cores import usable_cores
from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress, quiet
from profiler.engine.predicting import predicted_row
from profiler.engine.simulating import sampled_row, simulated_row
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED, Use
from profiler.results.document import Results
from profiler.results.rows import Mode, Row, Samples
from profiler.scenario.schema import Scenario
from profiler.studies.explaining import explain as add_explanations
from profiler.studies.judging.collecting import collected
from profiler.sweeps.inputs import Watch
from profiler.sweeps.processes import Processes
from profiler.sweeps.scheduling import RowOf, outcomes_of
from profiler.sweeps.store import Store, fingerprint
from profiler.sweeps.tasks import Outcome, Task, carry_out, describe, sharing_models, tasks_of
from profiler.sweeps.workers import Workers
from protocol.errors import ProtocolError

if TYPE_CHECKING:
    from profiler.engine.measuring.bench import Bench

Folder = str | PathLike[str]
_MANY_TASKS = 1000
_log = logging.getLogger(__name__)


class _Method(NamedTuple):
    """How a mode that needs no real server makes its rows."""

    mode: Mode
    use: Use
    row_of: RowOf


_SIMULATED = _Method("simulated", EVALUATED, simulated_row)
_PREDICTED = _Method("predicted", PRICED, predicted_row)


class _Storing(NamedTuple):
    out: Folder | None
    force: bool


class _Options(NamedTuple):
    explain: bool
    jobs: int | None
    scheduler: str | None
    storing: _Storing


def simulate(
    scenario: Scenario,
    *,
    explain: bool = False,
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
    options = _Options(explain, jobs, scheduler, _Storing(out, force))
    return _modelled(_SIMULATED, scenario, options, progress)


def predict(
    scenario: Scenario,
    *,
    explain: bool = False,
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
    options = _Options(explain, jobs, scheduler, _Storing(out, force))
    return _modelled(_PREDICTED, scenario, options, progress)


def measure(
    scenario: Scenario,
    *,
    server: str | None = None,
    token: str | None = None,
    ca_file: str | None = None,
    insecure: bool = False,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Results:
    """Run a scenario for real with this machine as the phone, as `profiler measure` does.

    This function runs its own event loop, so in a notebook you must call it in a thread.

    Args:
        scenario: The scenario to run, from `load_scenario`.
        server: The URL of a server that serves the same scenario. Without it, a server is started
            on this machine. For a language model, give an OpenAI-compatible endpoint; only the
            strategy `server` is then measured.
        token: The bearer token that the server asks for, or the key of the endpoint.
        ca_file: A file of certificates to trust for `wss://` and `https://`.
        insecure: Allow a token or unmasked inputs to go to another machine with no TLS.
        out: A folder in which each case is stored as it finishes. If the run is interrupted, the
            same call resumes it.
        force: Replace any results that `out` already holds.
        progress: A function that is told how far the work has come, as in `simulate`.

    Returns:
        The results, in the same shape as those of `simulate`.

    Raises:
        InputError: An argument is wrong, or the scenario cannot be run for real.
        RunError: The run failed.
        protocol.ProtocolError: The server cannot be reached, or it refuses the requests.
    """
    from profiler.engine.measuring import endpoint
    from profiler.engine.measuring.address import access_to
    from profiler.engine.measuring.bench import Bench, sends_unmasked
    from profiler.engine.measuring.endpoint_bench import EndpointBench

    with TemporaryDirectory(prefix="splitwatt-") as folder:
        use = Use("live", Path(folder))
        tasks = tasks_of(scenario, use)
        each = [task.case.scenario for task in tasks]
        bench_type = Bench
        access = None
        notes: list[str] = []
        if endpoint.asks_endpoint(each):
            access = endpoint.endpoint_at(server, token, ca_file, insecure=insecure)
            server = access.url
            tasks = [task.of(endpoint.at_endpoint(task.case.scenario, access)) for task in tasks]
            notes += endpoint.left_out(each)
            bench_type = EndpointBench
        elif server:
            unmasked = sends_unmasked(each)
            access = access_to(server, token, ca_file, unmasked=unmasked, insecure=insecure)
        watch = Watch(tasks)
        mode = f"measured on {platform.node()} against {server}"
        with _store(_Storing(out, force), mode, scenario, tasks, resume_finished=False) as store:
            outcomes = store.outcomes() if store else {}
            earlier = len(outcomes)
            groups = sharing_models(tasks, use).values()
            places = [place for group in groups for place in group if place not in outcomes]
            left = [tasks[place].case.scenario for place in places]
            samples: dict[int, Samples] = {}
            bench = bench_type(scenario, left, Path(folder), access, progress)
            bench.notes += notes
            with bench:
                for place in places:
                    outcomes[place] = _measured(tasks[place], use, bench)
                    samples |= _samples_of(outcomes[place].rows, bench)
                    watch.check()
                    if store:
                        store.add([(place, outcomes[place])])
            results = collected("measured", scenario, tasks, outcomes)
            results._samples = [samples.get(id(row)) for row in results.rows]
            if earlier:
                results.note(
                    f"{earlier:,} of {len(tasks):,} cases were measured earlier, "
                    "by a run that was cut short."
                )
            if store:
                store.finish(results)
            return results


def simulate_with_samples(
    scenario: Scenario,
    jobs: int | None,
    scheduler: str | None,
    out: Folder | None,
    force: bool,
    progress: Progress,
) -> Results:
    """As `simulate`, with rows that keep their times."""
    options = _Options(False, jobs, scheduler, _Storing(out, force))
    return _modelled(_SIMULATED._replace(row_of=sampled_row), scenario, options, progress)


def _measured(task: Task, use: Use, bench: "Bench") -> Outcome:
    try:
        outcome = carry_out(task, use, bench.row)
    except (InputError, RunError, ProtocolError):
        # The fault is in the server or the way to it, which all cases need.
        raise
    except Exception as error:
        return Outcome([], [], describe(task.case.scenario, error))
    notes = dict.fromkeys([*outcome.notes, *bench.notes])
    return Outcome(outcome.rows, list(notes))


def _samples_of(rows: list[Row], bench: "Bench") -> dict[int, Samples]:
    """The inferences behind the rows that the bench has just made, by each row's identity."""
    latest = bench.samples[len(bench.samples) - len(rows) :]
    return dict(zip(map(id, rows), latest, strict=True))


def _modelled(
    method: _Method, scenario: Scenario, options: _Options, progress: Progress
) -> Results:
    tasks = tasks_of(scenario, method.use)
    watch = Watch(tasks)
    with (
        workers_for(options.jobs, options.scheduler, tasks) as workers,
        _store(
            options.storing,
            f"{method.mode} by {method.row_of.__name__}",
            scenario,
            tasks,
            resume_finished=True,
        ) as store,
    ):
        outcomes = store.outcomes() if store else {}
        if outcomes:
            done = f"{len(outcomes):,} of {len(tasks):,}"
            _log.warning("Resuming: %s cases are already in %s.", done, options.storing.out)
        left = {place: task for place, task in enumerate(tasks) if place not in outcomes}
        for finished in outcomes_of(left, method.use, method.row_of, workers):
            watch.check()
            outcomes.update(finished)
            if store:
                store.add(finished)
            progress(len(outcomes), len(tasks))
        results = collected(method.mode, scenario, tasks, outcomes)
        if options.explain:
            answered = [task for place, task in enumerate(tasks) if not outcomes[place].error]
            # This tries settings that nobody asked for. If one fails, the rows are still sound.
            try:
                add_explanations(results, scenario, answered, workers, progress)
            except (Exception, SystemExit) as error:
                results.note(
                    "Crossovers, cuts and tests of the verdicts are incomplete, "
                    f"as one failed: {describe(scenario, error)}"
                )
            watch.check()
        if store:
            store.finish(results)
        return results


def workers_for(jobs: int | None, scheduler: str | None, tasks: list[Task]) -> Workers:
    """This process, several, or a cluster, as the options of `simulate` ask."""
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more")
    if scheduler is not None:
        from profiler.sweeps.cluster import Cluster

        return Cluster(scheduler, tasks)
    # onnxruntime's threads do not survive a fork.
    forkable = not any(models_of(task.case.scenario).runs_threads for task in tasks)
    if jobs is None:
        # A spawned worker would run the caller's script again, so that is never done unasked.
        worthwhile = len(tasks) >= _MANY_TASKS and forkable and sys.platform == "linux"
        jobs = usable_cores() if worthwhile else 1
    count = min(jobs, len(tasks))
    return Processes(count, tasks, fork=forkable) if count > 1 else Workers()


@contextmanager
def _store(
    storing: _Storing, mode: str, scenario: Scenario, tasks: list[Task], *, resume_finished: bool
) -> Iterator[Store | None]:
    out, force = storing
    try:
        if out is None:
            yield None
        else:
            run = fingerprint(mode, scenario, tasks)
            store = Store(Path(out), run, force=force, resume_finished=resume_finished)
            with closing(store):
                yield store
    except KeyboardInterrupt:
        if out is None:
            _log.warning("Interrupted. Nothing was stored; with --out DIR, a run can be resumed.")
        else:
            again = "the same command without --force" if force else "the same command"
            _log.warning("Interrupted. The finished cases are in %s; %s resumes.", out, again)
        raise
