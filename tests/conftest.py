import os
import shutil
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import pytest
from hypothesis import settings

# Set before onnxruntime is imported, here or in a process that a test starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def move_state(patch, folder):
    """Point this process, and those that it starts, at another state folder."""
    patch.setenv("XDG_STATE_HOME", str(folder))
    patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder))
    if not platformdirs.user_state_path("splitwatt").is_relative_to(folder):
        pytest.exit("the tests would write to your own state folder; upgrade platformdirs")


def pytest_configure(config):
    """Fixtures that outlast a test share one state folder."""
    folder = TemporaryDirectory(prefix="splitwatt-state-")
    config.add_cleanup(folder.cleanup)
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    move_state(patch, folder.name)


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
    """Keep the tests away from the datasets and the spent pads of whoever runs them."""
    monkeypatch.setenv("SPLITWATT_DATA", str(tmp_path_factory.mktemp("data")))
    move_state(monkeypatch, tmp_path_factory.mktemp("state"))


@pytest.fixture
def no_draws(monkeypatch):
    """Studies stop at the nominal rows, which is much quicker for a test that needs no more."""
    from profiler.analysis.evaluator import evaluate

    def nominal_only(task, use, method):
        return evaluate(task, use, method._replace(allowance=None))

    monkeypatch.setattr("profiler.analysis.study.evaluate", nominal_only)


@pytest.fixture
def little_effort(monkeypatch):
    """Quicker studies, for a test that needs neither a precise chance nor a precise capacity."""
    from profiler.analysis import population, server_capacity, study
    from profiler.analysis.draws import Allowance

    few = Allowance(usual=0.2, most=20.0, enough=10)
    monkeypatch.setattr(study, "_DRAWS", few)
    monkeypatch.setattr(study, "_DRAWS_FOR_USERS", few)
    monkeypatch.setattr(population, "_EFFORTS_FOR_ADVICE", (0.05, 0.05))
    monkeypatch.setattr(population, "_EFFORT_FOR_SERVERS", 0.05)
    monkeypatch.setattr(server_capacity, "_REQUESTS", 2000)


@pytest.fixture
def closed_port():
    """A loopback port on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        return bound.getsockname()[1]


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The files of a self-signed certificate for 127.0.0.1, and of its key."""
    if not shutil.which("openssl"):
        pytest.skip("needs the openssl command")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
    options = "-addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
    subprocess.run(
        [*command.split(), *options.split()], cwd=folder, check=True, capture_output=True
    )
    return folder / "cert.pem", folder / "key.pem"
