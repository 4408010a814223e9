"""The small interface between a strategy and the world that runs it, real or simulated."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Work(NamedTuple):
    """How much a step does, in counts that a machine can put a price on."""

    macs: float = 0
    """Multiply-adds in plain loops."""
    values: float = 0
    """Values copied, permuted, added or compared."""
    sigmoids: float = 0
    converted: float = 0
    """Values changed to or from a narrower number type."""
    printed: float = 0
    """Values written as decimal text."""
    parsed: float = 0
    """Values read from decimal text."""
    weight_bytes: float = 0
    """Weights streamed through the processor; what does not fit in its cache comes from memory."""
    read_bytes: float = 0
    """Bytes read from storage."""
    objects: float = 0
    """Values deserialised one object at a time."""
    kernel_macs: float = 0
    """Multiply-adds in tuned native kernels."""
    kernel_weights: float = 0
    """Weights that those kernels read."""
    kernel_outputs: float = 0
    """Activations that those kernels write."""
    seconds: float = 0
    """A time measured on the machine that runs the step, at its top clock."""
    syncs: float = 0
    """Small writes that must be on the disk before the step ends."""
    kernel_dense: float = 0
    """Of `kernel_macs`, those of matrix products that use a weight again. They miss a convolution's short cuts."""


class Message(NamedTuple):
    """A size, and the bytes if they were made. A host that only prices steps leaves `data` empty."""

    id: int
    size: int
    data: bytes | None = None


class Host(Protocol):
    """Runs one half of a strategy."""

    async def step(self, name: str, work: Work, do: Callable[[], T]) -> T:
        """Do a named step. A host that only prices steps skips `do` and returns None in place of its value.

        So a strategy may use a step's value inside later steps, and hand it on, but should not look at it.
        """

    async def sleep(self, seconds: float) -> None:
        """Let time pass."""

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        """Send a request and return the reply with its id, or raise `Timeout` or `LinkDown`."""
