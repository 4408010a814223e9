"""Times the protocol's real steps on this machine, over a spread of shapes."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.stats import trim_mean

from devices.clock import run_alone
from profiler.base.progress import Progress
from profiler.base.streams import Stream
from profiler.engine.measurement.own_server import own_server
from profiler.models.kinds import models_of
from profiler.models.loader import load_scenario
from profiler.models.setup import Use
from profiler.scenario.documents import Tree
from profiler.scenario.schema import Scenario
from profiler.sweeps.tasks import tasks_of
from protocol.host import Message, Work
from protocol.live.access import Access
from protocol.live.client import LiveHost
from protocol.live.connections import Connection
from protocol.strategy import Strategy
from protocol.wire import Array

T = TypeVar("T")
PAUSE_S = 0.02
"""Before each cold trial."""
_PASSES = 3
_WARMUP = 3
_REPEATS = 6
_TRIM = 0.1
_LARGEST_SHARE = 1 / 40
"""Of the machine's memory, for the largest weights."""


class TimedTrial(NamedTuple):
    """One case, timed back to back (warm) or after pauses (cold)."""

    scenario: Scenario
    cold: bool
    steps: list[tuple[Work, float]]
    """The device's, each with its time."""
    served: list[Work]
    message_bytes: int
    exchange_s: float
    total_s: float


class _LapHost(LiveHost):
    """Charges each step with all the time since the one before, so that the code between them is counted too."""

    def begin(self) -> None:
        self.steps: list[tuple[Work, float]] = []
        self.exchange_s, self.request = 0.0, Message(0, 0)
        self._mark_s = time.perf_counter()

    def lap_s(self) -> float:
        before_s, self._mark_s = self._mark_s, time.perf_counter()
        return self._mark_s - before_s

    async def step(
        self,
        name: str,
        work: Work,
        do: Callable[[], T],
        unit: str | None = None,
        stops: Sequence[float] = (),
    ) -> T:
        result = await super().step(name, work, do, unit)
        self.steps.append((work, self.lap_s()))
        return result

    async def exchange(self, request: Message, timeout_s: float) -> Message:
        reply = await super().exchange(request, timeout_s)
        self.exchange_s, self.request = self.lap_s(), request
        return reply


class _ElmSize(NamedTuple):
    features: int
    hidden: int
    classes: int


_SHAPES = (
    _ElmSize(8, 60, 2),
    _ElmSize(24, 900, 5),
    _ElmSize(180, 220, 12),
    _ElmSize(12, 14000, 3),
    _ElmSize(700, 450, 8),
    _ElmSize(96, 2600, 20),
    _ElmSize(320, 3400, 6),
    _ElmSize(1500, 1300, 4),
    _ElmSize(440, 9000, 14),
    _ElmSize(1100, 7000, 9),
    _ElmSize(800, 17000, 5),
    _ElmSize(2200, 27000, 7),
)
"""From a few kilobytes to well beyond any cache."""


def _design(memory_bytes: int) -> Iterator[Tree]:
    """A grid of one case for each trial. They cover each way of loading, coding and connecting."""

    def case(shape: _ElmSize, strategy: str, more: Tree | None = None) -> Tree:
        most_hidden = int(memory_bytes * _LARGEST_SHARE / 4 / shape.features)
        settings = {
            "dataset.features": shape.features,
            "dataset.classes": shape.classes,
            "model.hidden": min(shape.hidden, most_hidden),
            "strategies": [strategy],
            **(more or {}),
        }
        return {path: [value] for path, value in settings.items()}

    for shape in _SHAPES:
        yield case(shape, "device")
        yield case(shape, "device", {"model.weights": "reload"})
    for shape in _SHAPES[:3]:
        yield case(shape, "device", {"model.weights": "reload", "model.format": "java"})
    for encoding in ("float32", "json", "uint8"):
        for shape in (_SHAPES[0], _SHAPES[5], _SHAPES[3]):
            yield case(shape, "split", {"transport.encoding": encoding})
    yield case(_SHAPES[5], "split", {"transport.encoding": "float16"})
    yield case(_SHAPES[1], "masked")
    yield case(_SHAPES[2], "masked")
    yield case(_ElmSize(6000, 40, 2), "split")
    yield case(_ElmSize(16, 90000, 2), "split")
    for shape in _SHAPES[1:3]:
        yield case(shape, "split", {"transport.kind": "http"})
        yield case(shape, "split", {"transport.connection": "new"})


