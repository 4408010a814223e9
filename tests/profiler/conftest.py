import pytest

from tests.profiler.commands import status_of


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `profiler`, and gives its exit status, output and errors."""
    monkeypatch.delenv("SPLITWATT_TOKEN", raising=False)
    monkeypatch.setenv("COLUMNS", "120")
    return lambda *arguments: (status_of(*arguments), *capsys.readouterr())
