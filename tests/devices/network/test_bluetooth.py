"""Bluetooth LE, against published rates, sums by hand, and a model that plays every packet."""

import csv
import json
import math
from random import Random

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.analysis.unused_settings import unused_settings
from profiler.scenario.segments import segments_of

pytestmark = pytest.mark.usefixtures("no_draws")

MODES = [profiler.simulate, profiler.predict]
BARE = [
    *("device=ideal", "server=ideal", "link=ble", "strategies=[server]"),
    "model={kind: exchange, request: 1100 B, reply: 30 B}",
]
LONE = ["workload={inferences: 1, warmup: 0, interval: 3 s}"]


def load(*settings):
    return profiler.load_scenario("", [*BARE, *settings])


def row_of(*settings, mode=profiler.simulate):
    (row,) = mode(load(*settings), jobs=1).rows
    return row


def bulk_bps(*settings):
    row = row_of(*LONE, "model.request=1MB", "transport.timeout=1h", *settings)
    return 8e6 / row["latency_parts_s"]["upload"]


@pytest.mark.parametrize("mode", MODES)
def test_a_lone_request_equals_a_sum_by_hand(mode):
    # 1,100 B are four packets of 244 B and one of 124 B, which goes in the second event. On 2M a
    # byte takes 4 us, and a packet has 11 + 4 + 3 bytes more. The reply takes the third event.
    row = row_of(*LONE, mode=mode)
    assert row["latency_parts_s"]["upload"] == approx(0.015 + 0.030 + (124 + 18) * 4e-6)
    assert row["latency_s"]["mean"] == approx(0.015 + 0.060 + (30 + 18) * 4e-6)
    # Three of the packets follow another in their event, and add two empty packets and two gaps.
    up_s = (1100 + 5 * 7) * 4e-6 + 3 * 2 * (44e-6 + 150e-6)
    parts_j = row["energy_parts_j"]
    assert parts_j["radio_transmit"] == approx(up_s * 0.015)
    assert parts_j["radio_receive"] == approx((30 + 7) * 4e-6 * 0.015)
    assert parts_j["radio_connection"] == approx(100 * 15e-6)
    assert row["energy_j"]["mean"] == approx(sum(parts_j.values()))


