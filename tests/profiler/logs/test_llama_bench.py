"""Two made-up tests, laid out as llama-bench prints them in each of its formats."""

import json

import numpy as np
import pytest

from profiler import InputError
from profiler.logs.answers import whole_answers
from profiler.logs.formats import read_log

COMMON = {
    "cpu_info": "Some CPU, 8 cores",
    "backends": "CPU",
    "model_type": "llama 1B Q4_0",
    "model_size": 2**29,
    "model_n_params": 1_240_000_000,
    "n_threads": 4,
}
TESTS = [
    COMMON | {"n_prompt": 512, "n_gen": 0, "n_depth": 0, "avg_ts": 128.0, "stddev_ts": 9.6},
    COMMON | {"n_prompt": 0, "n_gen": 128, "n_depth": 0, "avg_ts": 16.0, "stddev_ts": 0.8},
]


def row(test, rate, model="llama 1B Q4_0", backend="CPU", setting=4):
    return f"| {model} | 512.00 MiB | 1.24 B | {backend} | {setting} | {test} | {rate} |\n"


def table(*rows, setting="threads"):
    header = f"| model | size | params | backend | {setting} | test | t/s |\n"
    return header + "| --- | --: | --: | --- | --: | --: | --: |\n" + "".join(rows)


def quoted(test, quote, comma):
    return comma.join(f"{quote}{value}{quote}" for value in test.values())


PROMPT = row("pp512", "128.00 ± 9.60")
GENERATION = row("tg128", "16.00 ± 0.80")
NAMES = ", ".join(TESTS[0])
FORMS = {
    "md": table(PROMPT, GENERATION),
    "older md": table(PROMPT, GENERATION).replace("pp512", "pp 512").replace("tg128", "tg 128"),
    "pasted md": "\x1b[32m" + table(PROMPT, GENERATION).replace(" ", "\xa0") + "\x1b[0m",
    "csv": NAMES.replace(" ", "") + "\n" + "".join(quoted(t, '"', ",") + "\n" for t in TESTS),
    "json": json.dumps(TESTS, indent=2) + "\n",
    "jsonl": "".join(json.dumps(test) + "\n" for test in TESTS),
    "sql": "CREATE TABLE IF NOT EXISTS llama_bench (\n  model_n_params INTEGER\n);\n\n"
    + "".join(
        f"INSERT INTO llama_bench ({NAMES}) VALUES ({values});\n"
        for values in (quoted(test, "'", ", ") for test in TESTS)
    ),
}


def read(folder, text):
    path = folder / "bench.log"
    path.write_bytes(text.encode())
    return read_log(path)


@pytest.mark.parametrize("form", FORMS)
def test_each_format_gives_the_same_records_among_other_lines(tmp_path, form):
    text = f"load_backend: loaded, at last\n{FORMS[form]}\nbuild: 1234abc (1)\n"
    rates = read(tmp_path, text.replace("\n", "\r\n"))
    model = ("llama 1B Q4_0", 2**29, 1.24e9, "CPU", "cpu", 4)
    assert [rate[1:12] for rate in rates] == [
        (*model, 512, 0, 0, 128, 9.6),
        (*model, 0, 128, 0, 16, 0.8),
    ]
    (answer,) = whole_answers(rates)
    assert answer.statistics.mean_s == pytest.approx(4 + 8)
    assert answer.statistics.std_s == pytest.approx(0.5)  # of 0.3 s and 0.4 s
    assert np.mean(answer.statistics.times_s) == pytest.approx(12)
    assert np.std(answer.statistics.times_s) == pytest.approx(0.5, rel=0.01)
    assert any("-pg 512,128" in note for note in answer.notes)


@pytest.mark.parametrize("form", ["md", "csv", "json", "jsonl", "sql"])
@pytest.mark.parametrize("lost", [3, 9, 40])
def test_a_log_that_is_cut_off_is_refused(tmp_path, form, lost):
    with pytest.raises(InputError, match=r"bench.log.*cut off.*The formats read.*llama-bench"):
        read(tmp_path, FORMS[form][:-lost])


