"""The catalogue's rates for language models, with whole models left out of the fit.

The terms of the formula were chosen from over a hundred forms, with these cases in view. The
servers' prompts are assumed to have 200 tokens, and most models' dimensions are recalled.

In 23 runs on the B200, four models took over 30 ms for each token of a long answer, even in a batch
of 8, where an H100 took 10 to 14 ms. Nothing that the product counts explains that, so those runs
are not fitted, but they count as errors.

Gemma 3n and Gemma 4 are not used, because no source says how their files divide between layers and
tables. On one NPU, models of the same size differ twofold in speed.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import profiler
from devices.specs.language import TokenRates
from profiler.models.llm.shapes import shape_of
from profiler.scenario.kinds.llm import LlmModel
from tools.refit.language import phones, plan, reference, servers
from tools.refit.language.files import factor_of, servers_error, written
from tools.refit.language.reference import PROMPT_TOKENS, Batch, Speed

Figure = tuple[str, str, float, float | None]
TARGETS = (0.12, 0.35)
_SIMULATED_EVERY = 5
_MOST_SIMULATED_PHONES = 128
PARTS: dict[str, Callable[[Batch], bool]] = {
    "dense models in chat": lambda row: row.task != "gpqa" and row.shape.expert_share == 1,
    "mixtures in chat": lambda row: row.task != "gpqa" and row.shape.expert_share < 1,
    "long answers on an H100": lambda row: (row.task, row.machine) == ("gpqa", "h100"),
    "long answers on a B200": lambda row: (row.task, row.machine) == ("gpqa", "b200"),
}


def figures(shared: Path) -> Iterator[Figure]:
    """Those of servers, then those of phones."""
    left_out = batches_left_out(shared)
    yield from server_figures(left_out)
    yield from simulated_figures(left_out)
    yield from phone_figures(shared)


def batches_left_out(shared: Path) -> list[tuple[Batch, TokenRates]]:
    """Each run of a batching server, with the rates of a fit that never saw its family."""
    rows = reference.batches(shared)
    return list(zip(rows, servers.Fitter(rows).left_out(), strict=True))


def phone_speeds(shared: Path) -> list[Speed]:
    """The published speeds of the catalogue's phones."""
    return [row for row in reference.speeds(shared) if row.machine in plan.PHONES]


def server_figures(left_out: Sequence[tuple[Batch, TokenRates]]) -> Iterator[Figure]:
    """Every row, by the product's price of a pass."""
    priced = [(row, *servers.priced_s(rates, row)) for row, rates in left_out]
    medians = [median_s / row.median_s for row, median_s, _ in priced]
    yield from _spread("Batching, the median time between tokens", medians, TARGETS)
    means = [mean_s / row.mean_s for row, _, mean_s in priced]
    yield from _spread("Batching, the mean time between tokens", means, TARGETS)
    is_stalled = np.array(servers.stalled([row for row, _ in left_out]))
    yield from _spread("Batching, without the stalled runs", np.array(medians)[~is_stalled])
    for name, is_in in PARTS.items():
        ratios = [median_s / row.median_s for row, median_s, _ in priced if is_in(row)]
        yield from _spread(f"Batching, {name}", ratios)
    ratios = [servers.priced_s(rates, _counted(row))[0] / row.median_s for row, rates in left_out]
    yield from _spread("Batching, models given only by their counts", ratios)
    for machine in ("h100", "b200"):
        yield _outside_range(machine, [pair for pair in left_out if pair[0].machine == machine])


def _counted(row: Batch) -> Batch:
    shape = row.shape
    counts = {
        "kind": "llm",
        "parameters": round(shape.parameters),
        "active_parameters": round(shape.active_parameters),
        "size": f"{shape.size_bytes:.0f} B",
        "kv_per_token": f"{shape.kv_bytes:.0f} B",
    }
    return row._replace(shape=shape_of(LlmModel.model_validate(counts)))


