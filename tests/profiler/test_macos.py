"""What differs on macOS, with mocks that stand for it."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import psutil
import pytest

import profiler
from profiler.calibration import machine
from protocol import atomic
from protocol.elm.pads import PadFile

THREADS = "VECLIB_MAXIMUM_THREADS"
AS_ON_A_MAC = """
import os, sys, types
from profiler import cli
from profiler.base import cores

cores.sys = types.SimpleNamespace(platform="darwin")
cli.app = lambda **_: print(os.environ["VECLIB_MAXIMUM_THREADS"], "numpy" in sys.modules)
cli.main()
"""


@pytest.mark.parametrize(
    ("answer", "clock_mhz"),
    [
        (SystemError(), None),
        (RuntimeError(), None),
        (SimpleNamespace(max=4, current=4), None),
        (SimpleNamespace(max=3204, current=3204), 3204),
    ],
)
def test_a_clock_that_psutil_cannot_tell_is_unknown(monkeypatch, answer, clock_mhz):
    monkeypatch.setattr(psutil, "cpu_freq", Mock(side_effect=[answer]), raising=False)
    assert machine._clock_mhz() == clock_mhz


@pytest.mark.parametrize("fault", [None, OSError("not supported")])
def test_a_file_and_its_folder_are_flushed_to_the_drive(tmp_path, monkeypatch, fault):
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=Mock(side_effect=fault))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="darwin"))
    atomic.write_atomically(tmp_path / "file", b"whole")
    assert [call.args[1] for call in fcntl.fcntl.call_args_list] == [51, 51]
    assert (tmp_path / "file").read_bytes() == b"whole"


def test_spending_a_pad_flushes_the_drive(tmp_path):
    with closing(PadFile(tmp_path / "pads", bytes(32), create=True)) as stock:
        assert stock._one("PRAGMA fullfsync") == 1


@pytest.mark.parametrize(("chosen", "held"), [({}, "1"), ({THREADS: "4"}, "4")])
def test_the_command_limits_accelerate_before_numpy_loads(chosen, held):
    environment = {name: value for name, value in os.environ.items() if name != THREADS} | chosen
    said = subprocess.check_output([sys.executable, "-c", AS_ON_A_MAC], env=environment, text=True)
    assert said.split() == [held, "False"]


@pytest.mark.parametrize(
    ("blas", "held", "noted"),
    [("accelerate", "4", True), ("accelerate", "1", False), ("scipy-openblas", "4", False)],
)
def test_measure_says_when_it_cannot_limit_the_threads(monkeypatch, blas, held, noted):
    config = {"Build Dependencies": {"blas": {"name": blas}}}
    monkeypatch.setattr(np, "show_config", lambda mode: config)
    monkeypatch.setenv(THREADS, held)
    scenario = {"datasets": [{"features": 8, "classes": 2}], "strategies": ["device"]}
    workload = {"workload.inferences": 2, "workload.interval": "1 ms"}
    results = profiler.measure(profiler.load_scenario(scenario, workload))
    assert any(f"{THREADS}=1" in note for note in results.notes) == noted
