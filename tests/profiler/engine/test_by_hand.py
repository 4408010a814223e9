"""Latency and energy in cases small enough to work out on paper. conftest.py has the numbers."""

import pytest
from pytest import approx

import profiler

LTE = {"base": "lte-2011", "rtt": "20 ms", "up": "8 Mbit/s", "down": "8 Mbit/s"}
WIFI = {"base": "wifi", "rtt": "20 ms", "up": "8 Mbit/s", "down": "8 Mbit/s"}
TRIP_S = 0.0215
LTE_ACTIVE_J = 1.288 * 0.0015 + 80e-9 * 8000 + 15e-9 * 4000
# A preamble, then the packet and 44 bytes at 65 Mbit/s less the beacons' share.
AIR_UP_S, AIR_DOWN_S = (
    36e-6 + (size + 44) * 8 / 65e6 / (1 - 212 / 102_400) for size in (1000, 500)
)
WIFI_TRIP_S = TRIP_S + AIR_UP_S + AIR_DOWN_S + 9e-6
WIFI_AIR_J = 1.0 * (AIR_UP_S + 32e-6) + 0.2 * (
    AIR_DOWN_S + 32e-6
)  # each side confirms the other's frame


@pytest.fixture(params=[profiler.simulate, profiler.predict], ids=["simulated", "predicted"])
def mode(request):
    return request.param


def means(row):
    return row["latency_s"]["mean"], row["energy_j"]["mean"]


@pytest.mark.parametrize(
    ("settings", "seconds", "joules"),
    [
        ({}, 1.4e-3, 1.4e-3),
        ({"device.clock": "500 MHz"}, 2.8e-3, 2.8e-3 * 0.4),
        ({"device.clock": "800 MHz"}, 1.75e-3, 1.75e-3 * 0.76),
        ({"device.clock": "500 MHz", "device.compute.stall": "50 %"}, 2.1e-3, 2.1e-3 * 0.4),
        ({"device.threads": 4}, 0.35e-3, 0.35e-3 * 3.7),
        ({"device.threads": 3, "device.compute.scaling": "50 %"}, 0.7e-3, 0.7e-3 * 2.8),
        ({"device.threads": 2, "device.compute.sigmoid": "1 us"}, 0.8e-3, 0.7e-3 * 1.9 + 0.1e-3),
        ({"device.compute.step": "1 ms"}, 3.4e-3, 3.4e-3),
        (
            {"device.compute.cache": "2400 B", "device.compute.memory_rate": "1 MB/s"},
            3.4e-3,
            3.4e-3,
        ),
        ({"model.weights": "reload"}, 8.4e-3, 8.4e-3 + 7e-3 * 0.2),
        (
            {"model.weights": "reload", "model.format": "java", "device.compute.object": "10 us"},
            23.4e-3,
            24.8e-3,
        ),
        ({"device.awake": "500 mW"}, 1.4e-3, 2.1e-3),
        ({"energy": "total"}, 1.4e-3, 11.4e-3),
        ({"energy": "total", "workload.loop": "closed"}, 1.4e-3, 1.4e-3 + 1.0014 * 0.01),
    ],
)
def test_on_the_device(elm, mode, settings, seconds, joules):
    row = elm(settings, mode=mode)
    assert means(row) == approx((seconds, joules))
    assert row["latency_s"]["p99"] == approx(seconds)


def test_split_over_a_wire(elm, mode):
    settings = {
        "strategies": ["split"],
        "server.compute.mac": "100 ns",
        "device.compute.message": "1 ms",
    }
    row = elm(settings | {"device.awake": "50 mW"}, mode=mode)
    assert (row["bytes_up"], row["bytes_down"]) == (21 + len("hidden") + 40, 21 + 400)
    parts = {
        "stack": 2e-3,
        "upload": 0.01 + (67 + 6 + 52) * 8 / 100e6,
        "server": 0.1e-3,
        "download": 0.01 + (421 + 4 + 52) * 8 / 100e6,
        "output": 0.4e-3,
    }
    assert {name: value for name, value in row["latency_parts_s"].items() if value} == approx(parts)
    assert means(row) == approx((sum(parts.values()), 2.4e-3 + 0.05 * sum(parts.values())))


