"""A stock of one-time pads on disk.

SQLite gives the locking and the durability that "never twice" rests on.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from protocol.elm.ring import SEED_BYTES, Pad, RingLayer
from protocol.errors import ModelError, OutOfPads

VERSION = 1
APPLICATION_ID = int.from_bytes(b"SWPD")
_NONCE_BYTES = 12
_TAG_BYTES = 16
_BATCH_VALUES = 2**21
_LOCK_WAIT_S = 60
# EXTRA also syncs the folder after the journal is removed, which is the moment of the commit.
# Without fullfsync, macOS leaves a commit in the drive's cache.
_PRAGMAS = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"


def stored_bytes(hidden: int) -> int:
    """Of one pad."""
    return _NONCE_BYTES + SEED_BYTES + 4 * hidden + _TAG_BYTES


class PadFile:
    """Each pad is encrypted with `key`.

    The device file holds that key, so sealing that file seals the pads too.
    """

    def __init__(self, path: Path, key: bytes, *, create: bool = False) -> None:
        self.path = path
        self._cipher = ChaCha20Poly1305(key)
        self._turn = threading.Lock()  # threads share the connection, and so its transaction
        with self._faults():
            if create:
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            elif not path.is_file():
                raise OutOfPads(
                    f"{path}: there are no pads. Make some with `profiler pads --add N`."
                )
            self._db = sqlite3.connect(
                path, _LOCK_WAIT_S, isolation_level=None, check_same_thread=False
            )
            try:
                self._db.executescript(_PRAGMAS)
                self._open(create)
            except BaseException:
                self._db.close()
                raise

    def _open(self, create: bool) -> None:
        with self._transaction():
            if create and not self._one("SELECT count(*) FROM sqlite_master"):
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {VERSION}")
                self._db.execute("CREATE TABLE pads (id INTEGER PRIMARY KEY, sealed BLOB NOT NULL)")
                self._db.execute("CREATE TABLE owner (sealed BLOB NOT NULL)")
                self._db.execute("INSERT INTO owner VALUES (?)", (self._seal(b""),))
        if self._one("PRAGMA application_id") != APPLICATION_ID:
            raise self._damaged("it is not a file of pads")
        version = self._one("PRAGMA user_version")
        if version != VERSION:
            raise ModelError(
                f"{self.path}: version {version}, but this release reads {VERSION}. "
                "Upgrade Splitwatt."
            )
        self._unseal(self._one("SELECT sealed FROM owner"), "it belongs to another device file")
        if os.name == "posix" and self.path.stat().st_mode & 0o077:  # a copy may have lost its mode
            self.path.chmod(0o600)  # SQLite gives the journal the same

    def __len__(self) -> int:
        with self._faults():
            return int(self._one("SELECT count(*) FROM pads"))

    def close(self) -> None:
        """Close the file."""
        self._db.close()

    def add(
        self, layer: RingLayer, count: int, advance: Callable[[int], None] = lambda made: None
    ) -> None:
        """Make pads from the operating system's randomness.

        `advance` is told how many are stored so far.
        """
        batch = max(1, min(1000, _BATCH_VALUES // max(layer.hidden, layer.features)))
        for made in range(0, count, batch):
            pads = layer.pads([os.urandom(SEED_BYTES) for _ in range(min(batch, count - made))])
            rows = [(self._seal(pad.seed + pad.product.astype("<u4").tobytes()),) for pad in pads]
            with self._faults(), self._transaction():
                self._db.executemany("INSERT INTO pads (sealed) VALUES (?)", rows)
            advance(made + len(pads))

    def take(self) -> Pad:
        """A pad that is already gone from the disk.

        Neither a crash nor another process can use it again.
        """
        with self._faults(), self._transaction():
            found = self._db.execute("SELECT id, sealed FROM pads ORDER BY id LIMIT 1").fetchone()
            # In a damaged table, a row that is listed may not be found by its id, and would be
            # listed for ever.
            if (
                found
                and self._db.execute(
                    "DELETE FROM pads WHERE id = ? AND sealed IS ?", found
                ).rowcount
                != 1
            ):
                raise self._damaged("a pad cannot be removed")
        if not found:
            raise OutOfPads(
                f"{self.path}: all pads are spent. Make more with `profiler pads --add N`."
            )
        plain = self._unseal(found[1], "a pad fails its check")
        if len(plain) <= SEED_BYTES:
            raise self._damaged("a pad fails its check")
        return Pad(plain[:SEED_BYTES], np.frombuffer(plain, "<u4", offset=SEED_BYTES))

    def _one(self, query: str) -> Any:
        return (self._db.execute(query).fetchone() or (None,))[0]

    def _seal(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def _unseal(self, sealed: object, fault: str) -> bytes:
        if not isinstance(sealed, bytes):
            raise self._damaged(fault)
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            raise self._damaged(fault) from None

    def _damaged(self, fault: str) -> ModelError:
        cure = "Delete it and make new pads; never restore an old copy."
        return ModelError(f"{self.path}: damaged, cut off or the wrong file: {fault}. {cure}")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._turn, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ModelError(f"{self.path}: cannot be used: {error.strerror}") from None
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_THE_FILES_FAULT):
                raise ModelError(f"{self.path}: cannot be used: {error}") from None
            raise self._damaged(str(error)) from None


_NOT_THE_FILES_FAULT = (
    "SQLITE_BUSY",
    "SQLITE_FULL",
    "SQLITE_READONLY",
    "SQLITE_CANTOPEN",
    "SQLITE_IOERR",
)
