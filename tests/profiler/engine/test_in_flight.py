"""Several inferences under way at once, against sums by hand and seeded properties."""

import json
import shlex
from itertools import pairwise
from random import Random

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.engine.rows.totals import row_of
from profiler.engine.simulation import simulated
from profiler.engine.timeline import replay
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tests.profiler.engine import test_language, test_policies
from tests.profiler.engine.conftest import SMALL_EXCHANGE

pytestmark = pytest.mark.usefixtures("no_draws")

MODES = [profiler.simulate, profiler.predict]
TWO_MODELS = test_policies.BASE
SMALL_BATTERY = {"capacity": "0.05 mAh", "open_circuit": ["4 V", "3.5 V"], "cutoff": "3 V"}
TRIP_S = 0.0215
"""Of the small exchange: 1 ms up, 0.5 ms down, and the round trip."""


def workload(**values):
    return {f"workload.{key}": value for key, value in values.items()}


def row_in(document, settings, mode=profiler.simulate):
    (row,) = mode(profiler.load_scenario(document, settings)).rows
    return row


def setup_in(document, settings):
    return models_of(profiler.load_scenario(document, settings)).setup(0, PRICED)


def inferences_in(document, strategy, settings):
    taken = []
    replay(setup_in(document, settings), strategy, taken.append)
    return taken


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("places", "dropped"), [(1, 20), (2, 10), (3, 0)])
def test_an_input_is_dropped_only_when_every_place_is_taken(exchange, mode, places, dropped):
    settings = workload(interval="8 ms", inferences=30, when_busy="drop", in_flight=places)
    row = exchange(settings, mode=mode)
    assert (row["dropped"], row["completed"]) == (dropped, 30 - dropped)
    assert row["latency_s"]["mean"] == approx(TRIP_S, rel=0.01)


def test_the_latest_input_takes_the_first_place_that_is_left():
    settings = workload(interval="5 ms", inferences=7, when_busy="latest", in_flight=2)
    taken = inferences_in(SMALL_EXCHANGE, "server", settings)
    zero_s = taken[0].arrival_s
    assert [one.number for one in taken] == [0, 1, 4, 5, 6]
    starts_s = [0, 0.005, TRIP_S, 0.005 + TRIP_S, 2 * TRIP_S]
    assert [one.start_s - zero_s for one in taken] == approx(starts_s, rel=0.01)


@pytest.mark.parametrize("mode", MODES)
def test_a_queue_grows_only_if_the_places_are_too_few(exchange, mode):
    rows = [exchange(workload(interval="8 ms", in_flight=n), mode=mode) for n in (2, 3)]
    assert [row["load"]["phone"] for row in rows] == approx([TRIP_S / 0.016, TRIP_S / 0.024], 0.01)
    assert [row["overloaded"] for row in rows] == [True, False]


@pytest.mark.parametrize("kind", ["tcp", "http"])
def test_requests_share_the_rate_of_the_link_on_any_number_of_connections(kind):
    slow = {"link.up": "0.4 Mbit/s", "transport.kind": kind}
    settings = slow | workload(loop="closed", interval=0, inferences=40, warmup=8, in_flight=4)
    alone_s = row_in(SMALL_EXCHANGE, slow)["latency_parts_s"]["upload"] - 0.01
    taken = inferences_in(SMALL_EXCHANGE, "server", settings)
    assert [one.latency_s for one in taken[8:]] == approx([4 * alone_s] * 32, rel=0.02)


def test_a_full_uplink_is_overload_however_many_places_there_are(exchange):
    row = exchange({"link.up": "0.4 Mbit/s"} | workload(interval="19 ms", in_flight=200))
    assert row["load"]["phone"] == approx(20 / 19, rel=0.01)
    assert row["overloaded"]


@pytest.mark.parametrize(("kind", "overloaded"), [("websocket", True), ("http", False)])
def test_a_server_answers_one_connection_in_order(kind, overloaded):
    settings = {"strategies": ["server"], "transport.kind": kind, "server.workers": 4}
    row = row_in(TWO_MODELS, settings | workload(interval="8 ms", in_flight=99))
    assert row["overloaded"] == overloaded


@pytest.mark.parametrize("mode", MODES)
def test_the_phone_alone_gains_nothing(mode):
    settings = {"strategies": ["device"]} | workload(interval="190 ms", inferences=20, warmup=0)
    one, many = (row_in(TWO_MODELS, settings | workload(in_flight=n), mode) for n in (1, 8))
    assert many["latency_s"]["mean"] == approx(0.2 + 0.01 * 9.5)
    assert many["latency_parts_s"] == approx(one["latency_parts_s"])
    assert many["energy_j"]["mean"] == approx(0.2)
    assert many["overloaded"]


