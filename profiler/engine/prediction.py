"""A row of results at once: one phone's inferences are priced until they repeat.

That shortcut is taken only for a strategy that says that it `repeats`, with one inference in flight.
Otherwise every inference is priced, and a row that one phone cannot stand for is simulated.
"""

from typing import NamedTuple

from devices import battery
from profiler.engine.hosts.simulated import SimulatedHost
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Ledger
from profiler.engine.rows.feasibility import Usage
from profiler.engine.rows.spread import extrapolated
from profiler.engine.rows.totals import StrategyRun
from profiler.engine.simulation import simulated
from profiler.engine.tally import Tally
from profiler.engine.workload import PhoneRun, Seat, strategy_for
from profiler.models.setup import Setup
from profiler.scenario.schema import Scenario
from protocol.strategy import Strategy

_MOST_TRIED = 50
"""If so many inferences have not settled, as with a growing queue, all the rest are priced."""
_ALIKE_S = 1e-6
_SAFE_SHARE_OF_BATTERY = 0.9


class _NeedsSimulating(Exception):
    """Its text says which of the prediction's assumptions does not hold."""


def predicted(setup: Setup, strategy: str, excerpt: int | None = None) -> StrategyRun:
    """Where a prediction would not hold, the run is simulated, and `simulated_because` says why."""
    try:
        return _Prediction(setup, strategy).run()
    except _NeedsSimulating as reason:
        return simulated(setup, strategy, excerpt)._replace(simulated_because=str(reason))


class _Pattern(NamedTuple):
    """How an inference went."""

    times_s: list[float]
    connect_s: float
    windows: object

    @classmethod
    def of(cls, host: SimulatedHost) -> "_Pattern":
        parts = host.ledger.parts
        times_s = [parts.get(name, 0.0) for name in ("wake", "upload", "download")]
        if host.world.cools:
            times_s.append(sum(parts.values()) - parts.get("queue", 0.0))
        connection = host.courier.connection
        windows = connection and (connection.up.window, connection.down.window)
        return cls(times_s, parts.get("connect", 0.0), windows)

    def repeats(self, before: "_Pattern") -> bool:
        """The one before may have opened a connection that this one found open."""
        pairs = list(zip(self.times_s, before.times_s, strict=True))
        if self.connect_s:
            pairs.append((self.connect_s, before.connect_s))
        alike = all(abs(now_s - then_s) < _ALIKE_S for now_s, then_s in pairs)
        return alike and self.windows == before.windows


