import pytest

from devices.clock import Clock, WaitInThePast, until


async def ticking(log, name, *times_s):
    for time_s in times_s:
        await until(time_s)
        log.append((name, time_s))
    return name


def test_tasks_are_put_in_order_of_time():
    clock, log = Clock(), []
    clock.start(ticking(log, "a", 1, 4))
    clock.start(ticking(log, "b", 2, 3))
    clock.run()
    assert log == [("a", 1), ("b", 2), ("b", 3), ("a", 4)]


def test_the_clock_is_reached_without_a_wait_only_before_all_else_that_is_due():
    clock = Clock()
    clock.start(ticking([], "a"), 3)
    assert [clock.reaches(time_s) for time_s in (3, 1, 0.5)] == [False, True, False]
    clock.limit_s = 2
    assert (clock.reaches(2), clock.now) == (False, 1)
    clock.run()


@pytest.mark.parametrize("others", [0, 1])
def test_a_wait_in_the_past_is_an_error(others):
    clock = Clock()
    clock.start(ticking([], "a", 2, 1.999))
    for _ in range(others):
        clock.start(ticking([], "b", 1, 3))
    with pytest.raises(WaitInThePast, match=r"at 2 s, a task waited for 1\.999 s"):
        clock.run()


def test_rounding_is_not_taken_for_the_past():
    clock, log = Clock(), []
    clock.start(ticking(log, "a", 0.1 + 0.2, 0.3))
    clock.run()
    assert len(log) == 2
