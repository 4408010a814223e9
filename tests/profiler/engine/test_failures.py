"""Links that change or break: what is counted, and what is charged."""

import pytest
from pytest import approx

TRIP_S = 0.0215
DEAD = {"link.loss": "100 %", "transport.timeout": "100 ms", "strategies": ["split"]}


@pytest.mark.parametrize("link", ["wifi", "5g"])
@pytest.mark.parametrize("kind", ["tcp", "websocket", "http"])
@pytest.mark.parametrize("connection", ["keep", "new"])
@pytest.mark.parametrize(
    "fault",
    [{"loss": "100 %"}, {"outages": [{"at": "0.9 s", "duration": "1000 h"}]}],
    ids=["never up", "down after the warm-up"],
)
def test_a_link_that_loses_everything_ends_in_counted_failures(
    exchange, link, kind, connection, fault
):
    settings = {"transport.kind": kind, "transport.connection": connection, "transport.retries": 1}
    settings |= {
        "workload.phones": 2,
        "workload.loop": "closed",
        "workload.interval": "1 s",
        "workload.warmup": 2,
    }
    results = exchange(settings, link={"base": link} | fault, whole=True)
    (row,) = results.rows
    assert (row["completed"], row["failures"], row["timeouts"]) == (0, {"timeout": 40}, 80)
    assert row["latency_s"]["mean"] is row["energy_j"]["mean"] is None
    assert results.verdicts[0]["latency"]["winner"] == "none"
    assert "NaN" not in results.to_json()


def test_retries_backoff_and_fall_back_are_charged(elm):
    settings = {
        "transport.retries": 2,
        "transport.backoff": "50 ms",
        "transport.fallback": "device",
    }
    row = elm(DEAD | settings | {"device.awake": "100 mW", "device.compute.message": "1 ms"})
    parts = {"timeout": 0.3, "sleep": 0.05 + 0.1, "hidden": 1e-3, "output": 0.4e-3}
    assert {name: value for name, value in row["latency_parts_s"].items() if value} == approx(parts)
    assert row["energy_j"]["mean"] == approx(3e-3 + 1.4e-3 + 0.1 * 0.4514)
    assert (row["completed"], row["timeouts"], row["fallbacks"]) == (20, 60, 20)


def test_a_vain_attempt_wakes_the_radio(elm):
    settings = {
        "transport.timeout": "500 ms",
        "transport.fallback": "device",
        "workload.interval": "30 s",
    }
    parts = elm(DEAD | settings, link="lte-2011")["energy_parts_j"]
    assert (parts["radio_promotion"], parts["radio_tail"]) == approx((0.26 * 1.21, 10.1 * 1.06))


@pytest.mark.parametrize("server_s", [0.085, 0.3], ids=["late on the way", "late at the server"])
def test_a_late_reply_is_dropped_but_charged(elm, server_s):
    settings = {
        "strategies": ["split"],
        "transport.fallback": "device",
        "device.compute.message": "1 ms",
    }
    settings |= {"server.compute.message": f"{server_s / 2} s", "workload.warmup": 2}
    waited, gave_up = (
        elm(settings | {"transport.timeout": timeout}, link="lte-2011")
        for timeout in ("1 s", "100 ms")
    )
    assert (gave_up["fallbacks"], gave_up["latency_s"]["mean"]) == (20, approx(0.1014))
    assert gave_up["bytes_down"] == waited["bytes_down"] == 421
    assert gave_up["energy_j"]["mean"] == approx(
        waited["energy_j"]["mean"] + 1e-3
    )  # its own hidden layer


def test_failures_are_paid_for_by_the_inferences_that_complete(exchange):
    outages = [{"at": "1.9 s", "duration": "150 ms", "every": "2 s"}]
    row = exchange({"link.outages": outages, "transport.timeout": "100 ms", "device.awake": "1 W"})
    assert (row["completed"], row["failed"]) == (10, 10)
    assert row["energy_j"]["mean"] == approx(TRIP_S + 0.1)


def test_tcp_rides_out_an_outage(exchange):
    """A probe and then doubling timeouts, each of a round trip and 200 ms: the fourth try is the first after 1 s."""
    row = exchange(
        {"link.outages": [{"at": "0.9 s", "duration": "1.1 s"}], "workload.inferences": 1}
    )
    assert row["latency_s"]["mean"] == approx(0.22 * (1 + 1 + 2 + 4) + TRIP_S, 0.01)


