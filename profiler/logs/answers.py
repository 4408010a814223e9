"""The time of a language model's whole answer, from llama-bench's tests of its two parts."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pstdev

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.logs.records import Benchmark, Statistics, TokenRate

_MOST_LISTED = 12
_SPREAD_TIMES = 40


def listed(rates: Sequence[TokenRate]) -> str:
    """What was read, as lines for a reader. Settings are named where the tests differ in them."""
    common = set.intersection(*(set(rate.settings) for rate in rates))
    files = ", ".join(dict.fromkeys(str(rate.file) for rate in rates))
    lines = [f"{files}: read {len(rates)} llama-bench test{'s' * (len(rates) > 1)}."]
    for rate in rates[:_MOST_LISTED]:
        how = [rate.backend, *([f"threads {rate.threads}"] if rate.threads else [])]
        how += [" ".join(setting) for setting in rate.settings if setting not in common]
        lines.append(
            f"  {rate.model} ({SIZE.show(rate.size_bytes)}, {rate.parameters / 1e6:,.1f} million "
            f"parameters; {', '.join(how)}), {rate.test}: "
            f"{rate.tokens_per_s:.2f} +/- {rate.std_tokens_per_s:.2f} tokens a second"
        )
    if len(rates) > _MOST_LISTED:
        lines.append(f"  and {len(rates) - _MOST_LISTED} more")
    return "\n".join(lines)


def of_model(rates: Sequence[TokenRate], model: str | None) -> Sequence[TokenRate]:
    """The tests of the model that is named, or all if none is."""
    chosen = [rate for rate in rates if model in (None, rate.model)]
    if not chosen:
        raise _no_one_model(rates, f"None is of {model!r}")
    return chosen


def _no_one_model(rates: Sequence[TokenRate], fault: str) -> InputError:
    return InputError(f"{listed(rates)}\n{fault}. Choose one, as in --model {rates[0].model!r}.")


def whole_answers(rates: Sequence[TokenRate], model: str | None = None) -> list[Benchmark]:
    """One for each unit and number of threads. `model` names the one to take, if there are several."""
    rates = of_model(rates, model)
    if len({rate.model for rate in rates}) > 1:
        raise _no_one_model(rates, "They are of several models")
    ways = dict.fromkeys((rate.unit, rate.threads) for rate in rates)
    return [_answer([rate for rate in rates if (rate.unit, rate.threads) == way]) for way in ways]


def _answer(rates: list[TokenRate]) -> Benchmark:
    if len({(rate.size_bytes, rate.parameters, rate.settings) for rate in rates}) > 1:
        raise _unusable(rates, "They differ in their files or settings. Keep the rows of one")
    parts = _parts(rates)
    mean_s = 0.0
    variance = 0.0
    for repeats in parts:  # a test's variance includes that between its repeats
        own_s = fmean(test.seconds for test in repeats)
        mean_s += own_s
        variance += fmean(test.std_s**2 + (test.seconds - own_s) ** 2 for test in repeats)
    std_s = math.sqrt(variance)
    tests = [repeats[0] for repeats in parts]
    first = tests[0]
    prompt = sum(test.prompt_tokens for test in tests)
    generated = sum(test.generated_tokens for test in tests)
    notes = [
        listed(rates),
        f"One inference is a whole answer, of {generated} tokens to a prompt of {prompt}: "
        f"{' plus '.join(test.test for test in tests)}. It holds for those lengths only, and "
        "leaves out loading, tokenising and sampling.",
        "A blackbox is scaled to other machines as a vision network is, which does not suit a "
        "language model. `kind: llm` gives other lengths, other models and the first token.",
    ]
    if first.doubt:
        notes.append(first.doubt)
    if std_s:
        notes.append("Its spread is taken to be log-normal, with the log's standard deviation.")
    context = first.depth_tokens + prompt
    if len(tests) > 1 and tests[1].depth_tokens < context:
        notes.append(
            "Generation was timed with less context than the prompt leaves, so a real answer is "
            f"a little slower. `llama-bench -pg {prompt},{generated}` times both together."
        )
    return Benchmark(
        file=first.file,
        tool="llama-bench",
        statistics=Statistics(mean_s, std_s=std_s or None, times_s=_spread(mean_s, std_s)),
        model=first.model,
        unit=first.unit,
        threads=first.threads if first.unit in ("cpu", None) else None,
        notes=tuple(notes),
        file_bytes=first.size_bytes,
        delegate=first.backend,
    )


def _parts(rates: list[TokenRate]) -> list[list[TokenRate]]:
    """The tests that make up an answer, each with its repeats.

    A test of both parts together is best. Otherwise generation should start where the prompt ends.
    """
    together = [rate for rate in rates if rate.prompt_tokens and rate.generated_tokens]
    if together:
        return [_nearest(together, 0, rates)]
    prompts = [rate for rate in rates if rate.prompt_tokens]
    generations = [rate for rate in rates if rate.generated_tokens]
    if not (prompts and generations):
        lacking = "generation (tg)" if prompts else "prompt (pp)"
        raise _unusable(rates, f"An answer also needs a {lacking} test. Add its row")
    prompt = _nearest(prompts, 0, rates)
    context = prompt[0].depth_tokens + prompt[0].prompt_tokens
    return [prompt, _nearest(generations, context, rates)]


def _nearest(tests: list[TokenRate], depth: int, rates: list[TokenRate]) -> list[TokenRate]:
    """Those of these tests whose depth is nearest to this one."""
    if len({(test.prompt_tokens, test.generated_tokens) for test in tests}) > 1:
        raise _unusable(rates, "They are of several lengths. Keep the rows of your usual answer")
    best = min(tests, key=lambda test: abs(test.depth_tokens - depth))
    return [test for test in tests if test.depth_tokens == best.depth_tokens]


def _spread(mean_s: float, std_s: float) -> tuple[float, ...]:
    """Equally likely times with this mean and deviation, from a log-normal distribution."""
    if not std_s:
        return ()
    scores = [NormalDist().inv_cdf((rank + 0.5) / _SPREAD_TIMES) for rank in range(_SPREAD_TIMES)]
    sigma = math.sqrt(math.log1p((std_s / mean_s) ** 2)) / pstdev(scores)
    times = [math.exp(sigma * score) for score in scores]
    return tuple(time * mean_s / fmean(times) for time in times)


def _unusable(rates: Sequence[TokenRate], cure: str) -> InputError:
    return InputError(f"{listed(rates)}\n{cure}, or run `llama-bench -m MODEL -pg 512,128`.")
