"""`calibrate --adb`, through a real adb server to a stand-in phone."""

import json
import re
from pathlib import Path

import pytest

from profiler.analysis.quick_rows import quick_rows
from profiler.models.loader import load_scenario
from tests.profiler.calibration.android.stand_in import CPUS
from tests.profiler.logs import printed
from tests.protocol.layered.tflite_files import bundle, classifier

pytestmark = pytest.mark.slow
NET = {"kind": "tflite", "file": "net.tflite"}
GPU = "Replacing {} out of 9 node(s) with delegate (TfLiteGpuDelegateV2) node"
RAILS = {
    "S2M_VDD_CPUCL2": [50, 0.1, 1.5],
    "S1M_VDD_MIF": [20, 0.2, 0.5],
    "S2S_VDD_G3D": [5, 0.01, 0],
    "VSYS_PWR_VBATT": [900, 1, 2.4],
    "VSYS_PWR_DISPLAY": [80, 0.4, 0.3],
    "VSYS_PWR_MODEM": [30, 0.1, 0.1],
}


@pytest.fixture
def calibrate(command, tmp_path, monkeypatch):
    """Gives the exit status, and all that was printed on one line."""
    monkeypatch.chdir(tmp_path)
    classifier().save(Path("net.tflite"))

    def run(*flags, **scenario):
        Path("app.yaml").write_text(json.dumps({"device": "pixel6", "model": NET} | scenario))
        status, out, errors = command("calibrate", "app.yaml", "--adb", "--out", "out.yaml", *flags)
        return status, " ".join((out + errors).split())

    return run


def on_device(*settings):
    (row,) = quick_rows(load_scenario("out.yaml", settings), 0, ("device",))
    return row


def entries():
    return load_scenario("out.yaml").model.measured


def test_real_output_of_a_pixel_and_of_the_tool(shared, plug, calibrate):
    android = shared / "reference/android"
    tools = shared / "reference/tool-output"
    phone = plug()
    phone.write("/getprop", (android / "pixel8_getprop_subset.txt").read_text())
    for path, text in json.loads((android / "pixel8_cpu_files.json").read_text()).items():
        phone.write(path, text)
    for core in (0, 1):
        phone.path(f"{CPUS}/cpu{core}/cpufreq/scaling_max_freq").unlink()
    thermal = android / "galaxy_s26_thermalservice_excerpt.txt"
    phone.write("/dumpsys/thermalservice", thermal.read_text())
    logs = {
        "cpu": (tools / "tflite_op_profile_mobilenet_v1_1.0_224.log").read_text(),
        "gpu": (tools / "tflite_gpu_info_prefix_excerpt.log").read_text(),
    }
    phone.set(logs=logs)
    # These counters never move.
    for number in (0, 1):
        text = (android / f"pixel6_odpm_energy_value_device{number}.txt").read_text()
        phone.write(f"/sys/bus/iio/devices/iio:device{number}/energy_value", text)
    status, said = calibrate("--unit", "cpu", "--unit", "gpu", "--set", "device.threads=4")
    assert status == 0, said
    cpu, gpu = entries()
    assert (cpu.device, cpu.threads, cpu.latency_s) == ("pixel8", 4, pytest.approx(0.0257422))
    assert (gpu.unit, gpu.load_s, gpu.first_inference_s) == ("gpu", 5.664363, 0.32814)
    assert on_device()["latency_s"]["mean"] == pytest.approx(0.0257, rel=0.02)
    assert "energy stays modelled: a rail's counter stood still" in said
    assert not list(phone.path("/data/local/tmp").iterdir())


def test_real_rails_are_summed_without_the_screen_and_the_radios(shared, plug, calibrate):
    files = sorted((shared / "reference/android").glob("pixel6_odpm*"))
    found = re.findall(r"\[(.+)\], (\d+)", "".join(file.read_text() for file in files))
    plug().set(root=True, rails={name: [int(uj) / 1e6, 0.05, 0.1] for name, uj in found})
    # 12 of the 16 rails count, at 0.1 W for 40 ms.
    assert "rails show 48 mJ" in calibrate()[1]


