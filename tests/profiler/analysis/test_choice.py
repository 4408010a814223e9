"""What is chosen, among strategies, cuts and the cases of a sweep, on machines of round numbers."""

import json

import pytest
from pytest import approx

import profiler
from profiler.report.advice import advice_for
from profiler.report.run import Run
from profiler.results.decision import as_decision, from_decision
from profiler.results.document import answers_of
from tests.profiler.analysis.test_decide import PARTS, phone
from tests.profiler.models.test_units import PHONE

pytestmark = pytest.mark.usefixtures("little_effort")

# The phone takes 40 ms and 100 mJ. The server takes 10 ms and a round trip of 20 ms, so 15 mJ.
APP = {
    "device": PARTS["quick"],
    "link": PARTS["near"],
    "server": {"base": "ideal", "compute": {"kernel_mac": "1 ns"}, "price": "0.5 USD/h"},
    "model": {"kind": "layers", "input_values": 10, "layers": [{"macs": 10**7, "values": 10}]},
    "strategies": ["device", "server"],
    "transport": {"kind": "tcp"},
    "workload": {"interval": "500 ms", "inferences": 20},
    "require": {"latency_p95": "200 ms"},
}
COUNTED = {"population.users": 1000}


def load(settings=()):
    return profiler.load_scenario(APP, settings)


def choices(settings):
    """That of each command, where all three must agree."""
    scenario = load(settings)
    verdicts = [study(scenario).verdicts[0] for study in (profiler.simulate, profiler.predict)]
    return {answer["choice"] or "none" for answer in (*verdicts, profiler.decide(scenario))}


@pytest.mark.parametrize(
    ("settings", "choice"),
    [
        ({}, "server"),
        (COUNTED, "device"),
        ({"prefer": "cost"}, "device"),
        (COUNTED | {"prefer": "energy"}, "server"),
        ({"prefer": "latency", "link.rtt": "50 ms"}, "device"),
        ({"prefer": "energy", "link.rtt": "50 ms"}, "server"),
        (COUNTED | {"require.latency_p95": "35 ms"}, "server"),
    ],
)
def test_of_those_that_pass_the_preferred_is_chosen(settings, choice):
    assert choices(settings) == {choice}


@pytest.mark.parametrize(("confidence", "choice"), [("50 %", "server"), ("90 %", "device")])
def test_a_pass_needs_the_required_confidence(confidence, choice):
    """The limit allows a round trip of 1.53 times the nominal one, which three draws in four keep."""
    settings = {
        "link.sources.rtt.range": [1 / 2.82, 2.82],
        "require": {"latency_p95": "40.6 ms", "confidence": confidence},
    }
    assert choices(settings) == {choice}
    assert profiler.predict(load(settings)).rows[1]["chance"] == approx(0.75, abs=0.03)


def test_a_strategy_that_drops_most_inputs_does_not_pass():
    settings = {
        "strategies": ["device"],
        "workload": {"when_busy": "drop", "interval": "10.1 ms", "inferences": 100},
    }
    assert choices(settings) == {"none"}
    (failing,) = profiler.decide(load(settings))["strategies"][0]["failing"]
    assert failing["unmet"] == {"dropped": approx(0.75, abs=0.01)}
    assert choices(settings | {"require.dropped": "80 %"}) == {"device"}


@pytest.mark.parametrize(("rtt", "choice"), [("20 ms", "server"), ("300 ms", "none")])
def test_a_round_trip_that_is_set_reaches_the_population(rtt, choice):
    scenario = APP | {
        "link": {"base": "lte", "rtt": rtt, "vary": False, "background": "awake"},
        "strategies": ["server"],
        "population": {"links": {"lte": "100 %"}},
        "require": {"latency_p95": "200 ms", "users": "80 %"},
    }
    assert (profiler.decide(profiler.load_scenario(scenario))["choice"] or "none") == choice


def test_a_power_that_is_set_reaches_the_users_of_that_phone_alone():
    scenario = {
        "device": {"base": "pixel8", "compute": {"kernel_power": "20 W"}},
        "model": APP["model"] | {"layers": [{"macs": 10**9, "values": 10}]},
        "strategies": ["device"],
        "workload": APP["workload"],
        "population": {"devices": {"pixel8": "70 %", "pixel6": "30 %"}},
        "require": {"energy": "300 mJ"},
    }
    (row,) = profiler.predict(profiler.load_scenario(scenario)).rows
    (device,) = profiler.decide(profiler.load_scenario(scenario))["strategies"]
    (failing,) = device["failing"]
    assert device["users_passing"] == approx(0.3)
    assert failing["unmet"] == {"energy": approx(row["energy_j"]["mean"])}


