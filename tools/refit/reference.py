"""The published latencies and energies, with each model's counts as the product takes them."""

import re
from collections import defaultdict
from csv import DictReader
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from devices.kernels import Threads, is_like_transformer
from devices.specs.kernels import PRECISIONS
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
    "Galaxy S22": "galaxy-s22",
    "Galaxy S24": "galaxy-s24",
    "Galaxy S26": "snapdragon-8-elite-gen5",
    "Mi 8 SE": "mi8se",
    "One Fusion": "mi8se",  # It has the same chip.
    "iPhone XS": "iphone-xs",
    "iPhone 13": "iphone13",
    "SD 7 Gen 4 QRD": "snapdragon-7-gen4",
}
STORED_COUNTS = Path(__file__).with_name("graph-counts.csv")
_GRAPHS = {
    "albert_base_v2_hf": "albert-base-mlm-384",
    "beit": "beit-base-patch16-224",
    "convnext_base": "convnext-base",
    "convnext_tiny": "convnext-tiny",
    "depth_anything": "depth-anything-small-518",
    "detr_resnet101": "detr-resnet101-640",
    "detr_resnet50": "detr-resnet50-640",
    "distil_bert_base_uncased_hf": "distilbert-mlm-384",
    "levit": "levit-128S",
    "minilm_v2": "minilm-l6-128",
    "real_esrgan_general_x4v3": "real-esrgan-general-128",
    "segformer_base": "segformer-b0-ade-512",
    "swin_base": "swin-base-patch4-window7-224",
    "swin_small": "swin-small-patch4-window7-224",
    "swin_tiny": "swin-tiny-patch4-window7-224",
    "vit": "vit-base-patch16-224",
    **{f"quicksrnet{size}": f"quicksrnet-{size}-128" for size in ("small", "medium", "large")},
    **{
        f"whisper_{size}/{part}": f"whisper-{size}-{part}"
        for size in ("tiny", "base", "small")
        for part in ("encoder", "decoder")
    },
}
"""The graphs of those of AI Hub's models that have other names there."""
_MISCOUNTED = (
    "efficientnet_b4",
    "efficientnet_v2_s",
    "efficientvit_l2_cls",
    "nasnet",
    "sequencer2d",
)
"""AI Hub's models that their counts do not describe. The last is made of LSTMs. The others take twice
as long in 0.65 as before, with the same operators, which suggests a larger input than was counted.
"""


class Setting(NamedTuple):
    """What one set of rates is for."""

    machine: str
    unit: str
    precision: str


class Run(NamedTuple):
    """One published latency, or the median of those in several runtimes."""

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

    @property
    def is_outdated(self) -> bool:
        """Whether it is a transformer's, in a TFLite that had no tuned kernels between products."""
        is_old = self.source in ("qed", "mnv4") and self.setting.unit in ("cpu", "gpu")
        return is_old and bool(self.work and is_like_transformer(self.work))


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


@cache
def threads_of(machine: str, number: int) -> Threads:
    """The cores that so many threads take on a machine of the catalogue."""
    return Threads.of(shipped(machine).model_copy(update={"threads": number}))


def table(shared: Path, name: str) -> list[dict[str, str]]:
    """One file of `reference/phones`."""
    with (shared / "reference" / "phones" / f"{name}.csv").open() as file:
        return list(DictReader(file))


@cache
def stored_counts() -> dict[str, Work]:
    """By graph, as `python -m tools.refit.graphs` took them."""
    with STORED_COUNTS.open() as file:
        rows = {row.pop("graph"): row for row in DictReader(file)}
    return {graph: Work(**{name: float(row[name]) for name in row}) for graph, row in rows.items()}


@cache
def runs(shared: Path) -> list[Run]:
    """The latencies on the catalogue's phones. A model that has a graph is counted from it."""
    layers = defaultdict(list)
    for row in table(shared, "layers"):
        counts = (float(row[key] or 0) for key in ("macs", "weights", "values"))
        layers[row["model"]].append(kernel_work(*counts, _OPERATORS.get(row["op"], "conv")))
    models = {
        (row["source"], row["model"]): (row["family"] or row["model"], _work(row, layers))
        for row in table(shared, "models")
    }
    of_graphs = table(shared, "graph_latency")
    for row in of_graphs:
        models[row["source"], row["graph"]] = row["family"], stored_counts()[row["graph"]]

    rows = [
        row
        for row in table(shared, "latency")
        if row["source"] != "aihub" and row["runtime"].startswith(("tflite", "coreml"))
    ]
    # AI Hub's CPU rows are fall-backs, on an unknown number of threads.
    rows += [row for row in table(shared, "latency_aihub_065") if row["unit"] == "npu"]
    times_s = defaultdict(list)
    for row in rows:
        if row["phone"] in _MACHINES and row["precision"] in PRECISIONS:
            model = _GRAPHS.get(row["model"], row["model"])
            setting = Setting(_MACHINES[row["phone"]], row["unit"], row["precision"])
            times_s[row["source"], model, setting, row["cores"]].append(float(row["latency_s"]))
    for row in of_graphs:
        if row["source"] not in ("qed", "aihub"):
            setting = Setting(row["device"], row["unit"], row["precision"])
            cores = row["threads"] and f"{float(row['threads']):.0f}large"
            times_s[row["source"], row["graph"], setting, cores].append(float(row["latency_s"]))
    found = []
    for (source, model, setting, cores), own_s in times_s.items():
        family, work = models.get((source, model), (model.partition("/")[0], None))
        found.append(Run(source, model, family, setting, cores, work, median(own_s)))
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
    if not model["macs"] or (model["source"] == "aihub" and model["model"] in _MISCOUNTED):
        return None
    counts = (float(model[key] or 0) for key in ("macs", "parameters", "activations"))
    return row_work(*counts, "dense" if model["kind"] == "transformer" else "conv")
