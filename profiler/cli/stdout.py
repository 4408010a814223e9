"""Standard output, which ends the command quietly if its reader has gone, and else says why."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import TextIOWrapper
from typing import Any, TextIO

from profiler.base.errors import RunError

_PIPE_CLOSED = 141
"""The status that a shell reports of a tool whose reader has gone."""


class _Checked:
    """Raises `RunError`, since Click and Rich would end the command in silence at an `OSError`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._failures():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._failures():
            self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes the stream once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if isinstance(error, BrokenPipeError):
                sys.exit(_PIPE_CLOSED)
            raise RunError(f"standard output: cannot be written: {error.strerror}") from None


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raise `RunError` if what is printed inside cannot be written."""
    if sys.stdout is None:
        raise RunError("standard output: cannot be written: it is closed")
    if isinstance(sys.stdout, TextIOWrapper):
        # A terminal that lacks a character of some name shows its escape.
        sys.stdout.reconfigure(errors="backslashreplace")
    with redirect_stdout(_Checked(sys.stdout)) as stream:
        try:
            yield
        finally:
            stream.flush()
