"""What a scenario may say. `make docs` turns the docstrings into the reference of keys."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, SerializeAsAny, model_validator
from typing_extensions import override

from devices.specs.base import FORMAT_VERSION, BadKey, Count, File, Spec, Version, path_of
from devices.specs.distance import Distance
from devices.specs.link import Link
from devices.specs.machine import Machine
from devices.specs.spread import Places
from devices.specs.units import Energy, Money, PositiveTime, Quantity, Share, Size, Time
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.layered import BlackboxModel, LayersModel, OnnxModel, TfliteModel
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.kinds.pipeline import PipelineModel
from profiler.scenario.kinds.sklearn import SklearnModel
from profiler.scenario.options import Options
from profiler.scenario.plugins import PluginFile
from profiler.scenario.population import Population, Scope

MAX_PHONES = 10_000
MAX_INFERENCES = 50_000_000
"""In one row of results, over all its phones and replications."""
MAX_MESSAGE_BYTES = 1e10
_IDLE_TIMEOUT_S = 60.0
"""The default of AWS's Application Load Balancer. That of nginx is 75 s."""

MessageSize = Annotated[
    float,
    Quantity("size", "B", ("GB", "MB", "kB", "B"), "50 kB", positive=True, most=MAX_MESSAGE_BYTES),
]
BUDGET = Quantity("percentage", "whole", ("%",), "2 %")
Budget = Annotated[float, BUDGET]


class Shape(Spec):
    """A shape takes the place of the number of features and classes of every dataset.

    The datasets' rows are then not used, so the results have no accuracy.
    """

    features: Count | None = None
    """Each input has this many features."""
    classes: Annotated[int, Field(ge=2, le=10**6)] | None = None
    """The model tells this many classes apart."""


class DatasetEntry(Shape):
    """A dataset is given by its name, by a file, or by its shape alone.

    A shape needs both `features` and `classes`. In place of a mapping you can write just a name or
    a path.
    """

    name: str | None = None
    """This names a dataset from `profiler datasets list`. Beside a file or a shape, it is only what
    the results call the dataset.
    """
    file: File | None = None
    """The rows are read from this file."""
    label: str | None = None
    """This column of the file holds the labels. Give its name, or its number counted from 1."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        like_a_path = Path(value).name != value or "." in value
        is_file = like_a_path or os.path.isfile(path_of(value))  # noqa: PTH113
        return {"file" if is_file else "name": value}

    @override
    def check(self) -> None:
        if (self.features is None) != (self.classes is None):
            raise ValueError("a shape needs both features and classes")
        if self.features and self.file:
            raise ValueError("give a file or a shape, not both")
        if self.features and self.label:
            raise BadKey("label", "a shape has no columns")
        if not (self.name or self.file or self.features):
            raise ValueError("give a name, a file, or features and classes")


class ElmModel(Spec):
    """An extreme learning machine (ELM) has a random hidden layer and a trained output layer."""

    kind: Literal["elm"] = "elm"
    """This selects an extreme learning machine, which is the default kind of model."""
    hidden: Count = 1000
    """The hidden layer has this many neurons."""
    keys: int = 5
    """The cipher that shuffles an input's features has this many keys. There must be at least 2,
    and at most 10,000 or the factorial of the number of features, whichever is less.
    """
    solver: Literal["ridge", "pinv"] = "ridge"
    """This chooses how the output layer is fitted. `ridge` is ridge regression, and `pinv` is the
    pseudo-inverse that the paper uses.
    """
    steepness: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    """This sets how steep the hidden neurons' sigmoid is. The paper calls it lambda."""
    weights: Literal["resident", "reload"] = "resident"
    """With `resident`, the phone keeps the weights in memory. With `reload`, it loads them for each
    inference.
    """
    format: Literal["raw", "java"] = "raw"
    """This sets the cost of reloading the weights. `raw` reads them at the storage's rate, and
    `java` adds a cost for each value.
    """
    server_weights: Literal["resident", "reload"] = "resident"
    """With `resident`, the server keeps the weights in memory. With `reload`, it loads them for
    each inference.
    """
    train: bool = True
    """With `false`, the model is not trained. Its steps still get a time and an energy, but the
    results have no accuracy.
    """


class ExchangeModel(Spec):
    """An exchange is a bare request and reply, with no model and no dataset.

    Its only strategy is `server`.
    """

    kind: Literal["exchange"]
    """This selects a bare exchange."""
    request_bytes: MessageSize = 50e3
    """The phone sends a request of this size."""
    reply_bytes: MessageSize = 4e3
    """The server sends back a reply of this size."""


