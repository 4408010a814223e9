import pytest

import profiler
from profiler.analysis.unknowns import Shifter, constants_behind
from tests.profiler.analysis.test_crossovers import PLAIN

IN_DOUBT = {
    "device.sources.compute.mac.range": [0.5, 2],
    "link.sources.rtt.range": [0.2, 5],
}


def verdict_of(scenario, settings=()):
    results = profiler.predict(profiler.load_scenario(scenario, settings), explain=True)
    return results.verdicts[0], results


@pytest.mark.parametrize(
    ("deadline", "choice", "passes"),
    [
        ("1 s", "device", [True, True]),
        ("15 ms", "split", [False, True]),
        ("1 ms", "none", [False, False]),
    ],
)
def test_the_choice_is_the_cheapest_that_passes(no_draws, deadline, choice, passes):
    shape = {
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 3000},
    }  # 20 ms here, 8 ms split
    results = profiler.predict(profiler.load_scenario(shape, {"require.latency_p95": deadline}))
    assert results.verdicts[0]["choice"] == choice
    assert [row["passes"] for row in results.rows] == passes


def test_the_easiest_flip_is_the_smallest_factor():
    settings = {
        "model.hidden": 3000,
        "server.compute.mac": "1 ns",
    }  # 30 ms on the device, 10 + 3 ms split
    flip = verdict_of(PLAIN, settings | IN_DOUBT)[0]["latency"]["easiest_flip"]
    assert (flip["constant"], flip["factor"]) == (
        "device.compute.mac",
        pytest.approx(13 / 30, rel=0.02),
    )


def test_results_name_only_the_assumed_constants_that_they_rest_on():
    _, results = verdict_of({"datasets": [{"features": 64, "classes": 10}]})
    assert "device.compute.mac" in results.assumed
    assert not {"device.compute.object", "device.wifi.tail", "device.compute.print"} & set(
        results.assumed
    )


def test_the_papers_twelve_winners():
    results = profiler.simulate(profiler.load_scenario("paper", {"model.train": False}))
    winners = {
        (v["dataset"], v["case"]["model.hidden"]): v["latency"]["winner"] for v in results.verdicts
    }
    assert winners.pop(("iris", 100)) == "device"
    assert list(winners.values()) == ["split"] * 11


HAR = {"datasets": [{"name": "har", "features": 561, "classes": 6}], "model": {"weights": "reload"}}


@pytest.mark.slow
def test_one_long_stall_does_not_make_a_tie_of_a_clear_loss():
    verdict, results = verdict_of(
        PLAIN, {"model.hidden": 100, "link.outages": [{"at": "100 s", "duration": "9 s"}]}
    )
    assert results.rows[1]["latency_s"]["ci95"][0] == pytest.approx(0.01, 0.01)
    assert verdict["latency"]["winner"] == "device"


@pytest.mark.slow
def test_a_flip_is_found_though_both_are_overloaded_further_out():
    flip = verdict_of(HAR, {"link.rtt": "800 ms"})[0]["latency"]["easiest_flip"]
    assert flip["constant"] in ("device.storage.rate", "link.rtt")
    assert max(flip["factor"], 1 / flip["factor"]) < 12


def test_a_rival_that_is_just_overloaded_has_a_flip():
    # The device takes 10.1 ms, and the split 10 ms and a little.
    settings = {"model.hidden": 1009, "workload.interval": "10.05 ms"}
    verdict, results = verdict_of(PLAIN, settings | {"device.sources.compute.mac.range": [0.5, 2]})
    assert results.rows[0]["problems"] == ["phone overloaded"]
    assert verdict["latency"]["easiest_flip"]["constant"] == "device.compute.mac"
    assert 0.97 < verdict["latency"]["easiest_flip"]["factor"] < 1


def test_a_sweep_that_changes_nothing_is_named():
    sweep = {"link.beacon": ["1 ms", "1 s"], "link.rtt": ["1 ms", "2 ms"]}
    results = profiler.predict(profiler.load_scenario(PLAIN | {"sweep": sweep}))
    assert [note.split()[3] for note in results.notes if "changes no figure" in note] == [
        "link.beacon"
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "close"), [("14 ms", True), ("10 ms", False), ("1 s", False)])
def test_a_p95_within_the_noise_of_its_limit_is_undecided(limit, close):
    # The round trip is 10 ms with a deviation of 2.2 ms, so about one in twenty takes over 14 ms.
    _, results = verdict_of(PLAIN, {"link.jitter": "2.2 ms", "require.latency_p95": limit})
    assert results.rows[1]["undecided"] == ["latency_p95"] * close


def test_a_difference_that_is_only_noise_is_a_tie():
    settings = {"model.hidden": 1000, "link.jitter": "2 ms"}  # 10 ms on either side

    def winner(more):
        results = profiler.simulate(profiler.load_scenario(PLAIN, settings | more))
        return results.verdicts[0]["latency"]["winner"]

    assert winner({}) == "tie"
    assert winner({"model.hidden": 900}) == "device"


def test_a_row_with_problems_cannot_win():
    def contest(interval):
        settings = {"model.hidden": 2000, "workload.interval": interval}  # 20 ms against 10 ms
        return profiler.predict(profiler.load_scenario(PLAIN, settings)).verdicts[0]["energy"]

    assert (contest("15 ms")["winner"], contest("15 ms")["runner_up"]) == ("split", None)
    assert contest("5 ms")["winner"] == "none"


@pytest.mark.slow
def test_a_cellular_answer_hangs_on_whether_other_apps_keep_the_radio_awake():
    shape = {
        "link": "lte-2011",
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 10_000},
        "workload": {"interval": "30 s", "inferences": 10},
        "require": {"latency_p95": "10 s"},
    }

    def verdict(background):
        scenario = profiler.load_scenario(shape, {"link.background": background})
        return profiler.predict(scenario).verdicts[0]

    idle, awake, unknown = map(verdict, ("idle", "awake", "unknown"))
    assert (idle["choice"], awake["choice"], unknown["choice"]) == ("device", "split", "device")
    assert idle["energy"]["chance"] == 1
    assert unknown["energy"]["chance"] == pytest.approx(0.75, abs=0.05)
    rival = profiler.decide(profiler.load_scenario(shape))["rival"]
    assert rival["strategy"] == "split"
    assert 0.15 < rival["chance"] <= 0.25  # it wins in most of the draws that have the radio awake


def test_a_constant_is_not_scaled_beyond_sense():
    scenario = profiler.load_scenario({"model": {"kind": "exchange"}})
    (row,) = profiler.predict(scenario).rows
    tail = next(
        one for one in constants_behind(scenario, row, {}) if one.path == "device.wifi.tail"
    )
    wifi = Shifter([tail]).shifted(scenario, [1e-3]).device.wifi
    assert wifi.sleep_w <= wifi.tail_w < scenario.device.wifi.tail_w
