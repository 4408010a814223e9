"""Real split inference on a power-metered Raspberry Pi, at cuts that the fit did not see.

DynaSplit (arXiv 2410.23881) split VGG-16 between a Raspberry Pi 4 and a GPU server, at several
clocks. `profiler calibrate` is run on half of its cuts, and predicts the other half.
"""

import csv
import json
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

import profiler
from profiler.engine.simulation import simulated_row
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.scenario.overlay import entry
from profiler.sweeps.tasks import tasks_of
from tools.validation import live


class Run(NamedTuple):
    """The study's medians at one cut and clock."""

    cut: int
    clock_mhz: int
    latency_ms: float
    device_ms: float
    server_ms: float
    device_energy_j: float


def measured(shared):
    with (shared / "reference" / "vgg16-pi" / "measured.csv").open() as file:
        rows = list(csv.DictReader(file))
    kinds = Run.__annotations__
    return [Run(*(kind(row[name]) for name, kind in kinds.items())) for row in rows]


def starting_point(seen):
    """The settings from which a fit to the runs `seen` starts. No other run has a part in them.

    The catalogue's Pi has its clock steps, idle power, stall and int8 rates from all of the
    study's runs, so those are replaced. The int8 rates start as its fp32 ones, which are ncnn's.
    The powers are found as the catalogue's were: a run's energy is the idle power over its
    latency, plus its clock's power over its time on the device.
    """
    clocks = sorted({run.clock_mhz for run in seen})
    times_ms = [
        [run.latency_ms, *(run.device_ms * (run.clock_mhz == clock) for clock in clocks)]
        for run in seen
    ]
    energies_mj = np.array([[run.device_energy_j * 1e3] for run in seen])
    powers_w, _ = nnls(np.array(times_ms) / energies_mj, np.ones(len(seen)))
    steps = [
        {"clock": f"{clock} MHz", "power": f"{power_w:.4f} W"}
        for clock, power_w in zip(clocks, powers_w[1:], strict=True)
    ]
    rates = entry("device", "raspberry-pi-4")["compute"]
    in_float = {name: rates[f"kernel_{name}"] for name in ("mac", "weight", "output")}
    # The server's time is that of two messages, the request and the reply.
    message_ms = np.median([run.server_ms for run in seen]) / 2
    return {
        "device": {
            "base": "raspberry-pi-4",
            "cpu": {"steps": steps, "int8": in_float},
            "idle": f"{powers_w[0]:.4f} W",
            "compute": {"stall": "0 %"},
        },
        "link": {"base": "wired", "rtt": "0.3 ms", "up": "580 Mbit/s", "down": "580 Mbit/s"},
        "server": {
            "base": "ideal",
            "cpu": {"int8": {"mac": "1 ps"}},
            "compute": {"message": f"{message_ms:.2f} ms"},
        },
    }


def simulated_rows(scenario):
    """A row for each case. `profiler.simulate` would also make draws, which take far longer."""
    setups = (
        models_of(task.case.scenario).setup(task.dataset, PRICED)
        for task in tasks_of(scenario, PRICED)
    )
    return [simulated_row(setup, "split") for setup in setups]


def errors(scenario, rows):
    """Absolute relative errors, a row for each measurement: latency, energy."""
    sweep = [{"model.cut": [run.cut], "device.clock": [f"{run.clock_mhz} MHz"]} for run in rows]
    results = simulated_rows(profiler.load_scenario(scenario, {"sweep": sweep}))
    ours = [(row["latency_s"]["mean"] * 1e3, row["energy_j"]["mean"]) for row in results]
    theirs = [(run.latency_ms, run.device_energy_j) for run in rows]
    return np.abs(np.array(ours) / np.array(theirs) - 1)


def fitted_to(seen, folder):
    """The file of a scenario that has been calibrated on those runs alone."""
    sheet = folder / "meter.csv"
    lines = [f"{run.cut},{run.clock_mhz},{run.latency_ms},{run.device_energy_j}" for run in seen]
    sheet.write_text("\n".join(["model.cut,device.clock (MHz),latency_ms,energy_j", *lines]))
    start = [f"--set={key}={json.dumps(value)}" for key, value in starting_point(seen).items()]
    fitted = folder / "fitted.yaml"
    live.profiler("calibrate", "vgg16-pi", *start, "--from", sheet, "--out", fitted, "--force")
    return fitted


def figures(shared, folder):
    """The reference has only the even cuts, so each half of them is predicted from the other."""
    rows = measured(shared)
    left_out = []
    for half in (0, 2):
        seen = [run for run in rows if run.cut % 4 == half]
        others = [run for run in rows if run.cut % 4 != half]
        left_out.append(errors(fitted_to(seen, folder), others))
    unseen = np.concatenate(left_out).mean(axis=0)
    shipped = errors("vgg16-pi", rows).mean(axis=0)
    return [
        ("Raspberry Pi VGG-16, cuts left out of the fit, latency", "mean", unseen[0], 0.07),
        ("Raspberry Pi VGG-16, cuts left out of the fit, energy", "mean", unseen[1], 0.10),
        ("The shipped `vgg16-pi` on the rows it was fitted to, latency", "mean", shipped[0], None),
        ("The shipped `vgg16-pi` on the rows it was fitted to, energy", "mean", shipped[1], None),
    ]
