import sys

import pytest

from profiler.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `profiler` in this process. Gives its status, output and errors, with lines unwrapped."""
    monkeypatch.delenv("SPLITWATT_TOKEN", raising=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["profiler", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *(" ".join(text.split()) for text in capsys.readouterr())

    return run
