"""The way of single packets to a TCP receiver, and of its acknowledgements back.

Nothing is reordered, so a packet's fate is known as it is sent. Only a delayed acknowledgement has
to wait for what the sender does next.
"""

import math
from collections import deque
from typing import NamedTuple

from devices.network.route import HEADER_BYTES, MSS, PACKET_BYTES, Passage
from devices.network.window import DELAYED_ACK_S, INITIAL_WINDOW, QUICK_ACKS

_SACK_BYTES = 12  # with one block
_PROMPT_REPEATS = 3
_MERGE_S = 0.001  # further acknowledgements of the same gap wait this long, and go as one
_FIRST_RECEIVE_WINDOW = 44
_FIRST_RECEIVE_LIMIT = 56  # what the default buffer of 128 KiB holds


class Packet(NamedTuple):
    """One transmission of a segment."""

    serial: int
    segment: int
    sent_s: float


class Ack(NamedTuple):
    """An acknowledgement on its way to the sender."""

    arrival_s: float
    acked_to: int
    """Every segment before this one has arrived."""
    reported: int
    """How many of `Receiver.arrivals` it tells of."""


class _Queue:
    """Drop-tail. It counts the packet that is being sent."""

    def __init__(self, room: int) -> None:
        self._room = room
        self.leaving_s: deque[float] = deque()

    def full(self, now_s: float) -> bool:
        leaving_s = self.leaving_s
        while leaving_s and leaving_s[0] <= now_s + 1e-9:
            leaving_s.popleft()
        return len(leaving_s) >= self._room


class _Buffer:
    """Linux's tuning of a new connection's receive window, in segments.

    The window opens by two segments for each that arrives, up to a limit that follows the most
    that was read in a round trip.
    """

    def __init__(self, rtt_s: float) -> None:
        self._rtt_s = rtt_s
        self._window = _FIRST_RECEIVE_WINDOW
        self._limit = _FIRST_RECEIVE_LIMIT
        self._most_read = INITIAL_WINDOW
        self._round_from_s = -math.inf
        self._read_before = 0

    def opens(self, now_s: float, read: int) -> bool:
        opening = self._window < self._limit
        if opening:
            self._window += 2
        if now_s - self._round_from_s >= self._rtt_s:
            in_round = read - self._read_before
            if in_round > self._most_read:
                growth = in_round / self._most_read - 1
                self._limit = max(self._limit, int(2 * in_round * (1 + 2 * growth)))
                self._most_read = in_round
            self._round_from_s = now_s
            self._read_before = read
        return opening


class Receiver:
    """Takes one message of `size` bytes.

    In a connection's `first` message it acknowledges segments singly at the start, and whenever
    its window opens. Once it has answered a message, it hopes to answer the next as soon, and
    acknowledges in pairs. If that hope fails and it was `rested`, it starts singly again.
    """

    def __init__(self, passage: Passage, size: int, *, first: bool, rested: bool) -> None:
        self.segments = max(math.ceil(size / MSS), 1)
        self.arrivals: list[Packet] = []
        self.acks: deque[Ack] = deque()
        self.acked_to = 0
        self.delayed_to_s = math.inf
        """When the acknowledgement that is held back will go, if nothing releases it sooner."""
        self.whole_s = math.inf
        self._passage = passage
        self._last_bytes = size - (self.segments - 1) * MSS + HEADER_BYTES
        self._quick_acks = QUICK_ACKS if first or rested else 0
        self._conversing = not first
        self._buffer = _Buffer(passage.route.rtt_s) if first else None
        self._ahead: set[int] = set()
        self._repeats = 0
        """Arrivals since `acked_to` last moved."""
        self._merge_s = min(_MERGE_S, passage.route.rtt_s / 3)
        self._forward = _Queue(passage.route.queue)
        self._backward = _Queue(passage.route.queue)

    def take(self, packet: Packet) -> None:
        """Carry a packet here, unless it is lost, and answer it."""
        passage = self._passage
        _, segment, sent_s = packet
        size = self._last_bytes if segment == self.segments - 1 else PACKET_BYTES
        if self._forward.full(sent_s):
            passage.sent_bytes += size
            return
        now_s = passage.send_one(sent_s, size)
        self._forward.leaving_s.append(passage.forward_free_s)
        if now_s is None:
            return
        if self.delayed_to_s < now_s:
            self.stop_waiting()
        self.arrivals.append(packet)
        ahead = self._ahead
        expected = self.acked_to
        in_order = segment == expected and not ahead
        if segment < self.acked_to or segment in ahead:
            self._quick_acks = QUICK_ACKS
            self._conversing = False
        else:
            ahead.add(segment)
        while self.acked_to in ahead:
            ahead.remove(self.acked_to)
            self.acked_to += 1
        if self._buffer and self._buffer.opens(now_s, self.acked_to):
            self._quick_acks |= 1
        quick = self._quick_acks > 0 and not self._conversing
        at_once = not in_order or quick or self.delayed_to_s < math.inf
        self._repeats = self._repeats + 1 if self.acked_to == expected else 0
        if self.acked_to == self.segments:
            self._finish(now_s, at_once)
        elif self._repeats > _PROMPT_REPEATS and not quick:
            self.delayed_to_s = min(self.delayed_to_s, now_s + self._merge_s)
        elif at_once:
            self._acknowledge(now_s)
        else:
            self.delayed_to_s = now_s + DELAYED_ACK_S

    def stop_waiting(self) -> None:
        """Send the delayed acknowledgement."""
        if not self._ahead:
            self._conversing = False
        self._acknowledge(self.delayed_to_s)

    def _finish(self, now_s: float, at_once: bool) -> None:
        """The answer acknowledges the whole message too, so that news is never lost."""
        self.whole_s = min(self.whole_s, now_s)
        self.delayed_to_s = math.inf
        if at_once:
            self._acknowledge(now_s)
        back_s = max(now_s, self._passage.backward_free_s) + self._passage.route.rtt_s / 2
        self.acks.append(Ack(back_s, self.acked_to, len(self.arrivals)))

    def _acknowledge(self, now_s: float) -> None:
        self.delayed_to_s = math.inf
        if self._quick_acks:
            self._quick_acks -= 1
        if self._backward.full(now_s):
            return
        size = HEADER_BYTES + _SACK_BYTES if self._ahead else HEADER_BYTES
        arrival_s = self._passage.acknowledge_one(now_s, size)
        self._backward.leaving_s.append(self._passage.backward_free_s)
        if arrival_s is not None:
            self.acks.append(Ack(arrival_s, self.acked_to, len(self.arrivals)))
