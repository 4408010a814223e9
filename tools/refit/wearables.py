"""Makes the files of the microcontrollers, from MLPerf Tiny, and of the watch."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import yaml
from scipy.optimize import least_squares

from devices.catalogue import entries
from devices.kernels import Threads, counted_s
from devices.specs.kernels import Rates
from devices.specs.units import TIME
from protocol.host import Work
from protocol.layered.model import Binding
from protocol.layered.tflite.reader import read_bound
from tools.refit.files import Cited, Tree, time_text

TASKS = ("ad", "ic", "vww")
"""The measurements of the fourth model, `kws`, are kept aside."""


class Board(NamedTuple):
    system: str
    """As MLPerf Tiny names it."""
    chip: str
    core: str
    clock_mhz: int
    ram: str
    cycles: float
    """What it takes for work that a Cortex-M4 does in one cycle."""


BOARDS = {
    "stm32l4": Board("NUCLEO_L4R5ZI", "STM32L4R5ZI", "Cortex-M4", 120, "640 KiB", 1),
    "stm32u5": Board("NUCLEO_U575ZI_Q", "STM32U575ZI", "Cortex-M33", 160, "786 kB", 0.9),
    "stm32h7": Board("NUCLEO_H7A3ZI_Q", "STM32H7A3ZI", "Cortex-M7", 280, "1.4 MB", 0.6),
}

_INT8_CYCLES = {"mac": 1.4, "streamed": 0.7, "depthwise": 4.5, "output": 20}
"""What a Cortex-M4's kernels are expected to take, before any time is seen.

One instruction does two multiply-adds, but the bytes must first be loaded and widened. A matrix
times one vector cannot share that work between outputs, and a depthwise filter shares still less.
Each output is scaled, rounded, clamped and stored.
"""
_SPEED_DOUBT = 0.5
_RATIO_DOUBT = 0.3
_TIME_DOUBT = 0.05
"""The standard deviations of the logarithms: of a board's speed, of each rate given that, and of a time."""
_INT8_ERROR = 1.5
_PLAIN_CYCLES = {
    "step": 200,
    "mac": 8,
    "value": 6,
    "sigmoid": 150,
    "convert": 12,
    "print": 2000,
    "parse": 1500,
    "message": 12_000,
    "message_byte": 10,
    "http": 60_000,
    "connect": 60_000,
}
_FLOAT_CYCLES = {"kernel_mac": 7, "kernel_depthwise": 12, "kernel_output": 12}
_WIFI = {"transmit": "600 mW", "receive": "250 mW", "tail": "200 mW", "sleep": "3 mW"}
_WIFI_SOURCE = Cited("assumed", [0.4, 2.5], "Typical of a small Wi-Fi module")
_A53 = "galaxy-a03s"
_PROFILE = "The LG G Watch's power profile"
_MEAN_V = 3.8


class Timed(NamedTuple):
    """A model on a metered board."""

    task: str
    file: Path
    seconds: float
    joules: float


def timed_on(shared: Path, board: Board) -> list[Timed]:
    """Other submitters and rounds have other supplies and runtimes."""
    folder = shared / "reference/wearables"
    wanted = ("v1.2", "STMicroelectronics", board.system)
    with (folder / "mlperf_tiny.csv").open() as file:
        return [
            Timed(
                row["task"],
                folder / f"models/{row['task']}.tflite",
                float(row["latency_s"]),
                float(row["energy_j"]),
            )
            for row in csv.DictReader(file)
            if (row["round"], row["submitter"], row["system"]) == wanted and row["task"] in TASKS
        ]


def refitted_wearables(shared: Path) -> dict[str, Tree]:
    """The content of each one's file."""
    trees = {name: board_tree(one, timed_on(shared, one)) for name, one in BOARDS.items()}
    return trees | {"watch": _watch_tree(shared)}


@cache
def _work_of(file: Path) -> Work:
    return read_bound(file, Binding(), {}).heads[-1].work


