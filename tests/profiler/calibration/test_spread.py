"""A user's timings reach the simulated distribution, from a table or from a tool's log."""

import json

import numpy as np
import onnxruntime
import pytest
from pytest import approx

import profiler
from profiler.analysis.quick_rows import quick_rows
from profiler.engine.prediction import predicted
from profiler.engine.simulation import simulated
from profiler.models.layered.spreads import without_spread
from profiler.scenario.settings import with_value
from tests.profiler.calibration.samples import PLAIN
from tests.profiler.logs.printed import NCNN, OLDER_ORT, OPERATORS, ORT, litert, profile, tflite
from tests.protocol.layered.graphs import residual

EIGHT_MS = (29, 31, 32, 33, 33, 34.6, 56, 61)
LAYERS = [
    {"name": "stem", "op": "conv", "macs": 1e8, "values": 1000},
    {"name": "middle", "op": "depthwise", "macs": 1e7, "values": 1000},
    {"name": "AvgPool", "op": "pool", "values": 100},
    {"name": "logits", "op": "dense", "macs": 1e5, "values": 10},
]
TABLE = {"kind": "layers", "input": "10 kB", "layers": LAYERS}
BLACKBOX = {"kind": "blackbox", "input": "10 kB", "output": "1 kB"}
EXCHANGE = {"kind": "exchange", "request": "1 kB"}
PHONE = {
    "device": "pixel6",
    "link": "wired",
    "model": TABLE,
    "strategies": ["device"],
    "require": {"latency_p95": "50 ms"},
}


@pytest.fixture
def calibrate(command, tmp_path, written):
    """Gives the scenario that was written and the summary, or else the error."""

    def calibrate(scenario, texts, *flags):
        (tmp_path / "mine.json").write_text(json.dumps(scenario))
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.log").write_text(text)
            flags += ("--from", str(tmp_path / f"{number}.log"))
        out = tmp_path / "out.yaml"
        flags += ("--out", str(out), "--force", "--json")
        status, printed, errors = command("calibrate", str(tmp_path / "mine.json"), *flags)
        assert status in (0, 2)
        return errors if status else (written(), json.loads(printed))

    return calibrate


def sheet(strategy):
    return "strategy,latency_ms\n" + "".join(f"{strategy},{ms}\n" for ms in EIGHT_MS)


def row_of(scenario, strategy="device", **how):
    return quick_rows(scenario, 0, (strategy,), **how)[0]


def timed(**entry):
    return BLACKBOX | {"measured": [{"device": "pixel6", "latency": "38.7 ms", **entry}]}


@pytest.mark.parametrize(
    ("scenario", "strategy"),
    [
        (PHONE, "device"),
        (PHONE | {"model": TABLE | {"weights": "reload"}}, "device"),
        (PHONE | {"model": timed(latency="5 ms")}, "device"),
        (PHONE | {"model": EXCHANGE, "strategies": ["server"]}, "server"),
        (PLAIN | {"require": PHONE["require"]}, "device"),
        (PLAIN | {"require": PHONE["require"]}, "split"),
    ],
)
@pytest.mark.slow
def test_eight_timings_keep_their_mean_and_fail_at_p95(calibrate, scenario, strategy):
    fitted, summary = calibrate(scenario, [sheet(strategy)])
    assert summary["figures"][0]["basis"] == "measured"
    for engine in (predicted, simulated):
        row = row_of(fitted, strategy, engine=engine)
        assert row["latency_s"]["mean"] == approx(0.0387, rel=0.003)
        assert row["latency_s"]["p95"] == approx(0.061, rel=0.003)
        assert row["passes"] is False
        assert all(one["method"] == "measured" for one in row.get("estimates", ()))


@pytest.mark.usefixtures("no_draws")
@pytest.mark.parametrize("mode", [profiler.predict, profiler.simulate])
def test_a_spread_is_dealt_in_every_mode_and_its_energy_follows(mode):
    steady = mode(profiler.load_scenario(PHONE | {"model": timed()})).rows[0]
    row = mode(profiler.load_scenario(PHONE | {"model": timed(spread=EIGHT_MS)})).rows[0]
    assert (steady["passes"], row["passes"]) == (True, False)
    assert row["latency_s"]["mean"] == approx(steady["latency_s"]["mean"])
    assert row["energy_j"]["mean"] == approx(steady["energy_j"]["mean"])
    assert row["missed_deadline"] == approx(2 / 8)


