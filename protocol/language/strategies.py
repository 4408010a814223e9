"""The ways to run a language model.

Each gives its answer as `Begun` at the first token, so a strategy that decides does so there.
`Chatting` then waits for the rest.
"""

from typing import Any, NamedTuple, Protocol, cast

from typing_extensions import override

from protocol.cold import ColdHost
from protocol.deciding.sides import Answered, Inputs
from protocol.host import Host, Work
from protocol.language.conversation import Chat, Conversation, Turn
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
    """Prefill and decoding on the phone. With `prompt_cache`, it reads only what it has not seen."""

    def __init__(self, shape: Shape, longest_tokens: int, *, prompt_cache: bool = True) -> None:
        self.shape = shape
        self.prompt_cache = prompt_cache
        self.repeats = True
        self.memory_bytes = shape.memory_bytes(longest_tokens)
        self.load_work = Work(read_bytes=shape.size_bytes)
        self._stops = [layer / shape.layers for layer in range(1, shape.layers)]

    @override
    async def infer(self, host: Host, x: Turn) -> Begun:
        prompt, seen = x
        cached = seen.device if self.prompt_cache else 0
        work = self.shape.one_pass(0, 0, [Chunk(prompt.tokens - cached, cached)])
        # A prefill that loses a race ends here, and leaves nothing in the cache.
        await host.step("prefill", work, _nothing, stops=self._stops)
        seen.device = prompt.tokens
        return _Decoding(host, self.shape, x)


class _Decoding(NamedTuple):
    host: Host
    shape: Shape
    turn: Turn

    async def finish(self) -> int:
        prompt, seen = self.turn
        tokens = prompt.answer_tokens
        if tokens > 1:
            work = self.shape.decoding(prompt.tokens, tokens - 1)
            await self.host.step("generate", work, _nothing)
        seen.device += tokens
        return tokens


class OnServer(Strategy):
    """The whole prompt goes up, and the tokens come down as they are made."""

    repeats = True

    def __init__(self, model: Served, transport: Transport) -> None:
        self.model = model
        self.transport = transport

    @property
    @override
    def asks_server(self) -> bool:
        return True

    @override
    async def infer(self, host: Host, x: Turn) -> Begun:
        prompt, seen = x

        def attempt() -> Any:
            sent = prompt._replace(seen=seen.server) if self.model.prompt_cache else prompt
            seen.server = prompt.tokens
            return cast(StreamingHost, host).generate(self.model, sent, self.transport.timeout_s)

        return _Streaming(await self.transport.retrying(host, attempt), x)


class _Streaming(NamedTuple):
    begun: Begun
    turn: Turn

    async def finish(self) -> int:
        tokens = await self.begun.finish()
        self.turn.seen.server += self.turn.prompt.answer_tokens
        return tokens


class Chatting(Strategy):
    """Makes each input a turn, lets another strategy get its first token, and waits for the last.

    `usual` is the turn wherever no input gives another.
    """

    def __init__(self, strategy: Strategy, chat: Chat, usual: Prompt) -> None:
        self.strategy = strategy
        self.memory_bytes = strategy.memory_bytes
        self.load_work = strategy.load_work
        self.repeats = strategy.repeats and not chat.history
        self.private = strategy.private
        self._conversation = Conversation(chat)
        self._usual = usual

    @override
    async def start_cold(self, host: ColdHost, load_of: LoadOf) -> None:
        await self.strategy.start_cold(host, load_of)

    @override
    async def infer(self, host: Host, x: Prompt | Inputs | None) -> Streamed:
        new = x.model if isinstance(x, Inputs) else x or self._usual
        answer = await self.strategy.infer(host, self._conversation.turn(new))
        self.fallbacks = self.strategy.fallbacks
        first_s = host.now_s
        begun: Begun = answer.value if isinstance(answer, Answered) else answer
        tokens = await begun.finish()
        self._conversation.answered(new)
        return Streamed(first_s, tokens)


def _nothing() -> None:
    """A language model is priced, and never run."""
