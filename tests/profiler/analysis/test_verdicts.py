import pytest
from tests.profiler.analysis.test_crossovers import PLAIN

import profiler
from profiler.results.metrics import METRICS

LATENCY = METRICS["latency"]


def row(name, mean, half=0.0, problems=()):
    return {
        "strategy": name,
        "problems": problems,
        "latency_s": {"mean": mean, "ci95": [mean - half, mean + half]},
    }


def verdict_of(scenario, settings=()):
    results = profiler.predict(profiler.load_scenario(scenario, settings), explain=True)
    return results.verdicts[0], results


def test_a_difference_inside_its_interval_is_a_tie():
    assert contest([row("a", 1.0, 0.3), row("b", 1.49, 0.4)], LATENCY)["winner"] == "tie"
    assert contest([row("a", 1.0, 0.3), row("b", 1.51, 0.4)], LATENCY)["winner"] == "a"


def test_a_row_with_problems_cannot_win():
    assert (
        contest([row("a", 1.0, problems=["server overloaded"]), row("b", 9.0)], LATENCY)["winner"]
        == "b"
    )
    assert contest([row("a", 1.0, problems=["battery died"])], LATENCY)["winner"] == "none"


@pytest.mark.parametrize(
    ("deadline", "choice", "passes"),
    [
        ("1 s", "device", [True, True]),
        ("15 ms", "split", [False, True]),
        ("1 ms", "none", [False, False]),
    ],
)
def test_the_choice_is_the_cheapest_that_passes(deadline, choice, passes):
    shape = {
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 3000},
    }  # 20 ms here, 8 ms split
    verdict, results = verdict_of(shape, {"require.latency_p95": deadline})
    assert (verdict["choice"], [row["passes"] for row in results.rows]) == (choice, passes)


def test_a_cellular_verdict_also_has_the_radio_kept_awake():
    shape = {
        "link": "lte-2011",
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 3000},
    }
    verdict, results = verdict_of(shape, {"workload.interval": "30 s"})
    awake = verdict["other_background"]
    assert (verdict["energy"]["winner"], awake["background"], awake["energy"]["winner"]) == (
        "device",
        "awake",
        "split",
    )
    assert results.rows[1]["energy_j"]["mean"] > 500 * awake["energy_j"]["split"]


def test_the_easiest_flip_is_the_smallest_factor():
    settings = {
        "model.hidden": 3000,
        "server.compute.mac": "1 ns",
    }  # 30 ms on the device, 10 + 3 ms split
    flip = verdict_of(PLAIN, settings)[0]["latency"]["easiest_flip"]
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


def test_a_constant_is_not_scaled_beyond_sense():
    scenario = profiler.load_scenario({"model": {"kind": "exchange"}})
    wifi = Constant("device.wifi.tail", None).scaled(scenario, 1e-3).device.wifi
    assert wifi.sleep_w <= wifi.tail_w < 1.01 * wifi.sleep_w


HAR = {"datasets": [{"name": "har", "features": 561, "classes": 6}], "model": {"weights": "reload"}}


@pytest.mark.slow
def test_one_long_stall_does_not_make_a_tie_of_a_clear_loss():
    verdict, results = verdict_of(
        PLAIN, {"model.hidden": 100, "link.outages": [{"at": "100 s", "duration": "9 s"}]}
    )
    assert results.rows[1]["latency_s"]["ci95"][0] == pytest.approx(0.01, 0.01)
    assert verdict["latency"]["winner"] == "device"


def test_other_traffic_does_not_kill_the_battery_of_the_second_verdict_and_it_has_a_choice():
    require = {"latency_p95": "50 ms", "battery_per_day": "0.1 %"}
    verdict, _ = verdict_of(
        HAR | {"link": "lte", "require": require}, {"workload.interval": "5 min"}
    )
    assert (verdict["choice"], verdict["other_background"]["choice"]) == ("none", "split")
    verdict, _ = verdict_of(
        HAR | {"link": "lte", "require": require}, {"require.battery_per_day": "0.001 %"}
    )
    assert verdict["other_background"]["choice"] == "none"


@pytest.mark.slow
def test_a_flip_is_found_though_both_are_overloaded_further_out():
    flip = verdict_of(HAR, {"link.rtt": "800 ms"})[0]["latency"]["easiest_flip"]
    assert flip["constant"] in ("device.storage.rate", "link.rtt")
    assert max(flip["factor"], 1 / flip["factor"]) < 12


def test_a_rival_that_is_just_overloaded_has_a_flip():
    # The device takes 10.1 ms, and the split 10 ms and a little.
    verdict, results = verdict_of(PLAIN, {"model.hidden": 1009, "workload.interval": "10.05 ms"})
    assert results.rows[0]["problems"] == ["phone overloaded"]
    assert verdict["latency"]["easiest_flip"]["constant"] == "device.compute.mac"
    assert 0.97 < verdict["latency"]["easiest_flip"]["factor"] < 1


def test_a_sweep_that_changes_nothing_is_named():
    _, results = verdict_of(
        PLAIN | {"sweep": {"link.beacon": ["1 ms", "1 s"], "link.rtt": ["1 ms", "2 ms"]}}
    )
    assert [note.split()[3] for note in results.notes if "changes no figure" in note] == [
        "link.beacon"
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "close"), [("14 ms", True), ("10 ms", False), ("1 s", False)])
def test_a_p95_within_the_noise_of_its_limit_is_noted(limit, close):
    # The round trip is 10 ms with a deviation of 2.2 ms, so about one in twenty takes over 14 ms.
    _, results = verdict_of(PLAIN, {"link.jitter": "2.2 ms", "require.latency_p95": limit})
    assert any("within their noise" in note for note in results.notes) == close
