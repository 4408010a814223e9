"""What the phones of one simulated run share: the clock, the network, the cells and the server."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from devices.batch_scheduler import Batcher, BatchLimits
from devices.clock import Clock
from devices.crowds import CrowdedBatcher, CrowdedServer
from devices.hosted import Hosted
from devices.language import passes_s
from devices.network.bluetooth import Pace
from devices.network.overhead import Framing
from devices.network.pipes import TracePipe
from devices.network.switch import SwitchingNetwork
from devices.network.transfers import Network, network_of
from devices.network.variation import STEADY, Courses
from devices.network.wifi import Cell
from devices.passes import Passes
from devices.prefixes import Memory
from devices.processor import Processor, processor_of
from devices.radio import BluetoothRadio, Radio, states_of
from devices.server import Server
from devices.specs.machine import Machine
from profiler.base.streams import Stream
from profiler.engine.workload import Seat
from profiler.scenario.schema import Scenario
from protocol.host import ServerHost, Work
from protocol.language.shape import Chunk, Shape

T = TypeVar("T")


class Worker(ServerHost):
    """The host of a server's half. It never waits, so a request's end is known at its start."""

    def __init__(self, processor: Processor, evaluate: bool) -> None:
        self.now_s = 0.0
        self.used_j = 0.0
        """By the request in hand."""
        self.processor = processor
        self.stretch = 1.0
        """How many times as long as their price the steps of this request take."""
        self._evaluate = evaluate

    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        """Move the worker's clock on by the step's time, and run `do` if steps are evaluated."""
        processor = self.processor if unit is None else self.processor.on(unit)
        cost = processor[work]
        self.now_s += cost.seconds * self.stretch
        self.used_j += (cost.unit_j + cost.storage_j) * self.stretch
        return do() if self._evaluate else None  # type: ignore[return-value]

    def handle(self, size: int, http: bool, opening: bool) -> None:
        """Receive or send a message."""
        seconds = self.processor.message_s(size, http, opening)
        self.now_s += seconds
        self.used_j += seconds * self.processor.one_core_w

    async def sleep(self, seconds: float) -> None:
        """Move the worker's clock on."""
        self.now_s += checked_pause(seconds)


def checked_pause(seconds: float) -> float:
    """A pause below zero is no pause, as in asyncio. One that is no number is an error."""
    if not seconds < math.inf:
        raise ValueError(f"a strategy cannot sleep for {seconds} s")
    return max(seconds, 0.0)


class World:
    """With `evaluate` off, steps are priced but their functions are not called."""

    def __init__(self, scenario: Scenario, *, evaluate: bool) -> None:
        transport = scenario.transport
        link = scenario.link
        phones = scenario.workload.phones
        self.scenario = scenario
        self.evaluate = evaluate
        self.clock = Clock()
        self._generators: dict[Server, Batcher | Hosted] = {}
        self.processor = processor_of(scenario.device)
        self._framing = Framing(
            transport.kind, scenario.has_tls, transport.tls_work_s, transport.idle_restart
        )
        crowd = scenario.server.crowd
        serving = processor_of(scenario.server)
        self.servers = [
            CrowdedServer(serving, crowd) if crowd else Server(serving)
            for _ in range(phones if scenario.server.is_personal else 1)
        ]
        self.worker = Worker(serving, evaluate)
        self.server_awake_w = scenario.server.awake_w
        self.shares_connection = scenario.shares_connection
        self.http = transport.kind == "http" and not self.shares_connection
        self.keeps_connections = transport.connection == "keep" or self.shares_connection
        self.ping_s = transport.ping_s if scenario.pings else None
        self.idle_timeout_s = scenario.idle_timeout_s
        self.looks_up = scenario.distance != "local"
        self.cools = bool(scenario.device.cold or scenario.server.cold)
        self._radio_states = states_of(link, scenario.device.wifi)
        self._per_cell = min(link.phones_per_cell or phones, phones)
        self.cells: list[Cell] = []
        if link.mcs is not None and self._per_cell > 1:
            self.cells = [Cell() for _ in range(math.ceil(phones / self._per_cell))]

    def network_of(self, seat: Seat, radio: Radio | None) -> Network:
        """A link that varies does so for each phone in its own way, whatever the strategy."""
        link = self.scenario.link
        courses = STEADY
        if link.vary and link.spread:
            key = Stream(self.scenario.seed, "link.vary", *seat).choose(2**64)
            courses = Courses.of(link.spread, key)
        if radio and link.radio and link.radio.switch and not link.trace:
            return SwitchingNetwork(link, self._framing, courses, radio)
        if courses is STEADY:
            return network_of(link, self._framing)
        return Network(link, self._framing, courses)

    def server_of(self, seat: Seat) -> Server:
        """The one that all share, or this user's own."""
        return self.servers[seat.phone % len(self.servers)]

    def generator_of(self, server: Server, shape: Shape) -> Batcher | Hosted:
        """The server, as it runs this language model."""
        if server not in self._generators:
            self._generators[server] = _generator(self.scenario.server, shape)
        return self._generators[server]

    def count_generation(self, server: Server, share_s: float | None) -> None:
        """Count a prompt towards the server's load. None is one that was turned away."""
        if share_s is None:
            server.refused += 1
        else:
            server.served += 1
            server.busy_s += share_s * self.scenario.server.workers

    def cell_of(self, seat: Seat) -> Cell | None:
        """The Wi-Fi cell that this phone shares with others, if there is one."""
        return self.cells[seat.phone // self._per_cell] if self.cells else None

    def new_radio(self, seat: Seat) -> Radio | None:
        """A phone's radio, if the link has one. Each has its own phase against the beacons."""
        phase = seat.phone * math.sqrt(2) + seat.replication / math.e
        if self.scenario.link.interval_s:
            return BluetoothRadio(self.scenario.link, phase)
        return Radio(self._radio_states, phase) if self._radio_states else None

    @property
    def pace(self) -> Pace | None:
        """That of the inputs, if they come at a fixed period."""
        workload = self.scenario.workload
        if (workload.loop, workload.arrivals) != ("open", "periodic"):
            return None
        return Pace(workload.interval_s, min(max(workload.inferences, 20), 100))

    def trace_start_s(self, seat: Seat, network: Network) -> float:
        """Phones and replications start at evenly spaced places in the link's traces."""
        if not self.scenario.link.trace:
            return 0.0
        workload = self.scenario.workload
        pipes = (route.forward for route in network.routes)
        period_s = max((pipe.period_s for pipe in pipes if isinstance(pipe, TracePipe)), default=0)
        return period_s * (seat.replication + seat.phone / workload.phones) / workload.replications


def _generator(server: Machine, shape: Shape) -> Batcher | Hosted:
    if server.api:
        return Hosted(
            server.api.first_token_s, server.api.tokens_per_s, server.api.cache_lifetime_s
        )
    rates = getattr(server.language, server.unit)

    def pass_s(answering: int, context: float, prompts: Sequence[tuple[int, int, bool]]) -> float:
        work = shape.one_pass(answering, context, [Chunk(*chunk) for chunk in prompts])
        return server.model_slowdown * passes_s(rates, work, server.gpus)

    room_bytes = (server.language_memory_bytes - shape.size_bytes) / shape.cache_copies(server.gpus)
    memory = Memory(room_bytes, shape.cache_bytes)
    limits = BatchLimits(server.max_batch, server.batch_tokens or math.inf, server.queue)
    new_batcher = partial(Batcher, Passes(pass_s), memory, limits)
    return CrowdedBatcher(new_batcher, server.crowd) if server.crowd else new_batcher()
