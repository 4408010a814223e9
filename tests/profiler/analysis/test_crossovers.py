from itertools import pairwise

import pytest

import profiler
from profiler.models import elm
from profiler.report.cases import Wording
from profiler.report.crossovers import passages

# Only multiply-adds and the round trip cost anything, so each flip can be worked out by hand.
PLAIN = {
    "device": {
        "base": "ideal",
        "compute": {"mac": "10 ns"},
        "cpu": {"steps": [{"clock": "1 GHz", "power": "2 W"}]},
    },
    "server": "ideal",
    "link": {"base": "wired", "rtt": "10 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "datasets": [{"name": "shape", "features": 1000, "classes": 2}],
    "workload": {"interval": "10 s"},
}


def flips(over, low=None, high=None, metric="latency", settings=(), scenario=PLAIN, **options):
    loaded = profiler.load_scenario(scenario, settings)
    return profiler.find_crossovers(loaded, over, low, high, metrics=[metric], **options)


def test_flip_in_neurons_is_where_the_hidden_layer_takes_one_round_trip():
    (flip,) = flips("model.hidden")  # 1,000 features x 10 ns x n = 10 ms
    assert (flip["at"], flip["below"], flip["above"], flip["confirmed"]) == (
        1001,
        "device",
        "split",
        True,
    )


def test_flip_in_rtt_is_in_si_units_and_runs_the_other_way():
    (flip,) = flips("link.rtt", "1 ms", "1 s", settings={"model.hidden": 2500})
    assert flip["at"] == pytest.approx(0.025, rel=1e-3)
    assert (flip["below"], flip["above"]) == ("split", "device")


def test_flip_in_features():
    (flip,) = flips("dataset.features", 10, 3000, settings={"model.hidden": 500})
    assert flip["at"] == pytest.approx(2000, abs=2)


def test_flip_in_energy_is_where_compute_costs_as_much_as_waiting():
    (flip,) = flips("model.hidden", metric="energy", settings={"device.awake": "1 W"})
    assert flip["at"] == pytest.approx(1000 / 3, abs=1)  # 3 W while computing, 1 W while waiting


def test_where_nothing_flips_both_sides_name_the_winner_and_the_cause():
    (flip,) = flips("model.hidden", 10, 500)
    assert (flip["at"], flip["below"], flip["above"]) == (None, "device", "device")
    assert flip["because"] in ("upload", "download")


@pytest.mark.slow
def test_every_flip_of_a_stepped_cost_is_found():
    """A reply that outgrows TCP's first window takes another round trip, and hands the win back for a while."""
    settings = {"dataset.features": 300}
    found = flips("model.hidden", 2000, 12000, settings=settings)
    sizes = list(range(2000, 12000, 20))
    swept = profiler.predict(
        profiler.load_scenario(PLAIN, settings | {"sweep.model.hidden": sizes})
    )
    winners = [verdict["latency"]["winner"] for verdict in swept.verdicts]
    expected = [size for size, (a, b) in zip(sizes[1:], pairwise(winners), strict=True) if a != b]
    assert len(expected) >= 3
    assert [flip["at"] for flip in found] == pytest.approx(expected, abs=20)


@pytest.mark.slow
def test_a_fleet_flips_before_the_server_is_full():
    settings = {
        "server.compute.mac": "10 ns",
        "workload.interval": "1 s",
        "workload.arrivals": "poisson",
    }
    settings |= {"model.hidden": 4000, "device.compute.mac": "30 ns", "workload.inferences": 60}
    found = flips(
        "workload.phones", 1, 60, settings=settings
    )  # the server takes 40 ms, so 25 phones fill it
    assert (found[0]["below"], found[-1]["above"]) == ("split", "device")
    assert 10 < found[-1]["at"] <= 25


def test_the_range_follows_from_the_constants_ranges():
    source = {"compute.mac": {"basis": "assumed", "source": "a guess", "range": [0.5, 4]}}
    scenario = PLAIN | {"device": PLAIN["device"] | {"sources": source}}
    (flip,) = flips("model.hidden", 10, 3000, scenario=scenario, ranges=True)
    assert flip["range"] == pytest.approx([250, 2000], rel=0.03)
    assert flip["range_constants"] == ["device.compute.mac"] * 2


def test_a_search_trains_nothing(monkeypatch):
    monkeypatch.setattr(elm, "train", None)
    assert flips("model.hidden", scenario={"datasets": ["iris"]})[0]["below"] == "device"


def test_other_axes_stay_and_the_searched_one_goes():
    found = flips(
        "model.hidden",
        10,
        3000,
        settings={"sweep": {"model.hidden": [10, 20], "link.rtt": ["5 ms", "20 ms"]}},
    )
    assert [(flip["case"], flip["at"]) for flip in found] == [
        ({"link.rtt": 0.005}, 501),
        ({"link.rtt": 0.02}, 2001),
    ]


@pytest.mark.parametrize(
    ("over", "low", "high", "message"),
    [
        ("model.hiden", None, None, "did you mean 'hidden'"),
        ("model.solver", None, None, "not a number"),
        ("link.rtt", "5", None, "needs a unit"),
        ("link.rtt", "50 ms", "5 ms", "--from must be below --to"),
    ],
)
def test_a_bad_search_is_refused(over, low, high, message):
    with pytest.raises(profiler.InputError, match=message):
        flips(over, low, high)


def test_sentences():
    scenario = profiler.load_scenario(PLAIN)
    ((subject, sentences),) = passages(flips("model.hidden"), Wording(scenario))
    assert (subject, sentences) == (
        "shape",
        ["device is faster below 1,001 neurons; above that, split is faster."],
    )


HAR = {"datasets": [{"name": "har", "features": 561, "classes": 6}]}


def test_the_cause_is_taken_where_the_loser_comes_closest():
    (flip,) = flips("link.rtt", metric="energy", scenario=HAR, settings={"model.hidden": 5000})
    assert (flip["at"], flip["because"]) == (None, "radio_tail")


def test_a_long_run_on_one_charge_makes_no_flip():
    (flip,) = flips("workload.interval", "1 s", "1 day", metric="energy", scenario=HAR)
    assert (flip["at"], flip["above"]) == (None, "device")


@pytest.mark.slow
def test_a_flip_just_before_an_overload_is_found():
    scenario = {
        "datasets": [{"name": "har", "features": 561, "classes": 6}],
        "model": {"weights": "reload"},
    }
    whole, part = (
        flips("link.rtt", low, metric="energy", scenario=scenario) for low in (None, "100 ms")
    )
    assert [flip["at"] for flip in whole] == pytest.approx([flip["at"] for flip in part], 1e-3)
    assert len(whole) == 3


def test_a_setting_that_changes_nothing_is_named():
    (flip,) = flips("link.beacon")
    ((_, (sentence,)),) = passages([flip], Wording(profiler.load_scenario(PLAIN)))
    assert "link.beacon changes no figure" in sentence


@pytest.mark.slow
def test_jitter_leaves_one_flip_with_a_range_around_it():
    scenario = {
        "datasets": [{"name": "har", "features": 561, "classes": 6}],
        "model": {"weights": "reload"},
    }
    (flip,) = flips(
        "link.rtt",
        "40 ms",
        "200 ms",
        settings={"link.jitter": "5 ms"},
        scenario=scenario,
        ranges=True,
    )
    assert (flip["below"], flip["above"]) == ("split", "device")
    assert flip["range"][0] < flip["at"] < flip["range"][1]


def test_a_search_along_the_battery_lets_it_run_out():
    found = flips(
        "device.battery.capacity", "1 mAh", "3000 mAh", scenario=PLAIN | {"device": "nexus6"}
    )
    assert found[0]["below"] == "none"
