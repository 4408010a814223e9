import json
from pathlib import Path

import pytest

import profiler
from profiler.analysis.unused_settings import unused_settings


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start(command):
    """Runs `init`, and gives its JSON and the scenario that it wrote."""

    def run(*arguments):
        status, out, errors = command("init", "--json", *arguments)
        assert status == 0, errors
        told = json.loads(out)
        scenario = profiler.load_scenario(Path(told["file"]).absolute())
        assert unused_settings(scenario, "predict") == []
        return told, scenario

    return run


@pytest.fixture
def refusal(command):
    """Runs `init`, checks that it exits with 2 and changes nothing, and gives its error."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    def run(*arguments):
        before = contents()
        status, out, errors = command("init", *arguments)
        assert (status, out) == (2, "")
        assert contents() == before
        return errors

    return run