def _int8_rates(cycle_s: float, timed: Sequence[Timed]) -> dict[str, float]:
    """There are fewer models than rates, so the rates lean towards the expected ratios."""
    expected_s = cycle_s * np.array(list(_INT8_CYCLES.values()))

    def rates_at(logs: np.ndarray) -> dict[str, float]:
        return dict(zip(_INT8_CYCLES, expected_s * np.exp(logs[0] + logs[1:]), strict=True))

    def misses(logs: np.ndarray) -> list[float]:
        fields = {f"{key}_s": seconds for key, seconds in rates_at(logs).items()}
        rates = Rates.model_construct(prunes=True, **fields)
        ratios = [counted_s(rates, _work_of(one.file), Threads()) / one.seconds for one in timed]
        return [*np.log(ratios) / _TIME_DOUBT, logs[0] / _SPEED_DOUBT, *logs[1:] / _RATIO_DOUBT]

    return rates_at(least_squares(misses, np.zeros(1 + len(expected_s))).x)


def board_tree(board: Board, timed: Sequence[Timed]) -> Tree:
    """Its file, fitted to these models."""
    cycle_s = board.cycles / (board.clock_mhz * 1e6)
    int8 = {key: time_text(seconds) for key, seconds in _int8_rates(cycle_s, timed).items()}
    power_w = median(one.joules / one.seconds for one in timed)
    cycles = _PLAIN_CYCLES | _FLOAT_CYCLES
    clock = f"{board.clock_mhz} MHz"
    rows = f"STMicroelectronics' {board.system} in MLPerf Tiny v1.2"
    by_cycles = f"A guess at the cycles of compiled C on a {board.core}"
    floats = f"{by_cycles}, whose FPU has no vectors; no float model was timed"
    sheet = {
        "basis": "published",
        "source": "The chip's data sheet, second-hand; all of it is taken to be free",
    }
    sources = {
        "cpu.cores": {"basis": "published", "source": rows},
        "cpu.steps": Cited(
            "measured",
            [0.85, 1.9],
            f"The median of three models on {rows}. Others measured up to 1.9 times as much",
        ),
        "cpu.int8": Cited(
            "measured",
            [0.67, 1.5],
            f"Fitted to three models on {rows}, leaning towards the kernels' expected cycles",
        ),
        "cpu.int8.prunes": {
            "basis": "assumed",
            "source": "Half of vww's work has zero weights, and its time alone nearly halved in v1.1",
        },
        "cpu.int8.error": Cited(
            "assumed",
            [1, 1.5],
            "Wider than with a model left out, as speed differs by a third between rounds",
        ),
        "compute": Cited("assumed", [0.25, 4], by_cycles),
        **dict.fromkeys(
            ("compute.mac", *(f"compute.{key}" for key in _FLOAT_CYCLES)),
            Cited("assumed", [0.4, 2], floats),
        ),
        "storage.sync": Cited(
            "assumed", [0.3, 10], "Programming one word of flash, and now and then erasing a page"
        ),
        "memory": sheet,
        "flash": sheet,
        "idle": Cited("assumed", [0.2, 10], "Stopped, with its RAM kept and no sensor on"),
        "wifi": _WIFI_SOURCE,
        "battery": {
            "basis": "assumed",
            "source": "A fitness band's lithium-ion cell, with no loss in the regulator",
        },
    }
    return {
        "version": 1,
        "description": f"{board.chip} microcontroller, a {board.core} at {clock}, "
        f"with 2 MiB of flash and {board.ram} of RAM.",
        "aliases": [board.chip],
        "wearable": True,
        "cpu": {
            "cores": 1,
            "steps": [{"clock": clock, "power": f"{power_w * 1e3:.3g} mW"}],
            "int8": int8 | {"prunes": True, "error": _INT8_ERROR},
        },
        "compute": {key: time_text(count * cycle_s) for key, count in cycles.items()},
        "storage": {"rate": None, "sync": "200 us"},
        "memory": board.ram,
        "flash": "2 MiB",
        "idle": "50 uW",
        "wifi": _WIFI,
        "battery": _battery("100 mAh"),
        "sources": _written(sources),
    }


