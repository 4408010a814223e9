"""A link file: a pipe to the server, behind an optional Wi-Fi cell or cellular radio.

A Bluetooth link has connection events in place of all that.
"""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from typing_extensions import override

from devices.specs.base import BadKey, Count, Entry, File, Spec, key_of
from devices.specs.bluetooth import (
    LONGEST_INTERVAL_S,
    MOST_PAYLOAD_BYTES,
    SHORTEST_INTERVAL_S,
    Events,
    Phy,
)
from devices.specs.distance import Distance, RttByDistance
from devices.specs.spread import Places, Variation, Variations
from devices.specs.units import (
    TIME,
    BitRate,
    Clock,
    Energy,
    PositiveTime,
    Power,
    PowerPerRate,
    Share,
    Size,
    Time,
)
from devices.specs.wifi import NARROWEST, Standard, WifiChannel

CELL_KEYS = (
    *("mcs", "standard", "width", "streams", "power_factor"),
    *("phones_per_cell", "power_save", "sleep_after", "beacon"),
)
"""The keys of a link that describe its Wi-Fi cell."""
BLUETOOTH_KEYS = ("interval", "phy", "payload", "packets_per_event", "event_energy", "air_power")
SET_BY_EVENTS = ("rtt", "up", "down")
"""The keys of a Bluetooth link that follow from those."""
NOT_OF_BLUETOOTH = (
    *("mcs", "radio", "rtt_by_distance", "jitter", "loss"),
    *("spread", "places", "upload_wait", "trace", "probed"),
)
"""The keys that a Bluetooth link refuses."""

Multiple = Annotated[float, Field(ge=0.001, le=1000)]


class State(Spec):
    """A state of a cellular radio lasts for a time and draws a power."""

    name: str = ""
    """This is a label for the state."""
    time_s: Time
    """The state lasts this long."""
    power_w: Power
    """The radio draws this power in the state."""


class Drx(Spec):
    """A quiet radio listens only now and then, which is called discontinuous reception (DRX).

    A packet from the server waits until the radio next listens.
    """

    short_cycle_s: Time = 0
    """Early in the tail, the radio listens at this interval."""
    long_after_s: Time = 0
    """The long cycle takes over from the short one this long after the last packet."""
    long_cycle_s: Time = 0
    """For the rest of the tail, the radio listens at this interval."""
    paging_s: Time = 0
    """While it sleeps, the radio listens at this interval. A packet from the server waits for that,
    and then for the promotion.
    """


class Switch(Spec):
    """Non-standalone 5G wakes as LTE, and switches to 5G a little later.

    A link with a trace keeps its rates and its round trip meanwhile.
    """

    time_s: Time
    """The switch takes this long, from the end of the promotion."""
    power_w: Power
    """Meanwhile the radio draws this power between packets, in place of the tail's."""
    rtt: Multiple = 1
    """Meanwhile the round trip is this multiple of the link's, unless you give `link.rtt`."""
    up: Multiple = 1
    """Meanwhile the rate to the server is this multiple of the link's."""
    down: Multiple = 1
    """Meanwhile the rate from the server is this multiple of the link's."""


class CellularRadio(Spec):
    """A cellular radio passes through a cycle of states.

    It sleeps, wakes up (the promotion), is active while packets pass, stays awake for a while (the
    tail), and sleeps again.
    """

    sleep_w: Power = 0
    """The radio draws this power while it sleeps, which counts as idle power."""
    promotion: State
    """This gives the time and the power of waking up."""
    switch: Switch | None = None
    """This describes the time after waking in which non-standalone 5G is still LTE."""
    active_w: Power
    """The radio draws this power while packets pass."""
    up_j_per_bit: PowerPerRate = 0
    """Sending adds this much power for its data rate, as in `28 mW per Mbit/s`."""
    down_j_per_bit: PowerPerRate = 0
    """Receiving adds this much power for its data rate."""
    tail: Annotated[tuple[State, ...], Field(min_length=1)]
    """The radio passes through these states, in order, after the last packet."""
    listening: State | None = None
    """For this time after each packet, the radio listens without a pause and draws at least this
    power. The time is the first part of the tail, and does not lengthen it.
    """
    drx: Drx | None = None
    """This says how often a quiet radio listens. Without it, a packet from the server waits only
    for a sleeping radio's promotion.
    """
    includes_stack: bool = False
    """Set this if the powers were metered on a whole phone. They then include the processor's work
    on the traffic, so that work is not charged again.
    """

    @override
    def check(self) -> None:
        if self.sleep_w > min(self.active_w, *(state.power_w for state in self.tail)):
            raise BadKey("sleep", "a sleeping radio cannot draw more than one that is awake")


