"""One direction of a link, and what it does to a flight of packets: queueing, delay and loss."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from random import Random
from typing import Protocol

from devices.network.pipes import FixedPipe, Pipe, read_trace
from devices.network.variation import STEADY, Course, Courses, VaryingPipe
from devices.network.wifi import Air, Airing, air_for
from devices.specs.link import Link

MSS = 1448
HEADER_BYTES = 52
PACKET_BYTES = MSS + HEADER_BYTES


class Multiples(Protocol):
    """A quantity that changes with time."""

    def at(self, time_s: float) -> float:
        """The multiple of its median at a time of the run."""


@dataclass(slots=True)
class Calm:
    """A stretch of the run's time in which a link's delay and rates stay as they are."""

    from_s: float
    to_s: float
    one_way_s: float = 0.0
    up_byte_s: float = 0.0
    down_byte_s: float = 0.0
    state: Hashable = None
    """All of the link that a transfer depends on. It is None if chance plays a part."""


NEVER = Calm(math.inf, -math.inf)


class LinkRoute:
    """The fixed facts of one direction. Phones with the same link share it, unless it varies."""

    def __init__(self, link: Link, *, up: bool, courses: Courses = STEADY) -> None:
        self.up = up
        self.rtt_s = link.rtt_s
        self.rtt_course: Multiples | None = courses.rtt
        self.variance = link.jitter_s**2 / 2
        """Of the delay one way."""
        self.queue = link.queue
        self.loss = link.loss
        self.outages = link.outages
        self.forward = _pipe(link, courses.up if up else courses.down, up=up)
        self.backward = _pipe(link, courses.down if up else courses.up, up=not up)
        self.air = None
        if link.mcs is not None:
            self.air = air_for(link.mcs, PACKET_BYTES, HEADER_BYTES, link.channel)

    def rtt_at(self, time_s: float) -> float:
        """The round trip at a time of the run, without jitter."""
        return self.rtt_s * self.rtt_course.at(time_s) if self.rtt_course else self.rtt_s


def _pipe(link: Link, course: Course | None, *, up: bool) -> Pipe:
    trace = link.trace and (link.trace.up if up else link.trace.down)
    if trace:
        return read_trace(trace, link.trace)
    rate_bps = link.up_bps if up else link.down_bps
    return VaryingPipe(rate_bps, course) if course else FixedPipe(rate_bps)


@dataclass(slots=True)
class Landing:
    """What became of a flight."""

    first_s: float
    last_s: float
    """When its first and last packets reach the far end, or would have."""
    waited_s: float
    """How long its first packet stood in the queue."""
    lost: list[int]
    """The places in the flight of the packets that were lost, in order."""


class Passage:
    """The use of a route by one transfer. Times count from the transfer's start.

    `origin_s` is that start on the run's clock, and `trace_s` on the traces'. `random` is asked
    only if needed. Within `calm`, the route's pipes and courses need not be asked.
    """

    def __init__(
        self,
        route: LinkRoute,
        origin_s: float,
        trace_s: float,
        random: Callable[[], Random],
        calm: Calm = NEVER,
    ) -> None:
        self.route = route
        self._calm_s = calm.to_s - origin_s
        self._one_way_s = calm.one_way_s
        self._forward_byte_s = calm.up_byte_s if route.up else calm.down_byte_s
        self._backward_byte_s = calm.down_byte_s if route.up else calm.up_byte_s
        self._random = random
        self._origin_s = origin_s
        self._trace_s = trace_s
        self.forward_free_s = 0.0
        self.backward_free_s = 0.0
        self._air_free_s = 0.0
        self._landed_s = 0.0
        self.wire_s = 0.0
        self.bursts: list[tuple[float, float]] = []
        """When the phone is sending or receiving the data."""
        self.airings: list[Airing] = []
        self.sent_bytes = 0.0
        self.ack_bytes = 0.0
        self.overflowed = False
        """Whether the queue has dropped part of a flight."""
        self._drawn = [(-math.inf, 0.0), (-math.inf, 0.0)]
        """Until when single packets share a delay, and that delay: forward, then backward."""

    def send(self, first_s: float, last_s: float, packets: int, size: float, tail: int) -> Landing:
        """Send packets that become ready between two times.

        All are full but the last, which has `tail` bytes.
        """
        route = self.route
        head = PACKET_BYTES if packets > 1 else tail
        sent_s = first_s
        at_once = last_s <= first_s
        self.sent_bytes += size
        if route.air and route.up:
            first_s, last_s = self._over_air(route.air, first_s, last_s, packets, size, head, tail)
        start_s = first_s if first_s > self.forward_free_s else self.forward_free_s
        waited_s = start_s - first_s
        end_s = self._through(start_s, size)
        first_s = end_s
        lost: list[int] = []
        if packets > 1 and end_s > start_s:
            first_s = self._through(start_s, head)
            # What is still in the queue as the last packet comes in, and has no room there, is
            # dropped.
            excess = (end_s - last_s) / (end_s - start_s) * packets - route.queue - 1e-6
            if excess > 0:
                self.overflowed = True
                dropped = min(math.ceil(excess), packets - 1)
                end_s = self._through(start_s, size * (packets - dropped) / packets)
                spacing = 1 if at_once or 2 * dropped >= packets else 2
                lost = list(range(packets - spacing * dropped, packets, spacing))
        self.wire_s += end_s - start_s
        last_s = max(end_s, self._through(last_s, tail)) if last_s > start_s else end_s
        self.forward_free_s = last_s
        if route.loss or route.outages:
            lost = sorted({*lost, *self._losses(start_s, last_s, packets)})
        delay_s = self._delay_s(start_s)
        burst = (sent_s, last_s) if route.up else (start_s + delay_s, last_s + delay_s)
        first_s += delay_s
        last_s += delay_s
        if route.air and not route.up:
            began_s = first_s
            first_s, last_s = self._over_air(route.air, first_s, last_s, packets, size, head, tail)
            burst = began_s, last_s
        if route.up or len(lost) < packets:
            self._add_burst(*burst)
        # Jitter does not reorder packets.
        if first_s < self._landed_s:
            first_s = self._landed_s
        if last_s > self._landed_s:
            self._landed_s = last_s
        return Landing(first_s, self._landed_s, waited_s, lost)

    def acknowledge(self, first_s: float, last_s: float, acks: int) -> tuple[float, float] | None:
        """When the first and last of a flight's acknowledgements reach the sender.

        It is None if all of them are lost.
        """
        route = self.route
        start_s = first_s if first_s > self.backward_free_s else self.backward_free_s
        first_s = self._back(start_s, HEADER_BYTES)
        end_s = self._back(start_s, acks * HEADER_BYTES) if acks > 1 else first_s
        last_s = max(end_s, self._back(last_s, HEADER_BYTES)) if last_s > start_s else end_s
        self.backward_free_s = last_s
        self.ack_bytes += acks * HEADER_BYTES
        if (route.loss or route.outages) and len(self._losses(start_s, last_s, acks)) == acks:
            return None
        delay_s = self._delay_s(start_s)
        if route.air:
            delay_s += route.air.single_s(HEADER_BYTES)
        return first_s + delay_s, last_s + delay_s

    def send_one(self, sent_s: float, size: int) -> float | None:
        """When a packet that has found room in the queue arrives. It is None if it is lost."""
        start_s = max(sent_s, self.forward_free_s)
        end_s = self._through(start_s, size)
        self.forward_free_s = end_s
        self.sent_bytes += size
        self.wire_s += end_s - start_s
        delay_s = self._shared_delay_s(0, start_s)
        if self.route.up:
            self._add_burst(sent_s, end_s)
        if self._loses_one(start_s, end_s):
            return None
        if not self.route.up:
            self._add_burst(start_s + delay_s, end_s + delay_s)
        self._landed_s = max(end_s + delay_s, self._landed_s)
        return self._landed_s

    def acknowledge_one(self, sent_s: float, size: int) -> float | None:
        """The same for an acknowledgement, on its way back."""
        start_s = max(sent_s, self.backward_free_s)
        end_s = self._back(start_s, size)
        self.backward_free_s = end_s
        self.ack_bytes += size
        return None if self._loses_one(start_s, end_s) else end_s + self._shared_delay_s(1, start_s)

    def _loses_one(self, start_s: float, end_s: float) -> bool:
        route = self.route
        if route.outages:
            return bool(self._losses(start_s, end_s, 1))
        return route.loss > 0 and self._random().random() < route.loss

    def _shared_delay_s(self, way: int, time_s: float) -> float:
        """Packets within a round trip share one draw of the delay, as those of a flight do."""
        until_s, delay_s = self._drawn[way]
        if time_s >= until_s:
            delay_s = self._delay_s(time_s)
            self._drawn[way] = time_s + self.route.rtt_s, delay_s
        return delay_s

    def _add_burst(self, first_s: float, last_s: float) -> None:
        if self.bursts and first_s <= self.bursts[-1][1]:
            first_s, earlier_last_s = self.bursts.pop()
            last_s = max(earlier_last_s, last_s)
        self.bursts.append((first_s, last_s))

    def _through(self, start_s: float, size: float) -> float:
        end_s = start_s + size * self._forward_byte_s
        return end_s if end_s < self._calm_s else self._ask(self.route.forward, start_s, size)

    def _back(self, start_s: float, size: float) -> float:
        end_s = start_s + size * self._backward_byte_s
        return end_s if end_s < self._calm_s else self._ask(self.route.backward, start_s, size)

    def _ask(self, pipe: Pipe, start_s: float, size: float) -> float:
        return pipe.finish_s(self._trace_s + start_s, size) - self._trace_s

    def _over_air(
        self,
        air: Air,
        first_s: float,
        last_s: float,
        packets: int,
        size: float,
        head: int,
        tail: int,
    ) -> tuple[float, float]:
        airing = air.carry(max(first_s, self._air_free_s), last_s, packets, size, head, tail)
        self.airings.append(airing)
        self._air_free_s = max(airing.end_s, airing.start_s + airing.held_s)
        return airing.first_s, airing.end_s

    def _delay_s(self, time_s: float) -> float:
        """One way.

        With jitter it is drawn from a gamma distribution, which keeps the mean and is never
        negative.
        """
        mean_s = self._one_way_s
        if time_s >= self._calm_s:
            mean_s = self.route.rtt_at(self._origin_s + time_s) / 2
        variance = self.route.variance
        if not variance:
            return mean_s
        return self._random().gammavariate(mean_s**2 / variance, variance / mean_s)

    def _losses(self, start_s: float, end_s: float, packets: int) -> list[int]:
        loss = self.route.loss
        if loss >= 1:
            return list(range(packets))
        lost: set[int] = set()
        if loss:
            # The number of packets between two losses is geometric, so only the losses are drawn.
            draw = self._random().random
            scale = 1 / math.log1p(-loss)
            place = int(math.log(1 - draw()) * scale)
            while place < packets:
                lost.add(place)
                place += 1 + int(math.log(1 - draw()) * scale)
        pace_s = max(end_s - start_s, 1e-12) / packets
        start_s += self._origin_s
        for outage in self.route.outages:
            every_s = outage.every_s or math.inf
            at_s = outage.at_s
            if outage.every_s:
                at_s += max(start_s - outage.at_s, 0) // every_s * every_s
            while at_s <= start_s + packets * pace_s:
                first = math.floor((at_s - start_s) / pace_s)
                last = math.floor((at_s + outage.duration_s - start_s) / pace_s)
                lost.update(range(max(first, 0), min(last, packets)))
                at_s += every_s
        return sorted(lost)
