"""Classifying with an ONNX or TFLite model whose tail runs on a server."""

import asyncio
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from devices.clock import run_alone
from profiler.base.errors import InputError
from profiler.base.progress import Progress
from profiler.datasets.encoder import Encoder
from profiler.datasets.loader import load_dataset
from profiler.datasets.roles import LABEL_NAMES, counts_rows
from profiler.deploy.elm_client import Classified, Client, infer_all
from profiler.models.data import labels_of
from profiler.models.layered.graph import class_of, classes_of, graph_model, shift
from profiler.models.layered.inputs import as_inputs, quantised
from protocol.errors import ModelError
from protocol.layered.model import Binding, Tensor, Tensors
from protocol.layered.strategies import Cut
from protocol.live.client import LiveHost
from protocol.wire import Array

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_COMPARED_ROWS = 20
"""These first rows are also run in one piece, to see how far the encoding moves the output."""


class _InputRows(NamedTuple):
    rows: list[Tensors]
    truth: Array | None = None
    """Each row's class, if the data has labels."""


def classify_tensors(
    kind: str,
    path: Path,
    binding: Binding,
    cut: int,
    label: str | None,
    source: str,
    client: Client,
    progress: Progress,
) -> Classified:
    """Label rows with the first `cut` layers run here, and the rest on the server.

    A label is the place of the largest value in the model's first output. If that output is one
    number, the label is that number.
    """
    access, transport, tell = client
    model = graph_model(kind, path, binding)
    last = len(model.layers)
    if cut > last or transport.encoding == "json":
        raise InputError(
            f"{path}: use --cut 0 to {last}, and the encoding float32, float16 or uint8"
        )
    inputs, truth = _tensors(Path(source), model) or _rows(source, model, label, tell)
    whole = [model.run(0, last, x) for x in inputs[:_COMPARED_ROWS]]
    strategy = Cut(model, cut, transport)
    if strategy.call:
        answers = asyncio.run(infer_all(strategy, inputs, access, progress))
    else:
        answers = [run_alone(strategy.infer(LiveHost(), x)) for x in inputs]
    labels = [class_of(model.boundary(last).real(answer)) for answer in answers]
    return {
        "labels": labels,
        "accuracy": None if truth is None else float(np.mean(labels == truth)),
        "output_shift": shift(answers[:_COMPARED_ROWS], whole, model),
    }


def _tensors(path: Path, model: "LayeredGraph") -> _InputRows | None:
    """Read .npy for a model of one input, or .npz with an array named after each input."""
    names = list(model.crossing[0])
    if path.suffix not in (".npy", ".npz") or not path.is_file():
        return None
    try:
        stored = np.load(path, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            arrays = [stored]
        else:
            missing = set(names) - set(stored)
            if missing and len(names) == 1:
                return None  # it may be a dataset
            if missing:
                raise ValueError(f"it has no array {min(missing)!r}")
            arrays = [stored[name] for name in names]
        if len(arrays) < len(names):
            raise ValueError("it holds one array; save an .npz file with an array for each input")
        columns = [
            _column(array, tensor) for array, tensor in zip(arrays, model.input, strict=True)
        ]
        if len({len(column) for column in columns}) > 1:
            raise ValueError("its arrays differ in their number of rows")
        return _InputRows([list(row) for row in zip(*columns, strict=True)])
    except (OSError, ValueError, EOFError, ModelError, zipfile.BadZipFile) as error:
        wanted = ", ".join(
            f"{name} {tensor.shape}" for name, tensor in zip(names, model.input, strict=True)
        )
        raise InputError(f"{path}: {error}; the model needs rows of {wanted}") from None


def _column(array: Array, tensor: Tensor) -> Array:
    # Reshaping would scramble an array with as many values but other axes, such as channels last.
    axes = [size for size in tensor.shape if size != 1]
    found = [size for size in array.shape if size != 1]
    if not array.size or axes not in (found, found[1:]):
        raise ValueError(f"it has the shape {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError("it holds values that are not finite numbers")
    array = quantised(array, tensor)
    column = array.astype(tensor.dtype)
    if not tensor.is_float and not np.array_equal(column, array):
        raise ValueError(f"it holds values that are not {tensor.dtype}")
    return column.reshape(-1, *tensor.shape)


def _rows(
    source: str, model: "LayeredGraph", label: str | None, tell: Callable[[str], object]
) -> _InputRows:
    """Read a table with a column for each input value, and perhaps a label."""
    dataset = load_dataset(source, labelled=False)
    needed = sum(tensor.values for tensor in model.input)
    if dataset.rows and dataset.features == needed + 1 and counts_rows(dataset.columns[0]):
        dataset = replace(
            dataset,
            columns=dataset.columns[1:],
            features=needed,
            understood=("Left out column 1: it numbers the rows.",),
        )
    if label or dataset.features != needed:
        dataset = load_dataset(source, label=label)
        heading = dataset.label_heading.name if dataset.label_heading else None
        if heading and not label and heading.casefold() not in LABEL_NAMES:
            raise InputError(
                f"{source}: it has more columns than the model has inputs; "
                "name the label's with --label"
            )
    for sentence in dataset.understood:
        tell(sentence)
    if not dataset.rows:
        labels_of(dataset)
    try:
        inputs = as_inputs(Encoder.fit(dataset).transform(dataset), model.input)
    except ModelError as error:
        raise InputError(f"{source}: {error}") from None
    truth = None if dataset.labels is None else classes_of(dataset.labels, model)
    return _InputRows(inputs, truth)
