"""What is written only on request: a row for each inference, and a trace."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from profiler.analysis.replays import replays_of
from profiler.base.errors import RunError
from profiler.base.progress import Progress
from profiler.engine.timeline import Inference
from profiler.report.cases import Wording
from profiler.report.exports.csv_files import csv_file
from profiler.report.exports.folder import INFERENCES, TRACE
from profiler.report.exports.trace import trace_file
from profiler.results.document import Results, plain_value, swept_paths
from profiler.results.rows import Row, Samples
from profiler.scenario.schema import Scenario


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
    paths = swept_paths(results.rows)
    wording = Wording(scenario)
    by_phone: defaultdict[tuple[int, int], list[Inference]] = defaultdict(list)

    def take(row: Row, inference: Inference) -> None:
        if inferences:
            write([*_head(row, paths), *_simulated_line(inference)])
        if trace:
            by_phone[inference.replication, inference.phone].append(inference)

    with ExitStack() as stack:
        if inferences:
            write = stack.enter_context(csv_file(folder / INFERENCES, [*paths, *_COLUMNS]))
        if trace:
            tracer = stack.enter_context(trace_file(folder / TRACE))
        for done, (row, agrees) in enumerate(replays_of(results, scenario, take), 1):
            name = f"{wording.subject(row)}: {row['strategy']}"
            if not agrees:
                raise RunError(
                    f"{name}: a second run gave other figures, so it is not exported; is it unseeded?"
                )
            for (replication, phone), taken in sorted(by_phone.items()):
                whose = f", replication {replication}, phone {phone}" if len(by_phone) > 1 else ""
                tracer.add(name + whose, taken)
            by_phone.clear()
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
