"""`measure` against llama.cpp's own server."""

import os
import shutil
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPConnection

import pytest
from pytest import approx

from tests import llama

KEY = "open-sesame"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama.cpp's llama-server"),
]


def get(port, path):
    with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as client:
        client.request("GET", path, headers={"Authorization": f"Bearer {KEY}"})
        return client.getresponse().read().decode()


@pytest.fixture
def port(tmp_path, closed_port):
    model = llama.write_model(tmp_path / "small.gguf", width=256, layers=2)
    command = [*llama.server_command(model, "127.0.0.1", closed_port, slots=2), "--metrics"]
    with subprocess.Popen(command, env=os.environ | {"LLAMA_API_KEY": KEY}) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "llama-server did not start"
                with suppress(OSError):
                    if '"ok"' in get(closed_port, "/health"):
                        break
                time.sleep(0.1)
            yield closed_port
        finally:
            process.kill()


def counted(port):
    """The server's own totals of prompts' and answers' tokens."""
    lines = [line.split() for line in get(port, "/metrics").splitlines() if line[0] != "#"]
    totals = {name: float(value) for name, value in lines}
    return totals["llamacpp:prompt_tokens_total"], totals["llamacpp:tokens_predicted_total"]


def test_it_does_the_work_that_was_asked_for_and_its_refusals_are_clear(measure, port, monkeypatch):
    url = f"http://127.0.0.1:{port}"
    status, _, errors = measure(url)
    assert (status, "wants a key" in errors) == (1, True)

    monkeypatch.setenv("SPLITWATT_TOKEN", KEY)
    lengths = ["model.prompt_tokens=600", "model.answer_tokens=40"]
    status, results, errors = measure(url, "workload.phones=2", *lengths)
    assert status == 0, errors
    (row,) = results["results"]
    assert (row["completed"], row["failed"]) == (8, 0)
    rest_s = 39 * row["token_interval_s"]["mean"]
    assert row["latency_s"]["mean"] == approx(row["first_token_s"]["mean"] + rest_s, rel=0.02)
    assert "on average" not in " ".join(results["notes"])
    # Ten requests with the warm-ups, and two trials of about 150 tokens in all.
    prompt_tokens, answer_tokens = counted(port)
    assert prompt_tokens == approx(10 * 600 + 150, abs=50)
    assert answer_tokens == 10 * 40 + 2 * 16

    status, _, errors = measure(url, "model.prompt_tokens=5000")
    assert (status, "context size" in errors) == (1, True)


@pytest.mark.parametrize("cache", [True, False])
def test_its_cache_holds_a_conversation_unless_told_not_to(measure, port, monkeypatch, cache):
    monkeypatch.setenv("SPLITWATT_TOKEN", KEY)
    chat = ["model.history=true", "model.system_tokens=300", "workload.session.inferences=4"]
    status, results, errors = measure(
        f"http://127.0.0.1:{port}", *chat, f"model.prompt_cache={cache}"
    )
    assert status == 0, errors
    assert "cache" not in " ".join(results["notes"])
    # The trials have about 600 tokens. A whole prompt has 400, and 105 more at each turn.
    read, _ = counted(port)
    assert read - 600 == approx(4 * 100 if cache else 400 + 505 + 610 + 715, abs=120)
