"""A link's round trip follows the server's distance, unless the user gives it."""

import json

import pytest

from profiler import InputError, load_scenario
from profiler.scenario.cases import cases
from profiler.scenario.segments import segments_of, unreached
from profiler.scenario.settings import with_value

CELLULAR = """
version: 1
rtt_by_distance: {edge: 20 ms, region: 70 ms}
up: 10 Mbit/s
down: 10 Mbit/s
places: {rtt: {p1: 0.1, p10: 0.5, p90: 2}}
sources:
  rtt_by_distance.edge: {basis: assumed, range: [0.5, 2]}
  rtt_by_distance.region: {basis: measured, range: [0.9, 1.1]}
  places: {basis: measured}
"""
USERS = {"p10": "40 ms", "p50": "80 ms", "p90": "120 ms"}


@pytest.fixture
def mobile(write):
    link = write("mobile.yaml", CELLULAR)
    return lambda settings=(), **keys: load_scenario({"link": link} | keys, settings)


def rtts_ms(scenario):
    return [
        round(1000 * segment.scenario.link.rtt_s)
        for _, case in cases(scenario)
        for segment in segments_of(case)
    ]


@pytest.mark.parametrize(
    ("keys", "distance"),
    [
        ({}, "local"),
        ({"base": "paper"}, "local"),
        ({"link": "wifi-ac", "server": {"base": "desktop", "workers": 2}}, "local"),
        ({"server": "h100"}, "region"),
        ({"link": "lte"}, "region"),
        ({"population": {"users": 10}}, "region"),
        ({"server": {"distance": "edge"}}, "edge"),
    ],
)
def test_only_a_desktop_on_wifi_is_local_by_default(keys, distance):
    assert load_scenario(keys).distance == distance


def test_the_round_trip_and_its_source_follow_a_swept_distance(mobile):
    scenario = mobile(sweep={"server.distance": ["region", "edge", "local", "region"]})
    for one in (scenario, load_scenario(scenario.to_dict())):
        assert rtts_ms(one) == [70, 20, 20, 70]
        ranges = [case.link.source_of("rtt").range for _, case in cases(one)]
        assert ranges == [(0.9, 1.1), (0.5, 2), (0.5, 2), (0.9, 1.1)]


def test_the_default_follows_a_swept_server_and_link(mobile):
    sweep = {"link": ["wifi", "mobile.yaml", "wired"], "server": ["desktop", "h100"]}
    assert rtts_ms(mobile(sweep=sweep)) == [4, 35, 70, 70, 20, 20]


@pytest.mark.parametrize("rtt_ms", [20, 70, 55])
def test_a_users_round_trip_is_never_overridden(mobile, write, rtt_ms):
    rtt = f"{rtt_ms} ms"
    distances = {"server.distance": ["edge", "region"]}
    own_file = write("own.yaml", f"base: mobile.yaml\nrtt: {rtt}")
    entry = {"links": {"mobile.yaml": {"share": "100 %", "rtt": rtt}}}
    given = [
        mobile({"link.rtt": rtt}, sweep=distances),
        mobile(link=own_file, sweep=distances),
        mobile(sweep={"link.rtt": [rtt]} | distances),
        mobile(sweep=distances | {"link.rtt": [rtt]}),
        mobile(population=entry, sweep=distances),
        with_value(mobile(sweep=distances), "link.rtt", rtt_ms / 1000),
    ]
    for scenario in given:
        assert rtts_ms(scenario) == rtts_ms(load_scenario(scenario.to_dict())) == [rtt_ms] * 2
    assert given[0].link.source_of("rtt") is None


def test_a_stored_scenario_can_be_edited_by_hand(mobile):
    stored = mobile().to_dict()
    assert stored["link"]["rtt"] == "70 ms"
    assert rtts_ms(load_scenario(stored | {"link": stored["link"] | {"rtt": "20 ms"}})) == [20]
    nearer = stored["server"] | {"distance": "edge"}
    assert rtts_ms(load_scenario(stored | {"server": nearer})) == [20]


