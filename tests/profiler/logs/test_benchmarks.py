"""The readers of benchmark tools' logs, and the times that are made from their statistics."""

import json

import numpy as np
import pytest
from pytest import approx

from profiler import InputError
from profiler.logs.formats import FORMATS, read_log
from profiler.logs.records import Statistics
from profiler.logs.samples import times_of
from tests.profiler.logs.printed import (
    NCNN,
    NCNN_HEADER,
    OLDER_ORT,
    ORT,
    RESULTS,
    litert,
    litert_benchmark,
    profile,
    tflite,
    through_logcat,
)

GPU = "VERBOSE: Replacing {} out of 49 node(s) with delegate (TfLiteGpuDelegateV2) node"
ALL_TO = "Replacing 9 out of 9 node(s) with delegate ({}) node"
NNAPI = "NNAPI accelerator name: [{}]\n" + ALL_TO.format("TfLiteNnapiDelegate")
QNN = "External delegate options: [log_level:0;backend_type:{}]\n" + ALL_TO.format(
    "TfLiteQnnDelegate"
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "run.log"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_log(path)

    return read


def events(lengths_us, provider="CPUExecutionProvider"):
    found = [{"cat": "Session", "name": "session_initialization", "ts": 0, "dur": 900}]
    for run, length in enumerate(lengths_us, 1):
        arguments = {"op_name": "Conv", "provider": provider}
        start = run * 10**6
        node = {"name": "stem_kernel_time", "ts": start + 1, "dur": length - 10, "args": arguments}
        found.append({"cat": "Node", **node})
        found.append({"cat": "Session", "name": "model_run", "ts": start, "dur": length})
    return json.dumps(found, indent=1)


@pytest.mark.parametrize(
    "saved",
    [
        str,
        through_logcat,
        lambda text: "\ufeff" + text.replace("\n", "\r\n").expandtabs(),
        lambda text: "".join(f"INFO: {line}\n" for line in text.splitlines()),
    ],
)
def test_benchmark_model_gives_the_timed_runs_and_each_operator_once(read, saved):
    (found,) = read(saved(tflite(threads=4) + profile()))
    assert (found.model, found.unit, found.threads) == ("net.tflite", "cpu", 4)
    assert found.statistics[:5] == approx((0.04, 50, 0.008, 0.033, 0.07))
    assert dict(found.statistics.percentiles_s) == approx({5: 0.0335, 50: 0.037, 95: 0.058})
    assert [one.seconds for one in found.operators] == approx([0.01, 0.004, 0.001, 0.005, 0.02])
    assert found.operators[0][:2] == ("net/stem/Relu6", "CONV_2D")


@pytest.mark.parametrize(
    ("text", "mean_s"),
    [
        (
            "Average inference timings in us: Warmup: 91000, Init: 4100, no stats: 80500.5",
            0.0805005,
        ),
        ("Average inference timings in us: Warmup: 91000, Init: 4100, Inference: 80000", 0.08),
        ("count=1 curr=2950340\nInference timings in us: Inference (avg): 2.95034e+06", 2.95034),
        ("Total inference requests:5\nAverage inference time cost:12.5 ms", 0.0125),
        (OLDER_ORT, 0.04),
    ],
)
def test_older_and_shorter_forms_are_read(read, text, mean_s):
    (found,) = read(text)
    assert found.statistics.mean_s == approx(mean_s)
    assert (found.unit, found.threads, times_of(found.statistics)) == (None, None, [])


@pytest.mark.parametrize(
    ("delegate", "unit", "note"),
    [
        (GPU.format(49), "gpu", ""),
        (GPU.format(30), "gpu", "only 30 of the 49 nodes"),
        ("Replacing 9 out of 9 node(s) with delegate (TfLiteXNNPackDelegate) node", "cpu", ""),
        ("Replacing 9 out of 9 node(s) with delegate (TfLiteNnapiDelegate)", None, "own choice"),
        (ALL_TO.format("LITERT_CL"), "gpu", ""),
        (ALL_TO.format("LITERT_WEBGPU"), "gpu", ""),
        (ALL_TO.format("DispatchDelegate"), "npu", ""),
        (ALL_TO.format("TfLiteCoreMlDelegate"), "npu", "is taken to have"),
        (NNAPI.format("google-edgetpu"), "npu", ""),
        (NNAPI.format("qti-gpu"), "gpu", ""),
        (NNAPI.format("nnapi-reference"), "cpu", ""),
        (NNAPI.format("qti-default"), None, "own choice"),
        (QNN.format("gpu"), "gpu", ""),
        (QNN.format("htp"), "npu", ""),
        ("External delegate path: [/gpu/libvx_delegate.so]\nApplied EXTERNAL delegate.", "npu", ""),
        (GPU.format(49) + "\nRestored original execution plan after failure.", "cpu", ""),
        (
            "Use gpu: [1]\nThough GPU delegate is explicitly applied, the model graph will not be "
            "executed by the delegate.",
            "cpu",
            "no delegate took the model",
        ),
    ],
)
def test_the_unit_is_the_one_that_ran_and_not_the_one_asked_for(read, delegate, unit, note):
    (found,) = read(tflite(delegate=delegate))
    assert found.unit == unit
    assert note in found.notes[0] if note else not found.notes


@pytest.mark.parametrize("text", [litert(), litert_benchmark(), RESULTS, through_logcat(litert())])
def test_the_block_of_results_is_read_with_or_without_counts(read, text):
    for found in (*read(text), *read(text * 2)):
        assert found.statistics[:5] == approx((0.04, 50, 0.008, 0.033, 0.07))
        assert (found.load_s, found.first_inference_s) == approx((0.3, 0.09))
    assert (len(read(text * 2)), len(read(tflite() + RESULTS))) == (2, 1)


@pytest.mark.parametrize(
    ("accelerators", "runtime", "unit"),
    [
        ("CPU", "NPU accelerator could not be loaded", "cpu"),
        ("GPU | CPU", "NPU accelerator could not be loaded", "gpu"),
        ("GPU | CPU", "GPU accelerator could not be loaded", "cpu"),
        ("NPU | CPU", "", "npu"),
        ("NPU | CPU", "Failed to apply compiler plugins", "cpu"),
        ("NPU | CPU", "Failed to apply compiler plugins\n[litert_dispatch.cc:9] Loading", "npu"),
    ],
)
def test_litert_benchmark_runs_on_the_cpu_if_it_lacks_the_unit(read, accelerators, runtime, unit):
    (found,) = read(litert_benchmark(accelerators, runtime))
    assert (found.model, found.unit, found.threads) == ("net.tflite", unit, 2)
    assert found.file_bytes == 2 * 2**20


@pytest.mark.parametrize(
    "prefix", ["03-14 09:26:53.589  {0}  {0} I tflite  : ", "I/tflite  ( {0}): "]
)
def test_a_tool_is_found_deep_in_a_logcat_among_other_apps_models(read, prefix):
    other = f"{prefix.format(77)}{GPU.format(49)}{' and so on' * 300}".encode() + b"\xff\n"
    own = [f"{prefix.format(4021)}{line}\n".encode() for line in tflite().splitlines()]
    (found,) = read(other * 700 + other.join(own))
    assert (found.unit, found.statistics.mean_s) == ("cpu", approx(0.04))


def test_a_saved_command_names_what_perf_test_ran(read):
    command = "$ ./onnxruntime_perf_test -e {} -r 20 net.onnx\n"
    providers = ("cpu", "nnapi", "qnn -i 'backend_path|libQnnGpu.so'")
    found = read("".join(command.format(provider) + ORT for provider in providers))
    assert [one.unit for one in found] == ["cpu", None, "gpu"]
    assert {one.model for one in found} == {"net.onnx"}


def test_runs_in_one_file_keep_their_own_settings(read):
    found = read(tflite("a.tflite", GPU.format(49)) + profile() + tflite("b.tflite", threads=2))
    assert [(one.model, one.unit, one.threads, len(one.operators)) for one in found] == [
        ("a.tflite", "gpu", 1, 5),
        ("b.tflite", "cpu", 2, 0),
    ]
    assert [one.threads for one in read(ORT + ORT.replace("to 2", "to 4"))] == [2, 4]


def test_perf_test_mixes_seconds_and_milliseconds(read):
    (found,) = read(ORT)
    assert found.statistics[:5] == approx((0.04, 20, None, 0.031, 0.066))
    assert dict(found.statistics.percentiles_s)[90] == 0.052


def test_a_profile_loses_its_cold_run(read):
    (found,) = read(events([900_000, 30_000, 50_000]))
    assert found.statistics.times_s == approx((0.03, 0.05))
    assert (found.unit, found.operators[0].seconds) == ("cpu", approx(0.03999))
    assert (found.load_s, found.first_inference_s) == approx((0.0009, 0.9))
    assert read(events([9000, 3000], "QNNExecutionProvider"))[0].unit == "npu"


def test_benchncnn_gives_each_model_and_leaves_out_the_layers_warm_up(read):
    small, narrow = read(NCNN.replace("small ", "\x1b[32msmall\x1b[0m "))
    assert (small.model, small.threads, small.precision) == ("small", 2, None)
    assert (narrow.precision, narrow.statistics.mean_s) == ("int8", approx(0.004))
    layers = "".join(f"Convolution  stem  {ms:.2f}ms  | [8, 8]\n" for ms in (50, 50, 6, 6, 7, 9))
    first, second = read(NCNN.replace(NCNN_HEADER, NCNN_HEADER + layers))
    assert (first.operators[0].seconds, second.operators) == (approx(0.007), ())


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "Starting the build\nlatency is fine today\n",
        '[{"name": "something else"}]',
        b"\x89PNG\r\n\x1a\n\x00\xff",
        tflite().partition("count=50")[0],
        tflite()[:-3],
        litert().partition("Inference (avg)")[0],
        tflite() + profile()[:500],
        tflite()[:200] + "\n" + tflite(),
        ORT[:150],
        ORT.partition("P90")[0],
        events([9000, 3000, 3000])[:-40],
        events([9000]),
        NCNN[:-2],
        NCNN_HEADER,
    ],
    ids=lambda text: str(len(text)),
)
def test_a_truncated_empty_or_foreign_log_is_named_with_the_formats(read, text):
    with pytest.raises(InputError, match=r"run\.log") as raised:
        read(text)
    assert all(known.NAME in str(raised.value) for known in FORMATS)


