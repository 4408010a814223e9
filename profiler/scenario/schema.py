"""What a scenario may say. docs/reference/scenarios.md is the reference."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, SerializeAsAny, model_validator

from devices.specs.base import FORMAT_VERSION, Count, File, Spec, Version, path_of
from devices.specs.link import Link
from devices.specs.machine import Machine
from devices.specs.units import Energy, Money, PositiveTime, Quantity, Share, Size, Time
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.layered import BlackboxModel, LayersModel, OnnxModel
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.kinds.sklearn import SklearnModel
from profiler.scenario.options import Options
from profiler.scenario.plugins import PluginFile
from profiler.scenario.population import Population

MAX_PHONES = 10_000
MAX_INFERENCES = 50_000_000
"""In one row of results, over all its phones and replications."""

MessageSize = Annotated[
    float, Quantity("size", "B", ("GB", "MB", "kB", "B"), "50 kB", positive=True, most=1e10)
]
BUDGET = Quantity("percentage", "whole", ("%",), "2 %")
Budget = Annotated[float, BUDGET]


class Shape(Spec):
    """Takes the place of every dataset's shape. The rows are then not used."""

    features: Count | None = None
    classes: Annotated[int, Field(ge=2, le=10**6)] | None = None


class DatasetEntry(Shape):
    """A name, a file, or a shape alone."""

    name: str | None = None
    file: File | None = None
    label: str | None = None
    """The label column of a file: its name, or its number from 1."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        like_a_path = Path(value).name != value or "." in value
        is_file = like_a_path or os.path.isfile(path_of(value))  # noqa: PTH113
        return {"file" if is_file else "name": value}

    def check(self) -> None:
        if (self.features is None) != (self.classes is None):
            raise ValueError("a shape needs both features and classes")
        if self.features and self.file:
            raise ValueError("give a file or a shape, not both")
        if self.features and self.label:
            raise ValueError("label: a shape has no columns")
        if not (self.name or self.file or self.features):
            raise ValueError("give a name, a file, or features and classes")


class ElmModel(Spec):
    """An extreme learning machine: a random hidden layer, and a trained output layer."""

    kind: Literal["elm"] = "elm"
    hidden: Count = 1000
    keys: int = 5
    solver: Literal["ridge", "pinv"] = "ridge"
    steepness: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    """The sigmoid's lambda."""
    weights: Literal["resident", "reload"] = "resident"
    """On the device: kept in memory, or loaded for each inference."""
    format: Literal["raw", "java"] = "raw"
    """Reloaded at the storage's rate, or also at a cost for each value."""
    server_weights: Literal["resident", "reload"] = "resident"
    train: bool = True
    """With false, steps are priced but not evaluated, and there is no accuracy."""


class ExchangeModel(Spec):
    """A bare request and reply."""

    kind: Literal["exchange"]
    request_bytes: MessageSize = 50e3
    reply_bytes: MessageSize = 4e3


Model = Annotated[
    ElmModel | ExchangeModel | LayersModel | OnnxModel | BlackboxModel | SklearnModel | LlmModel,
    Field(discriminator="kind"),
]


class TransportSpec(Spec):
    """How messages travel, and what happens when no reply comes."""

    kind: Literal["websocket", "http", "tcp"] = "websocket"
    encoding: Literal["float32", "float16", "uint8", "json"] = "float32"
    connection: Literal["keep", "new"] = "keep"
    tls: bool = False
    idle_restart: bool = True
    """Whether TCP's window shrinks over a pause."""
    ping_s: PositiveTime | None = None
    """Between the pings that the phone sends on a kept websocket. Each wakes its radio."""
    timeout_s: PositiveTime = 30.0
    """For each attempt, and for each part of a reply."""
    tokens_per_message: Count = 1
    """Of a language model's answer, after its first token."""
    retries: Annotated[int, Field(ge=0, le=100)] = 0
    backoff_s: Time = 0.0
    """The pause before the first retry; it then doubles."""
    fallback: Literal["none", "device"] = "none"
    """What answers when the retries are used up."""

    @model_validator(mode="before")
    @classmethod
    def _fallback_as_switch(cls, value: Any) -> Any:
        switch = str(value.get("fallback")).lower() if isinstance(value, dict) else None
        if switch in ("true", "false"):
            return value | {"fallback": "device" if switch == "true" else "none"}
        return value

    @property
    def pings(self) -> bool:
        """Only a kept websocket has them: a connection for each request ends before one is due."""
        return self.ping_s is not None and (self.kind, self.connection) == ("websocket", "keep")


