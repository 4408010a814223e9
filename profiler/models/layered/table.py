"""`model.kind: layers`: a table of each layer's work and output."""

import math
from typing import Self

from typing_extensions import override

from devices.specs.kernels import Precision
from profiler.models.data import data_of
from profiler.models.layered.placing import Side
from profiler.models.layered.setup import LayeredSetup, compression_of
from profiler.models.setup import Use
from profiler.scenario.kinds.layered import LayersModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from profiler.scenario.table.entries import table_notes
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


class TableSetup(LayeredSetup):
    """A model that is only described, so it can be priced but not run."""

    @classmethod
    @override
    def counted(cls, scenario: Scenario, index: int) -> Layered:
        spec = _spec(scenario)
        values = spec.input_values or None
        if values is None and scenario.datasets:
            values = data_of(scenario, index).features
        packed = compression_of(scenario)
        size = spec.input_bytes
        if packed and size is None and not values:
            size = packed.size
        if values is None and size is None:
            raise SettingError(
                "model.input", "give the input's size, as in `input: 150 kB`, or its `input_values`"
            )
        return Layered("0" * 16, _boundary(values, size), _layers(spec), packed)

    @classmethod
    @override
    def stated_precision(cls, scenario: Scenario) -> Precision | None:
        return _spec(scenario).precision

    @classmethod
    @override
    def layer_times_s(cls, scenario: Scenario, side: Side, model: Layered) -> list[float | None]:
        return [getattr(entry, f"{side}_time_s") for entry in _spec(scenario).layers]

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        setup = cls(scenario, index, "layers")
        entries = _spec(scenario).layers
        setup.notes += table_notes(entries)
        has_stated_bytes = any(entry.output_bytes for entry in entries)
        if scenario.transport.encoding != "float32" and has_stated_bytes:
            setup.notes.append(
                "transport.encoding does not shrink a layer's `output`; give its `values` for that."
            )
        is_counted = any(layer.on_device.kernel_macs for layer in setup.model.layers)
        if is_counted and all(entry.dense is None and entry.op is None for entry in entries):
            setup.notes.append(_TAKEN_AS_CONVOLUTIONS)
        return setup

    @classmethod
    @override
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        if use.depth == "live":
            raise SettingError(
                "model.kind",
                "a table of layers has nothing to run for real; use `run`, or `kind: onnx`",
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


def _layers(spec: LayersModel) -> tuple[Layer, ...]:
    precision = spec.precision or "fp32"
    layers = []
    for number, entry in enumerate(spec.layers, 1):
        written = (entry.values or 0) if entry.activations is None else entry.activations
        op = entry.op or ("dense" if entry.dense else "conv")
        work = in_precision(row_work(entry.macs or 0, entry.weights, written, op), precision)
        memory = entry.weights * _WIDTHS[precision]
        output = _boundary(entry.values, entry.output_bytes)
        layers.append(Layer(entry.name or f"layer {number}", work, work, memory, output))
    return tuple(layers)


def _spec(scenario: Scenario) -> LayersModel:
    assert isinstance(scenario.model, LayersModel)
    return scenario.model
