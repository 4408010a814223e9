"""Ranges and close calls, on machines of round numbers and a link that is only a round trip."""

import html
import json
import math

import pytest
from pytest import approx

import profiler
from tests.profiler.models.test_units import PHONE

SERVER = {"base": "ideal", "name": "box", "compute": {"kernel_mac": "10 ps", "kernel_error": 2}}
LAYER = {"op": "conv", "macs": 1e9, "values": 10}
SCENARIO = {
    "device": PHONE,  # 100 ms within 1.3 times, at 2 W
    "server": SERVER,  # 10 ms within 2 times
    "link": {"base": "wired", "rtt": "100 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "model": {"kind": "layers", "input": "100 B", "layers": [LAYER]},
    "strategies": ["device", "server"],
    "workload": {"inferences": 3},
}
ON_PHONE = {"device": "round", "unit": "cpu", "precision": "fp32", "threads": 1}


def near(value):
    return approx(value, rel=1e-3)


def predicted(settings=(), mode=profiler.predict, **options):
    return mode(profiler.load_scenario(SCENARIO, settings), **options)


@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
def test_rows_have_the_ranges_of_their_estimates(mode):
    device, server = predicted(mode=mode).rows
    assert device["ranges"]["latency"] == near([0.1 / 1.3, 0.13])
    assert device["ranges"]["energy"] == near([0.2 / 1.3, 0.26])
    assert server["ranges"]["latency"] == near([0.105, 0.12])


def test_a_units_power_widens_only_the_energy():
    settings = {"device.unit": "gpu", "device.sources.gpu.fp16.power.range": [0.5, 3]}
    device, _ = predicted(settings).rows
    assert device["ranges"]["latency"] == near([0.012 / 1.2, 0.012 * 1.2])
    # The two errors are independent, so their logarithms add in squares. The draws are few.
    below, above = (math.exp(math.hypot(math.log(1.2), math.log(power))) for power in (2, 3))
    assert device["ranges"]["energy"] == approx([0.048 / below, 0.048 * above], rel=0.15)


@pytest.mark.parametrize(
    ("rtt_ms", "winner", "is_close"),
    [(60, "server", False), (70, "server", True), (115, "device", True), (128, "device", False)],
)
@pytest.mark.slow
def test_a_winner_is_too_close_to_call_while_the_errors_could_overturn_it(rtt_ms, winner, is_close):
    """The loser wins one draw in twenty at round trips of 65 ms and of 121 ms."""
    contest = predicted({"link.rtt": f"{rtt_ms} ms"}).verdicts[0]["latency"]
    assert (contest["winner"], contest["too_close_to_call"]) == (winner, is_close)


def test_the_named_measurement_settles_it():
    settings = {"link.rtt": "110 ms"}
    doubt = predicted(settings).verdicts[0]["latency"]["doubt"]
    assert (doubt["rival"], doubt["measure"][0], doubt["powers"]) == ("server", ON_PHONE, [])
    settings["model.measured"] = [doubt["measure"][0] | {"latency": "100 ms"}]
    results = predicted(settings)
    assert results.rows[0]["estimates"][0]["method"] == "measured"
    assert results.verdicts[0]["latency"]["too_close_to_call"] is False


def test_rows_that_share_a_side_share_its_error():
    layers = [LAYER, LAYER | {"macs": 1e8}]
    settings = {"model.layers": layers, "model.cut": 1, "strategies": ["device", "split"]}
    results = predicted(settings | {"link.rtt": "2 ms"})
    device, split = results.rows
    assert device["ranges"]["latency"][0] < split["ranges"]["latency"][1]
    contest = results.verdicts[0]["latency"]
    assert (contest["winner"], contest["too_close_to_call"]) == ("split", False)


@pytest.mark.parametrize(("interval", "winner"), [("110 ms", "device"), ("90 ms", "server")])
@pytest.mark.slow
def test_an_error_may_bring_or_end_an_overload(interval, winner):
    settings = {"workload.interval": interval, "link.rtt": "70 ms"}
    if winner == "device":
        settings["link.rtt"] = "95 ms"
    results = predicted(settings)
    contest = results.verdicts[0]["latency"]
    assert (contest["winner"], contest["too_close_to_call"]) == (winner, True)
    if winner == "device":
        assert results.rows[0]["ranges"]["latency"][1] is None


@pytest.mark.parametrize(("limit_ms", "undecided"), [(70, 0), (90, 1), (120, 1), (140, 0)])
@pytest.mark.slow
def test_a_limit_inside_the_range_is_undecided(limit_ms, undecided):
    device, _ = predicted({"require.latency_p95": f"{limit_ms} ms"}).rows
    assert device["undecided"] == ["latency_p95"] * undecided
    assert device["passes"] == (limit_ms > 100)


def test_a_crossover_moves_with_all_of_a_units_rates_at_once():
    layers = [LAYER | {"macs": 5e8}, LAYER | {"op": "dense", "macs": 2.5e8}]
    exact = {"model.layers": layers, "server.compute.kernel_error": 1}
    scenario = profiler.load_scenario(SCENARIO, exact)
    (flip,) = profiler.find_crossovers(scenario, "link.rtt", metrics=["latency"], ranges=True)
    assert flip["at"] == approx(0.0925, rel=0.01)
    assert flip["range"] == approx([0.1 / 1.3 - 0.0075, 0.13 - 0.0075], rel=0.03)
    assert flip["range_constants"] == ["device.compute.kernel"] * 2


def test_a_time_scaled_from_other_threads_of_the_same_phone_has_an_easiest_flip():
    measured = [ON_PHONE | {"threads": 2, "latency": "60 ms"}]
    results = predicted({"model.measured": measured}, explain=True)
    flip = results.verdicts[0]["latency"]["easiest_flip"]
    assert (flip["constant"], flip["plausible"]) == ("device.compute.kernel", True)
    assert flip["factor"] == approx(1.1, rel=0.015)


def test_a_swept_change_does_not_hide_a_phone_from_its_measurement():
    measured = [{"device": "round", "unit": "gpu", "latency": "7 ms"}]
    results = predicted({"model.measured": measured, "sweep.device": [{"unit": "gpu"}]})
    assert results.rows[0]["estimates"][0]["method"] == "measured"


@pytest.mark.slow
def test_the_terminal_the_report_and_the_csv_file_say_so(command, tmp_path):
    file = tmp_path / "close.json"
    file.write_text(json.dumps(SCENARIO | {"require": {"latency_p95": "105 ms"}}))
    status, out, _ = command("run", str(file), "--details", "--out", str(tmp_path / "out"))
    assert status == 0
    report = html.unescape((tmp_path / "out" / "report.html").read_text())
    for text in (" ".join(out.split()), report):
        assert "The chance that device is best in latency is" in text
        assert "The model's time on round matters most" in text
        assert "device is too close to call on its p95 latency, which could be 77-130 ms" in text
        assert "cpu fp32, counts" in text
    record = profiler.load_results(tmp_path / "out").to_records()[0]
    assert record["ranges.latency_high"] == near(0.13)
    assert record["estimates.device.method"] == "counts"
    assert record["too_close_to_call"] == "latency"
