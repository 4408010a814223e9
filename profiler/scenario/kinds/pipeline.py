"""What a scenario may say about a pipeline of layered models."""

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field
from typing_extensions import override

from devices.specs.base import BadKey, Spec
from devices.specs.kernels import Unit
from profiler.scenario.kinds.layered import (
    BlackboxModel,
    LayeredModel,
    LayersModel,
    OnnxModel,
    TfliteModel,
)
from profiler.scenario.kinds.llm import Lengths, number_or

MOST_RUNS = 100_000
MOST_STAGES = 16
RunCount = Annotated[int, Field(ge=0, le=MOST_RUNS)]


class Runs(Lengths):
    """The number of a stage's runs can vary from one inference to the next.

    Give `median` and `p90` for a log-normal distribution, or `low` and `high` for a uniform one.
    """

    median: Annotated[int, Field(ge=1, le=MOST_RUNS)] | None = None
    """Half of the inferences have fewer runs than this."""
    p90: Annotated[int, Field(ge=1, le=MOST_RUNS)] | None = None
    """Nine in ten inferences have fewer runs than this."""
    low: RunCount = 1
    """No inference has fewer runs than this, in either distribution. It may be 0."""
    high: Annotated[int, Field(ge=1, le=MOST_RUNS)] | None = None
    """No inference has more runs than this, in either distribution."""


def _repeat(value: object) -> object:
    return value if value == "same" else number_or(value, Runs, RunCount)


Repeat = Annotated[int | Runs | Literal["same"], BeforeValidator(_repeat)]


class Stage(Spec):
    """A stage is a neural network or a blackbox. It has the keys of its `kind`, and these."""

    repeat: Repeat | None = None
    """The stage runs this many times in each inference. Give a number or a distribution. By default
    it runs once. Under `server_model`, `same` takes the last `repeat` of `model`.
    """
    takes: Literal["output", "crop", "tokens"] | None = None
    """The stage works on the `output` of the one before, on a `crop` of the pipeline's input in each
    run, or as a decoder on its own `tokens`. By default this follows from the stage's input.
    """
    unit: Unit | Literal["best"] | None = None
    """The phone runs this stage on this processor. By default it uses `device.unit`."""

    device_slowdown: ClassVar[float] = 1.0
    server_slowdown: ClassVar[float] = 1.0
    """A draw sets these on its own copy: how many times as long as its price the stage takes."""


class OnnxStage(Stage, OnnxModel):
    """A stage can be an ONNX file."""


class TfliteStage(Stage, TfliteModel):
    """A stage can be a TFLite file, or one model of a bundle."""


class LayersStage(Stage, LayersModel):
    """A stage can be a table of layers. With no size for its input, it takes the last one's output."""


class BlackboxStage(Stage, BlackboxModel):
    """A stage can be a blackbox, whose sizes and times are those of one run."""


AnyStage = OnnxStage | TfliteStage | LayersStage | BlackboxStage


class PipelineModel(LayeredModel):
    """A pipeline runs several models in turn, such as a detector and then a classifier for each crop."""

    kind: Literal["pipeline"]
    """This selects a pipeline."""
    stages: Annotated[
        tuple[Annotated[AnyStage, Field(discriminator="kind")], ...],
        Field(min_length=1, max_length=MOST_STAGES),
    ]
    """This lists the models in the order in which they run."""

    @override
    def check(self) -> None:
        if self.measured:
            raise BadKey("measured", "give each stage the time of one run, under its `measured`")
        for place, stage in enumerate(self.stages):
            if stage.cut != "best" or stage.objective:
                key = "objective" if stage.objective else "cut"
                raise BadKey(f"stages.{place}.{key}", "give this for the whole pipeline")


def parts_of(model: object) -> tuple[object, ...]:
    """The stages of a pipeline, or else the model itself."""
    return model.stages if isinstance(model, PipelineModel) else (model,)
