"""Sealing a file's bytes with a passphrase: scrypt for the key, then ChaCha20-Poly1305."""

import os
import struct
import unicodedata
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from protocol.errors import ModelError

MAGIC = b"SWSEALED"
VERSION = 1
_HEADER = struct.Struct("<8sBBBB16s12s")  # magic, version, scrypt's log2(N), r and p, salt, nonce
_COST = 17, 8, 1  # 128 MiB, as OWASP recommends
# Limits, so that a damaged header cannot ask for the whole machine.
_MOST_MEMORY_BYTES = 2**30
_MOST_PASSES = 4


def is_sealed(data: bytes) -> bool:
    """Whether the bytes start as those of `seal` do."""
    return data.startswith(MAGIC)


def seal(data: bytes, passphrase: str) -> bytes:
    """Encrypt the bytes with a key made from the passphrase."""
    if not passphrase:
        raise ModelError("a passphrase cannot be empty")
    salt = os.urandom(16)
    nonce = os.urandom(12)
    header = _HEADER.pack(MAGIC, VERSION, *_COST, salt, nonce)
    return header + _cipher(passphrase, salt, *_COST).encrypt(nonce, data, header)


def unseal(data: bytes, passphrase: str, path: Path) -> bytes:
    """`path` is for messages."""
    damaged = ModelError(
        f"{path}: the sealed file is damaged or cut off. Restore it or train again."
    )
    if len(data) < _HEADER.size:
        raise damaged
    _, version, log_n, r, p, salt, nonce = _HEADER.unpack_from(data)
    if version != VERSION:
        raise ModelError(
            f"{path}: sealed in version {version}, but this release reads {VERSION}. "
            "Upgrade Splitwatt."
        )
    if not (
        0 < log_n < 16 * r and 0 < p <= _MOST_PASSES and 128 * r * 2**log_n <= _MOST_MEMORY_BYTES
    ):
        raise damaged
    try:
        return _cipher(passphrase, salt, log_n, r, p).decrypt(
            nonce, data[_HEADER.size :], data[: _HEADER.size]
        )
    except InvalidTag:
        raise ModelError(f"{path}: wrong passphrase, or the file is damaged or cut off.") from None


def _cipher(passphrase: str, salt: bytes, log_n: int, r: int, p: int) -> ChaCha20Poly1305:
    try:
        secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        return ChaCha20Poly1305(Scrypt(salt, 32, 2**log_n, r, p).derive(secret))
    except UnicodeEncodeError:
        raise ModelError("the passphrase is not valid Unicode text") from None
    except MemoryError:
        raise ModelError(
            f"a seal's key needs {128 * r * 2**log_n >> 20} MiB of memory, which is not free"
        ) from None
