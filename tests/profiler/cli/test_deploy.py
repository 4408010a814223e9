"""`train`, `serve` and `classify` as a user runs them."""

import json
import os
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import numpy as np
import pytest
from sklearn.datasets import load_iris
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

import profiler
from protocol.elm.files import load_server
from protocol.exchange import PROBE_SIZES
from protocol.live.access import server_stats
from tests.profiler.commands import status_of

COMMAND = [sys.executable, "-m", "profiler"]
TOKEN = "open-sesame"


def environment(**extra):
    return {name: value for name, value in os.environ.items() if name != "SPLITWATT_TOKEN"} | extra


def process(*arguments):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment()
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def served(*arguments, **variables):
    line = [*COMMAND, "serve", *map(str, arguments), "--port", "0", "--http-port", "0", "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        line, stdout=pipe, stderr=pipe, text=True, env=environment(**variables)
    ) as server:
        try:
            yield server, json.loads(server.stdout.readline() or server.stderr.read())
        finally:
            server.kill()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployment") / "model"
    assert status_of("train", "iris", "--out", folder, "--hidden", 40, "--keys", 3) == 0
    return folder


@pytest.fixture(scope="module")
def urls(model):
    with served(model / "server.safetensors", "--tcp-port", 0) as (_, urls):
        yield urls


def agreement(labels):
    iris = load_iris()
    return max(
        np.mean(np.array(labels).astype(str) == truth)
        for truth in (iris.target_names[iris.target], iris.target.astype(str))
    )


@pytest.mark.slow
def test_train_serve_and_classify_in_three_processes(tmp_path):
    process("train", "iris", "--out", tmp_path, "--hidden", 40, "--keys", 3)
    with served(tmp_path / "server.safetensors") as (_, urls):
        url = urls["websocket"]
        assert urlsplit(url).hostname == "127.0.0.1"
        device_file = tmp_path / "device.safetensors"
        output = process("classify", device_file, "iris", "--server", url, "--json")
    assert agreement(json.loads(output)["labels"]) > 0.94


@pytest.mark.parametrize(
    ("kind", "encoding"), [("websocket", "uint8"), ("http", "json"), ("tcp", "float16")]
)
def test_each_transport_gives_one_label_a_line(command, model, urls, kind, encoding):
    options = ["--server", urls[kind], "--encoding", encoding, "--strategy", "split"]
    status, output, _ = command("classify", model / "device.safetensors", "iris", *options)
    assert status == 0
    assert agreement(output.splitlines()) > 0.9


def test_the_papers_rest_call(model, urls):
    x = [0.5, -1, 0, 1]
    with build_opener(ProxyHandler({})).open(
        Request(f"{urls['http']}/hidden", json.dumps({"x": x}).encode())
    ) as reply:
        assert json.load(reply) == {
            "h": pytest.approx(load_server(model / "server.safetensors")(np.array(x)), 1e-4)
        }


@pytest.mark.parametrize("missed", [0, 1])
def test_a_servers_time_is_known_only_between_two_of_its_statistics(
    urls, monkeypatch, tmp_path, missed
):
    turns = count()

    async def stats(access):
        return None if next(turns) < missed else await server_stats(access)

    monkeypatch.setattr("profiler.engine.measurement.bench.server_stats", stats)
    monkeypatch.setenv("SPLITWATT_SYSFS", str(tmp_path))
    up, down = PROBE_SIZES[0]
    scenario = profiler.load_scenario(
        {
            "model": {"kind": "exchange", "request": f"{up} B", "reply": f"{down} B"},
            "workload": {"inferences": 2, "interval": "1 ms"},
        }
    )
    (row,) = profiler.measure(scenario, server=urls["websocket"]).rows
    assert (row["completed"], row["server_cpu_s"] is None) == (2, bool(missed))


def test_a_device_file_from_another_training_is_refused(command, urls, tmp_path):
    assert command("train", "iris", "--out", tmp_path, "--hidden", 40, "--keys", 3)[0] == 0
    for url in urls.values():
        status, output, errors = command(
            "classify", tmp_path / "device.safetensors", "iris", "--server", url
        )
        assert (status, output) == (1, "")
        assert url in errors
        assert "unknown_model" in errors


