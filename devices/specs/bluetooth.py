"""The packets of a Bluetooth LE connection, and how many of them a connection event holds."""

import math
import re
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator

SHORTEST_INTERVAL_S, LONGEST_INTERVAL_S = 0.0075, 4.0
MOST_PAYLOAD_BYTES = 244
HEADER_BYTES = 7
"""L2CAP's 4 and ATT's 3."""
GAP_S = 150e-6
"""The silence after each packet."""


class _PhyTiming(NamedTuple):
    empty_s: float
    """A packet's preamble, access address, link-layer header and checksum."""
    byte_s: float


_TIMINGS = {
    "1M": _PhyTiming(80e-6, 8e-6),
    "2M": _PhyTiming(44e-6, 4e-6),
    "coded": _PhyTiming(720e-6, 64e-6),
    "coded-s2": _PhyTiming(462e-6, 16e-6),
}
_SPELLINGS = {
    "1M": r"1(m|mbps|mbit/s)?",
    "2M": r"2(m|mbps|mbit/s)?",
    "coded": r"coded|longrange|(coded)?(s8|125k(bps|bit/s)?)",
    "coded-s2": r"(coded)?(s2|500k(bps|bit/s)?)",
}


def _phy_named(value: object) -> object:
    plain = re.sub(r"^le|phy|[\s_=()-]", "", str(value).lower())
    return next((phy for phy, form in _SPELLINGS.items() if re.fullmatch(form, plain)), value)


Phy = Annotated[Literal["1M", "2M", "coded", "coded-s2"], BeforeValidator(_phy_named)]


class Events(NamedTuple):
    """The timing of a connection. In an exchange, a packet is answered by an empty one."""

    interval_s: float
    phy: Phy
    payload_bytes: int
    most_packets: float

    def packet_s(self, payload_bytes: float) -> float:
        """The time on the air of a packet that carries so much of a message."""
        timing = _TIMINGS[self.phy]
        return timing.empty_s + (HEADER_BYTES + payload_bytes) * timing.byte_s

    def exchange_s(self, payload_bytes: float) -> float:
        """From the start of such a packet to the start of the next."""
        return self.packet_s(payload_bytes) + _TIMINGS[self.phy].empty_s + 2 * GAP_S

    @property
    def empty_exchange_s(self) -> float:
        """That of an event with nothing to carry."""
        return 2 * (_TIMINGS[self.phy].empty_s + GAP_S)

    @property
    def packets(self) -> int:
        """In one event. An exchange begins only if there is time for a full packet each way."""
        room_s = self.interval_s - 2 * (self.packet_s(self.payload_bytes) + GAP_S)
        fitting = 1 + math.floor(room_s / self.exchange_s(self.payload_bytes))
        return max(round(min(fitting, self.most_packets)), 1)

    @property
    def stride_s(self) -> float:
        """From one full event to the next. A long coded packet runs over the events in between."""
        return self.interval_s * math.ceil(self.exchange_s(self.payload_bytes) / self.interval_s)

    @property
    def bulk_bps(self) -> float:
        """The rate of a long message."""
        return 8 * self.payload_bytes * self.packets / self.stride_s
