"""A row of results by measurement."""

import asyncio
import gc
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

import psutil
from threadpoolctl import threadpool_limits

from profiler.base.cores import unheld_threads
from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress
from profiler.engine.hosts.measured import MeasuredHost, RunClock
from profiler.engine.measurement.meters import find_meter
from profiler.engine.measurement.own_server import check_servable, own_server
from profiler.engine.measurement.readings import Spent
from profiler.engine.rows.spread import sampled
from profiler.engine.rows.totals import StrategyRun, row_of
from profiler.engine.tally import Tally
from profiler.engine.workload import PhoneRun, Seat, strategy_for
from profiler.models.kinds import models_of
from profiler.models.setup import Setup
from profiler.results.rows import ProcessFigures, Row, Samples
from profiler.scenario.schema import Scenario, Workload
from profiler.scenario.sessions import in_whole_sessions
from protocol.errors import LinkDown, ProtocolError
from protocol.live.access import Access, reach, server_stats, transport_of
from protocol.live.connections import Connection
from protocol.strategy import Strategy

MAX_PHONES = 500
_IDLE_S = 1.0
_LONGEST_FIRST_CONTACT_S = 10
_BUSY_SHARE = 0.5


class Bench:
    """This machine as the phone. A server process that it starts lasts as long as its context."""

    def __init__(
        self,
        scenario: Scenario,
        each: list[Scenario],
        folder: Path,
        remote: Access | None,
        progress: Progress,
    ) -> None:
        self._scenario = scenario
        self._folder = folder
        self._progress = progress
        self._remote = remote
        self._kinds = {
            case.transport.kind for case in each if models_of(case).strategies != ("device",)
        }
        self._check(each)
        self.samples: list[Samples] = []
        """Behind each row that it has made, in order."""
        self._done = 0
        self._total = sum(map(_inferences_in, each))
        self._meter = find_meter()
        self._stack = ExitStack()
        self._urls: dict[str, str] = {}
        self._server: psutil.Process | None = None
        where = remote.url if remote else "a server process on loopback"
        self.notes = [
            f"Times are this machine's, against {where}. "
            "The scenario's device, link and server do not shape them."
        ]
        for threads in sorted({case.device.threads for case in each}):
            self.notes += unheld_threads(threads)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._kinds and self._remote:
                self._reach(self._remote)
            elif self._kinds:
                starting = own_server(self._scenario, set(self._kinds), self._folder)
                own = stack.enter_context(starting)
                self._urls = own.urls
                self._server = psutil.Process(own.pid)
            if self._meter:
                stack.enter_context(self._meter.running())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def row(self, setup: Setup, strategy: str) -> Row:
        """Run one strategy for real."""
        url = self._urls.get(setup.scenario.transport.kind)
        access = self._remote or (Access(url) if url else None)
        gc.collect()
        try:
            with threadpool_limits(setup.scenario.device.threads):
                return asyncio.run(self._row(setup, strategy, access))
        except ProtocolError as error:
            raise RunError(f"{access.url if access else None}: {error}") from None

    def _check(self, each: list[Scenario]) -> None:
        if self._kinds and any(case.link.events for case in each):
            raise InputError(
                "link: `measure` sends over this machine's network, and cannot time Bluetooth; "
                "use `run`, or --set link=wifi"
            )
        if self._remote:
            kind = transport_of(self._remote.url)
            others = self._kinds - {kind}
            if others:
                raise InputError(
                    f"--server {self._remote.url}: this address is for {kind}, but the scenario's "
                    f"transport.kind is {others.pop()}; change one of them"
                )
        if any(case.workload.session and case.workload.session.cold for case in each):
            raise InputError(
                "workload.session.cold: `measure` keeps the model loaded; use `run`, or set it to false"
            )
        if any(case.workload.phones > MAX_PHONES for case in each):
            raise InputError(
                f"workload.phones: `measure` runs up to {MAX_PHONES} phones in one process; "
                "`run` takes more"
            )
        if any(case.workload.phones * case.workload.in_flight > MAX_PHONES for case in each):
            raise InputError(
                f"workload.in_flight: `measure` has up to {MAX_PHONES} inferences under way, over "
                "all phones; `run` takes more"
            )
        if not self._remote and any(case.transport.tls for case in each):
            raise InputError(
                "transport.tls: start `profiler serve --cert ... --key ...`, "
                "and give its address as --server"
            )
        check_servable(self._scenario)

    def _reach(self, access: Access) -> None:
        transport = self._scenario.transport
        try:
            asyncio.run(reach(access, min(transport.timeout_s, _LONGEST_FIRST_CONTACT_S)))
        except LinkDown as error:
            if transport.fallback == "none":
                raise RunError(str(error)) from None
            self.notes.append(f"At the start: {error}")

    def _advance(self) -> None:
        self._done += 1
        self._progress(self._done, self._total)

    async def _row(self, setup: Setup, strategy: str, access: Access | None) -> Row:
        scenario = setup.scenario
        workload = scenario.workload
        tally = Tally()
        idle_w = await self._idle_w()
        spent = Spent()
        for replication in range(workload.replications):
            fleet = LiveFleet(
                setup, strategy, replication, partial(self._host, setup, access, tally)
            )
            try:
                await self._measure(fleet, workload, access, spent)
            finally:
                await fleet.close()
        attempted = workload.inferences * workload.phones * workload.replications
        if tally.failures["link_down"] == attempted:
            raise RunError(str(fleet.runs[0].last_error))

        source = self._meter_into(tally, spent, idle_w, scenario)
        spread = sampled(scenario, tally)
        if source != "modelled":
            spread = spread._replace(energy=None)
        self.samples.append(tally.samples())
        if workload.phones > 1 and spent.cpu_s > _BUSY_SHARE * spent.wall_s:
            self.notes.append(
                "The phones kept this process busy, and so slowed each other; "
                "measure with fewer of them."
            )
        process = self._process_figures(source, spent, attempted)
        first = fleet.runs[0].strategy
        return row_of(setup, StrategyRun("measured", strategy, first, tally, spread, None, process))

    def _host(
        self, setup: Setup, access: Access | None, tally: Tally, strategy: Strategy, clock: RunClock
    ) -> MeasuredHost:
        transport = setup.scenario.transport
        calls = [route.call for route in strategy.routes()]
        connection = None
        if calls and access:
            keep = transport.connection == "keep"
            connection = Connection(access, *calls, keep=keep, ping_s=transport.ping_s)
        has_tls = bool(access and access.tls())
        return MeasuredHost(setup.scenario, tally, connection, clock, has_tls=has_tls)

    async def _measure(
        self, fleet: "LiveFleet", workload: Workload, access: Access | None, spent: Spent
    ) -> None:
        """Run one replication, and add what its measured inferences used to `spent`."""
        served = access if fleet.is_served else None
        before = await server_stats(served) if served else None
        await fleet.infer(workload.warmup, self._advance, measured=False)
        if self._meter:
            await fleet.rest()
        if served and self._server:  # asking a remote one now would let its connections go cold
            before = await server_stats(served)
        with spent.counting(self._meter):
            await fleet.infer(workload.inferences, self._advance, measured=True)
            if self._meter:
                await fleet.rest()
        spent.add_served(before, await server_stats(served) if served else None)

    def _process_figures(self, source: str, spent: Spent, inferences: int) -> ProcessFigures:
        requests = spent.requests
        steps_s = {name: s / requests for name, s in spent.steps_s.items() if requests and s}
        server = self._server if requests else None
        return {
            "energy_source": source,
            "cpu_s": spent.cpu_s / inferences,
            "rss_bytes": psutil.Process().memory_info().rss,
            "server_parts_s": steps_s or None,
            "server_cpu_s": spent.server_cpu_s / requests if requests else None,
            "server_rss_bytes": server.memory_info().rss if server else None,
        }

    async def _idle_w(self) -> float:
        if not self._meter:
            return 0.0
        await asyncio.sleep(self._meter.settle_s)
        spent = Spent()
        with spent.counting(self._meter):
            await asyncio.sleep(max(_IDLE_S, self._meter.least_window_s))
        return spent.joules / spent.wall_s

    def _meter_into(self, tally: Tally, spent: Spent, idle_w: float, scenario: Scenario) -> str:
        """Put a counter's energy in the place of the modelled, if it is sound; name the source."""
        meter = self._meter
        added_j = spent.joules - idle_w * spent.wall_s
        if not meter:
            why = "this machine has no readable energy counter"
        elif not meter.valid:
            why = f"the {meter.name} counter failed or was reset, or a charger was plugged in"
        elif spent.wall_s < meter.least_window_s:
            why = f"the {meter.name} counter needs a run of {meter.least_window_s:g} s or more"
        elif added_j <= 0 and scenario.energy != "total":
            why = f"the {meter.name} counter showed no more power than when idle"
        else:
            phones = scenario.workload.phones
            tally.energy_parts_j.clear()
            tally.energy_parts_j[meter.name] = added_j
            tally.idle_w = idle_w / phones
            tally.window_s = spent.wall_s * phones
            note = f"Energy is from the {meter.name} counter, which covers {meter.covers}."
            if self._server:
                note += " The server ran on this machine, so its energy is in it too."
            self.notes.append(note)
            return meter.name
        self.notes.append(
            f"Energy is modelled, from the measured times and the scenario's powers: {why}."
        )
        return "modelled"


