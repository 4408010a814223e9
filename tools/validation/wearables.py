"""The microcontrollers against MLPerf Tiny. Each model is run on boards that were fitted without it.

The boards are STMicroelectronics' in round v1.2. Two models cannot settle four rates, so the fit
leans towards the cycles that each kind of kernel is expected to take. Those were chosen with the
three models' times in view, so the check is not blind.

In the only depthwise model, nearly half of the multiply-adds belong to filters or channels whose
weights are all zero. Its time alone nearly halved from round v1.0 to v1.1, so ST's compiler is
taken to skip them. The same model took two to four times as long in other runtimes.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import profiler
from tools.refit.wearables import BOARDS, Timed, board_tree, timed_on


def _device_row(name: str, board: dict, left_out: Timed, measured: list[dict]) -> dict:
    scenario = {
        "device": board | {"name": name},
        "model": {"kind": "tflite", "file": str(left_out.file), "measured": measured},
        "strategies": ["device"],
    }
    return profiler.predict(profiler.load_scenario(scenario)).rows[0]


def errors(shared: Path) -> np.ndarray:
    """For each model and board: in time, in energy, and in energy given the measured time."""
    found = []
    for name, board in BOARDS.items():
        timed = timed_on(shared, board)
        for one in timed:
            tree = board_tree(board, [other for other in timed if other != one])
            counted = _device_row(name, tree, one, [])
            given = _device_row(name, tree, one, [{"device": name, "latency": f"{one.seconds} s"}])
            found.append(
                [
                    counted["latency_s"]["mean"] / one.seconds,
                    counted["energy_j"]["mean"] / one.joules,
                    given["energy_j"]["mean"] / one.joules,
                ]
            )
    return abs(np.array(found) - 1)


def figures(shared: Path) -> Iterator[tuple]:
    targets = {
        "time from the file": 0.25,
        "energy from the file": 0.25,
        "energy from a measured time": 0.05,
    }
    for (what, target), each in zip(targets.items(), errors(shared).T, strict=True):
        yield f"MLPerf Tiny, {what}", "median", float(np.median(each)), target
        yield f"MLPerf Tiny, {what}", "worst", float(each.max()), None
