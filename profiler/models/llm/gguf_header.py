"""Reads the settings and the table of tensors of one GGUF file, and none of its weights.

The `gguf` package makes arrays for each word of a vocabulary, and trusts the counts in a file.
"""

import math
import struct
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from profiler.base.errors import InputError

MAGIC = b"GGUF"
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
"""The `struct` format of each type of value."""
_TEXT = 8
_ARRAY = 9
# fmt: off
_BLOCKS = {
    0: (1, 4), 1: (1, 2), 2: (32, 18), 3: (32, 20), 6: (32, 22), 7: (32, 24), 8: (32, 34),
    9: (32, 40), 10: (256, 84), 11: (256, 110), 12: (256, 144), 13: (256, 176), 14: (256, 210),
    15: (256, 292), 16: (256, 66), 17: (256, 74), 18: (256, 98), 19: (256, 50), 20: (32, 18),
    21: (256, 110), 22: (256, 82), 23: (256, 136), 24: (1, 1), 25: (1, 2), 26: (1, 4), 27: (1, 8),
    28: (1, 8), 29: (256, 56), 30: (1, 2), 34: (256, 54), 35: (256, 66), 39: (32, 17),
    40: (64, 36), 41: (128, 18), 42: (64, 18), 43: (1, 1),
}
"""For each type of tensor, the values and the bytes of one block, as in llama.cpp."""
# fmt: on
_MOST_SETTINGS = 10_000
_MOST_TENSORS = 100_000
_MOST_ITEMS = 3_000_000
"""In all the lists that are walked. The largest vocabularies and their merges have under half."""
_LONGEST_KEPT = 1024


class TensorInfo(NamedTuple):
    """One row of the table."""

    name: str
    values: int
    size_bytes: int
    offset: int


class Header(NamedTuple):
    """Long texts and lists, such as the vocabulary, are None among the settings."""

    settings: dict[str, Any]
    tensors: list[TensorInfo]
    has_weights: bool


def read_header(path: Path) -> Header:
    """Raises `InputError` for a damaged file, in little time and memory whatever it claims."""
    try:
        with path.open("rb") as file:
            return _HeaderReader(path, file).header()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


class _HeaderReader:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        self._file = file
        self._size = path.stat().st_size
        self._at = 0
        self._order = "<"
        self._items_left = _MOST_ITEMS

    def header(self) -> Header:
        if self._bytes(4) != MAGIC:
            raise self._damaged("it does not start with GGUF")
        version = self._number("I")
        if version in (2 << 24, 3 << 24):
            self._order = ">"
        elif version not in (2, 3):
            raise InputError(
                f"{self._path}: GGUF version {version} cannot be read, only 2 and 3; "
                "download or convert the model again"
            )
        tensor_count = self._count("Q", _MOST_TENSORS, "tensors")
        setting_count = self._count("Q", _MOST_SETTINGS, "settings")
        settings = {self._name(): self._value(self._number("I")) for _ in range(setting_count)}
        tensors = [self._tensor() for _ in range(tensor_count)]
        return Header(settings, tensors, self._has_weights(settings, tensors))

    def _has_weights(self, settings: dict[str, Any], tensors: list[TensorInfo]) -> bool:
        """A file has all of them or none."""
        alignment = settings.get("general.alignment", 32)
        if not isinstance(alignment, int) or alignment < 1:
            raise self._damaged(f"general.alignment is {alignment!r:.40}")
        start = self._at + -self._at % alignment
        end = 0
        for tensor in sorted(tensors, key=lambda tensor: tensor.offset):
            if not 0 <= tensor.offset - end < alignment:
                raise self._damaged(f"{tensor.name!r:.80} does not follow the tensor before it")
            end = tensor.offset + tensor.size_bytes
        if start < self._size < start + end:
            raise InputError(
                f"{self._path}: cut short: it has {self._size:,} bytes of the {start + end:,} "
                "that its tensors need; download it again"
            )
        return self._size > start or not tensors

    def _tensor(self) -> TensorInfo:
        name = self._name()
        values = math.prod(self._number("Q") for _ in range(self._count("I", 4, "dimensions")))
        kind = self._number("I")
        if kind not in _BLOCKS:
            raise InputError(
                f"{self._path}: the tensor {name!r:.80} has the unknown type {kind}. If the file "
                "is not damaged, give `parameters`, `size` and `kv_per_token` in its place"
            )
        block_values, block_bytes = _BLOCKS[kind]
        if values % block_values or values > 1e13:
            raise self._damaged(f"the tensor {name!r:.80} has {values:,} values")
        return TensorInfo(name, values, values // block_values * block_bytes, self._number("Q"))

    def _value(self, kind: int, depth: int = 0) -> Any:
        if kind in _NUMBERS:
            return self._number(_NUMBERS[kind])
        if kind == _TEXT:
            length = self._number("Q")
            if length <= _LONGEST_KEPT:
                return self._bytes(length).decode(errors="replace")
            self._skip(length)
            return None
        if kind != _ARRAY or depth > 4:
            raise self._damaged(f"a setting has the unknown type {kind}")
        return self._list(depth)

    def _list(self, depth: int) -> list[Any] | None:
        kind = self._number("I")
        length = self._number("Q")
        if kind in _NUMBERS and length > _LONGEST_KEPT:
            self._skip(length * struct.calcsize(f"<{_NUMBERS[kind]}"))
            return None
        self._items_left -= length
        if self._items_left < 0:
            raise self._damaged(f"it claims a list of {length:,} items")
        if kind in _NUMBERS:
            return [self._value(kind) for _ in range(length)]
        for _ in range(length):
            self._value(kind, depth + 1)
        return None

    def _name(self) -> str:
        length = self._count("Q", _LONGEST_KEPT, "letters in a name")
        return self._bytes(length).decode(errors="replace")

    def _count(self, form: str, most: int, what: str) -> int:
        count: int = self._number(form)
        if count > most:
            raise self._damaged(f"it claims {count:,} {what}")
        return count

    def _number(self, form: str) -> Any:
        form = self._order + form
        return struct.unpack(form, self._bytes(struct.calcsize(form)))[0]

    def _bytes(self, length: int) -> bytes:
        self._advance(length)
        return self._file.read(length)

    def _skip(self, length: int) -> None:
        self._advance(length)
        self._file.seek(self._at)

    def _advance(self, length: int) -> None:
        if self._at + length > self._size:
            raise self._damaged("the file ends inside its header")
        self._at += length

    def _damaged(self, text: str) -> InputError:
        return InputError(
            f"{self._path}, byte {self._at:,}: a damaged GGUF file: {text}; download it again"
        )
