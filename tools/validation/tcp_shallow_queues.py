"""Measures new draws of shallow-queue cases on real Linux TCP, in the ranges of reference/tcp.csv.

The method is that file's, but for one thing: warm-up exchanges have the same pause before them as the rest, as in
a scenario. All processes run at real-time priority, since a late acknowledgement makes a burst that a queue then drops.

As root: python tools/validation/tcp_shallow_queues.py SHAPED_LINK SEED COUNT > FILE
reference/tcp-new-draws.csv has 60 from each of the seeds 1 and 2, on Linux 7.3.0 in a shared virtual machine.
"""

import csv
import json
import math
import shlex
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

ADDRESS = ("192.0.2.2", 8765)  # shaped-link's own server, in a network namespace that it makes
SAMPLES, WARMUP, AT_ONCE = 5, 5, 2


def log_uniform(random, low, high, digits=None):
    """A rounded number between `low` and `high`, whose logarithm is uniform."""
    return round(math.exp(random.uniform(math.log(low), math.log(high))), digits)


def draw(seed, number):
    random = Random(f"{seed} {number}")
    between = partial(log_uniform, random)
    mode = ("new", "warm", "idle")[number % 3]
    return {
        "case": f"shallow-{seed}-{number:03}",
        "set": "shallow",
        "mode": mode,
        "rtt_ms": between(4, 120, 1),
        "up_mbit_s": between(3, 50, 2),
        "down_mbit_s": between(1, 100, 2),
        "queue_pkts": between(10, 60),
        "loss_pct": 0,
        "request_bytes": between(100_000, 600_000),
        "reply_bytes": between(400, 50_000),
        "warmup_exchanges": 0 if mode == "new" else WARMUP,
        "pause_s": between(2, 3, 2) if mode == "idle" else 0.0,
    }


def read(connection, size):
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while size and (data := connection.recv(size)):
        size -= len(data)
    return not size


def serve(case):
    with socket.create_server(ADDRESS) as listener:
        while True:
            with listener.accept()[0] as connection:
                while read(connection, case["request_bytes"]):
                    connection.sendall(bytes(case["reply_bytes"]))


def ask(case):
    times_ms, connection = [], None
    for _ in range(case["warmup_exchanges"] + SAMPLES):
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
            time.sleep(0.3)
    print(json.dumps(times_ms[-SAMPLES:]))


def measured(tool, case):
    flags = {
        "rtt-ms": "rtt_ms",
        "up-mbit": "up_mbit_s",
        "down-mbit": "down_mbit_s",
        "queue": "queue_pkts",
    }
    command = [
        "chrt",
        "--fifo",
        "10",
        sys.executable,
        tool,
        *(f"--{flag}={case[key]}" for flag, key in flags.items()),
    ]
    for flag, role in (("--server", "serve"), ("--client", "ask")):
        command += [
            flag,
            shlex.join(["chrt", "--fifo", "20", sys.executable, __file__, role, json.dumps(case)]),
        ]
    times_ms = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    figures = {
        "min_ms": min(times_ms),
        "mean_ms": statistics.mean(times_ms),
        "max_ms": max(times_ms),
    }
    return case | {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    if sys.argv[1] in ("serve", "ask"):
        {"serve": serve, "ask": ask}[sys.argv[1]](json.loads(sys.argv[2]))
    else:
        tool, seed, count = sys.argv[1:]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            rows = list(
                pool.map(lambda number: measured(tool, draw(seed, number)), range(int(count)))
            )
        writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
