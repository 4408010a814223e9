"""From a power meter's trace to the power of the unit that runs a scenario's model.

A trace tells only the whole phone's power over time. When the model ran, how often, and what the
phone draws without it must come from the user, from a timing log or from the scenario.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from devices.specs.base import Source
from devices.specs.units import ENERGY, POWER, TIME
from profiler.analysis.quick_rows import quick_rows
from profiler.base.errors import InputError
from profiler.calibration.benchmarks import BenchmarkEntry
from profiler.calibration.changes import SettingChange, applied, swept
from profiler.calibration.constants import STEPS, change_to, scaled
from profiler.calibration.trace_spans import Recording, TraceSpan
from profiler.logs.records import PowerTrace
from profiler.models.kinds import models_of
from profiler.models.layered.measurements import is_named
from profiler.results.rows import estimates_of
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values

_MOST_PHONE_W = 10.0
_SURPRISE = 3.0
"""A power that differs from the scenario's by more than this factor is pointed out."""
_SLACK = 1.25
"""A count of inferences is refused only if it is impossible by more than this factor."""
_STRETCHES = 8
_UNEVEN = 1.5
"""A span whose stretches differ in power by more than this is not one steady state."""


class PowerSummary(TypedDict):
    """What a trace showed, and what was made of it."""

    file: str
    samples: int
    duration_s: float
    span_s: list[float]
    mean_w: float
    span_j: float
    idle_w: float
    inferences: float
    energy_j: float
    """Of one inference, above idle."""
    running_w: float
    """Above idle, while an inference runs."""
    paths: list[str]
    """The constants that were set."""
    basis: str
    notes: list[str]


class _Expected(NamedTuple):
    """An inference on the device, as a scenario has it."""

    latency_s: float
    energy_j: float
    is_timed: bool
    powers: list[str]
    """The paths of the constants that give the power of the model's own work."""


class _Period(NamedTuple):
    seconds: float
    note: str
    is_known: bool = True


def with_power(
    scenario: Scenario, trace: PowerTrace, recording: Recording, runs: Sequence[BenchmarkEntry]
) -> tuple[Scenario, PowerSummary]:
    """The scenario, with the power at which `device` uses the trace's energy for an inference.

    `runs` is what timing logs say of the same run.
    """
    if len(runs) > 1:
        raise InputError(
            f"{trace.file}: {len(runs)} runs were timed, and a power export does not say which it "
            "shows; give the log of that one alone"
        )
    timed = runs[0] if runs else None
    span = _within(trace, recording.span or TraceSpan(0, trace.duration_s), "--span")
    mean_w = _mean_w(trace, span)
    seen = f"{trace.file} shows a mean of {POWER.show(mean_w)} over {span}"
    rig = _as_recorded(scenario, timed, seen)
    expected = _expected(rig)
    latency_s = expected.latency_s
    if not latency_s:
        raise InputError(f"{seen}, but this scenario's device takes no time. Name a real one.")
    resting_j = _expected(with_value(rig, "energy", "total")).energy_j - expected.energy_j
    idle_w, idle_note = _idle(trace, recording, resting_j / (rig.workload.interval_s + latency_s))
    above_w = mean_w - idle_w
    if above_w <= 0:
        raise InputError(
            f"{seen}, which is not above the idle {POWER.show(idle_w)}. "
            f"Check --span and --idle. {_outline(trace, TraceSpan(0, trace.duration_s))}"
        )

    most_w = max(_MOST_PHONE_W, _SURPRISE * expected.energy_j / latency_s)
    if trace.step_s < latency_s / 2:  # single inferences show in the trace
        most_w = trace.peak_w - idle_w
    longest_s = latency_s * max(most_w / above_w, 1)
    pace = _pace(scenario, recording, span, latency_s, longest_s, bool(timed))
    if expected.is_timed and pace.seconds * _SLACK < latency_s:
        fault = f"at {TIME.show(latency_s)} each, they do not fit in {span}"
        raise InputError(f"--inferences {recording.inferences}: {fault}")
    energy_j = above_w * pace.seconds
    source = Source(basis="measured", source=f"From the power trace {trace.file.name}")
    if not pace.is_known or recording.idle is None:
        text = f"{source.source}, whose idle power or pace was not given"
        source = Source(basis="assumed", source=text, range=(0.5, 2))
    changes = changes_for(scenario, timed, energy_j, source, seen)

    notes = [*trace.notes, *_span_notes(trace, span, recording), idle_note, pace.note]
    notes += _doubts(scenario, expected, energy_j)
    return applied(scenario, changes), {
        "file": str(trace.file),
        "samples": trace.samples,
        "duration_s": trace.duration_s,
        "span_s": list(span),
        "mean_w": mean_w,
        "span_j": mean_w * span.length_s,
        "idle_w": idle_w,
        "inferences": span.length_s / pace.seconds,
        "energy_j": energy_j,
        "running_w": energy_j / latency_s,
        "paths": [change.path for change in changes],
        "basis": source.basis,
        "notes": notes,
    }


