"""`model.kind: blackbox`: a model that is known only by its sizes and a measured time."""

from typing import Self

from typing_extensions import override

from devices.specs.kernels import Precision
from profiler.models.layered.measurements import TYPICAL
from profiler.models.layered.setup import LayeredSetup, compression_of
from profiler.models.setup import Signature, Use, Variant
from profiler.scenario.kinds.layered import BlackboxModel
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import Scenario
from protocol.layered.model import Boundary, Layer, Layered, Tensor, in_precision
from protocol.weights import BYTES_PER_VALUE


class BlackboxSetup(LayeredSetup):
    """It is one layer, so it runs whole on one side or the other."""

    built_in = ("device", "server")
    default_strategies = ("device", "server")

    @classmethod
    @override
    def counted(cls, scenario: Scenario, index: int) -> Layered:
        spec = _spec(scenario)
        work = in_precision(TYPICAL, spec.precision or spec.measured[0].precision or "fp32")
        weights = spec.memory_bytes / BYTES_PER_VALUE
        layer = Layer("model", work, work, weights, _bytes(spec.output_bytes))
        return Layered("0" * 16, _bytes(spec.input_bytes), (layer,), compression_of(scenario))

    @classmethod
    @override
    def stated_precision(cls, scenario: Scenario) -> Precision | None:
        return _spec(scenario).precision

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        return cls(scenario, index, "blackbox")

    @classmethod
    @override
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        if use.depth == "live":
            text = "a blackbox has nothing to run for real; use `run`, or `kind: onnx`"
            raise SettingError("model.kind", text)

    @classmethod
    def signature(cls, scenario: Scenario, index: int) -> Signature:
        """Its sizes are bytes as they are sent, which say nothing of the values."""
        return Signature()

    @classmethod
    @override
    def range_of(cls, scenario: Scenario, path: str) -> None:
        return None

    @classmethod
    @override
    def variants(cls, scenario: Scenario, index: int) -> list[Variant]:
        return []

    @classmethod
    @override
    def objective(cls, scenario: Scenario) -> None:
        return None


def _spec(scenario: Scenario) -> BlackboxModel:
    assert isinstance(scenario.model, BlackboxModel)
    return scenario.model


def _bytes(size: float) -> Boundary:
    return Boundary([Tensor((max(round(size), 1),), "uint8", narrowable=False)])
