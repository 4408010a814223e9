"""Settles where one side runs a layered model, and what each layer takes there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from devices.kernels import error_of, precisions_in, stand_in
from devices.processor import Processor
from devices.specs.kernels import Precision, Unit
from devices.specs.machine import Machine
from profiler.models.layered.measurements import has_fp16, measured_time, with_timed_load
from profiler.models.model import Model
from profiler.models.setup import Side
from profiler.scenario.problems import SettingError
from protocol.host import Work
from protocol.layered.model import loading_work, timed_work, total

Method = Literal["measured", "scaled", "counts"]

_PLAIN_ERROR = 3.0
"""Plain loops have no fitted error. This is the range that the catalogue assumes for their rates."""


@dataclass(frozen=True)
class Placement:
    """One side's way to run the model."""

    machine: Machine
    """Its `unit` is never `best`."""
    precision: Precision
    """That of the rates which price it."""
    works: Sequence[Work]
    """Of each layer."""
    method: Method
    factor: float
    """Nine in ten real times are within this factor of the price."""
    is_load_timed: bool = False
    """Whether the machine's `loading` is from a measurement, which includes the read."""
    fixed: Precision | None = None
    """The model's own precision, unless each unit may run it in the float that it has."""

    @cached_property
    def power_path(self) -> str:
        """Where the machine's file has the power at which it runs the model."""
        unit = self.machine.unit
        rates = self.machine.rates_on(unit)
        # A time that was measured may be in a precision for which the unit has no rates.
        priced = self.precision if self.precision in rates else next(iter(rates))
        return (
            "cpu.steps" if rates[priced].power_w is None else f"{rates_prefix(unit, priced)}power"
        )


def rates_prefix(unit: str, precision: str) -> str:
    """What the paths of these rates start with, in a machine's file."""
    return "compute.kernel_" if (unit, precision) == ("cpu", "fp32") else f"{unit}.{precision}."


def main_precision(counts: Sequence[Work]) -> Precision:
    """The one in which most of the work is done."""
    shares = precisions_in(total(counts))
    return max(shares, key=shares.__getitem__)


class Placer(NamedTuple):
    """What is known of a model on one side, before it is placed there."""

    source: Model
    side: Side
    counts: Sequence[Work]
    times_s: Sequence[float | None]
    """Both are of each layer. A time is None unless it was taken on this side's machine."""
    precision: Precision
    is_stated: bool
    """Whether the scenario asks for that precision."""
    weight_bytes: float

    def placement(self) -> Placement:
        """On the machine's unit, or on the best one that can run it."""
        machine: Machine = getattr(self.source.scenario, self.side)
        if machine.unit != "best":
            return self._on(machine)
        # Layers that were timed say nothing of another unit.
        is_timed = any(time_s is not None for time_s in self.times_s)
        units = [unit for unit in machine.units if self._can_run(machine, unit) and not is_timed]
        machines = [machine.model_copy(update={"unit": unit}) for unit in units or ["cpu"]]
        return min(map(self._on, machines), key=self._price)

    def _price(self, placement: Placement) -> float:
        """Its time, or on the device whatever the objective is."""
        spec = self.source.spec
        works = placement.works
        if self.side == "device" and spec.weights == "reload":
            works = [loading_work(self.weight_bytes, is_timed=placement.is_load_timed), *works]
        cost = Processor(placement.machine)[total(works)]
        if self.side == "device" and spec.objective == "energy":
            return cost.unit_j + cost.seconds * placement.machine.awake_w
        return cost.seconds

    def _can_run(self, machine: Machine, unit: Unit) -> bool:
        """A float model that states no precision runs in whichever float the unit has."""
        offered = machine.rates_on(unit)
        if self.is_stated or self.precision == "int8":
            return self.precision in offered
        return "fp32" in offered or "fp16" in offered

    def _on(self, machine: Machine) -> Placement:
        is_fixed = self.is_stated or self.precision == "int8"
        warm = replace(self._warm(machine), fixed=self.precision if is_fixed else None)
        if (self.side, self.source.which) != ("device", "model"):
            return warm
        timed = with_timed_load(
            self.source.scenario, warm.machine, warm.precision, self.weight_bytes
        )
        return replace(warm, machine=timed, is_load_timed=True) if timed else warm

    def _warm(self, machine: Machine) -> Placement:
        assert machine.unit != "best"
        source = self.source
        offered = machine.rates_on(machine.unit)
        if not offered:
            text = (
                f"the {machine.unit} of {machine.title} has rates only for language models; use cpu"
            )
            raise SettingError(source.unit_path if self.side == "device" else "server.unit", text)
        wanted = self.precision
        precision = stand_in(wanted, offered)
        works = [
            counts if time_s is None else timed_work(time_s, wanted)
            for counts, time_s in zip(self.counts, self.times_s, strict=True)
        ]
        known = measured_time(
            source.scenario,
            machine,
            self.counts,
            wanted,
            stated=self.is_stated,
            which=source.which,
            path=f"{source.path}.measured",
        )
        # A unit may have no rates for the fp16 that it was timed in.
        is_in_fp16 = bool(known and known.precision == "fp16" and has_fp16(machine))
        if is_in_fp16 and machine.unit == "cpu":
            wanted = precision = "fp16"
        if known and known.spread:
            machine = machine.model_copy(update={"spread": known.spread})
        if known and known.layers_s:
            scale = known.seconds / sum(known.layers_s)
            works = [timed_work(time_s * scale, wanted) for time_s in known.layers_s]
        elif known and known.is_exact:
            works = _shared_out(known.seconds, works, machine)
        if (known and known.is_exact) or None not in self.times_s:
            return Placement(machine, wanted, works, "measured", 1)
        if (self.side == "server" or source.runs_on_device) and not is_in_fp16:
            self._check(machine)
        if known:
            works = _shared_out(known.seconds, works, machine)
            return Placement(machine, precision, works, "scaled", known.factor)
        whole = total(self.counts)
        is_plain = whole.macs + whole.values > whole.kernel_macs
        factor = _PLAIN_ERROR if is_plain else error_of(offered[precision], whole)
        return Placement(machine, precision, works, "counts", factor)

    def _check(self, machine: Machine) -> None:
        assert machine.unit != "best"
        is_counted = any(counts.kernel_macs for counts in self.counts)
        on_cpu = machine.unit == "cpu"
        uses_fp32 = on_cpu and stand_in(self.precision, machine.rates_on("cpu")) == "fp32"
        if is_counted and uses_fp32 and machine.compute.kernel_mac_s is None:
            raise SettingError(
                f"{self.side}.compute.kernel_mac",
                "a layered model needs this time; give it, or make the file with `profiler calibrate`",
            )
        # A server can hold the model in another precision, and a CPU can run any ONNX file.
        may_differ = self.side == "server" or (on_cpu and not self.is_stated)
        if not (may_differ or self._can_run(machine, machine.unit)):
            raise SettingError(
                f"{self.source.path}.precision" if self.is_stated else self.source.unit_path,
                f"the {machine.unit} of {machine.title} has no {self.precision}; {machine.offers()}",
            )


def _shared_out(seconds: float, works: Sequence[Work], machine: Machine) -> list[Work]:
    """A whole model's time, divided among its layers as their prices are."""
    processor = Processor(machine)
    fixed_s = processor[Work(kernel_outputs=1e-9)].seconds
    prices_s = [max(processor[work].seconds - fixed_s, 0) for work in works]
    whole_s = sum(prices_s)
    shares = [price_s / whole_s if whole_s else 1 / len(works) for price_s in prices_s]
    precision = main_precision(works)
    return [timed_work(seconds * share, precision) for share in shares]
