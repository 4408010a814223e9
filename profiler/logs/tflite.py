"""TFLite's and LiteRT's `benchmark_model`, and LiteRT's `litert-benchmark`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from profiler.logs.delegates import Ran, delegated, unit_named
from profiler.logs.lines import NUMBER, LogLine, field, figure, first, lines_of
from profiler.logs.records import BadLog, Benchmark, OperatorTime, Statistics

NAME = "TFLite's benchmark_model"
_MARKS = (
    "nference timings in us:",
    "Running benchmark for at least",
    "Inference (avg):",
    "benchmark_litert_model",
)
_TIMINGS = r"[Ii]nference timings in us:.*(?:Inference \(avg\)|no stats|, Inference): *#"
_RESULT = re.compile(r"nference timings in us:|Model initialization:|Inference \(avg\): \S+ ms")
_COUNTS = re.compile(r"(?<!\): )\bcount=\d+ (?:first|curr)=")
_START = re.compile(r"STARTING!|benchmark_litert_model: Model: ")
_GRAPH = re.compile(
    r"(?:Graph: \[|Loaded model |Loading model from: |litert_model: Model: )(.+?)\]?$"
)
_OPENING = re.compile(r"Min num runs:|Num threads:|Replacing \d|Running benchmark|Use \w+ ?: \[")
_SETTING = re.compile(r"[A-Za-z#][\w -]*: \[.+\]$")
_NO_EFFECT = re.compile(
    r"runs|graph|threads|verbose|profil|available|memory|file|: \[.*\] \[", re.IGNORECASE
)
_REPLACED = re.compile(r"Replacing ([1-9]\d*)(?: out of (\d+))? node\(s\) with delegate \((.+?)\)")
_APPLIED = re.compile(
    r"[Aa]pplied (\w+) delegate(?:\.|$|, and the model graph will be (?:completely|partially))"
)
_NOT_REGISTERED = {
    "gpu": "GPU accelerator could not be loaded",
    "npu": "NPU accelerator could not be loaded|Failed to apply compiler plugins",
}
_PERCENTILES = {"p5": 5, "median": 50, "p95": 95}
_US = 1e-6
_MS = 1e-3
_ROUNDING_S = 0.01 * _MS


def recognises(text: str) -> bool:
    """Whether this is a part of its log."""
    return any(mark in text for mark in _MARKS)


def read(path: Path) -> list[Benchmark]:
    """Each run of the tool in the file. A model goes by its file's name, unless two share one."""
    found = [_benchmark(path, run) for run in _runs(lines_of(path, recognises))]
    names = {one.model: re.split(r"[/\\]", one.model)[-1] for one in found if one.model}
    if len(set(names.values())) < len(names):
        return found
    return [one._replace(model=names.get(one.model or "")) for one in found]


def _runs(lines: list[LogLine]) -> Iterator[list[LogLine]]:
    run: list[LogLine] = []
    results: set[str] = set()
    has_begun = False
    for line in lines:
        result = _RESULT.search(line.text)
        kind = result[0].partition(":")[0] if result else None
        opens = any(mark.search(line.text) for mark in (_START, _GRAPH, _OPENING, _COUNTS))
        if (results and opens) or kind in results or (has_begun and _START.search(line.text)):
            yield run
            run = []
            results = set()
        if kind:
            results.add(kind)
        has_begun = has_begun or opens or bool(kind)
        run.append(line)
    yield run


def _benchmark(path: Path, run: list[LogLine]) -> Benchmark:
    statistics = _statistics(run)
    graph = field(run, _GRAPH)
    threads = field(run, r"(?:Num threads|#threads used for CPU inference): \[?([1-9]\d*)")
    ran = _ran(run)
    operators = _operators(run)
    notes = list(ran.notes)
    if operators is None:
        notes.append("Its operator profile is cut short, as logcat does to long messages.")
    flags = (found[0] for line in run if (found := _SETTING.search(line.text)))
    return Benchmark(
        path,
        NAME,
        statistics,
        model=graph and graph.strip(),
        unit=ran.unit,
        threads=int(threads) if threads else None,
        operators=operators or (),
        notes=tuple(notes),
        file_bytes=figure(run, r"input model file size \(MB\): #", 1e6)
        or figure(run, r"Model size: # MB", 2**20),
        delegate=ran.delegate,
        settings=tuple(flag for flag in flags if not _NO_EFFECT.search(flag)),
        load_s=figure(run, r"timings in us:.*Init: #", _US)
        or figure(run, r"Model initialization: # ms", _MS),
        first_inference_s=figure(run, r"First inference: #", _US)
        or figure(run, r"Warmup \(first\): # ms", _MS)
        or figure(run, r"(?<!\): )\bcount=\d+ (?:first|curr)=#", _US),
        signature=field(run, r"Signature to run: \[(.+)\]"),
        input_shapes=_input_shapes(run),
    )


def _input_shapes(run: list[LogLine]) -> tuple[tuple[str, tuple[int, ...]], ...]:
    names = field(run, r"Input layers: \[(.+)\]")
    shapes = field(run, r"Input shapes: \[(\d{1,9}(?:[,:]\d{1,9})*)\]")
    if not (names and shapes):
        return ()
    sizes = (tuple(map(int, shape.split(","))) for shape in shapes.split(":"))
    return tuple(zip(names.split(","), sizes, strict=False))


