"""`model.measured`: a time from one machine, used there or scaled to another."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import ValidationError

from devices import catalogue
from devices.kernels import error_of, stand_in
from devices.processor import Processor
from devices.specs.base import Source
from devices.specs.kernels import Precision, Rates
from devices.specs.machine import Loading, Machine, Preparation
from profiler.base.errors import InputError
from profiler.models.layered.spreads import spread_of
from profiler.scenario.kinds.layered import Measurement
from profiler.scenario.overlay import covers, entry
from profiler.scenario.problems import SettingError, from_validation, from_value_error
from profiler.scenario.schema import Scenario
from protocol.host import Work
from protocol.layered.model import in_precision, loading_work, scaled, total

TYPICAL = Work(kernel_macs=600e6, kernel_depthwise=10e6, kernel_weights=5e6, kernel_outputs=4.5e6)
"""A mid-sized mobile vision network. It stands for a model whose counts are not known."""

LIKE_ERROR = 1.5
"""The error of a time that is scaled between machines, on the same unit and in one precision.

`make validate ARGS=ranges` prints the least that models with no counts call for.
"""
UNLIKE_ERROR = 4.1
"""The same, when it is also scaled to another unit or precision."""
_TIMED_LOAD = Source(basis="measured", source="The load under model.measured")
_SCALED_LOAD = Source(basis="assumed", source="Scaled from another phone's load", range=(0.4, 2.5))
_BEFORE_FP16 = re.compile(r"Krait|Kryo 2\d\d|Cortex-A(7|9|15|17|35|53|57|72|73)\b")


class KnownTime(NamedTuple):
    """The whole model's time on a machine, at its top clock."""

    seconds: float
    is_exact: bool
    """Whether it was measured just so, and not scaled."""
    factor: float
    precision: Precision
    """That of the time."""
    spread: tuple[float, ...] = ()
    """Equally likely times, of which only the ratios count."""
    layers_s: tuple[float, ...] = ()
    """The layers' own times, if they were measured just so."""


class _RunsOn(NamedTuple):
    """One way to run a model."""

    machine: Machine
    precision: Precision

    @property
    def is_microcontroller(self) -> bool:
        """It has neither the kernels nor the caches of other machines."""
        return self.machine.wearable and self.machine.flash_bytes is not None

    def distance_to(self, other: "_RunsOn") -> tuple[bool, ...]:
        """Sorts by how poorly a time under this setting predicts one under the other."""
        on_cpu = self.machine.unit == "cpu"
        return (
            self.is_microcontroller != other.is_microcontroller,
            self.machine.unit != other.machine.unit,
            self.precision != other.precision,
            self.machine.base_name != other.machine.base_name,
            on_cpu and self.machine.threads != other.machine.threads,
        )

    @property
    def rates(self) -> Rates:
        offered = self.machine.rates_on(self.machine.unit)
        return offered[stand_in(self.precision, offered)]

    def price_s(self, counts: Work) -> float:
        """A CPU that has fp16, but no rates for it, is halfway between fp32 and int8."""
        processor = Processor(self.machine)
        is_between = self.precision == "fp16" and _has_unrated_fp16(self.machine)
        precisions = ("fp32", "int8") if is_between else (self.precision,)
        prices_s = [processor[in_precision(counts, one)].seconds for one in precisions]
        return math.sqrt(math.prod(prices_s)) if is_between else prices_s[0]

    def typical_taking(self, seconds: float) -> Work:
        """The typical network, resized to take this long here, as a call's cost does not grow."""
        call_s = self.rates.call_s
        growing_s = self.price_s(TYPICAL) - call_s
        size = beyond_call_s(seconds / self.rates.pace, call_s) / growing_s if growing_s else 1
        return scaled(TYPICAL, size)


class _Timed(NamedTuple):
    setting: _RunsOn
    entry: Measurement


def beyond_call_s(seconds: float, call_s: float) -> float:
    """The part of a measured time that grows with the model. It is a quarter at the least."""
    return max(seconds - call_s, seconds / 4)


