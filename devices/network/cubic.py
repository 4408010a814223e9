"""Linux's cubic window and its round-trip timers, an acknowledgement at a time.

Windows are whole segments, rounded as Linux rounds them: at a few segments that decides the rate.
"""

import math
from typing import NamedTuple

BETA = 717 / 1024
CUBIC_C = 0.4
MIN_RTO_S = 0.2
MAX_RTO_S = 120.0
_RENO_ACKS = 15 / 8  # for each segment of the window, before Reno's would grow by one
_RECOST_AFTER_S = 0.03  # Linux keeps its rate of growth for 7 or 8 ticks, if the window stands
_SAME_TICK_S = 0.002  # and within one tick, even if the window has grown
_HYSTART_FROM = 16
_HYSTART_SAMPLES = 8
_TRAIN_GAP_S = 0.002
_TRAIN_SLACK_S = 0.001


class Curve(NamedTuple):
    """The path that the window follows from one loss to the next."""

    knee_s: float
    """How long it takes to reach `plateau`."""
    plateau: int


class Cubic:
    """The congestion window (RFC 9438), with HyStart."""

    def __init__(self, size: int, threshold: float, peak: int, least_rtt_s: float) -> None:
        self.size = size
        self.threshold = threshold
        self.peak = peak
        self.least_rtt_s = least_rtt_s
        self.curve: Curve | None = None
        self.curve_from_s = 0.0
        self.reno_size = 0
        self.reno_acks = 0
        self.credit = 0
        """Segments acknowledged since the window last grew."""
        self.hystart_done = False
        self._cost = 0
        """Acknowledged segments for each that the window grows by."""
        self._costed_size = 0
        self._costed_s = -math.inf
        self._round_ends = -1
        self._round_from_s = 0.0
        self._train_s = 0.0
        self._round_rtt_s = math.inf
        self._samples = 0

    def grow(self, now_s: float, acked: int) -> None:
        """Slow start up to the threshold, and the curve beyond it."""
        if self.size < self.threshold:
            step = int(min(acked, self.threshold - self.size))
            self.size += step
            acked -= step
            if not acked:
                return
        self.reno_acks += acked
        age_s = now_s - self._costed_s
        if self.curve is None or self.size != self._costed_size or age_s >= _RECOST_AFTER_S:
            if self.curve is None or age_s >= _SAME_TICK_S:
                self._follow_curve(now_s, acked)
            self._keep_up_with_reno()
        cost = self._cost
        if self.credit >= cost:
            self.credit = 0
            self.size += 1
        gained, self.credit = divmod(self.credit + acked, cost)
        self.size += gained

    def _follow_curve(self, now_s: float, acked: int) -> None:
        size = self.size
        if self.curve is None:
            knee_s = (max(self.peak - size, 0) / CUBIC_C) ** (1 / 3)
            self.curve = Curve(knee_s, max(self.peak, size))
            self.curve_from_s = now_s
            self.reno_size = size
            self.reno_acks = acked
        past_knee_s = now_s - self.curve_from_s + self.least_rtt_s - self.curve.knee_s
        target = self.curve.plateau + int(CUBIC_C * past_knee_s**3)
        cost = size // (target - size) if target > size else 100 * size
        self._cost = cost if self.peak else min(cost, 20)
        self._costed_size = size
        self._costed_s = now_s

    def _keep_up_with_reno(self) -> None:
        size = self.size
        reno_cost = int(size * _RENO_ACKS)
        while self.reno_acks > reno_cost:
            self.reno_acks -= reno_cost
            self.reno_size += 1
        if self.reno_size > size:
            self._cost = min(self._cost, size // (self.reno_size - size))
        self._cost = max(self._cost, 2)

    def back_off(self) -> None:
        """Set the threshold that a loss brings the window down to."""
        size = self.size
        self.peak = int(size * (1 + BETA) / 2) if size < self.peak else size
        self.threshold = max(int(size * BETA), 2)
        self.curve = None
        self.credit = 0

    def start_again(self) -> None:
        """After a timeout."""
        self.size = 1
        self.peak = 0
        self.curve = None
        self.credit = 0
        self.least_rtt_s = math.inf
        self.hystart_done = False

    def watch_delay(self, now_s: float, rtt_s: float, acked_to: int, sent_to: int) -> None:
        """HyStart ends slow start on a long train of acknowledgements, or when delay has risen."""
        if self.curve and now_s - self.curve_from_s < 1:
            return
        if acked_to > self._round_ends:
            self._round_ends = sent_to
            self._round_from_s = now_s
            self._train_s = now_s
            self._round_rtt_s = math.inf
            self._samples = 0
        if self.size < _HYSTART_FROM:
            return
        least_s = self.least_rtt_s
        if now_s - self._train_s <= _TRAIN_GAP_S:
            self._train_s = now_s
            self.hystart_done = now_s - self._round_from_s > (least_s + _TRAIN_SLACK_S) / 2
        self._round_rtt_s = min(self._round_rtt_s, rtt_s)
        self._samples += 1
        risen = self._round_rtt_s > least_s + min(max(least_s / 8, 0.004), 0.016)
        if self.hystart_done or (risen and self._samples > _HYSTART_SAMPLES):
            self.hystart_done = True
            self.threshold = self.size


class RoundTrip:
    """The smoothed round-trip time, and the retransmission timeout that follows from it."""

    def __init__(self, mean_s: float, deviation_s: float, margin_s: float) -> None:
        self.mean_s = mean_s
        self.deviation_s = deviation_s
        """Four times the mean deviation."""
        self.margin_s = margin_s
        """It rises with the deviation at once, and falls only once in a round trip."""
        self._widest_s = MIN_RTO_S
        self._round_ends = 0

    def measure(self, rtt_s: float, acked_to: int, sent_to: int) -> None:
        """Take one sample."""
        error_s = rtt_s - self.mean_s
        self.mean_s += error_s / 8
        change_s = abs(error_s) - self.deviation_s / 4
        self.deviation_s += change_s / 8 if error_s < 0 < change_s else change_s
        if self.deviation_s > self._widest_s:
            self._widest_s = self.deviation_s
            self.margin_s = max(self.margin_s, self.deviation_s)
        if acked_to > self._round_ends:
            self.margin_s -= max(self.margin_s - self._widest_s, 0) / 4
            self._round_ends = sent_to
            self._widest_s = MIN_RTO_S

    def timeout_s(self, timeouts: int) -> float:
        """It doubles with each timeout in a row."""
        return min((self.mean_s + self.margin_s) * 2.0**timeouts, MAX_RTO_S)
