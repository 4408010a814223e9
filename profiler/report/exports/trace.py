"""A trace in the JSON Trace Event format, for Perfetto: steps are slices, and power a counter."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from profiler.engine.timeline import Inference, power_levels
from profiler.report.exports.folder import writing

_TRACKS_APART = 100_000
"""Between the ids of a process's threads, which no other process may have."""


class TraceWriter:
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
        free_s = [0.0]
        """When each track's latest inference ends. Slices on one track must not overlap."""
        for inference in inferences:
            ended = (track for track, end_s in enumerate(free_s) if end_s <= inference.start_s)
            track = next(ended, len(free_s))
            thread = self._processes + track * _TRACKS_APART
            if track == len(free_s):
                free_s.append(0.0)
                self._event("M", "thread_name", tid=thread, args={"name": f"steps {track + 1}"})
            free_s[track] = inference.end_s
            facts = {
                "number": inference.number,
                "latency_s": inference.latency_s,
                "energy_j": inference.energy_j,
                "failure": inference.failure,
            }
            known = {key: value for key, value in facts.items() if value is not None}
            self._slice("inference", inference.start_s, inference.end_s, tid=thread, args=known)
            for step in inference.steps:
                self._slice(step.name, step.start_s, step.end_s, tid=thread)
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
def trace_file(path: Path) -> Iterator[TraceWriter]:
    """Open a trace that takes its name only when it is whole."""
    with writing(path) as file:
        file.write('{"traceEvents":[\n')
        yield TraceWriter(file)
        file.write("\n]}\n")