def test_bulk_rates_between_boards_are_within_a_tenth_of_those_published(shared):
    with (shared / "reference/wearables/ble_throughput.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["interval_s"] == "0.05"]
    boards = [row for row in rows if row["central"].startswith("nRF")]
    assert len(boards) == 4
    for row in boards:
        link = f"link={{interval: 50 ms, phy: {row['phy']}, packets_per_event: null}}"
        assert bulk_bps(link) == approx(float(row["throughput_bit_per_s"]), rel=0.1)


def test_the_default_is_a_phones_rate():
    assert bulk_bps() == approx(4 * 244 * 8 / 0.030, rel=0.002)


@pytest.mark.parametrize("seed", range(12))
def test_a_message_arrives_when_its_packets_would_one_by_one(seed):
    random = Random(seed)
    interval_s = random.choice([0.0075, 0.015, 0.05])
    phy, empty_s, byte_s = random.choice([("1M", 80e-6, 8e-6), ("coded", 720e-6, 64e-6)])
    payload, most, size = random.randint(20, 244), random.randint(1, 30), random.randint(30, 9000)
    full_s = empty_s + (payload + 7) * byte_s + 150e-6
    event_s = time_s = interval_s / 2
    count = 0
    for sent in range(0, size, payload):
        if count == most or (count and time_s + 2 * full_s > event_s + interval_s):
            event_s += math.ceil((time_s - event_s) / interval_s) * interval_s
            time_s, count = event_s, 0
        arrival_s = time_s + empty_s + (min(payload, size - sent) + 7) * byte_s
        time_s = arrival_s + empty_s + 300e-6
        count += 1
    link = f"link={{interval: {interval_s} s, phy: {phy}, payload: {payload} B}}"
    row = row_of(*LONE, link, f"link.packets_per_event={most}", f"model.request={size}B")
    assert row["latency_parts_s"]["upload"] == approx(arrival_s)


@pytest.mark.parametrize("period", ["30ms", "60ms", "90ms", "3s"])
def test_the_wait_for_an_event_is_not_locked_to_the_workloads_period(period):
    workload = [f"workload.interval={period}", "workload.inferences=200", "workload.in_flight=4"]
    latency_s = row_of("model.request=100B", *workload)["latency_s"]
    assert latency_s["mean"] == approx(0.045, rel=0.04)
    assert latency_s["p95"] == approx(0.0585, rel=0.04)


def test_a_request_that_follows_a_reply_waits_for_the_next_event():
    row = row_of("model.request=100B", "workload={loop: closed, interval: 0 s}")
    assert row["latency_s"]["mean"] == approx(0.060)


def test_requests_in_flight_share_the_packets_of_each_event():
    workload = "workload={loop: closed, interval: 0 s, in_flight: 8, inferences: 800}"
    row = row_of("model.request=488B", workload)
    assert row["latency_s"]["mean"] == approx(8 / 2 * 0.030, rel=0.01)


@pytest.mark.parametrize("period", ["100ms", "120ms", "2s"])
def test_run_and_predict_agree(period):
    ran, predicted = (row_of(f"workload.interval={period}", mode=mode) for mode in MODES)
    assert predicted["mode"] == "predicted"
    for metric in ("latency_s", "energy_j"):
        assert predicted[metric]["mean"] == approx(ran[metric]["mean"])


def test_only_a_strategy_that_may_send_pays_for_the_connection():
    def connection_j(*settings):
        both = ["model={kind: elm, train: false}", "strategies=[device, server]"]
        rows = profiler.predict(load(*both, "workload.interval=3s", *settings), jobs=1).rows
        return [row["energy_parts_j"].get("radio_connection", 0) for row in rows]

    assert connection_j() == [0, approx(100 * 15e-6)]
    assert connection_j("link.interval=7.5ms") == [0, approx(400 * 15e-6)]
    assert connection_j("link.background=awake") == [0, 0]


def test_a_message_waits_out_an_outage_or_times_out():
    outage = "link.outages=[{at: 20 ms, duration: 1 s}]"
    assert row_of(*LONE, outage)["latency_s"]["mean"] == approx(1.035 + 0.030, abs=1e-3)
    assert row_of(*LONE, outage, "transport.timeout=0.5s")["failures"] == {"timeout": 1}
    at_every_event = "link.outages=[{at: 10 ms, duration: 10 ms, every: 30 ms}]"
    assert row_of(*LONE, at_every_event)["failures"] == {"timeout": 1}


def test_settings_of_the_internet_change_nothing_and_are_named():
    settings = [
        *("transport.kind=http", "transport.tls=true", "transport.connection=new"),
        *("transport.idle_timeout=1ms", "server.distance=region", "link.rtt=1s"),
        "transport.ping=1s",
    ]
    assert row_of(*settings) == row_of()
    notes = str(unused_settings(load(*settings), "run"))
    assert all(setting.partition("=")[0] in notes for setting in settings)


@pytest.mark.parametrize(
    ("written", "phy"),
    [("1m", "1M"), ("LE 2M PHY", "2M"), ("2", "2M"), ("Coded", "coded"), ("S=2", "coded-s2")],
)
def test_a_phy_may_be_spelt_in_the_usual_ways(written, phy):
    assert load(f"link.phy={written}").link.phy == phy


@pytest.mark.parametrize(
    "setting", ["link.interval=5ms", "link.phy=3M", "link.payload=512B", "link.loss=1%"]
)
def test_what_bluetooth_cannot_have_is_refused(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        load(setting)


def test_a_stored_scenario_opens_whole_and_follows_a_new_interval(tmp_path):
    stored = tmp_path / "stored.json"
    stored.write_text(json.dumps(load("link.phy=coded").to_dict()))
    assert profiler.load_scenario(stored).link.events == load("link.phy=coded").link.events
    assert profiler.load_scenario(stored, ["link.interval=1s"]).link.rtt_s == 1.5


def test_measure_refuses_it():
    with pytest.raises(InputError, match="cannot time Bluetooth"):
        profiler.measure(load())


def test_other_links_of_a_population_keep_their_distance():
    scenario = load("population.links={ble: 50 %, lte: 50 %}", "link.interval=50ms")
    rtts_s = {one.scenario.link.name: one.scenario.link.rtt_s for one in segments_of(scenario)}
    assert rtts_s == {"ble": approx(0.075), "lte": approx(0.070)}
