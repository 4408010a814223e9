"""`model.kind: blackbox`: a model that is known only by its sizes and a measured time."""

from typing_extensions import override

from profiler.models.layered.measurements import TYPICAL
from profiler.models.layered.network import NeuralNetwork
from profiler.models.model import Signature
from profiler.models.setup import Use
from profiler.scenario.kinds.layered import BlackboxModel
from protocol.layered.model import Boundary, Layer, Layered, in_precision
from protocol.weights import BYTES_PER_VALUE


class Blackbox(NeuralNetwork):
    """It is one layer, so it runs whole on one side or the other."""

    built_in = ("device", "server")
    default_strategies = ("device", "server")
    spec: BlackboxModel

    @override
    def counted(self, index: int) -> Layered:
        spec = self.spec
        work = in_precision(TYPICAL, spec.precision or spec.measured[0].precision or "fp32")
        weights = spec.memory_bytes / BYTES_PER_VALUE
        layer = Layer("model", work, work, weights, Boundary.of_bytes(spec.output_bytes))
        return Layered("0" * 16, Boundary.of_bytes(spec.input_bytes), (layer,), self.compression)

    @override
    def check_use(self, use: Use) -> None:
        if use.depth == "live":
            text = "a blackbox has nothing to run for real; use `run`, or an ONNX or TFLite file"
            raise self.mistake("kind", text)

    def signature(self, index: int) -> Signature:
        """Its sizes are bytes as they are sent, which say nothing of the values."""
        return Signature()
