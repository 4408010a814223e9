"""The first lines: what to do, whether the budget is met, by how much, and how sure that is."""

import copy
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import profiler
from profiler.report.comparison import compared_advice
from profiler.report.figures.chart import chart_of
from profiler.report.run import Run, sample_of
from profiler.report.summary import summary_of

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
    run = Run(results, "trial")
    return summary_of(run, run.answers, [])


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
    assert advice.reasons[-1] == (
        "It meets the budget: its p95 latency is 40 ms, 20% under the limit of 50 ms."
    )
    assert advice.tone == "good"


def test_a_budget_that_is_missed_names_the_nearest_and_not_the_fastest(no_draws):
    advice = advise({"require": {"latency_p95": "30 ms", "energy": "10 mJ"}})
    assert (advice.headline, advice.tone) == ("No strategy meets the budget.", "bad")
    assert advice.reasons[0].startswith("The nearest is server: its p95 latency is 60")
    assert "2x the limit of 30 ms" in advice.reasons[0]


def test_a_tiny_limit_is_written_as_it_was_given(no_draws):
    advice = advise({"require.battery_per_day": "0.001 %", "workload.interval": "1 s"})
    assert advice.reasons[0].endswith("the limit of 0.001%.")


@pytest.mark.parametrize(
    ("rtt", "advice", "choice"),
    [("70 ms", "the same advice", "device"), ("10 ms", "different advice", "server")],
)
def test_a_comparison_says_whether_the_choice_changes(no_draws, rtt, advice, choice):
    runs = []
    for name, settings in (("old", {}), ("new", {"link.rtt": rtt})):
        scenario = profiler.load_scenario(TIMED, {"require.latency_p95": "50 ms"} | settings)
        runs.append(Run(profiler.predict(scenario), name))
    summary = compared_advice(runs, ())
    assert (summary.headline, summary.tone) == (f"The runs give {advice}.", "good")
    assert summary.remarks[1].startswith(f"new: Choose {choice}")


def test_a_split_at_another_cut_is_other_advice(no_draws, tmp_path):
    def runs_at(cut):
        settings = {"model.cut": cut, "require.latency_p95": "100 s", "workload.inferences": 3}
        scenario = profiler.load_scenario("vgg16-pi", settings)
        profiler.decide(scenario, out=tmp_path / str(cut))
        both = profiler.predict(scenario), profiler.load_results(tmp_path / str(cut))
        return [Run(results, str(cut)) for results in both]

    for old, new in zip(runs_at(7), runs_at(10), strict=True):
        again = Run(copy.deepcopy(old.results), "again")
        assert compared_advice([old, again], ()).headline == "The runs give the same advice."
        assert compared_advice([old, new], ()).headline == "The runs give different advice."


def test_the_chart_writes_a_tiny_limit_as_it_was_given(no_draws):
    settings = {"require.battery_per_day": "0.001 %", "workload.interval": "1 s"}
    run = Run(profiler.predict(profiler.load_scenario(TIMED, settings)), "tiny")
    assert ">budget 0.001%<" in chart_of(run, run.answers).markup


def test_the_choice_says_what_a_rival_that_passes_would_gain():
    advice = advise({"require.latency_p95": "1 s"})
    assert advice.headline.startswith("Choose server")
    assert (
        advice.remarks[0]
        == "device also passes, but server uses the least energy. device is 1.5x faster."
    )


def test_with_no_budget_two_winners_are_a_trade_off():
    advice = advise()
    assert advice.headline == "Choose device for speed, or server for battery."
    assert advice.reasons[-1].endswith("No budget is set.")


@pytest.mark.parametrize(
    ("limit", "headline"), [("19 ms", "Choose device"), ("16 ms", "No strategy")]
)
def test_a_limit_inside_an_estimates_range_is_too_close_to_call(limit, headline):
    advice = advise({"device": "galaxy-s24", "require.latency_p95": limit})  # about 18 ms
    assert advice.headline.startswith(headline)
    assert "too close to call" in " ".join(advice.reasons)
    assert advice.tone != "good"


