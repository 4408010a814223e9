"""One phone, reached through the adb server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import SubprocessError
from typing import NamedTuple

from adbutils import AdbClient, AdbDevice, AdbError

from profiler.base.errors import InputError, RunError

FOLDER = "/data/local/tmp/splitwatt-calibrate"
"""All that is put on the phone lies here, under names of our own."""
_SILENCE_S = 600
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
    """Its shell, and a folder on it."""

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