@pytest.mark.parametrize(
    "text", [tflite(), litert(), RESULTS, ORT, NCNN_HEADER + NCNN.splitlines()[5]]
)
def test_no_cut_of_a_log_gives_another_mean(read, text):
    mean_s = read(text)[0].statistics.mean_s
    for end in range(len(text)):
        try:
            (found,) = read(text[:end])
        except InputError:
            continue
        assert found.statistics.mean_s == mean_s


@pytest.mark.parametrize("runs", [5, 50, 100, 1000])
@pytest.mark.parametrize("shape", ["narrow", "long tail", "two speeds", "one stall"])
def test_times_made_from_statistics_have_those_statistics(runs, shape):
    random = np.random.default_rng(runs)
    real = random.normal(0.04, 0.001, runs)
    if shape == "long tail":
        real += random.lognormal(-5, 1, runs)
    elif shape == "two speeds":
        real[: runs // 4] *= 2
    elif shape == "one stall":
        real[0] *= 5
    real.sort()
    ranks = tuple((rank, real[runs * rank // 100]) for rank in (5, 50, 95))
    made = np.array(times_of(Statistics(real.mean(), runs, real.std(), real[0], real[-1], ranks)))
    assert made.mean() == approx(real.mean(), rel=0.01)
    # One stall in a thousand runs is rarer than any of the times that are kept.
    assert made.std() == approx(real.std(), rel=0.15 if runs == len(made) else 0.25)
    assert np.quantile(made, 0.95, method="inverted_cdf") == approx(ranks[2][1])
    assert real[0] * 0.999 <= made.min() <= made.max() <= real[-1] * 1.001