def _watch_tree(shared: Path) -> Tree:
    """Its cores are the Galaxy A03s's, at a lower clock."""
    with (shared / "reference/phones/wattson_power.csv").open() as file:
        curve = [row for row in csv.DictReader(file) if row["soc"] == "monaco"]
    profile = ElementTree.parse(shared / "reference/power-profiles/watch_lg_g_dory.xml")
    stated = {item.get("name"): float(item.text or 0) for item in profile.iter("item")}
    phone = yaml.safe_load(entries("machines")[_A53].read_text())
    top_mhz = float(curve[-1]["clock_hz"]) / 1e6
    slowdown = float(phone["cpu"]["clusters"][0]["clock"].removesuffix(" MHz")) / top_mhz
    shared_w = float(curve[0]["static_w"])
    steps = [
        {
            "clock": f"{float(row['clock_hz']) / 1e6:.0f} MHz",
            "power": f"{(float(row['active_w']) + float(row['static_w']) - shared_w) * 1e3:.3g} mW",
        }
        for row in curve
    ]

    def slowed(rates: Tree) -> Tree:
        times = {key: text for key, text in rates.items() if str(text).endswith("s")}
        return {key: time_text(TIME.parse(text) * slowdown) for key, text in times.items()}

    by_clock = f"That of {_A53}, whose cores are alike, times {slowdown:.2f} by the clock; no watch was timed"
    curve_source = Cited(
        "published",
        [0.8, 4],
        "Google's Wattson curve for monaco, without memory. The LG G Watch's profile has four times as much",
    )
    sources = {
        "cpu": {"basis": "assumed", "source": "The Snapdragon W5, which monaco is taken to be"},
        "cpu.active": curve_source,
        "cpu.steps": curve_source,
        "cpu.int8": Cited("assumed", [0.5, 2], by_clock),
        "compute": Cited("assumed", [0.33, 3], by_clock),
        "storage": Cited("assumed", [0.33, 3], "Typical of eMMC flash"),
        "loading": Cited("assumed", [0.05, 2.5], by_clock),
        "memory": {"basis": "assumed", "source": "Typical of Wear OS watches"},
        "idle": Cited("assumed", [0.4, 2], f"{_PROFILE}, of 2014, at {_MEAN_V} V"),
        "awake": Cited("assumed", [0.3, 4], "A guess at the memory and the buses, out of suspend"),
        "wifi": _WIFI_SOURCE,
        "battery.capacity": {"basis": "published", "source": _PROFILE},
        "battery": {"basis": "assumed", "source": "The shape of a lithium-ion cell's discharge"},
    }
    return {
        "version": 1,
        "description": "A Wear OS watch, with 4 x Cortex-A53 at 1.7 GHz. Its speed is assumed.",
        "wearable": True,
        "cpu": {
            "cores": 4,
            "active": f"{shared_w * 1e3:.3g} mW",
            "steps": steps,
            "clusters": [{"name": "Cortex-A53", "cores": 4, "clock": steps[-1]["clock"]}],
            "int8": slowed(phone["cpu"]["int8"])
            | {"dense_error": phone["cpu"]["int8"]["dense_error"]},
        },
        "compute": slowed(phone["compute"])
        | {key: phone["compute"][key] for key in ("scaling", "kernel_dense_error")},
        "storage": {"rate": "100 MB/s", "sync": "10 ms"},
        "loading": {"cpu": slowed(phone["loading"]["cpu"])},
        "memory": "2 GB",
        "idle": f"{stated['cpu.idle'] * _MEAN_V:.3g} mW",
        "awake": "15 mW",
        "wifi": _WIFI,
        "battery": _battery(f"{stated['battery.capacity']:.0f} mAh"),
        "sources": _written(sources),
    }


def _battery(capacity: str) -> Tree:
    volts = ["4.2 V", "3.95 V", "3.85 V", "3.78 V", "3.7 V", "3.4 V"]
    return {"capacity": capacity, "open_circuit": volts, "cutoff": "3.3 V"}


def _written(sources: Tree) -> Tree:
    return {path: one._asdict() if isinstance(one, Cited) else one for path, one in sources.items()}