Model = Annotated[
    ElmModel
    | ExchangeModel
    | LayersModel
    | OnnxModel
    | TfliteModel
    | BlackboxModel
    | PipelineModel
    | SklearnModel
    | LlmModel,
    Field(discriminator="kind"),
]


class TransportSpec(Spec):
    """The transport says how messages travel, and what happens when no reply comes."""

    kind: Literal["websocket", "http", "tcp"] = "websocket"
    """Messages travel over this protocol."""
    encoding: Literal["float32", "float16", "uint8", "json"] = "float32"
    """The numbers in a message are written in this form. `json` cannot be used over `tcp`."""
    connection: Literal["keep", "new"] = "keep"
    """With `keep`, one connection serves all requests. With `new`, each request opens its own."""
    tls: bool | None = None
    """With `true`, the connection is encrypted with TLS. By default it is, unless the server is
    `local` or the kind is `tcp`.
    """
    tls_work_s: Time = 0.036
    """A TLS handshake takes this long on top of its round trip, mostly for the phone to check the
    certificates. The default is the median of real phones' handshakes with web servers.
    """
    idle_timeout_s: PositiveTime | None = None
    """The server closes a connection that has been silent for this long, and the next request opens
    another. By default it is 60 s, but a `local` server keeps a connection for ever.
    """
    dns_ttl_s: Time = 300.0
    """The phone remembers the server's address for this long. After that, a new connection first
    takes a round trip to look it up. The address of a `local` server is never looked up.
    """
    idle_restart: bool = True
    """With `true`, TCP's congestion window shrinks over a pause. With `false`, TCP keeps it."""
    ping_s: PositiveTime | None = None
    """The phone pings a kept websocket at this interval, and each ping wakes its radio. Without
    this key there are no pings, whereas the `websockets` library sends one every 20 s by default.
    """
    timeout_s: PositiveTime = 30.0
    """The phone waits this long for a reply. The limit applies to each attempt, and to each part of
    a reply that comes in parts.
    """
    tokens_per_message: Count = 1
    """Each message of a language model's answer carries this many tokens. The first token always
    travels alone.
    """
    retries: Annotated[int, Field(ge=0, le=100)] = 0
    """The phone tries again this many times after a timeout or a broken connection."""
    backoff_s: Time = 0.0
    """The phone pauses this long before the first retry. The pause doubles for each further retry,
    up to 64 times this length.
    """
    fallback: Literal["none", "device"] = "none"
    """With `device`, the phone runs the model itself when the retries are used up. With `none`, the
    inference fails.
    """

    @model_validator(mode="before")
    @classmethod
    def _fallback_as_switch(cls, value: Any) -> Any:
        switch = str(value.get("fallback")).lower() if isinstance(value, dict) else None
        if switch in ("true", "false"):
            return value | {"fallback": "device" if switch == "true" else "none"}
        return value

    @property
    def is_shared(self) -> bool:
        """Whether all of a phone's requests that are under way travel on one connection."""
        return self.kind != "http" and self.connection == "keep"

    @property
    def pings(self) -> bool:
        """Only a kept websocket has them: a connection for each request ends before one is due."""
        return self.ping_s is not None and (self.kind, self.connection) == ("websocket", "keep")


class Session(Spec):
    """A session is one burst of use of the app. Give either its `length` or its `inferences`.

    It starts on a cool phone, with the radio asleep and no connection.
    """

    length_s: PositiveTime | None = None
    """Each session lasts this long."""
    inferences: Count | None = None
    """Each session has this many inputs. A closed loop needs this key in place of `length`."""
    per_day: Annotated[float, Field(gt=0, le=86_400)] = 1
    """A user has this many sessions a day. The daily battery use counts that many."""
    cold: bool = False
    """With `true`, the first inference of each session also loads the model."""

    @override
    def check(self) -> None:
        if (self.length_s is None) == (self.inferences is None):
            raise ValueError("give either its `length` or its `inferences`")

    def inputs(self, interval_s: float) -> int:
        """How many it has."""
        return self.inferences or max(math.ceil((self.length_s or 0) / interval_s - 1e-9), 1)


