"""Where a graph can be cut. That depends on the graph alone, and never on what its nodes cost."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from protocol.layered.graph.learners import is_learner
from protocol.layered.graph.nodes import UNSENDABLE, Graph, Node
from protocol.layered.model import Tensor
from protocol.layered.operators import EMBEDDING, LOOKUPS, RESHAPING, RULES, plain_name
from protocol.layered.products import PRODUCTS

_SMALL_CONSTANT = 16


class Stretch(NamedTuple):
    """The nodes from one cut to the next."""

    nodes: slice
    crossing: dict[str, Tensor]
    """What crosses the cut at its end, by name."""


def stretches(graph: Graph) -> Iterator[Stretch]:
    """A cut is offered wherever just one tensor of the main stream is still needed."""
    nodes = graph.nodes
    main = _Streams(graph).main()
    last_use = {name: place for place, node in enumerate(nodes) for name in node.input}
    last_use |= dict.fromkeys(graph.outputs, len(nodes))
    own = [place for place, node in enumerate(nodes) if not node.is_part]
    live = list(graph.inputs)
    start = 0
    has_worked = False
    for place, node in enumerate(nodes[: max(own, default=0)]):
        live = [name for name in (*live, *node.output) if name and last_use.get(name, -1) > place]
        is_idle = node.op_type in RESHAPING or node.is_part
        has_worked |= not (is_idle or main.isdisjoint(node.output))
        in_stream = main.intersection(live)
        if len(in_stream) != 1 or not has_worked:
            continue  # a skip connection passes here, or nothing has been done since the last cut
        if node.is_joined or in_stream.intersection(graph.fused):
            continue  # the runtime fuses what is on the two sides
        if any(graph.tensors[name].dtype == UNSENDABLE for name in live):
            continue
        crossing = {name: graph.tensors[name] for name in live}
        for name in crossing.keys() - main:
            crossing[name] = crossing[name]._replace(narrowable=False)
        yield Stretch(slice(start, place + 1), crossing)
        start = place + 1
        has_worked = False
    yield Stretch(slice(start, len(nodes)), graph.outputs)


class _Streams(NamedTuple):
    """Tells a model's main stream from what runs beside it, such as masks and positions."""

    graph: Graph

    def main(self) -> set[str]:
        """The tensors of the main stream.

        A stream starts at a float input, or where weights first meet whole-number inputs. The
        leading one feeds the most work. Another is part of it, unless it joins it again and again.
        """
        floats = [name for name, form in self.graph.inputs.items() if form.is_float and form.values]
        entries = self._entries(floats)
        reach = {name: self._reach([name]) for name in (*floats, *entries)}
        if not reach:
            return self._reach(
                [max(self.graph.inputs, key=lambda name: self.graph.inputs[name].values)]
            )
        learned = {
            name for node in self.graph.nodes if self._has_weights(node) for name in node.output
        }
        leader = max(reach, key=lambda name: self._values(reach[name] & learned))
        starts = [name for name in reach if self._joins(reach[name], reach[leader]) < 2]
        if leader in entries:
            starts += self._signal(entries[leader])
        return self._reach(starts)

    def _entries(self, floats: Sequence[str]) -> dict[str, Node]:
        """The nodes in which weights first meet whole-number inputs, by what they write."""
        started = set(floats)
        entries = {}
        for node in self.graph.nodes:
            if started.intersection(node.input):
                started.update(_carried(node))
            elif self._has_weights(node):
                started.update(_carried(node))
                entries[_carried(node)[0]] = node
        return entries

    def _signal(self, entry: Node) -> list[str]:
        """The input behind this node, if it is such as a camera's frame, and not token ids."""
        behind = [
            name for name in self.graph.inputs if self._reach([name]).intersection(entry.input)
        ]
        largest = max(behind, key=lambda name: self.graph.inputs[name].values, default=None)
        if largest is None:
            return []
        is_narrow = np.dtype(self.graph.inputs[largest].dtype).itemsize <= 2
        return [largest] if is_narrow or plain_name(entry.op_type) not in LOOKUPS else []

    def _reach(self, names: Iterable[str]) -> set[str]:
        reached = set(names)
        for node in self.graph.nodes:
            if not reached.isdisjoint(node.input):
                reached.update(_carried(node))
        return reached

    def _joins(self, stream: set[str], leading: set[str]) -> int:
        apart = stream - leading
        return sum(
            not (apart.isdisjoint(node.input) or leading.isdisjoint(node.input))
            for node in self.graph.nodes
        )

    def _has_weights(self, node: Node) -> bool:
        constants = [name for name in node.input if name and name not in self.graph.tensors]
        stored = self._values(constants)
        name = plain_name(node.op_type)
        if name in PRODUCTS:
            return stored > 0
        is_unknown = name not in RULES
        return is_learner(node) or (stored > _SMALL_CONSTANT and (name in LOOKUPS or is_unknown))

    def _values(self, names: Iterable[str]) -> int:
        return sum(math.prod(self.graph.shapes[name]) for name in names)


def _carried(node: Node) -> list[str]:
    """The outputs that carry a stream on. A fused embedding's second is made of the mask alone."""
    is_embedding = plain_name(node.op_type) == EMBEDDING
    return [
        name for place, name in enumerate(node.output) if name and (place != 1 or not is_embedding)
    ]
