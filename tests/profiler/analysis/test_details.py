"""What a study adds when it explains its answer, and what it says that it left out."""

import pytest

import profiler
from profiler.analysis import details
from profiler.analysis.quick_rows import is_noisy, steady_state
from tests.profiler.analysis.test_crossovers import PLAIN

LONG_ON_LTE = {
    "link": "lte-2011",
    "model": {"kind": "exchange", "request": "5 kB"},
    "workload": {"inferences": 50_000},
}
LAYERED = {
    "link": "lte-2011",
    "model": {"kind": "layers", "input": "4 kB", "layers": [{"macs": 10**7, "values": 10}]},
}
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


@pytest.mark.parametrize("require", [{}, {"battery_per_day": "50 %"}])
@pytest.mark.slow
def test_a_power_that_the_battery_could_not_give_is_not_a_flip(require):
    """At 15 times its power, the CPU would pull the cell's voltage under the cut-off."""
    settings = {"datasets": ["iris"], "model.hidden": 1000, "require": require}
    flip = explained("paper-resident", settings).verdicts[0]["energy"]["easiest_flip"]
    assert flip["constant"] == "device.compute.sigmoid"
    assert flip["factor"] > 100


def test_a_plugin_that_may_not_repeat_keeps_its_length(every_tenth):
    scenario = every_tenth("workload.inferences=5000")
    assert is_noisy(scenario)
    assert steady_state(scenario).workload.inferences == 5000


@pytest.mark.slow
def test_a_run_that_kills_the_battery_is_explained_too():
    results = explained(LONG_ON_LTE)
    assert "battery died" in results.rows[0]["problems"]
    assert "link.up" in results.assumed


@pytest.mark.slow
def test_a_long_steady_run_has_the_findings_of_a_short_one():
    doubt = {"link.sources.rtt.range": [0.5, 2]}
    short = explained(PLAIN, doubt)
    long = explained(PLAIN, doubt | {"workload.inferences": 1_000_000})
    assert long.crossovers == short.crossovers
    assert long.assumed == short.assumed
    assert long.verdicts[0]["latency"]["easiest_flip"]


@pytest.mark.parametrize(
    ("limit", "scenario", "note"),
    [
        ("_MOST_CASES", PLAIN, "no cuts, flips or crossovers"),
        ("_MOST_MOVED", LAYERED, "where the best cut moves"),
        ("_MOST_SEARCHES", PLAIN, "with --over model.hidden"),
    ],
)
def test_what_is_left_out_is_said(no_draws, monkeypatch, limit, scenario, note):
    monkeypatch.setattr(details, limit, 0)
    notes = explained(scenario).notes
    assert len([text for text in notes if note in text]) == 1
    assert not [text for text in notes if "failed" in text]


def test_a_verdict_with_no_draws_claims_no_flip_but_names_its_assumed_constants(no_draws):
    results = explained({"datasets": [{"features": 64, "classes": 10}]})
    assert "easiest_flip" not in results.verdicts[0]["latency"]
    assert "device.compute.mac" in results.assumed


@pytest.mark.slow
def test_the_assumed_constants_of_a_late_case_are_named(no_draws):
    shapes = {"model": {"kind": "exchange"}, "workload": {"inferences": 3}}
    phones = ["pixel4", "pixel5", "pixel6", "pixel7", "pixel8"]
    swept = explained(shapes | {"sweep": {"link": ["wired", "wifi", "lte"], "device": phones}})
    last = explained(shapes | {"link": "lte", "device": "pixel8"})
    assert last.assumed
    assert set(last.assumed) <= set(swept.assumed)


@pytest.mark.slow
def test_a_plugin_that_asks_now_and_then_has_that_energy_in_its_draws(every_tenth):
    _, row = profiler.predict(every_tenth("link.background=idle"), draws=True).rows
    low, high = row["ranges"]["energy"]
    assert row["energy_j"]["mean"] == pytest.approx(1.1, rel=0.1)
    # The radio's tail may draw only 0.3 of its power, and for less time, but hardly more.
    assert [low, high] == pytest.approx([0.25 * 1.1, 1.1], rel=0.25)
