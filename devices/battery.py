"""A battery as an open-circuit voltage curve behind one resistance."""

import math
from functools import lru_cache

import numpy as np

from devices.specs.machine import Battery

_SLICES = 200
_CHECKS_PER_CHARGE = 200


class Drain:
    """Follows a battery through a run, and finds when it runs out. With none, it never does."""

    def __init__(self, battery: Battery | None) -> None:
        self._battery = battery
        self.check_at_j = 0.0 if battery else math.inf
        """There is no need to call `check` until more than this has been drawn."""
        self.died_s: float | None = None

    def check(self, time_s: float, drawn_j: float) -> None:
        """Take note that so much has been drawn since the run began."""
        assert self._battery
        power_w = drawn_j / time_s if time_s else 0.0
        usable_j = usable_energy_j(self._battery, power_w, self._battery.charge)
        if drawn_j >= usable_j:
            self.died_s = usable_j / power_w if power_w else 0.0
            self.check_at_j = math.inf
        else:
            self.check_at_j = min(usable_j, drawn_j + usable_j / _CHECKS_PER_CHARGE)


def full_energy_j(battery: Battery) -> float:
    """What a full charge gives at a small load."""
    return battery.capacity_c * _delivered_v(battery.open_circuit_v, battery.cutoff_v, 0.0, 1.0)


def usable_energy_j(battery: Battery, power_w: float, charge: float = 1.0) -> float:
    """What the battery gives at a steady power.

    It is drawn from `charge` until its terminal voltage falls to the cut-off.
    """
    # Losses depend on the product of power and resistance. Three figures of it are plenty, and let
    # results be reused.
    loss = float(f"{power_w * battery.resistance_ohm:.3g}")
    return battery.capacity_c * _delivered_v(battery.open_circuit_v, battery.cutoff_v, loss, charge)


def life_s(battery: Battery, power_w: float) -> float | None:
    """How long a full charge lasts at a steady power."""
    return usable_energy_j(battery, power_w) / power_w if power_w > 0 else None


def life_at_current_s(battery: Battery, current_a: float) -> float:
    """How long a full charge lasts at a steady current, as on a cell tester."""
    floor_v = battery.cutoff_v + current_a * battery.resistance_ohm
    return _depth_at(battery.open_circuit_v, floor_v) * battery.capacity_c / current_a


def _depth_at(open_circuit_v: tuple[float, ...], floor_v: float) -> float:
    """The share of the charge drawn before the open-circuit voltage falls below `floor_v`."""
    for index, volts in enumerate(open_circuit_v):
        if volts < floor_v:
            if index == 0:
                return 0.0
            before = open_circuit_v[index - 1]
            return (index - 1 + (before - floor_v) / (before - volts)) / (len(open_circuit_v) - 1)
    return 1.0


@lru_cache(maxsize=4096)
def _delivered_v(
    open_circuit_v: tuple[float, ...], cutoff_v: float, loss: float, charge: float
) -> float:
    """The terminal voltage integrated over the share of charge drawn.

    It solves V (OCV - V) = P R, which is `loss`.
    """
    # Below the root, the cell cannot deliver the power at all.
    lowest_v = max(cutoff_v, math.sqrt(loss))
    first = 1 - charge
    last = _depth_at(open_circuit_v, lowest_v + loss / lowest_v)
    if last <= first:
        return 0.0
    depths = first + (last - first) * (np.arange(_SLICES) + 0.5) / _SLICES
    volts = np.interp(depths, np.linspace(0, 1, len(open_circuit_v)), open_circuit_v)
    return float(np.mean(volts + np.sqrt(np.maximum(volts**2 - 4 * loss, 0))) / 2 * (last - first))
