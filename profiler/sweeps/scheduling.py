"""Hands tasks to workers: a shared model is trained once, and quick tasks travel in batches."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

from profiler.models.kinds import models_of
from profiler.models.setup import Use
from profiler.sweeps.tasks import Outcome, Task, describe, sharing_models
from profiler.sweeps.workers import WorkerLost, Workers

TryOut = Callable[[Task, Use], Outcome]
_BATCH_S = 0.1
_LARGEST_BATCH = 500


class _Work(NamedTuple):
    places: deque[int]
    preparing: bool = False
    """Whether this makes the model that those tasks share, and is not the tasks themselves."""
    prepared: Any = None
    losses: int = 0


def outcomes_of(
    tasks: dict[int, Task], use: Use, try_out: TryOut, workers: Workers
) -> Iterator[list[tuple[int, Outcome]]]:
    """Outcomes with their places, as they finish.

    A model's tasks go before any other model is made, so there are never many more models than
    workers.
    """
    places = list(tasks)
    waiting = deque(
        _Work(deque(places[i] for i in group), key is not None and len(group) > 1)
        for key, group in sharing_models(list(tasks.values()), use).items()
    )
    flying: dict[Future[Any], _Work] = {}
    batch = 1
    while waiting or flying:
        while waiting and _has_room(workers, flying, waiting[0]):
            work = _take(waiting, batch if workers.room > 1 else 1)
            if work.preparing:
                flying[workers.submit(_prepare, [tasks[work.places[0]]])] = work
            else:
                chosen = [tasks[place] for place in work.places]
                ready = use._replace(prepared=work.prepared)
                flying[workers.submit(_carry_out, chosen, ready, try_out)] = work
        for future in workers.finished(flying):
            work = flying.pop(future)
            try:
                result = workers.result(future)
            except WorkerLost as lost:
                if work.losses < workers.retries:
                    waiting.appendleft(work._replace(losses=work.losses + 1))
                    continue
                result = Outcome([], [], str(lost))
            if isinstance(result, Outcome):
                yield [(place, result) for place in work.places]
            elif work.preparing:
                waiting.appendleft(_Work(work.places, prepared=result))
            else:
                outcomes, seconds = result
                fitting = int(_BATCH_S * len(outcomes) / seconds)
                batch = max(1, min(fitting, 2 * batch, _LARGEST_BATCH))
                yield [(work.places.popleft(), outcome) for outcome in outcomes]
                if work.places:
                    waiting.appendleft(work)


def _has_room(workers: Workers, flying: dict[Future[Any], _Work], work: _Work) -> bool:
    """Where a death cannot be laid on one piece of work, what has lost a worker goes alone."""
    if workers.shares_fate and any(each.losses for each in (work, *flying.values())):
        return not flying
    return len(flying) < workers.room


def _take(waiting: deque[_Work], batch: int) -> _Work:
    """The next batch. Tasks that have lost a worker go singly, so only the guilty one fails."""
    work = waiting[0]
    size = 1 if work.losses else batch
    if work.preparing or len(work.places) <= size:
        return waiting.popleft()
    return work._replace(places=deque(work.places.popleft() for _ in range(size)))


def _prepare(tasks: list[Task]) -> Any:
    ((case, dataset),) = tasks
    try:
        return models_of(case.scenario).prepare(dataset)
    except Exception as error:
        return Outcome([], [], describe(case.scenario, error))


def _carry_out(tasks: list[Task], use: Use, try_out: TryOut) -> tuple[list[Outcome], float]:
    """The outcomes of as many tasks as fit in a short time, so none waits long to be stored."""
    start_s = time.perf_counter()
    outcomes = []
    for task in tasks:
        try:
            outcomes.append(try_out(task, use))
        except (Exception, SystemExit) as error:
            outcomes.append(Outcome([], [], describe(task.case.scenario, error)))
        if time.perf_counter() - start_s > 3 * _BATCH_S:
            break
    return outcomes, max(time.perf_counter() - start_s, 1e-9)
