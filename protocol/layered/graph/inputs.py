"""A graph's inputs: their sizes, the values that the user fixes, and values made up for them."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from protocol.errors import ModelError
from protocol.layered.graph.nodes import UNSENDABLE, form_of
from protocol.layered.model import Tensor, Tensors
from protocol.wire import Array

MAX_INPUT_VALUES = 200_000_000


class StatedInput(NamedTuple):
    """One input, as its file states it. An open axis goes by the name that `dims` has for it."""

    name: str
    axes: Sequence[int | str]
    dtype: str


def made_up(forms: Sequence[Tensor], rng: np.random.Generator) -> Tensors:
    """An input of the right form.

    Whole numbers are ones and some zeros, which suits token ids and masks alike.
    """
    tensors = []
    for form in forms:
        drawn = rng.random(form.shape)
        if form.usual is not None:
            tensors.append(np.full(form.shape, form.usual, form.dtype))
        else:
            tensors.append(np.asarray(drawn if form.is_float else drawn < 0.8, form.dtype))
    return tensors


def bound(path: str, inputs: Sequence[StatedInput], dims: Mapping[str, int]) -> dict[str, Tensor]:
    """A dynamic dimension goes by its own name, or by INPUT[AXIS] if it has none."""
    forms = {}
    dynamic = []
    for item in inputs:
        if item.dtype == UNSENDABLE:
            raise ModelError(
                f"{path}: the input {item.name!r} is not a tensor of numbers, each of a byte or "
                "more; export the model from after the step that reads it"
            )
        dynamic += [axis for axis in item.axes if isinstance(axis, str)]
        shape = [dims.get(axis, 0) if isinstance(axis, str) else axis for axis in item.axes]
        forms[item.name] = form_of(shape, item.dtype)
    unbound = [name for name in dict.fromkeys(dynamic) if name not in dims]
    if unbound:
        example = ", ".join(f"{name!r}: 1" if "[" in name else f"{name}: 1" for name in unbound)
        cure = f"give each a size: `dims: {{{example}}}` under `model`, or --dim NAME=SIZE"
        raise ModelError(f"{path}: the dimensions {', '.join(unbound)} are not bound; {cure}")
    unknown = dims.keys() - set(dynamic)
    if unknown:
        known = ", ".join(dict.fromkeys(dynamic)) or "none"
        raise ModelError(f"{path}: it has no dynamic dimension {min(unknown)!r}; it has: {known}")
    values = sum(form.values for form in forms.values())
    if values > MAX_INPUT_VALUES:
        raise ModelError(
            f"{path}: the input has more than {MAX_INPUT_VALUES:,} values; bind smaller dimensions"
        )
    if forms and not values:
        raise ModelError(f"{path}: with these dimensions its input is empty; only a cache may be 0")
    return forms


def fixed_value(path: str, name: str, value: object, inputs: Mapping[str, Tensor]) -> Array:
    """The user's value for an input, in its shape and type. One number fills it."""
    if name not in inputs:
        raise ModelError(f"{path}: it has no input {name!r} to fix; it has: {', '.join(inputs)}")
    form = inputs[name]
    try:
        given = np.asarray(value, np.float64)
        shaped = np.full(form.shape, given.item()) if given.size == 1 else given.reshape(form.shape)
        with np.errstate(all="ignore"):
            typed = shaped.astype(form.dtype)
        is_kept = np.isfinite(typed).all() if form.is_float else np.array_equal(typed, shaped)
    except (OverflowError, TypeError, ValueError):
        is_kept = False
    if not is_kept:
        raise ModelError(
            f"{path}: its input {name!r} cannot be fixed at {reprlib.repr(value)}; "
            f"give one {form.dtype}, or a list that fills the shape {list(form.shape)}"
        )
    return typed
