"""Scenarios that would run for ever are refused before any work."""

import pytest

import profiler
from tests.profiler.commands import status_of

EXCHANGE = {"model": {"kind": "exchange"}}
LAYERS = {"model": {"kind": "layers", "input": "1 kB", "layers": [{"macs": 1, "values": 9}] * 2}}
CHAT = {"model": {"kind": "llm", "name": "llama-3.2-1b"}, "server": "api", "strategies": ["server"]}
FOREST = {"model": {"kind": "sklearn", "estimator": "RandomForestClassifier"}}
QUICK_OUTAGES = "link.outages=[{at: 0s, duration: 0.5ms, every: 1ms}]"


@pytest.mark.parametrize(
    ("base", "settings", "message"),
    [
        (EXCHANGE, ["workload.interval=1e-12s"], "workload.interval: .*1 us.*loop: closed"),
        (EXCHANGE, ["link.down=1bit/s"], "link.down: .*at least"),
        (EXCHANGE, ["link.outages=[{at: 0s, duration: 1us, every: 2us}]"], "outages.0.every"),
        (EXCHANGE, [QUICK_OUTAGES, "link.up=1kbit/s"], "link.outages: .*meet"),
        (EXCHANGE, ["transport.ping=1ms"], "transport.ping: .*10 ms"),
        (EXCHANGE, ["transport.ping=20s", "transport.timeout=1e9s"], "transport.ping: .*timeout"),
        (EXCHANGE, ["model.request=2GB"], "model.request: .*1 GB"),
        (EXCHANGE, ["model.reply=1GB", "link.loss=1%"], "model.reply: .*100 GB"),
        (EXCHANGE, ["model.reply=10MB", "link.loss=1%", "transport.retries=100"], "100 GB"),
        (EXCHANGE, ["model.request=1GB", "workload.phones=10"], "model.request: .*2000 GB"),
        (EXCHANGE, ["sweep={workload.interval: [1 s, 1 ps]}"], "workload.interval: .*1 us"),
        ("one-measurement", ["model.input=1e6GB", "link=lte"], "model.input: .*10 GB"),
        ("one-measurement", ["model.output=1e6GB"], "model.output: "),
        (LAYERS, ["model.layers.0.output=1e6GB"], "model.layers.0: "),
        (LAYERS, ["model.compressed.size=1e6GB"], "model.compressed.size: "),
        (
            LAYERS | {"server_model": LAYERS["model"]},
            ["server_model.input=9GB"],
            "server_model.input",
        ),
        (CHAT, ["model.envelope=1e6GB"], "model.envelope: "),
        (CHAT, ["model.token_size=1GB"], "model.token_size: "),
        (CHAT, ["model.answer_tokens=10000000"], "model.answer_tokens: .*tokens_per_message"),
        (CHAT, ["workload.inferences=1000000", "link.loss=1%"], "model.answer_tokens: "),
        (FOREST, ["model.params.n_estimators=1000000000"], "model.params: .*n_estimators"),
    ],
)
def test_an_endless_scenario_is_refused(base, settings, message):
    with pytest.raises(profiler.InputError, match=message):
        profiler.load_scenario(base, settings)


@pytest.mark.parametrize(
    ("base", "settings"),
    [
        (EXCHANGE, ["workload.interval=1us", "link.up=100bit/s"]),
        (EXCHANGE, ["link=wired", "model.request=10GB"]),
        (EXCHANGE, ["link=lte", "link.vary=true", "workload.phones=10000", "model.request=500kB"]),
        (EXCHANGE, ["link.loss=1%", "workload.inferences=1000000", "transport.ping=20s"]),
        (CHAT, ["workload.phones=1000", "link.loss=1%"]),
    ],
)
def test_large_real_uses_are_accepted(base, settings):
    assert (
        profiler.load_scenario(base, settings).to_dict()["model"]["kind"] == base["model"]["kind"]
    )


def test_a_warm_up_of_very_many_intervals_ends():
    settings = ["workload.interval=1us", "workload.inferences=3", "model.measured.0.latency=1e6s"]
    scenario = profiler.load_scenario("one-measurement", [*settings, "sweep=null"])
    assert len(profiler.simulate(scenario).rows) == 2


def test_a_trace_that_carries_next_to_nothing(tmp_path):
    trace = tmp_path / "up.txt"
    trace.write_text("0 0.00001\n1 0.00001\n")
    link = {"base": "lte", "trace": {"up": str(trace), "rate_unit": "Mbit/s"}}
    with pytest.raises(profiler.InputError, match=r"link\.trace\.up: the rate must average"):
        profiler.load_scenario(EXCHANGE | {"link": link})


def test_a_link_of_the_population(tmp_path):
    link = tmp_path / "slow.yaml"
    link.write_text("{rtt: 10 ms, up: 1 bit/s, down: 1 Mbit/s}")
    users = {"population": {"links": {str(link): "100 %"}}, "require": {"latency_p95": "1 s"}}
    with pytest.raises(profiler.InputError, match=r"population: .*link\.up"):
        profiler.decide(profiler.load_scenario(EXCHANGE | users))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("crossover one-measurement --over model.input --from 1kB --to 1e6GB", "model.input: "),
        ("crossover one-measurement --over workload.interval --from 1ps --to 1s", "at least 1 us"),
        ("measure quickstart --set workload.interval=1e9s", "days to measure"),
        ("accuracy iris --repeats 1000000000", "--repeats"),
    ],
)
def test_the_limits_hold_for_other_commands(line, message, capsys):
    assert status_of(*line.split()) == 2
    assert message in capsys.readouterr().err
