"""A scenario for a language model, on the phone against a server with GPUs."""

from collections.abc import Mapping
from pathlib import Path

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
from profiler.templates.records import Draft, InitRequest, Subject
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


def of_language_model(source: Subject, request: InitRequest) -> Draft:
    """From a GGUF file, a config.json or a well-known name."""
    keys = {"file": source.path} if source.path else {"name": source.name}
    spec = LlmModel.model_validate({"kind": "llm", **keys})
    try:
        shape = shape_of(spec)
    except SettingError as error:
        raise InputError(f"{error.text}. {_OTHER_WAYS}") from None
    model = _in_file(source.path, request) if source.path else {"name": source.name}
    device = examples.machine_of(request)
    way = examples.way_of_running(device.unit)
    assumed = [*notes_on(spec), f"The phone runs it on {way} (see device.unit).", LENGTHS_ASSUMED]
    read = f"{source.name} is a language model of {size_of(shape)}."
    settings = settings_for(model, shape, request)
    if device.wearable and not device.language:
        assumed[-2] = (
            f"{device.title} has no rates for language models, so only the server runs it."
        )
        settings["strategies"] = ["server"]
    return Draft(read, assumed, settings, "predict")


def _in_file(path: Path, request: InitRequest) -> dict[str, str]:
    """Every config has the same name, so results call the model after its folder."""
    keys = {"file": reference(path, request.out)}
    if path.name == "config.json":
        keys["name"] = path.parent.resolve().name or path.stem
    return keys


def size_of(shape: Shape) -> str:
    """Such as "1.24 billion parameters in 765 MB"."""
    scale, word = (1e9, "billion") if shape.parameters >= 1e9 else (1e6, "million")
    return f"{shape.parameters / scale:.3g} {word} parameters in {SIZE.show(shape.size_bytes)}"


def server_for(shape: Shape) -> dict[str, object]:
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
        **examples.surroundings(request, _WORKLOAD, {"first_token_p95": "2 s"}, server_for(shape)),
    }
