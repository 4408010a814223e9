"""A trace in the JSON Trace Event format, for Perfetto: steps are slices, and power a counter."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from profiler.engine.timeline import Inference, power_levels
from profiler.report.exports.folder import writing


class Trace:
    """Each phone of each row is a process, since a counter belongs to one."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._processes = 0
        self._separator = ""

    def add(self, name: str, inferences: list[Inference]) -> None:
        """Add one phone's inferences, as a process of this name."""
        self._processes += 1
        self._event("M", "process_name", args={"name": name})
        self._event("M", "thread_name", args={"name": "steps"})
        for inference in inferences:
            facts = {
                "number": inference.number,
                "latency_s": inference.latency_s,
                "energy_j": inference.energy_j,
                "failure": inference.failure,
            }
            known = {key: value for key, value in facts.items() if value is not None}
            self._slice("inference", inference.start_s, inference.end_s, args=known)
            for step in inference.steps:
                self._slice(step.name, step.start_s, step.end_s)
        pulses = [pulse for inference in inferences for pulse in inference.pulses]
        for time_ns, watts in power_levels(pulses):
            self._event("C", "power", ts=time_ns / 1e3, args={"W": watts})

    def _slice(self, name: str, start_s: float, end_s: float, **more: object) -> None:
        start_ns = round(start_s * 1e9)
        end_ns = round(end_s * 1e9)
        self._event("X", name, ts=start_ns / 1e3, dur=(end_ns - start_ns) / 1e3, **more)

    def _event(self, phase: str, name: str, **more: object) -> None:
        event = {"ph": phase, "name": name, "pid": self._processes, "tid": self._processes, **more}
        line = json.dumps(event, separators=(",", ":"), allow_nan=False)
        self._file.write(self._separator + line)
        self._separator = ",\n"


@contextmanager
def trace_file(path: Path) -> Iterator[Trace]:
    """Open a trace that takes its name only when it is whole."""
    with writing(path) as file:
        file.write('{"traceEvents":[\n')
        yield Trace(file)
        file.write("\n]}\n")
