"""Who does the work: this process, or a pool of processes on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Self, TypeVar

from threadpoolctl import threadpool_limits

from profiler.modes.tasks import Task

T = TypeVar("T")
OnTasks = Callable[..., T]
"""A module-level function whose first argument is a list of tasks."""
_YOUNG_OBJECTS = 100_000
"""Between garbage collections. Rows and phones live long, and at Python's default they are walked over and over."""


class Workers:
    """This base class does each piece of work at once, in this process.

    Every worker's linear algebra runs on one thread, since sums in another order could change a label.
    """

    count = 1

    def __enter__(self) -> Self:
        self._limits, self._collecting = threadpool_limits(1), gc.get_threshold()
        gc.set_threshold(_YOUNG_OBJECTS, *self._collecting[1:])
        return self

    def __exit__(self, *error: object) -> None:
        gc.set_threshold(*self._collecting)
        self._limits.restore_original_limits()

    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(tasks, *arguments))
        return future

    def each(
        self, function: OnTasks[T], work: Iterable[tuple[Any, ...]], advance: Callable[[], None] = lambda: None
    ) -> Iterator[T]:
        """The results of `function(tasks, ...)` for each tuple of arguments, in order."""
        futures = (self.submit(function, *arguments) for arguments in work)
        for future in futures if self.count == 1 else list(futures):
            yield future.result()
            advance()


class Processes(Workers):
    def __init__(self, count: int, *, fork: bool) -> None:
        self.count, self._fork = count, fork and sys.platform == "linux"
        self._pool: ProcessPoolExecutor | None = None

    def __exit__(self, *error: object) -> None:
        if self._pool:
            for process in list((self._pool._processes or {}).values()):  # after Ctrl-C, what is in flight is dropped
                process.kill()
            self._pool.shutdown(cancel_futures=True)
        super().__exit__(*error)

    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        if self._pool:
            try:
                return self._pool.submit(function, tasks, *arguments)
            except BrokenProcessPool:  # a worker was killed, and took the pool with it
                self._pool.shutdown()
        # A forked worker starts at once, with the libraries and the datasets that are already loaded.
        context = multiprocessing.get_context("fork" if self._fork else "spawn")
        self._pool = ProcessPoolExecutor(self.count, context, _start_worker)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the progress bar's thread
            return self._pool.submit(function, tasks, *arguments)


def _start_worker() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    threadpool_limits(1)
