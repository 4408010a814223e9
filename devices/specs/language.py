"""What a machine file says about language models."""

from typing import Annotated

from pydantic import Field

from devices.specs.base import Count, Spec
from devices.specs.kernels import UNITS, UNKNOWN_ERROR, ErrorFactor, Unit
from devices.specs.units import ByteRate, Money, Power, Share, Time


class TokenRates(Spec):
    """These rates give the time of one pass through a language model on one processor.

    A pass reads the weights and the cache. It either takes in a prompt, or adds one token to every
    answer that is under way. The rates are those of a runtime with its usual threads.
    """

    memory_rate_bytes_per_s: ByteRate | None
    """The processor really reads the weights and the cache at this rate."""
    mac_s: Time
    """One multiply-add takes this long."""
    wide_mac_s: Time | None = None
    """One multiply-add with a weight of 16 bits or more takes this long. By default it is `mac`."""
    eight_bit_speedup: Annotated[float, Field(ge=1, le=100)] = 1
    """A multiply-add with a weight of about 8 bits is this many times as quick as `mac`."""
    chunk: Count | None = None
    """The processor takes at most this many tokens at once. It reads the weights again for each
    further chunk of a prompt.
    """
    attention_s: Time = 0
    """One multiply-add of attention takes this much longer than one with a weight."""
    cache_byte_s: Time = 0
    """One byte of the cache takes this much longer to read than one of the weights."""
    overlap: Share = 0
    """Of a pass's reading and its arithmetic, this share of the shorter is done during the longer."""
    pass_s: Time = 0
    """Each pass takes this fixed time."""
    sequence_s: Time = 0
    """Each request in a pass adds this fixed time."""
    shard_s: Time = 0
    """Each doubling of `gpus` adds this time to a pass, as the GPUs wait for one another."""
    mixture_byte_s: Time = 0
    """Each doubling of `gpus` adds this time for each byte of a mixture of experts, which the GPUs
    share unevenly.
    """
    mixture_layer_s: Time = 0
    """Each doubling of `gpus` adds this time for each layer of a mixture of experts, where the GPUs
    wait for the one whose experts have the most to do.
    """
    mixture_token_s: Time = 0
    """Each doubling of `gpus` adds this time for each token in each layer of a mixture, as tokens
    are sent to their experts and back.
    """
    power_w: Power = 0
    """The processor and its memory draw this power during a pass."""
    heat_share: Share = 1
    """This share of `power` counts against the processor's limit under `heat`."""
    error: ErrorFactor = UNKNOWN_ERROR
    """Nine in ten real times lie within this factor of the estimate, among models that were left
    out of the fit.
    """


class Language(Spec):
    """A machine has rates for each of its processors that can run a language model."""

    cpu: TokenRates | None = None
    """These are the rates of a language model on the CPU."""
    gpu: TokenRates | None = None
    """These are the rates of a language model on the GPU."""
    npu: TokenRates | None = None
    """These are the rates of a language model on the NPU."""
    memory_share: Share = 1
    """A language model's weights and cache may take this share of the machine's `memory`."""

    def rates(self) -> dict[Unit, TokenRates]:
        """By unit. Beside one that takes time, it lacks the free ones that `ideal` left it."""
        given = {unit: getattr(self, unit) for unit in UNITS if getattr(self, unit)}
        return self.priced() or given

    def priced(self) -> dict[Unit, TokenRates]:
        """The rates of the units that take any time."""
        given = ((unit, getattr(self, unit)) for unit in UNITS)
        return {
            unit: one for unit, one in given if one and (one.mac_s or one.memory_rate_bytes_per_s)
        }


class Api(Spec):
    """A hosted service for language models is as quick for many users as for one."""

    first_token_s: Time
    """The service makes its first token this long after it has the request. The network's time
    comes on top.
    """
    tokens_per_s: Annotated[float, Field(gt=0, le=1e6)]
    """The service then makes this many tokens a second."""
    cache_lifetime_s: Time = 300
    """The service keeps a conversation in its prompt cache for this long after an answer."""
    prompt_price_usd: Money = 0
    """A million tokens of prompts cost this much."""
    cached_price_usd: Money | None = None
    """A million tokens of prompts cost this much if the service finds them in its cache. By default
    that is `prompt_price`, less `cache_discount`.
    """
    cache_discount: Share = 0
    """Where `cached_price` is not given, a cached token costs this much less than another."""
    least_cached: Annotated[int, Field(ge=0)] = 0
    """The service charges the full price unless it finds at least this many tokens in its cache."""
    answer_price_usd: Money = 0
    """A million tokens of answers cost this much."""

    def price_usd(self, prompt_tokens: int, answer_tokens: int, cached_tokens: int = 0) -> float:
        """Of one request. The cached tokens are among those of its prompt."""
        cached = cached_tokens if cached_tokens >= self.least_cached else 0
        cached_price_usd = self.cached_price_usd
        if cached_price_usd is None:
            cached_price_usd = self.prompt_price_usd * (1 - self.cache_discount)
        prompt_usd = (prompt_tokens - cached) * self.prompt_price_usd + cached * cached_price_usd
        return (prompt_usd + answer_tokens * self.answer_price_usd) / 1e6
