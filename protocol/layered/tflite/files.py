"""A TFLite model, unpacked with the makers' schema into plain records."""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from protocol.errors import ModelError
from protocol.layered.graph.nodes import UNSENDABLE, Stored
from protocol.layered.products import Shape
from protocol.layered.tflite.bundles import model_bytes
from protocol.wire import Array

_OPERATORS = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
_TYPES = {code: name.lower() for name, code in vars(schema.TensorType).items() if name.isupper()}
_NOT_IN_NUMPY = {"int2": 0.25, "int4": 0.5, "uint4": 0.5, "bfloat16": 2}
_NOT_IN_NUMPY |= {"float8_e4m3fn": 1, "float8_e5m2": 1, "string": 0, "resource": 0, "variant": 0}
"""The bytes of one value."""
_MOST_KEPT_VALUES = 64
_FAULTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)


class TensorDef(NamedTuple):
    """A tensor, as the file states it."""

    name: str
    shape: Shape
    open_axes: tuple[int, ...]
    """Their sizes in `shape` only stand in for those of a run."""
    has_rank: bool
    """If not, it is a single number, or its shape is not stated."""
    element: str
    stored: Stored
    quantisation: tuple[float, int] | None
    value: Array | None
    """Of a small constant, which may steer a loop."""
    pruned: float = 0
    """Of a convolution's int8 weights: the share in filters or input channels that are all zero."""

    @property
    def dtype(self) -> str:
        """NumPy's name for its type."""
        return UNSENDABLE if self.element in _NOT_IN_NUMPY else self.element


class Operation(NamedTuple):
    """One use of an operator. An optional input that is absent has the index -1."""

    label: str
    is_custom: bool
    inputs: Sequence[int]
    outputs: Sequence[int]
    options: Any
    """One of the schema's tables, or a custom operator's bytes."""
    table: Any
    """The operator as the schema has it."""


class Subgraph(NamedTuple):
    """A model's main graph, or one that an operator calls."""

    slots: Sequence[TensorDef]
    operations: Sequence[Operation]
    inputs: Sequence[int]
    outputs: Sequence[int]


class SignatureDef(NamedTuple):
    """A way into a model. One with no `key` stands for the first graph of a file that has none."""

    key: str
    subgraph: int
    names: Mapping[int, str]
    """What it calls its inputs and outputs, by their indices."""


