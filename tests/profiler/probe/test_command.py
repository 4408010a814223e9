"""`profiler probe` on loopback, with a scripted page whose times are made up, and with Chromium."""

import json
import shutil
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection
from itertools import count
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import profiler
from profiler.base.errors import InputError, RunError
from profiler.cli import app
from profiler.probe.links import link_named


@pytest.fixture
def out(tmp_path):
    return tmp_path / "link.yaml"


@pytest.fixture
def probe(monkeypatch, out):
    """Run the command, with a visitor who is given its address. It returns what both gave."""
    monkeypatch.setenv("SPLITWATT_TOKEN", "a&b")
    monkeypatch.setattr("profiler.probe.plan.silences_s", lambda *_: [0.3, 12.0])

    ticks = count(step=0.001)
    monkeypatch.setattr("profiler.probe.browser.time", SimpleNamespace(perf_counter=ticks.__next__))

    def run(visitor, *flags):
        visits = []
        with ThreadPoolExecutor(1) as pool:
            monkeypatch.setattr(
                "profiler.cli.probe._invite",
                lambda urls, _: visits.append(pool.submit(visitor, urls[0])),
            )
            where = ["--host", "127.0.0.1", "--port", "0", "--out", str(out), "--data", "2MB"]
            done = CliRunner().invoke(app, ["probe", *where, *flags], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout, visits[0].result()

    return run


def socket_at(url):
    return connect(url.replace("http", "ws").replace("/?", "/socket?"), proxy=None)


def page(rtt_s=0.02, alter=lambda number, report: report):
    """It returns the last order, and the bytes that passed. It leaves when `alter` gives None."""

    def visit(url):
        passed = 0
        with socket_at(url) as socket, suppress(ConnectionClosed):

            def exchange(size, reply_size, replies):
                nonlocal passed
                socket.send(struct.pack("!II", reply_size, replies).ljust(size, b"\0"))
                passed += size + sum(len(socket.recv()) for _ in range(replies))

            for number, text in enumerate(socket):
                order, times_s = json.loads(text), []
                if order["do"] == "finish":
                    return order, passed
                if order["do"] == "download":
                    exchange(8, order["size"], order["count"])
                    times_s = [(1 + one) * order["size"] / 1e7 for one in range(order["count"])]
                for _ in range(order["count"] if order["do"] == "upload" else 0):
                    exchange(order["size"], 0, 0)
                for pause_s in order.get("pauses_s", ()):
                    exchange(order["up"], order["down"], 1)
                    times_s.append(0.09 if pause_s > 10 else rtt_s)
                report = alter(number, {"times_s": times_s, "hidden": False})
                if report is None:
                    return None
                socket.send(report if isinstance(report, bytes) else json.dumps(report))
        return None

    return visit


def test_it_writes_what_the_page_timed_within_its_data(probe, out):
    printed, (last, passed) = probe(page(), "--like", "lte")
    link = link_named(str(out))
    assert link.rtt_s == pytest.approx(0.02, rel=0.01)
    assert link.down_bps == pytest.approx(80e6 * 1500 / 1448, rel=0.01)
    assert link.radio.active_w == link_named("lte").radio.active_w
    assert link.source_of("rtt").basis == "measured"
    assert 1e6 < passed < 1.8e6
    assert ["Wait after 12 s of silence", "70 ms"] in last["rows"]
    assert f"--set link={out}" in printed


def test_samples_of_a_hidden_page_are_discarded(probe, out):
    def hidden_at_first(number, report):
        return report if number else {"times_s": [0.09] * len(report["times_s"]), "hidden": True}

    probe(page(alter=hidden_at_first), "--like", "wired")
    link = link_named(str(out))
    assert (link.rtt_s, link.probed[0].spread.rtt.p99) == (pytest.approx(0.02, rel=0.01), 1)


def test_places_add_up(probe, out):
    probe(page(0.02), "--like", "wired")
    with pytest.raises(InputError, match="--add"):
        probe(page())
    with pytest.raises(InputError, match="its places are on wired"):
        probe(page(), "--add", "--like", "lte")
    probe(page(0.06), "--add")
    link = link_named(str(out))
    assert [one.rtt_s for one in link.probed] == pytest.approx([0.02, 0.06], rel=0.01)
    assert link.rtt_s == pytest.approx(0.04, rel=0.01)
    assert link.places.rtt.p90 > 1.5


def test_a_scenario_is_replayed_by_size_and_pace(probe, tmp_path):
    scenario = tmp_path / "app.yaml"
    scenario.write_text(
        "link: wired\nmodel: {kind: exchange, request: 100 B, reply: 200 B}\nworkload: {interval: 3 s}"
    )
    printed, (last, _) = probe(page(), str(scenario), "--json")
    (replay,) = json.loads(printed)["replays"]
    assert ["Replay of server", "4 requests of 100 B up, 200 B down"] in last["rows"]
    assert replay["measured_s"]["p50"] == 0.02
    assert replay["predicted_s"]["p50"] == pytest.approx(0.02, rel=0.1)


def test_requests_beyond_the_data_are_refused_at_once(probe, tmp_path):
    scenario = tmp_path / "app.yaml"
    scenario.write_text("link: wired\nmodel: {kind: exchange, request: 1 MB, reply: 1 B}")
    with pytest.raises(InputError, match="--data 15MB"):
        probe(page(), str(scenario))


@pytest.mark.parametrize(
    ("alter", "complaint"),
    [
        (lambda number, report: report if number < 3 else None, "closed"),
        (lambda _, report: report | {"hidden": True}, "hidden too often"),
        (lambda _, report: report | {"times_s": [0.01]}, "a time for each"),
        (lambda _, report: report | {"times_s": [1e6] * 16}, "fit in the time"),
        (lambda _, report: report | {"times_s": [-1] * 16}, "list of seconds"),
        (lambda _, report: report | {"times_s": [float("nan")] * 16}, "list of seconds"),
        (lambda *_: [], "list of seconds"),
        (lambda *_: struct.pack("!II", 10**9, 1000), "only the messages asked for"),
    ],
)
def test_a_page_that_leaves_or_errs_changes_no_file(probe, out, alter, complaint):
    out.write_text("earlier")
    with pytest.raises(RunError, match=complaint):
        probe(page(alter=alter), "--force")
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]


