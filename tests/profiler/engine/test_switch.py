"""Non-standalone 5G in its first moments, against sums by hand."""

import pytest

import profiler

RADIO = {
    "promotion": {"time": "200 ms", "power": "1 W"},
    "switch": {"time": "2 s", "power": "3 W", "rtt": 2, "up": 0.1, "down": 0.5},
    "active": "2 W",
    "tail": [{"time": "10 s", "power": "500 mW"}],
}
LINK = {
    "version": 1,
    "rtt_by_distance": {"region": "20 ms"},
    "up": "80 kbit/s",
    "down": "8 Mbit/s",
    "radio": RADIO,
}
PAUSED = {"workload.interval": "30 s", "workload.inferences": 3}
MODES = pytest.mark.parametrize("mode", [profiler.simulate, profiler.predict])


@MODES
def test_a_lone_request_goes_over_lte_and_pays_for_the_switch(exchange, mode):
    row = exchange(PAUSED, link=LINK, mode=mode)
    up_s = 1.0  # 1,000 bytes at 8 kbit/s
    down_s = 0.001
    assert row["latency_s"]["mean"] == pytest.approx(0.2 + up_s + 0.04 + down_s, abs=1e-3)
    switch_j = 3 * (2 - up_s - down_s)
    tail_j = 0.5 * (up_s + 0.04 + down_s + 10 - 2)
    by_hand_j = 0.2 + 2 * (up_s + down_s) + switch_j + tail_j
    assert row["energy_j"]["mean"] == pytest.approx(by_hand_j, rel=1e-3)


def test_a_long_transfer_speeds_up_when_the_switch_is_over(exchange):
    row = exchange(PAUSED | {"link.up": "32 kbit/s", "link.radio.switch.rtt": 1}, link=LINK)
    up_s = 2 + (8000 - 2 * 3200) / 32_000
    assert row["latency_s"]["mean"] == pytest.approx(0.2 + up_s + 0.02 + 0.0005, abs=1e-3)


def test_a_users_own_round_trip_holds_throughout(exchange):
    row = exchange(PAUSED | {"link.rtt": "20 ms"}, link=LINK)
    assert row["latency_s"]["mean"] == pytest.approx(0.2 + 1 + 0.02 + 0.001, abs=1e-3)


@MODES
def test_only_the_first_requests_of_a_busy_app_go_over_lte(exchange, mode):
    settings = {"link.up": "8 Mbit/s", "workload.interval": "500 ms", "workload.inferences": 20}
    row = exchange(settings, link=LINK, mode=mode)
    on_lte_s = 0.01 + 0.04 + 0.001
    on_5g_s = 0.001 + 0.02 + 0.0005
    assert row["latency_s"]["mean"] == pytest.approx((4 * on_lte_s + 16 * on_5g_s) / 20, rel=1e-3)


@pytest.mark.parametrize("link", ["5g", "5g-mmwave"])
def test_after_a_pause_the_catalogues_5g_is_as_slow_as_its_lte(exchange, link):
    settings = PAUSED | {"server.distance": "region", "model.request": "300 kB", "link.vary": False}
    on_lte_s = exchange(settings, link="lte")["latency_s"]["mean"]
    assert exchange(settings, link=link)["latency_s"]["mean"] == pytest.approx(on_lte_s, rel=0.1)
