"""Measures new draws of lossy cases on real Linux TCP. reference/METHOD.md gives the method.

As root: python -m tools.validation.tcp_lossy_links SHAPED_LINK SEED COUNT > FILE
"""

import csv
import json
import math
import runpy
import shlex
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from tools.validation.tcp_shallow_queues import ADDRESS, WARMUP, log_uniform, read

MOST_SAMPLES, MOST_S, AT_ONCE = 600, 420, 30
_SELF = [sys.executable, "-m", "tools.validation.tcp_lossy_links"]
_FLAGS = {
    "rtt-ms": "rtt_ms",
    "up-mbit": "up_mbit_s",
    "down-mbit": "down_mbit_s",
    "queue": "queue_pkts",
    "loss-pct": "loss_pct",
}


def draw(seed, number):
    random = Random(f"lossy {seed} {number}")
    between = partial(log_uniform, random)
    mode = ("new", "warm", "idle")[number % 3]
    return {
        "case": f"both-{seed}-{number:03}",
        "set": "both",
        "mode": mode,
        "rtt_ms": between(4, 120, 1),
        "up_mbit_s": between(1, 100, 2),
        "down_mbit_s": between(1, 100, 2),
        "queue_pkts": between(10, 60),
        "loss_pct": random.choice((1, 3)),
        "request_bytes": between(10_000, 600_000),
        "reply_bytes": between(400, 200_000),
        "warmup_exchanges": 0 if mode == "new" else WARMUP,
        "pause_s": between(1, 1.5, 2) if mode == "idle" else 0.0,
    }


def serve(case):
    def answer(connection):
        with connection:
            while read(connection, case["request_bytes"]):
                connection.sendall(bytes(case["reply_bytes"]))

    # A lost FIN must not keep the next connection waiting.
    with socket.create_server(ADDRESS) as listener, ThreadPoolExecutor(8) as pool:
        while True:
            pool.submit(answer, listener.accept()[0])


def ask(case):
    times_ms = []
    connection = None
    deadline_s = time.monotonic() + MOST_S
    while len(times_ms) < MOST_SAMPLES and time.monotonic() < deadline_s:
        time.sleep(case["pause_s"])
        start_s = time.perf_counter()
        if not connection:
            connection = socket.create_connection(ADDRESS)
            read(connection, 0)
        connection.sendall(bytes(case["request_bytes"]))
        read(connection, case["reply_bytes"])
        times_ms.append(1e3 * (time.perf_counter() - start_s))
        if case["mode"] == "new":
            connection = connection.close()
            time.sleep(0.1)
    times_ms = times_ms[case["warmup_exchanges"] :]
    figures = {
        "samples": len(times_ms),
        "median_ms": statistics.median(times_ms),
        "mean_ms": statistics.mean(times_ms),
        "mean_stderr_ms": statistics.stdev(times_ms) / math.sqrt(len(times_ms)),
    }
    print(json.dumps(figures))


def forward(tool):
    """Run shaped-link, and print how late it delivered packets.

    It sleeps until each packet is due instead of polling, so that many links can share a core.
    """
    names = runpy.run_path(tool)["main"].__globals__
    late_s = []

    class Timed(names["Direction"]):
        def deliver(self):
            if self.flying and self.flying[0][0] <= time.monotonic():
                late_s.append(time.monotonic() - self.flying[0][0])
                super().deliver()

    names.update(Direction=Timed, POLL_BEFORE_S=0)
    status = names["main"]()
    print(json.dumps({"forwarder_late_us": 1e6 * statistics.mean(late_s)}))
    sys.exit(status)


def measured(tool, case):
    command = ["chrt", "--fifo", "10", *_SELF, "forward", tool, f"--limit-s={2 * MOST_S}"]
    command += [f"--{flag}={case[key]}" for flag, key in _FLAGS.items()]
    command.append(f"--seed={Random(case['case']).getrandbits(31)}")
    for flag, role in (("--server", "serve"), ("--client", "ask")):
        command += [flag, shlex.join(["chrt", "--fifo", "20", *_SELF, role, json.dumps(case)])]
    for line in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines():
        case = case | {name: round(value, 2) for name, value in json.loads(line).items()}
    return case


def main(tool, seed, count):
    writer = None
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for row in pool.map(lambda number: measured(tool, draw(seed, number)), range(int(count))):
            if not writer:
                writer = csv.DictWriter(sys.stdout, list(row), lineterminator="\n")
                writer.writeheader()
            writer.writerow(row)
            sys.stdout.flush()


if __name__ == "__main__":
    if sys.argv[1] in ("serve", "ask"):
        {"serve": serve, "ask": ask}[sys.argv[1]](json.loads(sys.argv[2]))
    elif sys.argv[1] == "forward":
        tool = sys.argv[2]
        del sys.argv[1:3]
        forward(tool)
    else:
        main(*sys.argv[1:])
