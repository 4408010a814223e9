"""A language model's size, and the work of one pass through it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from protocol.host import Work

_MOST_QUANTISED_BITS = 12
_LEAST_EIGHT_BITS = 7.5
_BESIDE_WINDOW_TOKENS = 512
"""llama.cpp keeps room for a chunk of a prompt beside a window."""
_WINDOW_STEP_TOKENS = 256
"""It rounds their sum up to a multiple of this."""


class Chunk(NamedTuple):
    """The part of a prompt that one pass reads."""

    tokens: int
    after: int = 0
    """The prompt's earlier tokens, which are in the cache."""
    is_last: bool = True


class WeightGroup(NamedTuple):
    """Those of a model that are used in one way."""

    parameters: float = 0
    size_bytes: float = 0

    @property
    def is_wide(self) -> bool:
        """Whether they are not quantised."""
        return 8 * self.size_bytes > _MOST_QUANTISED_BITS * self.parameters

    @property
    def is_eight_bit(self) -> bool:
        """Whether they take about a byte each."""
        return 8 * self.size_bytes > _LEAST_EIGHT_BITS * self.parameters and not self.is_wide


class _Macs(NamedTuple):
    """Multiply-adds, and how many of them have weights of each width."""

    total: float
    wide: float
    eight_bit: float


def _macs_of(weights: WeightGroup, share: float = 1) -> _Macs:
    total = weights.parameters * share
    return _Macs(total, total * weights.is_wide, total * weights.is_eight_bit)


_NONE = WeightGroup()


class Attention(NamedTuple):
    """What one token of context costs in a layer, or in several like layers together."""

    added_bytes: float
    """To the cache. A layer that shares another's cache adds nothing."""
    read_bytes: float
    macs: float
    """For one token to attend to it."""
    kv_heads: int
    """The parts into which the cache can be divided. A latent cache is one."""
    window: int | None = None
    """Only so many of the latest tokens are attended to."""

    def held(self, tokens: float) -> float:
        """How many of a sequence's tokens the cache has room for."""
        if not self.window:
            return tokens
        steps = math.ceil((self.window + _BESIDE_WINDOW_TOKENS) / _WINDOW_STEP_TOKENS)
        return min(tokens, steps * _WINDOW_STEP_TOKENS)

    def seen(self, tokens: float) -> float:
        """How many earlier tokens a token attends to, if there are so many."""
        return min(tokens, self.window) if self.window else tokens

    def pairs(self, start: float, end: float) -> float:
        """The sum of `seen` over the tokens between two places in a sequence."""
        first = self.seen(start)
        last = self.seen(end)
        return (end - start) * last - (last - first) ** 2 / 2


_Look = tuple[Attention, float, float]
"""Some layers, the tokens that a pass reads from their cache, and the pairs that attend."""


