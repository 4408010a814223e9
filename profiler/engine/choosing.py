"""Sets a model up for a case, first settling what the scenario leaves open, such as the cut."""

import math
from typing import NamedTuple

from profiler.engine.effort import UNLIMITED, Budget
from profiler.engine.predicting import predicted_row
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED, Setup, Use
from profiler.results.findings import CutPlace
from profiler.results.metrics import METRICS
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_steady_use


class PricedVariant(NamedTuple):
    """One way to divide a model, with the row that is predicted for it."""

    place: CutPlace
    row: Row


def setup_for(scenario: Scenario, dataset: int, use: Use, budget: Budget = UNLIMITED) -> Setup:
    """The model of one case and dataset, ready to run."""
    setup = models_of(scenario).setup(dataset, use_for(scenario, use))
    metric = objective_of(scenario)
    if not metric:
        return setup
    variants = priced_variants(scenario, dataset, budget)
    best = min(variants, key=lambda variant: rank(variant.row, metric))
    return setup.at_cut(best.place["cut"])


def objective_of(scenario: Scenario) -> str | None:
    """The metric by which to choose the cut, if that choice is open and matters."""
    model = models_of(scenario).local
    may_divide = "split" in model.built_in and set(model.strategies) - {"device", "server"}
    is_open = getattr(model.spec, "cut", None) == "best"
    return (model.spec.objective or "latency") if may_divide and is_open else None


def use_for(scenario: Scenario, use: Use) -> Use:
    """A strategy whose cost depends on values cannot be priced without them."""
    if use.depth == "priced" and models_of(scenario).needs_values:
        return use._replace(depth="evaluated")
    return use


def priced_variants(
    scenario: Scenario, dataset: int, budget: Budget = UNLIMITED
) -> list[PricedVariant]:
    """Every way in which `split` can divide the model."""
    setup = models_of(in_steady_use(scenario)).setup(dataset, PRICED)
    return [
        PricedVariant(place, predicted_row(setup.at_cut(place["cut"]), "split", budget))
        for place in setup.cuts
    ]


def rank(row: Row, metric: str) -> tuple[bool, bool, float]:
    """Lower is better: what works, then what meets the requirements, then the figure."""
    value = METRICS[metric].of(row)
    return bool(row["problems"]), row["passes"] is False, math.inf if value is None else value
