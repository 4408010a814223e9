"""When a phone's inferences arrive."""

import math

from profiler.base.streams import Stream
from profiler.scenario.schema import Scenario


class Arrivals:
    """They come from the seed, the replication and the phone alone, so strategies share them."""

    def __init__(self, scenario: Scenario, replication: int, phone: int) -> None:
        workload = scenario.workload
        self._interval_s = workload.interval_s
        self._closed = workload.loop == "closed"
        self._poisson = workload.arrivals == "poisson"
        self._stream = Stream(scenario.seed, "arrivals", replication, phone)
        self._gap_s: float | None = None
        self.time_s = 0.0
        """Of the latest arrival."""
        if workload.phones > 1:  # they do not all start together
            random = self._stream()
            phase = random.expovariate(1) if self._poisson else random.random()
            self.time_s = self._interval_s * phase
            if not self._poisson:
                # A generator takes 2.5 kB, which a large fleet would feel.
                self._stream = Stream(scenario.seed, "unused")

    def after(self, finished_s: float) -> float:
        """The next arrival, given when the last inference finished."""
        gap_s = self.gap_s() if self._poisson else self._interval_s
        self.time_s = (finished_s if self._closed else self.time_s) + gap_s
        return self.time_s

    def gap_s(self) -> float:
        """The next gap, which is then used up."""
        gap_s = self._next_gap_s()
        self._gap_s = None
        return gap_s

    def following_s(self) -> float:
        """The arrival after the latest, in an open loop."""
        return self.time_s + self._next_gap_s()

    def _next_gap_s(self) -> float:
        if not self._poisson:
            return self._interval_s
        if self._gap_s is None:
            self._gap_s = self._interval_s * self._stream().expovariate(1)
        return self._gap_s

    def resume(self, now_s: float) -> float:
        """The next arrival after a break.

        Periodic ones that were due in it are skipped, so that phones keep their phases. Others are
        put off, so that every strategy still gets the same gaps.
        """
        if self.time_s < now_s and not (self._closed or self._poisson):
            self.time_s += math.ceil((now_s - self.time_s) / self._interval_s) * self._interval_s
        self.time_s = max(self.time_s, now_s)
        return self.time_s
