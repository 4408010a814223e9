"""--check, and the summaries for a pull request."""

import json

import pytest

import profiler
from profiler.results.regressions import regressions

NOISY = {
    "link": {"base": "lte", "jitter": "8 ms"},
    "model": {"kind": "exchange", "request": "1 kB", "reply": "1 kB"},
    "workload": {"arrivals": "poisson", "interval": "3 s"},
}


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / "noisy.json"
    path.write_text(json.dumps({"model": {"kind": "exchange"}, "link": "wired"}))
    return str(path)


@pytest.mark.parametrize("name", ["run", "predict", "decide"])
def test_a_broken_budget_exits_with_3_only_if_checked(command, scenario, tmp_path, name):
    def status(limit, *flags):
        return command(name, scenario, f"--set=require.latency_p95={limit}", *flags)[0]

    summary = tmp_path / "summary.md"
    assert (status("1s", "--check"), status("1ms")) == (0, 0)
    assert status("1ms", "--check", f"--summary={summary}") == 3
    assert "| server |" in summary.read_text()
    assert command(name, scenario, "--check")[0] == 2


def test_a_summary_keeps_names_as_text_and_replaces_only_a_summary(no_draws, command, tmp_path):
    summary = tmp_path / "summary.md"
    dataset = '--set=datasets=[{name: "<b>|@me", features: 9, classes: 2}]'
    asked = ("predict", "activity-lte", dataset, "--set=link=wired", f"--summary={summary}")
    assert command(*asked)[0] == command(*asked)[0] == 0
    assert "\\<b\\>\\|@\u200bme" in summary.read_text(encoding="utf-8")
    summary.write_text("my notes")
    assert (command(*asked)[0], summary.read_text()) == (2, "my notes")


def simulated(**settings):
    return profiler.simulate(profiler.load_scenario(NOISY, settings))


def test_another_seed_is_no_regression_but_a_doubled_latency_is():
    old = simulated()
    assert [seed for seed in range(2, 12) if regressions(old, simulated(seed=seed), 0.05)] == []
    slower = simulated(**{"link.rtt": "160 ms"})
    assert "latency" in [found.metric.name for found in regressions(old, slower, 0.05)]
    assert not regressions(slower, old, 0.05)


@pytest.mark.slow
def test_report_checks_one_run_against_another(command, tmp_path):
    for name, rtt in (("old", "20 ms"), ("same", "20.5 ms"), ("slow", "40 ms")):
        document = {
            "model": {"kind": "exchange", "request": "1 kB"},
            "link": {"base": "wired", "rtt": rtt},
        }
        profiler.simulate(profiler.load_scenario(document), out=tmp_path / name)

    def report(other, *flags):
        return command("report", str(tmp_path / "old"), str(tmp_path / other), "--check", *flags)

    assert report("same")[0] == report("slow", "--tolerance=150%")[0] == 0
    status, out, err = report("slow", "--json", f"--summary={tmp_path / 'summary.md'}")
    assert (status, json.loads(out)["regressions"][0]["metric"]) == (3, "latency")
    assert "latency went from 2" in err
    assert "got worse from old to slow" in (tmp_path / "summary.md").read_text()
