"""Workers of an existing Dask cluster. They need Splitwatt installed, but no shared disk."""

import secrets
import shutil
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from profiler.errors import InputError, RunError
from profiler.modes.tasks import Task
from profiler.sweeps.inputs import input_files, portable, relative, unpacked
from profiler.sweeps.store import code_digest
from profiler.sweeps.workers import OnTasks, T, Workers

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs the extra `cluster`. In Splitwatt's folder: pip install '.[cluster]'") from None

_CONNECT_S, _FIRST_WORKER_S = 10, 60


class _Parcel(distributed.WorkerPlugin):
    """Puts a run's input files on every worker, also on those that join later."""

    def __init__(self, files: list[Path]) -> None:
        self.name = f"splitwatt-{secrets.token_hex(8)}"
        self.contents = {relative(path): path.read_bytes() for path in files}

    def setup(self, worker: Any) -> None:
        import scipy.linalg  # noqa: F401  (its own copy of BLAS must be loaded to be limited)

        self.limits = threadpool_limits(1)
        for place, content in self.contents.items():
            path = Path(worker.local_directory, self.name, place)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def teardown(self, worker: Any) -> None:
        self.limits.restore_original_limits()
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)


def _on_worker(parcel: str, code: str, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> T:
    worker: Any = distributed.get_worker()
    if code != code_digest():
        raise RunError(f"the worker at {worker.address} has another version of Splitwatt; install the same one there")
    folder = Path(worker.local_directory, parcel)
    return function([task.of(unpacked(task.case.scenario, folder)) for task in tasks], *arguments)


class _Opaque:
    """Dask walks through the tuples and lists in a task's arguments, and rebuilds them. This it leaves alone."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def run(self) -> Any:
        return _on_worker(*self.arguments)


class Cluster(Workers):
    _client: Any

    def __init__(self, address: str, tasks: list[Task]) -> None:
        self._address, self._parcel = address, _Parcel(input_files(tasks))

    def __enter__(self) -> Self:
        try:
            connect: Any = distributed.Client
            self._client = connect(self._address, timeout=_CONNECT_S, set_as_default=False)
        except OSError:
            raise RunError(f"cannot reach a Dask scheduler at {self._address}") from None
        except ValueError as error:
            raise InputError(f"--scheduler {self._address}: {error}; write it as tcp://HOST:PORT") from None
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
            self._client.register_plugin(self._parcel)
        except (TimeoutError, ImportError) as error:
            self._client.close()
            raise RunError(f"{self._address} has no worker that can run Splitwatt: {error}") from None
        self.count = max(sum(self._client.nthreads().values()), 2)
        self._executor = self._client.get_executor(pure=False)
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        try:
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._parcel.name)
        except (OSError, KeyError):  # a worker that died, or came back, meanwhile
            pass
        finally:
            self._client.close()
            super().__exit__(*error)

    def submit(self, function: OnTasks[T], tasks: list[Task], *arguments: Any) -> Future[T]:
        if self._client.status != "running":
            raise RunError(f"lost the Dask scheduler at {self._address}")
        packed = [task.of(portable(task.case.scenario)) for task in tasks]
        work = _Opaque(self._parcel.name, code_digest(), function, packed, *arguments)
        return self._executor.submit(_Opaque.run, work)  # type: ignore[no-any-return]
