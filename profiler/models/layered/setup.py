"""What layer tables and ONNX graphs share: the strategies, and the cut."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from typing_extensions import override

from devices.processor import processor_of
from devices.specs.kernels import Precision
from profiler.base.streams import Stream
from profiler.models.data import data_of
from profiler.models.layered.estimates import estimate
from profiler.models.layered.measurements import measured_files
from profiler.models.layered.placing import Described, Placement, Side, placed, runs_on_device
from profiler.models.setup import Answer, ModelSetup, Signature, Variant
from profiler.results.findings import CutPlace
from profiler.results.rows import ModelFacts
from profiler.scenario.kinds.layered import LayeredModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value
from protocol.host import Work
from protocol.layered.accelerators import unlikely_on
from protocol.layered.model import Compression, Layered, loading_work, total
from protocol.layered.strategies import Cut, crossing_at
from protocol.strategy import Strategy, Transport
from protocol.weights import BYTES_PER_VALUE
from protocol.wire import Encoding

_NOT_PRIVATE = (
    "A cut tensor is not private: the server can learn much of the input from it, "
    "and often redraw it."
)
_MOST_THRIFTY_CUTS = 3


class Deployment(NamedTuple):
    """A model whose layers have their work on each side."""

    model: Layered
    precision: Precision
    """The model's own, for most of its work."""
    device: Placement
    server: Placement

    def sides(self) -> dict[Side, Placement]:
        """The two placements, by side."""
        return {"device": self.device, "server": self.server}


class LayeredSetup(ModelSetup):
    """A chain of layers, whose built-in strategies differ only in where they cut it."""

    model: Layered
    built_in: ClassVar[tuple[str, ...]] = ("device", "split", "server")
    has_kernels = True

    @classmethod
    @abstractmethod
    def counted(cls, scenario: Scenario, index: int) -> Layered:
        """The model for the case's dataset of this index, with counts for the work of each layer."""

    @classmethod
    def stated_precision(cls, scenario: Scenario) -> Precision | None:
        """The precision that the scenario asks for, if it does."""
        return None

    @classmethod
    def layer_times_s(cls, scenario: Scenario, side: Side, model: Layered) -> list[float | None]:
        """For each layer, its time on one side's machine if it was timed there."""
        return [None] * len(model.layers)

    @classmethod
    def deployment(cls, scenario: Scenario, index: int) -> Deployment:
        """The model as the two sides will run it."""
        model = cls.counted(scenario, index)
        counts = [layer.on_device for layer in model.layers]
        reloads = spec_of(scenario).weights == "reload"
        model = replace(model, reloads=reloads)
        weight_bytes = sum(layer.weights for layer in model.layers) * BYTES_PER_VALUE
        reload = loading_work(weight_bytes) if reloads else Work()
        described = Described(counts, cls.stated_precision(scenario), reload)
        device = placed(scenario, "device", described, cls.layer_times_s(scenario, "device", model))
        server = placed(scenario, "server", described, cls.layer_times_s(scenario, "server", model))
        layers = tuple(
            layer._replace(on_device=on_device, on_server=on_server)
            for layer, on_device, on_server in zip(
                model.layers, device.works, server.works, strict=True
            )
        )
        return Deployment(replace(model, layers=layers), described.main_precision, device, server)

    def __init__(self, scenario: Scenario, index: int, name: str) -> None:
        own_name = spec_of(scenario).name or name
        self._deployment = self.deployment(scenario, index)
        machines = {
            "device": self._deployment.device.machine,
            "server": self._deployment.server.machine,
        }
        super().__init__(
            scenario.model_copy(update=machines),
            data_of(scenario, index).name if scenario.datasets else own_name,
        )
        self.model = self._deployment.model
        if has_cut(scenario):
            self.notes.append(_NOT_PRIVATE)
        self.notes += _placing_notes(scenario, self._deployment)
        self.notes += _operator_warnings(scenario, self._deployment)

    @classmethod
    @override
    def files(cls, scenario: Scenario) -> list[Path]:
        return measured_files(scenario)

    @classmethod
    @override
    def count(cls, scenario: Scenario) -> int:
        return len(scenario.datasets) or 1

    @classmethod
    @override
    def check(cls, scenario: Scenario) -> None:
        if scenario.transport.encoding == "json":
            raise SettingError(
                "transport.encoding", "tensors are sent as float32, float16 or uint8, not as JSON"
            )
        for index in range(cls.count(scenario)):
            layers = cls.deployment(scenario, index).model.layers
            cut = spec_of(scenario).cut
            if cut != "best" and cut > len(layers):
                raise SettingError(
                    "model.cut",
                    f"this model has {len(layers)} layers; use 0 to {len(layers)}, or `best`",
                )

    @classmethod
    @override
    def signature(cls, scenario: Scenario, index: int) -> Signature:
        model = cls.counted(scenario, index)
        sizes = [tensor.values for tensor in model.boundary(len(model.layers))]
        scores = next((size for size in sizes if size > 1), None)
        if getattr(scenario.model, "input_bytes", None):  # bytes say nothing of the values
            return Signature(None, scores)
        return Signature(sum(tensor.values for tensor in model.input), scores)

    @classmethod
    @override
    def range_of(cls, scenario: Scenario, path: str) -> tuple[float, float] | None:
        return (0, len(cls.counted(scenario, 0).layers)) if path == "model.cut" else None

    @classmethod
    @override
    def variants(cls, scenario: Scenario, index: int) -> list[Variant]:
        model = cls.counted(scenario, index)
        found = []
        for cut in range(len(model.layers) + 1):
            place = CutPlace(
                cut=cut,
                after=model.layers[cut - 1].name if cut else "input",
                sent_bytes=crossing_at(model, cut, scenario.transport.encoding).size,
            )
            found.append(Variant(place, with_value(scenario, "model.cut", cut)))
        return found

    @classmethod
    @override
    def objective(cls, scenario: Scenario) -> str | None:
        spec = spec_of(scenario)
        return scenario.objective if spec.cut == "best" and has_cut(scenario) else None

    def at_cut(self, cut: int) -> Self:
        """This setup, with another `model.cut`."""
        other = copy(self)
        other.scenario = with_value(self.scenario, "model.cut", cut)
        return other

    def cut_of(self, name: str) -> int:
        """How many layers the strategy of this name leaves on the device."""
        if name == "device":
            return len(self.model.layers)
        cut = spec_of(self.scenario).cut
        if name == "server" or cut == "best":
            return 0
        return cut

    def _built_in(self, name: str, transport: Transport, stream: Stream) -> Strategy:
        return Cut(self.model, self.cut_of(name), transport)

    def stoppable_on_device(self, stream: Stream) -> Strategy:
        """A runtime can be stopped between two operators."""
        return self._stoppable(len(self.model.layers))

    def thrifty_cuts(self) -> list[Strategy]:
        """The earliest cuts that each send at most half of what the one before does."""
        encoding = self.scenario.transport.encoding
        cuts = [0]
        for cut in range(1, len(self.model.layers)):
            sent = crossing_at(self.model, cut, encoding).size
            if sent <= crossing_at(self.model, cuts[-1], encoding).size / 2:
                cuts.append(cut)
        return [self._stoppable(cut) for cut in cuts[1 : 1 + _MOST_THRIFTY_CUTS]]

    def _stoppable(self, cut: int) -> Strategy:
        strategy = Cut(self.model, cut, self.transport)
        *ends_s, whole_s = self._heads_s[:cut]
        if whole_s:
            strategy.stops = sorted({end_s / whole_s for end_s in ends_s if end_s < whole_s})
        return strategy

    @cached_property
    def _heads_s(self) -> list[float]:
        """The device's time for the first layer, the first two, and so on."""
        processor = processor_of(self.scenario.device)
        works = (layer.on_device for layer in self.model.layers)
        heads = accumulate(works, lambda so_far, work: total([so_far, work]))
        return [processor[head].seconds for head in heads]

    def _loading(self, size: float) -> Work:
        return loading_work(size)

    @override
    def server_halves(self, names: Sequence[str]) -> Iterator[Strategy]:
        yield from every_cut(self.model)
        yield from super().server_halves(names)

    @override
    def facts(self, name: str, answers: list[Answer]) -> ModelFacts:
        if name not in self.built_in:
            return {}
        cut = self.cut_of(name)
        shares = {"device": slice(cut), "server": slice(cut, None)}
        precision = self._deployment.precision
        estimates = [
            estimate(self.scenario, side, placement, placement.works[shares[side]], precision)
            for side, placement in self._deployment.sides().items()
            if placement.works[shares[side]]
        ]
        is_closed = self.scenario.workload.is_self_limiting
        return {"cut": cut, "estimates": estimates, "closed_loop": is_closed}


