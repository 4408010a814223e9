import json
from types import SimpleNamespace

import pytest

MODEL = {"kind": "llm", "name": "mine", "parameters": 10**9, "bits": 4, "kv_per_token": 0}
RATES = {"cpu": {"memory_rate": "20 GB/s", "mac": "1 ps", "power": "4 W"}}
SCENARIO = {
    "device": {"base": "pixel4", "language": RATES},
    "server": {"base": "ideal", "memory": "10 GB", "language": RATES},
    "link": "lte",
    "model": MODEL | {"prompt_tokens": 100, "answer_tokens": 5},
    "workload": {"inferences": 4, "interval": "0 s", "loop": "closed"},
}


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLITWATT_SYSFS", str(tmp_path))
    # A bench collects garbage before each row, and the heap of a whole test run is large.
    monkeypatch.setattr("profiler.engine.measurement.bench.gc", SimpleNamespace(collect=int))
    path = tmp_path / "chat.json"
    path.write_text(json.dumps(SCENARIO))
    return path


@pytest.fixture
def measure(command, scenario):
    """Gives the exit status, the results if there are any, and the errors."""

    def run(url, *settings, flags=()):
        sets = [f"--set={setting}" for setting in settings]
        status, output, errors = command(
            "measure", scenario, "--server", url, "--json", *sets, *flags
        )
        assert "Traceback" not in errors
        return status, json.loads(output or "null"), errors

    return run
