"""An ONNX file, and the files beside it that hold its weights."""

import hashlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
from google.protobuf.message import DecodeError
from onnx import external_data_helper, numpy_helper

from protocol.errors import ModelError
from protocol.layered.onnx.nodes import subgraphs_of, width_of, with_inner

MAX_BYTES = 2_000_000_000
"""With its weights: the most that one protobuf message holds."""


def data_files(path: Path) -> list[Path]:
    """The files beside a model that hold its weights."""
    return _data_files(path, _parse(path))


class OnnxFile:
    """`model` has its functions written out, and all its weights dense and in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = _parse(path)
        files = [path, *_data_files(path, self.model)]
        self._check_size(sum(file.stat().st_size for file in files))
        self.digests = b"".join(map(_digest, files))
        self.functions = {function.name for function in self.model.functions}
        if self.functions:
            self._inline()
        if len(files) > 1:
            self._load_external()
        self._make_dense()

    def _check_size(self, size: float) -> None:
        if size > MAX_BYTES:
            raise ModelError(
                f"{self.path}: larger than the limit of 2 GB. Describe it with `kind: layers`."
            )

    def _inline(self) -> None:
        # onnxruntime runs a function in the model's own operator sets, whichever it names.
        versions = {one.domain: one.version for one in self.model.opset_import}
        for function in self.model.functions:
            for one in function.opset_import:
                one.version = versions.setdefault(one.domain, one.version)
        try:
            self.model = onnx.inliner.inline_local_functions(self.model)
        except (RuntimeError, ValueError, onnx.checker.ValidationError) as error:
            raise ModelError(f"{self.path}: its functions are damaged: {error}") from None

    def _load_external(self) -> None:
        for tensor in _tensors(self.model):
            for entry in _locations(tensor):
                real = (self.path.parent / entry.value).resolve()
                entry.value = real.name
                try:
                    external_data_helper.load_external_data_for_tensor(tensor, str(real.parent))
                except (OSError, ValueError, onnx.checker.ValidationError) as error:
                    raise ModelError(
                        f"{self.path}: its external data cannot be read: {error}. "
                        "Copy the model and its data again, as plain files in one folder."
                    ) from None
                tensor.data_location = onnx.TensorProto.DEFAULT
                del tensor.external_data[:]

    def _make_dense(self) -> None:
        """As onnxruntime does when it loads a model."""
        graph = self.model.graph
        stored = graph.sparse_initializer
        self._check_size(
            sum(math.prod(one.dims) * width_of(one.values.data_type) for one in stored)
        )
        for sparse in stored:
            try:
                values = numpy_helper.to_array(sparse.values)
                places = numpy_helper.to_array(sparse.indices)
                dense = np.zeros(tuple(sparse.dims), values.dtype)
                if places.ndim == 1:
                    dense.flat[places] = values
                else:
                    dense[tuple(places.T)] = values
            except (IndexError, TypeError, ValueError):
                raise ModelError(
                    f"{self.path}: damaged: the sparse weights {sparse.values.name!r} "
                    "do not fit their shape"
                ) from None
            graph.initializer.append(numpy_helper.from_array(dense, sparse.values.name))


def _parse(path: Path) -> onnx.ModelProto:
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except OSError as error:
        raise ModelError(f"{path}: cannot be read: {error.strerror}") from None
    except DecodeError:
        model = onnx.ModelProto()
    if not (model.graph.node and model.graph.output and model.opset_import):
        raise ModelError(
            f"{path}: not an ONNX model, or damaged or cut off. Export or copy it again."
        )
    return model


def _digest(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").digest()
    except OSError as error:
        raise ModelError(f"{file}: cannot be read: {error.strerror}") from None


def _tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    """Wherever they are stored: as weights or in attributes, and in branches and functions too."""
    nodes = list(with_inner(node for body in (model.graph, *model.functions) for node in body.node))
    for graph in (model.graph, *(graph for node in nodes for graph in subgraphs_of(node))):
        yield from graph.initializer
        for sparse in graph.sparse_initializer:
            yield from (sparse.values, sparse.indices)
    for node in nodes:
        for attribute in node.attribute:
            yield from (attribute.t, *attribute.tensors)


def _locations(tensor: onnx.TensorProto) -> list[onnx.StringStringEntryProto]:
    if not external_data_helper.uses_external_data(tensor):
        return []
    return [entry for entry in tensor.external_data if entry.key == "location"][-1:]


def _data_files(path: Path, model: onnx.ModelProto) -> list[Path]:
    """A model may not name just any file, since its data is sent to workers.

    In the Hugging Face cache, a model and its data are links into one other folder.
    """
    names = {entry.value for tensor in _tensors(model) for entry in _locations(tensor)}
    files = sorted({path.parent / name for name in names})
    for file in files:
        if not os.path.isfile(file):  # noqa: PTH113  (Path.is_file raises for a name too long)
            raise ModelError(
                f"{path}: its weights are in {file}, which is missing. Put that file beside it."
            )
        real = file.resolve()
        is_inside = real.is_relative_to(path.parent.resolve())
        is_linked_alike = file.is_symlink() and real.parent == path.resolve().parent
        if not (is_inside or is_linked_alike):
            raise ModelError(
                f"{path}: its weights are in {real}, outside its folder. Copy the model and its "
                "data into one folder as plain files, as `cp -L` does."
            )
    return files