def test_inferences_wait_for_the_phone(elm, mode):
    row = elm(
        {"workload.interval": "1 ms", "workload.warmup": 0, "workload.inferences": 101}, mode=mode
    )
    assert row["latency_parts_s"]["queue"] == approx(50 * 0.4e-3)
    assert row["energy_j"]["mean"] == approx(1.4e-3)


@pytest.mark.parametrize(
    ("kind", "tls", "trips"),
    [
        ("tcp", False, 2),
        ("http", False, 2),
        ("http", True, 3),
        ("websocket", False, 3),
        ("websocket", True, 4),
    ],
)
def test_a_new_connection_costs_its_round_trips(exchange, mode, kind, tls, trips):
    settings = {
        "transport.kind": kind,
        "transport.tls": tls,
        "transport.tls_work": "0 s",
        "link.up": "1000 Gbit/s",
        "link.down": "1000 Gbit/s",
    }
    assert means(exchange(settings | {"transport.connection": "new"}, mode=mode))[0] == approx(
        trips * 0.02, 1e-4
    )
    assert means(exchange(settings, mode=mode))[0] == approx(0.02, 1e-4)


def test_a_handshake_to_the_byte(exchange):
    """SYN, SYN-ACK and ACK; and a new connection acknowledges the request at once, ahead of the reply."""
    assert means(exchange({"transport.connection": "new"}))[0] == approx(
        0.02 + (60 + 60 + 52 + 52) * 1e-6 + TRIP_S
    )


@pytest.mark.parametrize("inferences", [1, 3, 100])
def test_lte_pays_a_whole_promotion_and_tail_every_30_s(exchange, mode, inferences):
    row = exchange(
        {"workload.interval": "30 s", "workload.inferences": inferences}, link=LTE, mode=mode
    )
    assert means(row) == approx((0.26 + TRIP_S, 0.26 * 1.21 + LTE_ACTIVE_J + (0.02 + 10.1) * 1.06))
    assert row["latency_parts_s"]["wake"] == approx(0.26)
    assert row["energy_parts_j"]["radio_promotion"] == approx(0.26 * 1.21)


@pytest.mark.parametrize("inferences", [1, 3, 500])
def test_lte_shares_one_tail_among_ten_a_second(exchange, mode, inferences):
    settings = {
        "workload.interval": "100 ms",
        "workload.warmup": 5,
        "workload.inferences": inferences,
    }
    assert means(exchange(settings, link=LTE, mode=mode)) == approx(
        (TRIP_S, LTE_ACTIVE_J + 0.0985 * 1.06)
    )


def test_an_awake_lte_radio_adds_only_the_transfer(exchange, mode):
    link, added_j = LTE | {"background": "awake"}, LTE_ACTIVE_J - 0.0015 * 1.06
    assert means(exchange({"workload.interval": "30 s"}, link=link, mode=mode)) == approx(
        (TRIP_S, added_j)
    )
    assert means(exchange({"energy": "total"}, link=link, mode=mode))[1] == approx(added_j + 1.07)


@pytest.mark.parametrize(
    ("pause_s", "promoted", "tail_j"),
    [(0.5, 0, 0.5), (2, 0, 1.5), (5, 0, 2.2), (9, 1, 2.4), (60, 1, 2.4)],
)
def test_a_tail_of_several_states(exchange, mode, pause_s, promoted, tail_j):
    states = [("1 s", "1.1 W"), ("2 s", "0.6 W"), ("4 s", "0.2 W")]
    radio = {"sleep": "0.1 W", "tail": [{"time": time, "power": power} for time, power in states]}
    settings = {"workload.loop": "closed", "workload.interval": f"{pause_s} s"}
    parts = exchange(settings, link=LTE | {"radio": radio}, mode=mode)["energy_parts_j"]
    assert parts["radio_tail"] == approx(0.02 + tail_j)
    assert parts["radio_promotion"] == approx(promoted * 0.26 * 1.11)


