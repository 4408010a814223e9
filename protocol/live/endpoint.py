"""A client's connection to an OpenAI-compatible endpoint, and one answer that streams over it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from textwrap import shorten

import aiohttp

from protocol.errors import BadMessage, LinkDown, Refused, StreamBroken, Timeout
from protocol.live.access import Access, cause_of
from protocol.live.channels import KEEP_ALIVE_S
from protocol.live.chat import Completion, complaint_in

_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "text/event-stream",
    "Accept-Encoding": "identity",
}
_MOST_REFUSAL_BYTES = 65_536
_MOST_QUOTED = 300
_PIECE_OF_KEY = 6
_BODY_END_S = 0.5


class NoAnswer(LinkDown):
    """The endpoint was reached, but it was busy, failed or said nothing. A retry may work."""


class Busy(NoAnswer):
    """The endpoint has too many requests, or is not ready yet."""


class HiddenReasoning(NoAnswer):
    """The model spent all of its answer's tokens on reasoning that it did not send."""


class NotAccepted(Refused):
    """The endpoint found fault with what the request holds."""


def quoted(text: str, key: str | None) -> str:
    """An endpoint's own text, shortened, and without any word that has a piece of the key."""
    key = key or ""
    starts = range(max(len(key) - _PIECE_OF_KEY, 0) + 1)
    pieces = [key[start : start + _PIECE_OF_KEY] for start in starts if key]
    words = text.split()[:_MOST_QUOTED]
    safe = ["[key]" if any(piece in word for piece in pieces) else word for word in words]
    return shorten(" ".join(safe), _MOST_QUOTED)


def _retry_after_s(header: str) -> float:
    """The header `Retry-After` gives seconds or a date."""
    if date := parsedate_tz(header):
        return mktime_tz(date) - time.time()
    return float(header) if header.replace(".", "", 1).isdecimal() else 0.0


class EndpointConnection:
    """It opens when first used. The address of `access` is that of the route itself."""

    def __init__(self, access: Access, *, keep: bool = True) -> None:
        self.access = access
        self.bytes_up = 0
        self.bytes_down = 0
        self.opened = 0
        """How many times it has begun to connect."""
        self._welcome_s = 0.0
        tracing = aiohttp.TraceConfig()
        tracing.on_connection_create_start.append(self._count_opening)
        self._tls = access.tls()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                force_close=not keep, keepalive_timeout=KEEP_ALIVE_S if keep else None
            ),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            trace_configs=[tracing],
        )

    def pause_s(self, timeout_s: float) -> float:
        """What is left of the pause that the endpoint asked for, or `NoAnswer` if it is too long."""
        left_s = max(self._welcome_s - time.perf_counter(), 0.0)
        if left_s > timeout_s:
            raise NoAnswer(
                f"{self.access.url} asked for a pause (Retry-After) of more than "
                f"{timeout_s:g} s (transport.timeout)"
            )
        return left_s

    async def post(self, body: bytes) -> aiohttp.ClientResponse:
        """Send a request, and wait for the head of its response."""
        opened = self.opened
        try:
            response = await self._session.post(
                self.access.url,
                data=body,
                headers=self.access.headers | _HEADERS,
                ssl=self._tls or True,
                allow_redirects=False,
            )
        except aiohttp.ClientConnectorError:
            raise
        except aiohttp.ClientConnectionError:
            if self.opened > opened:
                raise
            return await self.post(body)  # the endpoint had just closed the kept connection
        self.bytes_up += len(body)
        if response.status != 200:
            pause_s = _retry_after_s(response.headers.get("Retry-After", ""))
            self._welcome_s = time.perf_counter() + pause_s
        return response

    async def close(self) -> None:
        """Hang up."""
        await self._session.close()

    async def _count_opening(self, *event: object) -> None:
        self.opened += 1


