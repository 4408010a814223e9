"""Rows with no trained model and no draws, for searches and fits that need very many."""

from collections.abc import Callable, Sequence

from profiler.analysis.cuts_and_thresholds import options_of
from profiler.analysis.short_runs import Engine, is_random
from profiler.engine.prediction import predicted
from profiler.engine.rows.totals import row_of
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from profiler.results.rows import Row
from profiler.scenario.cases import Case
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values
from profiler.sweeps.tasks import Task

Shift = Callable[[Scenario], Scenario]
"""It sets a scenario's unknowns, once its model has been placed."""

_ENDLESS = 2.0**30
_ENOUGH_INFERENCES = 1000


def quick_rows(
    scenario: Scenario,
    dataset: int,
    strategies: Sequence[str],
    *,
    cuts: Sequence[int] = (),
    shift: Shift | None = None,
    engine: Engine = predicted,
) -> list[Row]:
    """A row for each strategy, with no model trained. `split` takes the best of the `cuts`, if given."""
    task = Task(Case({}, scenario), dataset)
    setup = task.setup(PRICED)
    if shift:
        setup = setup.under(shift(setup.scenario))
    chosen = [options_of(task, setup, name, cuts)[0] for name in strategies]
    return [
        row_of(one, engine(one, name, None)) for one, name in zip(chosen, strategies, strict=True)
    ]


def is_noisy(scenario: Scenario) -> bool:
    """Whether inferences may differ, so that a quick row needs them all."""
    is_uneven = scenario.workload.session is not None or scenario.pings
    return is_uneven or is_random(scenario) or not models_of(scenario).repeats


def steady_state(scenario: Scenario) -> Scenario:
    """With a battery that cannot die, and no more inferences than needed if all do the same.

    A search tries powers that no battery could give, and settings that overload the phone. A limit
    on the battery's daily use allows as many joules as before.
    """
    battery = scenario.device.battery
    daily_limit = scenario.require.battery_per_day
    if battery and daily_limit is not None:
        larger = {
            "device.battery.capacity": battery.capacity_c * _ENDLESS,
            "device.battery.resistance": 0.0,
            "require.battery_per_day": daily_limit / _ENDLESS,
        }
        scenario = with_values(scenario, larger)
    else:
        scenario = with_value(scenario, "device.battery", None)
    may_throttle = scenario.device.heat and models_of(scenario).has_kernels
    is_unsteady = may_throttle or is_noisy(scenario) or scenario.workload.in_flight > 1
    has_phases = scenario.link.interval_s is not None
    if is_unsteady or has_phases or scenario.workload.inferences <= _ENOUGH_INFERENCES:
        return scenario
    return with_value(scenario, "workload.inferences", _ENOUGH_INFERENCES)
