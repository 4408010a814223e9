"""Writes the files that a command leaves: each one whole, and those of one result together."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from profiler.base.errors import InputError

_drafts: ContextVar[dict[Path, Path | None]] = ContextVar("drafts")
"""By path, the hidden file that is to take its place, or None if it is to be removed."""
_afterwards: ContextVar[list[Callable[[], None]]] = ContextVar("afterwards")


def writable(path: Path, *, force: bool) -> Path:
    """Check, before any work, that a file can be made there and that nothing would be lost."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file")
    if path.exists() and not force:
        raise InputError(f"{path}: already there; choose another place, or replace it with --force")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be made a folder: {error.strerror}") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent}: cannot be written to")
    return path


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """Turn a failure to write into an `InputError` that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None


@contextmanager
def together(*, last: str | None = None) -> Iterator[None]:
    """Hold back all that is written or removed inside, so that a failure changes no file.

    The files take their places in the order of writing, but for the one that is named `last`.
    A block inside another is part of the outer one.
    """
    if _drafts.get(None) is not None:
        yield
        return
    drafts: dict[Path, Path | None] = {}
    token = _drafts.set(drafts)
    steps: list[Callable[[], None]] = []
    _afterwards.set(steps)
    try:
        yield
        for path in sorted(drafts, key=lambda path: path.name == last):
            with writing_to(path):
                _put_in_place(path, drafts[path])
    finally:
        _drafts.reset(token)
        for path in drafts:
            _discard_drafts(path)
    for step in steps:
        step()


def afterwards(step: Callable[[], None]) -> None:
    """Take a step once all that has been written so far is in its place."""
    with together():
        _afterwards.get().append(step)


@contextmanager
def output_file(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes its name only when it is whole."""
    with together(), writing_to(path):
        if path.exists() and not path.is_file():
            # A pipe or a device holds nothing to lose, and must not be replaced.
            with path.open("wb") as file:
                yield file
            return
        draft = _draft_of(path, token_hex(4))
        _drafts.get()[path] = draft
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())


def write_file(path: Path, content: str | bytes) -> None:
    """Write all of a file or none of it. Text is written as UTF-8."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with output_file(path) as file:
        file.write(content)


def remove_file(path: Path) -> None:
    """Remove a file, if it is there."""
    with together():
        _drafts.get()[path] = None


def latest(path: Path) -> Path:
    """Return where to read a file that `together` may still be holding back."""
    return _drafts.get({}).get(path) or path


def _target_of(path: Path) -> Path:
    """A symbolic link stays, and the file that it points to is replaced."""
    return Path(os.path.realpath(path))


def _draft_of(path: Path, mark: str) -> Path:
    target = _target_of(path)
    return target.with_name(f".{target.name}.{mark}.draft")


def _put_in_place(path: Path, draft: Path | None) -> None:
    if draft:
        draft.replace(_target_of(path))
    else:
        path.unlink(missing_ok=True)


def _discard_drafts(path: Path) -> None:
    """Those that a killed command left behind go too."""
    target = _target_of(path)
    with suppress(OSError):
        for draft in target.parent.glob(f".{glob.escape(target.name)}.*.draft"):
            draft.unlink()
