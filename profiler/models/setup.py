"""What the engine needs from a case's models: their inputs, their strategies and their facts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from devices.specs.machine import Machine
from profiler.base.streams import Stream
from profiler.models.thresholds import DEFAULT_THRESHOLD, probabilities_of, threshold_for
from profiler.results.findings import CutPlace
from profiler.results.rows import Estimate, ModelFacts
from profiler.scenario import plugins
from profiler.scenario.plugin_options import values_for
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_whole_sessions
from protocol.host import Work
from protocol.policies.adaptive import Adaptive
from protocol.policies.cascade import Cascade, CascadeByShare
from protocol.policies.race import Race
from protocol.policies.sides import ForOne, InputPair, Which
from protocol.strategy import FallBack, Strategy, Transport

Side = Literal["device", "server"]
DECIDING = ("cascade", "race", "adaptive")
"""The strategies that choose between the phone and the server as they run."""


class Use(NamedTuple):
    """How far a model must really exist."""

    depth: Literal["priced", "evaluated", "live"]
    """Only its shape (priced); trained and evaluated where there are rows (evaluated); or runnable
    in any case, on made-up values (live).
    """
    folder: Path | None = None
    """For the files of a live model."""
    serving: bool = False
    """Whether only the server's halves will run."""
    prepared: Any = None
    """What `prepare` gave, if it has been called."""


PRICED = Use("priced")
EVALUATED = Use("evaluated")


class Output(NamedTuple):
    """What a strategy gave for one input."""

    row: int
    """The input's place in `Setup.inputs`."""
    value: Any


class Deployment(ABC):
    """One model on one dataset, trained or placed on its machines. Many setups may share it."""

    evaluates = True
    """Whether its steps are really carried out, if it has inputs."""
    cut = 0
    """Where the scenario has `split` divide it."""

    def __init__(self, model: Any, built_in: Sequence[str]) -> None:
        self.model = model
        """What a strategy is given."""
        self.built_in = built_in
        self.inputs: Sequence[Any] | None = None
        self.notes: list[str] = []
        self.warnings: list[str] = []
        """Notes that bear on the advice."""
        self.machines: dict[Side, Machine] = {}
        """Those on which placing it settled something, such as the unit."""
        self.top_probabilities: list[float] = []
        """How sure it is of each input, in rising order, once a threshold has been asked for."""

    @abstractmethod
    def strategy(self, name: str, setup: "Setup", stream: Stream) -> Strategy:
        """A new instance of one of the kind's own strategies."""

    @cached_property
    def cuts(self) -> list[CutPlace]:
        """The places at which `split` can divide it."""
        return []

    def stoppable_on_device(self, setup: "Setup", stream: Stream) -> Strategy:
        """`device`, with the places at which a race can stop it, if the model has any."""
        return self.strategy("device", setup, stream)

    def thrifty_cuts(self, setup: "Setup") -> list[Strategy]:
        """A few ways to divide the model that send less than its input, for `adaptive` to try."""
        return []

    def further_halves(self) -> list[Strategy]:
        """What a real server offers beyond the strategies that the scenario lists."""
        return []

    def whole(self, strategy: Strategy, setup: "Setup") -> Strategy:
        """The strategy, made to wait for all of an answer if it gives only the start of one."""
        return strategy

    def memory_allowed_bytes(self, device: Machine) -> float | None:
        """What a strategy may hold on the device."""
        return device.memory_bytes

    def loading(self, size: float) -> Work:
        """What it takes to load so many bytes of this kind of model."""
        return Work(read_bytes=size)

    def accuracy(self, name: str, answers: list[Output]) -> float | None:
        """The share of a strategy's answers that are right, if that can be known."""
        return None

    def facts(self, name: str, setup: "Setup", answers: list[Output]) -> ModelFacts:
        """What else a row of results can say of a strategy."""
        return {}


