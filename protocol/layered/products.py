"""The multiply-adds of each operator that has any.

Some attributes are not ONNX's, and let another format state how its tensors are laid out.
`weight_axes` puts a convolution's weights in ONNX's order, `K` is the number of inputs to each
output of a matrix product, and `matrices` counts a recurrent layer's matrices of weights.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from protocol.layered.model import Operator

Shape = tuple[int, ...]


class OperatorUse(NamedTuple):
    """One use of an operator. An optional input that is absent has the shape ()."""

    inputs: Sequence[Shape]
    outputs: Sequence[Shape]
    attributes: Mapping[str, Any]
    operator: str
    domain: str

    @property
    def written(self) -> int:
        """The values of its first output."""
        return math.prod(self.outputs[0])

    def input(self, place: int) -> Shape:
        """The shape of an input that may be absent."""
        return self.inputs[place] if place < len(self.inputs) else ()


class Product(NamedTuple):
    """One kernel of an operator. The first is the one that reads the operator's weights."""

    macs: float
    kind: Operator
    written: int | None = None
    """If it is not all the operator's outputs."""
    heads: int = 0
    """The separate pairs of matrices that it multiplies, if it reads no weights."""


def _conv(use: OperatorUse) -> list[Product]:
    weights = use.inputs[1]
    if "weight_axes" in use.attributes:
        weights = tuple(weights[axis] for axis in use.attributes["weight_axes"])
    groups = use.attributes.get("group", 1)
    is_transposed = use.operator == "ConvTranspose"
    inputs_of_group = weights[0] // groups if is_transposed else weights[1]
    kind: Operator = "conv"
    if groups > 1:
        kind = "depthwise" if inputs_of_group == 1 else "grouped"
    places = math.prod(use.inputs[0]) if is_transposed else use.written
    return [Product(places * math.prod(weights[1:]), kind)]


def _matmul(use: OperatorUse) -> list[Product]:
    axis = -1
    if use.attributes.get("transA") and len(use.inputs[0]) > 1:
        axis = 0 if use.attributes.get("transBatchA") else -2
    macs = use.written * (use.attributes.get("K") or use.inputs[0][axis])
    return [Product(macs, "dense", heads=math.prod(use.outputs[0][:-2]))]


def _recurrent(use: OperatorUse) -> list[Product]:
    matrices = use.inputs[1 : 1 + use.attributes.get("matrices", 2)]
    weights = sum(map(math.prod, matrices))
    return [Product(math.prod(use.inputs[0][:-1]) * weights, "dense")]


def _einsum(use: OperatorUse) -> list[Product]:
    """Operands are multiplied in pairs from the left, and an index is summed after its last use."""
    left, arrow, result = use.attributes["equation"].decode().replace(" ", "").partition("->")
    operands = [
        _indices(term, shape) for term, shape in zip(left.split(","), use.inputs, strict=True)
    ]
    kept = set(result) if arrow else {index for index in left if left.count(index) == 1}
    sizes = operands[0]
    macs = 0
    for place, operand in enumerate(operands[1:], 2):
        later = kept.union(*operands[place:])
        joined = {
            index: max(sizes.get(index, 0), operand.get(index, 0)) for index in sizes | operand
        }
        before = sizes
        sizes = {}
        products = 1
        for index, size in joined.items():
            is_kept = index in later or index.isdigit()
            if is_kept:
                sizes[index] = size
            if is_kept or (index in before and index in operand):
                products *= size
        macs += products
    heads = math.prod(sizes[index] for index in sizes if all(index in one for one in operands))
    return [Product(macs, "dense", heads=heads) if macs > use.written else Product(macs, "other")]


def _indices(term: str, shape: Shape) -> dict[str, int]:
    """The size of each index. Those of an ellipsis are numbered from its right."""
    before, _, after = term.partition("...")
    hidden = [str(place) for place in reversed(range(len(shape) - len(before) - len(after)))]
    return dict(zip([*before, *hidden, *after], shape, strict=True))


def _attending(queries: int, results: int, rows: int, keys: int, tokens: int) -> list[Product]:
    """Scores, then sums: `queries` and `results` count values, and `rows` tokens x heads."""
    heads = rows // max(tokens, 1)
    return [
        Product(queries * keys, "dense", rows * keys, heads),
        Product(results * keys, "dense", results, heads),
    ]


