"""A simulated server's answer to a prompt: when its tokens are made, and how they are sent.

Messages that queue on a slow link are not merged into fuller packets.
"""

import math
from functools import partial

from devices.batch_scheduler import Batcher, Job, Progress
from devices.clock import Clock, until
from devices.hosted import Hosted
from devices.network.link import TcpConnection, Train
from profiler.engine.hosts.courier import Courier
from profiler.engine.hosts.parts import TripInParts
from profiler.engine.hosts.world import World
from profiler.engine.ledger import Arrival, Ledger
from protocol.language.requests import PromptRequest, Tokens


class _TokenTimes:
    """When a job's tokens are made, as far as the server has been asked.

    The tokens between two looks are taken to have come evenly, but for a prefill that is under way.
    """

    def __init__(self, server: Batcher | Hosted, job: Job, clock: Clock) -> None:
        self.tokens = 0
        self.time_s = 0.0
        self.token_s = 0.0
        """The latest even stretch ends with so many tokens, at that time, and has this pace."""
        self._server = server
        self._job = job
        self._clock = clock
        self._seen: Progress | None = None
        """What the latest look found, until the stretches have reached it."""

    def made_s(self, tokens: int) -> float:
        """When there are so many, or infinity if that is not known yet. Never ask for fewer."""
        while tokens > self.tokens:
            seen = self._seen
            if seen is None:
                if self.time_s > self._clock.now:  # the latest token is still being made
                    return math.inf
                self._server.catch_up(self._clock.now)
                seen = self._server.progress(self._job)
            made, time_s, held_from_s = seen
            if made <= self.tokens:
                return math.inf
            if not self.tokens:
                made, time_s = 1, self._job.first_s
            elif held_from_s is not None and made > self.tokens + 1:
                made, time_s = made - 1, held_from_s
            self._seen = seen if made < seen.tokens else None
            self.token_s = (time_s - self.time_s) / (made - self.tokens)
            self.tokens = made
            self.time_s = time_s
        return self.time_s - (self.tokens - tokens) * self.token_s


class TokenSender:
    """One answer. Its first token is sent alone, and the others in messages of a set number.

    The phone reads those others as one part. Where no other traffic could get between them, the
    server is asked only a few times how far it has got, and they are sent after the event.
    """

    def __init__(
        self,
        world: World,
        courier: Courier,
        ledger: Ledger,
        request: PromptRequest,
        trip: TripInParts,
    ) -> None:
        self._world = world
        self._courier = courier
        self._ledger = ledger
        self._trip = trip
        self._model = request.model
        self._prompt = request.prompt
        self._server = world.generator_of(courier.server, request.model.shape)
        self._sent = 0
        """Tokens that have reached the phone."""

    async def travel(self) -> None:
        """As `Courier.travel`. If the trip is cut, the server stops making tokens."""
        courier = self._courier
        trip = self._trip
        prompt = self._prompt
        deadline_s = trip.began_s + trip.timeout_s
        connection = await courier.deliver(trip, deadline_s)
        if connection is None:
            return
        await until(trip.in_s)
        reuse = prompt.conversation, prompt.system_tokens, prompt.seen
        shared = reuse if self._model.prompt_cache else ()
        job = self._server.submit(trip.in_s, Job(prompt.tokens, prompt.answer_tokens, *shared))
        self._world.count_generation(courier.server, self._server.share_s(job) if job else None)
        if job is None:
            trip.started_s = trip.in_s
            await courier.refuse(connection, trip)
        else:
            await self._send_all(connection, job)
            self._server.cancel(job)
            self._charge(job)
        if job and not trip.is_whole:
            courier.drop(connection, self._world.clock.now)
        else:
            await courier.put_away(connection, trip, deadline_s)

    async def _send_all(self, connection: TcpConnection, job: Job) -> None:
        trip = self._trip
        clock = self._world.clock
        each = self._model.tokens_per_message
        progress = _TokenTimes(self._server, job, clock)
        while True:
            tokens = min(each, job.answer - self._sent) if self._sent else 1
            ready_s = progress.made_s(self._sent + tokens)
            if ready_s < math.inf and not self._sent:
                trip.started_s = job.started_s
                await self._send(connection, max(ready_s, clock.now), tokens)
                trip.earliest_s = partial(self._server.earliest_s, job, job.answer)
            elif ready_s < math.inf:
                latest = await self._send(connection, ready_s, tokens)
                await self._send_alike(connection, latest, progress)
            elif not trip.is_cut:
                await until(max(self._next_look_s(job, self._sent + tokens), clock.now))
            if trip.is_cut or trip.is_whole:
                return

    def _next_look_s(self, job: Job, due: int) -> float:
        """Before the phone could take the silence for a stall, and before the last token."""
        next_s = self._server.earliest_s(job, due)
        if not (self._sent and self._courier.is_alone):
            return next_s
        latest_s = max(next_s, self._world.clock.now + self._trip.timeout_s / 4)
        return min(self._server.earliest_s(job, job.answer), latest_s)

    async def _send(self, connection: TcpConnection, ready_s: float, tokens: int) -> Arrival:
        trip = self._trip
        is_further = self._sent > 0
        part = Arrival(None, self._model.message_bytes(tokens), ready_s)
        await self._courier.receive(connection, trip, part, is_further=is_further)
        if part.back_s == math.inf or (is_further and part.back_s - trip.heard_s > trip.timeout_s):
            trip.is_cut = True
            return part
        self._sent += tokens
        trip.is_whole = self._sent == self._prompt.answer_tokens
        trip.heard_s = part.back_s
        if trip.is_whole or not is_further:
            part.message = Tokens.of(self._sent - 1 if is_further else 1, part.size)
            trip.arrivals.append(part)
        return part

    async def _send_alike(
        self, connection: TcpConnection, latest: Arrival, progress: _TokenTimes
    ) -> None:
        """Offer the courier the full messages that follow. The answer's last always goes singly."""
        trip = self._trip
        if trip.is_cut or trip.is_whole:
            return
        each = self._model.tokens_per_message
        period_s = each * progress.token_s
        known = (progress.tokens - self._sent) // each - 1 if period_s < trip.timeout_s else 0
        ends = range(self._sent + each, self._prompt.answer_tokens, each)
        ready_s = map(progress.made_s, ends)
        framed = not self._world.http
        train = Train(latest.ready_s, latest.size, framed, ready_s, period_s, known, trip.timeout_s)
        self._sent += each * await self._courier.receive_train(connection, trip, latest, train)
        trip.heard_s = latest.back_s

    def _charge(self, job: Job) -> None:
        server = self._world.scenario.server
        api = server.api
        if server.is_personal and not api:
            power_w = getattr(server.language, server.unit).power_w + server.awake_w
            self._ledger.counts.server_j += self._server.share_s(job) * power_w
        if api:
            tokens = self._server.progress(job).tokens if self._trip.is_cut else job.answer
            self._ledger.counts.price_usd += api.price_usd(self._prompt.tokens, tokens, job.cached)
