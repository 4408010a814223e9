"""How warm a phone is, and how much that slows its work.

Heat is the power of its steps, lagged by one time constant, as a share of what it can sustain. At
1 a governor slows the work just enough to hold it there.

All units warm the same phone, and so do the warm-up inferences. A slowed step draws its unit's
limit.
"""

import math
from typing import NamedTuple

from devices.specs.machine import Heat

_LARGEST_EXPONENT = 700.0


class Warmth:
    """One phone's heat. It starts cool."""

    def __init__(self, heat: Heat) -> None:
        self._lag_s = heat.time_constant_s
        self.limits_w = heat.limits_w()
        self._cpu_exponent = heat.cpu_exponent
        self._began_s: float | None = None
        self._time_s = 0.0
        self.level = 0.0
        """At the end of the latest step, from 0 to 1."""
        self.mild_w = min(self.limits_w.values())
        """Steps of this power or less need not be told. They cannot throttle a phone alone, so they
        count only once a hotter one has come.
        """
        self.throttled_s: float | None = None
        """How long after its first hot step began the phone was first slowed."""

    def dose_s(self, joules: float, seconds: float, unit: str) -> float:
        """How long the phone takes to shed a step's heat when it is as warm as it may be."""
        dose_s = joules / self.limits_w[unit]
        if unit == "cpu" and dose_s > seconds:
            return seconds * math.pow(dose_s / seconds, self._cpu_exponent)
        return dose_s

    def work(self, start_s: float, seconds: float, dose_s: float) -> float:
        """Take in a step that lasts `seconds` on a cool phone, and give how much longer it takes."""
        if self._began_s is None:
            self._began_s = start_s
            self.mild_w = 0.0
        # The steps of a race overlap. Cooling backwards then adds the heat of one to the other's.
        cooling = min((self._time_s - start_s) / self._lag_s, _LARGEST_EXPONENT)
        level = min(self.level * math.exp(cooling), 1.0)
        load = dose_s / seconds
        self.level = level - (load - level) * math.expm1(-seconds / self._lag_s)
        held_s = 0.0
        if self.level > 1 and load > 1:
            free_s = self._lag_s * math.log1p((1 - level) / (load - 1))
            held_s = max(seconds - free_s, 0.0) * (load - 1)
            self.level = 1.0
            if self.throttled_s is None:
                self.throttled_s = start_s + free_s - self._began_s
        self._time_s = start_s + seconds + held_s
        return held_s

    def stays_cool(self, dose_s: float, period_s: float, repeats: int) -> bool:
        """Whether it is certain never to be slowed, if such a dose comes so many more times."""
        if self.throttled_s is not None:
            return False
        if not (dose_s and repeats):
            return True
        # No step heats more than one that gave its whole dose in an instant.
        fading = period_s / self._lag_s
        lingering = math.expm1(-repeats * fading) / math.expm1(-fading)
        return self.level + lingering * dose_s / self._lag_s < 1


class Rhythm(NamedTuple):
    """Work that comes again and again, with the times that it has on a cool phone."""

    dose_s: float
    busy_s: float
    period_s: float

    @property
    def sustained_pace(self) -> float:
        """The share of this rate that the phone can keep up for ever."""
        return min(self.period_s / self.dose_s, 1.0)

    def throttles_after_s(self, heat: Heat) -> float | None:
        """When a cool phone would first be slowed, to within a period. None is never."""
        lag_s = heat.time_constant_s
        ripple = math.expm1(-self.busy_s / lag_s) / math.expm1(-self.period_s / lag_s)
        peak = ripple * self.dose_s / self.busy_s
        return -lag_s * math.log1p(-1 / peak) if peak > 1 else None
