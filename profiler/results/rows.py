"""A row of results: one strategy, in one case, on one dataset.

docs/reference/results.md describes the main fields, and the others are described here.
Rows are typed dictionaries, so they are the same in Python as in results.json.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Mode = Literal["simulated", "predicted", "measured"]
CaseValues = dict[str, Any]
"""The swept values by dotted path, in SI units."""
BY_LLAMA_BENCH = "llama-bench"
"""A language model has no `measured`. Its machine is calibrated from that tool instead."""


class Subject(TypedDict):
    """What a row, a verdict or any other finding is about."""

    case: CaseValues
    dataset: str


class Mean(TypedDict):
    """A mean and its 95% interval."""

    mean: float | None
    ci95: list[float] | None


class Distribution(Mean):
    """A mean with percentiles."""

    p50: float | None
    p95: float | None
    p99: float | None


class Load(TypedDict):
    """The work offered to each shared part, as a share of its capacity.

    Where inferences overlap, a phone's is that of its busiest part: its places, its processor, its
    link, or the connection on which the server answers it in order.
    """

    phone: float | None
    server: float | None
    channel: float | None


class Relief(TypedDict):
    """A setting of `workload.in_flight` with which a strategy keeps up, and what it then drops."""

    in_flight: int
    dropped_share: float


class Pads(TypedDict):
    """What one of `masked`'s pads costs. Pads are made ahead, so the row's totals leave it out."""

    bytes: int
    """Of one pad."""
    bytes_per_day: float | None
    making_on_device_s: float
    making_on_device_j: float
    making_on_a_pc_s: float


class OutputShift(TypedDict):
    """How far a split's outputs are from those of the model in one piece."""

    relative: float | None
    """The change, as a share of the whole model's output."""
    largest: float | None
    same_class: float | None
    """The share of the inputs that keep their top class."""


class Timing(TypedDict):
    """An entry of `model.measured`, but for its latency."""

    device: str
    unit: str
    precision: str
    threads: int
    of: NotRequired[str]
    """`server_model` or the path of a stage, if the entry belongs there; or `BY_LLAMA_BENCH`."""


class Estimate(TypedDict):
    """How one side's share of a layered model was priced, and how far off that may be."""

    side: str
    """`device` or `server`."""
    method: str
    """`measured` on that machine, `scaled` from another, or from `counts`."""
    unit: str
    precision: str
    seconds: float
    joules: float
    factor: float
    """Nine in ten real times are within this factor of `seconds`."""
    timing: Timing
    """The measurement that would make the time exact."""
    power: str
    """The path of the unit's power."""
    power_range: list[float]
    """Its plausible ends, as multiples."""
    waiting_w: float
    """What else the phone draws for as long as this side works."""
    stage: NotRequired[int]
    """Of a pipeline, which has an estimate for each. The figures are for all of the stage's runs."""


class Throttling(TypedDict):
    """When heat slows the phone, and by how much."""

    in_run: bool
    """False if the run ended first, but constant use at its pace would get there."""
    after_s: float
    """From a cool start."""
    slowdown: float
    """How many times as long the measured inferences took as on a cool phone, queueing apart."""
    sustained_pace: float
    """The share of a cool phone's inferences a second that it can keep up for ever."""


class ModelFacts(TypedDict, total=False):
    """What only some kinds of model add to a row."""

    cut: int
    threshold: float
    """A cascade's. It is absent if the hard inputs were picked at random."""
    estimates: list[Estimate]
    closed_loop: bool
    """Whether inputs wait for replies, so that slower work cannot make a queue run away."""
    pads: Pads
    output_shift: OutputShift


class ProcessFigures(TypedDict, total=False):
    """What only a measured run adds to a row."""

    energy_source: str
    cpu_s: float
    """The client's, for each inference."""
    rss_bytes: int
    """The client's memory."""
    server_parts_s: dict[str, float] | None
    """The times of the server's steps."""
    server_cpu_s: float | None
    server_rss_bytes: int | None


class StreamFigures(TypedDict, total=False):
    """What only a language model adds to a row."""

    first_token_s: Distribution
    token_interval_s: Distribution
    """Of each answer's mean time between tokens."""
    tokens_per_s: float | None
    price_usd: float
    """What a hosted service charges, for each completed inference."""


class Assessment(TypedDict, total=False):
    """What the draws add to a row. A run that is too large for any has none of it."""

    chance: float
    """The share of the draws in which it meets the budget, if there is one."""
    draws: int
    """How many that chance rests on. A row stops drawing once its outcome is clear."""
    ranges: dict[str, list[float | None]]
    """By metric, the 5th and the 95th percentile over the draws. None is overload."""
    undecided: list[str]
    """The limits that lie inside those ranges."""
    too_close_to_call: list[str]
    """The metrics in which it is the best, but might not be."""


class Row(Subject, ModelFacts, ProcessFigures, StreamFigures, Assessment):
    """In SI units, at the nominal constants. None is what a mode cannot give.

    A row is never changed. Whatever adds to one makes a new one.
    """

    strategy: str
    private: bool | None
    """Whether the server cannot learn the input."""
    latency_s: Distribution
    energy_j: Mean
    latency_parts_s: dict[str, float]
    energy_parts_j: dict[str, float]
    bytes_up: float
    bytes_down: float
    battery_life_s: float | None
    battery_per_day: float | None
    battery_died_s: float | None
    accuracy: float | None
    offloaded: float | None
    """The share of the completed inferences that the server answered."""
    completed: int
    failed: int
    failures: dict[str, int]
    dropped: int
    """Inputs that found the phone busy and were skipped."""
    dropped_share: float
    timeouts: int
    fallbacks: int
    missed_deadline: float | None
    mode: Mode
    memory_bytes: float
    cold_start_s: float | None
    cold_start_j: float | None
    throttling: Throttling | None
    load: Load
    overloaded: bool
    problems: list[str]
    passes: bool | None
    unmet: list[str]
    server_energy_j: NotRequired[float]
    """Where the server is a phone: its energy for each completed inference, without its radio's."""
    flash_bytes: NotRequired[float]
    """On a microcontroller: the weights. `memory_bytes` then has only the activations."""
    achieved_per_s: NotRequired[float]
    """Completed inferences a second, where some inputs were dropped."""
    keeps_up_with: NotRequired[Relief]
    """Where it drops inputs or is overloaded only because too few requests are in flight."""
    samples_s: NotRequired[dict[str, list[float]]]
    """For `decide`: up to 1,000 equally likely times, by the field that sums them up."""
    simulated_because: NotRequired[str]
    rtt_s: NotRequired[float]
    """The median round trip that was assumed, if the strategy may ask the server."""
    distance: NotRequired[str]
    """The server's, if that set the round trip."""
    connection_interval_s: NotRequired[float]
    """That of a Bluetooth link. The round trip is then a lone short request's, on average."""


def estimates_of(row: Row) -> list[Estimate]:
    """Those that its figures rest on. A row that was really run rests on none."""
    return [] if row.get("mode") == "measured" else row.get("estimates", [])


def distinct(rows: Sequence[Row]) -> list[Row]:
    """Leave out a `split` whose cut makes it the very same as `device` or `server`."""
    ends = {row.get("cut") for row in rows if row["strategy"] != "split"} - {None}
    return [row for row in rows if row["strategy"] != "split" or row.get("cut") not in ends]


class Samples(NamedTuple):
    """The single inferences behind a row: a series for each replication and phone."""

    latencies_s: Sequence[Sequence[float]]
    """NaN where an inference failed."""
    energies_j: Sequence[Sequence[float]]
    first_tokens_s: Sequence[Sequence[float]] = ()
