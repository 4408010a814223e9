"""Words requests so that an endpoint takes them, counts them as meant and caches only what it should."""

import asyncio
from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean

from profiler.engine.hosts.endpoint import AnsweredPrompt
from profiler.scenario.kinds.llm import LlmModel
from protocol.errors import LinkDown, StreamBroken
from protocol.language.requests import Prompt, ServedModel
from protocol.live.access import Access
from protocol.live.chat import DIALECTS, ChatMessage, Completion, request_body
from protocol.live.endpoint import (
    AnswerStream,
    Busy,
    EndpointConnection,
    HiddenReasoning,
    NotAccepted,
    quoted,
)

_WORDS_TEXT = (
    "air arm art bag bed big box boy bus car cat cup day dog ear egg end eye far few fly fun "
    "gas hat hot ice job key law leg low man map new oil old red run sea sky son sun tea top "
    "way ball bank bird blue boat book city cold door farm fire fish game gold hand hill home "
    "king lake land moon park rain road rock room ship snow song star town tree wall wind wood"
)
WORDS = _WORDS_TEXT.split()
"""They are so common that most vocabularies have a token for each."""
TASK = ". Write a very long story with these words."
_TASK_TOKENS = 10
_TRIAL_WORDS = (8, 72)
_TRIAL_ANSWER_TOKENS = 16
_TRIAL_ATTEMPTS = 3
_FIRST_BACKOFF_S = 0.2
_LIKELY_TOKENS_A_WORD = (0.5, 6)
_WORTH_A_NOTE = 0.05


class Prompter:
    """For one model at one endpoint."""

    def __init__(self, access: Access, model: str, reasoning_effort: str | None) -> None:
        self.exchanges: list[AnsweredPrompt] = []
        self._access = access
        self._model = model
        # Not from the scenario's seed, or a second run would find its prompts in the cache.
        self._random = Random()
        self._reasoning_effort = reasoning_effort
        self._dialect = 0
        self._trial_tokens = _TRIAL_ANSWER_TOKENS
        self._fixed_tokens: float = _TASK_TOKENS
        """What a lone message has besides its random words."""
        self._turn_tokens: float = _TASK_TOKENS
        """The same, for one that follows others."""
        self._tokens_a_word = 1.0
        self._system: list[ChatMessage] = []
        self._histories: dict[int, list[ChatMessage]] = {}
        self._unanswered: dict[int, ChatMessage] = {}

    def body(self, model: ServedModel, prompt: Prompt) -> bytes:
        """A request whose new tokens have not been sent before."""
        number = prompt.conversation
        history = [] if number is None else self._histories.setdefault(number, [])
        earlier = [*self._system, *history]
        fixed_tokens = self._turn_tokens if earlier else self._fixed_tokens
        new = self._question(self._words_for(prompt.new_tokens - fixed_tokens))
        if number is not None:
            self._unanswered[number] = new
        if earlier and not model.prompt_cache:
            # Few endpoints can be told not to cache, but none finds a prompt that starts anew.
            earlier[0] = self._reworded(earlier[0])
        cache = model.prompt_cache and bool(earlier or number is not None)
        return self._body([*earlier, new], prompt.answer_tokens, cache=cache)

    def answered(self, exchange: AnsweredPrompt) -> None:
        """Its conversation goes on from the endpoint's own words, which are in its cache."""
        self.exchanges.append(exchange)
        number = exchange.prompt.conversation
        if number is not None:
            answer = ChatMessage("assistant", "".join(exchange.reply.texts))
            self._histories[number] += [self._unanswered.pop(number), answer]

    async def start_row(self, spec: LlmModel, timeout_s: float) -> None:
        """Forget earlier rows, and learn how it counts a further turn.

        The endpoint is also shown the system prompt, as other users would have done.
        """
        self.exchanges.clear()
        self._histories.clear()
        self._unanswered.clear()
        self._system = []
        few = _TRIAL_WORDS[0]
        if spec.history or spec.system_tokens:
            said = [
                self._question(few),
                ChatMessage("assistant", self._words(few)),
                self._question(few),
            ]
            if counted := (await self._trial(said, timeout_s)).usage.prompt_tokens:
                added = counted - self._fixed_tokens - len(said) * few * self._tokens_a_word
                self._turn_tokens = max(added, 0)
        if not spec.system_tokens:
            return
        opening_tokens = max(self._fixed_tokens - self._turn_tokens, 0)
        words = self._words_for(spec.system_tokens - opening_tokens)
        self._system = [ChatMessage("system", self._words(words))]
        await self._trial([*self._system, self._question(few)], timeout_s, cache=spec.prompt_cache)

    async def try_out(self, timeout_s: float, answer_tokens: int) -> None:
        """Learn from two short requests which keys it takes, and how it counts a prompt.

        A model that hides its reasoning gets one more, with room for a whole answer.
        """
        few, many = _TRIAL_WORDS
        try:
            reply = await self._trial([self._question(few)], timeout_s)
        except HiddenReasoning:
            if answer_tokens <= self._trial_tokens:
                raise
            self._trial_tokens = answer_tokens
            reply = await self._trial([self._question(few)], timeout_s)
        short = reply.usage.prompt_tokens
        if not short:
            return
        reply = await self._trial([self._question(many)], timeout_s)
        long = reply.usage.prompt_tokens or 0
        tokens_a_word = (long - short) / (many - few)
        least, most = _LIKELY_TOKENS_A_WORD
        if least <= tokens_a_word <= most:
            self._tokens_a_word = tokens_a_word
            self._fixed_tokens = short - few * tokens_a_word

    def notes(self, *, keeps_connection: bool) -> Iterator[str]:
        """Where `exchanges` were not as the scenario has them."""
        exchanges = self.exchanges
        if not exchanges:
            return
        called = exchanges[-1].reply.model
        if called and called != self._model:
            name = quoted(called, self._access.token)
            yield f"The endpoint was asked for the model {self._model}, and answered as {name}."
        yield from _on_answers(exchanges)
        yield from _on_prompts(exchanges)
        if keeps_connection and 2 * sum(one.reconnected for one in exchanges) >= len(exchanges):
            yield (
                "The endpoint did not keep its connections open, so the times include connecting. "
                "To predict that, set transport.connection=new."
            )

    def _words_for(self, tokens: float) -> int:
        return max(round(tokens / self._tokens_a_word), 1)

    def _words(self, count: int) -> str:
        return " ".join(self._random.choices(WORDS, k=count))

    def _question(self, words: int) -> ChatMessage:
        return ChatMessage("user", self._words(words) + TASK)

    def _reworded(self, said: ChatMessage) -> ChatMessage:
        """As long as it was."""
        words = len(said.content.removesuffix(TASK).split())
        return (
            self._question(words)
            if said.role == "user"
            else ChatMessage(said.role, self._words(words))
        )

    def _body(self, said: Sequence[ChatMessage], answer_tokens: int, *, cache: bool) -> bytes:
        effort = self._reasoning_effort
        return request_body(self._model, said, answer_tokens, self._dialect, effort, cache=cache)

    async def _trial(
        self, said: Sequence[ChatMessage], timeout_s: float, *, cache: bool = False
    ) -> Completion:
        """An endpoint that is busy, as while it loads its model, gets until the timeout."""
        failures = 0
        patience_s = timeout_s
        connection = EndpointConnection(self._access)
        try:
            while True:
                answering = AnswerStream(connection, self._trial_tokens, timeout_s)
                try:
                    await answering.begin(self._body(said, self._trial_tokens, cache=cache))
                    await answering.finish()
                    return answering.reply
                except NotAccepted:
                    if self._dialect == len(DIALECTS) - 1:
                        raise
                    self._dialect += 1
                except HiddenReasoning:
                    raise
                except (LinkDown, StreamBroken) as error:
                    pause_s = connection.pause_s(timeout_s)
                    if isinstance(error, Busy):
                        pause_s = max(pause_s, _FIRST_BACKOFF_S * 2**failures)
                    failures += 1
                    patience_s -= pause_s
                    has_time = isinstance(error, Busy) and patience_s >= 0
                    if failures >= _TRIAL_ATTEMPTS and not has_time:
                        raise
                    await asyncio.sleep(pause_s)
        finally:
            await connection.close()


