import math

import pytest

from devices.clock import run_alone
from devices.network.link import DOWN, UP, PhoneLink
from devices.network.overhead import Framing
from devices.network.route import NEVER
from devices.network.transfers import Network
from devices.network.variation import STEADY, STEP_S, Courses
from devices.specs.link import Link

VARIATION = {"p10": 0.3, "p90": 3}
VARYING = {"vary": True, "spread": {"rtt": VARIATION, "up": VARIATION, "down": VARIATION}}
PATCHY = {"outages": [{"at": "2 s", "duration": "0.1 s", "every": "3 s"}]}


def network(settings):
    link = Link.model_validate({"rtt": "30 ms", "up": "10 Mbit/s", "down": "20 Mbit/s"} | settings)
    return Network(link, Framing(), Courses.of(link.spread, 1) if link.spread else STEADY)


@pytest.mark.parametrize(
    ("settings", "time_s", "stretch"),
    [
        ({}, 5, (-math.inf, math.inf)),
        (VARYING, 1, (2 * STEP_S, 3 * STEP_S)),
        (PATCHY, 1, (-math.inf, 2)),
        (PATCHY, 5.05, (math.inf, -math.inf)),
        (PATCHY, 6, (5.1, 8)),
        ({"outages": [{"at": "2 s", "duration": "1 s"}]}, 4, (3, math.inf)),
        (VARYING | PATCHY, 1.9, (4 * STEP_S, 2)),
    ],
)
def test_a_calm_ends_at_a_step_or_an_outage(settings, time_s, stretch):
    calm = network(settings).calm_at(time_s)
    assert (calm.from_s, calm.to_s) == pytest.approx(stretch)


@pytest.mark.parametrize("settings", [{"jitter": "1 ms"}, VARYING | {"loss": "1 %"}])
def test_no_two_transfers_go_alike_where_chance_plays_a_part(settings):
    assert network(settings).alike_until_s(5) == 5


async def replies_s(settings, size):
    phone = PhoneLink(network(settings), None, None, None)
    connection, time_s = await phone.connect(0, math.inf)
    times_s = []
    for _ in range(100):
        time_s = await phone.send(connection, UP, time_s + 0.01, size)
        time_s = await phone.send(connection, DOWN, time_s, 4000)
        times_s.append(time_s)
    return times_s


@pytest.mark.parametrize("size", [100, 15_000, 50_000])
@pytest.mark.parametrize("settings", [VARYING, PATCHY, VARYING | PATCHY, PATCHY | {"mcs": 7}])
def test_a_remembered_transfer_goes_as_one_that_is_worked_out(settings, size, monkeypatch):
    monkeypatch.setattr("devices.network.transfers._known", {})
    remembering = run_alone(replies_s(settings, size))
    assert run_alone(replies_s(settings, size)) == remembering  # whatever was run before
    monkeypatch.setattr(Network, "calm_at", lambda *_: NEVER)
    assert remembering == pytest.approx(run_alone(replies_s(settings, size)), abs=1e-9)
