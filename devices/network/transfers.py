"""How a message crosses a link, and the network that remembers it for the next like it."""

import math
from collections.abc import Callable, Hashable

from devices.network import tcp
from devices.network.overhead import Framing
from devices.network.recovery import PacketSender
from devices.network.route import NEVER, Calm, LinkRoute, Passage
from devices.network.variation import STEADY, STEP_S, Courses
from devices.network.wifi import Turns, turns_of
from devices.network.window import Delivery, Window
from devices.specs.link import Link

MOST_PLAYED_BYTES = 4_000_000
_REMEMBERED_TRANSFERS = 2**15
_REMEMBERED_NETWORKS = 256
_LEAST_BURST_S = 1e-18
"""So that even bursts that take no time have shares."""


def send_message(
    new_passage: Callable[[], Passage], window: Window, size: int
) -> tuple[Passage, Delivery]:
    """Send `size` bytes, a packet at a time on a lossy link, and from the first overflow of a queue.

    Wi-Fi's airtime is known only for whole flights, and a very long message would take too long
    to play, so those always go in flights.
    """
    passage = new_passage()
    route = passage.route
    playable = route.air is None and size <= MOST_PLAYED_BYTES
    if not (playable and (route.loss or window.detail)):
        delivery = tcp.deliver(passage, window, size)
        if not playable or not passage.overflowed:
            return passage, delivery
        passage = new_passage()
    return passage, PacketSender(passage, window, size).send()


class Transfer:
    """The sum of a message's passage, with times from its start."""

    def __init__(self, passage: Passage, delivery: Delivery) -> None:
        self.arrival_s = delivery.arrival_s
        self.last_sent_s = delivery.last_sent_s
        self.window = delivery.window
        self.forward_free_s = passage.forward_free_s
        self.backward_free_s = passage.backward_free_s
        self.over_s = max(self.arrival_s, self.forward_free_s, self.backward_free_s)
        """When the last of its packets and acknowledgements has left the link."""
        self.wire_s = passage.wire_s
        self.bursts = _with_shares(passage.bursts)
        """When each starts and ends at the phone, and its share of the time in all of them."""
        self.turns: Turns = ()
        data = passage.sent_bytes
        acks = passage.ack_bytes
        if passage.airings:
            self.turns = turns_of(passage.airings)
            data = sum(airing.sender_s for airing in passage.airings)
            acks = sum(airing.receiver_s for airing in passage.airings)
        self.sent = data if passage.route.up else acks
        self.received = acks if passage.route.up else data
        """By the phone: seconds on the air for Wi-Fi, bytes otherwise."""


def _with_shares(bursts: list[tuple[float, float]]) -> list[tuple[float, float, float]]:
    total_s = 0.0
    for first_s, last_s in bursts:
        total_s += last_s - first_s + _LEAST_BURST_S
    return [
        (first_s, last_s, (last_s - first_s + _LEAST_BURST_S) / total_s)
        for first_s, last_s in bursts
    ]


_known: dict[Hashable, Transfer] = {}
"""Those that lay wholly within a calm. They go the same way in any calm with the same state, so
all phones and runs share them.
"""


class Network:
    """A link as a phone meets it. It remembers each transfer during which the link did not change."""

    def __init__(self, link: Link, framing: Framing, courses: Courses = STEADY) -> None:
        self.link = link
        self.framing = framing
        self.routes = (
            LinkRoute(link, up=True, courses=courses),
            LinkRoute(link, up=False, courses=courses),
        )
        self.steady = link.steady
        self._courses = courses
        self._is_traced = bool(link.trace and (link.trace.up or link.trace.down))
        self._is_random = bool(link.jitter_s or link.loss)
        self._fixed = link.rtt_s, link.queue, link.mcs, *link.channel, *framing
        self._calm = NEVER

    def calm_at(self, time_s: float) -> Calm:
        """The longest that holds this time. It ends at a step of the variation, or at an outage."""
        if self._calm.from_s <= time_s < self._calm.to_s:
            return self._calm
        link = self.link
        rtt, up, down = self._courses
        step = int(time_s // STEP_S)
        from_s = -math.inf
        to_s = math.inf
        if rtt or up or down:
            from_s = step * STEP_S
            to_s = (step + 1) * STEP_S
        for outage in link.outages:
            clear_from_s, clear_to_s = outage.clear_around(time_s)
            from_s = max(from_s, clear_from_s)
            to_s = min(to_s, clear_to_s)
        if self._is_traced or time_s < from_s:
            return NEVER
        one_way_s = link.rtt_s / 2 * (rtt.in_step(step) if rtt else 1)
        up_byte_s = 8 / (link.up_bps * (up.in_step(step) if up else 1))
        down_byte_s = 8 / (link.down_bps * (down.in_step(step) if down else 1))
        state = None if self._is_random else (one_way_s, up_byte_s, down_byte_s, self._fixed)
        self._calm = Calm(from_s, to_s, one_way_s, up_byte_s, down_byte_s, state)
        return self._calm

    def alike_until_s(self, time_s: float) -> float:
        """Until when like transfers go alike. That is no later than this time if they never do."""
        calm = self.calm_at(time_s)
        return calm.to_s if calm.state else time_s


_recent: dict[tuple[int, Framing], Network] = {}


def network_of(link: Link, framing: Framing) -> Network:
    """The one that all phones and strategies share, on a link that does not vary."""
    key = id(link), framing  # a network holds on to its link, so the link's id is not reused
    network = _recent.get(key)
    if network is None:
        if len(_recent) >= _REMEMBERED_NETWORKS:
            _recent.clear()
        network = _recent[key] = Network(link, framing)
    return network


def recall(calm: Calm, key: Hashable, start_s: float) -> Transfer | None:
    """A known transfer, if it would go the same way from this time."""
    transfer = _known.get((calm.state, key))
    return transfer if transfer and start_s + transfer.over_s < calm.to_s else None


def remember(calm: Calm, key: Hashable, start_s: float, transfer: Transfer) -> None:
    """Keep a transfer, unless the link changed while it was under way."""
    if calm.state and start_s + transfer.over_s < calm.to_s:
        if len(_known) >= _REMEMBERED_TRANSFERS:
            _known.clear()
        _known[calm.state, key] = transfer
