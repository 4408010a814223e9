import pytest

import profiler

PIPE = {"version": 1, "rtt": "50 ms", "up": "10 Mbit/s", "down": "10 Mbit/s"}
WAITING = PIPE | {"upload_wait": {"above": "14 kB", "round_trips": 1.5}}


def latency_s(link, request, reply="1 kB"):
    document = {
        "device": "ideal",
        "server": "ideal",
        "link": link,
        "model": {"kind": "exchange", "request": request, "reply": reply},
        "transport": {"kind": "tcp"},
        "workload": {"interval": "2 s", "inferences": 20},
    }
    (row,) = profiler.predict(profiler.load_scenario(document)).rows
    return row["latency_s"]["mean"]


@pytest.mark.parametrize("request_size", ["15 kB", "500 kB"])
@pytest.mark.parametrize("rtt_s", [0.02, 0.1])
def test_a_large_request_waits_for_its_round_trips_whatever_its_size(request_size, rtt_s):
    rtt = {"rtt": f"{rtt_s} s"}
    added_s = latency_s(WAITING | rtt, request_size) - latency_s(PIPE | rtt, request_size)
    assert added_s == pytest.approx(1.5 * rtt_s)


def test_a_small_request_and_a_large_reply_do_not_wait():
    assert latency_s(WAITING, "13 kB", "500 kB") == latency_s(PIPE, "13 kB", "500 kB")
