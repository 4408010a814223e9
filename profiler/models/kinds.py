"""The kinds of model, and the one or two models of a case."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from profiler.models.data import entries_of
from profiler.models.elm import LearningMachine
from profiler.models.exchange import BareExchange
from profiler.models.layered.blackbox import Blackbox
from profiler.models.layered.graph import GraphFile
from profiler.models.layered.pipeline import Pipeline
from profiler.models.layered.table import LayerTable
from profiler.models.llm.model import LanguageModel
from profiler.models.model import Model, Signature
from profiler.models.setup import DECIDING, Setup, Use
from profiler.models.sklearn.model import SklearnClassifier
from profiler.scenario import plugins
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import has_history
from profiler.scenario.settings import with_value
from protocol.strategy import Plugin

_KINDS: dict[str, type[Model]] = {
    "blackbox": Blackbox,
    "elm": LearningMachine,
    "exchange": BareExchange,
    "layers": LayerTable,
    "llm": LanguageModel,
    "onnx": GraphFile,
    "pipeline": Pipeline,
    "sklearn": SklearnClassifier,
    "tflite": GraphFile,
}
Pipeline.kinds = _KINDS
_SHARES = ("options.cascade.threshold", "options.cascade.share")
_QUALITY_UNKNOWN = (
    "The phone and the server have different models. Splitwatt does not judge the quality of their "
    "answers, so the strategy that wins here may give the worse ones."
)
_ACCURACY_UNKNOWN = (
    "The two models may give different answers, and their accuracy is not known here, so the "
    "strategy that wins here may be the less accurate."
)


class Models:
    """A case's model for each side. They are one object if it has no `server_model`."""

    def __init__(self, scenario: Scenario) -> None:
        kind = _KINDS[scenario.model.kind]
        server_kind = _KINDS[scenario.server_model.kind] if scenario.server_model else None
        can_decide = "device" in kind.built_in
        usual = ("device", "server") if server_kind and can_decide else kind.default_strategies
        self.strategies = scenario.strategies or usual
        """Those that the scenario lists, or those that its kind of model brings."""
        self.built_in = kind.built_in + DECIDING if can_decide else kind.built_in
        self.size_path = kind.size_path
        self.has_kernels = kind.has_kernels
        needs_dataset = kind.needs_dataset or (server_kind and server_kind.needs_dataset)
        if needs_dataset and not scenario.datasets:
            scenario = scenario.model_copy(update={"datasets": entries_of(scenario)})
        self.scenario = scenario
        """With the default dataset, if a model needs one."""
        remote = server_kind(scenario, "server_model", ("server",)) if server_kind else None
        self.local = kind(scenario, "model", self._running_local(), remote)
        self.remote = remote or self.local
        self.each = [self.local, remote] if remote else [self.local]

    def _running_local(self) -> tuple[str, ...]:
        own = [name for name in self.strategies if name not in DECIDING]
        if len(own) < len(self.strategies):
            own += ["device", "server"]
        if self.scenario.server_model:
            own = [name for name in own if name != "server"] + ["device"]
        return tuple(dict.fromkeys(own))

    @property
    def count(self) -> int:
        """How many datasets the case has, and so how many setups."""
        return self.local.count

    @property
    def files(self) -> list[Path]:
        """That the models are read from."""
        return list(dict.fromkeys(file for model in self.each for file in model.files))

    @property
    def runs_threads(self) -> bool:
        """Whether reading a model starts threads, after which a process cannot safely fork."""
        return any(model.runs_threads for model in self.each)

    @property
    def has_rows(self) -> bool:
        """Whether every setup can be evaluated on real rows."""
        return all(model.has_rows for model in self.each)

    @property
    def has_scores(self) -> bool:
        """Whether the phone's model has real inputs, and can say how sure it is of them."""
        return self.has_rows and self.local.signature(0).scores is not None

    @property
    def needs_values(self) -> bool:
        """Whether a strategy's cost, or its meeting the requirements, hangs on what it sees."""
        answers_differ = self.remote is not self.local or "cascade" in self.strategies
        if self.scenario.require.accuracy is not None or (answers_differ and self.has_rows):
            return True
        return any(plugin.depends_on_values for plugin in self._plugins())

    @property
    def repeats(self) -> bool:
        """Whether each of the strategies does the same work in every inference."""
        if {"cascade", "adaptive"} & set(self.strategies) or has_history(self.scenario):
            return False
        are_alike = all(model.repeats for model in self.each)
        return are_alike and all(plugin.repeats for plugin in self._plugins())

    def _plugins(self) -> Iterator[type[Plugin]]:
        own = (name for name in self.strategies if name not in self.built_in)
        return (plugins.find(self.scenario.plugins, name) for name in own)

    def check(self) -> None:
        """Raise `SettingError` if the case cannot be priced."""
        if self.remote is not self.local and "device" not in self.built_in:
            raise SettingError(
                "server_model",
                f"this needs a `model` on the device, and the kind {self.local.spec.kind} has none",
            )
        for model in self.each:
            model.check()
        if self.remote is not self.local:
            for index in range(self.count):
                _check_fit(self.local.signature(index), self.remote.signature(index))
        by_threshold = "cascade" in self.strategies and self.scenario.options.cascade.share is None
        if by_threshold and not self.has_scores:
            raise SettingError(
                "options.cascade",
                "a threshold needs datasets with rows, models that can be run on them, and a score "
                "for each class; here, say how often it asks, as in options.cascade.share: 20 %",
            )

    def check_use(self, use: Use) -> None:
        """Raise `SettingError` if a model is too large for this use, or not fit for it."""
        for model in self.each:
            model.check_use(use)

    def key(self, index: int) -> Hashable:
        """The same for setups that can share what `prepare` makes, or None if it makes nothing."""
        keys = tuple(model.key(index) for model in self.each)
        return keys if any(keys) and self._can_evaluate else None

    def prepare(self, index: int) -> list[Any]:
        """The costly part of making a setup, in a form that can be sent to another process."""
        return [model.prepare(index) for model in self.each]

    def name(self, index: int) -> str:
        """What the results call the dataset."""
        return self.local.name(index)

    def range_of(self, path: str) -> tuple[float, float] | None:
        """The values that a setting can take, where the models limit them."""
        if path in _SHARES:
            return 0, 1
        model, key = self._holder_of(path)
        return model.range_of(key) if model else None

    def moved(self, path: str, value: float) -> Scenario:
        """The case at one point of a search. A model's other settings may have to follow."""
        scenario = self.scenario
        model, key = self._holder_of(path)
        if model:
            scenario = scenario.model_copy(update={model.which: model.ready_for(key, value)})
        return with_value(scenario, path, value)

    def note_on_search(self, path: str) -> str | None:
        """What a reader should know of how `moved` changes a model."""
        model, key = self._holder_of(path)
        return model.note_on_search(key) if model else None

    def _holder_of(self, path: str) -> tuple[Model | None, str]:
        which, _, key = path.partition(".")
        return next((model for model in self.each if model.which == which), None), key

    @property
    def _can_evaluate(self) -> bool:
        """Two models are evaluated together or not at all."""
        return self.remote is self.local or self.has_rows

    def setup(self, index: int, use: Use) -> Setup:
        """The case on its dataset of this index. `cut: best` is left at 0, for `at_cut` to move."""
        if use.depth == "evaluated" and not self._can_evaluate:
            use = use._replace(depth="priced")
        parts = use.prepared or [None] * len(self.each)
        deployments = [
            model.deployed(index, use._replace(prepared=part))
            for model, part in zip(self.each, parts, strict=True)
        ]
        has_scores = use.depth != "priced" and self.has_scores
        setup = Setup(self.scenario, self.name(index), deployments[0], deployments[-1], has_scores)
        if not self._can_evaluate:
            setup.notes.append(_ACCURACY_UNKNOWN if setup.evaluates else _QUALITY_UNKNOWN)
        return setup


def models_of(scenario: Scenario) -> Models:
    """The models of one case. Nothing is read, trained or placed until it is asked for."""
    return Models(scenario)


def _check_fit(local: Signature, remote: Signature) -> None:
    """Raise `SettingError` unless the two models take the same input and give the same answer."""
    if local.is_text != remote.is_text:
        raise SettingError("server_model", "a language model can be paired only with another")
    if None not in (local.inputs, remote.inputs) and local.inputs != remote.inputs:
        raise SettingError(
            "server_model",
            f"it takes {remote.inputs:,} values, but `model` takes {local.inputs:,}; give both the "
            "same input, or describe the server's as a `blackbox` with the size that is sent",
        )
    if None not in (local.scores, remote.scores) and local.scores != remote.scores:
        raise SettingError(
            "server_model",
            f"its answer has {remote.scores:,} values, but that of `model` has {local.scores:,}; "
            "both must answer the same question",
        )
