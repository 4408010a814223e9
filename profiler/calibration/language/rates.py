"""Fits one unit's rates to timed tests, and assumes those that the tests cannot tell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from devices.language import passes_s
from devices.specs.kernels import Unit
from devices.specs.language import TokenRates
from devices.specs.units import TIME
from profiler.calibration.changes import rounded
from profiler.calibration.language.configurations import Configuration
from profiler.calibration.language.models import TokenTest
from profiler.calibration.linear_fit import costs_of

_MACS_FOR_A_BYTE: dict[Unit, float] = {"cpu": 5, "gpu": 25, "npu": 80}
"""Assumed: the multiply-adds that a unit does in the time that it takes to read a byte."""
_USUAL_ATTENTION = 3
"""Assumed: the extra for a multiply-add of attention, in those of the weights."""
_USUAL_PASS_S = 2e-3
_MOST_USUAL_PASS = 0.2
"""Assumed: a pass has this fixed time, or this share of the quickest token's if that is less."""
_LEAST_SHARE = 0.05
"""Reading and arithmetic each take this much of some test's time, so that neither is ever free."""
_APART_TOKENS_A_PASS = 3
_APART_BYTES = 1.4
_APART_CONTEXT = 500
"""How far tests must differ, in two ratios and in tokens, to tell two rates apart."""
_ERROR_OF_SEVERAL = 1.35
_ERROR_OF_ONE = 1.65
"""Nine in ten of the published speeds of other models are within these factors."""
_ERROR_OF_ONE_PHASE = 3.0
_MOST_ERROR = 100


class _Times(NamedTuple):
    """The unknowns, in seconds for one of each."""

    byte_s: float = 0
    mac_s: float = 0
    wide_mac_s: float = 0
    attention_s: float = 0
    cache_byte_s: float = 0
    pass_s: float = 0

    def rates(self) -> TokenRates:
        times_s = self._asdict()
        byte_s = times_s.pop("byte_s")
        rate = 1 / byte_s if byte_s else None
        return TokenRates.model_construct(memory_rate_bytes_per_s=rate, **times_s)


class RateFit(NamedTuple):
    """A unit's rates, without its power."""

    run: Configuration
    rates: TokenRates
    assumed: dict[str, str]
    """The keys that the tests do not determine, each with what was taken and the cure."""
    misses: list[float]
    """For each test, the time by these rates over the measured time."""

    @property
    def has_both_phases(self) -> bool:
        """Whether prefill and decoding were both measured."""
        return not self.assumed.keys() & {"mac", "memory_rate"}


def fit_rates(run: Configuration, gpus: int) -> RateFit:
    """Non-negative least squares on relative error, with columns that the simulator prices."""
    tests = run.tests

    def shares(times: _Times) -> list[float]:
        rates = times.rates()
        return [passes_s(rates, test.work, gpus) / test.rate.seconds for test in tests]

    free, fixed, assumed = _unknowns(tests, run.unit)
    columns = np.array([shares(times) for times in free]).T
    is_never_free = np.array([any((one.byte_s, one.mac_s, one.wide_mac_s)) for one in free])
    least = _LEAST_SHARE * is_never_free / columns.max(axis=0)
    above, _ = costs_of(columns, 1 - np.array(shares(fixed)) - columns @ least)
    times = _Times(*((least + above) @ np.array(free) + np.array(fixed)).tolist())
    misses = shares(times)
    fit = RateFit(run, times.rates(), assumed, misses)
    usual = _ERROR_OF_SEVERAL if "pass" not in assumed else _ERROR_OF_ONE
    seen = float(np.exp(np.quantile(np.abs(np.log(misses)), 0.9)))
    error = min(max(usual if fit.has_both_phases else _ERROR_OF_ONE_PHASE, seen), _MOST_ERROR)
    stated = {name: rounded(getattr(fit.rates, name), 4) for name in fit.rates.model_fields_set}
    changes: dict[str, float | None] = {**stated, "error": round(error, 2)}
    if times.wide_mac_s == times.mac_s:
        changes["wide_mac_s"] = None
    return fit._replace(rates=fit.rates.model_copy(update=changes))


def _unknowns(
    tests: Sequence[TokenTest], unit: Unit
) -> tuple[list[_Times], _Times, dict[str, str]]:
    """The mixes of times to fit, the times that are fixed, and the words for what is assumed."""
    prompts = [test for test in tests if not test.rate.generated_tokens]
    decodings = [test for test in tests if not test.rate.prompt_tokens]
    free = []
    fixed = _Times()
    assumed = {}
    widths = {bool(test.work.pass_wide_macs) for test in prompts}
    arithmetic = _Times(mac_s=1, wide_mac_s=1)
    if len(widths) > 1:
        arithmetic = _Times(mac_s=1)
        free.append(_Times(wide_mac_s=1))
    if _contexts_differ(prompts):
        free.append(_Times(attention_s=1))
    else:
        arithmetic = arithmetic._replace(attention_s=_USUAL_ATTENTION)
        assumed["attention"] = (
            f"Attention was taken to be {1 + _USUAL_ATTENTION} times as slow as other arithmetic, "
            "which matters for long prompts; `-p 512,4096` measures it"
        )
    if _contexts_differ(decodings):
        # A runtime attends for one token in another way than for many, and often a slower one.
        free.append(_Times(cache_byte_s=1))
    if _phases_differ(tests):
        free += [arithmetic, _Times(byte_s=1)]
    else:
        macs = _MACS_FOR_A_BYTE[unit]
        free.append(arithmetic._replace(byte_s=macs))
        usual = f"a usual {unit}, which does {macs} multiply-adds while it reads a byte"
        if len(prompts) < len(tests):
            assumed["mac"] = (
                f"Prefill was not timed by itself, so the first token's time is a guess from "
                f"{usual}; `-p 512` measures it"
            )
        if not decodings:
            assumed["memory_rate"] = (
                f"Decoding was not timed by itself, so its speed is a guess from {usual}; "
                "`-n 128` measures it"
            )
    if _sizes_differ(decodings):
        free.append(_Times(pass_s=1))
    else:
        quickest_s = min(test.rate.seconds / test.work.passes for test in tests)
        fixed = _Times(pass_s=min(_USUAL_PASS_S, _MOST_USUAL_PASS * quickest_s))
        assumed["pass"] = (
            f"The fixed time of a pass was taken to be {TIME.show(fixed.pass_s)}; "
            "decoding with a second model, half or twice the size, measures it"
        )
    return free, fixed, assumed


def _contexts_differ(tests: Sequence[TokenTest]) -> bool:
    """For one model, as two differ in speed for other reasons too."""
    contexts: dict[tuple[str, float], list[float]] = {}
    for test in tests:
        rate = test.rate
        mean = rate.depth_tokens + rate.tokens / 2
        contexts.setdefault((rate.model, rate.size_bytes), []).append(mean)
    return any(max(means) - min(means) >= _APART_CONTEXT for means in contexts.values())


def _phases_differ(tests: Sequence[TokenTest]) -> bool:
    tokens = [test.rate.tokens / test.work.passes for test in tests]
    generates = any(test.rate.generated_tokens for test in tests)
    return generates and max(tokens) >= _APART_TOKENS_A_PASS * min(tokens)


def _sizes_differ(decodings: Sequence[TokenTest]) -> bool:
    read = [test.shape.one_pass(1, 0).pass_bytes for test in decodings]
    return bool(read) and max(read) >= _APART_BYTES * min(read)
