"""Writes a file whole, or not at all."""

import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from secrets import token_hex


def write_atomically(path: Path, data: bytes, *, secret: bool = False) -> None:
    """Leave either the old file or the whole new one at `path`, even if the power fails."""
    # Replacing a link would leave the old secret where it points.
    path = Path(os.path.realpath(path))
    temporary = path.with_name(f".{path.name}.{token_hex(4)}")
    try:
        with open(
            temporary, "xb", opener=partial(os.open, mode=0o600 if secret else 0o644)
        ) as file:
            file.write(data)
            file.flush()
            _sync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Wait until the folder's names are on disk."""
    if os.name == "posix":
        folder = os.open(path, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's cache. Network volumes offer nothing more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
