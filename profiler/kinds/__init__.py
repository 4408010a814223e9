"""The kinds of model. Each turns a scenario into jobs, and the modes run any job in the same way."""

from profiler.kinds.elm import ElmJob
from profiler.kinds.exchange import ExchangeJob
from profiler.kinds.job import Job
from profiler.kinds.onnx import OnnxJob
from profiler.kinds.table import TableJob
from profiler.scenario.schema import Scenario

_KINDS: dict[str, type[Job]] = {"elm": ElmJob, "exchange": ExchangeJob, "layers": TableJob, "onnx": OnnxJob}


def kind_of(scenario: Scenario) -> type[Job]:
    return _KINDS[scenario.model.kind]


def strategies_of(scenario: Scenario) -> tuple[str, ...]:
    return scenario.strategies or kind_of(scenario).default_strategies
