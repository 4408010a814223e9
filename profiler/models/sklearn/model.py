"""A scikit-learn classifier. scikit-learn is imported only when one is used."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from devices.specs.machine import Machine
from profiler.base.streams import Stream
from profiler.models.classifiers import LabelledDeployment, LabelledModel
from profiler.models.data import data_of, labels_of
from profiler.models.setup import Deployment, Setup, Use
from profiler.scenario.kinds.sklearn import SklearnModel
from profiler.scenario.problems import SettingError
from protocol.classifier import Classifier, OnDevice, OnServer
from protocol.host import Work
from protocol.strategy import Strategy
from protocol.wire import Array

if TYPE_CHECKING:
    from profiler.models.sklearn.trainer import FittedEstimator

_MOST_KEPT = 8
_kept: "OrderedDict[Hashable, FittedEstimator]" = OrderedDict()


class SklearnClassifier(LabelledModel):
    """Its price follows from its fitted structure, so even a prediction trains it."""

    spec: SklearnModel

    @override
    def check(self) -> None:
        from profiler.models.sklearn.estimators import unfitted

        super().check()
        unfitted(self.spec, 0, self.which)
        for index in range(self.count):
            data = data_of(self.scenario, index)
            if not data.dataset.rows:
                raise SettingError(
                    f"datasets.{index}",
                    f"a scikit-learn model is priced from its fitted structure, so it needs the "
                    f"rows of {data.name}. {data.dataset.note or 'Name a dataset or a file.'}",
                )
        if self.spec.distil and not self._teaching:
            raise self.mistake(
                "distil",
                "only `model` can be distilled, and it needs a server_model of the kind sklearn or elm",
            )

    @property
    def _teaching(self) -> LabelledModel | None:
        """The model whose answers this one learns, if it is distilled."""
        partner = self.partner
        return partner if self.spec.distil and isinstance(partner, LabelledModel) else None

    @property
    def _settings(self) -> str:
        """All that shapes the trained model, but for the dataset and the seed."""
        of_teacher = self._teaching.spec.model_dump_json() if self._teaching else ""
        return self.spec.model_dump_json() + of_teacher

    @property
    @override
    def has_rows(self) -> bool:
        return True

    @override
    def key(self, index: int) -> Hashable:
        return data_of(self.scenario, index), self._settings

    @override
    def prepare(self, index: int) -> "FittedEstimator":
        from profiler.models.sklearn.trainer import fitted

        key = self.key(index)
        if key not in _kept:
            teacher = self._teaching.teacher(index) if self._teaching else None
            _kept[key] = fitted(data_of(self.scenario, index), self.spec, teacher, self.which)
            if len(_kept) > _MOST_KEPT:
                _kept.popitem(last=False)
        _kept.move_to_end(key)
        return _kept[key]

    @override
    def teacher(self, index: int) -> Callable[[Array], Array]:
        fitted = self.prepare(index)
        return lambda x: fitted.probabilities(x).argmax(axis=1)

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        data = data_of(self.scenario, index)
        fitted: FittedEstimator = use.prepared or self.prepare(index)
        described = f"{data.dataset.digest} {data.seed} {self._settings}"
        model_id = hashlib.sha256(described.encode()).hexdigest()[:16]
        classifier = Classifier(
            id=model_id,
            features=data.features,
            classes=len(fitted.labels),
            on_device=_work_on(self.scenario.device, model_id, fitted),
            on_server=_work_on(self.scenario.server, model_id, fitted),
            memory_bytes=fitted.priced.memory_bytes,
            probabilities=_of_one_row(fitted, remembers=use.depth != "live"),
        )
        deployment = _Trained(classifier, self.built_in)
        deployment.labels = fitted.labels
        if use.depth != "priced":
            deployment.inputs = list(fitted.held_out)
            deployment.truth = labels_of(data.dataset)[data.rows.held_out]
        if not fitted.converged:
            deployment.notes.append(
                f"{self.spec.estimator} stopped before it had converged on {data.name}; "
                "a higher max_iter in its params may make it more accurate."
            )
        return deployment


class _Trained(LabelledDeployment):
    model: Classifier

    @override
    def strategy(self, name: str, setup: Setup, stream: Stream) -> Strategy:
        model = self.model
        if name == "device":
            return OnDevice(model)
        classify = partial(model.classify, on_server=True)
        return OnServer(model.id, model.features, classify, setup.transport)


def _work_on(machine: Machine, model_id: str, fitted: "FittedEstimator") -> Work:
    """Its time, if `calibrate` took that on this machine, and otherwise its counts."""
    times_s = machine.layer_times_s.get(f"{model_id}/1")
    return Work(seconds=sum(times_s)) if times_s else fitted.priced.work


def _of_one_row(fitted: "FittedEstimator", *, remembers: bool) -> Callable[[Array], Array]:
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
