"""A power meter's CSV export, from Monsoon or Otii, read one line at a time."""

import csv
import re
from array import array
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from profiler.logs.records import BadLog, PowerTrace

NAME = "a Monsoon or Otii power export (CSV)"
MOST_POINTS = 200_000
"""Of a trace's curve of energy. A longer trace keeps it at every second sample, or fourth."""
_LONGEST_LINE = 65_536
_LARGEST = 1e13
_MOST_DISAGREEMENT = 1.25
_GAP_STEPS = 20
_UNITS = {
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "min": 60.0, "hr": 3600.0, "h": 3600.0},
    "power": {"W": 1.0, "mW": 1e-3, "uW": 1e-6, "µW": 1e-6},
    "current": {"A": 1.0, "mA": 1e-3, "uA": 1e-6, "µA": 1e-6},
    "voltage": {"V": 1.0, "mV": 1e-3},
}
_WALL_CLOCK = "utc"
_MAIN = r"\bmain[ _](?:avg[ _])?"
_HEADER = re.compile(rf"{_MAIN}(?:power|current)\s*\(|\bmain\s*\(mA\)", re.IGNORECASE)
_LIBRARY_NAMES = {"main(ma)": "Main Current (mA)", "time(ms)": "Time (s)"}
"""What the headings of Monsoon's Python library mean. It writes seconds under `Time(ms)`."""
_IN_SECONDS = "Monsoon's Python library writes seconds under `Time(ms)`, so they were read so."
_COLUMN = re.compile(
    rf"(?:(?:wall[- _]clock[ _])?(time)(?:stamp)?|.*{_MAIN}(power|current|voltage))\s*\((.*)\)",
    re.IGNORECASE,
)
_OTHER_CHANNEL = re.compile(r"\b(?:usb|aux|adc)\b.*(?:power|current|\(mA\))", re.IGNORECASE)
_Lines = Iterator[tuple[int, list[str]]]


class _Column(NamedTuple):
    place: int
    name: str
    to_si: float | None
    """None for dates and times of day."""


class _Curve:
    """Integrates samples as they come. Each one's power holds until the next."""

    def __init__(self) -> None:
        self.times_s = array("d")
        self.energies_j = array("d")
        self.peak_w = 0.0
        self.longest_step_s = 0.0
        self.steps = 0
        self._every = 1
        self._joules = 0.0
        self._at_s = 0.0
        self._sum_w = 0.0
        self._sharing = 0

    def add(self, time_s: float, watts: float) -> None:
        """Take a sample. Those whose rounded times are equal share one step."""
        if time_s > self._at_s:
            self._step_to(time_s)
        self._sum_w += watts
        self._sharing += 1
        if watts > self.peak_w:
            self.peak_w = watts

    def close(self) -> None:
        """The last sample lasts a step of the mean length."""
        self._step_to(self._at_s + self._at_s / self.steps)
        self.times_s.append(self._at_s)
        self.energies_j.append(self._joules)

    def _step_to(self, time_s: float) -> None:
        if self.steps % self._every == 0:
            self._keep()
        step_s = time_s - self._at_s
        if step_s > self.longest_step_s:
            self.longest_step_s = step_s
        self._joules += step_s * self._sum_w / self._sharing
        self._at_s = time_s
        self._sum_w = 0.0
        self._sharing = 0
        self.steps += 1

    def _keep(self) -> None:
        self.times_s.append(self._at_s)
        self.energies_j.append(self._joules)
        if len(self.times_s) > MOST_POINTS:
            self.times_s = self.times_s[::2]
            self.energies_j = self.energies_j[::2]
            self._every *= 2


def recognises(head: str) -> bool:
    """Whether a file names the current or power of a meter's main channel."""
    return "main" in head.lower() and bool(_HEADER.search(head))


def read(path: Path) -> list[PowerTrace]:
    """The main channel's power over time."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = _rows(iter(partial(file.readline, _LONGEST_LINE), ""))
        header_line, names = next(lines)
        keys = ["".join(name.lower().split()) for name in names]
        meant = _LIBRARY_NAMES if "main(ma)" in keys else {}
        columns = _columns(names, list(map(meant.get, keys, names)), header_line)
        curve = _Curve()
        samples = _integrate(_samples(lines, len(names), columns), curve)
    if not curve.steps:
        raise BadLog("it needs samples at two times or more; export the recording again")
    curve.close()
    if curve.energies_j[-1] <= 0:
        raise BadLog("its main channel shows no power; export the channel that fed the phone")
    notes = [_IN_SECONDS] if meant and "time(ms)" in keys else []
    others = [name for name in names if _OTHER_CHANNEL.search(name)]
    if others:
        notes.append(f"Only the main channel was read, and not {', '.join(others)}.")
    if curve.longest_step_s > _GAP_STEPS * curve.times_s[-1] / curve.steps:
        notes.append(
            f"Samples are missing for up to {curve.longest_step_s:.3g} s at a time. "
            "The last power before each gap was taken to hold."
        )
    trace = PowerTrace(path, samples, curve.times_s, curve.energies_j, curve.peak_w, tuple(notes))
    return [trace]


def _rows(lines: Iterator[str]) -> _Lines:
    """The header, and then each row that is not empty, with its line's number."""
    headers = (pair for pair in enumerate(lines, 1) if _HEADER.search(pair[1]))
    first, header = next(headers, (0, ""))
    if not header:
        raise BadLog("it has no header; export the recording again")
    delimiter = max(",;\t|", key=header.count)
    reader = csv.reader(chain([header], lines), delimiter=delimiter, skipinitialspace=True)
    width = 0
    try:
        for cells in reader:
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            width = width or len(cells)
            if any(cells) and not cells[0].startswith("```"):
                yield first + reader.line_num - 1, cells
    except csv.Error as error:
        raise BadLog(f"it is not CSV ({error})", first + reader.line_num - 1) from None


