import os
import shutil
import subprocess

import pytest

from tests.profiler.calibration.android.stand_in import CPUS, StandIn, program
from tests.profiler.logs import printed


@pytest.fixture
def adb(tmp_path, monkeypatch, closed_port):
    """A real adb server of this test's own, which looks for no phone by itself."""
    if not shutil.which("adb"):
        pytest.skip("needs the adb command")
    for name in [name for name in os.environ if name.startswith(("ADB", "ANDROID"))]:
        monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    private = {
        "HOME": home,
        "TMPDIR": home,
        "ANDROID_ADB_SERVER_PORT": closed_port,
        "ADB_MDNS": 0,
        "ADB_EMU": 0,
        "ADB_USB": 0,
        "ADB_LOCAL_TRANSPORT_MAX_PORT": 0,
    }
    for name, value in private.items():
        monkeypatch.setenv(name, str(value))
    environment = dict(os.environ)

    def run(*arguments):
        done = subprocess.run(["adb", *arguments], env=environment, capture_output=True, timeout=60)
        return done.stdout.decode()

    run("start-server")
    yield run
    run("kill-server")


@pytest.fixture
def plug(adb, tmp_path, monkeypatch):
    """Connects a cool phone with no rails. The working folder gets a `benchmark_model`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "benchmark_model").write_text(program("benchmark"))
    phones = []

    def plugged(model="Pixel 6", tops_khz=(1800000, 2800000), authorised=True):
        phone = StandIn(tmp_path / f"phone{len(phones)}", authorised)
        phones.append(phone)
        phone.write("/getprop", f"[ro.product.model]: [{model}]\n")
        for core, khz in enumerate(tops_khz):
            for name in ("cpuinfo_max_freq", "scaling_max_freq"):
                phone.write(f"{CPUS}/cpu{core}/cpufreq/{name}", f"{khz}\n")
        phone.set(logs={"cpu": printed.tflite()})
        adb("connect", phone.serial)
        return phone

    yield plugged
    for phone in phones:
        phone.unplug()
