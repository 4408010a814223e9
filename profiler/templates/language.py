"""A scenario for a language model, on the phone against a server with GPUs."""

from collections.abc import Mapping
from pathlib import Path

from devices.specs.machine import Machine
from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.llm.shapes import notes_on, shape_of
from profiler.scenario import overlay
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError
from profiler.templates import examples
from profiler.templates.paths import reference
from profiler.templates.records import Draft, Request, Source
from profiler.templates.text import comment, inline
from protocol.language.shape import Shape

SERVER = "h100"
_PROMPT_TOKENS = 200
_ANSWER_TOKENS = 150
_OTHER_WAYS = "It was read as a language model. Give `init` any other model as an ONNX file."


def of_language_model(source: Source, request: Request) -> Draft:
    """From a GGUF file, a config.json or a well-known name."""
    keys = {"file": source.path} if source.path else {"name": source.name}
    spec = LlmModel.model_validate({"kind": "llm", **keys})
    try:
        shape = shape_of(spec)
    except SettingError as error:
        raise InputError(f"{error.text}. {_OTHER_WAYS}") from None
    model = _in_file(source.path, request) if source.path else {"name": source.name}
    way = examples.way_of_running(examples.machine_of(request).unit)
    assumed = [*notes_on(spec), f"The phone runs it on {way} (see device.unit)."]
    lines = [
        *comment("Assumed:", *assumed),
        *model_lines(model),
        *examples.machines(request, server=server_for(shape)),
        *pace_and_budget(request),
    ]
    return Draft(
        f"{source.name} is a language model of {size_of(shape)}.", assumed, lines, "predict"
    )


def _in_file(path: Path, request: Request) -> dict[str, str]:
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
    while gpus * each_bytes < shape.memory_bytes(_PROMPT_TOKENS + _ANSWER_TOKENS):
        gpus *= 2
    return {"base": SERVER, "gpus": gpus}


def model_lines(keys: Mapping[str, object]) -> list[str]:
    """The model, with a request of a usual length, and the strategies."""
    return [
        "model:",
        "  kind: llm",
        *(f"  {key}: {inline(value)}" for key, value in keys.items()),
        "  # The lengths of the prompt and the answer are examples.",
        f"  prompt_tokens: {_PROMPT_TOKENS}",
        f"  answer_tokens: {_ANSWER_TOKENS}",
        "strategies: [device, server]",
    ]


def pace_and_budget(request: Request) -> list[str]:
    """The pace leaves a phone time to answer and to cool."""
    workload = {"interval": "30 min", "inferences": 20}
    return examples.pace_and_budget(request, workload, {"first_token_p95": "2 s"})
