"""`link.vary`. The exchange sends 1,000 bytes up in 1 ms and gets 500 back in 0.5 ms."""

import pytest

import profiler
from devices.network.variation import Course
from profiler.analysis.unknowns import unknowns_of
from profiler.base.errors import InputError
from profiler.engine.hosts.world import World
from profiler.engine.workload import Seat

WIDE = {"p10": 0.5, "p90": 2, "p99": 4}
ON = {"link.vary": True}
OFF = {"link.vary": False}
RADIO = {
    "promotion": {"time": "0 s", "power": "0 W"},
    "active": "2 W",
    "tail": [{"time": "0 s", "power": "0 W"}],
}


def varying(*quantities):
    return ON | {"link.spread": dict.fromkeys(quantities, WIDE)}


def test_the_stated_rtt_is_the_median_and_p95_follows_the_spread(exchange):
    latency = exchange(varying("rtt") | {"workload.inferences": 4000})["latency_s"]
    assert latency["p50"] == pytest.approx(0.0215, rel=0.04)
    # In normal scores p95 lies 0.348 of the way from p90 to p99.
    assert latency["p95"] == pytest.approx(0.02 * 2 * 2**0.348 + 0.0015, rel=0.07)


def test_a_slow_moment_lengthens_the_burst_and_its_energy(exchange, monkeypatch):
    settings = {"link.radio": RADIO, "device": "ideal"}
    steady = exchange(settings)
    monkeypatch.setattr(Course, "in_step", lambda *_: 0.25)
    slow = exchange(settings | varying("up"))
    assert slow["latency_s"]["mean"] == pytest.approx(0.004 + 0.02 + 0.0005)
    assert slow["energy_j"]["mean"] - steady["energy_j"]["mean"] == pytest.approx(2 * 0.003)


def test_each_seed_phone_and_replication_has_its_own_link_whatever_the_strategy():
    def state(seat, settings):
        world = World(profiler.load_scenario({"link": "lte"}, ON | settings), evaluate=False)
        return world.network_of(seat, None).routes[0].forward.finish_s(5, 1e6)

    first = state(Seat(0, 0), {})
    assert state(Seat(0, 0), {"strategies": ["server"], "link.loss": "1 %"}) == first
    others = {state(Seat(0, 1), {}), state(Seat(1, 0), {}), state(Seat(0, 0), {"seed": 2})}
    assert len(others | {first}) == 4


def test_jitter_and_loss_come_on_top(exchange):
    settings = varying("rtt", "up", "down") | {"workload.inferences": 300, "workload.phones": 2}
    plain = exchange(settings)["latency_s"]
    assert exchange(settings | {"link.jitter": "30 ms"})["latency_s"]["p95"] > 1.2 * plain["p95"]
    assert exchange(settings | {"link.loss": "5 %"})["latency_s"]["p99"] > 0.2 > plain["p99"]


def test_a_trace_is_played_as_it_is(exchange, tmp_path):
    trace = tmp_path / "up.trace"
    trace.write_text("0 4\n")
    results = exchange(varying("up") | {"link.trace.up": str(trace)}, whole=True)
    assert results.rows[0]["latency_s"]["p99"] == pytest.approx(0.002 + 0.02 + 0.0005)
    assert any("link.trace.up is played as it is" in note for note in results.notes)


def test_predict_simulates_unless_the_switch_is_off(exchange):
    assert "simulated_because" not in exchange(OFF, link="lte", mode=profiler.predict)
    predicted = exchange(link="lte", mode=profiler.predict)
    assert "link.vary" in predicted["simulated_because"]
    assert predicted["latency_s"] == exchange(ON, link="lte")["latency_s"]


@pytest.mark.parametrize("link", ["lte-2011", "wifi", "wired"])
def test_a_link_with_no_spread_is_steady_and_says_so(exchange, link):
    results = exchange(ON, link=link, whole=True)
    assert results.rows[0]["latency_s"] == exchange(OFF, link=link)["latency_s"]
    assert "link.vary has no effect, since the link has no spread to vary by." in results.warnings


def test_percentiles_must_rise(exchange):
    with pytest.raises(InputError, match=r"link\.spread\.rtt: p90 .9. cannot be above p99"):
        exchange({"link.spread.rtt.p90": 9}, link="lte")


def test_only_a_steady_result_that_is_judged_on_p95_mentions_the_switch(exchange, elm):
    def mentions(run, settings, link="lte"):
        notes = run(settings, link=link, whole=True).notes
        return any("--set link.vary=true" in note for note in notes)

    judged = OFF | {"require.latency_p95": "1 s"}
    assert mentions(exchange, judged)
    assert not mentions(exchange, OFF)
    assert not mentions(exchange, judged | ON)
    assert not mentions(exchange, judged, link="lte-2011")
    assert not mentions(elm, judged)


def test_a_run_of_few_spells_says_how_many_replications_it_needs(exchange):
    # 20 s hold 1 + 20 / 5 spells, and 100 are wanted.
    settings = ON | {"link.spread.up": WIDE | {"lasts": "5 s"}}
    assert "workload.replications=20 " in exchange(settings, whole=True).notes[0]
    enough = exchange(settings | {"workload.replications": 20}, whole=True)
    assert enough.notes == enough.warnings


def test_the_spread_is_in_doubt_only_while_it_is_used():
    def paths(settings):
        scenario = profiler.load_scenario({"link": "lte", "model": {"kind": "exchange"}}, settings)
        row = profiler.predict(scenario).rows[-1]
        return {leaf.path for unknown in unknowns_of(scenario, row, {}) for leaf in unknown.leaves}

    assert "link.spread.rtt.p90" in paths({}) - paths(OFF)


@pytest.mark.slow
def test_measure_says_that_it_does_not_vary_the_link(exchange):
    settings = ON | {"workload.inferences": 2, "workload.interval": "10 ms"}
    results = exchange(settings, link="lte", mode=profiler.measure, whole=True)
    assert any("link.vary has no effect" in note for note in results.notes)
