"""Judges whether a trace was read in the right units, which its file does not state.

What cannot be so is refused, and what is only unlikely gets a warning. A unit that the scenario
states is believed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from devices.network.pipes import DATES_MS, Trace, TraceError, load_trace
from devices.specs.link import Link, Traces
from devices.specs.units import BIT_RATE, TIME

_MOST_BPS = 10e9
_MOST_CELLULAR_BPS = 1e9
_LOW_BPS = 100e3
_HIGH_BPS = 200e6
"""A slow link's 200 kbit/s, taken for Mbit/s."""
_FAR_ABOVE = 5
_LONG_STEP_S = 50
_LONG_LEAD_S = 5
_CLOCK_LEAD_S = 600
_RATE_CURE = "give the second column's unit as link.trace.rate_unit (such as kbit/s, B/s or Mbit/s)"
_TIME_CURE = "give the first column's unit as link.trace.time_unit (s, ms, us or ns)"


class _Suspicion(NamedTuple):
    text: str
    refuses: bool = False


def check_trace(link: Link, way: str) -> None:
    """Raise `TraceError` if the trace for `up` or `down` cannot be read, or not in these units."""
    path = getattr(link.trace, way, None)
    doubts = list(_doubts(link, way)) if path else []
    if any(doubt.refuses for doubt in doubts):
        raise TraceError(f"{path}: {'. Also, '.join(doubt.text for doubt in doubts)}")


def trace_notes(link: Link, way: str) -> Iterator[str]:
    """How the trace for `up` or `down` was read, if there is one."""
    if not getattr(link.trace, way, None):
        return
    pipe = _load(link, way).pipe
    yield (
        f"link.trace.{way} averages {BIT_RATE.show(pipe.mean_bps)}, "
        f"and repeats every {TIME.show(pipe.period_s)}."
    )


def trace_warnings(link: Link, way: str) -> Iterator[str]:
    """What is odd about that trace."""
    for doubt in _doubts(link, way) if getattr(link.trace, way, None) else ():
        yield f"Warning: link.trace.{way}: {doubt.text}."


def _load(link: Link, way: str) -> Trace:
    assert link.trace is not None
    return load_trace(getattr(link.trace, way), link.trace)


def _doubts(link: Link, way: str) -> Iterator[_Suspicion]:
    assert link.trace is not None
    trace = _load(link, way)
    own_bps = link.up_bps if way == "up" else link.down_bps
    if trace.is_mahimahi:
        yield from _on_mahimahi(trace, link.trace)
        return
    if link.trace.rate_unit is None:
        yield from _on_rate(trace.pipe.mean_bps, own_bps, is_cellular=link.radio is not None)
    if link.trace.time_unit is None:
        yield from _on_times(trace)


def _on_rate(mean_bps: float, own_bps: float, *, is_cellular: bool) -> Iterator[_Suspicion]:
    """A cellular link's own rate tells what to expect. Another's may only be a wire's limit."""
    is_far_above = mean_bps > _FAR_ABOVE * own_bps
    is_high = mean_bps > _HIGH_BPS and (is_far_above or not is_cellular)
    most_bps = _MOST_CELLULAR_BPS if is_cellular else _MOST_BPS
    if is_high or mean_bps < _LOW_BPS:
        yield _Suspicion(
            f"read as Mbit/s, it averages {BIT_RATE.show(mean_bps)}, which is unlikely for a "
            f"phone on this link; {_RATE_CURE}",
            refuses=is_far_above and mean_bps > most_bps,
        )


def _on_times(trace: Trace) -> Iterator[_Suspicion]:
    if trace.first_time >= DATES_MS[0]:
        yield _Suspicion(
            f"it starts at {trace.first_time:.0f}, which is no date in seconds; {_TIME_CURE}",
            refuses=True,
        )
    elif trace.usual_step_s >= _LONG_STEP_S:
        yield _Suspicion(
            f"read as seconds, its lines are {TIME.show(trace.usual_step_s)} apart; {_TIME_CURE}"
        )


def _on_mahimahi(trace: Trace, traces: Traces) -> Iterator[_Suspicion]:
    pipe = trace.pipe
    if trace.first_time >= DATES_MS[1]:
        yield _Suspicion(
            f"it starts at {trace.first_time:.0f}, which is no date in milliseconds; "
            "convert it to those, the unit of a Mahimahi trace",
            refuses=True,
        )
    elif trace.lead_s > _LONG_LEAD_S:
        if traces.start is None:
            yield _Suspicion(
                f"it starts at {trace.first_time:.0f} ms, so nothing passes for "
                f"{TIME.show(trace.lead_s)} of each loop; set link.trace.start to `first` if "
                "these are a clock's times, or to `zero` if the silence is meant",
                refuses=trace.lead_s > _CLOCK_LEAD_S,
            )
    elif pipe.mean_bps < _LOW_BPS:
        yield _Suspicion(
            f"it averages under {BIT_RATE.show(_LOW_BPS)}; check that its unit is "
            "the millisecond, and that it has a line for each 1,500 bytes"
        )
