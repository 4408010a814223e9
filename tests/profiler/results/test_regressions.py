"""What counts as worse, between a stored run and a changed copy of it."""

import json
import shutil
from pathlib import Path

import pytest

import profiler
from profiler.results.regressions import regressions

STORED = Path(__file__).parents[2] / "stored"
DEVICE, SERVER = 0, 1


@pytest.fixture
def decided(tmp_path):
    """Makes a decision for `server`, with 7 servers at 2,044 USD, but for some changes."""

    def make(choice="server", changed=SERVER, **figures):
        shutil.copytree(STORED / "decided", tmp_path, dirs_exist_ok=True)
        decision = json.loads((tmp_path / "decision.json").read_text())
        decision["choice"] = choice
        decision["strategies"][changed] |= figures
        (tmp_path / "decision.json").write_text(json.dumps(decision))
        return profiler.load_results(tmp_path)

    return make


def worse(old, new):
    return [
        (one.row["strategy"], one.metric and one.metric.name, one.old, one.new)
        for one in regressions(old, new, 0.05)
    ]


@pytest.mark.parametrize(
    ("field", "old", "within", "beyond"),
    [
        ("cost_per_month", 2000, 2100, 2101),
        ("servers", 100, 105, 106),
        ("users_passing", 0.7, 0.65, 0.64),
    ],
)
def test_a_decisions_figures_have_the_tolerance(decided, field, old, within, beyond):
    first, near, far = (decided(**{field: figure}) for figure in (old, within, beyond))
    assert worse(first, near) == worse(far, first) == []
    assert worse(first, far) == [("server", field, old, beyond)]


def test_cost_that_appears_with_a_new_choice_is_worse(decided):
    on_phone, on_server = decided("device"), decided()
    cost, servers = regressions(on_phone, on_server, 0.05)
    assert (cost.row["strategy"], cost.replaces["strategy"]) == ("server", "device")
    assert (cost.old, round(cost.new), servers.old, servers.new) == (0, 2044, 0, 7)
    assert worse(on_server, on_phone) == [("device", "users_passing", 1, 0.6)]


def test_a_choice_that_is_lost_is_worse_however_small_the_change(decided):
    old, new = decided(), decided(None, passes=False, users_passing=0.99)
    assert worse(old, new) == [("server", None, None, None)]
    assert worse(new, old) == []


@pytest.mark.parametrize(("folder", "gone"), [("budgeted", 0), ("finished", 4)])
def test_a_model_may_be_renamed_but_a_dataset_is_another(folder, gone):
    old, new = (profiler.load_results(STORED / folder) for _ in range(2))
    new.rows = [row | {"dataset": "v2"} for row in new.rows]
    assert len(worse(old, new)) == gone
    new.rows[0]["memory_bytes"] *= 2
    assert [metric for _, metric, *_ in worse(old, new) if metric] == ([] if gone else ["memory"])


@pytest.mark.slow
def test_the_check_fails_when_more_users_need_more_servers(command, tmp_path):
    times = [{"device": "desktop", "latency": "40 ms"}]
    app = {
        "link": "wired",
        "model": {"kind": "blackbox", "input": "1 kB", "output": "1 kB", "measured": times},
        "strategies": ["server"],
        "server": {"price": "1 USD/h"},
        "require": {"latency_p95": "1 s"},
    }
    for name, users in (("old", 10), ("new", 10_000)):
        settings = {"population.users": users, "model.name": name}
        profiler.decide(profiler.load_scenario(app, settings), out=tmp_path / name)
    status, _, errors = command("report", tmp_path / "old", tmp_path / "new", "--check")
    assert status == 3
    assert "monthly cost went from 730 USD to " in errors
    assert "it is gone" not in errors
