"""The time of passes through a language model."""

import math

from devices.counts import Counts
from devices.specs.language import TokenRates


def passes_s(rates: TokenRates, work: Counts, gpus: int = 1) -> float:
    """Reading and arithmetic are shared between the GPUs, and the fixed times are not."""
    chunks = 1.0
    if rates.chunk and work.passes:
        chunks = max(work.pass_tokens / (work.passes * rates.chunk), 1.0)
    # Where there are more GPUs than key-value heads, several read a copy of the same head.
    copied_bytes = max(gpus * work.pass_head_bytes - work.pass_cache_bytes, 0)
    read_bytes = chunks * work.pass_bytes + copied_bytes
    reading_s = read_bytes / (rates.memory_rate_bytes_per_s or math.inf)
    reading_s += work.pass_cache_bytes * rates.cache_byte_s
    doublings = math.log2(gpus)
    reading_s += work.pass_mixture_bytes * rates.mixture_byte_s * doublings
    macs = work.pass_macs - work.pass_eight_bit_macs * (1 - 1 / rates.eight_bit_speedup)
    arithmetic_s = macs * rates.mac_s + work.pass_attention_macs * rates.attention_s
    if rates.wide_mac_s is not None:
        arithmetic_s += work.pass_wide_macs * (rates.wide_mac_s - rates.mac_s)
    each_s = chunks * (rates.pass_s + rates.shard_s * doublings)
    fixed_s = work.passes * each_s + work.pass_sequences * rates.sequence_s
    if work.pass_mixture_layers:
        tokens = work.pass_tokens / work.passes
        exchange_s = rates.mixture_layer_s + tokens * rates.mixture_token_s
        fixed_s += work.pass_mixture_layers * exchange_s * doublings
    hidden_s = rates.overlap * min(reading_s, arithmetic_s)
    return (reading_s + arithmetic_s - hidden_s) / gpus + fixed_s
