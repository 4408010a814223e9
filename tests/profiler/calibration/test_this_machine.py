"""`calibrate` with no measurements times this machine, and its link to a server."""

import json
import shlex

import pytest

import profiler
from profiler.calibration import trials
from profiler.engine.measurement.own_server import own_server


@pytest.mark.slow
def test_the_file_serves_as_a_device_a_server_and_a_link(command, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_PASSES", 1)
    monkeypatch.setattr(trials, "_LARGEST_SHARE", 1 / 2000)
    exchange = {"model": {"kind": "exchange"}}
    out = str(tmp_path / "here.yaml")
    with own_server(profiler.load_scenario(exchange), {"websocket"}, tmp_path) as server:
        url = server.urls["websocket"]
        status, printed, errors = command("calibrate", "--server", url, "--out", out, "--json")
    assert status == 0, errors
    summary = json.loads(printed)
    left_out = summary["machine"]["error_left_out"]
    counts = summary["machine"]["trials"], left_out["device"]["trials"], left_out["split"]["trials"]
    assert counts == (72, 10, 6)
    scenario = profiler.load_scenario(exchange | {"device": out, "server": out, "link": out})
    assert scenario.link.rtt_s == pytest.approx(summary["link"]["rtt_s"])
    paths = "compute.mac", "cold.compute.mac", "compute.kernel_mac", "cold.compute.kernel_dense"
    bases = [scenario.device.source_of(path).basis for path in paths]
    assert bases == ["measured", "measured", "assumed", "assumed"]


@pytest.mark.slow
def test_the_settings_that_it_offers_work_with_a_population(command, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_PASSES", 1)
    monkeypatch.setattr(trials, "_LARGEST_SHARE", 1 / 2000)
    monkeypatch.setenv("COLUMNS", "1000")
    scenario = tmp_path / "app.yaml"
    scenario.write_text(
        "model: {kind: sklearn, estimator: LogisticRegression}\n"
        "datasets: [iris]\n"
        "strategies: [device]\n"
        "population: {devices: {pixel8: 100 %}}\n"
        "require: {latency_p95: 1 s, battery_per_day: 5 %}\n"
    )
    _, printed, _ = command("calibrate", scenario, "--out", tmp_path / "here.yaml")
    status, _, errors = command("decide", scenario, *shlex.split(printed.partition("with:")[2]))
    assert "population=null" in printed
    assert status == 0, errors
