"""An entry in the table of metrics is all that tables, wording, pictures and flags need."""

import json
import subprocess
import sys

import pytest

import profiler

# It runs in a process of its own, so that the table grows before any other module reads it.
WITH_A_NEW_METRIC = """
import sys
from pathlib import Path

from rich.console import Console

from devices.specs.units import SIZE
from profiler.results import metrics

memory = metrics.Metric(
    name="memory", heading="peak memory", quantity=SIZE, field="memory_bytes",
    better="leaner", best="leanest",
)
metrics.METRICS[memory.name] = memory
metrics.JUDGED += (memory,)
metrics.SEARCHABLE += (memory,)

from profiler import load_results
from profiler.cli import app
from profiler.report.page import write_report
from profiler.report.run import Run
from profiler.report.terminal import show
from profiler.report.contents import document_of
from profiler.report.document import Level

folder = Path(sys.argv[1])
run = Run(load_results(folder), "trial")
show(Console(width=200), document_of(run, Level.DETAILS))
write_report([run], folder)
app(["crossover", "--help"])
"""


@pytest.fixture
def shown(tmp_path):
    folder = tmp_path
    results = profiler.predict(profiler.load_scenario("", {"strategies": ["device", "split"]}))
    device, split = results.rows
    device["memory_bytes"] = 6e6
    split["memory_bytes"] = 2e6
    contest = {"winner": "split", "best": "split", "runner_up": "device", "ratio": 3.0}
    results.verdicts[0]["memory"] = contest
    flip = {
        "case": {},
        "dataset": device["dataset"],
        "strategy": "split",
        "metric": "memory",
        "over": "model.hidden",
        "searched": [10, 1000],
        "range": None,
        "at": 50,
        "below": "device",
        "above": "split",
        "confirmed": True,
        "because": None,
    }
    results.crossovers = [flip]
    (folder / "results.json").write_text(json.dumps(results.to_dict()))
    command = [sys.executable, "-c", WITH_A_NEW_METRIC, folder]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    return " ".join(ended.stdout.split()), folder


@pytest.mark.slow
def test_a_new_metric_reaches_the_terminal_the_flag_and_the_report(shown):
    terminal, folder = shown
    assert "memory result" in terminal
    assert " 6 MB " in terminal
    assert "3x leaner" in terminal
    assert "device is leaner below 50 neurons; above that, split is leaner." in terminal
    listed = "latency, energy, memory, latency_p95 or first_token. The first three are the default."
    assert listed in terminal
    page = (folder / "report.html").read_text()
    assert "split is 3x leaner than device" in page
    assert '<th class="figure">peak memory</th>' in page
    assert ">Peak memory</text>" in page