@pytest.mark.parametrize("root", [True, False])
def test_the_energy_of_an_inference_leaves_out_idle_the_load_and_other_parts(plug, calibrate, root):
    plug().set(root=root, rails=RAILS)
    status, said = calibrate()
    assert status == 0, said
    assert "rails show 80 mJ" in said  # 1.5 W and 0.5 W, for 40 ms
    row = on_device("device.awake=0W", "device.heat=null")
    assert row["energy_j"]["mean"] == pytest.approx(0.080, rel=0.01)


@pytest.mark.parametrize(
    ("rails", "reason"),
    [
        ({}, "the battery's current is no meter"),
        ({f"Rail{n}": [1, 1, 1] for n in (1, 2, 3)}, "shows no power rails"),
        (RAILS, "the gpu's rail stayed flat"),
    ],
)
def test_energy_stays_modelled_without_a_true_meter(plug, calibrate, rails, reason):
    plug().set(rails=rails, logs={"gpu": printed.tflite(delegate=GPU.format(9))})
    status, said = calibrate("--unit", "gpu")
    assert (status, reason in said) == (0, True), said
    assert load_scenario("out.yaml").device.gpu == load_scenario("app.yaml").device.gpu


@pytest.mark.parametrize(
    ("delegate", "unit", "warning"),
    [
        ("Use gpu: [1]", "cpu", "delegate fell back"),
        (GPU.format(4), "gpu", "only 4 of the 9 nodes"),
    ],
)
def test_a_delegate_that_fell_back_is_noticed(plug, calibrate, delegate, unit, warning):
    plug().set(logs={"gpu": printed.tflite(delegate=delegate)})
    assert warning in calibrate("--set", "device.unit=gpu")[1]
    assert [one.unit for one in entries()] == [unit]


def test_a_fall_back_is_told_even_if_its_time_is_not_needed(plug, calibrate):
    plug().set(logs={"cpu": printed.tflite(), "gpu": printed.tflite(delegate="Use gpu: [1]")})
    assert "net.tflite on the gpu was not timed" in calibrate("--unit", "cpu", "--unit", "gpu")[1]


@pytest.mark.parametrize(
    ("path", "text", "sign"),
    [
        (f"{CPUS}/cpu1/cpufreq/scaling_max_freq", "1400000", "capped at 50%"),
        ("/dumpsys/thermalservice", "Thermal Status: 2", "thermal status was 2"),
    ],
)
def test_a_hot_phones_time_is_taken_only_if_asked_for(plug, calibrate, path, text, sign):
    plug().set(afterwards={path: text})
    status, said = calibrate()
    assert (status, sign in said, Path("out.yaml").exists()) == (1, True, False)
    status, said = calibrate("--keep-hot")
    assert (status, sign in said, len(entries())) == (0, True, 1)


def test_an_unknown_phone_starts_from_the_nearest_and_is_not_taken_for_it(plug, calibrate):
    phone = plug("Acme/$(One)", [1700000] * 4 + [2370000] * 4 + [2900000])
    phone.write("/proc/meminfo", "MemTotal:        7600000 kB\n")
    phone.set(rails=RAILS)
    status, said = calibrate()
    assert (status, "the nearest is pixel8" in said) == (0, True), said
    assert on_device()["estimates"][0]["method"] == "measured"
    assert on_device("device=pixel8")["estimates"][0]["method"] != "measured"


