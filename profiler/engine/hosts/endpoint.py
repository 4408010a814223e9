"""The host of a real client that asks an OpenAI-compatible endpoint for tokens."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, Protocol

from typing_extensions import override

from profiler.engine.hosts.measured import MeasuredHost, RunClock
from profiler.engine.tally import Tally
from profiler.scenario.schema import Scenario
from protocol.errors import LinkDown, Timeout
from protocol.host import Message
from protocol.language.requests import Prompt, PromptRequest, ServedModel, Tokens
from protocol.live.chat import Completion
from protocol.live.endpoint import AnswerStream, EndpointConnection, NoAnswer


class AnsweredPrompt(NamedTuple):
    """A request that got a whole answer."""

    prompt: Prompt
    reply: Completion
    reconnected: bool
    """Whether it had to open a connection in the place of an earlier one."""


class Asker(Protocol):
    """Words the requests of all phones, and hears what came of them."""

    def body(self, model: ServedModel, prompt: Prompt) -> bytes:
        """A request whose new tokens have not been sent before."""

    def answered(self, exchange: AnsweredPrompt) -> None:
        """Its conversation goes on from here."""


class EndpointHost(MeasuredHost):
    """An answer is there with its last token, and the phone is free when the stream has ended."""

    def __init__(
        self,
        scenario: Scenario,
        tally: Tally,
        endpoint: EndpointConnection,
        clock: RunClock,
        asker: Asker,
    ) -> None:
        super().__init__(scenario, tally, None, clock, has_tls=bool(endpoint.access.tls()))
        self._endpoint = endpoint
        self._asker = asker
        self._api = scenario.server.api
        self._answered_s: float | None = None
        self._is_further = False

    @property
    @override
    def now_s(self) -> float:
        return super().now_s if self._answered_s is None else self._answered_s

    @override
    async def stream(self, request: Message, timeout_s: float) -> AsyncIterator[Message]:
        assert isinstance(request, PromptRequest)
        prompt = request.prompt
        body = self._asker.body(request.model, prompt)
        with self._waiting():
            pause_s = self._endpoint.pause_s(timeout_s)
        if pause_s:
            await self.sleep(pause_s)
        opened = self._endpoint.opened
        answering = AnswerStream(self._endpoint, prompt.answer_tokens, timeout_s, self.received)
        self._is_further = False
        self.sending(len(body))
        with self._waiting():
            await answering.begin(body)
        exchange = AnsweredPrompt(prompt, answering.reply, 0 < opened < self._endpoint.opened)
        yield Tokens.of(1)
        with self._waiting():
            await answering.finish()
            self._answered_s = self.now_s - (time.perf_counter() - answering.latest_s)
        self._asker.answered(exchange)
        reply = exchange.reply
        if self._api:
            prompt_tokens = reply.usage.prompt_tokens or prompt.tokens
            answer_tokens = reply.usage.completion_tokens or reply.tokens
            cached = min(reply.usage.cached_tokens or 0, prompt_tokens)
            price_usd = self._api.price_usd(prompt_tokens, answer_tokens, cached)
            self.ledger.counts.price_usd += price_usd
        yield Tokens.of(reply.later_tokens)

    @override
    async def finish(self, end_s: float) -> float:
        await super().finish(end_s)
        self._answered_s = None
        return self.now_s

    @override
    async def catch_up(self, time_s: float) -> None:
        await super().catch_up(time_s)
        self.ledger.counts.bytes_up = self._endpoint.bytes_up
        self.ledger.counts.bytes_down = self._endpoint.bytes_down

    @override
    async def close(self) -> None:
        self.abort()
        await self._endpoint.close()

    @override
    def received(self, size: int) -> None:
        if self._is_further:
            self._untold.append(partial(self._tell_further, size, self.now_s))
        else:
            opened = self._endpoint.opened
            self._untold.append(partial(self._phone._tell_reply, size, self.now_s, opened))
        self._is_further = True

    def _tell_further(self, size: int, back_s: float) -> None:
        """Only the first part of a reply has HTTP's headers."""
        self._handle(back_s, self._processor.message_s(size, False, False))
        self._phone._play_down(size, back_s, framed=False)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        start_s = self.now_s
        try:
            yield
        except (Timeout, LinkDown) as error:
            self.link_down = "no_answer" if isinstance(error, NoAnswer) else "link_down"
            self._failed(error, start_s)
            raise
        self.seconds["exchange"] += self.now_s - start_s
