"""A radio's power states, integrated exactly over the bursts of traffic that drive them.

A message waits for the radio to wake or to listen only at its start. A packet that carries only an
acknowledgement uses energy, but does not start the tail again.
"""

import math
from heapq import heappop, heappush
from typing import NamedTuple

from typing_extensions import override

from devices.specs.link import CellularRadio, Link, State
from devices.specs.machine import WifiPower

PROMOTION, TRANSMIT, RECEIVE, TAIL = range(4)
STATE_NAMES = ("radio_promotion", "radio_transmit", "radio_receive", "radio_tail")
GOLDEN = (math.sqrt(5) - 1) / 2


class Wait(NamedTuple):
    """How often a radio listens, until it has been quiet for so long."""

    until_s: float
    cycle_s: float


class States(NamedTuple):
    """The table of any radio. Powers are above `rest_w`, which an idle device draws anyway."""

    rest_w: float
    promotion_s: float
    promotion_w: float
    active_w: float
    tail: tuple[tuple[float, float], ...]
    """Seconds and watts of each state after the last packet."""
    sent_j: float = 0.0
    received_j: float = 0.0
    """On top of `active_w`: for each second on the air (Wi-Fi), or for each byte (cellular)."""
    sleeps: bool = True
    """Whether it sleeps once its tail has ended."""
    waits: tuple[Wait, ...] = ()
    """The first that still holds gives the cycle. With none, the radio is always listening."""
    includes_stack: bool = False
    """Whether its powers include the processor's work on the traffic."""
    switch_s: float = 0.0
    switch_w: float = 0.0
    """For so long after a promotion, it draws this in place of the tail's power."""


def states_of(link: Link, wifi: WifiPower) -> States | None:
    """The link's radio, if it has one. Here alone is it settled whose powers count.

    A cellular link gives all of its radio's powers, and the device adds none for the radio. Wi-Fi
    takes its powers from the device, and its timers and a factor on those powers from the link.
    """
    if link.radio:
        return _cellular(link.radio, held=link.background == "awake")
    if link.mcs is None:
        return None
    wifi = wifi_power_on(link, wifi)
    held = link.background == "awake" or not link.power_save
    rest_w = wifi.tail_w if held else wifi.sleep_w
    listen_w = wifi.tail_w - rest_w
    return States(
        rest_w=rest_w,
        promotion_s=0,
        promotion_w=0,
        active_w=listen_w,
        tail=() if held else ((link.sleep_after_s, listen_w),),
        sent_j=max(wifi.transmit_w, rest_w) - wifi.tail_w,
        received_j=max(wifi.receive_w, rest_w) - wifi.tail_w,
        sleeps=not held,
        waits=() if held else (Wait(link.sleep_after_s, 0), Wait(math.inf, link.beacon_s)),
    )


def wifi_power_on(link: Link, wifi: WifiPower) -> WifiPower:
    """A device's Wi-Fi powers on this link, whose factor scales what they add to sleep."""
    if link.power_factor is None:
        return wifi
    scaled = {
        state: wifi.sleep_w + link.power_factor * (power_w - wifi.sleep_w)
        for state, power_w in wifi
    }
    return wifi.model_copy(update=scaled)


def _cellular(radio: CellularRadio, *, held: bool) -> States:
    """Other traffic keeps a `held` radio in the first state of its tail."""
    tail = [(state.time_s, state.power_w) for state in radio.tail]
    rest_w = radio.sleep_w
    if held:
        rest_w = radio.tail[0].power_w
        tail = [(math.inf, rest_w)]
    tail_s = sum(seconds for seconds, _ in tail)
    if radio.listening:
        tail = _listening_first(tail, radio.listening)
    return States(
        rest_w=rest_w,
        promotion_s=radio.promotion.time_s,
        promotion_w=radio.promotion.power_w - rest_w,
        active_w=max(radio.active_w - rest_w, 0),  # traffic never saves energy
        tail=tuple((seconds, watts - rest_w) for seconds, watts in tail if seconds < math.inf),
        sent_j=8 * radio.up_j_per_bit,
        received_j=8 * radio.down_j_per_bit,
        sleeps=not held,
        waits=_waits_of(radio, tail_s),
        includes_stack=radio.includes_stack,
        switch_s=radio.switch.time_s if radio.switch else 0.0,
        switch_w=max(radio.switch.power_w - rest_w, 0) if radio.switch else 0.0,
    )


