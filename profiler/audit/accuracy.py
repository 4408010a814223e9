"""The ELM's accuracy by repeated, stratified cross-validation."""

import warnings
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

from profiler.base.errors import InputError
from profiler.base.progress import Progress
from profiler.base.streams import generator
from profiler.datasets.dataset import Dataset
from profiler.datasets.encoder import Encoder
from profiler.models.data import labels_of
from profiler.models.elm import check_training_size
from protocol.elm.estimator import ELMClassifier
from protocol.elm.network import Solver
from protocol.wire import Array


class Accuracy(TypedDict):
    """Of one size of model on one dataset: the mean over the folds, and their deviation."""

    dataset: str
    hidden: int
    solver: Solver
    accuracy: float
    sd: float


def cross_validate(
    datasets: Sequence[Dataset],
    sizes: Sequence[int],
    solver: Solver,
    folds: int,
    repeats: int,
    seed: int,
    progress: Progress,
) -> list[Accuracy]:
    """Each fold fits the encoding, the scaler and a new random layer on its training rows alone."""
    for dataset in datasets:
        _check_classes(dataset, folds)
        check_training_size(dataset.rows, dataset.features, max(sizes), dataset.classes)
    total = len(datasets) * len(sizes) * folds * repeats
    done = 0
    rows = []
    for dataset in datasets:
        labels = labels_of(dataset)
        splits = _splits(labels, folds, repeats, generator(seed, "folds", dataset.digest))
        for hidden in sizes:
            rng = generator(seed, "layers", dataset.digest, hidden)
            scores = []
            for train, test in splits:
                done += 1
                progress(done, total)
                encoder = Encoder.fit(dataset, train)
                model = ELMClassifier(hidden, solver, random_state=int(rng.integers(2**31)))
                model.fit(encoder.transform(dataset, train), labels[train])
                scores.append(model.score(encoder.transform(dataset, test), labels[test]))
            mean = float(np.mean(scores))
            sd = float(np.std(scores, ddof=1))
            rows.append(
                Accuracy(dataset=dataset.name, hidden=hidden, solver=solver, accuracy=mean, sd=sd)
            )
    return rows


def _check_classes(dataset: Dataset, folds: int) -> None:
    _, counts = np.unique(labels_of(dataset), return_counts=True)
    *_, second, largest = np.sort(counts)
    if largest < folds or second < 2:
        raise InputError(
            f"{dataset.name}: too few rows in its classes for {folds} folds; use fewer folds"
        )


def _splits(
    labels: Array, folds: int, repeats: int, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """The places of the training rows and the test rows, for each fold of each repeat."""
    splitter = RepeatedStratifiedKFold(
        n_splits=folds, n_repeats=repeats, random_state=rng.integers(2**31)
    )
    # It warns of a class with fewer rows than there are folds.
    with warnings.catch_warnings(action="ignore"):
        return list(splitter.split(labels, labels))
