"""The setup of a scikit-learn model. scikit-learn is imported only when one is used."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Self

import numpy as np
from typing_extensions import override

from devices.specs.machine import Machine
from profiler.base.streams import Stream
from profiler.models.data import data_of, labels_of
from profiler.models.elm import ElmSetup
from profiler.models.labelled import LabelledSetup
from profiler.models.pair.cases import as_server_model, remote_case
from profiler.models.setup import Use
from profiler.scenario.kinds.sklearn import SklearnModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.classifier import Classifier, OnDevice, OnServer
from protocol.host import Work
from protocol.strategy import Strategy, Transport
from protocol.wire import Array

if TYPE_CHECKING:
    from profiler.models.sklearn.training import Fitted

_MOST_KEPT = 8
_kept: "OrderedDict[Hashable, Fitted]" = OrderedDict()


class SklearnSetup(LabelledSetup):
    """Its price follows from its fitted structure, so even a prediction trains it."""

    built_in = ("device", "server")
    default_strategies = ("device", "server")
    model: Classifier

    @classmethod
    @override
    def check(cls, scenario: Scenario) -> None:
        from profiler.models.sklearn.estimators import unfitted

        super().check(scenario)
        unfitted(_spec(scenario), 0)
        for index in range(cls.count(scenario)):
            data = data_of(scenario, index)
            if not data.dataset.rows:
                raise SettingError(
                    f"datasets.{index}",
                    f"a scikit-learn model is priced from its fitted structure, so it needs the "
                    f"rows of {data.name}. {data.dataset.note or 'Name a dataset or a file.'}",
                )
        if _spec(scenario).distil:
            _teacher_kind(scenario)

    @classmethod
    @override
    def has_rows(cls, scenario: Scenario) -> bool:
        return True

    @classmethod
    @override
    def model_key(cls, scenario: Scenario, index: int) -> Hashable:
        return data_of(scenario, index), _settings(scenario)

    @classmethod
    @override
    def prepare(cls, scenario: Scenario, index: int) -> "Fitted":
        from profiler.models.sklearn.training import fitted

        key = cls.model_key(scenario, index)
        if key not in _kept:
            teacher = None
            if _spec(scenario).distil:
                with as_server_model():
                    teacher = _teacher_kind(scenario).teacher(remote_case(scenario), index)
            _kept[key] = fitted(data_of(scenario, index), _spec(scenario), teacher)
            if len(_kept) > _MOST_KEPT:
                _kept.popitem(last=False)
        _kept.move_to_end(key)
        return _kept[key]

    @classmethod
    @override
    def teacher(cls, scenario: Scenario, index: int) -> Callable[[Array], Array]:
        fitted = cls.prepare(scenario, index)
        return lambda x: fitted.probabilities(x).argmax(axis=1)

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        data = data_of(scenario, index)
        fitted: Fitted = use.prepared or cls.prepare(scenario, index)
        described = f"{data.dataset.digest} {data.seed} {_settings(scenario)}"
        model_id = hashlib.sha256(described.encode()).hexdigest()[:16]
        setup = cls(scenario, data.name)
        setup.labels = fitted.labels
        setup.model = Classifier(
            id=model_id,
            features=data.features,
            classes=len(fitted.labels),
            on_device=_work_on(scenario.device, model_id, fitted),
            on_server=_work_on(scenario.server, model_id, fitted),
            memory_bytes=fitted.priced.memory_bytes,
            probabilities=_of_one_row(fitted, remembers=use.depth != "live"),
        )
        if use.depth != "priced":
            setup.inputs = list(fitted.held_out)
            setup.truth = labels_of(data.dataset)[data.rows.held_out]
        if not fitted.converged:
            setup.notes.append(
                f"{_spec(scenario).estimator} stopped before it had converged on {data.name}; "
                "a higher max_iter in its params may make it more accurate."
            )
        return setup

    def _built_in(self, name: str, transport: Transport, stream: Stream) -> Strategy:
        return OnDevice(self.model) if name == "device" else OnServer(self.model, transport)


def _work_on(machine: Machine, model_id: str, fitted: "Fitted") -> Work:
    """Its time, if `calibrate` took that on this machine, and otherwise its counts."""
    times_s = machine.layer_times_s.get(f"{model_id}/1")
    return Work(seconds=sum(times_s)) if times_s else fitted.priced.work


def _of_one_row(fitted: "Fitted", *, remembers: bool) -> Callable[[Array], Array]:
    """scikit-learn is slow on single rows, so a simulation looks up the rows that it has seen."""
    known = {}
    if remembers:
        known = dict(zip(map(bytes, fitted.held_out), fitted.held_out_probabilities, strict=True))

    def probabilities(x: Array) -> Array:
        row = np.asarray(x, np.float32)
        found = known.get(row.tobytes())
        if found is None:
            found = fitted.probabilities(row[None])[0]
            if remembers:
                known[row.tobytes()] = found
        return np.asarray(found)

    return probabilities


def _settings(scenario: Scenario) -> str:
    """All that shapes the trained model, but for the dataset and the seed."""
    spec = _spec(scenario)
    teacher = scenario.server_model if spec.distil else None
    return spec.model_dump_json() + (teacher.model_dump_json() if teacher else "")


def _teacher_kind(scenario: Scenario) -> type[LabelledSetup]:
    teachers: dict[str, type[LabelledSetup]] = {"sklearn": SklearnSetup, "elm": ElmSetup}
    kind = scenario.server_model.kind if scenario.server_model else ""
    if kind not in teachers:
        raise SettingError(
            "model.distil",
            "only `model` can be distilled, and it needs a server_model of the kind sklearn or elm",
        )
    return teachers[kind]


def _spec(scenario: Scenario) -> SklearnModel:
    assert isinstance(scenario.model, SklearnModel)
    return scenario.model
