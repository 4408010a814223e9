"""A row of results by simulation."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from devices.clock import until
from devices.radio import Radio
from profiler.engine.effort import PREDICTION, UNLIMITED, Budget, effort_of_all
from profiler.engine.hosts.simulated import SimulatedHost
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Ledger
from profiler.engine.rows.judging import Usage
from profiler.engine.rows.spread import sampled
from profiler.engine.rows.summing import Run, row_of
from profiler.engine.tally import Tally
from profiler.engine.workload import PhoneRun, Seat, strategy_for
from profiler.models.setup import Setup
from profiler.results.rows import Row

LedgerFor = Callable[[Radio | None, Seat], Ledger]
_MOST_SAMPLES = 1000


def simulated_row(setup: Setup, strategy: str, budget: Budget = UNLIMITED) -> Row:
    """Carry out every inference of every phone and replication."""
    return _simulated(setup, strategy, budget, Tally())


def sampled_row(setup: Setup, strategy: str) -> Row:
    """The same, with its times, so that they can be pooled with those of other rows."""
    tally = Tally()
    row = _simulated(setup, strategy, UNLIMITED, tally)
    row["samples_s"] = {"latency_s": _thinned(one.latencies_s for one in tally.series)}
    if tally.streams:
        row["samples_s"]["first_token_s"] = _thinned(one.first_tokens_s for one in tally.series)
    return row


def _thinned(series: Iterable[Sequence[float]]) -> list[float]:
    """All that are known, in order, or evenly spaced quantiles of very many."""
    times_s = np.concatenate(list(series))
    known_s = np.sort(times_s[~np.isnan(times_s)])
    count = min(len(known_s), _MOST_SAMPLES)
    return [float(known_s[int((place + 0.5) * len(known_s) / count)]) for place in range(count)]


def _simulated(setup: Setup, strategy: str, budget: Budget, tally: Tally) -> Row:
    scenario = setup.scenario
    budget.spend(PREDICTION + effort_of_all(scenario))
    usage = Usage()
    for replication in range(scenario.workload.replications):
        fleet = Fleet(setup, strategy, replication, lambda radio, _: Ledger(scenario, tally, radio))
        fleet.run()
        usage.add(fleet.world, sum(run.done for run in fleet.runs))
    first = fleet.runs[0].strategy
    spread = sampled(scenario, tally)
    return row_of(setup, Run("simulated", strategy, first, tally, spread, usage))


class Fleet:
    """The phones of one replication, in their world."""

    def __init__(
        self, setup: Setup, strategy: str, replication: int, ledger_for: LedgerFor
    ) -> None:
        self._workload = setup.scenario.workload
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

    def run(self) -> None:
        """Run every phone to the end of its workload."""
        for run, host in zip(self.runs, self.hosts, strict=True):
            self.world.clock.start(self._work(run, host))
        self.world.clock.run()

    async def _work(self, run: PhoneRun, host: SimulatedHost) -> None:
        workload = self._workload
        await run.infer(workload.warmup, measured=False)
        await run.infer(workload.inferences, measured=True)
        host.ledger.close()
        # Phones that finish early keep up their load for the others, unless all finish together.
        in_step = (workload.loop, workload.arrivals) == ("open", "periodic")
        if workload.phones > 1 and not (in_step or workload.session) and host.courier.has_calls:
            await until(max(host.now_s, self.world.clock.now))
            self._unfinished -= 1
            if self._unfinished:
                await run.infer(workload.inferences, measured=False, after_each=self._all_finished)
        host.courier.hang_up()

    def _all_finished(self) -> bool:
        return not self._unfinished
