"""A machine file for this machine, fitted to timed trials."""

import datetime
import os
import platform
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from devices.processor import Processor
from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.analysis.quick_rows import quick_rows
from profiler.base.progress import Progress
from profiler.calibration.changes import SettingChange, applied, rounded, with_kernels
from profiler.calibration.lenders import LENT_RADIO, RADIO_LENDER, machine_named
from profiler.calibration.linear_fit import costs_of
from profiler.calibration.trials import PAUSE_S, TimedTrial, cooling_s, run_trials
from profiler.engine.measurement.meters import find_meter
from profiler.results.document import JsonObject
from profiler.scenario.settings import with_value, with_values
from protocol.wire import Array

_STEP_TIMES = ("step", "mac", "value", "sigmoid", "convert", "print", "parse", "object")
_MESSAGE_TIMES = ("message", "message_byte", "http", "connect")
_RATES = ("compute.memory_rate", "storage.rate", "storage.overflow_rate")
_UNKNOWNS = (
    *(f"compute.{name}" for name in _STEP_TIMES + _MESSAGE_TIMES),
    "storage.latency",
    "storage.sync",
    *_RATES,
)
_CACHES_BYTES = (0, 2**18, 2**19, 2**20, 2**21, 2**22, 2**23, 2**24, 2**25, 2**26)
_LEAST_CLOCK_MHZ = 100
_LEAVE_OUT_EVERY = 5


class Powers(NamedTuple):
    """What a machine draws when idle, and the extra for one busy core."""

    idle_w: float
    core_w: float


_ASSUMED_POWERS = Powers(idle_w=5.0, core_w=5.0)
_COUNTED = Source(basis="measured", source="This machine's energy counter")
_UNCOUNTED = Source(
    basis="assumed", source="A laptop's; no energy counter was readable", range=(0.1, 4)
)
_KERNEL_GUESS = Source(
    basis="assumed",
    source="A matrix product's speed, which a real network may miss by half",
    range=(0.7, 3),
)
_TIMED = "Timed by `profiler calibrate`"


def calibrate_machine(progress: Progress) -> Machine:
    """Time this machine, and describe it."""
    conditions = _conditions()
    with TemporaryDirectory(prefix="splitwatt-") as folder, threadpool_limits(1):
        trials = run_trials(psutil.virtual_memory().total, Path(folder), progress)
        after_s = cooling_s(Path(folder))
        powers = _powers()
        kernel_s = _kernel_mac_s()
    kernels_s = {"kernel_mac": kernel_s, "kernel_dense": kernel_s}
    machine = with_kernels(fit_machine(trials, after_s, powers), kernels_s, _KERNEL_GUESS)
    assert machine.calibration
    return with_value(machine, "calibration", conditions | machine.calibration)


