"""A server as one phone meets it when many others share it.

A crowd's requests are played on the real server once. What they met is then dealt to the one
phone's requests, which takes no longer for a million other phones than for ten.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, cycle
from random import Random
from statistics import fmean
from typing import NamedTuple

from typing_extensions import override

from devices.batch_scheduler import Batcher, Job
from devices.hosted import Hosted
from devices.processor import Processor
from devices.radio import GOLDEN
from devices.server import Server

_LONG_S = 1e9
_MOST_TRIES = 16


class Turn(NamedTuple):
    """What the others do to one request."""

    wait_s: float = 0.0
    """Until a worker takes it up, or its first token comes. It is infinite if it is turned away."""
    token_s: float = 0.0
    """How much longer each further token of a language model's answer takes."""


class Crowd:
    """It deals out turns, which are equally likely and in rising order."""

    def __init__(self, turns: Sequence[Turn] = ()) -> None:
        self.server: CrowdedServer | CrowdedBatcher | None = None
        """The latest to have taken a request, with its record of them."""
        self._turns = turns or [Turn()]
        self._place = 0.0

    def next_turn(self) -> Turn:
        """Steps of the golden ratio spread any number of requests evenly over the turns."""
        self._place = (self._place + GOLDEN) % 1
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

    def play(self, arrivals_s: Iterable[float], phones: Sequence[int]) -> Iterator[Turn]:
        """What requests like its own would meet on a real server, whichever phones sent them."""
        server = Server(self.processor)
        for arrival_s, service_s in zip(arrivals_s, cycle(self._services_s)):
            start_s = server.admit(arrival_s)
            if start_s is None:
                yield Turn(math.inf, math.inf)
            else:
                server.release(start_s, start_s + service_s)
                yield Turn(start_s - arrival_s)


class _Record:
    """The requests of all of a phone's sessions, and how each would go on an empty server."""

    def __init__(self, new_batcher: Callable[[], Batcher]) -> None:
        self.new_batcher = new_batcher
        self.empty = new_batcher()
        self.jobs: list[Job] = []
        self.alone = cache(self._course_alone)

    def _course_alone(self, prompt: int, answer: int, cached: int) -> Job:
        batcher = self.new_batcher()
        job = Job(prompt, answer, system_tokens=cached)
        batcher.submit(0.0, job)
        batcher.catch_up(_LONG_S)
        return job


class CrowdedBatcher(Hosted):
    """A language model's server, on which each answer is as late and as slow as its turn says.

    A conversation is always found in its cache. The turns have the time that a real server takes
    to read again those that the crowd has pushed out.
    """

    def __init__(self, new_batcher: Callable[[], Batcher], crowd: Crowd) -> None:
        super().__init__(0.0, 1.0)
        self._crowd = crowd
        earlier = crowd.server
        self._record: _Record = (
            earlier._record if isinstance(earlier, type(self)) else _Record(new_batcher)
        )

    @override
    def submit(self, time_s: float, job: Job) -> Job | None:
        super().submit(time_s, job)
        self._record.jobs.append(job)
        self._crowd.server = self
        wait_s, token_s = self._crowd.next_turn()
        if wait_s == math.inf:
            return None
        alone = self._record.alone(job.prompt, job.answer, job.cached)
        job.started_s = time_s + wait_s
        job.first_s = job.started_s + alone.first_s
        job.last_s = job.started_s + alone.last_s + (job.answer - 1) * token_s
        return job

    @override
    def token_s(self, job: Job) -> float:
        return (job.last_s - job.first_s) / (job.answer - 1) if job.answer > 1 else 1.0

    @override
    def share_s(self, job: Job) -> float:
        return self._record.empty.share_s(job)

    @cached_property
    def mean_share_s(self) -> float:
        """The time of the whole server that one of its requests takes."""
        return fmean(map(self.share_s, self._record.jobs))

    def play(self, arrivals_s: Iterable[float], phones: Sequence[int]) -> Iterator[Turn]:
        """What requests like its own would meet on a real server, if these phones sent them."""
        batcher = self._record.new_batcher()
        script = _by_conversation(self._record.jobs)
        if script[0].conversation is None:
            phones = [0] * len(phones)
        random = Random(0)
        users = {
            phone: _User(batcher, script, random.randrange(len(script)))
            for phone in dict.fromkeys(reversed(phones))
        }
        played = []
        for arrival_s, phone in zip(arrivals_s, phones, strict=True):
            batcher.catch_up(arrival_s)
            user = users[phone]
            if user.is_waiting:
                # It cannot go on before it has its answer, so another asks in its place.
                others = (users[other] for other in random.choices(phones, k=_MOST_TRIES))
                user = next((other for other in others if not other.is_waiting), user)
            played.append((arrival_s, *user.ask(arrival_s)))
        batcher.catch_up(played[-1][0] + _LONG_S)
        for arrival_s, own, job in played:
            if job is None:
                yield Turn(math.inf, math.inf)
                continue
            alone = self._record.alone(own.prompt, own.answer, own.cached)
            wait_s = job.first_s - arrival_s - alone.first_s
            yield Turn(max(wait_s, 0), max(self.token_s(job) - self.token_s(alone), 0))


class _User:
    """One of a crowd, who goes round and round the requests of a script from some place in it."""

    def __init__(self, batcher: Batcher, script: Sequence[Job], place: int) -> None:
        self._batcher = batcher
        self._script = script
        self._place = place
        self._latest: Job | None = None
        own = script[place]
        batcher.remember(replace(own, conversation=self._conversation()))

    @property
    def is_waiting(self) -> bool:
        """Whether a turn of its conversation is under way."""
        job = self._latest
        return bool(job and job.conversation is not None and job.last_s == math.inf)

    def ask(self, time_s: float) -> tuple[Job, Job | None]:
        """The script's next request, and what becomes of it."""
        self._place += 1
        own = self._script[self._place % len(self._script)]
        job = Job(own.prompt, own.answer, self._conversation(), own.system_tokens, own.seen)
        self._latest = self._batcher.submit(time_s, job)
        return own, self._latest

    def _conversation(self) -> Hashable:
        lap, place = divmod(self._place, len(self._script))
        conversation = self._script[place].conversation
        return None if conversation is None else (self, lap, conversation)


def _by_conversation(jobs: Sequence[Job]) -> list[Job]:
    conversations = defaultdict(list)
    for job in jobs:
        conversations[job.conversation].append(job)
    return list(chain.from_iterable(conversations.values()))
