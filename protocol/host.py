"""The small interface between a strategy and the world that runs it, real or simulated."""

from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from protocol.errors import LinkDown, ModelError

T = TypeVar("T")
Entry = Coroutine[Any, Any, T]
"""One side of a race."""


class Work(NamedTuple):
    """Work says how much a step does, in counts that a machine turns into time and energy.

    Give the counts that apply by name, as in `Work(macs=1e6)`. Their order may change.
    """

    macs: float = 0
    """The step does this many multiply-adds in plain loops."""
    values: float = 0
    """It copies, permutes, adds or compares this many values."""
    sigmoids: float = 0
    """It evaluates this many sigmoids."""
    converted: float = 0
    """It changes this many values to or from a narrower type of number."""
    printed: float = 0
    """It writes this many values as decimal text."""
    parsed: float = 0
    """It reads this many values from decimal text."""
    weight_bytes: float = 0
    """It passes this many bytes of weights through the processor. Those that do not fit in the
    cache come from memory.
    """
    read_bytes: float = 0
    """It reads this many bytes from storage."""
    objects: float = 0
    """It deserialises this many values, one object at a time."""
    syncs: float = 0
    """It makes this many small writes that must be on the disk before it ends."""
    preparations: float = 0
    """A runtime prepares this many models, for example by packing weights or compiling shaders."""
    prepared_bytes: float = 0
    """The weights of those models have this many bytes."""
    seconds: float = 0
    """It takes this time, which was measured on the machine that runs it, at its top clock."""
    kernel_seconds: float = 0
    """This much of `seconds` is spent in tuned kernels, and so on the machine's chosen processor.
    """
    kernel_macs: float = 0
    """It does this many multiply-adds in tuned native kernels."""
    kernel_weights: float = 0
    """Those kernels read this many weights."""
    kernel_outputs: float = 0
    """Those kernels write this many activations."""
    kernel_dense: float = 0
    """This many of `kernel_macs` belong to matrix products that use each weight more than once."""
    kernel_dense_outputs: float = 0
    """The matrix products of `kernel_dense` write this many values. Zero means that it is not
    known.
    """
    kernel_streamed: float = 0
    """This many of `kernel_macs` multiply a matrix by one vector, so each reads a new value."""
    kernel_heads: float = 0
    """Attention multiplies this many separate pairs of matrices: two for each head and window."""
    kernel_depthwise: float = 0
    """This many of `kernel_macs` belong to depthwise convolutions."""
    kernel_grouped: float = 0
    """This many of `kernel_macs` belong to other grouped convolutions."""
    kernel_fp16: float = 0
    """This much of the sum of `kernel_macs` and `kernel_seconds` is in fp16."""
    kernel_int8: float = 0
    """This much of the same sum is in int8. The rest is in fp32."""
    kernel_calls: float = 0
    """The runtime is called this many times to run those kernels. Zero means once."""
    passes: float = 0
    """The step makes this many passes through a language model. Each `pass_` count is a total over
    them.
    """
    pass_sequences: float = 0
    """The passes work on this many sequences."""
    pass_macs: float = 0
    """The passes do this many multiply-adds."""
    pass_bytes: float = 0
    """The passes read this many bytes of weights and cache from memory."""
    pass_tokens: float = 0
    """The passes take in this many tokens."""
    pass_wide_macs: float = 0
    """This many of `pass_macs` use weights that are not quantised."""
    pass_mixture_bytes: float = 0
    """This many of `pass_bytes` are the weights of a mixture of experts."""
    pass_attention_macs: float = 0
    """This many of `pass_macs` belong to attention between tokens."""
    pass_eight_bit_macs: float = 0
    """This many of `pass_macs` use weights of about 8 bits."""
    pass_mixture_layers: float = 0
    """The passes go through this many layers of a mixture of experts."""
    pass_cache_bytes: float = 0
    """This many of `pass_bytes` are keys and values."""
    pass_head_bytes: float = 0
    """This many of `pass_cache_bytes` are those of one key-value head, which GPUs cannot share."""
    kernel_pruned: float = 0
    """This many of `kernel_macs` belong to filters or channels whose weights are all zero."""


