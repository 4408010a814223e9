"""The JSON file that onnxruntime writes when profiling is on."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from profiler.logs.delegates import Ran, delegated, unit_named
from profiler.logs.records import BadLog, Benchmark, OperatorTime, Statistics

NAME = "onnxruntime's profile JSON"
_MOST_BYTES = 200_000_000
_SUFFIX = "_kernel_time"
_LOADING = ("model_loading_uri", "model_loading_array", "session_initialization")
_INTEGER = re.compile(r"QLinear(Conv|MatMul)|QGemm|Integer|DynamicQuantizeMatMul")
_OVERHEAD = "Profiling slows a model a little, most of all one with many small nodes."
_US = 1e-6


class _TraceEvent(NamedTuple):
    name: str
    start_us: float
    length_us: float
    kind: str
    provider: str
    threads: int | None


def recognises(head: str) -> bool:
    """Whether this is the start of such a file."""
    return head.lstrip().startswith("[") and bool(re.search(r'"cat"\s*:\s*"(Session|Node)"', head))


def read(path: Path) -> list[Benchmark]:
    """The session's runs. The first is cold, and is kept apart."""
    events = _events(path)
    runs = sorted((one for one in events if one.name == "model_run"), key=lambda one: one.start_us)
    if len(runs) < 2:
        raise BadLog("it has no warm run, as the first is cold; profile several runs")
    warm = runs[1:]
    ended_us = warm[-1].start_us + warm[-1].length_us
    kernels = (one for one in events if one.name.endswith(_SUFFIX))
    nodes = [one for one in kernels if warm[0].start_us <= one.start_us <= ended_us]
    times_s = tuple(run.length_us * _US for run in warm)
    operators = _operators(nodes, len(warm))
    ran = _ran(nodes)
    benchmark = Benchmark(
        path,
        NAME,
        Statistics(fmean(times_s), len(times_s), times_s=times_s),
        unit=ran.unit,
        threads=max((node.threads for node in nodes if node.threads), default=None),
        precision="int8" if any(_INTEGER.search(one.kind) for one in operators) else None,
        operators=operators,
        notes=(_OVERHEAD, *ran.notes),
        delegate=ran.delegate,
        load_s=sum(one.length_us for one in events if one.name in _LOADING) * _US or None,
        first_inference_s=runs[0].length_us * _US,
    )
    return [benchmark]


def _events(path: Path) -> list[_TraceEvent]:
    if path.stat().st_size > _MOST_BYTES:
        raise BadLog(f"it is over the limit of {_MOST_BYTES // 10**6} MB; profile fewer runs")
    try:
        return [_event(one) for one in json.loads(path.read_bytes()) if "dur" in one]
    except json.JSONDecodeError as error:
        text = "the JSON is broken or cut short; end the profiling before you copy the file"
        raise BadLog(text, error.lineno) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BadLog("it is not a list of events, each with a name, ts and dur") from None


def _event(event: dict[str, Any]) -> _TraceEvent:
    arguments = event.get("args") or {}
    pool = arguments.get("thread_scheduling_stats")
    return _TraceEvent(
        name=str(event["name"]),
        start_us=float(event["ts"]),
        length_us=float(event["dur"]),
        kind=str(arguments.get("op_name", "")),
        provider=str(arguments.get("provider", "")).removesuffix("ExecutionProvider"),
        threads=1 + len(pool.get("sub_threads", ())) if isinstance(pool, dict) else None,
    )


def _operators(nodes: list[_TraceEvent], runs: int) -> tuple[OperatorTime, ...]:
    totals_us: defaultdict[tuple[str, str], float] = defaultdict(float)
    for node in nodes:
        totals_us[node.name.removesuffix(_SUFFIX), node.kind] += node.length_us
    return tuple(OperatorTime(*key, total_us * _US / runs) for key, total_us in totals_us.items())


def _ran(nodes: list[_TraceEvent]) -> Ran:
    providers = Counter(node.provider for node in nodes if node.provider)
    names = [name for name, _ in providers.most_common()]
    if not names:
        return Ran(None)
    name = next((name for name in names if unit_named(name) != "cpu"), names[0])
    return delegated(name, part="a part of the model" if len(names) > 1 else None)