def measured_time(
    scenario: Scenario,
    machine: Machine,
    counts: Sequence[Work],
    precision: Precision,
    *,
    stated: bool,
    which: str = "model",
    path: str = "model.measured",
) -> KnownTime | None:
    """From the measurements that are most like this way to run the model, if there are any.

    `stated` says whether the scenario asks for the precision, which is otherwise the unit's choice.
    """
    measured: Sequence[Measurement] = getattr(scenario, which).measured
    if not measured:
        return None
    at_top_clock = machine.model_copy(update={"clock_hz": None})
    timings = [
        _timing(scenario, f"{path}.{index}", one, precision) for index, one in enumerate(measured)
    ]
    target = _RunsOn(at_top_clock, precision if stated else _chosen(precision, machine, timings))
    least = min(timing.setting.distance_to(target) for timing in timings)
    nearest = [timing for timing in timings if timing.setting.distance_to(target) == least]
    # Phones vary alike, but neither a phone nor a server says how the other varies.
    server = scenario.server.base_name
    is_server = machine.base_name == server
    alike = [one for one in nearest if (one.setting.machine.base_name == server) == is_server]
    spread = spread_of([timing.entry for timing in alike])
    if not any(least):
        mean_s = sum(timing.entry.latency_s for timing in nearest) / len(nearest)
        layers_s = _layer_times_s(nearest, len(counts), path)
        return KnownTime(mean_s, True, 1.0, target.precision, spread, layers_s)

    whole = total(counts)
    is_counted = whole.kernel_macs and in_precision(whole, "fp32") != TYPICAL
    scaled_s = []
    for setting, one in nearest:
        seconds = one.latency_s
        model = whole if is_counted else setting.typical_taking(seconds)
        source_s = setting.price_s(model)
        if not source_s:
            text = f"{setting.machine.title} takes no time, so nothing can be scaled from it"
            raise SettingError(path, text)
        pace = 1 if is_counted else target.rates.pace / setting.rates.pace
        scaled_s.append(seconds * pace * target.price_s(model) / source_s)
    other_class, other_unit, other_precision, *_ = least
    is_unlike = other_class or other_unit or other_precision
    errors = [UNLIKE_ERROR if is_unlike else LIKE_ERROR]
    errors += [target.rates.error, *(timing.setting.rates.error for timing in nearest)]
    # A transformer's time on one machine removes about half of the doubt about it on another.
    errors.append(math.sqrt(error_of(target.rates, whole)) if is_counted else 1)
    mean_s = math.prod(scaled_s) ** (1 / len(scaled_s))
    return KnownTime(mean_s, False, max(errors), target.precision, spread)


def _chosen(precision: Precision, machine: Machine, timings: Sequence[_Timed]) -> Precision:
    """A float model runs in fp16 if the unit can, and it was so timed in a way more like this."""
    usual = as_run(precision, machine)
    if usual != "fp32" or not has_fp16(machine):
        return usual

    def distance(choice: Precision) -> tuple[bool, ...]:
        target = _RunsOn(machine, choice)
        return min(timing.setting.distance_to(target) for timing in timings)

    _, other_unit, other_precision, other_machine, _ = distance("fp16")
    is_telling = not (other_unit or other_precision or (other_machine and machine.unit != "cpu"))
    return "fp16" if is_telling and distance("fp16") < distance("fp32") else usual


def _has_unrated_fp16(machine: Machine) -> bool:
    """Only ARM CPUs list their kinds of core, and those have had fp16 since ARMv8.2."""
    cores = [cluster.name or "" for cluster in machine.cpu.clusters]
    is_recent = bool(cores) and not any(map(_BEFORE_FP16.search, cores))
    return machine.unit == "cpu" and is_recent and not machine.cpu.fp16


def has_fp16(machine: Machine) -> bool:
    """Whether its unit can work in fp16."""
    return "fp16" in machine.rates_on(machine.unit) or _has_unrated_fp16(machine)


