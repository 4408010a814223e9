"""What a phone has said and been told so far, and how much of it each side has seen."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from protocol.language.requests import Prompt

_NUMBERS = count()
"""They only tell conversations apart, so no result depends on which one gets which."""


class Chat(NamedTuple):
    """How an app puts its prompts together."""

    history: bool = False
    """Whether each prompt follows the earlier turns and their answers."""
    system_tokens: int = 0
    starts_cold: bool = False
    """Whether the phone has yet to read the system prompt."""


@dataclass(slots=True)
class Seen:
    """How many of the first tokens of the next prompt each side has read or made."""

    device: int
    server: int


class ChatTurn(NamedTuple):
    """A whole prompt. A side that reads it or answers it says so in `seen`."""

    prompt: Prompt
    seen: Seen


class Conversation:
    """One phone's. Without history, all that its prompts share is the system prompt."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._number = next(_NUMBERS) if chat.history else None
        self._history_tokens = 0
        on_device = 0 if chat.starts_cold else chat.system_tokens
        # Other users keep the system prompt in a server's cache.
        self._seen = Seen(device=on_device, server=chat.system_tokens)

    def turn(self, new: Prompt) -> ChatTurn:
        """The new tokens, behind all that came before."""
        system_tokens = self._chat.system_tokens
        earlier = system_tokens + self._history_tokens
        # What a side read of a turn that did not join the history is of no use.
        self._seen = Seen(min(self._seen.device, earlier), min(self._seen.server, earlier))
        prompt = Prompt(
            tokens=earlier + new.tokens,
            answer_tokens=new.answer_tokens,
            conversation=self._number,
            system_tokens=system_tokens,
            history_tokens=self._history_tokens,
        )
        return ChatTurn(prompt, self._seen)

    def answered(self, new: Prompt) -> None:
        """Only a turn that got its whole answer joins the history."""
        if self._chat.history:
            self._history_tokens += new.tokens + new.answer_tokens
