"""The time and memory that `calibrate` takes over a long power export."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

HEADER = "Time (ms),Main Avg Current (mA),Main Avg Power (mW),Main Avg Voltage (V)\n"
CALIBRATE = """
import atexit, sys
from profiler.cli import main
from tools.benchmarks.memory import own_peak_mb

atexit.register(lambda: print(own_peak_mb(), file=sys.stderr))
main()
"""


def write_export(path, megabytes):
    """5,000 samples a second, of 1 W and 3 W in turn."""
    with path.open("w") as file:
        written = file.write(HEADER)
        step = 0
        while written < megabytes * 1e6:
            written += file.write(f"{step * 0.2:.2f},250.000,1000.000,4.00\n")
            written += file.write(f"{step * 0.2 + 0.2:.2f},750.000,3000.000,4.00\n")
            step += 2


def calibrated(folder, megabytes):
    """The peak memory in MB, and the seconds taken."""
    export = folder / "export.csv"
    write_export(export, megabytes)
    flags = ["--from", export, "--set=device=pixel4", "--out", folder / "out.yaml"]
    flags += ["--force", "--json"]
    command = [sys.executable, "-c", CALIBRATE, "calibrate", "one-measurement", *flags]
    start_s = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    seconds = time.perf_counter() - start_s
    assert abs(json.loads(done.stdout)["power"]["mean_w"] - 2) < 1e-6
    return float(done.stderr.split()[-1]), seconds


def figures(quick=False):
    size = 20 if quick else 100
    with TemporaryDirectory() as folder:
        small_mb, _ = calibrated(Path(folder), 0.1)
        large_mb, seconds = calibrated(Path(folder), size)
    gained_mb = large_mb - small_mb
    what = f"A power export of {size} MB"
    return [
        (f"{what}: peak memory, MB", large_mb, "", None),
        (f"{what}: more than for 0.1 MB, MB", gained_mb, "at most 20", gained_mb <= 20),
        (f"{what}: seconds", seconds, "", None),
    ]
