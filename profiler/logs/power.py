"""A power meter's CSV export, from Monsoon or Otii, read a few thousand rows at a time.

Numbers may have decimal commas. If commas separate the fields too, every number must have one.
"""

import csv
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from profiler.logs.records import BadLog, PowerTrace
from protocol.wire import Array

NAME = "a Monsoon or Otii power export (CSV)"
MOST_POINTS = 200_000
"""Of a trace's curve of energy. A longer trace keeps it at every second sample, or fourth."""
ROWS_AT_ONCE = 4096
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


class _MeterColumn(NamedTuple):
    place: int
    name: str
    to_si: float | None
    """None for dates and times of day."""

    def value(self, cell: str, line: int) -> float:
        """As it is written, or in seconds if it is a date."""
        if not self.to_si and ":" in cell:
            with suppress(ValueError):
                moment = datetime.fromisoformat(cell.strip().removesuffix("UTC").strip())
                return (moment.replace(tzinfo=None) - datetime(2020, 1, 1)).total_seconds()
            example = "2025-04-24T11:57:09.25Z"
            raise BadLog(f"{cell.strip()!r:.40} is not a time like {example}; correct it", line)
        try:
            # Under NumPy 2, Monsoon's library writes np.float64(0.5).
            value = float(cell.replace(",", ".").removeprefix("np.float64(").removesuffix(")"))
        except ValueError:
            value = _LARGEST
        if not abs(value) < _LARGEST:
            fault = f"{cell!r:.40} under {self.name!r} is not a plain number"
            raise BadLog(f"{fault}; correct it", line)
        return value