def test_the_seed_sets_the_order_and_so_the_queue():
    busy = PHONE | {"model": timed(spread=EIGHT_MS), "workload": {"interval": "45 ms"}}
    busy |= {"device": {"base": "pixel6", "heat": None}}
    rows = [row_of(profiler.load_scenario(busy | {"seed": seed})) for seed in (1, 1, 2)]
    waits_s = [row["latency_parts_s"]["queue"] for row in rows]
    assert 0 < waits_s[0] == waits_s[1] != waits_s[2]


def test_a_phones_spread_goes_to_other_phones_and_a_servers_stays_there():
    def p95_over_mean(model, strategy, **more):
        row = row_of(profiler.load_scenario(PHONE | {"model": model} | more), strategy)
        return row["latency_s"]["p95"] / row["latency_s"]["mean"]

    on_phone = timed(spread=EIGHT_MS)
    on_server = timed(spread=EIGHT_MS, device="desktop")
    assert p95_over_mean(on_phone, "device", device="pixel4") == approx(61 / 38.7, rel=0.01)
    assert p95_over_mean(on_phone, "server") == approx(1, abs=0.01)
    assert p95_over_mean(on_server, "device") == approx(1)
    assert p95_over_mean(on_server, "server") > 1.3


def test_a_log_gives_a_blackbox_its_time_spread_and_threads(calibrate):
    scenario, summary = calibrate(PHONE | {"model": BLACKBOX}, [tflite(threads=2)])
    row = row_of(scenario)
    assert (row["latency_s"]["mean"], row["latency_s"]["p95"]) == approx((0.04, 0.058), rel=0.005)
    assert (row["passes"], row["estimates"][0]["method"]) == (False, "measured")
    assert (len(scenario.model.measured), scenario.device.threads) == (1, 2)
    assert "precision, so fp32 was taken" in summary["benchmarks"][0]["notes"][0]
    assert "pixel6 was taken" in summary["notes"][0]


def test_stated_threads_are_kept_and_the_time_is_scaled(calibrate):
    scenario, summary = calibrate(PHONE, [ORT], "--set", "device.threads=1")
    assert row_of(scenario)["estimates"][0]["method"] == "scaled"
    assert "will be scaled" in summary["notes"][-1]


def test_a_file_of_another_size_than_the_weights_is_warned_of(calibrate):
    scenario = PHONE | {"model": TABLE | {"layers": [LAYERS[0] | {"weights": 1e6}]}}
    for size, warnings in (("4.1", 0), ("1.1", 1)):
        _, summary = calibrate(
            scenario, [tflite(delegate=f"The input model file size (MB): {size}")]
        )
        assert (
            sum("weights have 4 MB" in one for one in summary["benchmarks"][0]["notes"]) == warnings
        )


def test_two_logs_of_one_setting_are_one_distribution(calibrate):
    text = "Graph: [net.tflite]\nInference timings in us: Inference (avg): {}\n"
    scenario, _ = calibrate(PHONE, [text.format(20000), text.format(60000)])
    latency_s = row_of(scenario)["latency_s"]
    assert (latency_s["mean"], latency_s["p95"]) == approx((0.04, 0.06), rel=0.005)


ON_NNAPI = "Replacing 9 out of 9 node(s) with delegate (TfLiteNnapiDelegate) node"
ON_THE_GPU = "Replacing 9 out of 9 node(s) with delegate (LITERT_CL) node"


def run_of(ms, lines=""):
    return f"STARTING!\nLoaded model net.tflite\n{lines}\nInference (avg): {ms} ms\n"


