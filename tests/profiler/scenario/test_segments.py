"""What a scenario sets for its phone and its link, and which of its users that reaches."""

import json
from pathlib import Path

import pytest
from pytest import approx

from profiler.base.errors import InputError
from profiler.models.loader import load_scenario
from profiler.scenario.cases import cases
from profiler.scenario.segments import segments_of, setting_for, unreached
from profiler.scenario.settings import value_at, with_value

STORED = Path(__file__).parents[2] / "stored"
APP = {
    "model": {"kind": "exchange"},
    "population": {
        "devices": {"pixel6": "60 %", "galaxy-a03s": "40 %"},
        "links": {"wifi": "50 %", "lte": "30 %", "lte-poor": "20 %"},
    },
}


def app(*settings):
    return load_scenario(APP, settings)


def values(scenario, path):
    """By the name of the phone or the link."""
    key = path.partition(".")[0]
    found = [segment.scenario for segment in segments_of(scenario)]
    return {Path(getattr(one, key).name).stem: value_at(one, path) for one in found}


def parts(scenario):
    return [
        (share, one.device, one.link)
        for case in cases(scenario)
        for share, one in segments_of(case.scenario)
    ]


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text("base: pixel6\nawake: 1 W\n")
    Path("office.yaml").write_text("base: wifi\nrtt: 9 ms\n")
    Path("trace.txt").write_text("0 1\n1 2\n")
    Path("users.csv").write_text(
        "device,link,share\npixel6,lte,50 %\nmine.yaml,office.yaml,30 %\npixel6,wifi,20 %\n"
    )


def test_each_phone_is_paired_with_each_link_and_made_once():
    segments = segments_of(app())
    assert [one.share for one in segments] == approx([0.3, 0.18, 0.12, 0.2, 0.12, 0.08])
    assert len({id(one.scenario.device) for one in segments}) == 2
    assert len({id(one.scenario.link) for one in segments}) == 3
    assert segments[1].scenario.link == load_scenario({**APP, "link": "lte"}).link


def test_with_no_population_all_users_have_the_scenarios_own():
    scenario = app("population=null", "link.rtt=9ms")
    (segment,) = segments_of(scenario)
    assert segment == (1, scenario)
    assert (setting_for(scenario, segment, "link.rtt"), unreached(scenario)) == ("link.rtt", [])


@pytest.mark.parametrize("rtt_ms", [500, 4], ids=["changed", "as wifi has it"])
def test_a_setting_that_names_no_base_reaches_every_segment_and_is_exact(rtt_ms):
    scenario = app(f"link.rtt={rtt_ms}ms")
    assert set(values(scenario, "link.rtt").values()) == {rtt_ms / 1000}
    assert all(one.scenario.link.source_of("rtt") is None for one in segments_of(scenario))
    assert values(scenario, "link.up") == values(app(), "link.up")


def test_a_range_goes_with_its_value():
    scenario = app("link.rtt=50ms", "link.sources.rtt.range=[0.5, 3]")
    ranges = {one.scenario.link.source_of("rtt").range for one in segments_of(scenario)}
    assert ranges == {(0.5, 3)}


@pytest.mark.parametrize(
    "settings", [["link={base: lte, rtt: 300 ms}"], ["link.rtt=300ms", "link=lte"]]
)
def test_a_setting_on_a_base_reaches_only_its_segments(settings):
    assert values(app(*settings), "link.rtt") == values(app(), "link.rtt") | {"lte": 0.3}


def test_a_catalogue_entry_does_not_stand_for_its_own_base():
    assert parts(app("link=lte-poor")) == parts(app())


def test_how_the_app_runs_applies_to_all():
    scenario = app("device={base: pixel8, threads: 2}", "link={base: 5g, background: awake}")
    assert set(values(scenario, "device.threads").values()) == {2}
    assert set(values(scenario, "link.background").values()) == {"awake"}
    assert unreached(scenario) == []


def test_a_link_takes_only_what_it_can():
    scenario = app("link.mcs=3")
    assert values(scenario, "link.mcs") == {"wifi": 3, "lte": None, "lte-poor": None}


def test_an_entrys_own_settings_go_over_the_rest():
    links = "{wifi: 65 %, lte: {share: 35 %, rtt: 80 ms}}"
    scenario = app(f"population.links={links}", "link.rtt=10ms")
    assert values(scenario, "link.rtt") == {"wifi": 0.01, "lte": 0.08}


