"""Fits a GPU's rates to the times between tokens of a server that batches."""

from collections.abc import Sequence

import numpy as np

from devices.language import passes_s
from devices.specs.language import TokenRates
from protocol.language.shape import Chunk
from tools.refit.language import plan
from tools.refit.language.phones import machine_of
from tools.refit.language.reference import PROMPT_TOKENS, Batch, Speed
from tools.refit.rates import least_squares

_TIMES = ("mac_s", "pass_s", "sequence_s", "shard_s", "mixture_byte_s")


def rates_of(byte_s: float, *times_s: float) -> TokenRates:
    """From the time of a byte, and the other times in the order of their fields."""
    times = dict(zip(_TIMES, map(float, times_s), strict=True))
    memory_rate = 1 / float(byte_s) if byte_s else None
    return TokenRates.model_construct(memory_rate_bytes_per_s=memory_rate, **times)


_UNIT_RATES = [rates_of(*row) for row in np.eye(1 + len(_TIMES))]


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
    fitting = room_bytes / row.shape.kv_bytes // (PROMPT_TOKENS + row.answer_tokens)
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


class Fitter:
    """The times are linear in the rates, so each row is priced once for each rate."""

    def __init__(self, rows: Sequence[Batch]) -> None:
        self._rows = rows
        priced = [[intervals_s(unit, row, row.batch) for unit in _UNIT_RATES] for row in rows]
        self._features = np.array(priced).transpose(0, 2, 1)
        self._targets = np.array([(row.median_s, row.mean_s) for row in rows])
        # Where most passes take in a prompt, the median has interference too.
        self._is_usable = np.array([(row.batch < row.answer_tokens / 2, True) for row in rows])

    def fit(self, machine: str, without: float | None = None) -> TokenRates:
        """`without` leaves out every model with so many parameters."""
        kept = [row.machine == machine and row.shape.parameters != without for row in self._rows]
        chip = plan.SERVERS[machine]
        floors = np.array([1 / chip.bandwidth, 1 / chip.gpu, 0, 0, 0, 0]) / plan.MOST_OF_PEAK
        used = self._is_usable & np.array(kept)[:, None]
        return rates_of(*least_squares(self._features[used], self._targets[used], floors))

    def left_out(self) -> list[TokenRates]:
        """For each row, the rates of a fit that never saw its model."""
        keys = [(row.machine, row.shape.parameters) for row in self._rows]
        fits = {key: self.fit(*key) for key in set(keys)}
        return [fits[key] for key in keys]
