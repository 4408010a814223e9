"""Looking something up is quick because it imports nothing heavy."""

import subprocess
import sys

import pytest

HEAVY = {"numpy", "scipy", "pandas", "sklearn", "matplotlib", "pint", "dask", "simpy"}
SCRIPT = """
import atexit, sys
from profiler.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


@pytest.mark.parametrize(
    ("line", "also_unwanted"),
    [
        ("--help", {"pydantic", "yaml"}),
        ("devices list", set()),
        ("devices show pixel6", set()),
        ("datasets list", {"yaml"}),
        ("scenarios", set()),
    ],
)
def test_a_lookup_imports_nothing_heavy(line, also_unwanted, tmp_path, monkeypatch):
    monkeypatch.setenv("SPLITWATT_DATA", str(tmp_path))
    command = [sys.executable, "-c", SCRIPT, *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(done.stderr.split())
    assert "profiler.cli" in imported
    assert imported & (HEAVY | also_unwanted) == set()


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["quickstart", "activity-lte"])
def test_a_prediction_on_a_steady_link_imports_only_what_it_needs(scenario):
    command = [sys.executable, "-c", SCRIPT, "predict", scenario, "--set", "link.vary=false"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert set(done.stderr.split()) & HEAVY == {"numpy", "simpy"}
