"""Endpoints that misbehave, mistakes in naming one, and the key."""

import time
from email.utils import formatdate
from itertools import cycle, repeat

import pytest

from tests.profiler.endpoint.mock import DONE, after_trials, ending, event, serving, text, well

KEY = "sk-0pen/sesame-12345"
PING = b": ping\n\n"
PASSING = {
    "stalls": (lambda call: call.stream([60]), "timeout", "no token for 0.3 s"),
    "only pings": (lambda call: call.stream(cycle([PING, 0.02])), "timeout", "no token"),
    "stalls later": (lambda call: call.stream([text("a"), 60]), "broken_stream", "no token"),
    "breaks off": (
        lambda call: call.stream([text("a"), 0.05], end=False),
        "broken_stream",
        "broke the connection off",
    ),
    "ends early": (lambda call: call.stream([text("a")]), "broken_stream", "before the end"),
    "gives up": (
        lambda call: call.stream([text("a"), event(error={"message": "no memory"}), DONE]),
        "broken_stream",
        "no memory",
    ),
    **{
        f"ends in {reason}": (
            lambda call, reason=reason: call.stream([text("a"), ending(reason)]),
            "broken_stream",
            f"finish_reason: {reason}",
        )
        for reason in ("error", "abort", "content_filter")
    },
    "names an error": (
        lambda call: call.stream([text("a"), b"event: error\n" + event(message="full"), DONE]),
        "broken_stream",
        '("full")',
    ),
    "is busy": (lambda call: call.refuse(429, "slow down"), "no_answer", 'HTTP 429 ("slow down")'),
    "says nothing": (lambda call: call.stream([ending()]), "no_answer", "no text"),
}
LASTING = {
    "a page": (lambda call: call.stream([b"<html>hello</html>"]), "server-sent events"),
    "no stream": (lambda call: call.refuse(200), "server-sent events"),
    "not JSON": (lambda call: call.stream([b"data: \xff{\n\n"]), "not JSON"),
    "other JSON": (lambda call: call.stream([event(choices=[3])]), "not JSON of a chat"),
    "another API": (lambda call: call.stream([event(type="start")]), "neither `choices`"),
    "deep JSON": (lambda call: call.stream([b"data: " + b"[" * 50_000 + b"\n"]), "not JSON"),
    "an endless line": (lambda call: call.stream(repeat(b"x" * 50_000)), "no token in them"),
    "endless lines": (lambda call: call.stream(repeat(PING * 5000)), "no token in them"),
    "endless tokens": (lambda call: call.stream(repeat(text("a") * 100)), "had not stopped"),
    "not HTTP": (lambda call: call.wfile.write(b"hello there\r\n\r\n"), "not answer in HTTP"),
    "no model": (lambda call: call.refuse(404, "no such model"), "served_as"),
    "too long": (lambda call: call.refuse(400, "exceeds the context"), "exceeds the context"),
    "no key": (lambda call: call.refuse(401), "SPLITWATT_TOKEN"),
}


def timeout_for(why):
    """Only a silence needs a short timeout, which a busy machine could overrun."""
    return f"transport.timeout={'300ms' if 'no token' in why else '30s'}"


@pytest.mark.parametrize("fault", PASSING)
def test_a_fault_that_may_pass_is_counted(measure, fault):
    behave, failure, why = PASSING[fault]
    with serving(lambda call: behave(call) if call.number == 4 else well(call)) as server:
        status, results, _ = measure(server.url, timeout_for(why))
    (row,) = results["results"]
    assert (status, row["completed"], row["failures"]) == (0, 3, {failure: 1})
    assert why in " ".join(results["notes"])


def test_a_retry_mends_a_refusal(measure):
    with serving(lambda call: call.refuse(503) if call.number == 4 else well(call)) as server:
        _, results, _ = measure(server.url, "transport.retries=1")
    assert results["results"][0]["completed"] == 4


@pytest.mark.parametrize(("refused", "retries"), [(0, 0), (4, 0), (4, 1)])
def test_nothing_is_sent_during_a_pause_that_the_endpoint_asks_for(measure, refused, retries):
    def behave(call):
        return call.refuse(429, **{"Retry-After": "0.15"}) if call.number == refused else well(call)

    with serving(behave) as server:
        status, _, _ = measure(server.url, f"transport.retries={retries}", "transport.backoff=1ms")
    before, after = server.calls[refused : refused + 2]
    assert status == 0
    assert after["time_s"] - before["time_s"] >= 0.15


@pytest.mark.parametrize("pause", ["3600", formatdate(time.time() + 86_400, usegmt=True)], ids="sd")
def test_a_pause_beyond_the_timeout_is_not_waited_for(measure, pause):
    with serving(lambda call: call.refuse(429, **{"Retry-After": pause})) as server:
        status, _, errors = measure(server.url)
    assert (status, len(server.calls)) == (1, 1)
    assert "Retry-After" in errors


@pytest.mark.slow
def test_an_endpoint_that_is_loading_its_model_is_waited_for(measure):
    with serving(lambda call: call.refuse(503) if call.number < 3 else well(call)) as server:
        assert measure(server.url)[0] == 0


