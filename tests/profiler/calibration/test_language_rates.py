"""`calibrate --from` with llama-bench's output of a made-up machine, whose rates are known."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import profiler
from profiler.base.errors import InputError
from tests.profiler.commands import status_of

pytestmark = pytest.mark.usefixtures("no_draws")
SMALL = ("small", 1e9, 0.6e9, 65_536, 244e6)
LARGE = ("large", 27e9, 16e9, 196_608, 732e6)
"""Name, parameters, bytes, and the cache and the output layer of a usual model of that size."""
BYTES_PER_S = 100e9
MAC_S = 1e-12
PASS_S = 4e-3
TABLE = """\
| model | size | params | backend | ngl | test | t/s |
| --- | --: | --: | --- | --: | --: | --: |
| mine | 512.00 MiB | 1.00 B | CUDA | 99 | pp512 | 1000.00 ± 9.60 |
| mine | 512.00 MiB | 1.00 B | CUDA | 99 | tg128 | 50.00 ± 0.80 |
"""
MINE = "model: {kind: llm, parameters: 1000000000, size: 512 MiB, kv_per_token: 10 kB}\n"


def seconds(model, prompt, generated, depth=0, attention=3):
    """Token by token, with two multiply-adds of attention for each byte of the cache."""
    _, parameters, size, kv, output = model
    pair_s = 2 * kv * (1 + attention) * MAC_S
    total = 0
    if prompt:
        total += PASS_S + size / BYTES_PER_S + (prompt * (parameters - output) + output) * MAC_S
        total += prompt * (depth + prompt / 2) * pair_s
    for context in range(depth + prompt + 1, depth + prompt + generated + 1):
        total += PASS_S + (size + context * kv) / BYTES_PER_S
        total += parameters * MAC_S + context * pair_s
    return total


def line(model, prompt, generated, depth=0, attention=3, slower=1, **fields):
    took_s = slower * seconds(model, prompt, generated, depth, attention)
    test = {
        "backends": "CPU",
        "model_type": model[0],
        "model_n_params": model[1],
        "model_size": model[2],
        "n_threads": 4,
        "n_prompt": prompt,
        "n_gen": generated,
        "n_depth": depth,
        "avg_ts": (prompt + generated) / took_s,
    }
    return json.dumps(test | fields) + "\n"


def both(model, **changes):
    return line(model, 512, 0, **changes) + line(model, 0, 128, **changes)


@pytest.fixture
def calibrate(tmp_path, monkeypatch, capsys):
    """It gives the summary, or the error."""
    monkeypatch.chdir(tmp_path)

    def run(*logs, flags=(), scenario=None):
        arguments = ["--out=out.yaml", "--force", "--json", *flags]
        for number, log in enumerate(logs):
            Path(f"{number}.log").write_text(log, encoding="utf-8")
            arguments.append(f"--from={number}.log")
        if scenario:
            Path("mine.yaml").write_text(scenario)
            arguments.append("mine.yaml")
        status = status_of("calibrate", *arguments)
        said = capsys.readouterr()
        assert status in (0, 2)
        return " ".join(said.err.split()) if status else json.loads(said.out)

    return run


def scenario_of(model, prompt=512, answer=128):
    counts = {"parameters": int(model[1]), "size": f"{model[2]} B", "kv_per_token": f"{model[3]} B"}
    counts["output_parameters"] = int(model[4])
    document = {
        "device": "out.yaml",
        "server": "out.yaml",
        "link": {"base": "wired", "rtt": "0 ms"},
        "transport": {"timeout": "5 min"},
        "model": {"kind": "llm", **counts, "prompt_tokens": prompt, "answer_tokens": answer},
        "workload": {"loop": "closed", "inferences": 2},
    }
    return profiler.load_scenario(document)


def test_two_models_give_the_machines_rates_and_a_third_model_on_both_sides(calibrate):
    long_prompt = line(SMALL, 512, 0, depth=2048, attention=7)
    summary = calibrate(both(SMALL, attention=7), both(LARGE, attention=7) + long_prompt)
    (unit,) = summary["units"]
    found = [unit[key] for key in ("memory_rate_bytes_per_s", "mac_s", "attention_s", "pass_s")]
    assert found == pytest.approx([BYTES_PER_S, MAC_S, 7 * MAC_S, PASS_S], rel=0.002, abs=0)
    assert unit["assumed"] == []
    other = ("other", 7e9, 7.5e9, 500_000, 400e6)
    first_s = seconds(other, 2000, 0, attention=7)
    speed = 299 / seconds(other, 0, 299, 2000, attention=7)
    rows = profiler.predict(scenario_of(other, 2000, 300)).rows
    assert [row["strategy"] for row in rows] == ["device", "server"]
    for row in rows:
        assert row["first_token_s"]["mean"] == pytest.approx(first_s, rel=0.01)
        assert row["tokens_per_s"] == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize(
    ("tests", "assumed", "error"),
    [
        ([(512, 0), (0, 128)], {"attention", "pass"}, 1.65),
        ([(512, 128), (0, 128)], {"attention", "pass"}, 1.65),
        ([(512, 0)], {"attention", "pass", "memory_rate"}, 3),
        ([(0, 128)], {"attention", "pass", "mac"}, 3),
        ([(512, 128)], {"attention", "pass", "mac", "memory_rate"}, 3),
    ],
)
def test_what_one_model_leaves_open_is_marked_as_assumed(calibrate, tests, assumed, error):
    (unit,) = calibrate("".join(line(SMALL, *test) for test in tests))["units"]
    for test in unit["tests"]:
        assert test["fitted_tokens_per_s"] == pytest.approx(test["tokens_per_s"], rel=0.001)
    machine = scenario_of(SMALL).device
    for key in ("attention", "pass", "mac", "memory_rate"):
        basis = machine.source_of(f"language.cpu.{key}").basis
        assert basis == ("assumed" if key in assumed else "measured")
    assert machine.language.cpu.error == error


def test_wide_weights_get_a_rate_of_their_own(calibrate):
    wide = ("wide", 1e9, 2e9, *SMALL[3:])
    (unit,) = calibrate(both(SMALL) + line(wide, 512, 0, slower=2))["units"]
    assert unit["wide_mac_s"] / unit["mac_s"] == pytest.approx(2.2, rel=0.1)
    row = profiler.predict(scenario_of(wide)).rows[0]
    assert row["first_token_s"]["mean"] == pytest.approx(2 * seconds(wide, 512, 0), rel=0.01)


def test_a_model_with_an_unknown_label_gets_its_first_token_back_from_its_real_layers(calibrate):
    calibrate(TABLE.replace("512.00 MiB | 1.00 B", "730.00 MiB | 1.24 B"))
    model = {"kind": "llm", "name": "llama-3.2-1b", "size": "730 MiB"}
    scenario = {"device": "out.yaml", "model": model, "strategies": ["device"]}
    (row,) = profiler.predict(profiler.load_scenario(scenario, {"workload.loop": "closed"})).rows
    assert row["first_token_s"]["mean"] == pytest.approx(512 / 1000, rel=0.1)


def test_an_output_layer_cannot_be_the_whole_model():
    model = {"kind": "llm", "parameters": 10**9, "output_parameters": 10**9}
    with pytest.raises(InputError, match="output_parameters: must be fewer"):
        profiler.load_scenario({"device": "pixel8", "model": model})


def test_no_speeds_make_a_rate_free_or_negative(calibrate):
    random = np.random.default_rng(1)
    for _ in range(10):
        tests = [(model, *test) for model in (SMALL, LARGE) for test in ((512, 0), (0, 128))]
        log = "".join(line(*test, slower=10 ** random.uniform(-2, 2)) for test in tests)
        (unit,) = calibrate(log)["units"]
        assert min(unit["memory_rate_bytes_per_s"], unit["mac_s"]) > 0
        assert unit["pass_s"] >= 0
        assert unit["error"] > 1.4
        assert any("misses a test" in note for note in unit["notes"])


def test_a_run_whose_unit_is_in_doubt_never_displaces_one_whose_unit_is_named(calibrate):
    build = {"backends": "Vulkan,HTP", "n_gpu_layers": 99}
    summary = calibrate(
        both(SMALL, slower=0.1, **build) + both(SMALL, slower=0.2, **build | {"n_gpu_layers": 0}),
        *(both(SMALL, **build, devices=name) for name in ("none", "Vulkan0", "HTP0")),
    )
    speeds = {unit["unit"]: unit["tests"][0]["tokens_per_s"] for unit in summary["units"]}
    assert speeds == dict.fromkeys(("cpu", "gpu", "npu"), speeds["npu"])


@pytest.mark.parametrize("other", [{"flash_attn": 1}, {"type_k": "q8_0"}, {"devices": "none"}])
def test_a_table_is_of_the_default_settings(calibrate, other):
    summary = calibrate(
        TABLE, both(LARGE, backends="CUDA", n_gpu_layers=-1, cpu_info="One", **other)
    )
    assert {len(unit["tests"]) for unit in summary["units"]} == {2}


def test_threads_and_gpu_layers_are_told_apart_and_the_quickest_is_kept(calibrate):
    gpu = {"backends": "Vulkan", "n_gpu_layers": 99}
    summary = calibrate(
        both(SMALL, slower=3, n_threads=1) + both(SMALL),
        both(SMALL, slower=0.8, **gpu | {"n_gpu_layers": 8}) + both(SMALL, slower=0.5, **gpu),
    )
    speeds = {unit["unit"]: unit["tests"][0]["fitted_tokens_per_s"] for unit in summary["units"]}
    speed = 512 / seconds(SMALL, 512, 0)
    assert speeds == pytest.approx({"cpu": speed, "gpu": 2 * speed})
    notes = " ".join(summary["notes"])
    assert "threads 1 were left out" in notes
    assert "n_gpu_layers 8" in notes
    assert scenario_of(SMALL).device.unit == "gpu"


def test_a_table_and_json_of_the_same_way_of_running_are_fitted_together(calibrate):
    fields = {"backends": "CUDA", "n_gpu_layers": -1, "n_batch": 2048, "cpu_info": "One"}
    (unit,) = calibrate(TABLE, both(LARGE, **fields))["units"]
    assert len(unit["tests"]) == 4


def test_power_is_assumed_widely_and_nothing_limits_the_machine(calibrate):
    calibrate(TABLE)
    machine = scenario_of(SMALL).device
    source = machine.source_of("language.gpu.power")
    low_w, high_w = (machine.language.gpu.power_w * end for end in source.range)
    assert source.basis == "assumed"
    assert 0 < low_w < 3
    assert high_w > 400
    assert (machine.memory_bytes, machine.heat, machine.battery) == (None, None, None)


def test_like_lends_memory_heat_and_power_but_no_speed(calibrate):
    calibrate(TABLE, flags=["--like=iphone17pro"])
    machine = scenario_of(SMALL).device
    phone = profiler.load_scenario({"device": "iphone17pro", "model": {"kind": "exchange"}}).device
    assert phone.heat
    assert (machine.memory_bytes, machine.heat) == (phone.memory_bytes, phone.heat)
    assert list(machine.language.rates()) == ["gpu"]
    assert 1 < machine.language.gpu.power_w < 10
    (unit,) = calibrate(TABLE, flags=["--like=ideal"])["units"]
    assert unit["power_w"] > 0


@pytest.mark.parametrize(("side", "flags"), [("device", []), ("server", ["--on=server"])])
def test_a_scenario_gives_the_logs_speeds_back(calibrate, side, flags):
    rest = f"strategies: [{side}]\nlink: {{base: wired, rtt: 0 ms}}\nworkload: {{loop: closed}}\n"
    machine = f"{side}: {{base: desktop, language: null}}\n"
    summary = calibrate(TABLE, flags=flags, scenario=MINE + rest + machine)
    assert not any("cache" in note for note in summary["notes"])
    (row,) = profiler.predict(profiler.load_scenario("out.yaml")).rows
    assert row["first_token_s"]["mean"] == pytest.approx(0.512, rel=0.03)
    assert row["tokens_per_s"] == pytest.approx(50, rel=0.03)


def test_a_well_known_model_has_its_own_cache(calibrate):
    log = TABLE.replace("mine | 512.00 MiB | 1.00 B", "llama 7B Q4_0 | 3.56 GiB | 6.74 B")
    notes = calibrate(log)["notes"]
    assert "524 kB" in notes[0]


def test_a_mixture_of_experts_is_not_taken_for_a_dense_model(calibrate):
    def mac_s(name):
        return calibrate(TABLE.replace("mine", name))["units"][0]["mac_s"]

    assert mac_s("moe 1B.A250M") > 2 * mac_s("dense")
    assert "mixture of experts" in calibrate(TABLE.replace("mine", "llama 8x7B"))
    notes = calibrate(TABLE, TABLE.replace("mine", "llama 8x7B"))["notes"]
    assert "left out" in notes[0]


@pytest.mark.parametrize(
    ("log", "flags", "scenario", "cause"),
    [
        ("latency_s\n0.1\n", [], None, "only llama-bench"),
        (TABLE, ["--like=pixle8"], None, "--like: .*pixel8"),
        (TABLE, ["--like=pixel8"], MINE, "no scenario"),
        (TABLE, ["--on=server"], None, "no such flag"),
        (TABLE, ["--model=other"], None, "None is of 'other'"),
        (TABLE, ["--on=pixel8"], MINE, "neither"),
        (TABLE, [], MINE + "sweep: {device: [pixel7, pixel8]}", "sweeps its device"),
        (TABLE.replace("1.00 B", "0.00 B"), [], None, "cannot have 0 parameters"),
        (TABLE.replace("MiB", "GiB"), [], None, "cannot have"),
        (both(SMALL, cpu_info="One") + both(LARGE, cpu_info="Two"), [], None, "several machines"),
    ],
)
def test_what_cannot_be_used_is_refused(calibrate, log, flags, scenario, cause):
    assert re.search(cause, calibrate(log, flags=flags, scenario=scenario))
    assert not Path("out.yaml").exists()


@pytest.mark.parametrize(("base", "unit"), [("pixel8", "cpu"), ("h100", "gpu")])
def test_rates_of_ones_own_get_no_speed_up_from_their_base(base, unit):
    model = {"kind": "llm", "name": "llama-3.2-1b"}

    def rates_with(keys):
        device = {"base": base, "language": {unit: keys}}
        scenario = profiler.load_scenario({"device": device, "model": model})
        return scenario.device.language.rates()[unit]

    own = rates_with({"memory_rate": "20 GB/s", "mac": "6 ps", "mixture_byte": "0 ms"})
    assert (own.overlap, own.eight_bit_speedup, own.mixture_layer_s) == (0, 1, 0)
    lent = rates_with({"power": "5 W"})
    assert (lent.overlap, lent.eight_bit_speedup) != (0, 1)


def test_a_conversation_is_told_which_tests_time_its_turns(calibrate):
    chat = MINE.replace("}", ", history: true, system_tokens: 300, prompt_tokens: 50}")
    chat += "workload: {session: {inferences: 6}}\ndevice: pixel8\nserver: h100\n"
    command = f"llama-bench -m MODEL -fa 1 -p 50 -n 32 -d 300,{300 + 5 * (50 + 128)}"
    assert command in " ".join(calibrate(TABLE, scenario=chat)["notes"])
    timed = TABLE.replace("pp512", "pp50 @ d300")
    assert command not in " ".join(calibrate(timed, scenario=chat)["notes"])


def test_decoding_that_slows_with_depth_does_not_slow_prefill(calibrate):
    log = "".join(
        line(SMALL, 100, 0, depth) + line(SMALL, 0, 32, depth, attention=60)
        for depth in (300, 1500)
    )
    (unit,) = calibrate(log)["units"]
    for test in unit["tests"]:
        assert test["fitted_tokens_per_s"] == pytest.approx(test["tokens_per_s"], rel=0.03)
