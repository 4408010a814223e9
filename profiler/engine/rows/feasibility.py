"""How hard a run pressed the phone, the server and the channel, and whether its row may win."""

from dataclasses import dataclass
from enum import Enum

from devices.specs.units import SIZE
from profiler.engine.hosts.world import World
from profiler.engine.tally import Tally
from profiler.models.setup import Setup
from profiler.results.metrics import limits_of
from profiler.results.rows import Load, Row
from profiler.scenario.schema import Scenario

_SATURATED = 0.97
"""A closed loop, or one that drops inputs, cannot ask for more than it gets. It overloads what it
keeps this busy.
"""


class RowProblem(Enum):
    """A reason why a row cannot win. Its value is the wording that results hold."""

    DEVICE_OVERLOADED = "{device} overloaded"
    SERVER_OVERLOADED = "server overloaded"
    CHANNEL_OVERLOADED = "channel overloaded"
    BATTERY_DIED = "battery died"
    FAILURES = "{failed:,} of {attempted:,} failed"
    MEMORY = "does not fit in memory"
    MEMORY_BY_SIZE = "does not fit in memory ({memory}, where an app may use {allowed})"
    FLASH = "does not fit in flash ({flash}, where there are {room})"


@dataclass
class Usage:
    """What all inferences, measured or not, asked of the shared parts."""

    inferences: int = 0
    server_s: float = 0.0
    """Of the whole pool of workers, on the average server."""
    channel_s: float = 0.0
    """Of the busiest cell."""

    def add(self, world: World, inferences: int) -> None:
        """Count one more replication."""
        self.inferences += inferences
        served = sum(server.served for server in world.servers)
        refused = sum(server.refused for server in world.servers)
        busy_s = sum(server.busy_s for server in world.servers) / len(world.servers)
        # Work that was turned away was offered all the same, but only once for all its retries.
        turned_away = min(refused, max(inferences - served, 0))
        offered_s = busy_s * (1 + turned_away / max(served, 1))
        self.server_s += offered_s / world.scenario.server.workers
        self.channel_s += max((cell.busy_s for cell in world.cells), default=0.0)


def judged(
    row: Row, setup: Setup, tally: Tally, usage: Usage | None, attempted: int, *, has_raced: bool
) -> Row:
    """With its load, the reasons why it cannot win, and the limits that it misses."""
    scenario = setup.scenario
    load = _load(scenario, tally, usage, attempted + tally.dropped, has_raced)
    overloaded = _overloaded(scenario, load)
    problems = overloaded.copy()
    if row["battery_died_s"] is not None and "battery" in row["failures"]:
        problems.append(RowProblem.BATTERY_DIED)
    if row["failed"] > scenario.require.failed * attempted or not row["completed"]:
        problems.append(RowProblem.FAILURES)
    flash_bytes = scenario.device.flash_bytes
    allowed_bytes = setup.memory_allowed_bytes()
    if allowed_bytes is not None and row["memory_bytes"] > allowed_bytes:
        problems.append(
            RowProblem.MEMORY_BY_SIZE if tally.streams or flash_bytes else RowProblem.MEMORY
        )
    if flash_bytes is not None and row["flash_bytes"] > flash_bytes:
        problems.append(RowProblem.FLASH)
    limits = limits_of(scenario.require)
    unmet = [metric.name for metric, limit in limits.items() if not metric.meets(row, limit)]
    # A day of such work is never done, and what is done would look cheap.
    is_endless = overloaded and scenario.workload.loop == "open"
    return row | {
        "load": load,
        "overloaded": bool(overloaded),
        "problems": [_worded(problem, row, setup, attempted) for problem in problems],
        "unmet": unmet,
        "passes": not (unmet or problems) if limits else None,
        "battery_per_day": None if is_endless else row["battery_per_day"],
    }


def _worded(problem: RowProblem, row: Row, setup: Setup, attempted: int) -> str:
    device = setup.scenario.device
    return problem.value.format(
        device=device.noun,
        failed=row["failed"],
        attempted=attempted,
        memory=SIZE.show(row["memory_bytes"]),
        allowed=SIZE.show(setup.memory_allowed_bytes() or 0),
        flash=SIZE.show(row.get("flash_bytes", 0)),
        room=SIZE.show(device.flash_bytes or 0),
    )


def _load(
    scenario: Scenario, tally: Tally, usage: Usage | None, attempted: int, has_raced: bool
) -> Load:
    """In an open loop a load can pass 1, and the queue then grows for ever."""
    workload = scenario.workload
    period_s = workload.interval_s
    each_place_s = tally.counts.occupied_s
    busiest_s = tally.counts.occupied_s
    if workload.in_flight > 1:
        counts = tally.counts
        each_place_s = counts.under_way_s / workload.in_flight
        # A race does not wait for a link that has fallen behind.
        afar_s = () if has_raced else (counts.uplink_s, counts.downlink_s, counts.answering_s)
        busiest_s = max(each_place_s, counts.computing_s, *afar_s)
    if workload.loop == "closed":
        # A session's window also holds its last tail.
        period_s = (
            period_s / workload.in_flight + each_place_s / attempted
            if workload.session
            else tally.window_s / attempted
        )
    load = Load(phone=None, server=None, channel=None)
    if period_s:
        load["phone"] = busiest_s / attempted / period_s
        if usage and usage.inferences:
            rate = workload.phones / period_s / usage.inferences
            load["server"] = usage.server_s * rate
            load["channel"] = usage.channel_s * rate or None
    return load


def _overloaded(scenario: Scenario, load: Load) -> list[RowProblem]:
    shared = {
        RowProblem.SERVER_OVERLOADED: load["server"] or 0,
        RowProblem.CHANNEL_OVERLOADED: load["channel"] or 0,
    }
    if scenario.workload.loop == "closed" or scenario.workload.when_busy != "queue":
        at_once = 1 if scenario.shares_connection else scenario.workload.in_flight
        sharing = 1 if scenario.server.is_personal else scenario.workload.phones
        if sharing * at_once <= scenario.server.workers:
            del shared[RowProblem.SERVER_OVERLOADED]
        return [part for part, share in shared.items() if share >= _SATURATED]
    parts = [part for part, share in shared.items() if share >= 1]
    # A session's queue cannot grow for ever, and its latency shows what it does grow to.
    is_endless = scenario.workload.session is None
    if not is_endless and scenario.workload.phones == 1:
        return []
    is_behind = is_endless and not parts and (load["phone"] or 0) > 1
    return [RowProblem.DEVICE_OVERLOADED] if is_behind else parts
