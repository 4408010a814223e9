"""`measure` holds a real conversation with an endpoint."""

from pytest import approx

from tests.profiler.endpoint.mock import ending, serving, text
from tests.profiler.endpoint.test_measuring import only_row

CHAT = ("model.history=true", "model.system_tokens=300", "workload.session.inferences=3")


def caching(call):
    """A word is a token, and a role another. It keeps every prompt with its answer."""
    tokens = [
        word for one in call.body["messages"] for word in [one["role"], *one["content"].split()]
    ]
    answer = [f"w{call.number}"] * call.asked
    earlier = [one["kept"] for one in call.server.calls[:-1] if "kept" in one]
    cached = max((shared(tokens, kept) for kept in earlier), default=0)
    call.seen |= {"kept": [*tokens, "assistant", *answer], "tokens": len(tokens), "cached": cached}
    usage = {
        "prompt_tokens": len(tokens),
        "completion_tokens": call.asked,
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    call.stream([*(text(f" {word}") for word in answer), ending(**usage)])


def shared(one, other):
    pairs = zip([*one, None], [*other, ""], strict=False)
    return next(place for place, (a, b) in enumerate(pairs) if a != b)


def test_each_session_sends_the_system_prompt_and_its_own_growing_history(measure):
    prices = "{first_token: 1 s, tokens_per_s: 9, prompt_price: 10 USD, cached_price: 1 USD}"
    with serving(caching) as server:
        row, notes = only_row(measure(server.url, *CHAT, f"server.api={prices}"))
    calls = server.calls[-6:]
    assert [call["tokens"] for call in calls] == approx([400, 505, 610] * 2, abs=2)
    assert [call["cached"] for call in calls] == approx([300, 405, 510] * 2, abs=6)
    roles = [one["role"] for one in calls[-1]["body"]["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "user"]
    assert all(call["body"]["cache_prompt"] for call in calls)
    assert row["price_usd"] == approx((100 * 10 + 405) / 1e6, rel=0.03)
    assert "endpoint" not in notes


def test_without_the_cache_an_endpoint_that_always_caches_finds_nothing(measure):
    for system_tokens in (300, 0):
        settings = (*CHAT, "model.prompt_cache=false", f"model.system_tokens={system_tokens}")
        with serving(caching) as server:
            only_row(measure(server.url, *settings))
        calls = server.calls[-6:]
        lengths = [system_tokens + tokens for tokens in (100, 205, 310)]
        assert [call["tokens"] for call in calls] == approx(lengths * 2, abs=2)
        assert max(call["cached"] for call in calls) < 10
        assert not any(call["body"]["cache_prompt"] for call in calls)


def test_a_failed_turn_is_not_sent_again(measure):
    def second_breaks(call):
        measured = [one for one in call.server.calls if one["body"]["max_tokens"] == 5]
        if len(measured) == 2:
            return call.stream([text("a"), ending("error")])
        return caching(call)

    with serving(second_breaks) as server:
        row, _ = only_row(measure(server.url, *CHAT, "workload.inferences=3"))
    assert row["completed"] == 2
    assert server.calls[-1]["tokens"] == approx(505, abs=2)


def test_a_note_says_when_the_endpoint_does_not_cache(measure):
    def forgetful(call):
        for one in call.server.calls:
            one.pop("kept", None)
        caching(call)

    with serving(forgetful) as server:
        _, notes = only_row(measure(server.url, *CHAT))
    assert "found 0% of the prompts' tokens in its cache, where it had seen 80% before" in notes
