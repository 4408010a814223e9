import pytest
from pytest import approx

import profiler
from profiler.analysis.axis import Axis
from profiler.base.errors import InputError
from profiler.calibration.constants import constants_of

MODES = pytest.mark.parametrize("mode", [profiler.simulate, profiler.predict])
EXCHANGE = {"model": {"kind": "exchange", "request": "50 kB", "reply": "4 kB"}}


@MODES
def test_a_packet_each_way_by_hand(exchange, mode):
    row = exchange(link="wifi-ac", mode=mode)
    # 1,000 and 500 bytes, each with 44 more on the air, a preamble and half a slot.
    air_s = 1588 * 8 / 780e6 + 2 * 48.5e-6
    trip_s = 4e-3 + 1500 * 8 / 1e9 + air_s
    assert row["latency_s"]["mean"] == approx(trip_s, abs=1e-7)
    # Each side confirms the other's packet in 32 us. Sending adds 1 W, and receiving 0.2 W.
    sent_s = 44e-6 + 1044 * 8 / 780e6 + 32e-6
    received_s = 44e-6 + 544 * 8 / 780e6 + 32e-6
    unscaled_j = 0.4 * (trip_s + 0.2) + 1.0 * sent_s + 0.2 * received_s
    assert row["energy_j"]["mean"] == approx(1.5 * unscaled_j, abs=1e-6)


@MODES
def test_the_factor_scales_the_idle_power_of_a_radio_that_never_sleeps(exchange, mode):
    link = {"base": "wifi-ac", "power_save": False}
    row = exchange({"energy": "total"}, link=link, mode=mode)
    assert row["energy_j"]["mean"] == approx(0.01 + 0.1 + 1.5 * 0.4, abs=1e-3)


def test_links_that_differ_only_in_their_channel_share_no_remembered_transfer(exchange):
    channels = ({}, {"standard": "802.11ac"}, {"width": "40 MHz"}, {"streams": 2})
    rows = [exchange(link={"base": "wifi"} | channel) for channel in channels]
    assert len({row["latency_s"]["mean"] for row in rows}) == 4


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"base": "wifi", "mcs": 8}, "link.mcs: 802.11n has 0 to 7"),
        ({"base": "wifi", "width": "80 MHz"}, "link.width: 802.11n has channels of 20 or 40 MHz"),
        ({"base": "wifi-ac", "width": "30 MHz"}, "20, 40, 80 or 160 MHz, not 30 MHz"),
        ({"base": "wifi-ac", "width": "20 MHz"}, "link.mcs: 802.11ac has 0 to 8 at 20 MHz"),
        ({"base": "wifi-ac", "streams": 3}, "link.streams"),
        ({"base": "wifi-ac", "standard": "802.11ax"}, "link.standard"),
        ({"base": "wired", "streams": 2}, "needs an mcs"),
        ({"base": "lte", "power_factor": 2}, "link.power_factor: it scales the power of Wi-Fi"),
    ],
)
def test_impossible_cells_are_refused(link, message):
    with pytest.raises(InputError, match=message):
        profiler.load_scenario({"link": link})


@pytest.mark.parametrize(("link", "top"), [("wifi", 7), ("wifi-ac", 9)])
def test_a_search_over_the_mcs_covers_what_the_standard_has(link, top):
    axis = Axis.of(profiler.load_scenario(EXCHANGE | {"link": link}), "link.mcs")
    assert (axis.low, axis.high) == (0, top)


def test_results_name_the_power_factor_only_where_there_is_one():
    scenario = {"link": "wifi-ac", "datasets": [{"features": 64, "classes": 10}]}
    results = profiler.predict(profiler.load_scenario(scenario), explain=True)
    assert "link.power_factor" in results.assumed
    assert "link.power_factor" not in constants_of(profiler.load_scenario(EXCHANGE))
