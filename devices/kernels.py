"""The time and energy of a model's tuned kernels, on one unit of a machine."""

from collections.abc import Mapping
from typing import NamedTuple

from devices.counts import Counts
from devices.specs.kernels import Precision, Rates
from devices.specs.machine import Machine

_STAND_INS: dict[Precision, tuple[Precision, ...]] = {
    "fp32": ("fp32", "fp16", "int8"),
    "fp16": ("fp16", "fp32", "int8"),
    "int8": ("int8", "fp16", "fp32"),
}
_USUAL_FAN_IN = 400
"""A vision transformer's multiply-adds for each value written: 160 in LeViT, 740 in ViT-B."""
_PRODUCTS_SHARE = 0.2
"""Between DETR's 13%, whose time is a CNN's, and SegFormer's 35%, whose time is not."""


class KernelCost(NamedTuple):
    """What the kernels of one step take."""

    seconds: float
    joules: float


class Threads(NamedTuple):
    """The cores that a machine's threads take, fastest first."""

    number: int = 1
    slowdown: float = 1.0
    """That of the slowest among them."""
    scaling: float = 1.0
    """What each further thread adds, where the rates do not say what share is parallel."""

    @classmethod
    def of(cls, machine: Machine) -> "Threads":
        """Those of a machine's CPU."""
        clusters = machine.cpu.clusters_of(machine.threads)
        slowdown = max((cluster.slowdown for cluster in clusters), default=1.0)
        return cls(machine.threads, slowdown, machine.compute.scaling)

    def share_of_time(self, parallel: float | None) -> float:
        """The time on these cores, as a share of that on the fastest alone.

        A runtime gives each thread an equal part, so all wait for the slowest core.
        """
        if self.number == 1:
            return 1.0
        if parallel is None:
            speed_up = 1 + (self.number - 1) * self.scaling
            parallel = (1 - 1 / speed_up) / (1 - 1 / self.number)
        return 1 - parallel + parallel * self.slowdown / self.number


def stand_in(wanted: Precision, offered: Mapping[Precision, Rates]) -> Precision:
    """The precision that prices a model: its own, or else the nearest that the unit has."""
    return next(precision for precision in _STAND_INS[wanted] if precision in offered)


class Phases(NamedTuple):
    """The seconds that some kernels spend on each kind of count."""

    macs_s: float
    weights_s: float
    outputs_s: float
    call_s: float

    def at_full_power_s(self, rates: Rates) -> float:
        """The time at the unit's `power` that takes as much energy as these."""
        return (
            self.macs_s * rates.mac_draw
            + self.weights_s * rates.weight_draw
            + self.outputs_s * rates.output_draw
            + self.call_s * rates.call_draw
        )


def counted_s(rates: Rates, work: Counts, threads: Threads) -> float:
    """The time of some kernels' counts, at the top clock."""
    return sum(phases_of(rates, work, threads))


def is_like_transformer(work: Counts) -> bool:
    """Whether much of a model's work is matrix products, with which its time is harder to tell.

    A matrix times one vector, as in a decoder's step, is not dense: it uses each weight once.
    """
    return work.kernel_dense + work.kernel_weights > work.kernel_macs * _PRODUCTS_SHARE


def error_of(rates: Rates, work: Counts) -> float:
    """The price over and times this factor are the 5th and 95th percentile of the real time."""
    return _or(rates.dense_error, rates.error) if is_like_transformer(work) else rates.error


def dense_outputs(work: Counts) -> float:
    """The values that matrix products write: as counted, or else as in a usual transformer."""
    return work.kernel_dense_outputs or work.kernel_dense / _USUAL_FAN_IN


def phases_of(rates: Rates, work: Counts, threads: Threads) -> Phases:
    """The parts of `counted_s`."""
    special = work.kernel_depthwise + work.kernel_grouped + work.kernel_dense
    skipped = work.kernel_pruned if rates.prunes else 0
    convolutions_s = (work.kernel_macs - special - skipped) * rates.mac_s
    convolutions_s += work.kernel_depthwise * _or(rates.depthwise_s, rates.mac_s)
    grouped_s = work.kernel_grouped * _or(rates.grouped_s, rates.mac_s)
    dense_s = work.kernel_dense * _or(rates.dense_s, rates.mac_s) + work.kernel_heads * rates.head_s
    reading_s = work.kernel_weights * rates.weight_s + work.kernel_streamed * rates.streamed_s

    def threaded(seconds: float, parallel: float | None) -> float:
        return seconds * threads.share_of_time(rates.parallel if parallel is None else parallel)

    is_counted = work.kernel_macs or work.kernel_weights or work.kernel_outputs
    return Phases(
        macs_s=threaded(convolutions_s, rates.parallel)
        + threaded(grouped_s, rates.grouped_parallel)
        + threaded(dense_s, rates.dense_parallel),
        weights_s=threaded(reading_s, rates.memory_parallel),
        outputs_s=threaded(work.kernel_outputs * rates.output_s, rates.memory_parallel)
        + dense_outputs(work) * rates.dense_output_s,
        call_s=rates.call_s * (work.kernel_calls or 1) if is_counted else 0.0,
    )


def precisions_in(work: Counts) -> dict[Precision, float]:
    """The share of some kernels' work that is in each precision."""
    whole = work.kernel_macs + work.kernel_seconds
    if not whole:
        return {"fp32": 1.0}
    half = min(work.kernel_fp16 / whole, 1.0)
    narrow = min(work.kernel_int8 / whole, 1.0)
    shares: dict[Precision, float] = {"fp32": 1 - half - narrow, "fp16": half, "int8": narrow}
    return {precision: share for precision, share in shares.items() if share > 1e-12}


class Kernels:
    """Prices kernels on one unit.

    `stretch` is how much a lower clock lengthens them. `power_w` gives what the unit draws.
    """

    def __init__(
        self,
        rates: Mapping[Precision, Rates],
        power_w: Mapping[Precision, float],
        threads: Threads,
        stretch: float = 1.0,
    ) -> None:
        self._rates = rates
        self._power_w = power_w
        self._threads = threads
        self._stretch = stretch

    def cost(self, work: Counts) -> KernelCost:
        """A model in several precisions pays for each by its share of the multiply-adds."""
        seconds = 0.0
        joules = 0.0
        for wanted, share in precisions_in(work).items():
            precision = stand_in(wanted, self._rates)
            rates = self._rates[precision]
            phases = phases_of(rates, work, self._threads)
            drawing_s = phases.at_full_power_s(rates) + work.kernel_seconds
            seconds += share * self._stretch * (sum(phases) + work.kernel_seconds)
            joules += share * self._stretch * drawing_s * self._power_w[precision]
        return KernelCost(seconds, joules)


def _or(given: float | None, default: float) -> float:
    return default if given is None else given
