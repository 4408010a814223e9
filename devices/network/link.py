"""One phone's way to the server: its connections, the radio that they wake, and the cell that they share."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from random import Random
from typing import NamedTuple

from devices.clock import until
from devices.network import tcp
from devices.network.overhead import LOOKUP_BYTES
from devices.network.route import HEADER_BYTES, Passage
from devices.network.senders import send_message
from devices.network.transfers import Network, Transfer, transfer_of
from devices.network.uploads import upload_wait_s
from devices.network.wifi import Cell
from devices.network.window import INITIAL_WINDOW, Delivery, Window
from devices.radio import RECEIVE, TRANSMIT, Radio

UP, DOWN = 0, 1
_ROUNDING_S = 1e-9
_SHORTEST_RESTART_S = 0.2
"""No shorter pause shrinks a window."""
_FIRST_WINDOW = Window()


class Sent(NamedTuple):
    """A message, as it was handed to `PhoneLink.send`."""

    time_s: float
    size: int
    framed: bool


class Train(NamedTuple):
    """Messages that follow one of the same size down."""

    ready_s: Iterable[float]
    """When each is handed over. It is infinite for one that is not made by the time of asking."""
    period_s: float
    known: int
    """So many are already known to come one in each period."""
    timeout_s: float
    """Of whoever waits for each. A train ends well before they could take it for a stall."""


class TcpConnection:
    """The state of a connection. Each list has an entry for `UP` and one for `DOWN`."""

    __slots__ = (
        "acknowledged_s",
        "answered_s",
        "delivered_s",
        "free_s",
        "last_sent_s",
        "reset_s",
        "settled",
        "windows",
    )

    def __init__(self, free_s: list[float]) -> None:
        self.windows = [_FIRST_WINDOW, _FIRST_WINDOW]
        self.settled: list[Transfer | None] = [None, None]
        """A transfer that left the window as it found it, and so would go the same way again."""
        self.last_sent_s = free_s.copy()
        self.free_s = free_s
        """When the sender can start on another message."""
        self.delivered_s = [0.0, 0.0]
        self.acknowledged_s = [0.0, 0.0]
        """Where requests overlap, when the acknowledgements of the latest message have left."""
        self.answered_s = 0.0
        """When the server is ready for its next request."""
        self.reset_s = math.inf
        """When a sender gives up on it."""


class PhoneLink:
    """`random` gives this phone's stream, and `trace_s` is where in the traces its run starts.

    With `overlaps`, several requests may be under way. Their messages then take each direction in
    the order in which they are handed over, whichever connections they are on.
    """

    __slots__ = (
        "_overlaps",
        "_pipe_free_s",
        "_radio",
        "_random",
        "_trace_s",
        "busy_s",
        "cell",
        "network",
    )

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
        if ready_s == math.inf:
            return None, deadline_s
        # The handshake's last acknowledgement goes ahead of the first data.
        pipe = self.network.routes[UP].forward
        acknowledged_s = pipe.finish_s(self._trace_s + ready_s, HEADER_BYTES) - self._trace_s
        connection = TcpConnection([acknowledged_s, 0])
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
        if connection.reset_s < math.inf:
            return math.inf
        if way == UP and (wait_s := upload_wait_s(self.network.routes[UP], time_s, size)):
            if self._radio:
                self._radio.book(time_s, time_s, TRANSMIT, 0)  # it listens while it waits
            time_s += wait_s
        free_s = connection.free_s
        window = connection.windows[way]
        start_s = time_s if time_s > free_s[way] else free_s[way]
        if self._overlaps:
            start_s = max(start_s, self._pipe_free_s[way])
            # Earlier acknowledgements are spread thinly, and a message passes between them.
            if start_s >= connection.delivered_s[1 - way]:
                start_s = max(start_s, connection.acknowledged_s[1 - way])
        if window.size > INITIAL_WINDOW and self.network.idle_restart:
            window = window.after_idle(max(start_s - connection.last_sent_s[way], 0))
        if window.detail:
            window = window.after_silence(start_s - connection.last_sent_s[way])
        transfer = connection.settled[way]
        if transfer is None or transfer.window is not window or transfer.size != size:
            transfer = self._transfer(connection, way, start_s, size, framed, window)
        connection.windows[way] = transfer.window

        radio = self._radio
        if radio and way == DOWN and transfer.bursts:
            first_s = transfer.bursts[0][0]
            start_s = radio.ready_at(start_s + first_s, receiving=True) - first_s
        if self._overlaps:
            self._reserve(connection, way, start_s, transfer)
        delay_s = 0.0
        if self.cell:
            delay_s = await self.cell.share(self, start_s, transfer.turns, way == UP, turns_from_s)
        if radio:
            _book(radio, transfer, way, start_s, delay_s)

        if self._overlaps:
            start_s += delay_s
            free_s[way] = max(free_s[way], start_s + transfer.forward_free_s)
            connection.acknowledged_s[way] = start_s + transfer.backward_free_s
        else:
            self._pipe_free_s[way] = start_s + transfer.wire_s
            start_s += delay_s
            free_s[way] = start_s + transfer.forward_free_s
            acknowledged_s = start_s + transfer.backward_free_s
            if acknowledged_s > free_s[1 - way]:
                free_s[1 - way] = acknowledged_s
        connection.last_sent_s[way] = start_s + transfer.last_sent_s
        arrival_s = start_s + transfer.arrival_s
        if arrival_s == math.inf:
            connection.reset_s = connection.last_sent_s[way]
        if arrival_s < connection.delivered_s[way]:
            return connection.delivered_s[way]
        connection.delivered_s[way] = arrival_s
        return arrival_s

    def _reserve(
        self, connection: TcpConnection, way: int, start_s: float, transfer: Transfer
    ) -> None:
        """Keep later messages behind this one. Wi-Fi's two directions share the air."""
        air_s = sum(held_s for _, held_s in transfer.turns)
        held_s = max(transfer.wire_s, air_s)
        connection.free_s[way] = start_s + transfer.forward_free_s
        self._pipe_free_s[way] = start_s + held_s
        if self._pipe_free_s[1 - way] > start_s:
            self._pipe_free_s[1 - way] += air_s
        self.busy_s[way] += held_s
        self.busy_s[1 - way] += air_s

    def send_train(self, connection: TcpConnection, sent: Sent, train: Train) -> int:
        """Send more messages down like the latest, one in each period, in one step.

        It returns their number, which covers only those that would go just as that one did.
        """
        _, period_s, most, _ = train
        if most < 1 or period_s >= _SHORTEST_RESTART_S:
            return 0
        calm_s = self.network.calm_until_s(sent.time_s) - sent.time_s
        if calm_s <= connection.delivered_s[DOWN] - sent.time_s + period_s:
            return 0
        window = connection.windows[DOWN]
        transfer = self._transfer(connection, DOWN, sent.time_s, sent.size, sent.framed, window)
        count = int(min(most, (calm_s - transfer.over_s) / period_s))
        # After a fall in the round trip, messages wait for those that were sent before it.
        is_behind = connection.delivered_s[DOWN] > sent.time_s + transfer.arrival_s + _ROUNDING_S
        if count < 1 or is_behind or transfer.window != window or len(transfer.bursts) != 1:
            return 0
        first_s, last_s, _ = transfer.bursts[0]
        gap_s = period_s - (last_s - first_s)
        was_held = connection.last_sent_s[DOWN] > sent.time_s + transfer.last_sent_s
        radio = self._radio
        if was_held or gap_s <= 0 or period_s <= transfer.forward_free_s:
            return 0
        if radio:
            if not radio.listens_after(gap_s):
                return 0
            radio.book_train(last_s - first_s, gap_s, count, _extra_j(radio, transfer))
        self._move_on(connection, count * period_s)
        return count

    async def send_in_turns(
        self, connection: TcpConnection, sent: Sent, train: Train, now_s: float
    ) -> int:
        """As `send_train`, in a cell.

        Each message takes its own turn on the air, as it does in `send`. All else is done once.
        """
        cell = self.cell
        assert cell
        calm_until_s = self.network.calm_until_s(sent.time_s)
        if calm_until_s <= now_s:
            return 0
        window = connection.windows[DOWN]
        transfer = self._transfer(connection, DOWN, sent.time_s, sent.size, sent.framed, window)
        began_s = connection.last_sent_s[DOWN] - transfer.last_sent_s
        is_behind = connection.delivered_s[DOWN] > began_s + transfer.arrival_s + _ROUNDING_S
        if is_behind or transfer.window != window or len(transfer.turns) != 1:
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
                if dozes or start_s - left_s >= _SHORTEST_RESTART_S:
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
        self._move_on(connection, left_s - began_s)
        return count

    def _move_on(self, connection: TcpConnection, shift_s: float) -> None:
        """Leave things as if the latest message down had gone so much later."""
        self._pipe_free_s[DOWN] += shift_s
        connection.last_sent_s[DOWN] += shift_s
        connection.free_s[DOWN] += shift_s
        connection.delivered_s[DOWN] += shift_s

    def _transfer(
        self,
        connection: TcpConnection,
        way: int,
        start_s: float,
        size: int,
        framed: bool,
        window: Window,
    ) -> Transfer:
        network = self.network
        # On a calm link a transfer measures the round trip before it uses it, so all that
        # matters is whether the window has one.
        key = way, size, framed, window[:4], window.detail, not window.rtt_s
        transfer = network.recall(key, start_s)
        if transfer is None:
            payload = network.framing.size(size, up=way == UP) if framed else size
            passage, delivery = send_message(partial(self._passage, way, start_s), window, payload)
            transfer = transfer_of(passage, size, delivery, up=way == UP)
            network.remember(key, start_s, transfer)
        elif transfer.window is window and framed and network.steady:
            connection.settled[way] = transfer
        return transfer

    def _passage(self, way: int, start_s: float) -> Passage:
        trace_s = 0.0 if self.network.steady else self._trace_s + start_s
        return Passage(self.network.routes[way], start_s, trace_s, self._random)

    async def _answered(self, time_s: float, deadline_s: float, up: int, down: int) -> float:
        """When a packet has its answer, or else infinity. It is sent again as a SYN would be."""
        for wait_s in tcp.SYN_WAITS_S:
            if time_s >= deadline_s:
                break
            answered_s = await self._there_and_back(time_s, up, down)
            if answered_s < math.inf:
                return answered_s
            time_s += wait_s
        return math.inf

    async def _there_and_back(self, time_s: float, up: int, down: int) -> float:
        arrival_s = await self._signal(UP, time_s, up)
        return arrival_s if arrival_s == math.inf else await self._signal(DOWN, arrival_s, down)

    async def _signal(self, way: int, time_s: float, size: int) -> float:
        """When one packet arrives. It is not sent again if it is lost."""
        transfer = self.network.recall((way, size), time_s)
        if transfer is None:
            passage = self._passage(way, time_s)
            landing = passage.send(0, 0, 1, size, size)
            arrival_s = math.inf if landing.lost else landing.last_s
            delivery = Delivery(arrival_s, 0, _FIRST_WINDOW)
            transfer = transfer_of(passage, size, delivery, up=way == UP)
            self.network.remember((way, size), time_s, transfer)
        if not transfer.bursts:  # it was lost on its way down, before it reached the air
            return math.inf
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
