"""Small TFLite files for tests, built with the schema's object API."""

import zipfile

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from protocol.layered.model import Binding
from protocol.layered.tflite.reader import read_bound

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU = schema.ActivationFunctionType.RELU


def read_tflite(path, costs=None, dims=None, **binding):
    return read_bound(path, Binding.of(dims or {}, **binding), costs or {})


def options(table, **fields):
    """As in `options("Conv2D", strideW=1)`."""
    return getattr(schema, f"{table}OptionsT")(**fields)


class Net:
    """One subgraph, whose tensors go by index. `Net(within=other)` adds one to the other's file."""

    def __init__(self, within=None):
        self.model = within.model if within else _empty_model()
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.index = len(self.model.subgraphs)
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape, dtype="float32", name=None, scale=None, **fields):
        """A size of -1 is left open."""
        tensor = schema.TensorT(
            shape=[abs(size) for size in shape],
            shapeSignature=list(shape) if -1 in shape else None,
            type=getattr(schema.TensorType, dtype.upper()),
            name=name or f"t{len(self.graph.tensors)}",
            hasRank=True,
            **fields,
        )
        if scale:
            tensor.quantization = schema.QuantizationParametersT(scale=[scale], zeroPoint=[0])
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, shape, dtype="float32", name=None, scale=None):
        self.graph.inputs.append(self.tensor(shape, dtype, name, scale))
        return self.graph.inputs[-1]

    def constant(self, value, dtype="float32", scale=None):
        array = np.asarray(value, dtype)
        return self.stored(array.shape, dtype, array.tobytes(), scale=scale)

    def stored(self, shape, dtype, content, **fields):
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(content, np.uint8)))
        return self.tensor(shape, dtype, buffer=len(self.model.buffers) - 1, **fields)

    def weights(self, *shape, dtype="float32", scale=None):
        drawn = np.random.default_rng(len(self.graph.tensors)).standard_normal(shape)
        return self.constant(drawn * (0.2 if "float" in dtype else 20), dtype, scale)

    def add(self, operator, inputs, shape, table=None, dtype="float32", name=None, scale=None):
        """An operator with one output, which it returns."""
        output = self.tensor(shape, dtype, name, scale)
        self.operator(operator, inputs, [output], table)
        return output

    def operator(self, name, inputs, outputs, table=None):
        """A name that the schema lacks is a custom operator's, whose `table` is bytes."""
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = schema.OperatorCodeT(min(number, 127), None, 1, number)
        operator = schema.OperatorT(len(self.model.operatorCodes), list(inputs), list(outputs))
        if number == schema.BuiltinOperator.CUSTOM:
            code.customCode = name
            operator.customOptions = list(table or b"")
        elif table is not None:
            kind = type(table).__name__.removesuffix("T")
            union = "" if hasattr(schema.BuiltinOptions, kind) else "2"
            setattr(operator, f"builtinOptions{union}", table)
            kinds = getattr(schema, f"BuiltinOptions{union}")
            setattr(operator, f"builtinOptions{union}Type", getattr(kinds, kind))
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)

    def returns(self, *outputs, signature=None):
        """A signature calls the inputs in0, in1, ..., and the outputs out0, ..."""
        self.graph.outputs = list(outputs)
        if signature:
            ends = [
                [schema.TensorMapT(f"{side}{place}", index) for place, index in enumerate(indices)]
                for side, indices in (("in", self.graph.inputs), ("out", outputs))
            ]
            self.model.signatureDefs.append(schema.SignatureDefT(*ends, signature, self.index))
        return self

    def content(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def save(self, path):
        path.write_bytes(self.content())
        return path


def _empty_model():
    buffers = [schema.BufferT()]
    return schema.ModelT(3, operatorCodes=[], subgraphs=[], buffers=buffers, signatureDefs=[])


def convolving(stride=1, table="Conv2D", **fields):
    return options(table, padding=SAME, strideW=stride, strideH=stride, **fields)


def classifier(dtype="float32", batch=1, side=16, classes=10):
    """A network that runs, from `image` to `scores`, in float32 or int8. It has a skip connection."""
    net = Net()
    scale = 0.05 if dtype == "int8" else None
    typed = {"dtype": dtype, "scale": scale}

    def weights(*shape, outputs):
        bias = net.constant(np.zeros(outputs), "int32" if scale else dtype, scale and scale * 0.01)
        return [net.weights(*shape, dtype=dtype, scale=scale and 0.01), bias]

    half = [batch, side // 2, side // 2, 8]
    x = net.input([batch, side, side, 3], name="image", **typed)
    table = convolving(2, fusedActivationFunction=RELU)
    stem = net.add("CONV_2D", [x, *weights(8, 3, 3, 3, outputs=8)], half, table, **typed)
    table = convolving(1, "DepthwiseConv2D", depthMultiplier=1)
    x = net.add("DEPTHWISE_CONV_2D", [stem, *weights(1, 3, 3, 8, outputs=8)], half, table, **typed)
    x = net.add("ADD", [stem, x], half, options("Add"), **typed)
    axes = net.constant([1, 2], "int32")
    x = net.add("MEAN", [x, axes], [batch, 8], options("Reducer"), name="pooled", **typed)
    inputs = [x, *weights(classes, 8, outputs=classes)]
    table = options("FullyConnected")
    return net.returns(
        net.add("FULLY_CONNECTED", inputs, [batch, classes], table, name="scores", **typed)
    )


def bundle(path, members):
    """A `.task` file, from each member's name and bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
