"""What is refused beyond loopback. Nothing here listens, looks a name up or connects."""

import socket

import pytest

import profiler
from profiler.deploy import server
from profiler.engine.measurement.address import access_to
from tests.profiler.commands import status_of

TOKEN = "open-sesame"
LOOPBACK = ["127.0.0.1", "127.0.0.2", "::1", "localhost"]
CLASSIFY = "classify {model}/device.safetensors iris"
MEASURE = "measure quickstart --set strategies="
ENDPOINT = "measure assistant --set strategies=[server]"


class Attempted(BaseException):
    """The command got as far as the network."""


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def attempt(*_, **__):
        raise Attempted

    monkeypatch.setattr(socket, "getaddrinfo", attempt)
    for method in ("connect", "connect_ex", "bind"):
        monkeypatch.setattr(socket.socket, method, attempt)
    monkeypatch.setattr(server, "serve", attempt)
    monkeypatch.setattr(
        "profiler.engine.measurement.endpoint_bench.EndpointBench.__enter__", attempt
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed")
    assert status_of("train", "iris", "--out", folder, "--hidden", 10, "--pads", 150) == 0
    return folder


def check_refusal(command, line, refusal):
    """The command is refused with these words, if there are any. --insecure lets it go on."""
    if refusal:
        status, output, errors = command(*line)
        assert (status, output) == (2, "")
        assert refusal in errors
        assert "--insecure" in errors
        assert TOKEN not in errors
        line = [*line, "--insecure"]
    with pytest.raises(Attempted):
        command(*line)


@pytest.mark.parametrize(
    ("host", "token", "tls", "refusal"),
    [
        *[(host, "", False, None) for host in LOOPBACK],
        *[(host, "", False, "needs TLS") for host in ("0.0.0.0", "::", "", "server.invalid")],
        ("0.0.0.0", "", True, "needs a token"),
        ("0.0.0.0", " ", True, "needs a token"),
        ("0.0.0.0", TOKEN, False, "needs TLS"),
        ("0.0.0.0", TOKEN, True, None),
    ],
)
def test_a_server_beyond_loopback_needs_tls_and_a_token(
    command, model, monkeypatch, host, token, tls, refusal
):
    monkeypatch.setenv("SPLITWATT_TOKEN", token)
    monkeypatch.setattr(server, "tls_context", lambda cert, key: tls or None)
    check_refusal(command, ["serve", model / "server.safetensors", "--host", host], refusal)


@pytest.mark.parametrize(
    ("line", "scheme", "token", "refusal"),
    [
        (CLASSIFY, "ws", "", None),
        (CLASSIFY, "ws", TOKEN, "the token"),
        (CLASSIFY, "http", TOKEN, "the token"),
        (CLASSIFY, "tcp", TOKEN, None),
        *[(f"{CLASSIFY} --strategy split", way, "", "unmasked") for way in ("ws", "http", "tcp")],
        *[(f"{CLASSIFY} --strategy split", way, TOKEN, None) for way in ("wss", "https")],
        (f"{MEASURE}[device,masked]", "ws", "", None),
        (f"{MEASURE}[masked]", "ws", TOKEN, "the token"),
        (f"{MEASURE}[masked,split]", "ws", "", "unmasked"),
        (f"{MEASURE}[server]", "ws", "", "unmasked"),
        (f"{MEASURE}[server]", "wss", TOKEN, None),
        ("calibrate --out {model}/machine.yaml", "ws", "", None),
        ("calibrate --out {model}/machine.yaml", "ws", TOKEN, "the token"),
        (ENDPOINT, "http", "", None),
        (ENDPOINT, "http", TOKEN, "the token"),
        (ENDPOINT, "https", TOKEN, None),
    ],
)
def test_a_client_sends_no_secret_in_the_clear(
    command, model, monkeypatch, line, scheme, token, refusal
):
    monkeypatch.setenv("SPLITWATT_TOKEN", token)
    words = [word.format(model=model) for word in line.split()]
    check_refusal(command, [*words, "--server", f"{scheme}://server.invalid:1"], refusal)


def test_the_tensors_of_an_onnx_model_count_as_unmasked(command):
    line = ["classify", "model.onnx", "iris", "--cut", 1, "--server", "ws://server.invalid"]
    status, _, errors = command(*line)
    assert (status, "unmasked inputs" in errors) == (2, True)


def test_python_is_refused_as_the_command_is():
    scenario = profiler.load_scenario("quickstart")
    with pytest.raises(profiler.InputError, match="the token and unmasked inputs"):
        profiler.measure(scenario, server="ws://server.invalid", token=TOKEN)
    with pytest.raises(Attempted):
        profiler.measure(scenario, server="ws://server.invalid", token=TOKEN, insecure=True)


@pytest.mark.parametrize("host", ["127.0.0.1.invalid", "localhost.invalid", "localhost@a.invalid"])
def test_a_name_that_only_looks_like_loopback_is_beyond_it(host):
    with pytest.raises(profiler.InputError, match="unencrypted"):
        access_to(f"ws://{host}", None, None)


def test_a_password_in_the_address_is_neither_sent_in_the_clear_nor_shown():
    with pytest.raises(profiler.InputError, match="password") as refusal:
        access_to(f"ws://me:{TOKEN}@server.invalid", None, None, unmasked=False)
    assert TOKEN not in str(refusal.value)
