import pytest

from profiler.audit.scoring import run_audit
from profiler.audit.setting import prepare


@pytest.fixture(scope="session")
def digits():
    return prepare("digits", queries=600, seed=1)


@pytest.fixture(scope="session")
def digits_audit(digits):
    return run_audit(digits, ["server", "split", "masked", "device"])
