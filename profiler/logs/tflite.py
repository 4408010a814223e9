"""TFLite's and LiteRT's `benchmark_model`, as it prints in a shell or through logcat."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from devices.specs.kernels import Unit
from profiler.logs.lines import NUMBER, Line, first, lines_of
from profiler.logs.records import BadLog, Benchmark, OperatorTime, Statistics

NAME = "TFLite's benchmark_model"
_LOGCAT = re.compile(r"^.{0,80}?\b[VDIWEF][ /] *tflite\w* *(?:\( *\d+\))? *:")
_SUMMARY = re.compile(
    rf"[Ii]nference timings in us:.*(?:Inference \(avg\)|no stats|, Inference): *({NUMBER})"
)
_COUNTS = re.compile(r"(?<!\): )\bcount=\d+ (?:first|curr)=")
_OPENING = re.compile(
    r"STARTING!|Min num runs:|Num threads:|Graph: \[|Loaded model|Replacing \d|Running benchmark"
)
_REPLACED = re.compile(r"Replacing (\d+)(?: out of (\d+))? node\(s\) with delegate \((.+?)\)")
_APPLIED = re.compile(
    r"[Aa]pplied (\w+) delegate(?:\.|$|, and the model graph will be (completely|partially))"
)
_UNITS: dict[str, Unit] = {"gpu|metal": "gpu", "hexagon|qnn|edgetpu|neuron": "npu"}
_ON_THE_CPU = re.compile(r"xnnpack|flex", re.IGNORECASE)
_PERCENTILES = {"p5": 5, "median": 50, "p95": 95}
_US = 1e-6


def recognises(head: str) -> bool:
    """Whether this is the start of its log."""
    marks = ("nference timings in us:", "Running benchmark for at least", "STARTING!", "Graph: [")
    return any(mark in head for mark in marks)


def read(path: Path) -> list[Benchmark]:
    """Each run of the tool in the file."""
    return [_benchmark(path, run) for run in _runs(lines_of(path))]


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    run: list[Line] = []
    is_over = False
    has_begun = False
    for line in lines:
        is_summary = bool(_SUMMARY.search(line.text))
        opens = bool(is_summary or _OPENING.search(line.text) or _COUNTS.search(line.text))
        if (is_over and opens) or (has_begun and "STARTING!" in line.text):
            yield run
            run = []
            is_over = False
        has_begun = has_begun or opens
        is_over = is_over or is_summary
        run.append(line)
    yield run


def _benchmark(path: Path, run: list[Line]) -> Benchmark:
    statistics = _statistics(run)
    graph = first(run, r"Graph: \[(.+)\]") or first(run, r"Loaded model (.+)")
    threads = first(run, r"(?:Num threads|#threads used for CPU inference): \[([1-9]\d*)\]")
    size = first(run, rf"input model file size \(MB\): ({NUMBER})")
    unit, notes = _unit(run)
    operators = _operators(run)
    if operators is None:
        notes.append("Its operator profile is cut short, as logcat does to long messages.")
    return Benchmark(
        path,
        NAME,
        statistics,
        model=re.split(r"[/\\]", graph[1].strip())[-1] if graph else None,
        unit=unit,
        threads=int(threads[1]) if threads else None,
        operators=operators or (),
        notes=tuple(notes),
        file_bytes=float(size[1]) * 1e6 if size else None,
    )


def _statistics(run: list[Line]) -> Statistics:
    """The first line of counts is the warm-up's, so only one that has the final mean is taken."""
    summary = first(run, _SUMMARY)
    if not summary:
        raise BadLog(
            "a run ends before its line of `Inference timings in us`, so it failed or the log is "
            "cut short; save all of the output, or remove that run",
            run[-1].number,
        )
    mean_s = float(summary[1]) * _US
    counted = [line for line in run if _COUNTS.search(line.text)]
    if not counted:
        return Statistics(mean_s)
    pairs = re.findall(rf"(\w+)=({NUMBER})", counted[-1].text)
    times_s = {key: float(value) * _US for key, value in pairs}
    if not math.isclose(times_s.get("avg", times_s.get("curr", 0)), mean_s, rel_tol=1e-3):
        raise BadLog(
            "these counts and the `Inference timings` below them disagree, so the log is cut "
            "short; save all of the output",
            counted[-1].number,
        )
    percentiles = [(rank, times_s[key]) for key, rank in _PERCENTILES.items() if key in times_s]
    return Statistics(
        mean_s,
        runs=int(float(dict(pairs)["count"])),
        std_s=times_s.get("std"),
        min_s=times_s.get("min"),
        max_s=times_s.get("max"),
        percentiles_s=tuple(percentiles),
    )


def _unit(run: list[Line]) -> tuple[Unit | None, list[str]]:
    """The flags say only what was asked for. What ran is in the delegates' own lines."""
    for line in run:
        replaced = _REPLACED.search(line.text)
        if replaced and int(replaced[1]) and not _ON_THE_CPU.search(replaced[3]):
            taken, nodes, name = replaced.groups()
            is_partial = taken != nodes if nodes else first(run, "will be partially executed")
            share = f"{taken} of the {nodes} nodes" if nodes else "a part of the model"
            return _delegated(name, share if is_partial else None)
    for line in run:
        applied = _APPLIED.search(line.text)
        if applied and not _ON_THE_CPU.search(applied[1]):
            share = "a part of the model"
            return _delegated(applied[1], share if applied[2] == "partially" else None)
    if not first(run, "Loaded model|Initialized session"):
        return None, []
    asked = first(run, r"Use (gpu|NNAPI|nnapi|Hexagon|hexagon|CoreML) ?: \[1\]")
    if asked:
        return "cpu", [f"It asked for {asked[1]}, but no delegate took the model: the CPU ran it."]
    return "cpu", []


def _delegated(name: str, share: str | None) -> tuple[Unit | None, list[str]]:
    units = (unit for mark, unit in _UNITS.items() if re.search(mark, name, re.IGNORECASE))
    unit = next(units, None)
    notes = [] if unit else [f"The delegate {name} ran it, on a unit of its own choice."]
    if share:
        notes.append(
            f"{name} ran only {share}, and the CPU the rest. The time covers both, "
            "but its energy is counted as if one unit did it all."
        )
    return unit, notes


def _operators(run: list[Line]) -> tuple[OperatorTime, ...] | None:
    """The first `Run Order` of the regular runs, or None if logcat has cut it short."""
    starts = [place for place, line in enumerate(run) if "Operator-wise Profiling" in line.text]
    if not (starts or first(run, "Profiling Info for")):
        return ()
    profile = run[starts[0] :] if starts else []
    if not first(profile, "nodes observed"):
        if any(_LOGCAT.match(line.text) for line in run):
            return None
        raise BadLog("the operator profile is cut short; save all of the output", run[-1].number)
    columns: list[str] = []
    operators = []
    for line in profile:
        text = _LOGCAT.sub("", line.text).strip().removeprefix("INFO: ")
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
