"""A user's own strategy, in every mode."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import profiler

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUGIN, SCENARIO = EXAMPLES / "early_exit.py", EXAMPLES / "early-exit.yaml"
QUICK = {"workload.loop": "closed", "workload.interval": "0 s"}
BLIND = """
from protocol import Plugin, Work

class Blind(Plugin):
    name, depends_on_values = "blind", False

    async def infer(self, host, x):
        return await host.step("think", Work(macs=3e6), lambda: 0)
"""

pytestmark = pytest.mark.usefixtures("no_draws")


def early(mode, settings=()):
    results = mode(
        profiler.load_scenario(SCENARIO, {"model.hidden": 300, **dict(settings)}, plugins=[PLUGIN])
    )
    assert not results.errors
    return results


def test_it_saves_most_requests_and_keeps_its_accuracy():
    _, server, ours = early(profiler.simulate).rows
    assert 0.1 < ours["bytes_down"] / server["bytes_down"] < 0.6
    assert ours["energy_j"]["mean"] < 0.6 * server["energy_j"]["mean"]
    assert ours["accuracy"] > server["accuracy"] - 0.03


@pytest.mark.slow
def test_it_does_the_same_live():
    simulated, measured = (
        early(mode, QUICK).rows[2] for mode in (profiler.simulate, profiler.measure)
    )
    assert all(
        measured[key] == simulated[key]
        for key in ("accuracy", "bytes_up", "bytes_down", "completed")
    )


def test_predict_simulates_it_and_says_so():
    predicted, simulated = early(profiler.predict), early(profiler.simulate)
    assert predicted.rows[2]["mode"] == "simulated"
    assert predicted.rows[2]["latency_s"] == simulated.rows[2]["latency_s"]
    assert any("simulated, not predicted" in note for note in predicted.notes)


def test_it_cannot_run_on_a_shape_alone():
    with pytest.raises(profiler.InputError, match="needs a trained model and datasets with rows"):
        early(profiler.predict, {"dataset.features": 100})


def test_a_strategy_that_never_looks_at_values_is_priced(tmp_path):
    (tmp_path / "blind.py").write_text(BLIND)
    scenario = {"datasets": [{"features": 9, "classes": 2}], "strategies": ["blind"]}
    (row,) = profiler.predict(
        profiler.load_scenario(scenario, plugins=[tmp_path / "blind.py"])
    ).rows
    assert (row["mode"], row["latency_s"]["mean"]) == (
        "predicted",
        pytest.approx(3e6 * 3.333e-9 + 2e-6),
    )


def test_neither_a_scenario_nor_its_results_can_load_code():
    resolved = early(profiler.predict).scenario
    assert "early_exit.py" not in json.dumps(resolved)
    with pytest.raises(profiler.InputError, match="--plugin FILE"):
        profiler.load_scenario(resolved)
    for key in ("plugins", "_plugins"):
        with pytest.raises(profiler.InputError, match="unknown key"):
            profiler.load_scenario({key: [str(PLUGIN)]})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\n1 / 0\n", r"bad\.py, line 2: ZeroDivisionError"),
        ("def (\n", "SyntaxError"),
        ("", "defines no strategy"),
    ],
)
def test_a_broken_plugin_is_named(tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(profiler.InputError, match=message):
        profiler.load_scenario(plugins=[tmp_path / "bad.py"])


@pytest.mark.slow
def test_an_installed_strategy_needs_no_flag(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(BLIND)
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[splitwatt.strategies]\nblind = mine:Blind\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = [
        sys.executable,
        "-m",
        "profiler",
        "predict",
        "activity-lte",
        "--set",
        "strategies=[blind]",
        "--json",
    ]
    (row,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["results"]
    assert (row["strategy"], list(row["latency_parts_s"])) == ("blind", ["think"])