class UploadWait(Spec):
    """On a cellular link, a large message from the phone takes longer than TCP alone explains."""

    above_bytes: Size
    """A message waits only if it is larger than this."""
    round_trips: Annotated[float, Field(ge=0, le=100)]
    """It waits for this many of the link's round trips."""


class Traces(Spec):
    """A recorded trace can take the place of a link's rate in either direction.

    Each line of a throughput trace holds a time and a rate. Each line of a Mahimahi trace holds a
    millisecond.
    """

    up: File | None = None
    """This trace replaces the rate from the phone to the server."""
    down: File | None = None
    """This trace replaces the rate from the server to the phone."""
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
    """The first column of a throughput trace has this unit. By default it is read as seconds, if
    that is plausible.
    """
    rate_unit: Literal["bit/s", "kbit/s", "Mbit/s", "Gbit/s", "B/s", "kB/s", "MB/s"] | None = None
    """The second column of a throughput trace has this unit. By default it is read as Mbit/s, if
    that is plausible.
    """
    start: Literal["zero", "first"] | None = None
    """A Mahimahi trace starts at 0 ms with `zero`, and one usual gap before its first line with
    `first`. The default is `zero`, unless its times are milliseconds since 1970.
    """


class Outage(Spec):
    """During an outage, the link loses every packet."""

    at_s: Time
    """The outage starts at this time in the run."""
    duration_s: PositiveTime
    """The outage lasts this long."""
    every_s: PositiveTime | None = None
    """The outage repeats at this interval, which must be longer than its duration. Without this key
    it happens once.
    """

    @override
    def check(self) -> None:
        if self.every_s is not None and self.every_s <= self.duration_s:
            raise BadKey("every", "must be longer than the duration")

    def clear_around(self, time_s: float) -> tuple[float, float]:
        """From the end of the latest outage that has begun by this time, to the start of the next."""
        if time_s < self.at_s:
            return -math.inf, self.at_s
        if not self.every_s:
            return self.at_s + self.duration_s, math.inf
        began_s = time_s - (time_s - self.at_s) % self.every_s
        return began_s + self.duration_s, began_s + self.every_s


class Silence(Spec):
    """After a silence, the first round trip may take longer than usual."""

    length_s: PositiveTime
    """Nothing was sent for this long."""
    wait_s: Time
    """The next round trip took this much longer than usual."""


class ProbedPlace(Spec):
    """This is what `profiler probe` measured with one phone in one place."""

    rtt_s: PositiveTime
    """This was the median round trip."""
    up_bps: BitRate
    """This was the rate from the phone to the server."""
    down_bps: BitRate
    """This was the rate from the server to the phone."""
    spread: Variations = Field(default_factory=Variations)
    """This says how each varied, if it was watched for long enough to tell."""
    upload_wait: Annotated[float, Field(ge=0, le=100)] = 0
    """A large upload waited for this many round trips."""
    silences: tuple[Silence, ...] = ()
    """These were the waits after silences."""


