"""A server that makes tokens in batches, by the rules of vLLM's scheduler.

It has no events of its own. Whoever waits for an answer asks for the earliest time at which some
tokens could be made, comes back then, and has the server catch up.
"""

import math
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import accumulate, count, islice
from typing import NamedTuple

from devices.passes import Chunk, Passes
from devices.prefixes import Memory, Prefixes


@dataclass(slots=True, eq=False)
class Job:
    """One request. A time that it has not reached is infinite."""

    prompt: int
    """All of it, with the system prompt and the conversation so far."""
    answer: int
    conversation: Hashable = None
    system_tokens: int = 0
    """Its first tokens, which every request has. The app's other users keep them in the cache."""
    seen: int | None = None
    """At most so many of its first tokens are those that the server has had before."""
    cached: int = 0
    """The prompt's tokens that were found in the cache. Until it starts, those that are there."""
    started_s: float = math.inf
    first_s: float = math.inf
    last_s: float = math.inf
    evictions: int = 0
    made: int = 0
    """The tokens that it had when it last left the batch. `progress` has the present count."""
    made_s: float = math.inf
    """When the latest of those was made."""

    def reusable(self, held: int) -> int:
        """What need not be read, of a conversation that has so many tokens in the cache."""
        alike = self.prompt if self.seen is None else self.seen
        return min(max(held, self.system_tokens), alike, self.prompt - 1)

    @property
    def key(self) -> Hashable:
        """What its tokens are cached under."""
        return self if self.conversation is None else self.conversation


class Progress(NamedTuple):
    """How many of an answer's tokens are made, and when the latest was.

    That is in the past if the answer has ended, or is stalled because it was evicted.
    """

    tokens: int
    time_s: float
    held_from_s: float | None = None
    """When the token before it was made, if it was then held up by prompts or by an eviction."""


class BatchLimits(NamedTuple):
    """The most that a server takes at once."""

    requests: int
    tokens: float = math.inf
    """In one pass."""
    waiting: int | None = None


@dataclass(slots=True)
class _Running:
    """An answer's place in the batch."""

    order: int
    first_pass: int
    """The pass that read the last of its prompt, and made a token."""
    growth_bytes: float = 0.0
    """What each pass adds to its cache."""


