"""The shape of a scenario's language model: that of its name or file, with its counts laid over."""

import re
from functools import lru_cache
from pathlib import Path

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.llm.architecture import COUNTS_CURE, Described
from profiler.models.llm.config import read_config
from profiler.models.llm.gguf import parts_of, read_gguf
from profiler.models.llm.gguf_header import MAGIC
from profiler.models.llm.known import KNOWN
from profiler.scenario.kinds.llm import LlmModel
from profiler.scenario.problems import SettingError, suggestion
from protocol.language.shape import Shape

_USUAL_BITS = 4.9
"""Of Llama 3 8B in llama.cpp's Q4_K_M: 4.92 GB for 8.03 billion parameters."""
_USUAL_SIZE = f"are taken to have {_USUAL_BITS} bits each, as in a Q4_K_M file."
_USUAL = Shape(parameters=8e9, size_bytes=1e9 * _USUAL_BITS, kv_bytes=131_072)
_POSSIBLE_BITS = (0.97, 33)
"""From 1 to 32, with room for rounded figures."""


def shape_of(spec: LlmModel, path: str = "model") -> Shape:
    """Raises `SettingError` if the keys under this path do not give a whole and possible one."""
    described = _described(spec, path)
    shape = described.shape if described else _USUAL
    if spec.parameters:
        shape = scaled(shape, spec.parameters)
    if spec.size_bytes or spec.bits:
        size_bytes = spec.size_bytes or shape.parameters * (spec.bits or 0) / 8
        shape = shape._replace(size_bytes=size_bytes)
    if spec.kv_per_token_bytes is not None:
        shape = shape._replace(kv_bytes=spec.kv_per_token_bytes)
    if spec.active_parameters:
        shape = _with_active(shape, spec.active_parameters, path)
    bits = 8 * shape.size_bytes / shape.parameters
    if spec.size_bytes and not _POSSIBLE_BITS[0] <= bits <= _POSSIBLE_BITS[1]:
        raise SettingError(
            f"{path}.size",
            f"{SIZE.show(shape.size_bytes)} for {shape.parameters:,.0f} parameters is {bits:.2g} "
            "bits each, and weights have from 1 to 32; correct one of them, or give `bits` in "
            "place of the size",
        )
    return shape


def scaled(shape: Shape, parameters: float) -> Shape:
    """A model of the same proportions and bits, with so many parameters.

    With grouped-query attention the cache grows with the layers, and not with their width.
    """
    factor = parameters / shape.parameters
    return shape._replace(
        parameters=parameters,
        size_bytes=shape.size_bytes * factor,
        kv_bytes=shape.kv_bytes * factor ** (1 / 3),
        active_parameters=shape.active_parameters and shape.active_parameters * factor,
        looked_up=shape.looked_up * factor,
        attention_macs=shape.attention_macs and shape.attention_macs * factor ** (2 / 3),
    )


def notes_on(spec: LlmModel, path: str = "model") -> list[str]:
    """What had to be assumed about the shape, and what is not modelled."""
    described = _described(spec, path)
    notes = list(described.notes) if described else []
    size_note = described.size_note if described else _USUAL_SIZE
    if size_note and not (spec.size_bytes or spec.bits):
        whose = f" of {spec.name}" if spec.name else ""
        notes.append(f"The weights{whose} {size_note} Set `bits` or `size` if yours differ.")
    if spec.kv_per_token_bytes is None and not described:
        notes.append(
            "`kv_per_token` is not given, so the cache is that of a usual model this size."
        )
    if (
        described
        and spec.parameters
        and abs(spec.parameters / described.shape.parameters - 1) > 0.1
    ):
        origin = spec.file.name if spec.file else spec.name
        notes.append(f"The shape of {origin} is scaled to the `parameters` that are given.")
    return notes


def files_of(spec: LlmModel) -> list[Path]:
    """That the shape is read from."""
    return parts_of(spec.file) if spec.file else []


def _with_active(shape: Shape, active: int, path: str) -> Shape:
    if active > shape.parameters:
        raise SettingError(f"{path}.active_parameters", "must be at most `parameters`")
    if active <= shape.looked_up:
        raise SettingError(
            f"{path}.active_parameters",
            f"must be more than the {shape.looked_up:,.0f} of the embedding, which it includes",
        )
    return shape._replace(active_parameters=active, expert_share=None)


def _described(spec: LlmModel, path: str) -> Described | None:
    """None if there are only counts."""
    if spec.file:
        try:
            stamps = tuple(
                (part.stat().st_mtime_ns, part.stat().st_size) for part in files_of(spec)
            )
            return _read(spec.file, stamps)
        except OSError as error:
            text = f"{error.filename or spec.file}: cannot be read: {error.strerror}"
            raise SettingError(f"{path}.file", text) from None
        except InputError as error:
            raise SettingError(f"{path}.file", str(error)) from None
    known = KNOWN.get(re.sub(r"[ _]", "-", (spec.name or "").lower()))
    if known:
        is_assumed = known.source.basis == "assumed"
        notes = (f"The shape of {spec.name} is assumed; its own `file` would settle it.",)
        return Described(known.architecture.shape(_USUAL_BITS), notes * is_assumed, _USUAL_SIZE)
    if spec.parameters:
        return None
    raise SettingError(
        f"{path}.name",
        f"{spec.name!r} is not a well-known model, and there is no `file` or `parameters`; "
        f"{suggestion(spec.name, KNOWN)}",
    )


@lru_cache(maxsize=8)
def _read(path: Path, stamps: object) -> Described:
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
