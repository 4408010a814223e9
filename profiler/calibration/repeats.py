"""Fits a scenario to a table of measurements, and keeps the spread of its repeated rows."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

from scipy.optimize import brentq

from devices.specs.base import Source
from profiler.analysis.quick_rows import is_noisy, quick_rows
from profiler.base.errors import InputError
from profiler.base.progress import Progress, quiet
from profiler.calibration.benchmarks import in_milliseconds, p95_of, with_entries
from profiler.calibration.changes import SettingChange, applied, rounded
from profiler.calibration.fits import FitError, FittedConstant, fit
from profiler.calibration.measurements import Observation
from profiler.logs.samples import condensed
from profiler.models.layered.spreads import without_spread
from profiler.results.rows import Row, estimates_of
from profiler.scenario.kinds.layered import Measurement
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values

_SAME_RUN = ("device.unit", "device.threads", "model.precision", "model.cut")
_BESIDE_THE_MODEL = ("link", "server", "transport", "workload")
_REPEATED = Source(basis="measured", source="Repeated rows of your measurements")
_MOST_SHIFT = 0.25
"""How far the delays of all cases may be from one case's own, as a share of its latency."""


class Figure(TypedDict):
    """What the user measured in one case, as --json gives it."""

    place: str
    """Of its first row."""
    strategy: str
    rows: int
    latency_s: float | None
    latency_p95_s: float | None
    energy_j: float | None
    basis: str


class FitSummary(TypedDict):
    """What fitting a scenario to measurements found, as --json gives it."""

    rows: int
    errors: dict[str, FitError]
    worst: str | None
    constants: list[FittedConstant]
    """There are none if `model.measured` took all the figures."""
    figures: list[Figure]
    notes: list[str]


class _Repeats(NamedTuple):
    """The rows that have the same settings."""

    mean: Observation
    rows: int
    latencies_s: list[float]
    priced: Row
    """Before the fit."""

    @property
    def varies(self) -> bool:
        return len(set(self.latencies_s)) > 1


def calibrated(
    scenario: Scenario,
    rows: Sequence[Observation],
    origin: str,
    only: Sequence[str] = (),
    progress: Progress = quiet,
    *,
    keep: bool = True,
) -> tuple[Scenario, FitSummary]:
    """Fit the mean of each case. A whole model's time on the device also becomes `model.measured`.

    Unless `keep` is set, such a time drops the scenario's own entries.
    """
    cases = _cases(scenario, rows)
    whole = [case for case in cases if _times_the_model(scenario, case)]
    varying = [case for case in cases if case.varies and case not in whole]
    local = [case for case in varying if not case.priced["bytes_up"]]
    remote = [case for case in varying if case.priced["bytes_up"]]
    scenario, notes = _with_device_spread(scenario, local)
    scenario, on_delays = _with_delays(scenario, remote)
    means = [case.mean for case in cases]
    # Only a time that comes from counts can be moved by the device's rates.
    from_counts = all(estimates_of(case.priced)[0]["method"] == "counts" for case in whole)
    on_entries: list[str] = []
    if not from_counts:
        scenario, on_entries = _with_measured(scenario, whole, keep)
        means = [_without_latency(case.mean) if case in whole else case.mean for case in cases]
        means = [mean for mean in means if mean.figures]
    scenario, constants, errors, worst = fit(scenario, means, origin, only, progress)
    if from_counts:
        scenario, on_entries = _with_measured(scenario, whole, keep)
    return scenario, FitSummary(
        rows=len(rows),
        errors=errors,
        worst=worst,
        constants=constants,
        figures=[_figure(case) for case in cases],
        notes=[*notes, *on_delays, *on_entries],
    )


def _cases(scenario: Scenario, rows: Sequence[Observation]) -> list[_Repeats]:
    groups: dict[str, list[Observation]] = {}
    for row in rows:
        groups.setdefault(row.case, []).append(row)
    cases = []
    for alike in groups.values():
        values: dict[str, list[float]] = {}
        for row in alike:
            for metric, value in row.figures.items():
                values.setdefault(metric, []).append(value)
        mean = alike[0]._replace(figures={metric: fmean(each) for metric, each in values.items()})
        cases.append(_Repeats(mean, len(alike), values.get("latency", []), _priced(scenario, mean)))
    return cases