def _columns(names: list[str], meanings: list[str], line: int) -> dict[str, _Column]:
    """By the quantity that each holds."""
    columns: dict[str, _Column] = {}
    for place, name in enumerate(names):
        found = _COLUMN.fullmatch(meanings[place].strip())
        if not found:
            continue
        quantity = (found[1] or found[2]).lower()
        unit = found[3].casefold()  # no phone draws megawatts
        units = {symbol.casefold(): to_si for symbol, to_si in _UNITS[quantity].items()}
        if unit not in units and (quantity, unit) != ("time", _WALL_CLOCK):
            raise BadLog(f"the unit of {name!r} is not one of {', '.join(_UNITS[quantity])}", line)
        if quantity in columns and quantity != "time":
            both = f"{columns[quantity].name!r} and {name!r}"
            raise BadLog(f"both {both} give the {quantity}; export one of them", line)
        columns.setdefault(quantity, _Column(place, name, units.get(unit)))
    if "time" not in columns:
        raise BadLog("no column gives the time with its unit, as `Time (s)` does", line)
    if "power" not in columns and not {"current", "voltage"} <= columns.keys():
        raise BadLog("a current alone gives no power; export the main power or voltage too", line)
    return columns


def _samples(
    rows: _Lines, width: int, columns: dict[str, _Column]
) -> Iterator[tuple[float, float]]:
    """Each row's seconds from the first, and its watts."""
    seconds_in = _reader_of(columns["time"])
    watts_in = _reader_of(columns["power"]) if "power" in columns else None
    has_both = {"current", "voltage"} <= columns.keys()
    amps_in = _reader_of(columns["current"]) if has_both else None
    volts_in = _reader_of(columns["voltage"]) if has_both else None
    fields = 0
    origin_s = None
    last_s = 0.0
    stated_w = 0.0
    multiplied_w = 0.0
    for line, cells in rows:
        # With decimal commas between commas, each number is two fields.
        fields = fields or (2 * width if len(cells) == 2 * width else width)
        if len(cells) != fields:
            raise BadLog(_wrong_width(len(cells), fields), line)
        if fields != width:
            cells = list(map(".".join, zip(cells[::2], cells[1::2], strict=True)))
        try:
            time_s = seconds_in(cells)
            product_w = amps_in(cells) * volts_in(cells) if amps_in and volts_in else 0.0
            watts = watts_in(cells) if watts_in else product_w
        except ValueError as error:
            raise BadLog(str(error), line) from None
        if origin_s is None:
            origin_s = time_s
        elif time_s < last_s:
            raise BadLog("the time goes backwards; export one recording, in order", line)
        last_s = time_s
        stated_w += watts
        multiplied_w += product_w
        yield time_s - origin_s, watts
    low_w, high_w = sorted((abs(stated_w), abs(multiplied_w)))
    if has_both and high_w > low_w * _MOST_DISAGREEMENT:
        raise BadLog("its power is not its current times its voltage; check the header's units")


def _integrate(samples: Iterator[tuple[float, float]], curve: _Curve) -> int:
    count = 0
    for time_s, watts in samples:
        curve.add(time_s, watts)
        count += 1
    return count


def _wrong_width(found: int, expected: int) -> str:
    if found < expected:
        return f"this row has {found} of {expected} fields, so it is cut off; remove it"
    return (
        f"this row has {found} fields, not {expected}, and which commas are decimal cannot be "
        "told; export with decimal points"
    )


def _reader_of(column: _Column) -> Callable[[list[str]], float]:
    """Gives a row's value in SI units, or raises a ValueError that names the cell."""
    place, name, to_si = column

    def number(cells: list[str]) -> float:
        cell = cells[place]
        try:
            # Under NumPy 2, Monsoon's library writes np.float64(0.5).
            value = float(cell.replace(",", ".").removeprefix("np.float64(").removesuffix(")"))
        except ValueError:
            value = _LARGEST
        if not abs(value) < _LARGEST:
            raise ValueError(f"{cell!r:.40} under {name!r} is not a plain number; correct it")
        return value * (to_si or 1)

    def date(cells: list[str]) -> float:
        cell = cells[place].strip()
        try:
            moment = datetime.fromisoformat(cell.removesuffix("UTC").strip())
        except ValueError:
            example = "2025-04-24T11:57:09.25Z"
            raise ValueError(f"{cell!r:.40} is not a time like {example}; correct it") from None
        return (moment.replace(tzinfo=None) - datetime(2020, 1, 1)).total_seconds()

    def wall_clock(cells: list[str]) -> float:
        return date(cells) if ":" in cells[place] else number(cells)

    return number if to_si else wall_clock
