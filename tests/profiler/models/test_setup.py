"""The copies of a setup cost what a setup that is made afresh does."""

import pytest
from pytest import approx

import profiler
from profiler.base.streams import Stream
from profiler.engine.ledger import Ledger
from profiler.engine.simulation import Fleet, simulated_row
from profiler.engine.tally import Tally
from profiler.models.kinds import models_of
from profiler.models.layered.spreads import has_spread, without_spread
from profiler.models.setup import EVALUATED, PRICED
from profiler.scenario.settings import with_value
from protocol.layered import model as layered
from tests.profiler.engine.conftest import predicted_row

SHORT = {"inferences": 100, "warmup": 0}
ELM = {"model": {"hidden": 40}, "datasets": ["iris"], "workload": SHORT}
PAIR = ELM | {"server_model": {"kind": "elm", "hidden": 80}, "strategies": ["cascade"]}
CHAT = {"model": {"kind": "llm", "name": "llama-3.2-1b"}, "device": "pixel8", "server": "l4"}
EXCHANGE = {"model": {"kind": "exchange"}}


def table(count):
    layers = [{"macs": 1e6 * (1 + k % 7), "weights": 1e3, "values": 5000 - k} for k in range(count)]
    model = {"kind": "layers", "input_values": 9000, "layers": layers}
    return {"model": model, "device": "pixel8", "strategies": ["device", "split"]}


def setup_of(document, settings=(), use=PRICED):
    return models_of(profiler.load_scenario(document, settings)).setup(0, use)


@pytest.mark.parametrize("cut", [0, 2, 5])
def test_a_cut_under_other_constants_is_as_if_the_scenario_had_said_so(cut):
    setup = setup_of(table(5))
    slow = with_value(setup.scenario, "link.rtt", 0.08)
    slow = with_value(slow, "device.compute.kernel_mac", 1e-9)
    said = {"model.cut": cut, "link.rtt": "80 ms", "device.compute.kernel_mac": "1 ns"}
    copied = predicted_row(setup.at_cut(cut).under(slow), "split")
    fresh = predicted_row(setup_of(table(5), said), "split")
    assert copied["cut"] == cut
    for key in ("latency_s", "energy_j", "memory_bytes"):
        assert copied[key] == fresh[key]
    assert [one["seconds"] for one in copied["estimates"]] == [
        one["seconds"] for one in fresh["estimates"]
    ]


def test_the_servers_own_model_loses_its_spread_too():
    measured = [{"device": "desktop", "latency": "10 ms", "spread": [1, 3]}]
    remote = {"kind": "blackbox", "input": "1 kB", "output": "8 B", "measured": measured}
    scenario = profiler.load_scenario(table(2) | {"server_model": remote})
    steady = without_spread(scenario)
    assert (has_spread(scenario), has_spread(steady)) == (True, False)
    assert models_of(steady).setup(0, PRICED).scenario.server.spread == ()


def test_sessions_are_not_divided_twice():
    setup = setup_of(table(2), {"workload.session": {"inferences": 10}})
    assert setup.under(setup.scenario).scenario.workload.replications == 20


@pytest.mark.parametrize("document", [ELM, CHAT, EXCHANGE])
def test_a_model_that_cannot_be_divided_has_no_cuts(document):
    setup = setup_of(document)
    assert (setup.cuts, setup.has_scores) == ([], False)


def test_all_the_cuts_together_add_each_layer_up_a_few_times(monkeypatch):
    setup = setup_of(table(60))
    added = []
    total = layered.total
    monkeypatch.setattr(layered, "total", lambda works: added.append(len(works)) or total(works))
    rows = [predicted_row(setup.at_cut(place["cut"]), "split") for place in setup.cuts]
    assert [row["cut"] for row in rows] == list(range(61))
    assert 60 <= sum(added) <= 4 * 60


@pytest.mark.parametrize("name", ["device", "split", "server", "masked", "race"])
def test_a_strategy_costs_the_same_unevaluated(name):
    setup = setup_of(ELM | {"strategies": [name]}, use=EVALUATED)
    real = simulated_row(setup, name)
    priced = simulated_row(setup.unevaluated(name, real["offloaded"]), name)
    assert (real["accuracy"] > 0.5, priced["accuracy"]) == (True, None)
    assert priced["energy_j"]["mean"] == approx(real["energy_j"]["mean"])


def test_an_unevaluated_cascade_asks_as_often_and_keeps_its_threshold():
    setup = setup_of(PAIR, use=EVALUATED)
    threshold = setup.threshold_for(0.3)
    setup = setup.at_threshold(threshold)
    real = simulated_row(setup, "cascade")
    priced = simulated_row(setup.unevaluated("cascade", real["offloaded"]), "cascade")
    assert real["threshold"] == priced["threshold"] == threshold
    assert priced["offloaded"] == real["offloaded"] == approx(0.3, abs=0.05)
    assert priced["latency_s"]["mean"] == approx(real["latency_s"]["mean"], rel=0.05)


def test_an_unevaluated_language_model_keeps_its_prompts():
    setup = setup_of(CHAT, {"model.prompt_tokens": {"low": 10, "high": 90}})
    assert setup.unevaluated("device", 0).inputs == setup.inputs is not None


@pytest.mark.parametrize("fallback", ["none", "device"])
@pytest.mark.parametrize(
    ("document", "private", "public"),
    [
        (ELM, ["device", "masked"], ["split", "server", "race", "adaptive"]),
        (PAIR, ["device", "masked"], ["split", "server", "cascade"]),
        (table(3), ["device"], ["split", "server", "race"]),
        (CHAT, ["device"], ["server", "race"]),
    ],
)
def test_a_strategy_says_whether_the_server_can_learn_the_input(
    document, private, public, fallback
):
    settings = {"strategies": private + public, "transport.fallback": fallback}
    setup = setup_of(document, settings, EVALUATED)
    said = [name for name in private + public if setup.strategy(name, Stream(0)).private]
    assert said == private


def test_the_last_cut_is_private():
    assert setup_of(table(3)).at_cut(3).strategy("split", Stream(0)).private


PLUGINS = """
from protocol import Call, Plugin, Vector

class Alone(Plugin):
    name = "alone"
    depends_on_values = False

    def new_call(self):
        return Call(self.model.id, self.name, Vector(4), Vector(1), self.transport)

    async def infer(self, host, x):
        await host.sleep(0.01)

    async def serve(self, host, values):
        return None

class Asking(Alone):
    name = "asking"

    def __init__(self, model, transport):
        super().__init__(model, transport)
        self.call = self.new_call()

class Sealed(Asking):
    name = "sealed"
    private = True

class Unheld(Alone):
    name = "unheld"

    async def infer(self, host, x):
        await self.new_call().ask(host, x)
"""


@pytest.mark.parametrize(
    ("name", "private"), [("alone", True), ("asking", False), ("sealed", True), ("unheld", False)]
)
def test_a_plugin_that_asks_the_server_is_private_only_if_it_says_so(tmp_path, name, private):
    (tmp_path / "own.py").write_text(PLUGINS)
    scenario = profiler.load_scenario(ELM, {"strategies": [name]}, plugins=[tmp_path / "own.py"])
    setup = models_of(scenario).setup(0, PRICED)
    fleet = Fleet(setup, name, 0, lambda radio, _: Ledger(setup.scenario, Tally(), radio))
    fleet.run()
    assert fleet.runs[0].strategy.private is private
