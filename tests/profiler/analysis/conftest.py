import pytest

from profiler.analysis import population, server_capacity, study
from profiler.analysis.draws import Allowance


@pytest.fixture
def little_effort(monkeypatch):
    """Quicker studies, for a test that needs neither a precise chance nor a precise capacity."""
    few = Allowance(usual=0.2, most=20.0, enough=10)
    monkeypatch.setattr(study, "_DRAWS", few)
    monkeypatch.setattr(study, "_DRAWS_FOR_USERS", few)
    monkeypatch.setattr(population, "_EFFORTS_FOR_ADVICE", (0.05, 0.05))
    monkeypatch.setattr(population, "_EFFORT_FOR_SERVERS", 0.05)
    monkeypatch.setattr(server_capacity, "_REQUESTS", 2000)
