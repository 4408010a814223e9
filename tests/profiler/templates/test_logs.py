"""`init` on benchmark tools' logs."""

import pytest

import profiler
from tests.profiler.logs import printed
from tests.profiler.templates.samples import LLAMA_BENCH, comments_of, write

pytestmark = pytest.mark.usefixtures("no_draws")
ON_THE_GPU = "Replacing 9 out of 9 node(s) with delegate (TfLiteGpuDelegateV2) node"
ON_THE_NPU = "Replacing 9 out of 9 node(s) with delegate (TfLiteHexagonDelegate) node"


def device_row(scenario):
    return next(row for row in profiler.predict(scenario).rows if row["strategy"] == "device")


@pytest.mark.parametrize(
    ("log", "flags", "mean_s"),
    [
        (printed.tflite(threads=4) + printed.profile(), [], 0.040),
        (printed.through_logcat(printed.tflite()), [], 0.040),
        (printed.tflite(delegate=ON_THE_GPU), [], 0.040),
        (printed.tflite(delegate=ON_THE_NPU), [], 0.040),
        (printed.ORT, [], 0.040),
        (printed.NCNN, ["--model", "small_int8"], 0.004),
    ],
    ids=["threads", "logcat", "gpu", "npu", "onnxruntime", "ncnn"],
)
def test_the_phone_takes_the_time_in_the_log(start, log, flags, mean_s):
    _, scenario = start(write("bench.txt", log), "--device", "pixel6", *flags)
    row = device_row(scenario)
    assert row["estimates"][0]["method"] == "measured"
    assert row["latency_s"]["mean"] == pytest.approx(mean_s, rel=0.03)


def test_the_load_and_the_first_inference_make_the_cold_start(start):
    _, scenario = start(write("bench.log", printed.litert_benchmark()), "--device", "pixel6")
    assert device_row(scenario)["cold_start_s"] == pytest.approx(0.3 + 0.09 - 0.04, abs=2e-4)


def test_the_measurements_are_those_that_calibrate_writes(start, command):
    log = write("bench.log", printed.tflite(threads=2) + printed.tflite(delegate=ON_THE_GPU))
    _, scenario = start(log, "--device", "pixel6")
    command(
        "calibrate", "one-measurement", "--set", "device=pixel6", "--from", log, "--out", "c.yaml"
    )
    assert len(scenario.model.measured) == 2
    assert scenario.model.measured == profiler.load_scenario("c.yaml").model.measured


def test_what_the_log_cannot_say_is_in_the_terminal_and_in_the_file(command):
    log = write("bench.log", printed.tflite("net_quant.tflite"))
    _, out, _ = command("init", log, "--device", "pixel8")
    for text in (" ".join(out.split()), comments_of("bench.yaml")):
        assert "the input was taken as 150 kB and the output as 4 kB" in text
        assert "The server was not timed" in text
        assert "suggests int8" in text
    assert max(map(len, out.splitlines())) <= 80
    assert out.endswith("Next: profiler predict bench.yaml\n")


def test_the_phone_may_be_a_file_in_another_folder(start):
    phone = write("phones/mine.yaml", "base: pixel6\n")
    _, scenario = start(write("b.log", printed.ORT), "--device", phone, "--out", "plans/b.yaml")
    assert device_row(scenario)["estimates"][0]["method"] == "measured"


@pytest.mark.parametrize("log", [printed.tflite(), printed.ORT, LLAMA_BENCH], ids=range(3))
def test_the_phone_that_ran_a_log_is_never_guessed(refusal, log):
    errors = refusal(write("bench.log", log))
    assert "bench.log: the log does not name the phone" in errors
    assert "--device" in errors


def test_errors_name_the_flags_of_init(refusal):
    assert "--model: small, small_int8" in refusal(
        write("ncnn.log", printed.NCNN), "--device", "pixel8"
    )
    log = write("npu.log", printed.tflite(delegate=ON_THE_NPU))
    assert refusal(log, "--device", "pixel4").endswith("that ran it with --device\n")


def test_llama_bench_gives_the_phone_the_rates_that_calibrate_fits(start, command):
    log = write("llama.md", LLAMA_BENCH)
    _, scenario = start(log, "--device", "galaxy-s24")
    command("calibrate", "--from", log, "--like", "galaxy-s24", "--out", "phone.yaml")
    fitted = profiler.load_scenario("llama.yaml", {"device": "phone.yaml"}).device
    assert scenario.device.language.cpu == fitted.language.cpu
    assert scenario.device.aliases and not fitted.aliases
    for key in ("memory_rate", "mac", "attention", "pass", "power"):
        path = f"language.cpu.{key}"
        assert scenario.device.source_of(path) == fitted.source_of(path)
    alone = {"model.prompt_tokens": 512, "model.history": False, "model.system_tokens": 0}
    row = device_row(profiler.load_scenario("llama.yaml", alone))
    assert row["first_token_s"]["mean"] == pytest.approx(512 / 128, rel=0.02)


def test_a_servers_backend_does_not_pass_for_a_phones(start):
    log = write("llama.md", LLAMA_BENCH.replace("CPU ", "CUDA"))
    told, scenario = start(log)
    assert "put on the server" in told["assumed"][0]
    assert "llama.md" in scenario.server.source_of("language.gpu.mac").source
    assert scenario.device == profiler.load_scenario({"device": "pixel8"}).device
    told, _ = start(log, "--device", "pixel8", "--force")
    assert told["assumed"][0].startswith("Warning: no phone has")
