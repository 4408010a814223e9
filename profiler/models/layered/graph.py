"""The kinds `onnx` and `tflite`: a real graph, counted for pricing and run in its own runtime."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from devices.specs.machine import Machine
from profiler.base.streams import generator
from profiler.models.data import data_of, labels_of
from profiler.models.layered.inputs import as_inputs
from profiler.models.layered.layer_times import stored_times_s
from profiler.models.layered.network import NeuralNetwork, PlacedNetwork
from profiler.models.setup import Deployment, Output, Setup, Side, Use
from profiler.results.rows import ModelFacts, OutputShift
from profiler.scenario.kinds.layered import GraphModel, TfliteModel
from profiler.scenario.kinds.pipeline import MOST_STAGES
from profiler.scenario.problems import SettingError
from protocol.errors import ModelError
from protocol.layered.model import Binding, Boundary, Layered, Tensors
from protocol.wire import Array

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_MADE_UP_ROWS = 4
_LARGE_REPLY_BYTES = 100_000
_COUNTED = (
    "Layer times on the {} are estimated from counts, which can be far off for a model that the "
    "constants were not fitted to. `profiler calibrate SCENARIO --out FILE` times them on a real "
    "machine."
)


class GraphFile(NeuralNetwork):
    """A graph of operators, with the rows of each dataset as its inputs if there are any."""

    runs_threads = True
    spec: GraphModel

    @property
    @override
    def _usual_name(self) -> str:
        return Path(getattr(self.spec, "member", None) or self.spec.file).stem

    @property
    def _stated_sizes(self) -> list[str]:
        """The keys that put a size in the place of real data."""
        given = {"compressed": self.spec.compressed, "reply": self.spec.reply_bytes}
        return [key for key, value in given.items() if value is not None]

    @override
    def counted(self, index: int) -> "LayeredGraph":
        spec = self.spec
        try:
            model = model_of(spec)
        except ModelError as error:
            raise self.mistake("file", str(error)) from None
        if spec.reply_bytes is not None:
            model = replace(model, reply=Boundary.of_bytes(spec.reply_bytes))
        return replace(model, compression=self.compression, threads=self.scenario.device.threads)

    @override
    def layer_times_s(self, side: Side, model: Layered) -> list[float | None]:
        machine: Machine = getattr(self.scenario, side)
        times_s = stored_times_s(machine, self.counted(0), self.spec.outputs)
        if len(times_s) == len(model.layers) and machine.unit in ("cpu", "best"):
            return list(times_s)
        return super().layer_times_s(side, model)

    @override
    def check(self) -> None:
        super().check()
        for index in range(len(self.scenario.datasets)):
            self._as_inputs(index, np.empty((0, data_of(self.scenario, index).features)))

    def _as_inputs(self, index: int, rows: Array) -> list[Tensors]:
        try:
            return as_inputs(rows, self.counted(index).input)
        except ModelError as error:
            raise SettingError(f"datasets.{index}", f"{self.name(index)}: {error}") from None

    @override
    def check_use(self, use: Use) -> None:
        if use.depth != "live":
            return
        if not use.serving and self.scenario.device.unit != "cpu":
            text = f"`measure` runs the model on this machine's CPU; use --set {self.unit_path}=cpu"
            raise SettingError(self.unit_path, text)
        if not use.serving and self.spec.weights == "reload":
            text = "`measure` keeps the model loaded; use `run`, or model.weights=resident"
            raise self.mistake("weights", text)
        for key in self._stated_sizes:
            text = (
                f"a stated size cannot be run for real; measure with --set {self.path}.{key}=null"
            )
            raise self.mistake(key, text)

    @property
    @override
    def has_rows(self) -> bool:
        rows = [
            data_of(self.scenario, index).dataset.rows
            for index in range(len(self.scenario.datasets))
        ]
        return bool(rows) and all(rows) and not self._stated_sizes

    @property
    @override
    def files(self) -> list[Path]:
        if self.spec.kind != "onnx":
            return [self.spec.file, *super().files]
        from protocol.layered.onnx.files import data_files

        return [self.spec.file, *data_files(self.spec.file), *super().files]

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        from protocol.layered.graph.inputs import made_up

        deployment = _Runnable(self, index)
        model = self.counted(index)
        if use.depth == "live" and (self.runs_on_server or not use.serving):
            try:
                check_runs(self.spec.kind, model)
            except ModelError as error:
                raise self.mistake("file", str(error)) from None
        if use.serving:
            deployment.model = replace(model, threads=self.scenario.server.threads)
        data = data_of(self.scenario, index) if self.scenario.datasets else None
        if data and data.dataset.rows and use.depth != "priced" and not self._stated_sizes:
            held = data.rows.held_out
            deployment.inputs = self._as_inputs(index, data.encoder.transform(data.dataset, held))
            truth = classes_of(labels_of(data.dataset), deployment.model)
            if truth is None:
                deployment.notes.append(
                    f"{data.name}: the model's first output does not match its classes, "
                    "so no accuracy."
                )
            else:
                deployment.truth = truth[held]
                deployment.warnings.append(
                    f"Warning: if {self.spec.file.name} was trained on rows of {data.name}, "
                    "its accuracy here is too high, as it was not trained without those that are sent."
                )
        elif use.depth == "live":
            deployment.inputs = [
                made_up(deployment.model.input, generator(self.scenario.seed, "input", row))
                for row in range(_MADE_UP_ROWS)
            ]
        deployment.notes += self._notes(model)
        deployment.warnings += [*model.warnings, *self._stale_times(model)]
        placements = deployment.placements
        sides = [side for side, placement in placements.items() if placement.method == "counts"]
        if use.depth != "live" and sides:
            deployment.notes.append(_COUNTED.format(" and the ".join(sides)))
        return deployment

    def _stale_times(self, model: "LayeredGraph") -> Iterator[str]:
        for side in ("device", "server"):
            timed = len(stored_times_s(getattr(self.scenario, side), model, self.spec.outputs))
            if timed and timed != len(model.layers):
                yield (
                    f"Warning: the {side}'s file has times for {timed} layers of this model, which now "
                    f"has {len(model.layers)}, so they are not used. Run `profiler calibrate` on it "
                    "again, and check any `model.cut` that you chose then."
                )

    def _notes(self, model: "LayeredGraph") -> Iterator[str]:
        yield from model.notes
        reply_bytes = model.output.size("float32")
        is_large = reply_bytes > max(_LARGE_REPLY_BYTES, model.input.size("float32"))
        is_chosen = self.spec.outputs or model.reply
        if is_large and self.is_answer and not is_chosen and self.runs_on_server:
            yield (
                f"The reply is all of the model's outputs, {reply_bytes / 1e3:,.0f} kB. If the server "
                "would send less, name the tensors in `model.outputs`, or give `model.reply` a size."
            )


class _Runnable(PlacedNetwork):
    truth: Array | None = None
    """Each row's class, if the model's output can be compared with the labels."""

    @override
    def accuracy(self, name: str, answers: list[Output]) -> float | None:
        if self.truth is None or not answers:
            return None
        return float(np.mean([class_of(value) == self.truth[row] for row, value in answers]))

    @override
    def facts(self, name: str, setup: Setup, answers: list[Output]) -> ModelFacts:
        facts = super().facts(name, setup, answers)
        if answers and self.inputs is not None:
            latest = dict(answers)
            whole = [self.model.run(0, len(self.model.layers), self.inputs[row]) for row in latest]
            facts["output_shift"] = shift(list(latest.values()), whole, self.model)
        return facts


def class_of(answer: Tensors) -> float:
    """The place of the first output's largest value; or that output itself, if it is one number."""
    first = answer[0]
    if first.size > 1:
        return int(first.argmax())
    return float(first.item()) if "float" in first.dtype.name else int(first.item())