@pytest.mark.parametrize(
    ("scheme", "kind"), [("ws", "websocket"), ("http", "http"), ("tcp", "tcp")]
)
def test_an_unreachable_server_gives_status_1_and_its_address(
    command, model, closed_port, monkeypatch, scheme, kind
):
    monkeypatch.setattr("profiler.deploy.elm_client._STARTING_S", 0.1)
    url = f"{scheme}://127.0.0.1:{closed_port}"
    classify = ["classify", model / "device.safetensors", "iris"]
    for line in (classify, ["measure", "quickstart", "--set", f"transport.kind={kind}"]):
        status, output, errors = command(*line, "--server", url)
        assert (status, output) == (1, "")
        assert f"cannot reach {url}" in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train iris --out {model}", "already there"),
        ("train iris --out {new} --keys 25", "--keys: on iris: 4 features allow only 24"),
        ("train iris --out {new} --hidden 100000000", "--hidden: on iris"),
        ("train usps --out {new}", "datasets fetch usps"),
        ("serve {model}/device.safetensors", "this is a device file"),
        ("serve {model}/absent.safetensors", "cannot be read"),
        ("serve {model}/server.safetensors --set seed=2", "--set changes a scenario"),
        (
            "serve {model}/server.safetensors --cert {model}/server.safetensors",
            "not a PEM certificate",
        ),
        ("classify {model}/server.safetensors iris --server {url}", "this is a server file"),
        ("classify {model}/device.safetensors wine --server {url}", "expected the 4 columns"),
        (
            "classify {model}/device.safetensors iris --server 127.0.0.1",
            "write it as ws://HOST:PORT",
        ),
        ("run absent.yaml", "there is no file absent.yaml"),
        (
            "run quickstart --set link.rtt=20 --out {new}",
            "--set link.rtt=20: link.rtt: 20 needs a unit",
        ),
        ("predict quickstart --set link.up=-1Mbit/s", "link.up: must be above zero"),
        ("measure quickstart --set workload.interval=0s", "an open loop needs an interval"),
        ("datasets show irsi", "did you mean 'iris'"),
    ],
)
def test_a_users_mistake_gives_status_2_and_one_line(
    command, model, closed_port, tmp_path, line, message
):
    places = {"model": model, "new": tmp_path, "url": f"ws://127.0.0.1:{closed_port}"}
    status, output, errors = command(*(word.format(**places) for word in line.split()))
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].startswith("error: ")
    assert message in errors.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken_gives_status_1(command, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, errors = command("serve", model / "server.safetensors", "--port", port)
    assert status == 1
    assert f"cannot listen on 127.0.0.1 port {port}" in errors


@pytest.mark.slow
def test_a_server_with_tls_and_a_token_from_start_to_sigterm(
    command, model, certificate, monkeypatch
):
    cert, key = certificate
    tls = ssl.create_default_context(cafile=cert)
    with served(
        model / "server.safetensors", "--cert", cert, "--key", key, SPLITWATT_TOKEN=TOKEN
    ) as (server, urls):
        classify = ["classify", model / "device.safetensors", "iris", "--server"]
        for url in urls.values():
            monkeypatch.setenv("SPLITWATT_TOKEN", "wrong")
            status, _, errors = command(*classify, url, "--ca", cert)
            assert (status, "SPLITWATT_TOKEN" in errors) == (1, True)
            monkeypatch.setenv("SPLITWATT_TOKEN", TOKEN)
            status, _, errors = command(*classify, url)
            assert (status, "--ca" in errors) == (1, True)
            assert agreement(command(*classify, url, "--ca", cert)[1].splitlines()) > 0.94
        with build_opener(ProxyHandler({}), HTTPSHandler(context=tls)).open(
            f"{urls['http']}/health"
        ) as reply:
            assert reply.read() == b"ok\n"
        headers = {"Authorization": f"Bearer {TOKEN}"}
        with connect(urls["websocket"], ssl=tls, additional_headers=headers, proxy=None) as client:
            server.send_signal(signal.SIGTERM)
            with pytest.raises(ConnectionClosedOK, match="going away"):
                client.recv(10)
        assert server.communicate(timeout=10) == ("", "")
        assert server.returncode == 0


def test_datasets_are_listed_and_shown(command):
    shown = json.loads(command("datasets", "show", "iris", "--json")[1])
    assert (shown["rows"], shown["features"], shown["classes"]) == (150, 4, 3)
    assert {"iris", "usps"} <= {
        item["name"] for item in json.loads(command("datasets", "list", "--json")[1])["datasets"]
    }
    assert "1,797" in command("datasets", "list")[1]
