"""Carries a prompt to a simulated server, and its tokens back as they are made."""

import math
from typing import Protocol

from devices.batching import Job, Progress
from devices.clock import until
from devices.network.link import TcpConnection
from profiler.engine.hosts.courier import Courier
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Arrival, Ledger, Trip
from protocol.errors import StreamBroken, Timeout
from protocol.host import Message
from protocol.language.requests import Prompt, Served


class _Phone(Protocol):
    now_s: float
    world: World
    ledger: Ledger
    courier: Courier

    def first_reply(self, trip: Trip) -> Message: ...
    def further_part(self, arrival: Arrival) -> Message: ...
    async def timeout(self, end_s: float, timeout_s: float) -> Timeout: ...


class TokenStream:
    """One answer. Its first token comes alone, and the others in messages of a set number.

    The server is asked how far it has got only a few times. The tokens since the time before are
    then taken to have come evenly, but for a prefill that is under way, and are sent after the
    event. That is not done where other traffic could get between them.
    """

    def __init__(
        self, phone: _Phone, trip: Trip, model: Served, prompt: Prompt, timeout_s: float
    ) -> None:
        self._phone = phone
        self._trip = trip
        self._model = model
        self._prompt = prompt
        self._timeout_s = timeout_s
        self._server = phone.world.generator_of(model.shape)
        self._job: Job | None = None
        self._sent = 0
        """Tokens that have reached the phone."""
        self._is_over = False
        """Whether the phone has cancelled it, or it has stalled for longer than the timeout."""
        self._task = phone.courier.in_background(self._travel(), trip.sent_s)

    async def begin(self) -> None:
        """Wait for the first token."""
        trip = self._trip
        deadline_s = max(trip.began_s + self._timeout_s, trip.sent_s)
        try:
            while not trip.arrivals and self._task.wake_s <= deadline_s:
                await until(self._task.wake_s)
            if not trip.arrivals or trip.arrivals[0].back_s > deadline_s:
                raise await self._phone.timeout(deadline_s, self._timeout_s)
            self._phone.first_reply(trip)
            if self._phone.courier.background > 1:
                await until(self._phone.now_s)  # in a race, it may have lost by then
        except BaseException:
            self._is_over = True
            raise

    async def finish(self) -> int:
        """As `Begun.finish`."""
        arrivals = self._trip.arrivals
        assert self._job
        while self._task.wake_s <= arrivals[-1].back_s + self._timeout_s:
            # Nothing can happen to the phone before the last token is made, or it gives up.
            last_s = self._server.earliest_s(self._job, self._job.answer)
            await until(max(self._task.wake_s, min(last_s, arrivals[-1].back_s + self._timeout_s)))
        if self._sent < self._prompt.answer_tokens:
            self._is_over = True
            error = await self._phone.timeout(
                arrivals[-1].back_s + self._timeout_s, self._timeout_s
            )
            raise StreamBroken(f"after {self._sent} tokens, {error}")
        if len(arrivals) > 1:
            self._phone.further_part(arrivals[-1])
        return self._sent

    async def _travel(self) -> None:
        courier = self._phone.courier
        trip = self._trip
        deadline_s = trip.began_s + self._timeout_s
        connection = await courier.deliver(trip, deadline_s)
        if connection is None:
            return
        await until(trip.in_s)
        prompt = self._prompt
        reuse = prompt.conversation, prompt.system_tokens, prompt.seen
        shared = reuse if self._model.prompt_cache else ()
        job = self._server.submit(trip.in_s, prompt.tokens, prompt.answer_tokens, *shared)
        self._job = job
        self._phone.world.count_generation(self._server.share_s(job) if job else None)
        if job is None:
            trip.started_s = trip.in_s
            await courier.refuse(connection, trip)
        else:
            await self._stream(connection, job)
            self._server.cancel(job)
            self._charge(self._server.progress(job).tokens if self._is_over else job.answer)
        if job and self._sent < job.answer:
            courier.drop(connection, self._phone.world.clock.now)
        else:
            await courier.put_away(connection, trip, deadline_s)

    async def _stream(self, connection: TcpConnection, job: Job) -> None:
        server = self._server
        clock = self._phone.world.clock
        before: Progress | None = None
        while True:
            server.catch_up(clock.now)
            made = server.progress(job)
            if made.tokens and not before:
                before = Progress(1, job.first_s)
                self._trip.started_s = job.started_s
                await self._send(connection, max(job.first_s, clock.now), 1)
            if before and made.held_from_s is not None and made.tokens > before.tokens + 1:
                held = Progress(made.tokens - 1, made.held_from_s)
                await self._send_between(connection, before, held)
                before = held
            if before and made.tokens > before.tokens:
                await self._send_between(connection, before, made)
                before = made
            if self._is_over or self._sent == job.answer:
                return
            if made.tokens < job.answer or made.time_s > clock.now:
                await until(max(self._next_look_s(job, made), clock.now))
            if self._is_over:
                return

    def _next_look_s(self, job: Job, made: Progress) -> float:
        """Before the phone could take the silence for a stall, and before the last token."""
        phone = self._phone
        due = min(self._sent + self._model.tokens_per_message, job.answer) if made.tokens else 1
        next_s = self._server.earliest_s(job, due)
        if not (made.tokens and phone.courier.is_alone):
            return next_s
        latest_s = max(next_s, phone.world.clock.now + self._timeout_s / 4)
        return min(self._server.earliest_s(job, job.answer), latest_s)

    async def _send_between(
        self, connection: TcpConnection, before: Progress, made: Progress
    ) -> None:
        """Every message that has been filled since the last look."""
        courier = self._phone.courier
        each = self._model.tokens_per_message
        token_s = (made.time_s - before.time_s) / (made.tokens - before.tokens)
        while not self._is_over:
            tokens = min(each, self._prompt.answer_tokens - self._sent)
            if not 0 < tokens <= made.tokens - self._sent:
                return
            ready_s = made.time_s - (made.tokens - self._sent - tokens) * token_s
            await self._send(connection, ready_s, tokens)
            # The last is sent singly, to be the arrival that the phone waits for.
            alike = (made.tokens - self._sent) // each - 1
            period_s = each * token_s
            is_regular = alike > 0 and not self._is_over and period_s < self._timeout_s
            if is_regular:
                self._sent += each * courier.receive_train(connection, self._trip, period_s, alike)

    async def _send(self, connection: TcpConnection, ready_s: float, tokens: int) -> None:
        phone = self._phone
        arrivals = self._trip.arrivals
        size = self._model.message_bytes(tokens)
        part = Arrival(Message(0, size), size, ready_s)
        if phone.courier.background > 1 and ready_s > phone.world.clock.now:
            await until(ready_s)
        await phone.courier.receive(connection, self._trip, part, is_further=bool(arrivals))
        waited_s = part.back_s - arrivals[-1].back_s if arrivals else 0.0
        if part.back_s == math.inf or waited_s > self._timeout_s:
            self._is_over = True
            return
        self._sent += tokens
        del arrivals[1:]  # only the first and the latest are kept
        arrivals.append(part)

    def _charge(self, tokens: int) -> None:
        api = self._phone.world.scenario.server.api
        if api and self._job:
            price_usd = api.price_usd(self._prompt.tokens, tokens, self._job.cached)
            self._phone.ledger.counts.price_usd += price_usd
