"""The streamed chat completions of OpenAI's API: a request as bytes, and a reply from bytes."""

import json
from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from protocol.errors import BadMessage

_USAGE = {"stream_options": {"include_usage": True}}
DIALECTS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("max_tokens", _USAGE | {"ignore_eos": True, "cache_prompt": False}),
    ("max_tokens", _USAGE),
    ("max_completion_tokens", _USAGE),
    ("max_tokens", {}),
)
"""The key for the answer's length, and further keys. Some endpoints refuse those that they lack."""
_MOST_BYTES_FOR_A_TOKEN = 1_000_000
_MOST_KEPT_FOR_A_TOKEN = 100
"""Characters of an answer's text."""
_SPARE_CHUNKS = 1000
_IDLE_FIELDS = (b"", b"id", b"retry")
_WHOLE_TEXT = "stop length eos eos_token end_turn stop_sequence max_tokens model_length tool_calls"
_WHOLE = _WHOLE_TEXT.split()
"""The values of `finish_reason` for an answer that the model ended. With any other it has failed."""
_Count = Annotated[int, Field(ge=0, le=10**9)]


class ChatMessage(NamedTuple):
    """One message of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


def request_body(
    model: str,
    said: Sequence[ChatMessage],
    answer_tokens: int,
    dialect: int,
    reasoning_effort: str | None = None,
    *,
    cache: bool = False,
) -> bytes:
    """`dialect` is a place in `DIALECTS`."""
    length_key, further = DIALECTS[dialect]
    if cache and "cache_prompt" in further:
        further = further | {"cache_prompt": True}
    messages = [one._asdict() for one in said]
    request = {"model": model, "messages": messages, "stream": True, length_key: answer_tokens}
    if reasoning_effort:
        request["reasoning_effort"] = reasoning_effort
    return json.dumps(request | further, separators=(",", ":")).encode()


class _ContentPart(BaseModel):
    text: str = ""
    thinking: "_Content" = None


_Content = str | list[_ContentPart] | None


def _text_of(content: _Content) -> str:
    if isinstance(content, list):
        return "".join(_text_of(part.thinking) + part.text for part in content)
    return content or ""


class _Delta(BaseModel):
    content: _Content = None
    reasoning_content: str | None = None
    reasoning: str | None = None

    @property
    def has_reasoning(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        return bool(self.reasoning_content or self.reasoning or any(one.thinking for one in parts))

    @property
    def text(self) -> str:
        return (self.reasoning_content or self.reasoning or "") + _text_of(self.content)


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: _Count | None = None
    reasoning_tokens: _Count | None = None


class TokenUsage(BaseModel):
    """The endpoint's own counts."""

    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None

    @property
    def cached_tokens(self) -> int | None:
        """Of the prompt, if the endpoint says."""
        return self.prompt_tokens_details.cached_tokens if self.prompt_tokens_details else None


class _Fault(BaseModel):
    message: str = ""


class _Event(BaseModel):
    choices: list[_Choice] | None = None
    usage: TokenUsage | None = None
    model: str | None = None
    error: _Fault | str | None = None
    message: str | None = None

    @property
    def complaint(self) -> str:
        return self.error.message if isinstance(self.error, _Fault) else self.error or ""


def complaint_in(body: bytes) -> str:
    """The message in the body of a refusal, if it has one."""
    try:
        chunk = _Event.model_validate_json(body)
    except ValidationError:
        return ""
    return chunk.complaint or chunk.message or ""


