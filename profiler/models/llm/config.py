"""A language model's shape from a Hugging Face config.json."""

import json
from pathlib import Path
from typing import Any

from profiler.base.errors import InputError
from profiler.base.files import read_text
from profiler.models.llm.architecture import COUNTS_CURE, NotedShape
from profiler.models.llm.config_keys import FAMILIES, Config
from profiler.models.llm.decoder import decoder_shape
from profiler.models.llm.quantisation import precision_of


def read_config(path: Path) -> NotedShape:
    """Raises `InputError` for a file whose parameters cannot be counted."""
    config = Config(path, _document(path))
    if config.family and config.family not in FAMILIES:
        raise config.error(
            f"the parameters of a model_type {config.family!r:.40} cannot be counted from its "
            f"config. If it generates text, name its GGUF file, or {COUNTS_CURE}"
        )
    notes = []
    if not config.family:
        notes.append(f"{path.name} has no model_type, so its layers are counted as Llama's.")
    if config.is_multimodal:
        notes.append(f"Only the text model of {path.name} is counted, without images or sound.")
    bits, doubt = precision_of(config)
    shape = decoder_shape(config, bits)
    reason = doubt or "says"
    size_note = f"have {shape.bits:.3g} bits each on average, as {path.name} {reason}."
    return NotedShape(shape, tuple(notes), size_note)


def _document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}); download it again"
        ) from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict):
        raise InputError(f"{path}: not a model's config.json, which is one object of settings")
    return document
