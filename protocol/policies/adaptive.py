"""Chooses for each inference the way that has lately been quickest.

It knows only what a phone does: its own clock, and which of its requests were answered.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from typing_extensions import override

from protocol.cold import BackgroundLoad, ColdHost
from protocol.host import Host
from protocol.policies.sides import Joined
from protocol.strategy import LoadOf, Strategy

_NEW_WEIGHT = 0.5
"""Of the latest time, in what a way is expected to take."""
_PATIENCE = 2
"""The phone starts its own model once a reply has taken this many times as long as expected."""
_LEAST_BETWEEN_PROBES = 3
"""Inferences, so that rare inputs are not all probes."""
_WORTH_RETURNING_TO = 0.8
"""A way is promising if it once took this share of what the best takes now, or less."""


@dataclass(eq=False)
class _Way:
    """One way to get an answer, and what has been seen of it."""

    strategy: Strategy
    expected_s: float = math.inf
    """It is infinite while the way is untried, or if it lost to the phone the last time."""
    quickest_s: float = math.inf
    tried_s: float = -math.inf
    tries_owed: int = 1
    """How many times it is to be tried without waiting for its turn."""

    def took(self, seconds: float) -> None:
        self.quickest_s = min(self.quickest_s, seconds)
        if self.expected_s == math.inf:
            self.expected_s = seconds
        self.expected_s += _NEW_WEIGHT * (seconds - self.expected_s)


class Adaptive(Joined):
    """`cuts` are further ways that ask the server.

    Whenever it asks the server, its own model stands by. That model starts at once in a probe, and
    otherwise when the reply is overdue. So a bad link costs one slow inference, and no failure.
    While its model loads, it races.
    """

    def __init__(
        self, local: Strategy, remote: Strategy, cuts: Sequence[Strategy], probe_every_s: float
    ) -> None:
        super().__init__(local, remote)
        self.cuts = list(cuts)
        self._probe_every_s = probe_every_s
        self._own = _Way(local)
        # The first request also pays for connecting, so it says little of the next.
        self._asking = [_Way(remote, tries_owed=2), *map(_Way, cuts)]
        self._since_probe = 0
        self._load = BackgroundLoad()

    @override
    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        self._load.begin(host, load_of(self))

    @override
    async def infer(self, host: Host, x: Any) -> Any:
        if self._load.is_under_way:  # a cut needs the model too
            return await self._ask(host, x, self._asking[0], patience_s=0)
        own = self._own
        is_known = own.expected_s < math.inf
        best = min([own, *self._asking], key=lambda way: way.expected_s) if is_known else own
        probed = self._due(host.now_s, best) if is_known else None
        self._since_probe = 0 if probed else self._since_probe + 1
        if probed:
            return await self._ask(host, x, probed, patience_s=0)
        if best is own:
            return await self._answer_alone(host, x, after_s=0)
        patience_s = min(_PATIENCE * best.expected_s, own.expected_s)
        answer = await self._ask(host, x, best, patience_s)
        if best.expected_s == math.inf:
            best.tries_owed = 1  # it may have been one bad moment
        return answer

    def _due(self, now_s: float, best: _Way) -> _Way | None:
        """The way to probe now, if any. One that has never been near the best waits longer."""
        owed = next((way for way in self._asking if way.tries_owed), None)
        if owed or self._since_probe < _LEAST_BETWEEN_PROBES:
            return owed
        others = sorted(set(self._asking) - {best}, key=self._promise)
        for way in others:
            gap_s = self._probe_every_s
            ratio = min(way.quickest_s, self._own.expected_s) / (best.expected_s or math.inf)
            is_promising = best is self._own or ratio <= _WORTH_RETURNING_TO
            if way is not others[0] or not is_promising:
                gap_s *= len(self._asking) * max(ratio, 1) ** 2
            if now_s - way.tried_s >= gap_s:
                return way
        return None

    def _promise(self, way: _Way) -> tuple[float, int]:
        return way.quickest_s, self._asking.index(way)

    async def _ask(self, host: Host, x: Any, way: _Way, patience_s: float) -> Any:
        host.abandon(self._probe_every_s)
        start_s = host.now_s
        way.tried_s = start_s
        way.tries_owed = max(way.tries_owed - 1, 0)
        standing_by = self._answer_alone(host, x, patience_s)
        winner = await host.race(way.strategy.infer(host, x), standing_by)
        if winner.place == 0:
            way.took(host.now_s - start_s)
        else:
            way.expected_s = math.inf
        return winner.value

    async def _answer_alone(self, host: Host, x: Any, after_s: float) -> Any:
        if after_s:
            await host.sleep(after_s)
        await self._load.wait()
        start_s = host.now_s
        answer = await self.local.infer(host, x)
        self._own.took(host.now_s - start_s)
        return answer