def _on_answers(exchanges: list[AnsweredPrompt]) -> Iterator[str]:
    replies = [one.reply for one in exchanges]
    given = fmean(reply.tokens for reply in replies)
    asked = fmean(one.prompt.answer_tokens for one in exchanges)
    if any(one.reply.tokens != one.prompt.answer_tokens for one in exchanges):
        yield (
            f"The endpoint's answers had {given:,.1f} tokens on average, where {asked:,.1f} were "
            "asked for. Latency, energy and bytes are those of the answers as they came."
        )
    if hidden := fmean(reply.hidden_tokens for reply in replies):
        yield (
            f"The model hid {hidden:,.1f} tokens of reasoning in an answer on average. "
            "Their time is part of the wait for the first token."
        )
    if not all(reply.usage.completion_tokens for reply in replies):
        yield (
            "The endpoint did not count its tokens, so each chunk of text counts as one. "
            "If a chunk holds several, tokens come faster than is shown."
        )
    if any(reply.chunks == 1 < reply.tokens for reply in replies):
        yield "Some answers came all at once, and so have no time between tokens."


def _on_prompts(exchanges: list[AnsweredPrompt]) -> Iterator[str]:
    counted = [one for one in exchanges if one.reply.usage.prompt_tokens]
    if not counted:
        yield "The endpoint did not count the prompts, so each of their words counts as a token."
        return
    usages = [one.reply.usage for one in counted]
    given = fmean(usage.prompt_tokens or 0 for usage in usages)
    asked = fmean(one.prompt.tokens for one in counted)
    if abs(given - asked) > _WORTH_A_NOTE * asked:
        yield (
            f"The endpoint counted {given:,.1f} tokens in a prompt on average, "
            f"where {asked:,.1f} were meant."
        )
    seen = fmean(one.prompt.seen for one in counted) / asked
    cached = fmean(usage.cached_tokens or 0 for usage in usages) / given
    if seen and all(usage.cached_tokens is None for usage in usages):
        yield "The endpoint did not say how many of the prompts' tokens it found in its cache."
    elif abs(cached - seen) > _WORTH_A_NOTE:
        meant = f", where it had seen {seen:.0%} before" if seen else ""
        yield f"The endpoint found {cached:.0%} of the prompts' tokens in its cache{meant}."
