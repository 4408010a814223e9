"""The ways to run a language model.

Each gives its answer as `Begun` at the first token, so a strategy that decides does so there.
`ToTheEnd` then waits for the rest.
"""

from typing import Any, NamedTuple, Protocol, cast

from typing_extensions import override

from protocol.cold import ColdHost
from protocol.deciding.sides import Answered
from protocol.host import Host, Work
from protocol.language.requests import Begun, Prompt, Served, Streamed
from protocol.language.shape import Chunk, Shape
from protocol.strategy import LoadOf, Strategy, Transport


class StreamingHost(Host, Protocol):
    """A host that can ask a server for tokens."""

    async def generate(self, model: Served, prompt: Prompt, timeout_s: float) -> Begun:
        """Send a prompt and wait for the first token, or raise `Timeout` or `LinkDown`.

        The timeout is for each part of the reply. If the caller is closed, the request is cancelled.
        """


class OnDevice(Strategy):
    """Prefill and decoding on the phone. `usual` is the prompt wherever no input gives another."""

    def __init__(self, shape: Shape, usual: Prompt, longest_tokens: int) -> None:
        self.shape = shape
        self.usual = usual
        self.repeats = True
        self.memory_bytes = shape.memory_bytes(longest_tokens)
        self.load_work = Work(read_bytes=shape.size_bytes)
        self._stops = [layer / shape.layers for layer in range(1, shape.layers)]

    @override
    async def infer(self, host: Host, x: Prompt | None) -> Begun:
        prompt = x or self.usual
        work = self.shape.one_pass(0, 0, [Chunk(prompt.tokens)])
        await host.step("prefill", work, _nothing, stops=self._stops)
        return _Decoding(host, self.shape, prompt)


class _Decoding(NamedTuple):
    host: Host
    shape: Shape
    prompt: Prompt

    async def finish(self) -> int:
        tokens = self.prompt.answer_tokens
        if tokens > 1:
            work = self.shape.decoding(self.prompt.tokens, tokens - 1)
            await self.host.step("generate", work, _nothing)
        return tokens


class OnServer(Strategy):
    """The prompt goes up, and the tokens come down as they are made."""

    repeats = True

    def __init__(self, model: Served, usual: Prompt, transport: Transport) -> None:
        self.model = model
        self.usual = usual
        self.transport = transport

    @property
    @override
    def asks_server(self) -> bool:
        return True

    @override
    async def infer(self, host: Host, x: Prompt | None) -> Begun:
        def attempt() -> Any:
            asking = cast(StreamingHost, host)
            return asking.generate(self.model, x or self.usual, self.transport.timeout_s)

        return cast(Begun, await self.transport.retrying(host, attempt))


class ToTheEnd(Strategy):
    """Lets another strategy get the first token, and then waits for the last."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self.memory_bytes = strategy.memory_bytes
        self.load_work = strategy.load_work
        self.repeats = strategy.repeats
        self.private = strategy.private

    @override
    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        await self.strategy.start_cold(host, load_of)

    @override
    async def infer(self, host: Host, x: Any) -> Streamed:
        answer = await self.strategy.infer(host, x)
        self.fallbacks = self.strategy.fallbacks
        first_s = host.now_s
        begun: Begun = answer.value if isinstance(answer, Answered) else answer
        return Streamed(first_s, await begun.finish())


def _nothing() -> None:
    """A language model is priced, and never run."""
