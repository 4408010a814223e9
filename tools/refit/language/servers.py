"""Fits GPUs' rates to the times between tokens of a server that batches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import optimize

from devices.language import passes_s
from devices.specs.language import TokenRates
from protocol.language.shape import Chunk
from tools.refit.language import plan
from tools.refit.language.phones import machine_of
from tools.refit.language.reference import PROMPT_TOKENS, Batch, Speed
from tools.refit.rates import least_squares

_OWN = {"byte_s": 1e-12, "mac_s": 1e-14, "sequence_s": 4e-5}
_COMMON = {"pass_s": 2e-3, "shard_s": 1e-3, "mixture_layer_s": 3e-5, "mixture_token_s": 1e-7}
"""The times that each GPU has for itself, and those that all have in common, with a first guess.

The second kind is mostly the runtime's, and too few families show it to fit it to each GPU.
"""
_TIMES = [*_OWN, *_COMMON]
_FITTED = ("h100", "b200")
_OUTLIER = 0.15
_STALLED = 2


def rates_of(times_s: Iterable[float]) -> TokenRates:
    """From the times in the order of `_TIMES`."""
    times = dict(zip(_TIMES, map(float, times_s), strict=True))
    byte_s = times.pop("byte_s")
    return TokenRates.model_construct(
        memory_rate_bytes_per_s=1 / byte_s if byte_s else None,
        eight_bit_speedup=plan.EIGHT_BIT_SPEEDUP,
        **times,
    )


_UNIT_RATES = [rates_of(row) for row in np.eye(len(_TIMES))]


def intervals_s(rates: TokenRates, row: Batch, batch: float) -> tuple[float, float]:
    """The median and the mean time between tokens, for answers that are halfway on average.

    Each answer that ends lets in a prompt. The mean has their interference. The median is taken
    to have none, as in a closed loop of requests that are all alike.
    """
    answering = round(batch)
    context = answering * (PROMPT_TOKENS + row.answer_tokens / 2)
    prompts = batch / row.answer_tokens

    def pass_s(new: int) -> float:
        work = row.shape.one_pass(answering, context, [Chunk(PROMPT_TOKENS)] * new)
        return passes_s(rates, work, row.gpus)

    fewer = int(prompts)
    mean_s = pass_s(fewer) + (prompts - fewer) * (pass_s(fewer + 1) - pass_s(fewer))
    return pass_s(0), mean_s


def priced_s(rates: TokenRates, row: Batch) -> tuple[float, float]:
    """The same with the batch that the product would let in, as the cache's memory limits it."""
    machine = machine_of(row.machine)
    share = plan.MEMORY_SHARES[row.machine]
    room_bytes = row.gpus * machine.memory_bytes * share - row.shape.size_bytes
    each_bytes = row.shape.cache_bytes(PROMPT_TOKENS + row.answer_tokens / 2)
    fitting = room_bytes // (each_bytes * row.shape.cache_copies(row.gpus))
    return intervals_s(rates, row, min(row.max_batch, fitting))


def fit_alone(rows: Sequence[Speed], machine: str, bandwidth: float) -> TokenRates:
    """From single requests, which show only the times of bytes, arithmetic and passes."""
    fields = ("mac_s", "attention_s", "pass_s")
    free = {"memory_rate_bytes_per_s": None, "mac_s": 0}
    units = [free | {"memory_rate_bytes_per_s": 1}, *(free | {field: 1} for field in fields)]
    features = [
        [passes_s(TokenRates.model_construct(**unit), row.work) for unit in units] for row in rows
    ]
    floors = np.array([1 / bandwidth, 1 / plan.SERVERS[machine].gpu, 0, 0]) / plan.MOST_OF_PEAK
    seconds = np.array([row.seconds for row in rows])
    byte_s, *times_s = least_squares(np.array(features), seconds, floors).tolist()
    times = dict(zip(fields, times_s, strict=True))
    return TokenRates.model_construct(memory_rate_bytes_per_s=1 / byte_s, **times)


def stalled(rows: Sequence[Batch]) -> list[bool]:
    """Whether each run is of a series that says nothing of its GPU, and so is not fitted.

    In those, the B200's quickest run took over twice as long as the H100's of the same work.
    """
    quickest_s = defaultdict(lambda: math.inf)
    for row in rows:
        series = row.machine, row.shape, row.task, row.gpus
        quickest_s[series] = min(quickest_s[series], row.median_s)
    return [
        quickest_s[row.machine, row.shape, row.task, row.gpus]
        > _STALLED * quickest_s["h100", row.shape, row.task, row.gpus]
        for row in rows
    ]


class Fitter:
    """The times are linear in the rates, so each row is priced once for each rate."""

    def __init__(self, rows: Sequence[Batch]) -> None:
        self._rows = rows
        priced = [[intervals_s(unit, row, row.batch) for unit in _UNIT_RATES] for row in rows]
        self._features = np.zeros((len(rows), 2, len(_FITTED) * len(_OWN) + len(_COMMON)))
        for features, row, times in zip(self._features, rows, priced, strict=True):
            features[:, _columns(row.machine)] = np.transpose(times)
        self._targets = np.array([(row.median_s, row.mean_s) for row in rows])
        # Where most passes take in a prompt, the median has interference too.
        self._is_usable = np.array([(row.batch < row.answer_tokens / 2, True) for row in rows])
        self._is_usable[stalled(rows)] = False

    def fit(self, without: str | None = None) -> dict[str, TokenRates]:
        """By machine. `without` leaves a family of models out, on every machine."""
        kept = np.array([row.model.family != without for row in self._rows])
        used = self._is_usable & kept[:, None]
        shares = self._features[used] / self._targets[used][:, None]
        guess = np.array(len(_FITTED) * [*_OWN.values()] + [*_COMMON.values()])
        floors = np.zeros_like(guess)
        for name in _FITTED:
            chip = plan.SERVERS[name]
            floors[_columns(name)[:2]] = 1 / chip.bandwidth, 1 / chip.gpu
        found = optimize.least_squares(
            lambda factors: np.log(shares @ (factors * guess)),
            np.ones_like(guess),
            bounds=(floors / plan.MOST_OF_PEAK / guess, np.inf),
            loss="cauchy",
            f_scale=_OUTLIER,
            ftol=1e-12,
        )
        return {name: rates_of((found.x * guess)[_columns(name)]) for name in _FITTED}

    def left_out(self) -> list[TokenRates]:
        """For each row, the rates of a fit that never saw its family."""
        fits = {family: self.fit(family) for family in {row.model.family for row in self._rows}}
        return [fits[row.model.family][row.machine] for row in self._rows]


def _columns(machine: str) -> list[int]:
    """Where a machine's `_TIMES` are among the unknowns of the fit."""
    own = _FITTED.index(machine) * len(_OWN)
    common = len(_FITTED) * len(_OWN)
    return [*range(own, own + len(_OWN)), *range(common, common + len(_COMMON))]
