"""What a scenario may say about a layered model."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationInfo,
    field_validator,
)
from typing_extensions import override

from devices import catalogue
from devices.specs.base import BadKey, Count, File, Spec, path_of
from devices.specs.kernels import Precision, Unit
from devices.specs.units import PositiveTime, Size, Time
from profiler.scenario.kinds.sklearn import NOT_UNPICKLED, PICKLES
from profiler.scenario.table.entries import LayerEntry, table_rows

MAX_LAYERS = 2000
GraphKind = Literal["onnx", "tflite"]
_GRAPH_KINDS: dict[str, GraphKind] = {
    ".onnx": "onnx",
    ".tflite": "tflite",
    ".lite": "tflite",
    ".task": "tflite",
}


def _cut(value: object) -> object:
    if value != "best" and not (str(value).removesuffix(".0").isdecimal() and len(str(value)) < 10):
        raise ValueError(
            f"{value!r} is not a cut; give the number of layers on the device, or `best`"
        )
    return value


class Compressed(Spec):
    """The input can be sent compressed, as a JPEG for example, when no layer runs on the phone.

    These figures are yours. Nothing is really compressed, so the results have no accuracy.
    """

    size_bytes: Size
    """The compressed input has this size."""
    encode_s: Time = 0
    """The phone takes this long to compress it."""
    decode_s: Time = 0
    """The server takes this long to decompress it."""


def _machine_name(value: object) -> object:
    """A file's name becomes its whole path, so that the scenario runs from anywhere."""
    if not isinstance(value, str) or value in catalogue.entries("machines"):
        return value
    path = path_of(value)
    return str(path.absolute()) if os.path.isfile(path) else value  # noqa: PTH113


class Measurement(Spec):
    """A measurement gives the time of the whole model on one machine, warm and at its top clock."""

    device: Annotated[str, BeforeValidator(_machine_name)]
    """The time was measured on this machine. Give a catalogue name or a machine file. It may be the
    server.
    """
    unit: Unit = "cpu"
    """The model ran on this processor."""
    precision: Precision | None = None
    """The model ran in this precision. By default it is the model's own."""
    threads: Count = 1
    """The model ran on this many CPU threads."""
    latency_s: PositiveTime
    """One inference took this long on average."""
    load_s: Time | None = None
    """The runtime took this long to load and prepare the model. It replaces the phone's `storage`
    and `loading` in a cold start.
    """
    first_inference_s: Time | None = None
    """The first inference after the load took this long. What it took beyond `latency` counts as
    part of the cold start.
    """
    spread: tuple[PositiveFloat, ...] = ()
    """This lists the times of single runs, in any unit, and simulated inferences then vary as they
    do. Only the ratios between them count.
    """
    layers_s: tuple[Time, ...] = ()
    """This lists a time for each layer. `latency` is divided among the layers in these proportions.
    """

    @override
    def check(self) -> None:
        if self.layers_s and not any(self.layers_s):
            raise BadKey("layers", "at least one must take some time")
        if self.first_inference_s is not None and self.load_s is None:
            raise BadKey("first_inference", "give the time of the `load` before it too")

    @property
    def cold_start_s(self) -> float | None:
        """How much later than a warm answer the first one comes."""
        if self.load_s is None:
            return None
        return self.load_s + max((self.first_inference_s or 0) - self.latency_s, 0)

    @property
    def setting(self) -> tuple[str, Unit, Precision | None, int]:
        """The same for entries that were measured in the same way."""
        return self.device, self.unit, self.precision, self.threads if self.unit == "cpu" else 1


class LayeredModel(Spec):
    """A model that can be cut between any two of its layers."""

    name: str | None = None
    """Results that have no dataset show the model under this name."""
    cut: Annotated[NonNegativeInt | Literal["best"], BeforeValidator(_cut)] = "best"
    """The strategy `split` runs this many layers on the phone, and the rest on the server. `best`
    tries every cut and takes the best for `objective`.
    """
    objective: Literal["latency", "energy"] | None = None
    """`cut: best` and `unit: best` minimise this. By default both minimise latency, except that with a
    budget the cut follows `prefer`. A cut that meets `require` goes before one that does not.
    """
    measured: tuple[Measurement, ...] = ()
    """This lists times that you have measured. On the machine that it names, a time replaces
    Splitwatt's estimate. For any other machine it is scaled.
    """
    compressed: Compressed | None = None
    """This describes the compressed input that the phone sends when it runs no layer itself."""
    weights: Literal["resident", "reload"] = "resident"
    """With `resident`, the phone keeps its layers in memory. With `reload`, it reads and prepares
    them for each inference.
    """


