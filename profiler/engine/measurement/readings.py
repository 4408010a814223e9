"""Counters that only rise: this process's, the energy meter's and the server's."""

import time
from dataclasses import dataclass, field

from profiler.engine.measurement.meters import Meter
from protocol.live.access import Access, server_stats


@dataclass(frozen=True)
class Readings:
    """The difference of two is what was used between them."""

    wall_s: float = 0.0
    cpu_s: float = 0.0
    joules: float = 0.0
    requests: float = 0
    server_cpu_s: float = 0.0
    steps_s: dict[str, float] = field(default_factory=dict)
    """The server's time under each step's name."""

    def __add__(self, other: "Readings") -> "Readings":
        return self._plus(other, 1)

    def __sub__(self, other: "Readings") -> "Readings":
        return self._plus(other, -1)

    def _plus(self, other: "Readings", sign: int) -> "Readings":
        steps_s = dict(self.steps_s)
        for name, seconds in other.steps_s.items():
            steps_s[name] = steps_s.get(name, 0.0) + sign * seconds
        return Readings(
            wall_s=self.wall_s + sign * other.wall_s,
            cpu_s=self.cpu_s + sign * other.cpu_s,
            joules=self.joules + sign * other.joules,
            requests=self.requests + sign * other.requests,
            server_cpu_s=self.server_cpu_s + sign * other.server_cpu_s,
            steps_s=steps_s,
        )


def own_readings(meter: Meter | None) -> Readings:
    """Those of this process, and of the meter if there is one."""
    joules = meter.read_j() if meter else 0.0
    return Readings(wall_s=time.perf_counter(), cpu_s=time.process_time(), joules=joules)


async def server_readings(access: Access | None) -> Readings:
    """They are all zero if there is no server, or if it does not tell them."""
    stats = await server_stats(access) if access else None
    if not stats:
        return Readings()
    return Readings(
        requests=stats["requests"], server_cpu_s=stats["cpu_s"], steps_s=stats["seconds"]
    )