class AnswerStream:
    """One request. `timeout_s` bounds the wait for each token, whatever else comes meanwhile."""

    def __init__(
        self,
        connection: EndpointConnection,
        asked_tokens: int,
        timeout_s: float,
        received: Callable[[int], None] = lambda size: None,
    ) -> None:
        self.reply = Completion(asked_tokens)
        self.latest_s = time.perf_counter()
        """When the latest token came, by `time.perf_counter`."""
        self._connection = connection
        self._url = connection.access.url
        self._timeout_s = timeout_s
        self._received = received
        self._response: aiohttp.ClientResponse | None = None

    async def begin(self, body: bytes) -> None:
        """Send the request, and wait for the first token."""
        async with self._explaining():
            self._response = await self._connection.post(body)
            if self._response.status != 200:
                raise await self._refusal(self._response)
            while not (self.reply.chunks or self.reply.is_over):
                await self._read()
        if self.reply.chunks:
            return
        await self.finish()
        if hidden := self.reply.hidden_tokens:
            raise HiddenReasoning(
                f"{self._url} spent {hidden:,} tokens on hidden reasoning, and had none left for "
                "an answer. Set model.reasoning_effort to the least that the model takes, such as "
                "none or minimal, or raise model.answer_tokens to cover the reasoning too"
            )
        raise NoAnswer(f"{self._url} gave an answer with no text")

    async def finish(self) -> None:
        """Wait for the end of the answer."""
        assert self._response
        reply = self.reply
        try:
            while not reply.is_over:
                async with self._explaining():
                    await self._read()
        except (Timeout, LinkDown):
            if not reply.is_whole:
                raise
        # The connection is free again only once the body has ended.
        with suppress(TimeoutError, aiohttp.ClientError):
            await asyncio.wait_for(self._response.content.readany(), _BODY_END_S)
        self._response.release()
        if reply.complaint is not None:
            raise self._failure(NoAnswer, f"reported an error{self._saying(reply.complaint)}")
        if not reply.is_whole:
            raise self._failure(NoAnswer, "ended its stream before the end of the answer")

    async def _read(self) -> None:
        assert self._response
        data = await self._response.content.readany()
        came_s = time.perf_counter()
        if data:
            self._connection.bytes_down += len(data)
            self._received(len(data))
        chunks = self.reply.chunks
        self.reply.feed(data)
        if self.reply.chunks > chunks:
            self.latest_s = came_s

    @asynccontextmanager
    async def _explaining(self) -> AsyncIterator[None]:
        """The library's own messages are not passed on, as they may quote the endpoint."""
        try:
            try:
                async with asyncio.timeout(self.latest_s + self._timeout_s - time.perf_counter()):
                    yield
            except BaseException:
                if self._response:
                    self._response.close()
                raise
        except aiohttp.ClientConnectorCertificateError as error:
            why = getattr(error.certificate_error, "verify_message", "bad certificate")
            raise Refused(f"it is not trusted: {why}. Trust its certificate with --ca.") from None
        except aiohttp.ClientConnectorError as error:
            raise LinkDown(f"cannot reach {self._url}: {cause_of(error.os_error)}") from None
        except TimeoutError:
            silence = f"sent no token for {self._timeout_s:g} s (transport.timeout)"
            raise self._failure(Timeout, silence) from None
        except aiohttp.ClientResponseError:
            raise BadMessage("the endpoint did not answer in HTTP") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise self._failure(LinkDown, "broke the connection off") from None
        except BadMessage as error:
            raise BadMessage(f"the endpoint {error}. Is it OpenAI-compatible?") from None

    def _failure(self, kind: type[Timeout | LinkDown], what: str) -> Exception:
        if self.reply.chunks:
            return StreamBroken(f"{self._url} began an answer, and then {what}")
        return kind(f"{self._url} {what}")

    async def _refusal(self, response: aiohttp.ClientResponse) -> Exception:
        status = response.status
        if status in (401, 403):
            fault = "did not accept the key" if self._connection.access.token else "wants a key"
            return Refused(f"the endpoint {fault} (HTTP {status}). Put it in SPLITWATT_TOKEN.")
        if 300 <= status < 400:
            place = self._quoted(response.headers.get("Location", "").partition("?")[0])
            return Refused(
                f"the endpoint redirects to {place or 'another address'} (HTTP {status}), and no "
                "redirect is followed. If you trust that address, give it as --server."
            )
        body = b""
        while len(body) < _MOST_REFUSAL_BYTES and not response.content.at_eof():
            body += await response.content.readany()
        what = f"answered HTTP {status}{self._saying(complaint_in(body))}"
        if status in (408, 429) or status >= 500:
            return self._failure(Busy if status in (429, 503) else NoAnswer, what)
        kind = NotAccepted if status in (400, 422) else Refused
        return kind(
            f"the endpoint {what}. Check the address, the model's name (`served_as`) "
            "and the lengths."
        )

    def _saying(self, text: str) -> str:
        return f' ("{self._quoted(text)}")' if text else ""

    def _quoted(self, text: str) -> str:
        return quoted(text, self._connection.access.token)
