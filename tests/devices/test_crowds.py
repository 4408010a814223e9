"""A crowd's turns, and what a server that deals them does to one phone."""

from collections import Counter

from pytest import approx

from devices.crowds import Crowd, Turn


def test_any_number_of_requests_meets_the_turns_evenly():
    turns = [Turn(wait_s, wait_s) for wait_s in range(10)]
    for count in (50, 333):
        crowd = Crowd(turns)
        met = Counter(crowd.next_turn() for _ in range(count))
        assert [met[turn] for turn in turns] == approx([count / 10] * 10, abs=2)


def test_with_no_crowd_nobody_waits():
    assert Crowd().next_turn() == (0, 0)
