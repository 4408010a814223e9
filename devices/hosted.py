"""A hosted service for language models."""

import math
from collections.abc import Hashable

from devices.batch_scheduler import Job, Progress


class Hosted:
    """It has the methods of `Batcher`. No request delays another.

    A conversation stays cached for `cache_lifetime_s` after its latest answer.
    """

    def __init__(
        self, first_token_s: float, tokens_per_s: float, cache_lifetime_s: float = math.inf
    ) -> None:
        self._first_token_s = first_token_s
        self._tokens_per_s = tokens_per_s
        self._cache_lifetime_s = cache_lifetime_s
        self._time_s = 0.0
        self._latest: dict[Hashable, Job] = {}
        """By conversation."""

    def submit(self, time_s: float, job: Job) -> Job | None:
        """Its whole course is known at once."""
        job.started_s = time_s
        job.first_s = time_s + self._first_token_s
        job.last_s = self.earliest_s(job, job.answer)
        held = 0
        before = self._latest.get(job.conversation)
        if before and time_s < before.last_s + self._cache_lifetime_s:
            held = before.prompt + before.answer - 1
        job.cached = job.reusable(held)
        if job.conversation is not None:
            self._latest[job.conversation] = job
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
