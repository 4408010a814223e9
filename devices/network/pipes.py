"""How long bytes take to pass a bottleneck, at a fixed rate or by a trace.

While a trace's rate is zero, packets wait and are not lost. Unused capacity cannot be saved up.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple, Protocol

from devices.specs.link import Traces
from devices.specs.units import BIT_RATE, TIME

_MAHIMAHI_BYTES = 1500
_MAHIMAHI_TICK_S = 1e-3
DATES_MS = (1e11, 1e13)
"""Milliseconds since 1970 for the years 1973 to 2286."""
_LARGEST = 1e19
"""Room for nanoseconds since 1970."""
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # a spreadsheet's #N/A or #DIV/0! is a bad cell


class TraceError(ValueError):
    """A trace file cannot be used. The message names the file, the line and the cure."""


class Pipe(Protocol):
    """A bottleneck that passes bytes in order."""

    def finish_s(self, start_s: float, size: float) -> float:
        """When the last of `size` bytes has passed, if the first starts at `start_s`."""


class FixedPipe:
    """A pipe whose rate never changes."""

    def __init__(self, rate_bps: float) -> None:
        self._s_per_byte = 8 / rate_bps

    def finish_s(self, start_s: float, size: float) -> float:
        """Return the time at which `size` bytes that start at `start_s` have passed."""
        return start_s + size * self._s_per_byte


class TracePipe:
    """A looping schedule: `passed[i]` bytes can have passed by `times_s[i]`.

    Capacity that goes unused is lost.
    """

    def __init__(self, times_s: list[float], passed: list[float]) -> None:
        self._times_s = times_s
        self._passed = passed
        self.period_s = times_s[-1]
        self.mean_bps = 8 * passed[-1] / self.period_s

    def finish_s(self, start_s: float, size: float) -> float:
        """Return the time at which `size` bytes that start at `start_s` have passed."""
        times_s = self._times_s
        passed = self._passed
        loops, within_s = divmod(start_s, self.period_s)
        i = min(bisect_right(times_s, within_s), len(times_s) - 1)
        step_bytes = passed[i] - passed[i - 1]
        step_s = times_s[i] - times_s[i - 1]
        missed = passed[i - 1] + step_bytes * (within_s - times_s[i - 1]) / step_s
        more_loops = math.ceil((missed + size) / passed[-1] - 1e-12) - 1
        goal = min(missed + size - more_loops * passed[-1], passed[-1])
        j = max(bisect_left(passed, goal - 1e-6), 1)
        gained = passed[j] - passed[j - 1]
        unused = (passed[j] - goal) / gained if gained else 0
        end_s = times_s[j] - (times_s[j] - times_s[j - 1]) * unused
        return max(start_s, (loops + more_loops) * self.period_s + end_s)


class Trace(NamedTuple):
    """A file's schedule, and what helps to tell whether its units were read rightly."""

    pipe: TracePipe
    is_mahimahi: bool
    first_time: float
    """As it is written."""
    usual_step_s: float = 0
    """Between the lines of a throughput trace."""
    lead_s: float = 0
    """The silence before a Mahimahi trace's first line."""


def read_trace(path: Path, traces: Traces | None = None) -> TracePipe:
    """Read a Mahimahi trace or a throughput trace.

    Each line of the first holds a millisecond, and each line of the second a time and a rate, in
    the units of `traces` or else in seconds and Mbit/s.
    """
    return load_trace(path, traces or Traces()).pipe


def load_trace(path: Path, traces: Traces) -> Trace:
    """As `read_trace`, with the facts about the file."""
    try:
        return _load_trace(path, traces, path.stat().st_mtime_ns)
    except OSError as error:
        raise TraceError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TraceError(f"{path}: not UTF-8 text; save it as UTF-8") from None


@lru_cache(maxsize=16)
def _load_trace(path: Path, traces: Traces, modified: int) -> Trace:
    rows = _rows(path)
    if len(rows[0]) == 1:
        return _mahimahi(path, [int(row[0]) for row in rows], traces)
    return _throughput(path, rows, traces)


def _mahimahi(path: Path, written: list[int], traces: Traces) -> Trace:
    """A chance at millisecond t is spread over the millisecond that ends at t.

    The file loops at its last line.
    """
    is_dated = DATES_MS[0] <= written[0] < DATES_MS[1]
    origin = 0
    if traces.start == "first" or (is_dated and traces.start is None):
        gaps = [later - earlier for earlier, later in pairwise(written) if later > earlier]
        origin = written[0] - round(median(gaps or [1]))
    ticks = [tick - origin for tick in written]
    period = ticks[-1]
    if not period:
        raise TraceError(
            f"{path}: the trace ends at 0 ms; for a link that loses everything, set loss: 100 %"
        )
    chances = Counter(tick or period for tick in ticks)
    edges = sorted({0, *chances, *(tick - 1 for tick in chances)})
    times_s = [tick * _MAHIMAHI_TICK_S for tick in edges]
    gains = [float(chances[tick] * _MAHIMAHI_BYTES) for tick in edges[1:]]
    pipe = TracePipe(times_s, [0.0, *accumulate(gains)])
    return Trace(pipe, is_mahimahi=True, first_time=written[0], lead_s=ticks[0] * _MAHIMAHI_TICK_S)


def _throughput(path: Path, rows: list[list[float]], traces: Traces) -> Trace:
    unit_s = TIME.parse(f"1 {traces.time_unit or 's'}")
    unit_bps = BIT_RATE.parse(f"1 {traces.rate_unit or 'Mbit/s'}")
    times_s = [(row[0] - rows[0][0]) * unit_s for row in rows]
    times_s.append(2 * times_s[-1] - times_s[-2] if len(rows) > 1 else 1.0)
    steps_s = [end - start for start, end in pairwise(times_s)]
    gains = [row[1] * unit_bps / 8 * step_s for row, step_s in zip(rows, steps_s, strict=True)]
    if not any(gains):
        raise TraceError(
            f"{path}: every rate is zero; for a link that loses everything, set loss: 100 %"
        )
    pipe = TracePipe(times_s, [0.0, *accumulate(gains)])
    return Trace(pipe, is_mahimahi=False, first_time=rows[0][0], usual_step_s=median(steps_s))


def _rows(path: Path) -> list[list[float]]:
    rows: list[list[float]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        cells = _COMMENT.sub("", line).split()
        if not cells:
            continue
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            row = []
        widths = (len(rows[0]),) if rows else (1, 2)
        if len(row) not in widths or not all(0 <= cell < _LARGEST for cell in row):
            raise TraceError(
                f"{path}, line {number}: {line.strip()!r:.60}: each line holds one millisecond "
                "(Mahimahi), or a time and a rate with a tab or space between and decimal points; "
                "# starts a comment"
            )
        if len(row) == 1 and not row[0].is_integer():
            raise TraceError(f"{path}, line {number}: a Mahimahi trace holds whole milliseconds")
        if rows and (row[0] < rows[-1][0] or (len(row) == 2 and row[0] == rows[-1][0])):
            raise TraceError(f"{path}, line {number}: time must rise from line to line")
        rows.append(row)
    if not rows:
        raise TraceError(f"{path}: the trace is empty")
    return rows
