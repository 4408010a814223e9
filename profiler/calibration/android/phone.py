"""One phone, reached through the adb server."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import SubprocessError
from typing import NamedTuple

from adbutils import AdbClient, AdbDevice, AdbError

from profiler.base.errors import InputError, RunError

FOLDER = "/data/local/tmp/splitwatt-calibrate"
"""All that is put on the phone lies here, under names of our own."""
_SILENCE_S = 600
_CAPPED = 0.9
"""A core that may reach less than this share of its top clock is held down."""
_REST_S = 10
_RESTS = 3
_CURES = {
    "unauthorized": "is unauthorised; unlock it, and accept the prompt to allow USB debugging",
    "no": "may not be opened by your user; add a udev rule for it, or join the group plugdev",
}
"""By the first word of the state that `adb devices` shows."""


class Lost(RunError):
    """The phone stopped answering."""


class ShellOutput(NamedTuple):
    """What a command printed, on both streams, and its exit status."""

    text: str
    status: int


class AdbPhone:
    """Its shell, its clocks, and a folder on it."""

    def __init__(self, device: AdbDevice) -> None:
        self._device = device

    def run(self, command: str) -> ShellOutput:
        """The caller quotes whatever in the command is not its own."""
        with self._connected():
            reply = self._device.shell2(command, timeout=_SILENCE_S)
        return ShellOutput(reply.output.replace("\r\n", "\n"), reply.returncode)

    def push(self, content: bytes, name: str) -> str:
        """Put a file in the folder, and give its path."""
        path = f"{FOLDER}/{name}"
        with self._connected():
            self._device.sync.push(content, path, check=True)
        return path

    def clocks_hz(self, name: str = "cpuinfo_max_freq") -> dict[int, float]:
        """One of cpufreq's files, for each core that lets it be read."""
        text = self.run(f"grep -H . /sys/devices/system/cpu/cpu*/cpufreq/{name}").text
        found = re.findall(rf"cpu(\d+)/cpufreq/{name}:([1-9]\d*)", text)
        return {int(core): int(khz) * 1e3 for core, khz in found}

    def sign_of_heat(self) -> str | None:
        """Clocks are capped long before the thermal status rises. Temperatures may be stale."""
        caps_hz = self.clocks_hz("scaling_max_freq")
        tops_hz = self.clocks_hz()
        share = min((caps_hz.get(core, top) / top for core, top in tops_hz.items()), default=1)
        if share < _CAPPED:
            return f"a core was capped at {share:.0%} of its top clock"
        status = re.search(r"Thermal Status: ([1-9])", self.run("dumpsys thermalservice").text)
        return f"its thermal status was {status[1]}" if status else None

    def cool(self) -> str | None:
        """Let a hot phone rest a while. Gives the sign of heat that remains."""
        for _ in range(_RESTS):
            if not self.sign_of_heat():
                return None
            self.run(f"sleep {_REST_S}")
        return self.sign_of_heat()

    @contextmanager
    def folder(self) -> Iterator[None]:
        """It is removed afterwards, with anything that a lost connection left there before."""
        made = self.run(f"mkdir -p {FOLDER}")
        if made.status:
            raise RunError(f"{FOLDER} cannot be made on the phone: {made.text.strip()}")
        try:
            yield
        finally:
            with suppress(Lost):
                self.run(f"rm -rf {FOLDER}")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        # The library asserts that a reply has come, and parses one that may be cut short.
        except (AdbError, OSError, EOFError, AssertionError, ValueError):
            raise Lost(
                f"the phone {self._device.serial} stopped answering. Check its cable and its free "
                f"space, and run this again, which also removes {FOLDER} from it"
            ) from None


def connect(serial: str | None) -> AdbPhone:
    """The phone with this serial number or that of ANDROID_SERIAL, or else the only one."""
    client = AdbClient(socket_timeout=_SILENCE_S)
    try:
        states = {one.serial: one.state for one in client.list()}
    except (AdbError, OSError, OverflowError, SubprocessError) as error:
        raise RunError(
            f"no adb server answers on port {client.port}, and none could be started ({error}). "
            "Install Android's platform tools, or Debian's package adb, and try `adb devices`"
        ) from None
    if not states:
        raise InputError("no phone is connected; plug one in, and turn on its USB debugging")
    serial = serial or os.environ.get("ANDROID_SERIAL")
    choose = f"choose one with --serial or ANDROID_SERIAL: {', '.join(states)}"
    if not serial and len(states) > 1:
        raise InputError(f"several phones are connected; {choose}")
    serial = serial or next(iter(states))
    if serial not in states:
        raise InputError(f"the phone {serial} is not connected; {choose}")
    state = states[serial]
    if state != "device":
        cure = _CURES.get(state, f"is {state}; start Android on it, and plug it in again")
        raise InputError(f"the phone {serial} {cure}")
    return AdbPhone(client.device(serial))
