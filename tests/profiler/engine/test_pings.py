"""Pings on a kept websocket."""

import pytest
from pytest import approx

import profiler
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED

LTE = {"base": "lte-2011", "rtt": "20 ms"}
WAKING_J = 0.26 * 1.21 + (0.02 + 10.1) * 1.06
PINGING = {"transport.kind": "websocket", "transport.ping": "20 s", "workload.interval": "60 s"}


@pytest.mark.parametrize("mode", [profiler.simulate, profiler.predict])
def test_two_of_three_pings_a_minute_wake_an_lte_radio(exchange, mode):
    row = exchange(PINGING, link=LTE, mode=mode)
    assert row["energy_j"]["mean"] == approx(3 * WAKING_J, 0.01)
    assert row["energy_parts_j"]["radio_promotion"] == approx(3 * 0.26 * 1.21)


def test_pings_within_the_tail_keep_the_radio_up_and_spare_the_promotion(exchange):
    row = exchange(PINGING | {"transport.ping": "7 s"}, link=LTE)
    assert row["energy_j"]["mean"] == approx(60 * 1.06, 0.001)
    assert row["latency_s"]["mean"] < 0.03


@pytest.mark.parametrize("other", [{"transport.kind": "http"}, {"transport.connection": "new"}])
def test_only_a_kept_websocket_has_them(exchange, other):
    assert exchange(PINGING | other, link=LTE) == exchange(
        PINGING | other | {"transport.ping": None}, link=LTE
    )


def test_a_timeline_holds_their_energy():
    scenario, taken = (
        profiler.load_scenario({"link": LTE, "model": {"kind": "exchange"}}, PINGING),
        [],
    )
    replay(models_of(scenario).setup(0, PRICED), "server", taken.append)
    assert [sum(pulse.joules for pulse in one.pulses) for one in taken] == approx(
        [one.energy_j for one in taken]
    )


@pytest.mark.slow
def test_a_measured_run_charges_them(exchange):
    radio = {
        "promotion": {"time": "1 ms", "power": "1 W"},
        "tail": [{"time": "1 ms", "power": "1 W"}],
    }
    quick = PINGING | {
        "transport.ping": "50 ms",
        "workload.interval": "300 ms",
        "workload.inferences": 3,
    }
    row = exchange(quick, link=LTE | {"rtt": "0 ms", "radio": radio}, mode=profiler.measure)
    assert row["energy_parts_j"]["radio_promotion"] > 4e-3  # an exchange alone has two at most


def test_too_many_are_refused(exchange):
    with pytest.raises(profiler.InputError, match=r"transport\.ping: must be at least 10 ms"):
        exchange(PINGING | {"transport.ping": "1 us"})
