"""Plugins and hosts that were written for the first release."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import profiler
from protocol import Host, LinkDown, Message, Timeout, Transport
from tests.compatibility.plugins.patient import Patient
from tests.compatibility.plugins.rounded import Rounded

PLUGINS = [
    *sorted((Path(__file__).parent / "plugins").glob("*.py")),
    Path(__file__).parents[2] / "examples" / "early_exit.py",
]
SCENARIO = {
    "link": "wired",
    "datasets": ["iris"],
    "model": {"hidden": 50},
    "strategies": ["rounded", "patient", "early-exit"],
    "workload": {"inferences": 30, "loop": "closed", "interval": "0 s"},
}
# What the first release gave: mean latency in seconds, and mean bytes up and down.
FIRST_ANSWERS = {
    "rounded": (0.02063, 44, 25),
    "patient": (0.02263, 44, 25),
    "early-exit": (0.007566, 17.23, 9.167),
}

pytestmark = pytest.mark.usefixtures("no_draws")


def rows_of(mode, settings=()):
    results = mode(profiler.load_scenario(SCENARIO, settings, plugins=PLUGINS))
    assert results.errors == []
    return {row["strategy"]: row for row in results.rows}


@pytest.mark.parametrize(
    "mode",
    [profiler.simulate, profiler.predict, pytest.param(profiler.measure, marks=pytest.mark.slow)],
)
def test_old_plugins_give_their_old_answers(mode):
    rows = rows_of(mode)
    for name, (latency_s, bytes_up, bytes_down) in FIRST_ANSWERS.items():
        row = rows[name]
        assert (row["completed"], row["failed"]) == (30, 0)
        assert (row["bytes_up"], row["bytes_down"]) == pytest.approx((bytes_up, bytes_down), 0.1)
        if mode is not profiler.measure:
            assert row["latency_s"]["mean"] == pytest.approx(latency_s, 0.1)
        if mode is not profiler.predict:
            assert row["accuracy"] > 0.8


def test_an_old_plugin_still_catches_a_timeout():
    rows = rows_of(profiler.simulate, {"link.rtt": "1 s", "transport.timeout": "10 ms"})
    assert (rows["patient"]["completed"], rows["rounded"]["completed"]) == (30, 0)


class OldHost:
    """Has the first release's three methods, and hands each request to the server's half."""

    def __init__(self, strategy, faults=()):
        self.strategy = strategy
        self.faults = list(faults)
        self.steps = []
        self.sleeps = []

    async def step(self, name, work, do):
        self.steps.append(name)
        return do()

    async def sleep(self, seconds):
        self.sleeps.append(seconds)

    async def exchange(self, request, timeout_s):
        if self.faults:
            raise self.faults.pop(0)
        number, size, data = request
        arrived = Message(number, size, data)
        return await self.strategy.call.answer(self, arrived, self.strategy.serve)


class OldSubclass(OldHost, Host):
    """Inherits whatever `Host` has gained."""


async def largest(host, x, on_server=False):
    return int(np.argmax(x))


MODEL = SimpleNamespace(id="0123456789abcdef", features=3, hidden=1, classes=3, classify=largest)
X = np.array([0.1, 0.9, -0.4], np.float32)


@pytest.mark.parametrize("kind", [OldHost, OldSubclass])
@pytest.mark.parametrize("encoding", ["float32", "json"])
def test_an_old_host_runs_both_halves(kind, encoding):
    strategy = Rounded(MODEL, Transport(encoding))
    host = kind(strategy)
    assert asyncio.run(strategy.infer(host, X)) == 1
    assert host.steps == ["round", "encode", "decode", "encode", "decode", "read"]


def test_an_old_host_retries_and_pauses():
    strategy = Patient(MODEL, Transport("float32", 1.0, 2, 0.5))
    host = OldHost(strategy, [Timeout("late"), LinkDown("down")])
    assert asyncio.run(strategy.infer(host, X)) == 1
    assert host.sleeps == [0.002, 0.5, 1.0]
    assert host.steps[-1] == "decode"
