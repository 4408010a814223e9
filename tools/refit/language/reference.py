"""The published speeds of language models, with each model's shape as a user would count it."""

from csv import DictReader
from pathlib import Path
from typing import NamedTuple

from profiler.models.llm.shapes import shape_of
from profiler.scenario.kinds.llm import LlmModel
from protocol import Work
from protocol.language.shape import Chunk, Shape
from tools.refit.language import plan

PROMPT_TOKENS = 200
"""The batching source gives no lengths of prompts."""
_UNSTATED_TOKENS = 64
_UNSTATED_BITS = 4.5
_BITS = {"bfloat16": 16, "fp8": 8, "mxfp4": 4.25}
_KV_BYTES = {
    "Qwen3-8B": 147_456,
    "Qwen3-14B": 163_840,
    "Qwen3-30B": 98_304,
    "Qwen3-235B": 192_512,
    "DeepSeek-V3": 70_272,
    "gemma-3-12b": 393_216,
    "405B": 516_096,
    "70B": 327_680,
    "Maverick": 196_608,
    "Nemotron": 24_576,
    "gpt-oss-120b": 73_728,
    "gpt-oss-20b": 49_152,
    "Gemma 3 1B": 26_624,
    "Llama 3.2 1B": 32_768,
    "llama_v3_2_1b": 32_768,
    "llama_v2": 524_288,
}
"""By a part of the name, recalled from the models' configurations. Others are as Llama 3 8B."""
_USUAL_KV_BYTES = 131_072
_PARTLY_READ = ("gemma 3n", "gemma-4")
"""No source says how much of these files a token reads."""


class Speed(NamedTuple):
    """One phase of one request, on a machine that has nothing else to do."""

    source: str
    machine: str
    unit: str
    shape: Shape
    phase: str
    work: Work
    seconds: float


class Batch(NamedTuple):
    """A server in a steady state."""

    task: str
    machine: str
    gpus: int
    shape: Shape
    max_batch: int
    batch: float
    answer_tokens: int
    median_s: float
    mean_s: float
    """Both are times between an answer's tokens."""
    gpu_w: float


def table(shared: Path, name: str) -> list[dict[str, str]]:
    """One file of `reference/language-models`."""
    with (shared / "reference" / "language-models" / f"llm_{name}.csv").open() as file:
        return list(DictReader(file))


def speeds(shared: Path) -> list[Speed]:
    """Those on the catalogue's chips. A figure that repeats another counts once."""
    found = {}
    for row in table(shared, "speed"):
        is_partly_read = any(name in row["model"].lower() for name in _PARTLY_READ)
        if row["device"] in plan.TIMED and not is_partly_read:
            key = row["device"], row["parameters"], row["phase"], row["tokens_per_s"]
            found[key] = _speed(row)
    return list(found.values())


def batches(shared: Path) -> list[Batch]:
    """All the rows of the ML.ENERGY leaderboard."""
    return [_batch(row) for row in table(shared, "server_batching")]


def _speed(row: dict[str, str]) -> Speed:
    parameters = float(row["parameters"])
    size_bytes = float(row["file_bytes"] or parameters * _UNSTATED_BITS / 8)
    shape = _shape(row, parameters, size_bytes)
    tokens = int(row["tokens"] or _UNSTATED_TOKENS)
    if row["phase"] == "prefill":
        work = shape.one_pass(0, 0, [Chunk(tokens)])
    else:
        work = shape.decoding(int(row["prompt_tokens"] or _UNSTATED_TOKENS), tokens)
    machine = plan.TIMED[row["device"]]
    seconds = tokens / float(row["tokens_per_s"])
    return Speed(row["source"], machine, row["processor"], shape, row["phase"], work, seconds)


def _batch(row: dict[str, str]) -> Batch:
    parameters = float(row["parameters"])
    size_bytes = parameters * _BITS[row["precision"]] / 8
    batch = float(row["mean_batch"])
    return Batch(
        task=row["task"],
        machine=plan.TIMED[row["device"]],
        gpus=int(row["gpus"]),
        shape=_shape(row, parameters, size_bytes),
        max_batch=int(row["max_batch"]),
        batch=batch,
        answer_tokens=round(float(row["mean_output_tokens"])),
        median_s=float(row["inter_token_p50_s"]),
        mean_s=batch / float(row["output_tokens_per_s"]),
        gpu_w=float(row["gpu_power_w"]) / int(row["gpus"]),
    )


def _shape(row: dict[str, str], parameters: float, size_bytes: float) -> Shape:
    counts = {
        "kind": "llm",
        "parameters": round(parameters),
        "active_parameters": round(float(row.get("active_parameters") or parameters)),
        "size": f"{size_bytes:.0f} B",
        "kv_per_token": f"{_kv_bytes(row['model'])} B",
    }
    return shape_of(LlmModel.model_validate(counts))


def _kv_bytes(model: str) -> int:
    return next((size for name, size in _KV_BYTES.items() if name in model), _USUAL_KV_BYTES)