@pytest.mark.parametrize(
    ("device", "log", "times"),
    [
        ({"unit": "cpu"}, run_of(250) + run_of(93, ON_NNAPI), [("cpu", 0.25)]),
        ({}, run_of(250) + run_of(93, ON_NNAPI), [("cpu", 0.25), ("npu", 0.093)]),
        (
            {},
            run_of(250, "Use xnnpack: [0]") + run_of(90) + run_of(80),
            [("cpu", 0.09), ("cpu", 0.08)],
        ),
        (
            {},
            run_of(30, f"GPU backend: [gl]\n{ON_THE_GPU}") + run_of(20, ON_THE_GPU),
            [("gpu", 0.02)],
        ),
    ],
)
def test_only_repeats_share_a_setting(calibrate, device, log, times):
    scenario, summary = calibrate(PHONE | {"device": {"base": "pixel6", **device}}, [log])
    assert [(one.unit, one.latency_s) for one in scenario.model.measured] == times
    assert len(summary["left_out"]) == log.count("STARTING") - len(times)


def test_a_tables_rows_of_other_units_are_not_averaged(calibrate):
    assert "column unit" in calibrate(PHONE, ["unit,latency_ms\ncpu,250\ngpu,93\n"])
    scenario, _ = calibrate(PHONE, ["device.unit,delegate,latency_ms\ncpu,a,250\ngpu,b,93\n"])
    assert [one.unit for one in scenario.model.measured] == ["cpu", "gpu"]


def test_runs_that_may_be_of_other_models_are_refused(calibrate):
    folders = [run_of(9).replace("net.", f"{folder}/net.") for folder in "ab"]
    assert "--model: a/net.tflite, b/net.tflite" in calibrate(PHONE, ["".join(folders)])
    sizes = [run_of(9, f"The input model file size (MB): {size}") for size in (4, 16)]
    assert "under one name" in calibrate(PHONE, sizes)
    assert "too unlike" in calibrate(PHONE, [OLDER_ORT + OLDER_ORT.replace(":40", ":11")])


@pytest.mark.usefixtures("little_effort")
@pytest.mark.parametrize("model", [TABLE, BLACKBOX | {"memory": "900 MB"}])
@pytest.mark.parametrize(
    ("log", "cold_s"),
    [(tflite(), 0.0009 + 1.2), (litert(ON_THE_GPU), 0.3 + 0.09), (ORT, 0.11 + 0.07)],
    ids=["tflite", "litert", "onnxruntime"],
)
def test_a_cold_session_starts_with_the_logs_load_and_first_inference(
    calibrate, model, log, cold_s
):
    workload = {"interval": "9 s", "session": {"inferences": 2, "per_day": 1, "cold": True}}
    scenario, _ = calibrate(PHONE | {"model": model, "workload": workload}, [log])
    (row,) = profiler.predict(without_spread(scenario)).rows
    assert row["cold_start_s"] == approx(cold_s - 0.04, abs=2e-4)
    assert row["ranges"]["cold_start"] == approx([cold_s - 0.04] * 2, abs=2e-4)
    assert row["latency_s"]["mean"] == approx((cold_s + 0.04) / 2, abs=2e-4)


def test_a_timed_load_is_scaled_to_another_phone_and_not_to_another_unit():
    entry = {"device": "pixel6", "unit": "gpu", "latency": "1 s", "load": "5 s"}

    def cold_s(phone, unit, **measured):
        device = {"base": phone, "unit": unit}
        scenario = profiler.load_scenario(PHONE | {"device": device, "model": TABLE | measured})
        return row_of(scenario)["cold_start_s"]

    slower = cold_s("galaxy-a03s", "gpu") / cold_s("pixel6", "gpu")
    assert cold_s("galaxy-a03s", "gpu", measured=[entry]) == approx(5 * slower, rel=0.01)
    assert cold_s("pixel6", "cpu", measured=[entry]) == cold_s("pixel6", "cpu")