def fit_machine(trials: Sequence[TimedTrial], after_s: float, powers: Powers | None) -> Machine:
    """Trials come in pairs, warm then cold. Every fifth pair is left out, to judge the fit."""
    left_out = [trial for index, trial in enumerate(trials) if index // 2 % _LEAVE_OUT_EVERY == 2]
    used = [trial for trial in trials if trial not in left_out]
    described = _described(used, after_s, powers)
    machine = Machine.model_validate(described)
    errors = []
    summary = {}
    for name in ("device", "split"):
        own = [abs(_error(machine, one)) for one in left_out if one.scenario.strategies == (name,)]
        errors += own
        summary[name] = {
            "trials": len(own),
            "median": round(median(own), 3),
            "worst": round(max(own), 3),
        }
    factor = round(1 + median(errors), 2)
    ranged = Source(basis="measured", source=_TIMED, range=(round(1 / factor, 2), factor))
    described["sources"] |= {"compute": ranged, "cold": ranged}
    described["calibration"] = {"trials": len(used), "error_left_out": summary}
    return Machine.model_validate(described)


def _described(trials: Sequence[TimedTrial], after_s: float, powers: Powers | None) -> JsonObject:
    """A machine file whose times are fitted to the trials."""
    warm = _fit([trial for trial in trials if not trial.cold]).model_dump(by_alias=True)
    cold = _fit([trial for trial in trials if trial.cold]).model_dump(by_alias=True)
    idle_w, core_w = powers or _ASSUMED_POWERS
    power = _COUNTED if powers else _UNCOUNTED
    step = {"clock": f"{_clock_mhz() or 1000:.0f} MHz", "power": f"{core_w:.3g} W"}
    return {
        "name": "calibrated",
        "description": "A real machine, running Splitwatt's own Python code on one thread.",
        "cpu": {"cores": psutil.cpu_count() or 1, "steps": [step]},
        "compute": warm["compute"],
        "storage": warm["storage"],
        "cold": {
            "after": f"{after_s * 1e3:.3g} ms",
            "compute": cold["compute"],
            "storage": cold["storage"],
        },
        "memory": f"{psutil.virtual_memory().total / 1e9:.3g} GB",
        "idle": f"{idle_w:.3g} W",
        "wifi": machine_named(RADIO_LENDER).wifi.model_dump(by_alias=True),
        "sources": {
            "cpu.steps": power,
            "idle": power,
            "wifi": LENT_RADIO,
            "storage": Source(basis="measured", source=f"{_TIMED}, on files in the page cache"),
        },
    }


def _fit(trials: Sequence[TimedTrial]) -> Machine:
    """The times, and the size of cache, that fit best."""
    free = with_value(machine_named("ideal"), "compute.kernel_mac", None)
    cached = [with_value(free, "compute.cache", float(size)) for size in _CACHES_BYTES]
    costs_s, misfits = zip(*(_solve(base, trials) for base in cached), strict=True)
    best = int(np.argmin(misfits))
    constants = map(_constant, _UNKNOWNS, costs_s[best].tolist())
    return applied(cached[best], map(SettingChange, _UNKNOWNS, constants))


def _solve(base: Machine, trials: Sequence[TimedTrial]) -> tuple[Array, float]:
    """The time of a unit of each of `_UNKNOWNS`, with columns that the simulator prices."""
    times_s = [seconds for trial in trials for seconds in _observed(trial)]
    # A step counts by its share of the inference. The floor lets small steps set their constants.
    floors_s = [trial.total_s / 4 for trial in trials for _ in _observed(trial)]
    units = [Processor(with_value(base, path, 1.0)) for path in _UNKNOWNS]
    columns = [[seconds for trial in trials for seconds in _priced(unit, trial)] for unit in units]
    return costs_of(np.array(columns).T, times_s, np.hypot(times_s, floors_s))


def _constant(path: str, seconds: float) -> float | None:
    """A unit's time as a file states it. A rate that costs no time is left out."""
    if path not in _RATES:
        return rounded(seconds, 3)
    return rounded(1 / seconds, 3) if seconds else None


def _observed(trial: TimedTrial) -> list[float]:
    return [*(seconds for _, seconds in trial.steps), trial.exchange_s, trial.total_s]


def _priced(processor: Processor, trial: TimedTrial) -> list[float]:
    """The same times as `_observed`, by the model. Both ends of an exchange are this machine."""
    exchange_s = 0.0
    if trial.message_bytes:
        is_http = trial.scenario.transport.kind == "http"
        is_new = trial.scenario.transport.connection == "new"
        each_end_s = processor.message_s(trial.message_bytes, is_http, is_new)
        each_end_s += processor.message_s(0, is_http, False)
        exchange_s = 2 * each_end_s + sum(processor[work].seconds for work in trial.served)
    steps_s = [processor[work].seconds for work, _ in trial.steps]
    return [*steps_s, exchange_s, sum(steps_s) + exchange_s]


def _error(machine: Machine, trial: TimedTrial) -> float:
    """Of a whole prediction for the trial, over a link that takes no time."""
    scenario = trial.scenario.model_copy(update={"device": machine, "server": machine})
    settings = {
        "workload.loop": "closed",
        "workload.interval": PAUSE_S * trial.cold,
        "workload.warmup": 5,
        "server.distance": "local",
        "link.mcs": None,
        "link.interval": None,
        "link.rtt": 0.0,
        "link.up": 1e12,
        "link.down": 1e12,
    }
    (row,) = quick_rows(with_values(scenario, settings), 0, scenario.strategies)
    latency_s = row["latency_s"]["mean"]
    assert latency_s is not None
    return latency_s / trial.total_s - 1


def _powers() -> Powers | None:
    """None unless this machine has an energy counter that works."""
    meter = find_meter()
    if not meter:
        return None
    window_s = max(2.0, meter.least_window_s)
    matrix = np.ones((256, 256), np.float32)

    def keep_up(work: Callable[[], object], seconds: float) -> None:
        end_s = time.perf_counter() + seconds
        while time.perf_counter() < end_s:
            work()

    def watts_during(work: Callable[[], object]) -> float:
        keep_up(work, meter.settle_s)
        start_s = time.perf_counter()
        start_j = meter.read_j()
        keep_up(work, window_s)
        return (meter.read_j() - start_j) / (time.perf_counter() - start_s)

    with meter.running():
        idle_w = watts_during(lambda: time.sleep(0.1))
        busy_w = watts_during(lambda: matrix @ matrix[0])
    return Powers(idle_w, busy_w - idle_w) if meter.valid and busy_w > idle_w else None


def _kernel_mac_s() -> float:
    side = 384
    products = 3
    matrix = np.ones((side, side), np.float32)
    fastest_s = min(timeit.repeat(lambda: matrix @ matrix, number=products, repeat=5))
    return fastest_s / products / side**3


def _clock_mhz() -> float | None:
    try:
        frequency = psutil.cpu_freq()
    except (OSError, AttributeError, RuntimeError, SystemError):
        # Termux and some ARM systems hide it, and psutil fails on some Apple chips.
        return None
    clock_mhz = (frequency.max or frequency.current) if frequency else 0
    # On other Apple chips psutil gives 4, for 4 GHz.
    return clock_mhz if clock_mhz >= _LEAST_CLOCK_MHZ else None


def _conditions() -> JsonObject:
    return {
        "date": datetime.date.today().isoformat(),
        "system": f"{platform.system()} {platform.release()}, {platform.machine()}",
        "python": platform.python_version(),
        "numpy": np.__version__,
        "threads": 1,
        "load_average": round(os.getloadavg()[0], 2) if hasattr(os, "getloadavg") else None,
        "cold_pause_s": PAUSE_S,
    }
