"""An ONNX graph as a chain of layers.

A layer is all that lies between two places where the graph can be cut.
"""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typing_extensions import override

from protocol.layered.graph.counting import Counted, Counter
from protocol.layered.graph.cutting import stretches
from protocol.layered.graph.inputs import made_up
from protocol.layered.graph.probing import Probed, active_nodes, probe
from protocol.layered.graph.quantised import Fusions
from protocol.layered.graph.sessions import Session
from protocol.layered.graph.whole import Graph
from protocol.layered.model import Binding, Boundary, Layer, Layered, Tensor, Tensors, total
from protocol.layered.operators import RESHAPING

__all__ = ["LayeredOnnx", "made_up", "read_bound", "read_onnx"]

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
    file_id: str
    """The same without the cuts. The first release knew a model by this alone."""
    notes: tuple[str, ...] = ()
    threads: int = 1

    @override
    def run(self, start: int, stop: int, tensors: Tensors) -> Tensors:
        return self.runner.session(start, stop, self.threads)(tensors)


def read_onnx(
    path: Path, dims: Mapping[str, int], costs: Mapping[str, float] | None
) -> LayeredOnnx:
    """As `read_bound`, for a model that needs only its dynamic dimensions bound."""
    return read_bound(path, Binding.of(dims), costs)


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
    file_id = _file_id(graph, binding)
    cuts = [[(name, *form[:3]) for name, form in cut.items()] for cut in crossing]
    return LayeredOnnx(
        file_id if _is_plain(graph, probed) else _id(f"{file_id}{cuts}".encode()),
        Boundary(graph.inputs.values()),
        tuple(layers),
        runner=Runner(graph, crossing),
        file_id=file_id,
        notes=(*counter.notes(active), *_notes(graph)),
    )


def _id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _file_id(graph: Graph, binding: Binding) -> str:
    """Machine files hold these ids, so the text that is hashed must keep its form."""
    inputs = ", ".join(
        f"{name!r}: Tensor(shape={form.shape}, dtype={form.dtype!r}, "
        f"narrowable={form.dtype == 'float32'})"
        for name, form in graph.inputs.items()
    )
    fixed = [(name, value.tolist()) for name, value in graph.fixed.items()]
    chosen = f"{fixed}{binding.outputs}" if fixed or binding.outputs else ""
    return _id(f"{{{inputs}}}{chosen}".encode() + graph.file.digests)


def _is_plain(graph: Graph, probed: Probed) -> bool:
    """Whether it is one stream of float32, which every release cuts alike and may serve alike."""
    is_float32 = all(form.dtype == "float32" for form in probed.tensors.values())
    is_standard = all(node.domain in ("", "ai.onnx") for node in graph.file.model.graph.node)
    return is_float32 and is_standard and len(graph.inputs) == 1 and not graph.file.functions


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
