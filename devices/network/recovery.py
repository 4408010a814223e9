"""Linux TCP a packet at a time, for transfers that lose packets.

Which packets a queue drops, and how soon each is sent again, depends on the spacing of single
packets. The sender finds losses by RACK and tail loss probes (RFC 8985), and slows down by
proportional rate reduction (RFC 6937).
"""

import math
from collections import OrderedDict
from collections.abc import Callable
from enum import Enum, auto
from heapq import heappop, heappush

from devices.network.cubic import MIN_RTO_S, Cubic, RoundTrip
from devices.network.receiver import Ack, Packet, Receiver
from devices.network.route import Passage
from devices.network.window import (
    GIVE_UP_AFTER,
    LARGEST_WINDOW,
    Delivery,
    Detail,
    Window,
)

_TICK_S = 0.004  # of a kernel at 250 Hz
_TIMER_SLOTS = 63
_LEAST_WAIT_S = 0.002
_LATER_PACKETS = 3
_OLDEST_CURVE_S = 60.0


class _Phase(Enum):
    OPEN = auto()
    RECOVERY = auto()
    TIMED_OUT = auto()


class PacketSender:
    """Sends one message of `size` bytes."""

    def __init__(self, passage: Passage, window: Window, size: int) -> None:
        base_rtt_s = passage.route.rtt_s
        detail = window.detail or _first_detail(window, base_rtt_s)
        self.receiver = Receiver(passage, size, first=not window.rtt_s, rested=detail.rested)
        self._base_rtt_s = base_rtt_s
        self._cubic = _resumed(window, detail)
        self._rtt = RoundTrip(detail.rtt_s, detail.deviation_s, detail.margin_s)
        self._now_s = 0.0
        self._last_sent_s = 0.0
        self._serial = 0
        self._sent_to = 0
        self._acked_to = 0
        self._reported = 0
        self._flying: OrderedDict[int, Packet] = OrderedDict()
        """By segment, in the order of sending."""
        self._lost: list[int] = []
        """A heap of the segments to send again."""
        self._delivered = bytearray(self.receiver.segments)
        self._delivered_count = 0
        self._resent: set[int] = set()
        self._newest_serial = -1
        self._newest_rtt_s = 0.0
        """Of the last-sent packet that is known to have arrived."""

        self._phase = _Phase.OPEN
        self._recover_to = 0
        self._size_at_loss = 0
        self._delivered_since = 0
        self._sent_since = 0
        self._before_timeout: tuple[int, float] | None = None
        """The window and threshold to go back to, if a timeout was needless."""

        self._timer_s = math.inf
        self._on_timer: Callable[[], None] = self._time_out
        self._timeouts = 0
        self._probed_to = 0 if detail.probed else None
        self._probe_repaired = detail.probed

        self._filled = False
        self._most_out = 0
        self._use_ends = 0
        """Until this segment is acknowledged, the two above say how the window was used."""

    def send(self) -> Delivery:
        """Play the message to its last acknowledgement."""
        receiver = self.receiver
        acks = receiver.acks
        self._transmit()
        while self._acked_to < receiver.segments:
            ack_s = acks[0].arrival_s if acks else math.inf
            if receiver.delayed_to_s <= ack_s and receiver.delayed_to_s <= self._timer_s:
                receiver.stop_waiting()
            elif ack_s <= self._timer_s or receiver.whole_s <= self._timer_s:
                self._hear(acks.popleft())
            else:
                self._now_s = self._timer_s
                self._on_timer()
                if self._timeouts > GIVE_UP_AFTER:
                    return Delivery(receiver.whole_s, self._now_s, Window())
        return Delivery(receiver.whole_s, self._last_sent_s, self._window())

    def _transmit(self) -> None:
        """Fill the window: with lost segments first, then with new ones."""
        flying = self._flying
        size = self._cubic.size
        while self._lost and len(flying) < size:
            segment = heappop(self._lost)
            if not self._delivered[segment]:
                self._put(segment)
                if segment == self._acked_to and self._on_timer != self._look_again:
                    self._set_timer(self._rtt.timeout_s(self._timeouts), self._time_out)
        new = min(size - len(flying), self.receiver.segments - self._sent_to)
        for _ in range(new):
            self._put(self._sent_to)
        if new > 0 or self._sent_to < self.receiver.segments:
            self._note_use()
        if new > 0 and (self._timer_s == math.inf or self._on_timer == self._probe):
            self._restart_timer()

    def _put(self, segment: int) -> None:
        if segment == self._sent_to:
            self._sent_to += 1
        else:
            self._resent.add(segment)
            self._flying.pop(segment, None)
        packet = Packet(self._serial, segment, self._now_s)
        self._serial += 1
        self._sent_since += 1
        self._flying[segment] = packet
        self._last_sent_s = self._now_s
        self.receiver.take(packet)

    def _note_use(self) -> None:
        filled = len(self._flying) >= self._cubic.size
        out = self._sent_to - self._acked_to
        stale = self._acked_to >= self._use_ends
        if stale or filled or (not self._filled and out > self._most_out):
            self._filled = filled
            self._most_out = out
            self._use_ends = self._sent_to

    def _hear(self, ack: Ack) -> None:
        self._now_s = max(ack.arrival_s, self._now_s)
        advanced = ack.acked_to > self._acked_to
        self._acked_to = ack.acked_to
        delivered = self._mark_delivered(ack.reported)
        if advanced:
            self._timeouts = 0
        if self._probed_to is not None and self._acked_to > self._probed_to:
            self._settle_probe()
        if self._phase is not _Phase.OPEN:
            self._end_episode(advanced)
        if advanced:
            self._restart_timer()
        newly_lost = self._find_losses()
        cubic = self._cubic
        if self._phase is _Phase.RECOVERY:
            self._reduce(delivered, advanced and not newly_lost)
        elif advanced and delivered:
            starting = cubic.size < cubic.threshold and cubic.size < 2 * self._most_out
            if (self._filled or starting) and cubic.size < LARGEST_WINDOW:
                cubic.grow(self._now_s, delivered)
        self._transmit()

    def _mark_delivered(self, reported: int) -> int:
        """Count the segments that an acknowledgement is the first to tell of, and time them."""
        first = None
        last = None
        count = 0
        for packet in self.receiver.arrivals[self._reported : reported]:
            if not self._delivered[packet.segment]:
                self._delivered[packet.segment] = True
                self._flying.pop(packet.segment, None)
                first = first or packet
                last = packet
                count += 1
        self._reported = reported
        self._delivered_count += count
        if first and last:
            self._newest_serial = last.serial
            self._newest_rtt_s = self._now_s - last.sent_s
            self._rtt.measure(self._now_s - first.sent_s, self._acked_to, self._sent_to)
            cubic = self._cubic
            cubic.least_rtt_s = min(cubic.least_rtt_s, self._newest_rtt_s)
            watching = cubic.size < cubic.threshold and not cubic.hystart_done
            if watching and last.segment not in self._resent:
                cubic.watch_delay(self._now_s, self._newest_rtt_s, self._acked_to, self._sent_to)
        return count

    def _find_losses(self) -> bool:
        """A packet is lost once a later one has arrived, and it has had time to follow."""
        flying = self._flying
        found = False
        while flying:
            packet = next(iter(flying.values()))
            if packet.serial > self._newest_serial:
                break
            beyond_gaps = self._delivered_count - self._acked_to
            sure = self._phase is not _Phase.OPEN or beyond_gaps >= _LATER_PACKETS
            grace_s = 0.0 if sure else self._base_rtt_s / 4
            left_s = packet.sent_s + self._newest_rtt_s + grace_s - self._now_s
            if left_s > 1e-9:
                self._set_timer(left_s + _LEAST_WAIT_S, self._look_again)
                return self._begin_recovery() if found else False
            del flying[packet.segment]
            heappush(self._lost, packet.segment)
            found = True
        if self._on_timer == self._look_again:
            self._set_timer(self._rtt.timeout_s(self._timeouts), self._time_out)
        return self._begin_recovery() if found else False

    def _begin_recovery(self) -> bool:
        if self._phase is _Phase.OPEN:
            self._phase = _Phase.RECOVERY
            self._recover_to = self._sent_to
            self._size_at_loss = self._cubic.size
            self._delivered_since = 0
            self._sent_since = 0
            self._probed_to = None
            self._cubic.back_off()
        return True

    def _reduce(self, delivered: int, going_well: bool) -> None:
        """Send in proportion to what arrives, so as to reach the threshold in a round trip."""
        if not delivered:
            return
        self._delivered_since += delivered
        threshold = int(self._cubic.threshold)
        room = threshold - len(self._flying)
        if room < 0:
            due = math.ceil(threshold * self._delivered_since / self._size_at_loss)
            allowed = due - self._sent_since
        else:
            owed = max(self._delivered_since - self._sent_since, delivered)
            allowed = min(room, owed + going_well)
        self._cubic.size = len(self._flying) + max(allowed, 0 if self._sent_since else 1)

    def _end_episode(self, advanced: bool) -> None:
        cubic = self._cubic
        if advanced and self._before_timeout:
            cubic.size, cubic.threshold = self._before_timeout
            self._before_timeout = None
            self._phase = _Phase.OPEN
        elif self._acked_to >= self._recover_to:
            if self._phase is _Phase.RECOVERY:
                cubic.size = int(cubic.threshold)
            self._phase = _Phase.OPEN

    def _settle_probe(self) -> None:
        if self._probe_repaired:
            self._cubic.back_off()
            self._cubic.size = int(self._cubic.threshold)
        self._probed_to = None

    def _restart_timer(self) -> None:
        wait_s = self._rtt.timeout_s(self._timeouts)
        no_gaps = self._delivered_count == self._acked_to
        if self._phase is _Phase.OPEN and no_gaps:
            # A lone segment's acknowledgement may be delayed.
            alone = self._sent_to - self._acked_to == 1
            probe_s = 2 * self._rtt.mean_s + (MIN_RTO_S if alone else _LEAST_WAIT_S)
            self._set_timer(min(probe_s, wait_s), self._probe)
        else:
            self._set_timer(wait_s, self._time_out)

    def _set_timer(self, wait_s: float, action: Callable[[], None]) -> None:
        """Linux's timers count ticks, and run late by half a step that grows with the wait."""
        ticks = math.ceil(wait_s / _TICK_S)
        step = 1
        while ticks >= _TIMER_SLOTS * step:
            step *= 8
        self._timer_s = self._now_s + (ticks + step / 2) * _TICK_S
        self._on_timer = action

    def _look_again(self) -> None:
        was_open = self._phase is _Phase.OPEN
        if self._find_losses() and was_open:
            self._reduce(1, going_well=False)
        self._transmit()

    def _probe(self) -> None:
        """Draw an acknowledgement with a new segment, or else with the last one again."""
        if self._probed_to is None and self._phase is _Phase.OPEN:
            segment = min(self._sent_to, self.receiver.segments - 1)
            missing = self.receiver.whole_s == math.inf
            self._probe_repaired = segment < self._sent_to and missing
            self._put(segment)
            self._probed_to = self._sent_to
        self._set_timer(self._rtt.timeout_s(self._timeouts), self._time_out)

    def _time_out(self) -> None:
        cubic = self._cubic
        if self._phase is _Phase.OPEN and self.receiver.acked_to > self._acked_to:
            self._before_timeout = cubic.size, cubic.threshold
        if self._phase is _Phase.OPEN or (self._phase is _Phase.TIMED_OUT and not self._timeouts):
            cubic.back_off()
        cubic.start_again()
        self._phase = _Phase.TIMED_OUT
        self._recover_to = self._sent_to
        self._probed_to = None
        self._timeouts += 1
        while self._flying:
            heappush(self._lost, self._flying.popitem()[0])
        if self._timeouts <= GIVE_UP_AFTER:
            self._transmit()

    def _window(self) -> Window:
        """Times are coarse, so that a repeated transfer can be recognised."""
        cubic = self._cubic
        age_s = min(self._last_sent_s - cubic.curve_from_s, _OLDEST_CURVE_S) if cubic.curve else 0
        age_s = round(max(age_s, 0), 3)
        rtt_s = round(self._rtt.mean_s, 4) or 1e-4
        detail = Detail(
            curve=cubic.curve,
            curve_age_s=age_s,
            reno_size=cubic.reno_size,
            reno_acks=cubic.reno_acks,
            credit=cubic.credit,
            hystart_done=cubic.hystart_done,
            least_rtt_s=round(cubic.least_rtt_s, 5),
            rtt_s=rtt_s,
            deviation_s=round(self._rtt.deviation_s, 3),
            margin_s=round(self._rtt.margin_s, 3),
            probed=self._probed_to is not None and self._probe_repaired,
        )
        return Window(cubic.size, cubic.threshold, cubic.peak, age_s, rtt_s, detail)


def _first_detail(window: Window, base_rtt_s: float) -> Detail:
    """For a connection that is new, or that has so far been worked out in flights."""
    deviation_s = 0.0 if window.rtt_s else 2 * base_rtt_s
    return Detail(
        curve=None,
        curve_age_s=0.0,
        reno_size=0,
        reno_acks=0,
        credit=0,
        hystart_done=window.threshold < math.inf,
        least_rtt_s=math.inf,
        rtt_s=window.rtt_s or base_rtt_s,
        deviation_s=deviation_s,
        margin_s=max(deviation_s, MIN_RTO_S),
        probed=False,
    )


def _resumed(window: Window, detail: Detail) -> Cubic:
    threshold = window.threshold if window.threshold == math.inf else int(window.threshold)
    cubic = Cubic(int(window.size), threshold, int(window.peak), detail.least_rtt_s)
    cubic.curve = detail.curve
    cubic.curve_from_s = -detail.curve_age_s
    cubic.reno_size = detail.reno_size
    cubic.reno_acks = detail.reno_acks
    cubic.credit = detail.credit
    cubic.hystart_done = detail.hystart_done
    return cubic
