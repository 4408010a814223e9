"""Listening, DRX and paging, and whose power counts, against sums by hand."""

import pytest
from pytest import approx

import profiler
from tools.validation import radios

RADIO = {
    "promotion": {"time": "250 ms", "power": "1 W"},
    "active": "2 W",
    "tail": [{"time": "10 s", "power": "200 mW"}],
    "listening": {"time": "100 ms", "power": "500 mW"},
    "drx": {
        "short_cycle": "40 ms",
        "long_after": "400 ms",
        "long_cycle": "320 ms",
        "paging": "1280 ms",
    },
}
LINK = {"base": "wired", "rtt": "20 ms", "up": "8 Mbit/s", "down": "8 Mbit/s", "radio": RADIO}
MODES = [profiler.simulate, profiler.predict]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("server_s", "wait_s"), [(0.05, 0), (0.2, 0.02), (2, 0.16), (15, 0.64 + 0.25)]
)
def test_a_reply_waits_for_half_of_the_cycle_that_it_meets(exchange, mode, server_s, wait_s):
    settings = {
        "server.compute.message": f"{server_s / 2} s",
        "workload.interval": "1 min",
        "workload.inferences": 200,
    }
    parts_s = exchange(settings, link=LINK, mode=mode)["latency_parts_s"]
    assert parts_s["wake"] == approx(0.25)
    assert parts_s["download"] - 0.0105 == approx(wait_s, rel=0.01, abs=1e-9)


def test_a_radio_that_is_kept_awake_is_never_paged_but_still_has_its_cycle(exchange):
    settings = {"server.compute.message": "7.5 s", "workload.interval": "1 min"}
    settings["workload.inferences"] = 200
    row = exchange(settings, link=LINK | {"background": "awake"})
    assert row["latency_parts_s"]["download"] - 0.0105 == approx(0.16, rel=0.01)
    # Above the tail's 0.2 W: 1.5 ms of packets at 2 W, and twice 100 ms of listening at 0.5 W.
    assert row["energy_j"]["mean"] == approx(0.0015 * 1.8 + 0.2 * 0.3)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("interval_s", "joules"),
    [
        (0.05, 0.003 + 0.0485 * 0.5),
        (1, 0.003 + 0.12 * 0.5 + 0.8785 * 0.2),
        (60, 0.25 + 0.003 + 0.12 * 0.5 + 9.9 * 0.2),
    ],
)
def test_listening_is_the_first_part_of_the_tail(exchange, mode, interval_s, joules):
    settings = {"workload.interval": f"{interval_s} s", "workload.warmup": 20}
    assert exchange(settings, link=LINK, mode=mode)["energy_j"]["mean"] == approx(joules)


def test_listening_never_lengthens_a_tail_or_lowers_its_power(exchange):
    radio = RADIO | {"tail": [{"time": "50 ms", "power": "1 W"}]}
    row = exchange({"workload.interval": "1 min"}, link=LINK | {"radio": radio})
    assert row["energy_parts_j"]["radio_tail"] == approx(0.02 + 0.05)


@pytest.mark.parametrize(("includes_stack", "cpu_j"), [(False, 0.002), (True, 0)])
def test_the_work_on_the_traffic_is_charged_once(exchange, includes_stack, cpu_j):
    link = LINK | {"radio": RADIO | {"includes_stack": includes_stack}}
    row = exchange({"device.compute.message": "1 ms"}, link=link)
    assert row["latency_parts_s"]["stack"] == approx(0.002)
    assert row["energy_parts_j"].get("cpu", 0) == approx(cpu_j)


@pytest.mark.parametrize("link", radios.LINKS)
def test_a_lone_request_costs_its_promotion_transfer_and_tail(link):
    simulated_j, by_hand_j = radios.lone_request_j(link)
    assert simulated_j == approx(by_hand_j, rel=0.001)


def test_lte_2011_gives_what_lte_gave_in_the_first_release():
    row = radios.exchange({"base": "lte-2011", "rtt": "21 ms"}, "up", 1000, {"interval": "30 s"})
    assert row["energy_j"]["mean"] == approx(0.26 * 1.21 + 10.121 * 1.06, rel=0.001)


def test_a_weak_signal_raises_the_energy_of_each_bit():
    workload = {"interval": "1 min", "inferences": 2}
    near = {"rtt": "21 ms", "vary": False}
    links = ({"base": "lte", "up": "17 Mbit/s"} | near, {"base": "lte-poor"} | near)
    rows = [radios.exchange(link, "up", 1e6, workload) for link in links]
    weak_bps = profiler.load_scenario({"link": "lte-poor"}).link.up_bps
    usual_j, weak_j = (row["energy_parts_j"]["radio_transmit"] for row in rows)
    assert weak_j / usual_j == approx(17e6 / weak_bps, rel=0.1)
