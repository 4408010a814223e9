"""What a calibration found, for a terminal."""

from collections.abc import Iterator
from pathlib import Path

from devices.specs.units import POWER, SIZE, TIME
from profiler.calibration.benchmarks import BenchmarkSummary
from profiler.calibration.fits import POOR_FIT
from profiler.calibration.language.machines import LanguageSummary
from profiler.calibration.link import LinkSummary
from profiler.calibration.power import PowerSummary
from profiler.calibration.repeats import Figure, FitSummary
from profiler.calibration.scenarios import CalibrationSummary
from profiler.report import numbers
from profiler.report.document import Bullets
from profiler.report.terminal import Printed, Styled, table
from profiler.results.document import JsonObject

_BUSY_LOAD = 0.5
_MOST_FIGURES = 12


def findings_lines(findings: CalibrationSummary) -> Iterator[Printed]:
    """Say what was made of each kind of file."""
    if findings.language:
        yield from _language_lines(findings.language)
    if findings.timed:
        yield from _benchmarks_lines(findings.timed)
    if findings.fitted:
        yield from _fit_lines(findings.fitted)
    if findings.power:
        yield from _power_lines(findings.power)


def machine_lines(machine: JsonObject) -> Iterator[Printed]:
    """Say how well this machine was fitted, from the `calibration` of its file."""
    timed = f"Timed {machine['trials']} trials on {machine['system']}."
    yield f"{timed} Error on the shapes left out of the fit:"
    for name, error in machine["error_left_out"].items():
        median = numbers.percent(error["median"])
        worst = numbers.percent(error["worst"])
        yield Styled(f"{name}: median {median}, worst {worst}", indent=2)
    load = machine["load_average"] or 0
    if load > _BUSY_LOAD:
        yield f"The machine was busy (load average {load}); a quiet one fits better."


def link_lines(link: LinkSummary) -> Iterator[Printed]:
    """Describe a link that was timed, and how well it matches."""
    rtt = numbers.seconds(link["rtt_s"])
    up = numbers.number(link["up_bps"] / 1e6)
    down = numbers.number(link["down_bps"] / 1e6)
    error = numbers.percent(link["error"]["mean"])
    yield f"Link: RTT {rtt}, {up} Mbit/s up, {down} Mbit/s down; mean error {error}."


def _benchmarks_lines(summary: BenchmarkSummary) -> Iterator[Printed]:
    """Give each time that was read, and what had to be assumed about it."""
    cells = []
    for one in summary["benchmarks"]:
        how = f"{one['unit']} {one['precision']}"
        if one["unit"] == "cpu":
            how += f", {one['threads']} thread{'s' if one['threads'] > 1 else ''}"
        machine = Path(one["device"]).name
        words = [Path(one["file"]).name, one["model"] or numbers.BLANK, machine, how]
        times_s = one["mean_s"], one["p95_s"], one["load_s"], one["first_inference_s"]
        times = map(numbers.seconds, times_s)
        cells.append([*words, one["runs"] or numbers.BLANK, *times])
    headers = ["log", "model", "machine", "ran as", "runs", "mean", "p95", "load", "first"]
    yield table(headers, cells, left=4, title="Now in model.measured")
    notes: dict[str, list[str]] = {}
    for one in summary["benchmarks"]:
        notes.setdefault(f"{one['file']} was read as {one['tool']}.", []).extend(one["notes"])
    for heading, lines in notes.items():
        yield Bullets(heading, list(dict.fromkeys(lines)))
    yield from summary["notes"]


def _language_lines(summary: LanguageSummary) -> Iterator[Printed]:
    """Give each unit's rates, the tests behind them, and what had to be assumed."""
    for one in summary["units"]:
        yield (
            f"The {one['unit']} reads {SIZE.show(one['memory_rate_bytes_per_s'] or 0)}/s, and takes "
            f"{TIME.show(one['mac_s'])} for a multiply-add and {TIME.show(one['pass_s'])} more for "
            f"a pass. Expect other models within a factor of {one['error']:g}."
        )
        cells = []
        for test in one["tests"]:
            speeds = test["tokens_per_s"], test["fitted_tokens_per_s"]
            cells.append([test["model"], test["test"], *map(numbers.number, speeds)])
        title = f"Tokens a second, run as {one['ran_as']}"
        yield table(["model", "test", "measured", "fitted"], cells, left=2, title=title)
        yield Bullets("", one["notes"])
    yield from summary["notes"]


def _power_lines(power: PowerSummary) -> Iterator[Printed]:
    """Say what a power trace gave, what it showed, and what it could not tell."""
    yield (
        f"An inference takes {numbers.joules(power['energy_j'])} above idle, or "
        f"{POWER.show(power['running_w'])} while it runs. "
        f"Set to match, as {power['basis']}: {', '.join(power['paths'])}."
    )
    start_s, end_s = power["span_s"]
    yield (
        f"{power['file']} was read as a power export, of {power['samples']:,} samples over "
        f"{numbers.seconds(power['duration_s'])}. From {start_s:g} s to {end_s:g} s it shows a "
        f"mean of {POWER.show(power['mean_w'])}, or {numbers.joules(power['span_j'])}."
    )
    yield Bullets("", power["notes"])


def _fit_lines(summary: FitSummary) -> Iterator[Printed]:
    """Give the measured figures, what a fit did to each constant, and how well it matches."""
    if len(summary["figures"]) <= _MOST_FIGURES:
        yield from _figures_lines(summary["figures"])
    yield from summary["notes"]
    if summary["constants"]:
        yield from _constants_lines(summary)


def _figures_lines(figures: list[Figure]) -> Iterator[Printed]:
    cells = []
    for one in figures:
        times = [numbers.seconds(one["latency_s"]), numbers.seconds(one["latency_p95_s"])]
        words = [Path(one["place"]).name, one["strategy"], one["basis"]]
        cells.append([*words, one["rows"], *times, numbers.joules(one["energy_j"])])
    headers = ["from", "strategy", "basis", "rows", "latency", "p95", "energy"]
    yield table(headers, cells, left=3, title="Your figures")


def _constants_lines(summary: FitSummary) -> Iterator[Printed]:
    moved = [constant for constant in summary["constants"] if constant["status"] != "no effect"]
    cells = []
    for constant in moved:
        within = "not determined"
        if constant["status"] == "determined" and constant["within"] is not None:
            within = numbers.times(constant["within"])
        cells.append([constant["path"], f"{numbers.number(constant['factor'])}x", within])
    headers = ["constant", "changed by", "known within"]
    yield table(headers, cells, title=f"Rows fitted to: {summary['rows']}")
    for metric, error in summary["errors"].items():
        mean = numbers.percent(error["mean"])
        worst = numbers.percent(error["worst"])
        check = "too few rows to check that on any left out"
        if error["left_out"] is not None:
            check = f"mean {numbers.percent(error['left_out'])} with each row left out"
        yield f"Error in {metric}: mean {mean}, worst {worst}; {check} of the fit."
    if max(error["mean"] for error in summary["errors"].values()) > POOR_FIT:
        yield Styled(
            "The scenario does not describe these measurements well. "
            f"Check the units, and {summary['worst']}.",
            style="red",
        )
    if any(constant["status"] == "undetermined" for constant in moved):
        yield (
            "What is not determined acts too little, or only with others: "
            "vary more settings to tell them apart."
        )
    unused = [constant["path"] for constant in summary["constants"] if constant not in moved]
    if unused:
        paths = numbers.paths(unused)
        yield f"The data cannot determine these at all, so they are unchanged: {paths}."