class Workload(Spec):
    """The workload says how many inferences there are, and when their inputs arrive."""

    inferences: PositiveInt = 200
    """Each phone gets this many inputs after its warm-up. Inputs that are dropped count too."""
    warmup: NonNegativeInt = 1
    """Each phone first runs this many inferences, which are left out of the results."""
    interval_s: Time = 1.0
    """Inputs arrive this far apart. In a closed loop the interval runs from the last reply, and may
    be 0 s.
    """
    arrivals: Literal["periodic", "poisson"] = "periodic"
    """With `periodic`, inputs arrive exactly one interval apart. With `poisson`, they arrive at
    random, and the interval is their mean gap.
    """
    loop: Literal["open", "closed"] = "open"
    """In an `open` loop, inputs arrive whether or not the last one has been answered. In a `closed`
    loop, the interval starts at the last reply.
    """
    phones: Annotated[int, Field(ge=1, le=MAX_PHONES)] = 1
    """This many phones share the server. If the server is a phone, each has its own."""
    replications: Annotated[int, Field(ge=1, le=10_000)] = 1
    """The simulation is run this many times, independently. Each run starts a link's trace at
    another offset.
    """
    in_flight: Annotated[int, Field(ge=1, le=256)] = 1
    """A phone has at most this many inferences under way at once. Their requests overlap on the
    link, but its processor takes one step at a time. A closed loop keeps this many going.
    """
    when_busy: Literal["queue", "drop", "latest"] = "queue"
    """This decides what happens to an input that finds `in_flight` inferences under way. With
    `queue` it waits for its turn, with `drop` it is skipped, and with `latest` it waits until a
    newer input takes its place.
    """
    session: Session | None = None
    """This divides the app's use into sessions. Without it, the app is taken to run around the
    clock.
    """

    @property
    def is_self_limiting(self) -> bool:
        """Whether slower work cannot make a queue grow for ever."""
        return self.loop == "closed" or self.when_busy != "queue" or self.session is not None


class Require(Spec):
    """These limits are your budget. A strategy passes only if it keeps to all that you set."""

    latency_p95_s: PositiveTime | None = None
    """The 95th percentile of latency must not exceed this."""
    first_token_p95_s: PositiveTime | None = None
    """The 95th percentile of the time to a language model's first token must not exceed this."""
    battery_per_day: Budget | None = None
    """The inferences of one day may use at most this share of a full charge."""
    energy_j: Energy | None = None
    """A completed inference may use at most this much energy on average."""
    memory_bytes: Size | None = None
    """The strategy may hold at most this much memory on the phone."""
    dropped: Share | None = None
    """At most this share of the inputs may be dropped. Whenever there is a budget, it is 5% by
    default.
    """
    accuracy: Share | None = None
    """At least this share of the answers must be right. This limit needs datasets that have rows.
    """
    failed: Share = 0.01
    """At most this share of the inferences may fail."""
    users: Share | None = None
    """For `decide`, the other limits must hold for at least this share of the users. By default
    that is all of them or, if users' places differ, 95%: some place always has a poor signal.
    """
    cost_per_month_usd: Money | None = None
    """For `decide`, the servers may cost at most this much a month."""
    confidence: Annotated[Share, Field(gt=0)] = 0.5
    """A strategy passes only if the chance that it meets the budget is at least this."""


