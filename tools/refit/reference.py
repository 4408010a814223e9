"""The published latencies and energies, with each model's counts as the product takes them."""

import re
from collections import defaultdict
from csv import DictReader
from functools import cache
from pathlib import Path
from typing import NamedTuple

from devices.specs.machine import Machine
from profiler.models.layered.table import row_work
from profiler.scenario.overlay import entry
from protocol import Work
from protocol.layered.model import kernel_work, total

SHARED = Path(__file__).resolve().parents[3] / "shared"
_OPERATORS = {
    "depthwise_conv_2d": "depthwise",
    "conv_2d_group": "grouped",
    "fully_connected": "dense",
}
_MACHINES = {
    "Pixel 4": "pixel4",
    "Pixel 6": "pixel6",
    "Pixel 7": "pixel7",
    "Pixel 8": "pixel8",
    "Galaxy A03s": "galaxy-a03s",
    "Galaxy S24": "galaxy-s24",
    "Mi 8 SE": "mi8se",
    "One Fusion": "mi8se",  # It has the same chip.
    "iPhone XS": "iphone-xs",
    "iPhone 13": "iphone13",
    "SD 7 Gen 4 QRD": "snapdragon-7-gen4",
    "SD 8 Elite Gen 5 QRD": "snapdragon-8-elite-gen5",
}


class Setting(NamedTuple):
    """What one set of rates is for."""

    machine: str
    unit: str
    precision: str


class Run(NamedTuple):
    """One published latency."""

    source: str
    model: str
    family: str
    setting: Setting
    cores: str
    work: Work | None
    seconds: float

    @property
    def threads(self) -> int:
        """One, on an accelerator."""
        return sum(map(int, re.findall(r"\d", self.cores))) or 1

    @property
    def takes_fastest_cores(self) -> bool:
        """Whether `threads` can ask for its cores."""
        return not self.cores or "large" in self.cores


class Convolution(NamedTuple):
    """One metered convolution."""

    unit: str
    shape: tuple[str, str]
    """Its kernel and stride."""
    side: str
    """Of its input."""
    work: Work
    joules: float


@cache
def shipped(name: str) -> Machine:
    """A machine of the catalogue."""
    return Machine.model_validate(entry("device", name))


def table(shared: Path, name: str) -> list[dict[str, str]]:
    """One file of `reference/phones`."""
    with (shared / "reference" / "phones" / f"{name}.csv").open() as file:
        return list(DictReader(file))


@cache
def runs(shared: Path) -> list[Run]:
    """The TFLite and Core ML latencies on the catalogue's phones."""
    layers = defaultdict(list)
    for row in table(shared, "layers"):
        counts = (float(row[key] or 0) for key in ("macs", "weights", "values"))
        layers[row["model"]].append(kernel_work(*counts, _OPERATORS.get(row["op"], "conv")))
    models = {
        (row["source"], row["model"]): (row["family"] or row["model"], _work(row, layers))
        for row in table(shared, "models")
    }
    found = []
    for row in table(shared, "latency"):
        # The CPU and GPU rows of AI Hub are fall-backs, on an unknown number of threads.
        is_fall_back = row["source"] == "aihub" and row["unit"] != "npu"
        is_ours = row["runtime"].startswith(("tflite", "coreml")) and row["phone"] in _MACHINES
        if is_ours and not is_fall_back:
            family, work = models[row["source"], row["model"]]
            setting = Setting(_MACHINES[row["phone"]], row["unit"], row["precision"])
            seconds = float(row["latency_s"])
            found.append(
                Run(row["source"], row["model"], family, setting, row["cores"], work, seconds)
            )
    return found


def convolutions(shared: Path) -> list[Convolution]:
    """Those of DeepEn2023."""
    return [
        Convolution(
            row["unit"],
            (row["kernel"], row["stride"]),
            row["in_side"],
            kernel_work(*(float(row[key]) for key in ("macs", "weights", "values"))),
            float(row["energy_j"]),
        )
        for row in table(shared, "energy_conv")
    ]


def _work(model: dict[str, str], layers: dict[str, list[Work]]) -> Work | None:
    if model["counts_from"] == "layers.csv":
        return total(layers[model["model"]])
    if not model["macs"]:
        return None
    counts = (float(model[key] or 0) for key in ("macs", "parameters", "activations"))
    return row_work(*counts, "dense" if model["kind"] == "transformer" else "conv")