def test_strategies_that_share_their_arrivals_do_not_tie_on_one_slow_start():
    """`adaptive` tries the slow phone once, which widens its own interval but not the difference."""
    scenario = {
        "device": "galaxy-a03s",
        "link": "wifi",
        "model": {
            "kind": "blackbox",
            "input": "2 kB",
            "output": "500 B",
            "measured": [{"device": "galaxy-a03s", "latency": "800 ms"}],
        },
        "strategies": ["server", "adaptive"],
        "workload": {"interval": "250 ms"},
    }
    loaded = profiler.load_scenario(scenario)
    for study in (profiler.simulate, profiler.predict):
        assert study(loaded).verdicts[0]["latency"]["winner"] == "server"


CHAT = {
    "device": "pixel8",
    "link": "wired",
    "model": {"kind": "llm", "name": "llama-3.2-1b", "prompt_tokens": 200, "answer_tokens": 10},
    "workload": {"interval": "30 s", "session": {"inferences": 5, "per_day": 2}},
}


@pytest.mark.slow
def test_a_first_token_just_inside_its_limit_is_in_doubt():
    settings = {"strategies": ["device"]}
    (row,) = profiler.predict(profiler.load_scenario(CHAT, settings)).rows
    settings["require.first_token_p95"] = f"{1.01 * row['first_token_s']['p95']} s"
    scenario = profiler.load_scenario(CHAT, settings)
    (row,) = profiler.predict(scenario).rows
    assert row["undecided"] == ["first_token_p95"]
    assert 0.3 < row["chance"] < 0.7
    assert not profiler.decide(scenario)["survives"]


@pytest.mark.slow
@pytest.mark.parametrize(("users", "is_hosted"), [(100, True), (200_000, False)])
def test_a_hosted_service_is_cheaper_than_a_gpu_only_for_few_users(users, is_hosted):
    own = {"base": "l4", "price": "1 USD/h"}
    hosted = {"base": "api", "api": {"prompt_price": "1 USD", "answer_price": "4 USD"}}
    scenario = CHAT | {
        "strategies": ["server"],
        "sweep": {"server": [own, hosted]},
        "population": {"users": users},
        "require": {"first_token_p95": "5 s"},
    }
    decision = profiler.decide(profiler.load_scenario(scenario))
    gpu, service = decision["strategies"]
    a_month = 10 * 730 / 24
    assert service["cost_per_month"] == approx(users * a_month * (200 + 10 * 4) / 1e6)
    assert gpu["cost_per_month"] == 730 * gpu["servers"]
    assert decision["case"] == (service if is_hosted else gpu)["case"]


def test_a_sweep_weighs_int8_against_float():
    """A billion multiply-adds take 100 ms as floats, and 25 ms as bytes."""
    scenario = APP | {
        "device": PHONE,
        "model": APP["model"] | {"layers": [{"op": "conv", "macs": 10**9, "values": 10}]},
        "strategies": ["device"],
        "sweep": {"model.precision": ["fp32", "int8"]},
        "require": {"latency_p95": "50 ms"},
    }
    decision = profiler.decide(profiler.load_scenario(scenario))
    assert (decision["choice"], decision["case"]) == ("device", {"model.precision": "int8"})
    assert [one["latency_s"]["mean"] for one in decision["strategies"]] == approx([0.1, 0.025])
    assert [one["passes"] for one in decision["strategies"]] == [False, True]


# At 1 Mbit/s, cut 0 sends for 80 ms and takes 45 mJ. Cut 1 computes for 40 ms, and takes 105 mJ.
TWO_CUTS = {
    "link.up": "1 Mbit/s",
    "link.rtt": "1 ms",
    "server.compute.kernel_mac": "100 ps",
    "model.input_values": 2400,
    "model.layers": [{"macs": 10**7, "values": 10}, {"macs": 9 * 10**7, "values": 10}],
    "strategies": ["split"],
}


@pytest.mark.parametrize(
    ("settings", "cut"),
    [({}, 0), ({"prefer": "latency"}, 1), ({"require.latency_p95": "70 ms"}, 1)],
)
def test_a_cut_is_chosen_as_a_strategy_is(settings, cut):
    scenario = load(TWO_CUTS | settings)
    assert profiler.predict(scenario).rows[0]["cut"] == cut
    assert profiler.decide(scenario)["strategies"][0]["cuts"] == [cut]


@pytest.mark.parametrize(("confidence", "cut"), [("50 %", 0), ("90 %", 1)])
def test_the_safest_cut_is_taken_if_the_preferred_one_lacks_the_chance(confidence, cut):
    doubt = {
        "link.sources.up.range": [0.5, 2],
        "require": {"latency_p95": "105 ms", "confidence": confidence},
    }
    scenario = load(TWO_CUTS | doubt)
    (row,) = profiler.predict(scenario).rows
    (split,) = profiler.decide(scenario)["strategies"]
    assert (row["cut"], row["passes"]) == (cut, True)
    assert (split["cuts"], split["passes"]) == ([cut], True)


