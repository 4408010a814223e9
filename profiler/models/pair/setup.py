"""The setup of a case that has a `server_model`, or a strategy that decides as it runs."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any, ClassVar, Self

from typing_extensions import override

from profiler.base.streams import Stream
from profiler.models.data import entries_of
from profiler.models.pair.cases import (
    DECIDING,
    as_server_model,
    check_fit,
    deciding_for,
    local_case,
    remote_case,
)
from profiler.models.pair.thresholds import DEFAULT_THRESHOLD, probabilities_of, threshold_for
from profiler.models.setup import Answer, ModelSetup, Use, Variant
from profiler.results.rows import Estimate, ModelFacts
from profiler.scenario.options import CascadeOptions
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value
from protocol.deciding.adaptive import Adaptive
from protocol.deciding.cascade import Cascade, CascadeByShare
from protocol.deciding.race import Race
from protocol.deciding.sides import ForOne, Inputs, Which
from protocol.host import Work
from protocol.strategy import Strategy, Transport

_SHARES = ("options.cascade.threshold", "options.cascade.share")
_QUALITY_UNKNOWN = (
    "The phone and the server have different models. Splitwatt does not judge the quality of their "
    "answers, so the strategy that wins here may give the worse ones."
)
_ACCURACY_UNKNOWN = (
    "The two models may give different answers, and their accuracy is not known here, so the "
    "strategy that wins here may be the less accurate."
)


class PairSetup(ModelSetup):
    """It holds a setup for each model, which are one and the same if there is no `server_model`.

    `pair_of` gives its class for two kinds of model.
    """

    local_kind: ClassVar[type[ModelSetup]]
    remote_kind: ClassVar[type[ModelSetup]]

    def __init__(self, scenario: Scenario, local: ModelSetup, remote: ModelSetup) -> None:
        machines = {"device": local.scenario.device, "server": remote.scenario.server}
        super().__init__(scenario.model_copy(update=machines), local.name)
        self.model = local.model
        self.evaluates = local.evaluates
        self.local = local
        self.remote = remote
        self.notes = list(dict.fromkeys(local.notes + remote.notes))
        if local.inputs is not None and remote.inputs is not None:
            # Made-up inputs may differ in number.
            others = islice(cycle(remote.inputs), len(local.inputs))
            self.inputs = list(map(Inputs, local.inputs, others))
        if remote is not local and not self.has_rows(scenario):
            self.notes.append(_ACCURACY_UNKNOWN if self.evaluates else _QUALITY_UNKNOWN)

    @classmethod
    def _local(cls, scenario: Scenario) -> Scenario:
        return local_case(cls._with_datasets(scenario))

    @classmethod
    def _remote(cls, scenario: Scenario) -> Scenario:
        if not scenario.server_model:
            return cls._local(scenario)
        return remote_case(cls._with_datasets(scenario))

    @classmethod
    def _with_datasets(cls, scenario: Scenario) -> Scenario:
        if scenario.datasets or not cls.needs_dataset:
            return scenario
        return scenario.model_copy(update={"datasets": entries_of(scenario)})

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        if use.depth == "evaluated" and not cls.has_rows(scenario):
            use = use._replace(depth="priced")
        local_part, remote_part = use.prepared or (None, None)
        local = cls.local_kind.make(cls._local(scenario), index, use._replace(prepared=local_part))
        if not scenario.server_model:
            return cls(scenario, local, local)
        with as_server_model():
            case = cls._remote(scenario)
            remote = cls.remote_kind.make(case, index, use._replace(prepared=remote_part))
        return cls(scenario, local, remote)

    @classmethod
    @override
    def count(cls, scenario: Scenario) -> int:
        return cls.local_kind.count(cls._local(scenario))

    @classmethod
    @override
    def check(cls, scenario: Scenario) -> None:
        local = cls._local(scenario)
        if "device" not in cls.local_kind.built_in:
            raise SettingError(
                "server_model",
                f"this needs a `model` on the device, and the kind {scenario.model.kind} has none",
            )
        cls.local_kind.check(local)
        if scenario.server_model:
            remote = cls._remote(scenario)
            with as_server_model():
                cls.remote_kind.check(remote)
            for index in range(cls.count(scenario)):
                signature = cls.remote_kind.signature(remote, index)
                check_fit(cls.local_kind.signature(local, index), signature)
        if "cascade" in scenario.strategies and scenario.options.cascade.share is None:
            cls._check_can_be_unsure(scenario)

    @classmethod
    def _check_can_be_unsure(cls, scenario: Scenario) -> None:
        if not cls.has_scores(scenario):
            raise SettingError(
                "options.cascade",
                "a threshold needs datasets with rows, models that can be run on them, and a score "
                "for each class; here, say how often it asks, as in options.cascade.share: 20 %",
            )

    @classmethod
    def has_scores(cls, scenario: Scenario) -> bool:
        """Whether the phone's model has real inputs, and can say how sure it is of them."""
        local = cls._local(scenario)
        return cls.has_rows(scenario) and cls.local_kind.signature(local, 0).scores is not None

    @classmethod
    @override
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        cls.local_kind.check_use(cls._local(scenario), use)
        if scenario.server_model:
            with as_server_model():
                cls.remote_kind.check_use(cls._remote(scenario), use)

    @classmethod
    @override
    def model_key(cls, scenario: Scenario, index: int) -> Hashable:
        local = cls.local_kind.model_key(cls._local(scenario), index)
        remote = cls.remote_kind.model_key(cls._remote(scenario), index)
        return (local, remote) if (local or remote) and cls.has_rows(scenario) else None

    @classmethod
    @override
    def prepare(cls, scenario: Scenario, index: int) -> tuple[Any, Any]:
        local = cls.local_kind.prepare(cls._local(scenario), index)
        if not scenario.server_model:
            return local, None
        with as_server_model():
            return local, cls.remote_kind.prepare(cls._remote(scenario), index)

    @classmethod
    @override
    def files(cls, scenario: Scenario) -> list[Path]:
        local = cls.local_kind.files(cls._local(scenario))
        return list(dict.fromkeys(local + cls.remote_kind.files(cls._remote(scenario))))

    @classmethod
    @override
    def range_of(cls, scenario: Scenario, path: str) -> tuple[float, float] | None:
        if path in _SHARES:
            return 0, 1
        return cls._kind_at(path).range_of(cls._local(scenario), path)

    @classmethod
    @override
    def moved(cls, scenario: Scenario, path: str, value: float) -> Scenario:
        return cls._kind_at(path).moved(scenario, path, value)

    @classmethod
    @override
    def note_on_search(cls, scenario: Scenario, path: str) -> str | None:
        return cls._kind_at(path).note_on_search(scenario, path)

    @classmethod
    def _kind_at(cls, path: str) -> type[ModelSetup]:
        return cls.remote_kind if path.startswith("server_model.") else cls.local_kind

    @classmethod
    @override
    def variants(cls, scenario: Scenario, index: int) -> list[Variant]:
        found = cls.local_kind.variants(cls._local(scenario), index)
        return [
            Variant(place, with_value(scenario, "model.cut", place["cut"])) for place, _ in found
        ]

    @classmethod
    @override
    def objective(cls, scenario: Scenario) -> str | None:
        return cls.local_kind.objective(cls._local(scenario))

    @classmethod
    def needs_values(cls, scenario: Scenario) -> bool:
        """Two models differ in accuracy, which only their answers can show."""
        answers_differ = scenario.server_model or "cascade" in scenario.strategies
        if answers_differ and cls.has_rows(scenario):
            return True
        return cls.local_kind.needs_values(cls._local(scenario))

    @classmethod
    @override
    def repeats(cls, scenario: Scenario) -> bool:
        varying = {"cascade", "adaptive"} & set(scenario.strategies)
        return not varying and cls.local_kind.repeats(cls._local(scenario))

    @classmethod
    @override
    def has_rows(cls, scenario: Scenario) -> bool:
        local = cls.local_kind.has_rows(cls._local(scenario))
        return local and cls.remote_kind.has_rows(cls._remote(scenario))

    def _may_fail(self, name: str, strategy: Strategy) -> bool:
        """Those that decide already fall back on the phone's answer."""
        return name not in DECIDING and strategy.asks_server

    @override
    def whole(self, strategy: Strategy) -> Strategy:
        return self.local.whole(strategy)

    @override
    def memory_allowed_bytes(self) -> float | None:
        return self.local.memory_allowed_bytes()

    @override
    def bare_strategy(self, name: str, stream: Stream) -> Strategy:
        return self._built_in(name, self.transport, stream)

    def _built_in(self, name: str, transport: Transport, stream: Stream) -> Strategy:
        if name == "server":
            return ForOne("server_model", self.remote.bare_strategy(name, stream))
        if name not in DECIDING:
            return ForOne("model", self.local.bare_strategy(name, stream))
        stoppable = self.local.stoppable_on_device(stream)
        local = ForOne("model", stoppable)
        remote = self._built_in("server", transport, stream)
        if name == "race":
            return Race(local, remote)
        options = self.scenario.options
        if name == "adaptive":
            cuts = [ForOne("model", cut) for cut in self.local.thrifty_cuts()]
            return Adaptive(local, remote, cuts, options.adaptive.probe_every_s)
        if self.inputs is not None and self.has_scores(self.scenario):
            return Cascade(local, remote, self.own_threshold())
        assert options.cascade.share is not None
        return CascadeByShare(local, remote, options.cascade.share, stream)

    def own_threshold(self) -> float:
        """The threshold that the scenario's options give `cascade`."""
        options = self.scenario.options.cascade
        if options.share is not None:
            return self.threshold_for(options.share)
        return DEFAULT_THRESHOLD if options.threshold is None else options.threshold

    def threshold_for(self, share: float) -> float:
        """The threshold at which `cascade` asks about that share of the inputs."""
        return threshold_for(share, self._probabilities)

    def at_threshold(self, threshold: float) -> Self:
        """This setup, with another threshold for `cascade`."""
        other = copy(self)
        options = CascadeOptions(threshold=threshold)
        other.scenario = with_value(self.scenario, "options.cascade", options)
        return other

    @cached_property
    def _probabilities(self) -> list[float]:
        local = self.local.bare_strategy("device", Stream(0))
        return probabilities_of(local, self.local.inputs or ())

    @override
    def load_of(self, strategy: Strategy) -> Work:
        is_remote = isinstance(strategy, ForOne) and strategy.which == "server_model"
        return (self.remote if is_remote else self.local).load_of(strategy)

    @override
    def server_halves(self, names: Sequence[str]) -> Iterator[Strategy]:
        yield from self.local.server_halves(self.local.scenario.strategies)
        yield from self.remote.server_halves(["server"])

    @override
    def accuracy(self, name: str, answers: list[Answer]) -> float | None:
        right = 0.0
        sides: dict[Which, ModelSetup] = {"model": self.local, "server_model": self.remote}
        for which, setup in sides.items():
            own = _given_by(which, answers)
            share = setup.accuracy("device" if name in DECIDING else name, own) if own else 0.0
            if share is None:
                return None
            right += round(share * len(own))
        return right / len(answers) if answers else None

    @override
    def facts(self, name: str, answers: list[Answer]) -> ModelFacts:
        if name in DECIDING:
            return {}
        if name != "server":
            return self.local.facts(name, _given_by("model", answers))
        facts = self.remote.facts(name, _given_by("server_model", answers))
        if self.remote is self.local:
            return facts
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
            for estimate in self.facts(side, []).get("estimates", [])
            if share
        ]
        if not estimates:
            return {}
        return {"estimates": estimates, "closed_loop": self.scenario.workload.is_self_limiting}


@cache
def pair_of(local: type[ModelSetup], remote: type[ModelSetup]) -> type[PairSetup]:
    """The class that answers for a `model` of one kind and a `server_model` of another."""

    class Pair(PairSetup):
        local_kind = local
        remote_kind = remote
        built_in = (*local.built_in, *deciding_for(local))
        default_strategies = ("device", "server") if deciding_for(local) else local.built_in
        size_path = local.size_path
        has_kernels = local.has_kernels
        needs_dataset = local.needs_dataset or remote.needs_dataset
        runs_threads = local.runs_threads or remote.runs_threads

    return Pair


def _given_by(which: Which, answers: list[Answer]) -> list[Answer]:
    return [Answer(row, answer.value) for row, answer in answers if answer.by == which]


def _scaled(estimate: Estimate, share: float) -> Estimate:
    return estimate | {"seconds": estimate["seconds"] * share, "joules": estimate["joules"] * share}
