"""`model.kind: onnx`: a real graph, counted for pricing and run in onnxruntime."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from profiler.kinds.data import data_of, labels_of
from profiler.kinds.job import Use
from profiler.kinds.layered import LayeredJob, compression_of
from profiler.scenario.layered import OnnxModel as OnnxSpec
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.streams import generator
from protocol.errors import ModelError
from protocol.host import Work
from protocol.layered.model import Boundary, Tensors
from protocol.wire import Array

if TYPE_CHECKING:
    from protocol.layered.onnx_model import OnnxModel

_MADE_UP_ROWS = 4
_COUNTED = (
    "Layer times are estimated from counts, which can be far off for a model that the constants were not fitted to. "
    "`profiler calibrate SCENARIO --out FILE` times them on a real machine."
)


class OnnxJob(LayeredJob):
    runs_threads = True
    truth: Array | None = None
    """Each row's class, by its place among the sorted labels."""

    @classmethod
    def model_of(cls, scenario: Scenario, index: int) -> "OnnxModel":
        spec = _spec(scenario)
        try:
            model = onnx_model(spec.file, spec.dims, spec.operators)
        except ModelError as error:
            raise SettingError("model.file", str(error)) from None
        layers = model.layers
        for side, machine in (("on_device", scenario.device), ("on_server", scenario.server)):
            if len(times_s := machine.layer_times_s.get(f"{model.id}/{machine.threads}", ())) == len(layers):
                layers = tuple(one._replace(**{side: Work(seconds=s)}) for one, s in zip(layers, times_s, strict=True))  # type: ignore[arg-type]
        packed = compression_of(scenario)
        return replace(model, layers=layers, compression=packed, threads=scenario.device.threads)

    @classmethod
    def check(cls, scenario: Scenario) -> None:
        super().check(scenario)
        for index in range(len(scenario.datasets)):
            data = data_of(scenario, index)
            try:
                as_inputs(np.empty((0, data.features)), cls.model_of(scenario, index).input)
            except ModelError as error:
                raise SettingError(f"datasets.{index}", f"{data.name}: {error}") from None

    @classmethod
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        if use.depth == "live" and _spec(scenario).compressed:
            text = "a stated size and coding time cannot be run for real; measure with --set model.compressed=null"
            raise SettingError("model.compressed", text)

    @classmethod
    def has_rows(cls, scenario: Scenario) -> bool:
        rows = [data_of(scenario, index).dataset.rows for index in range(len(scenario.datasets))]
        return bool(rows) and all(rows) and not _spec(scenario).compressed

    @classmethod
    def files(cls, scenario: Scenario) -> list[Path]:
        from protocol.layered.onnx_file import data_files

        return [_spec(scenario).file, *data_files(_spec(scenario).file)]

    @classmethod
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        from protocol.layered.onnx_model import made_up

        job = cls(scenario, index, _spec(scenario).file.stem)
        if use.serving:
            job.model = replace(cls.model_of(scenario, index), threads=scenario.server.threads)
        data = data_of(scenario, index) if scenario.datasets else None
        if data and data.dataset.rows and use.depth != "priced" and not job.model.compression:
            held = data.rows[1]
            job.inputs = as_inputs(data.encoder.transform(data.dataset, held), job.model.input)
            job.truth = np.unique(labels_of(data.dataset), return_inverse=True)[1][held]
        elif use.depth == "live":
            job.inputs = [
                made_up(job.model.input, generator(scenario.seed, "input", row)) for row in range(_MADE_UP_ROWS)
            ]
        if use.depth != "live" and any(layer.on_device.kernel_macs for layer in job.model.layers):
            job.notes.append(_COUNTED)
        return job

    def facts(self, name: str, answers: list[tuple[int, Any]]) -> dict[str, Any]:
        facts, latest = super().facts(name, answers), dict(answers)
        if not answers or self.inputs is None:
            return facts
        if self.truth is not None:
            facts["accuracy"] = float(np.mean([class_of(answer) == self.truth[row] for row, answer in answers]))
        whole = [self.model.run(0, len(self.model.layers), self.inputs[row]) for row in latest]
        return facts | {"output_shift": shift(list(latest.values()), whole)}


def class_of(answer: Tensors) -> int:
    """The place of the first output's largest value; or that output itself, if it is one whole number."""
    first = answer[0]
    return int(first.item() if first.size == 1 and first.dtype.kind != "f" else first.argmax())


def shift(answers: list[Tensors], whole: list[Tensors]) -> dict[str, float | None]:
    """How far a split's outputs are from those of the model in one piece."""
    ours, theirs = (
        np.concatenate([np.ravel(t) for a in side for t in a], dtype=np.float64) for side in (answers, whole)
    )
    with np.errstate(all="ignore"):
        figures = {
            "relative": np.linalg.norm(ours - theirs) / (np.linalg.norm(theirs) or 1),
            "largest": np.abs(ours - theirs).max(),
            "same_class": np.mean([class_of(a) == class_of(b) for a, b in zip(answers, whole, strict=True)]),
        }
    return {name: float(value) if np.isfinite(value) else None for name, value in figures.items()}


def as_inputs(rows: Array, boundary: Boundary) -> list[Tensors]:
    """A row's features fill the model's inputs in order, unscaled."""
    sizes = [tensor.values for tensor in boundary]
    if rows.shape[1] != sum(sizes):
        raise ModelError(f"it has {rows.shape[1]:,} features, but the model's input takes {sum(sizes):,} values")
    edges = np.cumsum(sizes)[:-1]
    return [
        [p.astype(t.dtype).reshape(t.shape) for p, t in zip(np.split(row, edges), boundary, strict=True)]
        for row in rows
    ]


def onnx_model(path: Path, dims: dict[str, int], operators: dict[str, float] | None) -> "OnnxModel":
    """With `operators` None, the model is only to be run, and an operator needs no cost rule."""
    stamp = path.stat().st_mtime_ns if path.exists() else None
    return _read(path, tuple(dims.items()), None if operators is None else tuple(operators.items()), stamp)


@lru_cache(maxsize=4)
def _read(
    path: Path, dims: tuple[tuple[str, int], ...], operators: tuple[tuple[str, float], ...] | None, stamp: object
) -> "OnnxModel":
    from protocol.layered.onnx_model import read_onnx

    return read_onnx(path, dict(dims), None if operators is None else dict(operators))


def _spec(scenario: Scenario) -> OnnxSpec:
    assert isinstance(scenario.model, OnnxSpec)
    return scenario.model