def reasoning_in_secret(call):
    hidden = min(0 if call.body.get("reasoning_effort") == "none" else 40, call.asked)
    details = {"reasoning_tokens": hidden}
    end = ending(completion_tokens=call.asked, completion_tokens_details=details)
    call.stream([*[text(" word")] * (call.asked - hidden), end])


def test_a_model_that_only_reasons_in_secret_is_refused_before_the_run(measure):
    with serving(reasoning_in_secret) as server:
        status, _, errors = measure(server.url, "model.answer_tokens=30")
    assert (status, len(server.calls)) == (1, 2)
    assert "30 tokens on hidden reasoning" in errors


@pytest.mark.parametrize("cure", ["model.reasoning_effort=none", "model.answer_tokens=50"])
def test_each_cure_for_hidden_reasoning_works(measure, cure):
    with serving(reasoning_in_secret) as server:
        _, results, _ = measure(server.url, cure)
    assert results["results"][0]["completed"] == 4
    assert ("hid 40.0 tokens" in " ".join(results["notes"])) == ("answer_tokens" in cure)


@pytest.mark.parametrize("fault", ["stalls", "breaks off", "is busy"])
def test_an_endpoint_that_never_works_stops_the_run_at_the_start(measure, fault):
    behave, _, why = PASSING[fault]
    with serving(behave) as server:
        status, results, errors = measure(server.url, "transport.timeout=300ms")
    assert (status, results) == (1, None)
    assert why in errors
    assert len(server.calls) <= 3


@pytest.mark.parametrize("when", [lambda behave: behave, after_trials], ids=["at once", "later"])
@pytest.mark.parametrize("fault", LASTING)
def test_nonsense_and_refusals_stop_the_run(measure, fault, when):
    behave, why = LASTING[fault]
    with serving(when(behave)) as server:
        status, results, errors = measure(server.url, "workload.phones=2")
    assert (status, results, len(errors.splitlines())) == (1, None, 1)
    assert why in errors


def test_nothing_listens(measure, closed_port):
    status, _, errors = measure(f"http://127.0.0.1:{closed_port}")
    assert status == 1
    assert "Connection refused" in errors


def test_mistakes_are_found_before_anything_is_sent(command, measure, scenario):
    with serving() as server:
        place = server.url.removeprefix("http://")
        found = {
            "give its address": command("measure", scenario),
            "does not serve language models": command("serve", scenario, "--port", 0),
            "http or https": measure(f"ws://{place}"),
            "no user, password": measure(f"http://me:secret@{place}"),
            "or query": measure(f"{server.url}/v1?key=secret"),
            "llama-bench": measure(server.url, "strategies=[device]"),
        }
    for cure, (status, _, errors) in found.items():
        assert (status, cure in errors, "secret" in errors) == (2, True, False), errors
    assert not server.calls


ECHOES = {
    "in a refusal": lambda call: call.refuse(401, f"Incorrect key: {KEY[:4]}***{KEY[-4:]}"),
    "in a complaint": lambda call: call.refuse(400, f"{'word ' * 57}{KEY}"),
    "in a failure": lambda call: call.refuse(500, f"Bearer {KEY}"),
    "in an event": lambda call: call.stream([text("a"), event(error=f"key={KEY[2:]}")]),
    "as the model": lambda call: call.stream([event(choices=[], model=KEY), text("a"), DONE]),
    "as nonsense": lambda call: call.stream([f"data: {KEY}\n".encode()]),
    "in place of HTTP": lambda call: call.wfile.write(f"{KEY}\r\n\r\n".encode()),
    "in a redirect": lambda call: call.refuse(302, Location=f"/{KEY}"),
}


@pytest.mark.parametrize("echo", ECHOES)
def test_the_key_is_sent_but_never_shown_even_if_it_comes_back(measure, monkeypatch, echo):
    monkeypatch.setenv("SPLITWATT_TOKEN", KEY)
    with serving(after_trials(ECHOES[echo])) as server:
        shown = str(measure(server.url))
    assert {call["key"] for call in server.calls} == {f"Bearer {KEY}"}
    assert "sk-0" not in shown
    assert "sesame" not in shown


@pytest.mark.slow
def test_the_key_is_not_stored(measure, monkeypatch, tmp_path):
    monkeypatch.setenv("SPLITWATT_TOKEN", KEY)
    out = tmp_path / "out"
    with serving(after_trials(ECHOES["as the model"])) as server:
        assert measure(server.url, flags=["--out", out, "--inferences"])[0] == 0
    stored = {path.name: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert {"results.json", "report.html"} <= stored.keys()
    assert not any(b"sesame" in data for data in stored.values())


def test_a_redirect_is_not_followed(measure):
    with (
        serving() as other,
        serving(lambda call: call.refuse(307, Location=f"{other.url}/v1")) as server,
    ):
        status, _, errors = measure(server.url)
    assert (status, other.calls) == (1, [])
    assert f"redirects to {other.url}/v1" in errors
