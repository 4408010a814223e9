"""What a machine file says about the tuned kernels that run layered models, unit by unit."""

from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat
from typing_extensions import override

from devices.specs.base import BadKey, Count, Spec
from devices.specs.units import Clock, Power, Share, Time

Unit = Literal["cpu", "gpu", "npu"]
Precision = Literal["fp32", "fp16", "int8"]
UNITS: tuple[Unit, ...] = get_args(Unit)
PRECISIONS: tuple[Precision, ...] = get_args(Precision)
ErrorFactor = Annotated[float, Field(ge=1, le=100)]
UNKNOWN_ERROR = 2.0
"""Rates whose error nobody has measured are taken to be right within this factor."""


class Rates(Spec):
    """Rates give the speed and the power of one processor that runs a neural network in one
    precision.

    A CPU's rates are those of its fastest core alone.
    """

    mac_s: Time
    """One multiply-add of an ordinary convolution takes this long."""
    depthwise_s: Time | None = None
    """One multiply-add of a depthwise convolution takes this long. By default it is `mac`."""
    grouped_s: Time | None = None
    """One multiply-add of any other grouped convolution takes this long. By default it is `mac`."""
    dense_s: Time | None = None
    """One multiply-add of a matrix product, as in a transformer, takes this long. By default it is
    `mac`.
    """
    weight_s: Time = 0
    """Reading one weight takes this long."""
    streamed_s: Time = 0
    """Each multiply-add of a matrix by one vector, as in a decoder's step, takes this much longer.

    It uses each value once, so no arithmetic hides the wait for memory.
    """
    output_s: Time = 0
    """Writing one activation takes this long."""
    dense_output_s: Time = 0
    """Each value that a matrix product writes takes this much longer, on one thread.

    This pays for what a transformer does between products: normalising, GELU, softmax and
    transposing.
    """
    head_s: Time = 0
    """Each separate product in attention takes this fixed time. A head has two in each window."""
    call_s: Time = 0
    """Each run of the model, or of a part of it, takes this fixed time."""
    prunes: bool = False
    """With `true`, the compiler leaves out the filters and channels of a TFLite file's int8
    convolutions whose weights are all zero.
    """
    parallel: Share | None = None
    """A CPU's threads divide this share of the time of convolutions. By default, `compute.scaling`
    decides what threads gain.
    """
    dense_parallel: Share | None = None
    """Threads divide this share of the time of matrix products. By default it is `parallel`."""
    grouped_parallel: Share | None = None
    """Threads divide this share of the time of grouped convolutions. By default it is `parallel`.
    """
    memory_parallel: Share | None = None
    """Threads divide this share of the time spent on weights and activations. By default it is
    `parallel`.
    """
    power_w: Power | None = None
    """The processor and its memory draw this power while it runs. A GPU or an NPU needs this key. A
    CPU draws the power of its top clock step by default.
    """
    mac_draw: NonNegativeFloat = 1
    """During multiply-adds, the processor draws this multiple of `power`."""
    weight_draw: NonNegativeFloat = 1
    """While it reads weights, the processor draws this multiple of `power`."""
    output_draw: NonNegativeFloat = 1
    """While it writes activations, the processor draws this multiple of `power`."""
    call_draw: NonNegativeFloat = 1
    """During the fixed time of a run, the processor draws this multiple of `power`."""
    pace: PositiveFloat = 1
    """This factor corrects the rates when a blackbox's measured time is scaled from one machine to
    another.
    """
    error: ErrorFactor = UNKNOWN_ERROR
    """Nine in ten real times lie within this factor of the estimate, among models that were left
    out of the fit.
    """
    dense_error: ErrorFactor | None = None
    """This takes the place of `error` when matrix products are more than a fifth of a model's
    work, as in a transformer.
    """


class CoreCluster(Spec):
    """A cluster is a group of cores that have the same design and the same top clock."""

    name: str = ""
    """The cores have this design, such as Cortex-A76."""
    cores: Count
    """The cluster has this many cores."""
    clock_hz: Clock
    """This is the top clock of these cores."""
    slowdown: Annotated[float, Field(ge=1, le=1000)] = 1
    """One of these cores takes this many times as long as one of the fastest cores."""
    power_w: Power | None = None
    """Each of these cores draws this power while it runs. By default it draws that of `cpu.steps`.
    """


class Accelerator(Spec):
    """A GPU or an NPU has rates for each precision that it supports, and needs at least one."""

    name: str = ""
    """This is the name of the processor."""
    fp32: Rates | None = None
    """These are its rates in 32-bit floating point."""
    fp16: Rates | None = None
    """These are its rates in 16-bit floating point."""
    int8: Rates | None = None
    """These are its rates in 8-bit integers."""

    @override
    def check(self) -> None:
        if not self.rates():
            raise ValueError("give the rates of one precision at least: fp32, fp16 or int8")
        for precision, rates in self.rates().items():
            if rates.power_w is None:
                raise BadKey(precision, "give its `power`, such as 2 W")

    def rates(self) -> dict[Precision, Rates]:
        """By precision, for those that it has."""
        return {name: getattr(self, name) for name in PRECISIONS if getattr(self, name)}
