"""The fit of the Raspberry Pi's kernel constants to ncnn's latencies, and its left-out error."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from devices.processor import Processor
from devices.specs.machine import Compute, Machine
from profiler.scenario.overlay import entry
from protocol import Work
from protocol.layered.model import kernel_work

CHIPS = {"raspberry-pi-4": "Raspberry Pi 4"}
FLOORS_NS = np.array([1 / (4 * 1.8), 4 / 12.8, 0])
"""A Cortex-A72 at 1.8 GHz starts four multiply-adds a cycle, and the memory gives 12.8 GB/s."""
WORK = ["macs", "weights", "activation_elements"]
THREADS = 4
# ncnn's vision_transformer is ViT-B/32 at 384 x 384: 145 tokens of 768 values, through 12 blocks.
_PATCH, _BLOCK = 3 * 32**2 * 768, 12 * 768**2
VIT = kernel_work(
    144 * _PATCH + 12 * 145 * (_BLOCK + 2 * 145 * 768),
    _PATCH + 12 * _BLOCK,
    12 * 145 * 24 * 768,
    "dense",
)


def latencies(shared: Path, chip: str) -> pd.DataFrame:
    """A row for each model: its work, and its seconds on the big cores with `one` thread and with `four`."""
    folder = shared / "reference/compute"
    runs, work = (
        pd.read_csv(folder / "ncnn_cpu_latency.csv"),
        pd.read_csv(folder / "ncnn_model_work.csv"),
    )
    runs = runs[
        runs.device.str.contains(chip, regex=False)
        & runs.threads.isin([1, THREADS])
        & (runs.powersave != 1)
    ]
    seconds = runs.pivot(index="model", columns="threads", values="avg_ms") / 1000
    seconds.columns = ["one", "four"][: len(seconds.columns)]
    return work.assign(weights=work.conv_weights + work.fc_weights).join(
        seconds, on="model", how="inner"
    )


def fit(rows: pd.DataFrame) -> Compute:
    """Bounded least squares on relative error. `scaling` gives the geometric mean gain of four threads."""
    features = rows[WORK].to_numpy() / rows[["one"]].to_numpy() / 1e9
    costs_ns = FLOORS_NS + nnls(features, 1 - features @ FLOORS_NS)[0]
    keys = ("kernel_mac", "kernel_weight", "kernel_output")
    found = {key: f"{cost} ns" for key, cost in zip(keys, costs_ns, strict=True)}
    gain = np.exp(np.log(rows.one / rows.four).mean())
    found["scaling"] = f"{100 * (gain - 1) / (THREADS - 1)} %"
    return Compute.model_validate({"mac": "0 s", **found})


def errors(machine: Machine, rows: pd.DataFrame, column: str) -> list[float]:
    """Each model as the simulator prices it, with constants fitted to the other models."""
    found = []
    for index, row in rows.iterrows():
        changes = {"compute": fit(rows.drop(index)), "threads": THREADS if column == "four" else 1}
        work = Work(
            kernel_macs=row.macs, kernel_weights=row.weights, kernel_outputs=row.activation_elements
        )
        seconds = Processor(machine.model_copy(update=changes))[work].seconds
        found.append(abs(seconds / row[column] - 1))
    return found


def figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    found = []
    for name, chip in CHIPS.items():
        machine, rows = Machine.model_validate(entry("device", name)), latencies(shared, chip)
        for column in rows.columns.intersection(["one", "four"]):
            threads = ", 1 thread" if column == "one" else ", 4 threads"
            check, left_out = f"ncnn model left out, {name}{threads}", errors(machine, rows, column)
            found.append((check, "median", float(np.median(left_out)), None))
            found.append((check, "worst", float(max(left_out)), None))
    return found
