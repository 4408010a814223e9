"""The shape of a scenario's language model: that of its name or file, with its counts laid over."""

import math
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.llm.architecture import COUNTS_CURE, NotedShape
from profiler.models.llm.config import read_config
from profiler.models.llm.gguf import parts_of, read_gguf
from profiler.models.llm.gguf_header import MAGIC
from profiler.models.llm.known import KNOWN, USUAL_BITS, known_shape
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError, suggestion
from protocol.language.shape import Attention, Shape, WeightGroup

_USUAL_SIZE = "are taken to have {:.2g} bits each, as in a usual GGUF file."
_USUAL_PARAMETERS = 8e9
_USUAL_LAYERS = 32
_USUAL_KV_BYTES = 131_072
"""These are of Llama 3 8B."""
_USUAL_KV_HEADS = 8
_MACS_FOR_EACH_KV_BYTE = 2
"""With four queries for each key."""
_POSSIBLE_BITS = (0.97, 33)
"""From 1 to 32, with room for rounded figures."""


def shape_of(spec: LlmModel, path: str = "model") -> Shape:
    """Raises `SettingError` if the keys under this path do not give a whole and possible one."""
    described = _described(spec, path)
    shape = described.shape if described else _counted(spec)
    if described and spec.parameters:
        shape = scaled(shape, spec.parameters)
    if spec.bits:
        shape = _with_bits(shape, spec.bits)
    if spec.size_bytes:
        shape = resized(shape, spec.size_bytes)
    if described and spec.kv_per_token_bytes is not None:
        shape = _with_cache(shape, spec.kv_per_token_bytes)
    if spec.output_parameters:
        shape = _with_output(shape, spec.output_parameters, path)
    if spec.active_parameters:
        shape = _with_active(shape, spec.active_parameters, path)
    if spec.size_bytes and not _POSSIBLE_BITS[0] <= shape.bits <= _POSSIBLE_BITS[1]:
        raise SettingError(
            f"{path}.size",
            f"{SIZE.show(shape.size_bytes)} for {shape.parameters:,.0f} parameters is {shape.bits:.2g} "
            "bits each, and weights have from 1 to 32; correct one of them, or give `bits` in "
            "place of the size",
        )
    return shape


def scaled(shape: Shape, parameters: float) -> Shape:
    """A model of the same proportions and bits, with so many parameters.

    With grouped-query attention the cache grows with the layers, and not with their width.
    """
    factor = parameters / shape.parameters
    depth = factor ** (1 / 3)
    attention = tuple(
        one._replace(
            added_bytes=one.added_bytes * depth,
            read_bytes=one.read_bytes * depth,
            macs=one.macs * depth**2,
        )
        for one in shape.attention
    )
    state_bytes = shape.state_bytes * depth**2
    return replace(_times(shape, factor, factor), attention=attention, state_bytes=state_bytes)


def resized(shape: Shape, size_bytes: float) -> Shape:
    """The same model in so many bytes, of which each part keeps its share."""
    return _times(shape, 1, size_bytes / shape.size_bytes)


def notes_on(spec: LlmModel, path: str = "model") -> list[str]:
    """What had to be assumed about the shape."""
    described = _described(spec, path)
    notes = list(described.notes) if described else []
    size_note = described.size_note if described else _USUAL_SIZE.format(USUAL_BITS)
    if size_note and not (spec.size_bytes or spec.bits):
        whose = f" of {spec.name}" if spec.name else ""
        notes.append(f"The weights{whose} {size_note} Set `bits` or `size` if yours differ.")
    if spec.kv_per_token_bytes is None and not described:
        notes.append(
            "`kv_per_token` is not given, so the cache is that of a usual model this size."
        )
    growth = spec.parameters / described.shape.parameters if described and spec.parameters else 1
    if abs(growth - 1) > 0.1:
        origin = spec.file.name if spec.file else spec.name
        notes.append(f"The shape of {origin} is scaled to the `parameters` that are given.")
    return notes


def files_of(spec: LlmModel) -> list[Path]:
    """That the shape is read from."""
    return parts_of(spec.file) if spec.file else []


def _counted(spec: LlmModel) -> Shape:
    """Counts do not say which weights are the output layer, so every token passes through all."""
    parameters = spec.parameters or _USUAL_PARAMETERS
    kv_bytes = spec.kv_per_token_bytes
    if kv_bytes is None:
        kv_bytes = _USUAL_KV_BYTES * (parameters / _USUAL_PARAMETERS) ** (1 / 3)
    attention = Attention(kv_bytes, kv_bytes, _MACS_FOR_EACH_KV_BYTE * kv_bytes, _USUAL_KV_HEADS)
    return Shape(WeightGroup(parameters, parameters * USUAL_BITS / 8), attention=(attention,))


