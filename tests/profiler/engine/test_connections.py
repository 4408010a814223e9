"""What it costs to open a connection, and when one must be opened, against sums by hand."""

import random

import pytest

import profiler

RTT_S = 0.1
TLS_WORK_S = 0.036
FAST = {"base": "wired", "rtt": "100 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"}
TEN = {"server.distance": None, "transport.kind": "http", "workload.inferences": 10}


@pytest.fixture(params=[profiler.simulate, profiler.predict])
def connecting_s(request, exchange):
    """The mean time that an inference takes beyond its own round trip."""

    def run(settings):
        row = exchange(TEN | settings, link=FAST, mode=request.param)
        return pytest.approx(row["latency_s"]["mean"] - RTT_S, abs=1e-5)

    return run


@pytest.mark.parametrize(
    ("settings", "round_trips", "has_tls"),
    [
        ({}, 3, True),  # the lookup, TCP and TLS
        ({"server.distance": "edge"}, 3, True),
        ({"transport.kind": "websocket"}, 4, True),
        ({"transport.tls": False}, 2, False),
        ({"transport.kind": "tcp"}, 2, False),
        ({"server.distance": "local"}, 1, False),
        ({"server.distance": "local", "transport.tls": True}, 2, True),
    ],
)
def test_the_first_connection(connecting_s, settings, round_trips, has_tls):
    first = {"workload.warmup": 0, "workload.inferences": 1}
    assert connecting_s(first | settings) == round_trips * RTT_S + has_tls * TLS_WORK_S


@pytest.mark.parametrize(
    ("settings", "openings", "lookups"),
    [
        ({"workload.interval": "60 s"}, 0, 0),
        ({"workload.interval": "10 min"}, 10, 10),
        ({"workload.interval": "2 min"}, 10, 3),  # at 6, 12 and 18 minutes
        ({"workload.interval": "2 min", "transport.dns_ttl": "1 h"}, 10, 0),
        ({"workload.interval": "6 s", "transport.idle_timeout": "5 s"}, 10, 0),
        # An inference that has had to connect ends so late that the next finds the connection open.
        ({"workload.interval": "5.2 s", "transport.idle_timeout": "5 s"}, 5, 0),
        ({"workload.interval": "10 min", "server.distance": "local"}, 0, 0),
        ({"workload.interval": "40 s", "transport.connection": "new"}, 10, 1),
    ],
)
def test_a_pause_costs_a_connection_and_a_longer_one_a_lookup(
    connecting_s, settings, openings, lookups
):
    assert connecting_s(settings) == (openings * (2 * RTT_S + TLS_WORK_S) + lookups * RTT_S) / 10


@pytest.mark.parametrize(("ping", "opens"), [("20 s", False), ("60 s", False), ("61 s", True)])
def test_pings_keep_a_connection_open_if_they_come_in_time(connecting_s, ping, opens):
    settings = {"transport.kind": "websocket", "transport.ping": ping, "workload.interval": "601 s"}
    assert connecting_s(settings) == opens * (4 * RTT_S + TLS_WORK_S)


def test_a_lookup_that_gets_no_answer_times_out(exchange):
    row = exchange(TEN | {"link.loss": "100 %", "workload.inferences": 2})
    assert row["completed"] == 0


@pytest.mark.parametrize("seed", range(40))
def test_predict_agrees_with_run(exchange, seed):
    pick = random.Random(seed).choice
    settings = {
        "link.vary": False,
        "server.distance": "region",
        "model.request": pick(["1 kB", "200 kB"]),
        "transport.kind": pick(["http", "websocket", "tcp"]),
        "transport.connection": pick(["keep", "keep", "new"]),
        "transport.dns_ttl": pick(["0 s", "20 s", "5 min"]),
        "workload.interval": pick(["0.3 s", "5 s", "60.1 s", "60.5 s", "100 s", "300.2 s", "1 h"]),
        "workload.loop": pick(["open", "closed"]),
        "workload.warmup": pick([0, 1, 2]),
    }
    link = pick(["wired", "wifi", "lte", "5g", "5g-mmwave"])
    ran = exchange(settings, link=link)
    predicted = exchange(settings, link=link, mode=profiler.predict)
    for metric in ("latency_s", "energy_j"):
        assert predicted[metric]["mean"] == pytest.approx(ran[metric]["mean"], rel=1e-3)
