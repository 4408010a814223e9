"""The phone runs its own model and asks the server at once."""

from collections.abc import AsyncIterator, Callable
from typing import Any, cast

from typing_extensions import override

from protocol.cold import BackgroundLoad, ColdHost
from protocol.host import Entry, Host, Message
from protocol.policies.sides import Joined
from protocol.strategy import LoadOf, Strategy


class Race(Joined):
    """The first answer counts. If the server cannot be reached, that is the phone's.

    The phone starts its own model as it hands the request over, so the server sees every input.
    A model that is still loading joins in when it has loaded.
    """

    def __init__(self, local: Strategy, remote: Strategy) -> None:
        super().__init__(local, remote)
        self.repeats = local.repeats and remote.repeats
        self._load = BackgroundLoad()

    @override
    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        self._load.begin(host, load_of(self))

    @override
    async def infer(self, host: Host, x: Any) -> Any:
        racing = _WhileWaiting(host, lambda: self._answer_alone(host, x))
        try:
            return await self.remote.infer(cast(Host, racing), x)
        except _Beaten as beaten:
            return beaten.answer

    async def _answer_alone(self, host: Host, x: Any) -> Any:
        await self._load.wait()
        return await self.local.infer(host, x)


class _Beaten(Exception):
    """The phone had its own answer before the server's reply came."""

    def __init__(self, answer: Any) -> None:
        self.answer = answer


class _WhileWaiting:
    """A host on which a rival runs for as long as a reply is awaited."""

    def __init__(self, host: Host, rival: Callable[[], Entry[Any]]) -> None:
        self._host = host
        self._rival = rival
        self.step = host.step

    async def exchange(self, request: Message, timeout_s: float) -> Any:
        return await self._unless_beaten(self._host.exchange(request, timeout_s))

    async def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        """The race is for the first part."""
        parts = self._host.stream(request, timeout_s)

        async def first() -> Message:
            return await anext(parts)

        yield await self._unless_beaten(first())
        async for part in parts:
            yield part

    async def _unless_beaten(self, reply: Entry[Any]) -> Any:
        winner = await self._host.race(reply, self._rival())
        if winner.place:
            raise _Beaten(winner.value)
        return winner.value
