"""How long each feature takes, by command and by the Python API, at a usual size and ten times that."""

import os
import resource
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, chdir
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

import profiler
from tests.protocol.processes import PROFILER, served
from tools.benchmarks import inputs
from tools.benchmarks.inputs import SCENARIO, SHAPE, inferences

LARGER = 10
MOST_GROWTH = 11


class Time(NamedTuple):
    cpu_s: float
    wall_s: float


class Times(NamedTuple):
    """Of one feature. One with no Python API has only those of the command."""

    command: Time
    large_command: Time
    api: Time | None = None
    large_api: Time | None = None


class Target(NamedTuple):
    words: str
    seconds: Callable[[Times], float]
    most_s: float


ANSWER = Target("command", lambda times: times.command.wall_s, 2)
LARGE_SWEEP = Target("API, tenfold", lambda times: times.large_api.wall_s, 5)
DECISION = Target("command's CPU", lambda times: times.command.cpu_s, 10)


class Feature(NamedTuple):
    name: str
    size: int
    unit: str
    write: Callable[[int], None]
    """Writes the input files for a size."""
    command: str
    target: Target | None = None


RUN = f"run {SCENARIO}"
PREDICT = f"predict {SCENARIO}"
DECIDE = f"decide {SCENARIO}"
CROSSOVER = f"crossover {SCENARIO} --over model.hidden"
MEASURE = f"measure {SCENARIO} --set link=wired --set workload.interval=1ms"
CALIBRATE = "calibrate activity-lte --from meter.csv --out fitted.yaml"
CLASSIFY = "classify model/device.safetensors rows.csv --server"
"""The address of a server for that model follows."""

_LLM = {"device": "pixel8", "server": "h100", "model": {"kind": "llm", "name": "llama-3.2-1b"}}
_BLACKBOX = {"base": "one-measurement", "device": "pixel6"}
_PIPELINE = {"base": "detect-and-classify"}
_FOREST = {"kind": "sklearn", "estimator": "RandomForestClassifier"}

FEATURES = (
    Feature("predict", 200, "inferences", inferences(SHAPE), PREDICT, ANSWER),
    Feature("run", 200, "inferences", inferences({"base": "activity-lte"}), RUN, ANSWER),
    Feature("decide", 100_000, "users", inputs.users, DECIDE, DECISION),
    Feature("population", 2, "segments", inputs.segments, DECIDE),
    Feature("crossover", 1, "cases", inputs.searches, CROSSOVER, ANSWER),
    Feature("sweep", 1000, "cases", inputs.predicted_sweep, PREDICT, LARGE_SWEEP),
    Feature("run-sweep", 10, "cases", inputs.lossy_sweep, RUN),
    Feature("fleet", 25, "phones", inputs.fleet, RUN),
    Feature("sessions", 2, "sessions", inputs.sessions, RUN),
    Feature("measure", 50, "inferences", inferences(SHAPE), MEASURE),
    Feature("elm", 1500, "rows", inputs.trained({"kind": "elm"}), RUN, ANSWER),
    Feature("sklearn", 500, "rows", inputs.trained(_FOREST), RUN),
    Feature("layers", 100, "layers", inputs.layer_table, PREDICT, ANSWER),
    Feature("onnx", 100, "layers", inputs.onnx_file, PREDICT, ANSWER),
    Feature("tflite", 60, "layers", inputs.tflite_file, PREDICT, ANSWER),
    Feature("blackbox", 200, "inferences", inferences(_BLACKBOX), PREDICT, ANSWER),
    Feature("pipeline", 140, "inferences", inferences(_PIPELINE), PREDICT, ANSWER),
    Feature("llm", 200, "answers", inferences(_LLM), PREDICT, ANSWER),
    Feature("watch", 200, "inferences", inferences({"base": "activity-watch"}), PREDICT, ANSWER),
    Feature("init", 60, "layers", inputs.tflite_file, "init model.tflite", ANSWER),
    Feature("calibrate", 3, "rows", inputs.measurements, CALIBRATE),
    Feature("out", 2, "cases", inputs.searches, f"{PREDICT} --out stored"),
    Feature("report", 2, "cases", inputs.stored_run, "report stored"),
    Feature("datasets", 5000, "rows", inputs.rows, "datasets show rows.csv"),
    Feature("train", 1500, "rows", inputs.rows, "train rows.csv --out model"),
    Feature("classify", 200, "rows", inputs.deployment, CLASSIFY),
    Feature("accuracy", 300, "rows", inputs.rows, "accuracy rows.csv --hidden 100"),
    Feature("audit", 300, "rows", inputs.rows, "audit rows.csv"),
)

API = {
    RUN: partial(profiler.simulate, draws=True),
    PREDICT: partial(profiler.predict, draws=True),
    DECIDE: profiler.decide,
    CROSSOVER: partial(profiler.find_crossovers, over="model.hidden", ranges=True),
}
"""What does the same as a command. It is timed with the loading of its scenario."""


def timed(work):
    """The CPU time takes in that of any child processes."""

    def now():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return Time(sum(one.ru_utime + one.ru_stime for one in usages), time.perf_counter())

    start = now()
    work()
    end = now()
    return Time(end.cpu_s - start.cpu_s, end.wall_s - start.wall_s)


def run_command(words):
    """In a new process, with the cached bytecode that an installed package has."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run([*PROFILER, *words], capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"profiler {' '.join(words)}: {done.stderr}")


def times_at(feature, size):
    """Of the command, and of the API if there is one."""
    with TemporaryDirectory() as folder, chdir(folder), ExitStack() as servers:
        feature.write(size)
        words = feature.command.split()
        if feature.command == CLASSIFY:
            _, urls = servers.enter_context(served("model/server.safetensors"))
            words.append(urls["websocket"])
        call = API.get(feature.command)
        by_command = timed(lambda: run_command(words))
        return by_command, call and timed(lambda: call(profiler.load_scenario(SCENARIO)))


def line_of(feature):
    """Its line of the table, and whether it misses a target."""
    command, api = times_at(feature, feature.size)
    large_command, large_api = times_at(feature, LARGER * feature.size)
    cells = [feature.name, f"{feature.size:,} {feature.unit}"]
    misses = []
    for usual, large in ((command, large_command), (api, large_api)):
        if usual is None:
            cells += [""] * 3
            continue
        growth = large.cpu_s / usual.cpu_s
        misses.append(growth > MOST_GROWTH)
        cells += [f"{one.cpu_s:.2f} / {one.wall_s:.2f}" for one in (usual, large)]
        cells.append(f"{growth:.1f}{' MISSED' * misses[-1]}")
    verdict = ""
    if feature.target:
        words, seconds, most_s = feature.target
        misses.append(seconds(Times(command, large_command, api, large_api)) > most_s)
        verdict = f"{words}: {most_s} s{' MISSED' * misses[-1]}"
    return f"| {' | '.join(cells)} | {verdict} |", any(misses)


def print_table(names=()):
    """Time the features of these names, or all, and return how many miss a target."""
    run_command(["predict", "quickstart"])  # caches the bytecode
    profiler.simulate(profiler.load_scenario({"datasets": ["iris"]}), explain=True)  # imports
    print("Times are CPU seconds / wall seconds. Growth is that of the CPU time.\n")
    print("| Feature | Size | Command | Tenfold | Growth | API | Tenfold | Growth | Target |")
    print("|---|---|--:|--:|--:|--:|--:|--:|---|")
    missed = 0
    for feature in FEATURES:
        if feature.name in names or not names:
            line, is_missed = line_of(feature)
            print(line, flush=True)
            missed += is_missed
    return missed
