"""Quick rows for searches. No model is trained."""

import math

from profiler.analysis.verdicts import figure
from profiler.kinds import kind_of
from profiler.kinds.job import PRICED
from profiler.modes.predicted import predicted_row
from profiler.modes.simulated import simulated_row
from profiler.modes.tally import Row
from profiler.scenario.schema import Scenario

_INFERENCES_PER_PREDICTION = 15
"""About how many simulated inferences take as long as one prediction."""


def probe(scenario: Scenario, dataset: int, strategies: tuple[str, ...], *, simulate: bool = False) -> list[Row]:
    job = kind_of(scenario).make(scenario, dataset, PRICED)
    return [(simulated_row if simulate else predicted_row)(job, name) | {"strategy": name} for name in strategies]


def effort(scenario: Scenario) -> float:
    """Roughly what a probe costs, in predictions."""
    workload = scenario.workload
    if workload.phones == 1 and workload.arrivals == "periodic" and scenario.link.steady:
        return 1.0
    return 1 + workload.inferences * workload.phones * workload.replications / _INFERENCES_PER_PREDICTION


def cost(row: Row, metric: str) -> float:
    """A row's figure, or infinity if it cannot win."""
    value = figure(row, metric)
    return math.inf if row["problems"] or value is None else value


def lead(first: Row, second: Row, metric: str) -> float:
    """By how much the first row is better than the second, from -1 to 1."""
    ours, theirs = cost(first, metric), cost(second, metric)
    if ours == theirs:
        return 0.0
    return math.copysign(1, theirs - ours) if math.inf in (ours, theirs) else (theirs - ours) / (theirs + ours)
