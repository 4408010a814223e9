"""Who does the work. The base class is this process; `processes` and `cluster` have the others."""

import gc
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple, Self, TypeVar

from threadpoolctl import threadpool_limits

from profiler.base.progress import Progress, quiet
from profiler.sweeps.tasks import Task

T = TypeVar("T")
OnTasks = Callable[..., T]
"""A module-level function whose first argument is a list of tasks."""
_YOUNG_OBJECTS = 100_000
"""Between garbage collections. At Python's default, long-lived rows are walked over and over."""


class WorkerLost(Exception):
    """A worker died with this work in hand."""


class Piece(NamedTuple):
    """Work to hand out: its places among the caller's, and what the caller needs to start it."""

    places: deque[int]
    given: Any
    losses: int = 0


class Workers:
    """This base class does each piece of work at once, in this process.

    Every worker's linear algebra runs on one thread, as sums in another order could change a label.
    """

    count = 1
    room = 1
    """How many pieces of work to have in flight, so that no worker waits."""
    retries = 2
    """Work that loses its worker once more than this is taken to be what kills it."""
    shares_fate = False
    """Whether one piece of work can take others down with it."""

    progress: Progress = staticmethod(quiet)
    """It is told how far `each` has come."""

    def __enter__(self) -> Self:
        self._limits = threadpool_limits(1)
        self._collecting = gc.get_threshold()
        gc.set_threshold(_YOUNG_OBJECTS, *self._collecting[1:])
        return self

    def __exit__(self, *error: object) -> None:
        gc.set_threshold(*self._collecting)
        self._limits.restore_original_limits()

    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        """Start `function(tasks, *arguments)`."""
        future: Future[T] = Future()
        future.set_result(function(tasks, *arguments))
        return future

    def finished(self, futures: Collection[Future[T]]) -> list[Future[T]]:
        """Those that are done, once there is one. Work moves on only during this call."""
        return list(futures)

    def result(self, future: Future[T]) -> T:
        """Of a finished future. Raises `WorkerLost`, or what the work raised."""
        return future.result()

    def drain(
        self,
        waiting: deque[Piece],
        start: Callable[[Piece], Future[T]],
        take: Callable[[deque[Piece]], Piece] = deque.popleft,
    ) -> Iterator[tuple[Piece, T | WorkerLost]]:
        """Each piece with its result or last loss, as they finish. More may be added meanwhile."""
        flying: dict[Future[T], Piece] = {}
        while waiting or flying:
            while waiting and self._has_room(flying.values(), waiting[0]):
                piece = take(waiting)
                flying[start(piece)] = piece
            for future in self.finished(flying):
                piece = flying.pop(future)
                try:
                    yield piece, self.result(future)
                except WorkerLost as lost:
                    if piece.losses < self.retries:
                        waiting.appendleft(piece._replace(losses=piece.losses + 1))
                    else:
                        yield piece, lost

    def each(self, function: OnTasks[T], work: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """The results of `function(tasks, ...)` for each tuple of arguments, in order."""
        waiting = deque(Piece(deque([place]), given) for place, given in enumerate(work))
        total = len(waiting)
        finished = self.drain(waiting, lambda piece: self.submit(function, *piece.given))
        results: dict[int, T] = {}
        if total:
            self.progress(0, total)
        for wanted in range(total):
            while wanted not in results:
                piece, result = next(finished)
                if isinstance(result, WorkerLost):
                    raise result
                results[piece.places[0]] = result
            self.progress(wanted + 1, total)
            yield results.pop(wanted)

    def _has_room(self, flying: Collection[Piece], piece: Piece) -> bool:
        """Where a death cannot be laid on one piece of work, what has lost a worker goes alone."""
        if self.shares_fate and any(each.losses for each in (piece, *flying)):
            return not flying
        return len(flying) < self.room