def test_stages_and_members_are_timed_and_names_stay_text(plug, calibrate):
    phone = plug()
    phone.set(rails=RAILS, logs={"cpu": printed.tflite(), "gpu": printed.tflite("", GPU.format(9))})
    name = "a b'; touch made; $(touch made)"
    first = classifier(batch=-1)
    first.graph.tensors[0].name = name
    members = {f"{name}.tflite": first.content(), "b.tflite": classifier(side=8).content()}
    bundle(Path(f"{name}.task"), members)
    stages = [{"kind": "tflite", "file": f"{name}.task", "member": one} for one in members]
    stages[0]["dims"] = {f"{name}[0]": 3}
    stages[1]["unit"] = "gpu"
    status, said = calibrate(model={"kind": "pipeline", "stages": stages})
    assert status == 0, said
    assert phone.pushed[1:] == list(members.values())
    flags = phone.runs[0]
    assert (flags["input_layer"], flags["input_layer_shape"]) == (name, "3,16,16,3")
    assert not phone.path("made").exists()
    timed = load_scenario("out.yaml").model.stages
    assert [one.unit for stage in timed for one in stage.measured] == ["cpu", "gpu"]
    assert on_device()["latency_s"]["mean"] == pytest.approx(0.080, rel=0.02)


@pytest.mark.parametrize("pull_at", ["--use_gpu", "--num_runs"])
def test_a_pulled_cable_keeps_the_runs_that_finished(plug, calibrate, pull_at):
    phone = plug()
    phone.set(rails=RAILS)
    phone.pull_at = pull_at
    status, said = calibrate("--unit", "cpu", "--unit", "gpu")
    assert (status, "Check its cable" in said, "kept in out.yaml" in said) == (1, True, True)
    assert [(one.unit, one.latency_s) for one in entries()] == [("cpu", 0.04)]


def test_a_run_that_fails_does_not_stop_the_next(plug, calibrate):
    phone = plug()
    phone.set(logs={"gpu": printed.tflite(delegate=GPU.format(9))})
    status, said = calibrate("--unit", "cpu", "--unit", "gpu")
    assert (status, "Benchmarking failed" in said) == (1, True)
    assert [one.unit for one in entries()] == ["gpu"]
    assert not list(phone.path("/data/local/tmp").iterdir())


def test_the_phone_must_be_the_only_one_or_be_named(plug, calibrate, monkeypatch):
    assert "no phone is connected" in calibrate()[1]
    first = plug()
    second = plug("Pixel 7")
    assert "several phones are connected" in calibrate()[1]
    assert "the phone other is not connected" in calibrate("--serial", "other")[1]
    monkeypatch.setenv("ANDROID_SERIAL", second.serial)
    assert "--benchmark-model FILE" in calibrate("--benchmark-model", "absent")[1]
    assert calibrate()[0] == 0
    assert (entries()[0].device, first.commands) == ("pixel7", [])


def test_an_unauthorised_phone_is_named(plug, calibrate):
    plug(authorised=False)
    status, said = calibrate()
    assert (status, "allow USB debugging" in said) == (2, True), said


def test_without_adb_the_cure_is_given(calibrate, monkeypatch, closed_port):
    monkeypatch.delenv("ANDROID_ADB_SERVER_HOST", raising=False)
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
    monkeypatch.setenv("ADBUTILS_ADB_PATH", "./absent")
    status, said = calibrate()
    assert (status, "Install Android's platform tools" in said) == (1, True)


def test_other_kinds_of_model_are_refused(adb, calibrate):
    status, said = calibrate(model={"kind": "llm", "name": "llama-3.2-1b"}, device="pixel8")
    assert (status, "run llama-bench on the phone" in said) == (2, True)


def test_the_answer_suggests_it_and_then_moves(plug, calibrate, command):
    plug("Pixel 7").set(rails=RAILS)
    classifier(side=512).save(Path("net.tflite"))
    question = {"device": "pixel7", "model": NET, "strategies": ["device"]}
    estimate_s = quick_rows(load_scenario(question), 0, ("device",))[0]["latency_s"]["mean"]
    assert estimate_s < 0.030
    question |= {
        "device": "pixel6",
        "population": {"devices": {"pixel7": "95 %", "galaxy-s24": "5 %"}},
        "require": {"latency_p95": f"{estimate_s * 1.2:f} s"},
    }
    assert calibrate(**question)[0] == 0
    before = command("decide", "app.yaml")
    after = command("decide", "out.yaml", "--check")
    assert "`profiler calibrate SCENARIO --adb --out FILE`" in " ".join(before[1].split())
    assert (command("decide", "app.yaml", "--check")[0], after[0]) == (0, 3), after