def test_a_lost_syn_is_sent_again_after_a_second(exchange):
    settings = {
        "link.outages": [{"at": "0 s", "duration": "0.5 s"}],
        "workload.warmup": 0,
        "workload.inferences": 1,
    }
    assert exchange(settings)["latency_parts_s"]["connect"] == approx(1.02012)


def test_a_connection_that_tcp_gave_up_is_opened_again(exchange):
    settings = {
        "link.outages": [{"at": "50 s", "duration": "2000 s"}],
        "workload.interval": "100 s",
    }
    row = exchange(settings | {"workload.inferences": 30})
    assert (row["failed"], row["completed"]) == (20, 10)


def test_a_request_between_retransmissions_pays_its_promotion(elm):
    """The abandoned connection's later tries are booked far ahead; the radio still sleeps in between."""
    link = {
        "base": "lte-2011",
        "outages": [{"at": "20 s", "duration": "1 h"}],
        "radio": {"tail": [{"time": "1 s", "power": "1 W"}]},
    }
    settings = {"strategies": ["split"], "transport.kind": "http", "transport.fallback": "device"}
    row = elm(
        settings
        | {"transport.timeout": "1 s", "workload.interval": "35 s", "workload.inferences": 5},
        link=link,
    )
    assert row["energy_parts_j"]["radio_promotion"] == approx(0.26 * 1.21)


def test_jitter_keeps_the_mean_and_has_its_spread(exchange):
    latency = exchange({"link.jitter": "2 ms", "workload.inferences": 3000})["latency_s"]
    assert latency["mean"] == approx(TRIP_S, abs=1e-4)
    assert latency["p95"] - latency["mean"] == approx(1.7 * 0.002, 0.07)


def test_loss_costs_a_timeout_as_often_as_it_strikes(exchange, no_draws):
    settings = {"link.loss": "2 %", "workload.inferences": 5000, "require.latency_p95": "100 ms"}
    row = exchange(settings)
    assert row["missed_deadline"] == approx(1 - 0.98**2, 0.15)
    # The timeout is just over 220 ms: that is 56 ticks of 4 ms, and it runs half a tick late.
    assert (row["latency_s"]["p50"], row["latency_s"]["p99"]) == approx(
        (TRIP_S, TRIP_S + 0.226), 0.02
    )


def test_a_trace_takes_the_place_of_the_rate(exchange, tmp_path):
    (trace := tmp_path / "up.txt").write_text("0 0.8\n1 0\n")
    settings = {"link.trace.up": str(trace), "workload.inferences": 1}
    assert exchange(settings | {"workload.interval": "2.5 s"})["latency_s"]["mean"] == approx(
        0.0305
    )
    assert exchange(settings | {"workload.interval": "3.5 s"})["latency_s"]["mean"] == approx(
        0.5305
    )


def test_replications_start_a_trace_at_different_offsets(exchange, tmp_path):
    (trace := tmp_path / "up.txt").write_text("0 8\n10 0.8\n")
    settings = {"link.trace.up": str(trace), "workload.inferences": 5}
    assert exchange(settings)["latency_s"]["mean"] == approx(TRIP_S)
    assert exchange(settings | {"workload.replications": 2})["latency_s"]["mean"] == approx(
        TRIP_S + 0.009 / 2
    )


@pytest.mark.parametrize("name", ["ATT-LTE-driving-2016", "Verizon-LTE-short"])
def test_a_long_upload_gets_most_of_a_real_trace(exchange, shared, name):
    path = shared / "reference" / "traces" / name
    ticks = path.with_suffix(".up").read_text().split()
    settings = {
        "link.trace.up": f"{path}.up",
        "link.trace.down": f"{path}.down",
        "transport.timeout": "1 h",
    }
    row = exchange(
        settings | {"model.request": f"{len(ticks) * 1448 * 3} B", "workload.inferences": 1},
        link="lte-2011",
    )
    assert 0.99 < row["latency_parts_s"]["upload"] / (3 * int(ticks[-1]) / 1000) < 1.25
