import pytest

import profiler
from profiler.calibration.fits import fit
from profiler.calibration.measurements import read_measurements
from tests.profiler.calibration.samples import PLAIN

SIZES = (100, 400, 1600, 3000)


def fitted(tmp_path, text, settings=(), only=()):
    path = tmp_path / "meter.csv"
    path.write_text(text, encoding="utf-8")
    scenario = profiler.load_scenario(PLAIN, settings)
    return fit(scenario, read_measurements(path, scenario)[0], path.name, only)


def by_hand(mac_s=4e-9, power_w=0.5):
    lines = [f"{n},device,{n * 1001 * mac_s},{n * 1001 * mac_s * power_w}" for n in SIZES]
    return "model.hidden,strategy,latency_s,energy_j\n" + "\n".join(lines)


def statuses(result):
    return {item["path"]: item["status"] for item in result.constants}


def test_constants_are_recovered_and_the_rest_are_named(tmp_path):
    result = fitted(tmp_path, by_hand())
    device = result.scenario.device
    assert (device.compute.mac_s, device.cpu.steps[0].power_w) == pytest.approx(
        (4e-9, 0.5), rel=1e-3
    )
    assert statuses(result)["device.compute.mac"] == "determined"
    assert statuses(result)["link.rtt"] == "no effect"
    assert result.scenario.link.rtt_s == 0.01
    assert device.sources["compute.mac"].basis == "measured"


def test_constants_that_only_act_together_are_undetermined(tmp_path):
    result = fitted(tmp_path, by_hand(), {"device.awake": "1 W"})
    assert (
        statuses(result)["device.awake"] == statuses(result)["device.cpu.steps"] == "undetermined"
    )
    assert result.errors["energy"]["worst"] < 0.005


def test_an_outlier_is_named_and_does_not_drag_the_fit(tmp_path):
    result = fitted(tmp_path, by_hand() + "\n800,device,1.0,")
    assert result.worst.endswith("line 6")
    assert result.scenario.device.compute.mac_s == pytest.approx(4e-9, rel=0.03)


@pytest.mark.parametrize(
    "text",
    [
        "link.rtt,latency_s\n0.02,0.0215\n0.05,0.0515\n",
        "\ufeffBench 3\r\n\r\nlink.rtt (ms);Latency (ms);note\r\n20;21,5;a\r\n50;51,5;b\r\n;;\r\n",
        "link.rtt\tlatency_ms\n20 ms\t21.5\n50ms\t51.5\n",
    ],
)
def test_a_sheet_means_the_same_however_it_is_saved(tmp_path, text):
    result = fitted(
        tmp_path,
        text,
        {"strategies": ["split"], "server.compute.mac": "1 ns"},
        ["server.compute.mac"],
    )
    assert result.scenario.server.compute.mac_s == pytest.approx(1.49e-9, rel=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model.hiden,strategy,latency_s\n5,device,1", "line 2.*did you mean 'hidden'"),
        ("model.hidden,latency_s\n5,1", "line 2: strategy.*add a column"),
        ("model.hidden,strategy,latency_s\n5,device,1\n6,device,fast", "line 3: latency_s"),
        ("model.hidden,strategy,latency_s\n5,device,-1", "line 2: latency_s"),
        ("link.rtt,strategy,latency_s\n50,split,0.06", "line 2.*bare number is in SI"),
        ("a,b\n1,2", "no header"),
    ],
)
def test_a_bad_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(profiler.InputError, match=message):
        fitted(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("strategy,latency_s\ndevice,12", {}, "longer than the scenario's interval"),
        ("hidden,strategy,latency_s\n4000,device,0.1", {}, "did you mean model.hidden"),
        (
            "strategy,latency_s\ndevice,0.1",
            {"sweep": [{"model.hidden": [10]}, {"model.hidden": [20]}]},
            "sweeps model",
        ),
    ],
)
def test_rows_that_would_be_fitted_to_the_wrong_case_are_refused(tmp_path, text, settings, message):
    with pytest.raises(profiler.InputError, match=message):
        fitted(tmp_path, text, settings)


@pytest.mark.slow
def test_a_poor_fit_determines_nothing(tmp_path):
    result = fitted(
        tmp_path,
        "model.hidden,strategy,latency_s\n" + "".join(f"{n},device,0.01\n" for n in SIZES * 50),
    )
    assert statuses(result)["device.compute.mac"] == "undetermined"


def test_rows_that_each_set_their_own_fit_give_no_left_out_error(tmp_path):
    few = fitted(tmp_path, "model.hidden,strategy,latency_ms\n1000,device,40\n1000,split,30")
    assert few.errors["latency"]["left_out"] is None
    assert fitted(tmp_path, by_hand()).errors["latency"]["left_out"] < 0.01


def test_a_constant_that_is_moved_but_not_determined_keeps_its_old_value_in_range(tmp_path):
    device = fitted(tmp_path, by_hand(), {"device.awake": "1 W"}).scenario.device
    assert device.awake_w < 0.5
    assert device.awake_w * device.sources["awake"].range[1] == pytest.approx(1, 0.01)


def test_two_columns_for_one_figure_are_refused(tmp_path):
    with pytest.raises(
        profiler.InputError, match="line 2: latency_ms: another column gives the latency too"
    ):
        fitted(tmp_path, "strategy,latency_s,latency_ms\ndevice,1,2")
