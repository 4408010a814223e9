import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The outside data beside the checkout, which may not be committed."""
    if not SHARED.is_dir():
        if os.environ.get("SPLITWATT_REQUIRE_SHARED"):
            pytest.fail("../shared is missing")
        pytest.skip("needs the outside data in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def no_user_data(tmp_path_factory, monkeypatch):
    """Keep the tests away from the datasets of whoever runs them."""
    monkeypatch.setenv("SPLITWATT_DATA", str(tmp_path_factory.mktemp("data")))
