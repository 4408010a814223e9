"""A shortcut through a long session: a stretch of its middle is counted for the whole middle.

The start, with its loading and its connection, and the end, with the radio's tail, count once.
"""

import math
from itertools import cycle, islice
from typing import Self

from profiler.engine.workload import PhoneRun
from profiler.scenario.schema import Workload

_START_S = 3.0
_FEWEST_AT_START = 10


class Excerpt:
    """The loop calls it after each inference."""

    def __init__(self, workload: Workload, run: PhoneRun, start: int, size: int) -> None:
        self.skipped = 0
        self._workload = workload
        self._run = run
        self._ledger = run.host.ledger
        self._from = start
        self._size = size
        self._began: _StretchStart | None = None

    @classmethod
    def of(cls, workload: Workload, run: PhoneRun, size: int | None) -> Self | None:
        """None where there is no middle worth skipping."""
        if not (size and workload.session and workload.phones == 1):
            return None
        start = max(math.ceil(_START_S / (workload.interval_s or math.inf)), _FEWEST_AT_START)
        return cls(workload, run, start, size) if workload.inferences > start + 1.5 * size else None

    def __call__(self) -> None:
        """Begin the stretch once the start is over, and skip ahead once it is long enough."""
        run = self._run
        if self.skipped or run.done < self._from:
            return
        is_queued = self._workload.when_busy == "queue" and run.next_start_s > run.arrivals.time_s
        # Inferences that overlap are never settled, so the stretch must end as it began.
        is_behind = is_queued or (run.host.unsettled and self._workload.in_flight == 1)
        if self._began:
            is_behind = (
                is_behind or _entered(run) - self._began.entered != run.done - self._began.done
            )
        if self._began is None:
            if not is_behind:
                self._began = _StretchStart(run)
                self._from = run.done + self._size
                self._turn_page(1)
        elif not is_behind and self._stays_cool(self._began):
            self._skip(self._began)

    def _stays_cool(self, began: "_StretchStart") -> bool:
        run = self._run
        warmth = self._ledger.warmth
        inputs = run.done - began.done
        dose_s = (self._ledger.counts.dose_s - began.dose_s) / inputs
        period_s = (run.next_start_s - began.time_s) / inputs
        return not warmth or warmth.stays_cool(
            dose_s, period_s, self._workload.inferences - run.done
        )

    def _skip(self, began: "_StretchStart") -> None:
        """All but the session's last input."""
        run = self._run
        self.skipped = max(self._workload.inferences - run.done - 1, 0)
        times = self.skipped / (run.done - began.done)
        self._turn_page(1 + times)
        for series in filter(None, vars(self._ledger.series).values()):
            series.extend(islice(cycle(series[began.entered :]), self.skipped))
        self._count_lost(began)
        run.done += self.skipped

    def _count_lost(self, began: "_StretchStart") -> None:
        """The repeated inputs that have no latency failed or were dropped, in the stretch's shares."""
        tally = self._ledger.tally
        latencies_s = self._ledger.series.latencies_s
        blanks = sum(map(math.isnan, latencies_s[len(latencies_s) - self.skipped :]))
        failures = tally.failures - began.failures
        lost = failures.total() + tally.dropped - began.dropped
        for cause, count in failures.items():
            repeated = blanks * count // lost
            tally.failures[cause] += repeated
            blanks -= repeated
            lost -= count
        tally.dropped += blanks

    def _turn_page(self, times: float) -> None:
        self._ledger.close(times)
        self._ledger.open(self._run.next_start_s, measured=True)


def _entered(run: PhoneRun) -> int:
    return len(run.host.ledger.series.latencies_s)


class _StretchStart:
    """Where the totals stood when the stretch began."""

    def __init__(self, run: PhoneRun) -> None:
        ledger = run.host.ledger
        self.done = run.done
        self.entered = _entered(run)
        self.time_s = run.next_start_s
        self.dose_s = ledger.counts.dose_s
        self.failures = ledger.tally.failures.copy()
        self.dropped = ledger.tally.dropped
