"""`measure` against an OpenAI-compatible endpoint that works."""

import pytest
from pytest import approx

from tests.profiler.endpoint.mock import after_trials, ending, serving, text, well


def only_row(found):
    status, results, errors = found
    assert status == 0, errors
    (row,) = results["results"]
    return row, " ".join(results["notes"])


def test_a_row_has_the_streams_times_its_bytes_and_the_radios_energy(measure):
    def paced(call):
        tokens = [0.01, text(" word")] * 5
        call.stream([text("", role="assistant"), 0.03, *tokens, ending(completion_tokens=5)])

    with serving(after_trials(paced)) as server:
        row, _ = only_row(measure(server.url))
    first_s = row["first_token_s"]["mean"]
    interval_s = row["token_interval_s"]["mean"]
    assert (row["strategy"], row["completed"], row["offloaded"]) == ("server", 4, 1)
    assert first_s >= 0.04
    assert row["latency_s"]["mean"] >= 0.08
    assert row["latency_s"]["mean"] == approx(first_s + 4 * interval_s)
    assert row["tokens_per_s"] == approx(1 / interval_s)
    measured = server.calls[-4:]
    assert row["bytes_up"] == sum(call["up"] for call in measured) / 4
    assert row["bytes_down"] == sum(call["down"] for call in measured) / 4
    assert row["energy_source"] == "modelled"
    assert "estimates" not in row
    with serving() as server:
        wired, _ = only_row(measure(server.url, "link=wired"))
    assert (
        sum(
            row["energy_parts_j"][part]
            for part in row["energy_parts_j"].keys() - wired["energy_parts_j"]
        )
        > 0
    )


def test_the_answer_ends_with_its_last_token_and_not_with_the_stream(measure):
    with serving(after_trials(lambda call: call.stream([text("a"), 0.1, ending()]))) as server:
        row, _ = only_row(measure(server.url, "workload.inferences=1", "workload.warmup=0"))
    assert row["latency_s"]["mean"] <= row["first_token_s"]["mean"] + 1e-3


def test_prompts_have_the_asked_length_and_differ_from_their_start_in_every_run(measure):
    with serving() as server:
        _, notes = only_row(measure(server.url))
        only_row(measure(server.url))
    bodies = [call["body"] for call in server.calls if call["body"]["max_tokens"] == 5]
    prompts = [body["messages"][0]["content"].split() for body in bodies]
    assert [2 * len(words) + 10 for words in prompts] == [100] * 10
    assert len({tuple(words[:5]) for words in prompts}) == 10
    assert {body["model"] for body in bodies} == {"mine"}
    assert "endpoint" not in notes


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/openai", "/openai/v1/chat/completions"),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("/chat/completions", "/chat/completions"),
    ],
)
def test_the_address_may_be_a_base_or_the_route(measure, given, asked):
    with serving() as server:
        only_row(measure(server.url + given))
    assert {call["path"] for call in server.calls} == {asked}


def test_keys_that_an_endpoint_refuses_are_left_out(measure):
    def strict(call):
        is_known = call.body.keys().isdisjoint({"ignore_eos", "max_tokens"})
        return well(call) if is_known else call.refuse(400, "Unrecognized request argument")

    with serving(strict) as server:
        assert only_row(measure(server.url))[0]["completed"] == 4
    assert server.calls[-1]["body"]["max_completion_tokens"] == 5


def test_usage_counts_the_tokens_where_a_chunk_holds_several(measure):
    parts = [text("aaa"), 0.01, text("aaa"), 0.01, text("aaa")]
    usage = {"completion_tokens": 9, "prompt_tokens": 200}
    usage["prompt_tokens_details"] = {"cached_tokens": 50}
    with serving(after_trials(lambda call: call.stream([*parts, ending(**usage)]))) as server:
        row, notes = only_row(measure(server.url))
    after_first_s = row["latency_s"]["mean"] - row["first_token_s"]["mean"]
    assert row["token_interval_s"]["mean"] == approx(after_first_s / 6)
    assert "9.0 tokens on average, where 5.0 were asked for" in notes
    assert "200.0 tokens in a prompt on average, where 100.0 were meant" in notes
    assert "25% of the prompts' tokens in its cache" in notes


def test_an_answer_in_one_chunk_has_no_speed(measure):
    with serving(lambda call: call.stream([text("abcde"), ending(completion_tokens=5)])) as server:
        row, notes = only_row(measure(server.url))
    assert row["tokens_per_s"] is None
    assert "all at once" in notes


def test_an_endpoint_with_no_usage_is_counted_by_its_chunks(measure):
    with serving(lambda call: call.stream([*[text("a")] * 5, ending()])) as server:
        _, notes = only_row(measure(server.url))
    assert "each chunk of text counts as one" in notes
    assert "were asked for" not in notes


def test_only_the_server_is_measured_and_it_is_asked_for_its_own_model(measure):
    with serving() as server:
        row, notes = only_row(
            measure(
                server.url,
                "strategies=[device, race, server]",
                "transport.fallback=device",
                "server_model={kind: llm, parameters: 2000000000, bits: 4, served_as: big}",
            )
        )
    assert row["strategy"] == "server"
    assert "leaves out `device`, `race`, transport.fallback" in notes
    assert {call["body"]["model"] for call in server.calls} == {"big"}
    assert server.calls[-1]["body"]["max_tokens"] == 5


@pytest.mark.parametrize(("connection", "opened"), [("keep", 3), ("new", 15)])
def test_each_phone_of_a_fleet_has_its_own_connection(measure, connection, opened):
    with serving() as server:
        found = measure(server.url, "workload.phones=3", f"transport.connection={connection}")
    assert only_row(found)[0]["completed"] == 12
    assert len({call["port"] for call in server.calls[2:]}) == opened


def test_an_endpoint_that_hangs_up_after_each_answer_fails_none(measure):
    def hanging_up(call):
        well(call)
        call.close_connection = True

    with serving(hanging_up) as server:
        row, notes = only_row(measure(server.url))
    assert row["completed"] == 4
    assert "transport.connection=new" in notes


def test_a_hosted_service_is_priced_by_its_counts(measure):
    api = "{first_token: 1 s, tokens_per_s: 9, prompt_price: 1 USD, answer_price: 4 USD}"
    with serving() as server:
        row, _ = only_row(measure(server.url, f"server.api={api}"))
    assert row["price_usd"] == approx((100 + 5 * 4) / 1e6)


def test_https_needs_a_trusted_certificate(measure, certificate):
    with serving(certificate=certificate) as server:
        status, _, errors = measure(server.url)
        assert (status, server.calls) == (1, [])
        assert "--ca" in errors
        assert only_row(measure(server.url, flags=["--ca", certificate[0]]))[0]["completed"] == 4


def test_answers_that_overlap_each_keep_their_own_times(measure):
    slow = after_trials(lambda call: call.stream([0.02, text("a"), 0.02, text("b"), ending()]))
    with serving(slow) as server:
        row, _ = only_row(measure(server.url, "workload.in_flight=2"))
    assert row["completed"] == 4
    assert 0.02 <= row["first_token_s"]["mean"] <= row["latency_s"]["mean"]
    assert row["bytes_up"] == sum(call["up"] for call in server.calls[-4:]) / 4
