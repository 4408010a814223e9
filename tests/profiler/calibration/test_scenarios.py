"""The path from a user's files to a fitted scenario, and on to a decision."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import profiler
from devices.specs.base import Source
from profiler.calibration.changes import SettingChange, applied
from profiler.calibration.linear_fit import costs_of
from tests.profiler.logs import printed

BLACKBOX = "device: pixel6\nmodel: {kind: blackbox, input: 1 kB, output: 1 kB}\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_change_brings_its_source_to_a_scenario_or_a_machine():
    source = Source(basis="measured", source="A meter", range=(0.9, 1.1))
    scenario = profiler.load_scenario({})
    changed = applied(scenario, [SettingChange("device.idle", 0.25, source)]).device
    assert (changed.idle_w, changed.source_of("idle")) == (0.25, source)
    assert changed == applied(scenario.device, [SettingChange("idle", 0.25, source)])


def test_the_linear_fit_weighs_rows_by_their_scales_and_gives_no_negative_cost():
    ones = np.ones((2, 1))
    assert costs_of(ones, [1, 3])[0] == approx([2])
    assert costs_of(ones, [1, 3], [1, 3])[0] == approx([(1 + 1 / 3) / (1 + 1 / 9)])
    assert costs_of(np.array([[1.0, 0], [1, 1]]), [3, 1])[0] == approx([2, 0])


@pytest.mark.parametrize(
    ("settings", "status", "times_s"),
    [
        ([], 0, [0.04]),
        (["--set", "model.measured=[{device: pixel4, latency: 90 ms}]"], 0, [0.09, 0.04]),
        (["--set", "model.measured=[{device: pixel4, latency: soon}]"], 2, None),
    ],
)
def test_a_blackbox_may_lack_a_time_but_keeps_any_that_it_has(command, settings, status, times_s):
    Path("s.yaml").write_text(BLACKBOX)
    Path("b.log").write_text(printed.ORT)
    line = ["calibrate", "s.yaml", "--from", "b.log", "--out", "f.yaml", *settings]
    assert command(*line)[0] == status
    if times_s:
        measured = profiler.load_scenario("f.yaml").model.measured
        assert [one.latency_s for one in measured] == approx(times_s)


@pytest.mark.slow
def test_a_fitted_power_reaches_the_users_of_that_phone(command):
    """0.9 J every 10 s is an eighth of a pixel8's battery a day, and 70% of the users have one."""
    onnx = pytest.importorskip("onnx")
    shutil.copy(Path(onnx.__path__[0], "backend/test/data/light/light_squeezenet.onnx"), "m.onnx")
    Path("m.csv").write_text("strategy,latency_s,energy_j\ndevice,0.0132,0.9\n")
    assert command("init", "m.onnx")[0] == 0
    assert command("calibrate", "m.yaml", "--from", "m.csv", "--out", "f.yaml")[0] == 0
    status, out, _ = command("decide", "f.yaml", "--set", "strategies=[device]", "--check")
    assert status == 3
    assert "pixel8 and lte (battery a day 12.5%)" in " ".join(out.split())


def test_a_log_for_a_pipeline_is_refused_with_a_setting_that_works(command):
    Path("b.log").write_text(printed.ORT)
    line = ["calibrate", "detect-and-classify", "--from", "b.log", "--out", "f.yaml"]
    status, _, errors = command(*line)
    assert (status, Path("f.yaml").exists()) == (2, False)
    setting = shlex.split(errors.partition("--set")[2])[0]
    stage = profiler.load_scenario("detect-and-classify", [setting]).model.stages[0]
    assert [one.latency_s for one in stage.measured] == [0.012]
