"""Measures the rows of wifi-ac.csv with exchanges.cc. ../METHOD.md gives the commands."""

import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

STATIONS = (1, 5, 20)
PHY_MBIT_S = {(80, 2, 9): 780, (40, 2, 4): 162, (20, 1, 8): 78}
"""By width in MHz, streams and MCS. The rate is only for the estimate of bytes over rate."""
SAMPLES = {(1000, 4000, 40): 200, (5000, 50_000, 200): 100, (150_000, 4000, 600): 80}
"""For each run, by request, reply and mean think time. A lone station takes a quarter as many."""


class Case(NamedTuple):
    """The program's arguments, which are also the first columns."""

    stations: int
    width_mhz: int
    streams: int
    mcs: int
    request_bytes: int
    reply_bytes: int
    think_mean_ms: int

    @property
    def runs(self) -> tuple[int, ...]:
        """Their seeds. Twenty stations with large messages are slow to simulate, and get one."""
        if self == _STALLS_ON_RUN_1:
            return (2,)
        return (1,) if self.stations == 20 and self.request_bytes > 1000 else (1, 2, 3)


_STALLS_ON_RUN_1 = Case(20, 20, 1, 8, 150_000, 4000, 600)


def latencies_ms(program: str, kept: Path, case: Case, run: int) -> np.ndarray:
    """One run, which is kept in a file so that an interrupted grid can go on."""
    file = kept / "-".join(map(str, (*case, run)))
    if not file.exists():
        samples = SAMPLES[case[4:]] // (4 if case.stations == 1 else 1)
        arguments = case._asdict() | {"samples": samples, "RngRun": run}
        flags = [f"--{name}={value}" for name, value in arguments.items()]
        file.write_bytes(subprocess.check_output([program, *flags]))
    return np.loadtxt(file)


def row_of(case: Case, runs: list[np.ndarray]) -> dict[str, object]:
    """The case's runs, pooled."""
    pooled = np.concatenate(runs)
    means = [run.mean() for run in runs]
    times = {
        "mean_ms": pooled.mean(),
        "p50_ms": np.median(pooled),
        "p95_ms": np.quantile(pooled, 0.95),
        "run_mean_min_ms": min(means),
        "run_mean_max_ms": max(means),
    }
    return {
        **case._asdict(),
        "phy_mbit_s": PHY_MBIT_S[case[1:4]],
        "wired_rtt_ms": 4,
        "runs": len(runs),
        "samples": len(pooled),
        **{name: f"{value:.3f}" for name, value in times.items()},
    }


def main(program: str, folder: str) -> None:
    """Print the table."""
    kept = Path(folder)
    kept.mkdir(exist_ok=True)
    cases = [
        Case(stations, *phy, *load)
        for load, stations, phy in product(SAMPLES, STATIONS, PHY_MBIT_S)
    ]
    with ThreadPoolExecutor(3) as pool:
        jobs = {
            (case, run): pool.submit(latencies_ms, program, kept, case, run)
            for case in reversed(cases)
            for run in case.runs
        }
    rows = [row_of(case, [jobs[case, run].result() for run in case.runs]) for case in cases]
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
