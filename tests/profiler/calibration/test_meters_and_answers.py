"""`calibrate --from` with a power trace or llama-bench's output, against sums done by hand."""

import json

import pytest

import profiler
from tests.profiler.commands import status_of

BLACKBOX = """
device: pixel4
model:
  kind: blackbox
  input: 30 kB
  output: 1 kB
  measured: [{device: pixel4, latency: 50 ms}]
strategies: [device, server]
workload: {interval: 200 ms, inferences: 20}
"""
ELM = """
datasets: [{features: 500, classes: 4}]
model: {hidden: 20000}
workload: {interval: 100 ms}
"""
PARTS = ("--span", "4s..14s", "--idle", "0s..4s")
TABLE = """\
| model | size | params | backend | threads | test | t/s |
| --- | --: | --: | --- | --: | --: | --: |
| llama 1B | 512.00 MiB | 1.24 B | CPU | 4 | pp512 | 128.00 ± 9.60 |
| llama 1B | 512.00 MiB | 1.24 B | CPU | 4 | tg128 | 16.00 ± 0.80 |
"""
OTHER_MODEL = "| gemma 2B | 1.50 GiB | 2.60 B | CPU | 4 | pp512+tg128 | 20.00 ± 0.00 |\n"


def timing_log(threads=1, gpu=-1):
    header = f"loop_count = 8\nnum_threads = {threads}\npowersave = 2\ngpu_device = {gpu}\n"
    return f"{header}cooling_down = 0\n  mine  min = 80.00  max = 80.00  avg = 80.00\n"


@pytest.fixture
def calibrate(tmp_path, monkeypatch, capsys, written):
    """It gives the summary, or the error. The trace has 4 s at 0.5 W, and then 10 s at 2.5 W."""
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{step / 10},{0.5 if step < 40 else 2.5}\n" for step in range(140))
    (tmp_path / "trace.csv").write_text(f"Time (s),Main Avg Power (W)\n{rows}")

    def run(*flags, scenario=BLACKBOX, log=None, trace=True):
        (tmp_path / "mine.yaml").write_text(scenario)
        files = ["--from=trace.csv"] if trace else []
        if log:
            (tmp_path / "bench.log").write_text(log, encoding="utf-8")
            files.append("--from=bench.log")
        status = status_of("calibrate", "mine.yaml", *files, "--out=out.yaml", "--json", *flags)
        said = capsys.readouterr()
        assert status in (0, 2)
        assert (tmp_path / "out.yaml").exists() == (status == 0)
        return " ".join(said.err.split()) if status else json.loads(said.out)

    return run


@pytest.fixture
def device_row(written, no_draws):
    return lambda **more: profiler.predict(written({"strategies": ["device"]} | more)).rows[0]


@pytest.fixture
def basis_of(written):
    return lambda path: written().device.source_of(path.removeprefix("device.")).basis


@pytest.mark.parametrize(
    ("flags", "joules"),
    [
        (PARTS, 2 * 0.2),
        ((*PARTS, "--inferences", "125"), 20 / 125),
        ((*PARTS, "--inferences", "nonstop"), 2 * 0.05),
        (("--span", "4050ms..9s", "--idle", "1500 mW"), 1 * 0.2),
    ],
)
def test_the_scenario_then_uses_the_energy_that_was_measured(
    calibrate, device_row, basis_of, flags, joules
):
    power = calibrate(*flags)["power"]
    assert (power["mean_w"], power["energy_j"]) == pytest.approx((2.5, joules), rel=1e-3)
    row = device_row()
    assert row["energy_j"]["mean"] == pytest.approx(joules, rel=1e-3)
    assert row["latency_s"]["mean"] == pytest.approx(0.05, rel=1e-3)
    assert basis_of(power["paths"][0]) == "measured"


def test_a_model_with_no_kernels_has_its_cpus_powers_set(calibrate, device_row):
    summary = calibrate(*PARTS, scenario=ELM)
    assert device_row()["energy_j"]["mean"] == pytest.approx(2 * 0.1, rel=1e-3)
    assert "Add a timing log" in summary["notes"][-1]