@pytest.mark.parametrize(("interval", "awake_s"), [("1 s", WIFI_TRIP_S + 0.2), ("100 ms", 0.1)])
def test_wifi_listens_until_it_sleeps_or_is_used_again(exchange, mode, interval, awake_s):
    row = exchange({"workload.interval": interval}, link=WIFI, mode=mode)
    assert means(row) == approx((WIFI_TRIP_S, 0.4 * awake_s + WIFI_AIR_J))


@pytest.mark.parametrize("held", [{"power_save": False}, {"background": "awake"}])
def test_wifi_that_never_sleeps_adds_only_its_airtime(exchange, mode, held):
    assert means(exchange(link=WIFI | held, mode=mode)) == approx((WIFI_TRIP_S, WIFI_AIR_J))
    assert means(exchange({"energy": "total"}, link=WIFI | held, mode=mode))[1] == approx(
        WIFI_AIR_J + 0.51
    )


@pytest.mark.parametrize(
    ("server_s", "power_save", "wait_s"), [(0.17, True, 0), (0.19, True, 0.0512), (0.19, False, 0)]
)
def test_only_a_reply_to_a_sleeping_radio_waits_for_a_beacon(
    exchange, mode, server_s, power_save, wait_s
):
    settings = {"server.compute.message": f"{server_s / 2} s", "workload.inferences": 300}
    latency = exchange(settings, link=WIFI | {"power_save": power_save}, mode=mode)["latency_s"]
    assert latency["mean"] - WIFI_TRIP_S - server_s == approx(wait_s, abs=5e-4)
    assert latency["p99"] - WIFI_TRIP_S - server_s == approx(2 * wait_s, abs=2e-3)


def test_sending_never_waits_for_a_beacon(exchange):
    """On a long link the last connection's goodbye reaches a sleeping radio after the next request has left."""
    settings = {
        "transport.connection": "new",
        "workload.loop": "closed",
        "workload.interval": "0 s",
    }
    assert exchange(settings, link=WIFI | {"rtt": "400 ms"})["latency_parts_s"]["wake"] == 0


def test_cpu_and_radio_overlap_without_counting_twice(exchange, mode):
    """The tail runs on under the CPU's work, and a radio that never sleeps cannot use more than its time."""
    settings = {
        "device.compute.message": "10 ms",
        "workload.loop": "closed",
        "workload.interval": "0 s",
    }
    row = exchange(settings, link=LTE, mode=mode)
    assert means(row) == approx((TRIP_S + 0.02, 0.02 * 1.0 + LTE_ACTIVE_J + 0.04 * 1.06))


@pytest.mark.parametrize("inferences", [3, 200])
def test_the_queue_behind_the_warm_up_is_not_measured(exchange, mode, inferences):
    row = exchange(
        {"workload.interval": "33 ms", "workload.inferences": inferences}, link=LTE, mode=mode
    )
    assert (*means(row), row["latency_s"]["p99"]) == approx(
        (TRIP_S, LTE_ACTIVE_J + 0.0315 * 1.06, TRIP_S)
    )


def test_a_prediction_counts_the_beacons_inside_each_handshake(exchange):
    settings = {
        "link.rtt": "190 ms",
        "link.down": "1 Mbit/s",
        "transport.connection": "new",
        "transport.tls": True,
    }
    ours, theirs = (
        exchange(settings, link=WIFI, mode=mode) for mode in (profiler.predict, profiler.simulate)
    )
    assert ours["latency_s"]["p95"] == approx(theirs["latency_s"]["p95"])
    assert ours["latency_s"]["p95"] > 1.03 * ours["latency_s"]["mean"]


def test_inferences_that_a_dead_battery_never_began_do_not_thin_the_bytes(exchange):
    results = exchange(
        {"device": "nexus6", "workload.interval": "1 h", "workload.inferences": 900}, whole=True
    )
    assert results.rows[0]["failures"]["battery"] > 100
    assert results.rows[0]["bytes_up"] == 948
    assert "never charged" in results.notes[0]
