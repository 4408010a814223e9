"""Finds a TFLite model's bytes: in a file of its own, or in a zip such as MediaPipe's `.task`."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from protocol.errors import ModelError

MAX_BYTES = 8_000_000_000
_MOST_NESTED = 4
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)

_Readers = dict[str, Callable[[], bytes]]


def members(path: Path) -> list[str]:
    """The models in a bundle, or none for a plain model. One in an inner bundle is INNER/NAME."""
    with _models(path) as models:
        return [name for name in models if name]


def model_bytes(path: Path, member: str | None) -> tuple[str, bytes]:
    """The member's whole name, which is empty for a plain model, and its content."""
    with _models(path) as models:
        name = _chosen(path, list(models), member)
        return name, models[name]()


def _chosen(path: Path, names: list[str], member: str | None) -> str:
    if member and names == [""]:
        raise ModelError(f"{path}: it is one model and not a bundle, so name no `member`")
    if member in names:
        return member
    fitting = [name for name in names if not member or name.endswith(f"/{member}")]
    if len(fitting) == 1:
        return fitting[0]
    problem = "it holds several models" if fitting else f"it holds no model {member!r}"
    raise ModelError(
        f"{path}: {problem}; name one with `member: NAME` under `model`, or with --member. "
        f"It has: {', '.join(names)}"
    )


@contextmanager
def _models(path: Path) -> Iterator[_Readers]:
    try:
        with path.open("rb") as stream:
            # A model with metadata is a zip too, of its labels.
            models = {"": path.read_bytes} if _is_model(stream) else _inside(path, stream, 1)
            if not models:
                raise ModelError(f"{path}: this bundle holds no TFLite model")
            yield models
    except OSError as error:
        raise ModelError(f"{path}: cannot be read: {error.strerror or error}") from None
    except _ZIP_ERRORS:
        raise ModelError(
            f"{path}: not a TFLite model or a bundle of them, or damaged or cut off. "
            "Convert or copy it again."
        ) from None


def _is_model(stream: IO[bytes]) -> bool:
    return stream.read(8)[4:] == b"TFL3"


def _inside(path: Path, stream: IO[bytes], depth: int) -> _Readers:
    archive = zipfile.ZipFile(stream)
    models: _Readers = {}
    for entry in archive.infolist():
        name = entry.filename
        if entry.file_size > MAX_BYTES:
            raise ModelError(f"{path}: its member {name} is larger than the limit of 8 GB")
        content = archive.open(entry)
        if _is_model(content):
            models[name] = partial(archive.read, entry)
        elif name.endswith((".task", ".zip")) and not name.startswith("__MACOSX/"):
            if depth == _MOST_NESTED:
                raise ModelError(f"{path}: its bundles are more than {depth} deep; unzip it")
            inner = _inside(path, content, depth + 1)
            models |= {f"{name}/{within}": read for within, read in inner.items()}
    return models
