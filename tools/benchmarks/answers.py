"""How long a user waits: for predictions, searches, commands and parallel sweeps. These are wall-clock times."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import profiler

SHAPE = {"datasets": [{"name": "har", "features": 561, "classes": 6}]}


def wall_s(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_s(*arguments):
    command = [sys.executable, "-m", "profiler", *arguments]
    return wall_s(lambda: subprocess.run(command, capture_output=True, check=True))


def sweep_s(jobs, cases):
    seeds = ",".join(map(str, range(cases)))
    settings = [
        "model={kind: exchange}",
        "link.loss=1%",
        "workload.inferences=1000",
        f"sweep.seed=[{seeds}]",
    ]
    scenario = profiler.load_scenario("", settings)
    with TemporaryDirectory() as out:
        return wall_s(lambda: profiler.simulate(scenario, jobs=jobs, out=out))


def onnx_s():
    from tests.protocol.layered.networks import mobilenet_v2

    with TemporaryDirectory() as folder:
        mobilenet_v2(Path(folder) / "mobilenet.onnx")
        scenario = Path(folder) / "mobilenet.yaml"
        scenario.write_text("device: pixel6\nmodel: {kind: onnx, file: mobilenet.onnx}\n")
        return median(command_s("predict", scenario) for _ in range(3))


def figures(quick=False):
    sweep = {
        "model.hidden": list(range(100, 10_100, 100)),
        "link.rtt": [f"{ms} ms" for ms in range(1, 101)],
    }
    scenario = profiler.load_scenario(SHAPE)
    times = [
        (
            "10,000 predicted cases, loading included, s",
            wall_s(lambda: profiler.predict(profiler.load_scenario(SHAPE | {"sweep": sweep}))),
            5,
        ),
        (
            "One crossover search, s",
            wall_s(lambda: profiler.find_crossovers(scenario, "model.hidden")),
            1,
        ),
        ("profiler --help, s", command_s("--help"), 0.5),
        ("profiler run quickstart, s", command_s("run", "quickstart"), 15),
        ("profiler predict, an ONNX MobileNetV2 with every cut, median of 3, s", onnx_s(), 3),
    ]
    found = [(what, seconds, f"under {limit}", seconds < limit) for what, seconds, limit in times]
    cases = 20 if quick else 60
    gain = median(
        sweep_s(1, cases) / sweep_s(2, cases) for _ in range(5)
    )  # in turn, as the machine's speed drifts
    return [
        *found,
        (
            f"Two jobs against one, on {cases} stored cases, median of 5",
            gain,
            "at least 1.7",
            gain >= 1.7,
        ),
    ]