@pytest.mark.parametrize(
    ("log", "path"),
    [
        (timing_log(), "device.compute.kernel_power"),
        (timing_log(threads=4), "device.compute.kernel_power"),
        (timing_log(gpu=0), "device.gpu.fp16.power"),
    ],
)
def test_with_a_timing_log_it_gives_the_power_of_the_unit_that_ran(
    calibrate, device_row, log, path
):
    power = calibrate(*PARTS, log=log)["power"]
    assert (power["paths"], power["running_w"]) == ([path], pytest.approx(2))
    assert device_row()["energy_j"]["mean"] == pytest.approx(2 * 0.08, rel=1e-3)


def test_what_was_not_given_is_said_and_the_power_is_not_called_measured(
    calibrate, device_row, basis_of
):
    summary = calibrate()
    assert summary["power"]["span_j"] == pytest.approx(27)
    for words in ("--span", "uneven", "--idle", "--inferences"):
        assert any(words in note for note in summary["notes"])
    assert basis_of(summary["power"]["paths"][0]) == "assumed"
    total_j = device_row(energy="total")["energy_j"]["mean"]
    assert total_j / 0.2 == pytest.approx(27 / 14, rel=1e-3)


def test_a_power_far_from_the_scenarios_is_pointed_out(calibrate):
    assert "Warning" in calibrate(*PARTS, "--inferences", "42")["notes"][-1]


def test_a_workload_too_slow_for_the_trace_gives_no_impossible_power(calibrate):
    summary = calibrate(*PARTS, "--set", "workload.interval=10s")
    assert summary["power"]["running_w"] == pytest.approx(2)
    assert summary["power"]["basis"] == "assumed"
    assert any("cannot use this much energy" in note for note in summary["notes"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--span", "4s..20s"), "trace.csv lasts 14 s"),
        (("--span", "9s..4s"), "must end after"),
        (("--span", "4..9"), "needs a unit"),
        (("--idle", "3 W"), "not above the idle"),
        (("--idle", "0s..4s"), "give a --span"),
        (("--inferences", "0"), "above zero"),
        ((*PARTS, "--inferences", "2"), "cannot use the energy"),
        ((*PARTS, "--inferences", "1000"), "do not fit"),
        (("--set", "strategies=[server]"), "the strategy `device`"),
        (("--set", "device.awake=50W"), "device.awake"),
    ],
)
def test_what_cannot_be_true_is_refused(calibrate, flags, cause):
    assert cause in calibrate(*flags)


def test_a_trace_needs_one_phone_and_its_flags_need_a_trace(calibrate):
    assert "sweeps device" in calibrate(scenario=BLACKBOX + "sweep: {device: [pixel4, pixel6]}")
    assert "timing is of pixel6" in calibrate("--on", "pixel6", log=timing_log())
    assert "power export" in calibrate(*PARTS, log=timing_log(), trace=False)


@pytest.mark.parametrize(
    ("log", "flags", "seconds"),
    [(TABLE, (), 4 + 8), (TABLE + OTHER_MODEL, ("--model", "gemma 2B"), 640 / 20)],
)
def test_llama_bench_gives_a_blackbox_the_time_of_a_whole_answer(
    calibrate, device_row, log, flags, seconds
):
    summary = calibrate(*flags, "--set=workload.interval=10min", log=log, trace=False)
    assert any("whole answer" in note for note in summary["benchmarks"][0]["notes"])
    assert device_row()["latency_s"]["mean"] == pytest.approx(seconds, rel=0.01)


def test_llama_bench_is_listed_where_it_cannot_be_used(calibrate):
    several = calibrate(log=TABLE + OTHER_MODEL, trace=False)
    assert "20.00 +/- 0.00 tokens a second They are of several models" in several
    other_kind = calibrate(scenario=ELM, log=TABLE, trace=False)
    assert "tg128: 16.00 +/- 0.80" in other_kind
    assert "kind: llm" in other_kind
