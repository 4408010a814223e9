"""Carries a simulated phone's requests to the server, and their replies back."""

import types
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from inspect import getattr_static
from math import inf
from typing import cast

from devices.clock import ClockTask, Timed, until
from devices.network.bluetooth import BluetoothLink
from devices.network.link import DOWN, UP, PhoneLink, TcpConnection, Train
from devices.processor import Processor
from devices.radio import BluetoothRadio
from profiler.base.streams import Stream
from profiler.engine.hosts.decks import delays_s, stretches
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Arrival, Ledger, Trip
from profiler.engine.workload import Seat
from protocol.calls import Call, CallInParts, Request
from protocol.errors import ModelError
from protocol.host import Message
from protocol.strategy import Route, Strategy

_REFUSAL_BYTES = 100
_STALLED_S = 1.0


@dataclass(slots=True)
class _ServerCost:
    """What the server did for one request."""

    request_bytes: int
    reply_bytes: int
    seconds: float
    joules: float


class Courier:
    """One phone's connection, and all that goes on beside its inferences.

    A trip runs to its end even if the phone gives up on it, so that a late reply is charged.
    """

    def __init__(self, world: World, strategy: Strategy, ledger: Ledger, seat: Seat) -> None:
        stream = Stream(world.scenario.seed, "link", *seat)
        cell = world.cell_of(seat)
        network = world.network_of(seat, ledger.radio)
        others = world.scenario.workload.in_flight - 1
        self._overlaps = others > 0
        trace_s = world.trace_start_s(seat, network)
        self._link = PhoneLink(network, ledger.radio, cell, stream, trace_s, self._overlaps)
        self._delays_s = delays_s(world.scenario, seat)
        self._stretches = stretches(world.scenario, "server", seat)
        self._world = world
        self.server = world.server_of(seat)
        self._ledger = ledger
        self._strategy = strategy
        self._routes = {route.call: route for route in strategy.routes()}
        self._main_route = self._routes[strategy.call] if strategy.call else None
        varies = world.evaluate or world.cools or self._stretches
        self._is_served_alike = strategy.repeats and not varies
        self._server_costs: dict[Call, _ServerCost] = {}
        """If so, a call's server half is priced only once."""
        self._hung_up = False
        self._tasks: list[ClockTask] = []
        self.connection: TcpConnection | None = None
        """The one that is kept for the next request."""
        if isinstance(ledger.radio, BluetoothRadio):
            self._link = BluetoothLink(network, ledger.radio, stream, world.pace)
            self.connection = TcpConnection()
            ledger.radio.is_connected = strategy.asks_server
        self._spare: deque[TcpConnection] = deque(maxlen=others)
        """HTTP keeps one more for each further request that can be under way."""
        self._is_opening = False
        self._opens_s: float | None = None
        """Whether a request is to open a connection that all share, and when that next moves on."""
        self.address_expires_s = -inf if world.looks_up else inf
        """From this time, a new connection must first look the server's name up."""
        self._pinged_s = 0.0
        self.raced: deque[Trip] = deque()
        """The requests of races, from the oldest that may be unanswered."""
        self.background = int(self._overlaps)
        """The phone's other tasks, of which its other inferences count as one. While there are any,
        it must keep in step with the clock.
        """

    @property
    def has_calls(self) -> bool:
        """Whether the strategy holds a call or has made one, and so may ask the server."""
        return bool(self._routes or self._ledger.counts.bytes_up)

    def in_background(self, waits: Iterator[float], at_s: float) -> ClockTask:
        """Have work go on beside the inferences, from this time. It gives each time that it awaits."""

        def counted() -> Generator[float, None, None]:
            yield from waits
            self.background -= 1
            self._tasks.remove(task)

        self.background += 1
        task = self._world.clock.start(counted(), at_s)
        self._tasks.append(task)
        return task

    @property
    def next_task_s(self) -> float:
        """When the first of the phone's other tasks next runs."""
        return min((task.wake_s for task in self._tasks), default=inf)

    def hang_up(self) -> None:
        """The phone's run is over, and so are its pings."""
        self._hung_up = True

    def hand_over(self, request: Message, now_s: float, processor: Processor) -> Trip:
        """Give a request to the network stack."""
        world = self._world
        kept = self.connection
        # The latest reply nearly always shows that the connection is still open.
        if kept and now_s <= kept.down.delivered_s + world.idle_timeout_s and now_s < kept.reset_s:
            opening = False
        else:
            opening = self._pays_to_connect(now_s)
        data = request.data
        size = request.size if data is None else len(data)
        sending_s = processor.message_s(size, world.http, opening)
        self._ledger.handle(now_s, sending_s, processor.one_core_w)
        return Trip(request, size, now_s, now_s + sending_s, [])

    def _pays_to_connect(self, now_s: float) -> bool:
        """Whether a request that is handed over now opens a connection, and shares no other's."""
        # It may have been reset, or closed by the server.
        while self.connection and not self._is_open(self.connection, now_s):
            self.connection = self._spare.pop() if self._spare else None
        if self.connection or self._is_opening:
            return False
        self._is_opening = self._overlaps and self._world.shares_connection
        return True

    def _keep(self, connection: TcpConnection) -> None:
        if self.connection:
            self._spare.append(self.connection)
        self.connection = connection

    def _is_open(self, connection: TcpConnection, now_s: float) -> bool:
        up, down = connection.up, connection.down
        used_s = max(up.last_sent_s, up.delivered_s, down.last_sent_s, down.delivered_s)
        closes_s = max(used_s, self._pinged_s) + self._world.idle_timeout_s
        return now_s < connection.reset_s and now_s <= closes_s

    def forget_answered(self, now_s: float) -> None:
        """Keep `raced` short."""
        raced = self.raced
        while raced and raced[0].arrivals and raced[0].arrivals[0].back_s <= now_s:
            raced.popleft()

    def abandon(self, now_s: float, after_s: float) -> None:
        """As `Host.abandon`. What the old connection would still have sent stays charged."""
        self.forget_answered(now_s)
        if self.raced and self.raced[0].began_s <= now_s - after_s:
            self.raced.clear()
            self._spare.clear()
            self.connection = None
            self._link.drop_backlog(now_s)

    async def travel(self, trip: Trip, deadline_s: float) -> None:
        """Fill in the trip as far as it gets. The deadline bounds only the wait to connect."""
        world = self._world
        opening = self.connection is None and self._opens_s is None
        connection = await self.deliver(trip, deadline_s)
        if connection is None:
            return

        # A server answers a connection's requests in order.
        due_s = trip.in_s if trip.in_s > connection.answered_s else connection.answered_s
        if due_s > deadline_s or not world.clock.reaches(due_s):
            await until(due_s)
        while self._overlaps and connection.answered_s > due_s:
            due_s = connection.answered_s
            await until(due_s)
        started_s = self.server.admit(due_s)
        if started_s is None:
            started_s = end_s = due_s
            replies = [Arrival(None, _REFUSAL_BYTES, due_s)]
        else:
            request = trip.request
            route = self._main_route
            if route is None or type(request) is not Message:
                route = self._route_of(request)
            cost = self._server_costs.get(route.call)
            if cost and cost.request_bytes == trip.size and not opening:
                end_s = started_s + cost.seconds
                message = Message(request.id, cost.reply_bytes)
                replies = [Arrival(message, cost.reply_bytes, end_s)]
            else:
                replies, cost = await self._served(trip, started_s, route, opening)
                end_s = replies[-1].ready_s
            self.server.release(started_s, end_s)
            self._ledger.counts.server_j += cost.joules
        trip.started_s = started_s
        overdue = replies[0].ready_s > deadline_s
        connection.answered_s = deadline_s if overdue else end_s
        if self._overlaps and world.shares_connection:
            self._ledger.counts.answering_s += end_s - started_s

        for reply in replies:
            now_s = world.clock.now if trip.arrivals else 0.0
            waits = (self.background or overdue) and reply.ready_s > now_s
            if waits and (reply.ready_s > deadline_s or not world.clock.reaches(reply.ready_s)):
                await until(reply.ready_s)
            reply.back_s = await self._link.send(
                connection, DOWN, reply.ready_s, reply.size, True, now_s
            )
            if reply.back_s == inf:
                return
            self._take_in(trip, reply, world.http)
            trip.arrivals.append(reply)
        if world.http or not world.keeps_connections:
            await self.put_away(connection, trip, deadline_s)

    async def deliver(self, trip: Trip, deadline_s: float) -> TcpConnection | None:
        """Take the request to the server, and give its connection if it gets there."""
        link = self._link
        trip.awake_s = link.wake(trip.sent_s)
        trip.open_s = trip.awake_s
        while self._opens_s is not None:
            trip.open_s = max(trip.open_s, self._opens_s)
            await until(self._opens_s)
        connection = self.connection
        if connection is None:
            opening = self._connect(trip, deadline_s)
            is_shared = self._overlaps and self._world.shares_connection
            connection = await (self._for_all(opening) if is_shared else opening)
            if connection is None:
                return None
        if self._world.http:  # it carries one request at a time
            self.connection = self._spare.pop() if self._spare else None
        self._ledger.counts.bytes_up += trip.size
        in_s = await link.send(connection, UP, trip.open_s, trip.size)
        if self._overlaps:
            self._count_link()
        if in_s == inf:
            return None
        trip.in_s = in_s + next(self._delays_s) if self._delays_s else in_s
        return connection

    async def put_away(self, connection: TcpConnection, trip: Trip, deadline_s: float) -> None:
        """The whole reply has come, so the connection is closed, or is free for the next."""
        world = self._world
        if not trip.arrivals:
            return
        back_s = trip.arrivals[-1].back_s
        if not world.keeps_connections:
            await self._aside(self._link.close(back_s), back_s)
        elif world.http and trip.arrivals[0].back_s <= deadline_s:  # after a timeout, it hangs up
            if self.background:
                await until(back_s)
            self._keep(connection)

    def _count_link(self) -> None:
        counts = self._ledger.counts
        counts.uplink_s, counts.downlink_s = self._link.busy_s

    def _take_in(self, trip: Trip, reply: Arrival, http: bool, times: int = 1) -> None:
        processor = self._world.processor
        if self._world.cools:
            processor = processor.after(reply.back_s - trip.sent_s)
        reply.receiving_s = processor.message_s(reply.size, http, False)
        self._ledger.handle(reply.back_s, times * reply.receiving_s, processor.one_core_w)
        self._ledger.counts.bytes_down += times * reply.size
        if self._overlaps:
            self._count_link()

    # For streams of tokens. Over HTTP, only the first part of one has headers.

    @property
    def is_alone(self) -> bool:
        """Whether a stream is the phone's only other task, and no other phone shares its cell."""
        return self.background == 1 and not self._link.cell

    async def receive(
        self, connection: TcpConnection, trip: Trip, part: Arrival, *, is_further: bool
    ) -> None:
        """Send one part down, and note when it arrives."""
        http = self._world.http
        if self.background > 1 and part.ready_s > self._world.clock.now:
            await until(part.ready_s)
        turns_from_s = self._world.clock.now if is_further else 0.0
        part.back_s = await self._link.send(
            connection, DOWN, part.ready_s, part.size, not (http and is_further), turns_from_s
        )
        if part.back_s < inf:
            self._take_in(trip, part, http and not is_further)

    async def receive_train(
        self, connection: TcpConnection, trip: Trip, latest: Arrival, train: Train
    ) -> int:
        """Send as many parts like the latest as can go in one step, and return their number.

        `latest` then has the arrival of the last of them.
        """
        link = self._link
        # In a cell, a train lasts for longer than a processor that cools keeps one price.
        if self.background > 1 or (link.cell and self._world.cools):
            return 0
        if link.cell:
            count = await link.send_in_turns(connection, train, self._world.clock.now)
        else:
            count = link.send_train(connection, train)
        if count:
            self._take_in(trip, latest, False, count)
            latest.back_s = connection.down.delivered_s
        return count

    async def refuse(self, connection: TcpConnection, trip: Trip) -> None:
        """Tell the phone that the server is full."""
        refusal = Arrival(None, _REFUSAL_BYTES, trip.in_s)
        await self.receive(connection, trip, refusal, is_further=False)
        if refusal.back_s < inf:
            trip.arrivals.append(refusal)

    def drop(self, connection: TcpConnection, now_s: float) -> None:
        """A stream was cut short. A connection that it left stalled is given up."""
        if connection is self.connection and connection.down.free_s > now_s + _STALLED_S:
            self.connection = None
            self._link.drop_backlog(now_s)

    @types.coroutine
    def _for_all(
        self, opening: Timed[TcpConnection | None]
    ) -> Generator[float, None, TcpConnection | None]:
        """Open a connection, while other requests wait for it."""
        try:
            while True:
                self._opens_s = opening.send(None)
                yield self._opens_s
        except StopIteration as done:
            return cast(TcpConnection | None, done.value)
        finally:
            self._is_opening = False
            self._opens_s = None

    async def _connect(self, trip: Trip, deadline_s: float) -> TcpConnection | None:
        world = self._world
        start_s = trip.open_s
        if start_s >= self.address_expires_s:
            start_s = await self._link.look_up(start_s, deadline_s)
            if start_s < inf:
                self.address_expires_s = start_s + world.scenario.transport.dns_ttl_s
        connection, trip.open_s = await self._link.connect(start_s, deadline_s)
        if self._overlaps and trip.open_s > world.clock.now:
            await until(trip.open_s)
        if connection and world.keeps_connections:
            self._keep(connection)
            if world.ping_s:
                self._pinged_s = trip.open_s
                first_s = trip.open_s + world.ping_s
                pings = self._pings(connection, first_s, world.ping_s)
                self.in_background(pings.__await__(), first_s)
        return connection

    async def _served(
        self, trip: Trip, started_s: float, route: Route, opening: bool
    ) -> tuple[list[Arrival], _ServerCost]:
        """The reply or its parts, each with when it is ready. The worker is held until the last."""
        world = self._world
        server = self.server
        worker = world.worker
        if self._stretches:
            worker.stretch = next(self._stretches)
        if world.cools:
            worker.processor = server.processor.after(max(started_s - server.last_end_s, 0))
        worker.now_s = started_s
        worker.used_j = 0.0
        worker.handle(trip.size, world.http, opening)
        call, serve = route
        if isinstance(call, CallInParts):
            parts = call.answer_in_parts(worker, trip.request, serve)
            replies = [self._sent_back(part) async for part in parts]
        else:
            replies = [self._sent_back(await call.answer(worker, trip.request, serve))]
        seconds = worker.now_s - started_s
        cost = _ServerCost(
            trip.size, replies[0].size, seconds, worker.used_j + seconds * world.server_awake_w
        )
        is_usual = call in self._routes and not (opening or isinstance(call, CallInParts))
        if self._is_served_alike and is_usual:
            self._server_costs[call] = cost
        return replies, cost

    def _sent_back(self, reply: Message) -> Arrival:
        worker = self._world.worker
        size = reply.size if reply.data is None else len(reply.data)
        worker.handle(size, self._world.http, False)
        return Arrival(reply, size, worker.now_s)

    def _route_of(self, request: Message) -> Route:
        if not isinstance(request, Request):
            raise ModelError("a strategy with no `call` must send its messages through a `Call`")
        call = request.call
        if route := self._routes.get(call):
            return route
        if not self._routes:  # it seemed to work alone, so only its class's own word can count
            self._strategy.private = getattr_static(type(self._strategy), "private") is True
        return Route(call, call.serve or self._strategy.serve)

    async def _pings(self, connection: TcpConnection, time_s: float, every_s: float) -> None:
        """They keep their own beat from when the connection opened, whatever else it carries.

        A lost ping is not sent again, and never closes the connection.
        """
        processor = self._world.processor
        both_ways_s = 2 * processor.message_s(0, False, False)
        while self.connection is connection and self._is_open(connection, time_s):
            if self._hung_up:
                return
            self._pinged_s = time_s
            self._ledger.handle(time_s, both_ways_s, processor.one_core_w)
            await self._aside(self._link.ping(time_s), time_s)
            time_s += every_s
            await until(time_s)

    async def _aside(self, signals: Timed[None], time_s: float) -> None:
        """Packets that nobody waits for. They take time only where they must queue for the air."""
        if self._link.cell:
            self.in_background(signals.__await__(), time_s)
        else:
            await signals
