"""A write that fails, or a kill among the writes, loses nothing."""

import errno
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.profiler.cli.test_devices import XML
from tests.profiler.commands import status_of

SCENARIO = """
model: {kind: exchange, request: 1 kB, reply: 1 kB}
workload: {inferences: 3, interval: 10 ms}
require: {latency_p95: 10 s}
"""
RUNS = {
    "run": "run s.yaml --jobs 1 --out r --inferences --trace",
    "predict": "predict s.yaml --jobs 1 --out r",
    "measure": "measure s.yaml --out r --inferences",
    "decide": "decide s.yaml --jobs 1 --out r",
}
OTHER = " --set link=lte"
KILLED_AS_RESULTS_APPEAR = """
import os, signal
from profiler.cli import main

def replace(old, new, real=os.replace):
    real(old, new)
    if str(new).endswith("results.json"):
        os.kill(os.getpid(), signal.SIGKILL)

os.replace = replace
main()
"""


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.yaml").write_text(SCENARIO)
    Path("p.xml").write_text(XML)
    Path("c.csv").write_text("model.hidden,strategy,latency_ms\n1000,device,0.9\n4000,device,3.5\n")


def status(line):
    return status_of(*line.split())


def files(folder="."):
    found = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in found if ".sqlite" not in path.name}


def process(line, **options):
    command = [sys.executable, "-m", "profiler", *line.split()]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, text=True, check=False, **options)


def fails_to_write(line, name, capsys):
    """Run the command on a disk that fills up at the file of this name."""
    real = os.fsync

    def fsync(descriptor):
        for path in Path().rglob(f"*{name}*"):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    before = files()
    capsys.readouterr()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert status(line) == (1 if line.startswith("audit") else 2)
    assert f"{name}: cannot be written: No space left" in capsys.readouterr().err
    assert files() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("run", "results.json report.html .svg .png results.csv inferences.csv trace.json"),
        ("predict", "results.csv"),
        ("measure", "inferences.csv"),
        ("decide", "decision.json results.csv"),
    ],
)
def test_a_forced_run_that_cannot_write_keeps_the_earlier_one(command, names, capsys):
    assert status(RUNS["run"]) == 0
    for name in names.split():
        fails_to_write(RUNS[command] + OTHER + " --force", name, capsys)
    assert status(RUNS[command] + OTHER) == 0
    assert json.loads(Path("r/results.json").read_text())["scenario"]["link"]["name"] == "lte"
    assert Path("r/trace.json").exists() == (command == "run")


@pytest.mark.slow
@pytest.mark.parametrize("command", RUNS)
def test_a_summary_that_cannot_be_written(command, capsys):
    Path("s.md").write_text("earlier")
    fails_to_write(f"{command} s.yaml --summary s.md --force", "s.md", capsys)


@pytest.mark.slow
def test_a_report_that_cannot_be_written(capsys):
    assert status(RUNS["predict"]) == 0
    with Path("r/report.html").open("a") as page:
        page.write("earlier")
    fails_to_write("report r", "results.csv", capsys)
    fails_to_write("report r r --out both", "report.html", capsys)
    fails_to_write("report r r --summary s.md", "s.md", capsys)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("init f.yaml", "f.yaml"),
        ("init f.yaml", "scenario.schema.json"),
        ("init iris --out f.yaml", "f.yaml"),
        ("devices import p.xml --out f.yaml", "f.yaml"),
        ("calibrate activity-lte --from c.csv --out f.yaml", "f.yaml"),
    ],
)
def test_a_file_that_cannot_be_replaced_stays(line, name, capsys):
    Path("f.yaml").write_text("earlier: 1")
    fails_to_write(f"{line} --force", name, capsys)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["audit.json", "audit.png"])
def test_an_audit_that_cannot_be_written(name, capsys):
    Path("a").mkdir()
    Path("a/audit.json").write_text("earlier")
    fails_to_write("audit digits --strategy server --queries 50 --out a --force", name, capsys)


