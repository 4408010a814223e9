"""Makes the job for a case, first settling what the scenario leaves to be chosen, such as the best cut."""

import math
from typing import Any

from profiler.analysis.verdicts import figure
from profiler.kinds import kind_of
from profiler.kinds.job import PRICED, Job, Use
from profiler.modes.predicted import predicted_row
from profiler.modes.tally import Row
from profiler.scenario.schema import Scenario


def job_for(scenario: Scenario, dataset: int, use: Use) -> Job:
    kind = kind_of(scenario)
    if metric := kind.objective(scenario):
        scenario = min(priced_variants(scenario, dataset), key=lambda variant: rank(variant[2], metric))[1]
    return kind.make(scenario, dataset, use_for(scenario, use))


def use_for(scenario: Scenario, use: Use) -> Use:
    """A strategy whose cost depends on values cannot be priced without them."""
    return (
        use._replace(depth="evaluated") if use.depth == "priced" and kind_of(scenario).needs_values(scenario) else use
    )


def priced_variants(scenario: Scenario, dataset: int) -> list[tuple[dict[str, Any], Scenario, Row]]:
    kind = kind_of(scenario)
    variants = kind.variants(scenario, dataset)
    return [(facts, one, predicted_row(kind.make(one, dataset, PRICED), "split")) for facts, one in variants]


def rank(row: Row, metric: str) -> tuple[bool, bool, float]:
    """Lower is better: what works, then what meets the requirements, then the figure."""
    value = figure(row, metric)
    return bool(row["problems"]), row["passes"] is False, math.inf if value is None else value
