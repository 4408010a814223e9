"""The phone's model answers first, and the server is asked only about the hard inputs."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from typing_extensions import override

from protocol.errors import LinkDown, Timeout
from protocol.host import Host
from protocol.policies.sides import Joined
from protocol.strategy import Strategy

_BLOCK = 100


class Cascade(Joined):
    """It asks the server when the probability of its own top class is under the threshold.

    A threshold of 1 asks about every input. If the server cannot be reached, the phone's own answer
    stands, and counts as a fall-back.
    """

    def __init__(self, local: Strategy, remote: Strategy, threshold: float) -> None:
        super().__init__(local, remote)
        self.threshold = threshold

    @override
    async def infer(self, host: Host, x: Any) -> Any:
        answer, is_hard = await self._first_look(host, x)
        if not is_hard:
            return answer
        try:
            return await self.remote.infer(host, x)
        except (Timeout, LinkDown):
            self.fallbacks += 1
            return answer

    async def _first_look(self, host: Host, x: Any) -> tuple[Any, bool]:
        answer, probability = await self.local.infer_scored(host, x)
        return answer, self.threshold >= 1 or probability < self.threshold


class CascadeByShare(Cascade):
    """With no real inputs to be unsure of, it takes a stated share of them as hard."""

    def __init__(
        self, local: Strategy, remote: Strategy, share: float, random: Callable[[], Random]
    ) -> None:
        super().__init__(local, remote, threshold=0)
        self.repeats = share in (0, 1) and local.repeats and remote.repeats
        self._hard = _scattered(share, random)

    async def _first_look(self, host: Host, x: Any) -> tuple[Any, bool]:
        return await self.local.infer(host, x), next(self._hard)


def _scattered(share: float, random: Callable[[], Random]) -> Iterator[bool]:
    """True for that share of each hundred, at random places, so that a short run has its share."""
    owed = 0.0
    while True:
        owed += share * _BLOCK
        count = round(owed)
        owed -= count
        block = [place < count for place in range(_BLOCK)]
        random().shuffle(block)
        yield from block