@pytest.mark.slow
@pytest.mark.parametrize("limit", [0, 6_000, 30_000])
def test_a_limit_on_the_size_of_files(limit):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert status(RUNS["run"]) == 0
    before = files()
    ended = process(RUNS["run"] + OTHER + " --force", preexec_fn=set_limit)
    assert ended.returncode == 2
    assert ended.stderr.startswith("error: r/")
    assert "cannot be written" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert files() == before


@pytest.mark.parametrize("command", [*RUNS, "calibrate"])
def test_a_folder_that_cannot_be_made(command, capsys):
    assert status(f"{command} s.yaml --out c.csv/inner/r") == 2
    assert "error: c.csv/inner" in capsys.readouterr().err


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_folder_that_is_read_only(capsys):
    Path("r").mkdir(mode=0o555)
    assert status(RUNS["predict"]) == 2
    assert "r/cases.sqlite: cannot be written" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    ["--help", "scenarios --json", "datasets list", "accuracy iris --hidden 5", "predict s.yaml"],
)
def test_standard_output_that_nobody_reads(line):
    reading, writing = os.pipe()
    os.close(reading)
    ended = process(line, stdout=writing)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "name"),
    [(RUNS["predict"], "results.json"), ("audit iris --strategy device --out r", "audit.json")],
)
def test_files_are_written_though_nobody_reads_the_answer(line, name):
    reading, writing = os.pipe()
    os.close(reading)
    ended = process(line, stdout=writing)
    os.close(writing)
    assert ended.returncode == 141
    assert Path("r", name).exists()


def test_a_link_stays_a_link():
    Path("real.yaml").write_text("earlier")
    Path("f.yaml").symlink_to("real.yaml")
    assert status("devices import p.xml --out f.yaml --force") == 0
    assert Path("f.yaml").is_symlink()
    assert "version: 1" in Path("real.yaml").read_text()


def states_of(line):
    """Run the command, and copy its folder as a kill would leave it at each step of its writing."""
    states = []
    counts = [0]

    def copying(real):
        def step(*arguments):
            # The figures are all written alike, so the first stands for the rest.
            figures = len(list(Path("r/figures").glob("*")))
            is_figure = "figures" in str(arguments) or figures > counts[-1]
            counts.append(figures)
            if not is_figure or figures == 1 or "/01-" in str(arguments):
                states.append(shutil.copytree("r", f"state-{len(states)}"))
            return real(*arguments)

        return step

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", copying(os.replace))
        patch.setattr(os, "fsync", copying(os.fsync))
        assert status(line) == 0
    return states


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "is_forced"),
    [("run", False), ("predict", True), ("decide", False), ("measure", False)],
)
def test_a_run_that_is_killed_at_any_step_of_finishing_resumes(command, is_forced):
    if is_forced:
        assert status(RUNS["run"] + OTHER) == 0
    states = states_of(RUNS[command] + " --force" * is_forced)
    expected = files("r")
    rows = json.loads(expected[Path("r/results.json")])["results"]
    assert len(states) >= 8
    for state in states:
        shutil.rmtree("r")
        Path(state).rename("r")
        assert status(RUNS[command]) == 0
        assert files("r").keys() == expected.keys()
        assert json.loads(Path("r/results.json").read_text())["results"] == rows


@pytest.mark.slow
@pytest.mark.parametrize("name", ["run", "measure"])
def test_a_run_that_is_killed_as_its_results_appear_resumes(name):
    command = [sys.executable, "-c", KILLED_AS_RESULTS_APPEAR, *RUNS[name].split()]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert status(RUNS[name]) == 0


def test_the_command_that_calibrate_offers_runs_from_a_name_with_a_space(command, tmp_path):
    measured = tmp_path / "m.csv"
    measured.write_text("strategy,latency_s\nserver,0.05\n")
    scenario = tmp_path / "app.yaml"
    scenario.write_text("model: {kind: exchange}\nlink: wired\nworkload: {inferences: 3}\n")
    fit = ["--from", measured, "--fit", "link.rtt", "--out", tmp_path / "my fit.yaml"]
    output = command("calibrate", scenario, *fit)[1]
    offered = output.partition("Run it with: profiler ")[2]
    assert command(*shlex.split(offered.replace("\n", " ")))[0] == 0
