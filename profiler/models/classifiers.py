"""What the kinds share that are trained on a dataset, and answer with a class number."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from typing_extensions import override

from profiler.models.data import data_of, entries_of
from profiler.models.model import Model, Signature
from profiler.models.setup import Deployment, Output
from profiler.scenario.problems import SettingError
from protocol.errors import ModelError
from protocol.wire import Array


class LabelledModel(Model):
    """A classifier that is trained on each dataset."""

    needs_dataset = True

    @override
    def name(self, index: int) -> str:
        return data_of(self.scenario, index).name

    @property
    @override
    def count(self) -> int:
        return len(entries_of(self.scenario))

    @override
    def check(self) -> None:
        names = []
        for index in range(self.count):
            name = self.name(index)
            if name in names:
                raise SettingError(
                    f"datasets.{index}",
                    f"two datasets are called {name!r}; name one, as in {{name: other, file: ...}}",
                )
            names.append(name)

    @override
    def signature(self, index: int) -> Signature:
        data = data_of(self.scenario, index)
        return Signature(data.features, data.dataset.classes)

    @abstractmethod
    def teacher(self, index: int) -> Callable[[Array], Array]:
        """The trained model, as a function from scaled rows to class numbers."""


class LabelledDeployment(Deployment):
    """A classifier on one dataset."""

    labels: Sequence[Any] | Array = ()
    """Of each class number."""
    truth: Array | None = None
    """Each input's label."""

    @override
    def accuracy(self, name: str, answers: list[Output]) -> float | None:
        if self.truth is None or not answers:
            return None
        if name not in self.built_in:
            for answer in answers:
                self._check_class(name, answer.value)
        rows, classes = np.array(answers).T
        return float(np.mean(np.array(self.labels)[classes] == self.truth[rows]))

    def _check_class(self, name: str, answer: Any) -> None:
        if not (isinstance(answer, int | np.integer) and 0 <= answer < self.model.classes):
            wanted = f"a class number from 0 to {self.model.classes - 1}"
            raise ModelError(
                f"the strategy {name} answered {answer!r:.40}; its `infer` must return {wanted}"
            )
