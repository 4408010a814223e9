"""A server's memory for keys and values, and the prefixes that stay there for later requests."""

import math
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

_FAR = 2**24
"""So many tokens are more than any window."""


class Memory:
    """The room for the cache, and what a sequence takes of it."""

    def __init__(self, room_bytes: float, cache_bytes: Callable[[int], float]) -> None:
        """`cache_bytes` is for one sequence of so many tokens. It is concave, as windows fill."""
        self.room_bytes = room_bytes
        self._cache_bytes = cache(cache_bytes)
        self._lasting_bytes = (cache_bytes(2 * _FAR) - cache_bytes(_FAR)) / _FAR

    def shared_bytes(self, system_tokens: int) -> float:
        """What all sequences with this system prompt have in common. Windows and states differ."""
        return system_tokens * self._lasting_bytes

    def own_bytes(self, tokens: int, system_tokens: int) -> float:
        """What a sequence takes besides."""
        return max(self._cache_bytes(tokens) - system_tokens * self._lasting_bytes, 0)

    def growth(self, tokens: int, most: int) -> tuple[float, int]:
        """The bytes that a sequence's next token adds, and how many of `most` more add as much."""
        start_bytes = self._cache_bytes(tokens)
        each_bytes = self._cache_bytes(tokens + 1) - start_bytes

        def has_bent(more: int) -> bool:
            return not math.isclose(
                self._cache_bytes(tokens + more), start_bytes + more * each_bytes
            )

        if not has_bent(most):
            return each_bytes, most
        return each_bytes, bisect_left(range(most), True, key=has_bent) - 1


class _Prefix(NamedTuple):
    tokens: int
    system_tokens: int
    size_bytes: float
    """What is left of it."""


class Prefixes:
    """Sequences that no request is using. The end of the least recently used is overwritten first."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._prefixes: OrderedDict[Hashable, _Prefix] = OrderedDict()
        self._size_bytes = 0.0

    def keep(self, key: Hashable, tokens: int, system_tokens: int) -> None:
        """In place of what the key had."""
        self.drop(key)
        size_bytes = self._memory.own_bytes(tokens, system_tokens)
        self._prefixes[key] = _Prefix(tokens, system_tokens, size_bytes)
        self._size_bytes += size_bytes

    def drop(self, key: Hashable) -> None:
        """If it is there."""
        if key in self._prefixes:
            self._size_bytes -= self._prefixes.pop(key).size_bytes

    def tokens(self, key: Hashable) -> int:
        """How many of its first tokens are still there."""
        if key not in self._prefixes:
            return 0
        tokens, system_tokens, size_bytes = self._prefixes[key]

        def needed_bytes(count: int) -> float:
            return self._memory.own_bytes(count, system_tokens)

        if needed_bytes(tokens) <= size_bytes:
            return tokens
        return bisect_right(range(1, tokens), size_bytes, key=needed_bytes)

    def shrink_to(self, free_bytes: float) -> None:
        """Give way to the requests that are running."""
        while self._size_bytes > free_bytes and self._prefixes:
            key, oldest = next(iter(self._prefixes.items()))
            left_bytes = oldest.size_bytes - (self._size_bytes - free_bytes)
            if left_bytes > 0:
                self._prefixes[key] = _Prefix(oldest.tokens, oldest.system_tokens, left_bytes)
                self._size_bytes = free_bytes
            else:
                self.drop(key)
