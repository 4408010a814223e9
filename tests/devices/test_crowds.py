"""A crowd's turns, and what a server that deals them does to one phone."""

import math
from collections import Counter
from statistics import median

import pytest
from pytest import approx

from devices.batch_scheduler import Batcher, BatchLimits, Job
from devices.crowds import Crowd, CrowdedBatcher, Turn
from devices.passes import Passes
from devices.prefixes import Memory


def test_any_number_of_requests_meets_the_turns_evenly():
    turns = [Turn(wait_s, wait_s) for wait_s in range(10)]
    for count in (50, 333):
        crowd = Crowd(turns)
        met = Counter(crowd.next_turn() for _ in range(count))
        assert [met[turn] for turn in turns] == approx([count / 10] * 10, abs=2)


def test_with_no_crowd_nobody_waits():
    assert Crowd().next_turn() == (0, 0)


def crowded(turns, room_bytes=math.inf):
    """A pass takes 10 ms, and 1 ms for each token that it reads."""
    passes = Passes(lambda answering, context, chunks: 0.01 + sum(one[0] for one in chunks) / 1000)
    memory = Memory(room_bytes, lambda tokens: tokens)
    return CrowdedBatcher(lambda: Batcher(passes, memory, BatchLimits(64)), Crowd(turns))


def test_a_crowd_slows_each_token_of_an_answer():
    server = crowded([Turn(wait_s=1, token_s=0.02)])
    for answer in (1, 11, 101):
        job = server.submit(0, Job(90, answer))
        assert (job.first_s, job.last_s) == approx((1.1, 1.1 + 0.03 * (answer - 1)))


@pytest.mark.parametrize(("room_bytes", "wait_s"), [(10**6, 0), (2000, 1)])
def test_a_crowd_s_conversations_push_one_another_out_of_the_cache(room_bytes, wait_s):
    server = crowded([], room_bytes)
    for turn in range(10):
        server.submit(100 * turn, Job(1000 + turn, 1, "chat"))
    turns = server.play(range(0, 2000, 10), [turn % 20 for turn in range(200)])
    assert median(turn.wait_s for turn in turns) == approx(wait_s, abs=0.01)
