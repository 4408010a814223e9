import pytest
from pytest import approx

from devices.clock import Clock
from devices.network.wifi import Air, Cell, collision_waste, rate_bps, turns_of
from devices.specs.wifi import WifiChannel

WIDE = WifiChannel("802.11ac", 80e6, 2)


def test_aggregates_are_limited_by_size_and_by_time():
    fast, slow = (Air(mcs, 1500, 52).carry(0, 0, 100, 150_000, 1500, 1500) for mcs in (7, 0))
    assert (fast.accesses, slow.accesses) == (4, 50)  # 5.484 ms holds 28 packets, or 2
    assert 0.8 * 65e6 < 150_000 * 8 / fast.end_s < 65e6
    assert sum(held_s for _, held_s in turns_of([slow])) == approx(slow.held_s)


@pytest.mark.parametrize(
    ("channel", "mbit_s"),
    [
        (WifiChannel(), [6.5, 13, 19.5, 26, 39, 52, 58.5, 65]),
        (WifiChannel("802.11n", 40e6, 2), [27, 54, 81, 108, 162, 216, 243, 270]),
        (WIDE, [58.5, 117, 175.5, 234, 351, 468, 526.5, 585, 702, 780]),
        (
            WifiChannel("802.11ac", 160e6, 1),
            [58.5, 117, 175.5, 234, 351, 468, 526.5, 585, 702, 780],
        ),
    ],
)
def test_rates_are_the_standards(channel, mbit_s):
    assert [rate_bps(mcs, channel) / 1e6 for mcs in range(len(mbit_s))] == approx(mbit_s)


def test_a_lone_802_11ac_packet_by_hand():
    # Half a slot, the preamble of two streams, and 1,544 bytes. Beacons take 0.2% of the time.
    by_hand_us = 4.5 + 44 + 1544 * 8 / 780 * 1.002
    assert Air(9, 1500, 52, WIDE).single_s(1500) * 1e6 == approx(by_hand_us, abs=0.01)


@pytest.mark.parametrize(("standard", "most"), [("802.11n", 42), ("802.11ac", 64)])
def test_802_11ac_has_larger_aggregates_at_the_same_rate(standard, most):
    air = Air(7, 1500, 52, WifiChannel(standard, 40e6, 2))
    flights = (air.carry(0, 0, packets, packets * 1500, 1500, 1500) for packets in (most, most + 1))
    assert [flight.accesses for flight in flights] == [1, 2]


def test_collisions_waste_more_as_more_contend():
    assert collision_waste(1) == approx(0, abs=1e-9)
    assert collision_waste(2) == approx(0.055, abs=0.005)  # two collide on about one attempt in ten
    assert collision_waste(2) < collision_waste(5) < collision_waste(20) < 1


def test_transfers_that_overlap_take_turns():
    clock, cell, delays_s = Clock(), Cell(), []

    async def upload(start_s):
        delays_s.append(await cell.share(object(), start_s, ((0, 1), (1, 1), (2, 1)), up=True))

    for start_s in (0, 0, 100):
        clock.start(upload(start_s))
    clock.run()
    waste = collision_waste(3)  # the two phones, and the access point with their acknowledgements
    assert delays_s == approx([2 + 4 * waste, 3 + 5 * waste, 0], abs=1e-3)
