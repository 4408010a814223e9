"""An ONNX graph as a chain of layers.

A layer is all that lies between two places where the graph can be cut.
"""

import hashlib
import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typing_extensions import override

from protocol.layered.graph.counting import Counted, Counter
from protocol.layered.graph.cutting import stretches
from protocol.layered.graph.inputs import made_up
from protocol.layered.graph.probing import active_nodes, probe
from protocol.layered.graph.quantised import Fusions
from protocol.layered.graph.sessions import Session
from protocol.layered.graph.whole import Graph
from protocol.layered.model import Binding, Boundary, Layer, Layered, Tensor, Tensors, total
from protocol.layered.operators import RESHAPING

__all__ = ["LayeredOnnx", "made_up", "read_bound"]

_KEPT_SESSIONS = 3


@dataclass(eq=False)
class Runner:
    """Runs the graph between two cuts. `crossing` has the tensors at each cut, by name."""

    graph: Graph
    crossing: list[dict[str, Tensor]]
    _sessions: dict[tuple[int, int, int], Session] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def session(self, start: int, stop: int, threads: int) -> Session:
        """The session from cut `start` to cut `stop`. The few used last are kept."""
        with self._lock:
            key = start, stop, threads
            session = self._sessions.pop(key, None)
            while len(self._sessions) >= _KEPT_SESSIONS:  # each holds its own copy of the weights
                del self._sessions[next(iter(self._sessions))]
            self._sessions[key] = session or self.graph.session(
                self.crossing[start], self.crossing[stop], threads
            )
            return self._sessions[key]


@dataclass(frozen=True, eq=False, kw_only=True)
class LayeredOnnx(Layered):
    """A layered model that can be run, in onnxruntime.

    Its `id` changes with the weights, the binding and the cuts, so two sides that share it agree on
    what every cut means.
    """

    runner: Runner
    notes: tuple[str, ...] = ()
    threads: int = 1

    @override
    def run(self, start: int, stop: int, tensors: Tensors) -> Tensors:
        return self.runner.session(start, stop, self.threads)(tensors)


def read_bound(path: Path, binding: Binding, costs: Mapping[str, float] | None) -> LayeredOnnx:
    """Read a graph, and divide it into layers.

    `costs` gives multiply-adds for each output value, by operator or by node. With `costs` None the
    model is only to be run: operators with no rule are let through, and its work means nothing.
    """
    graph = Graph(path, binding)
    active = active_nodes(graph)
    probed = probe(graph, active)
    fusions = Fusions(active)
    counter = Counter(graph, probed, costs or {}, fusions)
    if costs is not None:
        counter.check(active)
    counted = counter.counted(active)
    found = list(stretches(graph.inputs, active, probed, fusions))
    layers = [_layer(counted[one.nodes], Boundary(one.crossing.values()), fusions) for one in found]
    crossing = [dict(graph.inputs), *(one.crossing for one in found)]
    return LayeredOnnx(
        _id(graph, crossing),
        Boundary(graph.inputs.values()),
        tuple(layers),
        runner=Runner(graph, crossing),
        notes=(*counter.notes(active), *_notes(graph)),
    )


def _id(graph: Graph, crossing: Sequence[Mapping[str, Tensor]]) -> str:
    """Clients and machine files hold these ids, so what is hashed must keep its form."""
    fixed = {name: value.tolist() for name, value in graph.fixed.items()}
    cuts = [
        [(name, form.shape, form.dtype, form.narrowable) for name, form in cut.items()]
        for cut in crossing
    ]
    return hashlib.sha256(json.dumps([fixed, cuts]).encode() + graph.file.digests).hexdigest()[:16]


def _notes(graph: Graph) -> list[str]:
    notes = [
        f"The input {name} says how long a sequence is. It is priced at full length; "
        f"to give another, set `fixed: {{{name}: LENGTH}}` under `model`."
        for name, form in graph.inputs.items()
        if (form.usual or 0) > 1
    ]
    if graph.names_classes:
        notes.append("The model's classes have names. It answers with a class's place among them.")
    return notes


def _layer(nodes: Sequence[Counted], output: Boundary, fusions: Fusions) -> Layer:
    """These nodes as one layer, named after the one that does the most work."""
    work = total([one.work for one in nodes])
    weights = sum(one.weights for one in nodes)
    own = [one for one in nodes if not fusions.is_part(one.node)] or nodes
    main = max(
        own,
        key=lambda one: (
            one.work.kernel_macs + one.work.macs + one.work.values,
            one.work.kernel_outputs,
            one.node.op_type not in RESHAPING,
        ),
    )
    name = main.node.op_type
    if len(own) > 1:
        name += f" and {len(own) - 1} more"
    operators = frozenset(one.node.op_type for one in nodes)
    return Layer(name, work, work, weights, output, operators)
