"""A machine file. One file can serve as the device and as the server."""

import math
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue, NonNegativeInt, PositiveFloat, field_validator
from typing_extensions import override

from devices.specs.base import BadKey, Count, Entry, Spec
from devices.specs.distance import Distance
from devices.specs.kernels import (
    UNITS,
    UNKNOWN_ERROR,
    Accelerator,
    CoreCluster,
    ErrorFactor,
    Precision,
    Rates,
    Unit,
)
from devices.specs.language import Api, Language
from devices.specs.units import (
    CLOCK,
    ByteRate,
    Charge,
    Clock,
    HourlyPrice,
    PositiveTime,
    Power,
    Resistance,
    Share,
    Size,
    Time,
    Voltage,
)

_LEAST_SUSTAINED_W = 1e-3


class ClockStep(Spec):
    """A clock step is one speed at which the fastest cores can run."""

    clock_hz: Clock
    """The cores run at this clock."""
    power_w: Power
    """Each running core draws this power at that clock."""


class Cpu(Spec):
    """A CPU has cores, clock steps, and rates for the precisions that it supports.

    Its rates in fp32 are the `kernel_` keys of `compute`.
    """

    cores: Count
    """The CPU has this many cores in all."""
    active_w: Power = 0
    """The CPU draws this extra power while any core runs."""
    steps: Annotated[tuple[ClockStep, ...], Field(min_length=1)]
    """This lists the clock steps of the fastest cores, slowest step first."""
    clusters: tuple[CoreCluster, ...] = ()
    """If the cores are not all alike, this lists their kinds, fastest first."""
    fp16: Rates | None = None
    """These are the CPU's rates for neural networks in 16-bit floating point."""
    int8: Rates | None = None
    """These are the CPU's rates for neural networks in 8-bit integers."""

    def clusters_of(self, threads: int) -> list[CoreCluster]:
        """The cores that so many threads take. Each cluster has only those that are used."""
        used = []
        for cluster in self.clusters:
            if threads > 0:
                used.append(cluster.model_copy(update={"cores": min(cluster.cores, threads)}))
            threads -= cluster.cores
        return used

    def describe(self) -> str:
        """Such as "8 cores (2 x Cortex-A75, 6 x Cortex-A55)"."""
        kinds = ", ".join(f"{one.cores} x {one.name or 'core'}" for one in self.clusters)
        cores = f"{self.cores} core{'s' * (self.cores != 1)}"
        return f"{cores} ({kinds})" if kinds else cores

    @field_validator("clusters")
    @classmethod
    def _fastest_first(cls, clusters: tuple[CoreCluster, ...]) -> tuple[CoreCluster, ...]:
        if any(first.slowdown > second.slowdown for first, second in pairwise(clusters)):
            raise ValueError("list the fastest cores first")
        return clusters

    @field_validator("steps")
    @classmethod
    def _rising(cls, steps: tuple[ClockStep, ...]) -> tuple[ClockStep, ...]:
        if any(low.clock_hz >= high.clock_hz for low, high in pairwise(steps)):
            raise ValueError("list each clock once, slowest first")
        return steps


