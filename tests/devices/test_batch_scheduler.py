"""The batcher, which takes many passes at once, against a loop that takes them one by one."""

import math
from dataclasses import dataclass, field
from random import Random

import pytest
from pytest import approx

from devices.batch_scheduler import Batcher, BatchLimits, Job
from devices.hosted import Hosted
from devices.passes import Passes
from devices.prefixes import Memory


def pass_s(answering, context, chunks):
    """It has a window of 64 tokens in some layers."""
    reading_s = sum(1e-4 * size + 1e-5 * after + 1e-3 * is_last for size, after, is_last in chunks)
    attending_s = 1e-5 * (context + min(context, 64 * answering))
    return 0.01 + 0.001 * answering + attending_s + reading_s


def plain_bytes(tokens):
    return tokens


def windowed_bytes(tokens):
    return 20 + tokens + min(tokens, 64) + min(tokens, 150)


def batcher_of(room_bytes=math.inf, requests=16, tokens=math.inf, waiting=None):
    return Batcher(
        Passes(pass_s), Memory(room_bytes, plain_bytes), BatchLimits(requests, tokens, waiting)
    )


@dataclass(eq=False)
class Request:
    arrival_s: float
    prompt: int
    answer: int
    conversation: int | None
    cancel_s: float
    computed: int = 0
    cached: int | None = None
    evictions: int = 0
    is_answering: bool = False
    times_s: list = field(default_factory=list)

    @property
    def length(self):
        return self.prompt + len(self.times_s)

    @property
    def key(self):
        return self if self.conversation is None else self.conversation


class PlainServer:
    """vLLM's rules, a pass and a request at a time."""

    def __init__(self, cache_bytes, room_bytes, limits, system):
        self.size = lambda tokens: max(cache_bytes(tokens) - system, 0)
        self.room_bytes = room_bytes - system
        self.limits = limits
        self.system = system
        self.waiting = []
        self.running = []
        self.idle = {}

    def free_bytes(self):
        return self.room_bytes - sum(self.size(one.computed) for one in self.running)

    def take(self, request, tokens):
        request.computed += tokens
        while self.idle and (excess := sum(self.idle.values()) - self.free_bytes()) > 0:
            oldest = next(iter(self.idle))
            self.idle[oldest] -= excess
            if self.idle[oldest] <= 0:
                del self.idle[oldest]

    def leave(self, request):
        self.running.remove(request)
        request.is_answering = False
        self.idle.pop(request.key, None)
        self.idle[request.key] = self.size(request.computed)

    def end(self, request):
        if request in self.running:
            self.leave(request)
        elif request in self.waiting:
            self.waiting.remove(request)
        self.idle.pop(request, None)

    def schedule(self):
        budget = self.limits.tokens
        scheduled = {}
        has_evicted = False
        for request in self.running:
            tokens = min(request.length - request.computed, budget)
            more_bytes = self.size(request.computed + tokens) - self.size(request.computed)
            while request in self.running:
                if more_bytes <= self.free_bytes() or len(self.running) == 1:
                    self.take(request, tokens)
                    scheduled[request] = tokens
                    budget -= tokens
                    break
                latest = self.running[-1]
                self.leave(latest)
                latest.evictions += 1
                self.waiting.insert(0, latest)
                has_evicted = True
        while self.waiting and budget and not has_evicted:
            request = self.waiting[0]
            is_full = self.size(request.length) > self.free_bytes()
            if len(self.running) == self.limits.requests or (self.running and is_full):
                break
            left_bytes = self.idle.pop(request.key, -1)
            held = sum(self.size(count) <= left_bytes for count in range(1, request.length))
            request.computed = max(held, self.system)
            if request.cached is None:
                request.cached = request.computed
            self.running.append(self.waiting.pop(0))
            scheduled[request] = min(request.length - request.computed, budget)
            self.take(request, scheduled[request])
            budget -= scheduled[request]
        return scheduled

    def run(self, requests):
        coming = list(requests)
        now_s = 0.0
        while coming or self.waiting or self.running:
            if not (self.waiting or self.running):
                now_s = max(now_s, coming[0].arrival_s)
            while coming and coming[0].arrival_s <= now_s:
                self.waiting.append(coming.pop(0))
            for request in sorted(self.running + self.waiting, key=lambda one: one.cancel_s):
                if request.cancel_s < now_s:
                    self.end(request)
            scheduled = self.schedule()
            answering = [one for one in scheduled if one.is_answering]
            chunks = [
                (tokens, one.computed - tokens, one.computed == one.length)
                for one, tokens in scheduled.items()
                if one not in answering
            ]
            if scheduled:
                now_s += pass_s(len(answering), sum(one.length for one in answering), chunks)
            for request in scheduled:
                request.is_answering = request.computed == request.length
                if request.is_answering:
                    request.times_s.append(now_s)
            for request in scheduled:
                if len(request.times_s) == request.answer:
                    self.end(request)


def random_load(seed):
    """The requests as the plain server answers them, a batcher like it, and the system tokens."""
    random = Random(seed)
    cache_bytes = random.choice([plain_bytes, windowed_bytes])
    room_bytes = random.choice([500, 800, 1200, 10**9])
    limits = BatchLimits(random.choice([1, 3, 16, 16]), random.choice([8, 100, math.inf]))
    system = random.choice([0, 30])
    span_s = random.choice([1, 20])
    conversations = random.choice([[None], range(8)])
    requests = []
    for arrival_s in sorted(random.uniform(0, span_s) for _ in range(25)):
        prompt = system + random.randint(1, 200)
        answer = random.choice([1, 2, 17, 190, 260])
        cancel_s = arrival_s + random.choice([random.uniform(0, 3), math.inf, math.inf])
        requests.append(Request(arrival_s, prompt, answer, random.choice(conversations), cancel_s))
    PlainServer(cache_bytes, room_bytes, limits, system).run(requests)
    return requests, Batcher(Passes(pass_s), Memory(room_bytes, cache_bytes), limits), system


