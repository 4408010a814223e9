"""What the modes need from a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from profiler.scenario.schema import Scenario
from profiler.streams import Stream
from protocol.strategy import FallBack, Strategy, Transport
from protocol.wire import Array


class Use(NamedTuple):
    """How far a model must really exist."""

    depth: Literal["priced", "evaluated", "live"]
    """Only its shape; trained and evaluated where there are rows; or runnable in any case, on made-up values."""
    folder: Path | None = None
    """For the files of a live model."""
    serving: bool = False
    """Whether only the server's halves will run."""


PRICED, EVALUATED = Use("priced"), Use("evaluated")


class Job(ABC):
    """One model on one dataset, in one case."""

    default_strategies: ClassVar[tuple[str, ...]] = ("device", "split")
    size_path: ClassVar[str | None] = None
    """The setting that stands for the model's size, if one does."""

    def __init__(self, scenario: Scenario, name: str) -> None:
        self.scenario, self.name = scenario, name
        self.inputs: Array | None = None
        """Scaled rows, in the order of sending. Without them, steps are priced but not evaluated."""
        self.notes: list[str] = []

    @classmethod
    @abstractmethod
    def strategy_names(cls) -> tuple[str, ...]: ...

    @classmethod
    def count(cls, scenario: Scenario) -> int:
        """How many jobs a case has: one for each dataset."""
        return 1

    @classmethod
    @abstractmethod
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self: ...

    @classmethod
    def model_key(cls, scenario: Scenario, index: int) -> Hashable:
        """The same for jobs that share a model which is costly to make."""
        return None

    @classmethod
    def range_of(cls, scenario: Scenario, path: str) -> tuple[float, float] | None:
        """The values that one of the model's own settings can take, where the model limits them."""
        return None

    @classmethod  # noqa: B027
    def check(cls, scenario: Scenario) -> None:
        """Raise `SettingError` if the case cannot be priced."""

    @classmethod  # noqa: B027
    def check_size(cls, scenario: Scenario, use: Use) -> None:
        """Raise `SettingError` if the model is too large for this use."""

    @abstractmethod
    def _strategy(self, name: str, transport: Transport, stream: Stream) -> Strategy: ...

    def strategy(self, name: str, stream: Stream) -> Strategy:
        """A new instance for one phone, whose random choices come from `stream`."""
        spec = self.scenario.transport
        transport = Transport(spec.encoding, spec.timeout_s, spec.retries, spec.backoff_s)
        strategy = self._strategy(name, transport, stream)
        if strategy.call and spec.fallback == "device":
            return FallBack(strategy, self._strategy("device", transport, stream))
        return strategy

    def scores(self, name: str, answers: list[tuple[int, Any]]) -> Mapping[str, Any]:
        """What a row of results can say of a strategy's answers. Each comes with its row of `inputs`."""
        return {}
