"""From llama-bench's tests of two models on a machine, the other models and lengths on it.

Each log is written from published speeds, and goes through `profiler calibrate`. The other models
are then given by their well-known names, or else their counts, and the sizes of their files.

Each quantisation counts as a model of its own. Nearly all of the llama.cpp speeds are from Apple's
and NVIDIA's GPUs, with builds of 2023 and 2024 and dense models of 3 to 70 billion parameters. The
defaults that `calibrate` uses where a short log cannot determine a rate were chosen with some of
these speeds in view. The worst case is Llama 3 8B in fp16 on an A100, whose published prefill is
several times slower than in 4 bits.
"""

import contextlib
import io
from itertools import combinations

import pandas as pd

import profiler
from tests.profiler.commands import status_of
from tools.refit.language.models import keys_of

MACHINE = ["source", "device", "processor", "runtime"]
FILE = ["model", "quantisation"]
HEADER = "| model | size | params | backend | test | t/s |\n| --- | --: | --: | --- | --: | --: |\n"
BACKENDS = {"cpu": "CPU", "gpu": "CUDA", "npu": "HTP"}
UNSTATED_TOKENS = 128
MOST_PAIRS = 6


def speeds(shared):
    """The rows that give a model's counts."""
    folder = shared / "reference/language-models"
    rows = pd.read_csv(folder / "llm_speed.csv").dropna(subset=["parameters", "file_bytes"])
    rows = rows.fillna({"tokens": UNSTATED_TOKENS, "prompt_tokens": 0})
    return rows.assign(is_llama=rows.runtime.str.contains("llama.cpp"))


def log_of(rows):
    lines = [HEADER]
    for row in rows.itertuples():
        test = f"{'pp' if row.phase == 'prefill' else 'tg'}{row.tokens:.0f}"
        test += f" @ d{row.prompt_tokens:.0f}" if row.prompt_tokens else ""
        lines.append(
            f"| {row.model} {row.quantisation} | {row.file_bytes / 2**20:.2f} MiB "
            f"| {row.parameters / 1e6:.2f} M | {BACKENDS[row.processor]} | {test} "
            f"| {row.tokens_per_s:.2f} ± 0.00 |\n"
        )
    return "".join(lines)


def calibrated(rows, folder):
    log = folder / "llama-bench.md"
    machine = folder / "llama-bench.yaml"
    log.write_text(log_of(rows), encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()):
        status = status_of("calibrate", "--from", log, "--out", machine, "--force", "--json")
    assert not status
    return machine


def predicted_speed(machine, row):
    is_prefill = row.phase == "prefill"
    model = {
        **keys_of(row.model, row.parameters, row.file_bytes),
        "prompt_tokens": int(row.tokens if is_prefill else max(row.prompt_tokens, 1)),
        "answer_tokens": 2 if is_prefill else int(row.tokens),
    }
    scenario = {
        "device": str(machine),
        "model": model,
        "strategies": ["device"],
        "workload": {"loop": "closed", "inferences": 2},
    }
    (result,) = profiler.predict(profiler.load_scenario(scenario)).rows
    return row.tokens / result["first_token_s"]["mean"] if is_prefill else result["tokens_per_s"]


def errors(rows, folder, models=2):
    """A log has the shortest prefill and decoding of each of its models, as llama-bench's default.

    A phase that the log lacks is not predicted. Pairs are taken evenly where there are many.
    """
    found = []
    for _, own in rows.groupby(MACHINE):
        files = [tests for _, tests in own.groupby(FILE)]
        choices = list(combinations(files, models))
        for chosen in choices[:: -(-len(choices) // MOST_PAIRS) or 1]:
            logged = pd.concat(chosen).sort_values("tokens").groupby([*FILE, "phase"]).head(1)
            others = own.drop(logged.index)
            others = others[others.phase.isin(logged.phase)]
            if others.empty:
                continue
            machine = calibrated(logged, folder)
            timed = set(zip(logged.model, logged.quantisation, strict=True))
            for row in others.itertuples():
                ratio = predicted_speed(machine, row) / row.tokens_per_s
                is_new = (row.model, row.quantisation) not in timed
                found.append((row.source, row.phase, is_new, row.tokens_per_s, ratio))
    table = pd.DataFrame(found, columns=["source", "phase", "is_new", "tokens_per_s", "ratio"])
    return table.assign(error=(table.ratio - 1).abs())


def figures(shared, folder):
    rows = speeds(shared)
    is_llama = rows.is_llama
    llama = errors(rows[is_llama], folder)
    parts = [
        ("llama-bench of two models: other models and lengths", llama, 0.2, 0.6),
        ("The same: other models alone", llama[llama.is_new], 0.2, 0.6),
        ("llama-bench of one model", errors(rows[is_llama], folder, 1), None, None),
        ("Two models in phones' other runtimes", errors(rows[~is_llama], folder), None, None),
    ]
    found = []
    for name, table, median, p90 in parts:
        check = f"{name} ({len(table)} speeds)"
        found.append((check, "median", float(table.error.median()), median))
        found.append((check, "p90", float(table.error.quantile(0.9)), p90))
    return found