def test_a_spreadsheets_row_of_totals_is_not_a_test(tmp_path):
    with pytest.raises(InputError, match=r"line 4: .* names no model"):
        read(tmp_path, FORMS["csv"] + "Total,,,2,2,8,512,128,0,144,10\n")


def test_a_header_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="no finished test"):
        read(tmp_path, table())


def test_a_tests_own_mean_time_goes_before_its_mean_speed(tmp_path):
    (rate,) = read(tmp_path, json.dumps(TESTS[0] | {"avg_ns": 4_020_000_000}))
    assert rate.seconds == pytest.approx(4.02)


@pytest.mark.parametrize(
    ("more", "seconds"),
    [
        ([row("pp512 @ d512", "64 ± 0"), row("tg128 @ d512", "12.8 ± 0")], 4 + 10),
        ([row("pp512+tg128", "40 ± 0")], 640 / 40),
        ([row("tg128", "8 ± 0")], 4 + (8 + 16) / 2),
    ],
)
def test_an_answer_is_made_of_the_tests_most_like_it(tmp_path, more, seconds):
    (answer,) = whole_answers(read(tmp_path, table(PROMPT, GENERATION, *more)))
    assert answer.statistics.mean_s == pytest.approx(seconds)


def test_each_number_of_threads_gives_an_answer(tmp_path):
    text = table(PROMPT, GENERATION, row("pp512+tg128", "20 ± 0", setting=1))
    answers = whole_answers(read(tmp_path, text))
    assert [(one.threads, one.statistics.mean_s) for one in answers] == [(4, 12), (1, 32)]


@pytest.mark.parametrize(
    ("backend", "layers", "unit"),
    [("Metal,BLAS", 99, "gpu"), ("Vulkan", 0, "cpu"), ("HTP", 99, "npu"), ("Novel", 99, None)],
)
def test_the_unit_is_the_backend_that_was_given_layers(tmp_path, backend, layers, unit):
    text = table(row("tg8", "1 ± 0", backend=backend, setting=layers), setting="ngl")
    assert read(tmp_path, text)[0].unit == unit


@pytest.mark.parametrize(
    ("device", "unit"),
    [
        ("none", "cpu"),
        ("GPUOpenCL", "gpu"),
        ("HTP0/HTP1", "npu"),
        ("GPUOpenCL/HTP0", None),
        ("auto", None),
    ],
)
def test_the_device_that_is_named_ran_it(tmp_path, device, unit):
    text = table(row("tg8", "1 ± 0", backend="OpenCL,HTP", setting=device), setting="dev")
    fields = TESTS[0] | {"backends": "OpenCL,HTP", "devices": device}
    values = quoted(fields, '"', ",")
    for form in (text, json.dumps(fields), f"{','.join(fields)}\n{values}\n"):
        assert read(tmp_path, form)[0].unit == unit


@pytest.mark.parametrize(
    ("fields", "is_in_doubt"),
    [
        ({}, True),
        ({"devices": "none"}, False),
        ({"no_op_offload": 1}, False),
        ({"backends": "OpenCL"}, False),
    ],
)
def test_a_gpu_with_no_layers_may_still_take_the_prompt(tmp_path, fields, is_in_doubt):
    (rate,) = read(
        tmp_path, json.dumps(TESTS[0] | {"backends": "CUDA", "n_gpu_layers": 0} | fields)
    )
    assert (rate.unit, bool(rate.doubt)) == ("cpu", is_in_doubt)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        (table(PROMPT, row("tg128", "9 ± 0", model="gemma 2B")), "gemma 2B.*several models"),
        (table(PROMPT, row("tg8", "9 ± 0", setting=8), setting="n_batch"), "n_batch 8.*settings"),
        (table(PROMPT, GENERATION, row("tg64", "9 ± 0")), "tg64.*several lengths"),
        (table(PROMPT), "needs a generation"),
    ],
)
def test_tests_that_make_no_one_answer_are_listed_with_the_cure(tmp_path, text, cure):
    with pytest.raises(InputError, match=f"(?s)pp512: 128.00 ... 9.60 tokens a second.*{cure}"):
        whole_answers(read(tmp_path, text))
