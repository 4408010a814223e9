"""What is asked of a language model, and what comes back."""

from typing import NamedTuple, Protocol, Self

from protocol.host import Message
from protocol.language.shape import Shape


class Prompt(NamedTuple):
    """One request, by its lengths in tokens."""

    tokens: int
    answer_tokens: int
    conversation: int | None = None
    """A prompt begins with the earlier prompts and answers that have the same number."""
    system_tokens: int = 0
    """So many of its first tokens are the same in every prompt."""
    history_tokens: int = 0
    """So many come next, and are the conversation's earlier turns and their answers."""
    seen: int = 0
    """The server has been sent so many of its first tokens before, or made them, and may keep them."""

    @property
    def new_tokens(self) -> int:
        """Those of this turn alone."""
        return self.tokens - self.system_tokens - self.history_tokens


class ServedModel(NamedTuple):
    """A model as a server offers it."""

    shape: Shape
    name: str
    """What a real endpoint calls it."""
    token_bytes: float
    """Of one token's text."""
    envelope_bytes: float
    """What a message has besides its text."""
    tokens_per_message: int
    prompt_cache: bool = True

    def message_bytes(self, tokens: int) -> int:
        """The size of a request or of a part of its reply."""
        return max(round(self.envelope_bytes + tokens * self.token_bytes), 1)


class PromptRequest(Message):
    """A prompt on its way to a server, by `Host.stream`. Each part of the reply is `Tokens`.

    The server stops answering if the phone stops waiting for a part.
    """

    model: ServedModel
    prompt: Prompt

    @classmethod
    def of(cls, model: ServedModel, prompt: Prompt) -> Self:
        """The request that asks this model."""
        request = cls(0, model.message_bytes(prompt.tokens))
        request.model = model
        request.prompt = prompt
        return request


class Tokens(Message):
    """A part of an answer. A host may join all that follow the first into one."""

    tokens: int

    @classmethod
    def of(cls, tokens: int, size: int = 0) -> Self:
        """A part with so many."""
        part = cls(0, size)
        part.tokens = tokens
        return part


class Begun(Protocol):
    """An answer whose first token has come."""

    async def finish(self) -> int:
        """Wait for the last token, and give the number of all. It may raise `StreamBroken`.

        Any that came together with the first count as one with it.
        """