class Compute(Spec):
    """These keys give the time of each kind of work, on one core at the top clock.

    The keys that start with `kernel_` are the CPU's rates for neural networks in fp32.
    """

    step_s: Time = 0
    """Each step of a strategy takes this fixed time."""
    mac_s: Time
    """One multiply-add in plain loops takes this long. An ELM runs in such loops."""
    value_s: Time = 0
    """Copying or permuting one value takes this long."""
    sigmoid_s: Time = 0
    """One sigmoid takes this long."""
    convert_s: Time = 0
    """Changing one value to or from float16 or uint8 takes this long."""
    print_s: Time = 0
    """Writing one number as JSON takes this long."""
    parse_s: Time = 0
    """Reading one number from JSON takes this long."""
    object_s: Time = 0
    """Deserialising one weight as an object takes this long. It applies with `model.format: java`.
    """
    message_s: Time = 0
    """Sending or receiving one message takes this fixed time."""
    message_byte_s: Time = 0
    """Each byte of a message adds this time."""
    http_s: Time = 0
    """A message over HTTP takes this much longer."""
    connect_s: Time = 0
    """Opening a connection takes this much of the processor's time."""
    cache_bytes: Size = 0
    """The processor's cache holds this much of the weights."""
    memory_rate_bytes_per_s: ByteRate | None = None
    """The weights that do not fit in the cache are read from memory at this rate."""
    kernel_mac_s: Time | None = None
    """One multiply-add of an ordinary convolution takes this long in tuned native kernels. A
    machine needs this key to run a neural network.
    """
    kernel_dense_s: Time | None = None
    """One multiply-add of a matrix product, as in a transformer, takes this long. By default it is
    `kernel_mac`.
    """
    kernel_weight_s: Time = 0
    """Reading one weight takes this long."""
    kernel_streamed_s: Time = 0
    """Each multiply-add of a matrix by one vector, as in a decoder's step, takes this much longer."""
    kernel_output_s: Time = 0
    """Writing one activation takes this long."""
    kernel_depthwise_s: Time | None = None
    """One multiply-add of a depthwise convolution takes this long. By default it is `kernel_mac`.
    """
    kernel_grouped_s: Time | None = None
    """One multiply-add of any other grouped convolution takes this long. By default it is
    `kernel_mac`.
    """
    kernel_dense_output_s: Time = 0
    """Each value that a matrix product writes takes this much longer, on one thread. This pays for
    what a transformer does between products.
    """
    kernel_head_s: Time = 0
    """Each separate product in attention takes this fixed time. A head has two in each window."""
    kernel_call_s: Time = 0
    """Each run of the model, or of a part of it, takes this fixed time."""
    kernel_parallel: Share | None = None
    """Threads divide this share of the time of convolutions. By default, `scaling` decides what
    threads gain.
    """
    kernel_dense_parallel: Share | None = None
    """Threads divide this share of the time of matrix products. By default it is `kernel_parallel`.
    """
    kernel_grouped_parallel: Share | None = None
    """Threads divide this share of the time of grouped convolutions. By default it is
    `kernel_parallel`.
    """
    kernel_memory_parallel: Share | None = None
    """Threads divide this share of the time spent on weights and activations. By default it is
    `kernel_parallel`.
    """
    kernel_power_w: Power | None = None
    """A core and its memory draw this power while it runs a neural network. By default it is the
    power of the top clock step.
    """
    kernel_pace: PositiveFloat = 1
    """This factor corrects the rates when a blackbox's measured time is scaled from one machine to
    another.
    """
    kernel_error: ErrorFactor = UNKNOWN_ERROR
    """Nine in ten real times lie within this factor of the estimate, among models that were left
    out of the fit.
    """
    kernel_dense_error: ErrorFactor | None = None
    """This takes the place of `kernel_error` when matrix products are more than a fifth of a
    model's work, as in a transformer.
    """
    stall: Share = 0
    """This share of the computing time does not grow when the clock is slower."""
    scaling: Share = 1
    """Each further thread adds this share of the first thread's speed."""

    def kernel_rates(self) -> Rates:
        """The CPU's rates for fp32. Without `kernel_mac`, kernels are as slow as plain loops."""
        rates = {
            name: getattr(self, f"kernel_{name}", field.default)
            for name, field in Rates.model_fields.items()
        }
        if self.kernel_mac_s is None:
            rates["mac_s"] = self.mac_s
        return Rates.model_construct(**rates)