def test_a_swept_setting_counts_only_in_its_own_grid():
    scenario = app("sweep=[{link.rtt: [4 ms, 90 ms]}, {seed: [2]}]")
    low, high, other = (values(case.scenario, "link.rtt") for case in cases(scenario))
    assert (set(low.values()), set(high.values())) == ({0.004}, {0.09})
    assert other == values(app(), "link.rtt")


def test_a_file_stands_for_its_base_unless_it_is_listed_itself(own_files):
    plain = values(app(), "device.awake")
    assert values(app("device=mine.yaml"), "device.awake") == {
        "mine": 1,
        "galaxy-a03s": plain["galaxy-a03s"],
    }
    both = app("population.file=users.csv", "device=mine.yaml", "device.awake=2W")
    assert values(both, "device.awake") == {"pixel6": plain["pixel6"], "mine": 2}


def test_what_is_fitted_to_the_default_link_stays_with_it():
    fitted = load_scenario(with_value(app(), "link.up", 1e6).to_dict())
    assert values(fitted, "link.up") == values(app(), "link.up") | {"wifi": 1e6}


def test_a_scenario_that_the_last_release_fitted_keeps_its_fit():
    scenario = load_scenario(STORED / "fitted-population.yaml")
    first, _, other, _ = (one.scenario for one in segments_of(scenario))
    assert (first.device, first.link) == (scenario.device, scenario.link)
    assert other.device == load_scenario({**APP, "device": "galaxy-a03s"}).device
    assert unreached(scenario) == []


MIXES = [
    [],
    ["link.rtt=500ms", "device.awake=1W"],
    ["link={base: lte, loss: 1 %}", "device=mine.yaml"],
    ["population.file=users.csv", "link=office.yaml", "link.loss=1%"],
    ["population.file=users.csv", "population.links.office.trace.up=trace.txt"],
    ["population.devices={}", "population.links.lte.rtt=1s"],
]


@pytest.mark.parametrize("settings", [*MIXES, ["sweep={link.rtt: [4 ms, 90 ms]}"]], ids=str)
def test_written_out_in_full_it_has_the_same_segments(settings, own_files, monkeypatch):
    scenario = app(*settings)
    expected = parts(scenario)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    Path("saved.json").write_text(json.dumps(scenario.to_dict()))
    assert parts(load_scenario("saved.json")) == expected
    assert unreached(scenario) == []


@pytest.mark.parametrize("settings", MIXES, ids=str)
@pytest.mark.parametrize(("path", "value"), [("link.rtt", "777ms"), ("device.wifi.tail", "777mW")])
def test_the_setting_for_a_segment_changes_its_entry_and_no_other(settings, path, value, own_files):
    scenario = app(*settings)
    key = path.partition(".")[0]
    for segment in segments_of(scenario):
        changed = app(*settings, f"{setting_for(scenario, segment, path)}={value}")
        name = Path(getattr(segment.scenario, key).name).stem
        assert values(changed, path) == values(scenario, path) | {name: approx(0.777)}


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        (["link={base: 5g, rtt: 9 ms}"], "link.rtt would reach no segment, since no users have"),
        (["link=5g", "sweep={link.rtt: [9 ms]}"], "give 5g a share under population.links"),
        (["device={base: pixel8, awake: 1 W}"], "device.awake would reach no segment"),
        ([f"device={STORED / 'machine.yaml'}"], "machine.yaml a share under population.devices"),
        (["link=lte", "link.rtt=9ms", "population.links.lte.rtt=8ms"], "a value of its own"),
        (["population.links={lte: 100 %}", "link.mcs=3"], "link.mcs would reach no segment"),
        (["sweep={link: [wifi, lte]}"], "link is swept, but the population"),
    ],
)
def test_a_setting_that_reaches_nobody_is_named(settings, sentence):
    (found,) = unreached(app(*settings))
    assert sentence in found


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ("population.links.lte.rt=8ms", "population: lte: link.rt: .*did you mean 'rtt'"),
        ("population.links.lt.rtt=8ms", "no users have this link; did you mean 'lte'"),
        ("population.links.lte.base=5g", "an entry is what its name says"),
        ("population.links={lte: null}", "population.links.lte"),
        ("sweep={population.links.lte.rtt: [8 ms]}", "cannot be swept; name the entry"),
        ("device.clock=300MHz", "population: pixel6: device.clock"),
        ("require.confidence=0%", "require.confidence"),
    ],
)
def test_mistakes_are_refused(setting, error):
    with pytest.raises(InputError, match=error):
        segments_of(app(setting))
