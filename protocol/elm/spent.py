"""The record of the pads that this user has spent. It outlives any copy of a model's folder."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import platformdirs

from protocol.errors import ModelError

_LOCK_WAIT_S = 60
# EXTRA also syncs the folder after the journal is removed, which is the moment of the commit.
# Without fullfsync, macOS leaves a commit in the drive's cache.
_PRAGMAS = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
_NOT_THE_FILES_FAULT = (
    "SQLITE_BUSY",
    "SQLITE_FULL",
    "SQLITE_READONLY",
    "SQLITE_CANTOPEN",
    "SQLITE_IOERR",
)


def connect(path: Path) -> sqlite3.Connection:
    """Open a database whose commits survive a power cut."""
    db = sqlite3.connect(path, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(_PRAGMAS)
    except BaseException:
        db.close()
        raise
    return db


def is_damage(error: Exception) -> bool:
    """Whether the fault is in a database's content, and not in its disk or its locks."""
    if isinstance(error, OSError):
        return False
    return not getattr(error, "sqlite_errorname", "").startswith(_NOT_THE_FILES_FAULT)


class SpentPads:
    """A pad is known by the random nonce of its encryption, which says nothing of its mask.

    The record is first written when a pad is spent, so making and counting pads need no state
    folder.
    """

    def __init__(self) -> None:
        self.path = platformdirs.user_state_path("splitwatt") / "spent-pads.sqlite"

    def claim(self, nonce: bytes) -> bool:
        """Record a pad as spent, on disk. Of all who ever claim it, only the first gets True."""
        with self._faults():
            return self._db.execute("INSERT OR IGNORE INTO spent VALUES (?)", (nonce,)).rowcount > 0

    def count_among(self, nonces: Iterable[bytes]) -> int:
        """How many of these pads are spent."""
        query = "SELECT count(*) FROM spent WHERE nonce = ?"
        with self._faults():
            if not self.path.exists():
                return 0
            return sum(self._db.execute(query, (nonce,)).fetchone()[0] for nonce in nonces)

    def close(self) -> None:
        """Close the record, if it was opened."""
        if "_db" in vars(self):
            self._db.close()

    @cached_property
    def _db(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = connect(self.path)
        db.execute("CREATE TABLE IF NOT EXISTS spent (nonce BLOB PRIMARY KEY) WITHOUT ROWID")
        return db

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            if is_damage(error):
                cure = "Delete it, and every file of pads that was ever copied or restored."
            else:
                cure = "Make its folder writable, or set XDG_STATE_HOME to a lasting one that is."
            cause = getattr(error, "strerror", None) or error
            raise ModelError(
                f"{self.path}: the record of spent pads cannot be used: {cause}. {cure}"
            ) from None
