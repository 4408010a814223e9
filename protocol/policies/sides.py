"""Lets strategies for two models take the same input, and says whose answer was given."""

from typing import Any, Literal, NamedTuple

from typing_extensions import override

from protocol.host import Host
from protocol.strategy import Scored, Strategy, footprint_of
from protocol.wire import Array

Which = Literal["model", "server_model"]


class InputPair(NamedTuple):
    """One input, as each of the two models takes it."""

    model: Any
    server_model: Any


class Answered(NamedTuple):
    """An answer, and the model that gave it."""

    by: Which
    value: Any


class Joined(Strategy):
    """A strategy that is made of one on the phone and one that asks the server."""

    private = False

    def __init__(self, local: Strategy, remote: Strategy) -> None:
        self.local = local
        self.remote = remote
        self.call = remote.call
        self.memory_bytes = max(local.memory_bytes, remote.memory_bytes)
        self.footprint = footprint_of(local, remote)
        self.load_work = local.load_work

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return await self.remote.serve(host, values)


class ForOne(Strategy):
    """One model's strategy, which takes `InputPair`, or one input for both, and gives `Answered`."""

    def __init__(self, which: Which, strategy: Strategy) -> None:
        self.which = which
        self.strategy = strategy
        self.call = strategy.call
        self.memory_bytes = strategy.memory_bytes
        self.footprint = strategy.footprint
        self.load_work = strategy.load_work
        self.repeats = strategy.repeats
        self.private = strategy.private
        self.shows_parts = strategy.shows_parts

    @property
    @override
    def asks_server(self) -> bool:
        return self.strategy.asks_server

    @override
    async def infer(self, host: Host, x: InputPair | None) -> Answered:
        return Answered(self.which, await self.strategy.infer(host, self._own(x)))

    @override
    async def infer_scored(self, host: Host, x: InputPair | None) -> Scored:
        answer, probability = await self.strategy.infer_scored(host, self._own(x))
        return Scored(Answered(self.which, answer), probability)

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return await self.strategy.serve(host, values)

    def _own(self, x: Any) -> Any:
        return getattr(x, self.which) if isinstance(x, InputPair) else x
