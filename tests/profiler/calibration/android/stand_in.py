"""A stand-in phone, which speaks the adb device protocol on loopback.

Its commands run in this machine's real shell, with /data, /proc and /sys moved under a folder.
Its clock is a file, which only `sleep` and the benchmark move on, so no test waits.
"""

import json
import re
import shlex
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

CPUS = "/sys/devices/system/cpu"
PROGRAMS = Path(__file__).with_name("programs.py")


def program(name):
    return f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", str(PROGRAMS), name])} "$@"\n'


class StandIn:
    def __init__(self, root, authorised=True):
        self.root = root
        self.authorised = authorised
        self.pull_at = None
        """The cable is pulled at the first command that has this text."""
        self.commands = []
        self.pushed = []
        self.state = {"rails": {}, "logs": {}, "runs": [], "seconds": 100.0}
        self.path("/data/local/tmp").mkdir(parents=True)
        self.write("/proc/uptime", "100.00 0.00\n")
        self.write("/bin/getprop", f"#!/bin/sh\ncat {root}/getprop\n")
        self.write("/bin/dumpsys", f'#!/bin/sh\ncat {root}/dumpsys/"${{1%/*}}"\n')
        self.write("/bin/sleep", program("sleep"))
        self.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.serial = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.link = None
        threading.Thread(target=self.serve, daemon=True).start()

    def path(self, path):
        return self.root / path.lstrip("/")

    def write(self, path, content):
        file = self.path(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        file.chmod(0o755)

    def set(self, **state):
        """Before a test's command. programs.py explains the keys."""
        self.state |= state
        self.write("/state.json", json.dumps(self.state))
        subprocess.run([self.path("/bin/sleep"), "0"], cwd=self.root, check=True)

    @property
    def runs(self):
        """The flags of each run of the benchmark."""
        return json.loads(self.path("/state.json").read_text())["runs"]

    def unplug(self):
        for one in filter(None, (self.listener, self.link)):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def send(self, kind, first, second, data=b""):
        word = int.from_bytes(kind, "little")
        head = struct.pack("<6I", word, first, second, len(data), sum(data), word ^ 0xFFFFFFFF)
        self.link.sendall(head + data)

    def serve(self):
        with suppress(OSError):
            self.link, _ = self.listener.accept()
            self.link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            syncs = {}
            with self.link.makefile("rb") as stream:
                while len(head := stream.read(24)) == 24:
                    kind, theirs, _, size = struct.unpack("<4s3I", head[:16])
                    self.answer(kind, theirs, stream.read(size), syncs)

    def answer(self, kind, number, data, syncs):
        """A stream has the same number on both sides."""
        if kind == b"CNXN" and self.authorised:
            self.send(
                b"CNXN", 0x01000000, 1 << 18, b"device::ro.product.name=stand_in;features=cmd"
            )
        elif kind == b"CNXN" or (kind == b"AUTH" and number == 2):  # 2 is a signature
            self.send(b"AUTH", 1, 0, bytes(20))
        elif kind == b"OPEN":
            service, _, command = data.rstrip(b"\0").decode().partition(":")
            self.send(b"OKAY", number, number)
            if service == "sync":
                syncs[number] = b""
                return
            if output := self.shell(command):
                self.send(b"WRTE", number, number, output)
            self.send(b"CLSE", number, number)
        elif kind == b"WRTE":
            self.send(b"OKAY", number, number)
            syncs[number] += data
            if reply := self.sync(syncs[number]):
                syncs[number] = b""
                self.send(b"WRTE", number, number, reply)

    def shell(self, command):
        self.commands.append(command)
        if self.pull_at and self.pull_at in command:
            self.unplug()
            return b""
        moved = re.sub(r"(?<=[ =])(?=/(data|proc|sys)/)|^(?=/data/)", str(self.root), command)
        done = subprocess.run(
            ["/bin/sh", "-c", moved],
            cwd=self.root,
            env={"PATH": f"{self.root}/bin:/usr/bin:/bin"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return done.stdout.replace(bytes(self.root), b"")

    def sync(self, data):
        """The reply to a request, once all of it has come."""
        parts = []
        while len(data) >= 8:
            kind, size = struct.unpack("<4sI", data[:8])
            if kind == b"DONE":
                self.write(parts[0].decode().rpartition(",")[0], b"".join(parts[1:]))
                self.pushed.append(b"".join(parts[1:]))
                return b"OKAY" + bytes(4)
            if len(data) < 8 + size:
                break
            parts.append(data[8 : 8 + size])
            data = data[8 + size :]
            if kind == b"STAT":
                file = self.path(parts[0].decode())
                facts = (
                    (file.stat().st_mode, file.stat().st_size, 1) if file.exists() else (0, 0, 0)
                )
                return b"STAT" + struct.pack("<3I", *facts)
        return None
