"""Weights that stay in memory, or are loaded again for each inference."""

import os
import struct
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from protocol.host import Host, Work
from protocol.wire import Array

Arrays = Sequence[Array]
BYTES_PER_VALUE = 4


class Residency(NamedTuple):
    """Where weights live between inferences."""

    weights: Literal["resident", "reload"] = "resident"
    format: Literal["raw", "java"] = "raw"
    folder: Path | None = None
    """Where a real host keeps the files that it reloads.

    Without one, a load is priced but reads nothing.
    """

    def work(self, values: float) -> Work:
        """What it takes to load so many numbers."""
        objects = values if self.format == "java" else 0
        return Work(read_bytes=values * BYTES_PER_VALUE, objects=objects)


class Weights:
    """Groups of arrays, each of `values` numbers, of which an inference uses one.

    A priced model has no groups.
    """

    def __init__(self, values: int, loading: Residency, groups: Sequence[Arrays]) -> None:
        reload = loading.weights == "reload"
        self._work = loading.work(values) if reload else None
        self._groups = groups
        folder = loading.folder if reload else None
        self._files = [
            [_ArrayFile(array, folder, loading.format) for array in group]
            for group in groups
            if folder
        ]

    async def get(self, host: Host, choose: Callable[[int], int] = lambda count: 0) -> Arrays:
        """The group that `choose` picks, given how many there are."""
        if self._work is None:
            return self._fetch(choose)
        return await host.step("load", self._work, lambda: self._fetch(choose))

    def _fetch(self, choose: Callable[[int], int]) -> Arrays:
        if not self._groups:
            return ()
        index = choose(len(self._groups))
        return [file.read() for file in self._files[index]] if self._files else self._groups[index]


class _ArrayFile:
    """An array on disk.

    Each load fills the same buffer: what fresh pages cost is erratic, and not the storage's.
    """

    def __init__(self, array: Array, folder: Path, form: str) -> None:
        self._path = folder / uuid.uuid4().hex
        self._raw = form == "raw"
        self._buffer = np.empty(array.shape, array.dtype)
        with self._path.open("wb") as file:
            array.tofile(file)
            os.fsync(file.fileno())  # now, and not while something is being timed

    def read(self) -> Array:
        with self._path.open("rb") as file:
            if self._raw:
                file.readinto(self._buffer.data)
            else:  # stands in for Java's deserialiser, which makes an object of each value
                self._buffer.flat[:] = [
                    value for (value,) in struct.iter_unpack(self._buffer.dtype.char, file.read())
                ]
        return self._buffer
