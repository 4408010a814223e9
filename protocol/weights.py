"""Weights that stay in memory, or are loaded again for each inference."""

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


class Loading(NamedTuple):
    """Where weights live between inferences."""

    weights: Literal["resident", "reload"] = "resident"
    format: Literal["raw", "java"] = "raw"
    folder: Path | None = None
    """Where a real host keeps the files that it reloads. Without one, a load is priced but reads nothing."""


class Weights:
    """Groups of arrays, each of `values` numbers, of which an inference uses one. A priced model has no groups."""

    def __init__(self, values: int, loading: Loading, groups: Sequence[Arrays]) -> None:
        reload = loading.weights == "reload"
        objects = values if loading.format == "java" else 0
        self._work = Work(read_bytes=values * BYTES_PER_VALUE, objects=objects) if reload else None
        self._groups, self._loading = groups, loading
        self._files: dict[int, list[Path]] = {}
        if reload and loading.folder:
            for index, group in enumerate(groups):
                self._files[index] = [loading.folder / uuid.uuid4().hex for _ in group]
                for array, path in zip(group, self._files[index], strict=True):
                    array.tofile(path)

    async def get(self, host: Host, choose: Callable[[int], int] = lambda count: 0) -> Arrays:
        """The group that `choose` picks, given how many there are."""
        if self._work is None:
            return self._fetch(choose)
        return await host.step("load", self._work, lambda: self._fetch(choose))

    def _fetch(self, choose: Callable[[int], int]) -> Arrays:
        if not self._groups:
            return ()
        index = choose(len(self._groups))
        if not self._files:
            return self._groups[index]
        return [self._read(path, like) for path, like in zip(self._files[index], self._groups[index], strict=True)]

    def _read(self, path: Path, like: Array) -> Array:
        if self._loading.format == "raw":
            return np.fromfile(path, like.dtype).reshape(like.shape)
        # Stands in for Java's deserialiser, which makes an object of each value.
        values = [value for (value,) in struct.iter_unpack(like.dtype.char, path.read_bytes())]
        return np.array(values, like.dtype).reshape(like.shape)
