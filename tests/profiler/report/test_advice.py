"""The first lines: what to do, whether the budget is met, by how much, and how sure that is."""

import json
import shlex
from pathlib import Path

import pytest
from profiler.report.advice.sweep import advice_for_run
from profiler.report.names import plain_name
from profiler.report.opening import compared_opening, opening_of
from profiler.studies.constants import Constant, constants_of
from profiler.studies.judging.recommending import recommendations, telling_cases

import profiler
from devices import catalogue
from profiler.report.cases import Wording
from profiler.report.document import Section
from profiler.report.run import Run
from profiler.scenario.schema import Scenario

VERSION_1 = Path(__file__).with_name("version-1.json")
# On the phone it takes 40 ms exactly. The server is free, so a request takes about the RTT.
TIMED = {
    "device": "pixel4",
    "server": "ideal",
    "link": {"base": "wired", "rtt": "60 ms", "up": "10 Gbit/s", "down": "10 Gbit/s"},
    "model": {
        "kind": "blackbox",
        "input": "100 B",
        "output": "100 B",
        "measured": [{"device": "pixel4", "latency": "40 ms"}],
    },
    "strategies": ["device", "server"],
    "workload": {"inferences": 5},
}


def advice_of(results):
    scenario = Scenario.from_stored(results.scenario)
    return advice_for_run(results, recommendations(results, scenario), Wording(scenario))


def advise(settings=(), source=TIMED):
    return advice_of(profiler.predict(profiler.load_scenario(source, settings), explain=True))


@pytest.fixture
def timed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my model.yaml").write_text(json.dumps(TIMED))
    return "my model.yaml"


def test_a_budget_that_is_met_says_by_how_much():
    advice = advise({"require.latency_p95": "50 ms"})
    assert advice.headline == "Choose device: run it on the phone."
    assert advice.evidence == (
        "It meets the budget: its p95 latency is 40 ms, 20% under the limit of 50 ms."
    )
    assert advice.tone == "good"


def test_a_budget_that_is_missed_names_the_nearest_and_not_the_fastest():
    advice = advise({"require": {"latency_p95": "30 ms", "energy": "10 mJ"}})
    assert (advice.headline, advice.tone) == ("No strategy meets the budget.", "bad")
    assert advice.evidence.startswith("The nearest is server: its p95 latency is 60")
    assert "2x the limit of 30 ms" in advice.evidence


def test_a_tiny_limit_is_written_as_it_was_given():
    advice = advise({"require.battery_per_day": "0.001 %", "workload.interval": "1 s"})
    assert advice.evidence.endswith("the limit of 0.001%.")


@pytest.mark.parametrize(
    ("rtt", "advice", "choice"),
    [("70 ms", "the same advice", "device"), ("10 ms", "different advice", "server")],
)
def test_a_comparison_says_whether_the_choice_changes(rtt, advice, choice):
    runs = []
    for name, settings in (("old", {}), ("new", {"link.rtt": rtt})):
        scenario = profiler.load_scenario(TIMED, {"require.latency_p95": "50 ms"} | settings)
        runs.append(Run(profiler.predict(scenario), name))
    summary = compared_opening(runs, Section("new against old"), ()).views[0].advice
    assert (summary.headline, summary.tone) == (f"The runs give {advice}.", "good")
    assert summary.remarks[1].startswith(f"new: Choose {choice}")


@pytest.mark.parametrize(("cut", "advice"), [(7, "the same advice"), (10, "different advice")])
def test_a_split_at_another_cut_is_other_advice(tmp_path, cut, advice):
    plain = []
    decided = []
    for name, own_cut in (("old", 7), ("new", cut)):
        settings = {"model.cut": own_cut, "require.latency_p95": "100 s"}
        decision = profiler.decide(
            profiler.load_scenario("vgg16-pi", settings), out=tmp_path / name
        )
        results = profiler.load_results(tmp_path / name)
        plain.append(Run(results, name))
        decided.append(Run(results, name, decision))
    for runs in (plain, decided):
        summary = compared_opening(runs, Section("new against old"), ()).views[0].advice
        assert summary.headline == f"The runs give {advice}."


def test_the_chart_writes_a_tiny_limit_as_it_was_given():
    settings = {"require.battery_per_day": "0.001 %", "workload.interval": "1 s"}
    run = Run(profiler.predict(profiler.load_scenario(TIMED, settings)), "tiny")
    panes = opening_of(run).views[0].chart.panes
    assert [pane.limit.text for pane in panes if pane.limit] == ["budget 0.001%"]


def test_the_choice_says_what_a_rival_that_passes_would_gain():
    advice = advise({"require.latency_p95": "1 s"})
    assert advice.headline.startswith("Choose server")
    assert "but device is 1.5x faster than server" in advice.remarks[0]


def test_with_no_budget_two_winners_are_a_trade_off():
    advice = advise()
    assert advice.headline == "Choose device for speed, or server for battery."
    assert advice.evidence.endswith("No budget is set.")


def test_a_less_accurate_winner_is_only_one_side_of_a_trade_off():
    results = profiler.predict(profiler.load_scenario(TIMED, {"link.rtt": "1 ms"}))
    assert advice_of(results).headline.startswith("Choose server: ")
    for metric in ("latency", "energy"):
        loss = {"rival": "device", "own": 0.9, "theirs": 0.95}
        results.verdicts[0][metric]["less_accurate"] = loss
    advice = advice_of(results)
    assert advice.headline == "Choose server for speed and battery, or device for accuracy."
    assert "5 points less accurate" in advice.remarks[0]


