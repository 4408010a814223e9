"""A plugin's options are settings like any other."""

import pickle

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.report.run import Run

PLUGIN = """
from dataclasses import dataclass
from typing import Annotated, Literal
from pydantic import Field
from protocol import Plugin

class Waits(Plugin):
    name = "slow-one"
    depends_on_values = False
    repeats = True

    @dataclass
    class Options:
        wait_s: float = 0.01
        times: Annotated[int, Field(ge=0)] = 1
        how: Literal["still", "busy"] = "still"

    async def infer(self, host, x):
        await host.sleep(self.options.wait_s * self.options.times)
"""
SCENARIO = {
    "device": {"base": "ideal", "compute": {"mac": "1 us"}},
    "datasets": [{"features": 10, "classes": 4}],
    "model": {"hidden": 100},
    "strategies": ["slow-one"],
}


@pytest.fixture
def load(tmp_path):
    def loaded(settings=(), source=PLUGIN):
        (tmp_path / "waits.py").write_text(source)
        return profiler.load_scenario(SCENARIO, settings, plugins=[tmp_path / "waits.py"])

    return loaded


def latencies_s(results):
    return [row["latency_s"]["mean"] for row in results.rows]


def test_they_have_defaults_and_can_be_set_and_swept(load):
    assert latencies_s(profiler.predict(load())) == approx([0.01])
    scenario = load(["options.slow-one.wait=20ms", "sweep.options.slow-one.times=[1, 3]"])
    results = profiler.simulate(scenario)
    assert latencies_s(results) == approx([0.02, 0.06])
    assert results.scenario["options"]["slow-one"] == {"wait": "20 ms", "times": 1, "how": "still"}
    assert Run(results, "a report needs no plugin").along == "options.slow-one.times"


def test_a_swept_one_is_shown_with_its_unit(load):
    results = profiler.predict(load(["sweep.options.slow-one.wait=[5 ms, 50 ms]"]))
    assert Run(results, "").wording.cells(results.rows[-1]["case"]) == {"slow-one wait": "50 ms"}


def test_they_can_be_searched(load):
    scenario = load({"strategies": ["device", "slow-one"]})
    over = "options.slow-one.wait"
    (flip,) = profiler.find_crossovers(
        scenario, over, low="0.1 ms", high="1 s", metrics=["latency"]
    )
    assert (flip["at"], flip["below"]) == (approx(0.0014, rel=0.01), "slow-one")


def test_they_reach_other_processes(load):
    scenario = load(["options.slow-one.wait=20ms"])
    assert pickle.loads(pickle.dumps(scenario)).to_dict() == scenario.to_dict()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("options.slow-one.wait=5", "options.slow-one.wait: 5 needs a unit"),
        ("options.slow-one.times=-1", "options.slow-one.times: "),
        ("options.slow-one.how=bussy", "'bussy' is not allowed.*busy"),
        ("options.slow-one.tims=2", "options.slow-one.tims: .*times"),
        ("options.slow-on.times=2", "options.slow-on: .*slow-one"),
        ("options=3", "options"),
    ],
)
def test_mistakes(load, setting, message):
    with pytest.raises(InputError, match=message):
        load([setting])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("    @dataclass\n", "", "must be a dataclass"), (" = 0.01", "", "give `wait_s` a default")],
)
def test_a_declaration_that_cannot_be_used_names_the_cure(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(source=PLUGIN.replace(old, new))
