"""The price of work on a machine, in seconds and joules."""

import math
from dataclasses import dataclass

import numpy as np

from devices.counts import Counts
from devices.kernels import Kernels, Threads
from devices.language import passes_s
from devices.specs.language import TokenRates
from devices.specs.machine import Cold, Cpu, Machine, Preparation

CPU = "cpu"
_COOLING_LEVELS = 16
_REMEMBERED_COSTS = 4096
_REMEMBERED_MACHINES = 16


@dataclass(slots=True)
class Cost:
    """What one step takes."""

    seconds: float
    unit_j: float
    """In the unit that runs it."""
    storage_j: float
    unit: str = CPU
    heat_share: float = 1.0
    """Of `unit_j`, what counts against the unit's limit of heat."""

    def times(self, share: float) -> "Cost":
        """The cost of that share of the step."""
        seconds = self.seconds * share
        return Cost(
            seconds, self.unit_j * share, self.storage_j * share, self.unit, self.heat_share
        )


class NoSuchUnit(ValueError):
    """A step names a unit that its machine does not have."""


def core_power(cpu: Cpu, clock_hz: float) -> float:
    """The watts of one running core, interpolated between the clock steps."""
    clocks_hz = [step.clock_hz for step in cpu.steps]
    return float(np.interp(clock_hz, clocks_hz, [step.power_w for step in cpu.steps]))


class Processor:
    """A machine at work. `processor[work]` is the cost of some work, which it remembers.

    A model's kernels run on the machine's `unit`, and all else on its CPU.
    """

    def __init__(self, machine: Machine, unit: str | None = None) -> None:
        self.machine = machine
        self.unit = unit or (CPU if machine.unit == "best" else machine.unit)
        cpu = machine.cpu
        top = cpu.steps[-1]
        self._stretch = 1.0
        core_w = top.power_w
        if machine.clock_hz is not None:
            stall = machine.compute.stall
            self._stretch = stall + (1 - stall) * top.clock_hz / machine.clock_hz
            core_w = core_power(cpu, machine.clock_hz)
        self.one_core_w = cpu.active_w + core_w
        self._all_cores_w = cpu.active_w + _cores_w(machine, core_w)
        self._threads = Threads.of(machine)
        self._message_s = self._stretch * machine.compute.message_s
        self._message_byte_s = self._stretch * machine.compute.message_byte_s
        self._kernels: Kernels | None = None
        self._costs: dict[Counts, Cost] = {}
        self._by_id: dict[int, tuple[Counts, Cost]] = {}
        """Most steps pass the very same work each time, and its id is far quicker than its hash."""
        self._named: dict[str, Processor] = {}
        self._cooled: dict[int, Processor] = {0: self} if machine.cold else {}

    def on(self, unit: str) -> "Processor":
        """This machine, for a step that names its unit."""
        if unit not in self._named:
            if unit not in self.machine.units:
                has = ", ".join(self.machine.units)
                text = f"a step asks for the unit {unit!r}, but this machine has only: {has}"
                raise NoSuchUnit(text)
            if unit == self.unit == CPU:
                return self
            kind = Processor if unit == CPU else _Offloading
            self._named[unit] = kind(self.machine, unit)
        return self._named[unit]

    def after(self, idle_s: float) -> "Processor":
        """This processor as it runs after a pause."""
        cold = self.machine.cold
        if not cold:
            return self
        level = round(_COOLING_LEVELS * min(idle_s / cold.after_s, 1))
        if level not in self._cooled:
            self._cooled[level] = _Cooled(self.machine, cold, level / _COOLING_LEVELS)
        return self._cooled[level]

    def __getitem__(self, work: Counts) -> Cost:
        known = self._by_id.get(id(work))
        if known:
            return known[1]
        if len(self._by_id) > _REMEMBERED_COSTS:
            self._by_id.clear()
            self._costs.clear()
        cost = self._costs.get(work)
        if cost is None:
            if not (min(work) >= 0 and sum(work) < math.inf):
                text = f"the counts of a step's work must be finite, and zero or more: {work}"
                raise ValueError(text)
            cost = self._costs[work] = self._price(work)
        self._by_id[id(work)] = work, cost  # holding the work keeps its id from being reused
        return cost

    def timed(self, work: Counts, seconds: float) -> Cost:
        """The cost of work that really took this long, at the power that its price implies."""
        priced = self[work]
        if not priced.seconds:
            return Cost(seconds, seconds * self.one_core_w, 0.0)
        scale = seconds / priced.seconds
        joules = priced.unit_j * scale, priced.storage_j * scale
        return Cost(seconds, *joules, priced.unit, priced.heat_share)

    def message_s(self, size: int, http: bool, opening: bool) -> float:
        """The time on one core to send or receive a message, and to connect first if `opening`."""
        seconds = self._message_s + size * self._message_byte_s
        if http:
            seconds += self._stretch * self.machine.compute.http_s
        if opening:
            seconds += self._stretch * self.machine.compute.connect_s
        return seconds

    def _price(self, work: Counts) -> Cost:
        if work.passes:
            return self._price_passes(work)
        storage = self.machine.storage
        serial_s = self._serial_s(work) + self._preparing_s(work)
        parallel_s = self._parallel_s(work)
        read_s = self._read_s(work.read_bytes)
        storage_s = read_s + work.syncs * storage.sync_s
        seconds = serial_s + storage_s + parallel_s
        joules = (serial_s + read_s) * self.one_core_w + parallel_s * self._all_cores_w
        storage_j = storage_s * storage.power_w
        if not has_kernels(work):
            return Cost(seconds, joules, storage_j)
        self._kernels = self._kernels or self._new_kernels()
        kernels = self._kernels.cost(work)
        slowdown = self.machine.model_slowdown
        seconds += slowdown * kernels.seconds
        return Cost(seconds, joules + slowdown * kernels.joules, storage_j, self.unit)

    def _price_passes(self, work: Counts) -> Cost:
        rates: TokenRates | None = getattr(self.machine.language, self.unit, None)
        if rates is None:
            raise NoSuchUnit(f"the {self.unit} of {self.machine.title} has no language rates")
        seconds = self.machine.model_slowdown * passes_s(rates, work, self.machine.gpus)
        return Cost(seconds, seconds * rates.power_w, 0.0, self.unit, rates.heat_share)

    def _new_kernels(self) -> Kernels:
        machine = self.machine
        rates = machine.rates_on(self.unit)
        if self.unit != CPU:
            powers_w = {precision: one.power_w or 0.0 for precision, one in rates.items()}
            return Kernels(rates, powers_w, Threads())
        # A CPU's stated power is that of one core at the top clock. Others scale it as the steps do.
        top_w = machine.cpu.active_w + machine.cpu.steps[-1].power_w
        scale = self._all_cores_w / top_w if top_w else machine.threads
        powers_w = {
            precision: self._all_cores_w if one.power_w is None else one.power_w * scale
            for precision, one in rates.items()
        }
        return Kernels(rates, powers_w, self._threads, self._stretch)

    def _serial_s(self, work: Counts) -> float:
        rates = self.machine.compute
        return self._stretch * (
            rates.step_s
            + work.values * rates.value_s
            + work.sigmoids * rates.sigmoid_s
            + work.converted * rates.convert_s
            + work.printed * rates.print_s
            + work.parsed * rates.parse_s
            + work.objects * rates.object_s
        )

    def _preparing_s(self, work: Counts) -> float:
        preparation: Preparation | None = getattr(self.machine.loading, self.unit, None)
        if preparation is None:
            return 0.0
        fixed_s = work.preparations * preparation.fixed_s
        return self._stretch * (fixed_s + work.prepared_bytes * preparation.byte_s)

    def _parallel_s(self, work: Counts) -> float:
        rates = self.machine.compute
        loops_s = work.macs * rates.mac_s * self._threads.share_of_time(None)
        seconds = self._stretch * (loops_s + work.seconds - work.kernel_seconds)
        uncached_bytes = work.weight_bytes - rates.cache_bytes
        if rates.memory_rate_bytes_per_s and uncached_bytes > 0:
            seconds += uncached_bytes / rates.memory_rate_bytes_per_s
        return seconds

    def _read_s(self, size: float) -> float:
        if not size:
            return 0.0
        storage = self.machine.storage
        seconds = storage.latency_s
        if storage.rate_bytes_per_s:
            seconds += size / storage.rate_bytes_per_s
        uncached_bytes = size - self.machine.compute.cache_bytes
        if storage.overflow_rate_bytes_per_s and uncached_bytes > 0:
            seconds += uncached_bytes / storage.overflow_rate_bytes_per_s
        return seconds


