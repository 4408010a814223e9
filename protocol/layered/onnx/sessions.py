"""Parts of a graph, loaded in onnxruntime."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from protocol.errors import ModelError
from protocol.layered.graph.nodes import UNSENDABLE, form_of
from protocol.layered.model import Tensor
from protocol.layered.onnx.nodes import NARROW_FLOATS, Node, dtype_of, element_of
from protocol.wire import Array

_LARGE_VALUES = 100_000
_NARROW = {dtype.name for dtype in NARROW_FLOATS.values()}
"""onnxruntime takes and gives no arrays of these, so they pass as float32, which holds them whole."""


class Runtime:
    """What the sessions of one model share."""

    def __init__(self, path: Path, model: onnx.ModelProto) -> None:
        self.path = path
        self._opsets = list(model.opset_import)
        self._ir_version = min(max(model.ir_version, 4), 10)
        self._scales = _scales_read(model.graph)
        self._large: dict[str, Array] = {}

    def load(
        self, graph: onnx.GraphProto, weights: Sequence[onnx.TensorProto], threads: int | None
    ) -> tuple[Any, list[Any]]:
        """onnxruntime's session, and the arrays that must live as long as it does."""
        part = helper.make_model(graph, opset_imports=self._opsets, ir_version=self._ir_version)
        part.graph.initializer.extend(map(self._by_reference, weights))
        large = [tensor.name for tensor in weights if tensor.name in self._large]
        arrays = [onnxruntime.OrtValue.ortvalue_from_numpy(self._large[name]) for name in large]
        options = onnxruntime.SessionOptions()
        if large:
            options.add_external_initializers(large, arrays)
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if self._cuts_a_tie(graph):
            # Alone with its product, such a weight is fused into a kernel that also rounds the
            # activations to int8. In the whole model it is not, and the answers must agree.
            options.add_session_config_entry("session.qdq_matmulnbits_accuracy_level", "1")
        if threads is None:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            # This runs each Shape as soon as it can, after which its tensor's memory is free.
            options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
            options.enable_mem_pattern = False
        try:
            session = onnxruntime.InferenceSession(
                part.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"{self.path}: onnxruntime cannot load it: {error}") from None
        return session, arrays

    def _cuts_a_tie(self, part: onnx.GraphProto) -> bool:
        """Whether the part has some, but not all, of the nodes that dequantise one weight."""
        inside = _scales_read(part)
        return any(count < self._scales[name] for name, count in inside.items())

    def _by_reference(self, tensor: onnx.TensorProto) -> onnx.TensorProto:
        """A large weight goes to the runtime as an array.

        That spares each session several copies of it.
        """
        if tensor.data_type != onnx.TensorProto.FLOAT or math.prod(tensor.dims) < _LARGE_VALUES:
            return tensor
        if tensor.name not in self._large:
            try:
                self._large[tensor.name] = numpy_helper.to_array(tensor)
            except ValueError:
                raise ModelError(
                    f"{self.path}: damaged: the weights {tensor.name!r} do not fill their shape"
                ) from None
        stub = onnx.TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
        stub.data_location = onnx.TensorProto.EXTERNAL
        stub.external_data.add(key="location", value="memory")
        return stub


class OnnxSession:
    """Some nodes, ready to run. Calling it turns its inputs into its outputs.

    An output's form is None if it is not yet known. With `threads` None the session is for one
    look, and is not optimised.
    """

    def __init__(
        self,
        runtime: Runtime,
        nodes: Sequence[Node],
        weights: Sequence[onnx.TensorProto],
        inputs: Mapping[str, Tensor],
        outputs: Mapping[str, Tensor | None],
        threads: int | None,
    ) -> None:
        self._path = runtime.path
        self._outputs = outputs
        self._fed = [_outer_name(name, form) for name, form in inputs.items()]
        fetched = [_outer_name(name, form) for name, form in outputs.items()]
        graph = helper.make_graph(nodes, "part", [], [])
        for (name, form), outer in zip(inputs.items(), self._fed, strict=True):
            element = element_of(form.dtype if outer == name else "float32")
            graph.input.append(helper.make_tensor_value_info(outer, element, form.shape))
            if outer != name:
                graph.node.append(_cast(outer, name, form.dtype))
        for name, outer in zip(outputs, fetched, strict=True):
            graph.output.append(helper.make_empty_tensor_value_info(outer))
            if outer != name and outer not in self._fed:
                graph.node.append(_cast(name, outer, "float32"))
        self._session, self._arrays = runtime.load(graph, weights, threads)

    def __call__(self, tensors: Sequence[Array]) -> list[Array]:
        """Run the graph on its input tensors, and return its outputs."""
        try:
            results = self._session.run(None, self._feed(tensors))
        except Exception as error:
            raise self._failure(error) from None
        return [
            result.astype(form.dtype) if form and form.dtype in _NARROW else result
            for result, form in zip(results, self._outputs.values(), strict=True)
        ]

    def results(self, tensors: Sequence[Array]) -> dict[str, Any]:
        """Each output as onnxruntime holds it, even if NumPy has no such type."""
        wrap = onnxruntime.OrtValue.ortvalue_from_numpy
        try:
            feed = {name: wrap(array) for name, array in self._feed(tensors).items()}
            results = self._session.run_with_ort_values(list(self._outputs), feed)
        except Exception as error:
            raise self._failure(error) from None
        return dict(zip(self._outputs, results, strict=True))

    def _feed(self, tensors: Sequence[Array]) -> dict[str, Array]:
        return {
            name: tensor.astype(np.float32) if tensor.dtype.name in _NARROW else tensor
            for name, tensor in zip(self._fed, tensors, strict=True)
        }

    def _failure(self, error: Exception) -> ModelError:
        return ModelError(f"{self._path}: onnxruntime cannot run it: {error}")


def _scales_read(graph: onnx.GraphProto) -> Counter[str]:
    return Counter(node.input[1] for node in graph.node if node.op_type == "DequantizeLinear")


def form_in(value: Any) -> Tensor:
    """The shape and type of one of `OnnxSession.results`."""
    if not value.is_tensor():
        return form_of((0,), UNSENDABLE)
    return form_of(value.shape(), dtype_of(value.element_type()))


def _outer_name(name: str, form: Tensor | None) -> str:
    return f"{name}/as-float32" if form and form.dtype in _NARROW else name


def _cast(source: str, target: str, dtype: str) -> Node:
    return helper.make_node("Cast", [source], [target], to=element_of(dtype))