def _placing_notes(scenario: Scenario, deployment: Deployment) -> Iterator[str]:
    for side, placement in deployment.sides().items():
        if side == "device" and not runs_on_device(scenario):
            continue
        machine = placement.machine
        if getattr(scenario, side).unit == "best":
            goal = scenario.objective if side == "device" else "latency"
            yield f"`unit: best` picked the {machine.unit} of {machine.title}, for {goal}."
        is_used = side == "device" or scenario.strategies != ("device",)
        if is_used and placement.precision != deployment.precision:
            yield (
                f"The {machine.unit} of {machine.title} has no rates for {deployment.precision}, "
                f"so the model is timed there as {placement.precision}."
            )


def _operator_warnings(scenario: Scenario, deployment: Deployment) -> Iterator[str]:
    machine = deployment.device.machine
    operators = {name for layer in deployment.model.layers for name in layer.operators}
    unlikely = unlikely_on(machine.unit, operators)
    is_used = scenario.strategies != ("server",)
    if unlikely and is_used and deployment.device.method != "measured":
        yield (
            f"Warning: the {machine.unit} of {machine.title} is unlikely to run "
            f"{', '.join(unlikely)}. The figures assume that it does. A runtime that falls back to "
            "the CPU can be much slower, so time the model there and add it to model.measured."
        )


def has_cut(scenario: Scenario) -> bool:
    """Whether one of the strategies may divide the model."""
    return bool(set(scenario.strategies or ("split",)) - {"device", "server"})


def compression_of(scenario: Scenario) -> Compression | None:
    """How the input is compressed for sending, if the scenario says so."""
    stated = spec_of(scenario).compressed
    if not stated:
        return None
    return Compression(round(stated.size_bytes), stated.encode_s, stated.decode_s)


def every_cut(model: Layered) -> list[Strategy]:
    """A server offers them all, since the best cut depends on the device and its link."""
    encodings: tuple[Encoding, ...] = ("float32", "float16", "uint8")
    return [
        Cut(model, cut, Transport(encoding))
        for cut in range(len(model.layers))
        for encoding in encodings
    ]


def spec_of(scenario: Scenario) -> LayeredModel:
    """The scenario's `model`, which must be of a layered kind."""
    assert isinstance(scenario.model, LayeredModel)
    return scenario.model