class _Export:
    """A file's header, and then its rows as numbers."""

    def __init__(self, lines: Iterator[str]) -> None:
        headers = (pair for pair in enumerate(lines, 1) if _HEADER.search(pair[1]))
        self._line, header = next(headers, (0, ""))
        if not header:
            raise BadLog("it has no header; export the recording again")
        self._lines = lines
        self._delimiter = max(",;\t|", key=header.count)
        _, self.names = next(self._rows([header], self._line - 1, 0), (0, []))
        self._fields = 0
        """Of a row. With decimal commas between commas, each number is two."""
        keys = ["".join(name.lower().split()) for name in self.names]
        meant = _LIBRARY_NAMES if "main(ma)" in keys else {}
        self.is_mislabelled = bool(meant) and "time(ms)" in keys
        self.columns = _columns(self.names, list(map(meant.get, keys, self.names)), self._line)

    def blocks(self) -> Iterator[tuple[Sequence[int], dict[str, Array]]]:
        """The numbers of some lines, and each column's values on them in SI units."""
        columns = self.columns.values()
        while block := list(islice(self._lines, ROWS_AT_ONCE)):
            lines, table = self._plain(block) or self._tidied(block)
            self._line += len(block)
            if lines:
                in_si = table * [column.to_si or 1 for column in columns]
                yield lines, dict(zip(self.columns, in_si.T, strict=True))

    def _plain(self, block: list[str]) -> tuple[Sequence[int], Array] | None:
        """The quick way, for lines that are all whole rows of plain numbers."""
        width = len(self.names)
        fields = self._fields or width
        text = "".join(block).replace(f"{self._delimiter}\n", "\n")
        if text.count(self._delimiter) != len(block) * (fields - 1) or not text.endswith("\n"):
            return None
        lines = self._with_points(text).split("\n")
        try:
            table = np.loadtxt(
                lines, delimiter=self._delimiter, comments=None, quotechar='"', ndmin=2
            )
        except ValueError:
            return None
        if table.shape != (len(block), width) or not abs(table).max() < _LARGEST:
            return None
        self._fields = fields
        places = [column.place for column in self.columns.values()]
        return range(self._line + 1, self._line + 1 + len(block)), table[:, places]

    def _with_points(self, text: str) -> str:
        """In the place of decimal commas. Where each number is two fields, they are paired."""
        if self._fields <= len(self.names):
            return text if self._delimiter == "," else text.replace(",", ".")
        codes = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
        ends = np.flatnonzero((codes == ord(self._delimiter)) | (codes == ord("\n")))
        codes[ends[::2]] = ord(".")
        return codes.tobytes().decode()

    def _tidied(self, block: list[str]) -> tuple[Sequence[int], Array]:
        width = len(self.names)
        lines = []
        values = []
        for line, cells in self._rows(block, self._line, width):
            self._fields = self._fields or (2 * width if len(cells) == 2 * width else width)
            if len(cells) != self._fields:
                raise BadLog(_wrong_width(len(cells), self._fields), line)
            if self._fields != width:
                cells = list(map(".".join, zip(cells[::2], cells[1::2], strict=True)))
            lines.append(line)
            values += [one.value(cells[one.place], line) for one in self.columns.values()]
        return lines, np.reshape(values, (-1, len(self.columns)))

    def _rows(self, block: list[str], above: int, width: int) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with its line's number, less its empty cells beyond `width`."""
        reader = csv.reader(block, delimiter=self._delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                while len(cells) > width and not cells[-1].strip():
                    cells.pop()
                if any(cells) and not cells[0].startswith("```"):
                    yield above + reader.line_num, cells
        except csv.Error as error:
            raise BadLog(f"it is not CSV ({error})", above + reader.line_num) from None


class _Integral:
    """The energy of the samples so far. Each one's power holds until the next."""

    def __init__(self) -> None:
        self.times_s = array("d")
        self.energies_j = array("d")
        self.steps = 0
        self.longest_step_s = 0.0
        self._every = 1
        # The latest step, which later samples may still share.
        self._at_s = 0.0
        self._joules = 0.0
        self._sum_w = 0.0
        self._sharing = 0

    def add(self, times_s: Array, watts: Array) -> None:
        """Take samples, in order. Those whose rounded times are equal share one step."""
        starts_s, step_of = np.unique(np.append(self._at_s, times_s), return_inverse=True)
        sums_w = np.bincount(step_of, np.append(self._sum_w, watts))
        sharing = np.bincount(step_of, np.append(self._sharing, np.ones(len(watts))))
        steps_s = np.diff(starts_s)
        joules = np.cumsum(np.append(self._joules, steps_s * sums_w[:-1] / sharing[:-1]))
        kept = slice(-self.steps % self._every, -1, self._every)
        self.times_s.extend(starts_s[kept])
        self.energies_j.extend(joules[kept])
        while len(self.times_s) > MOST_POINTS:
            self.times_s = self.times_s[::2]
            self.energies_j = self.energies_j[::2]
            self._every *= 2
        self.steps += len(steps_s)
        self.longest_step_s = steps_s.max(initial=self.longest_step_s)
        self._at_s = starts_s[-1]
        self._joules = joules[-1]
        self._sum_w = sums_w[-1]
        self._sharing = sharing[-1]

    def close(self) -> None:
        """The last sample lasts a step of the mean length."""
        self.add(np.array([self._at_s + self._at_s / self.steps]), np.zeros(1))
        self.times_s.append(self._at_s)
        self.energies_j.append(self._joules)


def recognises(head: str) -> bool:
    """Whether a file names the current or power of a meter's main channel."""
    return "main" in head.lower() and bool(_HEADER.search(head))


def read(path: Path) -> list[PowerTrace]:
    """The main channel's power over time."""
    integral = _Integral()
    samples = 0
    peak_w = 0.0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        export = _Export(iter(partial(file.readline, _LONGEST_LINE), ""))
        for times_s, watts in _samples(export):
            integral.add(times_s, watts)
            samples += len(watts)
            peak_w = float(watts.max(initial=peak_w))
    if not integral.steps:
        raise BadLog("it needs samples at two times or more; export the recording again")
    integral.close()
    if integral.energies_j[-1] <= 0:
        raise BadLog("its main channel shows no power; export the channel that fed the phone")
    notes = [_IN_SECONDS] if export.is_mislabelled else []
    if others := [name for name in export.names if _OTHER_CHANNEL.search(name)]:
        notes.append(f"Only the main channel was read, and not {', '.join(others)}.")
    if integral.longest_step_s > _GAP_STEPS * integral.times_s[-1] / integral.steps:
        notes.append(
            f"Samples are missing for up to {integral.longest_step_s:.3g} s at a time. "
            "The last power before each gap was taken to hold."
        )
    return [PowerTrace(path, samples, integral.times_s, integral.energies_j, peak_w, tuple(notes))]


def _wrong_width(found: int, expected: int) -> str:
    if found < expected:
        return f"this row has {found} of {expected} fields, so it is cut off; remove it"
    cure = "which commas are decimal cannot be told; export with decimal points"
    return f"this row has {found} fields, not {expected}, and {cure}"


def _columns(names: list[str], meanings: list[str], line: int) -> dict[str, _MeterColumn]:
    """By the quantity that each holds."""
    columns: dict[str, _MeterColumn] = {}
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
        columns.setdefault(quantity, _MeterColumn(place, name, units.get(unit)))
    if "time" not in columns:
        raise BadLog("no column gives the time with its unit, as `Time (s)` does", line)
    if {"current", "voltage"} <= columns.keys():
        return columns
    if "power" not in columns:
        raise BadLog("a current alone gives no power; export the main power or voltage too", line)
    return {quantity: columns[quantity] for quantity in ("time", "power")}


def _samples(export: _Export) -> Iterator[tuple[Array, Array]]:
    """The rows' seconds from the first, and their watts."""
    origin_s = None
    last_s = -math.inf
    stated_w = 0.0
    multiplied_w = 0.0
    for lines, values in export.blocks():
        times_s = values["time"]
        for row in np.flatnonzero(np.diff(times_s, prepend=last_s) < 0):
            raise BadLog("the time goes backwards; export one recording, in order", lines[int(row)])
        origin_s = times_s[0] if origin_s is None else origin_s
        last_s = times_s[-1]
        products_w = (
            values["current"] * values["voltage"] if "current" in values else values["power"]
        )
        watts = values.get("power", products_w)
        stated_w += watts.sum()
        multiplied_w += products_w.sum()
        yield times_s - origin_s, watts
    low_w, high_w = sorted((abs(stated_w), abs(multiplied_w)))
    if high_w > low_w * _MOST_DISAGREEMENT:
        raise BadLog("its power is not its current times its voltage; check the header's units")
