"""Conversations on round numbers: what each side reads of a history and a system prompt."""

import pytest
from pytest import approx

import profiler
from profiler import InputError
from profiler.analysis.short_runs import ShortRun
from profiler.engine.simulation import simulated
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tests.profiler.engine.test_language import API, BASE, MODEL, MODES, rows_of

pytestmark = pytest.mark.usefixtures("no_draws")

TURNS = {"prompt_tokens": 50, "answer_tokens": 100, "history": True, "system_tokens": 300}
CHAT = BASE | {
    "model": MODEL | TURNS,
    "workload": {"inferences": 8, "interval": "30 s", "session": {"inferences": 4}},
}
WHOLE = [350, 500, 650, 800]
"""The tokens of each turn's whole prompt."""


def setup_of(settings=()):
    return models_of(profiler.load_scenario(CHAT, settings)).setup(0, PRICED)


def first_tokens_s(strategy, settings=()):
    """Of each turn of the last session."""
    return list(simulated(setup_of(settings), strategy).tally.series[-1].first_tokens_s)


def on_phone(*tokens):
    return approx([0.05 + 0.001 * count for count in tokens], rel=1e-4, nan_ok=True)


def on_server(*tokens):
    """The last token of an answer is read with the next prompt, which takes 0.1 ms."""
    return approx([0.04 + 0.01 + 0.0001 * count for count in tokens], abs=1.1e-4)


def test_with_the_cache_each_side_reads_only_the_new_tokens():
    assert first_tokens_s("device") == on_phone(50, 50, 50, 50)
    # The first turn also opens the connection.
    assert first_tokens_s("server")[1:] == on_server(50, 50, 50)


def test_without_the_cache_each_side_reads_all():
    off = {"model.prompt_cache": False}
    assert first_tokens_s("device", off) == on_phone(*WHOLE)
    assert first_tokens_s("server", off)[1:] == on_server(*WHOLE[1:])


def test_a_cold_phone_reads_the_system_prompt_once():
    # Loading takes 1 ms even so.
    cold = {"workload.session.cold": True, "device.storage.rate": None}
    assert first_tokens_s("device", cold) == on_phone(1 + 350, 50, 50, 50)
    assert first_tokens_s("device", cold | {"model.history": False}) == on_phone(
        1 + 350, 50, 50, 50
    )


@pytest.mark.parametrize("mode", MODES)
def test_a_system_prompt_needs_no_history_and_no_sessions(mode):
    settings = {"model.history": False, "workload.session": None, "workload.warmup": 0}
    device, server = rows_of(settings, mode, CHAT).values()
    assert device["first_token_s"]["p99"] == approx(0.1)
    assert server["bytes_up"] == 200 + 4 * 350
    device, _ = rows_of(settings | {"model.prompt_cache": False}, mode, CHAT).values()
    assert device["first_token_s"]["mean"] == approx(0.4)


@pytest.mark.parametrize("mode", MODES)
def test_attention_decoding_memory_and_bytes_pay_for_the_whole_context(mode):
    device, server = rows_of({"model.kv_per_token": "1 MB"}, mode, CHAT).values()
    # The mean prompt has 575 tokens, and 50 more halfway through its answer.
    assert device["token_interval_s"]["mean"] == approx(0.051 + 625 * (5e-5 + 2e-6))
    attention_s = 50 * (525 + 25) * 2e-6
    assert 0.1 + attention_s <= device["first_token_s"]["mean"] + 1e-9
    assert device["first_token_s"]["mean"] <= 0.1 + attention_s + 525 * 5e-5 + 1e-9
    assert device["memory_bytes"] == 1e9 + 900e6
    assert server["bytes_up"] == 200 + 4 * 575


def test_a_conversation_that_outgrows_the_phone_cannot_win():
    settings = {"model.kv_per_token": "1 MB", "workload.session.inferences": 5}
    assert "does not fit in memory" in rows_of(settings, document=CHAT)["device"]["problems"][0]


def outage(turn):
    """The link is down for all of this turn, which is counted from 0."""
    return {
        "link.outages": [{"at": f"{30 * turn - 1} s", "duration": "10 s"}],
        "transport": {"timeout": "1 s", "retries": 0},
        "workload.inferences": 4,
    }


def test_the_phone_catches_up_on_the_turns_that_the_server_answered():
    times_s = first_tokens_s("server", outage(2) | {"transport.fallback": "device"})
    assert [times_s[2] - 1] == on_phone(150 + 150 + 50)


def test_a_failed_turn_adds_nothing_to_the_history():
    settings = outage(1) | {"model.prompt_cache": False}
    assert first_tokens_s("server", settings)[3:] == on_server(650)


def test_a_dropped_turn_adds_nothing_to_the_history():
    hurried = {"workload.interval": "4 s", "workload.when_busy": "drop"}
    times_s = first_tokens_s("device", hurried | {"model.prompt_cache": False})
    assert [time_s for time_s in times_s if time_s > 0] == on_phone(350, 500)


