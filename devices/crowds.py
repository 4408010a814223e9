"""A server as one phone meets it when many others share it.

A crowd's requests are played on the real server once. What they met is then dealt to the one
phone's requests, which takes no longer for a million other phones than for ten.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import cycle
from statistics import fmean
from typing import NamedTuple

from typing_extensions import override

from devices.batching import Batcher, Hosted, Job
from devices.processor import Processor
from devices.server import Server

_GOLDEN = (math.sqrt(5) - 1) / 2
_LONG_S = 1e9


class Turn(NamedTuple):
    """What the others do to one request."""

    wait_s: float = 0.0
    """Until a worker takes it up, or its first token comes. It is infinite if it is turned away."""
    delay_s: float = 0.0
    """How much later its reply ends, or that of a language model's answer of the usual length."""


class Crowd:
    """It deals out turns, which are equally likely and in rising order."""

    def __init__(self, turns: Sequence[Turn] = ()) -> None:
        self.server: CrowdedServer | CrowdedBatcher | None = None
        """The latest to have taken a request, with its record of them."""
        self._turns = turns or [Turn()]
        self._place = 0.0

    def next_turn(self) -> Turn:
        """Steps of the golden ratio spread any number of requests evenly over the turns."""
        self._place = (self._place + _GOLDEN) % 1
        return self._turns[int(self._place * len(self._turns))]


class CrowdedServer(Server):
    """A pool of workers, in which each request waits for as long as its turn says."""

    def __init__(self, processor: Processor, crowd: Crowd) -> None:
        super().__init__(processor)
        self._crowd = crowd
        earlier = crowd.server
        self._services_s: list[float] = (
            earlier._services_s if isinstance(earlier, type(self)) else []
        )

    @override
    def admit(self, arrival_s: float) -> float | None:
        wait_s = self._crowd.next_turn().wait_s
        if wait_s < math.inf:
            return arrival_s + wait_s
        self.refused += 1
        return None

    @override
    def release(self, start_s: float, end_s: float) -> None:
        super().release(start_s, end_s)
        self._services_s.append(end_s - start_s)
        self._crowd.server = self

    @property
    def mean_share_s(self) -> float:
        """The time of the whole server that one of its requests takes."""
        return fmean(self._services_s) / self.processor.machine.workers

    def play(self, arrivals_s: Iterable[float]) -> Iterator[Turn]:
        """What requests like its own would meet, if they reached a real server at these times."""
        server = Server(self.processor)
        for arrival_s, service_s in zip(arrivals_s, cycle(self._services_s)):
            start_s = server.admit(arrival_s)
            if start_s is None:
                yield Turn(math.inf, math.inf)
            else:
                server.release(start_s, start_s + service_s)
                yield Turn(start_s - arrival_s, start_s - arrival_s)


class CrowdedBatcher(Hosted):
    """A language model's server, on which each answer starts and ends as late as its turn says."""

    def __init__(self, new_batcher: Callable[[], Batcher], crowd: Crowd) -> None:
        super().__init__(0.0, 1.0)
        self._new_batcher = new_batcher
        self._empty = new_batcher()
        self._crowd = crowd
        self._alone = cache(self._course_alone)
        earlier = crowd.server
        self._jobs: list[Job] = earlier._jobs if isinstance(earlier, type(self)) else []
        """Its requests, each as it would go on an empty server."""

    def _course_alone(self, prompt: int, answer: int) -> Job:
        batcher = self._new_batcher()
        job = batcher.submit(0.0, prompt, answer)
        assert job
        batcher.catch_up(_LONG_S)
        return job

    @override
    def submit(
        self,
        time_s: float,
        prompt: int,
        answer: int,
        conversation: Hashable = None,
        system_tokens: int = 0,
    ) -> Job | None:
        alone = self._alone(prompt, answer)
        self._jobs.append(alone)
        self._crowd.server = self
        wait_s, delay_s = self._crowd.next_turn()
        if wait_s == math.inf:
            return None
        start_s = time_s + wait_s
        last_s = time_s + alone.last_s + (max(delay_s, wait_s) if answer > 1 else wait_s)
        return Job(prompt, answer, start_s, start_s + alone.first_s, last_s)

    @override
    def token_s(self, job: Job) -> float:
        return (job.last_s - job.first_s) / (job.answer - 1) if job.answer > 1 else 1.0

    @override
    def share_s(self, job: Job) -> float:
        return self._empty.share_s(job)

    @property
    def mean_share_s(self) -> float:
        """The time of the whole server that one of its requests takes."""
        return fmean(map(self.share_s, self._jobs))

    def play(self, arrivals_s: Iterable[float]) -> Iterator[Turn]:
        """What requests like its own would meet, if they reached a real server at these times."""
        batcher = self._new_batcher()
        submitted = [
            (arrival_s, alone, batcher.submit(arrival_s, alone.prompt, alone.answer))
            for arrival_s, alone in zip(arrivals_s, cycle(self._jobs))
        ]
        batcher.catch_up(submitted[-1][0] + _LONG_S)
        for arrival_s, alone, job in submitted:
            if job is None:
                yield Turn(math.inf, math.inf)
            else:
                wait_s = job.first_s - arrival_s - alone.first_s
                yield Turn(max(wait_s, 0), max(job.last_s - arrival_s - alone.last_s, 0))
