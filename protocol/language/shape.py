"""A language model's size, and the work of one pass through it."""

from collections.abc import Sequence
from typing import NamedTuple

from protocol.host import Work

_QUERIES_FOR_EACH_KEY = 4
"""Of grouped-query attention, where the heads are not known."""
_MOST_QUANTISED_BITS = 12


class Chunk(NamedTuple):
    """The part of a prompt that one pass reads."""

    tokens: int
    after: int = 0
    """The prompt's earlier tokens, which are in the cache."""
    is_last: bool = True


class Shape(NamedTuple):
    """All that the speed and the memory of a model depend on."""

    parameters: float
    size_bytes: float
    kv_bytes: float
    """What each token of context adds to the cache."""
    active_parameters: float | None = None
    """Those that one token uses, in a mixture of experts."""
    expert_share: float | None = None
    """The share of the experts that one token uses."""
    looked_up: float = 0
    """Parameters of which a token reads only its own row, as in an embedding that is not tied."""
    attention_macs: float | None = None
    """For one token to attend to one other, in all layers."""
    layers: int = 32

    def memory_bytes(self, tokens: float) -> float:
        """The weights, and the cache for so many tokens."""
        return self.size_bytes + self.cache_bytes(tokens)

    def cache_bytes(self, tokens: float) -> float:
        """Of one sequence of so many tokens."""
        return tokens * self.kv_bytes

    def one_pass(self, answering: int, context: float, prompts: Sequence[Chunk] = ()) -> Work:
        """A pass makes a token for each of some answers, and reads some new prompts.

        `context` is how many tokens those answers have in the cache, in all.
        """
        tokens = answering + sum(chunk.tokens for chunk in prompts)
        pairs = context + sum(one.tokens * (one.after + one.tokens / 2) for one in prompts)
        active = (self.active_parameters or self.parameters) - self.looked_up
        attention = self.attention_macs or _QUERIES_FOR_EACH_KEY * self.kv_bytes / 2
        is_wide = 8 * self.size_bytes > _MOST_QUANTISED_BITS * self.parameters
        is_mixture = (self.active_parameters or self.parameters) < self.parameters
        weight_bytes = self._weights_read(tokens)
        return Work(
            passes=1,
            pass_sequences=answering + len(prompts),
            pass_macs=tokens * active + pairs * attention,
            pass_bytes=weight_bytes + context * self.kv_bytes,
            pass_tokens=tokens,
            pass_wide_macs=tokens * active * is_wide,
            pass_mixture_bytes=weight_bytes * is_mixture,
            pass_attention_macs=pairs * attention,
        )

    def decoding(self, prompt: int, tokens: int) -> Work:
        """The passes that make so many tokens after an answer's first, as the cache grows."""
        middle = self.one_pass(1, prompt + (tokens + 1) / 2)
        return Work(*(count * tokens for count in middle))

    def _weights_read(self, tokens: float) -> float:
        """Each token picks its experts at random, and an expert is read once for all that do."""
        read = self.parameters - self.looked_up
        active = self.active_parameters or self.parameters
        if active < self.parameters:
            # Without the share, half of what a token uses is taken to be common to all.
            share = self.expert_share or active / (2 * self.parameters - active)
            experts = (self.parameters - active) / (1 - share)
            read -= experts * (1 - share) ** tokens
        return read * self.size_bytes / self.parameters