class Completion:
    """What a stream of server-sent events has said so far."""

    def __init__(self, asked_tokens: int) -> None:
        self.chunks = 0
        """Those with text."""
        self.texts: list[str] = []
        """Of each of them, for a conversation's next prompt."""
        self.usage = TokenUsage()
        self.model: str | None = None
        self.complaint: str | None = None
        """The message of an error that took the place of the rest."""
        self.is_whole = False
        """Whether the answer has ended. The counts may still follow."""
        self.is_over = False
        self._asked_tokens = asked_tokens
        self._characters = 0
        self._first_characters = 0
        self._shows_reasoning = False
        self._line = b""
        self._event = b""
        self._bytes_since_text = 0

    @property
    def hidden_tokens(self) -> int:
        """Of reasoning that the endpoint counted, and did not send."""
        details = self.usage.completion_tokens_details
        return (details.reasoning_tokens or 0) if details and not self._shows_reasoning else 0

    @property
    def tokens(self) -> int:
        """By the endpoint's count, without any reasoning that it hid; or else one for each chunk."""
        shown = (self.usage.completion_tokens or 0) - self.hidden_tokens
        return shown if shown > 0 else self.chunks

    @property
    def later_tokens(self) -> int:
        """Those that came after the first chunk, whose share is taken from that of its text."""
        first = round(self.tokens * self._first_characters / self._characters)
        return self.tokens - max(min(first, self.tokens - self.chunks + 1), 1)

    def feed(self, data: bytes) -> None:
        """Take the next bytes, or `b""` at their end. It may raise `BadMessage`."""
        self._bytes_since_text += len(data)
        *lines, self._line = (self._line + (data or b"\n")).split(b"\n")
        for line in lines:
            if not self.is_over:
                self._read(line.removeprefix(BOM_UTF8).strip())
        if self._bytes_since_text > _MOST_BYTES_FOR_A_TOKEN:
            raise BadMessage(f"sent over {_MOST_BYTES_FOR_A_TOKEN:,} bytes with no token in them")
        if self.chunks > 2 * self._asked_tokens + _SPARE_CHUNKS:
            raise BadMessage(
                f"was asked for {self._asked_tokens:,} tokens, "
                f"and had not stopped after {self.chunks:,}"
            )
        self.is_over |= not data

    def _read(self, line: bytes) -> None:
        field, _, value = line.partition(b":")
        value = value.strip()
        if field == b"event" or not line:
            self._event = value
        elif field == b"data":
            self._read_data(value)
        elif field not in _IDLE_FIELDS:
            raise BadMessage("did not answer with a stream of server-sent events")

    def _read_data(self, data: bytes) -> None:
        if self._event == b"error":
            self._fail(complaint_in(data))
        elif data == b"[DONE]":
            self.is_whole = True
            self.is_over = True
        elif data:
            try:
                self._take(data)
            except BadMessage:
                # An event with a name of its own, such as `ping`, may hold anything.
                if self._event in (b"", b"message"):
                    raise

    def _fail(self, complaint: str) -> None:
        self.complaint = complaint
        self.is_whole = False
        self.is_over = True

    def _take(self, data: bytes) -> None:
        try:
            chunk = _Event.model_validate_json(data)
        except ValidationError:
            raise BadMessage("sent an event that is not JSON of a chat completion") from None
        if chunk.error is not None:
            self._fail(chunk.complaint)
            return
        if chunk.choices is None and chunk.usage is None:
            raise BadMessage("sent an event with neither `choices` nor `usage`")
        self.usage = chunk.usage or self.usage
        self.model = chunk.model or self.model
        if not chunk.choices:
            return
        choice = chunk.choices[0]
        if choice.finish_reason and choice.finish_reason.lower() not in _WHOLE:
            self._fail(f"finish_reason: {choice.finish_reason}")
            return
        self.is_whole |= bool(choice.finish_reason)
        delta = choice.delta or _Delta()
        self._shows_reasoning |= delta.has_reasoning
        if characters := len(delta.text):
            room = _MOST_KEPT_FOR_A_TOKEN * self._asked_tokens - self._characters
            self.texts.append(delta.text[: max(room, 0)])
            self.chunks += 1
            self._characters += characters
            self._first_characters = self._first_characters or characters
            self._bytes_since_text = 0