def test_the_phone_is_awake_and_its_radio_listens_once_for_all(exchange):
    radio = {
        "promotion": {"time": "0 s", "power": "0 W"},
        "active": "1 W",
        "tail": [{"time": "10 s", "power": "1 W"}],
    }
    settings = {"device.awake": "500 mW", "link.radio": radio}
    row = exchange(settings | workload(interval="8 ms", inferences=100, in_flight=3))
    lasts_s = 99 * 0.008 + TRIP_S
    assert row["energy_j"]["mean"] == approx(1.5 * lasts_s / 100, rel=1e-3)


def test_a_closed_loop_keeps_every_place_going():
    settings = workload(loop="closed", interval="10 ms", inferences=30, in_flight=3)
    starts_s = [one.start_s for one in inferences_in(SMALL_EXCHANGE, "server", settings)]
    assert starts_s[0] == starts_s[2]
    periods_s = [later - sooner for sooner, later in zip(starts_s[3:], starts_s[6:], strict=False)]
    assert periods_s == approx([TRIP_S + 0.01] * 24, rel=0.01)


@pytest.mark.parametrize(("kind", "connections"), [("websocket", 1), ("http", 3)])
def test_a_transport_opens_as_many_connections_as_it_needs(kind, connections):
    settings = workload(loop="closed", interval=0, inferences=12, warmup=0, in_flight=3)
    connecting = {"transport.kind": kind, "device.compute.connect": "1 ms"}
    taken = inferences_in(SMALL_EXCHANGE, "server", settings | connecting)
    waited = [any(step.name == "connect" for step in one.steps) for one in taken]
    assert waited == [True] * 3 + [False] * 9
    assert sum(one.energy_j for one in taken) == approx(connections * 0.001)


def test_a_cold_session_loads_once():
    session = {"inferences": 10, "per_day": 1, "cold": True}
    settings = {"strategies": ["device"], "model.layers.0.weights": 1000}
    settings |= workload(interval="1 ms", inferences=10, session=session)
    one, many = (row_in(TWO_MODELS, settings | workload(in_flight=n)) for n in (1, 4))
    assert many["latency_parts_s"]["load"] == approx(many["cold_start_s"] / 10)
    assert many["energy_j"]["mean"] == approx(one["energy_j"]["mean"])


@pytest.mark.parametrize("places", [2, 3])
def test_an_excerpt_stands_for_a_long_session(places):
    session = {"inferences": 2000, "per_day": 1}
    settings = workload(interval="8 ms", when_busy="drop", session=session, in_flight=places)
    setup = setup_in(SMALL_EXCHANGE, settings | {"device.awake": "1 W"})
    whole, short = (simulated(setup, "server", size) for size in (None, 60))
    assert short.usage.inferences < 500
    whole, short = row_of(setup, whole), row_of(setup, short)
    assert short["completed"] + short["dropped"] == 2000
    assert short["dropped"] == approx(whole["dropped"], abs=3)
    for field in ("latency_s", "energy_j"):
        assert short[field]["mean"] == approx(whole[field]["mean"], rel=0.005)


def test_answers_of_a_language_model_overlap_on_the_server_and_not_on_the_phone():
    settings = workload(loop="closed", interval=0, inferences=8)
    one, two = (
        test_policies.rows_of(test_language.BASE, settings | workload(in_flight=n)) for n in (1, 2)
    )
    assert two["server"]["latency_s"]["mean"] == approx(one["server"]["latency_s"]["mean"], 0.05)
    assert two["device"]["latency_s"]["p50"] == approx(2 * one["device"]["latency_s"]["p50"])
    for name in one:
        assert two[name]["tokens_per_s"] == approx(one[name]["tokens_per_s"], rel=0.05)


def test_the_turns_of_a_conversation_cannot_overlap():
    with pytest.raises(InputError, match=r"workload\.in_flight.*follows the last answer"):
        row_in(test_language.BASE, {"model.history": True, "workload.in_flight": 2})


def drawn_case(seed):
    """A document, one of its strategies, and settings."""
    pick = Random(seed).choice
    document = pick([TWO_MODELS, TWO_MODELS, test_language.BASE])
    strategy = pick(["device", "server", "server", "race", "adaptive"])
    settings = {
        "seed": seed,
        "strategies": [strategy],
        "device.awake": "100 mW",
        "link": pick(["wired", "wifi", "lte", "5g", "lte-poor"]),
        "transport.kind": pick(["websocket", "http", "tcp"]),
        "transport.connection": pick(["keep", "keep", "new"]),
        "transport.fallback": pick(["none", "device"]),
        "energy": pick(["added", "total"]),
        "workload.inferences": 12,
    }
    if pick([False, True]):
        settings["workload.session"] = {"inferences": 12, "per_day": 1, "cold": pick([False, True])}
    return document, strategy, settings


