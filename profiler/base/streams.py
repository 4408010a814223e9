"""Random streams, named by seed and purpose, so that none depends on order or on workers."""

import hashlib
from collections.abc import Hashable
from functools import lru_cache
from random import Random

import numpy as np


def seed_for(seed: int, *purpose: object) -> np.random.SeedSequence:
    """The seed of the stream that has this purpose."""
    digest = hashlib.sha256(repr(purpose).encode()).digest()
    return np.random.SeedSequence(seed, spawn_key=(int.from_bytes(digest[:16], "little"),))


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """For arrays."""
    return np.random.default_rng(seed_for(seed, *purpose))


@lru_cache(maxsize=4096, typed=True)
def _state_for(seed: int, *purpose: Hashable) -> bytes:
    """The many runs of a study ask for the same few."""
    return seed_for(seed, *purpose).generate_state(4).tobytes()


class Stream:
    """For single draws.

    Calling it gives the generator, which is seeded only if it is ever wanted.
    """

    __slots__ = ("_name", "_random")

    def __init__(self, seed: int, *purpose: Hashable) -> None:
        self._name = seed, purpose
        self._random: Random | None = None

    def __call__(self) -> Random:
        """Return the stream's generator, which is made when it is first needed."""
        if self._random is None:
            seed, purpose = self._name
            self._random = Random(_state_for(seed, *purpose))
        return self._random

    def choose(self, count: int) -> int:
        """A whole number from 0 to `count - 1`, each as likely as the others."""
        return self().randrange(count)
