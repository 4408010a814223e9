"""A graph as a chain of layers.

A layer is all that lies between two places where the graph can be cut.
"""

import hashlib
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from typing_extensions import override

from protocol.errors import ModelError
from protocol.layered.graph.counts import Counted, Counter
from protocol.layered.graph.cuts import stretches
from protocol.layered.graph.nodes import UNSENDABLE, Graph
from protocol.layered.model import Boundary, Layer, Layered, Tensor, Tensors, total
from protocol.layered.operators import RESHAPING
from protocol.wire import Array

_KEPT_SESSIONS = 3

Session = Callable[[Tensors], Tensors]
Loader = Callable[[Mapping[str, Tensor], Mapping[str, Tensor], int], Session]
"""Readies the part of a graph from some tensors to others, on so many threads."""


class GraphSource(NamedTuple):
    """What a format's reader makes of a file."""

    path: Path
    graph: Graph
    load: Loader
    digest: bytes
    fixed: Mapping[str, Array]
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class LayeredGraph(Layered):
    """A layered model that can be run, in its format's own runtime.

    Its `id` changes with the weights, the binding and the cuts, so two sides that share it agree on
    what every cut means.
    """

    source: GraphSource
    crossing: list[dict[str, Tensor]]
    """The tensors at each cut, by name."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    threads: int = 1
    _sessions: dict[tuple[int, int, int], Session] = field(default_factory=dict)
    """The few that were used last. Copies of the model share them."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @override
    def run(self, start: int, stop: int, tensors: Tensors) -> Tensors:
        key = start, stop, self.threads
        with self._lock:
            session = self._sessions.pop(key, None)
            while len(self._sessions) >= _KEPT_SESSIONS:  # each holds its own copy of the weights
                del self._sessions[next(iter(self._sessions))]
            if not session:
                session = self.source.load(self.crossing[start], self.crossing[stop], self.threads)
            self._sessions[key] = session
        return session(tensors)


def in_layers(source: GraphSource, costs: Mapping[str, float] | None) -> LayeredGraph:
    """Divide a graph into layers, and count their work.

    `costs` gives multiply-adds for each output value, by operator or by node. With `costs` None the
    model is only to be run: operators with no rule are let through, and its work means nothing.
    """
    graph = source.graph
    for name, form in graph.outputs.items():
        if form.dtype == UNSENDABLE:
            raise ModelError(
                f"{graph.title}: its output {name!r} is not a tensor of numbers, each of a byte or "
                "more; name others with `outputs: [TENSOR]` under `model`, or with --output"
            )
    counter = Counter(graph, costs or {})
    if costs is not None:
        counter.check()
    counted = counter.counted()
    found = list(stretches(graph))
    live_bytes = _live_bytes(graph)
    layers = [
        _layer(counted[one.nodes], Boundary(one.crossing.values()), max(live_bytes[one.nodes]))
        for one in found
    ]
    crossing = [dict(graph.inputs), *(one.crossing for one in found)]
    return LayeredGraph(
        _id(source, crossing),
        Boundary(graph.inputs.values()),
        tuple(layers),
        source=source,
        crossing=crossing,
        notes=(*counter.notes(), *source.notes),
        warnings=tuple(counter.warnings()),
    )


def _id(source: GraphSource, crossing: Sequence[Mapping[str, Tensor]]) -> str:
    """Clients and machine files hold these ids, so what is hashed must keep its form."""
    fixed = {name: value.tolist() for name, value in source.fixed.items()}
    cuts = [
        [(name, form.shape, form.dtype, form.narrowable) for name, form in cut.items()]
        for cut in crossing
    ]
    return hashlib.sha256(json.dumps([fixed, cuts]).encode() + source.digest).hexdigest()[:16]


def _live_bytes(graph: Graph) -> list[int]:
    """For each node, the activations that exist while it runs. A reshaping works in place."""
    last_read = {name: place for place, node in enumerate(graph.nodes) for name in node.input}
    last_read |= dict.fromkeys(graph.outputs, len(graph.nodes))
    live = dict(graph.inputs)
    sizes = []
    for place, node in enumerate(graph.nodes):
        written = {name: graph.tensors[name] for name in node.output if name}
        kept = {name: one for name, one in live.items() if last_read.get(name, 0) > place} | written
        is_in_place = node.is_part or node.op_type in RESHAPING
        held = kept if is_in_place else live | written
        # The floats around a quantised operator are never made.
        is_narrow = node.is_part or node.precision == "int8"
        sizes.append(
            sum(
                one.values if is_narrow and name in graph.fused else one.size("float32")
                for name, one in held.items()
            )
        )
        live = kept
    return sizes


def _layer(nodes: Sequence[Counted], output: Boundary, peak_bytes: int) -> Layer:
    """These nodes as one layer, named after the one that does the most work."""
    work = total([one.work for one in nodes])
    weights = sum(one.weights for one in nodes)
    own = [one for one in nodes if not one.node.is_part] or nodes
    main = max(
        own,
        key=lambda one: (
            one.work.kernel_macs + one.work.macs + one.work.values,
            one.work.kernel_outputs,
            one.node.op_type not in RESHAPING,
        ),
    )
    name = main.node.label
    if len(own) > 1:
        name += f" and {len(own) - 1} more"
    operators = frozenset(one.node.label for one in nodes)
    return Layer(name, work, work, weights, output, operators, peak_bytes)
