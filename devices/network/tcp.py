"""Linux TCP with cubic, a flight at a time: plain arithmetic, with no events.

`transfers.py` says which messages go this way. The timers and thresholds are Linux's defaults.
Unlike real TCP, it slows only once when successive flights lose packets, and a full queue never
drops a lone retransmission. The limits in docs/explanation/validation.md say what else is left out.
"""

import math

from devices.network.cubic import CUBIC_C, MAX_RTO_S, MIN_RTO_S
from devices.network.route import HEADER_BYTES, MSS, PACKET_BYTES, Landing, Passage
from devices.network.window import (
    DELAYED_ACK_S,
    GIVE_UP_AFTER,
    LARGEST_WINDOW,
    QUICK_ACKS,
    Delivery,
    Window,
)

_BETA = 0.7
_RENO_GAIN = 3 * (1 - _BETA) / (1 + _BETA)
SYN_BYTES = 60
SYN_WAITS_S = (1, 1, 1, 1, 1, 2, 4, 8, 16, 32, 64)


def deliver(passage: Passage, window: Window, size: int) -> Delivery:
    """Send a message of `size` bytes."""
    return _Sender(passage, window).send(size)


class _Sender:
    def __init__(self, passage: Passage, window: Window) -> None:
        self.passage = passage
        self.base_rtt_s = passage.route.rtt_s
        self.size, self.threshold, self.peak, self.epoch_s, rtt_s, _ = window
        # A new connection acknowledges its first segments singly.
        self.quick_acks = 0 if rtt_s else QUICK_ACKS
        self.rtt_s = rtt_s or self.base_rtt_s
        self.most_in_flight = 0.0
        self.recovering = False
        self.timeouts = 0

    def send(self, size: int) -> Delivery:
        unsent = math.ceil(size / MSS) or 1
        last_bytes = size - (unsent - 1) * MSS + HEADER_BYTES
        # The losses that the sender has seen, and those that it has not yet.
        known_lost = 0
        unnoticed = 0
        previous = 0
        # The acknowledgements that release the next flight start at `first_s`, and take `span_s`.
        first_s = 0.0
        span_s = 0.0
        allowed = int(self.size)
        while True:
            count = allowed if allowed < known_lost + unsent else known_lost + unsent
            resent = count if count < known_lost else known_lost
            known_lost -= resent
            unsent -= count - resent
            tail = last_bytes if not unsent and (count > resent or size <= MSS) else PACKET_BYTES
            last_s = first_s + span_s * (count - 1) / (allowed - 1 or 1)
            flight_bytes = (count - 1) * PACKET_BYTES + tail
            landing = self.passage.send(first_s, last_s, count, flight_bytes, tail)
            lost = landing.lost
            arrived = count - len(lost)
            done = not (unsent or known_lost or unnoticed or lost)
            acks = self._acknowledge(landing, count, arrived, done) if arrived else None
            self.most_in_flight = max(self.most_in_flight, count, previous + count / 2)
            if acks:
                self.timeouts = 0
                self.rtt_s = (acks[0] - first_s + acks[1] - last_s) / 2
            if done:
                self._grow(count, acks or (first_s, last_s), landing.waited_s)
                return Delivery(landing.last_s, last_s, self._window())

            # A loss shows when a later packet is acknowledged. One at the end of a flight must wait
            # for that.
            trailing = _trailing(lost, count) if acks and lost else len(lost)
            noticed = unnoticed + len(lost) - trailing if acks else 0
            known_lost += noticed
            unnoticed += len(lost) - noticed
            if acks and noticed:
                self._back_off(lost[0] if len(lost) > trailing else 0)
            elif acks:
                self._grow(arrived, acks, landing.waited_s)
            previous = count
            allowed = max(int(self.size) - unnoticed, 1)
            if acks and (unsent or known_lost):
                if noticed and not unsent and len(lost) > trailing:
                    first_s = self._loss_seen_s(acks, lost[0], count, arrived)
                    span_s = 0.0
                else:
                    first_s = acks[0]
                    span_s = acks[1] - acks[0]
                continue

            # An odd segment is still outstanding, too, if the probe comes before its delayed
            # acknowledgement.
            odd_held = arrived % 2 and not self.quick_acks and self.rtt_s < DELAYED_ACK_S
            held = odd_held if acks else arrived
            since_s = acks[1] if acks and arrived > held else last_s
            first_s = self._timer_s(since_s, unnoticed + held)
            span_s = 0
            allowed = 1
            if self.timeouts > GIVE_UP_AFTER:
                return Delivery(math.inf, first_s, Window())
            if unnoticed and (self.recovering or not unsent):
                known_lost += 1
                unnoticed -= 1

    def _acknowledge(
        self, landing: Landing, count: int, arrived: int, done: bool
    ) -> tuple[float, float] | None:
        quick = arrived if arrived < self.quick_acks else self.quick_acks
        self.quick_acks -= quick
        singly = arrived if landing.lost else quick
        acks = singly + (arrived - singly) // 2
        if done and not acks:
            # The acknowledgement rides on the answer.
            one_way_s = self.base_rtt_s / 2
            return landing.first_s + one_way_s, landing.last_s + one_way_s
        pace_s = (landing.last_s - landing.first_s) / (count - 1 or 1)
        last_s = landing.last_s - (pace_s if done and (arrived - singly) % 2 else 0)
        first_s = landing.first_s + (0 if singly else pace_s)
        return self.passage.acknowledge(first_s, last_s, acks or 1)

    def _loss_seen_s(
        self, acks: tuple[float, float], place: int, count: int, arrived: int
    ) -> float:
        """When the sender learns of a loss.

        That is after three later packets are acknowledged; with fewer, a quarter of a round trip
        after the last.
        """
        if arrived - place < 3:
            return acks[1] + self.base_rtt_s / 4
        return acks[0] + (acks[1] - acks[0]) * min((place + 3) / (count - 1), 1)

    def _timer_s(self, since_s: float, outstanding: int) -> float:
        """Nothing more will come back: a tail loss probe goes first, then timeouts that double."""
        rto_s = self.rtt_s + MIN_RTO_S
        if not self.recovering:
            wait_s = min(2 * self.rtt_s + (MIN_RTO_S if outstanding == 1 else 0.002), rto_s)
            self._back_off(0)
            return since_s + wait_s
        self.timeouts += 1
        self.size = 1.0
        self.peak = 0.0
        self.epoch_s = 0.0
        return since_s + min(rto_s * 2 ** (self.timeouts - 1), MAX_RTO_S)

    def _back_off(self, acked_before: int) -> None:
        """Once for each episode of loss."""
        if self.recovering:
            return
        size = self.size
        if size < self.threshold:
            size = min(size + acked_before, max(size, 2 * self.most_in_flight), self.threshold)
        self.peak = size * (1 + _BETA) / 2 if size < self.peak else size
        self.threshold = max(float(int(size * _BETA)), 2.0)
        self.size = self.threshold
        self.epoch_s = 0.0
        self.recovering = True

    def _grow(self, acked: int, acks: tuple[float, float], waited_s: float) -> None:
        size = self.size
        repaired = self.recovering
        self.recovering = False
        if size < self.threshold:
            # Slow start, while the window is less than twice what is used.
            if size < 2 * self.most_in_flight:
                size = min(size + acked, 2 * self.most_in_flight)
            if size > 16 and acked > 1:
                self._leave_slow_start_early(acked, acks[1] - acks[0], waited_s, size)
            self.size = min(size, self.threshold, LARGEST_WINDOW)
        elif acked >= int(size) and not repaired:
            # Congestion avoidance, while the window is the limit: the cubic curve, or Reno's line
            # if that is higher.
            round_s = max(self.rtt_s, acks[1] - acks[0])
            self.epoch_s += round_s
            knee_s = (max(self.peak - self.threshold, 0) / CUBIC_C) ** (1 / 3)
            past_knee_s = self.epoch_s + self.base_rtt_s - knee_s
            curve = CUBIC_C * past_knee_s**3 + max(self.peak, self.threshold)
            least = size + (_RENO_GAIN if self.peak else max(_RENO_GAIN, size / 20))
            self.size = min(max(curve, least), 1.5 * size, LARGEST_WINDOW)

    def _leave_slow_start_early(
        self, acked: int, train_s: float, waited_s: float, grown: float
    ) -> None:
        """End slow start as HyStart does.

        It stops when a close train of acknowledgements spans half a round trip, or when delay has
        risen.
        """
        exit_at = math.inf
        if train_s > self.base_rtt_s / 2 and train_s / acked < 0.001:
            exit_at = self.size + acked * self.base_rtt_s / 2 / train_s
        if waited_s and waited_s > min(max(self.base_rtt_s / 8, 0.004), 0.016):
            exit_at = min(exit_at, self.size + 16)
        if exit_at < grown:
            self.threshold = min(self.threshold, max(exit_at, 16))

    def _window(self) -> Window:
        # A coarse round-trip time is enough for the timers, and lets a repeated transfer be
        # recognised.
        rtt_s = round(self.rtt_s, 4) or 1e-4
        return Window(self.size, self.threshold, self.peak, self.epoch_s, rtt_s)


def _trailing(lost: list[int], count: int) -> int:
    """How many packets at the very end of a flight were lost."""
    trailing = 0
    while trailing < len(lost) and lost[-1 - trailing] == count - 1 - trailing:
        trailing += 1
    return trailing
