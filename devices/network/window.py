"""What a TCP sender carries from one message to the next, and what it reports of each."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from devices.network.cubic import MIN_RTO_S, Curve
from devices.network.route import MSS

INITIAL_WINDOW = 10
LARGEST_WINDOW = 4 * 2**20 // MSS  # the send buffer's limit
GIVE_UP_AFTER = 15
QUICK_ACKS = 16
DELAYED_ACK_S = 0.04


class Detail(NamedTuple):
    """What only a sender that is played a packet at a time keeps. See `Cubic` and `RoundTrip`."""

    curve: Curve | None
    curve_age_s: float
    reno_size: int
    reno_acks: int
    credit: int
    hystart_done: bool
    least_rtt_s: float
    rtt_s: float
    deviation_s: float
    margin_s: float
    probed: bool
    """A probe repaired the last message's tail, and the window has yet to pay for it."""
    rested: bool = False
    """The receiver has had no data for a retransmission timeout."""


class Window(NamedTuple):
    """A sender's state between messages. Sizes are in segments."""

    size: float = INITIAL_WINDOW
    threshold: float = math.inf
    peak: float = 0.0
    """The size at the last loss, which cubic climbs back to."""
    epoch_s: float = 0.0
    """Time spent sending since then."""
    rtt_s: float = 0.0
    """Zero until the first message has been sent."""
    detail: Detail | None = None

    def after_idle(self, idle_s: float, *, restarts: bool = True) -> "Window":
        """If it `restarts`, the window halves for each retransmission timeout of silence.

        So long a silence also makes the receiver acknowledge sooner.
        """
        size, threshold, peak, epoch_s, rtt_s, detail = self
        timeouts = idle_s / (rtt_s + MIN_RTO_S)
        if timeouts < 1:
            return self
        if detail:
            detail = detail._replace(rested=True)
        if restarts and size > INITIAL_WINDOW:
            threshold = max(threshold, 0.75 * size)
            size = max(size * 0.5 ** int(min(timeouts, 64)), INITIAL_WINDOW)
            epoch_s = 0.0
        elif not detail:
            return self
        return Window(size, threshold, peak, epoch_s, rtt_s, detail)


@dataclass(slots=True)
class Delivery:
    """When a message arrived, and the window that it left behind."""

    arrival_s: float
    """Of the last byte. It is infinite if the sender gave up."""
    last_sent_s: float
    window: Window