@dataclass(frozen=True)
class Shape:
    """All that the speed and the memory of a model depend on."""

    dense: WeightGroup
    """Every token passes through these."""
    output: WeightGroup = _NONE
    """Only a token whose successor is wanted passes through these."""
    experts: WeightGroup = _NONE
    tables: WeightGroup = _NONE
    """A token reads only its own row of these, as of an embedding that is not tied."""
    expert_share: float = 1
    """The share of the experts that one token uses."""
    attention: tuple[Attention, ...] = ()
    state_bytes: float = 0
    """What linear attention and convolutions keep for a sequence, however long it is."""
    layers: int = 32
    expert_layers: int = 0
    """Those of the layers that have experts."""

    @property
    def weights(self) -> dict[str, WeightGroup]:
        """Each part, by the name of its field."""
        return {name: getattr(self, name) for name in ("dense", "output", "experts", "tables")}

    @cached_property
    def parameters(self) -> float:
        """Of all the weights."""
        return sum(part.parameters for part in self.weights.values())

    @cached_property
    def size_bytes(self) -> float:
        """Of all the weights."""
        return sum(part.size_bytes for part in self.weights.values())

    @property
    def bits(self) -> float:
        """Of a weight, on average."""
        return 8 * self.size_bytes / self.parameters

    @property
    def active_parameters(self) -> float:
        """All but the experts that a token does not use."""
        return self.parameters - self.experts.parameters * (1 - self.expert_share)

    @property
    def kv_bytes(self) -> float:
        """What a token adds to the cache while no window is full."""
        return sum(layers.added_bytes for layers in self.attention)

    def memory_bytes(self, tokens: float) -> float:
        """The weights, and the cache for so many tokens."""
        return self.size_bytes + self.cache_bytes(tokens)

    def cache_bytes(self, tokens: float) -> float:
        """Of one sequence of so many tokens."""
        size_bytes = self.state_bytes
        for layers in self.attention:
            size_bytes += layers.added_bytes * layers.held(tokens)
        return size_bytes

    def cache_copies(self, gpus: int) -> float:
        """How many times the cache is held, as each GPU needs a whole key-value head."""
        held = sum(one.added_bytes * max(1, gpus / one.kv_heads) for one in self.attention)
        return held / self.kv_bytes if held else 1

    def one_pass(self, answering: int, context: float, prompts: Sequence[Chunk] = ()) -> Work:
        """A pass makes a token for each of some answers, and reads some new prompts.

        `context` is how many tokens those answers have in the cache, in all.
        """
        tokens = outputs = answering
        for chunk in prompts:
            tokens += chunk.tokens
            outputs += chunk.is_last
        looks = []
        for layers in self.attention:
            read = pairs = answering * layers.seen(context / answering) if answering else 0
            for chunk in prompts:
                read += layers.seen(chunk.after)
                pairs += layers.pairs(chunk.after, chunk.after + chunk.tokens)
            looks.append((layers, read, pairs))
        return self._pass(answering + len(prompts), tokens, outputs, looks)

    def decoding(self, prompt: int, tokens: int) -> Work:
        """The passes that make so many tokens after an answer's first, as the cache grows."""
        looks = []
        for layers in self.attention:
            seen = layers.pairs(prompt + 0.5, prompt + 0.5 + tokens) / (tokens or 1)
            looks.append((layers, seen, seen))
        return Work(*(count * tokens for count in self._pass(1, 1, 1, looks)))

    def _pass(self, sequences: int, tokens: int, outputs: int, looks: Sequence[_Look]) -> Work:
        """Each token picks its experts at random, and an expert is read once for all that do."""
        cache_bytes = head_bytes = attention_macs = 0.0
        for layers, read, pairs in looks:
            cache_bytes += read * layers.read_bytes
            head_bytes += read * layers.read_bytes / layers.kv_heads
            attention_macs += pairs * layers.macs
        token = self._token_macs
        output = self._output_macs
        is_mixture = self.expert_share < 1
        weight_bytes = self.dense.size_bytes + (self.output.size_bytes if outputs else 0)
        weight_bytes += self.experts.size_bytes * (1 - (1 - self.expert_share) ** tokens)
        return Work(
            passes=1,
            pass_sequences=sequences,
            pass_macs=tokens * token.total + outputs * output.total + attention_macs,
            pass_bytes=weight_bytes + cache_bytes + sequences * self.state_bytes,
            pass_tokens=tokens,
            pass_wide_macs=tokens * token.wide + outputs * output.wide,
            pass_mixture_bytes=weight_bytes * is_mixture,
            pass_attention_macs=attention_macs,
            pass_eight_bit_macs=tokens * token.eight_bit + outputs * output.eight_bit,
            pass_mixture_layers=self.expert_layers * is_mixture,
            pass_cache_bytes=cache_bytes,
            pass_head_bytes=head_bytes,
        )

    @cached_property
    def _token_macs(self) -> _Macs:
        """Each four-byte value of a state is updated and then read, which is two multiply-adds."""
        dense = _macs_of(self.dense)
        experts = _macs_of(self.experts, self.expert_share)
        return _Macs(
            total=dense.total + experts.total + self.state_bytes / 2,
            wide=dense.wide + experts.wide,
            eight_bit=dense.eight_bit + experts.eight_bit,
        )

    @cached_property
    def _output_macs(self) -> _Macs:
        return _macs_of(self.output)
