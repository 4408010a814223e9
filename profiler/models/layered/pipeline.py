"""`model.kind: pipeline`: layered models in turn, each counted and placed as it would be alone."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from operator import mul
from pathlib import Path
from typing import ClassVar, cast

import numpy as np
from typing_extensions import override

from devices.specs.machine import Machine
from profiler.models.layered.demands import LEVELS, Repeats, Spreads, dealt, runs_of
from profiler.models.layered.estimates import estimate
from profiler.models.layered.handovers import as_handed_over, note_on, takes_of
from profiler.models.layered.measurements import changed, loading_s
from profiler.models.layered.network import Divisible, NeuralNetwork, PlacedNetwork, check_cut
from profiler.models.layered.placement import Placement
from profiler.models.layered.spreads import varies
from profiler.models.model import Model
from profiler.models.setup import PRICED, Deployment, Setup, Side, Use
from profiler.results.findings import CutPlace
from profiler.results.rows import Estimate
from profiler.scenario.kinds.pipeline import LayersStage, PipelineModel, parts_of
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.host import Work
from protocol.layered.model import Boundary, Layered, loading_work, repeated
from protocol.layered.pipeline import Demand, PlacedStage, Staged, StagedCut, StageSlice, Takes
from protocol.strategy import Strategy, Transport

_SIDES: tuple[Side, ...] = ("device", "server")
_MADE_UP = (
    "Each stage runs on a made-up input of its own, as many times as the scenario says. The times "
    "are real, but there is no answer, and your app's work between the stages is left out."
)


class Pipeline(Model):
    """Its stages are models of their own, each in a scenario that has only that stage.

    It has no signature, as two pipelines for one job may prepare the input and word the answer in
    their own ways.
    """

    built_in = ("device", "split", "server")
    default_strategies = ("device", "split", "server")
    has_kernels = True
    kinds: ClassVar[Mapping[str, type[Model]]]
    """Every kind of model, by name."""
    spec: PipelineModel

    @property
    @override
    def runs_threads(self) -> bool:  # type: ignore[override]
        return any(self.kinds[stage.kind].runs_threads for stage in self.spec.stages)

    @cached_property
    def stages(self) -> list[NeuralNetwork]:
        """In their order."""
        stages: list[NeuralNetwork] = []
        for number, spec in enumerate(self.spec.stages):
            changes: dict[str, object] = {"objective": self.spec.objective}
            if self.spec.weights == "reload":
                changes["weights"] = "reload"
            if self.spec.compressed and not number:
                changes["compressed"] = self.spec.compressed
            is_open = isinstance(spec, LayersStage) and not (spec.input_values or spec.input_bytes)
            if is_open and number:
                changes |= _as_input(stages[-1].counted(0).output)
            path = f"{self.which}.stages.{number}"
            device = self.scenario.device
            own = {
                self.which: spec.model_copy(update=changes),
                "device": changed(device, path, unit=spec.unit) if spec.unit else device,
                "datasets": (),
            }
            alone = self.scenario.model_copy(update=own)
            stage = self.kinds[spec.kind](alone, self.which, self.strategies)
            assert isinstance(stage, NeuralNetwork)
            stage.path = path
            if spec.unit:
                stage.unit_path = f"{path}.unit"
            stages.append(stage)
        return stages

    @cached_property
    def runs(self) -> Repeats:
        """How many times each stage runs."""
        stated = [getattr(one, "repeat", None) for one in parts_of(self.scenario.model)]
        same = next((one for one in reversed(stated) if one is not None), None)
        runs = []
        for number, stage in enumerate(self.spec.stages):
            repeat = 1 if stage.repeat is None else stage.repeat
            if repeat == "same" and (self.which == "model" or same is None):
                text = "`same` is for a server_model beside a pipeline that has a `repeat`; give a number"
                raise self.mistake(f"stages.{number}.repeat", text)
            runs.append(same if repeat == "same" else repeat)
        return cast(Repeats, tuple(runs))

    @property
    @override
    def parts(self) -> Sequence[Model]:
        return self.stages

    @cached_property
    def priced(self) -> "PlacedPipeline":
        """The pipeline, with its costs alone."""
        return PlacedPipeline(self, PRICED)

    @override
    def name(self, index: int) -> str:
        return self.spec.name or "pipeline"

    @property
    @override
    def files(self) -> list[Path]:
        return [file for stage in self.stages for file in stage.files]

    @property
    @override
    def repeats(self) -> bool:
        return len(runs_of(self.runs)) == 1 and not varies(self.spec)

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        return PlacedPipeline(self, use) if use.depth == "live" else self.priced

    @override
    def check(self) -> None:
        if self.scenario.datasets:
            raise SettingError("datasets", "a pipeline is not run on a dataset's rows; remove them")
        check_cut(self, self.priced.last_cut)

    @override
    def check_use(self, use: Use) -> None:
        for stage in self.stages:
            stage.check_use(use)

    @override
    def range_of(self, key: str) -> tuple[float, float] | None:
        is_cut = (self.which, key) == ("model", "cut")
        return (0, self.priced.last_cut) if is_cut else None


def _as_input(output: Boundary) -> dict[str, object]:
    if all(tensor.narrowable and tensor.dtype == "float32" for tensor in output):
        return {"input_values": output.values}
    return {"input_bytes": output.size("float32")}


class PlacedPipeline(Divisible):
    """A pipeline whose stages have their unit and their work on each side."""

    model: Staged

    def __init__(self, source: Pipeline, use: Use) -> None:
        super().__init__(None, source.built_in)
        spec = source.spec
        self._which = source.which
        self._runs = source.runs
        self._encoding = source.scenario.transport.encoding
        self._placed: list[PlacedNetwork] = []
        self._takes: list[Takes] = []
        for number, (network, stage) in enumerate(zip(source.stages, spec.stages, strict=True)):
            before = self._placed[-1].model if number else None
            guess = takes_of(network.counted(0), before, is_repeated=stage.repeat is not None)
            takes = stage.takes or guess
            self._takes.append(takes)
            network.is_answer = number == len(spec.stages) - 1 and takes != "tokens"
            placed = network.deployed(0, use)
            assert isinstance(placed, PlacedNetwork)
            self._placed.append(placed)
        self._spreads = {side: self._spreads_on(side, source) for side in _SIDES}
        self.machines = {side: self._machine_on(side, source.scenario) for side in _SIDES}
        stages = tuple(self._stages(source))
        levels = runs_of(source.runs)
        possible = tuple(dict.fromkeys(levels))
        named = repr(([(one.model.id, one.takes) for one in stages], possible))
        self.model = Staged(hashlib.sha256(named.encode()).hexdigest()[:16], stages, possible)
        self.last_cut = len(self.model.places) - 1
        self._mean_runs: list[float] = np.mean(levels, axis=0).tolist()
        self._levels = levels
        self.cut = 0 if spec.cut == "best" else spec.cut
        self._repeats = source.repeats
        self.evaluates = use.depth == "live"
        if self.evaluates or not source.repeats:
            self.inputs = range(LEVELS)
        self.notes += [_MADE_UP] if self.evaluates else []
        self.notes += self._of_stages([one.notes for one in self._placed])
        self.warnings += self._of_stages([one.warnings for one in self._placed])

    def _spreads_on(self, side: Side, source: Pipeline) -> Spreads:
        """If any stage has a spread of its own, each is dealt apart, and the machine has none."""
        spreads = tuple(one.machines[side].spread for one in self._placed)
        is_shared = set(spreads) == {getattr(source.scenario, side).spread}
        return ((),) * len(spreads) if is_shared else spreads

    def _machine_on(self, side: Side, scenario: Scenario) -> Machine:
        machine: Machine = getattr(scenario, side)
        changes: dict[str, object] = {"spread": ()} if any(self._spreads[side]) else {}
        if machine.unit == "best":
            changes["unit"] = self._placed[0].machines[side].unit
        return machine.model_copy(update=changes) if changes else machine

    def _stages(self, source: Pipeline) -> Iterator[PlacedStage]:
        before: Layered | None = None
        for number, (network, placed) in enumerate(zip(source.stages, self._placed, strict=True)):
            spec = source.spec.stages[number]
            takes = self._takes[number]
            file = getattr(spec, "file", Path(f"stage {number}"))
            name = network.spec.name or Path(getattr(spec, "member", None) or file).stem
            is_repeated = source.runs[number] != 1
            if not spec.takes and (spec.repeat is not None or takes != "output"):
                self.notes.append(note_on(network.path, takes))
            units = {
                side: unit if unit != self.machines[side].unit else None
                for side in _SIDES
                for unit in [placed.machines[side].unit]
            }
            yield PlacedStage(
                name=name,
                model=as_handed_over(spec, placed.model, before, takes),
                takes=takes,
                is_divisible=takes == "crop" or (takes == "output" and not is_repeated),
                weights_id=(file, getattr(spec, "member", None), units["device"]),
                largest_bytes=[head.largest_bytes for head in placed.model.heads],
                loading=partial(_loading, placed.placements["device"], units["device"]),
                stops=placed.stops_at,
                device_unit=units["device"],
                server_unit=units["server"],
                sample=placed.inputs[0] if placed.inputs else (),
            )
            before = placed.model

    def _of_stages(self, notes: list[list[str]]) -> Iterator[str]:
        """A note that does not hold for all of them names its stages."""
        for note in dict.fromkeys(note for own in notes for note in own):
            stages = zip(self.model.stages, notes, strict=True)
            names = [stage.name for stage, own in stages if note in own]
            is_general = len(names) == len(notes)
            yield note if is_general else f"{note} (In {', '.join(dict.fromkeys(names))}.)"

    @cached_property
    @override
    def cuts(self) -> list[CutPlace]:
        """What each sends is the mean over the inferences."""
        model = self.model
        shares = {
            runs: self._levels.count(runs) / len(self._levels) for runs in model.possible_runs
        }
        cuts = []
        for cut, (number, layer) in enumerate(model.places):
            after = model.stages[number - 1].name if number else "input"
            if layer:
                stage = model.stages[number]
                after = f"{stage.name}: {stage.model.layers[layer - 1].name}"
            size = sum(
                share * model.size(cut, runs, self._encoding) for runs, share in shares.items()
            )
            cuts.append(CutPlace(cut=cut, after=after, sent_bytes=round(size)))
        return cuts

    @override
    def at(self, cut: int, setup: Setup, *, is_stoppable: bool = False) -> Strategy:
        """The scenario may be that of a draw, with a length, a seed and stages' errors of its own."""
        scenario = setup.scenario
        demands = dealt(scenario, self._runs, self._spreads["device"], self._spreads["server"])
        drawn = getattr(scenario, self._which).stages
        on_device = [stage.device_slowdown for stage in drawn]
        on_server = [stage.server_slowdown for stage in drawn]

        def demand_of(row: int) -> Demand:
            demand = demands[row % len(demands)]
            device_paces = tuple(map(mul, demand.device_paces, on_device))
            server_paces = tuple(map(mul, demand.server_paces, on_server))
            return Demand(demand.runs, device_paces, server_paces)

        strategy = StagedCut(self.model, cut, setup.transport, demand_of, is_stoppable=is_stoppable)
        strategy.repeats = self._repeats
        return strategy

    @override
    def further_halves(self) -> list[Strategy]:
        """A call for each cut and each number of runs."""
        paces = (1.0,) * len(self.model.stages)
        demands = [Demand(runs, paces, paces) for runs in self.model.possible_runs]
        transport = Transport(self._encoding)
        halves: list[Strategy] = []
        for cut in range(self.last_cut):
            half = StagedCut(self.model, cut, transport, demands.__getitem__)
            for demand in demands:
                half.call_for(demand)
            halves.append(half)
        return halves

    @override
    def estimates(self, cut: int, scenario: Scenario) -> list[Estimate]:
        return [
            self._estimate(scenario, side, part)
            for side, parts in zip(_SIDES, self.model.parts(cut), strict=True)
            for part in parts
            if self._mean_runs[part.stage]
        ]

    def _estimate(self, scenario: Scenario, side: Side, part: StageSlice) -> Estimate:
        """Of all of a stage's runs in an inference, on average."""
        one_run = self.model.work(part, on_server=side == "server")
        work = repeated(one_run, self._mean_runs[part.stage])
        found = estimate(scenario, side, self._placed[part.stage].placements[side], work)
        found["timing"]["of"] = f"{self._which}.stages.{part.stage}"
        return found | {"stage": part.stage}


def _loading(placement: Placement, unit: str | None, size: float) -> Work:
    """The machine prices a load for its usual unit. Any other is given as the time that it takes."""
    if unit is None and not placement.is_load_timed:
        return loading_work(size)
    work = loading_work(size, is_timed=placement.is_load_timed)
    preparing_s = loading_s(placement.machine, work._replace(read_bytes=0))
    return Work(read_bytes=work.read_bytes, seconds=preparing_s)