def _outside_range(machine: str, own: Sequence[tuple[Batch, TokenRates]]) -> Figure:
    """Each family is held against the `error` that the other families give."""
    outside = 0
    for family in {row.model.family for row, _ in own}:
        error = servers_error([pair for pair in own if pair[0].model.family != family])
        outside += sum(
            servers_error([pair]) > error for pair in own if pair[0].model.family == family
        )
    return (
        f"Batching, outside the {machine}'s range ({len(own)})",
        "share",
        outside / len(own),
        None,
    )


def simulated_figures(left_out: Sequence[tuple[Batch, TokenRates]]) -> Iterator[Figure]:
    """A sample, as a closed loop of `max_batch` phones.

    Requests that are all alike keep in step. Lengths that vary bring prefill's interference.
    """
    few = [pair for pair in left_out if pair[0].max_batch <= _MOST_SIMULATED_PHONES]
    alike = []
    varied = []
    for row, rates in few[::_SIMULATED_EVERY]:
        tokens = row.answer_tokens
        alike.append(simulated_s(row, rates, tokens) / row.median_s)
        lengths = {"low": tokens // 2, "high": tokens * 3 // 2}
        varied.append(simulated_s(row, rates, lengths) / row.mean_s)
    yield from _spread("Batching, simulated, answers alike against the median", alike)
    yield from _spread("Batching, simulated, varied answers against the mean", varied)


def simulated_s(row: Batch, rates: TokenRates, answer_tokens: int | dict[str, int]) -> float:
    """The mean time between tokens that `profiler run` gives."""
    document = {
        "device": "ideal",
        "link": "wired",
        "server": {
            "base": row.machine,
            "gpus": row.gpus,
            "max_batch": row.max_batch,
            "language": {"gpu": written(rates)},
        },
        "model": {
            "kind": "llm",
            "prompt_tokens": PROMPT_TOKENS,
            "answer_tokens": answer_tokens,
        },
        "strategies": ["server"],
        "transport": {"timeout": "1 h"},
        "workload": {"phones": row.max_batch, "loop": "closed", "interval": "0 s", "inferences": 2},
    }
    with TemporaryDirectory() as folder:
        config = Path(folder) / "config.json"
        config.write_text(json.dumps(row.model.config))
        document["model"]["file"] = str(config)
        (result,) = profiler.simulate(profiler.load_scenario(document)).rows
    return result["token_interval_s"]["mean"]


def phone_figures(shared: Path) -> Iterator[Figure]:
    """A phone that is left out whole shows the error of those on which nothing was timed."""
    rows = phone_speeds(shared)
    by_model = list(zip(rows, phones.models_left_out(rows), strict=True))
    by_phone = list(zip(rows, phones.phones_left_out(rows), strict=True))
    for phase, name in (("decode", "decoding"), ("prefill", "prefill")):
        ratios = [ratio for row, ratio in by_model if row.phase == phase]
        yield from _spread(f"Phones' {name}", ratios)
        for unit in ("cpu", "gpu", "npu"):
            ratios = [ratio for row, ratio in by_model if (row.phase, row.unit) == (phase, unit)]
            yield from _spread(f"Phones' {name}, {unit.upper()}", ratios)
        ratios = [ratio for row, ratio in by_phone if row.phase == phase]
        yield from _spread(f"Phones' {name}, with the phone left out", ratios)
    outside = [
        factor_of([ratio]) > getattr(phones.machine_of(row.machine).language, row.unit).error
        for row, ratio in by_model
    ]
    yield f"Phones, outside their ranges ({len(rows)})", "share", float(np.mean(outside)), None


def _spread(
    check: str, ratios: Sequence[float], targets: Sequence[float | None] = (None, None)
) -> Iterator[Figure]:
    errors = abs(np.array(ratios) - 1)
    for statistic, share, target in zip(("median", "p90"), (0.5, 0.9), targets, strict=True):
        yield f"{check} ({len(errors)})", statistic, float(np.quantile(errors, share)), target
