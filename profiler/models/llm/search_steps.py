"""How a search moves along a language model's settings, so that the model stays a possible one."""

from profiler.models.llm.shapes import scaled, shape_of
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError

_RANGES = {
    "prompt_tokens": (1, 8192),
    "answer_tokens": (1, 4096),
    "system_tokens": (0, 8192),
    "parameters": (10**8, 7 * 10**10),
    "bits": (2, 16),
}


def range_of(spec: LlmModel, key: str) -> tuple[float, float] | None:
    """Where to search along one of its keys."""
    if key != "size":
        return _RANGES.get(key)
    low, high = _RANGES["bits"]
    parameters = shape_of(spec).parameters
    return parameters * low / 8, parameters * high / 8


def ready_for(spec: LlmModel, key: str, value: float, path: str) -> LlmModel:
    """With its other keys made to agree with this one's new value."""
    if key in ("prompt_tokens", "answer_tokens") and spec.requests:
        raise SettingError(
            f"{path}.{key}",
            f"the lengths come from `requests`; to search along this, add --set {path}.requests=null",
        )
    if key in ("size", "bits"):
        return spec.model_copy(update={"size_bytes": None, "bits": None})
    if key != "parameters":
        return spec
    shape = scaled(shape_of(spec), value)
    stated = {
        "size_bytes": spec.size_bytes and shape.size_bytes,
        "kv_per_token_bytes": spec.kv_per_token_bytes and shape.kv_bytes,
        "output_parameters": spec.output_parameters and round(shape.output.parameters),
        "active_parameters": spec.active_parameters and round(shape.active_parameters),
    }
    return spec.model_copy(update=stated)


def note_on_search(spec: LlmModel, key: str) -> str | None:
    """What else changes along this key, or does not."""
    shape = shape_of(spec)
    if key == "parameters":
        bits = 8 * shape.size_bytes / shape.parameters
        return (
            f"Along `parameters`, the model keeps its {bits:.3g} bits for each, so its size and "
            "its cache change too."
        )
    if key == "size":
        return (
            f"Along `size`, the model keeps its {shape.parameters:,.0f} parameters, and only their "
            "bits change. For larger and smaller models, search along `parameters`."
        )
    return None