def check_progress(batcher, job, times_s):
    made = batcher.progress(job)
    assert not made.tokens or made.time_s == approx(times_s[made.tokens - 1])
    if made.tokens > 1 and made.held_from_s is not None:
        assert made.held_from_s == approx(times_s[made.tokens - 2])
    for tokens in range(made.tokens + 1, len(times_s) + 1, 20):
        assert batcher.earliest_s(job, tokens) <= times_s[tokens - 1] + 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_it_agrees_with_a_plain_loop_whenever_it_is_asked(seed):
    requests, batcher, system = random_load(seed)
    random = Random(seed)
    events = [(one.arrival_s, "submit", one) for one in requests]
    events += [(one.cancel_s, "cancel", one) for one in requests if one.cancel_s < math.inf]
    events += [(random.uniform(0, 25), "look", None) for _ in range(40)]
    jobs = {}
    for time_s, kind, one in sorted(events, key=lambda event: event[0]):
        batcher.catch_up(time_s)
        if kind == "submit":
            jobs[one] = batcher.submit(
                time_s, Job(one.prompt, one.answer, one.conversation, system)
            )
        elif kind == "cancel":
            batcher.cancel(jobs[one])
        for request, job in jobs.items():
            check_progress(batcher, job, request.times_s)
    batcher.catch_up(math.inf)
    for request, job in jobs.items():
        assert (job.made, job.evictions) == (len(request.times_s), request.evictions)
        if job.made:
            assert job.cached == request.cached
            assert (job.first_s, job.made_s) == approx((request.times_s[0], request.times_s[-1]))


def test_the_random_loads_have_evictions_cancellations_and_cached_prompts():
    requests = [one for seed in range(20) for one in random_load(seed)[0]]
    assert sum(one.evictions for one in requests) > 10
    assert sum(0 < len(one.times_s) < one.answer for one in requests) > 10
    assert sum((one.cached or 0) > 30 for one in requests) > 10


def test_the_earliest_time_holds_if_the_running_answer_is_cancelled():
    batcher = batcher_of(requests=1)
    long = batcher.submit(0, Job(10, 10_000))
    short = batcher.submit(1, Job(10, 1))
    earliest_s = batcher.earliest_s(short, 1)
    batcher.cancel(long)
    batcher.catch_up(2)
    assert earliest_s <= short.first_s < 1.1


def test_those_that_wait_for_the_cache_take_places_in_the_queue():
    batcher = batcher_of(room_bytes=120, waiting=1)
    jobs = [batcher.submit(0.001 * turn, Job(50, 50)) for turn in range(5)]
    assert [job is not None for job in jobs] == [True, True, True, False, False]


def test_an_evicted_answer_stalls_until_the_earlier_one_ends():
    batcher = batcher_of(room_bytes=300)
    earlier = batcher.submit(0, Job(10, 280))
    later = batcher.submit(0.001, Job(10, 280))
    batcher.catch_up(3)
    assert batcher.progress(later).tokens == 140
    assert batcher.progress(later).time_s < 2.5
    batcher.catch_up(math.inf)
    assert (earlier.evictions, later.evictions) == (0, 1)
    assert later.last_s > earlier.last_s + 140 * 0.011


def test_the_least_recently_used_conversation_is_overwritten_from_its_end():
    batcher = batcher_of(room_bytes=250)
    for turn, conversation in enumerate("abc"):
        batcher.submit(10 * turn, Job(91, 10, conversation))
    assert batcher.submit(30, Job(120, 1, "a")).cached == 50
    assert batcher.submit(40, Job(120, 1, "c")).cached == 100
    assert batcher.submit(50, Job(120, 1, "b")).cached == 10


@pytest.mark.parametrize("new_server", [batcher_of, lambda: Hosted(0.1, 100)])
def test_only_what_the_server_has_seen_is_cached(new_server):
    server = new_server()
    assert server.submit(0, Job(100, 11, "a", 30)).cached == 30
    assert server.submit(10, Job(150, 1, "a", 30)).cached == 110
    assert server.submit(20, Job(150, 1, "a", 30)).cached == 149
    assert server.submit(30, Job(200, 1, "a", 30, seen=70)).cached == 70
    assert server.submit(40, Job(200, 1)).cached == 0
    assert server.submit(50, Job(200, 1)).cached == 0


def test_a_hosted_service_forgets_a_conversation_after_a_pause():
    service = Hosted(0.1, 100, cache_lifetime_s=300)
    found = [service.submit(time_s, Job(100, 1, "a", 30)).cached for time_s in (0, 299, 598, 900)]
    assert found == [30, 99, 99, 30]


@pytest.mark.parametrize(
    ("prompt", "answer", "room_bytes"),
    [(20, 100, math.inf), (1000, 5, math.inf), (300, 1, math.inf), (50, 200, 1500)],
)
def test_a_request_s_share_is_what_it_takes_of_a_saturated_server(prompt, answer, room_bytes):
    batcher = batcher_of(room_bytes, tokens=256)
    jobs = [batcher.submit(0, Job(prompt, answer)) for _ in range(400)]
    batcher.catch_up(math.inf)
    assert batcher.share_s(jobs[0]) == approx(jobs[-1].last_s / len(jobs), rel=0.1)
