"""Parts of a TFLite model, loaded in the LiteRT interpreter.

The interpreter runs only whole files, so a part is written out as a file of its own, in memory.
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from protocol.errors import ModelError
from protocol.wire import Array

_ALIGNMENT = 64
_STDERR = 2
_STDERR_LOCK = threading.Lock()


class TfliteSession:
    """Some operators, ready to run. Calling it turns its inputs into its outputs.

    An interpreter serves one call at a time, so each thread that finds none idle loads another.
    """

    def __init__(self, content: bytes, threads: int, name: str, cure: str) -> None:
        self._content = content
        self._cure = cure
        self._threads = threads
        self._name = name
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
        return ModelError(f"{self._name}: LiteRT cannot run it: {cause}{self._cure}")


def runner(
    file_bytes: bytes,
    subgraph: int,
    inputs: Sequence[int],
    outputs: Sequence[int],
    threads: int,
    name: str = "the model",
) -> TfliteSession:
    """What it takes to get the tensors `outputs` from `inputs`. Errors call the file `name`."""
    model = copy(_unpacked(file_bytes))
    whole = model.subgraphs[subgraph]
    operators = _needed(whole, inputs, outputs)
    part = _subgraph(whole, operators, inputs, outputs)
    called = model.subgraphs[1:] if any(map(_calls_a_subgraph, operators)) else []
    model.subgraphs = [part, *called]
    model.signatureDefs = model.metadata = model.metadataBuffer = None
    return TfliteSession(_packed(model, file_bytes), threads, name, _cure_for_custom(model, part))


def _cure_for_custom(model: Any, part: Any) -> str:
    """What to add to an error, if the part has custom operators."""
    custom = [one for one in part.operators if model.operatorCodes[one.opcodeIndex].customCode]
    if not custom:
        return ""
    codes = {model.operatorCodes[one.opcodeIndex].customCode for one in custom}
    names = b", ".join(sorted(codes)).decode(errors="replace")
    read = b"".join(part.tensors[index].name or b"" for index in custom[0].inputs[:1])
    return (
        f" Its custom operators are {names}, and the interpreter lacks those that an app brings "
        "itself. Convert the model with built-in operators only, or end it before them: give the "
        f"tensor {read.decode(errors='replace')!r} in `outputs` under `model`, or with --output."
    )


@lru_cache(maxsize=2)
def _unpacked(file_bytes: bytes) -> Any:
    """It is shared, so only copies of its objects may be changed."""
    return schema.ModelT.InitFromPackedBuf(file_bytes, 0)


def _indices(vector: Any) -> list[int]:
    """The file leaves out a vector that is empty."""
    return [] if vector is None else [int(index) for index in vector]


def _needed(whole: Any, inputs: Sequence[int], outputs: Sequence[int]) -> list[Any]:
    """One with no output sets up the variables, or assigns to the one that is its first input."""
    given = set(inputs)
    wanted = set(outputs) - given
    needed = []
    for operator in reversed(whole.operators or []):
        reads = _indices(operator.inputs)
        writes = _indices(operator.outputs) or reads[:1]
        if not writes or wanted.intersection(writes):
            needed.append(operator)
            wanted |= set(reads) - given
    return needed[::-1]


def _subgraph(
    whole: Any, operators: list[Any], inputs: Sequence[int], outputs: Sequence[int]
) -> Any:
    """These operators with only their own tensors, numbered anew."""
    part = schema.SubGraphT()
    part.tensors = []
    places = {-1: -1}  # an optional input that is left out

    def renumbered(vector: Any) -> list[int]:
        for index in _indices(vector):
            if index not in places:
                places[index] = len(part.tensors)
                part.tensors.append(whole.tensors[index])
        return [places[index] for index in _indices(vector)]

    part.inputs = renumbered(inputs)
    part.outputs = renumbered(outputs)
    part.operators = [copy(operator) for operator in operators]
    for operator in part.operators:
        operator.inputs = renumbered(operator.inputs)
        operator.outputs = renumbered(operator.outputs)
        operator.intermediates = renumbered(operator.intermediates)
    return part


def _calls_a_subgraph(operator: Any) -> bool:
    tables = filter(None, (operator.builtinOptions, operator.builtinOptions2))
    return any("SubgraphInd" in field for table in tables for field in vars(table))


def _packed(model: Any, file_bytes: bytes) -> bytes:
    """The weights that it uses follow the flatbuffer, which itself can hold only 2 GB."""
    used = {tensor.buffer for graph in model.subgraphs for tensor in graph.tensors or []}
    stored = model.buffers
    model.buffers = [schema.BufferT() for _ in stored]
    weights = {index: data for index in used if len(data := _data(stored[index], file_bytes))}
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


def _data(buffer: Any, file_bytes: bytes) -> memoryview:
    if buffer.offset > 1:
        return memoryview(file_bytes)[buffer.offset : buffer.offset + buffer.size]
    return memoryview(b"" if buffer.data is None else buffer.data)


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