def classes_of(labels: Array, model: Layered) -> Array | None:
    """What `class_of` should give for each label.

    It is None if the first output is neither a class nor a score for each class. Labels that are
    class numbers stand for themselves, since the data may lack some classes. Others count in order.
    """
    output = model.output[0]
    names, places = np.unique(labels, return_inverse=True)
    numbered = all(str(name).removesuffix(".0").isdecimal() for name in names)
    if numbered:
        labels = labels.astype(float)
        names, places = np.unique(labels, return_inverse=True)
    if output.values == 1:
        if output.is_float or output.quantisation:
            return None
        return labels if numbered else places
    if output.values not in output.shape:
        return None
    if numbered and names[-1] < output.values:
        return labels
    return places if len(names) == output.values else None


def shift(answers: list[Tensors], whole: list[Tensors], model: Layered) -> OutputShift:
    """How far a split's outputs are from those of the model in one piece."""
    output = model.output
    answers = list(map(output.real, answers))
    whole = list(map(output.real, whole))
    ours = _flattened(answers)
    theirs = _flattened(whole)
    same = [class_of(a) == class_of(b) for a, b in zip(answers, whole, strict=True)]
    has_classes = isinstance(class_of(whole[0]), int)
    with np.errstate(all="ignore"):
        difference = ours - theirs
        relative = np.linalg.norm(difference) / (np.linalg.norm(theirs) or 1)
        largest = np.abs(difference).max()
    return OutputShift(
        relative=_if_finite(float(relative)),
        largest=_if_finite(float(largest)),
        same_class=float(np.mean(same)) if has_classes else None,
    )


def _flattened(answers: list[Tensors]) -> Array:
    parts = [np.ravel(tensor).astype(np.float64) for answer in answers for tensor in answer]
    return np.concatenate(parts)


def _if_finite(value: float) -> float | None:
    return value if np.isfinite(value) else None


def graph_model(
    kind: str, path: Path, binding: Binding, operators: dict[str, float] | None = None
) -> "LayeredGraph":
    """With `operators` None, the model is only to be run, and an operator needs no cost rule."""
    stamp = path.stat().st_mtime_ns if path.exists() else None
    costs = None if operators is None else tuple(operators.items())
    return _read(kind, path, binding, costs, stamp)


def check_runs(kind: str, model: "LayeredGraph") -> None:
    """A TFLite file is read without being run, so its runtime may still lack an operator."""
    from protocol.layered.graph.inputs import made_up

    if kind == "tflite":
        model.run(0, len(model.layers), made_up(model.input, np.random.default_rng(0)))


def model_of(spec: GraphModel) -> "LayeredGraph":
    """The graph that a scenario describes."""
    binding = Binding.of(spec.dims, spec.fixed, spec.outputs)
    if isinstance(spec, TfliteModel):
        binding = binding._replace(member=spec.member, signature=spec.signature)
    return graph_model(spec.kind, spec.file, binding, spec.operators)


@lru_cache(maxsize=2 * MOST_STAGES)
def _read(
    kind: str,
    path: Path,
    binding: Binding,
    operators: tuple[tuple[str, float], ...] | None,
    stamp: object,
) -> "LayeredGraph":
    """Each reader needs only its own extra."""
    costs = None if operators is None else dict(operators)
    reader = import_module(f"protocol.layered.{kind}.reader")
    model: LayeredGraph = reader.read_bound(path, binding, costs)
    return model
