"""A TFLite file, or one model of a bundle, as a chain of layers."""

import hashlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from protocol.layered.graph.chain import GraphSource, LayeredGraph, Session, in_layers
from protocol.layered.model import Binding, Tensor
from protocol.layered.tflite.files import TfliteFile
from protocol.layered.tflite.interpreter import TfliteSession
from protocol.layered.tflite.whole import TfliteGraph


def read_bound(path: Path, binding: Binding, costs: Mapping[str, float] | None) -> LayeredGraph:
    """Read a graph, and divide it into layers. `in_layers` explains `costs`."""
    file = TfliteFile(path, binding.member)
    with file.as_damage():
        whole = TfliteGraph(file, binding)
        digest = hashlib.sha256(file.data).digest() + whole.signature.key.encode()
        source = GraphSource(path, whole.graph, partial(_load, whole), digest, whole.fixed)
        return in_layers(source, costs)


def _load(
    whole: TfliteGraph, inputs: Mapping[str, Tensor], outputs: Mapping[str, Tensor], threads: int
) -> Session:
    constants = [*whole.fixed, *_shapes_from_before(whole, inputs)]
    part = TfliteSession(
        whole.file,
        whole.signature.subgraph,
        [whole.indices[name] for name in (*inputs, *constants)],
        [whole.indices[name] for name in outputs],
        threads,
    )
    values = [whole.known[name] for name in constants]
    return lambda tensors: part([*tensors, *values])


def _shapes_from_before(whole: TfliteGraph, inputs: Mapping[str, Tensor]) -> list[str]:
    """The results of SHAPE and RANK for tensors that stay on the other side of the cut."""
    lacking = whole.graph.inputs.keys() - inputs.keys()
    shapes = []
    for operation in whole.operations:
        written = [whole.names[index] for index in operation.outputs]
        if lacking.isdisjoint(whole.names[index] for index in operation.inputs):
            continue
        if operation.label in ("RANK", "SHAPE"):
            shapes += written
        else:
            lacking.update(name for name in written if name not in inputs)
    return shapes
