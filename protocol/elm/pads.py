"""A stock of one-time pads on disk.

SQLite gives the locking and the durability that "never twice" rests on.
"""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from protocol.elm.ring import SEED_BYTES, Pad, RingLayer
from protocol.elm.spent import SpentPads, connect, is_damage
from protocol.errors import ModelError, OutOfPads

VERSION = 1
APPLICATION_ID = int.from_bytes(b"SWPD")
_NONCE_BYTES = 12
_TAG_BYTES = 16
_BATCH_VALUES = 2**21
_NONCE = f"substr(sealed, 1, {_NONCE_BYTES})"


def stored_bytes(hidden: int) -> int:
    """Of one pad."""
    return _NONCE_BYTES + SEED_BYTES + 4 * hidden + _TAG_BYTES


def holds_pads(path: Path) -> bool:
    """Whether a file of pads is there. A first write that fails leaves an empty one."""
    return path.is_file() and path.stat().st_size > 0


def clear_journal(path: Path) -> None:
    """Undo the write of a killed process, whose journal would spoil the next file of this name."""
    if path.is_file():
        with suppress(sqlite3.DatabaseError), closing(connect(path)) as db:
            db.execute("BEGIN IMMEDIATE")
    Path(f"{os.path.realpath(path)}-journal").unlink(missing_ok=True)


class PadFile:
    """Each pad is encrypted with `key`.

    The device file holds that key, so sealing that file seals the pads too. The pads that are spent
    go in the user's record, unless the file is `temporary`: made, used and deleted by one run.
    """

    def __init__(
        self, path: Path, key: bytes, *, create: bool = False, temporary: bool = False
    ) -> None:
        self.path = path
        self._cipher = ChaCha20Poly1305(key)
        self._spent = None if temporary else SpentPads()
        self._turn = threading.Lock()  # threads share the connection, and so its transaction
        with self._faults():
            if create:
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            elif not holds_pads(path):
                raise OutOfPads(f"{path}: there are no pads.")
            self._db = connect(path)
            try:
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
        with self._faults(), self._turn:
            nonces = [nonce for (nonce,) in self._db.execute(f"SELECT {_NONCE} FROM pads")]
            spent = self._spent.count_among(nonces) if self._spent else 0
        return len(nonces) - spent

    def close(self) -> None:
        """Close the file."""
        self._db.close()
        if self._spent:
            self._spent.close()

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
        """A pad that is already gone from the disk, and recorded as spent.

        Neither a crash, another process nor a copy of the file can use it again.
        """
        with self._faults(), self._transaction():
            sealed = self._remove_unspent()
        if sealed is None:
            raise OutOfPads(f"{self.path}: all pads are spent.")
        plain = self._unseal(sealed, "a pad fails its check")
        if len(plain) <= SEED_BYTES:
            raise self._damaged("a pad fails its check")
        return Pad(plain[:SEED_BYTES], np.frombuffer(plain, "<u4", offset=SEED_BYTES))

    def _remove_unspent(self) -> object:
        """Remove pads up to the first that no copy of this file has spent, and give that one."""
        first = f"SELECT id, sealed, {_NONCE} FROM pads ORDER BY id LIMIT 1"
        while found := self._db.execute(first).fetchone():
            row, sealed, nonce = found
            removal = self._db.execute(
                "DELETE FROM pads WHERE id = ? AND sealed IS ?", (row, sealed)
            )
            # In a damaged table, a row that is listed may not be found by its id, and would be
            # listed for ever.
            if removal.rowcount != 1:
                raise self._damaged("a pad cannot be removed")
            if not self._spent or self._spent.claim(nonce):
                return sealed
        return None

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
        cure = "Delete it and make new pads."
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
            if is_damage(error):
                raise self._damaged(str(error)) from None
            raise ModelError(f"{self.path}: cannot be used: {error}") from None