class LiveFleet:
    """The real clients of one replication."""

    def __init__(
        self,
        setup: Setup,
        name: str,
        replication: int,
        host_for: Callable[[Strategy, RunClock], MeasuredHost],
    ) -> None:
        scenario = setup.scenario
        self._clock = RunClock()
        self._hosts: list[MeasuredHost] = []
        self.runs: list[PhoneRun] = []
        for phone in range(scenario.workload.phones):
            seat = Seat(replication, phone)
            strategy = strategy_for(setup, name, seat)
            host = host_for(strategy, self._clock)
            self._hosts.append(host)
            self.runs.append(PhoneRun(setup, strategy, host, seat))
        self.is_served = host.connection is not None
        """Whether they ask one of Splitwatt's own servers."""

    async def infer(self, count: int, advance: Callable[[], None], *, measured: bool) -> None:
        """Have every phone make `count` inferences, and call `advance` after each."""
        # What was done since the last stretch is not the protocol's, and makes no inference late.
        self._clock.not_before_now(self._next_start_s())
        each = (run.infer(count, measured=measured, after_each=advance) for run in self.runs)
        tasks = list(map(asyncio.create_task, each))
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:  # if one phone meets an error, the others ask no more
                task.cancel()
        if measured:
            for host in self._hosts:
                host.ledger.close()

    async def rest(self) -> None:
        """Wait until one more inference would start."""
        await asyncio.sleep(self._clock.until_s(self._next_start_s()))

    async def close(self) -> None:
        """Close every phone's connection."""
        await asyncio.gather(*(host.close() for host in self._hosts))

    def _next_start_s(self) -> float:
        return min(run.next_start_s for run in self.runs)


def sends_unmasked(each: list[Scenario]) -> bool:
    """Whether a strategy of these cases may show its inputs. A plugin's is taken to."""
    return any(
        name not in ("device", "masked") for case in each for name in models_of(case).strategies
    )


def _inferences_in(case: Scenario) -> int:
    workload = in_whole_sessions(case).workload
    runs = workload.phones * workload.replications * len(models_of(case).strategies)
    return (workload.warmup + workload.inferences) * runs
