"""Settles where one side runs a layered model, and what each layer takes there."""

from collections.abc import Sequence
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


class Unplaced(NamedTuple):
    """What is known of a model before it is placed."""

    counts: Sequence[Work]
    """Of each layer."""
    precision: Precision | None
    """The one that the scenario states, if it does."""
    weight_bytes: float = 0
    reloads: bool = False
    """Whether the device loads it for each inference."""

    @property
    def main_precision(self) -> Precision:
        """The one in which most of the work is done."""
        shares = precisions_in(total(self.counts))
        return self.precision or max(shares, key=shares.__getitem__)


class Placement(NamedTuple):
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


def placed(
    source: Model, side: Side, model: Unplaced, times_s: Sequence[float | None]
) -> Placement:
    """`times_s` are those of the layers that were timed on this side's machine."""
    machine: Machine = getattr(source.scenario, side)
    if machine.unit != "best":
        return _on_unit(source, side, machine, model, times_s)
    # Layers that were timed say nothing of another unit.
    is_timed = any(time_s is not None for time_s in times_s)
    units = [unit for unit in machine.units if _can_run(machine, unit, model) and not is_timed]
    candidates = [
        _on_unit(source, side, machine.model_copy(update={"unit": unit}), model, times_s)
        for unit in units or ["cpu"]
    ]
    by_energy = side == "device" and source.spec.objective == "energy"
    price = _energy_j if by_energy else _time_s

    def with_reload(one: Placement) -> Placement:
        load = loading_work(model.weight_bytes, is_timed=one.is_load_timed)
        return one._replace(works=[load, *one.works]) if model.reloads and side == "device" else one

    return min(candidates, key=lambda one: price(with_reload(one)))


def _time_s(placement: Placement) -> float:
    return Processor(placement.machine)[total(placement.works)].seconds


def _energy_j(placement: Placement) -> float:
    cost = Processor(placement.machine)[total(placement.works)]
    return cost.unit_j + cost.seconds * placement.machine.awake_w


def _can_run(machine: Machine, unit: Unit, model: Unplaced) -> bool:
    """A float model that states no precision runs in whichever float the unit has."""
    offered = machine.rates_on(unit)
    if model.precision or model.main_precision == "int8":
        return model.main_precision in offered
    return "fp32" in offered or "fp16" in offered


def _on_unit(
    source: Model,
    side: Side,
    machine: Machine,
    model: Unplaced,
    times_s: Sequence[float | None],
) -> Placement:
    warm = _warm(source, side, machine, model, times_s)
    if (side, source.which) != ("device", "model"):
        return warm
    timed = with_timed_load(source.scenario, warm.machine, warm.precision, model.weight_bytes)
    return warm._replace(machine=timed, is_load_timed=True) if timed else warm


def _warm(
    source: Model,
    side: Side,
    machine: Machine,
    model: Unplaced,
    times_s: Sequence[float | None],
) -> Placement:
    assert machine.unit != "best"
    offered = machine.rates_on(machine.unit)
    if not offered:
        text = f"the {machine.unit} of {machine.title} has rates only for language models; use cpu"
        raise SettingError(f"{side}.unit", text)
    wanted = model.main_precision
    precision = stand_in(wanted, offered)
    works = [
        counts if time_s is None else timed_work(time_s, wanted)
        for counts, time_s in zip(model.counts, times_s, strict=True)
    ]
    all_timed = None not in times_s
    known = measured_time(
        source.scenario,
        machine,
        model.counts,
        wanted,
        stated=bool(model.precision),
        which=source.which,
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
        return Placement(machine, wanted, works, "measured", 1)
    if known and known.is_exact:
        return Placement(machine, wanted, _shared_out(known.seconds, works, machine), "measured", 1)
    if all_timed:
        return Placement(machine, wanted, works, "measured", 1)
    if (side == "server" or source.runs_on_device) and not is_in_fp16:
        _check(source, side, machine, model)
    if known:
        works = _shared_out(known.seconds, works, machine)
        return Placement(machine, precision, works, "scaled", known.factor)
    whole = total(model.counts)
    is_plain = whole.macs + whole.values > whole.kernel_macs
    factor = _PLAIN_ERROR if is_plain else error_of(offered[precision], whole)
    return Placement(machine, precision, works, "counts", factor)


def _check(source: Model, side: Side, machine: Machine, model: Unplaced) -> None:
    assert machine.unit != "best"
    is_counted = any(counts.kernel_macs for counts in model.counts)
    on_cpu = machine.unit == "cpu"
    uses_fp32 = on_cpu and stand_in(model.main_precision, machine.rates_on("cpu")) == "fp32"
    if is_counted and uses_fp32 and machine.compute.kernel_mac_s is None:
        raise SettingError(
            f"{side}.compute.kernel_mac",
            "a layered model needs this time; give it, or make the file with `profiler calibrate`",
        )
    # A server can hold the model in another precision, and a CPU can run any ONNX file.
    may_differ = side == "server" or (on_cpu and not model.precision)
    if not (may_differ or _can_run(machine, machine.unit, model)):
        raise SettingError(
            f"{source.which}.precision" if model.precision else "device.unit",
            f"the {machine.unit} of {machine.title} has no {model.main_precision}; "
            f"{machine.offers()}",
        )


def _shared_out(seconds: float, works: Sequence[Work], machine: Machine) -> list[Work]:
    """A whole model's time, divided among its layers as their prices are."""
    processor = Processor(machine)
    fixed_s = processor[Work(kernel_outputs=1e-9)].seconds
    prices_s = [max(processor[work].seconds - fixed_s, 0) for work in works]
    whole_s = sum(prices_s)
    shares = [price_s / whole_s if whole_s else 1 / len(works) for price_s in prices_s]
    mix = precisions_in(total(works))
    precision = max(mix, key=mix.__getitem__)
    return [timed_work(seconds * share, precision) for share in shares]
