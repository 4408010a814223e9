"""What layer tables, graphs and pipelines share: the strategies, and the cut."""

from abc import abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from typing_extensions import override

from devices.processor import processor_of
from devices.specs.kernels import Precision
from profiler.base.streams import Stream
from profiler.models.data import data_of
from profiler.models.layered.estimates import estimate
from profiler.models.layered.placement import Placement, Placer, main_precision
from profiler.models.model import Model, Signature
from profiler.models.setup import Deployment, Output, Setup, Side, Use
from profiler.results.findings import CutPlace
from profiler.results.rows import Estimate, ModelFacts
from profiler.scenario.kinds.layered import LayeredModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.host import Work
from protocol.layered.accelerators import unlikely_on
from protocol.layered.model import Compression, Layered, loading_work
from protocol.layered.strategies import Cut, crossing_at
from protocol.strategy import Strategy, Transport
from protocol.weights import BYTES_PER_VALUE
from protocol.wire import Encoding

_MOST_THRIFTY_CUTS = 3


class NeuralNetwork(Model):
    """A chain of layers, whose built-in strategies differ only in where they cut it."""

    built_in: ClassVar[tuple[str, ...]] = ("device", "split", "server")
    default_strategies: ClassVar[tuple[str, ...]] = ("device", "split")
    has_kernels = True
    spec: LayeredModel
    is_answer = True
    """Whether its outputs are the reply. Those of most stages of a pipeline are not."""

    @abstractmethod
    def counted(self, index: int) -> Layered:
        """The model for this dataset, with counts for the work of each layer."""

    @property
    def stated_precision(self) -> Precision | None:
        """The precision that the scenario asks for, if it does."""
        return getattr(self.spec, "precision", None)

    def layer_times_s(self, side: Side, model: Layered) -> list[float | None]:
        """For each layer, its time on one side's machine if it was timed there."""
        return [None] * len(model.layers)

    @property
    def compression(self) -> Compression | None:
        """How the input is compressed for sending, if the scenario says so."""
        stated = self.spec.compressed
        if not stated:
            return None
        return Compression(round(stated.size_bytes), stated.encode_s, stated.decode_s)

    @property
    def _usual_name(self) -> str:
        return str(self.scenario.model.kind)

    @override
    def name(self, index: int) -> str:
        if self.scenario.datasets:
            return data_of(self.scenario, index).name
        return self.spec.name or self._usual_name

    @property
    @override
    def count(self) -> int:
        return len(self.scenario.datasets) or 1

    @property
    @override
    def files(self) -> list[Path]:
        paths = (Path(one.device) for one in self.spec.measured)
        return [path for path in paths if path.is_absolute()]

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        return PlacedNetwork(self, index)

    @override
    def check(self) -> None:
        for index in range(self.count):
            check_cut(self, PlacedNetwork(self, index).last_cut)

    @override
    def signature(self, index: int) -> Signature:
        model = self.counted(index)
        sizes = [tensor.values for tensor in model.output]
        scores = next((size for size in sizes if size > 1), None)
        if getattr(self.spec, "input_bytes", None):  # bytes say nothing of the values
            return Signature(None, scores)
        return Signature(model.input.values, scores)

    @override
    def range_of(self, key: str) -> tuple[float, float] | None:
        is_cut = (self.which, key) == ("model", "cut") and "split" in self.built_in
        return (0, len(self.counted(0).layers)) if is_cut else None


class Divisible(Deployment):
    """A model whose strategies differ only in where they cut it."""

    last_cut: int
    """The one that leaves all of it on the device."""

    @abstractmethod
    def at(self, cut: int, setup: Setup, *, is_stoppable: bool = False) -> Strategy:
        """The strategy that cuts it there, if need be with the places at which a race can stop it."""

    @abstractmethod
    def estimates(self, cut: int, scenario: Scenario) -> list[Estimate]:
        """How each side's share is priced."""

    def _cut_of(self, name: str, setup: Setup) -> int:
        return {"device": self.last_cut, "split": setup.cut, "server": 0}[name]

    @override
    def strategy(self, name: str, setup: Setup, stream: Stream) -> Strategy:
        return self.at(self._cut_of(name, setup), setup)

    @override
    def stoppable_on_device(self, setup: Setup, stream: Stream) -> Strategy:
        return self.at(self.last_cut, setup, is_stoppable=True)

    @override
    def thrifty_cuts(self, setup: Setup) -> list[Strategy]:
        """The earliest cuts that each send at most half of what the one before does."""
        chosen = self.cuts[:1]
        for place in self.cuts[1:-1]:
            if place["sent_bytes"] <= chosen[-1]["sent_bytes"] / 2:
                chosen.append(place)
        thrifty = chosen[1 : 1 + _MOST_THRIFTY_CUTS]
        return [self.at(place["cut"], setup, is_stoppable=True) for place in thrifty]

    @override
    def facts(self, name: str, setup: Setup, answers: list[Output]) -> ModelFacts:
        if name not in self.built_in:
            return {}
        cut = self._cut_of(name, setup)
        estimates = self.estimates(cut, setup.scenario)
        is_closed = setup.scenario.workload.is_self_limiting
        return {"cut": cut, "estimates": estimates, "closed_loop": is_closed}


