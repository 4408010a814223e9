"""Servers that make tokens: one that batches continuously, and a hosted service.

Neither has events of its own. Whoever waits for an answer asks for the earliest time at which some
tokens could be made, comes back then, and has the server catch up.
"""

import math
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import accumulate, count, islice
from typing import NamedTuple

PassTime = Callable[[int, float, Sequence[tuple[int, int, bool]]], float]
"""The seconds of a pass, from the answers that it extends, their context, and the new prompts.

It is linear in the context.
"""
_SPAN = 2**20
"""Any long context would do to find that line's slope."""


@dataclass(slots=True, eq=False)
class Job:
    """One request. A time that it has not reached is infinite."""

    prompt: int
    answer: int
    started_s: float = math.inf
    first_s: float = math.inf
    last_s: float = math.inf
    first_pass: int = 0
    conversation: Hashable = None
    system_tokens: int = 0
    cached: int = 0
    """The tokens of its prompt that were found in the cache, once it has started."""

    def chunk(self) -> tuple[int, int, bool]:
        """What is left to read."""
        return self.prompt - self.cached, self.cached, True


class _Prefixes:
    def __init__(self) -> None:
        self._system_tokens = 0
        self._tokens: dict[Hashable, int] = {}

    def find(self, job: Job) -> None:
        shared = min(job.system_tokens, self._system_tokens)
        job.cached = min(max(self._tokens.get(job.conversation, 0), shared), job.prompt - 1)
        self._system_tokens = job.system_tokens

    def keep(self, job: Job, made: int) -> None:
        if job.conversation is not None:
            self._tokens[job.conversation] = job.prompt + made - 1


class Progress(NamedTuple):
    """How many of an answer's tokens are made, and when the latest was."""

    tokens: int
    time_s: float
    held_from_s: float | None = None
    """When the token before it was made, if it was then held up by others' prompts."""


