"""Parts of a TFLite model, loaded in the LiteRT interpreter.

The interpreter runs only whole files, so a part is written out as a file of its own, in memory.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from operator import attrgetter
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from protocol.errors import ModelError
from protocol.layered.graph.nodes import needed_steps
from protocol.layered.tflite.files import Operation, TensorDef, TfliteFile, numbers_of
from protocol.wire import Array

_ALIGNMENT = 64
_STDERR = 2
_STDERR_LOCK = threading.Lock()


class TfliteSession:
    """What it takes to get the tensors `outputs` from `inputs`, which a call does.

    An interpreter serves one call at a time, so each thread that finds none idle loads another.
    """

    def __init__(
        self,
        file: TfliteFile,
        subgraph: int,
        inputs: Sequence[int],
        outputs: Sequence[int],
        threads: int,
    ) -> None:
        whole = file.subgraphs[subgraph]
        operations = needed_steps(whole.operations, outputs, attrgetter("inputs"), _writes, inputs)
        model = copy(file.model)  # the file's own tables are shared, and must stay as they are
        called = model.subgraphs[1:] if any(map(_calls_a_subgraph, operations)) else []
        part = _subgraph(model.subgraphs[subgraph].tensors, operations, inputs, outputs)
        model.subgraphs = [part, *called]
        model.signatureDefs = model.metadata = model.metadataBuffer = None
        self._content = _packed(model, file)
        self._cure = _cure_for_custom(operations, whole.slots)
        self._threads = threads
        self._title = file.title
        self._idle: list[tuple[Any, list[int], list[int]]] = []

    def __call__(self, tensors: Sequence[Array]) -> list[Array]:
        """Run it. The first call settles the sizes that the file leaves open."""
        try:
            loaded = self._idle.pop()
        except IndexError:
            loaded = self._load(tensors)
        interpreter, inputs, outputs = loaded
        try:
            # A recurrent layer would otherwise remember the request before, whoever sent it.
            interpreter.reset_all_variables()
            for index, tensor in zip(inputs, tensors, strict=True):
                interpreter.set_tensor(index, tensor)
            interpreter.invoke()
            results = [interpreter.get_tensor(index) for index in outputs]
        except (RuntimeError, ValueError) as error:
            raise self._failure(error) from None
        self._idle.append(loaded)
        return results

    def _load(self, tensors: Sequence[Array]) -> tuple[Any, list[int], list[int]]:
        try:
            with _silence():
                interpreter = Interpreter(model_content=self._content, num_threads=self._threads)
                inputs = [one["index"] for one in interpreter.get_input_details()]
                for index, tensor in zip(inputs, tensors, strict=True):
                    interpreter.resize_tensor_input(index, np.array(tensor.shape, np.int32))
                interpreter.allocate_tensors()
        except (RuntimeError, ValueError) as error:
            raise self._failure(error) from None
        return interpreter, inputs, [one["index"] for one in interpreter.get_output_details()]

    def _failure(self, error: Exception) -> ModelError:
        cause = str(error).strip().partition("\n")[0]
        return ModelError(f"{self._title}: LiteRT cannot run it: {cause}{self._cure}")


def _writes(operation: Operation) -> Sequence[int]:
    """One with no output sets up the variables, or assigns to the one that is its first input."""
    return operation.outputs or operation.inputs[:1]


def _cure_for_custom(operations: Sequence[Operation], slots: Sequence[TensorDef]) -> str:
    """What to add to an error, if there are custom operators."""
    custom = [one for one in operations if one.is_custom]
    if not custom:
        return ""
    names = ", ".join(sorted({one.label for one in custom}))
    read = "".join(slots[index].name for index in custom[0].inputs[:1])
    return (
        f" Its custom operators are {names}, and the interpreter lacks those that an app brings "
        "itself. Convert the model with built-in operators only, or end it before them: give the "
        f"tensor {read!r} in `outputs` under `model`, or with --output."
    )


def _subgraph(
    tensors: Sequence[Any],
    operations: Sequence[Operation],
    inputs: Sequence[int],
    outputs: Sequence[int],
) -> Any:
    """These operations with only their own tensors, numbered anew."""
    part = schema.SubGraphT()
    part.tensors = []
    places = {-1: -1}  # an optional input that is left out

    def renumbered(indices: Sequence[int]) -> list[int]:
        for index in indices:
            if index not in places:
                places[index] = len(part.tensors)
                part.tensors.append(tensors[index])
        return [places[index] for index in indices]

    part.inputs = renumbered(inputs)
    part.outputs = renumbered(outputs)
    part.operators = [copy(operation.table) for operation in operations]
    for operator in part.operators:
        operator.inputs = renumbered(numbers_of(operator.inputs))
        operator.outputs = renumbered(numbers_of(operator.outputs))
        operator.intermediates = renumbered(numbers_of(operator.intermediates))
    return part


def _calls_a_subgraph(operation: Operation) -> bool:
    return any("SubgraphInd" in field for field in getattr(operation.options, "__dict__", ()))


def _packed(model: Any, file: TfliteFile) -> bytes:
    """The weights that it uses follow the flatbuffer, which itself can hold only 2 GB."""
    used = {tensor.buffer for graph in model.subgraphs for tensor in graph.tensors or []}
    stored = model.buffers
    model.buffers = [schema.BufferT() for _ in stored]
    weights = {index: data for index in used if len(data := file.content_of(stored[index]))}
    for index, data in weights.items():
        model.buffers[index].offset = model.buffers[index].size = len(data)
    head_bytes = end = _aligned(len(_flatbuffer(model)))
    tail: list[memoryview | bytes] = []
    for index, data in weights.items():
        model.buffers[index].offset = end
        end += _aligned(len(data))
        tail += [data, bytes(_aligned(len(data)) - len(data))]
    # XNNPACK may read a little past the end of the last.
    return b"".join([_flatbuffer(model).ljust(head_bytes, b"\0"), *tail, bytes(_ALIGNMENT)])


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _flatbuffer(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _silence() -> Iterator[None]:
    """LiteRT announces its delegates on standard error, and has no setting that stops it."""
    with _STDERR_LOCK, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        kept = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(kept, _STDERR)
            os.close(kept)
