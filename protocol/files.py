"""Versioned safetensors files."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from protocol.errors import ModelError
from protocol.wire import Array

VERSION = 1
_METADATA_KEY = "splitwatt"


def read_bytes(path: Path) -> bytes:
    """The file's bytes, or a `ModelError` that says why it cannot be read."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: cannot be read: {error.strerror}") from None


def pack(kind: str, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> bytes:
    """The bytes of a model file of this kind, with their checksum."""
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    text = json.dumps({"kind": kind, "version": VERSION, **facts})
    return safetensors.numpy.save(
        dict(tensors), {_METADATA_KEY: text, "sha256": _checksum(text, tensors)}
    )


def damaged(path: Path, kind: str) -> ModelError:
    """The error for a file that is not a sound one of this kind."""
    return ModelError(
        f"{path}: not a Splitwatt {kind} file, or damaged or cut off. Restore it or make it again."
    )


def unpack(data: bytes, kind: str, path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors and facts that `pack` was given. `path` is only for messages."""
    try:
        tensors = safetensors.numpy.load(data)
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        facts = json.loads(metadata[_METADATA_KEY])
        found = facts["kind"]
        version = facts["version"]
        checksum = metadata["sha256"]
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError, RecursionError):
        raise damaged(path, kind) from None
    if version != VERSION:
        raise ModelError(
            f"{path}: format version {version!r}, but this release reads {VERSION}. "
            "Upgrade Splitwatt."
        )
    if checksum != _checksum(metadata[_METADATA_KEY], tensors):
        raise damaged(path, kind)
    if found != kind:
        raise ModelError(f"{path}: this is a {found} file, where a {kind} file is needed.")
    return tensors, facts


def _checksum(text: str, tensors: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(text.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name}:{tensor.dtype.name}:{'x'.join(map(str, tensor.shape))}:".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