def _times(shape: Shape, parameters: float, size: float) -> Shape:
    parts: dict[str, Any] = {
        name: WeightGroup(part.parameters * parameters, part.size_bytes * size)
        for name, part in shape.weights.items()
    }
    return replace(shape, **parts)


def _with_bits(shape: Shape, bits: float) -> Shape:
    parts: dict[str, Any] = {
        name: WeightGroup(part.parameters, part.parameters * bits / 8)
        for name, part in shape.weights.items()
    }
    return replace(shape, **parts)


def _with_cache(shape: Shape, kv_bytes: float) -> Shape:
    """Every token adds so much, whatever the windows. The arithmetic stays as it is."""
    uncached = [one._replace(added_bytes=0, read_bytes=0) for one in shape.attention]
    kv_heads = max((one.kv_heads for one in shape.attention), default=_USUAL_KV_HEADS)
    return replace(shape, attention=(*uncached, Attention(kv_bytes, kv_bytes, 0, kv_heads)))


def _with_output(shape: Shape, output: int, path: str) -> Shape:
    """The rest of the weights that are common to all tokens are those of the layers."""
    common = shape.dense.parameters + shape.output.parameters
    if output >= common:
        raise SettingError(
            f"{path}.output_parameters",
            f"must be fewer than the {common:,.0f} parameters that all tokens share",
        )
    each_bytes = (shape.dense.size_bytes + shape.output.size_bytes) / common
    return replace(
        shape,
        dense=WeightGroup(common - output, (common - output) * each_bytes),
        output=WeightGroup(output, output * each_bytes),
    )


def _with_active(shape: Shape, active: int, path: str) -> Shape:
    """Half of what a token uses is taken to be common to all tokens, the output layer first."""
    tables = shape.tables
    if active > round(shape.parameters):
        raise SettingError(f"{path}.active_parameters", "must be at most `parameters`")
    # Makers count an untied embedding as active, but not the larger tables of Gemma's E models.
    embedding = tables.parameters if tables.parameters <= shape.output.parameters else 0
    if active <= embedding:
        raise SettingError(
            f"{path}.active_parameters",
            f"must be more than the {embedding:,.0f} of the embedding, which it includes",
        )
    read = shape.parameters - tables.parameters
    each_bytes = (shape.size_bytes - tables.size_bytes) / read
    common = min(active - embedding, read) / 2
    if active == round(shape.active_parameters):
        return shape
    output = min(shape.output.parameters, common)
    experts = read - common
    # A mixture is about as deep as a dense model whose size is between its two counts.
    like = math.sqrt(shape.parameters * active)
    usual_layers = math.ceil(_USUAL_LAYERS * (like / _USUAL_PARAMETERS) ** (1 / 3))
    return replace(
        shape,
        dense=WeightGroup(common - output, (common - output) * each_bytes),
        output=WeightGroup(output, output * each_bytes),
        experts=WeightGroup(experts, experts * each_bytes),
        expert_share=common / experts,
        expert_layers=(shape.expert_layers or usual_layers) if common < experts else 0,
    )


def _described(spec: LlmModel, path: str) -> NotedShape | None:
    """None if there are only counts."""
    if spec.file:
        try:
            stats = [part.stat() for part in files_of(spec)]
            return _read(spec.file, tuple((one.st_mtime_ns, one.st_size) for one in stats))
        except OSError as error:
            text = f"{error.filename or spec.file}: cannot be read: {error.strerror}"
            raise SettingError(f"{path}.file", text) from None
        except InputError as error:
            raise SettingError(f"{path}.file", str(error)) from None
    name = re.sub(r"[ _]", "-", (spec.name or "").lower())
    if name in KNOWN:
        shape = known_shape(name)
        note = f"The shape of {spec.name} is assumed; its own `file` would settle it."
        notes = (note,) if KNOWN[name].source.basis == "assumed" else ()
        return NotedShape(shape, notes, _USUAL_SIZE.format(shape.bits))
    if spec.parameters:
        return None
    raise SettingError(
        f"{path}.name",
        f"{spec.name!r} is not a well-known model, and there is no `file` or `parameters`; "
        f"{suggestion(spec.name, KNOWN)}",
    )


@lru_cache(maxsize=8)
def _read(path: Path, stamps: object) -> NotedShape:
    if not path.is_file():
        raise InputError(f"{path} is not a file; name a GGUF file or a config.json")
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(MAGIC):
        return read_gguf(path)
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is only a Git LFS pointer; fetch the file with `git lfs pull`")
    if path.suffix.lower() == ".json" or start.lstrip().startswith(b"{"):
        return read_config(path)
    raise InputError(
        f"{path} is neither a GGUF file, which starts with GGUF, nor a config.json; name one of "
        f"those, or {COUNTS_CURE}"
    )
