"""Worker processes on this machine.

Each has a pipe of its own. The standard library's pools share one, so a worker that is killed
takes the others' work with it, or hangs the pool if it was halfway through a reply.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, cast

from typing_extensions import override

from profiler.base.errors import InputError, RunError
from profiler.sweeps.tasks import Task, describe
from profiler.sweeps.workers import OnTasks, T, WorkerLost, Workers


class Processes(Workers):
    """Up to `count` processes, each started when it is first needed."""

    def __init__(self, count: int, tasks: list[Task], *, fork: bool) -> None:
        self.count = count
        self.room = count + 1
        # A forked worker starts at once, with the libraries and datasets that are already loaded.
        # It also has the run's tasks, so their places are enough to send.
        fork = fork and sys.platform == "linux"
        self._context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        self._inherited = tasks if fork else []
        self._places = {id(task): place for place, task in enumerate(self._inherited)}
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, Future[Any]] = {}
        self._queue: deque[tuple[Future[Any], bytes]] = deque()

    def __exit__(self, *error: object) -> None:
        for pipe in list(self._processes):  # after Ctrl-C, what is in flight is dropped
            self._end(pipe)
        super().__exit__(*error)

    @override
    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        future: Future[T] = Future()
        sent = [self._places.get(id(task), task) for task in tasks]
        self._queue.append((future, pickle.dumps((function, sent, *arguments))))
        self._hand_out()
        return future

    @override
    def finished(self, futures: Collection[Future[T]]) -> list[Future[T]]:
        while not any(future.done() for future in futures):
            ready = wait(list(self._busy))
            for pipe in [pipe for pipe in self._busy if pipe in ready]:
                self._receive(pipe, self._busy.pop(pipe))
            self._hand_out()
        return [future for future in futures if future.done()]

    def _hand_out(self) -> None:
        while self._queue and len(self._busy) < self.count:
            idle = [pipe for pipe in self._processes if pipe not in self._busy]
            pipe = idle[0] if idle else self._start()
            future, message = self._queue.popleft()
            self._busy[pipe] = future
            with suppress(OSError):  # it has died, as reading its pipe will show
                pipe.send_bytes(message)

    def _receive(self, pipe: Connection, future: Future[Any]) -> None:
        try:
            result, error = pipe.recv()
        except (EOFError, OSError):
            code = self._end(pipe)
            cause = f"signal {-code}" if code < 0 else f"exit status {code}"
            error = WorkerLost(f"its worker died ({cause})")
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def _start(self) -> Connection:
        try:
            ours, theirs = self._context.Pipe()
            process = self._context.Process(
                target=_serve, args=(theirs, self._inherited), daemon=True
            )
            # Forking warns of the progress bar's thread.
            with (
                theirs,
                _interrupts_held(),
                warnings.catch_warnings(action="ignore", category=DeprecationWarning),
            ):
                process.start()
                self._processes[ours] = process
        except OSError as error:
            raise RunError(
                f"cannot start worker {len(self._processes) + 1}: {error}; use fewer jobs"
            ) from None
        return cast(Connection, ours)

    def _end(self, pipe: Connection) -> int:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode or 0


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C must not reach a new worker before it has been told to ignore it."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, inherited: list[Task]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    with Workers(), suppress(EOFError, OSError):
        while True:
            function, sent, *arguments = pipe.recv()
            tasks = [inherited[task] if isinstance(task, int) else task for task in sent]
            pipe.send_bytes(_reply(function, tasks, *arguments))


def _reply(function: OnTasks[Any], tasks: list[Task], *arguments: Any) -> bytes:
    try:
        return pickle.dumps((function(tasks, *arguments), None))
    except (Exception, SystemExit) as error:
        # It goes as text, since not every exception survives pickling.
        kind = InputError if isinstance(error, InputError) else RunError
        return pickle.dumps((None, kind(describe(tasks[0].case.scenario, error))))


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
