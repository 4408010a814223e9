import json
import sys

import pytest

from profiler.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["profiler", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def scenario_file(tmp_path):
    def write(**keys):
        path = tmp_path / "trial.yaml"
        shape = {"name": "shape", "features": 50, "classes": 3}
        path.write_text(json.dumps({"datasets": [shape], "workload": {"inferences": 5}} | keys))
        return path

    return write
