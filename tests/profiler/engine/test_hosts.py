"""One protocol on every host: what is simulated is what runs over real sockets."""

import asyncio
import itertools
import threading
from contextlib import contextmanager

import pytest

from profiler import RunError, load_scenario, measure, simulate
from profiler.base.streams import Stream
from profiler.models.kinds import models_of
from profiler.models.setup import Setup, Use
from protocol.live.server import LISTENERS
from protocol.live.service import Limits, Service

STRATEGIES = ["device", "split", "server", "masked"]
ENCODINGS = ["float32", "float16", "uint8", "json"]
TRANSPORTS = [pair for pair in itertools.product(LISTENERS, ENCODINGS) if pair != ("tcp", "json")]
LOADINGS = [("resident", "raw"), ("reload", "raw"), ("reload", "java")]
# So few neurons that the keys' models often disagree, and a wrong key would show.
SMALL = {
    "datasets": ["digits"],
    "model": {"hidden": 12},
    "link": "wired",
    "server": {"distance": "local"},
}
BACK_TO_BACK = {"loop": "closed", "interval": "0 s"}


def run(mode, scenario, **options):
    """The rows of results, each with its `answers`: a row's number and its class, inference by inference."""
    facts = Setup.facts
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Setup,
            "facts",
            lambda setup, name, answers: {**facts(setup, name, answers), "answers": answers},
        )
        return mode(scenario, **options).rows


@pytest.fixture(scope="module")
def both():
    """Simulated and measured rows by (strategy, transport, encoding, weights, format), from one server process."""
    paths = ("transport.kind", "transport.encoding", "model.weights", "model.format")
    sweep = [
        {path: [value] for path, value in zip(paths, transport + loading, strict=True)}
        for transport, loading in itertools.product(TRANSPORTS, LOADINGS)
        if loading == LOADINGS[0] or transport == TRANSPORTS[0]
    ]
    workload = {"inferences": 30, **BACK_TO_BACK}
    scenario = load_scenario(
        SMALL | {"strategies": STRATEGIES, "workload": workload, "sweep": sweep}
    )
    pairs = zip(run(simulate, scenario), run(measure, scenario), strict=True)
    return {(pair[0]["strategy"], *pair[0]["case"].values()): pair for pair in pairs}


def assert_same(simulated, measured, *keys):
    assert {key: measured[key] for key in keys} == {key: simulated[key] for key in keys}


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("kind", "encoding"), TRANSPORTS)
def test_the_same_labels_and_the_same_bytes(both, strategy, kind, encoding):
    simulated, measured = both[strategy, kind, encoding, "resident", "raw"]
    assert_same(simulated, measured, "answers", "accuracy", "bytes_up", "bytes_down", "completed")
    assert len(measured["answers"]) == 30
    assert len({label for _, label in measured["answers"]}) > 5
    assert (measured["bytes_up"] > 64) == (strategy != "device")


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("form", ["raw", "java"])
def test_reloading_changes_the_time_and_not_the_labels(both, strategy, form):
    resident, _ = both[strategy, *TRANSPORTS[0], "resident", "raw"]
    for row in both[strategy, *TRANSPORTS[0], "reload", form]:
        assert_same(resident, row, "answers", "bytes_up", "bytes_down")
        assert ("load" in row["latency_parts_s"]) == (strategy != "server")


@pytest.mark.slow
def test_the_choice_of_key_shows_in_these_labels(both):
    device, split = (
        both[name, *TRANSPORTS[0], *LOADINGS[0]][1]["answers"] for name in ("device", "split")
    )
    assert device != split


class Delaying(Service):
    """Waits `delay_s(n)` before it answers its n-th request."""

    def __init__(self, scenario, folder, delay_s):
        setup = models_of(scenario).setup(0, Use("live", folder))
        super().__init__(
            [setup.strategy(name, Stream(0)) for name in scenario.strategies], Limits()
        )
        self.delay_s, self.count = delay_s, itertools.count()

    async def handle(self, data, op=""):
        await asyncio.sleep(self.delay_s(next(self.count)))
        return await super().handle(data, op)


@contextmanager
def serving(service, kind):
    """In a thread, since `measure` has a loop of its own."""
    loop, listener = asyncio.new_event_loop(), LISTENERS[kind](service, "127.0.0.1", 0, None)
    url = loop.run_until_complete(listener.__aenter__())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def stop():
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await listener.__aexit__(None, None, None)
        await asyncio.sleep(0.01)

    try:
        yield url
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result(10)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.mark.parametrize(
    ("kind", "fallback"), [*((kind, "none") for kind in LISTENERS), ("websocket", "device")]
)
def test_a_silent_server_ends_in_counted_failures_or_fall_backs(kind, fallback, tmp_path):
    transport = {
        "kind": kind,
        "timeout": "150 ms",
        "retries": 1,
        "backoff": "10 ms",
        "fallback": fallback,
    }
    workload = {"inferences": 2, "warmup": 0, **BACK_TO_BACK}
    silent = {"server": {"base": "ideal", "compute": {"step": "1 h"}}}
    scenario = load_scenario(
        SMALL | silent | {"strategies": ["split"], "transport": transport, "workload": workload}
    )
    with serving(Delaying(scenario, tmp_path, lambda n: 3600), kind) as url:
        (simulated,), (measured,) = run(simulate, scenario), run(measure, scenario, server=url)
    assert_same(
        simulated, measured, "answers", "completed", "failures", "timeouts", "fallbacks", "bytes_up"
    )
    expected = (4, 2, {}) if fallback == "device" else (4, 0, {"timeout": 2})
    assert (measured["timeouts"], measured["fallbacks"], measured["failures"]) == expected


@pytest.mark.parametrize("kind", ["websocket", "tcp"])
def test_a_late_reply_is_dropped_but_counted_and_the_retry_answers(kind, tmp_path):
    transport = {"kind": kind, "timeout": "400 ms", "retries": 1}
    workload = {"inferences": 3, "warmup": 0, **BACK_TO_BACK}
    # The connection is open after 20 ms; the first request is then held up until after its deadline.
    link = {"link": {"base": "wired", "outages": [{"at": "21 ms", "duration": "400 ms"}]}}
    scenario = load_scenario(
        SMALL | link | {"strategies": ["split"], "transport": transport, "workload": workload}
    )
    if kind == "websocket":  # its handshake takes another round trip
        scenario = load_scenario(scenario.to_dict(), {"link.outages.0.at": "41 ms"})
    with serving(Delaying(scenario, tmp_path, lambda n: 0 if n else 0.45), kind) as url:
        (simulated,), (measured,) = run(simulate, scenario), run(measure, scenario, server=url)
    assert_same(simulated, measured, "answers", "completed", "timeouts", "bytes_up", "bytes_down")
    assert (measured["completed"], measured["timeouts"]) == (3, 1)
    assert measured["bytes_down"] == pytest.approx(4 * (21 + 4 * 12) / 3)


def test_a_server_of_another_scenario_is_refused(tmp_path):
    scenario = load_scenario(SMALL | {"strategies": ["split"], "workload": BACK_TO_BACK})
    other = Delaying(load_scenario(scenario.to_dict(), {"seed": 2}), tmp_path, lambda n: 0)
    with serving(other, "websocket") as url, pytest.raises(RunError, match="unknown_model"):
        measure(scenario, server=url)
