"""`model.kind: layers`: a table of each layer's work and output."""

import math

from typing_extensions import override

from profiler.models.data import data_of
from profiler.models.layered.network import NeuralNetwork
from profiler.models.setup import Deployment, Side, Use
from profiler.scenario.kinds.layered import LayersModel
from profiler.scenario.table.entries import table_notes, table_warnings
from protocol.host import Work
from protocol.layered.model import (
    Boundary,
    Layer,
    Layered,
    Operator,
    Tensor,
    in_precision,
    kernel_work,
)

_MOST_ROWS_PER_COLUMN = 6
"""A transformer's tallest matrix has about 4. The weights of a whole block come to 12."""
_ROOT_WEIGHTS_PER_WIDTH = 16
"""Of a whole network. By timm's counts it is 13 in ViT-B, 17 in LeViT and 22 in EfficientViT-L2."""

_WIDTHS = {"fp32": 1.0, "fp16": 0.5, "int8": 0.25}
"""Of a stored weight, against float32."""
_TAKEN_AS_CONVOLUTIONS = (
    "Layer times are estimated from counts, as if each layer were a convolution. "
    "Other kinds of operator have other prices: give each layer its `op`, "
    "such as conv, depthwise or dense."
)


class LayerTable(NeuralNetwork):
    """A model that is only described, so it can be priced but not run."""

    spec: LayersModel

    @override
    def counted(self, index: int) -> Layered:
        spec = self.spec
        values = spec.input_values or None
        if values is None and self.scenario.datasets:
            values = data_of(self.scenario, index).features
        packed = self.compression
        size = spec.input_bytes
        if packed and size is None and not values:
            size = packed.size
        if values is None and size is None:
            raise self.mistake(
                "input", "give the input's size, as in `input: 150 kB`, or its `input_values`"
            )
        first = _boundary(values, size)
        return Layered("0" * 16, first, _layers(spec, first), packed)

    @override
    def layer_times_s(self, side: Side, model: Layered) -> list[float | None]:
        return [getattr(entry, f"{side}_time_s") for entry in self.spec.layers]

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        deployment = super().deployed(index, use)
        entries = self.spec.layers
        deployment.notes += table_notes(entries)
        deployment.warnings += table_warnings(entries)
        has_stated_bytes = any(entry.output_bytes for entry in entries)
        if self.scenario.transport.encoding != "float32" and has_stated_bytes:
            deployment.notes.append(
                "transport.encoding does not shrink a layer's `output`; give its `values` for that."
            )
        is_counted = any(layer.on_device.kernel_macs for layer in deployment.model.layers)
        if is_counted and all(entry.dense is None and entry.op is None for entry in entries):
            deployment.notes.append(_TAKEN_AS_CONVOLUTIONS)
        return deployment

    @override
    def check_use(self, use: Use) -> None:
        if use.depth == "live":
            raise self.mistake(
                "kind",
                "a table of layers has nothing to run for real; use `run`, or an ONNX or TFLite file",
            )


def _boundary(values: int | None, size: float | None) -> Boundary:
    if size is None:
        return Boundary([Tensor((values or 0,))])
    return Boundary([Tensor((round(size),), "uint8", narrowable=False)])


def row_work(macs: float, weights: float, written: float, op: Operator) -> Work:
    """The work of one row of a table, in fp32.

    A dense row that writes too few values for one product stands for a block or a whole
    transformer. The values inside it are then estimated from its width.
    """
    work = kernel_work(macs, weights, written, op)
    if not work.kernel_dense:
        return work
    columns = written * weights / macs
    if weights > _MOST_ROWS_PER_COLUMN * columns**2:
        width = max(columns, math.sqrt(weights) / _ROOT_WEIGHTS_PER_WIDTH)
        written = macs / width
    return work._replace(kernel_dense_outputs=written)


def _held_bytes(boundary: Boundary, precision: str) -> float:
    """Values are held in the model's precision, and stated bytes as they are."""
    (tensor,) = boundary
    return tensor.size("float32") * (_WIDTHS[precision] if tensor.narrowable else 1)


def _layers(spec: LayersModel, before: Boundary) -> tuple[Layer, ...]:
    precision = spec.precision or "fp32"
    layers = []
    for number, entry in enumerate(spec.layers, 1):
        written = (entry.values or 0) if entry.activations is None else entry.activations
        op = entry.op or ("dense" if entry.dense else "conv")
        work = in_precision(row_work(entry.macs or 0, entry.weights, written, op), precision)
        memory = entry.weights * _WIDTHS[precision]
        output = _boundary(entry.values, entry.output_bytes)
        peak_bytes = _held_bytes(before, precision) + _held_bytes(output, precision)
        name = entry.name or f"layer {number}"
        layers.append(Layer(name, work, work, memory, output, peak_bytes=peak_bytes))
        before = output
    return tuple(layers)
