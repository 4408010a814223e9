"""Real energy counters on Linux: RAPL, or a battery's own gauge.

Units and meanings are those of the kernel's Documentation/power/powercap/powercap.rst and
Documentation/ABI/testing/sysfs-class-power.
"""

import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_MICRO = 1e-6
_MOST_ZONE_W = 2000
"""No processor package draws more. A fall that would need more to be a wrap is a reset."""
_LONGEST_GAP_S = 2.0
"""A gauge may read zero for so long. ACPI repeats each reading, a bad one too, for a second."""


def _text(path: Path) -> str | None:
    try:
        return path.read_text().strip()
    except (OSError, UnicodeDecodeError):
        return None


def _number(path: Path) -> int | None:
    text = _text(path)
    return int(text) if text and text.lstrip("-").isdigit() else None


class Meter(ABC):
    """Joules since it was made.

    `valid` turns false for good if a reading fails, a counter is reset or a charger is plugged in.
    """

    name: str
    covers: str
    period_s: float
    """How often it must be read."""
    least_window_s: float
    """The shortest time over which its readings mean something."""
    settle_s = 0.0
    """How long its readings may lag behind a change of load."""

    def __init__(self) -> None:
        self.valid = True
        self._joules = 0.0
        self._lock = threading.Lock()

    def read_j(self) -> float:
        """Take a reading, and give the joules so far."""
        with self._lock:
            gained_j = self._since_last_j()
            if gained_j is None:
                self.valid = False
            self._joules += gained_j or 0.0
            return self._joules

    @abstractmethod
    def _since_last_j(self) -> float | None: ...

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keep reading the meter in a thread, as often as it needs."""
        stop = threading.Event()

        def sample() -> None:
            while not stop.wait(self.period_s):
                self.read_j()

        thread = threading.Thread(target=sample, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


class Rapl(Meter):
    """Counters in microjoules that wrap at max_energy_range_uj."""

    name = "rapl"
    covers = "the processor packages and memory, not the radio"
    period_s = 1.0
    least_window_s = 0.05

    def __init__(self, zones: list[Path]) -> None:
        super().__init__()
        self._last = {zone: _number(zone / "energy_uj") for zone in zones}
        self._last_s = time.perf_counter()

    def _since_last_j(self) -> float | None:
        then_s = self._last_s
        self._last_s = time.perf_counter()
        most_j = _MOST_ZONE_W * max(self._last_s - then_s, self.period_s)
        total = 0
        for zone, last in self._last.items():
            now = _number(zone / "energy_uj")
            self._last[zone] = now
            if now is None or last is None:
                return None
            wrapped = _number(zone / "max_energy_range_uj") if now < last else 0
            if wrapped is None:
                return None
            gained = now - last + wrapped
            if now < last and not 0 <= gained * _MICRO <= most_j:
                return None
            total += gained
        return total * _MICRO


def _battery_w(folder: Path) -> float | None:
    """What one battery gives. It is zero if its gauge shows nothing, and None if it has no gauge."""
    power = _number(folder / "power_now")
    if power:
        return abs(power) * _MICRO
    current = _number(folder / "current_now")
    voltage = _number(folder / "voltage_now")
    # A running machine draws more than 5 mA, from more than 1 V. Smaller readings are in other
    # units than micro.
    if current and voltage and abs(current) >= 5000 and voltage >= 1e6:
        return abs(current) * _MICRO * voltage * _MICRO
    return 0.0 if 0 in (power, current) else None


class Gauge(Meter):
    """The sum of a machine's batteries, each in microwatts, or microamps and microvolts.

    Drivers differ in sign, so `status` gives the direction.
    """

    name = "battery"
    covers = "the whole machine"
    period_s = 0.1
    least_window_s = 5.0
    settle_s = 2.0

    def __init__(self, *batteries: Path, chargers: Sequence[Path] = ()) -> None:
        super().__init__()
        self._batteries = batteries
        self._chargers = chargers
        self.first_w = self.power_w()
        self._last_w = self.first_w
        self._last_s = time.perf_counter()
        self._shown_s = self._last_s

    def power_w(self) -> float | None:
        """What the machine draws now.

        It is None if the batteries cannot tell, and zero if one of them misses this reading.
        """
        # A battery also discharges to help a weak charger, and then gives only a part of the power.
        if any(_number(charger / "online") for charger in self._chargers):
            return None
        statuses = {battery: _text(battery / "status") for battery in self._batteries}
        giving = [battery for battery, status in statuses.items() if status == "Discharging"]
        if not giving or "Charging" in statuses.values():
            return None
        powers_w = [watts for watts in map(_battery_w, giving) if watts is not None]
        if len(powers_w) < len(giving):
            return None
        return sum(powers_w) if all(powers_w) else 0.0

    def _since_last_j(self) -> float | None:
        then_w = self._last_w
        then_s = self._last_s
        now_w = self.power_w()
        now_s = time.perf_counter()
        if now_w:
            self._shown_s = now_s
        elif now_w == 0 and now_s - self._shown_s <= _LONGEST_GAP_S:
            now_w = then_w
        self._last_w = now_w
        self._last_s = now_s
        if not then_w or not now_w:
            return None
        return (now_s - then_s) * (then_w + now_w) / 2


def _find_gauge(root: Path) -> Gauge | None:
    # The scope "Device" marks the supply of something else, such as a mouse.
    supplies = [
        folder
        for folder in sorted(root.glob("power_supply/*"))
        if _text(folder / "scope") != "Device" and _number(folder / "present") != 0
    ]
    batteries = [folder for folder in supplies if _text(folder / "type") == "Battery"]
    chargers = [folder for folder in supplies if folder not in batteries]
    for _ in range(round(_LONGEST_GAP_S / Gauge.period_s)):
        gauge = Gauge(*batteries, chargers=chargers)
        if gauge.first_w != 0:
            return gauge if gauge.first_w else None
        time.sleep(Gauge.period_s)
    return None


def find_meter() -> Meter | None:
    """The batteries, which see the radio too, if they alone feed the machine; or else RAPL.

    $SPLITWATT_SYSFS stands in for /sys.
    """
    root = Path(os.environ.get("SPLITWATT_SYSFS", "/sys"), "class")
    gauge = _find_gauge(root)
    if gauge:
        return gauge
    # A package includes its cores and graphics, and psys includes the packages; only dram lies
    # outside them.
    zones = [
        zone
        for zone in sorted(root.glob("powercap/intel-rapl:*"))
        if (_text(zone / "name") or "").startswith(("package", "dram"))
        and _number(zone / "energy_uj") is not None
    ]
    return Rapl(zones) if zones else None
