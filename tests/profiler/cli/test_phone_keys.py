"""Units, precisions, threads and measured times, through each command that takes a scenario."""

import json

import pytest
import yaml
from pytest import approx

import profiler
from profiler import InputError
from tests.profiler.models.test_units import PHONE

pytestmark = pytest.mark.usefixtures("no_draws")
SCENARIO = {
    "device": PHONE,  # 100 ms within 1.3 times, at 2 W
    "server": {
        "base": "ideal",
        "name": "box",
        "compute": {"kernel_mac": "10 ps", "kernel_error": 2},
    },
    "link": {"base": "wired", "rtt": "100 ms", "up": "1000 Gbit/s", "down": "1000 Gbit/s"},
    "model": {
        "kind": "layers",
        "input": "100 B",
        "layers": [{"op": "conv", "macs": 1e9, "values": 10}],
    },
    "strategies": ["device", "server"],
    "workload": {"inferences": 3},
}
ON_PHONE = {"device": "round", "unit": "cpu", "precision": "fp32", "threads": 1}
BLACKBOX = {
    "kind": "blackbox",
    "input": "1 kB",
    "output": "10 B",
    "measured": [ON_PHONE | {"latency": "200 ms"}],
}


def written(folder, **changes):
    file = folder / "case.yaml"
    file.write_text(yaml.safe_dump(SCENARIO | changes, sort_keys=False))
    return str(file)


def device_times_s(results):
    return [row["latency_s"]["mean"] for row in results.rows if row["strategy"] == "device"]


