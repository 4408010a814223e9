"""802.11n and 802.11ac airtime, and a cell whose phones take turns at it.

Constants are those of IEEE 802.11 at 5 GHz, with the long guard interval.
"""

import math
import types
from collections import deque
from collections.abc import Generator, Iterable
from functools import cache
from typing import NamedTuple

from devices.specs.wifi import NARROWEST, WifiChannel

_SYMBOLS_PER_S = 250_000
_SUBCARRIERS = {20e6: 52, 40e6: 108, 80e6: 234, 160e6: 468}  # that carry data, by width
_BITS = (0.5, 1, 1.5, 2, 3, 4, 4.5, 5, 6, 20 / 3)  # of data on each of them in a symbol, by MCS
_PREAMBLE_SYMBOLS = {"802.11n": 8, "802.11ac": 9}  # and one more to train each stream
_SLOT_S = 9e-6
_SIFS_S = 16e-6
_AIFS_S = _SIFS_S + 3 * _SLOT_S
# Backoff slots, from 16 up to 1,024.
_WINDOW = 16
_DOUBLINGS = 6
_ACCESS_S = _AIFS_S + (_WINDOW - 1) / 2 * _SLOT_S
_BACKOFF_S = _ACCESS_S - _AIFS_S
_MAC_BYTES = 44  # header, checksum, delimiter and padding of each packet
# The limits of one aggregate.
_MOST_BYTES = {"802.11n": 65_535, "802.11ac": 1_048_575}
_MOST_PACKETS = 64
_LONGEST_S = 5.484e-3
_BLOCK_ACK_S = (68e-6, 44e-6, 44e-6, 32e-6, 32e-6, 32e-6, 32e-6, 32e-6, 32e-6, 32e-6)
_BEACON_SHARE = 212e-6 / 102.4e-3
_MOST_TURNS = 32
_INSTANT_S = 1e-9

Turns = tuple[tuple[float, float], ...]
"""When a transfer wants the channel, from its start, and for how long each time."""


class Airing(NamedTuple):
    """One flight on an otherwise idle channel."""

    start_s: float
    first_s: float
    """When its first packet has arrived."""
    end_s: float
    accesses: int
    held_s: float
    """How long it keeps others off the channel, its TCP acknowledgements included."""
    sender_s: float
    receiver_s: float
    """How long each side transmits."""


def rate_bps(mcs: int, channel: WifiChannel) -> float:
    """The rate on the air, between a transmission's preamble and its end."""
    return _SUBCARRIERS[channel.width_hz] * _BITS[mcs] * channel.streams * _SYMBOLS_PER_S


class Air:
    """The airtime of packets at one modulation and coding scheme."""

    def __init__(
        self, mcs: int, full_packet_bytes: int, ack_bytes: int, channel: WifiChannel = NARROWEST
    ) -> None:
        self._preamble_s = (_PREAMBLE_SYMBOLS[channel.standard] + channel.streams) / _SYMBOLS_PER_S
        self._s_per_byte = 8 / rate_bps(mcs, channel) / (1 - _BEACON_SHARE)
        self._confirm_s = _BLOCK_ACK_S[mcs]
        self._gap_s = _SIFS_S + self._confirm_s + _ACCESS_S
        self._packet_s = self._payload_s(1, full_packet_bytes)
        self._ack_s = self._payload_s(1, ack_bytes)
        by_time = int((_LONGEST_S - self._preamble_s) / self._packet_s)
        by_size = _MOST_BYTES[channel.standard] // (full_packet_bytes + _MAC_BYTES)
        self._most = min(_MOST_PACKETS, by_size, by_time)

    def _payload_s(self, packets: int, size: float) -> float:
        return (size + packets * _MAC_BYTES) * self._s_per_byte

    def single_s(self, size: float) -> float:
        """One packet on an idle channel, which it may take at the next slot."""
        return _SLOT_S / 2 + self._preamble_s + self._payload_s(1, size)

    def carry(
        self, start_s: float, last_ready_s: float, packets: int, size: float, head: int, tail: int
    ) -> Airing:
        """A flight whose packets become ready between two times.

        `head` and `tail` are its end packets' sizes.
        """
        payload_s = self._payload_s(packets, size)
        overhead_s = self._preamble_s + self._gap_s
        if packets == 1 or last_ready_s <= start_s:
            accesses = math.ceil(packets / self._most)
            quiet = 1
        else:
            # The first packet goes alone. Each later access takes what has come in since the one
            # before.
            slack_s = (last_ready_s - start_s) / (packets - 1) - self._packet_s
            each = min(self._most, max(1.0, overhead_s / slack_s)) if slack_s > 0 else self._most
            accesses = 1 + math.ceil((packets - 1) / each)
            quiet = 2
        # TCP acknowledges every second packet, so the receiver wants the channel once after each
        # access that brought two. Each such contest is a tie, and both transmissions are lost, once
        # in _WINDOW times.
        acks = packets // 2
        replies = min(accesses, acks)
        contests = min(max(accesses - quiet, 0), replies)
        acks_s = replies * self._preamble_s + acks * self._ack_s
        # The two sides' backoffs overlap, so a reply pays for none of its own.
        reply_s = acks_s / replies + self._gap_s - _BACKOFF_S if replies else 0.0
        sender_s = payload_s + accesses * self._preamble_s
        collided_s = contests / (_WINDOW - 1) * sender_s / accesses
        busy_s = (
            _SLOT_S / 2 + sender_s + (accesses - 1) * self._gap_s + contests * reply_s + collided_s
        )
        first_s = start_s + self.single_s(head)
        end_s = max(start_s + busy_s, last_ready_s + self.single_s(tail))
        held_s = busy_s + _SIFS_S + self._confirm_s + _AIFS_S + (replies - contests) * reply_s
        sender_s = sender_s + collided_s + replies * self._confirm_s
        receiver_s = acks_s + accesses * self._confirm_s
        return Airing(start_s, first_s, end_s, accesses, held_s, sender_s, receiver_s)


