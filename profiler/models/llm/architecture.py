"""Puts a model's shape together from its tensors and layers, whatever file listed them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from protocol.language.shape import Attention, Shape, WeightGroup

COUNTS_CURE = "give `parameters`, `size` or `bits`, and `kv_per_token` in place of the file"
MOST_LAYERS = 1000
_CACHE_VALUE_BYTES = 2
_STATE_VALUE_BYTES = 4

Role = Literal["dense", "output", "experts", "tables"]
"""The part of a `Shape` that a tensor belongs to."""


class NotedShape(NamedTuple):
    """A shape, with what its user should know about it."""

    shape: Shape
    notes: tuple[str, ...] = ()
    size_note: str | None = None
    """If its size is a guess, the rest of a sentence that starts with "The weights"."""


class DecoderLayer(NamedTuple):
    """What matters of a layer besides its weights. One without attention has no heads."""

    heads: int = 0
    kv_heads: int = 0
    key: int = 0
    value: int = 0
    """Both are the sizes for one head."""
    window: int | None = None
    is_latent: bool = False
    """The values are a part of the keys, so only those are cached."""
    is_shared: bool = False
    """It reads the cache of an earlier layer."""
    state: int = 0
    """The values that it keeps, however long the sequence is."""
    has_experts: bool = False


def scan_state(inner: int, size: int, groups: int, kernel: int) -> int:
    """Of a Mamba or gated delta layer: a matrix, and the latest inputs of its convolution."""
    return inner * size + max(kernel - 1, 0) * (inner + 2 * groups * size)


def assemble(
    tensors: Iterable[tuple[Role, WeightGroup]], layers: Sequence[DecoderLayer], expert_share: float
) -> Shape:
    """Like layers are added up, so that a pass is quick to price."""
    parts: dict[Role, WeightGroup] = dict.fromkeys(
        ("dense", "output", "experts", "tables"), WeightGroup()
    )
    for use, (parameters, size_bytes) in tensors:
        so_far = parts[use]
        parts[use] = WeightGroup(so_far.parameters + parameters, so_far.size_bytes + size_bytes)
    alike = Counter(one._replace(has_experts=False) for one in layers if one.heads and one.kv_heads)
    return Shape(
        dense=parts["dense"],
        output=parts["output"],
        experts=parts["experts"],
        tables=parts["tables"],
        expert_share=expert_share,
        attention=tuple(_attention(layer, count) for layer, count in alike.items()),
        state_bytes=sum(layer.state for layer in layers) * _STATE_VALUE_BYTES,
        layers=len(layers),
        expert_layers=sum(layer.has_experts for layer in layers),
    )


def _attention(layer: DecoderLayer, count: int) -> Attention:
    cached = layer.key if layer.is_latent else layer.key + layer.value
    read_bytes = count * layer.kv_heads * cached * _CACHE_VALUE_BYTES
    return Attention(
        added_bytes=0 if layer.is_shared else read_bytes,
        read_bytes=read_bytes,
        macs=count * layer.heads * (layer.key + layer.value),
        kv_heads=layer.kv_heads,
        window=layer.window,
    )