def test_setting_a_version_keeps_the_rest_of_the_entry():
    settings = ["device=pixel5", "device.version=1", "link.version=1"]
    assert profiler.load_scenario({}, settings) == profiler.load_scenario({"device": "pixel5"})
    with pytest.raises(InputError, match=r"--set device.version=2.*reads version 1"):
        profiler.load_scenario({}, ["device.version=2"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_whole_device_is_swept_with_its_unit(order):
    slower = {"gpu": {"fp16": {"mac": "20 ps"}}}
    axes = [("device", [{"name": "a"}, slower]), ("device.unit", ["gpu", "best"])]
    results = profiler.predict(profiler.load_scenario(SCENARIO | {"sweep": dict(axes[::order])}))
    assert sorted(device_times_s(results)) == approx([0.012, 0.012, 0.022, 0.022])


def test_a_unit_that_only_the_swept_phones_have_can_be_set():
    scenario = SCENARIO | {"device": "nexus6", "sweep": {"device": [SCENARIO["device"]]}}
    results = profiler.predict(profiler.load_scenario(scenario, ["device.unit=gpu"]))
    assert device_times_s(results) == approx([0.012])


def test_threads_precisions_and_measured_times_are_swept():
    sweep = [{"device.threads": [2]}, {"model.precision": ["int8"]}]
    results = profiler.predict(profiler.load_scenario(SCENARIO | {"sweep": sweep}))
    assert device_times_s(results) == approx([0.06, 0.025])
    changes = {"model": BLACKBOX, "sweep": {"model.measured.0.latency": ["10 ms", "30 ms"]}}
    results = profiler.predict(profiler.load_scenario(SCENARIO | changes))
    assert device_times_s(results) == approx([0.01, 0.03])


def test_a_fleet_shares_the_servers_unit():
    settings = {"server": SCENARIO["device"], "server.unit": "gpu", "workload.phones": 4}
    _, server = profiler.simulate(profiler.load_scenario(SCENARIO, settings)).rows
    assert server["latency_parts_s"]["server"] == approx(0.012)
    assert server["load"]["server"] == approx(4 * 0.012)
    assert server["estimates"][0]["unit"] == "gpu"


def test_a_csv_table_gives_each_layers_operator(tmp_path):
    (tmp_path / "net.csv").write_text("op,macs,values\nconv,1e9,10\ndepthwise,1e9,10\npool,,10\n")
    file = written(tmp_path, model=SCENARIO["model"] | {"layers": "net.csv"})
    assert device_times_s(profiler.predict(profiler.load_scenario(file))) == approx([0.4])


# The device takes 200 ms. The server takes a tenth of that, and the round trip 100 ms.
@pytest.mark.parametrize(
    ("over", "at"), [("link.rtt", 0.18), ("model.measured.0.latency", 0.1 / 0.9)]
)
def test_a_blackbox_has_crossovers_with_ranges(command, tmp_path, over, at):
    file = written(tmp_path, model=BLACKBOX, workload={"inferences": 3, "interval": "30 s"})
    _, out, _ = command("crossover", file, "--over", over, "--metric", "latency", "--json")
    flip = json.loads(out)["crossovers"][0]
    assert flip["at"] == approx(at, rel=0.01)
    assert flip["range"][0] < flip["at"] < flip["range"][1]


def test_a_blackbox_has_a_crossover_in_its_input(command, tmp_path):
    link = {"base": "wired", "rtt": "0 s", "up": "1 Mbit/s"}
    file = written(tmp_path, model=BLACKBOX, link=link)
    _, out, _ = command("crossover", file, "--over", "model.input", "--metric", "latency", "--json")
    # 180 ms carry 22.5 kB, of which about 4% are headers.
    assert json.loads(out)["crossovers"][0]["at"] == approx(22_500 * 0.96, rel=0.02)


@pytest.mark.parametrize(
    ("text", "line", "has"),
    [
        ("device:\n  base: pixel4\n  unit: npu\n", 3, "cpu (fp32, int8), gpu (fp16)"),
        ("device:\n  base: pixel4\n  threads: 9\n", 3, "8 cores"),
        ("device: {base: pixel4, unit: gpu}\nmodel:\n  precision: int8\n", 3, "gpu (fp16)"),
        ("device: pixel4\nsweep:\n  device.unit: [cpu, npu]\n", 3, "gpu (fp16)"),
        ("device: pixel4\nsweep:\n  model.precision: [fp16]\n", 3, "cpu (fp32, int8)"),
        ("model:\n  measured:\n  - {device: pixel4, unit: npu, latency: 1 s}\n", 3, "gpu (fp16)"),
    ],
)
def test_an_impossible_setting_names_its_line_and_what_the_phone_has(
    command, tmp_path, text, line, has
):
    file = tmp_path / "bad.yaml"
    file.write_text(f"{text}base: mobile-vision\n")
    status, _, error = command("predict", str(file))
    assert status == 2
    assert f"bad.yaml, line {line}" in error
    assert has in " ".join(error.split())


@pytest.mark.slow
@pytest.mark.parametrize(("unit", "watts"), [("gpu", 4), ("npu", 10)])
def test_an_accelerator_is_in_the_report_and_the_trace(command, tmp_path, unit, watts):
    file = written(tmp_path, model=BLACKBOX | {"precision": "fp16" if unit == "gpu" else "int8"})
    out = tmp_path / "out"
    status, _, _ = command("run", file, f"--set=device.unit={unit}", "--out", str(out), "--trace")
    assert status == 0
    results = profiler.load_results(out)
    assert results.maps
    assert unit in {pulse[0] for pulse in results.timelines[0]["power"]}
    pictures = [file.read_text() for file in (out / "figures").glob("*power*.svg")]
    assert any(f">{unit}" in picture for picture in pictures)
    events = json.loads((out / "trace.json").read_text())["traceEvents"]
    assert max(event["args"]["W"] for event in events if event["ph"] == "C") == approx(watts)


@pytest.mark.slow
def test_a_gpus_rates_and_power_are_fitted_to_measurements(command, tmp_path):
    lines = ["strategy,model.layers.0.macs,latency_s,energy_j"]
    for macs in (1e8, 5e8, 1e9, 4e9):
        seconds = 0.002 + macs * 30e-12
        lines.append(f"device,{macs:.0f},{seconds},{seconds * 3}")
    (tmp_path / "runs.csv").write_text("\n".join(lines))
    file = written(tmp_path, device=SCENARIO["device"] | {"unit": "gpu"})
    out = tmp_path / "fitted.yaml"
    status, _, _ = command(
        "calibrate", file, "--from", str(tmp_path / "runs.csv"), "--out", str(out)
    )
    assert status == 0
    rates = profiler.load_scenario(out).device.gpu.fp16
    assert (rates.mac_s, rates.power_w * rates.mac_draw) == approx((30e-12, 3), rel=0.02)


def test_a_rate_of_a_unit_that_the_phone_lacks_cannot_be_swept():
    with pytest.raises(InputError, match="nothing there to hold 'fp16'"):
        profiler.load_scenario({"device": "nexus6", "sweep": {"device.npu.fp16.mac": ["1 ps"]}})
