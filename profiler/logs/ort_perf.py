"""`onnxruntime_perf_test`."""

import re
from collections.abc import Iterator
from pathlib import Path

from profiler.logs.delegates import Ran, delegated
from profiler.logs.lines import NUMBER, LogLine, field, figure, first, lines_of
from profiler.logs.records import BadLog, Benchmark, Statistics

NAME = "onnxruntime_perf_test"
_AVERAGE = re.compile(rf"Average (?:inference )?time cost(?: total)?: ?({NUMBER}) ms")
_COMMAND = r"onnxruntime_perf_test\S* "
_OPENING = re.compile(
    rf"{_COMMAND}|Setting intra_op|Session creation time cost"
    r"|Total (?:inference )?(?:time cost|requests|iterations)"
)
_PERCENTILES = (50, 90, 95, 99)
_ALL_CORES = "Unless it is given -x, this tool uses every core."


def recognises(text: str) -> bool:
    """Whether this is a part of its log."""
    is_older = "Average time cost:" in text and "Total iterations:" in text
    return is_older or "inference time cost" in text or "Session creation time cost" in text


def read(path: Path) -> list[Benchmark]:
    """Each run of the tool in the file."""
    return [_benchmark(path, run) for run in _runs(lines_of(path, recognises))]


def _runs(lines: list[LogLine]) -> Iterator[list[LogLine]]:
    run: list[LogLine] = []
    is_over = False
    for line in lines:
        is_average = bool(_AVERAGE.search(line.text))
        if is_over and (is_average or _OPENING.search(line.text)):
            yield run
            run = []
            is_over = False
        is_over = is_over or is_average
        run.append(line)
    yield run


def _benchmark(path: Path, run: list[LogLine]) -> Benchmark:
    threads = field(run, r"Setting intra_op_num_threads to ([1-9]\d*)")
    # Only the command, if it was saved with the output, names the model and the provider.
    provider = field(run, rf"{_COMMAND}(?:.* )?-e (\w+)")
    backend = field(run, rf"{_COMMAND}.*backend_(?:path|type)\|(?:\S*/)?(?:lib)?(?:Qnn)?(\w+)")
    ran = delegated(provider, backend) if provider else Ran(None)
    return Benchmark(
        path,
        NAME,
        _statistics(run),
        model=field(run, rf"{_COMMAND}.*?(\S+\.(?:onnx|ort))\b"),
        unit=ran.unit,
        threads=int(threads) if threads else None,
        notes=ran.notes if threads else (*ran.notes, _ALL_CORES),
        delegate=ran.delegate,
        load_s=figure(run, r"Session creation time cost: ?# s"),
        first_inference_s=figure(run, r"First inference time cost: ?# ms", 1e-3),
    )


def _statistics(run: list[LogLine]) -> Statistics:
    average = field(run, _AVERAGE)
    if not average:
        raise BadLog(
            "a run ends before its `Average inference time cost`, so it failed or the log is cut "
            "short; save all of the output",
            run[-1].number,
        )
    requests = field(run, r"Total (?:inference requests|iterations): ?(\d+)")
    statistics = Statistics(float(average) / 1000, int(requests) if requests else None)
    if not first(run, r"\bRuns: ?\d|Min Latency"):
        return statistics

    def latency_s(name: str) -> float:
        seconds = figure(run, rf"\b{name} Latency(?::| is) ?# ?s")
        if seconds is None:
            text = f"the statistics end before `{name} Latency`; save all of the output"
            raise BadLog(text, run[-1].number)
        return seconds

    return statistics._replace(
        min_s=latency_s("Min"),
        max_s=latency_s("Max"),
        percentiles_s=tuple((rank, latency_s(f"P{rank}")) for rank in _PERCENTILES),
    )
