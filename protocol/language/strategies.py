"""The ways to run a language model.

Each gives its answer as `Begun` at the first token, so a strategy that decides does so there.
`Chatting` then waits for the rest.
"""

from collections.abc import AsyncIterator
from typing import NamedTuple

from typing_extensions import override

from protocol.cold import ColdHost
from protocol.errors import StreamBroken, Timeout
from protocol.host import Host, Message, Work
from protocol.language.conversation import Chat, ChatTurn, Conversation
from protocol.language.requests import Begun, Prompt, PromptRequest, ServedModel, Tokens
from protocol.language.shape import Chunk, Shape
from protocol.policies.sides import Answered, InputPair
from protocol.strategy import LoadOf, Strategy, Transport


class LocalChat(Strategy):
    """Prefill and decoding on the phone. With `prompt_cache`, it reads only what it has not seen."""

    def __init__(self, shape: Shape, longest_tokens: int, *, prompt_cache: bool = True) -> None:
        self.shape = shape
        self.prompt_cache = prompt_cache
        self.repeats = True
        self.memory_bytes = shape.memory_bytes(longest_tokens)
        self.load_work = Work(read_bytes=shape.size_bytes)
        self._stops = [layer / shape.layers for layer in range(1, shape.layers)]

    @override
    async def infer(self, host: Host, x: ChatTurn) -> Begun:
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
    turn: ChatTurn

    async def finish(self) -> int:
        prompt, seen = self.turn
        tokens = prompt.answer_tokens
        if tokens > 1:
            work = self.shape.decoding(prompt.tokens, tokens - 1)
            await self.host.step("generate", work, _nothing)
        seen.device += tokens
        return tokens


class RemoteChat(Strategy):
    """The whole prompt goes up, and the tokens come down as they are made."""

    repeats = True

    def __init__(self, model: ServedModel, transport: Transport) -> None:
        self.model = model
        self.transport = transport

    @property
    @override
    def asks_server(self) -> bool:
        return True

    @override
    async def infer(self, host: Host, x: ChatTurn) -> Begun:
        prompt, seen = x

        async def attempt() -> Begun:
            sent = prompt._replace(seen=seen.server) if self.model.prompt_cache else prompt
            seen.server = prompt.tokens
            parts = host.stream(PromptRequest.of(self.model, sent), self.transport.timeout_s)
            await anext(parts)
            return _Streaming(parts, x)

        return await self.transport.retrying(host, attempt)


class _Streaming(NamedTuple):
    rest: AsyncIterator[Message]
    turn: ChatTurn

    async def finish(self) -> int:
        tokens = 1
        try:
            async for part in self.rest:
                assert isinstance(part, Tokens)
                tokens += part.tokens
        except Timeout as error:
            raise StreamBroken(str(error)) from None
        self.turn.seen.server += self.turn.prompt.answer_tokens
        return tokens


class Chatting(Strategy):
    """Makes each input a turn, lets another strategy get its first token, and waits for the last.

    `usual` is the turn wherever no input gives another.
    """

    shows_parts = True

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
    async def infer(self, host: Host, x: Prompt | InputPair | None) -> Answered | int:
        new = x.model if isinstance(x, InputPair) else x or self._usual
        answer = await self.strategy.infer(host, self._conversation.turn(new))
        self.fallbacks = self.strategy.fallbacks
        host.show()
        begun: Begun = answer.value if isinstance(answer, Answered) else answer
        tokens = await begun.finish()
        host.show(tokens - 1)
        self._conversation.answered(new)
        return Answered(answer.by, tokens) if isinstance(answer, Answered) else tokens


def _nothing() -> None:
    """A language model is priced, and never run."""
