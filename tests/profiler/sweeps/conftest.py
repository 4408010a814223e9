"""A study that reads every kind of input, with a strategy that raises, exits or waits on cue."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

import profiler

PLUGIN = """\
import os, sys, time
from pathlib import Path
from protocol import Plugin
from protocol.elm.strategies import Unsplit

CUES = Path({cues!r})

class Cued(Plugin):
    name, depends_on_values = "cued", False

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.inner, self.case = Unsplit(model), round(transport.timeout_s)
        self.when = "" if model.part else "-priced"
        with (CUES / f"log{{self.when}}").open("a") as log:
            log.write(f"{{self.case}}:{{os.getpid()}}\\n")

    def cued(self, what):
        return (CUES / f"{{what}}{{self.when}}-{{self.case}}").exists()

    async def infer(self, host, x):
        if self.cued("raise"):
            raise KeyError("on cue")
        if self.cued("quit"):
            sys.exit(0)
        if self.cued("die"):
            os._exit(7)
        if self.cued("wait"):
            (CUES / f"waiting-{{os.getpid()}}").touch()
        while self.cued("wait"):
            time.sleep(0.01)
        return await self.inner.infer(host, x)
"""


def csv_text(seed, features):
    rows = np.random.default_rng(seed).normal(size=(90, features))
    lines = [
        ",".join([*(f"{value:.4f}" for value in row), "ab"[int(row[0] + row[1] > 0)]])
        for row in rows
    ]
    return "\n".join([",".join([*(f"x{i}" for i in range(features)), "label"]), *lines]) + "\n"


class Study:
    """Its cases are told apart by their timeouts: 1 to 4 seconds."""

    def __init__(self, root):
        self.root, self.inputs, self.cues, self.out = (
            root,
            root / "inputs",
            root / "cues",
            root / "out",
        )
        self.data, self.plugin, self.file = (
            self.inputs / "data",
            self.inputs / "cued.py",
            self.inputs / "study.yaml",
        )
        self.data.mkdir(parents=True)
        self.cues.mkdir()
        self.plugin.write_text(PLUGIN.format(cues=str(self.cues)))
        (self.inputs / "steps.csv").write_text(csv_text(1, 5))
        (self.inputs / "up.trace").write_text("0 2\n1 8\n2 4\n")
        self.store_dataset("mine", seed=2)
        self.started = []
        self.write()

    def store_dataset(self, name, seed):
        (self.data / f"{name}.csv.gz").write_bytes(gzip.compress(csv_text(seed, 6).encode()))

    def write(self, **changes):
        scenario = {
            "device": "ideal",
            "link": "wired",
            "server": "ideal",
            "datasets": ["steps.csv"],
            "model": {"kind": "elm", "hidden": 20},
            "strategies": ["split", "cued"],
            "workload": {"inferences": 10},
            "sweep": {"transport.timeout": ["1 s", "2 s", "3 s", "4 s"]},
        }
        self.file.write_text(json.dumps(scenario | changes))

    def with_every_input(self, inferences=5):
        """With 25 inferences, the run is large enough that the slow explanations are left out."""
        link = {"base": "wired", "jitter": "1 ms", "trace": {"up": "up.trace"}}
        datasets = ["steps.csv", "mine", "har"]
        self.write(
            device="nexus6", link=link, datasets=datasets, workload={"inferences": inferences}
        )

    def load(self, *settings):
        return profiler.load_scenario(self.file, settings, plugins=[self.plugin])

    def simulate(self, *settings, **options):
        return profiler.simulate(self.load(*settings), **options)

    def cue(self, name):
        (self.cues / name).touch()

    def clear(self):
        for path in self.cues.iterdir():
            path.unlink()

    def ran(self, *, with_draws=False):
        """The cases that were run with a trained model since `clear`.

        Each draw runs its case again, so `with_draws` counts a case once in each process.
        """
        log = self.cues / "log"
        runs = log.read_text().split() if log.exists() else []
        return sorted(int(run.split(":")[0]) for run in (set(runs) if with_draws else runs))

    def waiting(self, count=1):
        """The ids of the processes that are held by a cue, once there are that many."""
        self.until(lambda: len(list(self.cues.glob("waiting-*"))) >= count)
        return [int(path.name.split("-")[1]) for path in self.cues.glob("waiting-*")]

    def start(self, *options, command="run"):
        """The command, in a process group of its own, as a shell would start it."""
        process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "profiler",
                command,
                self.file,
                "--plugin",
                self.plugin,
                *options,
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def stored(self, name="out"):
        return (self.root / name / "results.json").read_text()

    def expected(self, *, by_command=False):
        """What one job writes, undisturbed. The command adds what its report draws."""
        if by_command:
            self.start("--jobs", "1", "--out", self.root / "expected").communicate()
        else:
            self.simulate(explain=True, out=self.root / "expected")
        self.clear()
        return self.stored("expected")

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


@pytest.fixture
def study(tmp_path, monkeypatch, no_user_data):
    study = Study(tmp_path)
    monkeypatch.setenv("SPLITWATT_DATA", str(study.data))
    yield study
    study.clear()
    for process in study.started:
        if not process.stdout.closed:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
