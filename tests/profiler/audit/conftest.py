import pytest

from profiler.audit.parties import prepare
from profiler.audit.scores import run_audit


@pytest.fixture(scope="session")
def digits():
    return prepare("digits", queries=600, seed=1)


@pytest.fixture(scope="session")
def digits_audit(digits):
    return run_audit(digits, ["server", "split", "masked", "device"])
