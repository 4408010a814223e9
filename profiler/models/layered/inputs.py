"""Users' rows of numbers as the input tensors of a graph."""

import numpy as np

from protocol.errors import ModelError
from protocol.layered.model import Boundary, Tensor, Tensors
from protocol.wire import Array

_FAR = 0.25
"""A value is far beyond the range that a quantised input stands for at this share of its width."""
_OUTLIERS = 0.01
"""The share of the values that may be so far. They are clipped, as an app would clip them."""


def as_inputs(rows: Array, boundary: Boundary) -> list[Tensors]:
    """A row's features fill the model's inputs in order, unscaled."""
    sizes = [tensor.values for tensor in boundary]
    if rows.shape[1] != sum(sizes):
        raise ModelError(
            f"it has {rows.shape[1]:,} features, but the model's input takes {sum(sizes):,} values"
        )
    parts = np.split(rows, np.cumsum(sizes)[:-1], axis=1)
    columns = [
        quantised(part, tensor).astype(tensor.dtype).reshape(len(rows), *tensor.shape)
        for part, tensor in zip(parts, boundary, strict=True)
    ]
    return [[column[row, ...] for column in columns] for row in range(len(rows))]


def quantised(values: Array, tensor: Tensor) -> Array:
    """The integers that a quantised input takes for these values. Other inputs take them as they are.

    The values are the real numbers that a float model would take. They are the integers already if
    they have the input's own type, or if they fit that type and not the range that it stands for.
    """
    if not (tensor.quantisation and values.size) or values.dtype == tensor.dtype:
        return values
    scale, zero_point = tensor.quantisation
    limits = np.iinfo(tensor.dtype)
    low = scale * (limits.min - zero_point)
    high = scale * (limits.max - zero_point)
    margin = _FAR * (high - low)
    is_far = (values < low - margin) | (values > high + margin)
    if is_far.mean() <= _OUTLIERS:
        steps: Array = np.rint(values / scale) + zero_point
        return steps.clip(limits.min, limits.max)
    if np.array_equal(values, np.rint(values).clip(limits.min, limits.max)):
        return values
    raise ModelError(
        f"its values run from {values.min():g} to {values.max():g}, but the model's {tensor.dtype} "
        f"input stands for {low:.3g} to {high:.3g}; scale them as they were scaled in training"
    )
