"""`cascade`, `race` and `adaptive`, live on a shaped link, and scikit-learn's times.

Wherever an answer waits for the phone's model, its error is that of the calibrated machine's speed,
whatever the link.
"""

import json
import sys
from pathlib import Path

import numpy as np

from tools.validation.live import as_settings, profiler, through

LINKS = ((20, 40, 40), (45, 5, 20), (90, 2, 8))
DECIDING = {
    "datasets": [{"name": "wide", "features": 3000, "classes": 6}],
    "link": "wired",
    "model": {"hidden": 25_000},
    "server_model": {"hidden": 500},
    "strategies": ["cascade", "race", "adaptive"],
    "options": {"cascade": {"share": "70 %"}},
    "transport": {"encoding": "uint8"},
    "workload": {"inferences": 30, "warmup": 4, "interval": "250 ms"},
}
"""The phone's model takes about as long as the first link's round trip, or somewhat longer."""
ESTIMATORS = (
    "LogisticRegression",
    "MLPClassifier",
    "SVC",
    "KNeighborsClassifier",
    "DecisionTreeClassifier",
    "RandomForestClassifier",
    "GradientBoostingClassifier",
)
EACH_ALONE = {
    "datasets": ["digits"],
    "link": "wired",
    "strategies": ["device"],
    "workload": {"inferences": 40, "interval": "50 ms"},
    "sweep": {"model": [{"kind": "sklearn", "estimator": name} for name in ESTIMATORS]},
}


def median_s(row):
    return row["latency_s"]["p50"]


def written(folder, name, document):
    path = folder / f"{name}.json"
    path.write_text(json.dumps(document))
    return path


def figures(folder: Path, tool: Path):
    bare = folder / "bare.yaml"
    timed = folder / "timed.yaml"
    profiler("calibrate", "--out", bare, "--force")
    on_bare = [f"--set=device={bare}", f"--set=server={bare}"]

    alone = written(folder, "alone", EACH_ALONE)
    profiler("calibrate", alone, *on_bare, "--out", timed, "--force")
    real_s = np.array([median_s(row) for row in profiler("measure", alone)["results"]])
    for how, machine in (("timed by calibrate", timed), ("from counts", bare)):
        rows = profiler("predict", alone, f"--set=device={machine}")["results"]
        ours_s = np.array([median_s(row) for row in rows])
        for name, our_s, own_s in zip(ESTIMATORS, ours_s, real_s, strict=True):
            print(
                f"  {name}, {how}: {our_s * 1e6:.1f} us, measured {own_s * 1e6:.0f} us",
                file=sys.stderr,
            )
        yield f"scikit-learn, {how}", "median", np.median(abs(ours_s / real_s - 1)), None

    scenario = written(folder, "deciding", DECIDING)
    errors = {name: [] for name in DECIDING["strategies"]}
    for link in LINKS:
        simulated = profiler("run", scenario, *as_settings(bare, link))["results"]
        for ours, real in zip(simulated, through(tool, link, scenario), strict=True):
            errors[ours["strategy"]].append(abs(median_s(ours) / median_s(real) - 1))
            times = f"run {median_s(ours) * 1e3:.1f} ms, measure {median_s(real) * 1e3:.1f} ms"
            print(f"  {link} {ours['strategy']}: {times}", file=sys.stderr)
    for name, own in errors.items():
        yield f"Live runs, {name}", "median of three links", np.median(own), 0.1
        yield f"Live runs, {name}", "worst", max(own), None
