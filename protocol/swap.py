"""Replaces several files of one folder together, so that they are always all old or all new.

A rename changes only one name. So each name first becomes a link that reaches its old file by way
of one shared link, and one rename turns that shared link to the new files. The files then take the
place of their links. A process that is killed leaves links that any program can read through, and
the next replacement tidies them away.
"""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from protocol.atomic import sync_folder

_SWITCH = ".splitwatt-swap"
_ASIDE = re.compile(r"\.(?P<name>.+)\.splitwatt-(old|new)")


@contextmanager
def replacing_together(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """A place to write each new file. Where none is written, the old file is removed."""
    switch = _real(paths[0].parent) / _SWITCH
    with _locked(switch.parent):
        _tidy(paths, switch)
        files = [_real(path) for path in paths]  # a user's own link keeps its target
        try:
            yield [_aside(file, "new") for file in files]
            # On Windows, an ordinary user may not make links.
            if os.name == "posix" and any(file.exists() for file in files):
                _swap(files, switch)
            else:
                for file in files:
                    _move(_aside(file, "new"), file)
        finally:
            with suppress(OSError):  # the files are a whole set, tidy or not
                _tidy(paths, switch)


def _swap(files: Sequence[Path], switch: Path) -> None:
    for age in ("old", "new"):
        (switch / age).mkdir(parents=True)
        for place, file in enumerate(files):
            _link(switch / age / str(place), _aside(file, age))
    _link(switch / "current", switch / "old")
    sync_folder(switch.parent)
    for place, file in enumerate(files):
        if file.exists():
            os.link(file, _aside(file, "old"))
        _link(file, switch / "current" / str(place))
    _link(switch / "current", switch / "new")


def _tidy(paths: Sequence[Path], switch: Path) -> None:
    """Put the file that each name now reaches in its place, and remove all else of a swap."""
    for path in paths:
        reached = _real(path)
        aside = _ASIDE.fullmatch(reached.name)
        if aside:
            _move(reached, reached.with_name(aside["name"]))
    for file in map(_real, paths):
        for leftover in file.parent.glob(f"*.{glob.escape(file.name)}.splitwatt-*"):
            leftover.unlink()
    if switch.exists():
        shutil.rmtree(switch)


def _link(path: Path, target: Path) -> None:
    """The link is relative, so that it survives a move of the folder."""
    link = _aside(path, "link")
    link.symlink_to(os.path.relpath(target, path.parent))
    link.replace(path)
    sync_folder(path.parent)


def _move(source: Path, path: Path) -> None:
    if source.exists():
        source.replace(path)
    else:
        path.unlink(missing_ok=True)
    sync_folder(path.parent)


def _aside(file: Path, role: str) -> Path:
    return file.with_name(f".{file.name}.splitwatt-{role}")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make a second replacement in the folder wait for the first."""
    if os.name != "posix":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