def test_the_best_private_strategy_is_named_though_the_scenario_does_not_list_it():
    scenario = {
        "link": "wired",
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 3000},
        "strategies": ["split"],
        "workload": {"inferences": 10},
        "require": {"latency_p95": "100 ms"},
    }
    results = profiler.predict(profiler.load_scenario(scenario))
    (row,) = profiler.predict(profiler.load_scenario(scenario, {"strategies": ["masked"]})).rows
    (answer,) = answers_of(results)
    assert [one["strategy"] for one in results.rows] == ["split"]
    assert answer.private.strategy == "masked"
    assert answer.private.figures["energy"] == approx(row["energy_j"]["mean"])


@pytest.mark.slow
def test_the_servers_of_an_unlisted_private_strategy_are_planned_like_any_other():
    scenario = {
        "link": "wired",
        "datasets": [{"features": 2000, "classes": 6}],
        "model": {"hidden": 3000},
        "workload": {"inferences": 100, "arrivals": "poisson"},
        "population": {"users": 100_000},
        "prefer": "energy",
        "require": {"latency_p95": "43 ms", "confidence": "10 %"},
    }
    unlisted = profiler.decide(profiler.load_scenario(scenario, {"strategies": ["split"]}))
    listed = profiler.decide(profiler.load_scenario(scenario, {"strategies": ["masked"]}))
    assert unlisted["private"]["strategy"] == "masked"
    assert unlisted["private"]["servers"] == approx(listed["strategies"][0]["servers"], rel=0.05)


IN_DOUBT = {"link.sources.rtt.range": [0.5, 3], "require.latency_p95": "35 ms"}


@pytest.mark.parametrize("settings", [IN_DOUBT, {"require": {}}, {"require.latency_p95": "1 ms"}])
def test_a_stored_run_gives_the_same_answer(tmp_path, settings):
    results = profiler.predict(load(settings), draws=True, out=tmp_path)
    stored = profiler.load_results(tmp_path)
    for ours, theirs in zip(answers_of(results), answers_of(stored), strict=True):
        assert advice_for(Run(results, "app"), ours) == advice_for(Run(stored, "app"), theirs)
        assert (ours.chance, ours.risks, ours.picks) == (theirs.chance, theirs.risks, theirs.picks)
        assert ours.contests == theirs.contests


@pytest.mark.parametrize("settings", [IN_DOUBT | COUNTED, {"require.latency_p95": "1 ms"}])
def test_a_stored_decision_gives_the_same_answer(tmp_path, settings):
    decision = profiler.decide(load(settings), out=tmp_path)
    stored = profiler.load_results(tmp_path)
    assert json.loads((tmp_path / "decision.json").read_text()) == decision
    assert answers_of(stored) == [from_decision(decision)]
    assert as_decision(from_decision(decision), stored) == decision


@pytest.mark.slow
def test_the_workers_change_no_result():
    sweep = {"sweep.device": [phone("4 ns", 2), phone("3 ns", 3)]}
    scenario = load(IN_DOUBT | COUNTED | sweep)
    alone, shared = (profiler.simulate(scenario, explain=True, jobs=jobs) for jobs in (1, 2))
    assert alone.to_json() == shared.to_json()
    assert profiler.decide(scenario, jobs=1) == profiler.decide(scenario, jobs=3)


@pytest.mark.slow
@pytest.mark.parametrize(("confidence", "status"), [("30%", 0), ("95%", 3)])
def test_the_check_fails_an_answer_that_is_less_sure_than_required(
    command, tmp_path, confidence, status
):
    file = tmp_path / "app.json"
    link = PARTS["near"] | {"sources": {"rtt": {"range": [0.5, 3]}}}
    file.write_text(json.dumps(APP | {"link": link, "require": {"latency_p95": "35 ms"}}))
    required = ["--set", f"require.confidence={confidence}", "--check"]
    assert [command(name, str(file), *required)[0] for name in ("run", "decide")] == [status] * 2


@pytest.mark.slow
def test_a_populations_cellular_link_can_vary_though_the_scenarios_own_link_cannot():
    scenario = APP | {"link": "wifi", "population": {"links": {"lte": "100 %"}}}

    def spread_s(setting):
        decision = profiler.decide(profiler.load_scenario(scenario, [setting]))
        latency_s = decision["strategies"][1]["latency_s"]
        return latency_s["p95"] - latency_s["p50"]

    assert spread_s("link.vary=true") > spread_s("link.vary=false") + 0.001