class Link(Entry):
    """A link is the network between the phone and the server.

    It is a pipe with a round-trip time and two rates. A Wi-Fi cell or a cellular radio may stand in
    front of the pipe. A link with an `interval` is a Bluetooth LE connection instead, whose `rtt`,
    `up` and `down` follow from its events.
    """

    rtt_s: Time
    """A round trip through the pipe takes this long. If you give it, it is the whole way to the
    server, whatever `server.distance` says. For the users' own places, give percentiles, as in
    `{p10: 40 ms, p50: 60 ms, p90: 130 ms}`. `up` and `down` take that form too.
    """
    rtt_by_distance: RttByDistance | None = None
    """Unless you give `rtt`, it is taken from here, by `server.distance`."""
    up_bps: BitRate
    """The pipe carries data from the phone to the server at this rate, counted in IP bytes."""
    down_bps: BitRate
    """The pipe carries data from the server to the phone at this rate, counted in IP bytes."""
    jitter_s: Time = 0
    """The round-trip time varies with this standard deviation."""
    delays_s: tuple[Time, ...] = ()
    """One of these waits, picked at random, is added to each request. `profiler calibrate` writes
    them from repeated measurements.
    """
    loss: Share = 0
    """Each packet is lost with this probability, in each direction."""
    queue: Count = 1000
    """The pipe's queue holds this many packets in each direction."""
    vary: bool = True
    """With `true`, the round-trip time and the rates change over time, if the link has a `spread`.
    `rtt`, `up` and `down` are then medians. With `false`, they are steady.
    """
    spread: Variations | None = None
    """This says how far `vary` lets the link stray, and for how long. Every cellular link in the
    catalogue but `lte-2011` has a spread.
    """
    places: Places | None = None
    """This says how the link differs from one user to the next. `rtt`, `up` and `down` are those of
    the median place. With `null`, it is the same for everyone.
    """
    probed: tuple[ProbedPlace, ...] = ()
    """`profiler probe` lists the places that it measured here, so that `--add` can add to them. With
    just one, a scenario that has no population is taken to be in that very place.
    """
    upload_wait: UploadWait | None = None
    """This delays each large message from the phone, as on real cellular networks. With `null`,
    none waits.
    """
    trace: Traces | None = None
    """This names recorded traces that take the place of `up` and `down`."""
    outages: tuple[Outage, ...] = ()
    """This lists the times at which the link is down, as in `[{at: 10 s, duration: 2 s}]`."""
    mcs: Annotated[int, Field(ge=0, le=9)] | None = None
    """This puts a Wi-Fi cell in front of the pipe, with this modulation and coding scheme for each
    stream. 802.11n allows 0 to 7. 802.11ac allows 0 to 9, but at most 8 at 20 MHz. The link `wifi`
    has 7, and `wifi-ac` has 9.
    """
    standard: Standard = NARROWEST.standard
    """The Wi-Fi cell uses this standard. The link `wifi-ac` has `802.11ac`."""
    width_hz: Clock = NARROWEST.width_hz
    """The Wi-Fi channel is this wide: 20 or 40 MHz, or with 802.11ac also 80 or 160 MHz. The link
    `wifi-ac` has 80 MHz.
    """
    streams: Annotated[int, Field(ge=1, le=2)] = NARROWEST.streams
    """The Wi-Fi cell uses this many spatial streams. The link `wifi-ac` has 2."""
    power_factor: Annotated[float, Field(gt=0, le=100)] | None = None
    """This multiplies the power that the phone's Wi-Fi draws above its sleep. The link `wifi-ac`
    has 1.5.
    """
    phones_per_cell: Count | None = None
    """This many phones share each Wi-Fi cell. By default all the phones share one."""
    power_save: bool = True
    """With `true`, the phone's Wi-Fi sleeps when there is no traffic."""
    sleep_after_s: Time = 0.2
    """With power save, the phone's Wi-Fi goes to sleep this long after the last packet."""
    beacon_s: Time = 0.1024
    """The access point sends a beacon at this interval. A packet for a sleeping phone waits for the
    next one.
    """
    radio: CellularRadio | None = None
    """This puts a cellular radio in front of the pipe. A link cannot have both this and `mcs`."""
    interval_s: PositiveTime | None = None
    """Bluetooth LE carries packets only in connection events, which come at this interval. It is
    from 7.5 ms to 4 s. The link `ble` has 30 ms.
    """
    phy: Phy = "2M"
    """Bluetooth sends at 1 or 2 Mbit/s, or at 125 kbit/s with `coded` and 500 with `coded-s2`."""
    payload_bytes: Size = float(MOST_PAYLOAD_BYTES)
    """Each Bluetooth packet carries this much of a message. It is the ATT MTU less 3 bytes, from
    20 B to 244 B.
    """
    packets_per_event: Annotated[float, Field(ge=1, le=10_000)] | None = None
    """A connection event carries at most this many packets each way, to the nearest whole number.
    The link `ble` has 4. With `null` it carries all that fit, as between two development boards.
    """
    event_energy_j: Energy = 0
    """A connection event with nothing to carry costs the wearable this much, on an uncoded `phy`."""
    air_power_w: Power = 0
    """The wearable's Bluetooth radio draws this power while packets make an event longer."""
    background: Literal["unknown", "idle", "awake"] = "unknown"
    """With `awake`, other traffic keeps the radio awake, and only the energy that the inferences
    add is counted. With `idle`, there is no other traffic. With `unknown`, the figures are those of
    `idle`, but the chance of the answer allows for a cellular radio that is kept awake. On
    Bluetooth, `awake` means that the connection is kept at this interval anyway.
    """

    @model_validator(mode="before")
    @classmethod
    def _needs_no_pipe(cls, value: Any) -> Any:
        is_bluetooth = isinstance(value, dict) and value.get("interval") is not None
        return {"rtt": "0 s", "up": "1 bit/s", "down": "1 bit/s"} | value if is_bluetooth else value

    @model_validator(mode="after")
    def _follows_its_events(self) -> Self:
        """A request and its reply take an event each, after half an interval's wait on average."""
        events = self.events
        if events:
            rate_bps = float(round(events.bulk_bps))
            rtt_s = round(1.5 * events.interval_s, 6)
            vars(self).update(rtt_s=rtt_s, up_bps=rate_bps, down_bps=rate_bps)
        return self

    @model_validator(mode="before")
    @classmethod
    def _to_a_region(cls, value: Any) -> Any:
        """Until a scenario says where the server is."""
        table = value.get("rtt_by_distance") if isinstance(value, dict) else None
        if not isinstance(table, dict) or "rtt" in value:
            return value
        try:
            rtt = TIME.write(TIME.parse(table.get("region")))
        except ValueError:  # the mistake is reported where it was made, in the table
            rtt = "0 s"
        sources = value.get("sources")
        if isinstance(sources, dict):
            value = value | {"sources": {"rtt": sources.get("rtt_by_distance.region")} | sources}
        return value | {"rtt": rtt, "rtt_by_distance": table | {"taken": rtt}}

    @override
    def with_field(self, name: str, value: object) -> Self:
        link = super().with_field(name, value)
        if link.events:
            return link._follows_its_events()  # type: ignore[no-any-return, operator]
        return link.with_field("rtt_by_distance", None) if name == "rtt_s" else link

    @property
    def follows_distance(self) -> bool:
        """Whether its round trip is the one for the server's distance, and not a user's own."""
        return self.rtt_by_distance is not None and self.rtt_by_distance.taken_s == self.rtt_s

    def reaching(self, distance: Distance) -> Self:
        """With the round trip to a server that far away, and its source. A user's own stay."""
        table = self.rtt_by_distance
        if not (table and self.follows_distance):
            return self
        distance = table.standing_for(distance)
        rtt_s = table.given_s[distance]
        known = {one: self.source_of(f"rtt_by_distance.{one}") for one in table.given_s}
        sources = self.sources
        if "rtt" not in sources or sources["rtt"] in known.values():
            sources = sources | {"rtt": known[distance]}
        if rtt_s == self.rtt_s and sources == self.sources:
            return self
        table = table.with_field("taken_s", rtt_s)
        return self.model_copy(
            update={"rtt_s": rtt_s, "rtt_by_distance": table, "sources": sources}
        )

    @override
    def check(self) -> None:
        if self.mcs is not None and self.radio is not None:
            raise BadKey("mcs", "a link has a Wi-Fi cell (mcs) or a cellular radio, not both")
        if self.interval_s is not None:
            self._check_bluetooth(self.interval_s)
        self.channel.check(self.mcs)
        if self.power_factor is not None and self.mcs is None:
            raise BadKey("power_factor", "it scales the power of Wi-Fi, and this link has none")
        if self.jitter_s and not self.rtt_s:
            raise BadKey("jitter", "needs an rtt above zero to vary")

    def _check_bluetooth(self, interval_s: float) -> None:
        if self.mcs is not None or self.radio or not self.event_energy_j + self.air_power_w:
            raise BadKey(
                "interval",
                "only Bluetooth has one, with its own powers and no Wi-Fi cell or cellular"
                " radio; start from the link ble",
            )
        for name, value in self:
            if value and key_of(name) in NOT_OF_BLUETOOTH:
                raise BadKey(
                    key_of(name),
                    "a Bluetooth link has none; describe it with interval, phy,"
                    " payload, packets_per_event and outages",
                )
        if not SHORTEST_INTERVAL_S <= interval_s <= LONGEST_INTERVAL_S:
            raise BadKey("interval", "Bluetooth LE allows 7.5 ms to 4 s")
        if not 20 <= self.payload_bytes <= MOST_PAYLOAD_BYTES:
            raise BadKey("payload", "a packet holds 20 B to 244 B; for a larger MTU, write 244 B")

    @property
    def events(self) -> Events | None:
        """Those of its connection, if it is Bluetooth."""
        if self.interval_s is None:
            return None
        payload_bytes = max(round(self.payload_bytes), 1)
        return Events(self.interval_s, self.phy, payload_bytes, self.packets_per_event or math.inf)

    @property
    def channel(self) -> WifiChannel:
        """That of its Wi-Fi cell."""
        return WifiChannel(self.standard, self.width_hz, self.streams)

    @property
    def variations(self) -> list[Variation]:
        """Those that are in force."""
        return self.spread.given if self.vary and self.spread else []

    @property
    def steady(self) -> bool:
        """Whether the same transfer always takes the same time."""
        traced = self.trace and (self.trace.up or self.trace.down)
        return not (self.jitter_s or self.loss or self.outages or traced or self.variations)
