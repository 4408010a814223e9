"""The setup of a language model: where each side runs it, and whether it fits there."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Self

from typing_extensions import override

from devices.language import passes_s
from devices.specs.kernels import Unit
from devices.specs.machine import Machine
from devices.specs.units import SIZE
from profiler.base.streams import Stream
from profiler.models.layered.estimates import waiting_w
from profiler.models.layered.measurements import base_name
from profiler.models.layered.placing import Side, runs_on_device
from profiler.models.llm import searching
from profiler.models.llm.prompts import prompts_of
from profiler.models.llm.shapes import files_of, notes_on, shape_of
from profiler.models.setup import Answer, ModelSetup, Signature, Use
from profiler.results.rows import BY_LLAMA_BENCH, Estimate, ModelFacts, Timing
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.language.requests import Prompt, Served
from protocol.language.shape import Shape
from protocol.language.strategies import OnDevice, OnServer, ToTheEnd
from protocol.strategy import Strategy, Transport


class LlmSetup(ModelSetup):
    """It is priced from its shape, and never run on the phone."""

    built_in = ("device", "server")
    default_strategies = ("device", "server")
    has_kernels = True
    evaluates = False
    model: Shape
    _is_live = False
    """Whether a real endpoint answers, so that nothing rests on the shape or on a machine's rates."""

    def __init__(self, scenario: Scenario) -> None:
        spec = _spec(scenario)
        self.model = shape_of(spec)
        self._prompts = prompts_of(scenario, spec)
        self._usual = _mean(self._prompts)
        self._longest = max(map(sum, self._prompts))
        machines: dict[str, Machine] = {
            side: self._placed(scenario, side) for side in _sides_used(scenario)
        }
        super().__init__(scenario.model_copy(update=machines), _name(spec))
        self.inputs = self._prompts if len(self._prompts) > 1 else None
        self.notes += notes_on(spec)
        for side, machine in machines.items():
            if getattr(scenario, side).unit == "best" and not machine.api:
                self.notes.append(f"`unit: best` picked the {machine.unit} of {machine.title}.")

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        setup = cls(scenario)
        if use.depth == "live":
            setup._is_live = True
            setup.notes.clear()
        return setup

    @classmethod
    @override
    def check(cls, scenario: Scenario) -> None:
        setup = cls(scenario)
        server = scenario.server
        needed_bytes = setup.model.memory_bytes(setup._longest)
        room_bytes = server.language_memory_bytes
        if "server" in _sides_used(scenario) and not server.api and needed_bytes > room_bytes:
            raise SettingError(
                "server.gpus",
                f"the weights and the longest request's cache take {SIZE.show(needed_bytes)}, but "
                f"{server.title} has {SIZE.show(room_bytes)} for them; give it more `gpus`, or use "
                "a smaller model",
            )

    @classmethod
    @override
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        if use.serving:
            raise SettingError(
                "model.kind",
                "Splitwatt does not serve language models; start an OpenAI-compatible server, such "
                "as llama-server, and give its address to `profiler measure --server`",
            )

    @classmethod
    @override
    def signature(cls, scenario: Scenario, index: int) -> Signature:
        return Signature(is_text=True)

    @classmethod
    @override
    def files(cls, scenario: Scenario) -> list[Path]:
        spec = _spec(scenario)
        return [*files_of(spec), *filter(None, [spec.requests])]

    @classmethod
    @override
    def range_of(cls, scenario: Scenario, path: str) -> tuple[float, float] | None:
        holder, _, key = path.partition(".")
        spec = getattr(scenario, holder)
        return searching.range_of(spec, key) if isinstance(spec, LlmModel) else None

    @classmethod
    @override
    def moved(cls, scenario: Scenario, path: str, value: float) -> Scenario:
        holder, _, key = path.partition(".")
        spec = getattr(scenario, holder)
        if isinstance(spec, LlmModel):
            scenario = scenario.model_copy(update={holder: searching.ready_for(spec, key, value)})
        return super().moved(scenario, path, value)

    @classmethod
    @override
    def note_on_search(cls, scenario: Scenario, path: str) -> str | None:
        holder, _, key = path.partition(".")
        spec = getattr(scenario, holder)
        return searching.note_on_search(spec, key) if isinstance(spec, LlmModel) else None

    @classmethod
    @override
    def repeats(cls, scenario: Scenario) -> bool:
        return len(prompts_of(scenario, _spec(scenario))) == 1

    def _placed(self, scenario: Scenario, side: Side) -> Machine:
        """With the unit that is quickest for a usual request, if the choice is open."""
        machine: Machine = getattr(scenario, side)
        if side == "server" and machine.api:
            return machine
        units = list(machine.language.rates()) if machine.language else []
        if not units:
            raise SettingError(
                f"{side}.language",
                f"{machine.title} has no rates for language models; use a catalogue machine, or "
                "make one with `profiler calibrate --from LLAMA_BENCH_OUTPUT --out FILE`",
            )
        if machine.unit == "best":
            best = min(units, key=lambda unit: self._usual_s(machine, unit))
            return machine.model_copy(update={"unit": best})
        if machine.unit not in units:
            raise SettingError(
                f"{side}.unit",
                f"{machine.title} has no rates for language models on its {machine.unit}; "
                f"it has them for: {', '.join(units)}",
            )
        return machine

    def _usual_s(self, machine: Machine, unit: Unit) -> float:
        assert machine.language
        tokens, answer_tokens = self._usual
        works = self.model.one_pass(0, 0, [tokens]), self.model.decoding(tokens, answer_tokens - 1)
        return sum(passes_s(machine.language.rates()[unit], work, machine.gpus) for work in works)

    def _built_in(self, name: str, transport: Transport, stream: Stream) -> Strategy:
        if name == "device":
            return OnDevice(self.model, self._usual, self._longest)
        spec = _spec(self.scenario)
        served = Served(
            shape=self.model,
            name=served_name(spec),
            token_bytes=spec.token_size_bytes,
            envelope_bytes=spec.envelope_bytes,
            tokens_per_message=self.scenario.transport.tokens_per_message,
        )
        return OnServer(served, self._usual, transport)

    @override
    def whole(self, strategy: Strategy) -> Strategy:
        return ToTheEnd(strategy)

    @override
    def memory_allowed_bytes(self) -> float | None:
        return self.scenario.device.language_memory_bytes

    @override
    def facts(self, name: str, answers: list[Answer]) -> ModelFacts:
        side: Side = "device" if name == "device" else "server"
        machine: Machine = getattr(self.scenario, side)
        if self._is_live or (side == "server" and machine.api):
            return {}
        is_closed = self.scenario.workload.is_self_limiting
        return {"estimates": [self._estimate(side, machine)], "closed_loop": is_closed}

    def _estimate(self, side: Side, machine: Machine) -> Estimate:
        assert machine.language
        assert machine.unit != "best"
        rates = machine.language.rates()[machine.unit]
        seconds = self._usual_s(machine, machine.unit)
        power = f"language.{machine.unit}.power"
        source = machine.source_of(power) if side == "device" else None
        precision = f"{8 * self.model.size_bytes / self.model.parameters:.2g} bits"
        timing = Timing(
            device=base_name(machine), unit=machine.unit, precision=precision, threads=1
        )
        return {
            "side": side,
            "method": "counts",
            "unit": machine.unit,
            "precision": precision,
            "seconds": seconds,
            "joules": seconds * rates.power_w,
            "factor": rates.error,
            "timing": timing | {"of": BY_LLAMA_BENCH},
            "power": f"{side}.{power}",
            "power_range": list((source and source.range) or (1.0, 1.0)),
            "waiting_w": waiting_w(self.scenario, side),
        }


def _sides_used(scenario: Scenario) -> list[Side]:
    sides: list[Side] = ["device"] if runs_on_device(scenario) else []
    return sides if scenario.strategies == ("device",) else [*sides, "server"]


def _mean(prompts: Sequence[Prompt]) -> Prompt:
    return Prompt(*(round(fmean(lengths)) for lengths in zip(*prompts, strict=True)))


def served_name(spec: LlmModel) -> str:
    """What an endpoint calls the model."""
    return spec.served_as or _name(spec)


def _name(spec: LlmModel) -> str:
    return spec.name or (spec.file.stem if spec.file else "llm")


def _spec(scenario: Scenario) -> LlmModel:
    assert isinstance(scenario.model, LlmModel)
    return scenario.model