class Session(Spec):
    """A burst of use. It starts with the radio asleep and no connection."""

    length_s: PositiveTime | None = None
    inferences: Count | None = None
    """In place of a length."""
    per_day: Annotated[float, Field(gt=0, le=86_400)] = 1
    cold: bool = False
    """Whether each session first loads the model."""

    def check(self) -> None:
        if (self.length_s is None) == (self.inferences is None):
            raise ValueError("give either its `length` or its `inferences`")

    def inputs(self, interval_s: float) -> int:
        """How many it has."""
        return self.inferences or max(math.ceil((self.length_s or 0) / interval_s - 1e-9), 1)


class Workload(Spec):
    """How many inferences there are, and when they arrive."""

    inferences: PositiveInt = 200
    """For each phone, after its warm-up."""
    warmup: NonNegativeInt = 1
    interval_s: Time = 1.0
    arrivals: Literal["periodic", "poisson"] = "periodic"
    loop: Literal["open", "closed"] = "open"
    """In a closed loop the interval runs from the last reply."""
    phones: Annotated[int, Field(ge=1, le=MAX_PHONES)] = 1
    replications: Annotated[int, Field(ge=1, le=10_000)] = 1
    """Independent runs. Each starts a trace at another offset."""
    when_busy: Literal["queue", "drop", "latest"] = "queue"
    """An input that finds the phone busy waits, is skipped, or takes the place of one that waits."""
    session: Session | None = None
    """Without it, the app is in constant use."""

    @property
    def is_self_limiting(self) -> bool:
        """Whether slower work cannot make a queue grow for ever."""
        return self.loop == "closed" or self.when_busy != "queue" or self.session is not None


class Require(Spec):
    """The limits that a row must keep to in order to pass."""

    latency_p95_s: PositiveTime | None = None
    first_token_p95_s: PositiveTime | None = None
    battery_per_day: Budget | None = None
    energy_j: Energy | None = None
    """For each completed inference."""
    memory_bytes: Size | None = None
    dropped: Share | None = None
    """The share of inputs that may be dropped."""
    accuracy: Share | None = None
    """The least share of right answers."""
    failed: Share = 0.01
    """The share of inferences that may fail."""
    users: Share = 1
    """For `decide`: the share of users for whom the other limits must hold."""
    cost_per_month_usd: Money | None = None
    """For `decide`."""


class Scenario(Spec):
    """A question to answer. Get one from `load_scenario`."""

    version: Version = FORMAT_VERSION
    seed: NonNegativeInt = 1
    device: Machine
    link: Link
    server: Machine
    datasets: tuple[DatasetEntry, ...] = ()
    dataset: Shape = Field(default_factory=Shape)
    model: Model
    server_model: Model | None = None
    """What `server` runs, and what the strategies that decide ask. By default it is `model`."""
    strategies: tuple[str, ...] = ()
    options: SerializeAsAny[Options] = Field(default_factory=Options)
    transport: TransportSpec = Field(default_factory=TransportSpec)
    workload: Workload = Field(default_factory=Workload)
    energy: Literal["added", "total"] = "added"
    """Above an idle device's, or with it."""
    population: Population | None = None
    """The users for whom `decide` answers."""
    require: Require = Field(default_factory=Require)
    sweep: tuple[dict[str, tuple[Any, ...]], ...] = ()
    """Grids of values by dotted path. The cases are their union, in order."""

    _plugins: tuple[PluginFile, ...] = ()

    @property
    def plugins(self) -> tuple[PluginFile, ...]:
        """They are code, so no file can name them, and they are not part of `to_dict`."""
        return self._plugins

    @classmethod
    def from_stored(cls, stored: Tree) -> "Scenario":
        """From `to_dict`, with no file opened and no plugin run. Plugins' options are left out."""
        options = stored.get("options") or {}
        known = {name: options[name] for name in Options.model_fields if name in options}
        return cls.model_validate(stored | {"options": known})

    def to_dict(self) -> Tree:
        """Fully resolved, with units. Written as YAML or JSON, it runs as it is."""
        return self.model_dump(mode="json", by_alias=True)