class Batcher:
    """Each pass makes a token for every running answer, and takes in the prompts that fit.

    Requests wait in order for a place in the batch, and for the cache that their whole length needs.
    """

    def __init__(
        self, pass_s: PassTime, max_batch: int, cache_tokens: float, places: int | None
    ) -> None:
        self._pass_s = pass_s
        self._max_batch = max_batch
        self._cache_tokens = cache_tokens
        self._places = places
        self._free_tokens = cache_tokens
        self._waiting: deque[Job] = deque()
        self._running: list[tuple[int, int, Job]] = []
        """A heap, by the pass that ends each."""
        self._order = count()
        self._prefixes = _Prefixes()
        self._context = 0
        self._passes = 0
        self._time_s = 0.0
        """When the latest pass that has begun ends."""
        self._prefill_from_s: float | None = None
        """When it began, if it reads prompts."""
        self._lines: dict[int, tuple[float, float]] = {}
        """By the size of the batch: a pass's seconds with no context, and for each token of it."""

    def submit(
        self,
        time_s: float,
        prompt: int,
        answer: int,
        conversation: Hashable = None,
        system_tokens: int = 0,
    ) -> Job | None:
        """None if the queue is full."""
        self.catch_up(time_s)
        self._time_s = max(self._time_s, time_s)
        job = Job(prompt, answer, conversation=conversation, system_tokens=system_tokens)
        self._waiting.append(job)
        if self._places is not None and len(self._waiting) - self._admissible() > self._places:
            self._waiting.pop()
            return None
        return job

    def cancel(self, job: Job) -> None:
        """It leaves after the pass that is under way."""
        if job.first_s == math.inf:
            self._waiting.remove(job)
        elif job.last_s == math.inf:
            self._running = [entry for entry in self._running if entry[2] is not job]
            heapify(self._running)
            self._release(job)

    def progress(self, job: Job) -> Progress:
        """As far as the passes that have begun take it."""
        if job.last_s < math.inf:
            is_latest = job.last_s == self._time_s
            return Progress(job.answer, job.last_s, self._prefill_from_s if is_latest else None)
        if job.first_s == math.inf:
            return Progress(0, self._time_s)
        return Progress(self._made(job), self._time_s, self._prefill_from_s)

    def earliest_s(self, job: Job, tokens: int) -> float:
        """No later than when it will have so many tokens, whatever else arrives or is cancelled.

        The exception is far down a queue, if most of those ahead of it are cancelled at once.
        """
        if job.last_s < math.inf:
            return job.last_s
        if job.first_s < math.inf:
            made = self._made(job)
            context = job.prompt + (made + tokens - 1) / 2
            return self._time_s + (tokens - made) * self._decoding_s(1, context)
        # A full batch takes at least a pass, so the far end of a long queue need not look often.
        batches_ahead = self._waiting.index(job) // self._max_batch
        ahead_s = max(batches_ahead - 1, 0) * self._decoding_s(1, 0)
        return self._time_s + ahead_s + self._pass_s(0, 0, [(1, 0, True)])

    def share_s(self, job: Job) -> float:
        """The server's time that it takes when the batch is as full as it can be."""
        batch = max(min(self._max_batch, int(self._cache_tokens // (job.prompt + job.answer))), 1)
        context = batch * (job.prompt + job.answer / 2)
        decoding_s = self._pass_s(batch, context, ())
        prefill_s = self._pass_s(batch - 1, context * (batch - 1) / batch, [job.chunk()])
        return prefill_s - decoding_s + job.answer * decoding_s / batch

    def catch_up(self, time_s: float) -> None:
        """Carry out every pass that begins by this time."""
        while self._time_s <= time_s:
            if self._waiting and self._fits(self._waiting[0]):
                self._prefill()
            elif self._running:
                self._decode(time_s)
            else:
                return
            while self._running and self._running[0][0] <= self._passes:
                self._release(heappop(self._running)[2])

    def _fits(self, job: Job) -> bool:
        return len(self._running) < self._max_batch and job.prompt + job.answer <= self._free_tokens

    def _admissible(self) -> int:
        """How many of those that wait have room already, and wait only for the next pass."""
        heads = islice(self._waiting, self._max_batch - len(self._running))
        needed = accumulate(job.prompt + job.answer for job in heads)
        return sum(tokens <= self._free_tokens for tokens in needed)

    def _decoding_s(self, batch: int, context: float) -> float:
        """A pass with no prompts. It is asked for so often that its line is remembered."""
        if batch not in self._lines:
            fixed_s = self._pass_s(batch, 0, ())
            self._lines[batch] = fixed_s, (self._pass_s(batch, _SPAN, ()) - fixed_s) / _SPAN
        fixed_s, each_s = self._lines[batch]
        return fixed_s + context * each_s

    def _made(self, job: Job) -> int:
        return self._passes - job.first_pass + 1

    def _prefill(self) -> None:
        """The answers that are running wait for the new prompts, which is prefill's interference."""
        answering = len(self._running)
        self._passes += 1
        admitted = []
        while self._waiting and self._fits(self._waiting[0]):
            job = self._waiting.popleft()
            job.started_s = self._time_s
            self._prefixes.find(job)
            job.first_pass = self._passes
            self._free_tokens -= job.prompt + job.answer
            heappush(self._running, (self._passes + job.answer - 1, next(self._order), job))
            admitted.append(job)
        prompts = [job.prompt for job in admitted]
        self._prefill_from_s = self._time_s
        self._time_s += self._pass_s(answering, self._context, [job.chunk() for job in admitted])
        self._context += answering + sum(prompts) + len(prompts)
        for job in admitted:
            job.first_s = self._time_s

    def _decode(self, time_s: float) -> None:
        """Many passes at once, as far as the next answer's end or this time."""
        batch = len(self._running)
        passes = self._running[0][0] - self._passes
        slowest_s = self._decoding_s(batch, self._context + batch * (passes - 1))
        if passes * slowest_s > time_s - self._time_s:
            passes = min(int((time_s - self._time_s) / slowest_s) + 1, passes)
        self._time_s += passes * self._decoding_s(batch, self._context + batch * (passes - 1) / 2)
        self._prefill_from_s = None
        self._passes += passes
        self._context += batch * passes

    def _release(self, job: Job) -> None:
        self._context -= job.prompt + self._made(job)
        self._free_tokens += job.prompt + job.answer
        job.last_s = self._time_s
        self._prefixes.keep(job, self._made(job))


class Hosted:
    """It has the methods of `Batcher`. No request delays another."""

    def __init__(self, first_token_s: float, tokens_per_s: float) -> None:
        self._first_token_s = first_token_s
        self._tokens_per_s = tokens_per_s
        self._prefixes = _Prefixes()
        self._time_s = 0.0

    def submit(
        self,
        time_s: float,
        prompt: int,
        answer: int,
        conversation: Hashable = None,
        system_tokens: int = 0,
    ) -> Job | None:
        """Its whole course is known at once."""
        job = Job(prompt, answer, time_s, time_s + self._first_token_s)
        job.last_s = self.earliest_s(job, answer)
        job.conversation = conversation
        job.system_tokens = system_tokens
        self._prefixes.find(job)
        self._prefixes.keep(job, answer)
        return job

    def cancel(self, job: Job) -> None:
        """Nothing else depends on it."""

    def progress(self, job: Job) -> Progress:
        """Up to the token that is being made."""
        tokens = 1 + max(math.ceil((self._time_s - job.first_s) / self.token_s(job) + 1e-6), 0)
        tokens = min(tokens, job.answer)
        return Progress(tokens, self.earliest_s(job, tokens))

    def earliest_s(self, job: Job, tokens: int) -> float:
        """Just when it has so many tokens."""
        return job.first_s + (tokens - 1) * self.token_s(job)

    def token_s(self, job: Job) -> float:
        """The time between its tokens."""
        return 1 / self._tokens_per_s

    def share_s(self, job: Job) -> float:
        """It is never overloaded."""
        return 0.0

    def catch_up(self, time_s: float) -> None:
        """Move on to this time."""
        self._time_s = time_s
