"""Standard output, whose failures are reported as those of any other file."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import TextIOWrapper
from typing import Any, TextIO

from profiler.base.errors import InputError
from profiler.base.outputs import writing_to


class _Checked:
    """Raises `InputError`, since Click and Rich would end the command in silence at an `OSError`."""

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
        with writing_to("standard output"):
            try:
                yield
            except OSError:
                # Python flushes the stream once more as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
                raise


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raise `InputError` if what is printed inside cannot be written."""
    if sys.stdout is None:
        raise InputError("standard output: cannot be written: it is closed")
    if isinstance(sys.stdout, TextIOWrapper):
        # A terminal that lacks a character of some name shows its escape.
        sys.stdout.reconfigure(errors="backslashreplace")
    with redirect_stdout(_Checked(sys.stdout)) as stream:
        try:
            yield
        finally:
            stream.flush()