class Storage(Spec):
    """The storage holds the model's weights and the one-time pads."""

    rate_bytes_per_s: ByteRate | None
    """The storage is read at this rate."""
    latency_s: Time = 0
    """Each read takes this fixed time."""
    overflow_rate_bytes_per_s: ByteRate | None = None
    """The part of a read that does not fit in `compute.cache` takes further time, at this rate."""
    power_w: Power = 0
    """The storage draws this power while it reads or syncs. A read also keeps one core busy."""
    sync_s: Time = 0
    """A small write that must survive a power cut takes this long. Spending a one-time pad is such
    a write.
    """


class Cold(Spec):
    """Work is slower after a pause, because the caches are empty and the core has slept."""

    after_s: PositiveTime
    """The machine is fully cold after a pause of this length. After a shorter pause, its costs lie
    between the warm ones and the cold ones.
    """
    compute: Compute
    """These times replace the machine's `compute` when it is cold."""
    storage: Storage
    """These costs replace the machine's `storage` when it is cold."""


class Preparation(Spec):
    """A runtime takes time to prepare a model for a processor, and to run it for the first time.

    That time comes on top of reading the weights, and keeps one core busy.
    """

    fixed_s: Time = 0
    """Preparing a model takes this fixed time."""
    byte_s: Time = 0
    """Each byte of the weights adds this time."""


class Loading(Spec):
    """The time to prepare a neural network depends on the processor that will run it."""

    cpu: Preparation | None = None
    """This is the time to prepare a model for the CPU."""
    gpu: Preparation | None = None
    """This is the time to prepare a model for the GPU."""
    npu: Preparation | None = None
    """This is the time to prepare a model for the NPU, if it has been compiled for that NPU before.
    """


class Heat(Spec):
    """A phone that works hard for long enough gets hot and slows itself down, which is throttling."""

    time_constant_s: PositiveTime
    """The phone warms up and cools down with this time constant."""
    sustained_w: Power
    """The phone can compute at this power indefinitely without being slowed."""
    gpu_sustained_w: Power | None = None
    """This is the power that the phone can sustain on its GPU. By default it is `sustained`."""
    npu_sustained_w: Power | None = None
    """This is the power that the phone can sustain on its NPU. By default it is `sustained`."""
    cpu_exponent: Annotated[float, Field(gt=0, le=1)] = 1
    """A hot CPU is slowed by its power over `sustained`, raised to this exponent. Under 1, it stands
    for the energy that a lower clock and voltage save.
    """

    @override
    def check(self) -> None:
        for unit, limit_w in self.limits_w().items():
            if limit_w < _LEAST_SUSTAINED_W:
                key = "sustained" if unit == "cpu" else f"{unit}_sustained"
                raise BadKey(key, "give 1 mW or more; for no throttling, set `heat: null`")

    def limits_w(self) -> dict[str, float]:
        """What it can sustain, by unit."""
        own = {"cpu": None, "gpu": self.gpu_sustained_w, "npu": self.npu_sustained_w}
        return {unit: self.sustained_w if watts is None else watts for unit, watts in own.items()}


class WifiPower(Spec):
    """The phone's Wi-Fi chip is in one of four states at a time, each with its own power.

    The Wi-Fi timers and all cellular powers belong to the link.
    """

    transmit_w: Power
    """The chip draws this power while it sends."""
    receive_w: Power
    """The chip draws this power while it receives."""
    tail_w: Power
    """The chip draws this power while it is awake and listening."""
    sleep_w: Power
    """The chip draws this power while it sleeps."""

    @override
    def check(self) -> None:
        if self.sleep_w > min(self.tail_w, self.receive_w, self.transmit_w):
            raise BadKey("sleep", "a sleeping radio cannot draw more than one that is awake")


class Battery(Spec):
    """A battery is modelled as a voltage that falls with its charge, behind an internal resistance."""

    capacity_c: Charge
    """A full battery holds this charge."""
    open_circuit_v: Annotated[tuple[Voltage, ...], Field(min_length=1)]
    """This lists the voltage with no load, at even steps of charge from full to empty."""
    resistance_ohm: Resistance = 0
    """The battery has this internal resistance."""
    cutoff_v: Voltage
    """The phone dies when the voltage falls to this."""
    charge: Share = 1
    """The battery is this full at the start of a run."""

    @override
    def check(self) -> None:
        if any(fuller < emptier for fuller, emptier in pairwise(self.open_circuit_v)):
            raise BadKey("open_circuit", "must fall from full to empty")
        if self.cutoff_v >= self.open_circuit_v[0]:
            raise BadKey("cutoff", "must be below the full battery's voltage")


