"""A study keeps to a counted budget, and says what it left out."""

import pytest
from profiler.engine.effort import Budget
from profiler.studies import explaining, illustrating
from profiler.studies.crossovers import finding
from profiler.studies.probe import Allowance, effort, is_noisy, steady_state
from tests.profiler.studies.test_crossovers import PLAIN

import profiler

LONG_ON_LTE = {
    "link": "lte-2011",
    "model": {"kind": "exchange", "request": "5 kB"},
    "workload": {"inferences": 50_000},
}
LAYERED = {
    "link": "lte-2011",
    "model": {"kind": "layers", "input": "4 kB", "layers": [{"macs": 10**7, "values": 10}]},
}
NOTHING = Allowance(total=0)
EVERY_TENTH = """
import numpy as np
from protocol import Call, Plugin, Vector, Work

class EveryTenth(Plugin):
    name = "every-tenth"
    depends_on_values = False

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = Call(model.id, self.name, Vector(model.features), Vector(1), transport)
        self.count = 0

    async def infer(self, host, x):
        self.count += 1
        await host.step("guess", Work(macs=1000), lambda: 0)
        if self.count % 10 == 0:
            await self.call.ask(host, x)
        return 0

    async def serve(self, host, values):
        return np.zeros(1)
"""


@pytest.fixture
def spent(monkeypatch):
    """Each effort that a budget has allowed."""
    efforts = []
    spend = Budget.spend

    def counted(budget, effort):
        spend(budget, effort)
        efforts.append(effort)

    monkeypatch.setattr(Budget, "spend", counted)
    return efforts


@pytest.fixture
def every_tenth(tmp_path):
    plugin = tmp_path / "every_tenth.py"
    plugin.write_text(EVERY_TENTH)
    scenario = {
        "link": "lte-2011",
        "datasets": [{"features": 64, "classes": 10}],
        "strategies": ["device", "every-tenth"],
    }
    return lambda *settings: profiler.load_scenario(scenario, settings, plugins=[plugin])


def explained(scenario, settings=(), **options):
    return profiler.predict(profiler.load_scenario(scenario, settings), explain=True, **options)


@pytest.mark.slow
def test_a_run_that_kills_the_battery_is_not_simulated_again_for_each_constant(spent):
    results = explained(LONG_ON_LTE)
    assert "battery died" in results.rows[0]["problems"]
    assert sum(spent) < 60_000
    assert "link.up" in results.assumed
    assert "other_background" in results.verdicts[0]
    assert not [note for note in results.notes if "take long" in note]


@pytest.mark.parametrize("require", [{}, {"battery_per_day": "50 %"}])
def test_a_power_that_the_battery_could_not_give_is_not_a_flip(require):
    """At 15 times its power, the CPU would pull the cell's voltage under the cut-off."""
    settings = {"datasets": ["iris"], "model.hidden": 1000, "require": require}
    flip = explained("paper-resident", settings).verdicts[0]["energy"]["easiest_flip"]
    assert flip["constant"] == "device.compute.sigmoid"
    assert flip["factor"] > 100


def test_a_long_steady_run_has_the_findings_of_a_short_one(spent):
    short = explained(PLAIN)
    long = explained(PLAIN, {"workload.inferences": 1_000_000})
    assert long.crossovers == short.crossovers
    assert long.assumed == short.assumed
    assert long.verdicts[0]["latency"]["easiest_flip"]
    assert max(spent) < 2000


@pytest.mark.parametrize(
    ("allowance", "scenario", "note"),
    [
        ("_OTHER_BACKGROUND", LAYERED, "set link.background=awake"),
        ("_SENSITIVITY", PLAIN, "not tested against the constants"),
        ("_CUTS", LAYERED, "Trying every cut"),
        ("_MOVES", LAYERED, "where the best cut moves"),
        ("_SIZE_CROSSOVERS", PLAIN, "profiler crossover --over model.hidden"),
    ],
)
def test_what_is_left_out_is_said(monkeypatch, allowance, scenario, note):
    assert not [text for text in explained(scenario).notes if note in text]
    monkeypatch.setattr(explaining, allowance, NOTHING)
    notes = explained(scenario).notes
    assert len([text for text in notes if note in text]) == 1
    assert not [text for text in notes if "failed" in text]


def test_an_untested_verdict_claims_nothing_but_its_assumed_constants_are_named(monkeypatch):
    scenario = {"datasets": [{"features": 64, "classes": 10}]}
    monkeypatch.setattr(explaining, "_SENSITIVITY", NOTHING)
    results = explained(scenario)
    assert "easiest_flip" not in results.verdicts[0]["latency"]
    assert "device.compute.mac" in results.assumed


def test_a_map_that_is_left_out_is_said(monkeypatch):
    monkeypatch.setattr(illustrating, "_MAP", NOTHING)
    scenario = profiler.load_scenario(PLAIN)
    results = profiler.predict(scenario)
    illustrating.illustrate(results, scenario)
    assert results.timelines
    assert not results.maps
    assert "no map" in results.notes[-1]


def test_a_scan_that_was_asked_for_is_made_though_its_checks_are_not(monkeypatch, caplog):
    monkeypatch.setattr(finding, "_CONFIRMING", NOTHING)
    monkeypatch.setattr(finding, "_RANGING", NOTHING)
    scenario = profiler.load_scenario(PLAIN, {"link.sources.rtt.range": [0.5, 2]})
    (flip,) = profiler.find_crossovers(scenario, "model.hidden", metrics=["latency"], ranges=True)
    assert (flip["at"], flip["confirmed"], flip["range"]) == (1001, None, None)
    assert "not confirmed" in caplog.text
    assert "no range" in caplog.text


def test_what_is_left_out_does_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(explaining, "_SENSITIVITY", Allowance(total=4 * 800))
    settings = {"sweep.model.hidden": [100, 900, 1100, 2000]}
    alone = explained(PLAIN, settings, jobs=1)
    assert any("not tested" in note for note in alone.notes)
    assert alone.to_json() == explained(PLAIN, settings, jobs=2).to_json()


def test_each_study_shows_its_progress():
    calls = []
    explained(LAYERED, progress=lambda done, total: calls.append((done, total)))
    # After the row come the other radio state, the constants and the cuts.
    assert calls == [(1, 1), *[(0, 1), (1, 1)] * 3]


def test_cuts_cost_nothing_where_no_strategy_uses_them():
    settings = {"model.cut": "best", "strategies": ["device", "server"]}
    assert effort(profiler.load_scenario("mobile-vision", settings)) == 1
    assert effort(profiler.load_scenario("mobile-vision")) > 5


def test_a_plugin_that_may_not_repeat_is_costly_and_keeps_its_length(every_tenth):
    scenario = every_tenth("workload.inferences=5000")
    assert is_noisy(scenario)
    assert effort(scenario) > 100
    assert steady_state(scenario).workload.inferences == 5000


def test_such_a_plugin_has_its_true_energy_in_the_other_radio_state(every_tenth):
    results = profiler.predict(every_tenth("link.background=awake"), explain=True)
    idle = results.verdicts[0]["other_background"]
    assert idle["energy_j"]["every-tenth"] == pytest.approx(1.1, rel=0.1)