def has_kernels(work: Counts) -> bool:
    """Whether some of the work is a model's tuned kernels."""
    counts = work.kernel_macs, work.kernel_weights, work.kernel_outputs, work.kernel_seconds
    return any(counts)


def _cores_w(machine: Machine, core_w: float) -> float:
    """The power of the cores that the threads take, if one of the fastest draws `core_w`."""
    top_w = machine.cpu.steps[-1].power_w
    watts = core_w * machine.threads
    for cluster in machine.cpu.clusters_of(machine.threads):
        if cluster.power_w is not None and top_w:
            watts += cluster.cores * core_w * (cluster.power_w / top_w - 1)
    return watts


class _Offloading(Processor):
    """An accelerator that a step has named. It takes the step's arithmetic and stated time too."""

    def _price(self, work: Counts) -> Cost:
        offloaded = work._replace(
            macs=0,
            weight_bytes=0,
            kernel_macs=work.kernel_macs + work.macs,
            kernel_seconds=work.seconds,
        )
        return super()._price(offloaded)


class _Cooled(Processor):
    """Part of the way from a machine's warm costs to its cold ones."""

    def __init__(self, machine: Machine, cold: Cold, share: float) -> None:
        super().__init__(machine)
        changes = {"compute": cold.compute, "storage": cold.storage}
        self._cold = Processor(machine.model_copy(update=changes))
        self._share = share

    def _mixed(self, warm: float, cold: float) -> float:
        return warm + self._share * (cold - warm)

    def _price(self, work: Counts) -> Cost:
        warm = super()._price(work)
        cold = self._cold[work]
        return Cost(
            seconds=self._mixed(warm.seconds, cold.seconds),
            unit_j=self._mixed(warm.unit_j, cold.unit_j),
            storage_j=self._mixed(warm.storage_j, cold.storage_j),
            unit=warm.unit,
            heat_share=warm.heat_share,
        )

    def message_s(self, size: int, http: bool, opening: bool) -> float:
        warm_s = super().message_s(size, http, opening)
        return self._mixed(warm_s, self._cold.message_s(size, http, opening))


_recent: dict[int, Processor] = {}


def processor_of(machine: Machine) -> Processor:
    """The cases of a sweep mostly share their machines, and so can share what is already priced."""
    # A processor holds on to its machine, so the machine's id is not reused.
    if id(machine) not in _recent:
        if len(_recent) >= _REMEMBERED_MACHINES:
            _recent.clear()
        _recent[id(machine)] = Processor(machine)
    return _recent[id(machine)]
