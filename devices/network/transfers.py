"""How a message crosses a link, and the network that remembers it for the next like it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

from devices.network.calm import NEVER, Calms
from devices.network.overhead import Framing
from devices.network.route import Passage, Route
from devices.network.variation import STEADY, Courses
from devices.network.wifi import Turns, turns_of
from devices.network.window import Delivery, Window
from devices.specs.link import Link, UploadWait
from devices.specs.wifi import Channel

_REMEMBERED_TRANSFERS, _REMEMBERED_NETWORKS = 512, 256
_LEAST_BURST_S = 1e-18
"""So that even bursts that take no time have shares."""
_PLAIN = Link.model_validate({"rtt": "0 s", "up": "1 bit/s", "down": "1 bit/s"})


@dataclass(slots=True)
class Transfer:
    """A message's passage, with times from its start."""

    size: int
    arrival_s: float
    last_sent_s: float
    window: Window
    forward_free_s: float
    backward_free_s: float
    over_s: float
    """When the last of its packets and acknowledgements has left the link."""
    wire_s: float
    bursts: list[tuple[float, float, float]]
    """When each starts and ends at the phone, and its share of the time in all of them."""
    turns: Turns
    sent: float
    received: float
    """By the phone: seconds on the air for Wi-Fi, bytes otherwise."""


def transfer_of(passage: Passage, size: int, delivery: Delivery, *, up: bool) -> Transfer:
    """Sum up a message's passage."""
    data = passage.sent_bytes
    acks = passage.ack_bytes
    turns: Turns = ()
    if passage.airings:
        turns = turns_of(passage.airings)
        data = sum(airing.sender_s for airing in passage.airings)
        acks = sum(airing.receiver_s for airing in passage.airings)
    sent, received = (data, acks) if up else (acks, data)
    arrival_s, last_sent_s, window = delivery
    forward_free_s = passage.forward_free_s
    backward_free_s = passage.backward_free_s
    over_s = max(arrival_s, forward_free_s, backward_free_s)
    return Transfer(
        size,
        arrival_s,
        last_sent_s,
        window,
        forward_free_s,
        backward_free_s,
        over_s,
        passage.wire_s,
        _with_shares(passage.bursts),
        turns,
        sent,
        received,
    )


def _with_shares(bursts: list[tuple[float, float]]) -> list[tuple[float, float, float]]:
    total_s = 0.0
    for first_s, last_s in bursts:
        total_s += last_s - first_s + _LEAST_BURST_S
    return [
        (first_s, last_s, (last_s - first_s + _LEAST_BURST_S) / total_s)
        for first_s, last_s in bursts
    ]


class Network:
    """What all phones on a link have in common.

    It remembers each transfer that it works out, for as long as the link stays as it is.
    """

    def __init__(
        self, link: Link, framing: Framing, *, idle_restart: bool = True, courses: Courses = STEADY
    ) -> None:
        self.link, self.framing, self.idle_restart = link, framing, idle_restart
        self.routes = Route(link, up=True, courses=courses), Route(link, up=False, courses=courses)
        self.steady = link.steady
        self._calms = Calms(link)
        self._calm = NEVER
        self._known: dict[Hashable, Transfer] = {}
        """Those that lay wholly within that calm."""

    def recall(self, key: Hashable, start_s: float) -> Transfer | None:
        """A known transfer, if it would go the same way from this time."""
        from_s, to_s = self._calm
        transfer = self._known.get(key)
        return transfer if transfer and from_s <= start_s < to_s - transfer.over_s else None

    def calm_until_s(self, time_s: float) -> float:
        """When the link next changes. That is at once if it never rests."""
        return math.inf if self.steady else self._calms.around(time_s).to_s

    def remember(self, key: Hashable, start_s: float, transfer: Transfer) -> None:
        """Keep a transfer, unless the link changed while it was under way."""
        from_s, to_s = self._calm
        if not from_s <= start_s < to_s or len(self._known) > _REMEMBERED_TRANSFERS:
            self._calm = self._calms.around(start_s)
            self._known.clear()
        if start_s + transfer.over_s < self._calm.to_s:
            self._known[key] = transfer


def network_for(link: Link, framing: Framing, *, idle_restart: bool) -> Network:
    """Runs over the same steady link share one network, and with it what it remembers."""
    if not link.steady or link.interval_s:
        return Network(link, framing, idle_restart=idle_restart)
    return _steady_network(
        link.rtt_s,
        link.up_bps,
        link.down_bps,
        link.queue,
        link.mcs,
        link.channel,
        link.upload_wait,
        framing,
        idle_restart,
    )


@lru_cache(maxsize=_REMEMBERED_NETWORKS)
def _steady_network(
    rtt_s: float,
    up_bps: float,
    down_bps: float,
    queue: int,
    mcs: int | None,
    channel: Channel,
    upload_wait: UploadWait | None,
    framing: Framing,
    idle_restart: bool,
) -> Network:
    link = _PLAIN.model_copy(
        update={"rtt_s": rtt_s, "up_bps": up_bps, "down_bps": down_bps, "queue": queue, "mcs": mcs}
        | channel._asdict()
        | {"upload_wait": upload_wait}
    )
    return Network(link, framing, idle_restart=idle_restart)
