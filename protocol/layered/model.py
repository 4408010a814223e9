"""A layered model as strategies see it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from protocol import wire
from protocol.errors import BadMessage, ModelError
from protocol.host import Work
from protocol.wire import Array, Element

Tensors = Sequence[Array]
Operator = Literal["conv", "depthwise", "grouped", "dense", "pool", "other"]
"""The kinds of operator, whose multiply-adds have different prices."""


class Tensor(NamedTuple):
    """One of the things that cross a cut.

    Only a `narrowable` one follows the transport's encoding.
    """

    shape: tuple[int, ...]
    dtype: str = "float32"
    narrowable: bool = True
    usual: int | None = None
    """Of an input that must not be made up at random, such as a length: the value to give it."""
    quantisation: tuple[float, int] | None = None
    """The scale and the zero point of integers that stand for real numbers, if the file says."""

    @property
    def values(self) -> int:
        """How many numbers it holds."""
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        """Whether it holds floating-point numbers, of any width."""
        return "float" in self.dtype

    def is_narrowed(self, element: Element) -> bool:
        """Whether this encoding has fewer bytes for a value than the tensor's own type."""
        if not self.narrowable or element == "float32":
            return False
        return np.dtype(element).itemsize < np.dtype(self.dtype).itemsize

    def _is_coded(self, element: Element) -> bool:
        return self.is_narrowed(element) or (self.narrowable and self.dtype == "float32")

    def size(self, element: Element) -> int:
        """Its bytes on the wire."""
        if self._is_coded(element):
            return wire.body_size(element, self.values)
        return self.values * np.dtype(self.dtype).itemsize

    def encode(self, tensor: Array, element: Element) -> bytes:
        """Its values, as bytes on the wire."""
        if self._is_coded(element):
            return wire.encode_values(tensor.ravel().astype(np.float32, copy=False), element)
        return tensor.tobytes()

    def decode(self, data: bytes, element: Element) -> Array:
        """Its values in one row, from its bytes on the wire."""
        if self._is_coded(element):
            return wire.decode_values(data, element)
        return np.frombuffer(data, self.dtype)


class Boundary(tuple[Tensor, ...]):
    """All that crosses a cut, as one string of bytes."""

    @classmethod
    def of_bytes(cls, size: float) -> Self:
        """So many bytes, which no encoding changes."""
        return cls([Tensor((max(round(size), 1),), "uint8", narrowable=False)])

    @property
    def values(self) -> int:
        """How many numbers it holds."""
        return sum(tensor.values for tensor in self)

    def size(self, element: Element) -> int:
        """Its bytes on the wire."""
        return sum(tensor.size(element) for tensor in self)

    def work(self, element: Element) -> Work:
        """What it takes to pack it, or to unpack it."""
        narrowed = sum(tensor.values for tensor in self if tensor.is_narrowed(element))
        return Work(values=self.size(element) / 4, converted=narrowed)

    def real(self, tensors: Tensors) -> Tensors:
        """The tensors, with the quantised ones turned into the numbers that they stand for."""
        found = list(tensors)
        for place, spec in enumerate(self):
            if spec.quantisation:
                scale, zero_point = spec.quantisation
                found[place] = (found[place].astype(np.float64) - zero_point) * scale
        return found

    def pack(self, tensors: Tensors, element: Element) -> Array:
        """The tensors' bytes, one after another."""
        parts = []
        for spec, tensor in zip(self, tensors, strict=True):
            if tensor.shape != spec.shape:
                raise ModelError(
                    f"a tensor at the cut has the shape {tensor.shape}, "
                    f"where {spec.shape} was inferred"
                )
            parts.append(spec.encode(tensor, element))
        return np.frombuffer(b"".join(parts), np.uint8)

    def unpack(self, data: Array, element: Element) -> Tensors:
        """The tensors that `pack` was given. A NaN among them raises `BadMessage`."""
        tensors = []
        start = 0
        for spec in self:
            end = start + spec.size(element)
            part = data[start:end].tobytes()
            start = end
            values = spec.decode(part, element)
            if spec.is_float and np.isnan(values).any():
                raise BadMessage("the message holds NaN", "not_finite")
            tensors.append(values.astype(spec.dtype, copy=False).reshape(spec.shape))
        return tensors


class Layer(NamedTuple):
    """What lies between two neighbouring cuts, and its work on either side."""

    name: str
    on_device: Work
    on_server: Work
    weights: float
    """The memory that it adds, in float32 values."""
    output: Boundary
    operators: frozenset[str] = frozenset()
    """The operators in it, as its file names them."""
    peak_bytes: float = 0
    """The most that its activations take at once. Zero means its input and its output."""


