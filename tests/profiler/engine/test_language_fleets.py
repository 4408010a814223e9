"""Streams in fleets, where one phone's request changes what another sees."""

import math
from random import Random

import pytest
from pytest import approx

import profiler
from devices.batch_scheduler import Job
from profiler.engine.hosts.world import World
from profiler.models.llm.shapes import shape_of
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


@pytest.mark.parametrize("seed", range(20))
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


def test_an_evicted_answer_stalls_but_its_first_token_did_not_wait():
    # The cache holds 450 tokens. Two prompts fit, but not with their answers.
    settings = {
        "model": BASE["model"] | {"kv_per_token": "20 MB", "prompt_tokens": 20},
        "model.answer_tokens": 400,
        "strategies": ["server"],
        "workload": {"phones": 2, "inferences": 1, "loop": "closed", "interval": "0 s"},
    }
    (row,) = rows_of(settings).values()
    assert row["completed"] == 2
    assert row["first_token_s"]["p99"] < 0.2
    (alone,) = rows_of(settings | {"workload.phones": 1}).values()
    assert row["latency_s"]["p99"] > 1.5 * alone["latency_s"]["mean"]
    (impatient,) = rows_of(settings | {"transport.timeout": "5 s"}).values()
    assert impatient["failures"] == {"broken_stream": 1}


def played(server, name, arrivals_s, prompt, answer, gpus=1):
    """The jobs on one of the catalogue's servers, and the seconds to their first tokens."""
    model = {"kind": "llm", "name": name, "bits": 16}
    scenario = profiler.load_scenario(
        {"device": "pixel8", "link": "wired", "server": {"base": server, "gpus": gpus}}
        | {"model": model, "strategies": ["server"]}
    )
    world = World(scenario, evaluate=False)
    batcher = world.generator_of(world.servers[0], shape_of(scenario.model))
    jobs = [batcher.submit(time_s, Job(prompt, answer)) for time_s in arrivals_s]
    batcher.catch_up(math.inf)
    return jobs, sorted(job.first_s - time_s for job, time_s in zip(jobs, arrivals_s, strict=True))


def test_an_h100_keeps_up_with_sixty_requests_a_second():
    _, firsts_s = played("h100", "llama-3.2-1b", [turn / 60 for turn in range(2000)], 200, 300)
    assert firsts_s[1900] < 0.1


def test_an_l4_starts_long_answers_at_once_and_evicts_some_later():
    jobs, firsts_s = played("l4", "llama-3-8b", [turn / 5 for turn in range(60)], 200, 1000)
    assert firsts_s[57] == approx(0.2, rel=0.25)
    assert sum(job.evictions for job in jobs) == approx(25, abs=4)


def test_a_burst_of_prompts_gets_its_first_tokens_a_few_at_a_time():
    _, firsts_s = played("h100", "llama-3-8b", [turn / 1e6 for turn in range(200)], 1000, 100)
    assert firsts_s[100] / firsts_s[190] == approx(3.0 / 5.5, rel=0.1)


def test_gpus_beyond_the_key_value_heads_hold_copies_of_the_cache():
    # It has 4 such heads. Eight GPUs hold 2.8 million tokens twice, and not 5.6 million once.
    jobs, _ = played("h100", "qwen3-30b-a3b", [0.0] * 100, 10_000, 30_000, gpus=8)
    assert any(job.evictions for job in jobs)
    jobs, _ = played("h100", "qwen3-30b-a3b", [0.0] * 65, 10_000, 30_000, gpus=8)
    assert not any(job.evictions for job in jobs)