def test_a_cascade_keeps_the_prompt_that_it_read_but_not_the_servers_answer():
    times_s = first_tokens_s("cascade", {"options.cascade.share": "100 %"})
    assert [time_s - 0.055 for time_s in times_s[1:]] == approx([0.05 + 0.15] * 3, abs=2e-4)


def test_a_phone_that_loses_races_has_seen_nothing():
    settings = outage(3) | {"link.rtt": "4 ms"}
    assert first_tokens_s("race", settings)[3:] == on_phone(800 - 300)


def test_the_servers_model_may_go_without_a_cache():
    settings = {"server_model": MODEL | {"prompt_cache": False}}
    assert first_tokens_s("device", settings) == on_phone(50, 50, 50, 50)
    assert first_tokens_s("server", settings)[1:] == on_server(*WHOLE[1:])


def test_a_file_gives_each_conversation_rows_that_follow_one_another(tmp_path):
    path = tmp_path / "requests.csv"
    rows = "".join(f"{tokens},10\n" for tokens in (400, 10, 20, 30, 500, 40, 50, 60))
    path.write_text(f"prompt_tokens,answer_tokens\n{rows}")
    settings = {"model.requests": str(path), "server_model": MODEL}
    series = simulated(setup_of(settings), "device").tally.series
    found = sorted(list(one.first_tokens_s) for one in series)
    assert found == [on_phone(400, 10, 20, 30), on_phone(500, 40, 50, 60)]
    device = rows_of(settings | {"model.kv_per_token": "1 MB"}, document=CHAT)["device"]
    assert device["memory_bytes"] == 1e9 + (300 + 650 + 40) * 1e6


@pytest.mark.parametrize("mode", MODES)
def test_with_no_sessions_a_short_run_is_one_conversation(mode):
    settings = {"workload.session": None, "workload.inferences": 4, "model.prompt_cache": False}
    device, server = rows_of(settings, mode, CHAT).values()
    assert device["first_token_s"]["mean"] == approx(0.05 + 0.575)
    assert server["bytes_up"] == 200 + 4 * 575
    with pytest.raises(InputError, match=r"all 200 .* one conversation.*session\.inferences=6"):
        rows_of(settings | {"workload.inferences": 200}, mode, CHAT)


@pytest.mark.parametrize("session", [None, {"inferences": 40}])
def test_a_shortened_run_keeps_its_conversations_whole(session):
    settings = {"workload.session": session, "workload.inferences": 40, "model.prompt_cache": False}
    row, _ = ShortRun.of(setup_of(settings), "device", 4).run()
    assert row["first_token_s"]["mean"] == approx(0.05 + 0.35 + 0.15 * 39 / 2)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        # The mean whole prompt must have 1,000 tokens, at 0.9 ms more for each on the phone.
        ("model.system_tokens", 1000 - 50 - 1.5 * 150),
        ("model.prompt_tokens", (1000 - 300 - 1.5 * 100) / 2.5),
        ("workload.session.inferences", 1 + 2 * (1000 - 350) / 150),
    ],
)
def test_crossovers(path, expected):
    slow = {"server.language.cpu.pass": "900 ms", "model.answer_tokens": 100}
    settings = slow | {
        "model.prompt_cache": False,
        "link.rtt": "40 ms",
        "workload.interval": "5 min",
    }
    scenario = profiler.load_scenario(CHAT, settings)
    (flip,) = profiler.find_crossovers(scenario, path, metrics=["first_token"])
    assert flip["at"] == approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("prices", "cached_usd"),
    [
        ({}, 1),
        ({"cached_price": "0.1 USD"}, 0.1),
        ({"cache_discount": "75 %"}, 0.25),
        ({"cached_price": "0 USD", "cache_discount": "75 %"}, 0),
        ({"cached_price": "0.1 USD", "least_cached": 1024}, 1),
    ],
)
def test_a_hosted_service_has_a_price_for_cached_tokens(prices, cached_usd):
    row = rows_of({"server.api": API | prices}, document=CHAT)["server"]
    assert row["price_usd"] == approx((50 + 525 * cached_usd + 100 * 4) / 1e6, rel=2e-3)


@pytest.mark.slow
def test_a_planned_fleet_counts_the_cache():
    def phones_per_server(cache):
        settings = {
            "strategies": ["server"],
            "population.users": 10**6,
            "model.prompt_cache": cache,
        }
        budget = {"require.first_token_p95": "10 s", "model.answer_tokens": 1}
        decision = profiler.decide(profiler.load_scenario(CHAT, settings | budget))
        return decision["strategies"][0]["phones_per_server"]

    # A turn has 50 new tokens of 427 on average. Its pass also reads the weights, for up to 8.
    assert phones_per_server(True) > 4 * phones_per_server(False)


def test_a_lone_phone_that_asks_faster_than_it_is_answered_does_not_overload_the_server():
    """Its queue ends with the session, as it does when the phone answers."""
    rows = rows_of({"workload.interval": "50 ms"}, MODES[0], CHAT)
    assert rows["server"]["load"]["server"] > 1
    assert [row["problems"] for row in rows.values()] == [[], []]
