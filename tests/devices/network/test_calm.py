import math

import pytest

from devices.clock import run_alone
from devices.network.calm import ALWAYS, NEVER, Calms
from devices.network.link import DOWN, UP, PhoneLink
from devices.network.overhead import Framing
from devices.network.transfers import Network
from devices.network.variation import STEADY, STEP_S, Courses
from devices.specs.link import Link

VARIATION = {"p10": 0.3, "p90": 3}
VARYING = {"vary": True, "spread": {"rtt": VARIATION, "up": VARIATION, "down": VARIATION}}
PATCHY = {"outages": [{"at": "2 s", "duration": "0.1 s", "every": "3 s"}]}


def link(settings):
    return Link.model_validate({"rtt": "30 ms", "up": "10 Mbit/s", "down": "20 Mbit/s"} | settings)


@pytest.mark.parametrize(
    ("settings", "time_s", "calm"),
    [
        ({}, 5, ALWAYS),
        ({"jitter": "1 ms"}, 5, NEVER),
        (VARYING | {"loss": "1 %"}, 5, NEVER),
        (VARYING, 1, (2 * STEP_S, 3 * STEP_S)),
        (PATCHY, 1, (-math.inf, 2)),
        (PATCHY, 5.05, NEVER),
        (PATCHY, 6, (5.1, 8)),
        ({"outages": [{"at": "2 s", "duration": "1 s"}]}, 4, (3, math.inf)),
        (VARYING | PATCHY, 1.9, (4 * STEP_S, 2)),
    ],
)
def test_a_calm_ends_at_a_step_or_an_outage(settings, time_s, calm):
    assert tuple(Calms(link(settings)).around(time_s)) == pytest.approx(tuple(calm))


async def replies_s(one, size):
    courses = Courses.of(one.spread, 1) if one.spread else STEADY
    phone = PhoneLink(Network(one, Framing(), courses=courses), None, None, None)
    connection, time_s = await phone.connect(0, math.inf)
    times_s = []
    for _ in range(200):
        time_s = await phone.send(connection, UP, time_s + 0.01, size)
        time_s = await phone.send(connection, DOWN, time_s, 4000)
        times_s.append(time_s)
    return times_s


@pytest.mark.parametrize("size", [100, 15_000, 50_000])
@pytest.mark.parametrize("settings", [VARYING, PATCHY, VARYING | PATCHY, PATCHY | {"mcs": 7}])
def test_a_remembered_transfer_goes_as_one_that_is_worked_out(settings, size, monkeypatch):
    remembering = run_alone(replies_s(link(settings), size))
    monkeypatch.setattr(Network, "recall", lambda *_: None)
    assert remembering == pytest.approx(run_alone(replies_s(link(settings), size)), abs=1e-9)
