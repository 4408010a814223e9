"""A language model: where each side runs it, and whether it fits there."""

from pathlib import Path

from typing_extensions import override

from devices.language import passes_s
from devices.specs.kernels import Unit
from devices.specs.machine import Machine
from devices.specs.units import SIZE
from profiler.base.streams import Stream
from profiler.models.layered.estimates import waiting_w
from profiler.models.llm.prompts import (
    asking,
    longest_conversation,
    prompts_of,
    turns_of,
    usual_prompt,
)
from profiler.models.llm.shapes import files_of, notes_on, scaled, shape_of
from profiler.models.model import Model, Signature
from profiler.models.setup import Deployment, Output, Setup, Side, Use
from profiler.results.rows import BY_LLAMA_BENCH, Estimate, ModelFacts, Timing
from profiler.scenario.kinds.llm import MOST_TOKENS, LlmModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.language.conversation import Chat
from protocol.language.requests import Prompt, ServedModel
from protocol.language.shape import Chunk, Shape
from protocol.language.strategies import Chatting, LocalChat, RemoteChat
from protocol.strategy import Strategy

_MOST_TURNS_UNASKED = 50
"""A longer run with no sessions was hardly meant as one conversation."""
_SEARCH_RANGES = {
    "prompt_tokens": (1, 8192),
    "answer_tokens": (1, 4096),
    "system_tokens": (0, 8192),
    "parameters": (10**8, 7 * 10**10),
    "bits": (2, 16),
}


class LanguageModel(Model):
    """It is priced from its shape, and never run on the phone."""

    has_kernels = True
    spec: LlmModel

    @override
    def name(self, index: int) -> str:
        return _name(self.spec)

    @property
    def shape(self) -> Shape:
        """That of its name or file, with its counts laid over."""
        return shape_of(self.spec, self.which)

    @property
    def asking(self) -> LlmModel:
        """The model that gives the requests."""
        return asking(self.scenario)

    @property
    def prompts(self) -> tuple[Prompt, ...]:
        """Each turn's own tokens, in the order of asking. If all are alike, there is just one."""
        return prompts_of(self.scenario, self.asking)

    @property
    def usual(self) -> Prompt:
        """A whole prompt of the mean lengths."""
        return usual_prompt(self.prompts, turns_of(self.scenario), self.asking.system_tokens)

    @property
    @override
    def repeats(self) -> bool:
        return len(self.prompts) == 1

    @property
    @override
    def files(self) -> list[Path]:
        return [*files_of(self.spec), *filter(None, [self.asking.requests])]

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        return _Placed(self, is_live=use.depth == "live")

    @override
    def check(self) -> None:
        turns = turns_of(self.scenario)
        if turns > _MOST_TURNS_UNASKED and not self.scenario.workload.session:
            raise SettingError(
                "model.history",
                f"with no sessions, all {turns:,} workload.inferences would be one conversation, but "
                f"the limit is {_MOST_TURNS_UNASKED}; say how many turns one has, and their pace, as in "
                "--set workload.session.inferences=6 --set workload.loop=closed "
                "--set workload.interval=30s",
            )
        placed = _Placed(self, is_live=False)
        if placed.longest > MOST_TOKENS and turns > 1:
            raise SettingError(
                "model.history",
                f"a conversation of {turns:,} turns grows to {placed.longest:,} tokens, but the limit "
                f"is {MOST_TOKENS:,}; make workload.session shorter",
            )
        server = self.scenario.server
        shape = placed.model
        cache_bytes = shape.cache_bytes(placed.longest) * shape.cache_copies(server.gpus)
        needed_bytes = shape.size_bytes + cache_bytes
        room_bytes = server.language_memory_bytes
        if self.runs_on_server and not server.api and needed_bytes > room_bytes:
            longest = "conversation" if turns > 1 else "request"
            raise SettingError(
                "server.gpus",
                f"the weights and the longest {longest}'s cache take {SIZE.show(needed_bytes)}, but "
                f"{server.title} has {SIZE.show(room_bytes)} for them; give it more `gpus`, or use "
                "a smaller model",
            )

    @override
    def check_use(self, use: Use) -> None:
        if use.serving:
            raise self.mistake(
                "kind",
                "Splitwatt does not serve language models; start an OpenAI-compatible server, such "
                "as llama-server, and give its address to `profiler measure --server`",
            )

    @override
    def signature(self, index: int) -> Signature:
        return Signature(is_text=True)

    @override
    def range_of(self, key: str) -> tuple[float, float] | None:
        if key != "size":
            return _SEARCH_RANGES.get(key)
        low, high = _SEARCH_RANGES["bits"]
        parameters = self.shape.parameters
        return parameters * low / 8, parameters * high / 8

    @override
    def ready_for(self, key: str, value: float) -> LlmModel:
        spec = self.spec
        if key in ("prompt_tokens", "answer_tokens") and spec.requests:
            cure = f"to search along this, add --set {self.which}.requests=null"
            raise self.mistake(key, f"the lengths come from `requests`; {cure}")
        if key in ("size", "bits"):
            return spec.model_copy(update={"size_bytes": None, "bits": None})
        if key != "parameters":
            return spec
        shape = scaled(self.shape, value)
        stated = {
            "size_bytes": spec.size_bytes and shape.size_bytes,
            "kv_per_token_bytes": spec.kv_per_token_bytes and shape.kv_bytes,
            "output_parameters": spec.output_parameters and round(shape.output.parameters),
            "active_parameters": spec.active_parameters and round(shape.active_parameters),
        }
        return spec.model_copy(update=stated)

    @override
    def note_on_search(self, key: str) -> str | None:
        if key == "parameters":
            return (
                f"Along `parameters`, the model keeps its {self.shape.bits:.3g} bits for each, so its size and "
                "its cache change too."
            )
        if key == "size":
            return (
                f"Along `size`, the model keeps its {self.shape.parameters:,.0f} parameters, and only their "
                "bits change. For larger and smaller models, search along `parameters`."
            )
        return None


