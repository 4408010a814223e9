"""Where a run's tasks are carried out, and where their outcomes are kept."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from profiler.base.cores import usable_cores
from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.models.kinds import models_of
from profiler.models.setup import Use
from profiler.scenario.schema import Scenario
from profiler.sweeps.inputs import Watch
from profiler.sweeps.processes import Processes
from profiler.sweeps.scheduler import outcomes_of
from profiler.sweeps.store import Store, fingerprint
from profiler.sweeps.tasks import Outcome, Task
from profiler.sweeps.workers import Workers

Folder = str | PathLike[str]

_MANY_TASKS = 1000
_log = logging.getLogger(__name__)


class Execution(NamedTuple):
    """Where a study's work is done and stored. None of it changes the answer."""

    jobs: int | None = None
    scheduler: str | None = None
    out: Folder | None = None
    force: bool = False
    progress: Progress = quiet


def workers_for(execution: Execution, tasks: list[Task]) -> Workers:
    """This process, several, or a cluster, as was asked for."""
    jobs = execution.jobs
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more")
    if execution.scheduler is not None:
        from profiler.sweeps.cluster import DaskCluster

        return DaskCluster(execution.scheduler, tasks)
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
    execution: Execution,
    kind: str,
    scenario: Scenario,
    tasks: list[Task],
    *,
    repeatable: bool = True,
) -> Iterator[Store | None]:
    """The store in the folder `out`, if there is one. Only a `repeatable` run resumes once finished."""
    out = execution.out
    try:
        if out is None:
            yield None
        else:
            run = fingerprint(kind, scenario, tasks)
            store = Store(Path(out), run, force=execution.force, resume_finished=repeatable)
            with closing(store):
                yield store
    except KeyboardInterrupt:
        if out is None:
            _log.warning("Interrupted. Nothing was stored; with --out DIR, a run can be resumed.")
        else:
            again = "the same command without --force" if execution.force else "the same command"
            _log.warning("Interrupted. The finished cases are in %s; %s resumes.", out, again)
        raise


def carry_out(
    tasks: list[Task],
    use: Use,
    work: Callable[[Task, Use], Outcome],
    workers: Workers,
    store: Store | None,
    execution: Execution,
) -> Iterator[Outcome]:
    """The outcome of each task, from the store if it is there. New ones are added to it.

    They come in order and as soon as they can, so the caller's work overlaps with the workers'.
    """
    workers.progress = execution.progress
    watch = Watch(tasks)
    outcomes = store.outcomes() if store else {}
    if outcomes:
        done = f"{len(outcomes):,} of {len(tasks):,}"
        _log.warning("Resuming: %s cases are already in %s.", done, execution.out)
    left = {place: task for place, task in enumerate(tasks) if place not in outcomes}
    batches = outcomes_of(left, use, work, workers)
    for place in range(len(tasks)):
        while place not in outcomes:
            finished = next(batches)
            watch.check()
            outcomes.update(finished)
            if store:
                store.add(finished)
            execution.progress(len(outcomes), len(tasks))
        yield outcomes[place]
