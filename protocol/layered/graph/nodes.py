"""The records in which each format's reader describes a graph.

Operators go by ONNX's names, and take ONNX's order of inputs, whichever format they came from.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from protocol.layered.model import Tensor
from protocol.layered.products import Shape

UNSENDABLE = "void"
"""Stands for the type of what no message can hold: text, sequences and parts of bytes."""
END_EARLIER = "end the model before that step, with `outputs: [TENSOR]` under `model` or --output"

Step = TypeVar("Step")


class Node(NamedTuple):
    """One use of an operator. An optional input that is absent has an empty name."""

    name: str
    label: str
    """What the file calls the operator, and so what the user does."""
    op_type: str
    input: Sequence[str]
    output: Sequence[str]
    attributes: Mapping[str, Any]
    domain: str = ""
    precision: str = "fp32"
    is_part: bool = False
    """Whether it does no work of its own, as a runtime fuses it with another."""
    is_joined: bool = False
    """Whether it must run on the same side as the next node."""
    share: float = 1
    """Of a recurrent layer: the share of its steps that are run."""
    pruned: float = 0
    """Of a convolution: the share of its weights in filters or channels that are all zero."""


class Stored(NamedTuple):
    """What a constant is made of."""

    root: str
    """Constants with the same root share their memory."""
    width: float
    """The bytes of one value, or 0 if that is not plain from the file."""


class Graph(NamedTuple):
    """A graph in which every shape is known."""

    title: str
    """How a message names its file."""
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    nodes: Sequence[Node]
    """Those that the outputs need and that depend on the input's values, in running order."""
    tensors: Mapping[str, Tensor]
    """The inputs, and what those nodes write. All others are constants."""
    shapes: Mapping[str, Shape]
    """Of those tensors, and of the constants that are read with them."""
    stored: Mapping[str, Stored]
    """For each of those constants."""
    names: Collection[str]
    """Of all the file's nodes and operators, needed or not."""
    functions: Collection[str] = ()
    """The operators that were replaced by the nodes inside them."""
    fused: Collection[str] = ()
    """The tensors that a runtime never writes, so that no cut may fall on them."""


def form_of(shape: Iterable[int], dtype: str) -> Tensor:
    """Any float that has values follows the transport's encoding."""
    sizes = tuple(shape)
    return Tensor(sizes, dtype, "float" in dtype and all(sizes))


def needed_steps(
    steps: Sequence[Step],
    outputs: Iterable[object],
    reads: Callable[[Step], Iterable[object]],
    writes: Callable[[Step], Collection[object]],
    given: Collection[object] = (),
) -> list[Step]:
    """Those that make the outputs from the tensors `given`. All are in running order.

    One that writes nothing is kept, as it stores state for the next run.
    """
    wanted = set(outputs)
    needed = []
    for step in reversed(steps):
        written = writes(step)
        if not written or any(one in wanted and one not in given for one in written):
            needed.append(step)
            wanted.update(reads(step))
    return needed[::-1]