def test_each_segment_has_its_own_links_round_trip(mobile):
    population = {"links": {"wifi": "50 %", "mobile.yaml": "50 %"}}
    sweep = {"server.distance": ["edge", "region"]}
    scenario = mobile(link="wired", population=population, sweep=sweep)
    assert rtts_ms(scenario) == [14, 20, 35, 70]
    assert not unreached(scenario)
    assert rtts_ms(load_scenario({"population": population}, {"link.rtt": "9 ms"})) == [9, 9]


def test_percentiles_set_the_median_and_the_places(mobile):
    mix = {"links": {"wifi": "50 %", "mobile.yaml": "50 %"}}
    entry = {"links": {"mobile.yaml": {"share": "100 %", "rtt": USERS}}}
    given = [
        mobile(["link.rtt={p10: 40 ms, p50: 80 ms, p90: 120 ms}"]),
        mobile({"server.distance": "local", "link.rtt": USERS}),
        mobile({"server.distance": "local"}, sweep={"link.rtt": [USERS]}),
        mobile(sweep={"link.rtt": [USERS], "link": ["wifi", "mobile.yaml"]}),
        mobile(population=entry),
        load_scenario({"link": {"rtt": USERS}, "population": mix}),
        load_scenario({"sweep": {"link.rtt": [USERS]}, "population": mix}),
    ]
    for scenario in given:
        for _, case in cases(load_scenario(scenario.to_dict())):
            for _, one in segments_of(case):
                assert one.link.rtt_s == 0.08
                assert one.places.rtt.percentiles == pytest.approx({10: 0.5, 50: 1, 90: 1.5})


def test_a_plain_value_keeps_the_places_unless_the_server_is_local(mobile):
    assert mobile({"link.rtt": "50 ms"}).places.rtt.p90 == 2
    assert mobile({"server.distance": "local"}).places is None


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("link.rtt.p90=1s", "link.rtt: give one value, or p10, p50 and p90 together"),
        ("link.rtt={p10: 9ms, p50: 5ms, p90: 20ms}", "must rise in order"),
        ("link.rtt={p10: 0, p50: 0, p90: 0}", "must rise in order"),
        ("link.up={p10: 1, p50: 2 Mbit/s, p90: 3 Mbit/s}", "link.up.p10: 1 needs a unit"),
        ("sweep.link.rtt=[{p50: 5ms}]", "p10, p50 and p90 together"),
        ("link.rtt_by_distance.region=5", "link.rtt_by_distance.region: 5 needs a unit"),
    ],
)
def test_a_mistake_is_placed_and_has_a_cure(setting, said):
    with pytest.raises(InputError, match=said) as raised:
        load_scenario({}, [setting])
    assert str(raised.value).startswith(f"--set {setting}")


def test_a_link_varies_if_it_has_a_spread_unless_told_not_to():
    population = {"links": {"wifi": "40 %", "lte": "30 %", "lte-2011": "30 %"}}

    def steady(**keys):
        scenario = load_scenario({"population": population} | keys)
        return [segment.scenario.link.steady for segment in segments_of(scenario)]

    assert steady() == [True, False, True]
    assert steady(link={"base": "wifi", "vary": False}) == [True] * 3


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("predict", [], "70 ms (a cloud region)"),
        ("predict", ["link.rtt=33ms"], "33 ms"),
        ("predict", ["sweep.link.rtt=[5ms, 9ms, 50ms]"], "5 ms to 50 ms"),
        ("predict", ["sweep.link=[wifi, wired]"], "4 ms (a local server) or 20 ms"),
        (
            "decide",
            ["population.links={wifi: 50 %, mobile.yaml: 50 %}", "require.latency_p95=1s"],
            "35 ms or 70 ms (a cloud region)",
        ),
    ],
)
@pytest.mark.usefixtures("little_effort")
def test_the_answer_states_the_round_trip(write, command, name, settings, said):
    link = write("mobile.yaml", CELLULAR)
    document = {"link": link, "model": {"kind": "exchange"}, "workload": {"inferences": 3}}
    flags = [f"--set={setting}" for setting in settings]
    _, printed, _ = command(name, write("s.json", json.dumps(document)), *flags)
    assert f"The round trip is {said}." in " ".join(printed.split())
