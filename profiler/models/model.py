"""What every kind of model can say of itself, before anything is trained or placed."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from profiler.models.setup import Deployment, Use
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.policies.sides import Which


class Signature(NamedTuple):
    """What a model takes and gives, so that two can be checked to fit. None is not known."""

    inputs: int | None = None
    """How many values an input has."""
    scores: int | None = None
    """How many values the answer has, which for a classifier is one for each class."""
    is_text: bool = False


class Model(ABC):
    """A case's `model` or `server_model`. An `index` is that of one of the case's datasets."""

    built_in: ClassVar[tuple[str, ...]] = ("device", "server")
    default_strategies: ClassVar[tuple[str, ...]] = ("device", "server")
    size_path: ClassVar[str | None] = None
    """The setting that stands for the model's size, if one does."""
    needs_dataset: ClassVar[bool] = False
    """Whether it is made from a dataset, and so has a default one."""
    has_kernels: ClassVar[bool] = False
    """Whether its work is tuned kernels, which can run on a GPU or an NPU."""
    runs_threads: bool = False
    """Whether reading the model starts threads, after which a process cannot safely fork."""

    def __init__(
        self,
        scenario: Scenario,
        which: Which,
        strategies: tuple[str, ...],
        partner: "Model | None" = None,
    ) -> None:
        self.scenario = scenario
        self.which = which
        self.spec = getattr(scenario, which)
        self.path: str = which
        """Where the scenario has its keys. That of a pipeline's stage is longer."""
        self.unit_path = "device.unit"
        """The key that chose its unit on the device."""
        self.strategies = strategies
        """Those that run this model. One that decides counts as `device` and `server`."""
        self.partner = partner
        """The server's model, if this is the phone's and they differ."""

    @abstractmethod
    def name(self, index: int) -> str:
        """What the results call the dataset."""

    @abstractmethod
    def deployed(self, index: int, use: Use) -> Deployment:
        """The model, made as far as this use needs."""

    @property
    def count(self) -> int:
        """How many datasets it runs on."""
        return 1

    @property
    def files(self) -> list[Path]:
        """That the model is read from."""
        return []

    @property
    def parts(self) -> Sequence["Model"]:
        """The stages of a pipeline, or else the model itself."""
        return [self]

    @property
    def has_rows(self) -> bool:
        """Whether it can be evaluated on real rows of every dataset."""
        return False

    @property
    def repeats(self) -> bool:
        """Whether all its inputs take the same work."""
        return True

    @property
    def runs_on_device(self) -> bool:
        """Whether any of it may run there."""
        falls_back = self.which == "model" and self.scenario.transport.fallback == "device"
        return falls_back or self.strategies != ("server",)

    @property
    def runs_on_server(self) -> bool:
        """Whether any of it may run there."""
        return self.strategies != ("device",)

    def mistake(self, key: str, text: str) -> SettingError:
        """An error at one of this model's own keys."""
        return SettingError(f"{self.path}.{key}", text)

    def check(self) -> None:  # noqa: B027
        """Raise `SettingError` if it cannot be priced."""

    def check_use(self, use: Use) -> None:  # noqa: B027
        """Raise `SettingError` if it is too large for this use, or not fit for it."""

    def key(self, index: int) -> Hashable:
        """The same for models that can share what `prepare` makes, or None if it makes nothing."""
        return None

    def prepare(self, index: int) -> Any:
        """The costly part of deploying it, in a form that can be sent to another process."""
        return None

    def signature(self, index: int) -> Signature:
        """What it takes and gives."""
        return Signature()

    def range_of(self, key: str) -> tuple[float, float] | None:
        """The values that one of its own keys can take, where the model limits them."""
        return None

    def ready_for(self, key: str, value: float) -> Any:
        """Its spec, with the other keys made to agree with this one's new value."""
        return self.spec

    def note_on_search(self, key: str) -> str | None:
        """What a reader should know of how `ready_for` changes the model."""
        return None
