"""Works out which model a llama-bench test ran, from its label and its counts."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.calibration.changes import rounded
from profiler.logs.records import TokenRate
from profiler.models.llm.known import KNOWN, known_shape
from profiler.models.llm.shapes import resized, shape_of
from profiler.scenario.kinds.llm import LlmModel
from protocol.host import Work
from protocol.language.shape import Chunk, Shape

USUAL_MODEL = "a usual model of its size"
_PARAMETERS = (1e4, 1e14)
_BITS = (1, 33)
"""For each parameter. A file of fp32 has a little over 32."""
_SAME_PARAMETERS = 0.005
"""A table rounds them to two decimals."""
_LABELS = {"olmo3": "olmo2", "deepseek_v3": "deepseek2", "gpt_oss": "gpt-oss"}
"""llama.cpp's names for families. Any other is that of transformers, without underscores."""
_USUAL_OUTPUT = 262e6
_USUAL_PARAMETERS = 1.24e9
"""These are of Llama 3.2 1B. An output layer grows with the width, and so with the cube root."""
_MOST_OUTPUT_SHARE = 0.25
"""Smaller models mostly have smaller vocabularies."""
_ACTIVE = re.compile(r"\bA(\d+(?:\.\d+)?)([BM])\b")
_EFFECTIVE = re.compile(r"gemma-?(\w+)[ -](e\d+b)\b")
_PARTLY_READ = re.compile(
    r"moe|\dx\d+(\.\d+)?B\b|\dx\d+E\b|\bE\d+B\b|gemma3n|gpt-oss|deepseek2|dbrx|arctic|grok|llama4",
    re.IGNORECASE,
)


class TokenTest(NamedTuple):
    """One test, with the shape that its model is taken to have."""

    rate: TokenRate
    shape: Shape
    cache_of: str | None
    """The model whose cache it is assumed to have, unless the scenario gives its shape."""

    @property
    def work(self) -> Work:
        """A pass for the prompt, and one for each token that is generated."""
        rate = self.rate
        parts = []
        if rate.prompt_tokens:
            parts.append(self.shape.one_pass(0, 0, [Chunk(rate.prompt_tokens, rate.depth_tokens)]))
        if rate.generated_tokens:
            end = rate.depth_tokens + rate.prompt_tokens
            parts.append(self.shape.decoding(end, rate.generated_tokens))
        return Work(*map(sum, zip(*parts, strict=True)))


def identify(rate: TokenRate, known: Sequence[Shape]) -> TokenTest | None:
    """A model with the parameters of a `known` one has its shape.

    None if a token uses only a part of the model, and nothing says how much.
    """
    is_possible = _PARAMETERS[0] <= rate.parameters <= _PARAMETERS[1]
    if not (is_possible and _BITS[0] <= 8 * rate.size_bytes / rate.parameters <= _BITS[1]):
        raise InputError(
            f"{rate.file}: {rate.model} cannot have {rate.parameters:,.0f} parameters in "
            f"{rate.size_bytes:,.0f} bytes; correct its rows, or run llama-bench again"
        )
    for shape in known:
        if size_bytes := _size_as(shape, rate):
            return TokenTest(rate, resized(shape, size_bytes), cache_of=None)
    keys = model_keys(rate)
    if keys is None:
        return None
    spec = LlmModel.model_validate({"kind": "llm", **keys})
    cache_of = spec.name if spec.name in KNOWN else USUAL_MODEL
    return TokenTest(rate, shape_of(spec), cache_of)


def model_keys(rate: TokenRate) -> dict[str, object] | None:
    """What a scenario says to have this test's model, and so to get the log's speeds back."""
    label = rate.model.lower()
    counts = {"parameters": round(rate.parameters), "size": SIZE.write(round(rate.size_bytes))}
    effective = _EFFECTIVE.search(label)
    if effective and (name := f"gemma-{effective[1]}-{effective[2]}") in KNOWN:
        size_bytes = _size_as(known_shape(name), rate)
        return {"name": name, **({"size": SIZE.write(round(size_bytes))} if size_bytes else counts)}
    family = [
        name
        for name, one in KNOWN.items()
        if label.partition(" ")[0] == _LABELS.get(one.family, one.family.replace("_", ""))
    ]
    for name in family:
        if size_bytes := _size_as(known_shape(name), rate):
            return {"name": name, "size": SIZE.write(round(size_bytes))}
    named = _ACTIVE.search(rate.model)
    active = float(named[1]) * (1e9 if named[2] == "B" else 1e6) if named else 0
    keys = {"name": rate.model, **counts}
    if _PARAMETERS[0] <= active < rate.parameters:
        return keys | {"active_parameters": round(active), "output_parameters": _output_of(active)}
    if _PARTLY_READ.search(rate.model):
        return None
    return keys | {"output_parameters": _output_of(rate.parameters)}


def _output_of(parameters: float) -> int:
    """A usual output layer. Without one, its work would be credited to every token of a prompt."""
    usual = _USUAL_OUTPUT * (parameters / _USUAL_PARAMETERS) ** (1 / 3)
    return int(rounded(min(usual, _MOST_OUTPUT_SHARE * parameters), 3))


def _size_as(shape: Shape, rate: TokenRate) -> float | None:
    """The bytes of the test's weights, if it has this shape.

    Some files hold a tied embedding twice. A token reads only one of them, so one is counted.
    """
    if math.isclose(shape.parameters, rate.parameters, rel_tol=_SAME_PARAMETERS):
        return rate.size_bytes
    twice = shape.parameters + shape.output.parameters
    is_tied = shape.tables.parameters != shape.output.parameters
    if is_tied and math.isclose(twice, rate.parameters, rel_tol=_SAME_PARAMETERS):
        return rate.size_bytes * shape.parameters / twice
    return None