def _statistics(run: list[LogLine]) -> Statistics:
    """The first line of counts is the warm-up's, so only one that has the final mean is taken."""
    mean_s = figure(run, _TIMINGS, _US) or figure(run, r"Inference \(avg\): # ms", _MS)
    if mean_s is None:
        raise BadLog(
            "a run ends before its `Inference (avg)`, so it failed or the log is cut short; "
            "save all of the output, or remove that run",
            run[-1].number,
        )
    counted = [line for line in run if _COUNTS.search(line.text)]
    if counted:
        pairs = re.findall(rf"(\w+)=({NUMBER})", counted[-1].text)
        times_s = {key: float(value) * _US for key, value in pairs}
        runs = figure(counted[-1:], "count=#")
        counted_s = times_s.get("avg", times_s.get("curr", 0))
        if not math.isclose(counted_s, mean_s, rel_tol=1e-3, abs_tol=_ROUNDING_S):
            raise BadLog(
                "these counts and the `Inference (avg)` below them disagree, so the log is cut "
                "short; save all of the output",
                counted[-1].number,
            )
        mean_s = counted_s
    else:
        block = "".join(f"{line.text}\n" for line in run)
        pairs = re.findall(rf"Inference \((\w+)\): ({NUMBER})(?: ms|(?<=\.\d\d)\n)", block)
        times_s = {key: float(value) * _MS for key, value in pairs}
        runs = figure(run, r"Inference \(avg\): \S+ ms \(# runs")
    percentiles = [(rank, times_s[key]) for key, rank in _PERCENTILES.items() if key in times_s]
    return Statistics(
        mean_s,
        runs=int(runs) if runs else None,
        std_s=times_s.get("std"),
        min_s=times_s.get("min"),
        max_s=times_s.get("max"),
        percentiles_s=tuple(percentiles),
    )


def _ran(run: list[LogLine]) -> Ran:
    """The flags say only what was asked for. What ran is in the delegates' own lines."""
    is_partial = first(run, "will be partially executed|Fully accelerated: False")
    some = "a part of the model" if is_partial else None
    parts: dict[str, str | None] = {}
    replaced = [found.groups() for line in run if (found := _REPLACED.search(line.text))]
    for taken, nodes, name in sorted(replaced, key=lambda groups: -int(groups[0])):
        part = f"{taken} of the {nodes} nodes" if nodes else some
        parts.setdefault(name, None if taken == nodes else part)
    for line in run:
        if applied := _APPLIED.search(line.text):
            parts.setdefault(applied[1], some)
    if first(run, "Restored original execution plan"):
        parts = {}
    for name, part in parts.items():
        if unit_named(name) != "cpu":
            return delegated(name, _backend(run, name), part)

    flag = first(run, r"(?i)Use (gpu|npu|nnapi|hexagon|coreml) ?: \[1\]|Accelerators: ([GN]PU)")
    asked = (flag[1] or flag[2]).lower() if flag else None
    # LiteRT 2 names its delegates only in a verbose log, but always says when it lacks one.
    if asked in _NOT_REGISTERED and not replaced and first(run, "Model initialization:"):
        is_dispatched = asked == "npu" and first(run, r"dispatch\w*\.cc")
        if is_dispatched or not first(run, _NOT_REGISTERED[asked]):
            return delegated(f"LiteRT's {asked.upper()} accelerator", part=some)
    if not (parts or first(run, "Loaded model|Initialized session|Accelerators: ")):
        return Ran(None)
    note = f"It asked for {asked}, but no delegate took the model: the CPU ran it."
    return Ran("cpu", next(iter(parts), None), (note,) if asked else ())


def _backend(run: list[LogLine], delegate: str) -> str | None:
    """What a delegate that can use several units was told to use."""
    if "nnapi" in delegate.lower():
        return field(run, r"(?i)accelerator name: \[([^\]]+)\]")
    told = field(run, r"delegate options: \[.*\bbackend(?:_type|s)? ?[:=] ?(\w+)")
    if told or unit_named(delegate):
        return told
    return field(run, r"delegate path: \[(?:.*/)?(.+)\]")


def _operators(run: list[LogLine]) -> tuple[OperatorTime, ...] | None:
    """The first `Run Order` of the regular runs, or None if logcat has cut it short."""
    starts = [place for place, line in enumerate(run) if "Operator-wise Profiling" in line.text]
    if not (starts or first(run, "Profiling Info for")):
        return ()
    profile = run[starts[0] :] if starts else []
    if not first(profile, "nodes observed"):
        if any(line.process is not None for line in run):
            return None
        raise BadLog("the operator profile is cut short; save all of the output", run[-1].number)
    columns: list[str] = []
    operators = []
    for line in profile:
        text = line.text.removeprefix("INFO: ")
        if not columns:
            columns = re.findall(r"\[(.+?)\]", text) if "[avg ms]" in text else []
            continue
        if "=====" in text:
            break
        row = re.fullmatch(rf"(.*?\S)\s+((?:{NUMBER}%?\s+){{{len(columns) - 2}}})(\S.*)", text)
        if row:
            cells = dict(zip(columns[1:], row[2].split(), strict=False))
            seconds = float(cells["avg ms"]) / 1000 * float(cells.get("times called", 1))
            name = re.sub(r"^\[|\]?:\d+$", "", row[3])
            operators.append(OperatorTime(name, row[1], seconds))
    return tuple(operators)