class Machine(Entry):
    """A machine is a phone, a wearable, a board or a server. Its keys say how fast it is and what
    power it draws.
    """

    aliases: tuple[str, ...] = ()
    """A machine of the catalogue also goes by these names: those of its chip, and its model
    numbers. In your own file they are only a label.
    """
    wearable: bool = False
    """This marks a watch or a microcontroller, which `init` pairs with a phone over Bluetooth."""
    cpu: Cpu
    """This describes the cores and their clock steps."""
    clock_hz: Clock | None = None
    """The CPU runs at this clock, which is its top step by default. The power between two steps is
    interpolated. A GPU or an NPU is not affected.
    """
    threads: Count = 1
    """This many CPU threads share the multiply-adds of a step. They take the fastest cores first.
    """
    unit: Literal["cpu", "gpu", "npu", "best"] = "cpu"
    """This processor runs a neural network or a language model. `best` picks one, and a note in the
    results says which. For a neural network, a phone picks by `model.objective` and a server picks
    the fastest.
    """
    gpu: Accelerator | None = None
    """This gives the GPU's rates for neural networks."""
    npu: Accelerator | None = None
    """This gives the NPU's rates for neural networks."""
    compute: Compute
    """This gives the time of each kind of work on the CPU."""
    storage: Storage
    """This gives the cost of reading weights from storage."""
    language: Language | None = None
    """This gives the rates for language models. Without it, the machine cannot run one."""
    cold: Cold | None = None
    """This gives the higher costs of work that follows a pause."""
    loading: Loading | None = None
    """This gives the time to prepare a neural network. Without it, loading a model costs only the
    read from storage.
    """
    heat: Heat | None = None
    """This says when a phone throttles. A machine without it never throttles, and neither does a
    server.
    """
    memory_bytes: Size | None = None
    """The machine has this much memory. A strategy that needs more cannot win."""
    flash_bytes: Size | None = None
    """A microcontroller has this much flash. The weights must fit in it, and are used where they
    lie, with no loading. Only the activations then need `memory`.
    """
    idle_w: Power
    """The machine draws this power while it is suspended or doing nothing."""
    awake_w: Power = 0
    """The machine draws this extra power while an inference is under way, even while it waits for
    the server.
    """
    wifi: WifiPower
    """This gives the power of the Wi-Fi chip in each of its states."""
    battery: Battery | None = None
    """This describes the battery. A server that has one is each user's own phone: its energy is
    reported, nobody else queues for it, and it has no price.
    """
    distance: Distance | None = None
    """As a server, the machine is on the phone's own network (`local`), at the edge of the
    carrier's (`edge`), or in a cloud region (`region`). This sets the link's round trip, unless you
    give `link.rtt`. By default it is `region`. A phone is `local`, and so is a `desktop` that is
    reached over Wi-Fi if there is no `population`.
    """
    workers: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    """As a server, the machine handles this many requests at once."""
    queue: NonNegativeInt | None = None
    """As a server, the machine lets this many requests wait, and turns further ones away. By
    default there is no limit.
    """
    spread: tuple[PositiveFloat, ...] = ()
    """This lists equally likely times of one inference's work, in any unit, and simulated
    inferences then vary as they do. Only the ratios between them count.
    """
    price_usd_per_h: HourlyPrice | None = None
    """One such server costs you this much. The catalogue has no prices, so give your own for
    `decide`.
    """
    gpus: Annotated[int, Field(ge=1, le=1024)] = 1
    """As a server of a language model, the machine has this many GPUs. They divide the reading and
    the arithmetic, and each has the machine's `memory`.
    """
    max_batch: Annotated[int, Field(ge=1, le=100_000)] = 1
    """As a server of a language model, the machine makes at most this many answers at once."""
    batch_tokens: Count | None = None
    """As a server of a language model, the machine takes at most this many tokens in a pass, and
    reads a longer prompt in chunks. By default there is no limit.
    """
    api: Api | None = None
    """This turns the machine into a hosted service for language models. Its own speed then does not
    count.
    """
    layer_times_s: dict[str, tuple[Time, ...]] = Field(default_factory=dict)
    """`profiler calibrate` records here the time of each layer of the ONNX models that it timed on
    this machine, by the model's id and the number of threads.
    """
    calibration: dict[str, JsonValue] | None = None
    """`profiler calibrate` records here the conditions and the errors of the fit that made this
    file.
    """

    # No file has these two. A study sets them on its own copies, through `model_copy`.
    model_slowdown: ClassVar[float] = 1.0
    """A model's kernels and passes take this many times as long as they are priced."""
    crowd: ClassVar[Any] = None
    """The `Crowd` with which a phone shares this server."""

    @override
    def check(self) -> None:
        low = self.cpu.steps[0].clock_hz
        high = self.cpu.steps[-1].clock_hz
        # A clock is often quoted rounded, as 2650 MHz for 2649.6.
        if self.clock_hz is not None and not low * 0.999 <= self.clock_hz <= high * 1.001:
            raise BadKey("clock", f"this CPU runs from {CLOCK.write(low)} to {CLOCK.write(high)}")
        if self.threads > self.cpu.cores:
            raise BadKey("threads", f"{self.title} has {self.cpu.describe()}")
        if self.unit != "best" and self.unit not in self.units:
            raise BadKey("unit", f"{self.title} has no {self.unit}; {self.offers()}")

    @property
    def title(self) -> str:
        """What messages call it."""
        return self.name or "this machine"

    @property
    def noun(self) -> str:
        """What sentences call it, as the device."""
        return "wearable" if self.wearable else "phone"

    @property
    def is_personal(self) -> bool:
        """Whether, as a server, it is one user's own."""
        return self.battery is not None

    @property
    def is_phone(self) -> bool:
        """Whether it is neither a wearable nor on mains power."""
        return self.is_personal and not self.wearable

    @property
    def units(self) -> list[Unit]:
        """Those that it has."""
        for_language = self.language.priced() if self.language else {}
        return [unit for unit in UNITS if getattr(self, unit) or unit in for_language]

    @property
    def language_memory_bytes(self) -> float:
        """What a language model's weights and cache may take."""
        share = self.language.memory_share if self.language else 1
        return math.inf if self.memory_bytes is None else self.memory_bytes * share * self.gpus

    def rates_on(self, unit: str) -> dict[Precision, Rates]:
        """One unit's rates, by the precisions that it has.

        A machine that is based on `ideal` inherits free rates. Once one of a unit's precisions
        takes time, it lacks those that do not, so that no model slips through them at no cost.
        """
        given = self._given_rates(unit)
        return {precision: one for precision, one in given.items() if one.mac_s} or given

    def _given_rates(self, unit: str) -> dict[Precision, Rates]:
        if unit != "cpu":
            accelerator: Accelerator | None = getattr(self, unit)
            return accelerator.rates() if accelerator else {}
        rates: dict[Precision, Rates | None] = {
            "fp32": self.compute.kernel_rates(),
            "fp16": self.cpu.fp16,
            "int8": self.cpu.int8,
        }
        return {precision: one for precision, one in rates.items() if one}

    def offers(self) -> str:
        """Such as "it has cpu (fp32, int8), gpu (fp16)"."""
        units = (f"{unit} ({', '.join(self.rates_on(unit))})" for unit in self.units)
        return f"it has {', '.join(units)}"
