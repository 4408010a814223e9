"""A wearable's Bluetooth LE connection to its phone, which carries packets only in its events.

Each direction has an event to itself, which flatters heavy traffic both ways at once when
`packets_per_event` is null. Opening a connection, encryption and skipped events are left out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from typing_extensions import override

from devices.network.link import DOWN, UP, PhoneLink, TcpConnection, Train
from devices.network.transfers import Network
from devices.radio import GOLDEN, RECEIVE, TRANSMIT, BluetoothRadio

_MOST_OUTAGES_IN_A_ROW = 1000
"""Outages that repeat in step with the events may cover every one of them."""
_ROUNDING = 1e-9


class Pace(NamedTuple):
    """Inputs that come by the wearable's own clock, which drifts against the phone's."""

    period_s: float
    inputs: int
    """The drift is hastened, so that so many inputs meet every phase of the events."""


@dataclass(slots=True, order=True)
class _ConnectionEvent:
    """A connection event, and how much of it one direction has used."""

    start_s: float = -math.inf
    packets: int = 0
    used_s: float = 0.0


class BluetoothLink(PhoneLink):
    """A message goes as notifications or writes without response, from the next event on.

    The connection is open from the start, and no packet is lost but in an outage.
    """

    def __init__(
        self,
        network: Network,
        radio: BluetoothRadio,
        random: Callable[[], Random],
        pace: Pace | None,
    ) -> None:
        super().__init__(network, radio, None, random)
        assert network.link.events
        self._events = network.link.events
        self._packets = self._events.packets
        self._full_s = self._events.exchange_s(self._events.payload_bytes)
        self._empty_s = self._events.empty_exchange_s
        self._stride_s = self._events.stride_s
        self._outages = network.link.outages
        self._air_power_w = network.link.air_power_w
        self._bluetooth = radio
        self._pace = pace
        self._phase = (0.5 + radio.phase) % 1
        self._anchor_s = 0.0
        """The start of any one event."""
        self._asked_s = -math.inf
        self._latest = [_ConnectionEvent(), _ConnectionEvent()]

    @override
    def drop_backlog(self, time_s: float) -> None:
        self._latest = [
            min(event, _ConnectionEvent(time_s, self._packets)) for event in self._latest
        ]

    @override
    async def connect(self, time_s: float, deadline_s: float) -> tuple[TcpConnection | None, float]:
        return TcpConnection(), time_s

    @override
    def send_train(self, connection: TcpConnection, train: Train) -> int:
        return 0

    @override
    async def send(
        self,
        connection: TcpConnection,
        way: int,
        time_s: float,
        size: int,
        framed: bool = True,
        turns_from_s: float = 0.0,
    ) -> float:
        events = self._events
        if way == UP:
            self._drift(time_s)
        packets = math.ceil(size / events.payload_bytes) or 1
        last_bytes = size - (packets - 1) * events.payload_bytes
        event = self._event_with_room(way, time_s)
        first_s = event.start_s + event.used_s
        opened = int(not event.packets)
        left = packets
        while left > self._packets - event.packets and event.start_s < math.inf:
            left -= self._packets - event.packets
            start_s = self._clear_event_s(event.start_s + self._stride_s)
            full_events = 0 if self._outages else (left - 1) // self._packets
            left -= full_events * self._packets
            opened += 1 + full_events
            event = _ConnectionEvent(start_s + full_events * self._stride_s)
        if event.start_s == math.inf:
            return math.inf
        before_last_s = event.used_s + (left - 1) * self._full_s
        arrival_s = event.start_s + before_last_s + events.packet_s(last_bytes)
        last_s = events.exchange_s(last_bytes)
        self._latest[way] = _ConnectionEvent(
            event.start_s, event.packets + left, before_last_s + last_s
        )

        # An idle connection has paid for the empty exchange that each event would have held.
        air_s = (packets - 1) * self._full_s + last_s - opened * self._empty_s
        state = TRANSMIT if way == UP else RECEIVE
        self._bluetooth.book(first_s, arrival_s, state, air_s * self._air_power_w)
        self._bluetooth.is_connected = True
        self.busy_s[way] += packets / self._packets * self._stride_s
        flow = connection.up if way == UP else connection.down
        flow.free_s = arrival_s
        flow.delivered_s = arrival_s
        return arrival_s

    def _drift(self, time_s: float) -> None:
        """Keep the events from being locked to the requests.

        After an empty event a request meets a new phase, from a sequence that covers the interval
        evenly. Sooner than that the events keep their beat, as a reply may have caused the request.
        """
        interval_s = self._events.interval_s
        if time_s >= max(self._latest[UP].start_s, self._latest[DOWN].start_s) + interval_s:
            self._anchor_s = time_s + self._phase * interval_s
            self._phase = (self._phase + GOLDEN) % 1
        elif self._pace and math.isclose(time_s - self._asked_s, self._pace.period_s, rel_tol=0.01):
            self._anchor_s += interval_s / self._pace.inputs
        self._asked_s = time_s

    def _event_with_room(self, way: int, time_s: float) -> _ConnectionEvent:
        """The first that a message can join. It must be handed over before the event starts."""
        interval_s = self._events.interval_s
        latest = self._latest[way]
        if time_s <= latest.start_s and latest.packets < self._packets:
            return latest
        # Drift must not bring round again an event that is full or has passed.
        earliest_s = max(time_s, latest.start_s + max(latest.used_s, interval_s / 2))
        other_s = self._latest[1 - way].start_s
        if other_s < time_s:
            earliest_s = max(earliest_s, other_s + interval_s / 2)
        return _ConnectionEvent(self._clear_event_s(earliest_s))

    def _clear_event_s(self, time_s: float) -> float:
        """When the first event from this time starts that is in no outage, or else infinity."""
        interval_s = self._events.interval_s
        for _ in range(_MOST_OUTAGES_IN_A_ROW):
            count = math.ceil((time_s - self._anchor_s) / interval_s - _ROUNDING)
            start_s = self._anchor_s + count * interval_s
            if not self._outages:
                return start_s
            time_s = max(outage.clear_around(start_s)[0] for outage in self._outages)
            if time_s <= start_s + _ROUNDING * interval_s:
                return start_s
        return math.inf