def test_a_sweep_gets_a_rule_where_one_setting_decides(no_draws):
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
def test_one_missed_case_leads_a_sweep_and_is_held_to_its_own_limit(no_draws, sweep):
    advice = advise({"sweep": sweep})
    assert advice.headline == "No strategy meets the budget in 1 of the 2 cases."
    assert "40 ms, 2x the limit of 20 ms" in advice.reasons[0]
    assert advice.remarks[0].startswith("In the rest, choose device")


def test_the_few_cases_that_fail_are_among_those_shown(no_draws):
    limits = [f"{limit} ms" for limit in [*range(50, 56), 5, *range(56, 62)]]
    scenario = profiler.load_scenario(TIMED, {"sweep.require.latency_p95": limits})
    shown = sample_of(Run(profiler.predict(scenario), "trial").answers, 6)
    assert [bool(one.advised) for one in shown].count(False) == 1
    assert len(shown) == 6


def test_results_of_the_first_release_get_advice():
    assert advice_of(profiler.load_results(VERSION_1)).headline.startswith("Choose ")


@pytest.mark.parametrize("name", ["run", "predict", "decide"])
def test_a_broken_budget_is_in_the_first_three_lines(command, timed, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    status, output, _ = command(name, timed, "--set", "require.latency_p95=1ms", "--jobs", 1)
    first, *next_two = output.splitlines()[:3]
    assert status == 0
    assert first.startswith("No ") and "meets the budget" in first
    assert "nearest" in " ".join(next_two)


def test_the_next_command_runs_as_it_is_printed(no_draws, command, timed):
    output = command("predict", timed, "--set", "link={base: wired, rtt: 5 ms}")[1]
    program, *arguments = shlex.split(output.splitlines()[-1])
    status, output, _ = command(*arguments)
    assert (program, status) == ("profiler", 0)
    assert output.startswith("Choose server") and "It meets the budget" in output


def test_details_follow_the_same_answer(command, timed):
    brief = command("predict", timed)[1]
    full = command("predict", timed, "--details")[1]
    assert brief.split("\n\n")[0] == full.split("\n\n")[0]
    assert "Every figure" in full and "Every figure" not in brief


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
def test_a_usual_run_fits_in_45_lines_of_80_columns(command, monkeypatch, arguments):
    monkeypatch.setenv("COLUMNS", "80")
    status, output, errors = command(*arguments.split())
    notes = errors[errors.find("note:") :] if "note:" in errors else ""
    lines = (output + notes).splitlines()
    assert status == 0
    assert len(lines) <= 45
    assert max(len(line) for line in lines if not line.startswith("  profiler ")) <= 80


def test_a_sweep_says_where_its_advice_shows_the_input(no_draws):
    advice = advise({"require.latency_p95": "50 ms", "sweep.link.rtt": ["10 ms", "90 ms"]})
    assert advice.remarks[0] == (
        "The advice shows the input to the server in 1 of 2 cases. "
        "The best private strategy there is device, which meets the budget in 1 of 1."
    )


@pytest.mark.parametrize("name", ["run", "predict", "measure"])
@pytest.mark.parametrize(
    "limit", ["require.cost_per_month=1USD", "sweep.require.cost_per_month=[1USD]"]
)
def test_only_decide_checks_a_cost(command, timed, name, limit):
    status, _, errors = command(name, timed, "--set", limit, "--check")
    assert (status, "only `decide`" in errors) == (2, True)


def test_the_limits_that_are_offered_give_a_choice(command, timed):
    output = command("decide", timed, "--set", "require.latency_p95=1ms")[1]
    assert command(*shlex.split(output.splitlines()[-1])[1:])[1].startswith("Ship device")


def test_the_folder_that_is_offered_holds_no_other_run(no_draws, command, timed):
    Path("results/my-model").mkdir(parents=True)
    output = command("predict", timed, "--set", "require.latency_p95=1s")[1]
    assert output.endswith("--out results/my-model-2\n")


@pytest.mark.slow
def test_the_terminal_loads_no_slow_library(timed):
    command = [sys.executable, "-X", "importtime", "-m", "profiler", "predict", timed, "--details"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "profiler.report.terminal" in imports
    assert [name for name in ("matplotlib", "jinja2", "pandas") if name in imports] == []