@pytest.mark.parametrize("model", [TABLE, BLACKBOX])
def test_benchncnn_is_timed_in_fp16_on_a_cpu_that_has_it(calibrate, model):
    def calibrated(device):
        return calibrate(PHONE | {"device": device, "model": model}, [NCNN], "--model", "small")[0]

    def mean_s(scenario, precision):
        return row_of(with_value(scenario, "model.precision", precision))["latency_s"]["mean"]

    scenario = calibrated("pixel8")
    assert row_of(scenario)["estimates"][0]["method"] == "measured"
    assert (mean_s(scenario, None), mean_s(scenario, "fp16")) == approx((0.007, 0.007), rel=0.02)
    # It is halfway between them, but for the pace at which each precision runs a blackbox.
    assert mean_s(scenario, "int8") * mean_s(scenario, "fp32") == approx(0.007**2, rel=0.15)
    assert mean_s(scenario, "int8") < 0.006
    for device, precision in (("pixel8", "fp16"), ("nexus6p", "fp32"), ("raspberry-pi-4", "fp32")):
        assert calibrated(device).model.measured[0].precision == precision


def test_what_is_ambiguous_is_refused_with_the_flag_that_settles_it(calibrate):
    assert "--model: small, small_int8" in calibrate(PHONE, [NCNN])
    scenario, _ = calibrate(PHONE, [NCNN], "--model", "small_int8")
    row = row_of(scenario)
    assert (row["latency_s"]["mean"], row["estimates"][0]["method"]) == (
        approx(0.004, rel=0.01),
        "measured",
    )
    swept = PHONE | {"sweep": {"device": ["pixel4", "pixel6"]}}
    assert "--on" in calibrate(swept, [ORT])
    assert calibrate(swept, [ORT], "--on", "pixel4")[0].model.measured[0].device == "pixel4"
    assert "model.kind is elm" in calibrate(PLAIN, [ORT])
    assert "contradict" in calibrate(PHONE, [ORT.replace("0.031", "0.5")])


@pytest.mark.parametrize("method", ["name", "the order"])
def test_operators_times_become_the_layers(calibrate, method):
    operators = [(kind, ms, name if method == "name" else "[x]:1") for kind, ms, name in OPERATORS]
    scenario, summary = calibrate(PHONE, [tflite() + profile(operators)])
    assert f"by {method}" in summary["benchmarks"][0]["notes"][-1]
    assert scenario.model.measured[0].layers_s == approx((0.01, 0.005, 0.005, 0.02))
    row = row_of(with_value(scenario, "model.cut", 2), "split")
    assert row["latency_parts_s"]["head"] == approx(0.015, rel=0.01)


@pytest.mark.parametrize(
    ("operators", "why"),
    [
        (
            [("CONV_2D", 20, "[x]:0")] * 2,
            "2 convolutions and matrix products where the model has 3",
        ),
        ([("DEPTHWISE_CONV_2D", 13, "[x]:0")] * 3, "layer 1 is of another kind"),
        (OPERATORS[:2], "add up to 35%"),
    ],
)
def test_operators_that_do_not_match_are_left_out_with_the_reason(calibrate, operators, why):
    scenario, summary = calibrate(PHONE, [tflite() + profile(operators)])
    assert why in summary["benchmarks"][0]["notes"][-1]
    assert scenario.model.measured[0].layers_s == ()


def test_a_real_profile_of_onnxruntime_is_read(calibrate, tmp_path):
    """Its nodes' times are replaced, as those of so small a model are mostly overhead."""
    file = residual(tmp_path / "skip.onnx")
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(tmp_path / "profile")
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(file, options)
    for _ in range(4):
        session.run(None, {"x": np.ones((1, 64), np.float32)})
    events = json.loads((tmp_path / session.end_profiling()).read_text())
    nodes = sum(event["name"].endswith("_kernel_time") for event in events) // 4
    for event in events:
        event["dur"] = 1000 * nodes if event["name"] == "model_run" else 1000
    model = {"kind": "onnx", "file": str(file)}
    scenario, summary = calibrate(PHONE | {"model": model}, [json.dumps(events)])
    (entry,) = scenario.model.measured
    assert (summary["benchmarks"][0]["runs"], entry.threads) == (3, 2)
    assert sum(entry.layers_s) == approx(nodes / 1000)
    assert (entry.layers_s[0], entry.layers_s[-1]) == approx((0.001, 0.001))
