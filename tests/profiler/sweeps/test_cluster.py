"""A real Dask scheduler and real workers, all on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from profiler.base.errors import InputError, RunError

distributed = pytest.importorskip("distributed")

NO_SHARED_DISK = """\
import sys

def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith({inputs!r}):
        raise PermissionError(f"{{arguments[0]}} is on another machine")

sys.addaudithook(refuse)
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    """Its processes cannot open the study's inputs, and know other rows by the same names."""

    def __init__(self, study):
        self.study, self.folder, self.processes = study, study.root / "elsewhere", []
        self.folder.mkdir()
        (self.folder / "apart.py").write_text(NO_SHARED_DISK.format(inputs=str(study.inputs)))
        study.store_dataset("har", seed=9)
        decoy = (study.data / "har.csv.gz").rename(self.folder / "har.csv.gz")
        (self.folder / "mine.csv.gz").write_bytes(decoy.read_bytes())

    def open(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", file)
        self.study.until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments):
        settings = {
            "SPLITWATT_DATA": str(self.folder),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",
        }
        settings["DASK_TEMPORARY_DIRECTORY"] = str(self.folder)
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--preload", "apart.py"],
                cwd=self.folder,
                env=os.environ | settings,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def worker(self, *options):
        return self.start("worker", self.address, "--memory-limit", "0", *options)

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@pytest.fixture
def dask(study):
    cluster = Dask(study)
    try:
        cluster.open()
        yield cluster
    finally:
        cluster.close()


@pytest.mark.slow
def test_two_workers_with_no_shared_disk_write_the_same_though_one_is_killed(study, dask):
    workers = {dask.worker("--no-nanny", "--nthreads", "1").pid for _ in range(2)}
    study.with_every_input(120)
    expected = study.expected(by_command=True)
    with distributed.Client(dask.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        with pytest.raises(PermissionError, match="on another machine"):
            client.run((study.inputs / "steps.csv").read_text)
    study.cue("wait-3")
    command = study.start("--scheduler", dask.address, "--out", study.out)
    victim = study.waiting()[0]
    assert victim in workers
    psutil.Process(victim).kill()
    study.clear()
    _, messages = command.communicate(timeout=120)
    assert command.returncode == 0, messages
    assert study.stored() == expected
    assert "har runs on its published shape" in messages
    assert len(list(dask.folder.rglob("steps.csv"))) == 1  # the survivor has cleared its copy away


@pytest.mark.slow
def test_a_worker_with_threads_explains_alike_and_fails_only_the_case_that_kills_it(
    study, dask, monkeypatch
):
    dask.worker("--nthreads", "2")  # its nanny starts it again
    whole = study.simulate(explain=True)
    assert whole.crossovers
    assert study.simulate(explain=True, scheduler=dask.address).to_json() == whole.to_json()

    study.cue("die-2")
    results = study.simulate(draws=True, scheduler=dask.address)
    (error,) = results.errors
    assert (error["case"], error["error"][:15]) == ({"transport.timeout": 2}, "its worker died")
    assert results.rows == [row for row in whole.rows if row["case"] != error["case"]]

    monkeypatch.setattr("profiler.sweeps.cluster.code_digest", lambda: "newer")
    with pytest.raises(RunError, match="has another version of Splitwatt"):
        study.simulate(scheduler=dask.address)


@pytest.mark.slow
def test_a_run_waits_for_workers_but_not_for_a_lost_scheduler(study, dask):
    command = study.start("--scheduler", dask.address)
    assert any("has no workers; waiting" in line for line in command.stderr)
    dask.scheduler.kill()
    _, messages = command.communicate(timeout=120)
    assert command.returncode == 1
    assert f"error: lost the Dask scheduler at {dask.address}" in messages
    assert "Traceback" not in messages


def test_an_unreachable_scheduler_costs_no_results(study, closed_port, monkeypatch):
    monkeypatch.setattr("profiler.sweeps.cluster._CONNECT_S", 0.2)
    before = study.simulate(out=study.out).to_json()
    with pytest.raises(
        RunError, match=f"cannot reach a Dask scheduler at tcp://127.0.0.1:{closed_port}"
    ):
        study.simulate(scheduler=f"tcp://127.0.0.1:{closed_port}", out=study.out, force=True)
    assert study.stored() == before


@pytest.mark.parametrize(
    "address", ["", "tcp://", "tcp://127.0.0.1:port", "tcp://127.0.0.1:99999", "not an address"]
)
def test_a_malformed_address(study, address):
    with pytest.raises(InputError, match="write it as tcp://HOST:PORT"):
        study.simulate(scheduler=address)


def test_the_missing_extra(study, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "profiler.sweeps.cluster", raising=False)
    with pytest.raises(InputError, match="needs the extra `cluster`"):
        study.simulate(scheduler=f"tcp://127.0.0.1:{closed_port}")
