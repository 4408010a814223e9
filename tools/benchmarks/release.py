"""Today's speed against the first release's, in turns within one run, so that drift cancels."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

RELEASE = "dab6ef2"
CHECKOUT = Path(__file__).resolve().parents[2]
EXCHANGE = {"kind": "exchange", "request": "1 kB", "reply": "4 kB"}
SHAPE = [{"features": 561, "classes": 6}]
FLEET = {"phones": 100, "inferences": 100}
WORK = {
    "one phone, wired": (
        "simulate",
        {"link": "wired", "model": EXCHANGE, "workload": {"inferences": 10_000}},
    ),
    "100 phones, wired": ("simulate", {"link": "wired", "model": EXCHANGE, "workload": FLEET}),
    "100 phones, split on Wi-Fi": (
        "simulate",
        {"datasets": SHAPE, "strategies": ["split"], "workload": FLEET},
    ),
    "500 predicted cases": (
        "predict",
        {"datasets": SHAPE, "sweep": {"model.hidden": list(range(100, 600))}},
    ),
}
TIMER = """
import sys, time, profiler
for line in sys.stdin:
    mode, document = eval(line)
    scenario = profiler.load_scenario(document)
    start = time.process_time()
    getattr(profiler, mode)(scenario)
    print(time.process_time() - start, flush=True)
"""


def timer(folder):
    """A process that times the code in this folder."""
    return subprocess.Popen(
        [sys.executable, "-c", TIMER],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def cpu_s(process, work):
    print(work, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def figures(quick=False):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        print(f"Left out: the comparison with {RELEASE} needs git's history.", file=sys.stderr)
        return []
    found = []
    with TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder)
        with timer(folder) as then, timer(CHECKOUT) as now:
            for what, work in WORK.items():
                turns = range(5 if quick else 15)
                ratio = median(cpu_s(then, work) / cpu_s(now, work) for _ in turns)
                what = f"Speed against the first release: {what}"
                found.append((what, ratio, "at least 0.8", ratio >= 0.8))
    return found
