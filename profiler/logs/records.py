"""What a log says, whichever tool wrote it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devices.specs.kernels import Precision, Unit


class BadLog(Exception):
    """A log of a known format that cannot be used. The text gives the cause and the cure."""

    def __init__(self, text: str, line: int | None = None) -> None:
        super().__init__(text)
        self.line = line


class Statistics(NamedTuple):
    """The times of a model's warm runs, as far as a tool prints them."""

    mean_s: float
    runs: int | None = None
    std_s: float | None = None
    min_s: float | None = None
    max_s: float | None = None
    percentiles_s: tuple[tuple[int, float], ...] = ()
    """Pairs such as (95, 0.31)."""
    times_s: tuple[float, ...] = ()
    """Of each run, if the tool gives them all."""


class OperatorTime(NamedTuple):
    """One node of a model, and its mean time in a run."""

    name: str
    kind: str
    """In the tool's own words, such as CONV_2D."""
    seconds: float


class Benchmark(NamedTuple):
    """One model, timed in one way. None stands for what the log does not say."""

    file: Path
    tool: str
    statistics: Statistics
    model: str | None = None
    unit: Unit | None = None
    threads: int | None = None
    precision: Precision | None = None
    operators: tuple[OperatorTime, ...] = ()
    """In the order in which they ran."""
    notes: tuple[str, ...] = ()
    """What else the user should know of this run."""
    file_bytes: float | None = None
    """Of the model."""
    delegate: str | None = None
    """What the runtime handed the model to."""
    settings: tuple[str, ...] = ()
    """What else sets its speed. Runs that differ in these are no repeats of each other."""
    uses_fp16: bool = False
    """Whether the runtime takes a float model to fp16 wherever it can."""
    load_s: float | None = None
    first_inference_s: float | None = None
    signature: str | None = None
    input_shapes: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Those that the tool was told to use, each with its input's name."""


class TokenRate(NamedTuple):
    """One test of a language model: reading a prompt, generating tokens, or both."""

    file: Path
    model: str
    size_bytes: float
    parameters: float
    backend: str
    unit: Unit | None
    threads: int | None
    prompt_tokens: int
    generated_tokens: int
    depth_tokens: int
    """Already in the context when the test starts."""
    tokens_per_s: float
    """Of the prompt's and the generated tokens together."""
    std_tokens_per_s: float
    mean_s: float | None = None
    """Of the test, if the log gives it."""
    settings: tuple[tuple[str, str], ...] = ()
    """The other fields, such as the size of a batch."""
    doubt: str | None = None
    """Why the test may not be of its unit alone."""

    @property
    def test(self) -> str:
        """Its name, such as "tg128 @ d512"."""
        counts = {"pp": self.prompt_tokens, "tg": self.generated_tokens}
        name = "+".join(f"{part}{count}" for part, count in counts.items() if count)
        return f"{name} @ d{self.depth_tokens}" if self.depth_tokens else name

    @property
    def tokens(self) -> int:
        """Those of the prompt and the generated ones."""
        return self.prompt_tokens + self.generated_tokens

    @property
    def seconds(self) -> float:
        """The mean time of the test."""
        return self.mean_s or self.tokens / self.tokens_per_s

    @property
    def std_s(self) -> float:
        """The standard deviation of that time, from that of the speed."""
        return self.seconds * self.std_tokens_per_s / self.tokens_per_s


class PowerTrace(NamedTuple):
    """What a whole phone drew, as its energy so far at some times from the first sample."""

    file: Path
    samples: int
    times_s: Sequence[float]
    energies_j: Sequence[float]
    peak_w: float
    notes: tuple[str, ...] = ()

    @property
    def duration_s(self) -> float:
        """To the end of the last sample."""
        return self.times_s[-1]

    @property
    def step_s(self) -> float:
        """The mean time between samples."""
        return self.duration_s / self.samples


Reading = Benchmark | TokenRate | PowerTrace
"""Any of the records that a reader gives."""