class TfliteFile:
    """One model. `title` is how a message names it, and `model` has the schema's tables."""

    def __init__(self, path: Path, member: str | None = None) -> None:
        member, self.data = model_bytes(path, member)
        self.title = f"{path} ({member})" if member else str(path)
        with self.as_damage():
            self.model = schema.ModelT.InitFromPackedBuf(self.data, 0)
            self.subgraphs = [self._subgraph(*one) for one in enumerate(self.model.subgraphs)]
            stated = map(_signature, self.model.signatureDefs or [])
            self.signatures = {one.key: one for one in stated}

    @contextmanager
    def as_damage(self) -> Iterator[None]:
        """The format has no checksum, so damage shows as parts that do not fit together."""
        try:
            yield
        except _FAULTS as error:
            raise ModelError(
                f"{self.title}: this TFLite model is damaged or cut off. Convert or copy it again."
            ) from error

    def signature(self, key: str | None) -> SignatureDef:
        """With no key, the only one."""
        if key in self.signatures:
            return self.signatures[key]
        if not key and len(self.signatures) < 2:
            return next(iter(self.signatures.values()), SignatureDef("", 0, {}))
        if not self.signatures:
            raise ModelError(f"{self.title}: it has no signatures, so name none")
        problem = f"it has no signature {key!r}" if key else "it has several signatures"
        raise ModelError(
            f"{self.title}: {problem}; name one with `signature: NAME` under `model`, or with "
            f"--signature. It has: {', '.join(self.signatures)}"
        )

    def _subgraph(self, place: int, graph: Any) -> Subgraph:
        tensors = graph.tensors or []
        slots = [self._slot(f"{place}:{index}", one, tensors) for index, one in enumerate(tensors)]
        operations = [self._operation(one) for one in graph.operators or []]
        return Subgraph(slots, operations, numbers_of(graph.inputs), numbers_of(graph.outputs))

    def _operation(self, operator: Any) -> Operation:
        code = self.model.operatorCodes[operator.opcodeIndex]
        number = max(code.builtinCode, code.deprecatedBuiltinCode)
        label = _OPERATORS.get(number, f"BUILTIN_{number}")
        options = operator.builtinOptions or operator.builtinOptions2
        is_custom = number == schema.BuiltinOperator.CUSTOM
        if is_custom:
            label = _text(code.customCode)
            start, size = operator.largeCustomOptionsOffset, operator.largeCustomOptionsSize
            options = bytes(self._bytes(operator.customOptions, start, size))
        inputs, outputs = numbers_of(operator.inputs), numbers_of(operator.outputs)
        return Operation(label, is_custom, inputs, outputs, options, operator)

    def content_of(self, buffer: Any) -> memoryview:
        """The bytes of one of the model's buffers."""
        return self._bytes(buffer.data, buffer.offset, buffer.size)

    def _bytes(self, vector: Any, offset: int, size: int) -> memoryview:
        """A large model keeps them after its flatbuffer."""
        if offset <= 1:
            return memoryview(b"" if vector is None else vector)
        if offset + size > len(self.data):
            raise ValueError("a buffer ends after the file")
        return memoryview(self.data)[offset : offset + size]

    def _slot(self, place: str, tensor: Any, tensors: Sequence[Any]) -> TensorDef:
        stated = numbers_of(tensor.shape)
        shape = tuple(map(abs, stated))
        sizes = numbers_of(tensor.shapeSignature) or stated
        element = _TYPES[tensor.type]
        width = _width(element)
        values = math.prod(shape)
        buffer = self.model.buffers[tensor.buffer] if tensor.buffer else schema.BufferT()
        data = self.content_of(buffer)
        is_dense = len(data) > 0 and tensor.sparsity is None
        if is_dense and len(data) < values * width:
            raise ValueError("weights do not fill their shape")
        value = None
        if is_dense and values <= _MOST_KEPT_VALUES and element not in _NOT_IN_NUMPY:
            value = np.frombuffer(data, element, values).reshape(shape)
        pruned = 0.0
        if is_dense and element == "int8" and len(shape) == 4:
            pruned = _pruned_share(np.frombuffer(data, element, values).reshape(shape))
        root = f"buffer {tensor.buffer}" if data else place
        if buffer.offset > 1:
            root = f"offset {buffer.offset}"
        return TensorDef(
            name=_text(tensor.name),
            shape=shape,
            open_axes=tuple(axis for axis, size in enumerate(sizes) if size < 0),
            has_rank=bool(shape or tensor.hasRank),
            element=element,
            stored=Stored(root, width + _block_bytes(tensor, tensors) / max(values, 1)),
            quantisation=_quantisation(tensor.quantization) if "int" in element else None,
            value=value,
            pruned=pruned,
        )


def _pruned_share(weights: Array) -> float:
    """Weights that are all zero only stand in for trained ones."""
    if not weights.any():
        return 0.0
    filters = weights.any(axis=(1, 2, 3))
    channels = weights.any(axis=(0, 1, 2))
    return 1 - float(np.mean(filters) * np.mean(channels))


def _width(element: str) -> float:
    return _NOT_IN_NUMPY[element] if element in _NOT_IN_NUMPY else np.dtype(element).itemsize


def _block_bytes(tensor: Any, tensors: Sequence[Any]) -> float:
    """Of the scales of weights that are quantised in blocks."""
    details = tensor.quantization and tensor.quantization.details
    if not isinstance(details, schema.BlockwiseQuantizationT):
        return 0
    scales = tensors[details.scales]
    return math.prod(numbers_of(scales.shape)) * _width(_TYPES[scales.type])


def _quantisation(stated: Any) -> tuple[float, int] | None:
    if stated is None or stated.scale is None or len(stated.scale) != 1 or not stated.scale[0]:
        return None
    return float(stated.scale[0]), sum(numbers_of(stated.zeroPoint)[:1])


def _signature(stated: Any) -> SignatureDef:
    ends = [*(stated.outputs or []), *(stated.inputs or [])]
    names = {one.tensorIndex: _text(one.name) for one in ends}
    return SignatureDef(_text(stated.signatureKey), stated.subgraphIndex, names)


def numbers_of(vector: Any) -> list[int]:
    """The file leaves out a vector that is empty."""
    return [] if vector is None else vector.tolist()


def _text(stated: bytes | None) -> str:
    return (stated or b"").decode(errors="replace")