class _Placed(Deployment):
    """With `is_live`, a real endpoint answers, so nothing rests on the shape or on any rates."""

    evaluates = False
    model: Shape

    def __init__(self, source: LanguageModel, is_live: bool) -> None:
        super().__init__(source.shape, source.built_in)
        prompts = source.prompts
        self.inputs = prompts if len(prompts) > 1 else None
        turns = turns_of(source.scenario)
        self._asking = source.asking
        self.longest = self._asking.system_tokens + longest_conversation(prompts, turns)
        self._usual = source.usual
        self._prompt_cache = self._asking.prompt_cache and source.spec.prompt_cache
        self._spec = source.spec
        self._is_live = is_live
        if source.runs_on_device:
            self.machines["device"] = self._placed(source.scenario, "device")
        if source.runs_on_server:
            self.machines["server"] = self._placed(source.scenario, "server")
        if turns > 1 and not source.scenario.workload.session:
            self.notes.append(
                f"With no sessions, the {turns} inferences are one conversation. To give its turns, "
                "set workload.session.inferences."
            )
        if is_live:
            return
        self.notes += notes_on(source.spec, source.which)
        for side, machine in self.machines.items():
            if getattr(source.scenario, side).unit == "best" and not machine.api:
                self.notes.append(f"`unit: best` picked the {machine.unit} of {machine.title}.")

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
        tokens, answer_tokens = self._usual.tokens, self._usual.answer_tokens
        read = self._usual.new_tokens if self._prompt_cache else tokens
        works = (
            self.model.one_pass(0, 0, [Chunk(read, tokens - read)]),
            self.model.decoding(tokens, answer_tokens - 1),
        )
        return sum(passes_s(machine.language.rates()[unit], work, machine.gpus) for work in works)

    @override
    def strategy(self, name: str, setup: Setup, stream: Stream) -> Strategy:
        if name == "device":
            return LocalChat(self.model, self.longest, prompt_cache=self._prompt_cache)
        spec = self._spec
        served = ServedModel(
            shape=self.model,
            name=served_name(spec),
            token_bytes=spec.token_size_bytes,
            envelope_bytes=spec.envelope_bytes,
            tokens_per_message=setup.scenario.transport.tokens_per_message,
            prompt_cache=self._prompt_cache,
        )
        return RemoteChat(served, setup.transport)

    @override
    def whole(self, strategy: Strategy, setup: Setup) -> Strategy:
        session = setup.scenario.workload.session
        chat = Chat(
            history=self._asking.history,
            system_tokens=self._asking.system_tokens,
            starts_cold=bool(session and session.cold),
        )
        return Chatting(strategy, chat, Prompt(self._usual.new_tokens, self._usual.answer_tokens))

    @override
    def memory_allowed_bytes(self, device: Machine) -> float | None:
        return device.language_memory_bytes

    @override
    def facts(self, name: str, setup: Setup, answers: list[Output]) -> ModelFacts:
        side: Side = "device" if name == "device" else "server"
        machine: Machine = getattr(setup.scenario, side)
        if self._is_live or (side == "server" and machine.api):
            return {}
        estimates = [self._estimate(setup.scenario, side, machine)]
        return {"estimates": estimates, "closed_loop": setup.scenario.workload.is_self_limiting}

    def _estimate(self, scenario: Scenario, side: Side, machine: Machine) -> Estimate:
        assert machine.language
        assert machine.unit != "best"
        rates = machine.language.rates()[machine.unit]
        seconds = self._usual_s(machine, machine.unit)
        power = f"language.{machine.unit}.power"
        source = machine.source_of(power) if side == "device" else None
        precision = f"{self.model.bits:.2g} bits"
        timing = Timing(device=machine.base_name, unit=machine.unit, precision=precision, threads=1)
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
            "waiting_w": waiting_w(scenario, side),
        }


def served_name(spec: LlmModel) -> str:
    """What an endpoint calls the model."""
    return spec.served_as or _name(spec)


def _name(spec: LlmModel) -> str:
    return spec.name or (spec.file.stem if spec.file else "llm")
