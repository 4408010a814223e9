"""Quick rows for studies, and what they cost. No model is trained."""

import math
from typing import NamedTuple

from profiler.engine.choosing import objective_of, setup_for
from profiler.engine.effort import PREDICTION, UNLIMITED, Budget
from profiler.engine.predicting import predicted_row
from profiler.engine.simulating import simulated_row
from profiler.models.kinds import models_of
from profiler.models.layered.spreads import has_spread, without_spread
from profiler.models.setup import PRICED, Setup
from profiler.results.rows import Row
from profiler.scenario.schema import Scenario
from profiler.scenario.sessions import in_whole_sessions
from profiler.scenario.settings import with_value, with_values
from profiler.studies.cut_search import at_best_cut

_TRAINING = 1000
"""About how many predictions take as long as training a model."""
_ENDLESS = 2.0**30
_ENOUGH_INFERENCES = 1000
_INFERENCES = "workload.inferences"


class Allowance(NamedTuple):
    """The effort that one study may spend, in the units of `profiler.engine.effort`."""

    total: float
    most_at_once: float = math.inf

    def share(self, pieces: int) -> Budget:
        """The budget of one piece. All get the same, so no answer depends on their order."""
        return Budget(self.total / pieces, self.most_at_once)


def probe(
    scenario: Scenario,
    dataset: int,
    strategies: tuple[str, ...],
    budget: Budget = UNLIMITED,
    *,
    simulate: bool = False,
) -> list[Row]:
    """Price a row for each strategy. Raises `OverBudget` in place of work that costs too much."""
    row_of = simulated_row if simulate else predicted_row
    shortened = _is_long_only_for_heat(scenario)
    brief = with_value(scenario, _INFERENCES, _ENOUGH_INFERENCES) if shortened else scenario
    setup = _setup(brief, dataset, budget)
    rows = [row_of(setup, name, budget) for name in strategies]
    if shortened and any(row["throttling"] for row in rows):
        setup = _setup(scenario, dataset, budget)
        return [
            row_of(setup, row["strategy"], budget) if row["throttling"] else row for row in rows
        ]
    return rows


def _setup(scenario: Scenario, dataset: int, budget: Budget) -> Setup:
    settled = at_best_cut(scenario, dataset, budget, exhaustive=lacks_floors(scenario))
    return setup_for(settled, dataset, PRICED, budget)


def _is_long_only_for_heat(scenario: Scenario) -> bool:
    """Whether only rows that throttle need all the inferences, as `steady_state` leaves it."""
    if not (scenario.device.heat and scenario.workload.inferences > _ENOUGH_INFERENCES):
        return False
    battery = scenario.device.battery
    return (battery is None or battery.capacity_c > _ENDLESS) and not is_noisy(scenario)


def lasting(scenario: Scenario) -> Scenario:
    """With a battery that cannot run out, as that is a matter of the run's length.

    A limit on the battery's daily use allows as many joules as before.
    """
    battery = scenario.device.battery
    daily_limit = scenario.require.battery_per_day
    if battery is None or daily_limit is None:
        return with_value(scenario, "device.battery", None)
    larger = {
        "device.battery.capacity": battery.capacity_c * _ENDLESS,
        "require.battery_per_day": daily_limit / _ENDLESS,
    }
    return with_values(scenario, larger)


def steady_state(scenario: Scenario) -> Scenario:
    """With a battery that cannot die, and no more inferences than needed if all do the same.

    A study tries powers that no battery could give, and settings that overload the phone. Under
    overload, each inference is priced singly. A phone that may throttle keeps all its inferences.
    """
    scenario = lasting(scenario)
    if scenario.device.battery:
        scenario = with_value(scenario, "device.battery.resistance", 0.0)
    may_throttle = scenario.device.heat and models_of(scenario).has_kernels
    if may_throttle or is_noisy(scenario) or scenario.workload.inferences <= _ENOUGH_INFERENCES:
        return scenario
    return with_value(scenario, _INFERENCES, _ENOUGH_INFERENCES)


def is_noisy(scenario: Scenario) -> bool:
    """Whether inferences may differ, so that a probe needs them all and has sampling error."""
    workload = scenario.workload
    models = models_of(scenario)
    return (
        workload.phones > 1
        or workload.arrivals == "poisson"
        or not scenario.link.steady
        or has_spread(scenario)
        or workload.session is not None
        or scenario.transport.pings
        or models.needs_values
        or not models.repeats
    )


def lacks_floors(scenario: Scenario) -> bool:
    """Whether chance may take a mean below its price. A measured spread is dealt, and cannot."""
    return is_noisy(without_spread(scenario))


def effort(scenario: Scenario) -> float:
    """Roughly what a probe costs, in predictions. A study is not begun if this is too much."""
    workload = in_whole_sessions(scenario).workload
    predictions = 1.0
    if is_noisy(scenario):
        predictions += workload.inferences * workload.phones * workload.replications / PREDICTION
    # Each cut takes one row, where a probe has about two.
    predictions *= 1 + _cuts_searched(scenario) / 2
    return predictions + (_TRAINING if models_of(scenario).needs_values else 0)


def _cuts_searched(scenario: Scenario) -> float:
    """The best cut is looked for only if a strategy may use it."""
    models = models_of(scenario)
    used = any(
        name == "split" or name not in models.built_in for name in models_of(scenario).strategies
    )
    if not (used and objective_of(scenario)):
        return 0
    _, last_cut = models.range_of("model.cut") or (0, 0)
    return last_cut
