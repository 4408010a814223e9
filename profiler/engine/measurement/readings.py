"""What a measured run used, from counters that only rise: this process's, a meter's, a server's."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from profiler.engine.measurement.meters import Meter


class Spent:
    """Sums over the stretches that were counted."""

    def __init__(self) -> None:
        self.wall_s = 0.0
        self.cpu_s = 0.0
        self.joules = 0.0
        self.requests = 0
        self.server_cpu_s = 0.0
        self.steps_s: defaultdict[str, float] = defaultdict(float)
        """The server's time under each step's name."""

    @contextmanager
    def counting(self, meter: Meter | None) -> Iterator[None]:
        """Add what this process uses inside, and what the meter shows."""
        self._add_readings(meter, -1)
        yield
        self._add_readings(meter, 1)

    def add_served(self, before: dict[str, Any] | None, after: dict[str, Any] | None) -> None:
        """Add what a server did between two of its statistics. One alone tells nothing."""
        if before and after:
            self.requests += after["requests"] - before["requests"]
            self.server_cpu_s += after["cpu_s"] - before["cpu_s"]
            for name, seconds in after["seconds"].items():
                self.steps_s[name] += seconds - before["seconds"].get(name, 0.0)

    def _add_readings(self, meter: Meter | None, sign: int) -> None:
        self.joules += sign * (meter.read_j() if meter else 0.0)
        self.wall_s += sign * time.perf_counter()
        self.cpu_s += sign * time.process_time()
