"""A run by simulation."""

from collections.abc import Callable

from devices.clock import until
from devices.radio import Radio
from profiler.engine.excerpts import Excerpt
from profiler.engine.hosts.simulated import SimulatedHost
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Ledger
from profiler.engine.rows.feasibility import Usage
from profiler.engine.rows.spread import sampled
from profiler.engine.rows.totals import StrategyRun, row_of
from profiler.engine.tally import Tally
from profiler.engine.workload import PhoneRun, Seat, strategy_for
from profiler.models.setup import Setup
from profiler.results.rows import Row
from profiler.scenario.sessions import has_history

LedgerFor = Callable[[Radio | None, Seat], Ledger]


def simulated_row(setup: Setup, strategy: str) -> Row:
    """The row of a whole run."""
    return row_of(setup, simulated(setup, strategy))


def simulated(setup: Setup, strategy: str, excerpt: int | None = None) -> StrategyRun:
    """Carry out every inference of every phone and replication.

    With `excerpt`, so many inferences stand for the middle of a lone phone's long session.
    """
    scenario = setup.scenario
    tally = Tally()
    usage = Usage()
    excerpt = None if has_history(scenario) else excerpt
    for replication in range(scenario.workload.replications):
        fleet = Fleet(setup, strategy, replication, lambda radio, _: Ledger(scenario, tally, radio))
        shortcut = Excerpt.of(scenario.workload, fleet.runs[0], excerpt)
        fleet.run(shortcut)
        skipped = shortcut.skipped if shortcut else 0
        usage.add(fleet.world, sum(run.done for run in fleet.runs) - skipped)
    first = fleet.runs[0].strategy
    spread = sampled(scenario, tally)
    return StrategyRun(
        "simulated", strategy, first, tally, spread, usage, has_raced=fleet.hosts[0].has_raced
    )


class Fleet:
    """The phones of one replication, in their world."""

    def __init__(
        self, setup: Setup, strategy: str, replication: int, ledger_for: LedgerFor
    ) -> None:
        self._workload = setup.scenario.workload
        self._has_end = bool(self._workload.session) or has_history(setup.scenario)
        self.world = World(setup.scenario, evaluate=setup.evaluates and setup.inputs is not None)
        self.hosts: list[SimulatedHost] = []
        self.runs: list[PhoneRun] = []
        for phone in range(self._workload.phones):
            seat = Seat(replication, phone)
            instance = strategy_for(setup, strategy, seat)
            ledger = ledger_for(self.world.new_radio(seat), seat)
            host = SimulatedHost(self.world, instance, ledger, seat)
            self.hosts.append(host)
            self.runs.append(PhoneRun(setup, instance, host, seat))
        self._unfinished = len(self.runs)

    def run(self, excerpt: Excerpt | None = None) -> None:
        """Run every phone to the end of its workload."""
        for run, host in zip(self.runs, self.hosts, strict=True):
            self.world.clock.start(self._work(run, host, excerpt))
        self.world.clock.run()

    async def _work(self, run: PhoneRun, host: SimulatedHost, excerpt: Excerpt | None) -> None:
        workload = self._workload
        await run.infer(workload.warmup, measured=False)
        await run.infer(workload.inferences, measured=True, after_each=excerpt)
        host.ledger.close()
        # Phones that finish early keep up their load for the others, unless all finish together.
        in_step = (workload.loop, workload.arrivals) == ("open", "periodic")
        if workload.phones > 1 and not (in_step or self._has_end) and host.courier.has_calls:
            await until(max(host.now_s, self.world.clock.now))
            self._unfinished -= 1
            if self._unfinished:
                await run.infer(
                    workload.inferences, measured=False, after_each=lambda: not self._unfinished
                )
        host.courier.hang_up()
