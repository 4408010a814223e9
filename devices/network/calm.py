"""The stretches of time in which a link stays as it is, so that like transfers go alike."""

import math
from typing import NamedTuple

from devices.network.variation import STEP_S
from devices.specs.link import Link, Outage


class Calm(NamedTuple):
    """A stretch of the run's time. It may be empty."""

    from_s: float
    to_s: float


ALWAYS = Calm(-math.inf, math.inf)
NEVER = Calm(math.inf, -math.inf)


class Calms:
    """Those of one link. They end at each step of its variation, and at each outage."""

    def __init__(self, link: Link) -> None:
        self._is_restless = not link.model_copy(update={"vary": False, "outages": ()}).steady
        self._varies = bool(link.variations)
        self._outages = link.outages

    def around(self, time_s: float) -> Calm:
        """The longest that holds this time."""
        if self._is_restless:
            return NEVER
        from_s, to_s = ALWAYS
        if self._varies:
            from_s = time_s // STEP_S * STEP_S
            to_s = from_s + STEP_S
        for outage in self._outages:
            clear = clear_of(outage, time_s)
            from_s = max(from_s, clear.from_s)
            to_s = min(to_s, clear.to_s)
        return Calm(from_s, to_s) if from_s <= time_s else NEVER


def clear_of(outage: Outage, time_s: float) -> Calm:
    """From the end of the latest outage that has begun by this time, to the start of the next."""
    if time_s < outage.at_s:
        return Calm(-math.inf, outage.at_s)
    if not outage.every_s:
        return Calm(outage.at_s + outage.duration_s, math.inf)
    began_s = time_s - (time_s - outage.at_s) % outage.every_s
    return Calm(began_s + outage.duration_s, began_s + outage.every_s)
