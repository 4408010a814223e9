"""The batcher, which takes many passes at once, against a loop that takes them one by one."""

import math
from random import Random

import pytest
from pytest import approx

from devices.batching import Batcher


def pass_s(answering, context, prompts):
    return 0.01 + 0.001 * answering + 1e-5 * context + 1e-4 * sum(one[0] for one in prompts)


def pass_by_pass(requests, max_batch, cache_tokens):
    """The time of each token of each request."""
    times_s = [[] for _ in requests]
    waiting = list(range(len(requests)))
    running = []
    now_s = 0.0
    while waiting or running:
        if not running:
            now_s = max(now_s, requests[waiting[0]][0])
        answering = len(running)
        context = sum(requests[one][1] + len(times_s[one]) for one in running)
        while waiting and requests[waiting[0]][0] <= now_s and len(running) < max_batch:
            if sum(sum(requests[one][1:]) for one in [*running, waiting[0]]) > cache_tokens:
                break
            running.append(waiting.pop(0))
        now_s += pass_s(answering, context, [requests[one][1:] for one in running[answering:]])
        for one in running:
            times_s[one].append(now_s)
        running = [one for one in running if len(times_s[one]) < requests[one][2]]
    return times_s


@pytest.mark.parametrize("seed", range(30))
def test_it_agrees_with_a_plain_loop_whenever_it_is_asked(seed):
    random = Random(seed)
    max_batch = random.choice([1, 3, 16])
    cache_tokens = random.choice([400, 1000, 10**9])
    span_s = random.choice([1, 20])
    requests = sorted(
        (random.uniform(0, span_s), random.randint(1, 300), random.choice([1, 2, 17, 90]))
        for _ in range(25)
    )
    expected_s = pass_by_pass(requests, max_batch, cache_tokens)
    looks = [(random.uniform(0, 2 * span_s),) for _ in range(40)]
    batcher = Batcher(pass_s, max_batch, cache_tokens, None)
    jobs = []
    for event in sorted(requests + looks):
        if len(event) > 1:
            jobs.append(batcher.submit(*event))
            continue
        batcher.catch_up(*event)
        for job, times_s in zip(jobs, expected_s, strict=False):
            made = batcher.progress(job)
            assert not made.tokens or made.time_s == approx(times_s[made.tokens - 1])
            if made.tokens > 1 and made.held_from_s is not None:
                assert made.held_from_s == approx(times_s[made.tokens - 2])
            for tokens in range(made.tokens + 1, job.answer + 1, 20):
                assert batcher.earliest_s(job, tokens) <= times_s[tokens - 1] + 1e-9
    batcher.catch_up(math.inf)
    assert [job.first_s for job in jobs] == approx([times_s[0] for times_s in expected_s])
    assert [job.last_s for job in jobs] == approx([times_s[-1] for times_s in expected_s])


def test_the_earliest_time_holds_if_the_running_answer_is_cancelled():
    batcher = Batcher(pass_s, 1, 10**9, None)
    long = batcher.submit(0, 10, 10_000)
    short = batcher.submit(1, 10, 1)
    earliest_s = batcher.earliest_s(short, 1)
    batcher.cancel(long)
    batcher.catch_up(2)
    assert earliest_s <= short.first_s < 1.1


def test_those_that_wait_for_the_cache_take_places_in_the_queue():
    batcher = Batcher(pass_s, max_batch=8, cache_tokens=250, places=1)
    jobs = [batcher.submit(0.001 * turn, 50, 50) for turn in range(5)]
    assert [job is not None for job in jobs] == [True, True, True, False, False]
