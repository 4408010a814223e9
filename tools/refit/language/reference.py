"""The published speeds of language models."""

from csv import DictReader
from functools import cache
from pathlib import Path
from typing import NamedTuple

from profiler.models.llm.shapes import resized, shape_of
from profiler.scenario.kinds.llm import LlmModel
from protocol import Work
from protocol.language.shape import Chunk, Shape
from tools.refit.language import models, plan

PROMPT_TOKENS = 200
"""The batching source gives no lengths of prompts."""
_UNSTATED_TOKENS = 64
_EMBEDDED_TWICE = ("SpinQuant", "QAT+LoRA")
"""ExecuTorch's files hold a tied embedding twice, at a byte a weight, and a token reads one copy."""
_PARTLY_READ = ("gemma 3n", "gemma-4")
"""No source says how the bytes of these files are divided between layers and tables."""


class Speed(NamedTuple):
    """One phase of one request, on a machine that has nothing else to do."""

    source: str
    machine: str
    unit: str
    parameters: float
    """As the source counts them. Models with the same count are left out of a fit together."""
    shape: Shape
    phase: str
    work: Work
    seconds: float


class Batch(NamedTuple):
    """A server in a steady state."""

    task: str
    machine: str
    gpus: int
    model: models.Served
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
    keys = models.keys_of(row["model"], parameters, float(row["file_bytes"] or 0))
    shape = shape_of(LlmModel.model_validate(keys))
    if row["quantisation"] in _EMBEDDED_TWICE:
        shape = resized(shape, shape.size_bytes - shape.output.parameters)
    tokens = int(row["tokens"] or _UNSTATED_TOKENS)
    if row["phase"] == "prefill":
        work = shape.one_pass(0, 0, [Chunk(tokens)])
    else:
        work = shape.decoding(int(row["prompt_tokens"] or _UNSTATED_TOKENS), tokens)
    machine = plan.TIMED[row["device"]]
    seconds = tokens / float(row["tokens_per_s"])
    unit = row["processor"]
    return Speed(row["source"], machine, unit, parameters, shape, row["phase"], work, seconds)


def _batch(row: dict[str, str]) -> Batch:
    model, shape = _served(row["model"], row["precision"])
    batch = float(row["mean_batch"])
    return Batch(
        task=row["task"],
        machine=plan.TIMED[row["device"]],
        gpus=int(row["gpus"]),
        model=model,
        shape=shape,
        max_batch=int(row["max_batch"]),
        batch=batch,
        answer_tokens=round(float(row["mean_output_tokens"])),
        median_s=float(row["inter_token_p50_s"]),
        mean_s=batch / float(row["output_tokens_per_s"]),
        gpu_w=float(row["gpu_power_w"]) / int(row["gpus"]),
    )


@cache
def _served(name: str, precision: str) -> tuple[models.Served, Shape]:
    model = models.served(name, precision)
    return model, model.shape()