def _attention(use: OperatorUse) -> list[Product]:
    """The standard's operator takes queries, keys and values. onnxruntime's projects them too."""
    first = use.inputs[0]
    if use.domain != "com.microsoft":
        keys = use.inputs[1][-2] + _cached(use.input(4))
        rows = math.prod(first[:-1]) * (use.attributes["q_num_heads"] if len(first) == 3 else 1)
        return _attending(math.prod(first), use.written, rows, keys, first[-2])
    tokens = math.prod(first[:-1])
    width = use.inputs[1][1]
    keys = first[1] + _cached(use.input(8 if use.operator == "QAttention" else 4))
    queries = tokens * use.attributes.get("qkv_hidden_sizes", [width // 3])[0]
    projection = Product(tokens * first[-1] * width, "dense", tokens * width)
    rows = tokens * use.attributes["num_heads"]
    return [projection, *_attending(queries, use.written, rows, keys, first[1])]


def _attention_by_heads(use: OperatorUse) -> list[Product]:
    """Keys and values may be packed with the queries, and the keys may be split into heads."""
    query = use.inputs[0]
    key = use.input(1) or query
    keys = key[2] if len(key) == 4 else key[1]
    keys += _cached(use.input(3 if use.operator == "GroupQueryAttention" else 6))
    if len(use.outputs) > 1 and use.outputs[1]:
        keys = min(keys, _cached(use.outputs[1]))  # the cache may be a buffer that is written into
    queries = math.prod(query) if use.input(1) else use.written
    rows = math.prod(query[:2]) * use.attributes["num_heads"]
    return _attending(queries, use.written, rows, keys, query[1])


def _cached(past: Shape) -> int:
    return past[-2] if past else 0


def _grid_sample(use: OperatorUse) -> list[Product]:
    mode = use.attributes.get("mode", b"linear")
    taps = 1 if mode == b"nearest" else 4 if b"cubic" in mode else 2
    return [Product(use.written * taps ** (len(use.inputs[0]) - 2), "depthwise")]


def _roi_align(use: OperatorUse) -> list[Product]:
    """With no `sampling_ratio` the samples follow each box's size, and 2 x 2 are assumed."""
    samples = (use.attributes.get("sampling_ratio") or 2) ** 2
    return [Product(use.written * samples * 4, "depthwise")]


def _fourier(use: OperatorUse) -> list[Product]:
    """A radix-2 transform of N points has N/2 x log2 N complex products, each of four real ones.

    Any other length takes three transforms of twice the size or more, by Bluestein's method.
    """
    output = use.outputs[0]
    is_short_time = use.operator == "STFT"
    axis = -2 if is_short_time else use.attributes.get("axis", 1 if len(output) == 3 else -2)
    bins = output[axis]
    points = max(2 * (bins - 1) if use.attributes.get("onesided", is_short_time) else bins, 2)
    transforms = use.written / (bins * output[-1])
    return _transforms(transforms, points)


def _real_fourier(use: OperatorUse) -> list[Product]:
    """TFLite's transforms write only half their bins. RFFT2D's is over the last two axes."""
    *outer, bins = use.outputs[0]
    rows = outer.pop() if use.attributes.get("is_2d") else 1
    return _transforms(math.prod(outer), max(rows * 2 * (bins - 1), 2))


def _transforms(transforms: float, points: int) -> list[Product]:
    if points.bit_count() > 1:
        points = 1 << (2 * points - 2).bit_length()
        transforms *= 3
    return [Product(transforms * 2 * points * math.log2(points), "depthwise")]


def _scan(use: OperatorUse) -> list[Product]:
    """One operation is assumed for each value that it reads."""
    return [Product(sum(map(math.prod, use.inputs[:2])), "other")]


PRODUCTS: dict[str, Callable[[OperatorUse], list[Product]]] = {
    **dict.fromkeys(("Conv", "ConvTranspose", "DeformConv"), _conv),
    **dict.fromkeys(("Gemm", "MatMul"), _matmul),
    **dict.fromkeys(("GRU", "LSTM", "RNN"), _recurrent),
    **dict.fromkeys(("GroupQueryAttention", "MultiHeadAttention"), _attention_by_heads),
    **dict.fromkeys(("DFT", "STFT"), _fourier),
    **dict.fromkeys(("DetectionPostProcess", "Mfcc"), _scan),
    "Attention": _attention,
    "CDist": _matmul,
    "Einsum": _einsum,
    "GridSample": _grid_sample,
    "LRN": lambda use: [Product(use.written * use.attributes["size"], "other")],
    "RFFT": _real_fourier,
    "RoiAlign": _roi_align,
}