class Message(NamedTuple):
    """A message is a request or a reply, as a host carries it."""

    id: int
    """This number identifies a request. Its reply has the same id."""
    size: int
    """The message has this many bytes."""
    data: bytes | None = None
    """These are the bytes. They are None on a host that works out costs without running the steps.
    """


class Winner(NamedTuple, Generic[T]):
    """`Host.race` returns this to say which side ended first."""

    place: int
    """This is 0 if the first coroutine won, and 1 if the second did."""
    value: T
    """The winning coroutine returned this."""


class Host(Protocol):
    """A host runs one half of a strategy, on a simulated machine or a real one.

    Splitwatt passes a host to `infer` and to `serve`. A strategy does all its work, waiting and
    sending through that host, so the same code can be simulated, predicted and measured.
    """

    @property
    def now_s(self) -> float:
        """This is the present time in seconds, counted from no particular start."""

    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        """Do one step of work, and charge its time and energy.

        Args:
            name: The name under which the results show the step's time.
            work: How much the step does.
            do: A function with no arguments that really does the step.
            unit: The processor that runs the step: `"cpu"`, `"gpu"` or `"npu"`. By default it is
                the machine's usual one.
            stops: The shares of the step's time, in rising order, at which a simulated race can
                stop it.

        Returns:
            What `do` returns. A host that only works out costs skips `do` and returns None. A
                strategy that is to run on such a host may use the value only inside the `do` of a
                later step.
        """

    async def sleep(self, seconds: float) -> None:
        """Wait for this many seconds."""

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        """Send `request`, and return the reply that has its id. `Call.ask` does this for you.

        Raises:
            Timeout: No reply came within `timeout_s` seconds.
            LinkDown: The server cannot be reached, or the connection broke.
        """

    def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        """Send `request`, and yield each part of its reply. `CallInParts.parts` does this for you.

        It raises the errors of `exchange`, and `timeout_s` applies to each part. If you stop
        reading, the rest of a call's reply still arrives and is charged.
        """

    def show(self, parts: int = 1) -> None:
        """Say that the user has just been shown this many more parts of the answer, such as words.

        The row then has the time to the first part, and the time between parts. A strategy that
        calls this must set `shows_parts`, and must not call it inside a race.
        """

    async def race(self, first: Entry[T], second: Entry[T]) -> Winner[T]:
        """Run two coroutines at once, and return the `Winner`, which is the one that ends first.

        The loser is closed. A step that it has begun runs to its end or to its next stop, and a
        request that it has sent is still answered. Both are charged.

        If one coroutine raises `Timeout` or `LinkDown`, the other runs on. If both do, the race
        raises the later error.
        """

    def abandon(self, after_s: float) -> None:
        """Close the connection if a request from a race has had no answer for `after_s` seconds.

        The next request then opens a new connection, and does not wait behind the old one's
        backlog.
        """


class ServerHost:
    """What the hosts of a server's half have in common: they only take steps, and sleep."""

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        """Raise `LinkDown`, because a server has no server to ask."""
        raise LinkDown("a server has no server of its own")

    def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        """Raise `LinkDown`, because a server has no server to ask."""
        raise LinkDown("a server has no server of its own")

    def show(self, parts: int = 1) -> None:
        """Raise `ModelError`, because a server has no user."""
        raise ModelError("a server's half cannot show an answer: yield its parts to the phone")

    async def race(self, first: Entry[T], second: Entry[T]) -> Winner[T]:
        """Close both entries and raise `ModelError`, because a server's half has one worker."""
        first.close()
        second.close()
        raise ModelError("a server's half cannot race: it runs on one worker")

    def abandon(self, after_s: float) -> None:
        """A server has no requests of its own."""