class Scenario(Spec):
    """A scenario says what to compare: a model, a phone, a link, a server and a workload.

    In Python, get one from `load_scenario`. It cannot be changed, and its attributes are not
    public. Call `to_dict` to read its settings.
    """

    version: Version = FORMAT_VERSION
    """The file is written in this version of the scenario format."""
    seed: NonNegativeInt = 1
    """This seeds all that is random: the models, the cipher's keys, the arrivals and the lost
    packets.
    """
    device: Machine
    """This is the phone. Give a name from `profiler devices list`, a machine file, or a mapping
    that changes one. The machine `ideal` takes no time and no energy.
    """
    link: Link
    """This is the network between the phone and the server. Give a name from `profiler devices
    list`, such as `wired`, `lte` or `5g`, a link file, or a mapping that changes one.
    """
    server: Machine
    """This is the server. It is given in the same ways as `device`, and has the same keys. For a
    wearable, name its phone.
    """
    datasets: tuple[DatasetEntry, ...] = ()
    """The model is run on each of these datasets. An ELM or a scikit-learn model uses `digits` if
    you list none.
    """
    dataset: Shape = Field(default_factory=Shape)
    """This overrides the number of features and classes of every dataset, so that you can sweep
    them.
    """
    model: Model
    """This is the model to run. Its `kind` decides which other keys it has."""
    server_model: Model | None = None
    """The server runs this model for the strategies `server`, `cascade`, `race` and `adaptive`. It
    has the same keys as `model`. Without it, the server runs `model` too.
    """
    strategies: tuple[str, ...] = ()
    """These ways to run an inference are compared. Choose from `device`, `split`, `server`,
    `masked` (for an ELM only), `cascade`, `race`, `adaptive` and the names of your plugins. If you
    list none, an ELM, a table of layers, an ONNX or a TFLite model gets `[device, split]`, an exchange gets
    `[server]`, and the other kinds get `[device, server]`. So does a scenario with a
    `server_model`, unless it is an exchange.
    """
    options: SerializeAsAny[Options] = Field(default_factory=Options)
    """These are the settings of `cascade`, `adaptive` and your plugins, each under the name of its
    strategy.
    """
    transport: TransportSpec = Field(default_factory=TransportSpec)
    """This says how messages travel, and what happens when no reply comes."""
    workload: Workload = Field(default_factory=Workload)
    """This says how many inferences there are, and when their inputs arrive."""
    energy: Literal["added", "total"] = "added"
    """With `added`, the results count only the energy above that of an idle phone. With `total`,
    they include the idle energy.
    """
    population: Population | None = None
    """This describes the users for whom `decide` answers."""
    require: Require = Field(default_factory=Require)
    """This sets the limits that a strategy must keep to in order to pass."""
    prefer: Literal["cost", "energy", "latency"] | None = None
    """Of the strategies that meet the budget, the one that is best in this is chosen. `cost` means
    money, or else servers, and then energy. It is the default where `decide` counts users, and
    `energy` is the default elsewhere.
    """
    sweep: tuple[dict[str, tuple[Any, ...]], ...] = ()
    """This maps dotted paths, such as `link.rtt`, to lists of values, and every combination of the
    values is run as a case. A list of such mappings runs the cases of each in turn.
    """
    scope: dict[str, Scope] = Field(default_factory=dict)
    """Splitwatt fills this in, so that a scenario that is written out in full still says which
    segments of the population its `device` and `link` apply to. You need never write it.
    """

    _plugins: tuple[PluginFile, ...] = ()

    @property
    def plugins(self) -> tuple[PluginFile, ...]:
        """They are code, so no file can name them, and they are not part of `to_dict`."""
        return self._plugins

    @property
    def distance(self) -> Distance:
        """Where the server is. The default depends on the case, so it is never written down."""
        if self.link.interval_s:
            return "local"
        if self.server.distance:
            return self.server.distance
        is_desktop = self.server.base_name == "desktop"
        is_at_home = is_desktop and self.link.mcs is not None and self.population is None
        return "local" if is_at_home or self.server.is_personal else "region"

    @property
    def places(self) -> Places | None:
        """The link's. Unless the user says otherwise, a local server is equally near to all, and a
        lone user is in the one place that was probed.
        """
        places = self.link.places
        probed = len(self.link.probed)
        settled = ["rtt"] if self.distance == "local" and probed < 2 else []
        if probed == 1 and self.population is None:
            settled = ["rtt", "up", "down"]
        for key in settled:
            if places and self.link.source_of(f"places.{key}.p90"):
                places = places.with_field(key, None)
        do_differ = places and any((places.rtt, places.up, places.down, places.power))
        return places if do_differ else None

    @property
    def has_tls(self) -> bool:
        """Whether connections are encrypted."""
        if self.transport.tls is None or self.link.interval_s:
            return self.distance != "local" and self.transport.kind != "tcp"
        return self.transport.tls

    @property
    def idle_timeout_s(self) -> float:
        """How long the server keeps a silent connection."""
        if self.link.interval_s:
            return math.inf
        usual_s = math.inf if self.distance == "local" else _IDLE_TIMEOUT_S
        return self.transport.idle_timeout_s or usual_s

    @property
    def pings(self) -> bool:
        """Whether the phone pings its connection."""
        return self.transport.pings and self.link.interval_s is None

    @property
    def shares_connection(self) -> bool:
        """Whether all of a phone's requests that are under way travel on one connection."""
        return self.transport.is_shared or self.link.interval_s is not None

    @override
    def with_field(self, name: str, value: object) -> Self:
        scenario = super().with_field(name, value)
        return scenario.connected() if name in ("link", "server", "population") else scenario

    def connected(self) -> Self:
        """With the link's round trip for the server's distance."""
        return self.model_copy(update={"link": self.link.reaching(self.distance)})

    @classmethod
    def from_stored(cls, stored: Tree) -> "Scenario":
        """From `to_dict`, with no file opened and no plugin run. Plugins' options are left out."""
        options = stored.get("options") or {}
        known = {name: options[name] for name in Options.model_fields if name in options}
        return cls.model_validate(stored | {"options": known})

    def to_dict(self) -> Tree:
        """Return every setting, with defaults and catalogue entries filled in and with units.

        Written to a YAML or JSON file, the dictionary runs as it is.
        """
        return self.model_dump(mode="json", by_alias=True)