class PlacedNetwork(Divisible):
    """A network whose layers have their work on each side."""

    model: Layered

    def __init__(self, source: NeuralNetwork, index: int) -> None:
        spec = source.spec
        model = source.counted(index)
        reloads = spec.weights == "reload"
        weight_bytes = sum(layer.weights for layer in model.layers) * BYTES_PER_VALUE
        counts = [layer.on_device for layer in model.layers]
        stated = source.stated_precision
        precision = stated or main_precision(counts)

        def placed(side: Side) -> Placement:
            times_s = source.layer_times_s(side, model)
            return Placer(
                source, side, counts, times_s, precision, bool(stated), weight_bytes
            ).placement()

        device = placed("device")
        server = placed("server")
        layers = tuple(
            layer._replace(on_device=on_device, on_server=on_server)
            for layer, on_device, on_server in zip(
                model.layers, device.works, server.works, strict=True
            )
        )
        model = replace(model, layers=layers, reloads=reloads, is_load_timed=device.is_load_timed)
        super().__init__(model, source.built_in)
        self.placements: dict[Side, Placement] = {"device": device, "server": server}
        self.machines = {"device": device.machine, "server": server.machine}
        self.cut = 0 if spec.cut == "best" else spec.cut
        self.last_cut = len(layers)
        self.notes += _placing_notes(source, self.placements, precision)
        self.warnings += _operator_warnings(source, model, device)
        self._encoding = source.scenario.transport.encoding
        self._stops: dict[int, Sequence[float]] = {}

    @cached_property
    @override
    def cuts(self) -> list[CutPlace]:
        if "split" not in self.built_in:
            return []
        names = ["input", *(layer.name for layer in self.model.layers)]
        return [
            CutPlace(
                cut=cut, after=name, sent_bytes=crossing_at(self.model, cut, self._encoding).size
            )
            for cut, name in enumerate(names)
        ]

    @override
    def at(self, cut: int, setup: Setup, *, is_stoppable: bool = False) -> Strategy:
        return Cut(self.model, cut, setup.transport, self.stops_at(cut) if is_stoppable else ())

    def stops_at(self, cut: int) -> Sequence[float]:
        """The shares of a head's time at which a runtime can be stopped, between two operators."""
        if cut not in self._stops:
            processor = processor_of(self.machines["device"])
            *ends_s, whole_s = (
                processor[head.work].seconds for head in self.model.heads[1 : cut + 1]
            )
            shares = {end_s / whole_s for end_s in ends_s if end_s < whole_s}
            # `Strategy.routes` would search a list for calls.
            self._stops[cut] = array("d", sorted(shares))
        return self._stops[cut]

    @override
    def loading(self, size: float) -> Work:
        return loading_work(size, is_timed=self.model.is_load_timed)

    @override
    def further_halves(self) -> list[Strategy]:
        return every_cut(self.model)

    @override
    def estimates(self, cut: int, scenario: Scenario) -> list[Estimate]:
        works: dict[Side, Work] = {}
        if cut:
            works["device"] = self.model.heads[cut].work
        if cut < self.last_cut:
            works["server"] = self.model.tails[cut]
        return [estimate(scenario, side, self.placements[side], works[side]) for side in works]


def check_cut(source: Model, last: int) -> None:
    """Raise `SettingError` unless the model has the scenario's cut, and can send what crosses it."""
    if source.scenario.transport.encoding == "json":
        raise SettingError(
            "transport.encoding", "tensors are sent as float32, float16 or uint8, not as JSON"
        )
    if source.spec.cut != "best" and source.spec.cut > last:
        raise source.mistake("cut", f"this model has {last} layers; use 0 to {last}, or `best`")


def _placing_notes(
    source: NeuralNetwork, placements: dict[Side, Placement], precision: Precision
) -> Iterator[str]:
    for side, placement in placements.items():
        if side == "device" and not source.runs_on_device:
            continue
        machine = placement.machine
        if getattr(source.scenario, side).unit == "best":
            by_energy = side == "device" and source.spec.objective == "energy"
            goal = "energy" if by_energy else "latency"
            yield f"`unit: best` picked the {machine.unit} of {machine.title}, for {goal}."
        offered = machine.rates_on(machine.unit)
        is_used = side == "device" or source.runs_on_server
        if is_used and placement.precision != precision and precision not in offered:
            yield (
                f"The {machine.unit} of {machine.title} has no rates for {precision}, "
                f"so the model is timed there as {placement.precision}."
            )


def _operator_warnings(source: NeuralNetwork, model: Layered, device: Placement) -> Iterator[str]:
    machine = device.machine
    operators = {name for layer in model.layers for name in layer.operators}
    unlikely = unlikely_on(machine.unit, operators)
    if unlikely and source.runs_on_device and device.method != "measured":
        yield (
            f"Warning: the {machine.unit} of {machine.title} is unlikely to run "
            f"{', '.join(unlikely)}. The figures assume that it does. A runtime that falls back to "
            "the CPU can be much slower, so time the model there and add it to model.measured."
        )


def every_cut(model: Layered) -> list[Strategy]:
    """A server offers them all, since the best cut depends on the device and its link."""
    encodings: tuple[Encoding, ...] = ("float32", "float16", "uint8")
    return [
        Cut(model, cut, Transport(encoding))
        for cut in range(len(model.layers))
        for encoding in encodings
    ]
