"""Streams in fleets, where one phone's request changes what another sees."""

from random import Random

import pytest
from pytest import approx

import profiler
from tests.profiler.engine.test_language import BASE, rows_of

pytestmark = pytest.mark.usefixtures("no_draws")


def random_settings(seed):
    pick = Random(seed).choice
    return {
        "seed": seed,
        "link": pick(["wired", "wifi", "lte", {"base": "wifi", "loss": "3 %"}]),
        "link.outages": pick([[], [], [{"at": "2 s", "duration": "1 s", "every": "5 s"}]]),
        "model.prompt_tokens": pick([20, {"low": 1, "high": 2000}]),
        "model.answer_tokens": pick([1, 2, {"low": 1, "high": 120}]),
        "server.max_batch": pick([1, 1, 4]),
        "server.queue": pick([None, None, 1]),
        "strategies": [pick(["server", "server", "race", "adaptive"])],
        "transport": pick([{"kind": "http"}, {"connection": "new"}, {"ping": "700 ms"}, {}])
        | {"timeout": pick(["300 ms", "1 s", "30 s"]), "retries": pick([0, 1])}
        | {"tokens_per_message": pick([1, 1, 7])},
        "workload": {"phones": pick([1, 3, 12]), "inferences": 4, "arrivals": "poisson"}
        | {"interval": pick(["100 ms", "3 s"]), "loop": pick(["open", "closed"])},
    }


@pytest.mark.parametrize("seed", range(40))
def test_every_request_is_accounted_for_whatever_is_cancelled(seed):
    scenario = profiler.load_scenario(BASE, random_settings(seed))
    (row,) = profiler.simulate(scenario).rows
    assert row["completed"] + row["failed"] == 4 * scenario.workload.phones
    if row["completed"]:
        assert row["first_token_s"]["mean"] <= row["latency_s"]["mean"] + 1e-9
        assert sum(row["latency_parts_s"].values()) == approx(row["latency_s"]["mean"])


@pytest.mark.parametrize("link", ["wired", "wifi"])
def test_a_stream_breaks_when_a_prompt_holds_it_up_for_longer_than_the_timeout(link):
    # A prompt takes 0.1 s or 2 s to read, and an answer 10 s.
    settings = {
        "link": link,
        "model.prompt_tokens": {"median": 1000, "p90": 10**7, "low": 1000, "high": 20_000},
        "model.answer_tokens": 1000,
        "transport.timeout": "1.5 s",
        "strategies": ["server"],
        "workload": {"phones": 4, "inferences": 10, "interval": "20 s", "arrivals": "poisson"},
    }
    (row,) = rows_of(settings).values()
    assert row["failures"].get("broken_stream", 0) >= 5
