"""A model that loads beside the inferences, so that requests need not wait for it."""

import math
from typing import Protocol

from protocol.host import Host, Work


class ColdHost(Host, Protocol):
    """A host on which a session can start with no model loaded. Only a simulated one can."""

    def step_aside(self, work: Work) -> float:
        """Begin and charge a step that nothing waits for, and return the time at which it ends."""

    async def wait(self, name: str, seconds: float) -> None:
        """As `sleep`, with the time shown under this name."""


class BackgroundLoad:
    """Until it is begun, the model counts as loaded."""

    _host: ColdHost | None = None
    _ends_s = -math.inf

    def begin(self, host: ColdHost, work: Work) -> None:
        """Once begun, it runs to its end, whoever answers meanwhile."""
        if any(work):
            self._host = host
            self._ends_s = host.step_aside(work)

    @property
    def is_under_way(self) -> bool:
        """Whether the model cannot run yet."""
        return self._host is not None and self._host.now_s < self._ends_s

    async def wait(self) -> None:
        """Return when the model can run."""
        if self._host and self.is_under_way:
            await self._host.wait("load", self._ends_s - self._host.now_s)
