"""What `init` is asked, and what it makes of a file."""

from pathlib import Path
from typing import Literal, NamedTuple

from profiler.scenario.documents import Tree
from protocol.layered.model import Binding

Kind = Literal["onnx", "tflite", "layers", "llm", "log", "dataset"]
GRAPHS = ("onnx", "tflite")
CALLED = {
    "onnx": "an ONNX model",
    "tflite": "a TFLite model",
    "layers": "a table of layers",
    "llm": "a language model",
    "log": "a benchmark's log",
    "dataset": "a dataset",
}
"""What sentences call each kind of source."""


class InitRequest(NamedTuple):
    """The arguments of `init`. None stands for a flag that was not given."""

    source: str
    """A path, or the name of a dataset or of a well-known language model."""
    out: Path
    device: str | None = None
    link: str | None = None
    label: str | None = None
    model: str | None = None
    """Which to take from a log of several."""
    binding: Binding = Binding()
    more: tuple[str, ...] = ()
    """The files that were given after the source."""
    repeat: str | None = None
    """How many times a pipeline's last stage runs: a number or a range."""


class InitSource(NamedTuple):
    """What a request's source turned out to be."""

    kind: Kind
    path: Path
    is_file: bool = True
    """Otherwise the path is only a name that Splitwatt knows."""
    member: str | None = None
    """Which model of a bundle it is."""

    @property
    def name(self) -> str:
        """What sentences call it."""
        return self.path.name


class Draft(NamedTuple):
    """A scenario that has not been checked or written yet."""

    read: str
    """A sentence that says what was found."""
    assumed: list[str]
    """Sentences about what the source does not say."""
    settings: Tree
    command: Literal["decide", "predict", "run"]
    """The one that gives the best first answer."""
