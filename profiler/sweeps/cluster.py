"""Workers of an existing Dask cluster. They need Splitwatt installed, but no shared disk.

Files that a run copies to them are removed at its end, but stay if the command is killed.
"""

import logging
import pickle
import re
import secrets
import shutil
import time
import warnings
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits
from typing_extensions import override

from profiler.base.errors import InputError, RunError
from profiler.sweeps.inputs import input_files, portable, relative, unpacked
from profiler.sweeps.store import code_digest
from profiler.sweeps.tasks import Task
from profiler.sweeps.workers import OnTasks, T, WorkerLost, Workers

try:
    import distributed
except ImportError:
    raise InputError(
        "--scheduler needs the extra `cluster`. In Splitwatt's folder: pip install '.[cluster]'"
    ) from None

_CONNECT_S = 10
_ROLL_CALL_S = 2
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")
_log = logging.getLogger(__name__)
_CLIENT_LOG = logging.getLogger("distributed.client")
"""It logs a lost scheduler with tracebacks, where one line will do."""


class _Parcel(distributed.WorkerPlugin):
    """Puts a run's input files on every worker, also on those that join later."""

    def __init__(self, files: list[Path]) -> None:
        self.name = f"splitwatt-{secrets.token_hex(8)}"
        self.contents = {relative(path): path.read_bytes() for path in files}

    def setup(self, worker: Any) -> None:
        import scipy.linalg  # noqa: F401  (its own copy of BLAS must be loaded to be limited)

        self.limits = threadpool_limits(1)
        while self.contents:
            place, content = self.contents.popitem()
            path = Path(worker.local_directory, self.name, place)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def teardown(self, worker: Any) -> None:
        self.limits.restore_original_limits()
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)


def _on_worker(parcel: str, code: str, work: bytes) -> Any:
    """The work comes pickled, as Dask would rebuild the tuples in it.

    It is loaded only once the versions are known to agree.
    """
    worker: Any = distributed.get_worker()
    if code != code_digest():
        raise RunError(
            f"the worker at {worker.address} has another version of Splitwatt, NumPy, SciPy, "
            "scikit-learn or SimPy; install the same ones there, and restart it"
        )
    function, tasks, arguments = pickle.loads(work)
    folder = Path(worker.local_directory, parcel)
    return function([task.of(unpacked(task.case.scenario, folder)) for task in tasks], *arguments)


class DaskCluster(Workers):
    """The workers of the scheduler at `address`. Each gets a copy of the tasks' input files."""

    retries = 1  # Dask has tried several workers before it reports a loss
    shares_fate = True
    _client: Any

    def __init__(self, address: str, tasks: list[Task]) -> None:
        match = _ADDRESS.fullmatch(address)
        if not match or not 0 < int(match["port"]) < 2**16:
            raise InputError(
                f"--scheduler: {address!r} is not an address; write it as tcp://HOST:PORT"
            )
        self._address = address
        self._parcel = _Parcel(input_files(tasks))

    def __enter__(self) -> Self:
        try:
            connect: Any = distributed.Client
            self._client = connect(self._address, timeout=_CONNECT_S, set_as_default=False)
        except OSError:
            raise RunError(f"cannot reach a Dask scheduler at {self._address}") from None
        except Exception as error:
            raise RunError(f"cannot use the Dask scheduler at {self._address}: {error}") from None
        self._log_level = _CLIENT_LOG.level
        _CLIENT_LOG.setLevel(logging.CRITICAL)
        try:
            self._send_parcel()
            self._count_workers()
        except BaseException:
            self._leave()
            raise
        self._executor = self._client.get_executor(pure=False)
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        try:
            self._leave()
        finally:
            super().__exit__(*error)

    @override
    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        self._check_scheduler()
        sent = [task.of(portable(task.case.scenario)) for task in tasks]
        work = pickle.dumps((function, sent, arguments))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # it holds a trained model
            future: Future[T] = self._executor.submit(
                _on_worker, self._parcel.name, code_digest(), work
            )
        return future

    @override
    def finished(self, futures: Collection[Future[T]]) -> list[Future[T]]:
        while True:
            if time.monotonic() - self._counted_s >= _ROLL_CALL_S:
                self._count_workers()
            done = wait(futures, _ROLL_CALL_S, FIRST_COMPLETED).done
            if done:
                return list(done)

    @override
    def result(self, future: Future[T]) -> T:
        try:
            return future.result()
        except distributed.KilledWorker:
            raise WorkerLost("its worker died, on each of several tries") from None
        except CancelledError:
            raise RunError(
                f"lost the Dask scheduler at {self._address}, or it cancelled the work"
            ) from None
        except (InputError, RunError):
            raise
        except (Exception, SystemExit) as error:
            raise RunError(
                f"on a worker of {self._address}: {type(error).__name__}: {error}"
            ) from None

    def _send_parcel(self) -> None:
        try:
            self._client.register_plugin(self._parcel)
        except Exception as error:
            raise RunError(
                f"{self._address} cannot take the run ({type(error).__name__}: {error}); "
                "its scheduler and its workers all need Splitwatt installed"
            ) from None

    def _count_workers(self) -> None:
        """They come and go."""
        self._check_scheduler()
        try:
            count = sum(self._client.nthreads().values())
        except OSError:
            raise RunError(f"lost the Dask scheduler at {self._address}") from None
        if self.count and not count:
            _log.warning("The Dask scheduler at %s has no workers; waiting for one.", self._address)
        self.count = count
        self.room = count + 1
        self._counted_s = time.monotonic()

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise RunError(f"lost the Dask scheduler at {self._address}")

    def _leave(self) -> None:
        try:
            if self._client.status == "running":
                # A worker may have died, come back or never had the parcel.
                with suppress(Exception):
                    self._client.unregister_worker_plugin(self._parcel.name)
        finally:
            self._client.close()
            _CLIENT_LOG.setLevel(self._log_level)
