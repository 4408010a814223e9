"""A scenario for a language model, on the phone against a server with GPUs."""

from collections.abc import Mapping

from devices.specs.machine import Machine
from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.llm.shapes import notes_on, shape_of
from profiler.scenario import overlay
from profiler.scenario.documents import Tree
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError
from profiler.templates import examples
from profiler.templates.paths import reference
from profiler.templates.records import Draft, InitRequest, InitSource
from protocol.language.shape import Shape

SERVER = "h100"
_SYSTEM_TOKENS = 300
_PROMPT_TOKENS = 50
_ANSWER_TOKENS = 150
_TURNS = 6
_LONGEST_TOKENS = _SYSTEM_TOKENS + _TURNS * (_PROMPT_TOKENS + _ANSWER_TOKENS)
LENGTHS_ASSUMED = (
    f"It holds conversations of {_TURNS} turns, after a system prompt of {_SYSTEM_TOKENS} tokens. "
    f"A turn has {_PROMPT_TOKENS} tokens and its answer {_ANSWER_TOKENS} "
    "(see model and workload.session)."
)
_WORKLOAD = {
    "inferences": 3 * _TURNS,
    "loop": "closed",
    "interval": "30 s",
    "session": {"inferences": _TURNS, "per_day": 4},
}
"""The user reads each answer before writing the next prompt."""
_OTHER_WAYS = "It was read as a language model. Give `init` any other model as an ONNX file."


def of_language_model(source: InitSource, request: InitRequest) -> Draft:
    """From a GGUF file, a config.json or a well-known name."""
    keys: Tree = {"file": source.path} if source.is_file else {"name": source.name}
    spec = LlmModel.model_validate({"kind": "llm", **keys})
    try:
        shape = shape_of(spec)
    except SettingError as error:
        raise InputError(f"{error.text}. {_OTHER_WAYS}") from None
    if source.is_file:
        keys = {"file": reference(source.path, request.out)}
    if source.name == "config.json":  # every config has that name, so results use its folder's
        keys["name"] = source.path.parent.resolve().name or source.path.stem
    settings = settings_for(keys, shape, request)
    device = examples.machine_of(request)
    way = f"The phone runs it on {examples.way_of_running(device.unit)} (see device.unit)."
    if device.wearable and not device.language:
        way = f"{device.title} has no rates for language models, so only the server runs it."
        settings["strategies"] = ["server"]
    read = f"{source.name} is a language model of {size_of(shape)}."
    return Draft(read, [*notes_on(spec), way, LENGTHS_ASSUMED], settings, "predict")


def size_of(shape: Shape) -> str:
    """Such as "1.24 billion parameters in 765 MB"."""
    scale, word = (1e9, "billion") if shape.parameters >= 1e9 else (1e6, "million")
    return f"{shape.parameters / scale:.3g} {word} parameters in {SIZE.show(shape.size_bytes)}"


def _server_for(shape: Shape) -> dict[str, object]:
    """It has as many GPUs as the model needs, in a power of two."""
    each_bytes = Machine.model_validate(overlay.entry("server", SERVER)).language_memory_bytes
    gpus = 1
    while gpus * each_bytes < shape.memory_bytes(_LONGEST_TOKENS):
        gpus *= 2
    return {"base": SERVER, "gpus": gpus}


def settings_for(model: Mapping[str, object], shape: Shape, request: InitRequest) -> Tree:
    """A scenario in which the model holds conversations of a usual length."""
    chat = {
        "history": True,
        "system_tokens": _SYSTEM_TOKENS,
        "prompt_tokens": _PROMPT_TOKENS,
        "answer_tokens": _ANSWER_TOKENS,
    }
    return {
        "model": {"kind": "llm", **model, **chat},
        "strategies": ["device", "server"],
        **examples.surroundings(request, _WORKLOAD, {"first_token_p95": "2 s"}, _server_for(shape)),
    }