def _listening_first(
    tail: list[tuple[float, float]], listening: State
) -> list[tuple[float, float]]:
    """The same tail, whose start draws at least the power of listening."""
    states = []
    left_s = listening.time_s
    for seconds, watts in tail:
        listened_s = min(seconds, left_s)
        left_s -= listened_s
        states.append((listened_s, max(watts, listening.power_w)))
        states.append((seconds - listened_s, watts))
    return [(seconds, watts) for seconds, watts in states if seconds]


def _waits_of(radio: CellularRadio, tail_s: float) -> tuple[Wait, ...]:
    drx = radio.drx
    if drx is None:
        return ()
    listening_s = radio.listening.time_s if radio.listening else 0.0
    return (
        Wait(min(listening_s, tail_s), 0),
        Wait(min(drx.long_after_s, tail_s), drx.short_cycle_s),
        Wait(tail_s, drx.long_cycle_s),
        Wait(math.inf, drx.paging_s),
    )


class Radio:
    """Bursts may be booked ahead, and may overlap.

    `settle` charges each moment once, to one state.
    """

    state_names: tuple[str, ...] = STATE_NAMES

    def __init__(self, states: States, phase: float = 0.0) -> None:
        self.states = states
        self.energy_j = [0.0] * len(STATE_NAMES)
        self.timeline: list[tuple[float, float, int, float]] | None = None
        """If a list, it gets the start, end, state and joules of all that is charged."""
        self._tail = states.tail
        self._tail_s = sum(seconds for seconds, _ in states.tail)
        self._powers_w = states.promotion_w, states.active_w, states.active_w, 0.0
        """While each state is booked."""
        self._awake_for_s = self._tail_s if states.sleeps else math.inf
        self._latest_start_s = -math.inf
        self._latest_end_s = -math.inf
        """Of all that is booked. They may lie ahead, with sleep before them."""
        self._promoted_s = 0.0
        self._booked: list[tuple[float, float, int, float]] = []
        self._settled_s = 0.0
        self._last_active_s = -math.inf
        self._phase = phase
        self.switched_s = -math.inf
        """When the switch to 5G ends that follows the latest promotion."""
        self._switch_end_s = -math.inf
        """The same for the latest promotion that has been charged."""

    def ready_at(self, time_s: float, *, receiving: bool) -> float:
        """When traffic that is due at `time_s` can pass. A sleeping radio is woken."""
        active_s = self._latest_end_s
        promoted_s = self._promoted_s
        if time_s < self._latest_start_s:
            active_s, promoted_s = self._as_of(time_s)
        quiet_s = time_s - active_s
        if receiving:
            time_s += self._wait_s(quiet_s)
        if quiet_s <= self._awake_for_s:
            return time_s if time_s > promoted_s else promoted_s
        ready_s = time_s + self.states.promotion_s
        if self.states.promotion_s or self.states.switch_s:
            self.switched_s = max(self.switched_s, ready_s + self.states.switch_s)
            self._promoted_s = max(self._promoted_s, ready_s)
            self.book(time_s, ready_s, PROMOTION, 0.0)
        return ready_s

    def _as_of(self, time_s: float) -> tuple[float, float]:
        """When the bursts that have begun by this time end, and when their promotion does."""
        active_s = self._last_active_s
        promoted_s = 0.0
        for start_s, end_s, state, _ in self._booked:
            if start_s <= time_s:
                active_s = max(active_s, end_s)
                if state == PROMOTION:
                    promoted_s = max(promoted_s, end_s)
        return active_s, promoted_s

    def _wait_s(self, quiet_s: float) -> float:
        """How long it is until a radio that has been quiet for so long listens."""
        for until_s, cycle_s in self.states.waits:
            if quiet_s > until_s:
                continue
            if cycle_s:
                # The server's clock is not locked to the cycle. These phases cover it evenly in few
                # draws.
                self._phase = (self._phase + GOLDEN) % 1
            return self._phase * cycle_s
        return 0.0

    def book(self, start_s: float, end_s: float, state: int, extra_j: float) -> None:
        """Note a burst in one state, which costs `extra_j` on top of that state's power."""
        heappush(self._booked, (start_s, end_s, state, extra_j))
        if start_s > self._latest_start_s:
            self._latest_start_s = start_s
        if end_s > self._latest_end_s:
            self._latest_end_s = end_s

    @property
    def rests_s(self) -> float:
        """When the tail of all that is booked ends."""
        return max(self._latest_end_s + self._tail_s, self.switched_s)

    def listens_after(self, quiet_s: float) -> bool:
        """Whether a packet passes at once after so long a silence."""
        cycles_s = (cycle_s for until_s, cycle_s in self.states.waits if quiet_s <= until_s)
        return quiet_s <= self._awake_for_s and not next(cycles_s, 0)

    def book_train(self, burst_s: float, gap_s: float, count: int, extra_j: float) -> None:
        """Note so many like bursts of receiving after the latest one, each after a gap, at once."""
        start_s = self._latest_end_s
        end_s = start_s + count * (gap_s + burst_s)
        gap_j = 0.0
        left_s = gap_s
        for seconds, power_w in self.states.tail:
            gap_j += min(seconds, left_s) * power_w
            left_s = max(left_s - seconds, 0.0)
        # The first entry claims the time, at no power of its own, so the second adds only joules.
        self.book(start_s, end_s, TAIL, count * gap_j)
        burst_j = burst_s * self.states.active_w + extra_j
        after_s = max(start_s + gap_s, math.nextafter(start_s, end_s))  # even with no gap
        self.book(after_s, end_s, RECEIVE, count * burst_j)

    def settle(self, time_s: float) -> None:
        """Bring `energy_j` up to this time."""
        booked = self._booked
        while booked and booked[0][0] < time_s:
            start_s, end_s, state, joules = heappop(booked)
            if end_s > time_s:
                later_j = joules * (end_s - time_s) / (end_s - start_s)
                heappush(booked, (time_s, end_s, state, later_j))
                end_s = time_s
                joules -= later_j
            if start_s > self._settled_s:
                self._wind_down(start_s)
            if end_s > self._settled_s:
                joules += (end_s - self._settled_s) * self._powers_w[state]
                self._settled_s = end_s
            if state == PROMOTION:
                self._switch_end_s = end_s + self.states.switch_s
            self._last_active_s = self._settled_s
            self.energy_j[state] += joules
            if self.timeline is not None:
                self.timeline.append((start_s, end_s, state, joules))
        if time_s > self._settled_s:
            self._wind_down(time_s)

    def _wind_down(self, time_s: float) -> None:
        if self._switch_end_s > self._settled_s:
            self._switch(min(time_s, self._switch_end_s))
        start_s = self._settled_s
        end_s = self._last_active_s
        for seconds, power_w in self._tail:
            end_s += seconds
            if end_s > time_s:
                end_s = time_s
            if end_s > start_s:
                joules = (end_s - start_s) * power_w
                self.energy_j[TAIL] += joules
                if self.timeline is not None:
                    self.timeline.append((start_s, end_s, TAIL, joules))
                if end_s == time_s:
                    break
                start_s = end_s
        self._settled_s = time_s

    def _switch(self, end_s: float) -> None:
        joules = (end_s - self._settled_s) * self.states.switch_w
        self.energy_j[PROMOTION] += joules
        if self.timeline is not None:
            self.timeline.append((self._settled_s, end_s, PROMOTION, joules))
        self._settled_s = end_s


class BluetoothRadio(Radio):
    """An idle device has no connection, so keeping one costs an event in every interval.

    That takes the place of a tail, and is charged whether or not anything is sent.
    """

    state_names = (*STATE_NAMES[:TAIL], "radio_connection")

    def __init__(self, link: Link, phase: float) -> None:
        events = link.events
        assert events
        coding_s = max(events.empty_exchange_s - events._replace(phy="1M").empty_exchange_s, 0)
        events_w = (link.event_energy_j + coding_s * link.air_power_w) / events.interval_s
        rest_w = events_w if link.background == "awake" else 0.0
        super().__init__(States(rest_w, 0, 0, 0, tail=(), sleeps=False))
        self.phase = phase
        self.is_connected = False
        self._events_w = events_w - rest_w
        self._kept_s = 0.0

    @override
    def settle(self, time_s: float) -> None:
        super().settle(time_s)
        if not self._kept_s < time_s < math.inf:
            return
        if self.is_connected and self._events_w:
            joules = (time_s - self._kept_s) * self._events_w
            self.energy_j[TAIL] += joules
            if self.timeline is not None:
                self.timeline.append((self._kept_s, time_s, TAIL, joules))
        self._kept_s = time_s