def changes_for(
    scenario: Scenario, timed: BenchmarkEntry | None, energy_j: float, source: Source, seen: str
) -> list[SettingChange]:
    """The powers at which an inference takes this energy. Errors start with `seen`."""
    rig = _as_recorded(scenario, timed, seen)
    paths = _expected(rig).powers

    def energy_at(factor: float) -> float:
        changed = rig
        for path in paths:
            changed = scaled(changed, path, factor)
        return _expected(changed).energy_j

    # Energy is linear in the powers, so two of its values settle their factor.
    fixed_j = energy_at(0)
    slope_j = energy_at(1) - fixed_j
    if slope_j <= 0:
        raise InputError(f"{seen}, but this scenario's device draws no power. Name a real one.")
    if energy_j <= fixed_j:
        raise InputError(
            f"{seen}, or {ENERGY.show(energy_j)} for an inference. The scenario's device uses "
            f"{ENERGY.show(fixed_j)} without the model's own work, as in device.awake. "
            "Check --span, --idle and --inferences, or lower that with --set."
        )
    factor = (energy_j - fixed_j) / slope_j
    return [change_to(scaled(rig, path, factor), path, source) for path in paths]


def _within(trace: PowerTrace, span: TraceSpan, flag: str) -> TraceSpan:
    if span.start_s >= trace.duration_s or span.end_s > trace.duration_s + trace.step_s:
        lasts = f"{trace.file} lasts {TIME.show(trace.duration_s)}"
        raise InputError(f"{flag} {span}: {lasts}. Times count from its first sample.")
    return TraceSpan(span.start_s, min(span.end_s, trace.duration_s))


def _mean_w(trace: PowerTrace, span: TraceSpan) -> float:
    before_j, after_j = np.interp(span, trace.times_s, trace.energies_j)
    return float(after_j - before_j) / span.length_s


def _stretches_w(trace: PowerTrace, span: TraceSpan) -> list[float]:
    edges_s = np.linspace(*span, _STRETCHES + 1)
    return [_mean_w(trace, TraceSpan(*ends)) for ends in pairwise(edges_s)]


def _outline(trace: PowerTrace, span: TraceSpan) -> str:
    powers = ", ".join(map(POWER.show, _stretches_w(trace, span)))
    return f"In stretches of {TIME.show(span.length_s / _STRETCHES)}, {span} drew {powers}."


def _span_notes(trace: PowerTrace, span: TraceSpan, recording: Recording) -> Iterator[str]:
    if not recording.span:
        cure = "Choose a part with --span FROM..TO."
        yield f"A trace does not say when the model ran, so all of it was used. {cure}"
    powers_w = _stretches_w(trace, span)
    if max(powers_w) > _UNEVEN * min(powers_w):
        yield f"The power is uneven. {_outline(trace, span)}"


def _idle(trace: PowerTrace, recording: Recording, resting_w: float) -> tuple[float, str]:
    idle = recording.idle
    if idle is None:
        return resting_w, (
            "A trace does not say what the phone draws at rest, so the scenario's "
            f"{POWER.show(resting_w)} was used. A lit screen would then count as the model's. "
            "Give --idle, as a power or as FROM..TO."
        )
    if isinstance(idle, TraceSpan):
        busy = recording.span
        if not busy or (idle.start_s < busy.end_s and busy.start_s < idle.end_s):
            raise InputError(f"--idle {idle}: give a --span for the model that lies outside it")
        idle = _mean_w(trace, _within(trace, idle, "--idle"))
    return idle, (
        f"The idle power of {POWER.show(idle)} was subtracted. It may include the screen, so "
        "device.idle is left as it is."
    )