def test_the_token_is_required(probe):
    def visit(url):
        parts, statuses = urlsplit(url), []
        try:
            for query in ("", "token=wrong", parts.query):
                connection = HTTPConnection(parts.netloc)
                connection.request("GET", f"/?{query}")
                statuses.append(connection.getresponse().status)
                connection.close()
            try:
                socket_at(f"{url}x").close()
            except InvalidStatus as refusal:
                statuses.append(refusal.response.status_code)
        finally:
            page()(url)
        return statuses

    assert probe(visit, "--like", "wired")[1] == [403, 403, 200, 403]


@pytest.mark.slow
def test_chromium_runs_the_page(probe, out, monkeypatch):
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    monkeypatch.setattr("profiler.probe.plan.silences_s", lambda *_: [0.3])
    monkeypatch.setattr("profiler.probe.browser.time", time)
    hide_once = """const send = WebSocket.prototype.send;
        window.reports = [];
        WebSocket.prototype.send = function (data) {
            if (typeof data === "string") reports.push(JSON.parse(data).hidden);
            else if (!reports.length) document.dispatchEvent(new Event("visibilitychange"));
            send.call(this, data);
        };"""

    def visit(url):
        quiet = ["--disable-background-networking", "--disable-component-update"]
        with api.sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
            tab = browser.new_page(viewport={"width": 320, "height": 640})
            requests = []
            tab.on("request", lambda request: requests.append(request.url))
            tab.add_init_script(hide_once)
            tab.goto(url)
            tab.wait_for_selector("td", timeout=300_000)
            width = tab.evaluate("document.documentElement.scrollWidth")
            return tab.inner_text("body"), requests == [url], width, tab.evaluate("reports")

    _, (text, asked_for_no_more, width, hidden) = probe(visit, "quickstart", "--seconds", "2")
    assert "Round trip" in text and "predicted" in text
    assert (asked_for_no_more, width, hidden[:2]) == (True, 320, [True, False])
    assert profiler.predict(profiler.load_scenario("quickstart", {"link": str(out)})).rows


def test_bluetooth_cannot_be_probed(command, out):
    status, _, errors = command("probe", "--like", "ble", "--out", out)
    assert (status, out.exists()) == (2, False)
    assert "--like wifi" in errors
