"""Runs of `benchmark_model` on a phone, each with its time and, if it is metered, its energy."""

import math
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from devices.specs.kernels import Unit
from profiler.base.errors import RunError
from profiler.base.outputs import write_file, writing_to
from profiler.calibration.android.phone import AdbPhone
from profiler.calibration.android.rails import Rails, Unmetered, added_j, between, read_rails
from profiler.logs import tflite
from profiler.logs.records import BadLog, Benchmark
from profiler.models.layered.graph import model_of
from profiler.scenario.kinds.layered import TfliteModel
from protocol.layered.tflite.bundles import model_bytes
from protocol.layered.tflite.files import TfliteFile
from protocol.layered.tflite.inputs import names_of

_DELEGATES = {"cpu": [], "gpu": ["--use_gpu=true"], "npu": ["--use_nnapi=true"]}
_IDLE_S = 5
_METERED_S = 8
_NO_RAILS = (
    "the phone shows no power rails, and the battery's current is no meter. "
    "Pixels from the 6 on have rails, which may need `adb root`"
)


class Failed(RunError):
    """A run gave no time that can be used. Others still may."""


class PhoneJob(NamedTuple):
    """One model, to be run in one way."""

    path: str
    """In the scenario: `model`, or that of a stage."""
    model: TfliteModel
    unit: Unit
    threads: int

    @property
    def name(self) -> str:
        """That of the model's file."""
        return Path(self.model.member or self.model.file).name

    def __str__(self) -> str:
        return f"{self.name} on the {self.unit}"


class PhoneTiming(NamedTuple):
    """What a job gave."""

    job: PhoneJob
    benchmark: Benchmark
    energy_j: float | None = None
    """Of one inference, above idle."""
    unmetered: str = "the run was cut short"
    """Why it has no energy."""


@dataclass
class PhoneBench:
    """A phone that has the tool. `runs` grows as they finish, so a lost phone loses none."""

    phone: AdbPhone
    tool: str
    logs: Path
    keep_hot: bool
    runs: list[PhoneTiming]

    def measure(self, job: PhoneJob) -> None:
        """Time a job, and then meter it."""
        _, content = model_bytes(job.model.file, job.model.member)
        graph = self.phone.push(content, "model.tflite")
        command = [self.tool, f"--graph={graph}", *_flags(job)]
        heat = self.phone.cool()
        self._check_heat(job, heat)
        before = read_rails(self.phone)
        timed = self._timed(job, command, "")
        # The time is kept from here on, unless the phone proves to have been hot.
        self.runs.append(PhoneTiming(job, timed))
        after = read_rails(self.phone)
        if heat := self.phone.sign_of_heat() or heat:
            self.runs.pop()
            self._check_heat(job, heat)
            warning = f"Warning: the phone was hot ({heat}), so a cool one is quicker than this."
            timed = timed._replace(notes=(*timed.notes, warning))
            self.runs.append(PhoneTiming(job, timed, None, "the phone was hot"))
            return
        try:
            energy_j = self._energy_j(job, command, timed, between(before, after))
            self.runs[-1] = PhoneTiming(job, timed, energy_j)
        except (Unmetered, Failed) as reason:
            self.runs[-1] = PhoneTiming(job, timed, None, str(reason))

    def _check_heat(self, job: PhoneJob, heat: str | None) -> None:
        if heat and not self.keep_hot:
            raise Failed(
                f"{job} has no time, as the phone was hot: {heat}. Let it cool and turn off its "
                "battery saver, or take such a time with --keep-hot"
            )

    def _timed(self, job: PhoneJob, command: list[str], suffix: str) -> Benchmark:
        reply = self.phone.run(shlex.join(command))
        log = self.logs / f"{job.path}-{job.unit}-{job.threads}{suffix}.log"
        with writing_to(self.logs):
            self.logs.mkdir(exist_ok=True)
        write_file(log, reply.text)
        try:
            found = [] if reply.status else tflite.read(log)
        except (BadLog, IndexError):  # the latter, if it printed nothing
            found = []
        if not found:
            last = reply.text.strip().rpartition("\n")[2]
            raise Failed(
                f"benchmark_model could not time {job} (status {reply.status}: {last[:200]}). "
                f"See {log}. The tool must be built for Android, and for this phone's processor"
            )
        timed = found[-1]
        unit = timed.unit or (job.unit if timed.delegate else "cpu")
        return timed._replace(model=job.name, unit=unit, threads=job.threads)

    def _energy_j(self, job: PhoneJob, command: list[str], timed: Benchmark, short: Rails) -> float:
        if not short:
            raise Unmetered(_NO_RAILS)
        if timed.unit != job.unit:
            raise Unmetered("the delegate fell back")
        before = read_rails(self.phone)
        self.phone.run(f"sleep {_IDLE_S}")
        idle = between(before, read_rails(self.phone))
        first = timed.statistics.runs or 0
        count = first + math.ceil(_METERED_S / (timed.statistics.mean_s or 1))
        before = read_rails(self.phone)
        again = self._timed(job, [*command, f"--num_runs={count}"], "-metered")
        long = between(before, read_rails(self.phone))
        if heat := self.phone.sign_of_heat():
            raise Unmetered(f"the phone grew hot while it was metered ({heat})")
        further = (again.statistics.runs or 0) - first
        if not first or further <= 0 or not idle.keys() == short.keys() == long.keys():
            raise Unmetered("a longer run could not be compared with the first")
        return added_j(job.unit, idle, short, long) / further


def _flags(job: PhoneJob) -> list[str]:
    spec = job.model
    flags = [f"--num_threads={job.threads}", *_DELEGATES[job.unit]]
    if spec.signature:
        flags.append(f"--signature_to_run_for={spec.signature}")
    if spec.dims:
        file = TfliteFile(spec.file, spec.member)
        signature = file.signature(spec.signature)
        names = names_of(file, signature)
        main = file.subgraphs[signature.subgraph]
        source = model_of(spec).source
        bound = {name: one.shape for name, one in source.graph.inputs.items()}
        bound |= {name: value.shape for name, value in source.fixed.items()}
        shapes = [bound.get(names[index], main.slots[index].shape) for index in main.inputs]
        flags += [
            "--input_layer=" + ",".join(main.slots[index].name for index in main.inputs),
            "--input_layer_shape=" + ":".join(",".join(map(str, shape)) for shape in shapes),
        ]
    return flags
