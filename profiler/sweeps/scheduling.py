"""Hands a run's tasks to workers: a shared model is trained once, and quick tasks travel in batches."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any, NamedTuple

from profiler.errors import InputError, RunError
from profiler.kinds import kind_of
from profiler.kinds.job import Job, Use
from profiler.modes.tally import Row
from profiler.modes.tasks import Outcome, Task, carry_out, sharing_models
from profiler.plugins import place_in
from profiler.sweeps.workers import Workers
from protocol.errors import ProtocolError

RowOf = Callable[[Job, str], Row]
_BATCH_S, _LARGEST_BATCH = 0.1, 500
_MOST_LOSSES = 2
"""A task that loses its worker this often, when it runs alone, is taken to be what kills it."""


class _Work(NamedTuple):
    places: list[int]
    preparing: bool = False
    """Whether this makes the model that those tasks share, and is not the tasks themselves."""
    prepared: Any = None
    losses: int = 0


def outcomes_of(
    tasks: dict[int, Task], use: Use, row_of: RowOf, workers: Workers
) -> Iterator[list[tuple[int, Outcome]]]:
    """Outcomes with their places, as they finish."""
    places = list(tasks)
    groups = sharing_models(list(tasks.values()), use)
    waiting = deque(
        _Work([places[i] for i in group], key is not None and len(group) > 1) for key, group in groups.items()
    )
    flying: dict[Future[Any], _Work] = {}
    batch = 1
    while waiting or flying:
        # One more than there are workers keeps them all busy. What has lost a worker before goes alone.
        room = 1 if workers.count == 1 or (waiting and waiting[0].losses) else workers.count + 1
        while waiting and len(flying) < room and not any(work.losses for work in flying.values()):
            work = waiting.popleft()
            size = 1 if work.losses else batch
            if not work.preparing and len(work.places) > size:
                waiting.appendleft(work._replace(places=work.places[size:]))
                work = work._replace(places=work.places[:size])
            if work.preparing:
                flying[workers.submit(_prepare, [tasks[work.places[0]]])] = work
            else:
                chosen = [tasks[place] for place in work.places]
                flying[workers.submit(_carry_out, chosen, use._replace(prepared=work.prepared), row_of)] = work
        for future in wait(flying, return_when=FIRST_COMPLETED).done:
            work = flying.pop(future)
            try:
                result = future.result()
            except RunError:
                raise
            except (
                Exception,
                CancelledError,
            ) as error:  # a task's own errors come back as outcomes, so its worker died
                if work.losses < _MOST_LOSSES:
                    waiting.appendleft(work._replace(losses=work.losses + 1))
                else:
                    yield [
                        (place, Outcome([], [], f"its worker died ({type(error).__name__})")) for place in work.places
                    ]
                continue
            if not work.preparing:
                outcomes, seconds = result
                batch = max(1, min(int(_BATCH_S * len(outcomes) / seconds), 2 * batch, _LARGEST_BATCH))
                yield list(zip(work.places, outcomes, strict=False))
                if rest := work.places[len(outcomes) :]:
                    waiting.appendleft(work._replace(places=rest))
            elif isinstance(result, Outcome):
                yield [(place, result) for place in work.places]
            else:
                waiting.appendleft(_Work(work.places, prepared=result))


def _failure(task: Task, error: Exception) -> Outcome:
    text = (
        str(error) if isinstance(error, InputError | RunError | ProtocolError) else f"{type(error).__name__}: {error}"
    )
    place = place_in(task.case.scenario.plugins, error)
    return Outcome([], [], f"{place}: {text}" if place else text)


def _prepare(tasks: list[Task]) -> Any:
    ((case, dataset),) = tasks
    try:
        return kind_of(case.scenario).prepare(case.scenario, dataset)
    except Exception as error:
        return _failure(tasks[0], error)


def _carry_out(tasks: list[Task], use: Use, row_of: RowOf) -> tuple[list[Outcome], float]:
    """The outcomes of as many of the tasks as fit in a short time, so that none waits long to be stored."""
    start_s, outcomes = time.perf_counter(), []
    for task in tasks:
        try:
            outcomes.append(carry_out(task, use, row_of))
        except Exception as error:
            outcomes.append(_failure(task, error))
        if time.perf_counter() - start_s > 3 * _BATCH_S:
            break
    return outcomes, max(time.perf_counter() - start_s, 1e-9)