class Batcher:
    """Each pass makes a token for every running answer, and spends its other tokens on prompts.

    Requests start in order, once there is a place in the batch and memory for the prompt. When the
    answers outgrow the memory, the latest request is evicted. It goes to the head of the queue, and
    later reads again whatever of it was overwritten.
    """

    def __init__(self, times: Passes, memory: Memory, limits: BatchLimits) -> None:
        self._times = times
        self._memory = memory
        self._limits = limits
        self._prefixes = Prefixes(memory)
        self._system_tokens = 0
        """Those for which memory is set aside."""
        self._waiting: deque[Job] = deque()
        self._answering: dict[Job, _Running] = {}
        """In the order in which they started."""
        self._reading: Job | None = None
        """Only the latest request can be part of the way through its prompt."""
        self._read = 0
        """Its tokens in the cache."""
        self._changes: list[tuple[int, int, Job, _Running]] = []
        """A heap of the passes after which an answer ends, or its cache grows more slowly."""
        self._order = count()
        self._context = 0
        self._free_bytes = memory.room_bytes
        """What the system prompt and the answers leave."""
        self._growth_bytes = 0.0
        self._passes = 0
        self._time_s = 0.0
        """When the latest pass that has begun ends."""
        self._prefill_from_s: float | None = None
        """When it began, if it reads prompts."""

    def submit(self, time_s: float, job: Job) -> Job | None:
        """Take a new job and give it back, or give None if the queue is full."""
        self.catch_up(time_s)
        self._time_s = max(self._time_s, time_s)
        self._share(job.system_tokens)
        job.cached = self._found(job)
        self._waiting.append(job)
        places = self._limits.waiting
        if places is not None and len(self._waiting) - self._admissible() > places:
            self._waiting.pop()
            return None
        return job

    def remember(self, job: Job) -> None:
        """Cache a request as if it had just been answered."""
        if job.conversation is not None:
            self._prefixes.keep(job.key, job.prompt + job.answer - 1, job.system_tokens)

    def cancel(self, job: Job) -> None:
        """It leaves after the pass that is under way."""
        if job.last_s < math.inf:
            return
        if job is self._reading or job in self._answering:
            self._take_out(job)
        else:
            self._waiting.remove(job)
        self._end(job)

    def progress(self, job: Job) -> Progress:
        """As far as the passes that have begun take it."""
        place = self._answering.get(job)
        if place:
            has_resumed = job.made and place.first_pass == self._passes
            held_from_s = job.made_s if has_resumed else self._prefill_from_s
            return Progress(self._made(job, place), self._time_s, held_from_s)
        if not job.made:
            return Progress(0, self._time_s)
        is_latest = job.made_s == self._time_s and not job.evictions
        return Progress(job.made, job.made_s, self._prefill_from_s if is_latest else None)

    def earliest_s(self, job: Job, tokens: int) -> float:
        """No later than when it will have so many tokens, whatever else arrives or is cancelled.

        The exception is far down a queue, if most of those ahead of it are cancelled at once.
        """
        if job.last_s < math.inf:
            return job.last_s
        alone_s = self._times.alone_s
        place = self._answering.get(job)
        if place:
            made = self._made(job, place)
            mean_s = (alone_s(job.prompt + made) + alone_s(job.prompt + tokens - 1)) / 2
            return self._time_s + (tokens - made) * mean_s
        if tokens <= job.made:
            return job.made_s
        # A full batch takes at least a pass, so the far end of a long queue need not look often.
        ahead = 0 if job is self._reading else self._waiting.index(job)
        passes = max(ahead // self._limits.requests - 1, 0) + tokens - job.made
        return self._time_s + passes * alone_s(0)

    def share_s(self, job: Job) -> float:
        """The server's time that it takes when the batch is as full as it can be."""
        memory = self._memory
        unread = job.prompt - job.cached
        length = job.prompt + job.answer // 2
        fewest_passes = (unread + job.answer - 1) / self._limits.tokens
        room_bytes = memory.room_bytes - memory.shared_bytes(job.system_tokens)
        own_bytes = memory.own_bytes(length, job.system_tokens)
        most = min(
            self._limits.requests,
            room_bytes / own_bytes if own_bytes else math.inf,
            job.answer / fewest_passes if fewest_passes else math.inf,
        )
        batch = max(int(most), 1)
        decoding_s = self._times.line(batch, batch * length).at(batch * length)
        prefill_s = self._times.one_s(batch - 1, (batch - 1) * length, [(unread, job.cached, True)])
        passes = job.answer / batch
        chunking_s = max(fewest_passes - passes, 0) * self._times.alone_s(0)
        return prefill_s - decoding_s + passes * decoding_s + chunking_s

    def catch_up(self, time_s: float) -> None:
        """Carry out every pass that begins by this time."""
        while self._time_s <= time_s and (self._answering or self._reading or self._waiting):
            if self._make_room():
                self._decode(self._time_s)
            elif self._reading or self._can_start(len(self._answering), self._growth_bytes):
                self._prefill()
            else:
                self._decode(time_s)
            while self._changes and self._changes[0][0] <= self._passes:
                _, _, job, place = heappop(self._changes)
                if self._answering.get(job) is place:
                    self._review(job, place)

    def _made(self, job: Job, place: _Running) -> int:
        return job.made + self._passes - place.first_pass + 1

    def _found(self, job: Job) -> int:
        held = self._prefixes.tokens(job.key)
        if job.evictions:
            return min(max(held, min(job.cached, job.system_tokens)), job.prompt + job.made - 1)
        return job.reusable(held)

    def _share(self, system_tokens: int) -> None:
        if system_tokens > self._system_tokens:
            self._free_bytes -= self._memory.shared_bytes(system_tokens - self._system_tokens)
            self._system_tokens = system_tokens

    def _needed_bytes(self, job: Job) -> float:
        """For all that it must read."""
        return self._memory.own_bytes(job.prompt + job.made, job.system_tokens)

    def _admissible(self) -> int:
        """How many of those that wait have room already, and wait only to be read."""
        reading = [self._reading] if self._reading else []
        places = self._limits.requests - len(self._answering)
        heads = [*reading, *islice(self._waiting, places - len(reading))]
        needed = accumulate(map(self._needed_bytes, heads))
        return sum(size_bytes <= self._free_bytes for size_bytes in needed) - len(reading)

    def _can_start(self, tokens: int, growth_bytes: float = 0.0) -> bool:
        """Whether the first that waits can join a pass of so many tokens. Alone, any can."""
        batch = len(self._answering)
        if not self._waiting or batch >= self._limits.requests or tokens >= self._limits.tokens:
            return False
        needed_bytes = self._needed_bytes(self._waiting[0])
        return not batch or needed_bytes + growth_bytes <= self._free_bytes

    def _make_room(self) -> bool:
        """Evict the latest requests until the next pass fits. After an eviction, none may start."""
        waiting = len(self._waiting)
        job = self._reading
        if job and self._answering:
            read = self._read + self._chunk_of(job, len(self._answering))
            read_bytes = self._memory.own_bytes(read, job.system_tokens)
            if read_bytes + self._growth_bytes > self._free_bytes:
                self._evict(job)
        while self._growth_bytes > self._free_bytes and len(self._answering) > 1:
            self._evict(next(reversed(self._answering)))
        return len(self._waiting) > waiting

    def _evict(self, job: Job) -> None:
        self._take_out(job)
        job.evictions += 1
        self._waiting.appendleft(job)

    def _chunk_of(self, job: Job, tokens: int) -> int:
        """How much more of it is read in a pass that has so many tokens already."""
        return int(min(job.prompt + job.made - self._read, self._limits.tokens - tokens))

    def _prefill(self) -> None:
        """The answers that are running wait for the chunks, which is prefill's interference."""
        answering = tokens = len(self._answering)
        context = self._context
        self._advance(1)
        chunks: list[Chunk] = []
        joined = []
        reading_bytes = 0.0
        while (self._reading and not chunks) or self._can_start(tokens):
            job = self._reading or self._start()
            size = self._chunk_of(job, tokens)
            is_last = self._read + size == job.prompt + job.made
            chunks.append((size, self._read, is_last))
            tokens += size
            self._read += size
            if is_last:
                self._join(job)
                joined.append(job)
            else:
                reading_bytes = self._memory.own_bytes(self._read, job.system_tokens)
            self._prefixes.shrink_to(self._free_bytes - reading_bytes)
        self._prefill_from_s = self._time_s
        self._time_s += self._times.one_s(answering, context, chunks)
        for job in joined:
            job.first_s = min(job.first_s, self._time_s)

    def _start(self) -> Job:
        job = self._reading = self._waiting.popleft()
        self._read = self._found(job)
        self._prefixes.drop(job.key)
        if not job.evictions:
            job.started_s = self._time_s
            job.cached = self._read
        return job

    def _join(self, job: Job) -> None:
        self._reading = None
        place = self._answering[job] = _Running(next(self._order), self._passes)
        self._context += self._read + 1
        self._free_bytes -= self._memory.own_bytes(self._read, job.system_tokens)
        heappush(self._changes, (self._passes, place.order, job, place))

    def _review(self, job: Job, place: _Running) -> None:
        """End an answer, or find how its cache will grow and for how long."""
        made = self._made(job, place)
        if made == job.answer:
            self._take_out(job)
            self._end(job)
            return
        growth_bytes, passes = self._memory.growth(job.prompt + made - 1, job.answer - made)
        self._growth_bytes += growth_bytes - place.growth_bytes
        place.growth_bytes = growth_bytes
        heappush(self._changes, (self._passes + passes, place.order, job, place))

    def _decode(self, time_s: float) -> None:
        """Many passes at once, as far as this time or the next change in the batch."""
        batch = len(self._answering)
        line = self._times.line(batch, self._context)
        on_line = (line.most_context - self._context) // batch + 1
        passes = min(self._changes[0][0] - self._passes, on_line)
        if batch > 1 and passes * self._growth_bytes > self._free_bytes:
            passes = int(self._free_bytes / self._growth_bytes)
        slowest_s = line.at(self._context + batch * (passes - 1))
        if passes * slowest_s > time_s - self._time_s:
            passes = min(int((time_s - self._time_s) / slowest_s) + 1, passes)
        self._time_s += passes * line.at(self._context + batch * (passes - 1) / 2)
        self._prefill_from_s = None
        self._advance(passes)

    def _advance(self, passes: int) -> None:
        self._passes += passes
        self._context += passes * len(self._answering)
        self._free_bytes -= passes * self._growth_bytes
        self._prefixes.shrink_to(self._free_bytes)

    def _take_out(self, job: Job) -> None:
        """Its memory is free, but its tokens stay there until they are overwritten."""
        if job is self._reading:
            self._reading = None
            tokens = self._read
        else:
            place = self._answering.pop(job)
            job.made = self._made(job, place)
            job.made_s = self._time_s
            tokens = job.prompt + job.made - 1
            self._context -= tokens + 1
            self._free_bytes += self._memory.own_bytes(tokens, job.system_tokens)
            self._growth_bytes -= place.growth_bytes
        self._prefixes.keep(job.key, tokens, job.system_tokens)

    def _end(self, job: Job) -> None:
        job.last_s = self._time_s
        self._prefixes.drop(job)