def run_trials(memory_bytes: int, folder: Path, progress: Progress) -> list[TimedTrial]:
    """Time the whole design in several passes, so that no slow moment sets a constant."""
    design = list(_design(memory_bytes))
    base = {"datasets": [{"name": "trial", "features": 8, "classes": 2}], "model": {"keys": 2}}
    remote = [grid for grid in design if grid["strategies"] != [["device"]]]
    served = load_scenario(base | {"sweep": remote})
    use = Use("live", folder)
    tasks = tasks_of(load_scenario(base | {"sweep": design}), use)
    trials = []
    with own_server(served, {"websocket", "http"}, folder) as server:
        for done, (case, _) in enumerate(tasks * _PASSES):
            progress(done, len(tasks) * _PASSES)
            scenario = case.scenario
            setup = models_of(scenario).setup(0, use)
            assert setup.inputs is not None
            strategy = setup.strategy(scenario.strategies[0], Stream(0))
            access = Access(server.urls[scenario.transport.kind])
            trials += asyncio.run(_time(scenario, strategy, setup.inputs[0], access))
    each = len(trials) // _PASSES
    return [_median_of(trials[index::each]) for index in range(each)]


def _median_of(passes: list[TimedTrial]) -> TimedTrial:
    """The pass whose whole time is in the middle, so that its steps still add up."""
    return sorted(passes, key=lambda trial: trial.total_s)[len(passes) // 2]


async def _time(
    scenario: Scenario, strategy: Strategy, x: Array, access: Access
) -> list[TimedTrial]:
    call = strategy.call
    is_kept = scenario.transport.connection == "keep"
    host = _LapHost(Connection(access, call, keep=is_kept) if call else None)

    async def laps_s(pause_s: float) -> list[float]:
        await asyncio.sleep(pause_s)
        host.begin()
        await strategy.infer(host, x)
        return [*(seconds for _, seconds in host.steps), host.exchange_s, host.lap_s()]

    warm_s = [await laps_s(0) for _ in range(_WARMUP + _REPEATS)][_WARMUP:]
    cold_s = [await laps_s(PAUSE_S) for _ in range(_REPEATS)]
    server = _LapHost()
    server.begin()
    if call and host.connection:
        await host.connection.close()
        run_alone(call.answer(server, host.request, strategy.serve))
    served = [work for work, _ in server.steps]
    size = call.request_bytes + call.reply_bytes if call else 0
    trials = []
    for is_cold, table in ((False, warm_s), (True, cold_s)):
        *steps_s, exchange_s, _ = means_s = np.mean(table, axis=0).tolist()
        steps = [(work, seconds) for (work, _), seconds in zip(host.steps, steps_s, strict=True)]
        trials.append(TimedTrial(scenario, is_cold, steps, served, size, exchange_s, sum(means_s)))
    return trials


def cooling_s(folder: Path) -> float:
    """The pause after which this machine runs as if cold, if its cost rises evenly until then."""
    scenario = load_scenario({"datasets": [{"features": 200, "classes": 8}], "model": {"keys": 2}})
    setup = models_of(scenario).setup(0, Use("live", folder))
    strategy = setup.strategy("device", Stream(0))
    host = LiveHost()
    pauses_s = np.array([0, 0.05, 0.1, 0.2, 0.4, 1]) * PAUSE_S

    def took_s(pause_s: float) -> float:
        assert setup.inputs is not None
        run_alone(strategy.infer(host, setup.inputs[0]))
        time.sleep(pause_s)
        start_s = time.perf_counter()
        run_alone(strategy.infer(host, setup.inputs[0]))
        return time.perf_counter() - start_s

    times_s = trim_mean([[took_s(pause_s) for pause_s in pauses_s] for _ in range(20)], _TRIM)

    def misfit(after_s: float) -> float:
        cooled = np.minimum(pauses_s / after_s, 1)
        modelled_s = times_s[0] + (times_s[-1] - times_s[0]) * cooled
        return float(np.abs(modelled_s - times_s).sum())

    return float(min(np.linspace(PAUSE_S / 20, PAUSE_S, 20), key=misfit))
