"""One phone's way to the server: its connections, the radio that they wake, and the cell that they share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from math import inf
from random import Random
from typing import NamedTuple

from devices.clock import until
from devices.network import tcp
from devices.network.cubic import MIN_RTO_S
from devices.network.overhead import LOOKUP_BYTES
from devices.network.route import HEADER_BYTES, Calm, Passage
from devices.network.transfers import Network, Transfer, recall, remember, send_message
from devices.network.wifi import Cell
from devices.network.window import Delivery, Window
from devices.radio import RECEIVE, TRANSMIT, Radio

UP, DOWN = 0, 1
_ROUNDING_S = 1e-9
_FIRST_WINDOW = Window()


class Train(NamedTuple):
    """Messages that follow one like them down, which was handed over at `sent_s`."""

    sent_s: float
    size: int
    framed: bool
    ready_s: Iterable[float]
    """When each is handed over. It is infinite for one that is not made by the time of asking."""
    period_s: float
    known: int
    """So many are already known to come one in each period."""
    timeout_s: float
    """Of whoever waits for each. A train ends well before they could take it for a stall."""


@dataclass(slots=True)
class Flow:
    """One direction of a connection."""

    free_s: float = 0.0
    """When the sender can start on another message."""
    last_sent_s: float = 0.0
    delivered_s: float = 0.0
    acknowledged_s: float = 0.0
    """Where requests overlap, when the acknowledgements of the latest message have left."""
    window: Window = _FIRST_WINDOW
    settled: Transfer | None = None
    """The latest transfer, if it left the window as it found it."""
    settled_size: int = 0
    settled_for_s: float = 0.0
    """A message of that size goes the same way again, after any silence that is shorter than this."""


class TcpConnection:
    """The state of a connection, on which the phone can send from `free_s`."""

    def __init__(self, free_s: float = 0.0) -> None:
        self.up = Flow(free_s, free_s)
        self.down = Flow()
        self.answered_s = 0.0
        """When the server is ready for its next request."""
        self.reset_s = inf
        """When a sender gives up on it."""


class PhoneLink:
    """`random` gives this phone's stream, and `trace_s` is where in the traces its run starts.

    With `overlaps`, several requests may be under way. Their messages then take each direction in
    the order in which they are handed over, whichever connections they are on.
    """

    def __init__(
        self,
        network: Network,
        radio: Radio | None,
        cell: Cell | None,
        random: Callable[[], Random],
        trace_s: float = 0,
        overlaps: bool = False,
    ) -> None:
        self.network = network
        self.cell = cell
        self._radio = radio
        self._random = random
        self._trace_s = trace_s
        self._pipe_free_s = [0.0, 0.0]
        self._overlaps = overlaps
        self._upload_wait = network.link.upload_wait
        self.busy_s = [0.0, 0.0]
        """With `overlaps`, for how long messages have kept others out of each direction."""

    def wake(self, time_s: float) -> float:
        """When the phone can start to send."""
        return self._radio.ready_at(time_s, receiving=False) if self._radio else time_s

    def drop_backlog(self, time_s: float) -> None:
        """The phone has reset its connections, so a new one need not wait for their data."""
        self._pipe_free_s = [min(free_s, time_s) for free_s in self._pipe_free_s]

    async def look_up(self, time_s: float, deadline_s: float) -> float:
        """When the phone has the server's address, or else infinity."""
        return await self._answered(max(time_s, *self._pipe_free_s), deadline_s, *LOOKUP_BYTES)

    async def connect(self, time_s: float, deadline_s: float) -> tuple[TcpConnection | None, float]:
        """A new connection and when it is ready, or None if it is not ready by the deadline."""
        time_s = max(time_s, *self._pipe_free_s)
        ready_s = await self._answered(time_s, deadline_s, tcp.SYN_BYTES, tcp.SYN_BYTES)
        if ready_s == inf:
            return None, deadline_s
        # The handshake's last acknowledgement goes ahead of the first data.
        pipe = self.network.routes[UP].forward
        acknowledged_s = pipe.finish_s(self._trace_s + ready_s, HEADER_BYTES) - self._trace_s
        connection = TcpConnection(acknowledged_s)
        for up, down, work_s in self.network.framing.opening():
            for way, size in (UP, up), (DOWN, down):
                if ready_s <= deadline_s:
                    if self._overlaps:
                        await until(ready_s)
                    ready_s = await self.send(connection, way, ready_s, size, framed=False)
            ready_s += work_s
        return (connection, ready_s) if ready_s <= deadline_s else (None, deadline_s)

    async def close(self, time_s: float) -> None:
        """Nobody waits for the goodbyes, but they keep the radio up."""
        up, down = self.network.framing.closing()
        await self._there_and_back(time_s, up + HEADER_BYTES, down + HEADER_BYTES)

    async def ping(self, time_s: float) -> None:
        """A websocket's ping and its pong."""
        up, down = self.network.framing.ping()
        await self._there_and_back(time_s, up + HEADER_BYTES, down + HEADER_BYTES)

    async def send(
        self,
        connection: TcpConnection,
        way: int,
        time_s: float,
        size: int,
        framed: bool = True,
        turns_from_s: float = 0.0,
    ) -> float:
        """When a message that is handed over at `time_s` has arrived whole, or else infinity.

        `turns_from_s` is when the sender's previous message took its last turn in the cell.
        """
        if connection.reset_s < inf:
            return inf
        if way == UP:
            flow, back = connection.up, connection.down
            if self._upload_wait and size > self._upload_wait.above_bytes:
                time_s = self._after_upload_wait(time_s, self._upload_wait.round_trips)
        else:
            flow, back = connection.down, connection.up
        start_s = time_s if time_s > flow.free_s else flow.free_s
        if self._overlaps:
            start_s = max(start_s, self._pipe_free_s[way])
            # Earlier acknowledgements are spread thinly, and a message passes between them.
            if start_s >= back.delivered_s:
                start_s = max(start_s, back.acknowledged_s)
        transfer = flow.settled
        is_alike = framed and size == flow.settled_size
        if not (transfer and is_alike and start_s - flow.last_sent_s < flow.settled_for_s):
            transfer = self._next_transfer(flow, way, start_s, size, framed)

        radio = self._radio
        if radio and way == DOWN and transfer.bursts:
            first_s = transfer.bursts[0][0]
            start_s = radio.ready_at(start_s + first_s, receiving=True) - first_s
        if self._overlaps:
            self._reserve(flow, way, start_s, transfer)
        delay_s = 0.0
        if self.cell:
            delay_s = await self.cell.share(self, start_s, transfer.turns, way == UP, turns_from_s)
        if radio:
            _book(radio, transfer, way, start_s, delay_s)

        if self._overlaps:
            start_s += delay_s
            flow.free_s = max(flow.free_s, start_s + transfer.forward_free_s)
            flow.acknowledged_s = start_s + transfer.backward_free_s
        else:
            self._pipe_free_s[way] = start_s + transfer.wire_s
            start_s += delay_s
            flow.free_s = start_s + transfer.forward_free_s
            acknowledged_s = start_s + transfer.backward_free_s
            if acknowledged_s > back.free_s:
                back.free_s = acknowledged_s
        flow.last_sent_s = start_s + transfer.last_sent_s
        arrival_s = start_s + transfer.arrival_s
        if arrival_s > flow.delivered_s:
            flow.delivered_s = arrival_s
            if arrival_s == inf:
                connection.reset_s = flow.last_sent_s
        return flow.delivered_s

    def _after_upload_wait(self, time_s: float, round_trips: float) -> float:
        """When a large upload on a cellular link sets out.

        On real phones it takes about one round trip longer than TCP's flights explain, whatever its
        size and the link's rate. The wait takes none of the link's capacity, so a message that must
        queue behind another spends it in the queue.
        """
        wait_s = round_trips * self.network.routes[UP].rtt_at(time_s)
        if wait_s and self._radio:
            self._radio.book(time_s, time_s, TRANSMIT, 0)  # it listens while it waits
        return time_s + wait_s

    def _reserve(self, flow: Flow, way: int, start_s: float, transfer: Transfer) -> None:
        """Keep later messages behind this one. Wi-Fi's two directions share the air."""
        air_s = sum(held_s for _, held_s in transfer.turns)
        held_s = max(transfer.wire_s, air_s)
        flow.free_s = start_s + transfer.forward_free_s
        self._pipe_free_s[way] = start_s + held_s
        if self._pipe_free_s[1 - way] > start_s:
            self._pipe_free_s[1 - way] += air_s
        self.busy_s[way] += held_s
        self.busy_s[1 - way] += air_s

    def send_train(self, connection: TcpConnection, train: Train) -> int:
        """Send more messages down like the latest, one in each period, in one step.

        It returns their number, which covers only those that would go just as that one did.
        """
        period_s = train.period_s
        if train.known < 1 or period_s >= MIN_RTO_S:
            return 0
        flow = connection.down
        calm_s = self.network.alike_until_s(train.sent_s) - train.sent_s
        if calm_s <= flow.delivered_s - train.sent_s + period_s:
            return 0
        transfer = self._transfer(DOWN, train.sent_s, train.size, train.framed, flow.window)
        count = int(min(train.known, (calm_s - transfer.over_s) / period_s))
        # After a fall in the round trip, messages wait for those that were sent before it.
        is_behind = flow.delivered_s > train.sent_s + transfer.arrival_s + _ROUNDING_S
        if count < 1 or is_behind or transfer.window != flow.window or len(transfer.bursts) != 1:
            return 0
        first_s, last_s, _ = transfer.bursts[0]
        gap_s = period_s - (last_s - first_s)
        was_held = flow.last_sent_s > train.sent_s + transfer.last_sent_s
        radio = self._radio
        if was_held or gap_s <= 0 or period_s <= transfer.forward_free_s:
            return 0
        if radio:
            if not radio.listens_after(gap_s):
                return 0
            radio.book_train(last_s - first_s, gap_s, count, _extra_j(radio, transfer))
        self._move_on(flow, count * period_s)
        return count

    async def send_in_turns(self, connection: TcpConnection, train: Train, now_s: float) -> int:
        """As `send_train`, in a cell.

        Each message takes its own turn on the air, as it does in `send`. All else is done once.
        """
        cell = self.cell
        assert cell
        calm_until_s = self.network.alike_until_s(train.sent_s)
        if calm_until_s <= max(now_s, train.sent_s):
            return 0
        flow = connection.down
        transfer = self._transfer(DOWN, train.sent_s, train.size, train.framed, flow.window)
        began_s = flow.last_sent_s - transfer.last_sent_s
        is_behind = flow.delivered_s > began_s + transfer.arrival_s + _ROUNDING_S
        if is_behind or transfer.window != flow.window or len(transfer.turns) != 1:
            return 0
        ((offset_s, held_s),) = transfer.turns
        ((first_s, last_s, _),) = transfer.bursts
        burst_s = last_s - first_s
        spacing_s = transfer.forward_free_s
        ends_by_s = min(began_s + train.timeout_s / 4, calm_until_s - transfer.over_s)
        most_wait_s = offset_s + train.timeout_s / 2
        radio = self._radio
        count = 0
        gaps_s = 0.0
        longest_gap_s = 0.0
        left_s = began_s  # when the latest left the server, as if it had met its delay there
        for ready_s in train.ready_s:
            start_s = ready_s if ready_s > left_s + spacing_s else left_s + spacing_s
            gap_s = start_s - left_s - burst_s
            if start_s >= ends_by_s:
                break
            if gap_s > longest_gap_s:
                dozes = radio and not radio.listens_after(gap_s)
                if dozes or start_s - left_s >= MIN_RTO_S:
                    break
                longest_gap_s = gap_s
            if start_s + offset_s > now_s:
                now_s = start_s + offset_s
            await until(now_s)
            if cell.free_s > left_s + most_wait_s:
                break
            left_s = start_s + cell.take_turn(self, now_s, held_s, False)
            count += 1
            if gap_s > 0:
                gaps_s += gap_s
        if count and radio:
            bursts_s = left_s - began_s - gaps_s
            radio.book_train(bursts_s / count, gaps_s / count, count, _extra_j(radio, transfer))
        self._move_on(flow, left_s - began_s)
        return count

    def _move_on(self, flow: Flow, shift_s: float) -> None:
        """Leave things as if the latest message down had gone so much later."""
        self._pipe_free_s[DOWN] += shift_s
        flow.last_sent_s += shift_s
        flow.free_s += shift_s
        flow.delivered_s += shift_s

    def _next_transfer(
        self, flow: Flow, way: int, start_s: float, size: int, framed: bool
    ) -> Transfer:
        """That of a flow's next message, which moves its window on."""
        restarts = self.network.framing.idle_restart
        window = flow.window.after_idle(start_s - flow.last_sent_s, restarts=restarts)
        transfer = self._transfer(way, start_s, size, framed, window)
        flow.window = transfer.window
        flow.settled = None
        if framed and self.network.steady and transfer.window is window:
            flow.settled = transfer
            flow.settled_size = size
            lasts = window.after_idle(inf, restarts=restarts) is window
            flow.settled_for_s = inf if lasts else window.rtt_s + MIN_RTO_S
        return transfer

    def _transfer(
        self, way: int, start_s: float, size: int, framed: bool, window: Window
    ) -> Transfer:
        calm = self.network.calm_at(start_s)
        # On a calm link a transfer measures the round trip before it uses it, so all that
        # matters is whether the window has one.
        key = way, size, framed, window[:4], window.detail, not window.rtt_s
        transfer = recall(calm, key, start_s)
        if transfer is None:
            payload = self.network.framing.size(size, up=way == UP) if framed else size
            new_passage = partial(self._passage, way, start_s, calm)
            transfer = Transfer(*send_message(new_passage, window, payload))
            remember(calm, key, start_s, transfer)
        return transfer

    def _passage(self, way: int, start_s: float, calm: Calm) -> Passage:
        route = self.network.routes[way]
        return Passage(route, start_s, self._trace_s + start_s, self._random, calm)

    async def _answered(self, time_s: float, deadline_s: float, up: int, down: int) -> float:
        """When a packet has its answer, or else infinity. It is sent again as a SYN would be."""
        for wait_s in tcp.SYN_WAITS_S:
            if time_s >= deadline_s:
                break
            answered_s = await self._there_and_back(time_s, up, down)
            if answered_s < inf:
                return answered_s
            time_s += wait_s
        return inf

    async def _there_and_back(self, time_s: float, up: int, down: int) -> float:
        arrival_s = await self._signal(UP, time_s, up)
        return arrival_s if arrival_s == inf else await self._signal(DOWN, arrival_s, down)

    async def _signal(self, way: int, time_s: float, size: int) -> float:
        """When one packet arrives. It is not sent again if it is lost."""
        calm = self.network.calm_at(time_s)
        transfer = recall(calm, (way, size), time_s)
        if transfer is None:
            passage = self._passage(way, time_s, calm)
            landing = passage.send(0, 0, 1, size, size)
            arrival_s = inf if landing.lost else landing.last_s
            transfer = Transfer(passage, Delivery(arrival_s, 0, _FIRST_WINDOW))
            remember(calm, (way, size), time_s, transfer)
        if not transfer.bursts:  # it was lost on its way down, before it reached the air
            return inf
        if self._radio:
            first_s = transfer.bursts[0][0]
            time_s = self._radio.ready_at(time_s + first_s, receiving=way == DOWN) - first_s
        delay_s = 0.0
        if self.cell:
            delay_s = await self.cell.share(self, time_s, transfer.turns, way == UP)
        if self._radio:
            _book(self._radio, transfer, way, time_s, delay_s)
        return time_s + delay_s + transfer.arrival_s


def _extra_j(radio: Radio, transfer: Transfer) -> float:
    return transfer.sent * radio.states.sent_j + transfer.received * radio.states.received_j


def _book(radio: Radio, transfer: Transfer, way: int, start_s: float, delay_s: float) -> None:
    state = TRANSMIT if way == UP else RECEIVE
    extra_j = _extra_j(radio, transfer)
    for first_s, last_s, share in transfer.bursts:
        radio.book(start_s + first_s, start_s + last_s + delay_s, state, extra_j * share)