class LayersModel(LayeredModel):
    """A neural network can be described by a table of its layers, and cut between any two of them."""

    kind: Literal["layers"]
    """This selects a table of layers."""
    precision: Precision | None = None
    """The model runs in this precision. By default it runs in the widest floating-point precision
    that the processor has.
    """
    input_values: Annotated[int, Field(ge=1, le=10**10)] | None = None
    """The input has this many values, which are sent in `transport.encoding`. With neither this key
    nor `input`, it has as many as the dataset has features.
    """
    input_bytes: Size | None = None
    """The input has this size when it is sent, whatever the encoding."""
    layers: Annotated[
        tuple[LayerEntry, ...],
        Field(min_length=1, max_length=MAX_LAYERS),
        BeforeValidator(table_rows),
    ]
    """This lists the layers in order. You can also give the path of a CSV file whose columns are
    the keys of a layer.
    """


class BlackboxModel(LayeredModel):
    """A blackbox is a model known only by its sizes and by the times that you have measured.

    It needs at least one entry under `measured`, and it cannot be cut.
    """

    kind: Literal["blackbox"]
    """This selects a blackbox."""
    precision: Precision | None = None
    """The model runs in this precision. By default it is the precision of the first measurement."""
    input_bytes: Size
    """The phone sends an input of this size."""
    output_bytes: Size
    """The server sends back an output of this size."""
    memory_bytes: Size = 0
    """The weights have this size. It sets the time to load them, and whether they fit in the phone.
    """

    @override
    def check(self) -> None:
        if not self.measured:
            raise BadKey(
                "measured", "a blackbox needs one time, as in [{device: pixel4, latency: 41 ms}]"
            )


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def graph_kind(file: str | Path) -> GraphKind | None:
    """`onnx` or `tflite`, if the file is named as one of those."""
    return _GRAPH_KINDS.get(Path(file).suffix.lower())


class GraphModel(LayeredModel):
    """A model whose file holds a graph of operators."""

    kind: str
    file: File
    """The model is read from this file. An ONNX file's external data must lie in the same folder, or
    both must be links into one folder, as in the Hugging Face cache.
    """
    dims: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """This gives a size to each dynamic dimension of the inputs, as in `{batch_size: 1}`. A
    dimension with no name goes by its input and axis, as in `'x[0]': 1`.
    """
    fixed: dict[str, bool | int | float | tuple[int | float, ...]] = Field(default_factory=dict)
    """This gives values to inputs that are settings, as in `{photo_size: [480, 640]}`. One number
    fills a whole input. These inputs are not sent.
    """
    outputs: Annotated[tuple[str, ...], BeforeValidator(_one_or_more)] = ()
    """These tensors make up the answer, as in `[logits]`, and work that they do not need is left
    out. By default the answer is all the outputs of the graph.
    """
    reply_bytes: Size | None = None
    """The server's reply has this size. Give it if your server reduces the outputs to something
    smaller. The results then have no accuracy.
    """
    operators: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    """This gives the multiply-adds for each output value of an operator or a named node, as in
    `{Det: 9}`. It supplies a cost rule that Splitwatt lacks, or replaces one.
    """

    @field_validator("file")
    @classmethod
    def _of_this_kind(cls, file: Path, info: ValidationInfo) -> Path:
        if file.suffix.lower() in PICKLES:
            raise ValueError(NOT_UNPICKLED)
        if graph_kind(file) not in (None, info.data.get("kind")):
            raise ValueError(f"{file.name} is of another format; write `kind: {graph_kind(file)}`")
        return file


class OnnxModel(GraphModel):
    """A neural network can be read from an ONNX file, and then also run for real.

    The file states its own precision.
    """

    kind: Literal["onnx"]
    """This selects an ONNX file."""


class TfliteModel(GraphModel):
    """A neural network can be read from a TFLite file, or from a MediaPipe `.task` bundle of them,
    and then also run for real.

    The file states its own precision.
    """

    kind: Literal["tflite"]
    """This selects a TFLite file or a bundle."""
    member: str | None = None
    """This names one model of a bundle that has several, as in `hand_detector.tflite`."""
    signature: str | None = None
    """This names the signature to run, in a file that has several, as in `decode`."""
