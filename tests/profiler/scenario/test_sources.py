"""A value that a shipped scenario sets keeps a source and a range; a user's own is exact."""

import pytest

import profiler
from profiler.scenario import overlay
from profiler.scenario.cases import cases
from profiler.scenario.documents import read_document
from profiler.scenario.settings import value_at

NOT_CONSTANTS = ("", "base", "name", "description", "sources", "unit", "distance")
PAPER = {"device.compute.object": (0.1, 1.5), "link.rtt": (0.25, 2.5)}


def constants_set_by(file):
    document = read_document(file)
    swept = [path for grid in overlay.grids(document.get("sweep")) for path in grid]
    for path in [*overlay.leaf_paths(document), *swept]:
        owner, _, inner = path.partition(".")
        is_constant = inner.partition(".")[0] not in NOT_CONSTANTS
        if owner in overlay.ENTRIES and is_constant:
            yield path


def source_of(scenario, path):
    owner, _, inner = path.partition(".")
    return getattr(scenario, owner).source_of(inner)


def ranges_in(scenario):
    sources = {path: source_of(scenario, path) for path in PAPER}
    return {path: source and source.range for path, source in sources.items()}


@pytest.mark.parametrize("name", overlay.shipped_scenarios())
def test_what_a_shipped_scenario_sets_has_a_source_and_a_range(name):
    paths = list(constants_set_by(overlay.shipped_scenarios()[name]))
    for _, scenario in cases(profiler.load_scenario(name)):
        for path in paths:
            source = source_of(scenario, path)
            assert source, path
            assert {"basis", "source"} <= source.model_fields_set, path
            is_count_or_switch = isinstance(value_at(scenario, path), int)
            assert is_count_or_switch or source.range[0] < 1 < source.range[1], path


def test_a_range_survives_a_base_and_reloading():
    based = profiler.load_scenario({"base": "paper", "link": {"up": "50 Mbit/s"}})
    assert ranges_in(based) == PAPER
    assert ranges_in(profiler.load_scenario(based.to_dict())) == PAPER


def test_a_users_value_is_exact_and_stays_so():
    scenario = profiler.load_scenario("paper", ["link.rtt=4ms", "device.compute.object=9us"])
    assert ranges_in(scenario) == dict.fromkeys(PAPER)
    assert ranges_in(profiler.load_scenario(scenario.to_dict())) == dict.fromkeys(PAPER)


@pytest.mark.parametrize(
    "settings",
    [
        ["device={compute: {object: 9 us}, sources: {compute.object: {range: [0.5, 2]}}}"],
        ["device.sources={compute.object: {range: [0.5, 2]}}", "device.compute.object=9us"],
        ["device.sources.compute.object.range=[0.5, 2]", "device.compute.object=9us"],
    ],
)
def test_a_user_can_give_just_a_range(settings):
    source = source_of(profiler.load_scenario("paper", settings), "device.compute.object")
    assert (source.range, source.basis, source.source) == ((0.5, 2), "assumed", "Your own value")


def test_a_range_that_is_not_in_multiples_is_refused():
    with pytest.raises(profiler.InputError, match="multiples of the value"):
        profiler.load_scenario("paper", ["link.rtt=30ms", "link.sources.rtt.range=[15, 60]"])


def test_the_papers_crossover_on_iris_has_its_honest_range():
    scenario = profiler.load_scenario("paper", {"datasets": ["iris"]})
    (flip,) = profiler.find_crossovers(scenario, "model.hidden", metrics=["latency"], ranges=True)
    # One constant at a time reaches 111 to 6,237. Drawn together, they span more.
    low, high = flip["range"]
    assert low < flip["at"] < high
    assert 6237 / 111 < high / low < 200
