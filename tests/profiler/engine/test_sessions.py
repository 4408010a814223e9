"""Sessions and dropped inputs, against sums by hand."""

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.report.run import Run
from profiler.report.verdicts import verdict_of

MODES = [profiler.simulate, profiler.predict]
CELL = {"capacity": "1000 mAh", "open_circuit": ["4 V"], "cutoff": "3 V"}  # 14,400 J
BURST = {"workload": {"interval": "1 s", "session": {"length": "20 s", "per_day": 5}}}


@pytest.mark.parametrize("mode", MODES)
def test_a_burst_on_lte_pays_one_promotion_and_its_whole_last_tail(exchange, mode):
    link = {"base": "lte", "vary": False, "rtt": "20 ms", "up": "8 Mbit/s", "down": "8 Mbit/s"}
    radio = profiler.load_scenario({"link": link}).link.radio
    row = exchange(BURST | {"device.battery": CELL}, link=link, mode=mode)
    (tail,) = radio.tail
    up_bits = 8 * (20 * 1000 + 60)  # the requests and a SYN
    down_bits = 8 * (20 * 500 + 60)
    active_s = (up_bits + down_bits) / 8e6
    # The radio is up from its promotion until the tail after the last reply, which is in by 19.0215 s.
    up_s = 19.0215 - radio.promotion.time_s + tail.time_s
    listening_s = 21 * 0.02 + 20 * radio.listening.time_s
    by_hand_j = (
        radio.promotion.time_s * radio.promotion.power_w
        + active_s * radio.active_w
        + up_bits * radio.up_j_per_bit
        + down_bits * radio.down_j_per_bit
        + listening_s * radio.listening.power_w
        + (up_s - active_s - listening_s) * tail.power_w
    )
    assert 20 * row["energy_j"]["mean"] == approx(by_hand_j, rel=1e-4)
    assert row["battery_per_day"] == approx(5 * by_hand_j / 14_400, rel=1e-4)
    assert 20 * row["latency_parts_s"]["wake"] == approx(radio.promotion.time_s)
    assert 20 * row["latency_parts_s"]["connect"] == approx(0.02, rel=0.01)


def test_a_cold_session_loads_the_model_once(elm):
    session = {"inferences": 10, "cold": True}
    row = elm({"workload.session": session, "workload.inferences": 25})
    assert row["completed"] == 30  # whole sessions
    assert 10 * row["latency_parts_s"]["load"] == approx(0.001 + 6000 / 1e6)
    assert "load" not in elm({"workload.session": {"inferences": 10}})["latency_parts_s"]


def test_constant_use_is_named_unless_there_are_sessions(elm):
    def is_named(settings):
        notes = elm(settings | {"device.battery": CELL}, whole=True).notes
        return any("constant use" in note for note in notes)

    assert (is_named({}), is_named(BURST)) == (True, False)


# Each inference takes 250 ms at 1 W, and an input comes every 100 ms.
SLOW = {
    "device.compute.mac": f"{0.25 / 1400} s",
    "workload": {"interval": "100 ms", "inferences": 300},
}


@pytest.mark.parametrize("mode", MODES)
def test_drop_skips_the_inputs_that_find_the_phone_busy(elm, mode):
    row = elm(SLOW | {"workload.when_busy": "drop", "require.dropped": "50 %"}, mode=mode)
    assert (row["completed"], row["dropped"], row["failed"]) == (100, 200, 0)
    assert (row["latency_s"]["p99"], row["energy_j"]["mean"]) == approx((0.25, 0.25))
    assert (row["achieved_per_s"], row["load"]["phone"]) == approx((1 / 0.3, 0.25 / 0.3))
    assert (row["problems"], row["unmet"]) == ([], ["dropped"])


def test_latest_keeps_the_phone_busy_with_the_newest_input(elm):
    row = elm(SLOW | {"workload.when_busy": "latest", "workload.interval": "110 ms"})
    assert row["completed"] + row["dropped"] == 300
    assert row["achieved_per_s"] == approx(4, rel=0.02)
    assert 0.25 < row["latency_s"]["mean"] < row["latency_s"]["p99"] < 0.36
    assert not row["problems"]


def test_random_inputs_are_dropped_as_by_erlangs_loss_formula(elm):
    workload = {
        "when_busy": "drop",
        "arrivals": "poisson",
        "interval": "250 ms",
        "inferences": 4000,
    }
    assert elm(SLOW | {"workload": workload})["dropped_share"] == approx(0.5, abs=0.02)


def test_a_verdict_names_what_a_strategy_drops(elm):
    results = elm(SLOW | {"workload.when_busy": "drop"}, whole=True)
    run = Run(results, "busy")
    lines = verdict_of(run, run.answers[0])
    assert "device drops 66.7% of the inputs, and answers 3.33 a second." in lines


@pytest.mark.parametrize("link", ["wifi", "lte"])
def test_a_fleet_has_sessions_with_pings_and_late_replies(exchange, link):
    workload = {
        "phones": 4,
        "arrivals": "poisson",
        "session": {"inferences": 5},
        "when_busy": "latest",
    }
    transport = {"kind": "websocket", "ping": "2 s", "timeout": "1 s"}
    settings = {"workload": workload, "transport": transport, "server.compute.message": "0.2 s"}
    row = exchange(settings, link=link)
    assert row["completed"] + row["failed"] + row["dropped"] == 4 * 20


@pytest.mark.parametrize(
    ("workload", "message"),
    [
        ({"session": {"per_day": 3}}, "either its `length` or its `inferences`"),
        ({"session": {"length": "2 h", "per_day": 13}}, "26 hours a day"),
        ({"session": {"length": "1 min"}, "loop": "closed"}, "closed loop has no set pace"),
    ],
)
def test_mistakes(workload, message):
    with pytest.raises(InputError, match=message):
        profiler.load_scenario({"workload": workload})