@pytest.mark.parametrize(
    ("limit", "headline", "doubt"),
    [("20 ms", "Choose device", "it may miss"), ("16 ms", "No strategy", "device may meet")],
)
def test_a_limit_inside_an_estimates_range_is_too_close_to_call(limit, headline, doubt):
    advice = advise({"device": "galaxy-s24", "require.latency_p95": limit})  # about 18 ms
    assert advice.headline.startswith(headline)
    assert advice.sureness.startswith(f"This is too close to call: {doubt}")
    assert advice.tone != "good"


def test_what_was_not_tested_is_not_called_sure():
    scenario = profiler.load_scenario("")
    assert "not tested" in advice_of(profiler.predict(scenario)).sureness
    assert "fairly sure" in advice_of(profiler.predict(scenario, explain=True)).sureness


def test_a_flip_names_the_strategy_that_would_really_win():
    scenario = profiler.load_scenario("activity-lte")
    contest = profiler.predict(scenario, explain=True).verdicts[0]["latency"]
    flip = contest["easiest_flip"]
    changed = Constant(flip["constant"], None).scaled(scenario, flip["factor"])
    assert profiler.predict(changed).verdicts[0]["latency"]["winner"] == flip["to"] == "server"


def test_a_sweep_gets_a_rule_where_one_setting_decides():
    settings = {"require.latency_p95": "50 ms", "sweep.link.rtt": ["10 ms", "20 ms", "90 ms"]}
    assert advise(settings).headline == (
        "Choose server with an RTT of 10 ms and 20 ms; device with an RTT of 90 ms."
    )


@pytest.mark.parametrize(
    "sweep",
    [
        {"require.latency_p95": ["50 ms", "20 ms"]},
        {"require": [{"latency_p95": "50 ms"}, {"latency_p95": "20 ms"}]},
    ],
)
def test_one_missed_case_leads_a_sweep_and_is_held_to_its_own_limit(sweep):
    advice = advise({"sweep": sweep})
    assert advice.headline == "No strategy meets the budget in 1 of the 2 cases."
    assert "40 ms, 2x the limit of 20 ms" in advice.evidence
    assert advice.remarks[0].startswith("In the rest, choose device")


def test_the_few_cases_that_fail_are_among_those_shown():
    limits = [f"{limit} ms" for limit in [*range(50, 80), 5, *range(80, 110)]]
    scenario = profiler.load_scenario(TIMED, {"sweep.require.latency_p95": limits})
    shown = telling_cases(recommendations(profiler.predict(scenario), scenario), 6)
    assert [bool(one.picks) for one in shown].count(False) == 1
    assert len(shown) == 6


def test_results_of_the_first_release_get_advice():
    assert advice_of(profiler.load_results(VERSION_1)).headline.startswith("Choose ")


def test_every_constant_of_the_catalogue_has_a_plain_name():
    settings = [{"device": name, "server": name} for name in ("pixel8", "iphone17pro", "desktop")]
    settings += [{"link": name} for name in catalogue.entries("links")]
    settings.append({"link": {"base": "lte", "vary": True}})
    scenarios = [profiler.load_scenario("", one) for one in settings]
    scenarios += [profiler.load_scenario("assistant", {"server": name}) for name in ("h100", "api")]
    paths = {one.path for scenario in scenarios for one in constants_of(scenario, set())}
    assert len(paths) > 100
    assert [path for path in paths if plain_name(path) == path] == []


@pytest.mark.parametrize("name", ["run", "predict", "decide"])
def test_a_broken_budget_is_in_the_first_three_lines(command, timed, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    status, output, _ = command(name, timed, "--set", "require.latency_p95=1ms", "--jobs", 1)
    first, *next_two = output.splitlines()[:3]
    assert status == 0
    assert first.startswith("No ") and "meets the budget" in first
    assert "nearest" in " ".join(next_two)


def test_the_next_command_runs_as_it_is_printed(command, timed):
    output = command("predict", timed, "--set", "link={base: wired, rtt: 5 ms}")[1]
    program, *arguments = shlex.split(output.splitlines()[-1])
    status, output, _ = command(*arguments)
    assert (program, status) == ("profiler", 0)
    assert output.startswith("Choose server") and "It meets the budget" in output


def test_details_follow_the_same_answer(command, timed):
    brief = command("predict", timed)[1]
    full = command("predict", timed, "--details")[1]
    assert brief.split("\n\n")[0] == full.split("\n\n")[0]
    assert "Verdicts" in full and "Verdicts" not in brief


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        "predict quickstart",
        "predict paper",
        "predict mobile-vision",
        "predict assistant",
        "predict phones",
        "run activity-lte",
        "run one-measurement",
        "decide camera-app",
    ],
)
def test_a_usual_run_fits_in_40_lines_of_80_columns(command, monkeypatch, arguments):
    monkeypatch.setenv("COLUMNS", "80")
    status, output, errors = command(*arguments.split())
    notes = errors[errors.find("note:") :] if "note:" in errors else ""
    lines = (output + notes).splitlines()
    assert status == 0
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    assert "cheap" not in output
