"""What is written only on request: a row for each inference, and a trace."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from profiler.analysis.cuts_and_thresholds import setup_of
from profiler.base.errors import InputError, RunError
from profiler.base.progress import Progress
from profiler.engine.timeline import Inference, replay
from profiler.models.kinds import models_of
from profiler.models.setup import EVALUATED, PRICED, Setup
from profiler.report.cases import Wording
from profiler.report.exports.csv_files import WriteRow, csv_file
from profiler.report.exports.folder import INFERENCES, TRACE
from profiler.report.exports.trace import TraceWriter, trace_file
from profiler.results.document import Results, plain_value, subject_key, swept_paths
from profiler.results.rows import Row, Samples
from profiler.scenario.schema import Scenario
from profiler.sweeps.tasks import tasks_of

MOST_TRACED = 50_000


class _CsvRow(NamedTuple):
    """The columns of inferences.csv that follow the case, the dataset and the strategy."""

    replication: int
    phone: int
    inference: int
    arrival_s: float | None
    latency_s: float | None
    energy_j: float | None
    failure: str | None


_COLUMNS = ("dataset", "strategy", *_CsvRow._fields)


@dataclass
class _Exporter:
    """Simulates rows again, and writes their inferences to the files that were asked for."""

    paths: list[str]
    wording: Wording
    write: WriteRow | None = None
    trace: TraceWriter | None = None

    def export(self, setup: Setup, row: Row) -> None:
        head = _head(row, self.paths)
        by_phone: defaultdict[tuple[int, int], list[Inference]] = defaultdict(list)
        total_s = 0.0
        total_j = 0.0

        def take(inference: Inference) -> None:
            nonlocal total_s, total_j
            total_s += inference.latency_s or 0.0
            total_j += inference.energy_j
            if self.write:
                self.write([*head, *_simulated_line(inference)])
            if self.trace:
                by_phone[inference.replication, inference.phone].append(inference)

        replay(setup, row["strategy"], take)
        name = f"{self.wording.subject(row)}: {row['strategy']}"
        if not _agrees(row, total_s, total_j):
            raise RunError(
                f"{name}: a second run gave other figures, so it is not exported; is it unseeded?"
            )
        if self.trace:
            for (replication, phone), taken in sorted(by_phone.items()):
                whose = f", replication {replication}, phone {phone}" if len(by_phone) > 1 else ""
                self.trace.add(name + whose, taken)


def check_traceable(scenario: Scenario) -> None:
    """Raise `InputError` if the scenario has more inferences than a trace may hold."""
    count = 0
    for (_, case), _ in tasks_of(scenario, PRICED):
        workload = case.workload
        in_a_row = workload.inferences * workload.phones * workload.replications
        count += in_a_row * len(models_of(case).strategies)
    if count > MOST_TRACED:
        raise InputError(
            f"--trace: {count:,} inferences, but a trace holds up to {MOST_TRACED:,}; "
            "narrow the run, as with --set workload.inferences=20"
        )


def export_simulated(
    results: Results,
    scenario: Scenario,
    folder: Path,
    *,
    inferences: bool,
    trace: bool,
    progress: Progress,
) -> None:
    """Write inferences.csv, the trace or both. Runs are seeded, so a second run gives the same."""
    exporter = _Exporter(swept_paths(results.rows), Wording(scenario))
    with ExitStack() as stack:
        if inferences:
            columns = [*exporter.paths, *_COLUMNS]
            exporter.write = stack.enter_context(csv_file(folder / INFERENCES, columns))
        if trace:
            exporter.trace = stack.enter_context(trace_file(folder / TRACE))
        for done, (setup, row) in enumerate(_rows_with_setups(results, scenario), 1):
            exporter.export(setup, row)
            progress(done, len(results.rows))


def export_measured(results: Results, folder: Path) -> int:
    """Write inferences.csv. Return how many rows it lacks, as an interrupted run measured them."""
    paths = swept_paths(results.rows)
    missing = 0
    with csv_file(folder / INFERENCES, [*paths, *_COLUMNS]) as write:
        for row, samples in zip(results.rows, results._samples, strict=True):
            if samples is None:
                missing += 1
                continue
            head = _head(row, paths)
            phones = row["case"].get("workload.phones", results.scenario["workload"]["phones"])
            for line in _measured_lines(samples, phones, row["energy_source"] == "modelled"):
                write([*head, *line])
    return missing


def _head(row: Row, paths: list[str]) -> list[object]:
    case = [plain_value(row["case"].get(path)) for path in paths]
    return [*case, row["dataset"], row["strategy"]]


def _simulated_line(inference: Inference) -> _CsvRow:
    return _CsvRow(
        replication=inference.replication,
        phone=inference.phone,
        inference=inference.number,
        arrival_s=inference.arrival_s,
        latency_s=inference.latency_s,
        energy_j=inference.energy_j,
        failure=inference.failure,
    )


def _measured_lines(samples: Samples, phones: int, modelled: bool) -> Iterator[_CsvRow]:
    every_series = zip(samples.latencies_s, samples.energies_j, strict=True)
    for index, (latencies_s, energies_j) in enumerate(every_series):
        replication, phone = divmod(index, phones)
        for number, (latency_s, energy_j) in enumerate(zip(latencies_s, energies_j, strict=True)):
            failed = math.isnan(latency_s)
            yield _CsvRow(
                replication=replication,
                phone=phone,
                inference=number,
                arrival_s=None,
                latency_s=None if failed else latency_s,
                energy_j=energy_j if modelled else None,
                failure="failed" if failed else None,
            )


def _agrees(row: Row, total_s: float, total_j: float) -> bool:
    """Whether the totals of a second run are those behind the row's means."""
    if not row["completed"]:
        return True
    checks = ((total_s, row["latency_s"]["mean"]), (total_j, row["energy_j"]["mean"]))
    return all(
        math.isclose(total / row["completed"], mean or 0.0, rel_tol=1e-6) for total, mean in checks
    )


def _rows_with_setups(results: Results, scenario: Scenario) -> Iterator[tuple[Setup, Row]]:
    failed = {subject_key(error) for error in results.errors}
    groups = iter(results.groups())
    for task in tasks_of(scenario, PRICED):
        (values, case), dataset = task
        models = models_of(case)
        if failed:
            name = models.name(dataset)
            if subject_key({"case": values, "dataset": name}) in failed:
                continue
        # Built-in strategies' binary messages are priced exactly, which saves training again.
        exact = case.transport.encoding != "json" and set(models.strategies) <= set(models.built_in)
        for row in next(groups).rows:
            yield setup_of(task, row, PRICED if exact else EVALUATED), row