class Setup:
    """One case on one dataset. `local` and `remote` are one object if there is no `server_model`.

    Its copies share the deployments, so making one takes microseconds.
    """

    def __init__(
        self, scenario: Scenario, name: str, local: Deployment, remote: Deployment, has_scores: bool
    ) -> None:
        machines = {
            "device": local.machines.get("device", scenario.device),
            "server": remote.machines.get("server", scenario.server),
        }
        self.scenario = in_whole_sessions(scenario.model_copy(update=machines))
        self.name = name
        self.local = local
        self.remote = remote
        self.model = local.model
        self.evaluates = local.evaluates and remote.evaluates
        self.inputs = local.inputs if remote is local else _paired(local, remote)
        """In the order of sending. Without them, steps are priced but not evaluated."""
        self.notes = list(dict.fromkeys(local.notes + remote.notes))
        self.warnings = list(dict.fromkeys(local.warnings + remote.warnings))
        self.has_scores = has_scores and self.inputs is not None
        """Whether the phone's model has real inputs, and can say how sure it is of them."""
        self.cut = local.cut
        """How many layers `split` leaves on the device."""
        self._threshold = scenario.options.cascade.threshold
        self._share = scenario.options.cascade.share

    @property
    def cuts(self) -> list[CutPlace]:
        """The places at which `split` can divide the model, if it can be divided at all."""
        return self.local.cuts

    def at_cut(self, cut: int) -> Self:
        """This setup, with another cut for `split`."""
        other = copy(self)
        other.cut = cut
        return other

    def own_threshold(self) -> float:
        """The threshold of `cascade`."""
        if self._threshold is not None:
            return self._threshold
        return DEFAULT_THRESHOLD if self._share is None else self.threshold_for(self._share)

    def threshold_for(self, share: float) -> float:
        """The threshold at which `cascade` asks about that share of the inputs."""
        local = self.local
        if not local.top_probabilities:
            on_device = self._bare("device", Stream(0))
            local.top_probabilities = probabilities_of(on_device, local.inputs or ())
        return threshold_for(share, local.top_probabilities)

    def at_threshold(self, threshold: float) -> Self:
        """This setup, with another threshold for `cascade`."""
        other = copy(self)
        other._threshold = threshold
        return other

    def under(self, scenario: Scenario) -> Self:
        """The same models, units, cut and threshold, in a scenario that derives from this one's.

        Its constants, seed, workload and limits may differ. It is taken as it is.
        """
        other = copy(self)
        other.scenario = scenario
        return other

    def unevaluated(self, name: str, offloaded: float) -> Self:
        """A setup on which this strategy costs the same, though no model is really run.

        A cascade then asks about the share `offloaded`. The rows may have no accuracy.
        """
        is_plugin = name not in DECIDING and name not in self._serving(name).built_in
        if is_plugin and plugins.find(self.scenario.plugins, name).depends_on_values:
            return self
        other = copy(self)
        if self.evaluates:
            other.inputs = None
        if name == "cascade":
            other._threshold = self.own_threshold() if self.has_scores else None
            other._share = offloaded
        return other

    @property
    def transport(self) -> Transport:
        """How its strategies talk to the server."""
        spec = self.scenario.transport
        return Transport(spec.encoding, spec.timeout_s, spec.retries, spec.backoff_s)

    def strategy(self, name: str, stream: Stream) -> Strategy:
        """A new instance for one phone, whose random choices come from `stream`."""
        if name in DECIDING:  # these already fall back on the phone's answer
            return self.local.whole(self._deciding(name, stream), self)
        strategy = self._of_one_model(name, stream)
        if self.scenario.transport.fallback == "device" and strategy.asks_server:
            strategy = FallBack(strategy, self._of_one_model("device", stream))
        return self.local.whole(strategy, self)

    def _serving(self, name: str) -> Deployment:
        return self.remote if name == "server" else self.local

    def _of_one_model(self, name: str, stream: Stream) -> Strategy:
        which: Which = "server_model" if name == "server" else "model"
        return self._for(which, self._bare(name, stream))

    def _for(self, which: Which, strategy: Strategy) -> Strategy:
        return strategy if self.remote is self.local else ForOne(which, strategy)

    def _bare(self, name: str, stream: Stream) -> Strategy:
        deployment = self._serving(name)
        if name in deployment.built_in:
            return deployment.strategy(name, self, stream)
        plugin = plugins.find(self.scenario.plugins, name)
        if plugin.Options is None:
            return plugin(self.model, self.transport)
        return plugin(self.model, self.transport, values_for(plugin, self.scenario.options))

    def _deciding(self, name: str, stream: Stream) -> Strategy:
        local = self._for("model", self.local.stoppable_on_device(self, stream))
        remote = self._of_one_model("server", stream)
        if name == "race":
            return Race(local, remote)
        if name == "adaptive":
            cuts = [self._for("model", cut) for cut in self.local.thrifty_cuts(self)]
            return Adaptive(local, remote, cuts, self.scenario.options.adaptive.probe_every_s)
        if self.has_scores and self.inputs is not None:
            return Cascade(local, remote, self.own_threshold())
        assert self._share is not None
        return CascadeByShare(local, remote, self._share, stream)

    def server_halves(self, names: Sequence[str]) -> Iterator[Strategy]:
        """What a real server offers so that these strategies can run."""
        yield from self.local.further_halves()
        if self.remote is not self.local:
            yield from self.remote.further_halves()
        for name in names:
            yield self._bare("server" if name in DECIDING else name, Stream(0))

    def memory_allowed_bytes(self) -> float | None:
        """What a strategy may hold on the device."""
        return self.local.memory_allowed_bytes(self.scenario.device)

    def load_of(self, strategy: Strategy) -> Work:
        """What the device does before it can run its part of the strategy."""
        if self.scenario.device.flash_bytes is not None:
            return Work()
        if strategy.load_work is not None:
            return strategy.load_work
        return self.local.loading(strategy.memory_bytes) if strategy.memory_bytes else Work()

    def accuracy(self, name: str, answers: list[Output]) -> float | None:
        """The share of a strategy's answers that are right, if that can be known."""
        name = "device" if name in DECIDING else name
        if self.remote is self.local:
            return self.local.accuracy(name, answers)
        right = 0
        sides: dict[Which, Deployment] = {"model": self.local, "server_model": self.remote}
        for which, deployment in sides.items():
            own = _given_by(which, deployment, answers)
            share = deployment.accuracy(name, own) if own else 0.0
            if share is None:
                return None
            right += round(share * len(own))
        return right / len(answers) if answers else None

    def facts(self, name: str, answers: list[Output]) -> ModelFacts:
        """What else a row of results can say of a strategy."""
        if name == "cascade" and self.has_scores:
            return {"threshold": self.own_threshold()}
        if name in DECIDING:
            return {}
        if self.remote is self.local:
            return self.local.facts(name, self, answers)
        if name != "server":
            return self.local.facts(name, self, _given_by("model", self.local, answers))
        facts = self.remote.facts(name, self, _given_by("server_model", self.remote, answers))
        facts.pop("cut", None)  # a cut is one of `model`
        for estimate in facts.get("estimates", []):
            estimate["timing"].setdefault("of", "server_model")
        return facts

    def mixed_facts(self, name: str, offloaded: float) -> ModelFacts:
        """Each side's estimate counts for the share of the answers that waited for it."""
        if name not in DECIDING:
            return {}
        shares = {"device": 1 if name == "cascade" else 1 - offloaded, "server": offloaded}
        estimates = [
            _scaled(estimate, share)
            for side, share in shares.items()
            if share
            for estimate in self.facts(side, []).get("estimates", [])
        ]
        if not estimates:
            return {}
        return {"estimates": estimates, "closed_loop": self.scenario.workload.is_self_limiting}


def _paired(local: Deployment, remote: Deployment) -> Sequence[Any] | None:
    """Made-up inputs may differ in number, and steps that are only priced need none."""
    given = [one.inputs for one in (local, remote) if one.inputs is not None]
    if len(given) < (2 if local.evaluates and remote.evaluates else 1):
        return None
    pairs = map(InputPair, cycle(local.inputs or [None]), cycle(remote.inputs or [None]))
    return list(islice(pairs, max(map(len, given))))


def _given_by(which: Which, deployment: Deployment, answers: list[Output]) -> list[Output]:
    """Each has its row among that model's own inputs, which are cycled if the other has more."""
    count = len(deployment.inputs or [None])
    return [Output(row % count, answer.value) for row, answer in answers if answer.by == which]


def _scaled(estimate: Estimate, share: float) -> Estimate:
    return estimate | {"seconds": estimate["seconds"] * share, "joules": estimate["joules"] * share}