def with_timed_load(
    scenario: Scenario, machine: Machine, precision: Precision, size: float
) -> Machine | None:
    """The phone, with a `loading` that includes the read, if a cold start was timed on this kind of unit.

    The machines' own figures divide the time between its fixed part and the `size` in bytes, and
    scale it from one phone to another.
    """
    target = _RunsOn(machine, precision)
    timings = [
        _timing(scenario, f"model.measured.{index}", one, precision)
        for index, one in enumerate(getattr(scenario.model, "measured", ()))
        if one.load_s is not None and one.unit == machine.unit
    ]
    own_s = _loading_s(machine, size)
    starts_s: dict[tuple[bool, ...], list[float]] = {}
    for setting, one in timings:
        source = setting.machine
        is_same = source.base_name == machine.base_name
        is_rated = all(getattr(each.loading, one.unit, None) for each in (source, machine))
        if is_same or (is_rated and _loading_s(source, size)):
            scale = 1 if is_same else own_s / _loading_s(source, size)
            _, _, other_precision, _, other_threads = setting.distance_to(target)
            distance = not is_same, other_precision, other_threads
            starts_s.setdefault(distance, []).append((one.cold_start_s or 0) * scale)
    if not starts_s:
        return None
    nearest = min(starts_s)
    seconds = fmean(starts_s[nearest])
    fixed_s = seconds * _loading_s(machine, 0) / own_s if own_s else seconds
    byte_s = (seconds - fixed_s) / size if size else 0
    preparation = Preparation.model_construct(fixed_s=fixed_s, byte_s=byte_s)
    loading = Loading().model_copy(update={machine.unit: preparation})
    is_scaled, *_ = nearest
    sources = {path: one for path, one in machine.sources.items() if not covers("loading", path)}
    sources[f"loading.{machine.unit}"] = _SCALED_LOAD if is_scaled else _TIMED_LOAD
    return machine.model_copy(update={"loading": loading, "sources": sources})


def _loading_s(machine: Machine, size: float) -> float:
    return loading_s(machine, loading_work(size))


def loading_s(machine: Machine, work: Work) -> float:
    """What a load takes at the top clock, beyond the cost of any step."""
    processor = Processor(machine.model_copy(update={"clock_hz": None}))
    return processor[work].seconds - processor[Work()].seconds


def _layer_times_s(timings: Sequence[_Timed], layers: int, path: str) -> tuple[float, ...]:
    profiles = [timing.entry.layers_s for timing in timings if timing.entry.layers_s]
    for times_s in profiles:
        if len(times_s) != layers:
            text = f"an entry has {len(times_s)} `layers`, but the model has {layers}; remove them"
            raise SettingError(path, text)
    return tuple(sum(times_s) / len(profiles) for times_s in zip(*profiles, strict=True))


def is_named(machine: Machine, name: str) -> bool:
    """Whether a measurement's `device` means this machine."""
    own = machine.base_name
    if name in (machine.name, own) or _is_same_file(name, own):
        return True
    return catalogue.machine_for(name) == own


def as_run(precision: Precision, machine: Machine) -> Precision:
    """A float model runs in the float that the unit has."""
    if precision == "int8":
        return precision
    nearest = stand_in(precision, machine.rates_on(machine.unit))
    return precision if nearest == "int8" else nearest


def _timing(scenario: Scenario, path: str, one: Measurement, precision: Precision) -> _Timed:
    named = named_machine(scenario, one.device, path)
    machine = changed(named, path, unit=one.unit, threads=one.threads, clock_hz=None)
    return _Timed(_RunsOn(machine, one.precision or as_run(precision, machine)), one)


def changed(machine: Machine, path: str, **changes: object) -> Machine:
    """With the settings that the scenario has under this path, which the machine must offer."""
    machine = machine.model_copy(update=changes)
    try:
        machine.check()
    except ValueError as error:
        raise from_value_error(path, error) from None
    return machine


def named_machine(scenario: Scenario, name: str, path: str) -> Machine:
    """The scenario's own machine of this name, with its changes, or else the one in a file."""
    for machine in (scenario.device, scenario.server):
        if is_named(machine, name):
            return machine
    try:
        in_catalogue = name in catalogue.entries("machines")
        modified = 0 if in_catalogue or not Path(name).is_absolute() else Path(name).stat().st_mtime
        return _read(name, modified)
    except ValidationError as error:
        raise SettingError(f"{path}.device", f"{name}: {from_validation(error, Machine)}") from None
    except (InputError, OSError) as error:
        raise SettingError(f"{path}.device", str(error).removeprefix("device: ")) from None


def _is_same_file(path: str, written: str) -> bool:
    """A machine's name is its file's as the scenario wrote it, which may be from another folder."""
    parts = [part for part in Path(written).parts if part != ".."]
    return (
        Path(path).is_absolute() and bool(parts) and list(Path(path).parts[-len(parts) :]) == parts
    )


@lru_cache(maxsize=32)
def _read(name: str, modified: float) -> Machine:
    return Machine.model_validate(entry("device", name))