class Binding(NamedTuple):
    """What a user settles about a graph. The two sides of a cut must have the same."""

    dims: tuple[tuple[str, int], ...] = ()
    fixed: tuple[tuple[str, object], ...] = ()
    """Inputs that become constants, each with a number or nested tuples of numbers."""
    outputs: tuple[str, ...] = ()
    """The tensors that make the answer, if they are not the graph's own outputs."""
    member: str | None = None
    """Which model of a bundle is meant."""
    signature: str | None = None
    """Which of a TFLite model's signatures is meant."""

    @classmethod
    def of(
        cls,
        dims: Mapping[str, int],
        fixed: Mapping[str, object] | None = None,
        outputs: Sequence[str] = (),
        member: str | None = None,
        signature: str | None = None,
    ) -> "Binding":
        """From settings as a user gives them."""
        values = [(name, _frozen(value)) for name, value in sorted((fixed or {}).items())]
        return cls(tuple(dims.items()), tuple(values), tuple(outputs), member, signature)


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


class Compression(NamedTuple):
    """The input as it is sent when no layer runs on the device, such as a JPEG."""

    size: int
    encode_s: float
    decode_s: float


class Head(NamedTuple):
    """The layers before a cut, as the device runs them."""

    work: Work
    weights: float
    largest_bytes: int
    """Of all that passes between them, the input and their output included."""
    peak_bytes: float
    """The most that their activations take at once."""


@dataclass(frozen=True, eq=False)
class Layered:
    """Cut k leaves the first k layers on the device. This base class can be priced but not run."""

    id: str
    input: Boundary
    layers: tuple[Layer, ...]
    compression: Compression | None = None
    reloads: bool = False
    """Whether the device loads its layers anew for each inference."""
    reply: Boundary | None = None
    """What the server sends back, if that is not the last layer's output. It can only be priced."""
    is_load_timed: bool = False
    """Whether the device's time to prepare it was measured."""

    def boundary(self, cut: int) -> Boundary:
        """What crosses this cut."""
        return self.layers[cut - 1].output if cut else self.input

    @property
    def output(self) -> Boundary:
        """What its last layer gives."""
        return self.boundary(len(self.layers))

    @cached_property
    def heads(self) -> list[Head]:
        """One for each cut."""
        input_bytes = self.input.size("float32")
        heads = [Head(Work(), 0, input_bytes, 0)]
        for layer in self.layers:
            before = heads[-1]
            work = total([before.work, layer.on_device])
            output_bytes = layer.output.size("float32")
            largest_bytes = max(before.largest_bytes, output_bytes)
            peak_bytes = max(before.peak_bytes, layer.peak_bytes or input_bytes + output_bytes)
            heads.append(Head(work, before.weights + layer.weights, largest_bytes, peak_bytes))
            input_bytes = output_bytes
        return heads

    @cached_property
    def tails(self) -> list[Work]:
        """The server's work at each cut."""
        tails = [Work()]
        for layer in reversed(self.layers):
            tails.append(total([layer.on_server, tails[-1]]))
        return tails[::-1]

    def run(self, start: int, stop: int, tensors: Tensors) -> Tensors:
        """From what crosses cut `start` to what crosses cut `stop`."""
        raise ModelError("a table of layers has nothing to run")


def total(works: Sequence[Work]) -> Work:
    """The sum of several pieces of work."""
    return Work(*map(sum, zip(*works, strict=True)))


def scaled(work: Work, factor: float) -> Work:
    """With each count multiplied."""
    return Work(*[count * factor for count in work])


def repeated(work: Work, times: float) -> Work:
    """The same work so many times, each with a call of its own to the runtime."""
    if times == 1:
        return work
    calls = times if work.kernel_macs or work.kernel_weights or work.kernel_outputs else 0
    return scaled(work, times)._replace(kernel_calls=calls)


def kernel_work(macs: float, weights: float, outputs: float, op: Operator = "conv") -> Work:
    """The work of one operator, in fp32."""
    # A matrix times one vector waits for its weights, and pays for those. Only more uses are dense.
    return Work(
        kernel_macs=macs,
        kernel_weights=weights,
        kernel_outputs=outputs,
        kernel_dense=max(macs - weights, 0) if op == "dense" else 0,
        kernel_streamed=macs if op == "dense" and macs <= weights else 0,
        kernel_depthwise=macs if op == "depthwise" else 0,
        kernel_grouped=macs if op == "grouped" else 0,
    )


def loading_work(size: float, *, is_timed: bool = False) -> Work:
    """Reading so many bytes of weights, and readying them for the unit that will run them.

    A preparation that was timed includes the read.
    """
    return Work(read_bytes=0 if is_timed else size, preparations=1, prepared_bytes=size)


def timed_work(seconds: float, precision: str = "fp32") -> Work:
    """Kernels that are known by their time."""
    return in_precision(Work(seconds=seconds, kernel_seconds=seconds), precision)


def in_precision(work: Work, precision: str) -> Work:
    """The same kernels, all in fp32, fp16 or int8."""
    whole = work.kernel_macs + work.kernel_seconds
    return work._replace(
        kernel_fp16=whole if precision == "fp16" else 0,
        kernel_int8=whole if precision == "int8" else 0,
    )
