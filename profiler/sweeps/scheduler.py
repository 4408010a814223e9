"""Hands tasks to workers: a shared model is trained once, and quick tasks travel in batches."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from profiler.models.kinds import models_of
from profiler.models.setup import Use
from profiler.sweeps.tasks import Outcome, Task, describe, sharing_models
from profiler.sweeps.workers import Piece, WorkerLost, Workers

OnTask = Callable[[Task, Use], Outcome]
_BATCH_S = 0.1
_LARGEST_BATCH = 500
_UNPREPARED = object()
"""What a piece is given in the place of its tasks' shared model, until that has been made."""


def outcomes_of(
    tasks: dict[int, Task], use: Use, work: OnTask, workers: Workers
) -> Iterator[list[tuple[int, Outcome]]]:
    """Outcomes with their places, as they finish.

    A model's tasks go before any other model is made, so there are never many more models than
    workers.
    """

    def start(piece: Piece) -> Future[Any]:
        if piece.given is _UNPREPARED:
            return workers.submit(_prepare, [tasks[piece.places[0]]])
        chosen = [tasks[place] for place in piece.places]
        return workers.submit(_carry_out, chosen, use._replace(prepared=piece.given), work)

    def take(waiting: deque[Piece]) -> Piece:
        """The next batch. Tasks that have lost a worker go singly, so only the guilty one fails."""
        piece = waiting[0]
        size = 1 if piece.losses or workers.room == 1 else batch
        if piece.given is _UNPREPARED or len(piece.places) <= size:
            return waiting.popleft()
        return piece._replace(places=deque(piece.places.popleft() for _ in range(size)))

    places = list(tasks)
    waiting: deque[Piece] = deque()
    for key, group in sharing_models(list(tasks.values()), use).items():
        is_shared = key is not None and len(group) > 1
        waiting.append(Piece(deque(places[i] for i in group), _UNPREPARED if is_shared else None))
    batch = 1
    for piece, result in workers.drain(waiting, start, take):
        if isinstance(result, WorkerLost):
            result = Outcome([], [], str(result))
        if isinstance(result, Outcome):
            yield [(place, result) for place in piece.places]
        elif piece.given is _UNPREPARED:
            waiting.appendleft(Piece(piece.places, result))
        else:
            outcomes, seconds = result
            fitting = int(_BATCH_S * len(outcomes) / seconds)
            batch = max(1, min(fitting, 2 * batch, _LARGEST_BATCH))
            yield [(piece.places.popleft(), outcome) for outcome in outcomes]
            if piece.places:
                waiting.appendleft(piece)


def _prepare(tasks: list[Task]) -> Any:
    ((case, dataset),) = tasks
    try:
        return models_of(case.scenario).prepare(dataset)
    except Exception as error:
        return Outcome([], [], describe(case.scenario, error))


def _carry_out(tasks: list[Task], use: Use, work: OnTask) -> tuple[list[Outcome], float]:
    """The outcomes of as many tasks as fit in a short time, so none waits long to be stored."""
    start_s = time.perf_counter()
    outcomes = []
    for task in tasks:
        try:
            outcomes.append(work(task, use))
        except (Exception, SystemExit) as error:
            outcomes.append(Outcome([], [], describe(task.case.scenario, error)))
        if time.perf_counter() - start_s > 3 * _BATCH_S:
            break
    return outcomes, max(time.perf_counter() - start_s, 1e-9)