def _priced(scenario: Scenario, row: Observation) -> Row:
    case = with_values(without_spread(scenario), row.settings)
    return quick_rows(case, row.dataset, (row.strategy,))[0]


def _times_the_model(scenario: Scenario, case: _Repeats) -> bool:
    """Whether it is of the scenario's own layered model, whole on the device at its top clock."""
    row = case.mean
    is_same = all(
        path in _SAME_RUN or path.partition(".")[0] in _BESIDE_THE_MODEL for path in row.settings
    )
    is_whole = row.strategy == "device" and bool(estimates_of(case.priced))
    is_whole = is_whole and scenario.model.kind != "pipeline"
    return is_same and is_whole and bool(case.latencies_s) and scenario.device.clock_hz is None


def _without_latency(row: Observation) -> Observation:
    return row._replace(figures={key: one for key, one in row.figures.items() if key != "latency"})


def _with_measured(
    scenario: Scenario, cases: list[_Repeats], keep: bool
) -> tuple[Scenario, list[str]]:
    if not cases:
        return scenario, []
    scenario, notes = with_entries(scenario, [_entry(scenario, case) for case in cases], keep=keep)
    return scenario, ["The model's time on the device is now in model.measured.", *notes]


def _entry(scenario: Scenario, case: _Repeats) -> Measurement:
    """The model's own time is the one that gives the measured latency, loading and all."""
    mean_s = case.mean.figures["latency"]
    timing = estimates_of(case.priced)[0]["timing"]
    entry = Measurement.model_validate({**timing, "latency": "1 s"})

    def excess_s(seconds: float) -> float:
        trial = (entry.model_copy(update={"latency_s": seconds}),)
        row = _priced(with_value(scenario, "model.measured", trial), case.mean)
        return (row["latency_s"]["mean"] or 2 * mean_s) - mean_s

    least_s = mean_s / 1000
    if excess_s(least_s) >= 0:
        raise InputError(
            f"{case.mean.place}: the scenario takes longer than this even without the model's "
            "layers; check the units, and model.weights"
        )
    seconds = brentq(excess_s, least_s, 10 * mean_s, rtol=1e-7)
    spread = in_milliseconds(condensed(case.latencies_s))
    return entry.model_copy(update={"latency_s": rounded(seconds, 6), "spread": spread})


def _with_device_spread(scenario: Scenario, cases: list[_Repeats]) -> tuple[Scenario, list[str]]:
    if not cases:
        return scenario, []
    ratios = [time_s / fmean(case.latencies_s) for case in cases for time_s in case.latencies_s]
    spread = tuple(rounded(ratio, 5) for ratio in condensed(ratios))
    scenario = applied(scenario, [SettingChange("device.spread", spread, _REPEATED)])
    return scenario, ["The spread of the repeated rows on the device is now device.spread."]


def _with_delays(scenario: Scenario, cases: list[_Repeats]) -> tuple[Scenario, list[str]]:
    """What each row took beyond the fastest of its case is laid to the link."""
    if not cases:
        return scenario, []
    lost = "Warning: the spread of the repeated rows that use the server was not kept, as"
    if any(is_noisy(with_values(without_spread(scenario), case.mean.settings)) for case in cases):
        return scenario, [f"{lost} the scenario's link or workload has a spread of its own."]
    excesses_s = [[time_s - min(one.latencies_s) for time_s in one.latencies_s] for one in cases]
    delays_s = condensed([excess_s for each in excesses_s for excess_s in each])
    for case, own_s in zip(cases, excesses_s, strict=True):
        if abs(fmean(delays_s) - fmean(own_s)) > _MOST_SHIFT * fmean(case.latencies_s):
            return scenario, [f"{lost} it differs too much between cases; fit each by itself."]
    rounded_s = tuple(rounded(delay_s, 5) for delay_s in delays_s)
    scenario = applied(scenario, [SettingChange("link.delays", rounded_s, _REPEATED)])
    return scenario, ["The spread of the repeated rows that use the server is now link.delays."]


def _figure(case: _Repeats) -> Figure:
    return Figure(
        place=case.mean.place,
        strategy=case.mean.strategy,
        rows=case.rows,
        latency_s=case.mean.figures.get("latency"),
        latency_p95_s=p95_of(case.latencies_s) if case.varies else None,
        energy_j=case.mean.figures.get("energy"),
        basis="measured",
    )