air_for = cache(Air)


def turns_of(airings: Iterable[Airing]) -> Turns:
    """A transfer's turns. A long flight is cut into no more than 32 turns."""
    turns = []
    for airing in airings:
        count = min(airing.accesses, _MOST_TURNS)
        each_s = airing.held_s / count
        pace_s = max(each_s, (airing.end_s - airing.start_s) / count)
        turns += [(airing.start_s + index * pace_s, each_s) for index in range(count)]
    return tuple(turns)


@cache
def collision_waste(contenders: int) -> float:
    """Transmissions lost to collisions for each that gets through.

    This is Bianchi's (2000) model of saturated backoff, solved by bisection.
    """
    low = 0.0
    high = 1.0
    for _ in range(40):
        collision = (low + high) / 2
        stages = sum((2 * collision) ** i for i in range(_DOUBLINGS))
        attempt = 2 / (1 + _WINDOW + collision * _WINDOW * stages)
        if 1 - (1 - attempt) ** (contenders - 1) > collision:
            low = collision
        else:
            high = collision
    success = contenders * attempt * (1 - attempt) ** (contenders - 1)
    return (1 - (1 - attempt) ** contenders) / success - 1


class Cell:
    """The channel. A transfer asks for one turn at a time, so those that overlap take turns."""

    def __init__(self) -> None:
        self.busy_s = 0.0
        self.free_s = 0.0
        self._holder: object = None
        """The phone that took the latest turn."""
        self._free_of_others_s = 0.0
        """When the last turn of any other phone ends."""
        self._uplink_ends_s: deque[float] = deque()

    @types.coroutine
    def share(
        self, phone: object, start_s: float, turns: Turns, up: bool, from_s: float = 0.0
    ) -> Generator[float, None, float]:
        """Wait through a transfer's turns, and give the delay that other phones added to it.

        A phone's own airtime is already in its transfers' times, so it never waits for itself. A
        transfer that follows another of the same sender takes no turn before `from_s`.
        """
        delay_s = 0.0
        for offset_s, held_s in turns:
            ready_s = start_s + offset_s + delay_s
            if ready_s < from_s:
                ready_s = from_s
            yield ready_s
            delay_s += self.take_turn(phone, ready_s, held_s, up)
        return delay_s

    def take_turn(self, phone: object, ready_s: float, held_s: float, up: bool) -> float:
        """Give a phone the channel, which it wants from the clock's time, and return its delay."""
        ends_s = self._uplink_ends_s
        while ends_s and ends_s[0] <= ready_s + _INSTANT_S:
            ends_s.popleft()
        free_s = self.free_s
        if phone is not self._holder:
            self._holder = phone
            self._free_of_others_s = free_s
        delay_s = 0.0
        if self._free_of_others_s > ready_s + _INSTANT_S:
            # Each phone with something to send contends, and the access point does so once.
            contenders = len(ends_s) + up + 1
            lost_s = _BACKOFF_S + held_s * collision_waste(contenders)
            delay_s = free_s - ready_s + lost_s
            held_s += lost_s
        self.free_s = (ready_s if ready_s > free_s else free_s) + held_s
        self.busy_s += held_s
        if up:
            ends_s.append(self.free_s)
        return delay_s