def _as_recorded(scenario: Scenario, timed: BenchmarkEntry | None, seen: str) -> Scenario:
    """One cool phone that runs the model by itself, in the way that was timed."""
    if "device" not in models_of(scenario).strategies or models_of(scenario).count > 1:
        raise InputError(
            f"{seen}. A trace is read as the strategy `device` on one dataset, which this scenario "
            "is not. Narrow `strategies` or `datasets` with --set, or give each energy as "
            "energy_j in a CSV file."
        )
    if "device" in swept(scenario):
        raise InputError(
            f"{seen}, but the scenario sweeps device, and a trace does not name its phone. "
            "Name it, as in --set device=pixel6."
        )
    if timed and not is_named(scenario.device, timed["device"]):
        raise InputError(
            f"{seen}, but the timing is of {timed['device']}, and a trace sets the power of the "
            f"scenario's device. Use --set device={timed['device']}."
        )
    changes: dict[str, object] = {
        "sweep": (),
        "strategies": ("device",),
        "energy": "added",
        "device.battery": None,
        "device.heat": None,
        "workload.loop": "closed",
        "workload.arrivals": "periodic",
        "workload.phones": 1,
        "workload.in_flight": 1,
    }
    if timed:
        changes |= {
            "device.unit": timed["unit"],
            "device.threads": timed["threads"],
            "device.clock": None,
            "model.weights": "resident",
        }
        if hasattr(scenario.model, "precision"):
            changes["model.precision"] = timed["precision"]
    return with_values(scenario, changes)


def _expected(rig: Scenario) -> _Expected:
    (row,) = quick_rows(rig, 0, ("device",))
    estimates = estimates_of(row)
    power = next((estimate["power"] for estimate in estimates), STEPS)
    return _Expected(
        latency_s=row["latency_s"]["mean"] or 0.0,
        energy_j=row["energy_j"]["mean"] or 0.0,
        is_timed=any(estimate["method"] == "measured" for estimate in estimates),
        powers=[STEPS, "device.cpu.active"] if power == STEPS else [power],
    )


def _pace(
    scenario: Scenario,
    recording: Recording,
    span: TraceSpan,
    latency_s: float,
    longest_s: float,
    is_benchmark: bool,
) -> _Period:
    """The time from one inference to the next.

    Beyond `longest_s`, each would need more power than the phone drew or could draw.
    """
    count = recording.inferences
    each = TIME.show(latency_s)
    if isinstance(count, int):
        period_s = span.length_s / count
        if period_s > _SLACK * longest_s:
            raise InputError(
                f"--inferences {count}: so few, at {each} each, cannot use the energy of {span}. "
                "Check the count, --idle and the model's time."
            )
        return _Period(period_s, f"The span holds {count:,} inferences, as --inferences says.")
    if count or is_benchmark:
        why = "--inferences says" if count else "a benchmark does; if not, give --inferences N"
        return _Period(latency_s, f"The model ran without a pause, as {why}.")
    workload = scenario.workload
    closed = workload.loop == "closed"
    period_s = workload.interval_s + latency_s if closed else max(workload.interval_s, latency_s)
    unknown = "A trace does not count inferences"
    cure = "Give --inferences N, or --inferences nonstop."
    workload_pace = f"the workload's one in {TIME.show(period_s)}"
    if period_s <= longest_s:
        return _Period(period_s, f"{unknown}, so {workload_pace} was used. {cure}")
    return _Period(
        latency_s,
        f"{unknown}. At {each} each, {workload_pace} cannot use this much energy, "
        f"so the model was taken to run without a pause. {cure}",
        is_known=False,
    )


def _doubts(scenario: Scenario, expected: _Expected, energy_j: float) -> Iterator[str]:
    ratio = energy_j / expected.energy_j
    if not 1 / _SURPRISE < ratio < _SURPRISE:
        yield (
            f"Warning: this is {ratio:.2g} times the energy that the scenario expected. "
            "Check --span, --idle and --inferences."
        )
    if scenario.sweep:
        yield "The recording was taken to be of the scenario's own settings, without its sweep."
    if not expected.is_timed:
        yield (
            f"The {TIME.show(expected.latency_s)} of an inference is the scenario's estimate, so the "
            "energy and the power are not both measured. Add a timing log with a second --from."
        )