@pytest.mark.parametrize("seed", range(20))
def test_with_a_long_interval_more_places_change_nothing(seed):
    document, _, settings = drawn_case(seed)
    settings |= {"link.vary": False, "workload.interval": "50 s"}
    one, many = (row_in(document, settings | workload(in_flight=n)) for n in (1, 3))
    for field in ("latency_parts_s", "energy_parts_j", "bytes_up", "bytes_down", "completed"):
        assert many[field] == approx(one[field], rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_the_accounts_add_up_whatever_overlaps(seed):
    document, strategy, settings = drawn_case(seed)
    pick = Random(-seed - 1000).choice
    places = pick([2, 3, 7])
    phones = pick([1, 3])
    settings |= {
        "link.loss": pick([0, 0, "5 %"]),
        "transport.timeout": pick(["30 s", "300 ms", "60 ms"]),
        "transport.retries": pick([0, 2]),
        "device.battery": pick([None, None, SMALL_BATTERY]),
    } | workload(
        in_flight=places,
        phones=phones,
        interval=pick(["3 ms", "40 ms", "250 ms"]),
        loop=pick(["open", "open", "closed"]),
        arrivals=pick(["periodic", "poisson"]),
        when_busy=pick(["queue", "drop", "latest"]),
    )
    row = row_in(document, settings)
    taken = inferences_in(document, strategy, settings)
    assert row["completed"] + row["failed"] + row["dropped"] == 12 * phones
    answered = [one for one in taken if not one.failure]
    for one in answered:
        spent_s = sum(step.end_s - step.start_s for step in one.steps)
        assert one.start_s - one.arrival_s + spent_s == approx(one.latency_s)
    for one in taken:
        assert sum(pulse.joules for pulse in one.pulses) == approx(one.energy_j, abs=1e-9)
        others = [other for other in answered if other.phone == one.phone and other is not one]
        assert (
            sum(other.start_s <= one.start_s < other.end_s for other in others) < places
            or one.failure
        )
    if answered:
        assert sum(one.energy_j for one in taken) / len(answered) == approx(row["energy_j"]["mean"])
    computing = sorted(
        (step.start_s, step.end_s)
        for one in taken
        for step in one.steps
        if one.phone == 0 and step.name in ("head", "prefill", "generate")
    )
    assert all(sooner[1] <= later[0] + 1e-9 for sooner, later in pairwise(computing))


@pytest.fixture
def camera(tmp_path):
    path = tmp_path / "camera.json"
    pace = {"interval": "8 ms", "inferences": 30, "when_busy": "drop"}
    path.write_text(json.dumps(SMALL_EXCHANGE | {"workload": pace}))
    return path


@pytest.mark.parametrize("when_busy", ["drop", "queue"])
def test_the_answer_suggests_the_places_that_it_takes(command, camera, when_busy):
    _, output, _ = command("run", camera, f"--set=workload.when_busy={when_busy}")
    assert "too few requests are in flight" in output
    suggested = shlex.split(output.splitlines()[-1])[1:]
    assert suggested[-1] == "workload.in_flight=3"
    (row,) = json.loads(command(*suggested, "--json")[1])["results"]
    assert (row["dropped"], row["overloaded"]) == (0, False)


@pytest.mark.parametrize("when_busy", ["drop", "queue"])
def test_no_places_are_suggested_where_the_link_is_full(command, camera, when_busy):
    settings = [f"--set=workload.when_busy={when_busy}", "--set=link.up=0.8Mbit/s"]
    assert "in_flight" not in command("run", camera, *settings)[1]


def test_a_trace_gives_inferences_that_overlap_a_track_each(command, camera, tmp_path):
    command("run", camera, "--set=workload.in_flight=3", "--trace", "--out", tmp_path / "out")
    (trace,) = (tmp_path / "out").glob("trace*")
    events = json.loads(trace.read_text())["traceEvents"]
    tracks = [event["tid"] for event in events if event["name"] == "inference"]
    assert len(set(tracks)) == 3
    assert tracks == tracks[:3] * 10


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["websocket", "http"])
def test_real_requests_overlap_and_each_has_its_own_answer(kind):
    document = {
        "datasets": ["iris"],
        "model": {"hidden": 30},
        "strategies": ["device", "split", "masked", "race"],
        "transport": {"kind": kind},
        "workload": {"loop": "closed", "interval": 0, "inferences": 24},
    }
    one, many = (
        test_policies.rows_of(document, workload(in_flight=n), profiler.measure) for n in (1, 4)
    )
    for name, row in many.items():
        assert (row["completed"], row["accuracy"]) == (24, one[name]["accuracy"])
        assert min(row["latency_parts_s"].values()) > -1e-9
    assert many["split"]["bytes_down"] == one["split"]["bytes_down"]
