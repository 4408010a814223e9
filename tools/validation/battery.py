"""The battery model against discharges of an Enertech 2.28 Ah cell (Ai et al. 2020).

The open-circuit curve comes from the 0.1 C run and the resistance from the 1 C run. The other two are held out.
"""

from pathlib import Path

import numpy as np

from devices.battery import life_at_current_s, life_s
from devices.specs.machine import Battery

ONE_C_A, CUTOFF_V, TARGET = 2.28, 3.4, 0.05
SLOW, FITTED, HELD_OUT = 0.1, 1, (0.5, 2)
POINTS = 101


def discharge(shared: Path, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Seconds and volts."""
    seconds, volts = np.loadtxt(
        shared / f"reference/battery/enertech_{rate:g}C_discharge_U.txt", unpack=True
    )
    return seconds, volts


def until_cutoff(shared: Path, rate: float) -> tuple[np.ndarray, np.ndarray]:
    seconds, volts = discharge(shared, rate)
    end = np.argmax(volts < CUTOFF_V)
    return seconds[:end], volts[:end]


def fit(shared: Path) -> Battery:
    """The resistance is the one that best gives the voltages of the 1 C run, down to the cut-off."""
    slow_s, slow_v = discharge(shared, SLOW)
    capacity_c = slow_s[-1] * SLOW * ONE_C_A
    depths = np.linspace(0, 1, POINTS)
    curve_v = np.minimum.accumulate(np.interp(depths, slow_s / slow_s[-1], slow_v))
    seconds, volts = until_cutoff(shared, FITTED)
    drop_v = np.interp(seconds * FITTED * ONE_C_A / capacity_c, depths, curve_v) - volts
    ohm = drop_v.mean() / ((FITTED - SLOW) * ONE_C_A)
    open_circuit_v = curve_v + SLOW * ONE_C_A * ohm  # the slow run has a small drop of its own
    return Battery.model_validate(
        {
            "capacity": f"{capacity_c / 3.6} mAh",
            "open_circuit": [f"{value} V" for value in open_circuit_v],
            "resistance": f"{ohm} ohm",
            "cutoff": f"{CUTOFF_V} V",
        }
    )


def figures(shared: Path) -> list[tuple[str, str, float, float | None]]:
    """Simulations drain at a power, not a current, so `life_s` is tried too, at each run's mean power."""
    battery, found = fit(shared), []
    for rate in HELD_OUT:
        seconds, volts = until_cutoff(shared, rate)
        check, current_a = f"Battery run time to {CUTOFF_V} V at {rate:g} C", rate * ONE_C_A
        at_current_s, at_power_s = (
            life_at_current_s(battery, current_a),
            life_s(battery, current_a * volts.mean()),
        )
        found.append((check, "at its current", float(abs(at_current_s / seconds[-1] - 1)), TARGET))
        found.append((check, "at its mean power", float(abs(at_power_s / seconds[-1] - 1)), None))
    return found