class _Prediction:
    def __init__(self, setup: Setup, name: str) -> None:
        scenario = setup.scenario
        if scenario.workload.session:
            raise _NeedsSimulating("the start and the end of a session are unlike its middle")
        if setup.inputs is not None:
            raise _NeedsSimulating("their cost or accuracy differs from one input to the next")
        strategy = strategy_for(setup, name, Seat())
        self._setup = setup
        self._name = name
        self._world = World(scenario, evaluate=False)
        self._tally = Tally()
        self._ledger = Ledger(scenario, self._tally, self._world.new_radio(Seat()))
        self._host = SimulatedHost(self._world, strategy, self._ledger, Seat())
        _check_foreseeable(scenario, strategy, self._host.courier.has_calls)
        self._run = PhoneRun(setup, strategy, self._host, Seat())
        self._repeats = 0
        """How many inferences were not priced, being just like the last that was."""

    def run(self) -> StrategyRun:
        scenario = self._setup.scenario
        workload = scenario.workload
        self._world.clock.start(self._price())
        self._world.clock.run()
        # A call that the strategy does not hold shows only once it has been made.
        asks_server = self._host.courier.has_calls
        _check_foreseeable(scenario, self._run.strategy, asks_server)
        if self._ledger.counts.timeouts:
            raise _NeedsSimulating("requests time out")
        was_busy = self._tally.dropped or "queue" in self._tally.latency_parts_s
        if was_busy and workload.when_busy != "queue":
            raise _NeedsSimulating("inputs find the phone busy")
        if "battery" in self._tally.failures:
            raise _NeedsSimulating("the battery runs out")
        if self._tally.failures:
            raise _NeedsSimulating("some inferences fail")
        uses_radio = self._ledger.radio and asks_server
        if uses_radio and workload.replications > 1 and not self._repeats:
            raise _NeedsSimulating("replications may wait differently for the radio to listen")
        if _may_run_out(scenario, self._tally):
            raise _NeedsSimulating("the battery may run out")
        usage = Usage()
        usage.add(self._world, self._run.done)
        spread = extrapolated(scenario, self._ledger.series.latencies_s, self._repeats)
        return StrategyRun(
            "predicted",
            self._name,
            self._run.strategy,
            self._tally,
            spread,
            usage,
            repeats=self._repeats,
            has_raced=self._host.has_raced,
        )

    async def _price(self) -> None:
        workload = self._setup.scenario.workload
        is_alike = self._run.strategy.repeats and workload.in_flight == 1
        if is_alike and workload.warmup > 1:  # the last of them needs a record of its own
            await self._run.infer(workload.warmup - 1, measured=False, after_each=self._timed_out)
        warmup = workload.warmup - self._run.done
        await self._run.infer(warmup, measured=False, after_each=self._timed_out)
        left = workload.inferences
        if is_alike:
            left = await self._until_steady(left)
        if left and not self._timed_out():
            await self._run.infer(left, measured=True, after_each=self._timed_out)
            self._ledger.close()
        self._host.courier.hang_up()

    async def _until_steady(self, inferences: int) -> int:
        """Price inferences until one is just like the one before, and count it for all that remain.

        The very first inference follows an endless pause, and the second a short one, as the
        connection had to open. If those two are alike, so is any whose pause lies between. This
        gives the number that are still to be priced.
        """
        run = self._run
        host = self._host
        before = _Pattern.of(host) if run.done else None
        for priced in range(1, min(inferences, _MOST_TRIED) + 1):
            if self._timed_out():
                return 0
            start_s = run.next_start_s
            dose_s = self._ledger.counts.dose_s
            expired_s = host.courier.address_expires_s
            queued = run.next_start_s > run.arrivals.time_s
            await run.infer(1, measured=True)
            queued = queued or run.next_start_s > run.arrivals.time_s
            pattern = _Pattern.of(host)
            # A race's loser, or a reply that is still coming, is no part of the pattern.
            hidden = host.has_raced or host.unsettled
            period_s = run.next_start_s - start_s
            is_alike = before and pattern.repeats(before) and not (queued or hidden)
            is_alike = is_alike and not self._caught_a_switch(start_s)
            if is_alike and self._connects_alike(period_s, inferences - priced, expired_s):
                warmth = self._ledger.warmth
                dose_s = self._ledger.counts.dose_s - dose_s
                if warmth and not warmth.stays_cool(dose_s, period_s, inferences - priced):
                    self._ledger.close()
                    break
                self._repeats = inferences - priced
                self._ledger.close(1 + self._repeats)
                return 0
            self._ledger.close()
            before = pattern
        return inferences - priced

    def _caught_a_switch(self, start_s: float) -> bool:
        """Whether the latest inference began as the radio switched to 5G for an earlier one."""
        radio = self._ledger.radio
        return bool(radio and start_s < radio.switched_s and not self._ledger.parts.get("wake"))

    def _connects_alike(self, period_s: float, left: int, expired_s: float) -> bool:
        """Whether all that are left are sure to connect, and look the name up, as the latest did.

        `expired_s` is when the server's address was due to expire before that one.
        """
        world = self._world
        courier = self._host.courier
        if not courier.has_calls:
            return True
        parts = self._ledger.parts
        shortest_pause_s = period_s - sum(parts.values())
        if world.keeps_connections and not parts.get("connect"):
            return period_s <= world.idle_timeout_s
        if world.keeps_connections and shortest_pause_s <= world.idle_timeout_s:
            return False
        if courier.address_expires_s > expired_s:
            return shortest_pause_s >= world.scenario.transport.dns_ttl_s
        return self._run.next_start_s + left * period_s < expired_s

    def _timed_out(self) -> bool:
        return bool(self._ledger.counts.timeouts)


def _check_foreseeable(scenario: Scenario, strategy: Strategy, asks_server: bool) -> None:
    workload = scenario.workload
    may_ask = asks_server or not strategy.repeats
    if workload.arrivals == "poisson":
        raise _NeedsSimulating("arrivals are random")
    varies_afar = scenario.server.spread or len(scenario.link.delays_s) > 1
    if scenario.device.spread or (may_ask and varies_afar):
        raise _NeedsSimulating("the measured times vary")
    if may_ask and workload.phones > 1:
        raise _NeedsSimulating("phones share the server")
    if may_ask and scenario.link.variations:
        raise _NeedsSimulating("the link varies (link.vary)")
    if may_ask and not scenario.link.steady:
        raise _NeedsSimulating("the link has loss, jitter, outages or a trace")
    if may_ask and scenario.pings:
        raise _NeedsSimulating("pings fall differently between each two inferences")
    if not strategy.repeats and workload.replications > 1:
        raise _NeedsSimulating("the strategy may act differently in each replication")


def _may_run_out(scenario: Scenario, tally: Tally) -> bool:
    cell = scenario.device.battery
    if not (cell and tally.window_s):
        return False
    workload = scenario.workload
    power_w = tally.idle_w + sum(tally.energy_parts_j.values()) / tally.window_s
    lasts_s = tally.window_s * (1 + workload.warmup / workload.inferences)
    usable_j = battery.usable_energy_j(cell, power_w, cell.charge)
    return power_w * lasts_s > _SAFE_SHARE_OF_BATTERY * usable_j
