"""What the kinds share that are trained on a dataset, and answer with a class number."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from typing_extensions import override

from profiler.models.data import data_of, entries_of
from profiler.models.setup import Answer, ModelSetup, Signature
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.errors import ModelError
from protocol.wire import Array


class LabelledSetup(ModelSetup):
    """A classifier on one dataset."""

    needs_dataset = True
    labels: Sequence[Any] | Array = ()
    """Of each class number."""
    truth: Array | None = None
    """Each input's label."""

    @classmethod
    @override
    def count(cls, scenario: Scenario) -> int:
        return len(entries_of(scenario))

    @classmethod
    @override
    def check(cls, scenario: Scenario) -> None:
        names = []
        for index in range(cls.count(scenario)):
            name = data_of(scenario, index).name
            if name in names:
                raise SettingError(
                    f"datasets.{index}",
                    f"two datasets are called {name!r}; name one, as in {{name: other, file: ...}}",
                )
            names.append(name)

    @classmethod
    @override
    def signature(cls, scenario: Scenario, index: int) -> Signature:
        data = data_of(scenario, index)
        return Signature(data.features, data.dataset.classes)

    @classmethod
    @abstractmethod
    def teacher(cls, scenario: Scenario, index: int) -> Callable[[Array], Array]:
        """The trained model, as a function from scaled rows to class numbers."""

    @override
    def accuracy(self, name: str, answers: list[Answer]) -> float | None:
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
