"""What strategies share: their two halves, the calls that join them, and the fall-back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

from typing_extensions import override

from protocol.calls import Call, Serve, Transport, Vector
from protocol.cold import BackgroundLoad, ColdHost
from protocol.errors import LinkDown, ModelError, Timeout
from protocol.host import Host, Work
from protocol.wire import Array

__all__ = ["Call", "FallBack", "Plugin", "Route", "Scored", "Strategy", "Transport", "Vector"]

LoadOf = Callable[["Strategy"], Work]
"""Gives the work of loading what a strategy holds."""


class Route(NamedTuple):
    """A call, and the server's half that answers it."""

    call: Call
    serve: Serve


class Scored(NamedTuple):
    """An answer, and the probability that the model gives its top class."""

    answer: Any
    probability: float


class Footprint(NamedTuple):
    """What a strategy takes of a microcontroller, whose weights stay in flash."""

    flash_bytes: float
    ram_bytes: float


def footprint_of(*strategies: "Strategy") -> Footprint:
    """Of one strategy, or of several that share a model's weights and take turns."""
    each = [one.footprint or (one.memory_bytes, 0) for one in strategies]
    return Footprint(max(flash for flash, _ in each), max(ram for _, ram in each))


class Strategy(ABC):
    """A way to share one inference between a device and a server. Both halves act through their host alone."""

    call: Call | None = None
    """This is the call that joins the two halves, if there is just one. `routes` finds any others.
    """
    memory_bytes: float = 0
    """The phone must hold this many bytes in memory."""
    footprint: Footprint | None = None
    """On a microcontroller, it needs this `(flash_bytes, ram_bytes)`. By default, all of
    `memory_bytes` is in flash.
    """
    load_work: Work | None = None
    """The phone does this work once, before its first inference. By default it loads
    `memory_bytes`.
    """
    repeats: bool = False
    """Set this to True only if every inference takes the same steps and sends the same messages.

    `predict` then works out the cost of a few inferences in place of all of them. Where steps are
    only priced, a simulation also prices the server's half of each call just once.
    """
    shows_parts: bool = False
    """Set this to True if the strategy gives its answer in parts, with `Host.show`."""
    fallbacks: int = 0
    """This counts the times that the phone answered because the server did not."""

    @abstractmethod
    async def infer(self, host: Host, x: Any) -> Any:
        """Run the phone's half of one inference on `host`, and return the model's answer.

        Every strategy must define this. For an ELM, the input `x` is scaled to [-1, 1] and the
        answer is a class number. For a neural network, both are lists of tensors. Let a `Timeout`
        or a `LinkDown` pass, so that Splitwatt can count the failure or fall back.
        """

    async def infer_scored(self, host: Host, x: Any) -> Scored:
        """Do what `infer` does, and return the answer with the probability of its top class.

        This needs a host that really runs the steps. Unless a strategy overrides it, it raises a
        `ProtocolError`.
        """
        raise ModelError(f"{type(self).__name__} cannot say how sure it is")

    async def serve(self, host: Host, values: Array) -> Array:
        """Run the server's half on `host`: take a request's array, and return the reply's array.

        Define this if your strategy has a call with no `serve` of its own. It must keep no state
        for a phone. Unless a strategy overrides it, it raises a `ProtocolError`.
        """
        raise ModelError(f"{type(self).__name__} has no server half")

    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        """Load the model at the start of a cold session. The first inference waits for this."""
        work = load_of(self)
        if any(work):
            await host.step("load", work, lambda: None)

    @property
    def asks_server(self) -> bool:
        """This is True if the strategy has a way to reach the server."""
        return bool(self.call or self.routes())

    @cached_property
    def private(self) -> bool:
        """This is True if the server cannot learn the input.

        By default that holds only for a strategy that has no way to reach the server. Set
        `private = True` on your class if what it sends tells the server nothing.
        """
        return not self.asks_server

    def routes(self) -> list[Route]:
        """Return every call that the strategy holds, each with the function that answers it.

        It looks at the strategy's attributes, inside any that are lists, tuples or dictionaries,
        and inside any strategies that it finds there. If there is no call, the phone works alone.
        """
        routes: dict[Call, Route] = {}
        holders = [self]
        for holder in holders:
            for item in _held_by(holder):
                if isinstance(item, Call):
                    routes.setdefault(item, Route(item, item.serve or holder.serve))
                elif not any(item is known for known in holders):
                    holders.append(item)
        return list(routes.values())


def _held_by(strategy: Strategy) -> list[Call | Strategy]:
    held: list[Any] = [strategy.call]
    for value in vars(strategy).values():
        if isinstance(value, dict):
            held += value.values()
        elif type(value) in (list, tuple):
            held += value
        else:
            held.append(value)
    return [item for item in held if _joins(type(item))]  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _joins(kind: type) -> bool:
    """This is much quicker than `isinstance` with an abstract class."""
    return issubclass(kind, Call | Strategy)


class Plugin(Strategy):
    """Subclass this to write a strategy of your own. Set `name`, and define `infer`.

    Splitwatt makes one instance for each phone, and one for a real server. It passes these
    arguments, which are kept as attributes of the same names.

    Args:
        model: The scenario's model.
        transport: The scenario's transport, to pass to each `Call`.
        options: An instance of the class's `Options`, if it has any.
    """

    name: ClassVar[str]
    """A scenario lists the strategy under this name in `strategies`."""
    kinds: ClassVar[tuple[str, ...]] = ("elm",)
    """The strategy can run these kinds of model."""
    depends_on_values: ClassVar[bool] = True
    """Set this to False only if the strategy never looks at the value of a step. Its costs can then
    be worked out with no training.
    """
    Options: ClassVar[type | None] = None
    """If the strategy has settings, set this to a dataclass with a default for each field. A
    scenario gives the settings under `options.NAME`, and the constructor takes them as its third
    argument.
    """

    def __init__(self, model: Any, transport: Transport, options: Any = None) -> None:
        self.model = model
        self.transport = transport
        self.options = options


class FallBack(Strategy):
    """Runs `local` when `remote` has used up its retries."""

    def __init__(self, remote: Strategy, local: Strategy) -> None:
        self.remote = remote
        self.local = local
        self.call = remote.call
        self.memory_bytes = max(remote.memory_bytes, local.memory_bytes)
        self.footprint = footprint_of(remote, local)
        self.load_work = max(local, remote, key=lambda one: one.memory_bytes).load_work
        self.repeats = remote.repeats and local.repeats
        self.private = remote.private and local.private
        self.shows_parts = remote.shows_parts
        self._load = BackgroundLoad()

    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        """Only the part that `remote` needs holds the request up. The rest loads meanwhile."""
        await self.remote.start_cold(host, load_of)
        counts = zip(load_of(self), load_of(self.remote), strict=True)
        self._load.begin(host, Work(*(max(whole - done, 0) for whole, done in counts)))

    @override
    async def infer(self, host: Host, x: Any) -> Any:
        try:
            return await self.remote.infer(host, x)
        except (Timeout, LinkDown):
            self.fallbacks += 1
            await self._load.wait()
            return await self.local.infer(host, x)

    @override
    async def serve(self, host: Host, values: Array) -> Array:
        return await self.remote.serve(host, values)
